package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/internal/watch"
)

const (
	// settleTime lets an editor finish the several writes of one save.
	settleTime = 150 * time.Millisecond
	// reportTime lets a run that has ended write its reports.
	reportTime = time.Second
)

// watcher runs a suite again whenever one of its files changes.
type watcher struct {
	program *program
	load    func() (app.Job, error)
	files   *watch.Watcher
	latest  *app.Run
	// otherFiles follows the agents' other text, which a run may write itself. It counts only between runs.
	otherFiles *watch.Watcher
	other      []string
	// restingSince is when the latest run had ended and written all its files; nil while it plays.
	restingSince *atomic.Pointer[time.Time]
	// followed counts the files, and finished is the path of the last session that was played to its end.
	followed int
	finished string
	// status takes the line that stays on the screen.
	status chan string
}

func (p *program) watch(first app.Job, load func() (app.Job, error)) error {
	files, err := watch.New(p.lifetime, settleTime)
	if err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	otherFiles, err := watch.New(p.lifetime, settleTime)
	if err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	w := &watcher{program: p, load: load, files: files, otherFiles: otherFiles, status: make(chan string, 1)}
	if err := w.start(first); err != nil {
		return err
	}
	if !p.onScreen() {
		w.inText()
		return app.Interrupted
	}

	ctx, leave := context.WithCancel(p.lifetime)
	start, runs := routes.Session{Run: w.latest}, make(chan *app.Run)
	go func() {
		defer close(runs)
		for w.nextOnScreen(ctx) {
			select {
			case runs <- w.latest:
			case <-ctx.Done():
			}
		}
	}()
	err = p.showWith(ctx, routes.Launch{Start: start, Runs: runs, Status: w.status})
	leave()
	for range runs {
	}
	p.app.StopRuns()
	return cmp.Or(err, p.conclude(w.latest))
}

func (w *watcher) inText() {
	for more := true; more; {
		r, reported := w.latest, make(chan struct{})
		go func() {
			defer close(reported)
			w.program.follow(r)
			w.program.exitCode(w.program.conclude(r))
			if change := w.outcome(r); change != "" {
				w.program.notice("%s", change)
			}
			w.program.notice("Watching for changes; Ctrl-C ends.")
		}()
		more = w.next(w.program.lifetime)
		<-reported
	}
}

// nextOnScreen is next, and meanwhile keeps the screen's status up to date.
func (w *watcher) nextOnScreen(ctx context.Context) bool {
	r, watching := w.latest, "Watching "+plain.Count(w.followed, "file")+". "
	w.say(watching)
	reported := make(chan struct{})
	go func() {
		defer close(reported)
		select {
		case <-r.Done():
			w.say(watching + w.outcome(r))
		case <-ctx.Done():
		}
	}()
	defer func() { <-reported }()
	return w.next(ctx)
}

// say replaces a status that the screen has not taken yet.
func (w *watcher) say(status string) {
	for {
		select {
		case w.status <- status:
			return
		case <-w.status:
		}
	}
}

// outcome says what a run that has ended fixed and broke. It is empty for the first, and for one that was cut short.
func (w *watcher) outcome(r *app.Run) string {
	earlier := w.finished
	if r.Err() != nil {
		return ""
	}
	w.finished = r.Session().Path()
	if earlier == "" {
		return ""
	}
	change, err := w.program.app.ChangeSince(earlier, r.Session())
	if err != nil {
		return "What the last change did is not known: " + plain.Line(err.Error())
	}
	return "The last change: " + change + "."
}

func (w *watcher) start(j app.Job) error {
	agents := app.FindAgentFiles(j.Suite().Targets...)
	files := slices.Concat(j.Suite().Origin.Files, j.Suite().Origin.EnvFiles, agents.Sources())
	files = slices.DeleteFunc(files, func(file string) bool { return !filepath.IsAbs(file) })
	w.other = slices.DeleteFunc(agents.Other, func(file string) bool { return slices.Contains(files, file) })
	w.followed = len(files) + len(w.other)
	if err := cmp.Or(w.files.Follow(files...), w.otherFiles.Follow(w.other...)); err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	r, err := w.program.app.Start(j)
	if err != nil {
		return err
	}
	resting := &atomic.Pointer[time.Time]{}
	w.latest, w.restingSince = r, resting
	go func() {
		<-r.Done()
		resting.Store(new(time.Now().Add(reportTime)))
	}()
	return nil
}

// next waits for a change that can be run, and starts it in place of the latest run.
func (w *watcher) next(ctx context.Context) bool {
	for w.changed(ctx) {
		j, err := w.load()
		if err == nil {
			w.latest.Stop()
			<-w.latest.Done()
			err = w.start(j)
		}
		if err == nil {
			return true
		}
		w.program.notice("Not run again: %s", err)
		w.say("Watching. Not run again: " + err.Error())
	}
	return false
}

func (w *watcher) changed(ctx context.Context) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-w.files.Changes:
			return true
		case <-w.otherFiles.Changes:
			since := w.restingSince.Load()
			if since != nil && app.WrittenAfter(w.other, *since) != "" {
				return true
			}
		}
	}
}
