package report

import (
	"io"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/console"
	"audition/internal/plain"
)

// writeMarkdown puts the answers first, as the end is what gets cut.
func writeMarkdown(w io.Writer, s *eval.Session, o ExportOptions) error {
	var page console.Comment
	summary, board := eval.Summarize(s.Conversations), Scoreboard(s)
	page.Paragraph("## Audition: %s", console.Code(sessionTitle(s.Name, s.ID)))
	page.Paragraph("**%s: %s**", plain.Count(summary.Total, "conversation"), countsText(summary))
	notes := sessionNotes(s, summary)
	comparison := o.comparison(s)
	if comparison != nil {
		page.Paragraph("**Against the baseline** %s: %s", console.Code(comparison.Before.String()), console.Code(comparison.Headline()))
		notes = append(notes, comparison.Notes...)
	}
	page.Table(scoreboardTable(board))
	oneBlock(&page, "Notes", notes)
	if comparison != nil {
		writeMarkdownChanges(&page, comparison)
	}

	var causes []string
	for _, group := range o.causes(s) {
		causes = append(causes, group.title())
	}
	oneBlock(&page, "Causes", causes)
	oneBlock(&page, "Flaky scripts", flakyLines(board))
	plays := playsOf(s)
	writeMarkdownFaults(&page, "Failures", faultsOf(plays, eval.Failed))
	writeMarkdownFaults(&page, "Errors", faultsOf(plays, eval.Errored))
	return page.Finish(w)
}

func oneBlock(page *console.Comment, heading string, lines []string) {
	page.Blocks(heading, min(len(lines), 1), func(int) []string { return lines })
}

func writeMarkdownChanges(page *console.Comment, c *Comparison) {
	scripts := c.Notable()
	page.Blocks("Changes", len(scripts), func(i int) []string {
		return append([]string{strings.ToUpper(string(scripts[i].Change)) + " " + scripts[i].title()}, scripts[i].lines()...)
	})
	for i := range c.Targets {
		page.Table(c.Targets[i].table())
		page.Paragraph("By the %s.", c.Targets[i].TestText())
	}
}

func writeMarkdownFaults(page *console.Comment, heading string, faults []fault) {
	page.Blocks(heading, len(faults), func(i int) []string {
		return append([]string{faults[i].title()}, faults[i].lines...)
	})
}
