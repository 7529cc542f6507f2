// Package addcheck makes a check from a turn or a failure mode, tries it on the stored conversations, and writes it into the suite.
package addcheck

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/screen"
)

// asking is the questions that lead to a check.
type asking struct {
	env     screen.Env
	at      routes.Selection
	setting app.CheckSetting
	// label is what was noted of the turn, and mode the category that the check is to catch.
	label eval.Label
	mode  string
	// scripted means that the turn is one of the script's own, and not a simulated user's.
	scripted bool
}

// Ask asks what must hold and where, then opens the trial.
func Ask(env screen.Env, route routes.AddCheck) tea.Cmd {
	return dialog.Trusted(env, route.Session, func() (*asking, error) {
		a := &asking{env: env, at: route.Selection}
		key := a.at.Conversation.Key
		script, err := env.App.ScriptToEdit(a.at.Session, key.Script)
		if err != nil {
			return nil, err
		}
		labels, err := env.App.LabelList(a.at.Session)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(labels, func(l eval.Label) bool { return l.Key == key && l.Turn == a.at.Turn && !l.Good() }); at >= 0 {
			a.label = labels[at]
		}
		a.mode = cmp.Or(route.Mode, a.label.Category)
		a.scripted = a.at.Turn != eval.WholeConversation && a.at.Turn <= len(script.Interactions)
		a.setting, err = env.App.CheckSetting(a.at.Session, key.Script)
		return a, err
	}, (*asking).kind)
}

func (a *asking) kind() tea.Cmd {
	kinds := []struct {
		label string
		ask   func() tea.Cmd
	}{
		{"must say…", func() tea.Cmd { return a.words("The bot must say", false) }},
		{"must not say…", func() tea.Cmd { return a.words("The bot must not say", true) }},
		{"must call…", func() tea.Cmd { return a.call("The bot must call", nil) }},
		{"must never call…", func() tea.Cmd { return a.call("The bot must never call", new(0)) }},
		{"may call a tool only after another…", a.onlyAfter},
		{"must meet criteria in your own words…", a.criteria},
	}
	options := make([]dialog.Option, len(kinds))
	for i, kind := range kinds {
		options[i].Label = kind.label
	}
	options[len(options)-1].Note = "a model judges"
	title := "Add a check: the bot"
	if a.mode != "" {
		title = "A check for " + a.mode + ": the bot"
	}
	return a.env.Ask(dialog.Pick(title, options, func(i int) tea.Cmd { return kinds[i].ask() }))
}

// turn is the selected one or, for the whole conversation, the last.
func (a *asking) turn() *eval.Turn {
	turns := a.at.Conversation.Turns
	return &turns[cmp.Or(a.at.Turn, len(turns))-1]
}

func (a *asking) text(title, initial string, then func(string) tea.Cmd) tea.Cmd {
	return a.env.Ask(dialog.Remark(title+" (ctrl+u clears)", initial, nil, func(text string) tea.Cmd {
		if strings.TrimSpace(text) == "" {
			return a.env.Notify("Nothing was typed, so no check was added.")
		}
		return then(strings.TrimSpace(text))
	}))
}

func (a *asking) words(title string, negate bool) tea.Cmd {
	said := a.turn().Text
	if reference := a.turn().ReferenceReply; reference != nil && !negate {
		said = *reference
	}
	return a.text(title, firstSentence(said), func(text string) tea.Cmd {
		value, _ := json.Marshal(text) // a string always can be
		return a.scope(eval.CheckSpec{Type: "contains", Value: value, IgnoreCase: true, Negate: negate})
	})
}

func firstSentence(text string) string {
	for _, end := range []string{"\n", ". ", "! ", "? "} {
		text, _, _ = strings.Cut(strings.TrimSpace(text), end)
	}
	return strings.TrimRight(text, ".!?")
}

func (a *asking) call(title string, maxTimes *int) tea.Cmd {
	return a.tool(title, "", func(tool string) tea.Cmd {
		return a.scope(eval.CheckSpec{Type: "tool_call", Tool: tool, MaxTimes: maxTimes})
	})
}

func (a *asking) onlyAfter() tea.Cmd {
	return a.tool("Which tool must wait?", "", func(tool string) tea.Cmd {
		return a.tool(tool+" only after", tool, func(earlier string) tea.Cmd {
			return a.scope(eval.CheckSpec{Type: "tool_call", Tool: tool, MinTimes: new(0), After: earlier})
		})
	})
}

// tool offers this turn's tools, latest first, then the conversation's, then the session's.
func (a *asking) tool(title, except string, then func(string) tea.Cmd) tea.Cmd {
	var options []dialog.Option
	offer := func(name, note string) {
		if name != except && !slices.ContainsFunc(options, func(o dialog.Option) bool { return o.Label == name }) {
			options = append(options, dialog.Option{Label: name, Note: note})
		}
	}
	for _, call := range slices.Backward(a.turn().ToolCalls) {
		offer(call.Name, "in this turn")
	}
	for _, turn := range a.at.Conversation.Turns {
		for _, call := range turn.ToolCalls {
			offer(call.Name, "in this conversation")
		}
	}
	for _, name := range a.setting.Tools {
		offer(name, "")
	}
	return a.env.Ask(dialog.Find(title, append(options, dialog.Option{Label: "another tool…"}), func(i int) tea.Cmd {
		if i == len(options) {
			return a.text(title, "", then)
		}
		return then(options[i].Label)
	}))
}

func (a *asking) criteria() tea.Cmd {
	initial := ""
	if fault := cmp.Or(a.label.Remarks(), a.mode); fault != "" {
		initial = "The assistant does not make this mistake: " + plain.Line(fault)
	}
	return a.text("What does a good bot do?", initial, func(text string) tea.Cmd {
		return a.scope(eval.CheckSpec{Type: "criteria", Criteria: text})
	})
}

func (a *asking) scope(spec eval.CheckSpec) tea.Cmd {
	scopes := []app.Scope{app.ThisScript, app.EveryConversation}
	if a.scripted && spec.After == "" { // the earlier call is usually in another turn
		scopes = slices.Insert(scopes, 0, app.ThisTurn)
	}
	options := make([]dialog.Option, len(scopes))
	for i, scope := range scopes {
		options[i] = dialog.Option{Label: scope.String(), Ticked: a.mode != "" && scope == app.EveryConversation}
	}
	spec.Name = a.mode // by which calibrate knows what to hold it against
	return a.env.Ask(dialog.Pick("Where must it hold?", options, func(i int) tea.Cmd {
		return a.try(app.NewCheck{Spec: spec, Scope: scopes[i], Script: a.at.Conversation.Script, Turn: a.at.Turn, Mode: a.mode})
	}))
}

// try first asks which model may be paid, if the check needs one.
func (a *asking) try(check app.NewCheck) tea.Cmd {
	open := func(judge string) tea.Cmd {
		check.Judge = judge
		return a.env.Open(routes.TryCheck{Session: a.at.Session, Check: check})
	}
	if check.Spec.Criteria == "" {
		return open("")
	}
	calls := a.setting.OfScript
	if check.Scope == app.EveryConversation {
		calls = a.setting.Conversations
	}
	return act.PickModel(a.env, "Trying it costs money. Which model judges?", a.setting.Judges, calls, open)
}
