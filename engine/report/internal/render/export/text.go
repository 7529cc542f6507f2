package export

import (
	"io"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/wording"
)

// WriteText writes the report of a run for a terminal or a CI log.
func WriteText(w io.Writer, from Source) error {
	out := console.New(w)
	var errored []Fault
	view, err := survey(from, func(part *eval.Session) {
		sets := attempts.ByScript(part)
		writeFaults(out, "FAIL", Faults(sets, eval.Failed))
		errored = append(errored, Faults(sets, eval.Errored)...)
	})
	if err != nil {
		return err
	}
	writeFaults(out, "ERROR", errored)

	if view.Board == nil {
		out.Line("Scoreboard")
	} else {
		view.Board.Print(out)
		out.Blank()
		out.Line("Checks")
	}
	for _, table := range view.scoreboards() {
		out.Table(table)
		out.Blank()
	}
	if lines := view.flakyLines(); len(lines) > 0 {
		out.Line("Flaky scripts")
		for _, line := range lines {
			out.Line("  ~ %s", line)
		}
		out.Blank()
	}
	if lines := from.Labels.lines(); len(lines) > 0 {
		out.Line("Labels and notes")
		for _, line := range lines {
			out.Line("  %s", line)
		}
		out.Blank()
	}
	for _, note := range view.Notes() {
		out.Line("Note: %s", note)
	}
	out.Line("Session %s: %s", view.Title(), view.Counts())
	return out.Flush()
}

// Title names the session.
func (o *overview) Title() string { return wording.SessionTitle(o.Header.Name, o.Header.ID) }

// Counts counts its conversations.
func (o *overview) Counts() string {
	return plain.Count(o.Summary.Total, "conversation") + ": " + wording.Counts(o.Summary)
}

func writeFaults(out *console.Printer, label string, faults []Fault) {
	for i := range faults {
		out.Line("%s %s", label, faults[i].Title())
		for _, line := range faults[i].Lines {
			out.Line("  %s", line)
		}
		out.Blank()
	}
}
