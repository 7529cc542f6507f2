package compare

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/gate"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// CheckChange is a check, at a turn of the later side, that a baseline does not excuse.
type CheckChange struct {
	Turn int
	ScoreChange
}

// FindUnexcused covers what the rule on flips cannot weigh, for want of a like result on the earlier side: failures
// in what was edited, added or not measured then, and checks that are no longer measured. A baseline excuses only
// the failures that it holds, so these count whatever their cause, unless they come and go as noise does.
func FindUnexcused(pairings []*Pairing) {
	// A failure that is not steady counts if its rate is beyond chance, which takes many attempts.
	var unsteady []*Pairing
	var rates []stats.Pair
	weighRate := func(m *Pairing, before, after stats.Trials) {
		if before.Total == 0 {
			before = stats.Trials{Passed: after.Total, Total: after.Total}
		}
		unsteady, rates = append(unsteady, m), append(rates, stats.Pair{Before: before, After: after})
	}
	for _, m := range pairings {
		if m.After == nil || m.Finding.Regressed {
			continue
		}
		if m.Paired() {
			m.findLostChecks()
		}
		after := attempts.Trials(m.After.All())
		if after.Failed() == 0 {
			continue
		}
		if after.Mixed() && !m.Paired() {
			weighRate(m, stats.Trials{}, after)
		} else if after.Mixed() && (!m.Edits.none() || m.Evidence.Before.Total == 0) {
			weighRate(m, attempts.Trials(m.Before.All()), after)
		} else if !after.Mixed() && m.Paired() {
			m.findNewFailures(weighRate)
		}
	}
	for i, direction := range gate.Shifts(rates) {
		unsteady[i].NewFailure = unsteady[i].NewFailure || direction == gate.Fell
	}
}

// findNewFailures looks through a script that always fails now.
func (m *Pairing) findNewFailures(weighRate func(m *Pairing, before, after stats.Trials)) {
	for _, p := range m.partsWith(eval.Failed) {
		before, was := m.earlierResults(p)
		weighed := !p.edited && before.Total > 0 && m.Evidence.Before.Total > 0
		if weighed || before.Failed() > before.Passed || m.onSimulatedTurn(p) {
			continue
		}
		if now := m.laterResults(p.part, eval.Failed); now.Passed > 0 {
			weighRate(m, before, now)
			continue
		}
		m.NewFailure = true
		m.Unexcused = append(m.Unexcused, CheckChange{p.seenAt, ScoreChange{p.label(), was, eval.Failed, p.first.Reason}})
	}
}

// findLostChecks finds those that were mostly measured and are now always skipped, though the script still gives what they need.
func (m *Pairing) findLostChecks() {
	for _, p := range m.partsWith(eval.Skipped) {
		if slices.Contains(m.Edits.unreferenced, p.turn) || m.onSimulatedTurn(p) {
			continue
		}
		before, was := m.earlierResults(p)
		if before.Total > 0 && 2*before.Total >= attempts.Trials(m.Before.All()).Total && m.laterResults(p.part, eval.Skipped).Passed == 0 {
			m.Unexcused = append(m.Unexcused, CheckChange{p.seenAt, ScoreChange{p.label(), was, eval.Skipped, p.first.Reason}})
		}
	}
}

// onSimulatedTurn is true for one turn that a model wrote. The part that stands for all such turns speaks for it.
func (m *Pairing) onSimulatedTurn(p sighting) bool {
	return !p.simulated && slices.ContainsFunc(m.After.All(), func(c *eval.Conversation) bool { return attempts.TurnAt(c, p.turn).Simulated })
}

// laterResults counts as passes the attempts in which a part is clear of a status. An error says nothing either way.
func (m *Pairing) laterResults(p part, bad eval.Status) (trials stats.Trials) {
	for _, c := range m.After.All() {
		if status := p.status(c); status == bad || (attempts.Decided(c.Status) && status != eval.Errored) {
			trials.Add(status != bad)
		}
	}
	return trials
}

// earlierResults counts what a later part's counterpart did on the earlier side. The status is empty if it had none.
func (m *Pairing) earlierResults(p sighting) (trials stats.Trials, was eval.Status) {
	for _, c := range m.Before.All() {
		status := m.earlierStatus(p, c)
		if attempts.Decided(status) {
			trials.Add(status == eval.Passed)
		}
		if was != eval.Passed && status != "" {
			was = status
		}
	}
	return trials, was
}

func (m *Pairing) earlierStatus(p sighting, c *eval.Conversation) eval.Status {
	turn, found := m.Edits.earlierTurn(p.turn)
	if !found {
		return ""
	}
	counterpart := p.part
	counterpart.turn = turn
	scores := attempts.ScoresAt(c, turn)
	if p.first.FromReferenceJudge() {
		// Whoever judges, the question is the same.
		if i := slices.IndexFunc(scores, func(s eval.Score) bool { return !s.Advisory && s.FromReferenceJudge() }); i >= 0 {
			counterpart.name = scores[i].Name
		}
	}
	if counterpart.status(c) == eval.Failed && m.misjudgedBefore(p, attempts.TurnAt(c, turn)) {
		return ""
	}
	if p.first.Status != eval.Failed || !m.Edits.redefines(checkAt{p.seenAt, p.name}) {
		return counterpart.status(c)
	}
	// Checks of this name were edited, so only one that asked the same can hold the failure.
	var status eval.Status
	for counterpart.nth = 0; counterpart.score(c) != nil; counterpart.nth++ {
		was := counterpart.score(c)
		if was.Status == eval.Passed {
			status = eval.Passed
		} else if was.Status == eval.Failed && was.Expected == p.first.Expected && (was.Expected != "" || was.Reason == p.first.Reason) {
			return counterpart.status(c)
		}
	}
	return status
}
