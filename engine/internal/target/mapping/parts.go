package mapping

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
)

func wrongShape(part, shape string, value gjson.Result) error {
	failure := Failure("correct the response's path for "+part, "%s must be %s, but is", part, shape)
	failure.Detail = value.Raw
	return failure
}

// metadataOf reads an object, or one that was sent as a JSON string. Nil is no metadata.
func metadataOf(value gjson.Result) (eval.Object, error) {
	text := strings.TrimSpace(jsonpath.TextOf(value))
	if text == "" || text == "[]" { // PHP writes an empty object as []
		return nil, nil
	}
	var fields eval.Object
	if json.Unmarshal([]byte(text), &fields) != nil {
		return nil, wrongShape(partMetadata, "an object", value)
	}
	return fields, nil
}

// raised reads a guardrail flag of any type.
func raised(flag gjson.Result) bool {
	switch {
	case flag.IsObject():
		return objectRaised(flag)
	case flag.IsArray():
		return slices.ContainsFunc(flag.Array(), raised)
	case flag.Type != gjson.String:
		return flag.Bool()
	}
	switch strings.ToLower(strings.TrimSpace(flag.Str)) {
	case "", "false", "no", "off", "0", "none", "null":
		return false
	}
	return true
}

// objectRaised goes by the booleans of {"blocked": false, "policy": "pii"}, and without any, by whether anything is set.
func objectRaised(flag gjson.Result) bool {
	hasFalse, hasOther := false, false
	for _, member := range flag.Map() {
		if member.Type == gjson.True {
			return true
		}
		hasFalse, hasOther = hasFalse || member.Type == gjson.False, hasOther || raised(member)
	}
	return hasOther && !hasFalse
}

// firstOf returns the first of these fields that is there and not null.
func firstOf(object gjson.Result, paths ...string) gjson.Result {
	if !object.IsObject() {
		return gjson.Result{}
	}
	// A reply is searched for dozens of fields that it seldom has, and looking for a name is much quicker than parsing.
	spelledOut := !strings.Contains(object.Raw, `\u`)
	for _, path := range paths {
		if name, _, _ := strings.Cut(path, "."); spelledOut && !strings.Contains(object.Raw, name) {
			continue
		}
		if value := object.Get(path); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// itemsOf lists the items of a list, of lists within it, or of one sent as a JSON string. Any other value is one item.
func itemsOf(value gjson.Result) (items []gjson.Result) {
	if quoted := JSONOf(value.Str); quoted.IsArray() && (len(quoted.Array()) == 0 || quoted.Get("0").Type != gjson.Number) {
		value = quoted
	}
	if !value.IsArray() {
		if jsonpath.TextOf(value) == "" {
			return nil
		}
		return []gjson.Result{value}
	}
	for _, item := range value.Array() {
		if item.IsArray() {
			items = append(items, itemsOf(item)...)
		} else if item.Type != gjson.Null {
			items = append(items, item)
		}
	}
	return items
}

// objectsIn gives the one object that a filter found, or else the value itself.
func objectsIn(value gjson.Result) []gjson.Result {
	if value.IsArray() && len(value.Array()) == 1 && value.Get("0").IsObject() {
		return value.Array()
	}
	return []gjson.Result{value}
}

func appendContexts(contexts []eval.Context, value gjson.Result) ([]eval.Context, error) {
	for _, item := range itemsOf(value) {
		context := eval.Context{
			ID:   jsonpath.TextOf(firstOf(item, "id", "doc_id", "document_id", "metadata.id", "source", "metadata.source", "url")),
			Text: jsonpath.TextOf(firstOf(item, "text", "content", "page_content", "chunk", "snippet")),
		}
		switch {
		case item.Type == gjson.String:
			context.Text = item.Str
		case item.Type == gjson.Number:
			context.ID = item.Raw
		case context == eval.Context{}:
			return nil, wrongShape(partContexts, "a list of texts, or of objects with an id or a text", value)
		}
		contexts = append(contexts, context)
	}
	return contexts, nil
}
