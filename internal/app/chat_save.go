package app

import (
	"path/filepath"

	"audition/engine/eval"
	"audition/engine/suite"
)

// SpareChatFile takes a chat with targets that no file has.
const SpareChatFile = "saved-chat.yaml"

// HasOwnTargets reports whether all that the chat talks to was named without a file, and so must be saved with it.
func (c *Chat) HasOwnTargets() bool { return c != nil && len(c.own) > 0 }

// ProposeChat makes the edit that saves a chat in a file, named as by ShortPath. A new file gets the chat's own targets.
func (a *App) ProposeChat(file string, chat *Chat, script eval.Script) (suite.Edit, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(a.projectDir(), file)
	}
	return suite.AddChat(file, chat.own, script)
}

// SaveChat adds a chat to a file, which it makes if need be.
func (a *App) SaveChat(file string, chat *Chat, script eval.Script) error {
	edit, err := suite.AddChat(file, chat.own, script)
	if err != nil {
		return err
	}
	return a.saveEdit(edit)
}

// withPromptsInline spells out each prompt, so that a saved chat runs from any folder as it was held.
func withPromptsInline(targets []eval.Object, loaded *eval.Suite) []eval.Object {
	for i, target := range targets {
		if target["system_file"] != nil {
			delete(target, "system_file")
			target["system"] = loaded.Targets[i].Chat.System
		}
	}
	return targets
}
