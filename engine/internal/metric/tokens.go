package metric

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
)

// stopWordList is the 179 English stop words that NLTK counts.
//
//go:embed stopwords.txt
var stopWordList string

var stopWords = sync.OnceValue(func() []string { return wordSet(withoutPunctuation(stopWordList)) })

// withoutPunctuation also deletes ASCII symbols such as $ and +, which Python counts as punctuation.
func withoutPunctuation(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || (r <= unicode.MaxASCII && unicode.IsSymbol(r)) {
			return -1
		}
		return r
	}, text)
}

func contentWords(text string) []string {
	_, content := partition(wordSet(withoutPunctuation(Fold(text))), stopWords())
	return content
}

// TokenOverlap compares the sets of words in two texts, without case, punctuation or stop words.
// A side with no such word gives 0.
func TokenOverlap(actual, expected string) (precision, recall float64) {
	got, want := contentWords(actual), contentWords(expected)
	if len(got) == 0 || len(want) == 0 {
		return 0, 0
	}
	shared, _ := partition(got, want)
	return share(len(shared), len(got)), share(len(shared), len(want))
}
