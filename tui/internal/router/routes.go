package router

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/routes"
	"audition/tui/internal/accept"
	"audition/tui/internal/addcheck"
	"audition/tui/internal/blame"
	"audition/tui/internal/calibrate"
	"audition/tui/internal/compare"
	"audition/tui/internal/findings"
	"audition/tui/internal/help"
	"audition/tui/internal/history"
	"audition/tui/internal/inspect"
	"audition/tui/internal/label"
	"audition/tui/internal/minimize"
	"audition/tui/internal/modes"
	"audition/tui/internal/scoreboard"
	"audition/tui/internal/screen"
	"audition/tui/internal/session"
	"audition/tui/internal/step"
	"audition/tui/internal/triage"
)

// Open shows the screen that a route names, or the dialog over the page that asked.
func (p *page) Open(route routes.Route) tea.Cmd {
	switch r := route.(type) {
	case routes.Session:
		return show(p, session.New, p.root.withRun(r))
	case routes.Scoreboard:
		return show(p, scoreboard.New, r)
	case routes.Pairs:
		return show(p, scoreboard.NewPairs, r)
	case routes.Blame:
		return show(p, blame.New, r)
	case routes.Inspect:
		return show(p, inspect.New, r)
	case routes.Step:
		if r.Engine == nil {
			return step.Open(p.env, r)
		}
		return show(p, step.New, r)
	case routes.Minimize:
		if r.Engine == nil {
			return minimize.Open(p.env, r)
		}
		return show(p, minimize.New, r)
	case routes.Accept:
		return accept.Stored(p.env, r.Selection)
	case routes.StopCounting:
		return accept.StopCounting(p.env, r.Selection)
	case routes.Freeze:
		return accept.Freeze(p.env, r.Selection)
	case routes.Triage:
		return show(p, triage.New, r)
	case routes.Findings:
		return show(p, findings.New, r)
	case routes.History:
		return show(p, history.New, r)
	case routes.Compare:
		return show(p, compare.New, r)
	case routes.LabelTurn:
		return label.InPlace(p.env, r)
	case routes.Modes:
		return show(p, modes.New, r)
	case routes.AddCheck:
		return addcheck.Ask(p.env, r)
	case routes.TryCheck:
		return show(p, addcheck.New, r)
	case routes.Review:
		return label.Review(p.env, r.Session)
	case routes.Queue:
		if r.Name == "" {
			return show(p, label.NewQueues, r)
		}
		return show(p, label.New, r)
	case routes.Calibrate:
		return show(p, calibrate.New, r)
	}
	return p.Fail(fmt.Errorf("nothing shows %T", route))
}

// show puts a new screen on the stack.
func show[R routes.Route, S screen.Screen](from *page, build func(screen.Env, R) S, route R) tea.Cmd {
	return from.root.push(func(env screen.Env) screen.Screen { return build(env, route) })
}

func (m *Model) toggleHelp() tea.Cmd {
	top := m.top()
	if _, open := top.screen.(*help.Screen); open {
		return top.Back()
	}
	return m.push(func(env screen.Env) screen.Screen { return help.New(env, top.screen.Hints()) })
}
