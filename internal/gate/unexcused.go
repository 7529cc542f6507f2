package gate

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// newBreaches picks from the failing checks the bans that no earlier attempt breached in the same way.
func (p *pair) newBreaches(failing []laterCheck) (breaches []laterCheck) {
	for _, c := range failing {
		if !c.ban || c.onSimulatedTurn {
			continue
		}
		before, _ := p.earlierResults(c)
		listed := anyOf(breaches, func(other laterCheck) bool { return other.first == c.first })
		if before.Failed() == 0 && !listed {
			breaches = append(breaches, c)
		}
	}
	return breaches
}

// findUnlike finds the failures for which the earlier side has no like result, because the script or the check
// was added, was edited, or was not measured then.
func (p *pair) findUnlike(e *evidence, failing []laterCheck) {
	addUnlike := func(before, after stats.Trials) {
		if before.Total == 0 {
			// With nothing to go by, it is held against a clean record.
			before = stats.Trials{Passed: after.Total, Total: after.Total}
		}
		e.unlike = append(e.unlike, p.subject(stats.Pair{Before: before, After: after}))
	}
	if e.all.After.Mixed() && (!e.playedBefore || p.edits.any() || e.all.Before.Total == 0) {
		addUnlike(e.all.Before, e.all.After)
	}
	if !e.playedBefore || !neverPassed(e.all.After) {
		return
	}
	for _, c := range failing {
		before, _ := p.earlierResults(c)
		likeForLike := !c.edited && before.Total > 0 && e.whole().Before.Total > 0
		known := before.Failed() > before.Passed
		if likeForLike || known || c.onSimulatedTurn {
			continue
		}
		after := p.laterResults(c.check, eval.Failed)
		if after.Passed > 0 {
			addUnlike(before, after)
		} else {
			e.newFailures = append(e.newFailures, p.changeOf(c))
		}
	}
}

// skippedChecks finds those that were mostly measured and are now always skipped, though the script still gives what they need.
func (p *pair) skippedChecks() (lost []CheckChange) {
	for _, c := range p.laterChecks(eval.Skipped) {
		if c.onSimulatedTurn || slices.Contains(p.edits.unreferenced, c.turn) {
			continue
		}
		before, _ := p.earlierResults(c)
		if p.mostlyMeasured(before) && p.laterResults(c.check, eval.Skipped).Passed == 0 {
			lost = append(lost, p.changeOf(c))
		}
	}
	return lost
}

// vanishedChecks finds those that were mostly measured and now give no score at all, though the suite still asks for them.
func (p *pair) vanishedChecks() (lost []CheckChange) {
	// Two different targets need not report the same things.
	if p.script == nil || p.before.Target != p.after.Target {
		return nil
	}
	for _, at := range p.askedChecks() {
		earlierTurn, found := p.edits.earlierTurn(at.turn)
		if !found || p.edits.redefines(at) || !p.neverScored(at) {
			continue
		}
		before := check{checkAt: checkAt{earlierTurn, at.name}}.trials(p.before)
		change := CheckChange{at.turn, ScoreChange{at.name, eval.Passed, eval.Skipped, "the reply no longer gives what this score is about"}}
		if before.Passed == 0 {
			change.Before = eval.Failed
		}
		if p.mostlyMeasured(before) && !slices.Contains(lost, change) {
			lost = append(lost, change)
		}
	}
	return lost
}

// askedChecks lists the scores that the later suite asks for.
func (p *pair) askedChecks() (asked []checkAt) {
	add := func(turn int, lists ...[]eval.CheckSpec) {
		for _, specs := range lists {
			for i := range specs {
				asked = append(asked, checkAt{turn, specs[i].ScoreName()})
			}
		}
	}
	for i := range p.script.Interactions {
		asked = append(asked, checkAt{i + 1, eval.ScoreGuardrail})
		add(i+1, p.rules.Checks, p.script.Checks, p.script.Interactions[i].Checks)
	}
	add(eval.WholeConversation, p.rules.ConversationChecks, p.script.ConversationChecks)
	return asked
}

// neverScored reports whether the later side reached a turn, and had no such score there in any attempt.
func (p *pair) neverScored(at checkAt) (reached bool) {
	for _, c := range p.after.All() {
		if (check{checkAt: at}).score(c) != nil {
			return false
		}
		if attempts.Decided(c.Status) && (at.turn == eval.WholeConversation || attempts.TurnAt(c, at.turn).Answered) {
			reached = true
		}
	}
	return reached
}

func (p *pair) mostlyMeasured(before stats.Trials) bool {
	return before.Total > 0 && 2*before.Total >= attempts.Trials(p.before.All()).Total
}

func (p *pair) changeOf(c laterCheck) CheckChange {
	_, was := p.earlierResults(c)
	return CheckChange{c.firstTurn, ScoreChange{c.label(), was, c.first.Status, c.first.Reason}}
}

// laterResults counts as passes the attempts in which a check is clear of a status. An error says nothing either way.
func (p *pair) laterResults(c check, bad eval.Status) (trials stats.Trials) {
	for _, conversation := range p.after.All() {
		status := c.status(conversation)
		if status == bad || (attempts.Decided(conversation.Status) && status != eval.Errored) {
			trials.Add(status != bad)
		}
	}
	return trials
}

// earlierResults counts what a check's counterpart did on the earlier side. The status is empty if it had none.
func (p *pair) earlierResults(c laterCheck) (trials stats.Trials, was eval.Status) {
	if p.before == nil {
		return trials, was
	}
	for _, conversation := range p.before.All() {
		status := p.earlierStatus(c, conversation)
		if attempts.Decided(status) {
			trials.Add(status == eval.Passed)
		}
		if was != eval.Passed && status != "" {
			was = status
		}
	}
	return trials, was
}

// earlierStatus is that of a check's counterpart in one earlier attempt, or empty if there is none.
func (p *pair) earlierStatus(c laterCheck, earlier *eval.Conversation) eval.Status {
	turn, found := p.edits.earlierTurn(c.turn)
	if !found {
		return ""
	}
	counterpart := c.check
	counterpart.turn = turn
	if c.first.FromReferenceJudge() {
		// Whoever judges, the question is the same.
		scores := attempts.ScoresAt(earlier, turn)
		i := slices.IndexFunc(scores, func(s eval.Score) bool { return !s.Advisory && s.FromReferenceJudge() })
		if i >= 0 {
			counterpart.name = scores[i].Name
		}
	}
	if counterpart.status(earlier) == eval.Failed && p.misjudgedBefore(c, attempts.TurnAt(earlier, turn)) {
		return ""
	}
	if failedWithoutBreach(counterpart.score(earlier), c.first) {
		return eval.Passed
	}
	if c.first.Status != eval.Failed || !p.edits.redefines(checkAt{c.firstTurn, c.name}) {
		return counterpart.status(earlier)
	}

	// Checks of this name were edited, so only one that asked the same can hold the failure.
	var status eval.Status
	for counterpart.nth = 0; counterpart.score(earlier) != nil; counterpart.nth++ {
		was := counterpart.score(earlier)
		if was.Status == eval.Failed && askedTheSame(was, c.first) {
			return counterpart.status(earlier)
		}
		if was.Status == eval.Passed {
			status = eval.Passed
		}
	}
	return status
}

// failedWithoutBreach reports that a ban which is breached now had failed in another way, as for a call that was not made.
// A session from before bans were marked shows its breach by the cause.
func failedWithoutBreach(was, now *eval.Score) bool {
	bothFailed := was != nil && was.Status == eval.Failed && now.Status == eval.Failed
	return bothFailed && now.Ban && !was.Ban && len(was.Fields) == 0 && was.Cause != now.Cause
}

func askedTheSame(a, b *eval.Score) bool {
	return a.Expected == b.Expected && (a.Expected != "" || a.Reason == b.Reason)
}
