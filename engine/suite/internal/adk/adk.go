// Package adk reads the tests of Google's Agent Development Kit: .test.json and .evalset.json files, in both of their layouts.
package adk

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
)

// Format makes a script of each eval case. The older .test.json is one conversation.
var Format = &read.Format{
	IsFile:  func(n *doc.Node) bool { return n.Has("eval_cases", "evalCases") },
	IsEntry: func(n *doc.Node) bool { return n.Has("query") && n.Has("expected_tool_use") || isOlderCase(n) },
	IsNamed: func(name string, n *doc.Node) bool {
		isOtherKey := func(field *doc.Node) bool { return field.Key != "query" && field.Key != "reference" }
		return strings.HasSuffix(name, ".test.json") && n.Has("query") && !slices.ContainsFunc(n.Children(), isOtherKey)
	},
	Scripts: func(f *read.File, _ read.KeyPolicy) []eval.Script { return file{f}.scripts() },
}

type file struct{ *read.File }

func isOlderCase(n *doc.Node) bool {
	turns := n.Get("data").Items()
	return n.Has("name") && len(turns) > 0 && turns[0].Has("query")
}

func (f file) scripts() (scripts []eval.Script) {
	cases := cmp.Or(f.Root.Get("eval_cases", "evalCases"), f.Root).Items()
	if len(cases) == 0 {
		f.FailAt(f.Root, "has no eval cases; add at least one")
		return nil
	}
	if cases[0].Has("query") {
		name, _, _ := strings.Cut(filepath.Base(f.Path), ".")
		return []eval.Script{{ID: name, Interactions: f.olderTurns(cases), Source: eval.Source{Position: f.At(f.Root)}}}
	}
	for _, n := range cases {
		scripts = append(scripts, f.evalCase(n))
	}
	return scripts
}

func (f file) evalCase(n *doc.Node) eval.Script {
	script := eval.Script{ID: f.Text(n.Get("eval_id", "evalId", "name")), Source: eval.Source{Position: f.At(n)}}
	script.Interactions = f.olderTurns(n.Get("data").Items())
	for _, invocation := range n.Get("conversation").Items() {
		script.Interactions = append(script.Interactions, f.turn(invocation))
	}
	if scenario := n.Get("conversation_scenario", "conversationScenario"); scenario != nil && len(script.Interactions) == 0 {
		script.Interactions = []eval.Interaction{{UserMessage: f.Text(scenario.Get("starting_prompt", "startingPrompt"))}}
		script.Simulate = &eval.Simulation{Goal: f.Text(scenario.Get("conversation_plan", "conversationPlan"))}
	}
	if len(script.Interactions) == 0 {
		f.FailAt(n, "this eval case has no conversation; add one, or remove the case")
	}
	if state := n.Get("session_input", "sessionInput", "initial_session").Get("state"); !state.Blank() {
		f.WarnOnceAt(state, "the session's state is not sent; create the session with it in the target's setup")
	}
	return script
}

func (f file) olderTurns(items []*doc.Node) (turns []eval.Interaction) {
	for _, n := range items {
		turn := eval.Interaction{UserMessage: f.Text(f.Require(n, "query", `"Hello"`))}
		if reference := n.Get("reference"); !reference.Blank() {
			turn.ReferenceReply = native.OptionalText(reference)
		}
		if uses := n.Get("expected_tool_use"); uses != nil {
			turn.ReferenceToolCalls = f.calls(uses.Items())
		}
		turns = append(turns, turn)
	}
	return turns
}

func (f file) turn(n *doc.Node) eval.Interaction {
	turn := eval.Interaction{UserMessage: f.text(n.Get("user_content", "userContent"))}
	if turn.UserMessage == "" {
		f.FailAt(n, "this turn has no text in user_content; write the user's message there")
	}
	if reference := f.text(n.Get("final_response", "finalResponse")); reference != "" {
		turn.ReferenceReply = &reference
	}
	if between := n.Get("intermediate_data", "intermediateData"); between != nil {
		uses := between.Get("tool_uses", "toolUses").Items()
		for _, event := range between.Get("invocation_events", "invocationEvents").Items() {
			for _, part := range event.Get("content").Get("parts").Items() {
				if call := part.Get("function_call", "functionCall"); call != nil {
					uses = append(uses, call)
				}
			}
		}
		turn.ReferenceToolCalls = f.calls(uses)
	}
	return turn
}

func (f file) text(content *doc.Node) string {
	said := message.Message{Parts: message.Parts(gjson.ParseBytes(content.Get("parts").JSON()))}
	for _, part := range said.Parts {
		if part.Unread != "" {
			f.WarnOnceAt(content, "left out a part of the type %s", part.Unread)
		}
	}
	return said.Text()
}

func (f file) calls(uses []*doc.Node) *[]eval.ExpectedCall {
	calls := []eval.ExpectedCall{}
	for _, use := range uses {
		call := message.Call(gjson.ParseBytes(use.JSON()))
		if call.Name == "" {
			f.FailAt(use, "this tool use has no name; give it the tool's")
		}
		if _, isAnswer := message.FinalAnswer(&call); !isAnswer {
			calls = append(calls, eval.ExpectedCall{Tool: call.Name, Arguments: f.Object(use.Get(message.ArgumentKeys...))})
		}
	}
	return &calls
}
