package offline

import (
	"strings"

	"github.com/kljensen/snowball/english"
)

// vocabulary is the set of a text's keys.
type vocabulary map[string]bool

func (t *text) vocabulary() vocabulary {
	words := make(vocabulary, min(len(t.tokens), 1024))
	for i := range t.tokens {
		words[t.tokens[i].key] = true
	}
	return words
}

const (
	longestCompound = 5
	// shortestPhoneNumber keeps "1 2" apart from "12".
	shortestPhoneNumber = 7
)

// joinCompounds merges tokens that the other text writes as one: wi-fi, 408-378-7868.
func (t *text) joinCompounds(other vocabulary) {
	kept := t.tokens[:0]
	var joined []byte
	for i := 0; i < len(t.tokens); i++ {
		tok, first := t.tokens[i], i
		joined = t.appendSpelling(joined[:0], i)
		for last := first + 1; last < min(first+longestCompound, len(t.tokens)) && t.isNumber(last) == t.isNumber(first); last++ {
			joined = t.appendSpelling(joined, last)
			if other[string(joined)] && (tok.kind != number || len(joined) >= shortestPhoneNumber) && tok.kind != filler {
				tok.key, tok.end, i = string(joined), t.tokens[last].end, last
			}
			if tok.kind != number {
				break
			}
		}
		kept = append(kept, tok)
	}
	t.tokens = kept
}

// appendSpelling keeps the zeros that lead a later group of digits.
func (t *text) appendSpelling(joined []byte, i int) []byte {
	if written := t.span(i, i); len(joined) > 0 && digitsAt(written) == len(written) {
		return append(joined, written...)
	}
	return append(joined, t.tokens[i].key...)
}

// splitNegatives reads "unavailable" as "not available" if the other text has "available".
func (t *text) splitNegatives(other vocabulary) {
	split := make([]token, 0, len(t.tokens)+1)
	for _, tok := range t.tokens {
		if positive := withoutNegativePrefix(tok.key); tok.kind == word && positive != "" && other[positive] && !other[tok.key] {
			not := tok
			not.key, not.kind, tok.key = "not", negator, positive
			split = append(split, not)
		}
		split = append(split, tok)
	}
	t.tokens = split
}

func withoutNegativePrefix(key string) string {
	switch {
	case len(key) < len("unsafe") || key == "unless":
		return ""
	case strings.HasPrefix(key, "non"), strings.HasPrefix(key, "dis") && negatedByPrefix[key]:
		return key[3:]
	case strings.HasPrefix(key, "un"), negatedByPrefix[key]:
		return key[2:]
	}
	return ""
}

const (
	// affix is how many bytes two forms of a word share at the start or the end.
	affix = 3
	// mostCandidates bounds the work per word on a huge reference.
	mostCandidates = 16
)

// respell gives a word the reference's key if it is another form of a word there.
func (t *text) respell(reference *text, known vocabulary) {
	byAffix := make(map[string][]string)
	seen := make(vocabulary)
	for _, tok := range reference.tokens {
		if tok.kind != word || len(tok.key) < affix || seen[tok.key] {
			continue
		}
		seen[tok.key] = true
		for _, end := range affixes(tok.key) {
			if len(byAffix[end]) < mostCandidates {
				byAffix[end] = append(byAffix[end], tok.key)
			}
		}
	}
	respelled := make(map[string]string)
	for i := range t.tokens {
		tok := &t.tokens[i]
		if tok.kind != word || len(tok.key) < affix || known[tok.key] {
			continue
		}
		key, done := respelled[tok.key]
		if !done {
			key = otherForm(tok.key, byAffix)
			respelled[tok.key] = key
		}
		tok.key = key
	}
}

func affixes(key string) [2]string { return [2]string{key[:affix], key[len(key)-affix:]} }

func otherForm(key string, byAffix map[string][]string) string {
	for _, end := range affixes(key) {
		for _, candidate := range byAffix[end] {
			if sameWord(candidate, key) {
				return candidate
			}
		}
	}
	return key
}

// sameWord allows for an inflection, a longer ending, or one slip in a long word.
func sameWord(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	front := 0
	for front < len(a) && a[front] == b[front] {
		front++
	}
	back := 0
	for back < len(a)-front && a[len(a)-1-back] == b[len(b)-1-back] {
		back++
	}
	switch {
	case front == len(a) && len(a) >= 5 && len(b)-len(a) <= 3:
		return true
	case front > 0 && len(a) >= 7 && front+back >= len(b)-1:
		return true
	}
	return front >= affix && front >= len(a)-5 && stem(a) == stem(b)
}

func stem(key string) string { return english.Stem(key, true) }
