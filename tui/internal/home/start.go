package home

import (
	"cmp"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/screen"
)

// run plays the folder's suite or, where there is none, the files of the selected session.
func (s *Screen) run() tea.Cmd {
	if !s.hasSuite && len(s.listings) > 0 {
		return s.find(s.listings[s.list.Cursor].Path, func(session *store.Session) tea.Cmd { return act.Rerun(s.env, session) })
	}
	return screen.TryAndWait(s.env, "Reading the suite", func() (*app.Run, error) { return s.env.App.RunSuite(s.env.Ctx) },
		func(run *app.Run) tea.Cmd { return s.openRun(run) })
}

// chat talks to the suite's targets, or asks whom to talk to.
func (s *Screen) chat() tea.Cmd {
	open := func(with string) tea.Cmd {
		chat := &app.Chat{With: strings.Fields(with)}
		return screen.TryAndWait(s.env, "Getting ready", func() (*engine.Engine, error) { return s.env.App.OpenChat(s.env.Ctx, chat) },
			func(e *engine.Engine) tea.Cmd { return s.env.Open(routes.Step{Engine: e, Chat: chat}) })
	}
	if s.hasSuite {
		return open("")
	}
	return s.env.Ask(dialog.Prompt("Chat with whom?", "Suite files, URLs, or models such as openai/gpt-5.4-mini, with spaces between.", "", open))
}

// readLogs asks for logs, and asks again with the problem if they cannot be read.
func (s *Screen) readLogs(typed, problem string) tea.Cmd {
	about := cmp.Or(problem, "A file, a folder or a glob, such as logs/*.jsonl. Nothing is judged and nothing is called.")
	return s.env.Ask(dialog.Prompt("Read which logs?", about, typed, func(path string) tea.Cmd {
		path = strings.TrimSpace(path)
		if path == "" {
			return nil
		}
		read := func() (*store.Session, error) { return s.env.App.Read(s.env.Ctx, []string{path}, app.Choices{}) }
		return screen.Wait(s.env, "Reading the logs", read, func(stored *store.Session, err error) tea.Cmd {
			if err != nil {
				return s.readLogs(path, err.Error())
			}
			return s.env.Open(routes.Session{Session: stored})
		})
	}))
}
