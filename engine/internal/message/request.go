package message

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Request is what a model was given.
type Request struct {
	// Messages begin with the system prompt, wherever the request had that.
	Messages []Message
	Tools    []eval.Tool
	// PreviousID is the response whose history this request goes on from, as Responses allows.
	PreviousID string
}

// System joins the request's system and developer messages.
func (r *Request) System() string {
	var joined eval.Reply
	for _, m := range r.Messages {
		if m.Role == eval.RoleSystem {
			joined.AddText(m.Text())
		}
	}
	return joined.Text
}

// ErrNoMessages is the error of a request or a response in no dialect that is known here.
var ErrNoMessages = errors.New("holds no messages")

// ReadRequest reads the body of a request to Chat Completions, Responses, Anthropic, Gemini or Bedrock, or a bare
// list of messages. With any error but ErrNoMessages it still gives what it could read, as ReadList does.
func ReadRequest(body gjson.Result) (Request, error) {
	if body.IsArray() {
		return Fields{"messages": body}.Request()
	}
	f := FieldsOf(body)
	if f.Has("role") && f.Has("content", "parts") {
		m, err := f.Message()
		return Request{Messages: []Message{m}}, err
	}
	return f.Request()
}

// Request is ReadRequest for an object that is already parsed.
func (f Fields) Request() (Request, error) {
	config := f.Object("config", "toolConfig")
	r := Request{PreviousID: f.Text("previous_response_id")}
	r.Tools = append(Tools(f.Get("tools", "functions")), Tools(config["tools"])...)
	systemKeys := []string{"system", "instructions", "system_instruction", "systemInstruction"}
	r.Messages = systemMessage(cmp.Or(f.Get(systemKeys...).Raw, config.Get(systemKeys...).Raw))
	messages, err := f.history()
	r.Messages = append(r.Messages, messages...)
	for _, m := range messages {
		for _, part := range m.Parts {
			if part.Tool != nil {
				r.Tools = append(r.Tools, *part.Tool)
			}
		}
	}
	return r, err
}

// systemMessage reads a prompt that is a text, parts, or an object with parts.
func systemMessage(raw string) []Message {
	prompt := gjson.Parse(raw)
	if parts := FieldsOf(prompt)["parts"]; parts.Exists() {
		prompt = parts
	}
	if IsList(prompt) {
		messages, _ := ReadList(prompt) // What it cannot read is among the parts.
		return messages
	}
	if !prompt.Exists() {
		return nil
	}
	return []Message{{Role: eval.RoleSystem, Parts: Parts(prompt)}}
}

func (f Fields) history() ([]Message, error) {
	for _, key := range []string{"messages", "input", "contents", "prompt", "conversations", "conversation"} {
		list := f[key]
		if quoted := Unquoted(list); IsList(quoted) && key != "input" && key != "contents" {
			list = quoted
		}
		// LangChain hands a model a batch of one history.
		if IsList(list.Get("0")) && list.Get("#").Int() == 1 {
			list = list.Get("0")
		}
		switch {
		case IsList(list), key == "contents" && Is(list):
			return ReadList(list)
		case key == "contents" && list.Exists():
			return geminiContents(list), nil
		case key == "input" && list.Type == gjson.String:
			return []Message{Said(eval.RoleUser, list.Str)}, nil
		case list.Raw == "[]":
			return nil, nil
		}
	}
	return nil, ErrNoMessages
}

var speaker = regexp.MustCompile(`(?mi)^(system|user|human|assistant|ai|tool): ?`)

// Prompt reads a model's input that was logged as one text: the user's, or a line that starts with its role for each message.
func Prompt(text string) (messages []Message) {
	marks := speaker.FindAllStringSubmatchIndex(text, -1)
	if len(marks) == 0 || marks[0][0] > 0 {
		return []Message{Said(eval.RoleUser, text)}
	}
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		// Such a text leaves the calls out, so their results would answer nothing.
		if role := Role(text[mark[2]:mark[3]]); role != eval.RoleTool {
			messages = append(messages, Said(role, strings.TrimSpace(text[mark[1]:end])))
		}
	}
	return messages
}

// geminiContents reads what Gemini takes for the user's message though it has no role: texts, parts, or objects with parts.
func geminiContents(contents gjson.Result) []Message {
	if contents.IsObject() {
		contents = gjson.Parse("[" + contents.Raw + "]")
	}
	if !contents.Get("0.parts").Exists() {
		return []Message{{Role: eval.RoleUser, Parts: Parts(contents)}}
	}
	var messages []Message
	for _, item := range contents.Array() {
		role := cmp.Or(Role(item.Get("role").Str), eval.RoleUser)
		messages = append(messages, Message{Role: role, Parts: Parts(item.Get("parts"))})
	}
	return messages
}

// Tools reads the definitions that a request offers. A tool that the provider runs is named by its type.
func Tools(list gjson.Result) (tools []eval.Tool) {
	for _, item := range Unquoted(list).Array() {
		f := FieldsOf(Unquoted(item))
		if group := f.Get("function_declarations", "functionDeclarations", "tools"); group.IsArray() {
			// Gemini writes the types of a schema in capitals.
			tools = append(tools, Tools(gjson.Parse(capitalType.ReplaceAllStringFunc(group.Raw, strings.ToLower)))...)
			continue
		}
		if inner := f.Object("function", "custom", "toolSpec"); inner != nil {
			f = inner
		}
		tool := eval.Tool{Name: f.Text("name"), Description: f.Text("description")}
		if kind := f.Text("type"); tool.Name == "" && kind != "mcp" && kind != "function" {
			tool.Name, _, _ = strings.Cut(kind, "_preview")
		}
		schema := Unquoted(f.Get(schemaKeys...))
		if inner := FieldsOf(schema)["json"]; inner.IsObject() {
			schema = inner
		}
		if schema.IsObject() {
			tool.Parameters = json.RawMessage(schema.Raw)
		}
		if hint := f.Object("annotations").Get("readOnlyHint", "read_only_hint", "read_only"); hint.IsBool() {
			tool.ReadOnly = new(hint.Bool())
		}
		if tool.Name != "" {
			tools = append(tools, tool)
		}
	}
	return tools
}

var capitalType = regexp.MustCompile(`"type":\s*"(?:STRING|NUMBER|INTEGER|BOOLEAN|ARRAY|OBJECT)"`)

var schemaKeys = []string{"parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema"}

func isDefinition(f Fields) bool {
	if f.Text("type") == "function" {
		return f.Object("function").Has("name") || f.Has("name") && f.Has(schemaKeys...)
	}
	return f.Has("name") && f.Has("input_schema")
}

func toolsAsParts(tools []eval.Tool) (parts []Part) {
	for i := range tools {
		parts = append(parts, Part{Tool: &tools[i]})
	}
	return parts
}

// Response is what a model answered. Of several choices it has the first.
type Response struct {
	ID       string
	Messages []Message
	// Ending is the reason for which the model stopped, in the provider's word, or "".
	Ending string
}

// ReadResponse reads a whole response of Chat Completions, Responses, Anthropic, Gemini, Bedrock or LangChain, or
// only its message, messages or parts. Its errors are as ReadRequest's.
func ReadResponse(body gjson.Result) (Response, error) {
	f := FieldsOf(body)
	r := Response{ID: f.Text("id")}
	answer := body
	if first := f.Get("choices", "candidates", "generations").Get("0"); first.Exists() {
		if first.IsArray() {
			first = first.Get("0")
		}
		answer = first
	}
	choice := FieldsOf(answer)
	r.Ending = cmp.Or(choice.Ending(), f.Ending(), FieldsOf(body.Get("0")).Ending())
	messages, err := messagesIn(answer, choice)
	if r.Ending == "tool_calls" || r.Ending == "tool_call" || r.Ending == "tool_use" || r.Ending == "tool-calls" {
		messages = WithCallsFromText(messages)
	}
	r.Messages = messages
	return r, err
}

// EndingKeys are the keys under which providers say why a model stopped.
var EndingKeys = []string{"finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"}

// Ending is the reason for which a model stopped, as a message or a response gives it, or "".
func (f Fields) Ending() string {
	about := f.Object("response_metadata", "generation_info")
	return cmp.Or(f.Text(EndingKeys...), f.Object("incomplete_details").Text("reason"), about.Text(EndingKeys...))
}

func messagesIn(answer gjson.Result, f Fields) ([]Message, error) {
	for _, found := range []gjson.Result{answer, f["message"], f["content"], f["output"], f.Object("output")["message"], f["messages"]} {
		if IsList(found) {
			return ReadList(found)
		}
		if found.IsObject() && Is(found) && hasContent(opened(found)) {
			m, err := Read(found)
			return []Message{m}, err
		}
	}
	for _, parts := range []gjson.Result{answer, f["content"], f.Object("content")["parts"], quotedParts(f["message"])} {
		if IsParts(parts) {
			return []Message{{Role: eval.RoleAssistant, Parts: Parts(parts)}}, nil
		}
	}
	if text := f.Get("text", "message", "content"); text.Type == gjson.String && f.Has("finish_reason", "generation_info", "tool_calls") {
		m := Said(eval.RoleAssistant, text.Str)
		m.addCalls(f.calls())
		return []Message{m}, nil
	}
	return nil, ErrNoMessages
}

// hasContent tells a message from a document that happens to have a role.
func hasContent(f Fields) bool {
	return f.Has(contentKeys...) || len(f.calls()) > 0 || isItem(f.Text("type"), f)
}

// WithCallsFromText reads the calls of a model that stopped to make some, where a tracer wrote them as JSON in its text.
func WithCallsFromText(messages []Message) []Message {
	if len(messages) != 1 || len(messages[0].Calls()) > 0 {
		return messages
	}
	written := gjson.ParseBytes(Parsed(messages[0].Text()))
	if listed := FieldsOf(written).Get("tool_calls", "toolCalls"); listed.Exists() {
		written = listed
	}
	m := Message{Role: eval.RoleAssistant}
	if IsParts(written) {
		m.Parts = Parts(written)
	} else if written.Type == gjson.JSON {
		m.addCalls(written.Array())
	}
	calls := m.Calls()
	if len(calls) == 0 || slices.ContainsFunc(calls, func(call eval.ToolCall) bool { return call.Name == "" || call.Arguments == nil }) {
		return messages
	}
	return []Message{m}
}
