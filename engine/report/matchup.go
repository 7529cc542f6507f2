package report

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/gate"
	"audition/engine/report/internal/stats"
)

// matchup is one script on two paired targets. One side is nil for an added or removed script.
type matchup struct {
	before, after *play
	edits         edits
	// evidence is about the script as a whole, as far as it can be compared.
	evidence gate.Evidence
	finding  gate.Finding
	// broken is the part that regressed, in a script that was failing already.
	broken *part
}

func (m *matchup) paired() bool { return m.before != nil && m.after != nil }

// matchUp pairs the scripts of two sessions. partners gives, for each target of
// b that takes part, its partner in a; leaving lists a's targets that have none.
func matchUp(a, b *eval.Session, partners map[string]string, leaving []string) []*matchup {
	earlier := playsOf(a)
	unmatched := make(map[playKey]*play, len(earlier))
	for _, p := range earlier {
		unmatched[playKey{p.script, p.target}] = p
	}
	editsOf := editFinder(a, b)
	var matchups []*matchup
	for _, p := range playsOf(b) {
		partner, takesPart := partners[p.target]
		if !takesPart {
			continue
		}
		key := playKey{p.script, partner}
		m := &matchup{before: unmatched[key], after: p}
		if m.paired() {
			m.edits = editsOf(p.script)
		}
		delete(unmatched, key)
		matchups = append(matchups, m)
	}
	for _, partner := range partners {
		leaving = append(leaving, partner)
	}
	for _, p := range earlier {
		if unmatched[playKey{p.script, p.target}] != nil && slices.Contains(leaving, p.target) {
			matchups = append(matchups, &matchup{before: p})
		}
	}
	weigh(matchups)
	return matchups
}

// editFinder compares each pair of rule sets only once.
func editFinder(a, b *eval.Session) func(script string) edits {
	scriptsA, scriptsB := scriptsByID(a), scriptsByID(b)
	byRules := make(map[[2]int]edits)
	return func(id string) edits {
		before, after := scriptsA[id], scriptsB[id]
		if before == nil || after == nil {
			return edits{}
		}
		key := [2]int{before.Rules, after.Rules}
		if _, seen := byRules[key]; !seen {
			byRules[key] = ruleEdits(a.Suite.RulesFor(before), b.Suite.RulesFor(after))
		}
		return byRules[key].withScript(before, after)
	}
}

// weigh puts all scripts to the gate's rule together. A script that fails on
// both sides is also weighed part by part, so that a known failure hides no new one.
func weigh(matchups []*matchup) {
	type subject struct {
		matchup *matchup
		part    *part
	}
	subjects, evidence := make([]subject, 0, len(matchups)), make([]gate.Evidence, 0, len(matchups))
	for _, m := range matchups {
		if !m.paired() {
			continue
		}
		m.evidence = m.evidenceFor(m.comparable(m.before.all(), m.after.all()))
		subjects, evidence = append(subjects, subject{m, nil}), append(evidence, m.evidence)
		if whole := m.evidence; whole.After.Passed == 0 && whole.Before.Passed < whole.Before.Failed() {
			for _, p := range m.failingParts() {
				pair := stats.Pair{Before: p.trials(m.before), After: p.trials(m.after)}
				subjects, evidence = append(subjects, subject{m, &p}), append(evidence, m.evidenceFor(pair))
			}
		}
	}
	for i, finding := range gate.Weigh(evidence) {
		m, p := subjects[i].matchup, subjects[i].part
		if p == nil {
			m.finding = finding
			continue
		}
		if finding.Regressed && !m.finding.Regressed {
			m.finding.Regressed, m.broken = true, p
		}
		m.finding.Replay = m.finding.Replay || finding.Replay
		m.finding.Suspect = m.finding.Suspect || finding.Suspect
	}
}

// evidenceFor adds how far the confirming attempts have got.
func (m *matchup) evidenceFor(pair stats.Pair) gate.Evidence {
	measured := min(trialsOf(m.after.confirming).Total, pair.After.Total)
	return gate.Evidence{Pair: pair, Confirming: measured, Unmeasured: len(m.after.confirming) - measured}
}

// comparable counts attempts by the scores that no edit touches.
func (m *matchup) comparable(before, after []*eval.Conversation) stats.Pair {
	if m.edits.none() {
		return stats.Pair{Before: trialsOf(before), After: trialsOf(after)}
	}
	return stats.Pair{Before: m.untouchedTrials(before), After: m.untouchedTrials(after)}
}

func (m *matchup) untouchedTrials(conversations []*eval.Conversation) stats.Trials {
	var trials stats.Trials
	for _, c := range conversations {
		var tally eval.Tally
		for turn, score := range c.AllScores() {
			if !m.edits.touches(c, turn, score) {
				tally.Count(score)
			}
		}
		failed := tally.Passed < tally.Measured
		if decided(c.Status) && (failed || (tally.Measured > 0 && tally.Errored == 0)) {
			trials.Add(!failed)
		}
	}
	return trials
}
