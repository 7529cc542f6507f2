package report

import (
	"cmp"
	"fmt"
	"io"

	"audition/engine/eval"
	"audition/engine/report/internal/console"
	"audition/internal/plain"
)

// WriteText tells the reader of a log each failure and why, then the scoreboard.
func WriteText(w io.Writer, s *eval.Session) error {
	out := console.New(w)
	plays, board := playsOf(s), Scoreboard(s)
	writeFaults(out, "FAIL", faultsOf(plays, eval.Failed))
	writeFaults(out, "ERROR", faultsOf(plays, eval.Errored))

	out.Line("Scoreboard")
	out.Table(scoreboardTable(board))
	out.Blank()
	if lines := flakyLines(board); len(lines) > 0 {
		out.Line("Flaky scripts")
		for _, line := range lines {
			out.Line("  ~ %s", line)
		}
		out.Blank()
	}
	summary := eval.Summarize(s.Conversations)
	for _, note := range sessionNotes(s, summary) {
		out.Line("Note: %s", note)
	}
	out.Line("Session %s: %s: %s", sessionTitle(s.Name, s.ID), plain.Count(summary.Total, "conversation"), countsText(summary))
	return out.Flush()
}

func writeFaults(out *console.Printer, label string, faults []fault) {
	for i := range faults {
		out.Line("%s %s", label, faults[i].title())
		for _, line := range faults[i].lines {
			out.Line("  %s", line)
		}
		out.Blank()
	}
}

func flakyLines(board []TargetStats) []string {
	var lines []string
	for i := range board {
		for _, flaky := range board[i].Flaky {
			lines = append(lines, fmt.Sprintf("%s passed %d of %d", playTitle(flaky.Script, board[i].Name), flaky.Passed, flaky.Attempts))
		}
	}
	return lines
}

func sessionTitle(name, id string) string {
	name, id = plain.Excerpt(name, nameLimit), plain.Excerpt(id, nameLimit)
	if name == "" || id == "" {
		return cmp.Or(name, id, "(unnamed)")
	}
	return fmt.Sprintf("%s (%s)", name, id)
}
