package gate

import (
	"slices"

	"audition/internal/attempts"
	"audition/internal/gate/stats"
	"audition/internal/scoreboard"
)

// trend adds up the scripts that both sides played on one pair of targets.
type trend struct {
	before, after scoreboard.Target
	// comparable counts each script by the scores that no edit touches, and withEdits by all of them.
	comparable, withEdits []stats.Pair
}

func newTrend(p *pair) *trend {
	return &trend{
		before: scoreboard.Target{Name: p.before.Target, Unranked: true},
		after:  scoreboard.Target{Name: p.after.Target, Unranked: true},
	}
}

// add leaves confirming attempts out: they were chosen for having failed, and would look like a rise in cost.
func (t *trend) add(p *pair) {
	t.before.Add(p.before.Planned())
	t.after.Add(p.after.Planned())
	t.comparable = append(t.comparable, p.comparable(p.before.Attempts, p.after.Attempts))
	t.withEdits = append(t.withEdits, stats.Pair{Before: attempts.Trials(p.before.Attempts), After: attempts.Trials(p.after.Attempts)})
}

// testTrends asks of each target whether its pass rate as a whole moved by more than chance.
func testTrends(trends []*trend) []TargetChange {
	tests := make([]stats.Tails, len(trends))
	testsWithEdits := make([]stats.Tails, len(trends))
	for i, t := range trends {
		tests[i] = stats.PairedTest(t.comparable)
		testsWithEdits[i] = tests[i]
		if !slices.Equal(t.comparable, t.withEdits) {
			testsWithEdits[i] = stats.PairedTest(t.withEdits)
		}
	}
	verdicts := verdictsOf(tests, trendLevel)
	verdictsWithEdits := verdictsOf(testsWithEdits, trendLevel)
	changes := make([]TargetChange, len(trends))
	for i, t := range trends {
		changes[i] = TargetChange{
			Before: t.before.Stats(), After: t.after.Stats(), PValue: tests[i].TwoSided(), Trend: verdicts[i],
			FellWithEdits: verdictsWithEdits[i] == VerdictRegressed && verdicts[i] != VerdictRegressed,
		}
	}
	return changes
}

// SankFromBestOf reports whether a pass rate fell by more than chance, given that the
// earlier side was picked as the best of so many runs, and so may have been lucky.
func (c *Comparison) SankFromBestOf(runs int) bool {
	return anyOf(c.Targets, func(t TargetChange) bool {
		return t.Trend == VerdictRegressed && t.PValue/2*float64(runs) <= trendLevel
	})
}
