package compare

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// SameCalls compares tools, arguments and whether each call failed. Ids differ in every attempt, and results are not the bot's doing.
func SameCalls(a, b []eval.ToolCall) bool {
	return slices.EqualFunc(a, b, func(x, y eval.ToolCall) bool {
		return x.Name == y.Name && (x.Error == "") == (y.Error == "") && sameArguments(x.ArgumentsText(), y.ArgumentsText())
	})
}

// sameArguments ignores spacing and the order of keys, and keeps numbers exact.
func sameArguments(a, b string) bool {
	decode := func(text string) (value any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&value) != nil || decoder.More() {
			return text
		}
		return value
	}
	return a == b || reflect.DeepEqual(decode(a), decode(b))
}

// callsChanged reports whether, told the same, no later attempt made the calls of any earlier one.
func (m *Pairing) callsChanged() bool {
	if !m.Paired() || m.Edits.inputFrom > 0 {
		return false
	}
	compared := false
	for _, a := range m.Before.Attempts {
		for _, b := range m.After.Attempts {
			if !attempts.Decided(a.Status) || !attempts.Decided(b.Status) {
				continue
			}
			if compared = true; SameCalls(attempts.Calls(a), attempts.Calls(b)) {
				return false
			}
		}
	}
	return compared
}
