package widget

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"audition/internal/values"
	"audition/tui/internal/look"
)

// deepest is the nesting below which JSON stays as it was written.
const deepest = 24

// JSON draws a document indented and decoded, for reading: a string shows its own line breaks
// and characters, and one that holds JSON is opened too. It makes the text harmless.
func JSON(l *look.Look, document string, width int) []string {
	if !gjson.Valid(document) {
		return Wrap(document, width, nil)
	}
	d := jsonDrawing{Look: l, width: width}
	d.value(nil, gjson.Parse(document), 0)
	return d.lines
}

// Decoded gives the object or list that a JSON string holds, and any other value as it is.
func Decoded(value gjson.Result) gjson.Result {
	if value.Type == gjson.String && gjson.Valid(value.Str) {
		if inner := gjson.Parse(value.Str); inner.Type == gjson.JSON {
			return inner
		}
	}
	return value
}

type jsonDrawing struct {
	*look.Look
	width int
	lines []string
}

func (d *jsonDrawing) value(label []Span, written gjson.Result, depth int) {
	value := Decoded(written)
	switch {
	case value.Type == gjson.String:
		d.line(depth, append(label, Span{Text: `"` + value.Str + `"`}))
	case value.Type != gjson.JSON || depth > deepest || isEmpty(value):
		d.line(depth, append(label, Span{value.Raw, d.Code}))
	default:
		opening, closing := "[", "]"
		if value.IsObject() {
			opening, closing = "{", "}"
		}
		if written.Type == gjson.String { // the quotes tell that it was sent as text
			opening, closing = `"`+opening, closing+`"`
		}
		d.line(depth, append(label, Span{opening, d.Muted}))
		value.ForEach(func(key, item gjson.Result) bool {
			var label []Span
			if value.IsObject() {
				label = []Span{{key.Str, d.Accent}, {": ", d.Muted}}
			}
			d.value(label, item, depth+1)
			return true
		})
		d.line(depth, []Span{{closing, d.Muted}})
	}
}

func isEmpty(container gjson.Result) bool {
	raw := strings.TrimSpace(container.Raw)
	return strings.TrimSpace(raw[1:len(raw)-1]) == ""
}

// line indents by less in a narrow column, and sets what runs over further in.
func (d *jsonDrawing) line(depth int, spans []Span) {
	step := 2
	if d.width < 40 {
		step = 1
	}
	indent := min(depth*step, d.width/2)
	lead := Repeat(" ", indent)
	for _, line := range WrapSpans(spans, d.width-indent-step) {
		d.lines = append(d.lines, lead+line)
		lead = Repeat(" ", indent+step)
	}
}

// Written gives a value of a user's JSON as text: a string as it is, and any other as JSON on one line.
func Written(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, err := values.EncodeJSON(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}
