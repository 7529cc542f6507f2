package offline

import (
	"cmp"
	"slices"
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

// thesaurus finds the word of a reference that another word is a form or a synonym of.
type thesaurus struct {
	byAffix map[string][]string
	// byStem leads from the stems of synonyms to the reference's words.
	byStem map[string]string
	// found remembers what each word came to. A word of the reference stays itself.
	found map[string]string
}

func thesaurusOf(reference *text) *thesaurus {
	th := &thesaurus{byAffix: map[string][]string{}, byStem: map[string]string{}, found: map[string]string{}}
	for _, tok := range reference.tokens {
		if _, seen := th.found[tok.key]; seen || tok.kind != word {
			continue
		}
		th.found[tok.key] = tok.key
		for _, end := range affixes(tok.key) {
			if len(th.byAffix[end]) < mostCandidates {
				th.byAffix[end] = append(th.byAffix[end], tok.key)
			}
		}
		root := stem(tok.key)
		for _, group := range synonyms {
			if slices.Contains(group, root) {
				for _, other := range group {
					th.byStem[other] = tok.key
				}
			}
		}
	}
	return th
}

// respell gives the words of a text the reference's keys, where they mean the same.
func (th *thesaurus) respell(t *text) {
	for i := range t.tokens {
		if tok := &t.tokens[i]; tok.kind == word {
			if _, seen := th.found[tok.key]; !seen {
				th.found[tok.key] = th.lookUp(tok.key)
			}
			tok.key = th.found[tok.key]
		}
	}
}

func affixes(key string) [2]string {
	size := min(affix, len(key))
	return [2]string{key[:size], key[len(key)-size:]}
}

func (th *thesaurus) lookUp(key string) string {
	for _, end := range affixes(key) {
		for _, candidate := range th.byAffix[end] {
			if sameWord(candidate, key) {
				return candidate
			}
		}
	}
	if len(th.byStem) == 0 {
		return key
	}
	return cmp.Or(th.byStem[stem(key)], key)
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

func stem(key string) string {
	const longestWord = 40
	if len(key) > longestWord {
		return key
	}
	return english.Stem(key, true)
}
