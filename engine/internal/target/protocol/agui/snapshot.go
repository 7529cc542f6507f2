package agui

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/transport"
	"audition/internal/values"
)

// addSnapshot replaces the messages, and builds the reply again from them. Only a call that has run outlasts it.
func (r *run) addSnapshot(list gjson.Result) error {
	var all []chatMessage
	if err := json.Unmarshal([]byte(list.Raw), &all); err != nil {
		return &transport.Failure{Cause: transport.CauseUnreadable, Message: "a MESSAGES_SNAPSHOT is not a list of messages", Detail: err.Error()}
	}
	all = slices.DeleteFunc(all, func(m chatMessage) bool { return m.Role == "activity" }) // which is only for the screen
	start := r.startIn(all)
	texts := map[string]*compose.Text{}
	for _, m := range r.added {
		r.withdrawn[m.ID], texts[m.ID] = true, m.text
	}
	r.earlier, r.added, r.round = all[:start], nil, nil
	for i := range all[start:] {
		m := &all[start+i]
		r.added = append(r.added, m)
		m.text = texts[m.ID]
		delete(r.withdrawn, m.ID)
		delete(texts, m.ID)
	}

	hasStreamed, paired := r.HasText(), r.pairCalls()
	r.Withdraw(func(call *compose.Call) bool { return !paired[call] && !slices.Contains(r.resumed, call) })
	outlasting := slices.DeleteFunc(r.Calls(), func(call *compose.Call) bool { return paired[call] })
	r.Clear()
	for _, call := range outlasting {
		r.RestoreCall(call)
	}
	for _, m := range r.added {
		switch m.Role {
		case eval.RoleAssistant:
			r.restoreText(m, hasStreamed)
			r.restoreCalls(m)
		case eval.RoleTool:
			result := message.ReadResult(gjson.ParseBytes(m.Content))
			r.Answer(m.ToolCallID, result.Value, cmp.Or(m.Error, result.Error))
			r.markFailed(m.ToolCallID, m.Error)
		}
	}
	return nil
}

// startIn finds where this run's messages begin: after the user's last and any that were sent, since a server may give them ids of its own.
func (r *run) startIn(all []chatMessage) int {
	for i, m := range slices.Backward(all) {
		if m.Role == eval.RoleUser || r.sent[m.ID] {
			return i + 1
		}
	}
	return 0
}

// pairCalls finds the calls that have streamed in a snapshot's messages: by their ids, or else by their names and arguments.
func (r *run) pairCalls() map[*compose.Call]bool {
	paired := map[*compose.Call]bool{}
	byID := func(call eval.ChatCall) string { return call.ID }
	byContent := func(call eval.ChatCall) string {
		return call.Function.Name + values.CanonicalJSON(message.Arguments(call.Function.Arguments))
	}
	for _, keyOf := range []func(eval.ChatCall) string{byID, byContent} {
		unpaired := map[string][]*compose.Call{}
		for _, call := range r.Calls() {
			if !paired[call] {
				key := keyOf(call.ChatCall())
				unpaired[key] = append(unpaired[key], call)
			}
		}
		for _, m := range r.added {
			for i := range m.ToolCalls {
				call := &m.ToolCalls[i]
				if call.made != nil {
					continue
				}
				if key := keyOf(call.ChatCall); len(unpaired[key]) > 0 {
					call.made, unpaired[key] = unpaired[key][0], unpaired[key][1:]
					paired[call.made] = true
				}
			}
		}
	}
	return paired
}

// restoreText shows nothing once text has streamed, as the snapshot may repeat that under other ids.
func (r *run) restoreText(m *chatMessage, hasStreamed bool) {
	if m.text == nil {
		m.text = r.NewText(m.ID)
	} else {
		r.RestoreText(m.text)
	}
	if whole := message.Text(gjson.ParseBytes(m.Content)); hasStreamed {
		m.text.Replace(whole)
	} else {
		m.text.Set(whole)
	}
}

func (r *run) restoreCalls(m *chatMessage) {
	r.NewRound()
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		if call.made == nil {
			call.made = r.AddCall(eval.ToolCall{Depth: depthOf(m.SubagentRunID)})
		} else {
			r.RestoreCall(call.made)
		}
		call.made.Arguments = message.Arguments(call.Function.Arguments)
		call.made.Name = call.Function.Name
		call.made.ID = call.ID
		call.made.Fragments.Set(call.Function.Arguments)
	}
}
