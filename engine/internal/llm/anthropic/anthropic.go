// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
)

// API is the Messages API.
var API = &api.API{
	Name: "messages", Route: "/messages", Encode: encode, ReadWhole: readWhole, ReadStream: readStream,
	Header:    http.Header{"Anthropic-Version": {"2023-06-01"}},
	Parameter: parameter, LimitField: "max_tokens", DefaultLimit: 4096,
	FormatField: "output_config.format", Formats: []func(json.RawMessage) []byte{schemaFormat},
}

var callIDForm = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func parameter(name string, value any) (string, any) {
	if name != "stop" && name != "stop_sequences" {
		return name, value
	}
	if text, single := value.(string); single {
		value = []string{text}
	}
	return "stop_sequences", value
}

func schemaFormat(schema json.RawMessage) []byte {
	return slices.Concat([]byte(`{"type":"json_schema","schema":`), schema, []byte("}"))
}

type request struct {
	Model      string        `json:"model"`
	System     string        `json:"system,omitempty"`
	Messages   []sentMessage `json:"messages"`
	Tools      []tool        `json:"tools,omitempty"`
	ToolChoice toolChoice    `json:"tool_choice,omitzero"`
	Stream     bool          `json:"stream,omitempty"`
}

// sentMessage holds plain text, or else blocks.
type sentMessage struct {
	role, text string
	blocks     []block
}

func (m sentMessage) MarshalJSON() ([]byte, error) {
	var content any = m.text
	if len(m.blocks) > 0 {
		content = m.blocks
	}
	return json.Marshal(struct {
		Role    string `json:"role"`
		Content any    `json:"content"`
	}{m.role, content})
}

// block is content of any type. One with raw goes as it came.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	raw       string
}

func (b block) MarshalJSON() ([]byte, error) {
	if b.raw != "" {
		return []byte(b.raw), nil
	}
	type fields block
	return json.Marshal(fields(b))
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type toolChoice struct {
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
}

func encode(prompt *api.Prompt) ([]byte, []api.Field, error) {
	body, err := json.Marshal(newRequest(prompt))
	return body, nil, err
}

func newRequest(prompt *api.Prompt) *request {
	r := &request{Model: prompt.Model, Stream: prompt.Stream}
	api.FitCallIDs(prompt.Messages, callIDForm)
	var system []string
	for _, m := range prompt.Messages {
		switch m.Role {
		case eval.RoleSystem:
			system = append(system, m.Text)
		case eval.RoleAssistant:
			r.addAssistant(m)
		default:
			r.addUser(m)
		}
	}
	r.System = strings.Join(system, "\n\n")
	for _, t := range prompt.Tools {
		r.Tools = append(r.Tools, tool{t.Name, t.Description, api.ParametersOf(t)})
	}
	if len(r.Tools) > 0 {
		r.ToolChoice = choiceOf(prompt.ToolChoice)
	}
	return r
}

// addUser puts the text behind any tool results before it, which are the user's too.
func (r *request) addUser(m api.Message) {
	last := len(r.Messages) - 1
	if last < 0 || r.Messages[last].role != m.Role || len(r.Messages[last].blocks) == 0 {
		r.Messages = append(r.Messages, sentMessage{role: m.Role, text: m.Text})
	} else if !m.Blank() {
		r.Messages[last].blocks = append(r.Messages[last].blocks, block{Type: "text", Text: m.Text})
	}
}

// addAssistant leaves out blank text, which the API refuses.
func (r *request) addAssistant(m api.Message) {
	if len(m.Calls) == 0 && m.Blank() {
		return
	}
	if len(m.Calls) == 0 && !m.Native.Exists() {
		r.Messages = append(r.Messages, sentMessage{role: m.Role, text: m.Text})
		return
	}
	r.Messages = append(r.Messages, sentMessage{role: m.Role, blocks: blocksOf(m)})
	var results []block
	for _, call := range m.Calls {
		results = append(results, block{Type: "tool_result", ToolUseID: call.ID, Content: call.ResultText(), IsError: call.Error != ""})
	}
	if len(results) > 0 {
		r.Messages = append(r.Messages, sentMessage{role: eval.RoleUser, blocks: results})
	}
}

// blocksOf follows the order that was kept with the message, in which a bare tool_use stands for the next call.
func blocksOf(m api.Message) (blocks []block) {
	calls := m.Calls
	addCall := func() {
		blocks = append(blocks, block{Type: typeToolUse, ID: calls[0].ID, Name: calls[0].Name, Input: api.ObjectArguments(calls[0])})
		calls = calls[1:]
	}
	if !m.Native.Exists() && !m.Blank() {
		blocks = append(blocks, block{Type: "text", Text: m.Text})
	}
	for _, kept := range m.Native.Array() {
		if kept.Get("type").Str != typeToolUse {
			blocks = append(blocks, block{raw: kept.Raw})
		} else if len(calls) > 0 {
			addCall()
		}
	}
	for len(calls) > 0 {
		addCall()
	}
	return blocks
}

func choiceOf(choice string) toolChoice {
	switch choice {
	case "", "auto", "none":
		return toolChoice{Type: choice}
	case "required":
		return toolChoice{Type: "any"}
	}
	return toolChoice{Type: "tool", Name: choice}
}
