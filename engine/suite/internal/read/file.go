package read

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
	"audition/internal/suggest"
	"audition/internal/values"
)

// File is a parsed file. Its methods read values: an absent one gives the
// zero value, and so does a wrong one, after it is reported.
type File struct {
	*Loader
	// Path is absolute, or a URL without its secrets.
	Path   string
	Digest string
	Root   *doc.Node
	Remote bool
	// Sheet is set for a workbook that was named as FILE#SHEET.
	Sheet string
	// Log is the text of a log, whose Root is empty.
	Log       []byte
	logFormat *Format

	UnknownKeys KeyPolicy
	warnedKeys  map[string]bool
	// SecretValues are check values that keep their ${VARIABLES}.
	SecretValues map[*doc.Node]bool
}

// KeyPolicy says what an unknown key means.
type KeyPolicy int

const (
	// WarnOfUnknown is for other tools' formats.
	WarnOfUnknown KeyPolicy = iota
	// RefuseTypos is for scripts that may have been written for either.
	RefuseTypos
	RefuseUnknown
)

func (f *File) Dir() string { return filepath.Dir(f.Path) }

func (f *File) At(n *doc.Node) eval.Position {
	if n == nil {
		return eval.Position{File: f.Path}
	}
	return eval.Position{File: f.Path, Line: int(n.Line)}
}

func (f *File) FailAt(n *doc.Node, format string, args ...any) { f.Fail(f.At(n), format, args...) }

func (f *File) WarnAt(n *doc.Node, format string, args ...any) { f.Warn(f.At(n), format, args...) }

// WarnOnceAt warns of a key where it first stands, as it may be in every script of the file.
func (f *File) WarnOnceAt(n *doc.Node, format string, args ...any) {
	if f.warnedKeys == nil {
		f.warnedKeys = map[string]bool{}
	}
	if !f.warnedKeys[n.Key] {
		f.warnedKeys[n.Key] = true
		f.WarnAt(n, format, args...)
	}
}

// Expected reports a value of the wrong kind.
func (f *File) Expected(n *doc.Node, want string) {
	got := n.Kind.String()
	if n.Kind != doc.Null && n.Kind < doc.List {
		got = strconv.Quote(plain.Excerpt(n.Text, 40))
	}
	name := n.Key
	if name == "" {
		name = "each entry"
	}
	f.FailAt(n, "%s must be %s, not %s", name, want, got)
}

// Mapping reports whether n is a mapping, and reports the keys that are not among known.
func (f *File) Mapping(n *doc.Node, known []string) bool {
	if n == nil {
		return false
	}
	if n.Kind != doc.Map {
		f.Expected(n, "a mapping with keys such as "+strings.Join(known[:min(len(known), 3)], ", "))
		return false
	}
	for i := range n.Kids {
		if kid := &n.Kids[i]; !slices.Contains(known, kid.Key) && !strings.HasPrefix(kid.Key, "x-") {
			f.unknownKey(kid, known)
		}
	}
	return true
}

func (f *File) unknownKey(n *doc.Node, known []string) {
	if f.warnedKeys[n.Key] {
		return
	}
	key := fmt.Sprintf("%.60s", n.Key)
	nearest, typo := suggest.Nearest(key, known), suggest.Typo(key, known) != ""
	switch {
	case typo && f.UnknownKeys != WarnOfUnknown:
		f.FailAt(n, "unknown key %q; did you mean %q?", key, nearest)
	case f.UnknownKeys == RefuseUnknown:
		advice := suggest.Advice(key, known)
		if nearest != "" {
			advice = fmt.Sprintf("the nearest valid one here is %q", nearest)
		}
		f.FailAt(n, "unknown key %q; %s. Check its spelling and indentation, or start it with x- if it is a note", key, advice)
	case typo:
		f.WarnOnceAt(n, "unknown key %q is ignored; did you mean %q?", key, nearest)
	default:
		f.WarnOnceAt(n, "unknown key %q is ignored", key)
	}
}

// Require returns the value of a key that must be there and not be empty.
func (f *File) Require(parent *doc.Node, key, example string) *doc.Node {
	n := parent.Get(key)
	if n.Blank() {
		f.FailAt(parent, "%s is missing or empty; add %s: %s", key, key, example)
		return nil
	}
	return n
}

// Fields returns the entries of a mapping whose keys the user chooses.
func (f *File) Fields(n *doc.Node) []*doc.Node {
	if !n.Blank() && n.Kind != doc.Map {
		f.Expected(n, "a mapping")
		return nil
	}
	return n.Children()
}

// Object reads a mapping of the user's own JSON.
func (f *File) Object(n *doc.Node) eval.Object {
	if len(f.Fields(n)) == 0 {
		return nil
	}
	object, _ := n.Value().(map[string]any)
	return object
}

func (f *File) Text(n *doc.Node) string {
	if n == nil {
		return ""
	}
	if n.Kind >= doc.List {
		f.Expected(n, "text (put quotes around it)")
	}
	return n.Text
}

func (f *File) Texts(n *doc.Node) []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, f.Text(item))
	}
	return texts
}

func (f *File) TextMap(n *doc.Node) map[string]string {
	var texts map[string]string
	for _, field := range f.Fields(n) {
		if texts == nil {
			texts = map[string]string{}
		}
		texts[field.Key] = f.Text(field)
	}
	return texts
}

// Choice returns the one of choices that n names, in any letter case.
func (f *File) Choice(n *doc.Node, choices ...string) string {
	if n.Blank() {
		return ""
	}
	typed := strings.TrimSpace(n.Flat())
	for _, choice := range choices {
		if strings.EqualFold(typed, choice) {
			return choice
		}
	}
	f.FailAt(n, "%s cannot be %q; %s", n.Key, plain.Excerpt(typed, 40), suggest.Advice(typed, choices))
	return ""
}

func (f *File) Flag(n *doc.Node) bool {
	if n.Blank() {
		return false
	}
	value, ok := ParseFlag(n.Text)
	if !ok {
		f.Expected(n, "true or false")
	}
	return value
}

func ParseFlag(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	default:
		return false, false
	}
}

// Number returns nil if n is absent. Want describes the range from low to high.
func (f *File) Number(n *doc.Node, low, high float64, want string) *float64 {
	if n == nil {
		return nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(n.Text), 64)
	if err != nil || math.IsNaN(value) || value < low || value > high {
		f.Expected(n, want)
		return nil
	}
	return &value
}

// Fraction reads a number from 0 to 1.
func (f *File) Fraction(n *doc.Node) *float64 { return f.Number(n, 0, 1, "a number from 0 to 1") }

// Amount reads a number that is not negative.
func (f *File) Amount(n *doc.Node) float64 {
	return values.Or(f.Number(n, 0, math.MaxFloat64, "a number that is not negative"), 0)
}

// MaxCount bounds attempts, concurrency and the like.
const MaxCount = 1_000_000

// Count reads a whole number, or returns nil if n is absent.
func (f *File) Count(n *doc.Node, least int) *int {
	want := "a whole number from " + strconv.Itoa(least) + " to " + strconv.Itoa(MaxCount)
	value := f.Number(n, float64(least), MaxCount, want)
	if value == nil {
		return nil
	}
	if *value != math.Trunc(*value) {
		f.Expected(n, want)
	}
	return new(int(*value))
}

// Positive returns 0 if n is absent.
func (f *File) Positive(n *doc.Node) int { return values.Or(f.Count(n, 1), 0) }

// Duration takes a bare number as seconds.
func (f *File) Duration(n *doc.Node) eval.Duration {
	if n == nil {
		return 0
	}
	text := strings.ReplaceAll(n.Text, " ", "")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		f.Expected(n, "a length of time, such as 500ms or 60s")
		return 0
	}
	return eval.Duration(value)
}
