package api

import (
	"cmp"
	"encoding/json"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// Answer is what one call of a model gives, while it may still be arriving.
type Answer struct {
	// OnPiece is set while streaming. It is told of each piece, with the text if the user would see it.
	OnPiece func(text string)

	// InEvents says that it came as a stream.
	InEvents   bool
	StopReason string
	Tokens     Tokens
	// Native is what the provider needs back with this reply, such as signed thinking.
	Native json.RawMessage
	// ProviderCalls are the calls that the provider has run itself, or holds for approval. No client answers them.
	ProviderCalls []eval.ToolCall

	text, reasoning strings.Builder
	calls           []*streamedCall
}

// Tokens is what a provider counted. Output includes thinking.
type Tokens struct {
	Input, Output int
	// Cached is the cached input that a provider names, which some leave out of Input.
	Cached int
}

type streamedCall struct {
	index     int
	id, name  string
	arguments message.Fragments
}

// Streams reports whether the reply is wanted in pieces.
func (a *Answer) Streams() bool { return a.OnPiece != nil }

// NotePiece tells a stream's listener that something has arrived.
func (a *Answer) NotePiece(text string) {
	if a.Streams() {
		a.OnPiece(text)
	}
}

// AddText appends to the reply's text.
func (a *Answer) AddText(piece string) {
	if piece != "" {
		a.text.WriteString(piece)
		a.NotePiece(piece)
	}
}

// SetText gives the whole text, which replaces its pieces.
func (a *Answer) SetText(whole string) {
	rest, continues := strings.CutPrefix(whole, a.Text())
	if continues {
		a.AddText(rest)
		return
	}
	a.text.Reset()
	a.text.WriteString(whole)
}

// AddReasoning appends to the thinking.
func (a *Answer) AddReasoning(piece string) {
	if piece != "" {
		a.reasoning.WriteString(piece)
		a.NotePiece("")
	}
}

// AddCall starts a tool call or adds to the latest with that index, and returns the call's place.
func (a *Answer) AddCall(index int, id, name, arguments string) (place int) {
	a.NotePiece("")
	place = len(a.calls) - 1
	for place >= 0 && a.calls[place].index != index {
		place--
	}
	if place < 0 || a.calls[place].isFollowedBy(id, name, arguments) {
		place = len(a.calls)
		a.calls = append(a.calls, &streamedCall{index: index})
	}
	call := a.calls[place]
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments.Add(arguments)
	return place
}

// isFollowedBy tells a new call from a further piece of this one. Some servers
// repeat the id and name with every piece; others give every call the index 0.
func (c *streamedCall) isFollowedBy(id, name, arguments string) bool {
	switch {
	case name == "" || c.name == "":
		return false
	case name != c.name:
		return true
	case id != "" && id == c.id && arguments == "":
		return false
	}
	return c.arguments.IsWhole() || c.arguments.String() == "" && c.id != "" && id != "" && id != c.id
}

// Text is the reply's text so far.
func (a *Answer) Text() string { return a.text.String() }

// Reasoning is the thinking so far.
func (a *Answer) Reasoning() string { return a.reasoning.String() }

// ToolCalls returns the calls so far that the client is to answer.
func (a *Answer) ToolCalls() (calls []eval.ToolCall) {
	for _, call := range a.calls {
		calls = append(calls, eval.ToolCall{ID: call.id, Name: call.name, Arguments: message.Arguments(call.arguments.String())})
	}
	return calls
}

// Streamed joins what arrived in pieces, where a secret could hide from the mask.
func (a *Answer) Streamed() string {
	if !a.InEvents {
		return ""
	}
	pieces := []string{a.Reasoning(), a.Text()}
	for _, call := range a.calls {
		pieces = append(pieces, call.arguments.String())
	}
	for _, call := range a.ProviderCalls {
		pieces = append(pieces, call.ArgumentsText())
	}
	return strings.Join(pieces, "")
}
