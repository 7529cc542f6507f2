package vercel

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
)

// run reads the chunks of one response, into a reply and into the message that useChat would keep.
type run struct {
	*compose.Draft
	message uiMessage
	// open has the texts and thoughts that have not ended, and blocks all of them.
	open              map[string]*block
	blocks            []*block
	sawStep, finished bool
	// step is the reply as the latest step began.
	step  compose.Mark
	usage gjson.Result
}

type block struct {
	part  part
	text  *compose.Text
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

func (r *run) add(name string, chunk gjson.Result) error {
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
		r.step, r.sawStep, r.finished = r.Mark(), true, false
	case kind == "reset-step":
		r.resetStep()
	case kind == "finish-step", kind == "message-metadata":
	case kind == "custom", kind == "reasoning-file", kind == "steering-message":
		r.keep(chunk)
	case kind == "finish":
		r.finished = true // and an error may still follow
		return api.CheckEnding(chunk.Get("finishReason").Str)
	case (family == "text" || family == "reasoning") && (stage == "start" || stage == "delta" || stage == "end"):
		r.addBlock(family, stage, chunk)
	case family == "tool" && slices.Contains(toolStages, stage):
		r.addTool(stage, chunk)
	case family == "data":
		r.SetMetadata(stage, chunk.Get("data"))
		r.keep(chunk)
	case family == "source", family == "file":
		r.AppendMetadata(family+"s", chunk)
		r.keep(chunk)
	default:
		protocol.NoteUnknown(r.Draft, name, kind)
	}
	return nil
}

// resetStep takes back what the latest step has sent, as the server begins it again.
func (r *run) resetStep() {
	parts := r.message.Parts
	for len(parts) > 0 && !parts[len(parts)-1].is("type", "step-start") {
		parts = parts[:len(parts)-1]
	}
	r.message.Parts = parts
	clear(r.open)
	r.GoBack(r.step)
	for key, value := range r.message.Metadata { // which is the whole message's
		r.SetMetadata(key, gjson.ParseBytes(value))
	}
}

// keep adds a chunk that is a part as it stands. One with the id of an earlier one replaces it.
func (r *run) keep(chunk gjson.Result) {
	if chunk.Get("transient").Bool() {
		return
	}
	kind, id := chunk.Get("type").Str, chunk.Get("id").Str
	at := -1
	if id != "" {
		at = slices.IndexFunc(r.message.Parts, func(p part) bool { return p.is("id", id) && p.is("type", kind) })
	}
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
	merged := part{}
	maps.Copy(merged, r.message.Metadata)
	for key, value := range metadata.Map() {
		merged.take(key, value)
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
	if b == nil || stage == "start" {
		b = &block{part: r.newPart(family)}
		r.open[key] = b
		r.blocks = append(r.blocks, b)
		if family == "text" {
			b.text = r.NewText(key)
		}
	}
	b.part.take("providerMetadata", chunk.Get("providerMetadata"))
	piece := chunk.Get("delta").Str
	b.whole.WriteString(piece)
	if b.text != nil {
		b.text.Add(piece)
	} else {
		r.Think(piece)
	}
	if stage == "end" {
		delete(r.open, key)
		if b.text == nil {
			r.Think("\n")
		}
	}
}

// finish completes the message, shows what the agent asks, and returns the calls that wait for the answer.
func (r *run) finish() []eval.ToolCall {
	r.Count(r.usage.Get("inputTokens").Int(), r.usage.Get("outputTokens").Int())
	for _, b := range r.blocks {
		b.part["text"], b.part["state"] = protocol.Quoted(b.whole.String()), protocol.Quoted("done")
	}
	held := r.Hold(func(call *compose.Call) bool { return r.toolPart(call.ID).is("state", approvalRequested) })
	for _, call := range held {
		r.NewText("").Set(protocol.AskApproval(call.Name, call.ArgumentsText()))
	}
	for _, call := range r.Calls() {
		p := r.toolPart(call.ID)
		switch {
		case call.Answered() || p == nil:
		case gjson.GetBytes(p["approval"], "approved").Type == gjson.False:
			r.deny(call.ID, p)
		default:
			// A tool that the browser runs has no result here, and models refuse a call without one.
			call.Complete()
			p["input"] = eval.JSONOrText(call.ArgumentsText())
			p.settle(protocol.Quoted(eval.NeutralResult), "")
		}
	}
	return held
}
