package triage

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/report"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
)

func (s *Screen) act(msg tea.Msg) tea.Cmd {
	at := routes.Selection{Session: s.stored, Conversation: s.shown, Turn: s.view.Turn()}
	switch {
	case keys.MarkKnown.Is(msg):
		return s.toggleKnown()
	case keys.StopCounting.Is(msg):
		return s.env.Open(routes.StopCounting{Selection: at})
	case keys.Decide.Is(msg):
		return act.Decide(s.env, s.stored)
	case keys.Rerun.Is(msg):
		return act.Rerun(s.env, s.stored, scriptsOf(new(s.scope()))...)
	case keys.RerunFailures.Is(msg):
		return s.rerunAll()
	case keys.Open.Is(msg):
		return s.env.Open(routes.Session{Session: s.stored, At: at.Conversation.Key, Turn: &at.Turn})
	}
	return act.On(s.env, msg, at)
}

// scope is what marking and rerunning apply to: the whole group, until the user goes into it.
func (s *Screen) scope() report.Group {
	group := *s.group()
	if s.focus != causesPane {
		group.Conversations = []report.Failure{*s.failure()}
	}
	return group
}

func (s *Screen) known() bool {
	return !slices.ContainsFunc(s.scope().Conversations, func(f report.Failure) bool { return !f.Known })
}

func (s *Screen) toggleKnown() tea.Cmd {
	if s.causes.Cursor >= s.data.failures {
		return s.env.Notify("An error says nothing about the bot, so it cannot be a known failure. Mend its cause and rerun.")
	}
	group, suite := s.scope(), s.data.Session.Name
	if s.known() {
		return act.Write(s.env, func() error { return s.env.App.UnmarkKnown(suite, group) }, "No longer marked as known.")
	}
	about := "A note, such as a ticket. The mark carries into later sessions of " + suite + ", for these scripts and this cause only."
	return s.env.Ask(dialog.Prompt("Known: "+group.Cause, about, group.Note, func(note string) tea.Cmd {
		return act.Write(s.env, func() error { return s.env.App.MarkKnown(suite, strings.TrimSpace(note), group) }, "Marked as known.")
	}))
}

func scriptsOf(group *report.Group) []string {
	scripts := make([]string, len(group.Conversations))
	for i, f := range group.Conversations {
		scripts[i] = f.Script
	}
	return slices.Compact(scripts)
}
