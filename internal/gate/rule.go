// Package gate holds the one rule for "it got worse". A run against a baseline, compare, --watch,
// reruns and the screen all ask it. docs/reference/regressions.md explains it.
//
// A comparison takes three steps:
//
//  1. Pair each script's attempts on the two sides (pair.go), and note what was edited in between (edits.go).
//  2. Reduce each pair to counts of passes and a few findings (evidence.go). The transcripts are then let go.
//  3. Weigh all counts together against chance (chance.go), and give the verdicts (this file).
package gate

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/wording"
)

// Gate says whether the later side may replace the earlier one as the baseline. It is Status, with one more
// demand: a baseline excuses only the failures that it holds, even where a new script or an edit is their only cause.
func (c *Comparison) Gate() eval.Status {
	status := c.Status()
	switch {
	case c.count(isFailingAddition) > 0:
		return eval.Failed
	case status == eval.Passed && (c.count(hasNewFailure) > 0 || c.fellWithEdits()):
		return eval.Errored
	}
	return status
}

// Status is the rule: failed if the bot got worse, errored if that cannot be ruled out, and otherwise passed.
func (c *Comparison) Status() eval.Status {
	switch {
	case c.Verdict == VerdictRegressed,
		c.count(breachesBan) > 0:
		return eval.Failed
	case c.Verdict == VerdictInconclusive,
		c.count(failsWithOtherReplies) > 0,
		c.count(isUnsteady) > 0,
		c.count(hasLostChecks) > 0,
		c.count(hasErrors) > 0,
		c.fellWithEdits() && c.count(editedWithOtherReplies) > 0:
		return eval.Errored
	}
	return eval.Passed
}

// Broke reports whether the script fails in a way that the earlier side does not excuse.
func (s *ScriptChange) Broke() bool { return s.Change == Regressed || s.NewFailure || s.Unsteady }

func breachesBan(s *ScriptChange) bool       { return s.Breach }
func isFailingAddition(s *ScriptChange) bool { return s.Change == Added && s.NewFailure }
func hasNewFailure(s *ScriptChange) bool     { return s.NewFailure }
func isUnsteady(s *ScriptChange) bool        { return s.Unsteady }
func hasLostChecks(s *ScriptChange) bool     { return len(s.lostChecks()) > 0 }
func hasErrors(s *ScriptChange) bool         { return s.After.Unmeasured+s.After.Partial > 0 }

// Where the replies are the very same, the bot cannot have broken behind an edit.
func failsWithOtherReplies(s *ScriptChange) bool { return s.NewFailure && !s.SameReplies }
func editedWithOtherReplies(s *ScriptChange) bool {
	return len(s.Edits) > 0 && s.After.Failed > 0 && !s.SameReplies
}

func (c *Comparison) fellWithEdits() bool {
	return slices.ContainsFunc(c.Targets, func(t TargetChange) bool { return t.FellWithEdits })
}

// verdict is what the scripts and the pass rates say of the bot.
func (c *Comparison) verdict() Verdict {
	trending := func(v Verdict) bool {
		return slices.ContainsFunc(c.Targets, func(t TargetChange) bool { return t.Trend == v })
	}
	switch {
	case c.Count(Regressed) > 0 || trending(VerdictRegressed):
		return VerdictRegressed
	case c.Count(Fixed) > 0 || trending(VerdictImproved):
		return VerdictImproved
	}
	return VerdictNoChange
}

// change says what became of a script, once its counts have been weighed.
func (e *evidence) change() Change {
	switch {
	case !e.playedBefore:
		return Added
	case !e.playedAfter:
		return Removed
	case e.regressed():
		return Regressed
	case e.all.Before.Total == 0 || e.all.After.Total == 0:
		return Unmeasured
	}
	outcome := e.outcomeChange()
	switch {
	case outcome == Edited, e.newFailure() && e.edits.any():
		return Edited
	case e.newFailure(), len(e.lostChecks) > 0:
		return Unmeasured
	}
	return outcome
}

// regressed is true for a new breach of a ban, which is proof by itself, and for a fall that chance does not explain.
func (e *evidence) regressed() bool {
	return len(e.breaches) > 0 || anyOf(e.likeForLike, func(s *subject) bool { return s.regressed })
}

// outcomeChange is for a script that was measured on both sides and did not regress.
func (e *evidence) outcomeChange() Change {
	whole := e.whole()
	switch {
	case whole.fixed && e.all.After.Passed > 0:
		return Fixed
	case e.suspect(), e.unsteady():
		return Flaky
	case !e.all.Pooled().Mixed():
		return Same
	case !e.edits.any(), whole.varies(), e.all.Before.Mixed() && e.all.After.Mixed():
		return Flaky
	}
	return Edited
}

// newFailure is true for a failure that is not noise, where the earlier side has no like result.
// A baseline excuses only the failures that it holds, so this counts whatever its cause.
func (e *evidence) newFailure() bool {
	return len(e.newFailures) > 0 || anyOf(e.unlike, func(s *subject) bool { return s.regressed })
}

// suspect is true for a script that now always fails, though chance could still explain that.
func (e *evidence) suspect() bool {
	return !e.regressed() && anyOf(e.likeForLike, func(s *subject) bool { return s.suspect })
}

// unsteady is true for a script that now fails at times, on a target that showed no noise before.
func (e *evidence) unsteady() bool {
	return !e.regressed() && anyOf(e.subjects(), func(s *subject) bool { return s.unsteady })
}

// needsReplay asks for one more confirming attempt.
func (e *evidence) needsReplay() bool {
	return len(e.breaches) == 0 && e.unmeasured < mostUnmeasured && anyOf(e.subjects(), func(s *subject) bool { return s.replay })
}

// mostBlind is the share of conversations, or of scripts, that may be beyond comparing in a verdict other than "regressed".
const mostBlind = 0.2

// tooLittleCompared says why the lack of a regression would prove nothing, or is nil.
func (c *Comparison) tooLittleCompared(paired []*evidence) error {
	for _, t := range c.Targets {
		if err := tooManyErrors(c.Before, t.Before.Name, t.Before.Summary); err != nil {
			return err
		}
		if err := tooManyErrors(c.After, t.After.Name, t.After.Summary); err != nil {
			return err
		}
	}
	hidden := 0
	for _, e := range paired {
		if e.suspect() && e.unmeasured > 0 {
			return fmt.Errorf("%w: %s looks newly broken, but its confirming attempts errored or did not finish; run again",
				ErrInconclusive, wording.ScriptTitle(e.script, e.target))
		}
		// An edit hides nothing where the bot gave the very same replies.
		if e.change() == Edited && e.divergence.showsOtherReply() {
			hidden++
		}
	}
	if float64(hidden) > mostBlind*float64(len(paired)) {
		return fmt.Errorf("%w: in %d of %s the replies changed along with the script, checks or judges; `audition rescore` the earlier session to match, or make a new baseline",
			ErrInconclusive, hidden, plain.Count(len(paired), "script"))
	}
	return nil
}

func tooManyErrors(side Side, target string, summary eval.Summary) error {
	unmeasured := summary.Errored + summary.Pending + summary.Unjudged
	if float64(unmeasured) <= mostBlind*float64(summary.Total) {
		return nil
	}
	side.Target = target
	return fmt.Errorf("%w: %d of %s of %s errored or did not finish; mend the cause, then `audition resume` it",
		ErrInconclusive, unmeasured, plain.Count(summary.Total, "conversation"), side)
}

func anyOf[T any](list []T, matches func(T) bool) bool { return slices.ContainsFunc(list, matches) }
