package router

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/screen"
	"audition/tui/internal/session"
)

// withRun completes a route with its session, or with the run that this process is making of it.
func (m *Model) withRun(route routes.Session) routes.Session {
	if route.Run != nil {
		route.Session = route.Run.Session()
		m.runs[route.Session.Path()] = route.Run
	} else if run := m.runs[route.Session.Path()]; run != nil {
		select {
		case <-run.Done():
		default:
			route.Run = run
		}
	}
	return route
}

// follow shows a run that was started from outside, in place of the first
// session on the stack and on the same script. It takes no other screen from the user.
func (m *Model) follow(run *app.Run) tea.Cmd {
	route := m.withRun(routes.Session{Run: run})
	for at, old := range m.stack {
		shown, ok := old.screen.(*session.Screen)
		if !ok || slices.ContainsFunc(m.dialogs, func(d openDialog) bool { return d.owner == old }) {
			continue
		}
		if !old.OnTop() {
			m.notice = "A new run has started behind this screen."
		}
		route.At = eval.Key{Script: shown.Script()}
		m.remove(old)
		cmd := show(m.top(), session.New, route)
		m.stack = slices.Insert(m.stack[:len(m.stack)-1], at, m.top())
		return cmd
	}
	if len(m.stack) == 1 && len(m.dialogs) == 0 {
		return show(m.top(), session.New, route)
	}
	m.notice = "A new run has started; it is in the list of sessions."
	return nil
}

func (m *Model) awaitRun() tea.Cmd {
	return screen.Await(m.config.Env.Ctx, m.config.Runs, func(run *app.Run, open bool) tea.Cmd {
		if !open {
			return nil
		}
		return tea.Batch(m.follow(run), m.awaitRun())
	})
}

// awaitLine keeps the latest of some lines from outside.
func (m *Model) awaitLine(lines <-chan string, latest *string) tea.Cmd {
	return screen.Await(m.config.Env.Ctx, lines, func(text string, open bool) tea.Cmd {
		if !open {
			return nil
		}
		*latest = text
		return m.awaitLine(lines, latest)
	})
}
