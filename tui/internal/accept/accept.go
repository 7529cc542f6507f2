// Package accept holds the dialogs that change script files: each shows the change, and asks first.
package accept

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/routes"
	"audition/tui/internal/dialog"
	"audition/tui/internal/screen"
)

// Reply is a reply that may become the reference of a script's turn.
type Reply struct {
	Script eval.Script
	// Turn counts from 1, in the script.
	Turn   int
	Target string
	Reply  eval.Reply
	// Caution is shown with the change.
	Caution string
	// Accepted, if set, is given the script as it is once the change is written.
	Accepted func(eval.Script)
}

// Stored offers to accept the reply of a stored turn, which must have one.
func Stored(env screen.Env, at routes.Selection) tea.Cmd {
	return withScript(env, at, func(script eval.Script) tea.Cmd {
		return Ask(env, Reply{Script: script, Turn: at.Turn, Target: at.Conversation.Target, Reply: at.Conversation.Turns[at.Turn-1].Reply})
	})
}

// withScript reads the selected script, once the user trusts the session that says which file it is in.
func withScript(env screen.Env, at routes.Selection, then func(eval.Script) tea.Cmd) tea.Cmd {
	return dialog.Trusted(env, at.Session, func() (eval.Script, error) { return env.App.ScriptToEdit(at.Session, at.Conversation.Script) }, then)
}

// choice is a part of a reply to accept.
type choice struct {
	label    string
	text     *string
	metadata eval.Object
}

// Ask offers to accept a reply, its metadata or both.
func Ask(env screen.Env, r Reply) tea.Cmd {
	choices := r.choices()
	if len(choices) == 1 {
		return r.propose(env, choices[0])
	}
	options := make([]dialog.Option, len(choices))
	for i, c := range choices {
		options[i].Label = c.label
	}
	return env.Ask(dialog.Pick(r.title(), options, func(i int) tea.Cmd { return r.propose(env, choices[i]) }))
}

func (r Reply) title() string {
	return fmt.Sprintf("Accept turn %d of %s from %s", r.Turn, r.Script.ID, r.Target)
}

func (r Reply) choices() []choice {
	var expected eval.Object
	if r.Turn <= len(r.Script.Interactions) {
		expected = r.Script.Interactions[r.Turn-1].ReferenceMetadata
	}
	reply := choice{label: "The reply", text: &r.Reply.Text}
	if len(expected)+len(r.Reply.Metadata) == 0 {
		return []choice{reply}
	}
	all, known := eval.Object{}, eval.Object{}
	maps.Copy(all, r.Reply.Metadata)
	for field := range expected {
		if value, present := all[field]; present {
			known[field] = value
		}
	}
	choices := []choice{{"The reply and its metadata", reply.text, all}, reply, {"The metadata", nil, all}}
	if len(expected) > 0 && len(known) < len(all) {
		choices = append(choices, choice{"The metadata, without fields that the reference lacks", nil, known})
	}
	return choices
}

// calls go with the reply. Having made none is written only over a reference that there is.
func (r Reply) calls(c choice) *[]eval.ExpectedCall {
	expected := r.Turn <= len(r.Script.Interactions) && r.Script.Interactions[r.Turn-1].ReferenceToolCalls != nil
	if c.text == nil || (len(r.Reply.ToolCalls) == 0 && !expected) {
		return nil
	}
	return r.Reply.CallsAsReference()
}

func (r Reply) propose(env screen.Env, c choice) tea.Cmd {
	return screen.Try(env, func() (suite.Edit, error) {
		return env.App.ProposeAccept(r.Script, r.Turn, c.text, c.metadata, r.calls(c))
	}, func(edit suite.Edit) tea.Cmd {
		if edit.Diff() == "" {
			return env.Notify("That is already the reference.")
		}
		if r.Caution != "" {
			edit.Warnings = append(edit.Warnings, r.Caution)
		}
		return env.Ask(confirm(env, r.title()+"?", edit, func() tea.Cmd {
			if r.Accepted != nil {
				r.Accepted(r.with(c))
			}
			return env.Notify(fmt.Sprintf("Accepted into %s. The scores shown are from before.", env.App.ShortPath(edit.File)))
		}))
	})
}

func (r Reply) with(c choice) eval.Script {
	r.Script.Interactions = slices.Clone(r.Script.Interactions)
	turn := &r.Script.Interactions[r.Turn-1]
	turn.ReferenceToolCalls = cmp.Or(r.calls(c), turn.ReferenceToolCalls)
	if turn.ReferenceReply = cmp.Or(c.text, turn.ReferenceReply); c.metadata != nil {
		turn.ReferenceMetadata = c.metadata
	}
	return r.Script
}
