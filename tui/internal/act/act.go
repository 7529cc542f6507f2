// Package act does what several screens do with a stored session: mark it, rerun it, and act on a selected turn.
package act

import (
	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
)

// On does what a key of keys.Acting asks, or nothing. The conversation may lack its traces.
func On(env screen.Env, msg tea.Msg, at routes.Selection) tea.Cmd {
	c, turn := &at.Conversation, at.Turn
	if turn == eval.WholeConversation || turn > len(c.Turns) { // another column may be longer
		turn, at.Turn = eval.WholeConversation, max(len(c.Turns), 1)
	}
	answered := turn != eval.WholeConversation && c.Turns[turn-1].Answered
	switch {
	case keys.Copy.Is(msg), keys.CopyMarkdown.Is(msg):
		return Copy(env, msg, c, at.Turn)
	case keys.EditAndRetry.Is(msg):
		at.Turn = turn
		return editAndRetry(env, at)
	case keys.Rerun.Is(msg):
		return Rerun(env, at.Session, c.Script)
	case keys.StepHere.Is(msg):
		return env.Open(routes.Step{From: at})
	case keys.InspectTurn.Is(msg):
		return inspect(env, at.Session, c.Key, turn)
	case keys.Freeze.Is(msg):
		return env.Open(routes.Freeze{Selection: at})
	case keys.Minimize.Is(msg) && c.Status != eval.Failed:
		return env.Notify("Only a failed conversation can be minimized.")
	case keys.Minimize.Is(msg):
		return env.Open(routes.Minimize{Session: at.Session, Key: c.Key})
	case keys.Label.Is(msg), RemarkOf(msg) != "", keys.AddCheck.Is(msg):
		at.Turn = turn
		if !answered {
			at.Turn = eval.WholeConversation
		}
		if keys.AddCheck.Is(msg) {
			return env.Open(routes.AddCheck{Selection: at})
		}
		return env.Open(routes.LabelTurn{Selection: at, Remark: RemarkOf(msg)})
	case keys.Accept.Is(msg) && !answered:
		return env.Notify("There is no reply here. Select a turn that has one.")
	case keys.Accept.Is(msg):
		return env.Open(routes.Accept{Selection: at})
	}
	return nil
}

// RemarkOf gives the part of a label that a key asks for, if any.
func RemarkOf(msg tea.Msg) routes.Remark {
	switch {
	case keys.Note.Is(msg):
		return routes.Note
	case keys.Category.Is(msg):
		return routes.Category
	}
	return ""
}

// Write changes a label or a known failure in the background, then tells every screen, and the user.
func Write(env screen.Env, write func() error, done string) tea.Cmd {
	return screen.TryAndWait(env, "Saving", func() (string, error) { return done, write() }, func(done string) tea.Cmd {
		return tea.Batch(env.Changed(), env.Notify(done))
	})
}

func inspect(env screen.Env, session *store.Session, key eval.Key, turn int) tea.Cmd {
	return screen.Try(env, func() (eval.Conversation, error) { return session.Conversation(key) }, func(c eval.Conversation) tea.Cmd {
		if turn > len(c.Turns) { // a resume has started it again
			turn = eval.WholeConversation
		}
		return env.Open(routes.Inspect{Conversation: c, Turn: turn})
	})
}

// WithEngine prepares an engine for a session, which may need the user's trust, and opens the screen that will close it.
func WithEngine(env screen.Env, session *store.Session, route func(*engine.Engine) routes.Route) tea.Cmd {
	return dialog.Trusted(env, session, func() (*engine.Engine, error) { return env.App.Engine(session) },
		func(e *engine.Engine) tea.Cmd { return env.Open(route(e)) })
}
