package transcript

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// leastOutcome is the room without which a call's outcome is left out.
const leastOutcome = 9

func isCall(field eval.Field) bool { return field.Call != nil }

// isDueCall reports whether a field is about a call that is missing or has a wrong part.
func isDueCall(field eval.Field) bool { return isCall(field) && field.Call.Due != nil }

// fault is what a failed score holds against a call.
type fault struct {
	failed bool
	// pointer is a word to put beside the call, where the score stands far away at the end of the conversation.
	pointer string
}

// callFaults gives the faults of the calls of turn n, by their place.
func callFaults(c *eval.Conversation, n int) map[int]fault {
	words := map[string]string{eval.FieldExtra: "extra", eval.FieldOutOfOrder: "order", "failed": "wrong"}
	faults := map[int]fault{}
	note := func(scores []eval.Score, turn int) {
		for i := range scores {
			if scores[i].Status != eval.Failed {
				continue
			}
			for _, field := range scores[i].Fields {
				call := field.Call
				if call == nil || call.Index == nil || call.Turn != turn || words[field.Status] == "" {
					continue
				}
				found := fault{failed: true}
				if turn > 0 {
					found.pointer = words[field.Status]
				}
				faults[*call.Index] = found
			}
		}
	}
	note(c.Turns[n-1].Scores, 0)
	note(c.Scores, n)
	return faults
}

// call draws a call, indented under the one that started its sub-agent.
func (b *builder) call(call *eval.ToolCall, fault fault) []string {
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
func (b *builder) callLines(call *eval.ToolCall, fault fault) []string {
	name, note := b.Code("ƒ "+plain.Line(call.Name)), ""
	if fault.failed {
		name = b.Failed("ƒ " + plain.Line(call.Name))
	}
	if fault.pointer != "" {
		note = b.Failed(" ← " + fault.pointer)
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
	arguments := " " + gist(call.ArgumentsText(), between, b.cell)
	if arguments == " " || arguments == " {}" {
		arguments = ""
	}
	left := room - widget.Width(name)
	if short := widget.Clip(arguments, max(left-widget.Width(outcome), left/2)); widget.Width(short)+min(widget.Width(outcome), leastOutcome) <= left {
		arguments = short
	} else {
		outcome = ""
		if call.Error != "" && fault.pointer == "" { // a failed call never looks sound
			note = b.Errored(" ← error")
			room = b.cell - widget.Width(note)
		}
	}
	return []string{widget.Clip(widget.Clip(name+arguments+outcome, room)+note, b.cell)}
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
		part = part[:min(len(part), 4*width)]
		if between != "" && value.IsObject() {
			part = key.Str + between + part
		}
		parts = append(parts, part)
		length += len(part)
		return length < 4*width
	})
	if len(parts) == 0 {
		return plain.Excerpt(value.Raw, width)
	}
	return plain.Excerpt(strings.Join(parts, ", "), width)
}

// callsInWords says what is wrong with the calls, one to a line, and with no JSON.
func callsInWords(c *eval.Conversation, n int, fields []eval.Field) string {
	var lines []string
	for _, field := range fields {
		if !isCall(field) || field.Status == string(eval.Passed) {
			continue
		}
		due, made := inBrief(field.Call.Due, c.CallAt(n, field.Call))
		var line string
		switch {
		case made == "":
			line = "missing call " + due
		case due != "":
			line = "expected " + due + ", got " + strings.TrimPrefix(made, plain.Line(field.Call.Due.Tool)+" ")
		case field.Status == eval.FieldExtra:
			line = "extra call " + made
		default:
			line = made + ": " + field.Reason
		}
		lines = append(lines, line+turnOfCall(field))
	}
	return strings.Join(lines, "\n")
}

// turnOfCall says where a call was made, for a score of the whole conversation.
func turnOfCall(field eval.Field) string {
	if field.Call.Turn == 0 {
		return ""
	}
	return fmt.Sprintf(" (turn %d)", field.Call.Turn)
}

// callDiff draws the calls that were due (-) against those that were made (+).
func (b *builder) callDiff(fields []eval.Field) []string {
	var lines []string
	add := func(sign, text string, ink look.Ink) {
		lines = append(lines, widget.Hang(ink(sign), widget.Wrap(text, b.cell-2, ink))...)
	}
	for _, field := range fields {
		if !isCall(field) {
			continue
		}
		made := field.Actual + turnOfCall(field)
		switch field.Status {
		case string(eval.Passed):
			add("  ", made, b.Muted)
		case eval.FieldOutOfOrder:
			add("↕ ", made, b.Errored)
		case string(eval.Errored):
			add("! ", made, b.Errored)
		default:
			if field.Expected != "" {
				add("- ", field.Expected, b.Errored)
			}
			if field.Actual != "" {
				add("+ ", made, b.Failed)
			}
		}
	}
	return lines
}

// inBrief writes the call that was due and the one that was made. Of a wrong call it shows only what is wrong.
func inBrief(due *eval.ExpectedCall, made *eval.ToolCall) (dueText, madeText string) {
	if due != nil {
		arguments, _ := json.Marshal(due.Arguments) // they were read from JSON
		dueText = briefCall(due.Tool, string(arguments), string(due.Result))
	}
	switch {
	case made == nil:
		return dueText, ""
	case due == nil || len(due.Arguments)+len(due.Result) == 0:
		return dueText, briefCall(made.Name, made.ArgumentsText(), "")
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
	return dueText, briefCall(made.Name, string(arguments), result)
}

func briefCall(tool, arguments, result string) string {
	text := plain.Line(tool)
	if arguments != "{}" && arguments != "null" {
		text += " " + gist(arguments, "=", 2*roomy)
	}
	if result != "" {
		text += " → " + gist(result, "=", 2*roomy)
	}
	return text
}
