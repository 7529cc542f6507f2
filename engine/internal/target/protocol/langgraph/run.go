package langgraph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
)

// run reads the events of one run. The graph's last state is the truth: tokens are shown as
// they come, but a router's never get there, and a guardrail may rewrite or remove a message.
type run struct {
	*compose.Draft
	id string
	// known is the thread's, and asked is the id of the user's latest message.
	known map[string]progress
	asked string

	// state is the graph's latest, and inState has its messages by their ids.
	state   gjson.Result
	inState map[string]gjson.Result
	// said has the texts that this run has put into the state, by their messages' ids.
	said map[string]*compose.Text
	// owners has, for each call that was in the state, the id of its message.
	owners map[*compose.Call]string
	// revised has the messages as they stood when their calls were last read.
	revised map[revision]string
	// structured says that a node has given a structured response as the result of a call.
	structured bool
	streams

	pause      *pause
	interrupts map[string]bool
	// resumed says that the run answers a pause, so that no new message of the user marks its start.
	resumed, sawMessages bool
	// answered says that the latest message is one that a run may end with.
	answered bool
	// stopReason is why the model ended the latest message.
	stopReason string
}

func (c *client) newRun() *run {
	r := &run{
		Draft: c.NewDraft(), known: c.known, asked: c.asked, resumed: c.pause != nil, streams: newStreams(),
		said: map[string]*compose.Text{}, owners: map[*compose.Call]string{}, revised: map[revision]string{}, interrupts: map[string]bool{},
	}
	if r.resumed {
		r.Resume(c.pause.held)
	}
	return r
}

func (r *run) add(name string, data gjson.Result) error {
	mode, _, nested := strings.Cut(name, "|")
	switch mode {
	case "metadata":
		r.id = cmp.Or(r.id, data.Get("run_id").Str)
	case "error":
		return protocol.Reported(data.Get("error").String(), cmp.Or(data.Get("message").Str, data.Str))
	case "messages":
		return r.addChunk(data.Get("0"), data.Get("1"))
	case "values":
		r.addValues(data, nested)
	case "updates":
		for node, update := range data.ForEach {
			if node.Str == "__interrupt__" {
				r.addInterrupts(update)
				continue
			}
			for _, write := range update.Array() {
				r.addUpdate(write, nested)
			}
		}
	}
	return nil
}

func (r *run) addValues(state gjson.Result, nested bool) {
	messages := state.Get("messages").Array()
	ids := make([]string, len(messages))
	for i, m := range messages {
		// Only the usual reducer gives messages an id.
		ids[i] = m.Get("id").Str
		if ids[i] == "" {
			ids[i] = fmt.Sprint(i, roleOf(m), m.Get("content").Raw, m.Get("tool_calls.#.id").Raw)
		}
	}
	if !nested {
		r.takeState(state, messages, ids)
	}
	for i, m := range messages {
		r.addMessage(ids[i], m, nested)
	}
	if interrupts := state.Get("__interrupt__"); len(interrupts.Array()) > 0 {
		r.addInterrupts(interrupts)
	}
}

func (r *run) takeState(state gjson.Result, messages []gjson.Result, ids []string) {
	// What precedes the user's message is history, even if a failed run left it or a node has summed it up.
	start, isFirst := 0, r.inState == nil
	for i, m := range messages {
		if ids[i] == r.asked || isFirst && !r.resumed && roleOf(m) == eval.RoleUser {
			start = i + 1
		}
	}
	for _, id := range ids[:start] {
		r.known[id] = taken
	}
	r.addMetadata(state)
	if !state.Get("messages").Exists() && !isFirst { // such as an event with only an interrupt
		return
	}
	r.state, r.inState = state, make(map[string]gjson.Result, len(messages))
	for i, m := range messages {
		r.inState[ids[i]] = m
	}
}

// addUpdate reads a node's messages where no snapshot will have them.
func (r *run) addUpdate(update gjson.Result, nested bool) {
	hasSnapshots := r.inState != nil
	if !nested && !hasSnapshots {
		r.addMetadata(update)
	}
	if update.Get("structured_response").Type != gjson.Null && roleOf(update.Get("messages.@reverse.0")) == eval.RoleTool {
		r.structured = true
	}
	for key, value := range update.ForEach {
		for _, m := range value.Array() {
			switch id := m.Get("id").Str; {
			case key.Str != "messages" && id != "":
				r.addMessage(id, m, true)
			case key.Str != "messages" || hasSnapshots:
			case m.Get("type").Str == "remove" && r.said[id] != nil:
				r.said[id].Hidden = true
			default:
				r.addMessage(cmp.Or(id, fmt.Sprint("update ", len(r.known))), m, nested)
			}
		}
	}
}

func (r *run) addMetadata(state gjson.Result) {
	for key, value := range state.Map() {
		if key != "messages" && !strings.HasPrefix(key, "__") {
			r.SetMetadata(key, value)
		}
	}
}

// settle makes the reply what the graph's last state says.
func (r *run) settle() {
	if r.inState == nil {
		return
	}
	for id, text := range r.said {
		text.Hidden = !r.inState[id].Exists()
	}
	r.Withdraw(func(call *compose.Call) bool {
		owner, wasInState := r.owners[call]
		return wasInState && !hasCall(r.inState[owner], call.ID)
	})
	if r.pause == nil {
		r.answerByResults()
	}
}

// answerByResults is for a run that ends with a tool's message, which is then what the user gets:
// that of a tool with return_direct, or the mark that ToolStrategy leaves for a structured response.
func (r *run) answerByResults() {
	messages := r.state.Get("messages").Array()
	first := len(messages)
	for first > 0 && roleOf(messages[first-1]) == eval.RoleTool {
		first--
	}
	response := r.state.Get("structured_response")
	for _, m := range messages[first:] {
		call, text := r.Latest(m.Get("tool_call_id").Str), message.Text(m.Get("content"))
		switch {
		case call == nil:
		case response.Type != gjson.Null && (r.structured || strings.HasPrefix(text, "Returning structured response")):
			r.Drop(call.Name) // the schema's name, under which the model may have tried several times
			r.NewText("").Set(response.String())
			return
		default:
			r.NewText("").Set(text)
		}
	}
}
