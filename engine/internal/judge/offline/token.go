package offline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// kind is the part that a token plays.
type kind uint8

const (
	word kind = iota
	// filler carries little meaning: the, of, is.
	filler
	negator
	// From here on, the members of a kind exclude each other.
	number
	weekday
	month
	relativeDay
	meridiem
	currency
	unit
	yesNo
)

func (k kind) exclusive() bool { return k >= number }

const unaligned = -1

type token struct {
	// key is the spelling that is compared; start and end locate the original.
	key        string
	start, end int32
	// partner is the aligned token of the other text, and run the length of their shared passage.
	partner, run int32
	clause       int32
	kind         kind
	capital      bool
	// opening marks the first token of a sentence, whose capital says nothing.
	opening bool
	// bound marks a letter of a script without spaces, which means nothing alone.
	bound bool
	// vague marks a number word with other uses: one, first, second.
	vague bool
	// aside marks what stands in parentheses.
	aside   bool
	negated bool
}

func (t *token) meaningful() bool { return t.kind != filler && t.kind != negator }
func (t *token) aligned() bool    { return t.partner != unaligned }

// text is a normalised text and its tokens.
type text struct {
	source string
	tokens []token
	// negative holds the clauses that have a negator.
	negative map[int32]bool
}

func (t *text) span(first, last int) string {
	return t.source[t.tokens[first].start:t.tokens[last].end]
}

func read(source string) *text {
	s := scanner{text: text{source: norm.NFKC.String(source)}, opening: true}
	s.tokens = make([]token, 0, len(s.source)/5+4)
	for s.at < len(s.source) {
		s.next()
	}
	s.readNumbers()
	s.classify()
	s.putMonthsFirst()
	return &s.text
}

type scanner struct {
	text
	at             int
	clause         int32
	opening, aside bool
}

func (s *scanner) next() {
	r, size := utf8.DecodeRuneInString(s.source[s.at:])
	switch {
	case r == ' ':
		s.at++
	case isDigit(r):
		s.numeral()
	case unspaced(r):
		s.glyph(r, size)
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		s.word(r)
	case symbols[r] != "":
		s.emit(token{key: symbols[r]}, s.at+size)
	case unicode.Is(unicode.So, r):
		s.emit(token{key: string(r), kind: filler}, s.at+size)
	default:
		s.punctuation(r)
		s.at += size
	}
}

func (s *scanner) emit(t token, end int) {
	t.start, t.end, t.partner = int32(s.at), int32(end), unaligned
	t.clause, t.opening, t.aside = s.clause, s.opening, s.aside
	s.tokens = append(s.tokens, t)
	s.at, s.opening = end, false
}

func (s *scanner) punctuation(r rune) {
	switch r {
	case '.', '!', '?', '\n', '。':
		s.opening = r != '.' || !s.afterAbbreviation()
		if s.opening {
			s.clause++
		}
	case '(', ')':
		s.aside = r == '('
		s.clause++
	case ',', ';', ':', '—', '、':
		s.clause++
	}
}

func (s *scanner) afterAbbreviation() bool {
	if len(s.tokens) == 0 {
		return false
	}
	last := s.tokens[len(s.tokens)-1]
	return last.capital && (len(last.key) == 1 || titles[last.key])
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func unspaced(r rune) bool {
	return r >= 0x0e00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func (s *scanner) glyph(r rune, size int) {
	for _, negation := range unspacedNegators {
		if strings.HasPrefix(s.source[s.at:], negation) {
			s.emit(token{key: "not"}, s.at+len(negation))
			return
		}
	}
	t := token{key: s.source[s.at : s.at+size], bound: !unicode.Is(unicode.Han, r)}
	if unicode.Is(unicode.Hiragana, r) {
		t.kind = filler
	}
	s.emit(t, s.at+size)
}

func (s *scanner) word(first rune) {
	rest := s.source[s.at:]
	if len(rest) >= 3 && rest[1] == '.' && (strings.EqualFold(rest[:3], "a.m") || strings.EqualFold(rest[:3], "p.m")) {
		s.emit(token{key: strings.ToLower(rest[:1]) + "m"}, s.at+3)
		return
	}
	length := wordLength(rest)
	t := token{key: fold(rest[:length]), capital: unicode.IsUpper(first)}
	if ending, size := contraction(rest[length:]); size > 0 {
		length += size
		if ending == "t" {
			t.key = "not"
		}
	}
	s.emit(t, s.at+length)
}

// wordLength also ends a word where a lost space shows: "starredLynda".
func wordLength(rest string) int {
	lower := 0
	for i, r := range rest {
		inWord := unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r)
		if !inWord || isDigit(r) || unspaced(r) || (lower >= 2 && unicode.IsUpper(r)) {
			return i
		}
		if unicode.IsLower(r) {
			lower++
		}
	}
	return len(rest)
}

// contraction finds an ending such as 's or 't at the start of rest.
func contraction(rest string) (ending string, size int) {
	r, mark := utf8.DecodeRuneInString(rest)
	if r != '\'' && r != '’' {
		return "", 0
	}
	letters := wordLength(rest[mark:])
	switch ending = strings.ToLower(rest[mark : mark+letters]); ending {
	case "s", "t", "d", "m", "re", "ve", "ll":
		return ending, mark + letters
	}
	return "", 0
}

// fold drops case and accents.
func fold(spelling string) string {
	spelling = strings.ToLower(spelling)
	if !strings.ContainsFunc(spelling, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return spelling
	}
	return strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ReplaceAll(spelling, "ß", "ss")))
}

// classify gives each known word its kind, which for some depends on their neighbours.
func (t *text) classify() {
	for i := range t.tokens {
		tok := &t.tokens[i]
		entry, known := lexicon[tok.key]
		if tok.kind != word || !known {
			continue
		}
		switch {
		case (entry.kind == meridiem || entry.kind == unit) && !t.isNumber(i-1):
			if tok.key == "am" {
				tok.kind = filler
			}
		case tok.key == "may" && !t.isNumber(i-1) && !t.isNumber(i+1) && (tok.opening || !tok.capital):
			tok.kind = filler
		case tok.key == "no" && (i+1 == len(t.tokens) || t.tokens[i+1].clause != tok.clause):
			tok.kind = yesNo
		default:
			tok.key, tok.kind = entry.key, entry.kind
		}
	}
}

func (t *text) isNumber(i int) bool {
	return i >= 0 && i < len(t.tokens) && t.tokens[i].kind == number
}
