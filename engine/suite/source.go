package suite

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/internal/plain"
)

// source is a parsed file. Its methods read values: an absent one gives the
// zero value, and so does a wrong one, after it is reported.
type source struct {
	*loader
	// path is absolute, or a URL without its secrets.
	path   string
	digest string
	root   *doc.Node
	remote bool

	unknownKeys keyPolicy
	warnedKeys  map[string]bool
	// secretValues are check values that keep their ${VARIABLES}.
	secretValues map[*doc.Node]bool
}

// keyPolicy says what an unknown key means.
type keyPolicy int

const (
	// warnOfUnknown is for other tools' formats.
	warnOfUnknown keyPolicy = iota
	// refuseTypos is for scripts that may have been written for either.
	refuseTypos
	refuseUnknown
)

func (f *source) dir() string { return filepath.Dir(f.path) }

func (f *source) at(n *doc.Node) eval.Position {
	if n == nil {
		return eval.Position{File: f.path}
	}
	return eval.Position{File: f.path, Line: int(n.Line)}
}

func (f *source) failAt(n *doc.Node, format string, args ...any) { f.fail(f.at(n), format, args...) }

func (f *source) warnAt(n *doc.Node, format string, args ...any) { f.warn(f.at(n), format, args...) }

func (f *source) expected(n *doc.Node, want string) {
	got := n.Kind.String()
	if n.Kind != doc.Null && n.Kind < doc.List {
		got = strconv.Quote(plain.Excerpt(n.Text, 40))
	}
	name := n.Key
	if name == "" {
		name = "each entry"
	}
	f.failAt(n, "%s must be %s, not %s", name, want, got)
}

// mapping reports whether n is a mapping, and reports the keys that are not among known.
func (f *source) mapping(n *doc.Node, known []string) bool {
	if n == nil {
		return false
	}
	if n.Kind != doc.Map {
		f.expected(n, "a mapping with keys such as "+strings.Join(known[:min(len(known), 3)], ", "))
		return false
	}
	for i := range n.Kids {
		if kid := &n.Kids[i]; !slices.Contains(known, kid.Key) && !strings.HasPrefix(kid.Key, "x-") {
			f.unknownKey(kid, known)
		}
	}
	return true
}

func (f *source) unknownKey(n *doc.Node, known []string) {
	if f.warnedKeys[n.Key] {
		return
	}
	key := fmt.Sprintf("%.60s", n.Key)
	nearest, slip := nearestName(key, known)
	switch {
	case slip && f.unknownKeys != warnOfUnknown:
		f.failAt(n, "unknown key %q; did you mean %q?", key, nearest)
		return
	case f.unknownKeys == refuseUnknown:
		f.failAt(n, "unknown key %q; the nearest valid one here is %q. Check its spelling and indentation, or start it with x- if it is a note", key, nearest)
		return
	case slip:
		f.warnAt(n, "unknown key %q is ignored; did you mean %q?", key, nearest)
	default:
		f.warnAt(n, "unknown key %q is ignored", key)
	}
	if f.warnedKeys == nil {
		f.warnedKeys = map[string]bool{}
	}
	f.warnedKeys[n.Key] = true
}

// require returns the value of a key that must be there and not be empty.
func (f *source) require(parent *doc.Node, key, example string) *doc.Node {
	n := parent.Get(key)
	if n.Blank() {
		f.failAt(parent, "%s is missing or empty; add %s: %s", key, key, example)
		return nil
	}
	return n
}

// fields returns the entries of a mapping whose keys the user chooses.
func (f *source) fields(n *doc.Node) []*doc.Node {
	if !n.Blank() && n.Kind != doc.Map {
		f.expected(n, "a mapping")
		return nil
	}
	return n.Children()
}

func (f *source) object(n *doc.Node) eval.Object {
	if len(f.fields(n)) == 0 {
		return nil
	}
	object, _ := n.Value().(map[string]any)
	return object
}

func (f *source) text(n *doc.Node) string {
	if n == nil {
		return ""
	}
	if n.Kind >= doc.List {
		f.expected(n, "text (put quotes around it)")
	}
	return n.Text
}

func (f *source) texts(n *doc.Node) []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, f.text(item))
	}
	return texts
}

func (f *source) textMap(n *doc.Node) map[string]string {
	var texts map[string]string
	for _, field := range f.fields(n) {
		if texts == nil {
			texts = map[string]string{}
		}
		texts[field.Key] = f.text(field)
	}
	return texts
}

// choice returns the one of choices that n names, in any letter case.
func (f *source) choice(n *doc.Node, choices ...string) string {
	if n.Blank() {
		return ""
	}
	typed := strings.TrimSpace(n.Flat())
	for _, choice := range choices {
		if strings.EqualFold(typed, choice) {
			return choice
		}
	}
	f.failAt(n, "%s cannot be %q; %s", n.Key, plain.Excerpt(typed, 40), adviseName(typed, choices))
	return ""
}

func (f *source) flag(n *doc.Node) bool {
	if n.Blank() {
		return false
	}
	value, ok := parseFlag(n.Text)
	if !ok {
		f.expected(n, "true or false")
	}
	return value
}

func parseFlag(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	default:
		return false, false
	}
}

// number returns nil if n is absent. Want describes the range from low to high.
func (f *source) number(n *doc.Node, low, high float64, want string) *float64 {
	if n == nil {
		return nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(n.Text), 64)
	if err != nil || math.IsNaN(value) || value < low || value > high {
		f.expected(n, want)
		return nil
	}
	return &value
}

func (f *source) share(n *doc.Node) *float64 { return f.number(n, 0, 1, "a number from 0 to 1") }

func (f *source) amount(n *doc.Node) float64 {
	return valueOr(f.number(n, 0, math.MaxFloat64, "a number that is not negative"), 0)
}

// maxCount bounds attempts, concurrency and the like.
const maxCount = 1_000_000

func (f *source) count(n *doc.Node, least int) *int {
	want := "a whole number from " + strconv.Itoa(least) + " to " + strconv.Itoa(maxCount)
	value := f.number(n, float64(least), maxCount, want)
	if value == nil {
		return nil
	}
	if *value != math.Trunc(*value) {
		f.expected(n, want)
	}
	return new(int(*value))
}

// positive returns 0 if n is absent.
func (f *source) positive(n *doc.Node) int { return valueOr(f.count(n, 1), 0) }

// duration takes a bare number as seconds.
func (f *source) duration(n *doc.Node) eval.Duration {
	if n == nil {
		return 0
	}
	text := strings.ReplaceAll(n.Text, " ", "")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		f.expected(n, "a length of time, such as 500ms or 60s")
		return 0
	}
	return eval.Duration(value)
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}
