package play

import (
	"context"
	"iter"
	"sync"

	"audition/engine/eval"
	"audition/internal/gate"
)

// Run plays every conversation of the suite. Failures and errors are recorded, not returned: an
// error means that the run stopped early, by cancellation, ErrLimit, eval.ErrCredentials or the recorder.
func (e *Engine) Run(ctx context.Context, recorder eval.Recorder) error {
	return e.Resume(ctx, nil, recorder)
}

// Resume finishes a stored run. Finished conversations stay, saved replies that lack
// a verdict are only judged, and the rest start again in a fresh conversation.
func (e *Engine) Resume(ctx context.Context, stored []eval.Conversation, recorder eval.Recorder) error {
	var gated *collector
	if e.options.Baseline != nil {
		gated, recorder = alsoCollected(stored, recorder)
	}
	earlier := byKey(stored)
	return e.runStage(ctx, recorder, func(s *stage) {
		e.forEach(s, e.withConfirming(stored), func(key eval.Key, script *eval.Script) {
			switch c := earlier[key]; {
			case c != nil && FailedPartWay(c): // its verdict stands
				s.recall(c)
			case c == nil || !c.Played:
				e.start(script, key, c != nil && c.Confirming).play(s)
			case !settled(c):
				e.judgeAgain(s, script, c, keepVerdicts)
			default:
				s.recall(c)
			}
		})
		if gated != nil {
			e.confirm(s, gated)
		}
	})
}

func byKey(conversations []eval.Conversation) map[eval.Key]*eval.Conversation {
	index := make(map[eval.Key]*eval.Conversation, len(conversations))
	for i := range conversations {
		index[conversations[i].Key] = &conversations[i]
	}
	return index
}

// settled reports that a played conversation has every verdict.
func settled(c *eval.Conversation) bool {
	return c.Status != eval.Pending && c.Outcome().Scores.Errored == 0
}

// withConfirming yields the plan, and then the confirming attempts that a stored run had begun.
func (e *Engine) withConfirming(stored []eval.Conversation) iter.Seq2[eval.Key, *eval.Script] {
	var confirming []eval.Key
	for i := range stored {
		if stored[i].Confirming {
			confirming = append(confirming, stored[i].Key)
		}
	}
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
		if started++; started <= e.suite.Concurrency {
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
func alsoCollected(stored []eval.Conversation, recorder eval.Recorder) (*collector, eval.Recorder) {
	kept := &collector{}
	var mu sync.Mutex
	var verdicts gate.Verdicts
	keep := func(c *eval.Conversation) {
		mu.Lock()
		defer mu.Unlock()
		kept.keep(verdicts.Of(c))
	}
	for i := range stored {
		keep(&stored[i])
	}
	return kept, eval.RecorderFunc(func(c eval.Conversation) error {
		if c.Status != eval.Pending {
			keep(&c)
		}
		return recorder.Record(c)
	})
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
