// Package grid holds a session in brief: a row for each script, with the outcome of each of its conversations.
package grid

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/store"
)

// Flaky is the status of a script that a target both passes and fails.
const Flaky eval.Status = "flaky"

// Outcome is the part of an eval.Outcome that the list needs. A large session's outcomes are most of the screen's memory.
type Outcome struct {
	eval.Key
	Status            eval.Status
	Confirming, Split bool
	FirstFault        int
	Faults            []string
	Latencies         []eval.Millis
	// worst and sum are of the values of the measured scores.
	worst, sum float64
	measured   int
}

// Row is a script, and its conversations that have started, by target and attempt.
type Row struct {
	*store.ScriptEntry
	Outcomes []Outcome
}

// Grid is all the rows, in input order.
type Grid struct {
	Outline eval.Suite
	Rows    []Row
	// Counts holds, for each target, how many conversations have each status. Confirming attempts are left out.
	Counts map[string]map[eval.Status]int
	// Undecided is how many of the errored conversations only wait for a model's verdict.
	Undecided int
	Labels    Labels

	// WidestName is the length of the longest id, with its description where the id is a UUID.
	WidestName int

	places  map[string]int
	targets map[string]int
}

// New returns the grid of a session in which nothing has started.
func New(outline eval.Suite, index []store.ScriptEntry) *Grid {
	g := &Grid{
		Outline: outline, Counts: map[string]map[eval.Status]int{},
		places: make(map[string]int, len(index)), targets: map[string]int{},
	}
	for i, target := range outline.Targets {
		g.targets[target.Name], g.Counts[target.Name] = i, map[eval.Status]int{}
	}
	g.Grow(index)
	return g
}

// Grow adds a row for each script at the end of the index that has none, and reports whether there was any.
func (g *Grid) Grow(index []store.ScriptEntry) bool {
	known := len(g.Rows)
	g.Rows = slices.Grow(g.Rows, max(len(index)-known, 0))
	for i := known; i < len(index); i++ {
		g.Rows = append(g.Rows, Row{ScriptEntry: &index[i]})
		g.places[index[i].ID] = i
		width := len(index[i].ID)
		if uuid.Validate(index[i].ID) == nil {
			width += len(index[i].Description)
		}
		g.WidestName = max(g.WidestName, width)
	}
	return len(g.Rows) > known
}

// Row returns a script's row, or nil.
func (g *Grid) Row(script string) *Row {
	if i, ok := g.places[script]; ok {
		return &g.Rows[i]
	}
	return nil
}

// Apply takes in new and changed outcomes.
func (g *Grid) Apply(read []eval.Outcome) {
	outcomes := make([]Outcome, len(read))
	for i := range read {
		o := &read[i]
		outcomes[i] = Outcome{
			Key: o.Key, Status: o.Status, Confirming: o.Confirming, Split: o.Split, FirstFault: o.FirstFault, Faults: o.Faults,
			Latencies: o.Latencies, worst: o.Worst, sum: o.Scores.Sum, measured: o.Scores.Measured,
		}
	}
	for i := range outcomes {
		outcome := &outcomes[i]
		row := g.Row(outcome.Script)
		if row == nil || g.Counts[outcome.Target] == nil {
			continue
		}
		g.count(outcome, 1)
		at, found := slices.BinarySearchFunc(row.Outcomes, outcome.Key, func(o Outcome, k eval.Key) int { return g.Compare(o.Key, k) })
		switch n := len(row.Outcomes); {
		case found:
			g.count(&row.Outcomes[at], -1)
			row.Outcomes[at] = *outcome
		case n == 0 || (at == n && n <= i && &row.Outcomes[0] == &outcomes[i-n]):
			row.Outcomes = outcomes[i-n : i+1 : i+1] // neighbours in the input need no copy
		default:
			row.Outcomes = slices.Insert(row.Outcomes, at, *outcome)
		}
	}
}

func (g *Grid) count(outcome *Outcome, by int) {
	if !outcome.Confirming {
		g.Counts[outcome.Target][outcome.Status] += by
		// The offline judge has no error but "undecided".
		if outcome.Status == eval.Errored && slices.Equal(outcome.Faults, []string{eval.JudgePrefix + eval.Offline}) {
			g.Undecided += by
		}
	}
}

// Compare orders the conversations of one script.
func (g *Grid) Compare(a, b eval.Key) int {
	if a.Target != b.Target {
		return cmp.Compare(g.targets[a.Target], g.targets[b.Target])
	}
	return cmp.Compare(a.Attempt, b.Attempt)
}

// Planned is how many attempts a target is to make at a script.
func (g *Grid) Planned(row *Row, target string) int {
	if row.Rules < 0 || row.Rules >= len(g.Outline.Rules) {
		return 1
	}
	if rules := &g.Outline.Rules[row.Rules]; rules.Plays(target) {
		return max(rules.Attempts, 1)
	}
	return 0
}

// Attempts is Planned, with the confirming attempts made so far.
func (g *Grid) Attempts(row *Row, target string) int {
	attempts := g.Planned(row, target)
	if made := row.Of(target); len(made) > 0 {
		attempts = max(attempts, made[len(made)-1].Attempt)
	}
	return attempts
}

// Of returns a target's outcomes.
func (r *Row) Of(target string) []Outcome {
	from := 0
	for from < len(r.Outcomes) && r.Outcomes[from].Target != target {
		from++
	}
	to := from
	for to < len(r.Outcomes) && r.Outcomes[to].Target == target {
		to++
	}
	return r.Outcomes[from:to]
}

// Status sums up a script against some targets. A failure shows as soon as it is in; a pass only once all is.
func (g *Grid) Status(row *Row, targets []string) eval.Status {
	var failed, flaky, errored, pending bool
	for _, target := range targets {
		passes, failures, errors := row.Tally(target)
		flaky = flaky || (failures > 0 && passes > 0)
		failed = failed || (failures > 0 && passes == 0)
		errored = errored || errors > 0
		pending = pending || passes+failures+errors < g.Planned(row, target)
	}
	switch {
	case failed:
		return eval.Failed
	case flaky:
		return Flaky
	case errored:
		return eval.Errored
	case pending:
		return eval.Pending
	}
	return eval.Passed
}

// Tally counts a target's finished attempts, without the confirming ones.
func (r *Row) Tally(target string) (passed, failed, errored int) {
	outcomes := r.Of(target)
	for i := range outcomes {
		switch o := &outcomes[i]; {
		case o.Confirming:
		case o.Status == eval.Passed:
			passed++
		case o.Status == eval.Failed:
			failed++
		case o.Status == eval.Errored:
			errored++
		}
	}
	return passed, failed, errored
}

// Latencies returns every reply's, unsorted, in a slice of its own.
func (g *Grid) Latencies() []eval.Millis {
	var latencies []eval.Millis
	for r := range g.Rows {
		for i := range g.Rows[r].Outcomes {
			if o := &g.Rows[r].Outcomes[i]; !o.Confirming {
				latencies = append(latencies, o.Latencies...)
			}
		}
	}
	return latencies
}

// Faults lists the conversations that failed or errored.
func (g *Grid) Faults() []*Outcome {
	var faults []*Outcome
	for r := range g.Rows {
		for i := range g.Rows[r].Outcomes {
			if o := &g.Rows[r].Outcomes[i]; o.Status.IsFault() {
				faults = append(faults, o)
			}
		}
	}
	return faults
}

// FaultKeys is Faults for work in the background, which must not read the grid.
func (g *Grid) FaultKeys() (keys []eval.Key) {
	for _, fault := range g.Faults() {
		keys = append(keys, fault.Key)
	}
	return keys
}

// Place is where a script's row is in Rows.
func (g *Grid) Place(script string) int { return g.places[script] }
