// Package wording puts names, figures and failures into the harmless words that all reports share.
package wording

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Limits, in characters, on text quoted in a report. Exports of data are never cut.
const (
	QuoteLimit = 500
	NameLimit  = 120
	FieldLimit = 10
)

// ScriptTitle names a script on a target.
func ScriptTitle(script, target string) string {
	return plain.Excerpt(script, NameLimit) + " · " + plain.Excerpt(target, NameLimit)
}

// JoinNumbers lists numbers with commas.
func JoinNumbers(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}

// Place names a turn, or the whole conversation.
func Place(turn int) string {
	if turn == eval.WholeConversation {
		return "whole conversation"
	}
	return "turn " + strconv.Itoa(turn)
}

// Quote is outside text as one harmless line of bounded length.
func Quote(text string) string { return cmp.Or(plain.Excerpt(text, QuoteLimit), "(empty)") }

// SessionTitle is a session's name and id, as far as it has them.
func SessionTitle(name, id string) string {
	name, id = plain.Excerpt(name, NameLimit), plain.Excerpt(id, NameLimit)
	if name == "" || id == "" {
		return cmp.Or(name, id, "(unnamed)")
	}
	return fmt.Sprintf("%s (%s)", name, id)
}

// Bounded keeps the first few texts, and says how many more there are.
func Bounded(texts []string) []string {
	if more := len(texts) - FieldLimit; more > 0 {
		return append(texts[:FieldLimit:FieldLimit], fmt.Sprintf("and %d more", more))
	}
	return texts
}

// Names lists the first few distinct names on one harmless line.
func Names(names []string) string {
	var distinct []string
	seen := make(map[string]bool)
	for _, name := range names {
		if !seen[name] {
			distinct = append(distinct, plain.Excerpt(name, NameLimit))
			seen[name] = true
		}
	}
	return strings.Join(Bounded(distinct), ", ")
}
