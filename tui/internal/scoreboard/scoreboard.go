// Package scoreboard is the screen of a session's figures, with a column for each target.
package scoreboard

import (
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

const refreshInterval = 2 * time.Second

// Screen shows the scoreboard.
type Screen struct {
	env     screen.Env
	session *store.Session
	board
	failure error
	// first is the leftmost target in view, and shown how many fit.
	first, shown int
	text         widget.Scroll
}

type board struct {
	header  eval.Header
	targets []report.TargetStats
}

// New returns the screen.
func New(env screen.Env, route screen.Scoreboard) *Screen {
	return &Screen{env: env, session: route.Session}
}

// Init reads the session, and again while it runs.
func (s *Screen) Init() tea.Cmd {
	return screen.Do(func() (b board, err error) {
		var totals report.Totals
		err = s.session.Parts(func(part *eval.Session) {
			b.header = part.Header
			totals.Add(part)
		})
		b.targets = totals.Scoreboard()
		return b, err
	}, func(b board, err error) tea.Cmd {
		s.board, s.failure = b, err
		s.text.Set(s.layout)
		if b.header.Status != eval.Running {
			return nil
		}
		return screen.After(s.env.Ctx, refreshInterval, s.Init)
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case keys.Left.Is(msg):
		s.first--
	case keys.Right.Is(msg):
		s.first++
	default:
		s.text.Update(msg)
		return nil
	}
	s.text.Set(s.layout)
	return nil
}

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	if s.failure != nil {
		return widget.Centre(area, widget.Wrap(s.failure.Error(), min(area.W-2, 72), l.Failed)...)
	}
	if s.targets == nil {
		return widget.Centre(area, l.Muted("Adding up…"))
	}
	_, rest := area.CutTop(1)
	pane := widget.Pane{Title: "By target", Focused: true, Scroller: &s.text}
	s.text.Height(pane.Inner(rest).W)
	if s.shown < len(s.targets) {
		pane.Footer = fmt.Sprintf("← targets %d-%d of %d →", s.first+1, s.first+s.shown, len(s.targets))
	}
	title := " " + l.Badge(" Scoreboard ") + " " + plain.Line(s.header.Name) + "  " + l.State(s.header.Status)
	return append([]string{title}, pane.Draw(l, rest, s.text.Draw)...)
}

func (s *Screen) Hints() []keys.Binding { return []keys.Binding{keys.Back, keys.Down.As("scroll")} }

func (s *Screen) Help() []keys.Group { return nil }
