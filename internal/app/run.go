package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
)

// waitNoticeInterval keeps waits from flooding a log.
const waitNoticeInterval = 3 * time.Second

// ErrStopped is why a run ends when the user stops it.
var ErrStopped = errors.New("stopped by the user")

// Run is a job under way. Plain output and the screen both follow it through the store.
type Run struct {
	// engine is let go when the run ends, as it holds the whole suite.
	engine atomic.Pointer[engine.Engine]
	writer *store.Writer
	gate   *Gate
	cancel context.CancelCauseFunc
	done   chan struct{}
	// stopped says why the run ended early; reportsErr why its reports were not written.
	stopped, reportsErr error
	verdict             gateVerdict
}

func (r *Run) Session() *store.Session { return r.writer.Session() }
func (r *Run) Stop()                   { r.cancel(ErrStopped) }
func (r *Run) Done() <-chan struct{}   { return r.done }
func (r *Run) Err() error              { return r.stopped }

func (r *Run) Pause()    { r.whilePlaying((*engine.Engine).Pause) }
func (r *Run) Continue() { r.whilePlaying((*engine.Engine).Continue) }

func (r *Run) Paused() (paused bool) {
	r.whilePlaying(func(e *engine.Engine) { paused = e.Paused() })
	return paused
}

func (r *Run) whilePlaying(do func(*engine.Engine)) {
	if e := r.engine.Load(); e != nil {
		do(e)
	}
}

// Start plays a job in the background. If it fails, no request has been made and nothing stored.
func (a *App) Start(j Job) (*Run, error) {
	if err := refuseOverwrite(&j.suite, j.gate.Reports...); err != nil {
		return nil, err
	}
	r := &Run{gate: j.gate, done: make(chan struct{})}
	if err := j.gate.configure(&j.options, &j.suite); err != nil {
		return nil, err
	}
	j.options.Code, j.options.FoldTraces = a.options.Code, true
	j.options.OnWait = a.recordWaits(r)
	j.options.OnNotice = func(text string) { a.notice("%s", plain.Line(text)) }
	e, err := engine.New(j.suite, j.options)
	if err != nil {
		return nil, err
	}
	r.writer, err = j.open()
	if err != nil {
		e.Close()
		return nil, err
	}
	r.engine.Store(e)
	var ctx context.Context
	ctx, r.cancel = context.WithCancelCause(context.WithoutCancel(a.lifetime))
	release := context.AfterFunc(a.lifetime, r.Stop)
	a.mu.Lock()
	a.runs = append(a.runs, r)
	a.mu.Unlock()

	go func() {
		defer close(r.done)
		defer release()
		stopped := j.play(ctx, e, r.writer)
		a.CloseEngine(r.engine.Swap(nil))
		j = Job{} // the suite need not stay in memory beside the comparison
		r.verdict = r.gate.judge(r.writer, stopped == nil)
		r.save(stopped)
		r.reportsErr = a.writeReports(r.gate, r.Session(), r.verdict.comparison)
		if r.stopped == nil {
			a.pushFinished(a.lifetime, r.Session())
		}
	}()
	return r, nil
}

// Result is for a run that is done. It is an error only if the session cannot be read.
func (a *App) Result(r *Run) (Result, error) {
	result, err := a.resultOf(r.Session(), r.gate, r.verdict)
	if err != nil {
		return Result{}, CouldNotMeasure(errors.Join(r.stopped, err))
	}
	result.Outcome = cmp.Or(r.reportsErr, result.Outcome)
	if result.Session.Status != eval.Completed {
		result.Stopped, result.Outcome = cmp.Or(r.stopped, ErrStopped), cmp.Or(result.Outcome, error(Unmeasured))
		if errors.Is(r.stopped, ErrStopped) {
			result.Outcome = Interrupted
		}
	}
	return result, nil
}

func (r *Run) save(stopped error) {
	status, reason := eval.Completed, ""
	if stopped != nil {
		status, reason = eval.Interrupted, stopped.Error()
	}
	r.stopped = cmp.Or(r.writer.Close(status, reason), stopped)
}

// CloseEngine closes an engine, and tells the user of a conversation or a target that could not be closed.
func (a *App) CloseEngine(e *engine.Engine) {
	if err := e.Shutdown(); err != nil {
		a.notice("%s", plain.Line(err.Error()))
	}
}

// recordWaits stores a run's waits in its session, where the screen reads them. Without a screen they are also notices.
func (a *App) recordWaits(r *Run) func(eval.Wait) {
	notify := a.notifyWaits()
	return func(wait eval.Wait) {
		r.writer.NoteWait(wait)
		if !a.options.OnScreen {
			notify(wait)
		}
	}
}

func (a *App) notifyWaits() func(eval.Wait) {
	throttle := &rate.Sometimes{Interval: waitNoticeInterval}
	return func(wait eval.Wait) {
		throttle.Do(func() {
			a.notify(Notice{Text: fmt.Sprintf("waiting %s for %s: %s", plain.Duration(max(time.Until(wait.Until), 0)), plain.Line(wait.Who), plain.Line(wait.Reason)), Transient: true})
		})
	}
}

// StopRuns stops whatever still plays, and waits until it is saved.
func (a *App) StopRuns() {
	a.mu.Lock()
	runs := a.runs
	a.mu.Unlock()
	for _, r := range runs {
		r.Stop()
	}
	for _, r := range runs {
		<-r.done
	}
}
