package play

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Resume finishes a stored run. Finished conversations stay, saved replies that lack a verdict are
// only judged, and the rest start again in a fresh conversation. A failure that was seen is never lost.
func (e *Engine) Resume(ctx context.Context, stored []eval.Conversation, recorder eval.Recorder) error {
	return e.ResumeStored(ctx, newInMemory(stored), recorder)
}

// ResumeStored is Resume for a session of any size.
func (e *Engine) ResumeStored(ctx context.Context, stored Stored, recorder eval.Recorder) error {
	found, err := e.survey(stored)
	if err != nil {
		return err
	}
	if found.again.conversations > 0 {
		e.options.OnNotice(found.again.String())
	}
	var gated *collector
	if e.options.Baseline != nil {
		gated, recorder, err = alsoCollected(stored, recorder)
		if err != nil {
			return err
		}
	}
	return e.runStage(ctx, recorder, func(s *stage) {
		e.forEach(s, e.withConfirming(found.confirming), func(key eval.Key, script *eval.Script) {
			finished, started := found.finished[key]
			if !started {
				e.start(script, key, false).play(s)
				return
			}
			if finished {
				return
			}
			c, err := stored.Conversation(key)
			if err != nil {
				s.abort(err)
				return
			}
			e.finishStored(s, script, c)
		})
		if gated != nil {
			e.confirm(s, gated)
		}
	})
}

// survey is what a first look at a stored run has found.
type survey struct {
	// finished has each conversation that has started, and says whether nothing is left to do for it.
	finished   map[eval.Key]bool
	confirming []eval.Key
	again      sentAgain
}

func (e *Engine) survey(stored Stored) (survey, error) {
	found := survey{finished: map[eval.Key]bool{}, again: sentAgain{calls: map[string]int{}}}
	err := eachStored(stored, false, func(c *eval.Conversation) {
		if c.Confirming {
			found.confirming = append(found.confirming, c.Key)
		} else if len(c.Turns) == 0 && c.Status == eval.Pending {
			return
		}
		if needsPlaying(c) {
			found.finished[c.Key] = false
			found.again.add(c, e.hasEffects(c.Target))
			return
		}
		e.ledger.Observe(c)
		found.finished[c.Key] = settled(c) && c.Unclosed == nil && !e.ledger.Unsettled(c)
	})
	return found, err
}

// needsPlaying holds for a conversation that lacks replies, unless it broke off with a failure, which is its verdict.
func needsPlaying(c *eval.Conversation) bool { return !c.Played && !FailedPartWay(c) }

// settled reports that a conversation has every verdict that it can get from its replies.
func settled(c *eval.Conversation) bool {
	for _, score := range c.AllScores() {
		if !score.Advisory && errored(*score) && score.Name != eval.ScoreTarget {
			return false
		}
	}
	return c.Status != eval.Pending
}

// finishStored does what is left to do for a conversation that has started.
func (e *Engine) finishStored(s *stage, script *eval.Script, c eval.Conversation) {
	if c.Unclosed != nil && e.tearDown(s, script, &c) {
		c.Unclosed, c.Status = nil, eval.Pending
		c.Scores = slices.DeleteFunc(slices.Clone(c.Scores), isTeardownFailure)
	}
	switch {
	case needsPlaying(&c):
		p := e.start(script, c.Key, c.Confirming)
		p.transcript.failedBefore = e.asFailed(s, script, c)
		p.play(s)
	case !settled(&c):
		e.judgeAgain(s, script, &c, keepVerdicts)
	default:
		s.recall(&c)
	}
}

// hasEffects reports whether a target's calls really run. A model's do not while it has only prepared results.
func (e *Engine) hasEffects(target string) bool {
	spec := e.suite.Target(target)
	return spec != nil && !spec.Recorded && (spec.Chat == nil || spec.Chat.RunsTools())
}

// sentAgain counts what the targets have heard and done already, and will again.
type sentAgain struct {
	conversations, turns int
	calls                map[string]int
}

func (a *sentAgain) add(c *eval.Conversation, hasEffects bool) {
	if len(c.Turns) == 0 {
		return
	}
	a.conversations++
	for i := range c.Turns {
		if turn := &c.Turns[i]; turn.Answered || turn.Status != eval.Skipped {
			a.turns++
		}
		for _, call := range c.Turns[i].ToolCalls {
			if hasEffects {
				a.calls[call.Name]++
			}
		}
	}
}

func (a sentAgain) String() string {
	text := fmt.Sprintf("Playing %s again from the start, which repeats %s.", plain.Count(a.conversations, "unfinished conversation"), plain.Count(a.turns, "turn"))
	var tools []string
	for _, name := range slices.Sorted(maps.Keys(a.calls)) {
		tools = append(tools, fmt.Sprintf("%s (%s)", name, plain.Count(a.calls[name], "call")))
	}
	if len(tools) == 0 {
		return text
	}
	return text + " These tools have run, and may run again: " + strings.Join(tools, ", ") + "."
}
