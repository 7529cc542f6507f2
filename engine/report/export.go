package report

import (
	"io"

	"audition/engine/eval"
	"audition/engine/report/internal/render/export"
	"audition/internal/values"
	"audition/internal/wording"
)

// Curl writes a request as a shell command. A masked secret in the address or
// a header is left for the shell to fill in. The body holds users' text, so it is never expanded.
func Curl(x eval.Exchange) string { return export.Curl(x) }

// ExportOptions adds to an export.
type ExportOptions struct {
	// Baseline adds a comparison to json, markdown and html.
	Baseline *eval.Session
	// Comparison, if set, is the one with the baseline, which then needs only its failures.
	Comparison *Comparison
	// Stored, if set, gives the scripts and the conversations. The session then needs only its header and its suite's outline.
	Stored PartReader
	// Ranking adds win rates to the leaderboard of text, markdown and html.
	Ranking *eval.Ranking
	// Labels are people's verdicts and notes on the session. Every format shows them.
	Labels []eval.Label
	// Suite adds the suite as run to json; Traces keeps its requests, responses and judges' prompts.
	Suite, Traces bool
}

// PartReader gives a session a few scripts at a time, as a store.Session does.
type PartReader interface {
	Parts(visit func(part *eval.Session)) error
	PartsWithTraces(visit func(part *eval.Session)) error
}

// batchReader can also split the attempts at one script, which may be many.
type batchReader interface {
	Batches(traces bool, visit func(part *eval.Session)) error
}

// batches reads a session in the smallest parts to be had.
func (o ExportOptions) batches(s *eval.Session, traces bool, visit func(*eval.Session)) error {
	if reader, splits := o.Stored.(batchReader); splits {
		return reader.Batches(traces, visit)
	}
	switch {
	case o.Stored == nil:
		visit(s)
		return nil
	case traces:
		return o.Stored.PartsWithTraces(visit)
	}
	return o.Stored.Parts(visit)
}

// Formats lists the names that Export takes.
func Formats() []string { return export.Formats() }

// FormatFor picks a format by the end of a file's name.
func FormatFor(path string) (string, error) { return export.FormatFor(path) }

// Export writes a session in one of Formats.
func Export(w io.Writer, format string, s *eval.Session, o ExportOptions) error {
	return export.Write(w, format, o.source(s))
}

// WriteText tells the reader of a log each failure and why, then how each target did.
func WriteText(w io.Writer, s *eval.Session) error { return ExportOptions{}.WriteText(w, s) }

// WriteText is the function of that name, with options.
func (o ExportOptions) WriteText(w io.Writer, s *eval.Session) error {
	return export.WriteText(w, o.source(s))
}

func (o ExportOptions) source(s *eval.Session) export.Source {
	from := export.Source{
		Header: s.Header, Outline: s.Suite, Comparison: o.Comparison, Ranking: o.Ranking,
		WithSuite: o.Suite, WithTraces: o.Traces, Causes: o.causes, Labels: export.LabelsOf(o.Labels),
		Batches: func(traces bool, visit func(*eval.Session)) error { return o.batches(s, traces, visit) },
	}
	from.Outline.Scripts = nil
	if o.Baseline != nil && o.Comparison == nil {
		comparison, _ := Compare(o.Baseline, s) // its Problem tells of any error
		from.Comparison = &comparison
	}
	return from
}

// causes lists the groups of failures, then those of errors.
func (o ExportOptions) causes(faults *eval.Session) []export.Cause {
	triage := Triage(faults, nil)
	if o.Baseline != nil {
		triage.MarkNew(o.Baseline, faults)
	}
	return values.Map(append(triage.Groups, triage.Errors...), func(g Group) export.Cause {
		return export.Cause{Title: g.title(), Reason: wording.Quote(g.Reason), Failures: g.Conversations}
	})
}
