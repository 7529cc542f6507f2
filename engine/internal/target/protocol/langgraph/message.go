package langgraph

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/compose"
)

// progress is how much of a message has been read.
type progress int

const (
	unread progress = iota
	// inner messages were seen within a subgraph. Their calls count, and their text only if it reaches the graph's own messages.
	inner
	taken
)

func roleOf(m gjson.Result) string {
	return message.Role(cmp.Or(m.Get("role").Str, m.Get("type").Str))
}

func partsOf(m gjson.Result) message.Message {
	read, _ := message.Read(m) // its role is known, so at worst it is empty
	return read
}

func hasCall(m gjson.Result, id string) bool {
	return m.Exists() && slices.ContainsFunc(partsOf(m).Calls(), func(call eval.ToolCall) bool { return call.ID == id })
}

// addMessage takes a whole message. It comes again in every snapshot, perhaps changed.
func (r *run) addMessage(id string, m gjson.Result, nested bool) {
	before, role := r.known[id], roleOf(m)
	if before == unread {
		r.known[id] = inner
		r.addActivity(id, m, role, nested)
	}
	isNew := !nested && before != taken
	if isNew {
		r.known[id] = taken
		r.noteLatest(m, role)
	}
	if role != eval.RoleAssistant {
		return
	}
	if isNew {
		r.said[id] = r.Text(id)
		r.said[id].Hidden = false
	}
	isOwn := !nested && r.said[id] != nil
	if isOwn {
		r.said[id].Set(message.Text(m.Get("content")))
	}
	if before != unread && (isOwn || r.resumed) && r.changed(id, m, nested) {
		r.revise(id, m, nested)
	}
}

// changed reports whether a message differs from when it was last revised.
func (r *run) changed(id string, m gjson.Result, nested bool) bool {
	key := revision{id, nested}
	same := r.revised[key] == m.Raw
	r.revised[key] = m.Raw
	return !same
}

type revision struct {
	id     string
	nested bool
}

func (r *run) noteLatest(m gjson.Result, role string) {
	r.stopReason = message.FieldsOf(m).Ending()
	r.sawMessages = r.sawMessages || role == eval.RoleAssistant || role == eval.RoleTool
	r.answered = role == eval.RoleAssistant && len(m.Get("tool_calls").Array()) == 0
}

// addActivity takes what a new message holds beside its text.
func (r *run) addActivity(id string, m gjson.Result, role string, nested bool) {
	if role != eval.RoleAssistant && role != eval.RoleTool {
		return
	}
	if role == eval.RoleAssistant {
		r.Text(id).Hidden = nested
		r.addThinking(m)
		if used := tokensOf(m); used != (tokens{}) {
			r.usage[id] = used
		}
		r.NewRound()
	}
	depth := 0
	if nested {
		depth = r.innerDepth()
	}
	for _, part := range partsOf(m).Parts {
		switch {
		case part.Call != nil:
			part.Call.Depth = depth
			r.addCall(id, *part.Call, nested)
		case part.Result != nil:
			r.Answer(part.Result.ID, part.Result.Value, part.Result.Error)
		case part.MayBeCall():
			r.Unknown(part.Unread)
		}
	}
}

// innerDepth is 1 while a call of the graph's own is under way, as what a subgraph does is then that tool's work.
func (r *run) innerDepth() int {
	for call := range r.owners {
		if !call.Answered() {
			return 1
		}
	}
	return 0
}

func (r *run) addThinking(m gjson.Result) {
	thinking := m.Get("additional_kwargs.reasoning_content").Str
	for _, block := range m.Get("content").Array() {
		thinking += block.Get("thinking").Str + block.Get("reasoning").Str
	}
	if thinking != "" {
		r.Think(thinking + "\n")
	}
}

// addCall adds a call of a new message, unless the message is a copy that has taken the place of the call's own.
func (r *run) addCall(id string, made eval.ToolCall, nested bool) {
	call := r.Latest(made.ID)
	owner, wasInState := r.owners[call]
	isMoved := wasInState && r.inState != nil && !r.inState[owner].Exists() && call.Name == made.Name && message.SameJSON(call.Arguments, made.Arguments)
	switch {
	case call == nil || made.ID == "" || call.Answered() && !isMoved:
		call = r.AddCall(made)
	case !call.Answered():
		call.Name, call.Arguments = made.Name, made.Arguments
	}
	r.own(call, id, nested)
}

func (r *run) own(call *compose.Call, id string, nested bool) {
	if !nested {
		r.owners[call] = id
	}
}

// revise takes the calls that a reviewer or a guardrail has edited or added, before they run.
func (r *run) revise(id string, m gjson.Result, nested bool) {
	for _, made := range partsOf(m).Calls() {
		call := r.Latest(made.ID)
		owner, wasInState := r.owners[call]
		switch {
		case call == nil && r.said[id] != nil:
			r.own(r.AddCall(made), id, nested)
		case call == nil || call.Answered() || made.ID == "":
		case !wasInState || owner == id || r.said[owner] == nil: // or else the id is used again
			call.Name, call.Arguments = made.Name, made.Arguments
			r.own(call, id, nested)
		}
	}
}
