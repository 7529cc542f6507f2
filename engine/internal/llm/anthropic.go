package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

type messagesRequest struct {
	Model      string          `json:"model"`
	System     string          `json:"system,omitempty"`
	Messages   []eval.Message  `json:"messages"`
	Tools      []anthropicTool `json:"tools,omitempty"`
	ToolChoice anthropicChoice `json:"tool_choice,omitzero"`
	Stream     bool            `json:"stream,omitempty"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type anthropicChoice struct {
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
}

func (a *attempt) askAnthropic(request *Request, fields []field) error {
	body, err := json.Marshal(newMessagesRequest(a.client.model.Model, request))
	if err != nil {
		return err
	}
	if err := a.post(routeMessages, body, fields); err != nil {
		return err
	}
	if request.Stream {
		return a.streamAnthropic()
	}
	if body, err = a.readJSON(); err != nil {
		return err
	}
	message := gjson.ParseBytes(body)
	content := message.Get("content")
	if !content.IsArray() {
		return unexpectedShape("the answer has no list of content", body)
	}
	for i, block := range content.Array() {
		a.addBlock(i, block)
	}
	a.stopReason = message.Get("stop_reason").Str
	a.addAnthropicUsage(message.Get("usage"))
	return nil
}

func newMessagesRequest(model string, request *Request) messagesRequest {
	out := messagesRequest{Model: model, Stream: request.Stream}
	var system []string
	for _, message := range request.Messages {
		if message.Role == eval.RoleSystem {
			system = append(system, message.Content)
		} else {
			out.Messages = append(out.Messages, message)
		}
	}
	out.System = strings.Join(system, "\n\n")
	for _, tool := range request.Tools {
		out.Tools = append(out.Tools, anthropicTool{tool.Name, tool.Description, schemaOf(tool)})
	}
	if len(out.Tools) > 0 {
		out.ToolChoice = anthropicToolChoice(request.ToolChoice)
	}
	return out
}

func anthropicToolChoice(choice string) anthropicChoice {
	switch choice {
	case "", "auto", "none":
		return anthropicChoice{Type: choice}
	case "required":
		return anthropicChoice{Type: "any"}
	}
	return anthropicChoice{Type: "tool", Name: choice}
}

// addBlock takes a content block, or a piece of one.
func (a *attempt) addBlock(index int, block gjson.Result) {
	switch block.Get("type").Str {
	case "text", "text_delta":
		a.addText(block.Get("text").Str)
	case "thinking", "thinking_delta":
		a.addReasoning(block.Get("thinking").Str)
	case "tool_use":
		arguments := ""
		if input := block.Get("input"); len(input.Map()) > 0 { // a stream opens with {}
			arguments = input.Raw
		}
		a.addTool(index, block.Get("name").Str, arguments)
	case "input_json_delta":
		// The provider's own tools send these too.
		if last := len(a.tools) - 1; last >= 0 && a.tools[last].index == index {
			a.addTool(index, "", block.Get("partial_json").Str)
		}
	}
}

// addAnthropicUsage takes running totals. Cached input is counted apart there.
func (a *attempt) addAnthropicUsage(usage gjson.Result) {
	input := usage.Get("input_tokens").Int() + usage.Get("cache_read_input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int()
	a.inputTokens = max(a.inputTokens, int(input))
	a.outputTokens = max(a.outputTokens, int(usage.Get("output_tokens").Int()))
}

func (a *attempt) streamAnthropic() error {
	events := transport.NewEvents(a.try, transport.SSE)
	for begun := false; ; begun = true {
		event, err := events.Next()
		switch {
		case !begun && errors.Is(err, io.EOF):
			return noEvents(a.try)
		case errors.Is(err, io.EOF):
			return transport.BrokenStream("the stream ended before message_stop")
		case err != nil:
			return err
		}
		if err := checkPayload(event.Data); err != nil {
			return err
		}
		if last := a.addAnthropicEvent(gjson.ParseBytes(event.Data)); last {
			return nil
		}
	}
}

func (a *attempt) addAnthropicEvent(event gjson.Result) (last bool) {
	switch index := int(event.Get("index").Int()); event.Get("type").Str {
	case "message_start":
		a.addAnthropicUsage(event.Get("message.usage"))
	case "content_block_start":
		a.addBlock(index, event.Get("content_block"))
	case "content_block_delta":
		a.addBlock(index, event.Get("delta"))
	case "message_delta":
		a.stopReason = cmp.Or(event.Get("delta.stop_reason").Str, a.stopReason)
		a.addAnthropicUsage(event.Get("usage"))
	case "message_stop":
		return true
	}
	return false
}
