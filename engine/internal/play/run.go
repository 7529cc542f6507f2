package play

import (
	"context"
	"iter"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/proof"
	"audition/internal/gate"
)

// Run plays every conversation of the suite. Failures and errors are recorded, not returned: an
// error means that the run stopped early, by cancellation, ErrLimit, eval.ErrCredentials or the recorder.
func (e *Engine) Run(ctx context.Context, recorder eval.Recorder) error {
	return e.Resume(ctx, nil, recorder)
}

// withConfirming yields the plan, and then the confirming attempts that a stored run had begun.
func (e *Engine) withConfirming(confirming []eval.Key) iter.Seq2[eval.Key, *eval.Script] {
	return func(yield func(eval.Key, *eval.Script) bool) {
		for _, part := range []iter.Seq2[eval.Key, *eval.Script]{e.suite.Plan(), e.withScripts(confirming)} {
			for key, script := range part {
				if !yield(key, script) {
					return
				}
			}
		}
	}
}

func (e *Engine) withScripts(keys []eval.Key) iter.Seq2[eval.Key, *eval.Script] {
	return func(yield func(eval.Key, *eval.Script) bool) {
		if len(keys) == 0 {
			return
		}
		byID := e.suite.ScriptsByID()
		for _, key := range keys {
			if script := byID[key.Script]; script != nil && !yield(key, script) {
				return
			}
		}
	}
}

// forEach calls do for the conversations, in order, as many at once as the suite allows.
func (e *Engine) forEach(s *stage, conversations iter.Seq2[eval.Key, *eval.Script], do func(eval.Key, *eval.Script)) {
	type job struct {
		key    eval.Key
		script *eval.Script
	}
	jobs := make(chan job)
	var players sync.WaitGroup
	started := 0
	for key, script := range conversations {
		if !s.mayStart() {
			break
		}
		// Long-lived players keep their grown stacks, which costs less than a goroutine for each conversation.
		started++
		if started <= e.suite.Concurrency {
			players.Go(func() {
				for job := range jobs {
					do(job.key, job.script)
				}
			})
		}
		jobs <- job{key, script}
	}
	close(jobs)
	players.Wait()
}

// alsoCollected keeps the verdicts of the run in memory, for the gate to look at.
func alsoCollected(stored Stored, recorder eval.Recorder) (*collector, eval.Recorder, error) {
	kept := &collector{}
	var mu sync.Mutex
	var verdicts gate.Verdicts
	keep := func(c *eval.Conversation) {
		mu.Lock()
		defer mu.Unlock()
		kept.keep(verdicts.Of(c))
	}
	err := eachStored(stored, false, keep)
	both := eval.RecorderFunc(func(c eval.Conversation) error {
		if c.Status != eval.Pending {
			keep(&c)
		}
		return recorder.Record(c)
	})
	if archive, isArchive := recorder.(proof.Archive); isArchive {
		return kept, archivedRecorder{both, archive}, err
	}
	return kept, both, err
}

type archivedRecorder struct {
	eval.Recorder
	proof.Archive
}

// confirm plays again what looks newly broken, until the gate's rule has seen enough.
func (e *Engine) confirm(s *stage, run *collector) {
	for {
		s.due.Wait()
		s.conclude()
		if s.calls.Err() != nil || s.limits.dropped.Load() {
			return
		}
		keys := gate.Confirmations(e.options.Baseline, run.session(&e.suite))
		if len(keys) == 0 {
			return
		}
		e.forEach(s, e.withScripts(keys), func(key eval.Key, script *eval.Script) { e.start(script, key, true).play(s) })
	}
}
