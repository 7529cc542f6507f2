package session

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

const (
	// bothPanes is the width below which reading a transcript puts the list away.
	bothPanes = 110
	// onePane is the width below which only one pane ever shows.
	onePane = 60
	// leastList is the room for the list's title and totals, and listEdges what a row takes beside its name and signs.
	leastList, listEdges = 20, 6
	// twoColumns is the width of a pane that shows two targets side by side.
	twoColumns = transcript.TwoColumns + 3
)

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	if s.grid == nil && s.failure != nil {
		why := widget.Wrap(s.failure.Error(), min(area.W-2, 72), l.Failed)
		return widget.Centre(area, append(why, "", l.Muted("esc goes back to the other sessions."))...)
	}
	if s.grid == nil {
		return widget.Centre(area, l.Muted("Opening the session…"))
	}
	notes := s.notes(area.W)
	notes = notes[:min(len(notes), area.H/4)]
	_, rest := area.CutTop(1)
	panes, _ := rest.CutTop(rest.H - len(notes))
	s.listArea, s.viewArea = panes.CutLeft(s.listWidth(area.W))
	body := widget.Beside(s.drawScripts(s.listArea), s.drawTranscript(s.viewArea))
	return slices.Concat([]string{s.statusLine(area.W)}, body, notes)
}

func (s *Screen) narrow() bool { return s.listArea.W+s.viewArea.W < bothPanes }

// listWidth is what the list needs, within bounds: the rest is for the columns.
func (s *Screen) listWidth(width int) int {
	s.numbered, s.packed = false, false
	s.numbered = len(s.targets) > 1 && s.columnsWidth(s.targets) > max(width/6, leastName)
	s.packed = s.numbered && s.columnsWidth(s.targets) > (width-twoColumns)/3
	switch {
	case s.zoomed || (s.reading && width < bothPanes):
		return 0
	case width < onePane:
		return width
	}
	marks, names := s.columnsWidth(s.targets)+listEdges, s.grid.WidestName
	if len(s.labels) > 0 && !s.unjudged() {
		marks++ // for the label's sign
	}
	if len(s.reruns) > 0 && width >= bothPanes {
		marks += widestFate
	} else if s.header.Gate != nil && s.header.Gate.Broke > 0 {
		marks += len(" new")
	}
	room := width / 5
	if s.numbered {
		room = width / 8
	}
	if len(s.targets) > 1 { // a second column is worth more than the ends of the names
		room = min(room, width-twoColumns-marks)
	}
	return min(max(marks+min(names, max(room, leastName)), leastList), width/2)
}

func (s *Screen) drawTranscript(area widget.Rect) []string {
	if area.W == 0 {
		return nil
	}
	l := s.env.Look
	c := s.conversation()
	if c == nil {
		return widget.Pane{Focused: s.reading}.Draw(l, area, func(inner widget.Rect) []string {
			if s.loading {
				return nil
			}
			return widget.Centre(inner, l.Bold("No script matches."), "", l.Muted("/ changes the filter; esc clears it."))
		})
	}
	pane := widget.Pane{Focused: s.reading, Scroller: &s.view}
	// The titles say where the cursor is, which only drawing settles.
	body := s.view.Draw(l, pane.Inner(area))
	turns := max(len(c.Turns), len(s.shown.Script.Interactions))
	where, room := "", area.W-4
	if turn := s.view.Turn(); turn != eval.WholeConversation && turn <= turns {
		where = fmt.Sprintf(" · turn %d of %d", turn, turns)
	}
	if attempts := s.grid.Attempts(s.grid.Row(c.Script), c.Target); s.byAttempt {
		where += " · " + plain.Line(c.Target)
	} else if attempts > 1 {
		pane.Note = l.Muted(fmt.Sprintf("attempt %d/%d", c.Attempt, attempts))
		room -= widget.Width(pane.Note) + 3
	}
	name := widget.ClipMiddle(plain.Line(c.Script), max(room-widget.Width(where), leastName))
	pane.Title, pane.Footer = widget.Clip(name+where, room), s.view.Status()
	return pane.Draw(l, area, func(widget.Rect) []string { return body })
}
