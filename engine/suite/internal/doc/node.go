// Package doc reads JSON, YAML and CSV into one tree that remembers lines and
// keeps scalars as they were typed.
package doc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"audition/internal/values"
)

// Kind is what a Node holds.
type Kind uint8

// The kinds of JSON.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"empty", "true or false", "a number", "text", "a list", "a mapping"}[k]
}

// Node is a value in a file. Its methods accept nil, which stands for an absent value.
type Node struct {
	Kind Kind
	Line int32
	// Key is the value's key. An item of a list carries the list's, for messages.
	Key string
	// Text is a scalar as typed.
	Text string
	Kids []Node
	// Cell is set for a cell of a table whose text is not its value.
	Cell *Cell
}

// Is reports whether the value is present and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Field returns the value of a key, even if it is null.
func (n *Node) Field(key string) *Node {
	if n.Is(Map) {
		for i := range n.Kids {
			if n.Kids[i].Key == key {
				return &n.Kids[i]
			}
		}
	}
	return nil
}

// Get returns the value of the first of keys that is present and not null.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if kid := n.Field(key); kid != nil && kid.Kind != Null {
			return kid
		}
	}
	return nil
}

// Has reports whether any of keys is present.
func (n *Node) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.Field(key) != nil })
}

// Blank reports whether the value is absent, null, or empty text, list or mapping.
func (n *Node) Blank() bool { return n == nil || n.Kind == Null || (n.Text == "" && len(n.Kids) == 0) }

// Items returns the items of a list. Any other value counts as a list of one.
func (n *Node) Items() []*Node {
	if n == nil || n.Kind == Null {
		return nil
	}
	if n.Kind != List {
		return []*Node{n}
	}
	return n.Children()
}

// Children returns what a list or a mapping holds.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	kids := make([]*Node, len(n.Kids))
	for i := range n.Kids {
		kids[i] = &n.Kids[i]
	}
	return kids
}

// PathTo returns the keys and indexes that lead from n to a value inside it.
func (n *Node) PathTo(target *Node) ([]string, bool) {
	if n == target {
		return nil, true
	}
	for i := range n.Kids {
		if rest, found := n.Kids[i].PathTo(target); found {
			step := n.Kids[i].Key
			if n.Kind == List {
				step = strconv.Itoa(i)
			}
			return append([]string{step}, rest...), true
		}
	}
	return nil, false
}

// Unquote turns text that is a JSON list or mapping into that value, and reports whether it did.
func (n *Node) Unquote() bool {
	if !n.Is(String) || !json.Valid([]byte(n.Text)) {
		return false
	}
	value, err := parseJSON([]byte(strings.TrimSpace(n.Text)))
	if err != nil || value.Kind < List {
		return false
	}
	value.moveTo(n.Line)
	n.Kind, n.Text, n.Kids = value.Kind, "", value.Kids
	return true
}

// ForgetLines is for a value that stood in no file.
func (n *Node) ForgetLines() { n.moveTo(0) }

func (n *Node) moveTo(line int32) {
	n.Line = line
	for i := range n.Kids {
		n.Kids[i].moveTo(line)
	}
}

// At follows a path made by PathTo.
func (n *Node) At(path []string) *Node {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && n.Is(List) && i >= 0 && i < len(n.Kids) {
			n = &n.Kids[i]
		} else {
			n = n.Field(step)
		}
	}
	return n
}

// Count is the number of values in the tree, this one included.
func (n *Node) Count() int {
	count := 1
	for i := range n.Kids {
		count += n.Kids[i].Count()
	}
	return count
}

// EachString visits every string value at or below n.
func (n *Node) EachString(visit func(*Node)) {
	if n.Is(String) {
		visit(n)
	}
	for _, kid := range n.Children() {
		kid.EachString(visit)
	}
}

// Value converts to what encoding/json would give, with numbers as json.Number.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case Bool:
		return strings.EqualFold(n.Text, "true")
	case Number:
		return json.Number(jsonNumber(n.Text))
	case String:
		return n.Text
	case List:
		list := make([]any, len(n.Kids))
		for i := range n.Kids {
			list[i] = n.Kids[i].Value()
		}
		return list
	case Map:
		object := make(map[string]any, len(n.Kids))
		for i := range n.Kids {
			object[n.Kids[i].Key] = n.Kids[i].Value()
		}
		return object
	default:
		return nil
	}
}

// JSON writes the value compactly, with keys in their order. An absent value gives nil.
func (n *Node) JSON() json.RawMessage {
	if n == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := values.JSONEncoder(&out)
	n.write(&out, func(scalar any) {
		_ = encoder.Encode(scalar) // The parsers admit only scalars that JSON can hold.
		out.Truncate(out.Len() - 1)
	})
	return out.Bytes()
}

func (n *Node) write(out *bytes.Buffer, scalar func(any)) {
	if n.Kind < List {
		scalar(n.Value())
		return
	}
	brackets := "[]"
	if n.Kind == Map {
		brackets = "{}"
	}
	out.WriteByte(brackets[0])
	for i := range n.Kids {
		if i > 0 {
			out.WriteByte(',')
		}
		if n.Kind == Map {
			scalar(n.Kids[i].Key)
			out.WriteByte(':')
		}
		n.Kids[i].write(out, scalar)
	}
	out.WriteByte(brackets[1])
}

// Flat is a scalar as typed, or a list or mapping as JSON.
func (n *Node) Flat() string {
	switch {
	case n == nil:
		return ""
	case n.Kind >= List:
		return string(n.JSON())
	default:
		return n.Text
	}
}

// jsonNumber adds the zero that YAML may leave out of .5 and -.5.
func jsonNumber(typed string) string {
	if whole, _, found := strings.Cut(typed, "."); found && (whole == "" || whole == "-") {
		return whole + "0" + typed[len(whole):]
	}
	return typed
}
