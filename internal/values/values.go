// Package values holds the small helpers for lists and JSON that every layer shares.
package values

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
)

// OrEmpty keeps a list from being null in JSON.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Or is the value that a pointer has, or fallback if it is nil.
func Or[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// OneIf counts a condition.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Map maps a list. The result is never null in JSON.
func Map[From, To any](list []From, each func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = each(item)
	}
	return converted
}

// SameJSON compares values as they are stored, since one side may have been read back and the other not.
func SameJSON[T any](a, b T) bool {
	return reflect.DeepEqual(a, b) || JSONText(a) == JSONText(b)
}

// JSONText is empty for a value that JSON cannot hold.
func JSONText[T any](value T) string {
	text, _ := EncodeJSON(value)
	return string(text)
}

// EncodeJSON gives one line, with text as it came.
func EncodeJSON[T any](value T) (json.RawMessage, error) {
	var text bytes.Buffer
	err := JSONEncoder(&text).Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// JSONEncoder leaves <, > and & as they are.
func JSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// CanonicalJSON writes a value with its keys sorted and no spaces. Numbers stay as they are written, and so does what is not JSON.
func CanonicalJSON(value json.RawMessage) string {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var decoded any
	if decoder.Decode(&decoded) != nil || decoder.More() {
		return string(value)
	}
	sorted, _ := json.Marshal(decoded) // what was decoded always encodes
	return string(sorted)
}
