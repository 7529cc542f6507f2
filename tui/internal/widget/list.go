package widget

import (
	"math"

	tea "github.com/charmbracelet/bubbletea"

	"audition/tui/internal/keys"
	"audition/tui/internal/look"
)

// WheelLines is how far one notch of the wheel scrolls text.
const WheelLines = 3

// Motion returns the lines by which a key moves through content with pages of the given height, or 0.
func Motion(msg tea.Msg, page int) int {
	const allTheWay = math.MaxInt32 / 2
	switch {
	case keys.Up.Is(msg):
		return -1
	case keys.Down.Is(msg):
		return 1
	case keys.PageUp.Is(msg):
		return -max(page-1, 2)
	case keys.PageDown.Is(msg):
		return max(page-1, 2)
	case keys.Top.Is(msg):
		return -allTheWay
	case keys.Bottom.Is(msg):
		return allTheWay
	}
	return 0
}

// List is a cursor over rows, of which only those in view are drawn. The zero List is ready.
type List struct {
	Cursor int

	top, count int
	area       Rect
}

// Update moves the cursor by key, wheel or click, and reports whether it moved.
func (s *List) Update(msg tea.Msg, count int) bool {
	before := s.Cursor
	if _, y, ok := s.area.Click(msg); ok && s.top+y < count {
		s.Cursor = s.top + y
	}
	s.Cursor = clamp(s.Cursor+Motion(msg, s.area.H)+s.area.Wheel(msg), 0, count-1)
	return s.Cursor != before
}

// Clicked reports whether msg is a click on the row under the cursor.
func (s *List) Clicked(msg tea.Msg) bool {
	_, y, ok := s.area.Click(msg)
	return ok && s.top+y == s.Cursor
}

// Draw asks for each visible row, which has width cells beside the cursor's gutter.
func (s *List) Draw(l *look.Look, area Rect, count int, row func(i, width int) string) []string {
	s.area, s.count = area, count
	s.Cursor = clamp(s.Cursor, 0, count-1)
	margin := min(2, (area.H-1)/2)
	s.top = clamp(clamp(s.top, s.Cursor+margin-area.H+1, s.Cursor-margin), 0, count-area.H)
	var lines []string
	for i := s.top; i < min(s.top+area.H, count); i++ {
		if line := row(i, area.W-1); i == s.Cursor {
			lines = append(lines, l.Selected(l.Accent("▌")+Fit(line, area.W-1)))
		} else {
			lines = append(lines, " "+line)
		}
	}
	return lines
}

// Extent makes List a Scroller.
func (s *List) Extent() (top, visible, total int) { return s.top, s.area.H, s.count }

// Scroll shows long text, laid out again only when the width changes. The zero Scroll is empty.
type Scroll struct {
	layout func(width int) []string
	lines  []string
	stale  bool
	top    int
	area   Rect
}

// Set replaces the text, keeping the position. layout wraps it to a width.
func (s *Scroll) Set(layout func(width int) []string) { s.layout, s.stale = layout, true }

// Rewind goes back to the first line.
func (s *Scroll) Rewind() { s.top = 0 }

// Update scrolls by key or wheel.
func (s *Scroll) Update(msg tea.Msg) {
	s.top = clamp(s.top+Motion(msg, s.area.H)+WheelLines*s.area.Wheel(msg), 0, len(s.lines)-s.area.H)
}

// Height returns how many lines the text takes in an area of the given width.
func (s *Scroll) Height(width int) int {
	if s.layout != nil && (s.stale || width != s.area.W) {
		s.lines, s.stale, s.area.W = s.layout(max(width-1, 1)), false, width
	}
	return len(s.lines)
}

// Draw returns the lines in view.
func (s *Scroll) Draw(area Rect) []string {
	s.top = clamp(s.top, 0, s.Height(area.W)-area.H)
	s.area = area
	var lines []string
	for _, line := range s.lines[s.top:clamp(s.top+area.H, s.top, len(s.lines))] {
		lines = append(lines, " "+line)
	}
	return lines
}

// Extent makes Scroll a Scroller.
func (s *Scroll) Extent() (top, visible, total int) { return s.top, s.area.H, len(s.lines) }
