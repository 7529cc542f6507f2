package report

import (
	"math"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/stats"
)

const confidence = 0.95

// TargetStats is how one target did. Confirming attempts add only to its usage.
type TargetStats struct {
	Name string `json:"name"`
	// PassRate is the mean of the scripts' pass rates, or nil if nothing was
	// measured. Errored and pending conversations are in no rate.
	PassRate *float64 `json:"pass_rate"`
	// Interval is the 95% interval of PassRate, with a script as the unit.
	Interval *Interval `json:"pass_rate_interval"`
	// PassHatK is, by k, the chance that k attempts all pass; PassAtK that at least one does.
	PassHatK map[int]float64 `json:"pass_hat_k"`
	PassAtK  map[int]float64 `json:"pass_at_k"`
	// Scripts counts those with a measured attempt.
	Scripts int           `json:"scripts"`
	Flaky   []FlakyScript `json:"flaky"`

	Summary eval.Summary `json:"summary"`
	Checks  []CheckStats `json:"checks"`
	// Histogram counts measured scores by tenths; the last bar includes 1.
	Histogram [10]int `json:"histogram"`
	// The latencies are 0 where no reply was timed.
	LatencyP50 eval.Millis `json:"latency_p50_ms,omitempty"`
	LatencyP95 eval.Millis `json:"latency_p95_ms,omitempty"`
}

// Interval is a range of shares from 0 to 1.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// FlakyScript passed some of its measured attempts and failed others.
type FlakyScript struct {
	Script   string `json:"script"`
	Passed   int    `json:"passed"`
	Attempts int    `json:"attempts"`
}

// CheckStats counts the scores of one name.
type CheckStats struct {
	Name string `json:"name"`
	// Advisory scores, such as each of several judges, decide nothing.
	Advisory bool `json:"advisory,omitempty"`
	eval.Tally
}

// Scoreboard sums a session up by target, in the suite's order.
func Scoreboard(s *eval.Session) []TargetStats {
	var totals Totals
	totals.Add(s)
	return totals.Scoreboard()
}

// Totals builds a scoreboard from the parts of a session, and keeps none of their transcripts.
type Totals struct{ targets []*targetTotals }

// Add counts a part. All conversations of a script must be in the same one.
func (t *Totals) Add(part *eval.Session) {
	for _, name := range targetsOf(part) {
		t.target(name)
	}
	for _, p := range playsOf(part) {
		t.target(p.target).add(p)
	}
}

func (t *Totals) target(name string) *targetTotals {
	for _, target := range t.targets {
		if target.Name == name {
			return target
		}
	}
	t.targets = append(t.targets, newTargetTotals(name))
	return t.targets[len(t.targets)-1]
}

// Scoreboard gives the figures of all that was added.
func (t *Totals) Scoreboard() []TargetStats {
	board := []TargetStats{}
	for _, target := range t.targets {
		board = append(board, target.stats())
	}
	return board
}

type targetTotals struct {
	TargetStats
	latencies  []eval.Millis
	records    []stats.Trials
	checkIndex map[string]int
}

func newTargetTotals(name string) *targetTotals {
	return &targetTotals{TargetStats: TargetStats{Name: name, Flaky: []FlakyScript{}, Checks: []CheckStats{}}, checkIndex: map[string]int{}}
}

func (t *targetTotals) add(p *play) {
	for _, c := range p.all() {
		outcome := c.Outcome()
		t.Summary.Count(&outcome)
		if !c.Confirming {
			t.latencies = append(t.latencies, outcome.Latencies...)
			t.countScores(c)
		}
	}
	trials := trialsOf(p.attempts)
	if trials.Total > 0 {
		t.records = append(t.records, trials)
	}
	if trials.Mixed() {
		t.Flaky = append(t.Flaky, FlakyScript{p.script, trials.Passed, trials.Total})
	}
}

func (t *targetTotals) stats() TargetStats {
	t.setRates(slices.Clone(t.records))
	slices.Sort(t.latencies)
	t.LatencyP50, t.LatencyP95 = Percentile(t.latencies, 0.5), Percentile(t.latencies, 0.95)
	return t.TargetStats
}

func statsOf(name string, plays []*play) TargetStats {
	totals := newTargetTotals(name)
	for _, p := range plays {
		totals.add(p)
	}
	return totals.stats()
}

// Percentile is the lowest of sorted times that a share of them, from 0 to 1, do not exceed. It is 0 if there are none.
func Percentile(sorted []eval.Millis, share float64) eval.Millis {
	if len(sorted) == 0 {
		return 0
	}
	rank := int(math.Ceil(share*float64(len(sorted)) - 1e-9))
	return sorted[min(max(rank, 1), len(sorted))-1]
}

func (t *targetTotals) countScores(c *eval.Conversation) {
	for _, score := range c.AllScores() {
		i, seen := t.checkIndex[score.Name]
		if !seen {
			i, t.checkIndex[score.Name] = len(t.Checks), len(t.Checks)
			t.Checks = append(t.Checks, CheckStats{Name: score.Name, Advisory: score.Advisory})
		}
		t.Checks[i].Count(&eval.Score{Status: score.Status, Value: score.Value})
		if score.Measured() {
			bars := len(t.Histogram)
			t.Histogram[min(max(int(*score.Value*float64(bars)+1e-9), 0), bars-1)]++
		}
	}
}

// setRates takes each k over the scripts that have k measured attempts.
func (t *TargetStats) setRates(records []stats.Trials) {
	t.Scripts, t.PassHatK, t.PassAtK = len(records), map[int]float64{}, map[int]float64{}
	for k := 1; len(records) > 0; k++ {
		var all, some float64
		for _, trials := range records {
			all += stats.PassHatK(trials, k)
			some += stats.PassAtK(trials, k)
		}
		t.PassHatK[k], t.PassAtK[k] = all/float64(len(records)), some/float64(len(records))
		records = slices.DeleteFunc(records, func(trials stats.Trials) bool { return trials.Total == k })
	}
	if t.Scripts > 0 {
		rate := t.PassHatK[1]
		low, high := stats.Wilson(rate, t.Scripts, confidence)
		t.PassRate, t.PassAtK[1], t.Interval = &rate, rate, &Interval{low, high}
	}
}
