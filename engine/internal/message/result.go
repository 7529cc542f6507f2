package message

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Result is what a tool answered.
type Result struct {
	// ID and Name are the call's, where the result gives them.
	ID, Name string
	// Value and Error are as eval.ToolCall's Result and Error. Error is set only where the dialect marks a failure;
	// Failure also reads the value. With neither, the content was not recorded.
	Value json.RawMessage
	Error string
	// ForAll marks ShareGPT's one observation for all the calls of a message.
	ForAll bool

	// attachments are the types of the images and files that were left out.
	attachments []string
}

// Answer gives the result to the first open call with its id, or else with its name. It reports whether there was one.
func (r *Result) Answer(calls []eval.ToolCall) bool {
	for i := range calls {
		call := &calls[i]
		fits := r.Name == "" || r.Name == call.Name
		if call.ID != "" && r.ID != "" {
			fits = call.ID == r.ID
		}
		if fits && !call.Answered() {
			call.Result, call.Error = r.Value, r.Error
			return true
		}
	}
	return false
}

// ReadResult reads what a tool returned, and takes it out of any wrapper: a ToolMessage, MCP's content, a list
// of text parts, or Python's repr of one of these. Text that holds a JSON object or list becomes that JSON.
func ReadResult(content gjson.Result) Result { return readResult(content, 0) }

// maxWrappers bounds the work that wrappers within wrappers can make.
const maxWrappers = 6

func readResult(content gjson.Result, depth int) Result {
	if depth < maxWrappers {
		if inner, wrapped := unwrap(structureIn(content), depth+1); wrapped {
			return inner
		}
	}
	switch {
	case !content.Exists():
		return Result{}
	case content.Type == gjson.String:
		return Result{Value: eval.JSONOrText(content.Str)}
	default:
		return Result{Value: json.RawMessage(strings.TrimSpace(content.Raw))}
	}
}

// wrapperWords are in every wrapper, so that other results need not be parsed.
var wrapperWords = []string{"text", "content", "value", "function_result", "denied", "json", "image"}

// structureIn gives the object or list that the content is or spells, if that may be a wrapper.
func structureIn(content gjson.Result) gjson.Result {
	written := cmp.Or(content.Str, content.Raw)
	if !slices.ContainsFunc(wrapperWords, func(word string) bool { return strings.Contains(written, word) }) {
		return gjson.Result{}
	}
	value := Unquoted(content)
	if value.Type != gjson.String {
		return value
	}
	literal, _ := Python(value.Str)
	return gjson.ParseBytes(literal)
}

func unwrap(value gjson.Result, depth int) (Result, bool) {
	if value.IsArray() {
		return joinBlocks(value.Array(), false, depth)
	}
	f := opened(value)
	kind := f.Text("type")
	switch {
	case f == nil:
		return Result{}, false
	case f.Has("content") && (f.Has("tool_call_id", "toolUseId") || kind == "ToolMessage" || kind == "tool" && f.Has("status", "artifact", "additional_kwargs")):
		return f.resultWithin(f["content"], depth), true
	case len(f) == 1 && f["toolResult"].IsObject():
		return unwrap(f["toolResult"], depth)
	case kind == "function_result" && f.Has("call_id"):
		return f.resultWithin(f.orNull("result"), depth), true
	case f.Has("id") && f.Only("id", "message"): // the event in which Strands records a result
		return joinBlocks(Unquoted(f["message"]).Array(), true, depth)
	case f["content"].IsArray():
		return unwrapMCP(f, depth)
	case f.Only("type", "value", "reason", "providerOptions"):
		return unwrapVercel(f, depth)
	case f.Has("text"):
		return joinBlocks([]gjson.Result{value}, false, depth)
	}
	return Result{}, false
}

func unwrapMCP(f Fields, depth int) (Result, bool) {
	if !f.Only("content", "isError", "is_error", "structuredContent", "structured_content", "data", "meta", "_meta", "status") {
		return Result{}, false
	}
	result, isBlocks := joinBlocks(f["content"].Array(), f.Has("status"), depth)
	structured := f.Get("structuredContent", "structured_content")
	isEmpty := !f["content"].Get("0").Exists()
	switch {
	case isEmpty && structured.Exists():
		result = readResult(structured, depth)
	case isEmpty && f.Has("isError", "is_error"):
		result = readResult(String(""), depth)
	case !isBlocks:
		return Result{}, false
	}
	return f.marked(result), true
}

func unwrapVercel(f Fields, depth int) (Result, bool) {
	switch f.Text("type") {
	case "text", "json", "content":
		return readResult(f["value"], depth), f.Has("value")
	case "error-text", "error-json":
		return Result{Error: cmp.Or(f["value"].String(), unexplained)}, true
	case "execution-denied":
		return Result{Error: cmp.Or(f.Text("reason"), "the call was not approved")}, true
	}
	return Result{}, false
}

// joinBlocks reads a result that is made of texts and images. Bare allows Bedrock's blocks, which have no type.
// It reports false for a list of the tool's own.
func joinBlocks(blocks []gjson.Result, bare bool, depth int) (Result, bool) {
	var texts, attachments []string
	for _, block := range blocks {
		f := FieldsOf(block)
		kind := kindOf(f)
		switch {
		case slices.Contains(textKinds, kind) && f.Has("text") && f.Only(textBlockKeys...):
			texts = append(texts, f["text"].String())
		case bare && len(f) == 1 && f.Has("text", "json"):
			texts = append(texts, f.Get("text", "json").String())
		case medium(kind) != "" && isTypedPart(f):
			attachments = append(attachments, kind)
		case bare && len(f) == 1 && f.Has(media...):
			attachments = append(attachments, firstKey(block))
		case kind == "resource" && f.Object("resource").Has("text"):
			texts = append(texts, f.Object("resource").Text("text"))
		case kind == "resource_link" && f.Has("uri"):
			texts = append(texts, f.Text("uri"))
		default:
			return Result{}, false
		}
	}
	result := readResult(String(strings.Join(texts, "\n\n")), depth)
	result.attachments = append(result.attachments, attachments...)
	return result, len(blocks) > 0
}

var textBlockKeys = []string{"type", "text", "id", "index", "annotations", "citations", "cache_control", "meta", "_meta"}

// resultParts reads a message or a part that holds a result. The result comes last, after its attachments.
func resultParts(f Fields, content gjson.Result) (parts []Part) {
	if !content.Exists() {
		content = f.orNull("content")
	}
	result := f.result(content)
	result.ID = cmp.Or(f.Text(CallIDKeys...), f.Object("additional_kwargs").Text(CallIDKeys...))
	// A message's id is its own, where a part's is its call's.
	if !f.Has("role") && Role(f.Text("type")) == "" {
		result.ID = f.callID()
	}
	result.Name = f.Text(nameKeys...)
	for _, kind := range result.attachments {
		parts = append(parts, Part{Unread: kind})
	}
	return append(parts, Part{Result: &result})
}

// result reads content together with what the object that holds it says of a failure.
func (f Fields) result(content gjson.Result) Result { return f.resultWithin(content, 0) }

func (f Fields) resultWithin(content gjson.Result, depth int) Result {
	if f.Has("toolUseId") && content.IsArray() {
		if result, isBlocks := joinBlocks(content.Array(), true, depth); isBlocks {
			return f.marked(result)
		}
	}
	return f.marked(readResult(content, depth))
}

const unexplained = "the call failed"

// marked makes a failure of a result if its holder says that it is one.
func (f Fields) marked(result Result) Result {
	words := f.Get("error", "errorText", "exception")
	status := f.Text("status", "state")
	isFlagged := words.Type == gjson.True || f.Get("is_error", "isError", "tool_call_error").Bool() ||
		f.Get("success", "ok").Type == gjson.False || IsFailedStatus(status) || strings.HasSuffix(status, "denied") ||
		f.Text("type") == "tool-error"
	switch {
	case IsSet(words) && words.Type != gjson.True:
		result.Value, result.Error = nil, ErrorText(words)
	case isFlagged:
		result.Error = cmp.Or(result.Error, gjson.ParseBytes(result.Value).String(), unexplained)
		result.Value = nil
	}
	return result
}

// Value is a call's result or error as a value to compare: out of any wrapper, and parsed if it is text that holds
// JSON or a Python literal. Other text is a JSON string. It is nil if the call has no outcome.
func Value(call *eval.ToolCall) json.RawMessage {
	result := Result{Error: call.Error}
	if call.Error == "" {
		result = ReadResult(gjson.ParseBytes(call.Result))
	}
	if result.Error != "" {
		return Parsed(result.Error)
	}
	if text := gjson.ParseBytes(result.Value); text.Type == gjson.String {
		return Parsed(text.Str)
	}
	return result.Value
}

// Parsed is the value that a text spells in JSON or as Python prints it, or else the text as a JSON string.
func Parsed(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return json.RawMessage(strings.TrimSpace(Unquoted(gjson.Parse(text)).Raw))
	}
	if literal, isLiteral := Python(text); isLiteral {
		return literal
	}
	return eval.JSONOrText(text)
}
