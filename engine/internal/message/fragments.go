package message

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Fragments are a call's arguments while they stream. Their work is in step with their length, however often they are asked.
type Fragments struct {
	text strings.Builder
	// depth, quoted and escaped say where in the JSON the text ends.
	depth           int
	quoted, escaped bool
	// whole is known once checked is set.
	checked, whole bool
}

// Add appends a fragment.
func (f *Fragments) Add(fragment string) {
	f.text.WriteString(fragment)
	f.checked = f.checked && strings.TrimSpace(fragment) == ""
	for _, b := range []byte(fragment) {
		switch {
		case f.escaped:
			f.escaped = false
		case b == '"':
			f.quoted = !f.quoted
		case f.quoted:
			f.escaped = b == '\\'
		case b == '{' || b == '[':
			f.depth++
		case b == '}' || b == ']':
			f.depth--
		}
	}
}

// Set replaces the text so far.
func (f *Fragments) Set(text string) {
	*f = Fragments{}
	f.Add(text)
}

func (f *Fragments) String() string { return f.text.String() }

// IsWhole reports whether the text so far is valid JSON.
func (f *Fragments) IsWhole() bool {
	if !f.checked {
		f.checked, f.whole = true, f.depth == 0 && !f.quoted && gjson.Valid(f.String())
	}
	return f.whole
}
