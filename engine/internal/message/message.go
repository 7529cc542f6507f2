// Package message is the one reader of messages, tool calls and results. It knows the dialects of
// Chat Completions, Responses, Anthropic, Gemini, Bedrock, OpenTelemetry, LangChain, Vercel and ShareGPT,
// so that nothing else needs a list of spellings. What it does not know, it names and never guesses at.
package message

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Message is one message of any dialect. Role is one of eval's, or "" for an item that nobody says.
type Message struct {
	Role  string
	Parts []Part
	// Commentary marks text that Responses sets apart from the answer.
	Commentary bool
}

// Part is one of: a text, a call, a result, a tool's definition, or something that was not read.
// A model's thinking gives no part.
type Part struct {
	Text string
	// Call has its outcome too if the provider ran it.
	Call *eval.ToolCall
	// Approved marks a call that goes on from the request for approval with the same id.
	Approved bool
	Result   *Result
	Tool     *eval.Tool
	// Unread is the type of an image, a file or an unknown part.
	Unread string
}

// Said makes a message of a text.
func Said(role, text string) Message {
	return Message{Role: role, Parts: []Part{{Text: text}}}
}

// Text joins the message's texts.
func (m Message) Text() string {
	var joined eval.Reply
	for _, part := range m.Parts {
		joined.AddText(part.Text)
	}
	return joined.Text
}

// Calls lists the calls that the message makes.
func (m Message) Calls() (calls []eval.ToolCall) {
	for _, part := range m.Parts {
		if part.Call != nil {
			calls = append(calls, *part.Call)
		}
	}
	return calls
}

// Results lists the results that the message carries. Anthropic and Gemini put them in the user's.
func (m Message) Results() (results []*Result) {
	for _, part := range m.Parts {
		if part.Result != nil {
			results = append(results, part.Result)
		}
	}
	return results
}

// roleCall is ShareGPT's role for a message whose text is a call.
const roleCall = "function_call"

var roles = map[string]string{
	"system": eval.RoleSystem, "developer": eval.RoleSystem,
	"user": eval.RoleUser, "human": eval.RoleUser,
	"assistant": eval.RoleAssistant, "gpt": eval.RoleAssistant, "ai": eval.RoleAssistant, "model": eval.RoleAssistant,
	"bot": eval.RoleAssistant, "chatgpt": eval.RoleAssistant, "bing": eval.RoleAssistant, "bard": eval.RoleAssistant,
	"tool": eval.RoleTool, "function": eval.RoleTool, "observation": eval.RoleTool, "function_response": eval.RoleTool,
}

// Role gives eval's word for a role, also for a class such as AIMessageChunk, or "" if it is unknown.
func Role(written string) string {
	word := strings.ToLower(strings.TrimSpace(written))
	word = strings.TrimPrefix(word, "messagerole.")
	word = strings.TrimSuffix(word, "chunk")
	return roles[strings.TrimSuffix(word, "message")]
}

// opened takes a message out of LangChain's two wrappers, and out of a pair such as ["user", "Hello"].
func opened(value gjson.Result) Fields {
	if value.IsArray() {
		pair := value.Array()
		if len(pair) != 2 || Role(pair[0].Str) == "" || Role(pair[1].Str) != "" {
			return nil
		}
		return Fields{"role": pair[0], "content": pair[1]}
	}
	f := FieldsOf(value)
	if f.Has("lc") && f["kwargs"].IsObject() {
		class := f["id"].Get("@reverse.0")
		inner := f.Object("kwargs")
		if Role(class.Str) != "" {
			inner["type"] = class
		}
		return inner
	}
	if inner := f.Object("message"); len(f) == 1 && inner.Has("role") {
		return inner
	}
	if inner := f.Object("data"); inner.Has("content") && !f.Has("content") && Role(f.Text("type")) != "" {
		inner["type"] = f["type"]
		return inner
	}
	return f
}

// Is reports whether a value is a message, or an item of Responses.
func Is(value gjson.Result) bool { return opened(value).IsMessage() }

// IsMessage is Is for an object that is already parsed and has no wrapper.
func (f Fields) IsMessage() bool {
	kind := f.Text("type")
	switch {
	case f.Has("role", "call_id"), f.Has("from") && f.Has("value"):
		return true
	case f.Has("content") && Role(kind) != "":
		return true
	default:
		return isItem(kind, f)
	}
}

// IsList reports whether a value is a list of messages.
func IsList(list gjson.Result) bool { return list.IsArray() && Is(list.Get("0")) }

// ReadList reads messages. With an error it still gives them all, and what it could not read is a part that is Unread.
func ReadList(list gjson.Result) (messages []Message, err error) {
	called := map[string]bool{}
	for i, item := range list.Array() {
		f := opened(item)
		// Langfuse's handler for LangChain.js gives a result the tool's name as its role.
		if name := f.Text("role"); called[name] && Role(name) == "" {
			f["role"], f["name"] = String(eval.RoleTool), f["role"]
		}
		m, unreadable := f.Message()
		if unreadable != nil {
			err = cmp.Or(err, fmt.Errorf("message %d %w", i+1, unreadable))
			m = Message{Parts: []Part{{Unread: UnreadMessage}}}
		}
		for _, call := range m.Calls() {
			called[call.Name] = true
		}
		messages = append(messages, m)
	}
	return messages, err
}

// UnreadMessage is the type of the part that stands for a whole message which could not be read.
const UnreadMessage = "unknown message"

// Read reads one message. Its error goes on from the words "this message".
func Read(value gjson.Result) (Message, error) { return opened(value).Message() }

var contentKeys = []string{"content", "value", "parts", "blocks", "text", "refusal"}

// Message is Read for an object that is already parsed and has no wrapper.
func (f Fields) Message() (Message, error) {
	kind := f.Text("type")
	if !f.Has("role", "from") && kind != "" && Role(kind) == "" {
		return readItem(kind, f), nil
	}
	written := f.Text("role", "from", "type")
	m := Message{Role: Role(written), Commentary: f.Text("phase") == "commentary"}
	content, calls := f.content(), f.calls()
	switch {
	case written == "":
		return m, errors.New("has no role")
	case strings.EqualFold(strings.TrimSpace(written), roleCall):
		m.Role = eval.RoleAssistant
		for _, item := range Unquoted(content).Array() {
			m.Parts = append(m.Parts, Part{Call: new(writtenCall(item))})
		}
	case m.Role == "":
		return m, fmt.Errorf("has the role %q; a role is system, user, assistant or tool", plain.Excerpt(written, 40))
	case !f.Has("content", "value") && !content.Exists() && len(calls) == 0:
		return m, errors.New("has no content")
	case m.Role != eval.RoleUser && len(calls) == 0 && !f.Has(CallIDKeys...) && isCallList(content):
		m.Role, calls = eval.RoleAssistant, Unquoted(content).Array()
	case m.Role == eval.RoleTool:
		m.Parts = toolParts(f, content)
	case m.Role == eval.RoleAssistant && f.Has("from"):
		m.Parts = taggedCalls(content.String())
	default:
		m.Parts = Parts(quotedParts(content))
	}
	if f.Get("audio").Exists() {
		m.Parts = append(m.Parts, Part{Unread: "audio"})
	}
	m.addCalls(calls)
	if m.Role == eval.RoleAssistant && len(m.Calls()) == 0 {
		if key := f.unreadCalls(); key != "" {
			m.Parts = append(m.Parts, Part{Unread: key})
		}
	}
	for _, call := range m.Calls() {
		if call.Name == "" || m.Role != eval.RoleAssistant {
			return m, errors.New("has a tool call that has no name, or is not the assistant's")
		}
	}
	return m, nil
}

// content prefers a list of parts, as Vercel's messages repeat only its text under content.
func (f Fields) content() gjson.Result {
	if parts := f["parts"]; parts.Get("0").IsObject() && parts.IsArray() {
		return parts
	}
	return f.Get(contentKeys...)
}

// isCallList holds for content in which a tracer wrote a model's calls, as their API gave them.
func isCallList(content gjson.Result) bool {
	if !content.IsArray() && !strings.HasPrefix(content.Str, "[{") {
		return false
	}
	items := Unquoted(content).Array()
	return len(items) > 0 && !slices.ContainsFunc(items, func(item gjson.Result) bool {
		return !item.Get("id").Exists() || !item.Get("function.arguments").Exists()
	})
}

// quotedParts reads a list of parts that a tracer wrote as text. Any other content stays as it is.
func quotedParts(content gjson.Result) gjson.Result {
	if !strings.HasPrefix(content.Str, "[{") {
		return content
	}
	if parts := gjson.ParseBytes(Parsed(content.Str)); IsParts(parts) {
		return parts
	}
	return content
}

// calls finds those that a message lists beside its content. LangChain keeps apart the ones with broken arguments.
func (f Fields) calls() []gjson.Result {
	calls := append(Unquoted(f.Get(callListKeys...)).Array(), f["invalid_tool_calls"].Array()...)
	if len(calls) == 0 {
		return Unquoted(f.Object("additional_kwargs").Get(callListKeys...)).Array()
	}
	return calls
}

var (
	callListKeys = []string{"tool_calls", "toolCalls", "function_call", "function_calls", "functionCalls", "tools_called", "toolsCalled", "toolInvocations"}
	// namesCalls matches a key such as tool_uses, toolEvents or used_tools. A bare tools lists those on offer.
	namesCalls = regexp.MustCompile(`(?i)(tool|function)s?_?(call|use|invo|exec|run|event|request|step)|(used|called|invoked|executed)_?(tool|function)`)
)

// unreadCalls names a key under which a message seems to list calls in a form of its own, or gives "".
func (f Fields) unreadCalls() (unread string) {
	for key, value := range f {
		if value.Type == gjson.JSON && IsSet(value) && namesCalls.MatchString(key) {
			unread = max(unread, key)
		}
	}
	return unread
}

// addCalls takes a call once that is both in the content and in the list, as LangChain has an Anthropic model's.
func (m *Message) addCalls(items []gjson.Result) {
	inContent := m.Parts
	for _, item := range items {
		call := Call(item)
		same := slices.IndexFunc(inContent, func(part Part) bool {
			return part.Call != nil && call.ID != "" && part.Call.ID == call.ID
		})
		if same >= 0 {
			m.Parts[same].Call = &call
		} else {
			m.Parts = append(m.Parts, Part{Call: &call})
		}
	}
}

// toolParts reads a tool's message.
func toolParts(f Fields, content gjson.Result) []Part {
	first := content
	if content.IsArray() {
		first = content.Get("0")
	}
	inner := FieldsOf(first)
	switch {
	case isResultPart(inner):
		return Parts(content)
	case strings.HasPrefix(content.Str, `[{"toolResult"`): // as Strands writes it into a span's event
		return Parts(quotedParts(content))
	case !f.Has(CallIDKeys...) && isDefinition(inner):
		// Langfuse's handler for LangChain lists the tools on offer as messages.
		return toolsAsParts(Tools(content))
	case f.Has("from") && strings.HasPrefix(strings.TrimSpace(content.Str), "<tool_response>"):
		return taggedResults(content.Str)
	}
	parts := resultParts(f, content)
	parts[len(parts)-1].Result.ForAll = f.Text("from", "role") == "observation"
	return parts
}
