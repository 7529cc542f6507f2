package spans

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// This file gathers messages that a tracer spread over attributes or events.

func isInputEvent(name string) bool {
	return strings.HasPrefix(name, "gen_ai.") && strings.HasSuffix(name, ".message")
}

func isOutputEvent(name string) bool { return name == "gen_ai.choice" }

// spreadMessages reads messages that are spread over attributes, the older way or OpenInference's, or over events.
func (s *Span) spreadMessages(older, inference string, isEvent func(name string) bool) []message.Message {
	var items []map[string]any
	isAnswer := isEvent("gen_ai.choice")
	for _, item := range s.attributes.list(older) {
		items = append(items, gathered(item, isAnswer))
	}
	if len(items) == 0 {
		for _, item := range s.attributes.list(inference) {
			items = append(items, gathered(item.under("message"), isAnswer))
		}
	}
	if len(items) == 0 {
		items = s.eventMessages(isEvent)
	}
	if len(items) == 0 {
		return nil
	}
	messages, _ := message.ReadList(objectOf(items)) // What it cannot read is among the parts.
	return messages
}

// gathered puts a message's attributes together as Chat Completions would write it.
func gathered(a attributes, isAnswer bool) map[string]any {
	role := a["role"]
	if isAnswer {
		role = eval.RoleAssistant
	}
	m := map[string]any{"role": cmp.Or(role, eval.RoleUser), "tool_call_id": a["tool_call_id"], "name": a["name"], "content": a["content"]}
	if a["tool_call_id"] != "" {
		m["role"] = eval.RoleTool
	}
	var parts, calls []any
	for _, part := range a.list("contents") {
		parts = append(parts, map[string]string{"type": cmp.Or(part["message_content.type"], "text"), "text": part["message_content.text"]})
	}
	if a["content"] == "" && parts != nil {
		m["content"] = parts
	}
	addCall := func(id, name, arguments string) {
		call := map[string]string{"id": id, "name": name}
		if arguments != "" && arguments != hidden {
			call["arguments"] = arguments
		}
		calls = append(calls, call)
	}
	for _, call := range a.list("tool_calls") {
		addCall(call.first("tool_call.id", "id"), call.first("tool_call.function.name", "function.name", "name"),
			call.first("tool_call.function.arguments", "function.arguments", "arguments"))
	}
	if name := a.first("function_call_name", "function_call.name"); name != "" && calls == nil {
		addCall("", name, a.first("function_call_arguments_json", "function_call.arguments"))
	}
	m["tool_calls"] = calls
	return m
}

// eventMessages reads the events of a span, also where Logfire keeps them in an attribute.
func (s *Span) eventMessages(isEvent func(name string) bool) (items []map[string]any) {
	add := func(name string, body message.Fields) {
		if !isEvent(name) {
			return
		}
		inner := message.Unquoted(body["message"])
		if fields := message.FieldsOf(inner); fields.Has("content", "tool_calls") {
			body = fields
		}
		role := strings.TrimSuffix(strings.TrimPrefix(name, "gen_ai."), ".message")
		if isOutputEvent(name) {
			role = eval.RoleAssistant
		}
		item := map[string]any{"role": cmp.Or(body.Text("role"), role), "tool_call_id": body.Text("tool_call_id", "id"), "content": ""}
		for key, found := range map[string]gjson.Result{"content": body.Get("content", "message"), "tool_calls": body.Get("tool_calls")} {
			if found.Exists() {
				item[key] = json.RawMessage(found.Raw)
			}
		}
		items = append(items, item)
	}
	for _, e := range s.events {
		body := value(e.attributes["gen_ai.event.content"])
		if !body.IsObject() {
			body = objectOf(e.attributes)
		}
		add(e.name, message.FieldsOf(body))
	}
	for _, e := range value(s.attributes["events"]).Array() {
		body := message.FieldsOf(e)
		add(body.Text("event.name"), body)
	}
	return items
}

// objectOf hands texts that were gathered here to the reader of messages.
func objectOf(texts any) gjson.Result {
	written, _ := json.Marshal(texts) // texts and JSON always encode
	return gjson.ParseBytes(written)
}
