// Package api is what the APIs of model providers share. Each API
// is a package beside this one that exports an API, which llm registers.
package api

import (
	"context"
	"encoding/json"
	"net/http"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

// API is one way of asking a model.
type API struct {
	// Name is the value of a model's api key.
	Name string
	// Route is added to the base address.
	Route string
	// Header goes with every request.
	Header http.Header
	// Encode gives the body of a request, and any fields that are still to be set in it.
	Encode func(*Prompt) ([]byte, []Field, error)
	// ReadWhole and ReadStream add a response to the call's answer.
	ReadWhole, ReadStream func(*Call) error

	// Parameter, if set, gives the API's own path and value for a user's parameter.
	Parameter func(name string, value any) (string, any)
	// LimitField holds the token limit. Empty leaves the name to the provider.
	LimitField string
	// DefaultLimit is set where a request must have a limit.
	DefaultLimit int
	// FormatField takes one of Formats, the ways of asking for JSON, strongest first.
	FormatField string
	Formats     []func(schema json.RawMessage) []byte
	// Extras are fields that help, but that a request can do without.
	Extras []Extra
}

// Ask sends a prompt, and reads the response.
func (a *API) Ask(call *Call, prompt *Prompt) error {
	body, fields, err := a.Encode(prompt)
	if err != nil {
		return err
	}
	call.Fields = append(fields, call.Fields...)
	if err := call.Post(body); err != nil {
		return err
	}
	if !prompt.Stream {
		return a.ReadWhole(call)
	}
	return a.Read(call)
}

// Read adds a response to the call's answer, whether it comes whole or as a stream.
func (a *API) Read(call *Call) error {
	if call.Try.IsJSON() {
		return a.ReadWhole(call)
	}
	call.InEvents = true
	return a.ReadStream(call)
}

// Decode reads a response that is at hand, whole or as a stream. Beside an error, the answer holds what came before it.
// The caller checks the answer's StopReason.
func (a *API) Decode(ctx context.Context, body []byte) (*Answer, error) {
	call := &Call{Context: ctx, Try: transport.Finished(body)}
	err := a.Read(call)
	return &call.Answer, err
}

// Extra is a field that is added until a server refuses it.
type Extra struct {
	Field
	// Wanted says whether a prompt has a use for it.
	Wanted func(*Prompt) bool
	// Words are what a refusal may call it, beside its name.
	Words []string
}

// Prompt is what a model is asked.
type Prompt struct {
	Model    string
	Messages []Message
	Tools    []eval.Tool
	// ToolChoice is auto, required, none or a tool's name.
	ToolChoice string
	Stream     bool
	// Deterministic asks for temperature 0.
	Deterministic bool
}

// ParametersOf gives a tool's JSON Schema, which providers require even where there are no arguments.
func ParametersOf(tool eval.Tool) json.RawMessage {
	if len(tool.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Parameters
}
