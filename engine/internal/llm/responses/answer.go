package responses

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/goopenai"
	"audition/engine/internal/transport"
)

// answer reads a response or a stream into the call's answer. It reads the items as
// they came, since the library's type for them drops what must go back.
type answer struct {
	*api.Call
	// done holds a stream's finished items, and callsBegun counts the calls that it announced.
	done       []gjson.Result
	callsBegun int
}

func readWhole(call *api.Call) error {
	body, err := call.ReadJSON()
	if err != nil {
		return err
	}
	response := gjson.ParseBytes(body)
	if !response.Get("output").IsArray() {
		return api.UnexpectedShape("the answer has no list of output", body)
	}
	a := &answer{Call: call}
	a.finish(response, "")
	return nil
}

func readStream(call *api.Call) error {
	a := &answer{Call: call}
	return a.EachEvent("response.completed", a.addEvent)
}

func (a *answer) addEvent(event gjson.Result) (last bool, err error) {
	switch kind := openai.ResponseStreamEventType(event.Get("type").Str); kind {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		a.AddText(event.Get("delta").Str)
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		a.AddReasoning(event.Get("delta").Str)
	case openai.ResponseStreamEventOutputItemAdded:
		a.beginItem(event.Get("item.type").Str)
	case openai.ResponseStreamEventOutputItemDone:
		a.done = append(a.done, event.Get("item"))
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		response := event.Get("response")
		if err := api.CheckPayload([]byte(cmp.Or(response.Raw, "{}"))); err != nil {
			return true, err
		}
		a.finish(response, strings.TrimPrefix(string(kind), "response."))
		if api.CheckEnding(a.StopReason) == nil && len(a.ToolCalls()) < a.callsBegun {
			return true, transport.BrokenStream("the stream began a tool call and never finished it")
		}
		return true, nil
	}
	return false, nil
}

func (a *answer) beginItem(kind string) {
	switch {
	case kind == typeCall:
		a.callsBegun++
		a.NotePiece("")
	case kind == typeMessage && a.Text() != "":
		a.AddText("\n\n")
	}
}

// finish takes the whole response. Text and thinking that have streamed are not added again.
func (a *answer) finish(response gjson.Result, status string) {
	items := response.Get("output").Array()
	if len(items) < len(a.done) {
		items = a.done
	}
	var texts, thoughts, kept []string
	needed := false
	for i, item := range items {
		raw := item.Raw
		switch item.Get("type").Str {
		case typeMessage:
			texts = append(texts, strings.Join(textsOf(item.Get("content")), ""))
			needed = needed || item.Get("phase").Str != ""
		case typeCall:
			a.AddCall(i, item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").String())
			raw = fmt.Sprintf(`{"type":"function_call","id":%s}`, cmp.Or(item.Get("id").Raw, `""`))
		case typeReasoning:
			thoughts = append(append(thoughts, textsOf(item.Get("summary"))...), textsOf(item.Get("content"))...)
			needed = true
		default:
			needed = true
		}
		kept = append(kept, raw)
	}
	if a.Reasoning() == "" {
		a.AddReasoning(strings.Join(thoughts, "\n"))
	}
	if a.Text() == "" {
		a.AddText(strings.Join(texts, "\n\n"))
	}
	if needed {
		a.Native = json.RawMessage("[" + strings.Join(kept, ",") + "]")
	}
	a.StopReason = cmp.Or(response.Get("incomplete_details.reason").Str, response.Get("status").Str, status)
	count := func(path string) int { return int(response.Get("usage." + path).Int()) }
	a.Tokens = goopenai.Tokens(count("input_tokens"), count("output_tokens"), count("total_tokens"), count("input_tokens_details.cached_tokens"))
}

func textsOf(parts gjson.Result) (texts []string) {
	for _, part := range parts.Array() {
		texts = append(texts, cmp.Or(part.Get("text").Str, part.Get("refusal").Str, part.Str))
	}
	return texts
}
