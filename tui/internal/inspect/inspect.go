// Package inspect is the screen that shows what went over the wire for one turn.
package inspect

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

const listWidth = 24

// Screen lists the parts of a turn beside the selected one.
type Screen struct {
	conversation *eval.Conversation
	env          screen.Env
	title        string
	parts        []part
	list         widget.List
	text         widget.Scroll
	reading      bool
	// raw shows JSON exactly as it was.
	raw   bool
	query search.Query
	// all holds the parts, of which parts are those that the query keeps.
	all []part
}

// New returns the inspector for a turn.
func New(env screen.Env, route routes.Inspect) *Screen {
	c := &route.Conversation
	s := &Screen{env: env, conversation: c, parts: partsOf(env.Look, c, route.Turn)}
	s.all = s.parts
	s.list.Cursor = firstPart(s.parts)
	s.title = fmt.Sprintf("%s · %s · attempt %d", plain.Line(c.Script), plain.Line(c.Target), c.Attempt)
	if route.Turn != eval.WholeConversation {
		s.title += fmt.Sprintf(" · turn %d", route.Turn)
	}
	s.show()
	return s
}

func (s *Screen) Init() tea.Cmd { return nil }

func (s *Screen) show() {
	selected := s.parts[s.list.Cursor]
	s.text.Set(func(width int) []string { return selected.lines(s.env.Look, width, s.raw) })
	s.text.Rewind()
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	_, mouse := msg.(tea.MouseMsg)
	switch {
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "the whole text of each part", s.arrange)
	case keys.CopyCurl.Is(msg):
		return s.copyCurl()
	case keys.CopyMarkdown.Is(msg):
		return act.Copy(s.env, msg, s.conversation, eval.WholeConversation)
	case keys.CopyText.Is(msg):
		return s.env.Copy(s.parts[s.list.Cursor].raw())
	case keys.Indent.Is(msg):
		s.raw = !s.raw
		s.show()
	case keys.Focus.Is(msg):
		s.reading = !s.reading
	case keys.Open.Is(msg), keys.Right.Is(msg):
		s.reading = true
	case keys.Left.Is(msg):
		s.reading = false
	case !mouse && (s.reading || keys.PageUp.Is(msg) || keys.PageDown.Is(msg)):
		s.text.Update(msg)
	case s.list.Update(msg, len(s.parts)):
		s.show()
	case mouse:
		s.text.Update(msg)
	}
	return nil
}

// arrange lists the parts that the query admits. One that admits none is dropped.
func (s *Screen) arrange() (cmd tea.Cmd) {
	s.parts = slices.DeleteFunc(slices.Clone(s.all), func(p part) bool { return !s.query.Admits(p.title, p.raw()) })
	if len(s.parts) == 0 {
		s.query.Clear()
		s.parts, cmd = s.all, s.env.Notify("No part holds that.")
	}
	s.list.Cursor = 0
	s.show()
	return cmd
}

// copyCurl copies the selected request, or else the last one.
func (s *Screen) copyCurl() tea.Cmd {
	exchange := s.parts[s.list.Cursor].exchange
	for i := len(s.all) - 1; i >= 0 && exchange == nil; i-- {
		exchange = s.all[i].exchange
	}
	if exchange == nil {
		return s.env.Notify("This turn sent no request, so there is nothing to copy as curl.")
	}
	return s.env.Copy(report.Curl(*exchange))
}

// Escape leaves the text before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	was := s.reading
	s.reading = false
	if !was && s.query.Clear() {
		return s.arrange(), true
	}
	return nil, was
}

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	_, rest := area.CutTop(1)
	left, right := rest.CutLeft(min(max(listWidth, area.W/5), area.W/3))
	list := widget.Pane{Title: s.query.Title("Parts"), Focused: !s.reading, Scroller: &s.list}.Draw(l, left, func(inner widget.Rect) []string {
		return s.list.Draw(l, inner, len(s.parts), func(i, _ int) string { return s.parts[i].mark + " " + s.parts[i].title })
	})
	text := widget.Pane{Title: s.parts[s.list.Cursor].title, Focused: s.reading, Scroller: &s.text}.Draw(l, right, s.text.Draw)
	return append([]string{" " + l.Badge(" Inspect ") + " " + s.title}, widget.Beside(list, text)...)
}

func (s *Screen) Hints() []keys.Binding {
	return []keys.Binding{keys.CopyCurl, keys.CopyText, keys.Raw, keys.SearchList, keys.Focus, keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Inspect, keys.Listing} }
