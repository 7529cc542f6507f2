package tool

import (
	"encoding/json"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/metric"
)

// results holds the prepared answers that are left, by the tool's name.
type results map[string][]eval.ToolResult

// take finds the first entry that fits a call, and uses it up if it answers once.
func (r results) take(call *eval.ToolCall, earlier []eval.ToolCall) (entry eval.ToolResult, found bool) {
	list := r[call.Name]
	if len(list) == 0 {
		return entry, false
	}
	i := slices.IndexFunc(list, func(entry eval.ToolResult) bool { return Fits(&entry, call) && IsDue(&entry, earlier) })
	if i < 0 {
		return entry, false
	}
	entry = list[i]
	if entry.Once {
		r[call.Name] = slices.Delete(list, i, i+1)
	}
	return entry, true
}

// useUp is take for a call of an earlier turn, which matters only where an entry answers once.
func (r results) useUp(call *eval.ToolCall, earlier []eval.ToolCall) {
	if slices.ContainsFunc(r[call.Name], func(entry eval.ToolResult) bool { return entry.Once }) {
		r.take(call, earlier)
	}
}

// Fits reports whether a prepared result is for a call with these arguments.
func Fits(entry *eval.ToolResult, call *eval.ToolCall) bool {
	if len(entry.When) == 0 {
		return true
	}
	var when, arguments eval.Object
	return json.Unmarshal(entry.When, &when) == nil && json.Unmarshal(call.Arguments, &arguments) == nil && metric.Holds(when, arguments)
}

// IsDue reports whether the call that a prepared result waits for, if any, is among the earlier ones.
func IsDue(entry *eval.ToolResult, earlier []eval.ToolCall) bool {
	return entry.After == nil || slices.ContainsFunc(earlier, func(call eval.ToolCall) bool {
		return call.Name == entry.After.Tool && call.Answered() && !message.Failed(&call) && Fits(&eval.ToolResult{When: entry.After.When}, &call)
	})
}

// give answers a call with a prepared result.
func give(call *eval.ToolCall, entry eval.ToolResult) {
	switch {
	case entry.Error != "":
		call.Error = entry.Error
	case len(entry.Result) == 0:
		call.Result = json.RawMessage("null")
	default:
		call.Result = entry.Result
	}
}
