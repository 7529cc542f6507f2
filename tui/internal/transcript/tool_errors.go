package transcript

import (
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/tui/internal/look"
)

// withError returns a call whose Error is set if it failed, also where only the text of its result says so.
func withError(call *eval.ToolCall) *eval.ToolCall {
	if _, failed := report.CallFailure(call); !failed || call.Error != "" {
		return call
	}
	marked := *call
	marked.Error = strings.TrimPrefix(call.ResultText(), "Error: ")
	return &marked
}

// signOf stands for a section in the strip of turns. Where a turn has no verdict, it shows whether a tool failed.
func (v *View) signOf(l *look.Look, section int) string {
	status := v.statusOf(v.Column, section)
	turn := turnOf(&v.content.Columns[v.Column], section+1)
	failed := func(call eval.ToolCall) bool { return withError(&call).Error != "" }
	if status == eval.Skipped && turn != nil && slices.ContainsFunc(turn.ToolCalls, failed) {
		return l.Errored("ƒ")
	}
	return l.Mark(status)
}
