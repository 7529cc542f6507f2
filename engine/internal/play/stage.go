package play

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"audition/engine/eval"
	"audition/engine/internal/proof"
)

// judgingBacklog bounds the memory that a slow judge can pin. Play waits only once this many
// verdicts are due, beside one for each conversation in play.
const judgingBacklog = 1024

// judgingBytes is that bound for large conversations.
const judgingBytes = 32 << 20

// stage is one stretch of work: a run, a resume, or a step. It owns the judging slots and knows when to stop.
type stage struct {
	// calls ends when the work is cancelled or cannot go on, and takes calls under way with it.
	calls context.Context
	abort context.CancelCauseFunc
	// work also ends at a limit. Calls under way are paid for, so they finish; no new one starts.
	work context.Context

	// witness settles each snapshot on its way to the recorder.
	witness *proof.Witness
	limits  *limits

	jobs    chan func()
	slots   chan struct{}
	judging *semaphore.Weighted
	// commands bounds the checks that run a program while their conversation waits.
	commands chan struct{}
	due      sync.WaitGroup
	workers  sync.WaitGroup
}

// runStage does some work on a new stage, waits for its verdicts, and returns why it stopped early, if it did.
func (e *Engine) runStage(ctx context.Context, recorder eval.Recorder, work func(*stage)) error {
	s := &stage{
		witness:  proof.NewWitness(e.ledger, recorder),
		jobs:     make(chan func(), judgingBacklog+e.suite.Concurrency),
		slots:    make(chan struct{}, e.suite.JudgeConcurrency),
		judging:  semaphore.NewWeighted(judgingBytes),
		commands: make(chan struct{}, e.suite.JudgeConcurrency),
	}
	s.calls, s.abort = context.WithCancelCause(ctx)
	defer s.abort(nil)
	var halt context.CancelCauseFunc
	s.work, halt = context.WithCancelCause(s.calls)
	defer halt(nil)
	s.limits = &limits{maxCost: e.options.MaxCost, maxFailures: e.options.MaxFailures, halt: halt}

	work(s)
	s.due.Wait()
	close(s.jobs)
	s.workers.Wait()
	s.conclude()

	if err := context.Cause(s.calls); err != nil {
		return err
	}
	return s.limits.stoppedEarly(context.Cause(s.work))
}

// mayStart reports whether more work may start. Its caller drops that work if not.
func (s *stage) mayStart() bool {
	if s.work.Err() == nil {
		return true
	}
	s.limits.dropped.Store(true)
	return false
}

// judge queues a job for a judging slot.
func (s *stage) judge(job func()) {
	s.due.Add(1)
	select {
	case s.slots <- struct{}{}:
		s.workers.Go(s.serve)
	default:
	}
	s.jobs <- job
}

func (s *stage) serve() {
	for job := range s.jobs {
		job()
		s.due.Done()
	}
}

// holdWhileJudged counts a played conversation against judgingBytes until its verdicts are in.
// It waits while that is used up, so that its player starts no other.
func (s *stage) holdWhileJudged(t *transcript) {
	size := int64(min(new(t.snapshot()).Size(), judgingBytes))
	if size < judgingBytes/judgingBacklog { // the backlog bounds these
		return
	}
	if s.judging.Acquire(s.calls, size) != nil {
		return
	}
	s.workers.Go(func() {
		t.queued.Wait()
		s.judging.Release(size)
	})
}

func (s *stage) record(c eval.Conversation) {
	if err := s.witness.Record(c); err != nil {
		s.abort(err)
	}
}

// recall takes a stored conversation that needs no further work, for what it proves and what it still waits for.
func (s *stage) recall(c *eval.Conversation) {
	if err := s.witness.Recall(*c); err != nil {
		s.abort(err)
	}
}

// conclude errors the verdicts that still lack proof, unless work was left undone: a resume may yet bring it.
func (s *stage) conclude() {
	if s.calls.Err() != nil || s.limits.dropped.Load() {
		return
	}
	if err := s.witness.Conclude(); err != nil {
		s.abort(err)
	}
}
