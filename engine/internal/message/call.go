package message

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/values"
)

// The spellings of a call and its outcome.
var (
	callWrappers   = []string{"functionCall", "function_call", "toolUse", "toolInvocation"}
	resultWrappers = []string{"functionResponse", "function_response", "toolResult"}
	nameKeys       = append([]string{"name"}, ToolKeys...)
	resultKeys     = []string{"result", "output", "response", "observation", "tool_output", "content"}
	// CallIDKeys and ToolKeys say which call or tool an object is about. A bare id or name may be anything's.
	CallIDKeys = []string{"tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "callId"}
	ToolKeys   = []string{"tool", "tool_name", "toolName", "toolCallName"}
	// ArgumentKeys are the keys under which a call may have its arguments.
	ArgumentKeys = []string{
		"arguments", "args", "input", "parameters", "params",
		"tool_input", "tool_args", "tool_kwargs", "input_parameters", "inputParameters",
	}
)

// Call reads a tool call, or a bare name, with its outcome if the item has one. Arguments is nil if the item
// does not show them. Name is "" for an item that only adds to a call, such as a result or a fragment of a stream.
func Call(item gjson.Result) eval.ToolCall {
	if item.Type == gjson.String {
		return eval.ToolCall{Name: item.Str}
	}
	return FieldsOf(item).call()
}

// ArgumentsIn finds a call's arguments as they are written, which in a stream is a fragment of their text.
func ArgumentsIn(item gjson.Result) gjson.Result {
	_, function := FieldsOf(item).layers()
	return function.Get(ArgumentKeys...)
}

// layers gives the object that has a call's id and outcome, and the one that has its name and arguments.
func (f Fields) layers() (call, function Fields) {
	call = f
	if inner := f.Object(callWrappers...); inner != nil {
		call = inner
	} else if inner := f.Object(resultWrappers...); inner != nil {
		call = inner
	}
	if inner := call.Object("function", "custom", "server_tool_call"); inner.Has("name") || inner.Has(ArgumentKeys...) {
		return call, inner
	}
	return call, call
}

func (f Fields) call() eval.ToolCall {
	outer, function := f.layers()
	call := eval.ToolCall{ID: outer.callID(), Name: function.Text(nameKeys...)}
	if call.Name == "" {
		call.Name = outer.otherName()
	}
	arguments := function.orNull(ArgumentKeys...)
	if !arguments.Exists() {
		arguments = outer.orNull(ArgumentKeys...)
	}
	switch kind := outer.Text("type"); {
	case arguments.Type == gjson.String && (kind == "custom" || kind == "custom_tool_call"):
		// A custom tool takes free text, which must not read as arguments that are broken.
		call.Arguments = objectWith("input", arguments)
	case arguments.Exists():
		call.Arguments = Arguments(arguments.String())
	case f.Object("functionCall", "function_call") != nil: // Gemini leaves out empty arguments.
		call.Arguments = Arguments("")
	}
	content := outer.Get(resultKeys...)
	if !content.Exists() && outer.Has("result") && outer.Only(append(CallIDKeys, "result")...) {
		content = outer["result"]
	}
	outcome := outer.result(content)
	call.Result, call.Error = outcome.Value, outcome.Error
	return call
}

func (f Fields) callID() string {
	if id := f.Text(CallIDKeys...); id != "" {
		return id
	}
	return f.Text("id")
}

// otherName finds a name that stands beside the function, within an object for the tool, or in Vercel's type.
func (f Fields) otherName() string {
	if name := f.Text(nameKeys...); name != "" {
		return name
	}
	if name, typed := strings.CutPrefix(f.Text("type"), "tool-"); typed && f.Has("state") {
		return name
	}
	return f.Object("tool").Text("name")
}

// Arguments makes JSON of what a model wrote as a call's arguments: {} for nothing, and a string for what is not JSON.
func Arguments(text string) json.RawMessage {
	text = strings.TrimSpace(text)
	if text == "" || text == "null" {
		return json.RawMessage("{}")
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return eval.JSONOrText(text)
}

// SameJSON reports whether two values are equal, whatever their spacing and the order of their keys.
func SameJSON(a, b json.RawMessage) bool { return values.CanonicalJSON(a) == values.CanonicalJSON(b) }

// FinalAnswer gives the reply that a framework has its model deliver as a call: smolagents' final_answer,
// ADK's set_model_response and Pydantic AI's final_result. It reports false for a real call.
func FinalAnswer(call *eval.ToolCall) (text string, isAnswer bool) {
	if call.Name != "final_answer" && call.Name != "set_model_response" && call.Name != "final_result" {
		return "", false
	}
	arguments := FieldsOf(gjson.ParseBytes(call.Arguments))
	if sole := arguments.Get("answer", "response"); call.Name == "final_answer" && sole.Exists() && len(arguments) == 1 {
		return sole.String(), true
	}
	if call.Arguments == nil {
		return "", true
	}
	return call.ArgumentsText(), true
}
