// Package compare is the screen that says what changed between two sessions, or two targets.
package compare

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/loading"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// Screen lists the scripts by their change, beside the place where the selected one diverges.
type Screen struct {
	env    screen.Env
	route  routes.Compare
	result *result
	err    error
	pass   loading.Pass
	query  search.Query
	// rows are the scripts that the query keeps, and names their clipped ids.
	rows      []*report.ScriptChange
	names     widget.Names
	selection loading.Selection

	// list has the overall figures in row 0, then the scripts.
	list    widget.List
	figures widget.Scroll
	view    transcript.View
	shown   []shown
	reading bool
	right   widget.Rect
}

// New returns the screen for a route.
func New(env screen.Env, route routes.Compare) *Screen {
	return &Screen{env: env, route: route, view: transcript.View{Diff: transcript.AgainstFirst}}
}

func (s *Screen) Init() tea.Cmd {
	return loading.Run(s.env, &s.pass, func(reading *app.Reading) (*result, error) { return load(s.env.App, s.route, reading) }, s.take)
}

func (s *Screen) take(r *result, err error) tea.Cmd {
	s.result = r
	s.err = err
	if err != nil {
		return nil
	}
	s.figures.Set(s.figureLines)
	return s.arrange()
}

// arrange lists the scripts, and goes to the first if there is anything to see there.
func (s *Screen) arrange() tea.Cmd {
	r := s.result
	s.rows = r.rows
	s.list.Cursor = 0
	s.names = widget.Names{}
	if s.query.Active() {
		s.rows = slices.DeleteFunc(slices.Clone(r.rows), func(c *report.ScriptChange) bool { return !s.query.Admits(c.Script, c.Target, string(c.Change)) })
	}
	if len(s.rows) > 0 && (s.query.Active() || (s.rows[0].Change != report.Same && r.Problem == "")) {
		s.list.Cursor = 1
	}
	at := slices.IndexFunc(s.rows, func(c *report.ScriptChange) bool {
		return c.Script == s.route.At.Script && c.Target == s.route.At.Target
	})
	if at >= 0 {
		s.list.Cursor = at + 1
	}
	return s.show()
}

func (s *Screen) again(before, after app.Side) tea.Cmd {
	s.result, s.rows, s.shown = nil, nil, nil
	return loading.Run(s.env, &s.pass, func(reading *app.Reading) (*result, error) { return between(before, after, reading) }, s.take)
}

// selected is nil on the row of overall figures.
func (s *Screen) selected() *report.ScriptChange {
	if s.list.Cursor == 0 {
		return nil
	}
	return s.rows[s.list.Cursor-1]
}

func (s *Screen) show() tea.Cmd {
	r, change := s.result, s.selected()
	s.shown = nil
	return loading.Fetch(s.env, &s.selection, func() ([]shown, error) {
		if change == nil {
			return nil, nil
		}
		return r.conversations(change)
	}, func(both []shown, err error) {
		s.err = err
		if err != nil || change == nil {
			return
		}
		var content transcript.Content
		for _, one := range both {
			content.Script = &one.script
			content.Columns = append(content.Columns, transcript.Column{Title: one.title, Conversation: one.conversation})
		}
		s.shown, s.view.Column = both, len(both)-1
		s.view.Set(content)
		s.view.Rewind()
		s.view.GoToFault()
		if d := change.Divergence; d != nil {
			s.view.GoTo(d.Turn)
		}
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case s.result == nil || s.selection.Holds(msg):
		return nil
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "scripts, targets and changes, such as regressed", s.arrange)
	case keys.SwapSides.Is(msg):
		return s.again(s.result.after, s.result.before)
	case keys.CompareTargets.Is(msg):
		return s.askTargets()
	case keys.Blame.Is(msg):
		return s.blame()
	case keys.Triage.Is(msg):
		return s.env.Open(routes.Triage{Session: s.result.after.Stored})
	case keys.Focus.Is(msg):
		s.reading = !s.reading
	default:
		if s.move(msg) {
			return s.show()
		}
	}
	if len(s.shown) == 0 {
		return nil
	}
	one := s.shown[s.view.Column]
	if keys.Open.Is(msg) {
		return s.env.Open(routes.Session{Session: one.Stored, At: one.conversation.Key, Turn: new(s.view.Turn())})
	}
	return act.On(s.env, msg, routes.Selection{Session: one.Stored, Conversation: one.conversation, Turn: s.view.Turn()})
}

// move reports whether another row was selected.
func (s *Screen) move(msg tea.Msg) bool {
	_, mouse := msg.(tea.MouseMsg)
	inList := !s.right.Holds(msg) && (mouse || !s.reading && widget.Motion(msg, 1) != 0)
	switch {
	case inList && s.list.Update(msg, len(s.rows)+1):
		s.reading = false
		return true
	case inList:
	case s.selected() == nil:
		s.figures.Update(msg)
	default:
		s.view.Update(msg)
	}
	return false
}

func (s *Screen) askTargets() tea.Cmd {
	before, after, targets := s.result.before, s.result.after, s.result.targets
	sameSession := before.Stored.Path() == after.Stored.Path()
	pick := func(title string, one *app.Side, names []string, then func() tea.Cmd) tea.Cmd {
		options := make([]dialog.Option, len(names))
		for i, name := range names {
			options[i] = dialog.Option{Label: name, Ticked: name == one.Target}
		}
		return s.env.Ask(dialog.Pick(title, options, func(i int) tea.Cmd {
			one.Target = names[i]
			return then()
		}))
	}
	return pick("Before: which target?", &before, targets[0], func() tea.Cmd {
		others := slices.DeleteFunc(slices.Clone(targets[1]), func(name string) bool { return sameSession && name == before.Target })
		return pick("After: which target?", &after, others, func() tea.Cmd { return s.again(before, after) })
	})
}

// Escape goes back to the list, then clears the filter, before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	was := s.reading
	s.reading = false
	if !was && s.result != nil && s.query.Clear() {
		return s.arrange(), true
	}
	return nil, was
}

func (s *Screen) Hints() []keys.Binding {
	switch {
	case s.result == nil:
		return []keys.Binding{keys.Back}
	case len(s.shown) == 0:
		return []keys.Binding{keys.Triage, keys.SwapSides, keys.CompareTargets, keys.Focus, keys.Back}
	}
	return []keys.Binding{
		keys.Minimize, keys.Blame, keys.StepHere, keys.Triage, keys.Diff, keys.Accept, keys.Open, keys.SearchList, keys.Focus, keys.SwapSides, keys.CompareTargets, keys.InspectTurn, keys.Back,
	}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Comparing, keys.Acting, keys.Reading} }
