// Package splice changes one value of a JSON or YAML document and leaves every other byte alone.
package splice

import (
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"

	"audition/engine/suite/internal/doc"
	"audition/internal/files"
)

// Document is a file's text with the place of each value in it. It never changes.
type Document struct {
	name, mark, text string
	// meaning is the document as the loaders read it.
	meaning *doc.Node
	root    *node
	isJSON  bool
	layout  layout
}

type kind int

const (
	scalar kind = iota
	mapping
	sequence
	// stream is a file's several JSON values or YAML documents, which are read as a list.
	stream
)

// node is the bytes that spell a value. An alias counts as a scalar.
type node struct {
	kind kind
	// start includes an anchor or a tag; body is where the value itself begins.
	start, body, end int
	// flow marks a collection in brackets.
	flow bool
	// keys and items run in step in a mapping; a sequence has only items.
	keys, items []*node
	// name is a key's text.
	name string
}

// Parse reads the content of a file.
func Parse(name string, data []byte) (*Document, error) {
	meaning, err := doc.Parse(name, data, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, errors.New("is not UTF-8 text; save it with the encoding UTF-8")
	}
	text := files.Decode(data, "")
	mark := string(data[:len(data)-len(text)]) // the byte-order mark, if any, is written back
	d := &Document{name: name, mark: mark, text: text, meaning: meaning}
	roots, err := jsonRoots(text)
	if d.isJSON = err == nil; !d.isJSON {
		if roots, err = yamlRoots(text); err != nil {
			return nil, err
		}
	}
	d.root = &node{kind: stream, items: roots}
	if len(roots) == 1 && (roots[0].kind == sequence || !meaning.Is(doc.List)) {
		d.root = roots[0]
	}
	d.layout = layoutOf(d)
	return d, nil
}

// Bytes returns the file's content.
func (d *Document) Bytes() []byte { return []byte(d.mark + d.text) }

// At returns the value at a path of keys and indexes, or nil.
func (d *Document) At(path ...string) *doc.Node { return d.meaning.At(path) }

// find returns the node that is written at a path. It does not follow aliases.
func (d *Document) find(path []string) (*node, bool) {
	n := d.root
	for _, step := range path {
		index, ok := n.child(step)
		if !ok {
			return nil, false
		}
		n = n.items[index]
	}
	return n, true
}

func (n *node) child(step string) (int, bool) {
	if n.kind == mapping {
		index := slices.IndexFunc(n.keys, func(key *node) bool { return key.name == step })
		return index, index >= 0
	}
	index, err := strconv.Atoi(step)
	return index, err == nil && index >= 0 && index < len(n.items)
}

// adopt adds the next child, which in a mapping is a key and a value by turns.
func (n *node) adopt(child *node) {
	if n.kind == mapping && len(n.keys) == len(n.items) {
		n.keys = append(n.keys, child)
	} else {
		n.items = append(n.items, child)
	}
}

// entryStart is where a collection's entry begins: at its key, if it has one.
func (n *node) entryStart(index int) int {
	if n.kind == mapping {
		return n.keys[index].start
	}
	return n.items[index].start
}
