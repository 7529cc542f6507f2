// Package widget holds the pieces that screens are drawn with. A drawing is a
// slice of lines. Text given to a widget must already be harmless (see package
// plain), except where a comment says that the widget sees to it.
package widget

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// Rect is an area of the terminal, in cells.
type Rect struct{ X, Y, W, H int }

// CutTop splits off the top n lines.
func (r Rect) CutTop(n int) (top, rest Rect) {
	n = clamp(n, 0, r.H)
	return Rect{r.X, r.Y, r.W, n}, Rect{r.X, r.Y + n, r.W, r.H - n}
}

// CutLeft splits off the left n cells.
func (r Rect) CutLeft(n int) (left, rest Rect) {
	n = clamp(n, 0, r.W)
	return Rect{r.X, r.Y, n, r.H}, Rect{r.X + n, r.Y, r.W - n, r.H}
}

// Holds reports whether msg is a mouse event inside the area.
func (r Rect) Holds(msg tea.Msg) bool {
	m, ok := msg.(tea.MouseMsg)
	return ok && m.X >= r.X && m.X < r.X+r.W && m.Y >= r.Y && m.Y < r.Y+r.H
}

// Click returns where in the area msg clicked, if it did.
func (r Rect) Click(msg tea.Msg) (x, y int, ok bool) {
	m, _ := msg.(tea.MouseMsg)
	return m.X - r.X, m.Y - r.Y, r.Holds(msg) && m.Button == tea.MouseButtonLeft && m.Action == tea.MouseActionPress
}

// Wheel returns -1 or 1 if msg turns the wheel up or down over the area, else 0.
func (r Rect) Wheel(msg tea.Msg) int {
	m, _ := msg.(tea.MouseMsg)
	switch {
	case r.Holds(msg) && m.Button == tea.MouseButtonWheelUp:
		return -1
	case r.Holds(msg) && m.Button == tea.MouseButtonWheelDown:
		return 1
	}
	return 0
}

// clamp keeps n in a range; low wins where the range is empty.
func clamp(n, low, high int) int { return max(min(n, high), low) }

// Width measures a styled line in cells.
func Width(line string) int { return ansi.StringWidth(line) }

// Repeat is strings.Repeat for a count that may be negative.
func Repeat(text string, n int) string { return strings.Repeat(text, max(n, 0)) }

// Clip cuts a styled line to at most width cells, with an ellipsis.
func Clip(line string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(line, width, "…")
}

// Fit clips or pads a styled line to exactly width cells.
func Fit(line string, width int) string {
	has := Width(line)
	if has > width {
		line = Clip(line, width)
		has = Width(line)
	}
	return line + Repeat(" ", width-has)
}

// FitRight is Fit, aligned to the right.
func FitRight(line string, width int) string {
	return Fit(Repeat(" ", width-Width(line))+line, width)
}

// Spread puts two texts at the ends of a line. The left one gives way.
func Spread(left, right string, width int) string {
	right = Clip(right, width)
	return Fit(Clip(left, width-Width(right)-1), width-Width(right)) + right
}

// Fill makes a drawing exactly as large as the area.
func Fill(lines []string, area Rect) []string {
	filled := make([]string, max(area.H, 0))
	for i := range filled {
		filled[i] = Fit(lineAt(lines, i), area.W)
	}
	return filled
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}

// Beside joins drawings of even width, such as panes, from left to right.
func Beside(drawings ...[]string) []string {
	var joined []string
	for _, drawing := range drawings {
		for i, line := range drawing {
			if i == len(joined) {
				joined = append(joined, "")
			}
			joined[i] += line
		}
	}
	return joined
}

// Centre puts lines, as one block, in the middle of an area. It suits empty, loading and error states.
func Centre(area Rect, lines ...string) []string {
	widest := 0
	for _, line := range lines {
		widest = max(widest, Width(line))
	}
	centred := make([]string, max(area.H-len(lines), 0)/2)
	for _, line := range lines {
		centred = append(centred, Repeat(" ", (area.W-widest)/2)+line)
	}
	return Fill(centred, area)
}

// Overlay draws box over base, with its corner at x, y.
func Overlay(base, box []string, x, y int) {
	for i, line := range box {
		if row := y + i; row >= 0 && row < len(base) {
			end := x + Width(line)
			rest := max(Width(base[row])-end, 0)
			right := ansi.TruncateLeft(base[row], end, "")
			if Width(right) > rest { // the edge split a wide character
				right = " " + ansi.TruncateLeft(base[row], end+1, "")
			}
			base[row] = Fit(ansi.Truncate(base[row], x, ""), x) + line + right
		}
	}
}
