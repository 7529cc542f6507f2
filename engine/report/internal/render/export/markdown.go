package export

import (
	"io"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/console"
	"audition/internal/gate"
	"audition/internal/plain"
)

// writeMarkdown puts the answers first, as the end is what gets cut.
func writeMarkdown(w io.Writer, from Source) error {
	var faults eval.Session
	var failed, errored firstFaults
	view, err := survey(from, func(part *eval.Session) {
		attempts.AddFaults(&faults, part)
		sets := attempts.ByScript(part)
		failed.add(Faults(sets, eval.Failed))
		errored.add(Faults(sets, eval.Errored))
	})
	if err != nil {
		return err
	}

	var page console.Comment
	page.Paragraph("## Audition: %s", plain.CodeSpan(view.Title()))
	page.Paragraph("**%s**", view.Counts())
	notes := view.Notes()
	comparison := from.Comparison
	if comparison != nil {
		page.Paragraph("**Against the baseline** %s: %s", plain.CodeSpan(comparison.Before.String()), plain.CodeSpan(comparison.Headline()))
		for _, line := range comparison.Lead() {
			page.Paragraph("%s", plain.CodeSpan(line))
		}
		notes = append(notes, comparison.Notes...)
	}
	if view.Board != nil {
		page.Paragraph("### Leaderboard")
		page.Table(view.Board.Ordered())
		for _, note := range view.Board.Notes() {
			page.Paragraph("%s", plain.CodeSpan(note))
		}
		page.Paragraph("### Checks")
	}
	for _, table := range view.scoreboards() {
		page.Table(table)
	}
	oneBlock(&page, "Notes", notes)
	if comparison != nil {
		var setup []string
		for i := range comparison.Targets {
			setup = append(setup, comparison.Targets[i].SetupLines()...)
		}
		oneBlock(&page, "Prompts, tools and model", setup)
		writeMarkdownChanges(&page, comparison)
	}

	var causes []string
	for _, group := range from.Causes(&faults) {
		causes = append(causes, group.Title, "  such as: "+group.Reason)
	}
	oneBlock(&page, "Causes", causes)
	oneBlock(&page, "Labels and notes", from.Labels.lines())
	oneBlock(&page, "Flaky scripts", view.flakyLines())
	page.Blocks("Failures", failed.count, failed.block)
	page.Blocks("Errors", errored.count, errored.block)
	return page.Finish(w)
}

// firstFaults counts faults, and keeps only somewhat more of them than a comment can hold.
type firstFaults struct {
	blocks       [][]string
	count, bytes int
}

func (f *firstFaults) add(faults []Fault) {
	f.count += len(faults)
	for i := range faults {
		if f.bytes > console.CommentBytes {
			return
		}
		block := append([]string{faults[i].Title()}, faults[i].Lines...)
		f.blocks = append(f.blocks, block)
		f.bytes += len(strings.Join(block[:min(len(block), console.BlockLines)], "\n"))
	}
}

func (f *firstFaults) block(i int) []string { return f.blocks[i] }

func oneBlock(page *console.Comment, heading string, lines []string) {
	page.Blocks(heading, min(len(lines), 1), func(int) []string { return lines })
}

func writeMarkdownChanges(page *console.Comment, c *gate.Comparison) {
	scripts := c.Notable()
	page.Blocks("Changes", len(scripts), func(i int) []string {
		return append([]string{strings.ToUpper(string(scripts[i].Change)) + " " + scripts[i].Title()}, scripts[i].Lines()...)
	})
	for _, target := range c.Targets {
		page.Table(target.Table())
		if test := c.TestText(target); test != "" {
			page.Paragraph("By the %s.", test)
		}
	}
}
