package wording

import (
	"fmt"
	"strings"

	"audition/engine/eval"
)

// ChangeDiff gives the title of a change to a target's setup, and its lines with their signs. They are not yet harmless.
func ChangeDiff(c eval.Difference) (title string, removed, added []string) {
	signed := func(sign, text string) (lines []string) {
		for line := range strings.Lines(text) {
			lines = append(lines, sign+strings.TrimSuffix(line, "\n"))
		}
		return lines
	}
	title = c.Kind
	if c.Line > 0 {
		title = fmt.Sprintf("system prompt, line %d", c.Line)
		if c.Removed == c.Added {
			title = fmt.Sprintf("system prompt, moved to line %d", c.Line)
		}
	}
	if c.Agent != "" {
		title += fmt.Sprintf(", of the agent %q", c.Agent)
	}
	return title, signed("- ", c.Removed), signed("+ ", c.Added)
}
