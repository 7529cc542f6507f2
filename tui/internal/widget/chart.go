package widget

import (
	"math"
	"strings"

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

// Sparkline draws shares from 0 to 1, one cell each.
func Sparkline(shares []float64) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	line := make([]rune, len(shares))
	for i, share := range shares {
		line[i] = levels[clamp(int(math.Round(share*float64(len(levels)-1))), 0, len(levels)-1)]
	}
	return string(line)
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
