package compare

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/gate"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// Confirmations lists the next attempt at each script whose new failure is not yet settled.
func Confirmations(baseline, current *eval.Session) []eval.Key {
	var keys []eval.Key
	pairings := PairSessions(baseline, current)
	Weigh(pairings)
	for _, m := range pairings {
		if !m.Finding.Replay {
			continue
		}
		last := slices.MaxFunc(m.After.All(), func(a, b *eval.Conversation) int { return a.Attempt - b.Attempt })
		keys = append(keys, eval.Key{Script: last.Script, Target: last.Target, Attempt: last.Attempt + 1})
	}
	return keys
}

// Weigh puts all scripts to the gate's rule together. A script that fails on
// both sides is also weighed part by part, so that a known failure hides no new one.
func Weigh(pairings []*Pairing) {
	type subject struct {
		pairing *Pairing
		part    *part
	}
	subjects, evidence := make([]subject, 0, len(pairings)), make([]gate.Evidence, 0, len(pairings))
	for _, m := range pairings {
		if !m.Paired() {
			continue
		}
		subjects, evidence = append(subjects, subject{m, nil}), append(evidence, m.Evidence)
		if whole := m.Evidence; whole.After.Passed == 0 && whole.Before.Passed < whole.Before.Failed() {
			for _, p := range m.partsWith(eval.Failed) {
				if p.edited {
					continue
				}
				pair := stats.Pair{Before: p.trials(m.Before), After: p.trials(m.After)}
				subjects, evidence = append(subjects, subject{m, &p.part}), append(evidence, m.evidenceFor(pair))
			}
		}
	}
	for i, finding := range gate.Weigh(evidence) {
		m, p := subjects[i].pairing, subjects[i].part
		if p == nil {
			m.Finding = finding
			continue
		}
		if finding.Regressed && !m.Finding.Regressed {
			m.Finding.Regressed, m.broken = true, p
		}
		m.Finding.Replay = m.Finding.Replay || finding.Replay
		m.Finding.Suspect = m.Finding.Suspect || finding.Suspect
	}
}

// evidenceFor adds how far the confirming attempts have got.
func (m *Pairing) evidenceFor(pair stats.Pair) gate.Evidence {
	measured := min(attempts.Trials(m.After.Confirming).Total, pair.After.Total)
	return gate.Evidence{Pair: pair, Confirming: measured, Unmeasured: len(m.After.Confirming) - measured}
}

// comparable counts attempts by the scores that no edit touches.
func (m *Pairing) comparable(before, after []*eval.Conversation) stats.Pair {
	if m.Edits.none() {
		return stats.Pair{Before: attempts.Trials(before), After: attempts.Trials(after)}
	}
	return stats.Pair{Before: m.untouchedTrials(before), After: m.untouchedTrials(after)}
}

func (m *Pairing) untouchedTrials(conversations []*eval.Conversation) stats.Trials {
	var trials stats.Trials
	for _, c := range conversations {
		var tally eval.Tally
		for turn, score := range c.AllScores() {
			if !m.Edits.touches(c, turn, score) {
				tally.Count(score)
			}
		}
		failed := tally.Passed < tally.Measured
		if attempts.Decided(c.Status) && (failed || (tally.Measured > 0 && tally.Errored == 0)) {
			trials.Add(!failed)
		}
	}
	return trials
}
