// Package worddiff compares two texts word by word.
package worddiff

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// diffToken is a word, a run of spaces or one other character. Scripts that
// are written without spaces go a character at a time.
var diffToken = regexp.MustCompile(`(?s)[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}](?:[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{M}\p{N}])*|\p{N}+|\s+|.(?:[\p{M}\x{1F3FB}-\x{1F3FF}]|\x{200D}.)*`)

// Kind says which of two texts a span is in.
type Kind string

// The kinds of span.
const (
	Same    Kind = "same"
	Removed Kind = "removed"
	Added   Kind = "added"
)

// Span is a stretch of text that is in both texts, or in one. Its text is as it came, not yet made harmless.
type Span struct {
	Kind Kind
	Text string
}

// Diff compares two texts word by word.
func Diff(before, after string) []Span {
	a, b := diffToken.FindAllString(before, -1), diffToken.FindAllString(after, -1)
	var spans []Span
	add := func(kind Kind, tokens []string) {
		if len(tokens) > 0 {
			spans = append(spans, Span{kind, strings.Join(tokens, "")})
		}
	}
	done := 0
	for _, edit := range joinedAcrossSpaces(lcs.DiffLines(a, b), a) {
		add(Same, a[done:edit.Start])
		add(Removed, a[edit.Start:edit.End])
		add(Added, b[edit.ReplStart:edit.ReplEnd])
		done = edit.End
	}
	add(Same, a[done:])
	return spans
}

// joinedAcrossSpaces makes one edit of neighbouring changed words, which reads better than one for each.
func joinedAcrossSpaces(edits []lcs.Diff, tokens []string) []lcs.Diff {
	var joined []lcs.Diff
	for _, edit := range edits {
		last := len(joined) - 1
		if last >= 0 && edit.Start-joined[last].End == 1 && strings.TrimSpace(tokens[edit.Start-1]) == "" {
			joined[last].End, joined[last].ReplEnd = edit.End, edit.ReplEnd
			continue
		}
		joined = append(joined, edit)
	}
	return joined
}
