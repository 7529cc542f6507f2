package console

import (
	"fmt"
	"io"
	"strings"

	"audition/internal/plain"
)

// CommentBytes keeps a document, with a note on what was left out, under the
// 65,536 characters of a pull-request comment.
const CommentBytes = 60_000

// BlockLines keeps one long conversation from crowding out the others.
const BlockLines = 24

// Comment builds Markdown that fits a pull-request comment. Outside text goes
// only into code spans and fences, where mentions, links and HTML are not live.
type Comment struct {
	text    strings.Builder
	dropped bool
}

// Paragraph adds one line of our own Markdown, whose arguments must come from Code if they are outside text.
func (c *Comment) Paragraph(format string, args ...any) {
	c.add(CommentBytes, fmt.Sprintf(format, args...))
}

// Table adds rows under the first one.
func (c *Comment) Table(rows [][]string) {
	lines := make([]string, 0, len(rows)+1)
	for i, row := range rows {
		line := "|"
		for _, cell := range row {
			// Renderers disagree on an escaped bar after a backslash.
			line += " " + plain.CodeSpan(strings.ReplaceAll(cell, "|", "¦")) + " |"
		}
		lines = append(lines, line)
		if i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	c.add(CommentBytes, lines...)
}

// Blocks adds n fenced blocks under a heading, as many as fit in half of the room that is left.
func (c *Comment) Blocks(heading string, n int, block func(i int) []string) {
	if n == 0 {
		return
	}
	c.Paragraph("### %s", heading)
	limit := (c.text.Len() + CommentBytes) / 2
	for i := range n {
		lines := block(i)
		if more := len(lines) - BlockLines; more > 0 {
			lines = append(lines[:BlockLines:BlockLines], fmt.Sprintf("and %d more lines", more))
		}
		fence := "``" + plain.FenceFor(strings.Join(lines, " "))
		if !c.add(limit, append(append([]string{fence + "text"}, lines...), fence)...) {
			c.Paragraph("And %d more.", n-i)
			return
		}
	}
}

// add takes the lines whole or not at all.
func (c *Comment) add(limit int, lines ...string) bool {
	var block strings.Builder
	for _, line := range lines {
		block.WriteString(harmless(line) + "\n")
	}
	if c.text.Len()+block.Len() >= limit {
		c.dropped = true
		return false
	}
	c.text.WriteString(block.String() + "\n")
	return true
}

// Finish writes the comment.
func (c *Comment) Finish(w io.Writer) error {
	if c.dropped {
		c.text.WriteString("Cut to fit a comment; `audition export --format html` gives more.\n")
	}
	_, err := io.WriteString(w, strings.TrimRight(c.text.String(), "\n")+"\n")
	return err
}
