package gate

import (
	"reflect"
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/values"
)

// sameCalls compares tools, arguments and whether each call failed. Ids differ in every attempt, and results are not the bot's doing.
func sameCalls(a, b []eval.ToolCall) bool {
	return slices.EqualFunc(a, b, func(x, y eval.ToolCall) bool {
		return x.Name == y.Name && (x.Error == "") == (y.Error == "") && sameArguments(x.ArgumentsText(), y.ArgumentsText())
	})
}

// sameArguments ignores spacing and the order of keys, and keeps numbers exact.
func sameArguments(a, b string) bool {
	return a == b || values.CanonicalJSON([]byte(a)) == values.CanonicalJSON([]byte(b))
}

// callsChanged reports whether, told the same, no later attempt made the calls of any earlier one.
func (p *pair) callsChanged() bool {
	if p.edits.inputFrom > 0 {
		return false
	}
	compared := false
	for _, a := range p.before.Attempts {
		for _, b := range p.after.Attempts {
			if !attempts.Decided(a.Status) || !attempts.Decided(b.Status) {
				continue
			}
			if sameCalls(a.Calls(), b.Calls()) {
				return false
			}
			compared = true
		}
	}
	return compared
}

// sameReplies reports whether the bot did nothing on the later side that it had not done on the earlier.
func (p *pair) sameReplies() bool {
	for _, now := range p.after.All() {
		if !anyOf(p.before.All(), func(was *eval.Conversation) bool { return slices.EqualFunc(was.Turns, now.Turns, sameReply) }) {
			return false
		}
	}
	return true
}

func sameReply(a, b eval.Turn) bool {
	return a.Text == b.Text && sameCalls(a.ToolCalls, b.ToolCalls) &&
		reflect.DeepEqual(a.Metadata, b.Metadata) && reflect.DeepEqual(a.State, b.State) &&
		reflect.DeepEqual(a.Contexts, b.Contexts) && reflect.DeepEqual(a.Guardrail, b.Guardrail)
}
