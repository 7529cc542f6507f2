package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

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

// sessionNotes are what a reader must know to take the figures rightly.
func sessionNotes(s *eval.Session, summary eval.Summary) []string {
	var notes []string
	if s.Status == eval.Interrupted {
		why := ""
		if s.StopReason != "" {
			why = " (" + quote(s.StopReason) + ")"
		}
		notes = append(notes, fmt.Sprintf("the run stopped early%s; `audition resume` finishes it.", why))
	}
	if unmeasured := summary.Errored + summary.Pending; unmeasured > 0 {
		notes = append(notes, fmt.Sprintf("pass rates leave out %s that errored or did not finish.", plain.Count(unmeasured, "conversation")))
	}
	if confirming := len(s.Conversations) - summary.Total; confirming > 0 {
		notes = append(notes, fmt.Sprintf("counts and rates leave out %s.", plain.Count(confirming, "confirming attempt")))
	}
	split, offline := 0, false
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for _, score := range c.AllScores() {
			offline = offline || (score.Value != nil && isOffline(score))
			if score.Split && !c.Confirming {
				split++
			}
		}
	}
	if split > 0 {
		notes = append(notes, fmt.Sprintf("the judges split on %s; their mean decided.", plain.Count(split, "score")))
	}
	if offline {
		notes = append(notes, "the offline judge compares words, not meaning, so paraphrases may fail; --judge PROVIDER/MODEL asks a model.")
	}
	return notes
}

func isOffline(score *eval.Score) bool {
	return score.Judge == eval.Offline || strings.TrimPrefix(score.Name, eval.JudgePrefix) == eval.Offline
}
