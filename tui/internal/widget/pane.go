package widget

import "audition/tui/internal/look"

// Scroller is content that may be longer than its pane.
type Scroller interface {
	// Extent gives the first line shown, how many fit, and how many there are.
	Extent() (top, visible, total int)
}

// Pane is a frame with a title.
type Pane struct {
	// Title and Note stand at the left and right of the top edge, Footer at the right of the bottom.
	Title, Note, Footer string
	Focused             bool
	// Scroller, if set, puts a thumb on the right edge.
	Scroller Scroller
}

// Inner is the part of an area that the frame leaves: all of it, where there is no room for one.
func (Pane) Inner(area Rect) Rect {
	if area.W < 6 || area.H < 3 {
		return area
	}
	return Rect{area.X + 1, area.Y + 1, area.W - 3, area.H - 2}
}

// Draw frames what body draws, and fills the area exactly. The first cell of
// the inner area is a gutter: lists put their cursor there, and text a space.
func (p Pane) Draw(l *look.Look, area Rect, body func(inner Rect) []string) []string {
	inner := p.Inner(area)
	content := Fill(body(inner), inner)
	if inner == area {
		return content
	}
	edge, title := l.Border, l.Bold
	if p.Focused {
		edge, title = l.Accent, l.Title
	}
	side := edge("│")
	from, to := p.thumb(inner.H)
	lines := make([]string, 0, area.H)
	lines = append(lines, edge("╭")+Rule(edge, title(p.Title), p.Note, area.W-2)+edge("╮"))
	for i, line := range content {
		right := side
		if i >= from && i < to {
			right = edge("┃")
		}
		lines = append(lines, side+line+" "+right)
	}
	return append(lines, edge("╰")+Rule(edge, "", l.Muted(p.Footer), area.W-2)+edge("╯"))
}

func (p Pane) thumb(height int) (from, to int) {
	if p.Scroller == nil {
		return 0, 0
	}
	top, visible, total := p.Scroller.Extent()
	if total <= visible {
		return 0, 0
	}
	size := max(height*visible/total, 1)
	from = min(top, total-visible) * (height - size) / (total - visible)
	return from, from + size
}

// Rule draws a line of exactly width cells, with a text set into each end. Either may be empty.
func Rule(edge look.Ink, left, right string, width int) string {
	if left != "" && width > 3 {
		left = " " + Clip(left, width-2) + " "
	} else {
		left = ""
	}
	if right != "" && Width(left)+Width(right)+2 <= width {
		right = " " + right + " "
	} else {
		right = ""
	}
	return left + edge(Repeat("─", width-Width(left)-Width(right))) + right
}

// Heading starts a section of text.
func Heading(l *look.Look, title string, width int) string {
	return Clip(l.Bold(title), width) + l.Border(Clip(" ", width-Width(title))+Repeat("─", width-Width(title)-1))
}
