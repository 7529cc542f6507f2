package report

import (
	"encoding/json"
	"io"

	"audition/engine/eval"
	"audition/engine/report/internal/render/export"
	"audition/internal/values"
)

// Curl writes a request as a shell command. A masked secret in the address or
// a header is left for the shell to fill in. The body holds users' text, so it is never expanded.
func Curl(x eval.Exchange) string { return export.Curl(x) }

// ExportOptions adds to an export.
type ExportOptions struct {
	// Baseline adds a comparison to json, markdown and html.
	Baseline *eval.Session
	// Comparison, if set, is the one with the baseline. The sessions then need no scripts, and Baseline only its failures.
	Comparison *Comparison
	// Stored, if set, is read again a part at a time for levelapp, Suite and Traces. The session then needs no scripts or traces.
	Stored PartReader
	// Ranking adds win rates to the leaderboard of text, markdown and html.
	Ranking *eval.Ranking
	// Suite adds the suite as run to json; Traces keeps its requests, responses and judges' prompts.
	Suite, Traces bool
}

// PartReader gives a session a few scripts at a time, as a store.Session does.
type PartReader interface {
	Parts(visit func(part *eval.Session)) error
	PartsWithTraces(visit func(part *eval.Session)) error
}

// Formats lists the names that Export takes.
func Formats() []string { return export.Formats() }

// FormatFor picks a format by the end of a file's name.
func FormatFor(path string) (string, error) { return export.FormatFor(path) }

// Export writes a session in one of Formats.
func Export(w io.Writer, format string, s *eval.Session, o ExportOptions) error {
	parts := export.OnePart(s)
	if o.Stored != nil && o.Traces {
		parts = o.Stored.PartsWithTraces
	} else if o.Stored != nil {
		parts = o.Stored.Parts
	}
	return export.Write(w, format, export.Source{
		Session: s, Parts: parts, WithSuite: o.Suite, WithTraces: o.Traces,
		Figures:  func() (json.RawMessage, json.RawMessage, error) { return o.figures(s) },
		Overview: func() export.Overview { return o.overview(s) },
	})
}

func (o ExportOptions) figures(s *eval.Session) (targets, comparison json.RawMessage, err error) {
	if targets, err = values.EncodeJSON(Scoreboard(s)); err != nil || o.Baseline == nil {
		return targets, nil, err
	}
	comparison, err = values.EncodeJSON(o.comparison(s))
	return targets, comparison, err
}

// comparison is nil without a baseline. Where Compare gives an error, the comparison's Problem holds it.
func (o ExportOptions) comparison(s *eval.Session) *Comparison {
	if o.Baseline == nil || o.Comparison != nil {
		return o.Comparison
	}
	comparison, _ := Compare(o.Baseline, s)
	return &comparison
}

// causes lists the failures' groups, then the errors'.
func (o ExportOptions) causes(s *eval.Session) []Group {
	triage := Triage(s, nil)
	if o.Baseline != nil {
		triage.MarkNew(o.Baseline, s)
	}
	return append(triage.Groups, triage.Errors...)
}

// WriteText tells the reader of a log each failure and why, then the scoreboard.
func WriteText(w io.Writer, s *eval.Session) error { return ExportOptions{}.WriteText(w, s) }

// WriteText is the function of that name, with the options' ranking.
func (o ExportOptions) WriteText(w io.Writer, s *eval.Session) error {
	return export.WriteText(w, s, boardOverview(s, o.Ranking))
}
