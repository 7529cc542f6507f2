package message

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Text is what a message's content says, be it a string or a list of parts.
func Text(content gjson.Result) string {
	var text strings.Builder
	for _, part := range Parts(content) {
		text.WriteString(part.Text)
	}
	return text.String()
}

// Parts reads a message's content.
func Parts(content gjson.Result) (parts []Part) {
	// Anthropic cuts a sentence at each citation.
	cited := content.IsArray() && content.Get("#(citations.#>0)").Exists()
	for _, item := range content.Array() {
		f := FieldsOf(item)
		last := len(parts) - 1
		switch {
		case f == nil, !content.IsArray() && !isTypedPart(f):
			// An object that is no part is a reply that is a document.
			parts = append(parts, Part{Text: item.String()})
		case cited && kindOf(f) == "text" && last >= 0 && parts[last].Text != "":
			parts[last].Text += f.Text("text")
		default:
			parts = append(parts, readPart(f, item)...)
		}
	}
	return parts
}

// IsParts reports whether a value is a message's content, as a list of parts, and not a list of the user's own.
func IsParts(list gjson.Result) bool {
	items := list.Array()
	return list.IsArray() && len(items) > 0 && !slices.ContainsFunc(items, func(item gjson.Result) bool {
		f := FieldsOf(item)
		isBare := f.Has("text") && f.Only("text", "thought", "thought_signature")
		return !isTypedPart(f) && !isBare && f.Object(callWrappers...) == nil && !isResultPart(f) && !f.Has("reasoningContent")
	})
}

func kindOf(f Fields) string {
	return strings.ToLower(strings.TrimSpace(f.Text("type", "block_type")))
}

var (
	textKinds = []string{"text", "input_text", "output_text", "refusal"}
	// silentKinds are thinking, and marks that say nothing to the user.
	silentKinds = []string{"thinking", "redacted_thinking", "reasoning", "reasoning_content", "step-start", "source-url", "source-document"}
	callKinds   = []string{"tool_call", "tool-call", "server_tool_call", "dynamic-tool", "tool-invocation"}
	resultKinds = []string{"tool_call_response", "server_tool_call_response", "tool-result", "tool-error"}
	media       = []string{"image", "audio", "video", "document", "file"}
)

func isTypedPart(f Fields) bool {
	kind := kindOf(f)
	switch {
	case slices.Contains(textKinds, kind):
		return f.Has("text", "content", "refusal")
	case slices.Contains(silentKinds, kind), isCallPart(f):
		return true
	default:
		return kind != "" && isResultPart(f) || medium(kind) != "" && f.Has(kind, "source", "data", "image_url", "file_id")
	}
}

func isCallPart(f Fields) bool {
	kind := kindOf(f)
	isVercels := strings.HasPrefix(kind, "tool-") && f.Has("state")
	return slices.Contains(callKinds, kind) || strings.HasSuffix(kind, "tool_use") || isVercels
}

func isResultPart(f Fields) bool {
	kind := kindOf(f)
	return slices.Contains(resultKinds, kind) || strings.HasSuffix(kind, "tool_result") || f.Object(resultWrappers...) != nil
}

func readPart(f Fields, item gjson.Result) []Part {
	kind := kindOf(f)
	text := f.Get("text", "content", "refusal")
	switch {
	case slices.Contains(silentKinds, kind), f["thought"].Bool(), f.Has("reasoningContent", "cachePoint"):
		return nil
	case slices.Contains(textKinds, kind) && text.Exists(), kind == "" && f["text"].Type == gjson.String:
		return []Part{{Text: text.String()}}
	case isItem(kind, f): // LangChain keeps the items of Responses as parts.
		return readItem(kind, f).Parts
	case isCallPart(f), f.Object(callWrappers...) != nil:
		if call := f.call(); call.Name != "" {
			return []Part{{Call: &call}}
		}
	case isResultPart(f):
		if inner := f.Object(resultWrappers...); inner != nil {
			f = inner
		}
		if len(f) > 0 {
			return resultParts(f, f.orNull(resultKeys...))
		}
	}
	return []Part{{Unread: cmp.Or(kind, firstKey(item), "empty")}}
}

// firstKey passes over the nulls that Gemini's client writes for every other kind of part.
func firstKey(item gjson.Result) (first string) {
	item.ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.Null {
			first = key.Str
		}
		return first == ""
	})
	return first
}

// medium is the kind of attachment that a part's type names, or "".
func medium(kind string) string {
	for _, name := range media {
		if strings.Contains(kind, name) {
			return name
		}
	}
	return ""
}

var mayBeCall = regexp.MustCompile(`(?i)tool|call|function|executable|` + UnreadMessage)

// MayBeCall reports whether a part that was not read could hide a call.
func (p Part) MayBeCall() bool { return p.Unread != "" && mayBeCall.MatchString(p.Unread) }

var (
	callTag     = regexp.MustCompile(`(?s)<tool_call>\s*(.*?)\s*</tool_call>`)
	responseTag = regexp.MustCompile(`(?s)<tool_response>\s*(.*?)\s*</tool_response>`)
	callInText  = regexp.MustCompile(`<tool_call>|<functioncall>|<\|?function[_=]|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call|to=functions\.|\n\W*Action Input\W*:|` +
		`^\s*(?:` + "```" + `\w*\s*)?\[?\s*\{\s*(?:"type":\s*"function",\s*)?"name":\s*"[^"]+",\s*"(?:arguments|parameters)":`)
)

// HasCallInText reports whether a model wrote a call into its text, as a server without the right parser leaves it.
func HasCallInText(text string) bool {
	mayHave := strings.ContainsAny(text, "<[{=") || strings.Contains(text, "Action Input")
	return mayHave && callInText.MatchString(text)
}

// taggedCalls finds the calls that ShareGPT sets write into a reply's text.
func taggedCalls(text string) (parts []Part) {
	from := 0
	for _, match := range callTag.FindAllStringSubmatchIndex(text, -1) {
		inner := text[match[2]:match[3]]
		call := writtenCall(gjson.Parse(inner))
		if call.Name != "" && gjson.Valid(inner) {
			parts = append(parts, Part{Text: strings.TrimSpace(text[from:match[0]])}, Part{Call: &call})
			from = match[1]
		}
	}
	return append(parts, Part{Text: text[from:]})
}

// writtenCall reads a call as a model wrote it into its text, where no arguments mean none.
func writtenCall(item gjson.Result) eval.ToolCall {
	call := Call(item)
	if call.Arguments == nil {
		call.Arguments = Arguments("")
	}
	return call
}

// taggedResults reads the several results that ShareGPT sets put into one message.
func taggedResults(text string) (parts []Part) {
	for _, match := range responseTag.FindAllStringSubmatch(text, -1) {
		result := &Result{Value: eval.JSONOrText(match[1])}
		named := FieldsOf(gjson.ParseBytes(result.Value))
		if named.Has("name") && named.Has("content") && (len(named) == 2 || named.Has("tool_call_id")) {
			result = new(ReadResult(named["content"]))
			result.Name = named.Text("name")
		}
		parts = append(parts, Part{Result: result})
	}
	return parts
}
