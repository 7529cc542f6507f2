package modes

import (
	"cmp"
	"fmt"
	"slices"

	"audition/engine/report"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/widget"
)

const barWidth = 12

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	header := " " + l.Badge(" Failure modes ")
	_, rest := area.CutTop(1)
	switch {
	case !s.loaded:
		return []string{header}
	case s.err != nil:
		return append([]string{header}, widget.Centre(rest, widget.Wrap(s.err.Error(), rest.W-4, l.Errored)...)...)
	case len(s.categories) == 0:
		hint := fmt.Sprintf("Go back, and press %s on a turn for a note, or %s for a category.", keys.Note.Label(), keys.Category.Label())
		return append([]string{header}, widget.Centre(rest, "This session has no notes yet.", l.Muted(hint))...)
	}
	top, bottom := rest.CutTop(min(len(s.categories)+2, rest.H/3))
	left, right := bottom.CutLeft(area.W * 2 / 5)
	modes := widget.Pane{Title: "Categories", Focused: !s.inNotes, Scroller: &s.modes}.Draw(l, top, func(inner widget.Rect) []string {
		return s.modes.Draw(l, inner, len(s.categories), s.modeRow)
	})
	notes := widget.Pane{Title: "Notes", Focused: s.inNotes, Scroller: &s.notes}.Draw(l, left, func(inner widget.Rect) []string {
		return s.notes.Draw(l, inner, len(s.category().Notes), s.noteRow)
	})
	return slices.Concat([]string{header}, modes, widget.Beside(notes, s.preview.Draw(l, right)))
}

func (s *Screen) modeRow(i, width int) string {
	l, category := s.env.Look, &s.categories[i]
	most := slices.MaxFunc(s.categories, func(a, b report.Category) int { return a.Count - b.Count }).Count
	name, ink := plain.Line(category.Name), l.Accent
	if name == "" {
		name, ink = l.Muted(report.NoCategory), l.Muted
	}
	row := fmt.Sprintf("%3d %s %s", category.Count, widget.Bar(l, ink, float64(category.Count)/float64(most), barWidth), name)
	return widget.Spread(row, l.Muted(plain.Count(category.Conversations, "conversation")), width)
}

func (s *Screen) noteRow(i, width int) string {
	l, note := s.env.Look, &s.category().Notes[i]
	script := widget.ClipMiddle(plain.Line(note.Script), width/3)
	return l.Muted(script) + " " + plain.Excerpt(cmp.Or(note.Text, note.Verdict), max(width-widget.Width(script)-1, 1))
}
