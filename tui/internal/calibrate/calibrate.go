// Package calibrate is the screen that holds a session's judges against people's labels.
package calibrate

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/report"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/accept"
	"audition/tui/internal/act"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

// Screen shows one judge at a time: its figures, and its worst disagreements.
type Screen struct {
	env screen.Env
	// stored is nil for a calibration that came without its session.
	stored      *store.Session
	calibration *report.Calibration
	mode        string
	// judges are the calibration's judges, then its checks.
	judges []report.JudgeCalibration
	err    error

	judge int
	// disagreements are those of the judge that the query keeps.
	disagreements []report.Disagreement
	query         search.Query
	list          widget.List
	detail        widget.Scroll
	figures       widget.Scroll
	// focus is the pane that keys scroll.
	focus pane
}

type pane int

const (
	listPane pane = iota
	detailPane
	figuresPane
	panes
)

// New returns the screen for a session, or for a finished calibration.
func New(env screen.Env, route routes.Calibrate) *Screen {
	s := &Screen{env: env, stored: route.Session, calibration: route.Calibration, mode: route.Mode}
	s.show()
	return s
}

func (s *Screen) Init() tea.Cmd {
	if s.stored == nil {
		return nil
	}
	stored := s.stored
	return screen.Do(func() (*report.Calibration, error) { return s.env.App.Calibrate(stored, s.mode) }, func(c *report.Calibration, err error) tea.Cmd {
		s.calibration, s.err = c, err
		s.show()
		return nil
	})
}

func (s *Screen) empty() bool {
	return s.err != nil || s.calibration == nil || len(s.judges) == 0
}

func (s *Screen) show() {
	if s.calibration != nil {
		s.judges = s.calibration.All()
	}
	if s.empty() {
		return
	}
	s.judge = max(min(s.judge, len(s.judges)-1), 0)
	s.disagreements = slices.DeleteFunc(slices.Clone(s.judges[s.judge].Disagreements), func(d report.Disagreement) bool {
		return !s.query.Admits(d.Script, d.Target, d.Input, d.Output, d.Reason)
	})
	s.list.Cursor = max(min(s.list.Cursor, len(s.disagreements)-1), 0)
	s.figures.Set(s.figureLines)
	s.detail.Set(s.detailLines)
	s.detail.Rewind()
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case msg == screen.Refresh{}:
		return s.Init()
	case keys.Review.Is(msg) && s.stored != nil:
		return s.env.Open(routes.Review{Session: s.stored})
	case keys.SaveLabelled.Is(msg) && s.stored != nil:
		stored := s.stored
		return accept.Labelled(s.env, func() ([]store.Item, error) { return s.env.App.LabelledItems(stored) })
	case s.empty():
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "scripts, targets, messages, replies and reasons", func() tea.Cmd {
			s.show()
			return nil
		})
	case keys.Open.Is(msg), keys.Label.Is(msg), keys.InspectTurn.Is(msg), keys.Copy.Is(msg), keys.CopyMarkdown.Is(msg):
		return s.visit(msg)
	case keys.Focus.Is(msg):
		s.focus = (s.focus + 1) % panes
	case keys.Left.Is(msg):
		s.judge--
		s.show()
	case keys.Right.Is(msg):
		s.judge++
		s.show()
	default:
		s.scroll(msg)
	}
	return nil
}

func (s *Screen) scroll(msg tea.Msg) {
	_, mouse := msg.(tea.MouseMsg)
	if (mouse || s.focus == listPane) && s.list.Update(msg, len(s.disagreements)) {
		s.show()
	}
	if mouse || s.focus == detailPane {
		s.detail.Update(msg)
	}
	if mouse || s.focus == figuresPane {
		s.figures.Update(msg)
	}
}

// visit goes to the selected disagreement's turn: to its transcript, its label or its judge's prompt.
func (s *Screen) visit(msg tea.Msg) tea.Cmd {
	if len(s.disagreements) == 0 {
		return nil
	}
	ref, stored := s.disagreements[s.list.Cursor].TurnRef, s.stored
	return screen.Try(s.env, func() (at routes.Selection, err error) {
		if stored == nil {
			stored, err = s.env.App.Store().Find(ref.Session)
			if err != nil {
				return at, err
			}
		}
		conversation, err := stored.Conversation(ref.Key)
		return routes.Selection{Session: stored, Conversation: conversation, Turn: ref.Turn}, err
	}, func(at routes.Selection) tea.Cmd {
		s.stored = at.Session
		if keys.Open.Is(msg) {
			return s.env.Open(routes.Session{Session: at.Session, At: ref.Key, Turn: &ref.Turn})
		}
		return act.On(s.env, msg, at)
	})
}

// Escape goes back to the list before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	inner := s.focus != listPane
	s.focus = listPane
	if !inner && s.query.Clear() {
		s.show()
		return nil, true
	}
	return nil, inner
}

func (s *Screen) Hints() []keys.Binding {
	var hints []keys.Binding
	if !s.empty() && len(s.disagreements) > 0 {
		hints = append(hints, keys.Open.As("transcript"), keys.Label.As("relabel"))
	}
	if !s.empty() && len(s.judges) > 1 {
		hints = append(hints, keys.Right.As("next"))
	}
	if s.stored != nil {
		hints = append(hints, keys.Review.As("label more"), keys.SaveLabelled)
	}
	return append(hints, keys.Focus, keys.Back)
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Calibrating, keys.Listing} }
