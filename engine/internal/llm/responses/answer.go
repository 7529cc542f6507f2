package responses

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/goopenai"
	"audition/engine/internal/message"
	"audition/engine/internal/transport"
)

// maxItems leaves room for reasoning and a remark beside each call.
const maxItems = 3 * transport.MaxCalls

// answer reads a response or a stream into the call's answer. It reads the items as
// they came, since the library's type for them drops what must go back.
type answer struct {
	*api.Call
	// done holds a stream's finished items, and callsBegun counts the calls that it announced.
	done       []gjson.Result
	callsBegun int
	// commenting says that the message under way is the model's remark on its work, and no part of its answer.
	commenting bool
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
	if response.Get("output.#").Int() > maxItems {
		return transport.TooManyCalls()
	}
	a := &answer{Call: call}
	a.finish(response, "")
	return nil
}

func readStream(call *api.Call) error {
	a := &answer{Call: call}
	err := a.EachEvent("response.completed", a.addEvent)
	// The provider's tools have run, even if the stream then broke.
	if err != nil && a.ProviderCalls == nil {
		for _, item := range a.done {
			if !isClientCall(item) {
				a.ProviderCalls = append(a.ProviderCalls, callsIn(item)...)
			}
		}
	}
	return err
}

func (a *answer) addEvent(event gjson.Result) (last bool, err error) {
	switch kind := openai.ResponseStreamEventType(event.Get("type").Str); kind {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		if a.commenting {
			a.AddReasoning(event.Get("delta").Str)
		} else {
			a.AddText(event.Get("delta").Str)
		}
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		a.AddReasoning(event.Get("delta").Str)
	case openai.ResponseStreamEventOutputItemAdded:
		a.beginItem(event.Get("item"))
	case openai.ResponseStreamEventOutputItemDone:
		a.done = append(a.done, event.Get("item"))
		if len(a.done) > maxItems {
			return true, transport.TooManyCalls()
		}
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

func (a *answer) beginItem(item gjson.Result) {
	a.commenting = isCommentary(item)
	switch {
	case isClientCall(item):
		a.callsBegun++
		a.NotePiece("")
	case item.Get("type").Str == typeMessage && !a.commenting && a.Text() != "":
		a.AddText("\n\n")
	}
}

func isCommentary(item gjson.Result) bool { return item.Get("phase").Str == "commentary" }

func isClientCall(item gjson.Result) bool {
	kind := item.Get("type").Str
	return kind == typeCall || kind == typeCustomCall
}

func callsIn(item gjson.Result) []eval.ToolCall {
	read, _ := message.Read(item) // an item that cannot be read has no calls
	return read.Calls()
}

// finish takes the whole response, whose text replaces what has streamed.
func (a *answer) finish(response gjson.Result, status string) {
	items := response.Get("output").Array()
	if len(items) < len(a.done) {
		items = a.done
	}
	var texts, remarks, thoughts, kept []string
	needed := false
	for i, item := range items {
		raw := item.Raw
		switch kind := item.Get("type").Str; kind {
		case typeMessage:
			text := strings.Join(textsOf(item.Get("content")), "")
			if isCommentary(item) {
				remarks = append(remarks, text)
			} else {
				texts = append(texts, text)
			}
			needed = needed || item.Get("phase").Str != ""
		case typeCall, typeCustomCall:
			arguments := item.Get("arguments").String()
			if kind == typeCustomCall {
				arguments, needed = string(message.Call(item).Arguments), true
			}
			a.AddCall(i, item.Get("call_id").Str, item.Get("name").Str, arguments)
			raw = fmt.Sprintf(`{"type":%q,"id":%s}`, kind, cmp.Or(item.Get("id").Raw, `""`))
		case typeReasoning:
			thoughts = append(thoughts, textsOf(item.Get("summary"))...)
			thoughts = append(thoughts, textsOf(item.Get("content"))...)
			needed = true
		default:
			a.ProviderCalls = append(a.ProviderCalls, callsIn(item)...)
			needed = true
		}
		kept = append(kept, raw)
	}
	// Remarks with nothing after them are all that the user gets.
	if len(texts) == 0 && len(a.ToolCalls()) == 0 {
		texts, remarks = remarks, nil
	}
	if a.Reasoning() == "" {
		a.AddReasoning(strings.Join(append(thoughts, remarks...), "\n"))
	}
	if text := strings.Join(texts, "\n\n"); text != "" || len(remarks) > 0 {
		a.SetText(text)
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
