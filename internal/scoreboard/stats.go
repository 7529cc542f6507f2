package scoreboard

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
	"audition/internal/values"
)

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
	// FirstTokenP50 is 0 where no reply was streamed.
	FirstTokenP50 eval.Millis `json:"first_token_p50_ms,omitempty"`
	// CostPerPass shares the target's cost of passed and failed conversations among the passed. It is nil if none passed, or a price is unknown.
	CostPerPass *float64 `json:"cost_per_pass,omitempty"`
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

// Idle is true for a reference judge that met no reference. Every suite has one, so it is not worth a row.
func (c CheckStats) Idle() bool {
	return eval.Score{Name: c.Name}.FromReferenceJudge() && c.Measured+c.Errored == 0
}

// Totals builds a scoreboard from the parts of a session, and keeps none of their transcripts.
type Totals struct{ targets []*Target }

// Add counts a part. All conversations of a script must be in the same one.
func (t *Totals) Add(part *eval.Session) {
	for _, name := range attempts.Targets(part) {
		t.target(name)
	}
	for _, spec := range part.Suite.Targets {
		t.target(spec.Name).Cell = spec.Matrix
	}
	for _, p := range attempts.ByScript(part) {
		t.target(p.Target).Add(p)
	}
}

func (t *Totals) target(name string) *Target {
	for _, target := range t.targets {
		if target.Name == name {
			return target
		}
	}
	t.targets = append(t.targets, &Target{Name: name})
	return t.targets[len(t.targets)-1]
}

// Stats gives the figures of all that was added.
func (t *Totals) Stats() []TargetStats { return values.Map(t.targets, (*Target).Stats) }

// Lead orders all that was added by win rate or, if ranking is nil, by pass rate.
func (t *Totals) Lead(ranking *eval.Ranking) *Board { return Lead(t.targets, ranking) }

// Stats gives the target's figures.
func (t *Target) Stats() TargetStats {
	slices.Sort(t.Latencies)
	s := TargetStats{
		Name: t.Name, Scripts: len(t.Records), Summary: t.Summary, Histogram: t.Histogram,
		Flaky: values.OrEmpty(t.Flaky), Checks: values.OrEmpty(t.Checks),
		LatencyP50: Percentile(t.Latencies, 0.5), LatencyP95: Percentile(t.Latencies, 0.95), FirstTokenP50: Median(t.FirstTokens),
	}
	if t.Summary.Passed > 0 {
		s.CostPerPass = t.CostPerPass()
	}
	s.PassHatK, s.PassAtK = t.PassChances()
	if s.Scripts > 0 {
		rate := s.PassHatK[1]
		s.PassRate = &rate
		s.PassAtK[1] = rate
		s.Interval = IntervalOf(rate, s.Scripts)
	}
	return s
}

// Graded reports whether at least a tenth of the scores lie between pass and fail. With fewer, a histogram says nothing.
func (s TargetStats) Graded() bool {
	all := 0
	for _, count := range s.Histogram {
		all += count
	}
	between := all - s.Histogram[0] - s.Histogram[len(s.Histogram)-1]
	return between > 0 && 10*between >= all
}

// IntervalOf is the 95% interval of a rate that was seen over so many units.
func IntervalOf(rate float64, units int) *Interval {
	low, high := stats.Wilson(rate, units, Confidence)
	return &Interval{low, high}
}
