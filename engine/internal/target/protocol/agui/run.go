package agui

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// legacyInterrupt is the custom event by which LangGraph's adapter paused before AG-UI had interrupts.
const legacyInterrupt = "on_interrupt"

// run reads the events of one run.
type run struct {
	*protocol.Draft
	sent  []message
	added []*message
	// snapshot is the server's latest word on all the messages, if nothing has been added since.
	snapshot   []message
	state      json.RawMessage
	interrupts []gjson.Result
	// lastText and lastCall are the ids that a chunk may leave out.
	lastText, lastCall string
	// round is the message that holds the latest calls, until a result comes.
	round    *message
	finished bool
}

func (r *run) add(_ string, event gjson.Result) error {
	delta := event.Get("delta").Str
	switch event.Get("type").Str {
	case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		r.addText(event)
	case "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT":
		r.Think(delta)
	case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK":
		r.addCall(event)
	case "TOOL_CALL_END":
		if call := r.Waiting(event.Get("toolCallId").Str); call != nil {
			call.Partial = false
		}
	case "TOOL_CALL_RESULT":
		r.addResult(cmp.Or(event.Get("messageId").Str, uuid.NewString()), event)
	case "REASONING_ENCRYPTED_VALUE":
		r.addEncrypted(event.Get("entityId").Str, event.Get("encryptedValue").Str)
	case "MESSAGES_SNAPSHOT":
		r.addSnapshot(event.Get("messages"))
	case "STATE_SNAPSHOT":
		r.state = []byte(cmp.Or(event.Get("snapshot").Raw, "{}"))
	case "STATE_DELTA":
		return r.patchState(event.Get("delta").Raw)
	case "CUSTOM":
		if event.Get("name").Str == legacyInterrupt {
			r.interrupts = append(r.interrupts, event)
		}
	case "RUN_ERROR":
		r.count(event)
		return protocol.Reported(event.Get("code").Str, event.Get("message").Str)
	case "RUN_FINISHED":
		return r.finish(event)
	}
	return nil
}

// message finds one of this run's, or begins it.
func (r *run) message(id, role string) *message {
	for _, m := range slices.Backward(r.added) {
		if m.ID == id {
			return m
		}
	}
	m := &message{ID: cmp.Or(id, uuid.NewString()), Role: role}
	r.added, r.snapshot = append(r.added, m), nil
	return m
}

func (r *run) addText(event gjson.Result) {
	r.lastText = cmp.Or(event.Get("messageId").Str, r.lastText, uuid.NewString())
	m := r.message(r.lastText, cmp.Or(event.Get("role").Str, eval.RoleAssistant))
	if m.Role != eval.RoleAssistant {
		m.Content = protocol.Quoted(gjson.ParseBytes(m.Content).Str + event.Get("delta").Str)
		return
	}
	// Some servers use one id for all that they say, before and after their tools.
	if slices.ContainsFunc(r.added[slices.Index(r.added, m):], func(later *message) bool { return later.Role == eval.RoleTool }) {
		m.ID = uuid.NewString()
		m = r.message(r.lastText, eval.RoleAssistant)
	}
	if m.text == nil {
		m.text = r.NewText(m.ID)
	}
	m.text.Add(event.Get("delta").Str)
}

func (r *run) addCall(event gjson.Result) {
	r.lastCall = cmp.Or(event.Get("toolCallId").Str, r.lastCall)
	name, call := event.Get("toolCallName").Str, r.Waiting(r.lastCall)
	if call == nil && name == "" {
		return
	}
	if call == nil {
		call = r.AddCall(eval.ToolCall{ID: r.lastCall, Name: name})
		call.Partial = true
		if parent := event.Get("parentMessageId").Str; parent != "" || r.round == nil {
			r.round = r.message(parent, eval.RoleAssistant)
		}
		spelt := toolCall{ChatCall: eval.ChatCall{ID: call.ID, Type: "function"}}
		spelt.Function.Name = name
		r.round.ToolCalls = append(r.round.ToolCalls, spelt)
	}
	if spelt := r.spelt(call.ID); spelt != nil { // a resumed call may be sent again, and is in the history already
		spelt.Function.Arguments += event.Get("delta").Str
		call.Arguments = llm.Arguments(spelt.Function.Arguments)
	}
}

func (r *run) spelt(callID string) *toolCall {
	for _, m := range slices.Backward(r.added) {
		for i := range slices.Backward(m.ToolCalls) { // an id may be used again
			if m.ToolCalls[i].ID == callID {
				return &m.ToolCalls[i]
			}
		}
	}
	return nil
}

func (r *run) addResult(id string, result gjson.Result) {
	callID, content, failure := result.Get("toolCallId").Str, result.Get("content"), result.Get("error").Str
	if r.Answer(callID, protocol.ResultOf(content), failure) == nil {
		return
	}
	m := &message{ID: id, Role: eval.RoleTool, ToolCallID: callID, Content: []byte(cmp.Or(content.Raw, `""`)), Error: failure}
	r.added, r.round, r.snapshot = append(r.added, m), nil, nil
}

// addEncrypted keeps what the server wants back. A result has no field for an error, so Pydantic AI tells of one here.
func (r *run) addEncrypted(id, value string) {
	if spelt := r.spelt(id); spelt != nil {
		spelt.EncryptedValue = value
	}
	for _, m := range r.added {
		if m.ID != id {
			continue
		}
		m.EncryptedValue = value
		outcome := gjson.Get(value, "pydantic_ai.outcome").Str
		for _, call := range slices.Backward(r.Calls()) {
			if call.ID == m.ToolCallID && outcome != "" && outcome != "success" {
				call.Error, call.Result = cmp.Or(call.ResultText(), outcome), nil
				break
			}
		}
	}
}

// addSnapshot takes what only the snapshot has: some servers stream nothing, or no results.
func (r *run) addSnapshot(messages gjson.Result) {
	all, start, streamed := messages.Array(), 0, r.HasText()
	for i, m := range all {
		if m.Get("role").Str == eval.RoleUser || slices.ContainsFunc(r.sent, func(sent message) bool { return sent.ID == m.Get("id").Str }) {
			start = i + 1
		}
	}
	known := map[string]int{}
	for _, call := range r.Calls() {
		known[call.ID]++
	}
	for _, m := range all[start:] {
		switch id := m.Get("id").Str; m.Get("role").Str {
		case eval.RoleTool:
			r.addResult(id, m)
		case eval.RoleAssistant:
			// Ids in a snapshot may differ from those that streamed, which would double the text.
			if text := protocol.TextOf(m.Get("content")); !streamed || !r.hasSaid(text) {
				said := r.message(id, eval.RoleAssistant)
				said.text = r.Text(id)
				said.text.Set(text)
			}
			r.addSnapshotCalls(id, m.Get("toolCalls").Array(), known)
		}
	}
	if r.snapshot = nil; json.Unmarshal([]byte(messages.Raw), &r.snapshot) != nil {
		r.snapshot = nil
	}
	r.snapshot = slices.DeleteFunc(r.snapshot, func(m message) bool { return m.Role == "activity" }) // which is only for the screen
}

// hasSaid reports whether a text has streamed already, whole or in parts.
func (r *run) hasSaid(text string) bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.Contains(squeezed(r.Reply().Text), squeezed(text))
}

// addSnapshotCalls passes over as many calls with an id as are known, since an id may be used again.
func (r *run) addSnapshotCalls(parent string, calls []gjson.Result, known map[string]int) {
	for _, call := range calls {
		var spelt toolCall
		if json.Unmarshal([]byte(call.Raw), &spelt) != nil {
			continue
		}
		if known[spelt.ID]--; known[spelt.ID] >= 0 {
			continue
		}
		r.AddCall(eval.ToolCall{ID: spelt.ID, Name: spelt.Function.Name, Arguments: llm.Arguments(spelt.Function.Arguments)})
		m := r.message(parent, eval.RoleAssistant)
		m.ToolCalls = append(m.ToolCalls, spelt)
	}
}

func (r *run) patchState(delta string) error {
	patch, err := jsonpatch.DecodePatch([]byte(delta))
	if err == nil {
		options := jsonpatch.NewApplyOptions()
		options.AccumulatedCopySizeLimit = transport.MaxResponse
		r.state, err = patch.ApplyWithOptions(r.state, options)
	}
	if err != nil {
		return &transport.Failure{
			Cause: transport.CauseUnreadable, Message: "a STATE_DELTA does not fit the state", Detail: err.Error(),
			Hint: "if the agent expects a state to begin with, give it as body: {state: ...}",
		}
	}
	return nil
}

func (r *run) count(event gjson.Result) {
	for _, usage := range event.Get("usage").Array() {
		r.Count(usage.Get("inputTokens").Int(), usage.Get("outputTokens").Int())
	}
}

func (r *run) finish(event gjson.Result) error {
	r.count(event)
	if state := gjson.ParseBytes(r.state); state.IsObject() {
		r.MergeMetadata(state)
	}
	if result := event.Get("result"); result.Type != gjson.Null {
		r.SetMetadata("result", result)
	}
	for _, call := range r.Calls() {
		call.Partial = false // chunks have no end of their own
	}
	outcome := event.Get("outcome")
	switch kind := cmp.Or(outcome.Get("type").Str, outcome.Str); {
	case kind == "interrupt" && len(outcome.Get("interrupts").Array()) > 0:
		r.interrupts = outcome.Get("interrupts").Array()
	case kind != "success" && outcome.Type != gjson.Null:
		return protocol.Reported("the run ended with outcome " + cmp.Or(kind, outcome.Raw))
	}
	r.finished = true
	return bot.ErrDone
}

// history is the messages after this run.
func (r *run) history() []message {
	if len(r.snapshot) > 0 {
		return r.snapshot
	}
	all := r.sent
	for _, m := range r.added {
		if m.text != nil && m.text.String() != "" {
			m.Content = protocol.Quoted(m.text.String())
		}
		for i := range m.ToolCalls {
			m.ToolCalls[i].Function.Arguments = cmp.Or(m.ToolCalls[i].Function.Arguments, "{}")
		}
		if m.text = nil; m.Content != nil || m.ToolCalls != nil {
			all = append(all, *m)
		}
	}
	return all
}
