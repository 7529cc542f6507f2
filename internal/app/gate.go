package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/files"
	"audition/internal/gate"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/store"
)

// mostBrokeKept bounds the new failures that a session's header names, since lists of sessions read every header.
const mostBrokeKept = 200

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
	// baseline and baselineID are set by prepareGate.
	baseline   *store.Session
	baselineID string
}

// Result is a session held against a gate.
type Result struct {
	Stored *store.Session
	// Session has only the header and the suite's outline.
	Session *eval.Session
	// Comparison is nil without a baseline.
	Comparison *gate.Comparison
	// Stopped says why the session is incomplete, if it is.
	Stopped error
	// Outcome is nil for a pass. It decides the exit code.
	Outcome error
}

// prepareGate checks the report paths and finds the baseline, so that a mistake in them shows before the run and not after it.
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
	if g.Baseline == "" || g.baseline != nil {
		return nil
	}
	baseline, err := a.findBaseline(g.Baseline, flags, g.sessionName)
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	header, err := baseline.Header()
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	g.baseline, g.baselineID = baseline, header.ID
	return nil
}

// configure gives the engine the limits, and the baseline against which it confirms suspected regressions with more attempts.
func (g *Gate) configure(options *engine.Options, suite *eval.Suite) (err error) {
	options.MaxCost, options.MaxFailures = g.MaxCost, g.MaxFailures
	if g.baseline == nil || options.ScoreOnly {
		return nil
	}
	options.Baseline, err = readVerdicts(g.baseline, suite)
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	return nil
}

// readVerdicts cuts a baseline down to what choosing confirming attempts takes. Turns that the suite still has are held only once.
func readVerdicts(stored *store.Session, suite *eval.Suite) (*eval.Session, error) {
	session, err := Outline(stored)
	if err != nil {
		return nil, err
	}
	session.Suite.Scripts = make([]eval.Script, 0, len(suite.Scripts))
	session.Conversations = make([]eval.Conversation, 0, session.Summary.Total)
	current := suite.ScriptsByID()
	var verdicts gate.Verdicts
	err = readParts(stored, func(part *eval.Session) {
		for _, script := range part.Suite.Scripts {
			if now := current[script.ID]; now != nil && values.SameJSON(script.Interactions, now.Interactions) {
				script.Interactions = now.Interactions
			}
			script.Source = eval.Source{}
			session.Suite.Scripts = append(session.Suite.Scripts, script)
		}
		for i := range part.Conversations {
			session.Conversations = append(session.Conversations, verdicts.Of(&part.Conversations[i]))
		}
	})
	return session, err
}

// gateVerdict is how a session fared at its gate.
type gateVerdict struct {
	// comparison is nil without a baseline.
	comparison *gate.Comparison
	// kept is stored with the session. It is nil without a baseline or a minimum pass rate.
	kept    *eval.GateResult
	outcome error
}

// judge holds what a writer has recorded against the gate. If the session is complete, the verdict is kept in it.
func (g *Gate) judge(w *store.Writer, complete bool) gateVerdict {
	if err := w.Flush(); err != nil {
		return gateVerdict{outcome: CouldNotMeasure(err)}
	}
	verdict, err := g.verdictOn(w.Session())
	if err != nil {
		return gateVerdict{outcome: CouldNotMeasure(err)}
	}
	if complete {
		w.NoteGate(verdict.kept)
	}
	return verdict
}

// verdictOn decides the outcome. A failure by one rule outranks what another could not measure.
func (g *Gate) verdictOn(stored *store.Session) (v gateVerdict, err error) {
	header, err := stored.Header()
	if err != nil {
		return v, err
	}
	if g.baseline != nil {
		v, err = againstBaseline(g.baseline, stored, &header)
		if err != nil {
			return v, err
		}
	}
	if g.MinPassRate != nil {
		v.addPassRate(header.Summary, *g.MinPassRate)
	}
	if v.kept == nil {
		v.outcome = SummaryOutcome(header.Summary)
	}
	return v, nil
}

// againstBaseline gives the zero verdict for a shard that has only new scripts, or none: it is left with no baseline.
func againstBaseline(baseline, stored *store.Session, header *eval.Header) (v gateVerdict, err error) {
	c, err := Compare(Side{Stored: baseline}, Side{Stored: stored}, nil)
	if c == nil {
		return v, err
	}
	if header.Shard != "" && errors.Is(err, gate.ErrNothingInCommon) {
		return v, nil
	}
	v.comparison = &c.Result
	v.outcome = cmp.Or(err, c.outcomeOf(c.Result.Gate()))
	v.kept = &eval.GateResult{Status: c.Result.Gate(), Reason: cmp.Or(c.Result.Obstacle(), "nothing got worse since the baseline")}
	for i := range c.Result.Scripts {
		script := &c.Result.Scripts[i]
		if !script.Broke() {
			continue
		}
		v.kept.Broke++
		if len(v.kept.BrokeFirst) < mostBrokeKept {
			v.kept.BrokeFirst = append(v.kept.BrokeFirst, eval.ScriptOnTarget{Script: script.Script, Target: script.Target})
		}
	}
	return v, nil
}

// addPassRate fails the session only if its rate would be too low even had everything unmeasured passed.
func (v *gateVerdict) addPassRate(s eval.Summary, least float64) {
	status := eval.Passed
	reason := fmt.Sprintf("%d of %d conversations passed, which meets --min-pass-rate %g", s.Passed, s.Total, least)
	switch {
	case belowPassRate(s, least):
		status, reason = eval.Failed, belowPassRateText(s, least)
	case s.Errored+s.Pending > 0:
		status, reason = eval.Errored, plain.Count(s.Errored+s.Pending, "conversation")+" could not be measured"
	}
	switch {
	case v.kept == nil:
		v.kept = &eval.GateResult{}
	case status == eval.Failed && v.kept.Status != eval.Failed:
	case status == eval.Errored && v.kept.Status == eval.Passed:
	default:
		return
	}
	v.kept.Status, v.kept.Reason = status, reason
	v.outcome = StatusOutcome(status)
}

func belowPassRate(s eval.Summary, least float64) bool {
	const slack = 1e-9
	return float64(s.Total-s.Failed) < least*float64(s.Total)-slack
}

func belowPassRateText(s eval.Summary, least float64) string {
	return fmt.Sprintf("%d of %d conversations passed, below --min-pass-rate %g", s.Passed, s.Total, least)
}

// resultOf is for a session that has been saved.
func (a *App) resultOf(stored *store.Session, g *Gate, verdict gateVerdict) (Result, error) {
	session, err := Outline(stored)
	if err != nil {
		return Result{}, err
	}
	if g.MinPassRate != nil && belowPassRate(session.Summary, *g.MinPassRate) {
		a.notice("%s", belowPassRateText(session.Summary, *g.MinPassRate))
	}
	return Result{Stored: stored, Session: session, Comparison: verdict.comparison, Outcome: verdict.outcome}, nil
}

func (a *App) writeReports(g *Gate, stored *store.Session, comparison *gate.Comparison) (err error) {
	options := report.ExportOptions{Comparison: comparison}
	for _, path := range g.Reports {
		format, _ := report.FormatFor(path) // checked before the run
		if comparison != nil && options.Baseline == nil && showsBaseline(format) {
			options.Baseline, _, err = new(Reading).readFaults(g.baseline)
			if err != nil {
				return err
			}
		}
		err = files.Write(path, func(w io.Writer) error { return a.writeReport(w, stored, format, options) })
		if err != nil {
			return err
		}
	}
	return nil
}
