package native

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/suite/internal/doc"
)

var (
	messageKeys  = []string{"role", "content", "tool_calls", "tool_call_id", "name"}
	toolCallKeys = []string{"name", "arguments", "id", "type", "result", "error", "index"}
)

// Messages reads a history. An assistant's calls, their results and what it says next become one message.
func (f File) Messages(n *doc.Node) []eval.Message {
	var messages []eval.Message
	// open is the assistant's turn that the last message holds, while it ends in calls.
	var open *message.Turn
	for _, item := range n.Items() {
		m, sound := f.message(item)
		if !sound {
			continue
		}
		isResult := len(m.Results()) > 0 && m.Role != eval.RoleAssistant
		if open == nil && (isResult || len(m.Calls()) > 0) {
			open = &message.Turn{}
			messages = append(messages, eval.Message{})
		}
		if open == nil || !isResult && m.Role != eval.RoleAssistant {
			messages = append(messages, eval.Message{Role: m.Role, Content: textOf(m)})
			open = nil
			continue
		}
		open.Add(m)
		if slices.Contains(open.LeftOut, message.StrayResult) {
			f.FailAt(item, "this result answers no call; put it after an assistant's message with tool_calls, and give it that call's id as tool_call_id")
			open.LeftOut = nil
		}
		messages[len(messages)-1] = open.Reply.Message()
		if !isResult && len(m.Calls()) == 0 {
			open = nil
		}
	}
	return messages
}

// textOf keeps a text that is only spaces, as a script may send one on purpose.
func textOf(m message.Message) string {
	if len(m.Parts) == 1 {
		return m.Parts[0].Text
	}
	return m.Text()
}

// message reads one message that a person wrote, and so is strict about its keys. Its content may be in any dialect.
func (f File) message(n *doc.Node) (m message.Message, sound bool) {
	before := f.Failures
	if !f.Mapping(n, messageKeys) {
		return m, false
	}
	role := f.Require(n, "role", "user")
	m.Role = message.Role(role.Flat())
	if m.Role == "" {
		f.Choice(role, eval.RoleSystem, eval.RoleUser, eval.RoleAssistant, eval.RoleTool)
	}
	calls, content := f.toolCalls(n.Get("tool_calls")), n.Get("content")
	written := message.String(content.Flat())
	if content.Is(doc.List) {
		written = gjson.ParseBytes(content.JSON())
	}
	switch {
	case len(calls) > 0 && m.Role != eval.RoleAssistant:
		f.FailAt(n, "only the assistant makes tool_calls; write role: assistant")
	case m.Role == eval.RoleTool && !n.Has("content"):
		f.Require(n, "content", `'{"total": 25}'`)
	case m.Role == eval.RoleTool:
		result := message.ReadResult(written)
		result.ID, result.Name = f.Text(n.Get("tool_call_id")), f.Text(n.Get("name"))
		m.Parts = []message.Part{{Result: &result}}
	case content == nil && len(calls) == 0:
		f.Require(n, "content", `"Hello"`)
	case message.IsParts(written):
		m.Parts = message.Parts(written)
	default:
		m.Parts = []message.Part{{Text: f.Text(content)}}
	}
	for _, part := range m.Parts {
		if part.Unread != "" {
			f.FailAt(content, "a part of the type %s cannot be sent; keep only text, calls and results", part.Unread)
		}
	}
	for i := range calls {
		m.Parts = append(m.Parts, message.Part{Call: &calls[i]})
	}
	return m, f.Failures == before
}

// toolCalls reads {name, arguments}, with any id and outcome, also as OpenAI wraps it in function with the arguments as text.
func (f File) toolCalls(n *doc.Node) []eval.ToolCall {
	var calls []eval.ToolCall
	for _, item := range n.Items() {
		function := cmp.Or(item.Get("function"), item)
		if !f.Mapping(function, toolCallKeys) {
			continue
		}
		arguments := function.Get("arguments")
		call := eval.ToolCall{
			ID: f.Text(item.Get("id")), Name: f.Text(f.Require(function, "name", "get_weather")), Arguments: arguments.JSON(),
		}
		if arguments.Is(doc.String) {
			call.Arguments = message.Arguments(arguments.Text)
		}
		if failure := item.Get("error"); !failure.Is(doc.Bool) {
			call.Error = failure.Flat()
		} else if f.Flag(failure) { // some logs flag a result as an error
			call.Error = cmp.Or(item.Get("result").Flat(), "the call failed")
		}
		if call.Error == "" {
			call.Result = item.Field("result").JSON()
		}
		calls = append(calls, call)
	}
	return calls
}

// Contexts reads texts, or documents with an id and a text beside whatever else their retriever gave.
func (f File) Contexts(n *doc.Node) []eval.Context {
	var contexts []eval.Context
	for _, item := range n.Items() {
		context := eval.Context{Text: item.Text}
		if item.Kind >= doc.List {
			context = eval.Context{ID: f.Text(item.Get("id")), Text: f.Text(item.Get("text", "content", "page_content"))}
			if context == (eval.Context{}) {
				f.Expected(item, "text, or a mapping with id and text")
			}
		}
		if context.ID != "" || strings.TrimSpace(context.Text) != "" {
			contexts = append(contexts, context)
		}
	}
	return contexts
}

func (f File) ContextIDs(n *doc.Node) []string {
	var ids []string
	for _, item := range n.Items() {
		if item.Kind == doc.Map {
			item = f.Require(item, "id", "doc-1")
		}
		ids = append(ids, f.Text(item))
	}
	return ids
}
