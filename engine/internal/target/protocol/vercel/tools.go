package vercel

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/protocol"
)

// States of a tool's part.
const (
	approvalRequested = "approval-requested"
	approvalResponded = "approval-responded"
)

// toolStages are the types of a tool's chunks, after "tool-".
var toolStages = []string{
	"input-start", "input-delta", "input-available", "input-error", "approval-request", "approval-response", "output-available", "output-error", "output-denied",
}

// approvalFields gives, for each field of a part's approval, its name in a request for one.
var approvalFields = map[string]string{
	"id": "approvalId", "signature": "signature", "inputSchemaInput": "inputSchemaInput", "descriptor": "approvalDescriptor",
	"requestReason": "reason", "isAutomatic": "isAutomatic",
}

func (r *run) addTool(stage string, chunk gjson.Result) {
	if stage == "approval-response" {
		r.addDecision(chunk)
		return
	}
	id, name := chunk.Get("toolCallId").Str, chunk.Get("toolName").Str
	call, p := r.Waiting(id), r.toolPart(id)
	if call == nil && name != "" {
		call, p = r.AddCall(eval.ToolCall{ID: id, Name: name}), r.newToolPart(id, name, chunk.Get("dynamic").Bool())
		call.Partial = true
	}
	if p == nil {
		p = part{} // a call that was taken back may still get its outcome
	}
	p.take("providerExecuted", chunk.Get("providerExecuted"))
	if call != nil && stage == "input-delta" {
		call.Fragments.Add(chunk.Get("inputTextDelta").Str)
	}
	if call != nil && (stage == "input-available" || stage == "input-error") {
		call.Arguments, call.Partial = message.Arguments(chunk.Get("input").Raw), false
		p["state"], p["input"] = protocol.Quoted("input-available"), call.Arguments
		p.take("callProviderMetadata", chunk.Get("providerMetadata"))
	}
	switch stage {
	case "output-available":
		if !chunk.Get("preliminary").Bool() {
			r.settle(id, p, json.RawMessage(cmp.Or(chunk.Get("output").Raw, "null")), "")
		}
	case "input-error", "output-error":
		r.settle(id, p, nil, cmp.Or(chunk.Get("errorText").Str, "the tool failed"))
	case "output-denied":
		r.deny(id, p)
	case "approval-request":
		approval := part{}
		for key, field := range approvalFields {
			approval.take(key, chunk.Get(field))
		}
		p["state"], p["approval"] = protocol.Quoted(approvalRequested), nil
		p.change("approval", approval)
	}
}

func (r *run) newToolPart(id, name string, isDynamic bool) part {
	p := r.newPart("tool-" + name)
	p["toolCallId"] = protocol.Quoted(id)
	if isDynamic {
		p["type"], p["toolName"] = protocol.Quoted("dynamic-tool"), protocol.Quoted(name)
	}
	return p
}

func (r *run) toolPart(id string) part {
	for _, p := range slices.Backward(r.message.Parts) {
		if p.is("toolCallId", id) {
			return p
		}
	}
	return nil
}

// settle gives a call and its part their outcome. A later one replaces an earlier one.
func (r *run) settle(id string, p part, output json.RawMessage, failure string) {
	if r.Answer(id, output, failure) == nil && r.Latest(id) != nil {
		r.Latest(id).Settle(output, failure)
	}
	p.settle(output, failure)
}

func (r *run) deny(id string, p part) {
	r.Answer(id, nil, "the call was denied")
	p["state"] = protocol.Quoted("output-denied")
}

// addDecision takes an approval that the server has given or refused by itself.
func (r *run) addDecision(chunk gjson.Result) {
	for _, p := range r.message.Parts {
		if p["approval"] == nil || gjson.GetBytes(p["approval"], "id").Str != chunk.Get("approvalId").Str {
			continue
		}
		decision := part{}
		decision.take("approved", chunk.Get("approved"))
		decision.take("reason", chunk.Get("reason"))
		p["state"] = protocol.Quoted(approvalResponded)
		p.change("approval", decision)
		p.take("providerExecuted", chunk.Get("providerExecuted"))
	}
}
