package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/files"
	"audition/store"
)

// Gate says when a run stops, what it must achieve, and where its reports go. With the zero value, every conversation must pass.
type Gate struct {
	// Baseline names a session; only what has regressed since then fails.
	Baseline    string
	MinPassRate *float64
	// MaxCost, in US dollars, and MaxFailures stop the run, ready to resume; 0 means no limit.
	MaxCost     float64
	MaxFailures int
	// Reports are files to write at the end, each in the format of its ending.
	Reports []string

	// sessionName is that of the run to be gated, where it is known beforehand.
	sessionName string
	// loadedBaseline is set by prepareGate.
	loadedBaseline *eval.Session
}

// Result is a session held against a gate.
type Result struct {
	Session *eval.Session
	// Baseline and Comparison are nil without a baseline.
	Baseline   *eval.Session
	Comparison *report.Comparison
	// Stopped says why the session is incomplete, if it is.
	Stopped error
	// Outcome is nil for a pass. It decides the exit code.
	Outcome error
}

// prepareGate checks the report paths and loads the baseline, so that a mistake in them shows before the run and not after it.
// flags are the run's Origin.Flags.
func (a *App) prepareGate(g *Gate, flags []string) error {
	for _, path := range g.Reports {
		if _, err := report.FormatFor(path); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	if g.Baseline != "" && g.loadedBaseline == nil {
		baseline, err := a.loadBaseline(g.Baseline, flags, g.sessionName)
		if err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
		g.loadedBaseline = baseline
	}
	return nil
}

func (g *Gate) baselineID() string {
	if g.loadedBaseline == nil {
		return ""
	}
	return g.loadedBaseline.ID
}

// configure gives the engine the limits, and the baseline against which it confirms suspected regressions with more attempts.
func (g *Gate) configure(options *engine.Options) {
	options.MaxCost, options.MaxFailures = g.MaxCost, g.MaxFailures
	if !options.ScoreOnly {
		options.Baseline = g.loadedBaseline
	}
}

// baselineFor narrows the baseline to a shard's scripts, as the others were not removed but played elsewhere.
// A shard that has only new scripts, or none, is left with no baseline.
func baselineFor(baseline, session *eval.Session) *eval.Session {
	if baseline == nil || session.Suite.Shard == nil {
		return baseline
	}
	inShard := make(map[string]bool, len(session.Suite.Scripts))
	for i := range session.Suite.Scripts {
		inShard[session.Suite.Scripts[i].ID] = true
	}
	part := *baseline
	part.Suite.Scripts = slices.DeleteFunc(slices.Clone(part.Suite.Scripts), func(s eval.Script) bool { return !inShard[s.ID] })
	part.Conversations = slices.DeleteFunc(slices.Clone(part.Conversations), func(c eval.Conversation) bool { return !inShard[c.Script] })
	part.Summary = eval.Summarize(part.Conversations)
	if len(part.Conversations) == 0 {
		return nil
	}
	return &part
}

// applyGate decides the outcome. A failure by any rule outranks what another could not measure.
func (a *App) applyGate(g *Gate, session *eval.Session) Result {
	result := Result{Session: session, Baseline: baselineFor(g.loadedBaseline, session)}
	var outcomes []error
	if result.Baseline != nil {
		comparison, err := report.Compare(result.Baseline, session)
		result.Comparison = &comparison
		outcomes = append(outcomes, comparisonOutcome(&comparison, err))
	}
	if g.MinPassRate != nil {
		outcomes = append(outcomes, a.passRateOutcome(session.Summary, *g.MinPassRate))
	}
	switch {
	case len(outcomes) == 0:
		result.Outcome = SummaryOutcome(session.Summary)
	case slices.Contains(outcomes, error(Failed)):
		result.Outcome = Failed
	default:
		result.Outcome = cmp.Or(outcomes...)
	}
	return result
}

// comparisonOutcome takes the two results of report.Compare.
func comparisonOutcome(c *report.Comparison, err error) error {
	switch {
	case errors.Is(err, report.ErrInconclusive):
		return CouldNotMeasure(err)
	case err != nil:
		return err
	}
	return StatusOutcome(c.Gate())
}

// passRateOutcome fails only if the rate would be too low even had everything unmeasured passed.
func (a *App) passRateOutcome(s eval.Summary, least float64) error {
	if belowPassRate(s, least) {
		a.notice("%d of %d conversations passed, below --min-pass-rate %g", s.Passed, s.Total, least)
		return Failed
	}
	s.Failed = 0
	return SummaryOutcome(s)
}

func belowPassRate(s eval.Summary, least float64) bool {
	const slack = 1e-9
	return float64(s.Total-s.Failed) < least*float64(s.Total)-slack
}

// load reads a session to be gated; only a comparison needs its scripts.
func (g *Gate) load(stored *store.Session) (eval.Session, error) {
	if g.loadedBaseline == nil {
		return stored.LoadWithoutScripts()
	}
	return stored.LoadWithoutTraces()
}

func (g *Gate) writeReports(stored *store.Session) error {
	if len(g.Reports) == 0 {
		return nil
	}
	session, err := g.load(stored)
	for _, path := range g.Reports {
		if err != nil {
			break
		}
		format, _ := report.FormatFor(path) // checked before the run
		err = files.Write(path, func(w io.Writer) error {
			return report.Export(w, format, &session, report.ExportOptions{Baseline: baselineFor(g.loadedBaseline, &session), Stored: stored})
		})
	}
	return err
}
