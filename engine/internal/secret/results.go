package secret

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/walk"
)

// In masks every text within a value, copying only what changes. Only fields tagged holds:"keyword" are left alone.
func In[T any](s *Set, value T) T {
	if s.Empty() {
		return value
	}
	return walk.Edit(value, rewriter{text: s.Mask, json: s.maskJSON}.visit)
}

// Turn masks a turn, whose reply may still be coming, and notes in its Masks what was hidden.
func (s *Set) Turn(t eval.Turn) eval.Turn {
	t.Secrets = nil
	masked, labelled := t, false
	note := func(text string) string {
		labelled = labelled || strings.Contains(text, "${")
		return text
	}
	masked.Scores = nil
	masked = walk.Edit(masked, rewriter{
		text: func(text string) string { return note(s.Mask(text)) },
		json: func(document string) string { return note(s.maskJSON(document)) },
	}.visit)
	if !t.Answered {
		masked.Text = note(s.MaskUnfinished(masked.Text))
	}
	masked.Scores = s.Scores(t.Scores)
	if labelled {
		masked.Masks = s.describeMasks(&t, &masked)
	}
	return masked
}

// Scores masks scores, whose texts may quote a part of a secret.
func (s *Set) Scores(scores []eval.Score) []eval.Score {
	if s.Empty() || len(scores) == 0 {
		return scores
	}
	return walk.Edit(scores, rewriter{text: s.MaskExcerpt, json: s.maskJSON}.visit)
}

// Script masks a script for good, with the credentials that are typed into it.
func (s *Set) Script(script eval.Script) eval.Script {
	masked := suiteMasker{secrets: s.withTypedIn(&script), masks: map[string]eval.Mask{}}.script(script)
	masked.ID = s.MaskName(script.ID)
	return masked
}

// Exchanges masks requests and their responses.
func (s *Set) Exchanges(exchanges []eval.Exchange) []eval.Exchange { return In(s, exchanges) }

// MaskExcerpt is Mask that also hides the head of a secret that was cut off by an ellipsis.
func (s *Set) MaskExcerpt(text string) string {
	const ellipsis = "…"
	text = s.Mask(text)
	if !strings.Contains(text, ellipsis) {
		return text
	}
	pieces := strings.Split(text, ellipsis)
	for i := range len(pieces) - 1 {
		pieces[i] = s.MaskUnfinished(pieces[i])
	}
	return strings.Join(pieces, ellipsis)
}

// maskJSON keeps the document as it was written, unless a secret was a number, which has to become a string.
func (s *Set) maskJSON(document string) string {
	masked := s.Mask(document)
	if masked == document || json.Valid([]byte(masked)) {
		return masked
	}
	var value any
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	if decoder.Decode(&value) == nil {
		value, _ = mapStrings(value, s.Mask)
		if encoded, err := placeholder.AppendJSON(nil, value); err == nil && s.Mask(string(encoded)) == string(encoded) {
			return string(encoded)
		}
	}
	return `"` + jsonEscaped(masked) + `"`
}

// rewriter changes plain texts by one function, and JSON documents by another.
type rewriter struct{ text, json func(string) string }

func (r rewriter) visit(at walk.Field, value reflect.Value) (replacement reflect.Value, descend bool) {
	switch kind := value.Kind(); {
	case at.Holds == walk.Keyword:
	case kind == reflect.String:
		if text := r.text(value.String()); text != value.String() {
			replacement = reflect.ValueOf(text).Convert(value.Type())
		}
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		if document := []byte(r.json(string(value.Bytes()))); !bytes.Equal(document, value.Bytes()) {
			replacement = reflect.ValueOf(document).Convert(value.Type())
		}
	case kind == reflect.Map || kind == reflect.Interface:
		return r.visitJSON(value.Interface())
	default:
		descend = true
	}
	return replacement, descend
}

// visitJSON spares headers and users' objects the cost of reflection.
func (r rewriter) visitJSON(value any) (replacement reflect.Value, descend bool) {
	if headers, ok := value.(map[string]string); ok {
		for name, text := range headers {
			if r.text(name) != name || r.text(text) != text {
				return replacement, true
			}
		}
		return replacement, false
	}
	switch value.(type) {
	case eval.Object, map[string]any, []any, json.Number:
		if mapped, changed := mapStrings(value, r.text); changed {
			replacement = reflect.ValueOf(mapped)
		}
		return replacement, false
	}
	return replacement, true
}

// mapStrings applies f to the keys, strings and numbers of a JSON value, copying only what changes.
func mapStrings(value any, f func(string) string) (result any, changed bool) {
	switch v := value.(type) {
	case nil, bool, float64:
	case string:
		if mapped := f(v); mapped != v {
			return mapped, true
		}
	case json.Number:
		if mapped := f(string(v)); mapped != string(v) {
			return mapped, true
		}
	case []any:
		return mapList(v, f)
	case map[string]any:
		return mapObject(v, f)
	case eval.Object:
		return mapObject(v, f)
	default: // a target written in Go may put any type into an object
		edited := walk.Edit(value, rewriter{text: f, json: f}.visit)
		return edited, !reflect.DeepEqual(edited, value)
	}
	return value, false
}

func mapList(items []any, f func(string) string) (result []any, changed bool) {
	for i, item := range items {
		if mapped, itemChanged := mapStrings(item, f); itemChanged {
			if !changed {
				items, changed = slices.Clone(items), true
			}
			items[i] = mapped
		}
	}
	return items, changed
}

func mapObject(object map[string]any, f func(string) string) (result map[string]any, changed bool) {
	result = object
	for key, value := range object {
		mappedKey := f(key)
		mapped, valueChanged := mapStrings(value, f)
		if !valueChanged && mappedKey == key {
			continue
		}
		if !changed {
			result, changed = maps.Clone(object), true
		}
		delete(result, key)
		result[mappedKey] = mapped
	}
	return result, changed
}
