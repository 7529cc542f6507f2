package splice

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"audition/engine/suite/internal/doc"
)

// ErrShared refuses a change that would not stay in its place.
var ErrShared = errors.New("that value cannot change alone, as when a YAML anchor shares it with another place; edit the file by hand")

// Set gives a key of the mapping at path a value. Where a mapping replaces a mapping, only the entries that differ are touched.
func (d *Document) Set(path []string, key string, value json.RawMessage) (*Document, error) {
	holder, err := listOf(value)
	if err != nil {
		return nil, err
	}
	return d.set(path, key, &holder.Kids[0])
}

// Append adds items to the list at path. A key without a value, or no key yet, counts as an empty list.
func (d *Document) Append(path []string, values ...json.RawMessage) (*Document, error) {
	addition, err := listOf(values...)
	if err != nil {
		return nil, err
	}
	if last := len(path) - 1; last >= 0 && d.At(path...).Blank() {
		return d.set(path[:last], path[last], addition)
	}
	list, found := d.find(path)
	items, isList := d.At(path...).Value().([]any)
	if !found || !isList || list.kind == scalar {
		return nil, ErrShared
	}
	intended := changed(d.meaning.Value(), path, append(items, addition.Value().([]any)...))
	return d.verified(intended, func(w writer) cut { return d.extend(w, list, addition) })
}

// AppendToEach adds an item to the lists at paths, in one step, so that they may share an anchor. A list that is absent is added.
func (d *Document) AppendToEach(paths [][]string, value json.RawMessage) (*Document, error) {
	addition, err := listOf(value)
	if err != nil {
		return nil, err
	}
	intended, w := d.meaning.Value(), writer{layout: d.layout, isJSON: d.isJSON}
	var cuts []cut
	for _, path := range paths {
		items, _ := d.At(path...).Value().([]any)
		intended = changed(intended, path, append(items, addition.Kids[0].Value()))
		last := len(path) - 1
		list, written := d.find(path)
		parent, found := d.find(path[:last])
		switch {
		case written && list.kind == sequence:
			cuts = append(cuts, d.extend(w, list, addition))
		case !written && found && parent.kind == mapping:
			entry := &doc.Node{Kind: doc.Map, Kids: []doc.Node{*addition}}
			entry.Kids[0].Key = path[last]
			cuts = append(cuts, d.extend(w, parent, entry))
		}
	}
	slices.SortFunc(cuts, func(a, b cut) int { return a.start - b.start })
	var text strings.Builder
	from := 0
	for _, c := range cuts {
		text.WriteString(d.text[from:c.start] + strings.ReplaceAll(c.text, "\n", d.layout.newline))
		from = c.end
	}
	result, err := Parse(d.name, []byte(d.mark+text.String()+d.text[from:]))
	if err != nil || !reflect.DeepEqual(result.meaning.Value(), intended) {
		return nil, ErrShared
	}
	return result, nil
}

func listOf(values ...json.RawMessage) (*doc.Node, error) {
	list, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	return doc.Parse("values.json", list, nil)
}

func (d *Document) set(path []string, key string, wanted *doc.Node) (*Document, error) {
	parent, found := d.find(path)
	if !found || parent.kind != mapping || !d.At(path...).Is(doc.Map) {
		return nil, ErrShared
	}
	path = append(slices.Clone(path), key)
	if old := d.At(path...); old != nil && reflect.DeepEqual(old.Value(), wanted.Value()) {
		return d, nil
	}
	intended := changed(d.meaning.Value(), path, wanted.Value())
	index, written := parent.child(key)
	if !written {
		addition := &doc.Node{Kind: doc.Map, Kids: []doc.Node{*wanted}}
		addition.Kids[0].Key = key
		return d.verified(intended, func(w writer) cut { return d.extend(w, parent, addition) })
	}
	old := parent.items[index]
	if _, merges := old.child(mergeKey); len(old.keys) > 0 && !merges && wanted.Is(doc.Map) && !wanted.Blank() {
		return d.update(path, old, wanted)
	}
	return d.verified(intended, func(w writer) cut { return d.replace(w, parent, index, wanted) })
}

// update turns one mapping into another, entry by entry.
func (d *Document) update(path []string, old *node, wanted *doc.Node) (*Document, error) {
	var err error
	for _, entry := range wanted.Children() {
		d, err = d.set(path, entry.Key, entry)
		if err != nil {
			return nil, err
		}
	}
	for _, key := range old.keys {
		if wanted.Has(key.name) {
			continue
		}
		d, err = d.unset(path, key.name)
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *Document) unset(path []string, key string) (*Document, error) {
	parent, _ := d.find(path)
	index, _ := parent.child(key)
	rest := d.At(path...).Value().(map[string]any)
	delete(rest, key)
	return d.verified(changed(d.meaning.Value(), path, rest), func(writer) cut { return d.remove(parent, index) })
}

// verified makes a cut and reads the result back, which must mean exactly what was intended.
// A | block can swallow what follows it, so the second try has none.
func (d *Document) verified(intended any, plan func(writer) cut) (*Document, error) {
	for _, literals := range []bool{true, false} {
		c := plan(writer{layout: d.layout, isJSON: d.isJSON, literals: literals})
		text := d.text[:c.start] + strings.ReplaceAll(c.text, "\n", d.layout.newline) + d.text[c.end:]
		result, err := Parse(d.name, []byte(d.mark+text))
		if err == nil && (result.isJSON || !d.isJSON) && reflect.DeepEqual(result.meaning.Value(), intended) {
			return result, nil
		}
	}
	return nil, ErrShared
}

// changed puts value at path in tree, and returns the tree.
func changed(tree any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	switch container := tree.(type) {
	case []any:
		index, _ := strconv.Atoi(path[0])
		container[index] = changed(container[index], path[1:], value)
	case map[string]any:
		container[path[0]] = changed(container[path[0]], path[1:], value)
	}
	return tree
}
