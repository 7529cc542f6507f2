package compose

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// Call is a tool call.
type Call struct {
	eval.ToolCall
	// Partial is set while the arguments are still arriving. No check should judge such a call.
	Partial bool
	// Fragments are the arguments of a partial call.
	Fragments message.Fragments
	parallel  bool
}

// Complete makes arguments of the fragments of a partial call.
func (c *Call) Complete() {
	if c.Partial {
		c.Arguments, c.Partial = message.Arguments(c.Fragments.String()), false
	}
}

// Settle gives a call its result, or its error if failure is set.
func (c *Call) Settle(result json.RawMessage, failure string) {
	c.Complete()
	switch {
	case failure != "":
		result = nil
	case len(result) == 0:
		result = json.RawMessage("null")
	}
	c.Result, c.Error = result, failure
}

// AddCall appends a call. Calls with no result or NewRound between them were made together.
func (d *Draft) AddCall(call eval.ToolCall) *Call {
	added := &Call{ToolCall: call, parallel: d.together}
	d.RestoreCall(added)
	return added
}

// RestoreCall puts a call at the end, after Clear has taken it out.
func (d *Draft) RestoreCall(call *Call) {
	d.insert(len(d.parts), part{call: call})
	d.together = true
}

// AddCallsAfter puts calls that were made together behind the text of their message.
func (d *Draft) AddCallsAfter(text *Text, calls []eval.ToolCall) {
	place := slices.Index(d.parts, part{text: text}) + 1
	for i, call := range calls {
		d.insert(min(place+i, len(d.parts)), part{call: &Call{ToolCall: call, parallel: i > 0}})
	}
}

// AddMaybeCall keeps what may be a call, or only a structured answer.
func (d *Draft) AddMaybeCall(call eval.ToolCall) {
	call.Unconfirmed = true
	d.maybe = append(d.maybe, call)
}

// NewRound says that the next call comes from another call of the model.
func (d *Draft) NewRound() { d.together = false }

// Calls lists the calls so far.
func (d *Draft) Calls() (calls []*Call) {
	for _, p := range d.parts {
		if p.call != nil {
			calls = append(calls, p.call)
		}
	}
	return calls
}

// Waiting finds the first call with this id that has no outcome yet, or nil. Some models use an id again.
func (d *Draft) Waiting(id string) *Call {
	for _, p := range d.parts {
		if p.call != nil && p.call.ID == id && !p.call.Answered() {
			return p.call
		}
	}
	return nil
}

// Latest finds the last call with this id, or nil.
func (d *Draft) Latest(id string) *Call {
	for _, p := range slices.Backward(d.parts) {
		if p.call != nil && p.call.ID == id {
			return p.call
		}
	}
	return nil
}

// Answer settles the call that waits under an id, and returns it or nil. A call that was withdrawn has run after all.
func (d *Draft) Answer(id string, result json.RawMessage, failure string) *Call {
	if d.Latest(id) == nil {
		if at := slices.IndexFunc(d.withdrawn, func(call *Call) bool { return call.ID == id }); at >= 0 {
			d.RestoreCall(d.withdrawn[at])
		}
	}
	call := d.Waiting(id)
	if call != nil {
		call.Settle(result, failure)
		d.NewRound()
	}
	return call
}

// Withdraw takes back the calls that fit. One that has an outcome stays, since nothing can undo it.
func (d *Draft) Withdraw(fits func(*Call) bool) {
	d.remove(0, func(p part) bool { return p.call != nil && fits(p.call) && d.withdraws(p.call) })
}

// Drop takes out the calls with a name that has turned out to be no tool's.
func (d *Draft) Drop(name string) {
	d.remove(0, func(p part) bool { return p.call != nil && p.call.Name == name })
}

func (d *Draft) withdraws(call *Call) bool {
	if call.Answered() {
		return false
	}
	d.withdrawn = append(d.withdrawn, call)
	return true
}

// Hold takes the calls that wait for the user out of this turn. They have not run, so they count in the turn that decides them.
func (d *Draft) Hold(waits func(*Call) bool) (held []eval.ToolCall) {
	d.remove(0, func(p part) bool {
		if p.call == nil || !waits(p.call) {
			return false
		}
		held = append(held, eval.ToolCall{ID: p.call.ID, Name: p.call.Name, Arguments: p.call.Arguments})
		return true
	})
	if listed, err := json.Marshal(held); err == nil && len(held) > 0 {
		d.SetMetadata("awaiting_approval", gjson.ParseBytes(listed))
	}
	return held
}

// Unanswered is for Hold, where a pause stops every call that has no outcome.
func Unanswered(call *Call) bool { return !call.Answered() }

// Resume opens the turn with the calls that the last one held.
func (d *Draft) Resume(held []eval.ToolCall) {
	for _, call := range held {
		d.AddCall(call)
	}
	d.NewRound()
}

// innerCallsKey is where Mastra lists, in the result of a call of a sub-agent, the calls that this one made.
const innerCallsKey = "subAgentToolResults"

// maxAgentDepth bounds the sub-agents within sub-agents whose calls are read.
const maxAgentDepth = 16

func addInnerCalls(reply *eval.Reply, outer *eval.ToolCall) {
	if !bytes.Contains(outer.Result, []byte(innerCallsKey)) {
		return
	}
	for _, item := range gjson.GetBytes(outer.Result, innerCallsKey).Array() {
		call := message.Call(item)
		call.Depth = outer.Depth + 1
		if call.Name == "" || call.Depth > maxAgentDepth {
			reply.MarkUnseen(eval.ObserveToolCalls, "a call of a sub-agent cannot be read; to see it anyway, give the target a tap")
			continue
		}
		reply.AddCall(call, false)
		addInnerCalls(reply, &call)
	}
}
