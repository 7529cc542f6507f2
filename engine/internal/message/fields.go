package message

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Fields are those of a JSON object, so that a long record is scanned only once.
type Fields map[string]gjson.Result

// FieldsOf is nil for a value that is no object.
func FieldsOf(value gjson.Result) Fields {
	if !value.IsObject() {
		return nil
	}
	return value.Map()
}

// Get is the first of keys that has a value other than null.
func (f Fields) Get(keys ...string) gjson.Result {
	for _, key := range keys {
		if value := f[key]; value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// Has reports whether any of keys is there, even as null.
func (f Fields) Has(keys ...string) bool {
	for _, key := range keys {
		if _, found := f[key]; found {
			return true
		}
	}
	return false
}

// Text is the first of keys that holds a text or a number.
func (f Fields) Text(keys ...string) string {
	for _, key := range keys {
		value := f[key]
		if value.Type == gjson.Number {
			return value.Raw
		}
		if value.Str != "" {
			return value.Str
		}
	}
	return ""
}

// Object is the first of keys that holds an object, or nil.
func (f Fields) Object(keys ...string) Fields {
	for _, key := range keys {
		if f[key].IsObject() {
			return f[key].Map()
		}
	}
	return nil
}

// Only reports whether every field that is not null is one of keys.
func (f Fields) Only(keys ...string) bool {
	for key, value := range f {
		if value.Type != gjson.Null && !slices.Contains(keys, key) {
			return false
		}
	}
	return true
}

// orNull is Get, but gives a null that is written where none of keys has another value.
func (f Fields) orNull(keys ...string) gjson.Result {
	if value := f.Get(keys...); value.Exists() {
		return value
	}
	for _, key := range keys {
		if f.Has(key) {
			return f[key]
		}
	}
	return gjson.Result{}
}

// Unquoted reads JSON that was written as text, perhaps more than once.
func Unquoted(value gjson.Result) gjson.Result {
	for value.Type == gjson.String && startsWithAny(value.Str, `{["`) && gjson.Valid(value.Str) {
		value = gjson.Parse(value.Str)
	}
	return value
}

// String makes a JSON string of a text.
func String(text string) gjson.Result {
	return gjson.Result{Type: gjson.String, Str: text}
}

func startsWithAny(text, marks string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.IndexByte(marks, text[0]) >= 0
}
