package compare

import (
	"slices"

	"audition/engine/report/internal/analysis/gate"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
	"audition/internal/scoreboard"
)

// Trend is how a target's pass rate moved, over the scripts that both sides played.
type Trend struct {
	Before, After *scoreboard.Target
	PValue        float64
	Direction     gate.Direction
	// FellWithEdits means that it fell only once the scores that edits touch are counted too.
	FellWithEdits bool
}

// Trends adds up the scripts that both sides played, by target.
type Trends struct{ targets []*trendSums }

type trendSums struct {
	before, after scoreboard.Target
	pairs, whole  []stats.Pair
}

// Add leaves confirming attempts out: they were chosen for having failed, and would pass for a rise in cost.
func (t *Trends) Add(m *Pairing) {
	at := slices.IndexFunc(t.targets, func(sums *trendSums) bool { return sums.after.Name == m.After.Target })
	if at < 0 {
		at, t.targets = len(t.targets), append(t.targets, &trendSums{
			before: scoreboard.Target{Name: m.Before.Target, Unranked: true}, after: scoreboard.Target{Name: m.After.Target, Unranked: true},
		})
	}
	sums := t.targets[at]
	sums.before.Add(m.Before.Planned())
	sums.after.Add(m.After.Planned())
	sums.pairs = append(sums.pairs, m.comparable(m.Before.Attempts, m.After.Attempts))
	sums.whole = append(sums.whole, stats.Pair{Before: attempts.Trials(m.Before.Attempts), After: attempts.Trials(m.After.Attempts)})
}

// Result tests each target's pass rate.
func (t *Trends) Result() []Trend {
	trends, tests := make([]Trend, len(t.targets)), make([]stats.Tails, len(t.targets))
	withEdits := make([]stats.Tails, len(t.targets))
	for i, sums := range t.targets {
		tests[i] = stats.PairedTest(sums.pairs)
		if withEdits[i] = tests[i]; !slices.Equal(sums.pairs, sums.whole) {
			withEdits[i] = stats.PairedTest(sums.whole)
		}
		trends[i] = Trend{Before: &sums.before, After: &sums.after, PValue: tests[i].TwoSided()}
	}
	for i, direction := range gate.Trends(tests) {
		trends[i].Direction = direction
	}
	for i, direction := range gate.Trends(withEdits) {
		trends[i].FellWithEdits = direction == gate.Fell && trends[i].Direction != gate.Fell
	}
	return trends
}
