// Package history is the screen of each script across the runs of a suite.
package history

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

// Screen has a row for each script and a column for each run, above what is known of the selected one.
type Screen struct {
	env     screen.Env
	name    string
	history *app.History
	several bool
	failure error

	query search.Query
	rows  []*app.ScriptHistory
	names widget.Names
	list  widget.List
	// run is the place of the selected run.
	run int
}

// New returns the screen for a route.
func New(env screen.Env, route routes.History) *Screen {
	return &Screen{env: env, name: route.Name, history: route.Read}
}

func (s *Screen) Init() tea.Cmd {
	if s.history != nil {
		return s.arrange()
	}
	return screen.Do(func() (*app.History, error) { return s.env.App.History(s.name) }, func(history *app.History, err error) tea.Cmd {
		s.history, s.failure = history, err
		if err != nil {
			return nil
		}
		return s.arrange()
	})
}

func (s *Screen) arrange() tea.Cmd {
	s.several = s.history.SeveralTargets()
	s.rows = slices.DeleteFunc(s.history.Pressing(), func(script *app.ScriptHistory) bool {
		return !s.query.Admits(script.Script, script.Target, label(script))
	})
	s.names = widget.Names{}
	s.list.Cursor = 0
	s.selectScript()
	return nil
}

// selectScript goes to the run in which the script began to fail, or else to its latest result.
func (s *Screen) selectScript() {
	if len(s.rows) > 0 {
		s.run = s.selected().Since
	}
}

func (s *Screen) selected() *app.ScriptHistory { return s.rows[s.list.Cursor] }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case s.history == nil:
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "scripts, targets, and the words failing and flaky", s.arrange)
	case len(s.rows) == 0:
	case keys.Open.Is(msg), keys.Compare.Is(msg):
		return s.open()
	case keys.Left.Is(msg):
		s.run = max(s.run-1, 0)
	case keys.Right.Is(msg):
		s.run = min(s.run+1, len(s.history.Sessions)-1)
	case s.list.Update(msg, len(s.rows)):
		s.selectScript()
	}
	return nil
}

// open compares the selected run with the script's result before it. Without one, it opens the run.
func (s *Screen) open() tea.Cmd {
	script, run := s.selected(), s.history.Sessions[s.run]
	if script.Statuses[s.run] == app.NotPlayed {
		return s.env.Notify("That run did not have this script.")
	}
	before := script.PreviousResult(s.run)
	if before < 0 {
		return s.env.Open(routes.Session{Session: run.Stored, At: eval.Key{Script: script.Script}})
	}
	return s.env.Open(routes.Compare{A: s.history.Sessions[before].Stored, B: run.Stored, At: script.ScriptOnTarget})
}

// Escape clears the filter before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	if s.history == nil || !s.query.Clear() {
		return nil, false
	}
	return s.arrange(), true
}

func (s *Screen) Hints() []keys.Binding {
	if len(s.rows) == 0 {
		return []keys.Binding{keys.Back}
	}
	return []keys.Binding{keys.Open.As("compare at this run"), keys.Left.As("earlier"), keys.Right.As("later"), keys.SearchList, keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Listing} }
