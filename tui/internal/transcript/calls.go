package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/widget"
)

// leastOutcome is the room without which a call's outcome is left out.
const leastOutcome = 9

func isCall(field eval.Field) bool { return field.Call != nil }

// callFaults says what the failed scores hold against the calls of turn n, by their place.
func callFaults(c *eval.Conversation, n int) map[int]string {
	words := map[string]string{"extra": "extra", "out_of_order": "order", "failed": "wrong"}
	faults := map[int]string{}
	note := func(scores []eval.Score, turn int) {
		for i := range scores {
			if scores[i].Status != eval.Failed {
				continue
			}
			for _, field := range scores[i].Fields {
				call := field.Call
				if call != nil && call.Index != nil && call.Turn == turn && words[field.Status] != "" {
					faults[*call.Index] = words[field.Status]
				}
			}
		}
	}
	note(c.Turns[n-1].Scores, 0)
	note(c.Scores, n)
	return faults
}

// madeCall finds the call that a field of a score of turn n is about, or nil if none was made.
func madeCall(c *eval.Conversation, n int, at *eval.FieldCall) *eval.ToolCall {
	turn := cmp.Or(at.Turn, n)
	if at.Index == nil || turn < 1 || turn > len(c.Turns) {
		return nil
	}
	calls := c.Turns[turn-1].ToolCalls
	if *at.Index < 0 || *at.Index >= len(calls) {
		return nil
	}
	return &calls[*at.Index]
}

// call draws a call, indented under the one that started its sub-agent.
func (b *builder) call(call *eval.ToolCall, fault string) []string {
	indent := strings.Repeat(" ", min(2*call.Depth, b.cell/4))
	b.cell -= len(indent)
	lines := b.callLines(call, fault)
	b.cell += len(indent)
	for i := range lines {
		lines[i] = indent + lines[i]
	}
	return lines
}

// callLines is one line, with the JSON below it once the steps are open.
func (b *builder) callLines(call *eval.ToolCall, fault string) []string {
	name, note := b.Code("ƒ "+plain.Line(call.Name)), ""
	if fault != "" {
		name, note = b.Failed("ƒ "+plain.Line(call.Name)), b.Failed(" ← "+fault)
	}
	room := b.cell - widget.Width(note)
	call = withError(call)
	if b.opened {
		return append([]string{widget.Clip(widget.Clip(name, room)+note, b.cell)}, b.openCall(call)...)
	}
	outcome := ""
	switch {
	case call.Error != "":
		outcome = b.Errored(" → error: " + plain.Excerpt(call.Error, b.cell))
	case call.Answered():
		outcome = b.Muted(" → " + gist(string(call.Result), " ", b.cell))
	case call.Unconfirmed:
		outcome = b.Muted(" → unconfirmed")
	}
	if call.Replaced != nil && note == "" {
		note = b.Muted(" ← replaced")
		room -= widget.Width(note)
	}
	between := ""
	if b.cell >= roomy {
		between = "="
	}
	if arguments := gist(call.ArgumentsText(), between, b.cell); arguments != "" && arguments != "{}" {
		left := room - widget.Width(name)
		name += widget.Clip(" "+arguments, max(left-widget.Width(outcome), left/2))
	}
	if widget.Width(name)+min(widget.Width(outcome), leastOutcome) > room {
		outcome = ""
		if call.Error != "" && fault == "" { // a failed call never looks sound
			note = b.Errored(" ← error")
			room = b.cell - widget.Width(note)
		}
	}
	return []string{widget.Clip(widget.Clip(name+outcome, room)+note, b.cell)}
}

func (b *builder) openCall(call *eval.ToolCall) []string {
	document := func(label, source string) []string {
		return widget.Hang(b.Muted(label), b.texts.lines(b.Look, text{source: source, form: asJSON, width: b.cell - 2}))
	}
	lines := document("  ", call.ArgumentsText())
	switch {
	case call.Error != "":
		return append(lines, b.labelled(b.Errored("→ "), "error: "+call.Error, b.cell, b.Errored)...)
	case call.Answered():
		return append(lines, document("→ ", string(call.Result))...)
	}
	return append(lines, b.Muted(widget.Clip("→ no result seen", b.cell)))
}

// gist puts a JSON value on one line of about width cells. between joins a key to its value; with none, keys are left out.
func gist(document, between string, width int) string {
	if first := strings.TrimSpace(document); first == "" || !strings.ContainsAny(first[:1], `{["`) {
		return plain.Excerpt(document, width)
	}
	value := widget.Decoded(gjson.Parse(document))
	if value.Type != gjson.JSON {
		return plain.Excerpt(value.String(), width)
	}
	var parts []string
	length := 0
	value.ForEach(func(key, item gjson.Result) bool {
		part := item.Raw
		if item.Type == gjson.String {
			part = item.Str
		}
		if part = part[:min(len(part), 4*width)]; between != "" && value.IsObject() {
			part = key.Str + between + part
		}
		parts, length = append(parts, part), length+len(part)
		return length < 4*width
	})
	if len(parts) == 0 {
		return plain.Excerpt(value.Raw, width)
	}
	return plain.Excerpt(strings.Join(parts, ", "), width)
}

// callDiff draws the calls that were due (-) against those that were made (+). Runs of right ones fold.
func (b *builder) callDiff(c *eval.Conversation, n int, fields []eval.Field) []string {
	var lines []string
	for i := 0; i < len(fields); {
		run := slices.IndexFunc(fields[i:], func(f eval.Field) bool { return f.Status != string(eval.Passed) })
		if run < 0 {
			run = len(fields) - i
		}
		if run > 1 && !b.details {
			lines = append(lines, b.Muted(widget.Clip(fmt.Sprintf("  ⋯ %d calls as due", run), b.cell)))
			i += run
			continue
		}
		if field := fields[i]; isCall(field) {
			lines = append(lines, b.callChange(field, madeCall(c, n, field.Call))...)
		}
		i++
	}
	if !b.details && len(lines) > fewFields {
		return append(lines[:fewFields-1], b.more(len(lines)-fewFields+1, "more", keys.Details))
	}
	return lines
}

func (b *builder) callChange(field eval.Field, call *eval.ToolCall) []string {
	due, made := field.Expected, field.Actual
	if !b.details {
		due, made = b.inBrief(field.Call.Due, call)
	}
	where := ""
	if field.Call.Turn > 0 {
		where = fmt.Sprintf(" (turn %d)", field.Call.Turn)
	}
	line := func(sign, text, note string, ink func(string) string) []string {
		if b.details {
			return widget.Hang(ink(sign), widget.Wrap(text+note, b.cell-2, ink))
		}
		if b.cell < roomy*2/3 {
			note = ""
		}
		return []string{ink(widget.Clip(sign+text, b.cell-len(note))) + b.Muted(note)}
	}
	switch field.Status {
	case string(eval.Passed):
		return line("  ", made, where, b.Muted)
	case "out_of_order":
		return line("↕ ", made, where, b.Errored)
	case string(eval.Errored):
		return line("! ", made, where, b.Errored)
	}
	var lines []string
	if due != "" {
		lines = line("- ", due, "", b.Errored)
	}
	if made != "" {
		lines = append(lines, line("+ ", made, where, b.Failed)...)
	}
	return lines
}

// inBrief writes the call that was due and the one that was made. Of a wrong call it shows only what is wrong.
func (b *builder) inBrief(due *eval.ExpectedCall, made *eval.ToolCall) (dueText, madeText string) {
	if due != nil {
		arguments, _ := json.Marshal(due.Arguments) // they were read from JSON
		dueText = b.briefCall(due.Tool, string(arguments), string(due.Result))
	}
	switch {
	case made == nil:
		return dueText, ""
	case due == nil || len(due.Arguments)+len(due.Result) == 0:
		return dueText, b.briefCall(made.Name, made.ArgumentsText(), "")
	}
	var given map[string]json.RawMessage
	_ = json.Unmarshal([]byte(made.ArgumentsText()), &given) // what is no object has none of the arguments
	maps.DeleteFunc(given, func(key string, _ json.RawMessage) bool {
		_, wrong := due.Arguments[key]
		return !wrong
	})
	arguments, _ := json.Marshal(given)
	result := ""
	if due.Result != nil {
		result = made.ResultText()
	}
	return dueText, b.briefCall(made.Name, string(arguments), result)
}

func (b *builder) briefCall(tool, arguments, result string) string {
	text := plain.Line(tool)
	if arguments != "{}" && arguments != "null" {
		text += " " + gist(arguments, "=", b.cell)
	}
	if result != "" {
		text += " → " + gist(result, "=", b.cell)
	}
	return text
}
