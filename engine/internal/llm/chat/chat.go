// Package chat speaks OpenAI's Chat Completions, as most providers and local servers do.
package chat

import (
	"encoding/json"
	"fmt"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/goopenai"
)

// API is Chat Completions.
var API = &api.API{
	Name: "chat", Route: "/chat/completions", Encode: encode, ReadWhole: readWhole, ReadStream: readStream,
	FormatField: "response_format", Formats: []func(json.RawMessage) []byte{schemaFormat, goopenai.AnyJSON},
	Extras: []api.Extra{{
		Field:  api.Field{Path: FieldStreamOptions, Value: []byte(`{"include_usage":true}`)},
		Wanted: func(p *api.Prompt) bool { return p.Stream }, Words: []string{"include_usage"},
	}},
}

// FieldStreamOptions asks a stream to count its tokens.
const FieldStreamOptions = "stream_options"

func schemaFormat(schema json.RawMessage) []byte {
	return []byte(`{"type":"json_schema","json_schema":{` + goopenai.SchemaMembers(schema) + `}}`)
}

func encode(prompt *api.Prompt) ([]byte, []api.Field, error) {
	r := request{Model: prompt.Model, Messages: make([]message, 0, 2*len(prompt.Messages)), Stream: prompt.Stream}
	for i := range prompt.Messages {
		r.addMessage(&prompt.Messages[i])
	}
	for _, t := range prompt.Tools {
		function := openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: api.ParametersOf(t)}
		r.Tools = append(r.Tools, tool{openai.ToolTypeFunction, function})
	}
	if len(prompt.Tools) > 0 && prompt.ToolChoice != "" {
		r.ToolChoice = toolChoice(prompt.ToolChoice)
	}
	body, err := json.Marshal(&r)
	return body, r.fields, err
}

// request stands in for the library's, which refuses some requests by the model's name alone,
// and encodes each message and tool twice: a quarter of the time of an agent's turn.
type request struct {
	Model      string    `json:"model"`
	Messages   []message `json:"messages"`
	Stream     bool      `json:"stream"`
	Tools      []tool    `json:"tools,omitempty"`
	ToolChoice any       `json:"tool_choice,omitempty"`
	// fields put back what the provider added to its own messages.
	fields []api.Field
}

type tool struct {
	Type     openai.ToolType           `json:"type"`
	Function openai.FunctionDefinition `json:"function"`
}

type message struct {
	Role string `json:"role"`
	// Content is left out beside calls, where some providers refuse an empty one.
	Content    *string         `json:"content,omitempty"`
	ToolCalls  []eval.ChatCall `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

func (r *request) addMessage(m *api.Message) {
	said := message{Role: m.Role}
	if m.Text != "" || len(m.Calls) == 0 {
		said.Content = &m.Text
	}
	for i := range m.Calls {
		said.ToolCalls = append(said.ToolCalls, m.Calls[i].ChatCall())
	}
	m.Native.ForEach(func(path, value gjson.Result) bool {
		r.fields = append(r.fields, api.Field{Path: fmt.Sprintf("messages.%d.%s", len(r.Messages), path.Str), Value: []byte(value.Raw)})
		return true
	})
	r.Messages = append(r.Messages, said)
	for _, call := range m.Calls {
		r.Messages = append(r.Messages, message{Role: eval.RoleTool, Content: new(call.ResultText()), ToolCallID: call.ID})
	}
}

func toolChoice(choice string) any {
	switch choice {
	case "auto", "none", "required":
		return choice
	}
	return openai.ToolChoice{Type: openai.ToolTypeFunction, Function: openai.ToolFunction{Name: choice}}
}
