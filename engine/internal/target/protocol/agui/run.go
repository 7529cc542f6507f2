package agui

import (
	"cmp"
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// legacyInterrupt is the custom event by which LangGraph's adapter paused before AG-UI had interrupts.
const legacyInterrupt = "on_interrupt"

// run reads the events of one run into the messages that AG-UI's client would keep, and those into a reply.
type run struct {
	*compose.Draft
	// sent has the ids of the request's messages.
	sent map[string]bool
	// earlier are the messages before this run, and added its own. A snapshot replaces both.
	earlier []chatMessage
	added   []*chatMessage
	// withdrawn has the ids of the messages that a snapshot left out.
	withdrawn map[string]bool
	// resumed are the calls that the last turn held.
	resumed    []*compose.Call
	state      json.RawMessage
	interrupts []gjson.Result
	// lastText and lastCall are the ids that a chunk may leave out.
	lastText, lastCall string
	// round is the message that holds the latest calls, until a result comes.
	round    *chatMessage
	finished bool
}

func newRun(draft *compose.Draft, sent []chatMessage, held []eval.ToolCall, state json.RawMessage) *run {
	draft.Resume(held)
	r := &run{Draft: draft, sent: map[string]bool{}, earlier: sent, withdrawn: map[string]bool{}, resumed: draft.Calls(), state: state}
	for _, m := range sent {
		r.sent[m.ID] = true
	}
	return r
}

// silentEvents change neither the text nor the calls.
var silentEvents = []string{
	"RUN_STARTED", "STEP_STARTED", "STEP_FINISHED", "TEXT_MESSAGE_END", "ACTIVITY_SNAPSHOT", "ACTIVITY_DELTA", "META",
	"REASONING_START", "REASONING_END", "REASONING_MESSAGE_START", "REASONING_MESSAGE_END",
	"THINKING_START", "THINKING_END", "THINKING_TEXT_MESSAGE_START", "THINKING_TEXT_MESSAGE_END",
	"SUBAGENT_STARTED", "SUBAGENT_FINISHED", "SUBAGENT_ERROR",
}

func (r *run) add(name string, event gjson.Result) error {
	switch kind := event.Get("type").Str; kind {
	case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		r.addText(kind, event)
	case "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT":
		r.Think(event.Get("delta").Str)
	case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK":
		r.addCall(event)
	case "TOOL_CALL_END":
		if call := r.Waiting(event.Get("toolCallId").Str); call != nil {
			call.Complete()
		}
	case "TOOL_CALL_RESULT":
		r.addResult(event)
	case "REASONING_ENCRYPTED_VALUE":
		r.addEncrypted(event.Get("entityId").Str, event.Get("encryptedValue").Str)
	case "RAW":
		// A result has no field for an error, so Agno tells of one here.
		if told := message.Call(event.Get("event.tool")); told.ID != "" {
			r.markFailed(told.ID, told.Error)
		}
	case "MESSAGES_SNAPSHOT":
		return r.addSnapshot(event.Get("messages"))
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
	default:
		if !slices.Contains(silentEvents, kind) {
			protocol.NoteUnknown(r.Draft, name, kind)
		}
	}
	return nil
}

// message finds one of this run's, or begins it.
func (r *run) message(id, role string) *chatMessage {
	for _, m := range slices.Backward(r.added) {
		if m.ID == id {
			return m
		}
	}
	m := &chatMessage{ID: cmp.Or(id, uuid.NewString()), Role: role}
	r.added = append(r.added, m)
	return m
}

func (r *run) addText(kind string, event gjson.Result) {
	r.lastText = cmp.Or(event.Get("messageId").Str, r.lastText, uuid.NewString())
	if r.withdrawn[r.lastText] && kind == "TEXT_MESSAGE_CONTENT" {
		return
	}
	delete(r.withdrawn, r.lastText)
	m := r.message(r.lastText, cmp.Or(event.Get("role").Str, eval.RoleAssistant))
	if m.Role != eval.RoleAssistant {
		m.Content = protocol.Quoted(gjson.ParseBytes(m.Content).Str + event.Get("delta").Str)
		return
	}
	// Some servers use one id for all that they say, before and after their tools.
	if slices.ContainsFunc(r.added[slices.Index(r.added, m):], func(later *chatMessage) bool { return later.Role == eval.RoleTool }) {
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
		call = r.beginCall(event)
	}
	call.Name = cmp.Or(name, call.Name)
	delta := event.Get("delta").Str
	if delta == "" {
		return
	}
	// The arguments of a call that is sent again replace those that it had.
	if !call.Partial {
		call.Partial = true
		call.Fragments.Set("")
	}
	call.Fragments.Add(delta)
}

func (r *run) beginCall(event gjson.Result) *compose.Call {
	call := r.AddCall(eval.ToolCall{ID: r.lastCall, Depth: depthOf(event.Get("subagentRunId").Str)})
	call.Partial = true
	if parent := event.Get("parentMessageId").Str; parent != "" || r.round == nil {
		r.round = r.message(parent, eval.RoleAssistant)
	}
	r.round.ToolCalls = append(r.round.ToolCalls, toolCall{ChatCall: eval.ChatCall{ID: call.ID}, made: call})
	return call
}

func depthOf(subagentRunID string) int {
	if subagentRunID == "" {
		return 0
	}
	return 1
}

func (r *run) addResult(event gjson.Result) {
	content := event.Get("content")
	m := &chatMessage{
		ID: cmp.Or(event.Get("messageId").Str, uuid.NewString()), Role: eval.RoleTool, ToolCallID: event.Get("toolCallId").Str,
		Content: []byte(cmp.Or(content.Raw, `""`)), Error: event.Get("error").Str,
	}
	result := message.ReadResult(content)
	failure := cmp.Or(m.Error, result.Error)
	if r.Answer(m.ToolCallID, result.Value, failure) != nil {
		r.added = append(r.added, m)
		r.round = nil
		return
	}
	// A result that is sent again replaces the first.
	again := slices.IndexFunc(r.added, func(known *chatMessage) bool { return known.ID == m.ID && known.ToolCallID == m.ToolCallID })
	if call := r.Latest(m.ToolCallID); call != nil && again >= 0 {
		call.Settle(result.Value, failure)
		r.added[again] = m
	}
}

func (r *run) markFailed(callID, failure string) {
	if call := r.Latest(callID); call != nil && call.Answered() && failure != "" {
		call.Settle(nil, failure)
	}
}

// addEncrypted keeps what the server wants back. A result has no field for an error, so Pydantic AI tells of one here.
func (r *run) addEncrypted(id, value string) {
	for _, m := range slices.Backward(r.added) {
		for i := range m.ToolCalls {
			if m.ToolCalls[i].ID == id {
				m.ToolCalls[i].EncryptedValue = value
				return
			}
		}
		if m.ID != id {
			continue
		}
		m.EncryptedValue = value
		if outcome := gjson.Get(value, "pydantic_ai.outcome").Str; outcome != "" && outcome != "success" {
			r.markFailed(m.ToolCallID, cmp.Or(gjson.ParseBytes(m.Content).String(), outcome))
		}
		return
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
		call.Complete() // chunks have no end of their own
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
func (r *run) history() []chatMessage {
	all := slices.Clip(r.earlier)
	for _, m := range r.added {
		if m.text != nil && m.text.String() != "" {
			m.Content = protocol.Quoted(m.text.String())
		}
		m.text = nil
		for i := range m.ToolCalls {
			call := &m.ToolCalls[i]
			if call.made != nil {
				call.ChatCall, call.made = call.made.ChatCall(), nil
			}
		}
		if m.Content != nil || m.ToolCalls != nil || m.EncryptedValue != "" {
			all = append(all, *m)
		}
	}
	return all
}
