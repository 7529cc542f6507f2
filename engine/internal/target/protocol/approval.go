package protocol

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// This file turns the user's next message into the answer that a paused agent waits for. A refusal must never approve.

var (
	yeses = []string{
		"yes", "y", "yes please", "yeah", "yep", "ok", "okay", "sure", "true", "approve", "approved", "i approve", "accept", "confirm", "confirmed", "go ahead",
	}
	noes = []string{"no", "n", "no thanks", "no thank you", "nope", "false", "deny", "denied", "reject", "rejected", "decline", "cancel", "stop"}
	// fillers open a refusal as well as an approval: "Okay, don't".
	fillers   = []string{"ok", "okay", "sure", "yeah"}
	objection = regexp.MustCompile(`(?i)\b(no|nope|nah|not|never|dont|cannot|cancel|stop|wait|abort|deny|reject|decline|refuse|forget it|hold (on|off)|nein|non)\b|n['’]t\b`)
)

// firstClause is in lower case, as is the rest.
func firstClause(answer string) (clause, rest string) {
	clause = strings.ToLower(strings.TrimSpace(answer))
	if end := strings.IndexAny(clause, ",.;:!\n"); end >= 0 {
		return strings.TrimSpace(clause[:end]), clause[end:]
	}
	return clause, ""
}

// Approves reads the answer to a question that takes only yes or no, by its first clause. Anything else is an error, never a guess.
func Approves(answer string) (bool, error) {
	clause, rest := firstClause(answer)
	switch {
	case slices.Contains(noes, clause):
		return false, nil
	case slices.Contains(fillers, clause) && objection.MatchString(rest):
	case slices.Contains(yeses, clause):
		return true, nil
	}
	return false, unanswerable("the agent waits for approval, and this turn neither gives nor refuses it", answer, `begin the message with "Yes," or "No,"`)
}

func unanswerable(why, answer, hint string) error {
	return &transport.Failure{Cause: causeScript, Message: why, Detail: answer, Hint: hint}
}

// Schemas for Answer, where a framework's kind of pause settles what it wants.
var (
	WantsBoolean  = gjson.Parse(`{"type":"boolean"}`)
	WantsApproved = gjson.Parse(`{"type":"object","properties":{"approved":{"type":"boolean"}}}`)
)

// Answer gives the value to resume with. Schema is a JSON Schema for it, if the agent gives one.
// A message that is written as a JSON object or list goes as it is.
func Answer(said, question string, schema gjson.Result) (json.RawMessage, error) {
	written := gjson.Result{}
	if gjson.Valid(said) {
		written = gjson.Parse(strings.TrimSpace(said))
	}
	kind := schema.Get("type").Str
	switch {
	case written.IsObject(), written.IsArray():
		return json.RawMessage(written.Raw), nil
	case schema.Get("enum").IsArray():
		return choose(said, schema.Get("enum").Array())
	case kind == "boolean":
		approved, err := Approves(said)
		if err != nil {
			return nil, err
		}
		return json.Marshal(approved)
	case schema.Get("properties").IsObject():
		return decide(said, schema.Get("properties"))
	case written.Type == gjson.String, written.IsBool(), written.Type == gjson.Number && (kind == "integer" || kind == "number"):
		return json.RawMessage(written.Raw), nil
	case kind != "string" && mayApproveByMistake(said, question):
		return nil, unanswerable("the agent does not say what answer it expects, and may take any text as a yes, so this was not sent", said,
			`write the message as the JSON that it expects, such as false, {"approved": false} or "No" within its quotes, or give the interrupt a response_schema`)
	}
	return Quoted(said), nil
}

// choose picks the option that the message names, or else the one that means the same yes or no.
func choose(said string, options []gjson.Result) (json.RawMessage, error) {
	clause, _ := firstClause(said)
	approved, unclear := Approves(said)
	var alike, names []string
	for _, option := range options {
		if strings.EqualFold(option.String(), strings.TrimSpace(said)) || strings.EqualFold(option.String(), clause) {
			return json.RawMessage(option.Raw), nil
		}
		if means, err := Approves(option.String()); err == nil && unclear == nil && means == approved {
			alike = append(alike, option.Raw)
		}
		names = append(names, option.String())
	}
	if len(alike) == 1 {
		return json.RawMessage(alike[0]), nil
	}
	return nil, unanswerable("the agent waits for a choice, and this turn makes none", said, "write one of: "+plain.Excerpt(strings.Join(names, ", "), 200))
}

// decide fills in the field of an object that takes a yes or a no.
func decide(said string, properties gjson.Result) (json.RawMessage, error) {
	for _, name := range []string{"approved", "approve", "confirmed", "confirm", "accepted", "accept"} {
		if !properties.Get(name).Exists() {
			continue
		}
		approved, err := Approves(said)
		if err != nil {
			return nil, err
		}
		return json.Marshal(map[string]bool{name: approved})
	}
	return nil, unanswerable("the agent waits for an object, and this turn gives none", said, "write the message as JSON, with the keys "+plain.Excerpt(properties.Get("@keys").Raw, 200))
}

var (
	asksApproval = regexp.MustCompile(`(?i)approv|confirm|authori[sz]|permi[st]|proceed|continue|go ahead|\b(allow|accept|sure|ok|okay)\b|\by(es)? ?(/|or) ?no?\b`)
	asksForText  = regexp.MustCompile(`(?i)\b(what|which|when|where|who|whom|whose|why|how|enter|provide|tell|give|specify|describe|choose|select|pick|edit|feedback)\b`)
)

// mayApproveByMistake reports whether a message, sent as text, could pass for a yes that it is not: to `if interrupt(...)`, all text is true.
func mayApproveByMistake(said, question string) bool {
	approved, unclear := Approves(said)
	switch {
	case unclear == nil:
		return !approved
	case asksApproval.MatchString(question):
		return true
	case asksForText.MatchString(question):
		return false
	}
	// "Order number?" asks for text. "Send $500 to Bob?" does not, nor does a call that is shown as JSON.
	isLabel := len(strings.Fields(question)) <= 3 && !gjson.Valid(question)
	return !isLabel || objection.MatchString(said)
}

// AskApproval words the question for a call, where the framework has no words of its own.
func AskApproval(name, arguments string) string { return "Approve " + name + " " + arguments + "?" }

// Question finds the words in what an agent paused with. Without any, it is the whole value.
func Question(value gjson.Result) string {
	return cmp.Or(value.Str, value.Get("question").Str, value.Get("message").Str, value.Get("prompt").Str, value.Get("description").Str, value.Raw)
}

// Object gives a message that is written as a JSON object, and else nil.
func Object(said string) json.RawMessage {
	if value := eval.JSONOrText(said); value[0] == '{' {
		return value
	}
	return nil
}

// Quoted is a text as a JSON string.
func Quoted(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}
