package compose

import (
	"slices"
	"strings"
)

// Text is one message to the user.
type Text struct {
	// Hidden keeps it out of the reply.
	Hidden bool
	text   strings.Builder
	draft  *Draft
}

// Text finds the latest text with an id, or begins it.
func (d *Draft) Text(id string) *Text {
	if text := d.texts[id]; text != nil {
		return text
	}
	return d.NewText(id)
}

// NewText begins a text, even if the id was used before.
func (d *Draft) NewText(id string) *Text {
	text := &Text{draft: d}
	d.texts[id] = text
	d.RestoreText(text)
	return text
}

// RestoreText puts a text at the end, after Clear has taken it out.
func (d *Draft) RestoreText(text *Text) { d.insert(len(d.parts), part{text: text}) }

// HasText reports whether the user would see anything so far.
func (d *Draft) HasText() bool {
	return slices.ContainsFunc(d.parts, func(p part) bool { return p.text != nil && p.text.isVisible() })
}

func (t *Text) isVisible() bool { return !t.Hidden && strings.TrimSpace(t.String()) != "" }

func (t *Text) String() string { return t.text.String() }

// Add appends a piece, and shows it.
func (t *Text) Add(piece string) {
	t.text.WriteString(piece)
	if piece == "" || t.draft.show == nil {
		return
	}
	if t.draft.shown != nil && t.draft.shown != t {
		piece = "\n\n" + piece
	}
	t.draft.shown = t
	t.draft.show(piece)
}

// Set gives the whole text, which replaces its pieces. Only what they lacked is shown.
func (t *Text) Set(whole string) {
	if rest, continues := strings.CutPrefix(whole, t.String()); continues {
		t.Add(rest)
	} else {
		t.Replace(whole)
	}
}

// Replace gives the whole text without showing any of it.
func (t *Text) Replace(whole string) {
	t.text.Reset()
	t.text.WriteString(whole)
}
