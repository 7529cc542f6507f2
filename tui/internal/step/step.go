// Package step is the screen that plays a script a turn at a time, and forks it.
package step

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/tui/internal/act"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/transcript"
)

// toTheEnd is more turns than any conversation has.
const toTheEnd = 1 << 29

// Screen shows conversations in play, side by side. Once started, it has at least one lane that is live.
type Screen struct {
	env     screen.Env
	route   screen.Step
	engine  *engine.Engine
	script  eval.Script
	lanes   []*lane
	forks   int
	view    transcript.View
	changed chan struct{}
}

// Open goes to the step screen. For a stored session it first prepares an engine, which may need the user's trust.
func Open(env screen.Env, route screen.Step) tea.Cmd {
	return act.WithEngine(env, route.From.Session, func(e *engine.Engine) screen.Route {
		route.Engine, route.Script = e, route.From.Conversation.Script
		return route
	})
}

// New returns the screen for a route that has an engine, which it closes.
func New(env screen.Env, route screen.Step) *Screen {
	return &Screen{env: env, route: route, engine: route.Engine, changed: make(chan struct{}, 1)}
}

func (s *Screen) Init() tea.Cmd {
	suite := s.engine.Suite()
	script := suite.Script(s.route.Script)
	switch {
	case s.route.Turns != nil:
		script = s.route.Turns
	case s.route.Script == "" && len(suite.Scripts) > 0:
		script = &suite.Scripts[0]
	case script == nil:
		return s.env.Fail(fmt.Errorf("the suite has no script %q", s.route.Script))
	}
	from := s.route.From
	if from.Conversation.Script == "" {
		return tea.Batch(s.awaitChange(), s.start(*script, s.route.Targets))
	}
	s.script, s.lanes = *script, []*lane{storedLane(script, from.Conversation)}
	return tea.Batch(s.awaitChange(), s.fork(s.lanes[0], from.Turn))
}

// Close releases the engine.
func (s *Screen) Close() { s.engine.Close() }

// ready is false only if no conversation could be started.
func (s *Screen) ready() bool { return len(s.lanes) > 0 && s.lanes[len(s.lanes)-1].stepper != nil }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case keys.OtherScript.Is(msg):
		return s.askScript()
	case !s.ready():
	case keys.NextTurn.Is(msg):
		return s.ask(1, false)
	case keys.RunOn.Is(msg):
		return s.ask(toTheEnd, false)
	case keys.ToFailure.Is(msg):
		return s.ask(toTheEnd, true)
	case keys.EditMessage.Is(msg):
		return s.edit()
	case keys.TypeMessage.Is(msg):
		return s.compose()
	case keys.Fork.Is(msg):
		return s.fork(s.lanes[s.view.Column], s.view.Turn())
	case keys.Targets.Is(msg):
		return s.askTargets()
	case keys.CloseColumn.Is(msg):
		return s.closeColumn()
	case keys.InspectTurn.Is(msg):
		return s.inspect()
	case keys.Accept.Is(msg):
		return s.accept()
	case keys.SaveScript.Is(msg):
		return s.save()
	default:
		s.view.Update(msg)
	}
	return nil
}

// Escape stops continued play before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	playing := false
	for _, l := range s.lanes {
		if l.branch != nil && l.branch.wanted > 0 {
			l.branch.wanted, playing = 0, true
		}
	}
	if !playing {
		return nil, false
	}
	return s.env.Notify("Stopping after this turn. Escape again leaves."), true
}

func (s *Screen) Hints() []keys.Binding {
	switch {
	case !s.ready():
		return []keys.Binding{keys.OtherScript, keys.Back}
	case s.current().wanted > 0:
		return []keys.Binding{keys.Back.As("stop"), keys.InspectTurn, keys.Fork}
	case s.live().next == nil && !s.live().busy:
		return []keys.Binding{keys.TypeMessage, keys.Fork, keys.Diff, keys.CloseColumn, keys.Back}
	}
	return []keys.Binding{keys.NextTurn, keys.RunOn, keys.ToFailure, keys.EditMessage, keys.TypeMessage, keys.Fork, keys.Diff, keys.CloseColumn, keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Stepping} }
