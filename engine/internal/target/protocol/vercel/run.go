package vercel

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/target/protocol"
)

const approvalRequested = "approval-requested"

// run reads the chunks of one response, into a reply and into the message that useChat would keep.
type run struct {
	*protocol.Draft
	message message
	// open has the texts and thoughts that have not ended, and blocks all of them.
	open              map[string]*block
	blocks            []*block
	sawStep, finished bool
	usage             gjson.Result
}

type block struct {
	part  part
	text  *protocol.Text
	whole strings.Builder
}

func cloned(parts []part) []part {
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i] = maps.Clone(parts[i])
	}
	return parts
}

func (r *run) newPart(kind string) part {
	p := part{"type": protocol.Quoted(kind)}
	r.message.Parts = append(r.message.Parts, p)
	return p
}

// take copies a chunk's field, if it has it.
func (p part) take(key string, value gjson.Result) {
	if value.Exists() {
		p[key] = json.RawMessage(value.Raw)
	}
}

func (r *run) add(_ string, chunk gjson.Result) error {
	r.addMetadata(chunk.Get("messageMetadata"))
	kind := chunk.Get("type").Str
	switch family, stage, _ := strings.Cut(kind, "-"); {
	case kind == "error":
		return protocol.Reported(cmp.Or(chunk.Get("errorText").Str, chunk.Raw))
	case kind == "abort":
		return protocol.Reported("the response was aborted", chunk.Get("reason").Str)
	case kind == "start":
		r.message.ID = cmp.Or(chunk.Get("messageId").Str, r.message.ID)
	case kind == "start-step":
		r.newPart("step-start")
		r.NewRound()
		r.sawStep, r.finished = true, false
	case kind == "finish":
		r.finished = true // and an error may still follow
		return api.CheckEnding(chunk.Get("finishReason").Str)
	case (family == "text" || family == "reasoning") && stage != "file":
		r.addBlock(family, stage, chunk)
	case family == "tool":
		r.addTool(stage, chunk)
	case family == "data":
		r.SetMetadata(stage, chunk.Get("data"))
		r.keep(chunk)
	case family == "source", family == "file":
		r.AppendMetadata(family+"s", chunk)
		r.keep(chunk)
	}
	return nil
}

// keep adds a chunk that is a part as it stands. One with the id of an earlier one replaces it.
func (r *run) keep(chunk gjson.Result) {
	if chunk.Get("transient").Bool() {
		return
	}
	kind, id := chunk.Get("type").Str, chunk.Get("id").Str
	at := slices.IndexFunc(r.message.Parts, func(p part) bool { return p.is("type", kind) && p.is("id", id) })
	if at < 0 {
		at = len(r.message.Parts)
		r.newPart(kind)
	}
	for key, value := range chunk.Map() {
		r.message.Parts[at].take(key, value)
	}
}

// addMetadata also finds usage, which routes put there by custom.
func (r *run) addMetadata(metadata gjson.Result) {
	if !metadata.IsObject() {
		return
	}
	r.MergeMetadata(metadata)
	merged := eval.Object{}
	maps.Copy(merged, r.message.Metadata)
	for key, value := range metadata.Map() {
		merged[key] = json.RawMessage(value.Raw)
	}
	r.message.Metadata = merged
	for _, usage := range []gjson.Result{metadata, metadata.Get("usage"), metadata.Get("totalUsage")} {
		if usage.Get("inputTokens").Exists() {
			r.usage = usage
		}
	}
}

func (r *run) addBlock(family, stage string, chunk gjson.Result) {
	key := family + " " + chunk.Get("id").Str
	b := r.open[key]
	if b == nil && stage == "end" {
		return
	}
	if b == nil {
		b = &block{part: r.newPart(family)}
		if r.open[key], r.blocks = b, append(r.blocks, b); family == "text" {
			b.text = r.NewText(key)
		}
	}
	b.part.take("providerMetadata", chunk.Get("providerMetadata"))
	piece := chunk.Get("delta").Str
	if b.whole.WriteString(piece); b.text != nil {
		b.text.Add(piece)
	} else {
		r.Think(piece)
	}
	if stage == "end" {
		if delete(r.open, key); b.text == nil {
			r.Think("\n")
		}
	}
}

func (r *run) addTool(stage string, chunk gjson.Result) {
	id, name := chunk.Get("toolCallId").Str, chunk.Get("toolName").Str
	call, p := r.Waiting(id), r.toolPart(id)
	if call == nil && name != "" {
		call, p = r.AddCall(eval.ToolCall{ID: id, Name: name}), r.newPart("tool-"+name)
		if call.Partial, p["toolCallId"] = true, protocol.Quoted(id); chunk.Get("dynamic").Bool() {
			p["type"], p["toolName"] = protocol.Quoted("dynamic-tool"), protocol.Quoted(name)
		}
	}
	if p == nil {
		return
	}
	p.take("providerExecuted", chunk.Get("providerExecuted"))
	if call != nil && (stage == "input-available" || stage == "input-error") {
		call.Arguments, call.Partial = llm.Arguments(chunk.Get("input").Raw), false
		p["state"], p["input"] = protocol.Quoted("input-available"), call.Arguments
		p.take("callProviderMetadata", chunk.Get("providerMetadata"))
	}
	switch stage {
	case "output-available":
		if !chunk.Get("preliminary").Bool() {
			output := json.RawMessage(cmp.Or(chunk.Get("output").Raw, "null"))
			r.Answer(id, output, "")
			p.settle(output, "")
		}
	case "input-error", "output-error":
		failure := cmp.Or(chunk.Get("errorText").Str, "the tool failed")
		r.Answer(id, nil, failure)
		p.settle(nil, failure)
	case "output-denied":
		r.Answer(id, nil, "the call was denied")
		p["state"] = protocol.Quoted("output-denied")
	case "approval-request":
		approval := part{}
		for key, field := range map[string]string{"id": "approvalId", "signature": "signature", "inputSchemaInput": "inputSchemaInput", "descriptor": "approvalDescriptor"} {
			approval.take(key, chunk.Get(field))
		}
		p["state"] = protocol.Quoted(approvalRequested)
		p["approval"], _ = json.Marshal(approval) // its values came as JSON
	}
}

func (r *run) toolPart(id string) part {
	for _, p := range slices.Backward(r.message.Parts) {
		if p.is("toolCallId", id) {
			return p
		}
	}
	return nil
}

// finish completes the message, shows what the agent asks, and returns the calls that wait for the answer.
func (r *run) finish() []eval.ToolCall {
	r.Count(r.usage.Get("inputTokens").Int(), r.usage.Get("outputTokens").Int())
	for _, b := range r.blocks {
		b.part["text"], b.part["state"] = protocol.Quoted(b.whole.String()), protocol.Quoted("done")
	}
	held := r.Hold(func(call *protocol.Call) bool { return r.toolPart(call.ID).is("state", approvalRequested) })
	for _, call := range held {
		r.NewText("").Set(protocol.AskApproval(call.Name, call.ArgumentsText()))
	}
	// A tool that the browser runs has no result here, and models refuse a call without one.
	for _, call := range r.Calls() {
		if p := r.toolPart(call.ID); !call.Answered() && p != nil {
			call.Partial, p["input"] = false, eval.JSONOrText(call.ArgumentsText())
			p.settle(protocol.Quoted(eval.NeutralResult), "")
		}
	}
	return held
}
