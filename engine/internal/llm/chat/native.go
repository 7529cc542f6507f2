package chat

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// native gathers what servers add to a message and need back: Gemini's thought signatures,
// OpenRouter's reasoning_details, and the reasoning_content that led to tool calls.
type native struct {
	// fields is keyed by the path within a message.
	fields    map[string]json.RawMessage
	details   []eval.Object
	reasoning strings.Builder
}

func (n *native) set(path string, value json.RawMessage) {
	if n.fields == nil {
		n.fields = map[string]json.RawMessage{}
	}
	n.fields[path] = value
}

func (n *native) addMessage(message gjson.Result, streamed bool) {
	if extra := message.Get("extra_content"); strings.Contains(extra.Raw, "thought_signature") {
		n.set("extra_content", json.RawMessage(extra.Raw))
	}
	n.reasoning.WriteString(message.Get("reasoning_content").Str)
	for _, raw := range message.Get("reasoning_details").Array() {
		var detail eval.Object
		if json.Unmarshal([]byte(raw.Raw), &detail) == nil && detail != nil {
			n.addDetail(detail, streamed)
		}
	}
}

// addDetail joins the pieces in which a stream gives one block of thinking.
func (n *native) addDetail(piece eval.Object, streamed bool) {
	kind, _ := piece["type"].(string)
	key := strings.TrimPrefix(kind, "reasoning.")
	last := len(n.details) - 1
	if last < 0 || key != "text" && key != "summary" || n.details[last]["type"] != kind || indexOf(n.details[last]) != indexOf(piece) || !streamed {
		n.details = append(n.details, piece)
		return
	}
	before, _ := n.details[last][key].(string)
	after, _ := piece[key].(string)
	for name, value := range piece {
		if value != nil && value != "" {
			n.details[last][name] = value
		}
	}
	n.details[last][key] = before + after
}

// indexOf is empty where a server does not number its blocks.
func indexOf(detail eval.Object) json.Number {
	index, _ := detail["index"].(json.Number)
	return index
}

// addCall takes the i-th call of a message or a piece of one, which is the reply's call at place.
func (n *native) addCall(place int, message gjson.Result, i int) {
	if extra := message.Get("tool_calls." + strconv.Itoa(i) + ".extra_content"); extra.IsObject() {
		n.set("tool_calls."+strconv.Itoa(place)+".extra_content", json.RawMessage(extra.Raw))
	}
}

func (n *native) encode(hasCalls bool) json.RawMessage {
	// Decoded JSON and strings always encode.
	if len(n.details) > 0 {
		details, _ := json.Marshal(n.details)
		n.set("reasoning_details", details)
	}
	if hasCalls && n.reasoning.Len() > 0 {
		reasoning, _ := json.Marshal(n.reasoning.String())
		n.set("reasoning_content", reasoning)
	}
	if n.fields == nil {
		return nil
	}
	encoded, _ := json.Marshal(n.fields)
	return encoded
}
