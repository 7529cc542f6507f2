package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/store"
	"audition/tui/internal/screen"
)

// Resume starts finishing a session, asking for trust if need be, or says why there is nothing to do.
func Resume(env screen.Env, session *store.Session, header eval.Header, started func(*app.Run) tea.Cmd) tea.Cmd {
	summary := header.Summary
	switch {
	case header.Status == eval.Running:
		return env.Notify("This session is still running.")
	case header.Status == eval.Completed && summary.Errored == 0 && summary.Scores.Errored == 0:
		return env.Notify("Nothing in this session is missing or errored.")
	}
	return Trusted(env, session, func() (*app.Run, error) { return env.App.Resume(session) }, started)
}
