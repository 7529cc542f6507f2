package transcript

import (
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// Framed draws the view in a pane, with its status in the footer. above, if set, gives lines that stay on top, in at most a third of the height.
func (v *View) Framed(l *look.Look, pane widget.Pane, area widget.Rect, above func(width int) []string) []string {
	inner := pane.Inner(area)
	var lines []string
	if above != nil {
		lines = widget.Hang(" ", above(inner.W-1))
	}
	top, rest := inner.CutTop(min(len(lines), inner.H/3))
	lines = append(lines[:top.H], v.Draw(l, rest)...)
	pane.Footer, pane.Scroller = v.Status(), v
	return pane.Draw(l, area, func(widget.Rect) []string { return lines })
}
