// Package scoreboard adds up how each target did, and sets them against each other.
package scoreboard

import (
	"math"
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// Target adds up one target's conversations, and keeps none of their transcripts.
type Target struct {
	Name                   string
	Summary                eval.Summary
	Checks                 []CheckStats
	Flaky                  []FlakyScript
	Histogram              [10]int
	Latencies, FirstTokens []eval.Millis
	// Cell is set for a target of a matrix.
	Cell *eval.MatrixCell
	// Records holds the attempts of each script that has a measured one.
	Records []stats.Trials
	// Unranked saves the memory of passed, which only a leaderboard needs.
	Unranked bool
	// passed holds the Records by script, and unmeasured the scripts that have none because they errored or are pending.
	passed     map[string]stats.Trials
	unmeasured []string
	checkIndex map[string]int
	// dollars is what the passed and the failed conversations cost. Unpriced means that one has no price, or reported no tokens, as most bots do.
	dollars  float64
	unpriced bool
}

// Add counts the attempts at one script.
func (t *Target) Add(p *attempts.Set) {
	if t.checkIndex == nil {
		t.checkIndex, t.passed = map[string]int{}, map[string]stats.Trials{}
	}
	for _, c := range p.All() {
		outcome := c.Outcome()
		t.Summary.Count(&outcome)
		if !c.Confirming {
			t.Latencies = append(t.Latencies, outcome.Latencies...)
			t.countScores(c)
			t.countTimeAndCost(c, outcome.TargetUsage)
		}
	}
	trials := attempts.Trials(p.Attempts)
	if trials.Total > 0 {
		t.Records = append(t.Records, trials)
		if !t.Unranked {
			t.passed[p.Script] = trials
		}
	} else if slices.ContainsFunc(p.Attempts, func(c *eval.Conversation) bool { return c.Status != eval.Skipped }) {
		t.unmeasured = append(t.unmeasured, p.Script)
	}
	if trials.Mixed() {
		t.Flaky = append(t.Flaky, FlakyScript{p.Script, trials.Passed, trials.Total})
	}
}

func (t *Target) countTimeAndCost(c *eval.Conversation, usage eval.Usage) {
	for i := range c.Turns {
		if turn := &c.Turns[i]; turn.Answered && turn.FirstToken > 0 {
			t.FirstTokens = append(t.FirstTokens, turn.FirstToken)
		}
	}
	switch {
	case !attempts.Decided(c.Status):
	case usage.Calls == 0 || usage.Cost == nil:
		t.unpriced = true
	default:
		t.dollars += *usage.Cost
	}
}

// CostPerPass shares the cost of the passed and the failed conversations among the passed; errored ones are neither.
// It is nil if unknown, and infinite if none passed.
func (t *Target) CostPerPass() *float64 {
	switch {
	case t.unpriced || len(t.Records) == 0:
		return nil
	case t.Summary.Passed == 0:
		return new(math.Inf(1))
	}
	return new(rounded(t.dollars / float64(t.Summary.Passed)))
}

// rounded keeps the order of a sum from deciding between equal figures.
func rounded(value float64) float64 { return math.Round(value*1e12) / 1e12 }

func (t *Target) countScores(c *eval.Conversation) {
	for _, score := range c.AllScores() {
		i, seen := t.checkIndex[score.Name]
		if !seen {
			i = len(t.Checks)
			t.checkIndex[score.Name] = i
			t.Checks = append(t.Checks, CheckStats{Name: score.Name, Advisory: score.Advisory})
		}
		t.Checks[i].Count(&eval.Score{Status: score.Status, Value: score.Value})
		if score.Measured() {
			bars := len(t.Histogram)
			t.Histogram[min(max(int(*score.Value*float64(bars)+1e-9), 0), bars-1)]++
		}
	}
}

// PassChances gives pass^k and pass@k, each over the scripts that have k measured attempts.
func (t *Target) PassChances() (allPass, anyPasses map[int]float64) {
	allPass, anyPasses = map[int]float64{}, map[int]float64{}
	records := slices.Clone(t.Records)
	for k := 1; len(records) > 0; k++ {
		var all, some float64
		for _, trials := range records {
			all += stats.PassHatK(trials, k)
			some += stats.PassAtK(trials, k)
		}
		allPass[k], anyPasses[k] = all/float64(len(records)), some/float64(len(records))
		records = slices.DeleteFunc(records, func(trials stats.Trials) bool { return trials.Total == k })
	}
	return allPass, anyPasses
}
