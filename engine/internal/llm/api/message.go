package api

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Message is what a user or the system said, or what one call of a model gave.
type Message struct {
	Role, Text string
	// Calls each have an id and an outcome.
	Calls []eval.ToolCall
	// Native is what this API's Answer.Native held when the model gave the message.
	Native gjson.Result
}

// Blank reports that the message has no text to speak of.
func (m Message) Blank() bool { return strings.TrimSpace(m.Text) == "" }

// Messages spells out a history for one API. The result is the caller's to change.
func Messages(history []eval.Message, apiName string) []Message {
	most := len(history)
	for _, said := range history {
		if said.Activity != nil {
			most += len(said.Activity.ToolCalls)
		}
	}
	messages := make([]Message, 0, most)
	for place, said := range history {
		for _, round := range said.Rounds(place) {
			message := Message{Role: said.Role, Text: round.Text, Calls: round.Calls}
			for _, step := range round.Steps {
				if native := gjson.GetBytes(step.Native, apiName); native.Exists() {
					message.Native = native
				}
			}
			if message.Native.Raw != heldInNative {
				messages = append(messages, message)
			}
		}
	}
	return messages
}

// heldInNative marks the steps of the calls that a provider ran. They go back as they came, with the text that follows them.
const heldInNative = `"provider"`

// ProviderCallMark is the Native of the step of a call that the provider ran.
func ProviderCallMark(apiName string) json.RawMessage {
	return NativeOf(apiName, json.RawMessage(heldInNative))
}

// NativeOf marks what a provider needs back with its API, so that no other reads it.
func NativeOf(apiName string, native json.RawMessage) json.RawMessage {
	if native == nil {
		return nil
	}
	return fmt.Appendf(nil, `{%q:%s}`, apiName, native)
}

// FitCallIDs replaces the ids that a strict provider would refuse: repeated ones, and those of
// another form, as a log from another provider has. A new id has nine letters and digits.
func FitCallIDs(messages []Message, form *regexp.Regexp) {
	used := map[string]bool{}
	for m := range messages {
		for c := range messages[m].Calls {
			call := &messages[m].Calls[c]
			if used[call.ID] || !form.MatchString(call.ID) {
				sum := sha256.Sum256(fmt.Append(nil, m, c, call.ID))
				call.ID = hex.EncodeToString(sum[:])[:9]
			}
			used[call.ID] = true
		}
	}
}

// ObjectArguments gives a call's arguments for a provider that takes only an object. Anything else is wrapped in one.
func ObjectArguments(call eval.ToolCall) json.RawMessage {
	text := call.ArgumentsText()
	if HasObjectArguments(call) {
		return json.RawMessage(text)
	}
	wrapped, _ := json.Marshal(map[string]string{"invalid_json": text}) // strings always encode
	return wrapped
}

// HasObjectArguments reports whether a call's arguments are a JSON object, or absent.
func HasObjectArguments(call eval.ToolCall) bool {
	return len(call.Arguments) == 0 || gjson.ParseBytes(call.Arguments).IsObject()
}
