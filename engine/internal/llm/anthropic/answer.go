package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/engine/internal/transport"
)

const typeToolUse = "tool_use"

// maxBlocks leaves room for a result and a text beside each call.
const maxBlocks = 3 * transport.MaxCalls

// answer reads a message or a stream into the call's answer.
type answer struct {
	*api.Call
	blocks []*blockDraft
}

// blockDraft is a content block as it opened, and the pieces of its fields since.
type blockDraft struct {
	index   int
	opening gjson.Result
	pieces  map[string]*strings.Builder
}

func readWhole(call *api.Call) error {
	a := &answer{Call: call}
	body, err := a.ReadJSON()
	if err != nil {
		return err
	}
	whole := gjson.ParseBytes(body)
	content := whole.Get("content")
	if !content.IsArray() {
		return api.UnexpectedShape("the answer has no list of content", body)
	}
	for i, block := range content.Array() {
		a.open(i, block)
	}
	a.StopReason = whole.Get("stop_reason").Str
	a.addUsage(whole.Get("usage"))
	return a.keepBlocks()
}

func readStream(call *api.Call) error {
	a := &answer{Call: call}
	err := a.EachEvent("message_stop", a.addEvent)
	return cmp.Or(err, a.keepBlocks())
}

func (a *answer) addEvent(event gjson.Result) (last bool, err error) {
	switch index := int(event.Get("index").Int()); event.Get("type").Str {
	case "message_start":
		a.addUsage(event.Get("message.usage"))
	case "content_block_start":
		a.open(index, event.Get("content_block"))
	case "content_block_delta":
		a.extend(index, event.Get("delta"))
	case "message_delta":
		a.StopReason = cmp.Or(event.Get("delta.stop_reason").Str, a.StopReason)
		a.addUsage(event.Get("usage"))
	case "message_stop":
		return true, nil
	}
	if len(a.blocks) > maxBlocks {
		return false, transport.TooManyCalls()
	}
	return false, nil
}

func (a *answer) open(index int, block gjson.Result) {
	a.blocks = append(a.blocks, &blockDraft{index: index, opening: block})
	switch block.Get("type").Str {
	case "text":
		a.AddText(block.Get("text").Str)
	case "thinking":
		a.AddReasoning(block.Get("thinking").Str)
	case typeToolUse:
		arguments := block.Get("input").Raw
		if input := block.Get("input"); input.IsObject() && len(input.Map()) == 0 { // a stream opens with {}
			arguments = ""
		}
		a.AddCall(len(a.blocks), block.Get("id").Str, block.Get("name").Str, arguments)
	}
}

func (a *answer) extend(index int, delta gjson.Result) {
	place, block := 0, &blockDraft{}
	for i, opened := range a.blocks {
		if opened.index == index {
			place, block = i+1, opened
		}
	}
	switch delta.Get("type").Str {
	case "text_delta":
		a.AddText(block.add("text", delta.Get("text").Str))
	case "thinking_delta":
		a.AddReasoning(block.add("thinking", delta.Get("thinking").Str))
	case "signature_delta":
		block.add("signature", delta.Get("signature").Str)
	case "input_json_delta":
		// The provider's own tools send these too.
		if piece := block.add("input", delta.Get("partial_json").Str); block.kind() == typeToolUse {
			a.AddCall(place, "", "", piece)
		}
	}
}

func (b *blockDraft) kind() string { return b.opening.Get("type").Str }

func (b *blockDraft) add(field, piece string) string {
	if b.pieces == nil {
		b.pieces = map[string]*strings.Builder{}
	}
	if b.pieces[field] == nil {
		b.pieces[field] = &strings.Builder{}
		b.pieces[field].WriteString(b.opening.Get(field).Str)
	}
	b.pieces[field].WriteString(piece)
	return piece
}

// whole is the block as it would have come unstreamed.
func (b *blockDraft) whole() (raw string, err error) {
	raw = b.opening.Raw
	for _, field := range [...]string{"text", "thinking", "signature", "input"} {
		switch pieces := b.pieces[field]; {
		case pieces == nil:
		case field == "input":
			raw, err = sjson.SetRaw(raw, field, string(message.Arguments(pieces.String())))
		default:
			raw, err = sjson.Set(raw, field, pieces.String())
		}
		if err != nil {
			return "", err
		}
	}
	return raw, nil
}

// keepBlocks keeps the content where text and calls cannot rebuild it: thinking must go back signed and in its place.
func (a *answer) keepBlocks() error {
	var kept []string
	needed := false
	for _, block := range a.blocks {
		raw, err := block.whole()
		if err != nil {
			return err
		}
		switch block.kind() {
		case typeToolUse:
			raw = `{"type":"tool_use"}`
		case "text":
			if strings.TrimSpace(gjson.Get(raw, "text").Str) == "" {
				continue
			}
		default:
			needed = true
			a.addProviderBlock(raw)
		}
		kept = append(kept, raw)
	}
	if needed {
		a.Native = json.RawMessage("[" + strings.Join(kept, ",") + "]")
	}
	return nil
}

// addProviderBlock takes the call or the result of a tool that Anthropic runs, such as its web search or an MCP server's.
func (a *answer) addProviderBlock(block string) {
	for _, part := range message.Parts(gjson.Parse("[" + block + "]")) {
		if part.Call != nil {
			a.ProviderCalls = append(a.ProviderCalls, *part.Call)
		}
		if part.Result != nil {
			part.Result.Answer(a.ProviderCalls)
		}
	}
}

// addUsage takes running totals. Cached input is counted apart there.
func (a *answer) addUsage(usage gjson.Result) {
	input := usage.Get("input_tokens").Int() + usage.Get("cache_read_input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int()
	a.Tokens.Input = max(a.Tokens.Input, int(input))
	a.Tokens.Output = max(a.Tokens.Output, int(usage.Get("output_tokens").Int()))
}
