package message

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// This file reads the items that OpenAI's Responses has beside messages.

// isItem tells an item from a part of another dialect with a like type, such as tool_call.
func isItem(kind string, f Fields) bool {
	switch kind {
	case "reasoning", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "item_reference":
		return true
	case "tool_call", "server_tool_call", "invalid_tool_call":
		return false
	}
	return (strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_call_output")) && f.Has("id", "call_id", "status", "name")
}

func readItem(kind string, f Fields) Message {
	switch {
	case kind == "reasoning":
		return Message{}
	case kind == "mcp_list_tools":
		return Message{Parts: toolsAsParts(Tools(f["tools"]))}
	case kind == "mcp_approval_response":
		return approval(f)
	case strings.HasSuffix(kind, "_call_output"):
		return Message{Role: eval.RoleTool, Parts: resultParts(f, f.orNull("output"))}
	case kind == "mcp_approval_request", strings.HasSuffix(kind, "_call"):
		return Message{Role: eval.RoleAssistant, Parts: []Part{itemCall(kind, f)}}
	}
	return Message{Parts: []Part{{Unread: kind}}}
}

// approval gives a refused call its outcome. One that was approved comes again, as an mcp_call.
func approval(f Fields) Message {
	if f["approve"].Bool() {
		return Message{}
	}
	refusal := &Result{ID: f.Text("approval_request_id"), Error: cmp.Or(f.Text("reason"), "the call was not approved")}
	return Message{Role: eval.RoleTool, Parts: []Part{{Result: refusal}}}
}

// itemCall names a built-in tool as a request does: web_search for a web_search_call.
func itemCall(kind string, f Fields) Part {
	call := f.call()
	if call.Name == "" && kind != roleCall && kind != "custom_tool_call" && kind != "mcp_call" {
		call.Name = strings.TrimSuffix(kind, "_call")
		call.Arguments = builtInArguments(f)
		if kind == "image_generation_call" {
			call.Result = nil // It is the image.
		}
		if !call.Answered() && f.Text("status") == "completed" && !f.Has("call_id") {
			call.Result = json.RawMessage(cmp.Or(f.Get("results", "outputs").Raw, `"completed"`))
		}
	}
	if call.Name == "" {
		return Part{Unread: kind}
	}
	if request := f.Text("approval_request_id"); request != "" {
		call.ID = request
		return Part{Call: &call, Approved: true}
	}
	return Part{Call: &call}
}

func builtInArguments(f Fields) json.RawMessage {
	if action := f.Get("action", "operation", "arguments"); action.IsObject() {
		return json.RawMessage(action.Raw)
	}
	for _, key := range []string{"queries", "code", "actions", "revised_prompt"} {
		if f[key].Type != gjson.Null {
			return objectWith(key, f[key])
		}
	}
	return nil
}

func objectWith(key string, value gjson.Result) json.RawMessage {
	return json.RawMessage(`{"` + key + `":` + value.Raw + `}`)
}
