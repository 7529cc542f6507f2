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
	"audition/internal/app"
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
	// Played is the turn with its reply and its scores.
	Played eval.Turn
	// Caution is shown with the change.
	Caution string
	// Accepted, if set, is given the script as it is once the change is written.
	Accepted func(eval.Script)
}

// Stored offers to accept the reply of a stored turn, which must have one.
func Stored(env screen.Env, at routes.Selection) tea.Cmd {
	return withScript(env, at, func(script eval.Script) tea.Cmd {
		return Ask(env, Reply{Script: script, Turn: at.Turn, Target: at.Conversation.Target, Played: at.Conversation.Turns[at.Turn-1]})
	})
}

// withScript reads the selected script, once the user trusts the session that says which file it is in.
func withScript(env screen.Env, at routes.Selection, then func(eval.Script) tea.Cmd) tea.Cmd {
	return dialog.Trusted(env, at.Session, func() (eval.Script, error) { return env.App.ScriptToEdit(at.Session, at.Conversation.Script) }, then)
}

// choice is a part of a reply to accept.
type choice struct {
	label string
	app.References
}

// Ask offers to accept what failed. Where the reply has metadata, it also offers more than that.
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
	var asked eval.Interaction
	if r.Turn <= len(r.Script.Interactions) {
		asked = r.Script.Interactions[r.Turn-1]
	}
	reply := app.References{Text: &r.Played.Text}
	isUnchecked := asked.ReferenceReply == nil && asked.ReferenceToolCalls == nil
	if isUnchecked && len(r.Played.ToolCalls) > 0 {
		reply.Calls = r.Played.CallsAsReference()
	}
	var choices []choice
	if changed, found := app.WhatFailed(asked, &r.Played); found {
		choices = append(choices, choice{"Only what failed", changed})
	}
	if len(asked.ReferenceMetadata)+len(r.Played.Metadata) == 0 {
		return append(choices, choice{"The reply", reply})[:1]
	}
	all := eval.Object{}
	maps.Copy(all, r.Played.Metadata)
	return append(choices,
		choice{"The reply and its metadata", app.References{Text: reply.Text, Metadata: all, Calls: reply.Calls}},
		choice{"The reply", reply},
		choice{"The metadata", app.References{Metadata: all}},
	)
}

func (r Reply) propose(env screen.Env, c choice) tea.Cmd {
	return screen.Try(env, func() (suite.Edit, error) {
		return env.App.ProposeAccept(r.Script, r.Turn, c.Text, c.Metadata, c.Calls)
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
	turn.ReferenceToolCalls = cmp.Or(c.Calls, turn.ReferenceToolCalls)
	turn.ReferenceReply = cmp.Or(c.Text, turn.ReferenceReply)
	if c.Metadata != nil {
		turn.ReferenceMetadata = c.Metadata
	}
	return r.Script
}
