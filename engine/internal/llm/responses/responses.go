// Package responses speaks OpenAI's Responses API. Each request carries the whole
// history, so nothing needs to be stored at the provider.
package responses

import (
	"encoding/json"
	"maps"
	"slices"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/goopenai"
)

// API is the Responses API.
var API = &api.API{
	Name: "responses", Route: "/responses", Encode: encode, ReadWhole: readWhole, ReadStream: readStream,
	Parameter: parameter, LimitField: "max_output_tokens",
	FormatField: "text.format", Formats: []func(json.RawMessage) []byte{schemaFormat, goopenai.AnyJSON},
	Extras: []api.Extra{{
		// Reasoning that is not stored can only go back in this form. A verdict is never sent back.
		Field:  api.Field{Path: "include", Value: []byte(`["reasoning.encrypted_content"]`)},
		Wanted: func(p *api.Prompt) bool { return !p.Deterministic }, Words: []string{"encrypted"},
	}},
}

// parameter moves those of Chat Completions to their place here, so that a suite works with both.
func parameter(name string, value any) (string, any) {
	switch name {
	case "reasoning_effort":
		return "reasoning.effort", value
	case "verbosity":
		return "text.verbosity", value
	case "response_format":
		format, _ := value.(map[string]any)
		if schema, nested := format["json_schema"].(map[string]any); nested {
			flat := maps.Clone(schema)
			flat["type"] = format["type"]
			value = flat
		}
		return "text.format", value
	}
	return name, value
}

func schemaFormat(schema json.RawMessage) []byte {
	return []byte(`{"type":"json_schema",` + goopenai.SchemaMembers(schema) + `}`)
}

const (
	typeCall       = "function_call"
	typeCustomCall = "custom_tool_call"
	typeMessage    = "message"
	typeReasoning  = "reasoning"
)

type functionCall struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitempty"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// customCall is a call of a tool that takes free text.
type customCall struct {
	Type   string `json:"type"`
	ID     string `json:"id,omitempty"`
	CallID string `json:"call_id"`
	Name   string `json:"name"`
	Input  string `json:"input"`
}

func encode(prompt *api.Prompt) ([]byte, []api.Field, error) {
	input := []any{}
	for _, message := range prompt.Messages {
		input = append(input, itemsOf(message)...)
	}
	request := openai.CreateResponseRequest{Model: prompt.Model, Input: input, Store: new(false), Stream: prompt.Stream}
	for _, tool := range prompt.Tools {
		function := openai.NewResponseFunctionTool(openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: api.ParametersOf(tool)})
		function.Parameters["strict"] = false // left out, it would make every optional argument required
		request.Tools = append(request.Tools, function)
	}
	if len(prompt.Tools) > 0 && prompt.ToolChoice != "" {
		request.ToolChoice = toolChoice(prompt.ToolChoice)
	}
	body, err := json.Marshal(request)
	return body, nil, err
}

// itemsOf follows the items that were kept with the message, in which a bare call stands for the next of its calls.
func itemsOf(m api.Message) (items []any) {
	var outputs []any
	calls, kept := m.Calls, m.Native.Array()
	addCall := func(kind, id string) {
		call := calls[0]
		calls = calls[1:]
		if kind == typeCustomCall {
			items = append(items, customCall{kind, id, call.ID, call.Name, gjson.GetBytes(call.Arguments, "input").Str})
		} else {
			items = append(items, functionCall{kind, id, call.ID, call.Name, call.ArgumentsText()})
		}
		outputs = append(outputs, openai.ResponseFunctionCallOutput{Type: kind + "_output", CallID: call.ID, Output: call.ResultText()})
	}
	// An item's id refers to the reasoning before it, so without that the ids must go too.
	if slices.ContainsFunc(kept, isLostReasoning) {
		kept = nil
	}
	if len(kept) == 0 && (m.Role != eval.RoleAssistant || !m.Blank()) {
		items = append(items, openai.ResponseInputMessage{Role: m.Role, Content: m.Text})
	}
	for _, item := range kept {
		if !isClientCall(item) {
			items = append(items, json.RawMessage(item.Raw))
		} else if len(calls) > 0 {
			addCall(item.Get("type").Str, item.Get("id").Str)
		}
	}
	for len(calls) > 0 {
		addCall(typeCall, "")
	}
	return append(items, outputs...)
}

// isLostReasoning finds reasoning that only points into the provider's store, which does not have it.
func isLostReasoning(item gjson.Result) bool {
	return item.Get("type").Str == typeReasoning && item.Get("encrypted_content").Str == "" && len(item.Get("content").Array()) == 0
}

func toolChoice(choice string) any {
	switch choice {
	case "auto", "none", "required":
		return choice
	}
	return map[string]string{"type": "function", "name": choice}
}
