package export

import (
	"io"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/wording"
)

// writeMarkdown puts the answers first, as the end is what gets cut.
func writeMarkdown(w io.Writer, from Source) error {
	s := from.Session
	var page console.Comment
	summary, view := eval.Summarize(s.Conversations), from.Overview()
	page.Paragraph("## Audition: %s", plain.CodeSpan(wording.SessionTitle(s.Name, s.ID)))
	page.Paragraph("**%s: %s**", plain.Count(summary.Total, "conversation"), wording.Counts(summary))
	notes := SessionNotes(s, summary)
	comparison := view.Baseline
	if comparison != nil {
		page.Paragraph("**Against the baseline** %s: %s", plain.CodeSpan(comparison.Name), plain.CodeSpan(comparison.Headline))
		for _, line := range comparison.Lead {
			page.Paragraph("%s", plain.CodeSpan(line))
		}
		notes = append(notes, comparison.Notes...)
	}
	if board := view.Leaderboard; board != nil {
		page.Paragraph("### Leaderboard")
		page.Table(board.Table)
		for _, note := range board.Notes {
			page.Paragraph("%s", plain.CodeSpan(note))
		}
		page.Paragraph("### Scoreboard")
	}
	for _, table := range view.narrowScoreboards() {
		page.Table(table)
	}
	oneBlock(&page, "Notes", notes)
	if comparison != nil {
		writeMarkdownChanges(&page, comparison)
	}

	var causes []string
	for _, group := range view.Causes {
		causes = append(causes, group.Title, "  such as: "+group.Reason)
	}
	oneBlock(&page, "Causes", causes)
	oneBlock(&page, "Flaky scripts", flakyLines(view.Targets))
	sets := attempts.ByScript(s)
	writeMarkdownFaults(&page, "Failures", Faults(sets, eval.Failed))
	writeMarkdownFaults(&page, "Errors", Faults(sets, eval.Errored))
	return page.Finish(w)
}

func oneBlock(page *console.Comment, heading string, lines []string) {
	page.Blocks(heading, min(len(lines), 1), func(int) []string { return lines })
}

func writeMarkdownChanges(page *console.Comment, c *Baseline) {
	scripts := c.Scripts
	page.Blocks("Changes", len(scripts), func(i int) []string {
		return append([]string{strings.ToUpper(scripts[i].Change) + " " + scripts[i].Title}, scripts[i].Lines...)
	})
	for i := range c.Targets {
		page.Table(c.Targets[i].Table)
		page.Paragraph("By the %s.", c.Targets[i].Test)
	}
}

func writeMarkdownFaults(page *console.Comment, heading string, faults []Fault) {
	page.Blocks(heading, len(faults), func(i int) []string {
		return append([]string{faults[i].Title()}, faults[i].Lines...)
	})
}
