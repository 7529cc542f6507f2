package wording

import (
	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/values"
)

// Call is a tool call with its outcome, on one harmless line.
func Call(call eval.ToolCall) string {
	text := plain.Excerpt(call.Name, NameLimit) + " " + Quote(call.ArgumentsText())
	switch {
	case call.Error != "":
		text += " → error: " + Quote(call.Error)
	case call.Answered():
		text += " → " + Quote(call.ResultText())
	}
	return text + CallID(call)
}

// CallID is how Call ends for a call that has an id.
func CallID(call eval.ToolCall) string {
	if call.ID == "" {
		return ""
	}
	return " (id " + plain.Excerpt(call.ID, NameLimit) + ")"
}

// Called says what was called, in a line for each call.
func Called(calls []eval.ToolCall) []string {
	if len(calls) == 0 {
		return []string{"called no tool"}
	}
	return values.Map(calls, func(call eval.ToolCall) string { return "called " + Call(call) })
}
