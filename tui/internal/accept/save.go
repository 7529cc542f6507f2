package accept

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
)

// Freeze offers to save a stored conversation as a script: imported if it was recorded, and else frozen.
func Freeze(env screen.Env, at routes.Selection) tea.Cmd {
	var near eval.Source
	return dialog.Trusted(env, at.Session, func() (script eval.Script, err error) {
		script, near, err = env.App.ScriptFromConversation(at.Session, at.Conversation)
		return script, err
	}, func(script eval.Script) tea.Cmd { return Save(env, near, script) })
}

// Labelled offers to save labelled replies as regression scripts. load runs in the background.
func Labelled(env screen.Env, load func() ([]store.Item, error)) tea.Cmd {
	return screen.Try(env, func() (*app.LabelledScripts, error) {
		items, err := load()
		return env.App.ScriptsFromLabels(items), err
	}, func(made *app.LabelledScripts) tea.Cmd {
		if len(made.Scripts) == 0 {
			return env.Notify("There is nothing to save yet: label some replies first.")
		}
		return Save(env, made.Near, made.Scripts...)
	})
}

// Save offers to add scripts to the file that another came from, or to any that the user names.
// near must come from a trusted session.
func Save(env screen.Env, near eval.Source, scripts ...eval.Script) tea.Cmd {
	return SaveThen(env, func() {}, near, scripts...)
}

// SaveThen is Save, and calls saved once the file is written.
func SaveThen(env screen.Env, saved func(), near eval.Source, scripts ...eval.Script) tea.Cmd {
	if len(scripts) == 0 || len(scripts[0].Interactions) == 0 {
		return env.Notify("There is nothing to save yet: no turn has been played.")
	}
	s := saving{env: env, scripts: scripts, saved: saved}
	return screen.Do(func() (suite.Edit, error) { return env.App.ProposeScriptsNear(near, scripts...) },
		func(edit suite.Edit, err error) tea.Cmd { return s.show(app.SpareScriptFile, edit, err) })
}

// SaveChat is SaveThen for a chat whose targets are saved with it.
func SaveChat(env screen.Env, saved func(), chat *app.Chat, script eval.Script) tea.Cmd {
	return saving{env: env, scripts: []eval.Script{script}, chat: chat, saved: saved}.propose(app.SpareChatFile)
}

// saving is the dialog that shows new scripts, with keys to change their file and id.
type saving struct {
	screen.Dialog
	env     screen.Env
	scripts []eval.Script
	chat    *app.Chat
	edit    suite.Edit
	saved   func()
}

func (s saving) propose(file string) tea.Cmd {
	return screen.Do(func() (suite.Edit, error) {
		if s.chat != nil {
			return s.env.App.ProposeChat(file, s.chat, s.scripts[0])
		}
		return s.env.App.ProposeScripts(file, s.scripts...)
	}, func(edit suite.Edit, err error) tea.Cmd { return s.show(file, edit, err) })
}

func (s saving) show(file string, edit suite.Edit, err error) tea.Cmd {
	if err != nil {
		return s.askFile(file, err.Error())
	}
	what := edit.Script
	if len(s.scripts) > 1 {
		what = plain.Count(len(s.scripts), "script")
	}
	s.edit = edit
	s.Dialog = confirm(s.env, "Save "+what+"?", edit, func() tea.Cmd {
		s.saved()
		return s.env.Notify(fmt.Sprintf("Saved %s in %s.", what, s.env.App.ShortPath(edit.File)))
	})
	return s.env.Ask(s)
}

func (s saving) askFile(file, about string) tea.Cmd {
	return s.env.Ask(dialog.Prompt("Save to which file?", about, file, func(file string) tea.Cmd { return s.propose(strings.TrimSpace(file)) }))
}

func (s saving) askID() tea.Cmd {
	return s.env.Ask(dialog.Prompt("The new script's id", "", s.edit.Script, func(id string) tea.Cmd {
		s.scripts = slices.Clone(s.scripts)
		s.scripts[0].ID = strings.TrimSpace(id)
		return s.propose(s.env.App.ShortPath(s.edit.File))
	}))
}

func (s saving) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	switch {
	case keys.OtherFile.Is(msg):
		return true, func() tea.Cmd {
			return s.askFile(s.env.App.ShortPath(s.edit.File), "A script file or a suite to add to, or a new .yaml or .json file.")
		}
	case keys.OtherID.Is(msg) && len(s.scripts) == 1:
		return true, s.askID
	}
	return s.Dialog.Update(msg)
}

func (s saving) Hints() []keys.Binding {
	hints := append(s.Dialog.Hints(), keys.OtherFile.As("other file"))
	if len(s.scripts) == 1 {
		hints = append(hints, keys.OtherID.As("other id"))
	}
	return hints
}
