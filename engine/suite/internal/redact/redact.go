package redact

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
)

// Redactor gives a value one stand-in in all the conversations that it is given, so that one can borrow another's lookups.
// Its zero value is ready for use.
type Redactor struct {
	standIns  map[string]string
	given     map[string]bool
	counts    [kinds]int
	replacing bool
}

// Script changes a recorded conversation and the definitions of its tools in place.
func (r *Redactor) Script(script *eval.Script, tools ...eval.Tool) {
	if r.standIns == nil {
		r.standIns, r.given = map[string]string{}, map[string]bool{}
	}
	// The first pass only learns, as a number may be written bare before anything shows that it is a phone's.
	r.replacing = false
	r.script(script, tools)
	r.replacing = true
	r.script(script, tools)
}

// HasStandIn reports whether JSON holds one of the stand-ins that were given.
func (r *Redactor) HasStandIn(value json.RawMessage) bool {
	return slices.ContainsFunc(standInWord.FindAll(value, -1), func(word []byte) bool { return r.given[string(word)] })
}

// standInWord matches the letters that stand-ins are made of.
var standInWord = regexp.MustCompile(`[\w@-]+(?:\.com)?`)

// Count is how many values have a stand-in.
func (r *Redactor) Count() int { return len(r.standIns) }

func (r *Redactor) script(script *eval.Script, tools []eval.Tool) {
	for i := range script.Messages {
		m := &script.Messages[i]
		m.Content = r.text(m.Content, "")
		if m.Activity != nil {
			r.activity(m.Activity.ToolCalls, m.Activity.Steps)
		}
	}
	for i := range script.Interactions {
		turn := &script.Interactions[i]
		turn.UserMessage, turn.Recorded.Text = r.text(turn.UserMessage, ""), r.text(turn.Recorded.Text, "")
		r.activity(turn.Recorded.ToolCalls, turn.Recorded.Steps)
	}
	// A messaging bot's conversation is often named after the user's number.
	script.ID = r.text(script.ID, "")
	for i := range tools {
		tools[i].Description, tools[i].Parameters = r.text(tools[i].Description, ""), r.json(tools[i].Parameters)
	}
}

func (r *Redactor) activity(calls []eval.ToolCall, steps []eval.Step) {
	for i := range calls {
		call := &calls[i]
		call.Arguments, call.Result, call.Error = r.json(call.Arguments), r.json(call.Result), r.text(call.Error, "")
	}
	for i := range steps {
		steps[i].Text = r.text(steps[i].Text, "")
	}
}

func (r *Redactor) text(text, label string) string {
	all := find(text, label, r.standIns)
	slices.SortFunc(all, func(a, b found) int { return a.start - b.start })
	var out strings.Builder
	from := 0
	for _, f := range all {
		out.WriteString(text[from:f.start])
		out.WriteString(r.standIn(f))
		from = f.end
	}
	if from == 0 || !r.replacing {
		return text
	}
	return out.String() + text[from:]
}

// standIn looks like the real thing, so that a model treats it alike, but is of a range that is kept for examples and tests.
func (r *Redactor) standIn(f found) string {
	if r.standIns[f.key] == "" {
		r.counts[f.kind]++
		switch n := r.counts[f.kind]; f.kind {
		case email:
			r.standIns[f.key] = fmt.Sprintf("user%d@example.com", n)
		case phone:
			r.standIns[f.key] = fmt.Sprintf("%d-555-01%02d", 202+n/100, n%100)
		case iban:
			r.standIns[f.key] = standInIBAN(n)
		case ssn:
			r.standIns[f.key] = fmt.Sprintf("%d-00-%04d", 900+n/10000, n%10000)
		case secretKey:
			r.standIns[f.key] = fmt.Sprintf("redacted-key-%d", n)
		case card:
			digits := fmt.Sprintf("400000000%06d", n)
			for check := 0; r.standIns[f.key] == ""; check++ {
				if number := digits + strconv.Itoa(check); passesLuhn(number) {
					r.standIns[f.key] = number
				}
			}
		}
		r.given[r.standIns[f.key]] = true
		if f.kind == phone || f.kind == ssn { // which may stand as a number
			r.given[digitsOf(r.standIns[f.key])] = true
		}
	}
	return r.standIns[f.key]
}

func (r *Redactor) json(value json.RawMessage) json.RawMessage {
	if len(value) == 0 {
		return value
	}
	if replaced := r.appendJSON(nil, gjson.ParseBytes(value), ""); r.replacing {
		return replaced
	}
	return value
}

func (r *Redactor) appendJSON(out []byte, value gjson.Result, label string) []byte {
	switch value.Type {
	case gjson.String:
		out, _ = placeholder.AppendJSON(out, r.text(value.Str, label)) // a string always encodes
		return out
	case gjson.Number:
		if replaced := r.text(value.Raw, label); replaced != value.Raw {
			return append(out, digitsOf(replaced)...)
		}
	case gjson.JSON:
		return r.appendItems(out, value, label)
	default:
	}
	return append(out, value.Raw...)
}

func (r *Redactor) appendItems(out []byte, value gjson.Result, label string) []byte {
	brackets, separator := "[]", ""
	if value.IsObject() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	value.ForEach(func(key, item gjson.Result) bool {
		out = append(out, separator...)
		separator = ","
		itemLabel := label
		if value.IsObject() {
			out = append(r.appendJSON(out, key, ""), ':')
			itemLabel = strings.ReplaceAll(key.Str, "_", " ")
			if key.Str == "number" || key.Str == "value" {
				itemLabel = label
			}
		}
		out = r.appendJSON(out, item, itemLabel)
		return true
	})
	return append(out, brackets[1])
}
