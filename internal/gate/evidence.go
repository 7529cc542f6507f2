package gate

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// evidence is all that the rule needs to know of one script on one target. It holds no transcript.
type evidence struct {
	script, target, earlierTarget string
	playedBefore, playedAfter     bool
	edits                         *edits
	// all counts every attempt that passed or failed, whatever was edited.
	all stats.Pair
	// unmeasured counts the confirming attempts that errored or did not finish.
	unmeasured int

	// likeForLike holds the script as a whole, counted by the scores that no edit touches. If it fails on both sides,
	// its failing checks follow, so that a known failure hides no new one.
	likeForLike []*subject
	// unlike holds what fails at times now, and has no result to compare with on the earlier side.
	unlike []*subject
	// breaches are the bans that fail in a way that they never did on the earlier side.
	breaches []CheckChange
	// newFailures are the checks that always fail now, and have no result to compare with on the earlier side.
	newFailures []CheckChange
	// lostChecks were measured on the earlier side, and no longer are.
	lostChecks []CheckChange

	// The rest is only reported.
	before, after             Record
	divergence                *Divergence
	sameReplies, callsChanged bool
}

func (e *evidence) paired() bool         { return e.playedBefore && e.playedAfter }
func (e *evidence) whole() *subject      { return e.likeForLike[0] }
func (e *evidence) subjects() []*subject { return append(slices.Clip(e.likeForLike), e.unlike...) }

// count reduces a pair to what must be weighed. worst is the check that looks most to blame, or nil.
func (p *pair) count() (e *evidence, worst *check) {
	named := cmp.Or(p.after, p.before)
	e = &evidence{
		script: named.Script, target: named.Target, earlierTarget: p.earlierTarget,
		playedBefore: p.before != nil, playedAfter: p.after != nil, edits: p.edits,
	}
	if e.playedBefore {
		e.all.Before = attempts.Trials(p.before.All())
	}
	if !e.playedAfter {
		return e, nil
	}
	e.all.After = attempts.Trials(p.after.All())
	e.unmeasured = len(p.after.Confirming) - attempts.Trials(p.after.Confirming).Total

	failing := p.laterChecks(eval.Failed)
	if e.playedBefore {
		e.likeForLike = []*subject{p.subject(p.comparable(p.before.All(), p.after.All()))}
		worst = p.countChecks(e, failing)
	}
	p.findUnlike(e, failing)
	for i, breach := range p.newBreaches(failing) {
		if i == 0 {
			worst = &breach.check
		}
		e.breaches = append(e.breaches, p.changeOf(breach))
	}
	return e, worst
}

// countChecks counts each failing check of a script that fails on both sides, and returns the one that fell furthest.
func (p *pair) countChecks(e *evidence, failing []laterCheck) (worst *check) {
	whole := e.whole()
	if whole.After.Passed > 0 || whole.Before.Passed >= whole.Before.Failed() {
		return nil
	}
	furthest := 0.0
	for _, c := range failing {
		if c.edited || c.onSimulatedTurn {
			continue
		}
		counts := stats.Pair{Before: c.trials(p.before), After: c.trials(p.after)}
		if counts.Before.Total == 0 {
			continue
		}
		e.likeForLike = append(e.likeForLike, p.subject(counts))
		fall := counts.Before.Rate() - counts.After.Rate()
		if fall > furthest {
			worst, furthest = &c.check, fall
		}
	}
	return worst
}

func (p *pair) subject(counts stats.Pair) *subject {
	return &subject{Pair: counts, confirming: min(attempts.Trials(p.after.Confirming).Total, counts.After.Total)}
}

// comparable counts attempts by the scores that no edit touches.
func (p *pair) comparable(before, after []*eval.Conversation) stats.Pair {
	if !p.edits.any() {
		return stats.Pair{Before: attempts.Trials(before), After: attempts.Trials(after)}
	}
	return stats.Pair{Before: p.untouchedTrials(before), After: p.untouchedTrials(after)}
}

func (p *pair) untouchedTrials(conversations []*eval.Conversation) stats.Trials {
	var trials stats.Trials
	for _, c := range conversations {
		var tally eval.Tally
		for turn, score := range c.AllScores() {
			if !p.edits.touches(c, turn, score) {
				tally.Count(score)
			}
		}
		failed := tally.Passed < tally.Measured
		passed := !failed && tally.Measured > 0 && tally.Errored == 0
		if attempts.Decided(c.Status) && (failed || passed) {
			trials.Add(passed)
		}
	}
	return trials
}

// examine is count, with all else that a report tells of a script.
func (p *pair) examine() *evidence {
	e, worst := p.count()
	e.before, e.after = recordOf(p.before), recordOf(p.after)
	if !e.paired() {
		return e
	}
	e.lostChecks = append(p.vanishedChecks(), p.skippedChecks()...)
	e.callsChanged = p.callsChanged()
	if e.all.Pooled().Failed() > 0 || worst != nil {
		e.divergence = p.divergence(e, worst)
		e.sameReplies = p.sameReplies()
	}
	return e
}

func recordOf(side *attempts.Set) Record {
	if side == nil {
		return Record{}
	}
	planned, confirming := attempts.Trials(side.Attempts), attempts.Trials(side.Confirming)
	record := Record{
		Passed: planned.Passed, Failed: planned.Failed(), Unmeasured: len(side.Attempts) - planned.Total,
		ConfirmingPassed: confirming.Passed, ConfirmingFailed: confirming.Failed(),
	}
	for _, c := range side.Attempts {
		if c.Status == eval.Failed && c.Outcome().Scores.Errored > 0 {
			record.Partial++
		}
	}
	return record
}

// report is for evidence that has been weighed.
func (e *evidence) report() ScriptChange {
	s := ScriptChange{
		Script: e.script, Target: e.target, Change: e.change(), Before: e.before, After: e.after, Edits: e.edits.names(),
		Breach: len(e.breaches) > 0, CallsChanged: e.callsChanged, Unexcused: e.breaches,
	}
	if s.Change != Regressed {
		s.Unexcused = slices.Concat(e.breaches, e.lostChecks, e.newFailures)
	}
	s.Suspect = s.Change == Flaky && e.suspect()
	if s.Change == Added || s.Change == Edited || s.Change == Unmeasured {
		s.NewFailure = s.Breach || e.newFailure() || (neverPassed(e.all.After) && !neverPassed(e.all.Before))
	}
	s.Unsteady = e.unsteady() && !s.NewFailure
	s.SameReplies = e.sameReplies && (s.Change == Edited || s.NewFailure)
	if s.Change != Same && s.Change != Unmeasured {
		s.Divergence = e.divergence
	}
	if s.Divergence != nil && s.Divergence.Turn != eval.WholeConversation {
		s.FirstTurn = &s.Divergence.Turn
	}
	return s
}
