package offline

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type kind int

const (
	word kind = iota
	negator
	// The kinds from here on are values: two different ones of a kind exclude each other.
	number
	unit
	meridiem
	weekday
	month
	relativeDay
	address
	name
)

// token is a word or a value. Its key is the spelling that is compared.
type token struct {
	key, written string
	kind         kind
	// capital is set inside a sentence only, since its first word has one anyway.
	capital bool
	// opensClause is set on a word that begins a sentence or follows a comma or the like.
	opensClause bool
}

var questionMark = token{key: "?", written: "?"}

// sentence has no punctuation, but for the "?" that ends a question.
type sentence []token

func (s sentence) has(key string) bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.key == key })
}

func (s sentence) without(drop func(token) bool) sentence {
	return slices.DeleteFunc(slices.Clone(s), drop)
}

func (s sentence) keys() string {
	keys := make([]string, len(s))
	for i, t := range s {
		keys[i] = t.key
	}
	return strings.Join(keys, " ")
}

// String gives the words as they were written.
func (s sentence) String() string {
	words := make([]string, len(s))
	for i, t := range s {
		words[i] = t.written
	}
	return strings.Join(slices.Compact(words), " ")
}

const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}`

var (
	piece = regexp.MustCompile(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S*[\w/]|\d{4}-\d\d-\d\d|\d\d?:\d\d|` +
		`(?:\B[-−])?[$€£¥]?(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?(?:(?:st|nd|rd|th)\b)?|(?i:[ap]\.m\b|°[fc]\b)|` +
		`[` + unspaced + `]|[^\PL` + unspaced + `]+(?:'[a-z]+)?| [-*] |\b\*\b|[^\s"'“”‘*_#\x60\[\]-]|\n`)
	lostSpace = regexp.MustCompile(`\b([a-z]{2,})([A-Z])`)
	listMark  = regexp.MustCompile(`(?m)^ *(?:\d\d?[.)]|[-*•]) +(\S)`)
)

// read splits a text into sentences, and leaves out its courtesies unless it has nothing else.
func read(text string) []sentence {
	text = strings.ReplaceAll(norm.NFKC.String(text), "’", "'")
	text = lostSpace.ReplaceAllString(text, "$1 $2")
	if len(listMark.FindAllString(text, 2)) == 2 {
		text = listMark.ReplaceAllString(text, "$1")
	}
	var sentences []sentence
	var current, clause, courtesies sentence
	afterColon := false // as in "Status: OK", which is no courtesy
	for _, written := range append(piece.FindAllString(text, -1), "\n") {
		endsSentence := strings.Contains(".!?\n。", written)
		switch {
		case written == "." && endsInAbbreviation(clause):
			continue
		case !endsSentence && !strings.Contains(",;:—–、", written):
			clause = appendPiece(clause, written, len(current)+len(clause) == 0)
			continue
		case !afterColon && courtesy.MatchString(clause.keys()):
			courtesies = append(courtesies, clause...)
		case written == "?" && len(clause) > 0:
			current = append(append(current, clause...), questionMark)
		default:
			current = append(current, clause...)
		}
		clause, afterColon = nil, written == ":" && len(current) > 0
		if endsSentence && len(current) > 0 {
			sentences = append(sentences, current)
			current = nil
		}
	}
	if len(sentences) == 0 {
		return []sentence{courtesies}
	}
	return sentences
}

func endsInAbbreviation(clause sentence) bool {
	if len(clause) == 0 {
		return false
	}
	last := clause[len(clause)-1]
	isInitial := len(last.written) == 1 && unicode.IsUpper(rune(last.written[0]))
	return isInitial || titles[last.key]
}

func appendPiece(clause sentence, written string, opening bool) sentence {
	if strings.Contains(written, "@") || strings.Contains(written, "://") {
		return append(clause, token{key: strings.ToLower(written), written: written, kind: address})
	}
	first, _ := utf8.DecodeRuneInString(written)
	for key := range strings.FieldsSeq(spellOut(written)) {
		t, known := lexicon[key]
		if !known {
			t.key = key
		}
		if !known && strings.ContainsAny(key, "0123456789") {
			t.kind = number
		}
		t.capital = unicode.IsUpper(first) && !opening && !strings.HasPrefix(written+"'", "I'")
		t.written = written
		t.opensClause = len(clause) == 0
		clause = appendToken(clause, t)
	}
	return clause
}

// spellOut gives the words that a piece stands for, in lower case and without accents.
func spellOut(written string) string {
	if strings.ContainsAny(written, "0123456789") {
		return spellNumeral(written)
	}
	withoutAccents := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ToLower(written)))
	return longForms.Replace(withoutAccents)
}
