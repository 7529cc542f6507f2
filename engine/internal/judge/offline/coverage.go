package offline

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"audition/internal/plain"
)

const longestBareAnswer = 12

func (t *text) isBareAnswer() bool {
	last, _ := utf8.DecodeLastRuneInString(t.source)
	if len(t.tokens) > longestBareAnswer || strings.ContainsRune("?!。", last) || (last == '.' && len(t.tokens) > 2) {
		return false
	}
	return !slices.ContainsFunc(t.tokens, func(tok token) bool {
		first, _ := utf8.DecodeRuneInString(tok.key)
		return sentenceWords[tok.key] || unspaced(first)
	})
}

// weight is how much a token of the reference matters.
func (c *comparison) weight(tok *token) float64 {
	weight := 1.0
	switch {
	case c.bare && (!tok.meaningful() || (tok.kind == word && len(tok.key) == 1) || titles[tok.key]):
		return 0.001
	case !tok.meaningful():
		return 0.15
	case tok.kind == number && !tok.vague:
		weight = 2
	case tok.kind == meridiem || tok.kind == currency || tok.kind == unit || tok.kind == yesNo:
		weight = 0.5
	case tok.capital && !tok.opening && !c.bare:
		weight = 1.5
	}
	if tok.aside {
		weight /= 4
	}
	// Repeating the question answers nothing.
	switch {
	case c.asked[tok.key] && c.bare:
		weight /= 10
	case c.asked[tok.key]:
		weight /= 3
	}
	return weight
}

// said reports whether the reply has a token of the reference. Saying it once is enough.
func (c *comparison) said(tok *token) bool {
	if tok.kind == yesNo && tok.key == "no" && !c.inReply["yes"] && c.reply.opensWithDenial() {
		return true
	}
	return tok.aligned() || (tok.meaningful() && !tok.bound && c.inReply[tok.key])
}

// coverage is the weighted share of the reference that the reply has.
func (c *comparison) coverage() float64 {
	var found, total float64
	for i := range c.reference.tokens {
		tok := &c.reference.tokens[i]
		total += c.weight(tok)
		if c.said(tok) {
			found += c.weight(tok)
		}
	}
	if total == 0 {
		return 0
	}
	return found / total
}

// lacksFact reports whether the reply leaves out a number or a day that the user did not give.
func (c *comparison) lacksFact() bool {
	if c.bare && c.givesYearOfDate() {
		return false
	}
	return slices.ContainsFunc(c.reference.tokens, func(tok token) bool {
		fact := (tok.kind == number && !tok.vague) || tok.kind == weekday || tok.kind == month || tok.kind == relativeDay
		return fact && !tok.aside && !c.said(&tok) && !c.asked[tok.key]
	})
}

// givesYearOfDate reports whether the reference is a date whose year the reply has, which is less exact but not wrong.
func (c *comparison) givesYearOfDate() bool {
	year := false
	for _, tok := range c.reference.tokens {
		switch {
		case tok.kind == number && len(tok.key) == len("2006") && digitsAt(tok.key) == len(tok.key):
			year = tok.aligned()
		case tok.meaningful() && tok.kind != month && tok.kind != number:
			return false
		}
	}
	return year && slices.ContainsFunc(c.reference.tokens, func(tok token) bool { return tok.kind == month })
}

const (
	mostQuoted   = 5
	longestQuote = 40
)

// missingWords quotes the passages of the reference that the reply lacks, those with a number or a day first.
func (c *comparison) missingWords() string {
	var facts, others []string
	tokens := c.reference.tokens
	lacking := func(i int) bool { return i < len(tokens) && tokens[i].meaningful() && !c.said(&tokens[i]) }
	for i := 0; i < len(tokens); i++ {
		if !lacking(i) {
			continue
		}
		first, list := i, &others
		for lacking(i+1) && tokens[i+1].clause == tokens[first].clause {
			i++
		}
		if slices.ContainsFunc(tokens[first:i+1], func(tok token) bool { return tok.kind.exclusive() }) {
			list = &facts
		}
		if len(*list) <= mostQuoted {
			*list = append(*list, quote(c.reference.span(first, i)))
		}
	}
	passages := slices.Concat(facts, others)
	switch {
	case len(passages) == 0:
		return ""
	case len(passages) > mostQuoted:
		return "missing " + strings.Join(passages[:mostQuoted], ", ") + " and more"
	}
	return "missing " + strings.Join(passages, ", ")
}

func quote(passage string) string { return fmt.Sprintf(`"%s"`, plain.Excerpt(passage, longestQuote)) }
