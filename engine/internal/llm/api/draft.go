package api

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
)

// Draft is a reply that may still be arriving.
type Draft struct {
	// OnPiece is set while streaming. It is told of each piece, with the text if the user would see it.
	OnPiece func(text string)

	StopReason string
	Tokens     Tokens
	// Native is what the provider needs back with this reply, such as signed thinking.
	Native json.RawMessage

	text, reasoning strings.Builder
	calls           []*callDraft
}

// Tokens is what a provider counted. Output includes thinking.
type Tokens struct {
	Input, Output int
	// Cached is the cached input that a provider names, which some leave out of Input.
	Cached int
}

type callDraft struct {
	index     int
	id, name  string
	arguments strings.Builder
}

// Streams reports whether the reply comes in pieces.
func (d *Draft) Streams() bool { return d.OnPiece != nil }

// NotePiece tells a stream's listener that something has arrived.
func (d *Draft) NotePiece(text string) {
	if d.Streams() {
		d.OnPiece(text)
	}
}

// AddText appends to the reply's text.
func (d *Draft) AddText(piece string) {
	if piece != "" {
		d.text.WriteString(piece)
		d.NotePiece(piece)
	}
}

// AddReasoning appends to the thinking.
func (d *Draft) AddReasoning(piece string) {
	if piece != "" {
		d.reasoning.WriteString(piece)
		d.NotePiece("")
	}
}

// AddCall starts a tool call or adds to the latest with that index, and returns the call's place.
func (d *Draft) AddCall(index int, id, name, arguments string) (place int) {
	d.NotePiece("")
	place = -1
	for i, earlier := range d.calls {
		if earlier.index == index {
			place = i
		}
	}
	if place < 0 || d.calls[place].isFollowedBy(id, name, arguments) {
		place, d.calls = len(d.calls), append(d.calls, &callDraft{index: index})
	}
	call := d.calls[place]
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments.WriteString(arguments)
	return place
}

// isFollowedBy tells a new call from a further piece of this one. Some servers
// repeat the id and name with every piece; others give every call the index 0.
func (c *callDraft) isFollowedBy(id, name, arguments string) bool {
	switch {
	case name == "" || c.name == "":
		return false
	case name != c.name:
		return true
	case id != "" && id == c.id && arguments == "":
		return false
	}
	return gjson.Valid(c.arguments.String()) || c.arguments.Len() == 0 && c.id != "" && id != "" && id != c.id
}

// Text is the reply's text so far.
func (d *Draft) Text() string { return d.text.String() }

// Reasoning is the thinking so far.
func (d *Draft) Reasoning() string { return d.reasoning.String() }

// ToolCalls returns the calls so far.
func (d *Draft) ToolCalls() (calls []eval.ToolCall) {
	for _, call := range d.calls {
		calls = append(calls, eval.ToolCall{ID: call.id, Name: call.name, Arguments: Arguments(call.arguments.String())})
	}
	return calls
}

// Streamed joins what arrived in pieces, where a secret could hide from the mask.
func (d *Draft) Streamed() string {
	if !d.Streams() {
		return ""
	}
	joined := d.Reasoning() + d.Text()
	for _, call := range d.calls {
		joined += call.arguments.String()
	}
	return joined
}

// Arguments gives a tool call's arguments as JSON. Text that is not JSON becomes a string, which no check takes for an object.
func Arguments(text string) json.RawMessage {
	if text = strings.TrimSpace(text); text == "" || text == "null" {
		text = "{}"
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := placeholder.AppendJSON(nil, text) // a string always encodes
	return quoted
}
