package gate

import (
	"fmt"
	"slices"

	"audition/internal/plain"
	"audition/internal/wording"
)

// A rewritten prompt must not push the verdict out of a log. The JSON has every change whole.
const (
	mostSetupChanges = 20
	setupLineLimit   = 300
)

// SetupLines shows what changed in the target's setup, in harmless lines. There are none if nothing is known to have.
func (t *TargetChange) SetupLines() []string {
	if len(t.Setup) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("The setup of %s has %s:", plain.Excerpt(t.After.Name, wording.NameLimit), plain.Count(len(t.Setup), "change"))}
	for _, change := range t.Setup[:min(len(t.Setup), mostSetupChanges)] {
		title, removed, added := wording.ChangeDiff(change)
		lines = append(lines, "  "+plain.Line(title))
		for _, line := range wording.Bounded(slices.Concat(removed, added)) {
			lines = append(lines, "    "+plain.Excerpt(line, setupLineLimit))
		}
	}
	if more := len(t.Setup) - mostSetupChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, which --json lists", more))
	}
	return lines
}
