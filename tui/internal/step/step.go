// Package step is the screen for chatting with targets, and for playing a script a turn at a time. Both fork and retry.
package step

import (
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// toTheEnd is more turns than any conversation has.
const toTheEnd = 1 << 29

// Screen shows conversations in play, side by side. Once started, it has at least one lane that is live.
type Screen struct {
	env            screen.Env
	route          routes.Step
	engine         *engine.Engine
	script         eval.Script
	lanes          []*lane
	forks, retries int
	view           transcript.View
	changed        chan struct{}

	input     input
	inputArea widget.Rect
	typing    bool
	// rewording is the branch whose next message the input stands for, or nil.
	rewording *branch
	// saved holds the conversations that have been saved as scripts.
	saved [][]app.Move
	// readAt is when the suite was read, and changedFile one of its files that is newer.
	readAt      time.Time
	changedFile string
}

// Open goes to the step screen. For a stored session it first prepares an engine, which may need the user's trust.
func Open(env screen.Env, route routes.Step) tea.Cmd {
	return act.WithEngine(env, route.From.Session, func(e *engine.Engine) routes.Route {
		route.Engine, route.Script = e, route.From.Conversation.Script
		return route
	})
}

// New returns the screen for a route that has an engine, which it closes.
func New(env screen.Env, route routes.Step) *Screen {
	return &Screen{env: env, route: route, engine: route.Engine, changed: make(chan struct{}, 1), readAt: time.Now(), typing: route.Chat != nil}
}

func (s *Screen) Init() tea.Cmd {
	suite := s.engine.Suite()
	script := suite.Script(s.route.Script)
	switch {
	case s.route.Chat != nil:
		s.view.Unfolded = true
		script = new(app.ChatScript(suite, ""))
	case s.route.Turns != nil:
		script = s.route.Turns
	case s.route.Script == "" && len(suite.Scripts) > 0:
		script = &suite.Scripts[0]
	case script == nil:
		return s.env.Fail(fmt.Errorf("the suite has no script %q", s.route.Script))
	}
	from := s.route.From
	if from.Conversation.Script == "" {
		return tea.Batch(s.awaitChange(), s.start(*script, s.route.Targets), s.checkStoredFiles())
	}
	s.script, s.lanes = *script, []*lane{storedLane(script, from.Conversation)}
	if s.route.Retry {
		return tea.Batch(s.awaitChange(), s.resend(s.lanes[:1:1], from.Turn, from.Conversation.Target))
	}
	return tea.Batch(s.awaitChange(), s.fork(s.lanes[0], from.Turn), s.checkStoredFiles())
}

// Close releases the engine.
func (s *Screen) Close() { s.env.App.CloseEngineLater(s.engine) }

func (s *Screen) chatting() bool { return app.IsChat(&s.script) }

// ready is false if no conversation could be started, and between the old files and the new.
func (s *Screen) ready() bool { return slices.ContainsFunc(s.lanes, inPlay) }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	key, isKey := msg.(tea.KeyMsg)
	if mouse, ok := msg.(tea.MouseMsg); ok && mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress {
		s.typing = s.inputArea.Holds(msg)
	}
	switch s.typing = s.typing || key.Paste; {
	case isKey && s.Typing():
		return s.typed(key)
	case keys.OtherScript.Is(msg):
		return s.askScript()
	case len(s.lanes) == 0:
	case keys.EditAndRetry.Is(msg):
		return s.editAndRetry()
	case keys.Retry.Is(msg):
		return s.retry()
	case keys.SaveScript.Is(msg):
		return s.save()
	case keys.Copy.Is(msg), keys.CopyMarkdown.Is(msg):
		return act.Copy(s.env, msg, &s.lanes[s.view.Column].conversation, s.turnToRetry())
	case !s.ready():
		s.view.Update(msg)
	case keys.NextTurn.Is(msg):
		return s.send()
	case keys.RunOn.Is(msg):
		return s.ask(toTheEnd, false)
	case keys.ToFailure.Is(msg):
		return s.ask(toTheEnd, true)
	case keys.EditMessage.Is(msg):
		return s.reword()
	case keys.TypeMessage.Is(msg):
		s.typing = true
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
	default:
		s.view.Update(msg)
	}
	return nil
}

// Escape leaves the input, and stops continued play, before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	if s.rewording != nil {
		s.input.take() // the history keeps it
	}
	if s.Typing() || s.rewording != nil {
		s.typing, s.rewording = false, nil
		return nil, true
	}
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
		return []keys.Binding{keys.EditAndRetry, keys.Retry, keys.OtherScript, keys.Back}
	case s.typing:
		return []keys.Binding{keys.NextTurn, keys.NewLine, keys.Earlier, keys.TypeMessage.As("edit, retry, save, copy…")}
	case s.current().wanted > 0:
		return []keys.Binding{keys.Back.As("stop"), keys.InspectTurn, keys.Fork}
	case s.live().next == nil:
		return []keys.Binding{keys.TypeMessage, keys.EditAndRetry, keys.Retry, keys.Back, keys.Fork, keys.Diff, keys.Copy, keys.CloseColumn}
	}
	return []keys.Binding{
		keys.NextTurn, keys.RunOn, keys.EditAndRetry, keys.TypeMessage, keys.ToFailure, keys.EditMessage, keys.Retry, keys.Fork, keys.Diff, keys.CloseColumn, keys.Back,
	}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Stepping, keys.Typing} }
