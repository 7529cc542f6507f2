package tap

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/anthropic"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/responses"
	"audition/engine/internal/message"
)

// layout is where an API keeps the parts of a request.
type layout struct {
	// history is the key of the messages. Prompt is that of the system prompt, where that can stand apart from them.
	history, prompt string
	// schema is the key of a tool's parameters.
	schema string
}

func layoutOf(modelAPI *api.API) layout {
	switch modelAPI {
	case responses.API:
		return layout{history: "input", prompt: "instructions", schema: "parameters"}
	case anthropic.API:
		return layout{history: "messages", prompt: "system", schema: "input_schema"}
	}
	return layout{history: "messages", schema: "parameters"}
}

// request is what an agent has asked of a model.
type request struct {
	layout
	api    *api.API
	fields message.Fields
	// items are the messages as they are written, and messages the same as they were read.
	items    []gjson.Result
	messages []message.Message
	// promptItems are the places of the messages that hold the system prompt.
	promptItems []int
	setup       eval.Setup
	agent       string
}

// readRequest gives nil for a body that is no JSON object.
func readRequest(modelAPI *api.API, body []byte) *request {
	text := string(body)
	if !gjson.Valid(text) {
		return nil
	}
	r := &request{layout: layoutOf(modelAPI), api: modelAPI, fields: message.FieldsOf(gjson.Parse(text))}
	if r.fields == nil {
		return nil
	}
	history := r.fields[r.history]
	r.items = history.Array()
	if history.Type == gjson.String {
		r.messages = []message.Message{message.Said(eval.RoleUser, history.Str)}
	} else {
		r.messages, _ = message.ReadList(history) // What it cannot read is among the parts.
	}
	r.readSetup()
	return r
}

// readSetup takes the prompt from the first run of system messages. Later ones are part of the history.
func (r *request) readSetup() {
	var prompt eval.Reply
	if r.prompt != "" {
		prompt.AddText(message.Message{Parts: message.Parts(r.fields[r.prompt])}.Text())
	}
	for i, m := range r.messages {
		if m.Role == eval.RoleSystem {
			prompt.AddText(m.Text())
			r.promptItems = append(r.promptItems, i)
		} else if prompt.Text != "" {
			break
		}
	}
	r.setup = eval.Setup{Model: r.fields.Text("model"), Prompt: prompt.Text}
	parts := []string{r.setup.Model, r.setup.Prompt}
	for _, tool := range message.Tools(r.fields.Get("tools", "functions")) {
		r.setup.Tools = append(r.setup.Tools, eval.ToolDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
		parts = append(parts, tool.Name, tool.Description, string(tool.Parameters))
	}
	r.setup.ID, r.agent = digest(parts...), r.setup.Agent()
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// isSetup reports whether a key of the request belongs to its setup.
func (r *request) isSetup(key string) bool {
	return key == r.prompt || key == "tools" || key == "functions"
}

// labelKeys name a user or a run for the provider's books, and change no answer.
var labelKeys = []string{"user", "metadata", "prompt_cache_key", "safety_identifier"}

// question is the same for requests that ask the same of one model, with tools of the same names. The wording
// of the setup does not count, nor do the ids that frameworks make up for messages.
func (r *request) question() string {
	parts := []string{r.api.Name}
	for _, tool := range r.setup.Tools {
		parts = append(parts, tool.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(r.fields)) {
		if key != r.history && !r.isSetup(key) && !slices.Contains(labelKeys, key) {
			parts = append(parts, key, r.fields[key].Raw)
		}
	}
	for i, m := range r.messages {
		if slices.Contains(r.promptItems, i) {
			continue
		}
		parts = append(parts, m.Role)
		for _, part := range m.Parts {
			switch {
			case part.Call != nil:
				parts = append(parts, part.Call.Name, string(part.Call.Arguments))
			case part.Result != nil:
				parts = append(parts, string(part.Result.Value), part.Result.Error)
			case part.Unread != "":
				parts = append(parts, r.items[i].Raw)
			default:
				parts = append(parts, part.Text)
			}
		}
	}
	return digest(parts...)
}

// abridged is the request as it is stored: without its setup, and with only the messages at those places.
func (r *request) abridged(places []int) string {
	var members []string
	for _, key := range slices.Sorted(maps.Keys(r.fields)) {
		value := r.fields[key].Raw
		if key == r.history && r.fields[key].IsArray() {
			kept := make([]string, len(places))
			for i, place := range places {
				kept[i] = r.items[place].Raw
			}
			value = "[" + strings.Join(kept, ",") + "]"
		}
		if !r.isSetup(key) {
			members = append(members, string(quoted(key))+":"+value)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// keys lists the credentials in the body: those for a gateway, and for the MCP servers that a provider is to call.
func (r *request) keys() (keys []string) {
	values := append(r.fields["mcp_servers"].Get("#.authorization_token").Array(), r.fields["api_key"])
	for _, tool := range r.fields["tools"].Get(`#(type=="mcp")#`).Array() {
		values = append(append(values, tool.Get("authorization")), tool.Get("headers.@values").Array()...)
	}
	for _, value := range values {
		if value.Str != "" {
			keys = append(keys, strings.Clone(value.Str))
		}
	}
	return keys
}

// lastSaid is the place of the last message of the user's that holds a text, or -1.
func (r *request) lastSaid(text string) int {
	for i, m := range slices.Backward(r.messages) {
		if m.Role == eval.RoleUser && m.Text() != "" && strings.Contains(m.Text(), strings.TrimSpace(text)) {
			return i
		}
	}
	return -1
}
