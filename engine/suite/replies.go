package suite

import (
	"encoding/json"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

var (
	messageKeys  = []string{"role", "content"}
	toolCallKeys = []string{"name", "arguments", "id", "type"}
)

func (f *source) messages(n *doc.Node) []eval.Message {
	var messages []eval.Message
	for _, item := range n.Items() {
		if !f.mapping(item, messageKeys) {
			continue
		}
		if item.Get("content") == nil {
			f.require(item, "content", `"Hello"`)
		}
		messages = append(messages, eval.Message{
			Role:    f.choice(f.require(item, "role", "user"), eval.RoleSystem, eval.RoleUser, eval.RoleAssistant),
			Content: f.text(item.Get("content")),
		})
	}
	return messages
}

// toolCalls reads {name, arguments}, also as OpenAI wraps it in function with the arguments as text.
func (f *source) toolCalls(n *doc.Node) []eval.ToolCall {
	var calls []eval.ToolCall
	for _, item := range n.Items() {
		if function := item.Get("function"); function != nil {
			item = function
		}
		if !f.mapping(item, toolCallKeys) {
			continue
		}
		arguments := item.Get("arguments")
		call := eval.ToolCall{Name: f.text(f.require(item, "name", "get_weather")), Arguments: arguments.JSON()}
		if arguments.Is(doc.String) && json.Valid([]byte(arguments.Text)) {
			call.Arguments = json.RawMessage(arguments.Text)
		}
		calls = append(calls, call)
	}
	return calls
}

// contexts reads texts, or documents with an id and a text beside whatever else their retriever gave.
func (f *source) contexts(n *doc.Node) []eval.Context {
	var contexts []eval.Context
	for _, item := range n.Items() {
		context := eval.Context{Text: item.Text}
		if item.Kind >= doc.List {
			context = eval.Context{ID: f.text(item.Get("id")), Text: f.text(item.Get("text", "content", "page_content"))}
			if context == (eval.Context{}) {
				f.expected(item, "text, or a mapping with id and text")
			}
		}
		if context.ID != "" || strings.TrimSpace(context.Text) != "" {
			contexts = append(contexts, context)
		}
	}
	return contexts
}

func (f *source) contextIDs(n *doc.Node) []string {
	var ids []string
	for _, item := range n.Items() {
		if item.Kind == doc.Map {
			item = f.require(item, "id", "doc-1")
		}
		ids = append(ids, f.text(item))
	}
	return ids
}
