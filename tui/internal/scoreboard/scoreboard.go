// Package scoreboard is the screen of a session's figures: the leaderboard, each target's details, and a judge's pairs.
package scoreboard

import (
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

const (
	refreshInterval = 2 * time.Second
	// leastDetails is the height below which the details wait for their key.
	leastDetails = 7
)

// Screen shows the leaderboard above the details, which have a column for each target.
type Screen struct {
	env     screen.Env
	session *store.Session
	board   app.Board
	failure error
	// ranking says what the judge is doing, while it is at work.
	ranking string

	leaders leaders
	// targets are in the leaderboard's order. first is the leftmost one in the details, and shown how many fit.
	targets      []report.TargetStats
	first, shown int
	text         widget.Scroll
	// detailsOnly gives the details the whole screen, and the keys.
	detailsOnly bool
}

// New returns the screen.
func New(env screen.Env, route routes.Scoreboard) *Screen {
	return &Screen{env: env, session: route.Session}
}

// Init reads the session, and again while it runs.
func (s *Screen) Init() tea.Cmd {
	return screen.Do(func() (app.Board, error) { return s.env.App.Scoreboard(s.session) }, func(b app.Board, err error) tea.Cmd {
		if s.failure = err; err != nil {
			return nil
		}
		s.board = b
		s.arrange()
		if b.Header.Status != eval.Running {
			return nil
		}
		return screen.After(s.env.Ctx, refreshInterval, s.Init)
	})
}

func (s *Screen) arrange() {
	s.leaders.set(s.board.Leaders)
	s.targets = slices.DeleteFunc(slices.Clone(s.board.Targets), func(t report.TargetStats) bool { return !s.admits(t) })
	slices.SortFunc(s.targets, func(a, b report.TargetStats) int {
		return slices.Index(s.leaders.names, a.Name) - slices.Index(s.leaders.names, b.Name)
	})
	s.text.Set(s.layout)
}

func (s *Screen) admits(t report.TargetStats) bool { return s.leaders.query.Admits(t.Name) }

// filter applies a new query. One that admits no target is dropped.
func (s *Screen) filter() (cmd tea.Cmd) {
	if !slices.ContainsFunc(s.board.Targets, s.admits) {
		s.leaders.query.Clear()
		cmd = s.env.Notify("No target has that in its name.")
	}
	s.arrange()
	return cmd
}

func (s *Screen) several() bool { return len(s.board.Targets) > 1 }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	_, mouse := msg.(tea.MouseMsg)
	switch {
	case !s.several():
		s.text.Update(msg)
		return nil
	case keys.SearchList.Is(msg):
		return s.leaders.query.Ask(s.env, "the targets' names", s.filter)
	case keys.Pairs.Is(msg):
		return s.openPairs()
	case keys.RankTargets.Is(msg):
		return s.askToRank()
	case keys.SortBoard.Is(msg):
		s.leaders.sortBy, s.detailsOnly = (s.leaders.sortBy+1)%len(s.leaders.table[0]), false
		s.arrange()
	case keys.Focus.Is(msg), keys.Open.Is(msg):
		s.detailsOnly = !s.detailsOnly
	case keys.Left.Is(msg):
		s.first--
	case keys.Right.Is(msg):
		s.first++
	case !s.detailsOnly && s.leaders.list.Update(msg, len(s.targets)):
		s.first = s.leaders.list.Cursor
	default:
		if s.detailsOnly || mouse {
			s.text.Update(msg)
		}
		return nil
	}
	s.text.Set(s.layout)
	return nil
}

// Escape goes back to the leaderboard, then clears the filter, before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	was := s.detailsOnly
	s.detailsOnly = false
	if !was && s.leaders.query.Clear() {
		s.arrange()
		return nil, true
	}
	return nil, was
}

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	if s.failure != nil {
		return widget.Centre(area, widget.Wrap(s.failure.Error(), min(area.W-2, 72), l.Failed)...)
	}
	if s.targets == nil {
		return widget.Centre(area, l.Muted("Adding up…"))
	}
	header := &s.board.Header
	lines := []string{" " + l.Badge(" Scoreboard ") + " " + plain.Line(header.Name) + "  " + l.State(header.Status) + "  " + l.Accent(s.ranking)}
	_, rest := area.CutTop(1)
	if s.several() && !s.detailsOnly {
		height := s.leaders.height(l, rest)
		if rest.H-height < leastDetails {
			return append(lines, s.leaders.draw(l, rest)...)
		}
		var top widget.Rect
		top, rest = rest.CutTop(height)
		lines = append(lines, s.leaders.draw(l, top)...)
	}
	pane := widget.Pane{Title: "By target", Focused: s.detailsOnly || !s.several(), Scroller: &s.text}
	s.text.Height(pane.Inner(rest).W)
	if s.shown < len(s.targets) {
		pane.Footer = fmt.Sprintf("← targets %d-%d of %d →", s.first+1, s.first+s.shown, len(s.targets))
	}
	return append(lines, pane.Draw(l, rest, s.text.Draw)...)
}

func (s *Screen) Hints() []keys.Binding {
	switch {
	case !s.several() || s.detailsOnly:
		return []keys.Binding{keys.Back, keys.Down.As("scroll")}
	case s.board.Ranking != nil:
		return []keys.Binding{keys.Pairs, keys.SortBoard, keys.Open.As("details"), keys.RankTargets, keys.Back, keys.SearchList}
	}
	return []keys.Binding{keys.SortBoard, keys.Open.As("details"), keys.RankTargets, keys.Back, keys.SearchList}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Leaderboard, keys.Listing} }
