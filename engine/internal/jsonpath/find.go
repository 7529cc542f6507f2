package jsonpath

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/theory/jsonpath/spec"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Find returns the value, which does not exist if the path leads nowhere. A plural path gives a list of
// what it finds. That list is empty if there was nothing to pick, and does not exist if a key was nowhere.
func (p *Path) Find(root gjson.Result) gjson.Result {
	if p == nil {
		return gjson.Result{}
	}
	if !p.plural {
		for _, s := range p.steps {
			root = Child(root, s.name)
		}
		return root
	}
	found, reached := p.walk(root)
	if !reached {
		return gjson.Result{}
	}
	raws := make([]string, len(found))
	for i, value := range found {
		raws[i] = value.Raw
	}
	return gjson.Parse("[" + strings.Join(raws, ",") + "]")
}

// All returns each value that the path finds, in the order of the document and spelt as it is there.
func (p *Path) All(root gjson.Result) []gjson.Result {
	if p == nil {
		return nil
	}
	found, _ := p.walk(root)
	return found
}

// Text returns what the path finds as text: a string as it is, another value as JSON, and several
// joined by a blank line. Null is no text.
func (p *Path) Text(root gjson.Result) (text string, found bool) {
	if !p.Plural() {
		value := p.Find(root)
		return TextOf(value), value.Type != gjson.Null
	}
	var texts []string
	for _, value := range p.All(root) {
		found = found || value.Type != gjson.Null
		if TextOf(value) != "" {
			texts = append(texts, TextOf(value))
		}
	}
	return strings.Join(texts, "\n\n"), found
}

// TextOf gives a string's text, and any other value as it was written.
func TextOf(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

// walk also reports whether every key was met, and every wildcard or filter had a list or an object to look into.
func (p *Path) walk(root gjson.Result) (nodes []gjson.Result, reached bool) {
	if !root.Exists() {
		return nil, false
	}
	nodes = []gjson.Result{root}
	for _, s := range p.steps {
		if s.anyDepth {
			nodes = withDescendants(nil, nodes)
		}
		var next []gjson.Result
		reached = len(nodes) == 0
		for _, node := range nodes {
			if s.selectors != nil {
				next, reached = s.pick(next, node, root), reached || node.Type == gjson.JSON
			} else if child := Child(node, s.name); child.Exists() {
				next, reached = append(next, child), true
			}
		}
		nodes = next
		if !reached {
			return nil, false
		}
	}
	return nodes, true
}

func withDescendants(all, nodes []gjson.Result) []gjson.Result {
	for _, node := range nodes {
		all = withDescendants(append(all, node), children(node))
	}
	return all
}

func children(parent gjson.Result) (all []gjson.Result) {
	if parent.Type == gjson.JSON {
		parent.ForEach(func(_, value gjson.Result) bool {
			all = append(all, value)
			return true
		})
	}
	return all
}

// pick applies selectors to the JSON text itself, as decoding it would lose the order of keys.
func (s step) pick(found []gjson.Result, node, root gjson.Result) []gjson.Result {
	members := children(node)
	for _, selector := range s.selectors {
		switch selector := selector.(type) {
		case spec.WildcardSelector:
			found = append(found, members...)
		case spec.Name:
			if child := Child(node, string(selector)); node.IsObject() && child.Exists() {
				found = append(found, child)
			}
		case *spec.FilterSelector:
			found = appendFiltered(found, members, selector, root)
		default: // an index or a slice
			if node.IsArray() {
				found = appendItems(found, members, selector)
			}
		}
	}
	return found
}

func appendFiltered(found, members []gjson.Result, filter *spec.FilterSelector, root gjson.Result) []gjson.Result {
	var whole any
	if strings.Contains(filter.String(), "$") {
		whole = decode(root)
	}
	for _, member := range members {
		if filter.Eval(decode(member), whole) {
			found = append(found, member)
		}
	}
	return found
}

func appendItems(found, items []gjson.Result, selector spec.Selector) []gjson.Result {
	list := make([]any, len(items))
	for i := range items {
		list[i] = items[i]
	}
	for _, item := range selector.Select(list, nil) {
		found = append(found, item.(gjson.Result))
	}
	return found
}

// decode gives a filter whole numbers as int64, which it tells apart exactly; it rounds any other number.
func decode(value gjson.Result) any {
	switch {
	case value.Type == gjson.Number:
		if whole, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
			return whole
		}
		return json.Number(value.Raw)
	case value.IsArray():
		list := []any{}
		for _, item := range children(value) {
			list = append(list, decode(item))
		}
		return list
	case value.IsObject():
		object := map[string]any{}
		value.ForEach(func(key, member gjson.Result) bool {
			object[key.Str] = decode(member)
			return true
		})
		return object
	}
	return value.Value()
}

// Child is an object's member, or a list's item. A negative index counts from the end.
func Child(parent gjson.Result, key string) (found gjson.Result) {
	switch {
	case parent.IsObject():
		parent.ForEach(func(name, value gjson.Result) bool {
			if name.Str == key {
				found = value
			}
			return !found.Exists()
		})
	case parent.IsArray():
		items := parent.Array()
		index, err := strconv.Atoi(key)
		if index < 0 {
			index += len(items)
		}
		if err == nil && index >= 0 && index < len(items) {
			found = items[index]
		}
	}
	return found
}

// WhatIsThere describes the last value that the path's keys do reach.
func (p *Path) WhatIsThere(root gjson.Result) string {
	place, keys := "the top level", p.Keys()
	for i, key := range keys {
		next := Child(root, key)
		if !next.Exists() {
			break
		}
		root, place = next, strings.Join(keys[:i+1], ".")
	}
	switch {
	case root.IsArray():
		return fmt.Sprintf("%s is a list of %d", place, len(root.Array()))
	case !root.IsObject():
		return place + " is " + root.Raw
	}
	var names []string
	root.ForEach(func(name, _ gjson.Result) bool {
		names = append(names, name.Str)
		return true
	})
	if names == nil {
		return place + " is an empty object"
	}
	return place + " has the keys " + strings.Join(names, ", ")
}

// Set puts text at a plain path, making objects and lists on the way.
func (p *Path) Set(document []byte, text string) ([]byte, error) {
	if p.plural {
		return nil, fmt.Errorf("%s can mean several places; name one, without a wildcard or a filter", p.written)
	}
	keys, node := p.Keys(), gjson.ParseBytes(document)
	for i, key := range keys {
		keys[i] = gjson.Escape(key)
		if index, err := strconv.Atoi(key); err == nil && index < 0 && node.IsArray() {
			keys[i] = strconv.Itoa(max(index+len(node.Array()), 0))
		}
		node = Child(node, key)
	}
	return sjson.SetBytes(document, strings.Join(keys, "."), text)
}
