package widget

import (
	"fmt"
	"math"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
)

// Bar draws a share from 0 to 1. Only all fills it, and only none leaves it empty.
func Bar(l *look.Look, ink look.Ink, share float64, width int) string {
	full := clamp(int(math.Round(share*float64(width))), 0, width)
	if share > 0 && share < 1 {
		full = clamp(full, 1, width-1)
	}
	return ink(Repeat("━", full)) + l.Border(Repeat("╌", width-full))
}

// Table aligns styled cells in columns, narrowing the widest until the rows fit.
func Table(rows [][]string, width int) []string {
	const gap = 2
	var widths []int
	for _, row := range rows {
		for c, cell := range row {
			if c == len(widths) {
				widths = append(widths, 0)
			}
			widths[c] = max(widths[c], min(Width(cell), width))
		}
	}
	narrow(widths, width-gap*(len(widths)-1))
	lines := make([]string, len(rows))
	for r, row := range rows {
		cells := make([]string, len(row))
		for c, cell := range row {
			cells[c] = Fit(cell, widths[c])
		}
		lines[r] = Clip(strings.Join(cells, Repeat(" ", gap)), width)
	}
	return lines
}

func narrow(widths []int, room int) {
	for {
		total, widest := 0, 0
		for c, width := range widths {
			total += width
			if width > widths[widest] {
				widest = c
			}
		}
		if total <= max(room, len(widths)) {
			return
		}
		widths[widest]--
	}
}

// Hints draws as many bindings as fit, each as its key and hint.
func Hints(l *look.Look, width int, bindings ...keys.Binding) string {
	line := ""
	for _, binding := range bindings {
		hint := l.Title(binding.Label()) + " " + l.Muted(binding.Hint)
		if line != "" {
			hint = "  " + hint
		}
		if Width(line+hint) > width {
			break
		}
		line += hint
	}
	return line
}

// Outcomes draws a bar of the passed, failed, errored and pending conversations. Any that there are get a cell.
func Outcomes(l *look.Look, summary eval.Summary, width int) string {
	counts := []int{summary.Passed, summary.Failed, summary.Errored, summary.Pending + summary.Unjudged}
	total := summary.Passed + summary.Failed + summary.Errored + summary.Pending + summary.Unjudged
	if width < len(counts) {
		return Repeat(" ", width)
	}
	cells, largest, used := make([]int, len(counts)), len(counts)-1, 0
	for i, count := range counts {
		if count > 0 {
			cells[i] = max(count*width/total, 1)
		}
		used += cells[i]
		if count > counts[largest] {
			largest = i
		}
	}
	cells[largest] += width - used
	return l.Passed(Repeat("━", cells[0])) + l.Failed(Repeat("╍", cells[1])) + l.Errored(Repeat("┅", cells[2])) + l.Border(Repeat("╌", cells[3]))
}

// Counts writes how many conversations passed, failed and errored. A count of none is muted.
func Counts(l *look.Look, summary eval.Summary) string {
	if summary.Unjudged > 0 {
		return l.Muted(fmt.Sprintf("%d not judged", summary.Unjudged))
	}
	count := func(status eval.Status, n int) string {
		if n == 0 {
			return l.Muted(plain.Sign(status) + " 0")
		}
		return l.Of(status)(fmt.Sprintf("%s %d", plain.Sign(status), n))
	}
	return count(eval.Passed, summary.Passed) + "  " + count(eval.Failed, summary.Failed) + "  " + count(eval.Errored, summary.Errored)
}
