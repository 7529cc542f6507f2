package langgraph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/target/protocol"
)

// progress is how much of a message has been read.
type progress int

const (
	unread progress = iota
	// inner messages were seen within a subgraph. Their calls count, and their text only if it reaches the graph's own messages.
	inner
	taken
)

// run reads the events of one run. The graph's messages are the truth: tokens
// are shown as they come, but those of a router or a grader never get there.
type run struct {
	*protocol.Draft
	known map[string]progress
	id    string
	pause *pause
	// usage is by message, as its chunks and its whole may both have it.
	usage map[string][2]int64
	// resumed says that the run answers a pause, so that no new message of the user marks its start.
	resumed, sawValues, sawMessages bool
	// answered says that the latest message is one that a run may end with.
	answered bool
	// stopReason is why the model ended the latest message.
	stopReason string
}

func (c *client) newRun() *run {
	r := &run{Draft: c.NewDraft(), known: c.known, usage: map[string][2]int64{}, resumed: c.pause != nil}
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
		return protocol.Reported(mapping.TextOf(data.Get("error")), cmp.Or(data.Get("message").Str, data.Str))
	case "messages":
		r.addChunk(data.Get("0"))
	case "values":
		r.addValues(data, nested)
	case "updates":
		data.ForEach(func(node, update gjson.Result) bool {
			if node.Str == "__interrupt__" {
				r.addInterrupts(update)
				return true
			}
			for _, write := range update.Array() {
				r.addUpdate(write, nested)
			}
			return true
		})
	}
	return nil
}

func (r *run) addChunk(chunk gjson.Result) {
	id := chunk.Get("id").Str
	if roleOf(chunk) != eval.RoleAssistant || id == "" || r.known[id] != unread {
		return
	}
	text := r.Text(id)
	text.Hidden, r.answered = true, false
	if piece := protocol.TextOf(chunk.Get("content")); chunk.Get("type").Str == "AIMessageChunk" || text.String() == "" || !strings.HasPrefix(piece, text.String()) {
		text.Add(piece)
	}
	sum, more := r.usage[id], tokensOf(chunk)
	r.usage[id] = [2]int64{sum[0] + more[0], sum[1] + more[1]}
}

func (r *run) addValues(state gjson.Result, nested bool) {
	messages, start := state.Get("messages").Array(), 0
	if !nested {
		// What precedes the user's message in the first snapshot is history, even if a failed run left it.
		for i, message := range messages {
			if !r.sawValues && !r.resumed && roleOf(message) == eval.RoleUser {
				start = i + 1
			}
		}
		r.sawValues = true
		r.addState(state)
	}
	for i, message := range messages {
		// Only the usual reducer gives messages an id.
		id := cmp.Or(message.Get("id").Str, fmt.Sprint(i, roleOf(message), message.Get("content").Raw, message.Get("tool_calls.#.id").Raw))
		if i < start {
			r.known[id] = taken
		}
		r.addMessage(id, message, nested)
	}
	if interrupts := state.Get("__interrupt__"); len(interrupts.Array()) > 0 {
		r.addInterrupts(interrupts)
	}
}

// addUpdate reads a node's messages where no snapshot will have them.
func (r *run) addUpdate(update gjson.Result, nested bool) {
	if !nested && !r.sawValues {
		r.addState(update)
	}
	update.ForEach(func(key, value gjson.Result) bool {
		for _, message := range value.Array() {
			switch id := message.Get("id").Str; {
			case key.Str != "messages" && id != "":
				r.addMessage(id, message, true)
			case key.Str == "messages" && !r.sawValues:
				r.addMessage(cmp.Or(id, fmt.Sprint("update ", len(r.known))), message, nested)
			}
		}
		return true
	})
}

func (r *run) addState(state gjson.Result) {
	for key, value := range state.Map() {
		if key != "messages" && !strings.HasPrefix(key, "__") {
			r.SetMetadata(key, value)
		}
	}
}

func (r *run) addMessage(id string, message gjson.Result, nested bool) {
	before, role := r.known[id], roleOf(message)
	if before != unread {
		r.revise(message)
	}
	if before == taken || before == inner && nested {
		return
	}
	if r.known[id] = inner; !nested {
		r.known[id] = taken
		r.sawMessages = r.sawMessages || role == eval.RoleAssistant || role == eval.RoleTool
		about := message.Get("response_metadata")
		r.stopReason = cmp.Or(about.Get("finish_reason").Str, about.Get("stop_reason").Str, about.Get("stopReason").Str, about.Get("done_reason").Str)
		r.answered = role == eval.RoleAssistant && len(message.Get("tool_calls").Array()) == 0
	}
	switch {
	case role == eval.RoleAssistant:
		text := r.Text(id)
		if text.Hidden = nested; !nested {
			text.Set(protocol.TextOf(message.Get("content")))
		}
		if before == unread {
			r.addActivity(id, message)
		}
	case role == eval.RoleTool && before == unread:
		content, failure := message.Get("content"), ""
		if message.Get("status").Str == "error" {
			failure = cmp.Or(protocol.TextOf(content), "the tool failed")
		}
		r.Answer(message.Get("tool_call_id").Str, protocol.ResultOf(content), failure)
	}
}

// addActivity takes what a model's message holds beside its text.
func (r *run) addActivity(id string, message gjson.Result) {
	thinking := message.Get("additional_kwargs.reasoning_content").Str
	for _, block := range message.Get("content").Array() {
		thinking += block.Get("thinking").Str + block.Get("reasoning").Str
	}
	if thinking != "" {
		r.Think(thinking + "\n")
	}
	if tokens := tokensOf(message); tokens != [2]int64{} {
		r.usage[id] = tokens
	}
	r.NewRound()
	for _, call := range message.Get("tool_calls").Array() {
		if r.Waiting(call.Get("id").Str) == nil || call.Get("id").Str == "" {
			r.AddCall(callOf(call))
		}
	}
	for _, call := range message.Get("invalid_tool_calls").Array() {
		invalid := callOf(call)
		invalid.Error = cmp.Or(call.Get("error").Str, "the call is not valid")
		r.AddCall(invalid)
	}
}

// revise takes the arguments that a reviewer has edited.
func (r *run) revise(message gjson.Result) {
	if !r.resumed {
		return
	}
	for _, call := range message.Get("tool_calls").Array() {
		if waiting := r.Waiting(call.Get("id").Str); waiting != nil {
			waiting.ToolCall = callOf(call)
		}
	}
}

func callOf(call gjson.Result) eval.ToolCall {
	return eval.ToolCall{
		ID: call.Get("id").Str, Name: cmp.Or(call.Get("name").Str, call.Get("function.name").Str),
		Arguments: llm.Arguments(cmp.Or(mapping.TextOf(call.Get("args")), call.Get("function.arguments").Str)),
	}
}

func (r *run) addInterrupts(interrupts gjson.Result) {
	if r.pause == nil {
		r.pause = &pause{}
	}
	for _, interrupt := range interrupts.Array() {
		// A subgraph's interrupt comes again from each graph around it.
		if !slices.ContainsFunc(r.pause.interrupts, func(known gjson.Result) bool {
			return idOf(known) == idOf(interrupt) && known.Get("value").Raw == interrupt.Get("value").Raw
		}) {
			r.pause.interrupts = append(r.pause.interrupts, interrupt)
		}
	}
}

func (r *run) finish() {
	for _, tokens := range r.usage {
		r.Count(tokens[0], tokens[1])
	}
}

func tokensOf(message gjson.Result) [2]int64 {
	usage := message.Get("usage_metadata")
	return [2]int64{usage.Get("input_tokens").Int(), usage.Get("output_tokens").Int()}
}

func roleOf(message gjson.Result) string {
	switch role := cmp.Or(message.Get("role").Str, message.Get("type").Str); role {
	case "ai", "AIMessageChunk":
		return eval.RoleAssistant
	case "human":
		return eval.RoleUser
	default:
		return role
	}
}
