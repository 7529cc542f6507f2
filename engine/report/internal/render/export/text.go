package export

import (
	"fmt"
	"io"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/wording"
)

// WriteText writes the report of a run for a terminal or a CI log.
func WriteText(w io.Writer, s *eval.Session, view Overview) error {
	out := console.New(w)
	sets := attempts.ByScript(s)
	writeFaults(out, "FAIL", Faults(sets, eval.Failed))
	writeFaults(out, "ERROR", Faults(sets, eval.Errored))

	out.Line("Scoreboard")
	for _, table := range view.narrowScoreboards() {
		out.Table(table)
		out.Blank()
	}
	if lines := flakyLines(view.Targets); len(lines) > 0 {
		out.Line("Flaky scripts")
		for _, line := range lines {
			out.Line("  ~ %s", line)
		}
		out.Blank()
	}
	if view.Leaderboard != nil {
		WriteLeaderboard(out, view.Leaderboard)
		out.Blank()
	}
	summary := eval.Summarize(s.Conversations)
	for _, note := range SessionNotes(s, summary) {
		out.Line("Note: %s", note)
	}
	out.Line("Session %s: %s: %s", wording.SessionTitle(s.Name, s.ID), plain.Count(summary.Total, "conversation"), wording.Counts(summary))
	return out.Flush()
}

// WriteLeaderboard writes the table and its notes.
func WriteLeaderboard(out *console.Printer, board *Leaderboard) {
	out.Line("Leaderboard")
	out.TightTable(board.Table, 1)
	for _, note := range board.Notes {
		out.Note(note)
	}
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

func flakyLines(board []Target) []string {
	var lines []string
	for i := range board {
		for _, flaky := range board[i].Flaky {
			lines = append(lines, fmt.Sprintf("%s passed %d of %d", wording.ScriptTitle(flaky.Script, board[i].Name), flaky.Passed, flaky.Attempts))
		}
	}
	return lines
}
