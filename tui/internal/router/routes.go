package router

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"audition/tui/internal/help"
	"audition/tui/internal/inspect"
	"audition/tui/internal/scoreboard"
	"audition/tui/internal/screen"
	"audition/tui/internal/session"
)

// Open shows the screen that a route names, or the dialog over the page that asked.
func (p *page) Open(route screen.Route) tea.Cmd {
	switch r := route.(type) {
	case screen.Session:
		return show(p, session.New, p.root.withRun(r))
	case screen.Scoreboard:
		return show(p, scoreboard.New, r)
	case screen.Inspect:
		return show(p, inspect.New, r)
	}
	return p.Fail(fmt.Errorf("nothing shows %T", route))
}

// show puts a new screen on the stack.
func show[R screen.Route, S screen.Screen](from *page, build func(screen.Env, R) S, route R) tea.Cmd {
	return from.root.push(func(env screen.Env) screen.Screen { return build(env, route) })
}

func (m *Model) toggleHelp() tea.Cmd {
	top := m.top()
	if _, open := top.screen.(*help.Screen); open {
		return top.Back()
	}
	return m.push(func(env screen.Env) screen.Screen { return help.New(env, top.screen.Help()) })
}
