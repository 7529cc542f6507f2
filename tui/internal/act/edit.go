package act

import (
	"fmt"
	"os/exec"
	"path/filepath"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/dialog"
	"audition/tui/internal/screen"
)

// Editing takes the user to their editor, and back to files that have been read again.
type Editing struct {
	Env screen.Env
	// Reload reads the files, in the background. Then takes over what it gives.
	Reload func() (*app.Reloaded, error)
	Then   func(*app.Reloaded) tea.Cmd
}

// Offer asks which place to edit, unless there is only one.
func (e Editing) Offer(places []app.Place) tea.Cmd {
	switch len(places) {
	case 0:
		return e.Env.Notify("No file on this machine holds this turn or its target. For a model, give chat --system FILE.")
	case 1:
		return e.edit(places[0].Position)
	}
	options := make([]dialog.Option, len(places))
	for i, place := range places {
		short := eval.Position{File: filepath.Base(place.File), Line: place.Line}
		options[i] = dialog.Option{Label: place.What, Note: short.String()}
	}
	return e.Env.Ask(dialog.Pick("Edit, then retry", options, func(i int) tea.Cmd { return e.edit(places[i].Position) }))
}

func (e Editing) edit(at eval.Position) tea.Cmd {
	return screen.TryAndWait(e.Env, "Opening your editor", func() (*exec.Cmd, error) { return app.Editor(at) }, func(editor *exec.Cmd) tea.Cmd {
		return e.Env.Exec(editor, func(err error) tea.Cmd {
			if err != nil {
				return e.Env.Fail(fmt.Errorf("nothing was sent again, as the editor failed: %w; VISUAL or EDITOR chooses the editor", err))
			}
			return screen.Wait(e.Env, Rereading, e.Reload, func(files *app.Reloaded, err error) tea.Cmd {
				if err == nil {
					return e.Then(files)
				}
				text := err.Error() + "\n\nNothing was sent, and your edit is kept. Edit the file again?"
				return e.Env.Ask(dialog.Confirm("The files cannot be read", dialog.Text(text), func() tea.Cmd { return e.edit(at) }))
			})
		})
	})
}

// Rereading is what the footer says meanwhile.
const Rereading = "Reading the files again"

// editAndRetry ends on the step screen, where the new reply stands beside the stored one.
func editAndRetry(env screen.Env, at routes.Selection) tea.Cmd {
	return dialog.Trusted(env, at.Session, func() (*app.StoredTurn, error) {
		return env.App.TurnToEdit(at.Session, at.Conversation.Key, at.Turn)
	}, func(turn *app.StoredTurn) tea.Cmd {
		return Editing{
			Env:    env,
			Reload: func() (*app.Reloaded, error) { return env.App.Reload(env.Ctx, &turn.Suite, turn.Script) },
			Then: func(files *app.Reloaded) tea.Cmd {
				return env.Open(routes.Step{From: at, Engine: files.Engine, Script: files.Script.ID, Retry: true})
			},
		}.Offer(turn.Places)
	})
}
