package metric

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/values"
)

// shownLength is how many characters of a value a reason quotes.
const shownLength = 120

// Decode reads exactly one JSON value, keeping numbers as written.
func Decode(data []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, err
	}
	end := decoder.InputOffset()
	if len(bytes.TrimLeft(data[end:], " \t\r\n")) > 0 {
		return nil, fmt.Errorf("more text follows the value at byte %d", end)
	}
	return value, nil
}

// AsJSON gives a Go value the type that Decode would, so that a target written in Go may use any.
func AsJSON(value any) any {
	switch v := value.(type) {
	case nil, bool, string, json.Number, []any, map[string]any:
		return v
	case eval.Object:
		return map[string]any(v)
	}
	if data, err := json.Marshal(value); err == nil {
		if decoded, err := Decode(data); err == nil {
			return decoded
		}
	}
	return fmt.Sprint(value)
}

// TextOf is a string itself, and any other value as compact JSON.
func TextOf(value any) string {
	switch v := AsJSON(value).(type) {
	case string:
		return v
	case json.Number:
		return string(v)
	case bool:
		return strconv.FormatBool(v)
	}
	text, err := values.EncodeJSON(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}

// Shown is a value as a reason quotes it: short, and on one line.
func Shown(value any) string {
	text := TextOf(value)
	if len(text) <= shownLength && (text == "" || text != joined(words(text))) {
		return strconv.Quote(text)
	}
	return Brief(text, shownLength)
}

// Brief is the start of a text, on one line. It never ends within a word, as half a secret would escape masking.
func Brief(text string, limit int) string {
	brief := plain.Excerpt(text, limit)
	if start, cut := strings.CutSuffix(brief, "…"); cut {
		return strings.TrimRightFunc(start, func(r rune) bool { return r < unicode.MaxASCII && r != ' ' && r != '"' }) + "…"
	}
	return brief
}

// Composed is text in one Unicode spelling, so that an accent is the same however it was typed.
func Composed(text string) string { return norm.NFC.String(text) }

// Fold is text in one Unicode spelling and without letter case.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))
}

// loosely is text without case or spacing. A gap between digits stays, as "1 1/2" is not "11/2".
func loosely(text string) string {
	var out []byte
	for _, word := range words(Fold(text)) {
		if len(out) > 0 && isDigit(out[len(out)-1]) && isDigit(word[0]) {
			out = append(out, ' ')
		}
		out = append(out, word...)
	}
	return string(out)
}

// looselyEqual tells most texts apart by their start, without copying them.
func looselyEqual(a, b string) bool {
	for i, j := 0, 0; i < len(a) && j < len(b) && a[i] < utf8.RuneSelf && b[j] < utf8.RuneSelf; {
		switch {
		case a[i] <= ' ':
			i++
		case b[j] <= ' ':
			j++
		case unicode.ToLower(rune(a[i])) != unicode.ToLower(rune(b[j])):
			return false
		default:
			i, j = i+1, j+1
		}
	}
	return loosely(a) == loosely(b)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// SameJSON reports whether two values are equal, with lists in order and numbers by value.
func SameJSON(a, b any) bool {
	a, b = AsJSON(a), AsJSON(b)
	switch x := a.(type) {
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && maps.EqualFunc(x, y, SameJSON)
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, SameJSON)
	case json.Number:
		y, ok := b.(json.Number)
		return ok && (x == y || sameNumber(string(x), string(y)))
	case string:
		y, ok := b.(string)
		return ok && Composed(x) == Composed(y)
	}
	return a == b
}
