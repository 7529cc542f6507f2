package rows

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
)

// This file reads what MT-Bench, OpenAI evals, Ragas and DeepEval put in a row beyond plain columns.

// inputMayBeMessages is false where a list in the input is a document, unless its items have roles.
func (f file) inputMayBeMessages() bool {
	return f.layout.source("input") == "user_input" || f.layout.source("expected") == "ideal" || f.layout.source("id") == "prompt_id"
}

func (f file) expectedMayBeSeveral() bool {
	return slices.Contains([]string{"ideal", "ground_truths"}, f.layout.source("expected")) || f.layout.source("id") == "prompt_id"
}

// expect sets a turn's reference. Of several right answers, the reply must start with one, as under OpenAI evals' Match.
func (f file) expect(turn *eval.Interaction, n *doc.Node) {
	switch {
	case !n.Is(doc.List) || !f.expectedMayBeSeveral():
		turn.ReferenceReply = native.OptionalText(n)
	case len(n.Kids) == 1:
		turn.ReferenceReply = native.OptionalText(&n.Kids[0])
	case len(n.Kids) > 1:
		var answers []string
		for _, answer := range n.Items() {
			if strings.TrimSpace(answer.Flat()) == "" {
				f.FailAt(n, "one of these answers is empty, so any reply would pass; remove it")
			}
			answers = append(answers, regexp.QuoteMeta(strings.TrimSpace(answer.Flat())))
		}
		pattern := `^\s*(?:` + strings.Join(answers, "|") + `)(?![A-Za-z0-9]|[.,]\d)`
		turn.Checks = append(turn.Checks, eval.CheckSpec{Type: "regex", Name: "ideal", Pattern: pattern, Source: f.At(n)})
	}
}

// prompt reads the messages of an OpenAI evals sample, of which the last is sent.
func (f file) prompt(n *doc.Node) (history []eval.Message, last string) {
	if isMessages(n) && n.Kids[0].Is(doc.List) {
		n = &n.Kids[0]
	}
	for _, item := range n.Items() {
		// Examples are written as system messages with the name of who says them.
		if role, found := strings.CutPrefix(item.Get("name").Flat(), "example_"); found && item.Get("role") != nil {
			item.Get("role").Text = role
		}
	}
	history = f.Messages(n)
	if len(history) == 0 || history[len(history)-1].Role == eval.RoleAssistant {
		f.FailAt(n, "input must end with a message to the assistant; add one with role: user")
		return nil, ""
	}
	if strings.TrimSpace(history[len(history)-1].Content) == "" {
		f.WarnAt(n, "the last message of input is empty, so a target gets an empty message")
	}
	return history[:len(history)-1], history[len(history)-1].Content
}

var deepEvalDocument = regexp.MustCompile(`(?s)^deepeval_source=(.*?),deepeval_context=(.*)$`)

// retrieved reads what the recorded reply was given, with the ids that Ragas keeps in a list of their own.
func (f file) retrieved(n, ids *doc.Node) []eval.Context {
	var contexts []eval.Context
	for _, item := range n.Items() {
		if match := deepEvalDocument.FindStringSubmatch(item.Text); match != nil {
			contexts = append(contexts, eval.Context{ID: match[1], Text: match[2]})
		} else if item.Has("context") {
			contexts = append(contexts, eval.Context{ID: f.Text(item.Get("source")), Text: f.Text(item.Get("context"))})
		} else {
			contexts = append(contexts, f.rowContexts(item)...)
		}
	}
	names := f.ContextIDs(ids)
	if len(contexts) == 0 && len(names) > 0 {
		contexts = make([]eval.Context, len(names))
	} else if len(names) > 0 && len(names) != len(contexts) {
		f.FailAt(ids, "there are %d retrieved_context_ids for %d contexts; give each one id", len(names), len(contexts))
		return nil
	}
	for i, name := range names {
		contexts[i].ID = name
	}
	return contexts
}

// otherCallKeys may stand in an expected call that has no arguments.
var otherCallKeys = append([]string{"name", "function", "id", "type", "description", "reasoning", "output", "result"}, message.ToolKeys...)

func (f file) call(n *doc.Node) eval.ToolCall {
	call := message.Call(gjson.ParseBytes(n.JSON()))
	if call.Name == "" {
		f.FailAt(n, `this tool call has no name; write it like {"name": "find", "arguments": {"id": 1}}`)
	}
	return call
}

func (f file) addCalls(reply *eval.Reply, calls *doc.Node) {
	for _, call := range calls.Items() {
		reply.AddCall(f.call(call), false)
	}
}

func (f file) expectedCalls(n *doc.Node) *[]eval.ExpectedCall {
	if n == nil {
		return nil
	}
	calls := []eval.ExpectedCall{}
	for _, item := range n.Items() {
		calls = append(calls, f.expectedCall(item))
	}
	return &calls
}

func (f file) expectedCall(n *doc.Node) eval.ExpectedCall {
	call := f.call(n)
	expected := eval.ExpectedCall{Tool: call.Name}
	if call.Arguments == nil {
		f.refuseUnknownCallKeys(n)
		return expected
	}
	if json.Unmarshal(call.Arguments, &expected.Arguments) != nil {
		f.FailAt(n, `the arguments of this expected call must be a mapping; write them like {"id": 1}`)
	}
	if len(expected.Arguments) == 0 {
		expected.Arguments = nil
	}
	return expected
}

// refuseUnknownCallKeys is for a call in which no arguments were found, as they may stand under such a key.
func (f file) refuseUnknownCallKeys(call *doc.Node) {
	for _, key := range slices.Concat(call.Children(), call.Get("function").Children()) {
		if !slices.Contains(otherCallKeys, key.Key) && !key.Blank() {
			f.FailAt(call, "this expected call has the unknown key %q and no arguments, so any would pass; rename it to arguments, or remove it", key.Key)
		}
	}
}

// wholeConversation reads a row that holds all of one, or only the scenario for one.
func (f file) wholeConversation(script *eval.Script, row, messages *doc.Node) {
	f.transcript(script, messages)
	turns, expected := script.Interactions, row.Get("expected")
	outcome := cmp.Or(row.Get("expected_outcome"), expected)
	if expected.Is(doc.List) { // MT-Bench has a reference for each turn, empty where there is none.
		outcome = row.Get("expected_outcome")
		if len(expected.Kids) > len(turns) {
			f.FailAt(row, "this row has %d references for %d turns; give each turn one", len(expected.Kids), len(turns))
			return
		}
		for i, reference := range expected.Items() {
			if !reference.Blank() {
				turns[i].ReferenceReply = native.OptionalText(reference)
			}
		}
	}
	script.Description = f.Text(row.Get("scenario"))
	if len(turns) == 0 {
		script.Simulate = &eval.Simulation{Goal: f.Text(f.Require(row, "scenario", "... or turns with a user's message")), Persona: f.Text(row.Get("user_description"))}
	}
	if !outcome.Blank() {
		script.ConversationChecks = append(script.ConversationChecks, eval.CheckSpec{
			Type: "criteria", Name: "outcome", Criteria: "The conversation has this outcome: " + outcome.Flat(), Source: f.At(outcome),
		})
	}
	if calls := f.expectedCalls(row.Get("expected_tools")); calls != nil && len(turns) == 1 {
		turns[0].ReferenceToolCalls = calls
	} else if calls != nil {
		script.ConversationChecks = append(script.ConversationChecks, eval.CheckSpec{Type: "trajectory", Name: "tools", Match: "any_order", Calls: calls, Source: f.At(row)})
	}
}

// transcript makes turns of the user's messages, and recorded replies of the others.
func (f file) transcript(script *eval.Script, list *doc.Node) {
	var messages []message.Message
	// Contexts are kept by the number of user's messages before them.
	contexts, asked, answered := map[int][]eval.Context{}, 0, false
	for _, item := range flattened(list) {
		m := f.turnMessage(item)
		if m.Role == eval.RoleUser && len(m.Results()) == 0 {
			if strings.TrimSpace(m.Text()) == "" {
				f.FailAt(item, "turn %d has no text; write the user's message, or a mapping with role and content", asked+1)
			}
			asked++
		}
		answered = answered || m.Role == eval.RoleAssistant && asked > 0
		messages = append(messages, m)
		if found := f.retrieved(item.Get("retrieval_context", "retrievalContext"), nil); found != nil && m.Role == eval.RoleAssistant {
			turn := len(message.TranscriptOf(messages).Turns) - 1
			contexts[turn] = append(contexts[turn], found...)
		}
	}
	t := message.TranscriptOf(messages)
	script.Messages = append(script.Messages, t.Opening...)
	if !answered { // Each message is a turn to play.
		for _, m := range messages {
			if m.Role == eval.RoleUser {
				script.Interactions = append(script.Interactions, eval.Interaction{UserMessage: m.Text()})
			}
		}
	}
	for i, turn := range t.Turns {
		for _, omission := range turn.LeftOut {
			f.WarnAt(list, "left out a %s%s", omission.Noun, omission.Detail)
		}
		if turn.Answered {
			turn.Reply.Contexts = contexts[i]
			script.Interactions = append(script.Interactions, eval.Interaction{UserMessage: turn.User, Recorded: &turn.Reply})
		} else if answered {
			f.WarnOnceAt(list, "a conversation ends on a message of the user's, which has no reply and is left out")
		}
	}
	message.CountGreetingsCalls(script)
}

// flattened also takes a list of turns that are each a list of messages, as the Berkeley function-calling sets have.
func flattened(list *doc.Node) (items []*doc.Node) {
	for _, item := range list.Items() {
		if item.Is(doc.List) && len(item.Kids) > 0 && item.Kids[0].Is(doc.Map) {
			items = append(items, item.Items()...)
		} else {
			items = append(items, item)
		}
	}
	return items
}

// turnMessage takes a bare text, or a mapping with no role, for the user's.
func (f file) turnMessage(item *doc.Node) message.Message {
	written := gjson.ParseBytes(item.JSON())
	switch {
	case message.Is(written):
	case item.Is(doc.Map) && !item.Has("type"):
		return message.Said(eval.RoleUser, f.Text(item.Get("content")))
	case !item.Is(doc.Map):
		return message.Said(eval.RoleUser, f.Text(item))
	}
	m, err := message.Read(written)
	if err != nil {
		f.FailAt(item, "this message %v", err)
	}
	// DeepEval lists with a reply the calls that came before its text.
	if item.Has("tools_called", "toolsCalled") {
		slices.SortStableFunc(m.Parts, func(a, b message.Part) int { return cmp.Compare(min(len(a.Text), 1), min(len(b.Text), 1)) })
	}
	return m
}

// isMessages reports whether an input is a list of messages, or of turns that are such lists.
func isMessages(input *doc.Node) bool {
	if !input.Is(doc.List) || len(input.Kids) == 0 {
		return false
	}
	first := flattened(input)[0]
	return first.Is(doc.Map) && first.Has("role") && first.Has("content", "parts")
}
