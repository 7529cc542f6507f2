// Package redact replaces e-mail addresses, keys, and the numbers of phones, cards, bank accounts and US social
// security with stand-ins. It does not find names.
package redact

import (
	"regexp"
	"strings"
)

type kind int

const (
	email kind = iota
	phone
	card
	iban
	ssn
	secretKey
	kinds
)

// found is a stretch of text to replace. Key is the same for every spelling of the value.
type found struct {
	start, end int
	kind       kind
	key        string
}

const (
	gap     = `[ .\-\x{a0}\x{2010}-\x{2013}\x{202f}]`
	cardGap = `(?:` + gap + `|\s){1,3}`
	// letter leaves out the scripts that put no space between an address and the words around it.
	letter = `\p{Latin}\p{Cyrillic}\p{Greek}`
)

var (
	emailPattern = regexp.MustCompile(strings.ReplaceAll(`[L\d][L\d._%+'-]*(?:@|%40)[L\d][L\d-]*(?:\.[L\d-]+)*\.[L]{2,}`, "L", letter))
	imageName    = regexp.MustCompile(`@\dx\.(?:png|jpe?g|gif|svg|webp)$`)
	// cardPatterns go from long to short, as a security code makes a card look like a longer one.
	cardPatterns = []*regexp.Regexp{
		regexp.MustCompile(`[2-6]\d{3}(?:` + cardGap + `\d{4}){3}` + gap + `\d{3}|3\d{3}` + cardGap + `\d{6}` + cardGap + `\d{4,5}|[2-6]\d{12,18}`),
		regexp.MustCompile(`[2-6]\d{3}(?:` + cardGap + `\d{4}){3}|3[47]\d\d(?:` + cardGap + `\d{4}){2}` + cardGap + `\d{3}`),
	}
	// escape is one in JSON that stands within a text, whose letter is no part of what follows it.
	escape = regexp.MustCompile(`\\[nrt]`)
	// lastDigit is a number of its own after a whole phone number.
	lastDigit = regexp.MustCompile(`\d{3} \d$`)
	// phonePatterns are the spellings that are a phone's on their own: international, North American, and national with a leading 0.
	phonePatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?:\+?1` + gap + `?)?(?:\(\d{3}\)` + gap + `?|\d{3}` + gap + `)\d{3}` + gap + `\d{4}|\+1` + gap + `?\d{10}`),
		regexp.MustCompile(`\+\d(?:(?:/|` + gap + `)?(?:\(\d{1,4}\)` + gap + `?)?\d){7,14}`),
		regexp.MustCompile(`00[1-9]\d{0,2}(?: \d{2,8}){2,5}|\(\d\d\) ?\d{4,5}-\d{4}`),
		regexp.MustCompile(`0\d(?:` + gap + `\d\d){4}|(?:\(0\d{1,4}\)` + gap + `?|0[1-9]\d{0,3}[ /-])(?:\d{3,4}[ -]\d{3,4}|\d{6,8})`),
	}
	// digitRun may be a phone's number if it was one elsewhere, or if the words before it say so.
	digitRun   = regexp.MustCompile(`\(?\d(?:\)?` + gap + `?\d){6,14}`)
	phoneWords = regexp.MustCompile(`(?i)(?:phone|\btel\b\.?|mobile|\bcell|\bfax\b|whatsapp|msisdn|\b(?:call|text|reach|ring) (?:me|us|you|him|her|them)\b|\bmy number\b|t[eé]l[eé]fon|电话|手机|電話)(?: (?:no|nr|num)\.)?[^\d\n.,;]{0,24}$`)
	date       = regexp.MustCompile(`^(?:\d{4}[.-]\d\d?[.-]\d\d?|\d\d?[.-]\d\d?[.-]\d{4})(?:\D|$)`)
	decimal    = regexp.MustCompile(`^\+?\d+\.\d+$`)
)

// find lists what text holds, in no order. Label is the key that the text stands under, and known has the keys of what was met before.
func find(text, label string, known map[string]string) (all []found) {
	add := func(at []int, kind kind, key string) {
		for _, other := range all {
			if at[0] < other.end && other.start < at[1] {
				return
			}
		}
		all = append(all, found{at[0], at[1], kind, key})
	}
	if strings.Contains(text, `\`) {
		text = escape.ReplaceAllString(text, "\x00\x00")
	}
	for _, at := range keysIn(text, label) {
		add(at, secretKey, "key "+text[at[0]:at[1]])
	}
	if strings.Contains(text, "@") || strings.Contains(text, "%40") {
		for _, at := range emailPattern.FindAllStringIndex(text, -1) {
			if written := text[at[0]:at[1]]; !imageName.MatchString(written) {
				add(at, email, strings.ToLower(strings.Replace(written, "%40", "@", 1)))
			}
		}
	}
	if len(digitsOf(text)) < 7 {
		return all
	}
	for _, at := range ibansIn(text) {
		add(at, iban, ibanKey(text[at[0]:at[1]]))
	}
	for _, at := range ssnsIn(text, label, known) {
		add(at, ssn, ssnKey(text[at[0]:at[1]]))
	}
	for _, pattern := range cardPatterns {
		for _, at := range cardsIn(text, pattern) {
			add(at, card, digitsOf(text[at[0]:at[1]]))
		}
	}
	for _, pattern := range phonePatterns {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			if written := text[at[0]:at[1]]; lastDigit.MatchString(written) && len(digitsOf(written)) > 11 {
				at[1] -= 2
			}
			if written := text[at[0]:at[1]]; standsAlone(text, at) && !decimal.MatchString(written) && len(digitsOf(written)) >= 8 {
				add(at, phone, phoneKey(written))
			}
		}
	}
	for _, at := range digitRun.FindAllStringIndex(text, -1) {
		if text[at[0]] == '(' && !strings.Contains(text[at[0]:at[1]], ")") {
			at[0]++
		}
		written := text[at[0]:at[1]]
		named := phoneWords.MatchString(label+" "+text[max(at[0]-40, 0):at[0]]) && !date.MatchString(written)
		if key := phoneKey(written); standsAlone(text, at) && (named || known[key] != "") {
			add(at, phone, key)
		}
	}
	return all
}

// cardsIn takes a card even when it is glued to a word, as its check digit makes chance matches rare.
func cardsIn(text string, pattern *regexp.Regexp) (all [][]int) {
	for from := 0; ; {
		at := pattern.FindStringIndex(text[from:])
		if at == nil {
			return all
		}
		at[0], at[1] = from+at[0], from+at[1]
		if passesLuhn(digitsOf(text[at[0]:at[1]])) && !inLongerNumber(text, at) && !inHexID(text, at) {
			all = append(all, at)
			from = at[1]
		} else {
			from = at[0] + 1 // A card may start within this match, as after a year.
		}
	}
}

const (
	digitSet   = "0123456789"
	capitalSet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letterSet  = capitalSet + "abcdefghijklmnopqrstuvwxyz"
)

func isAt(text string, i int, set string) bool {
	return i >= 0 && i < len(text) && strings.IndexByte(set, text[i]) >= 0
}

func inLongerNumber(text string, at []int) bool {
	before, after := at[0]-1, at[1]
	return isAt(text, before, digitSet) && text[at[0]] != '+' || isAt(text, before, ".-") && isAt(text, before-1, digitSet) ||
		isAt(text, after, digitSet) || isAt(text, after, ".-") && isAt(text, after+1, digitSet)
}

// inHexID holds for digits within a hash or a UUID.
func inHexID(text string, at []int) bool {
	const hex, fewest = digitSet + "abcdefABCDEF-", 8
	rest := at[0] - len(strings.TrimRight(text[:at[0]], hex)) + len(text[at[1]:]) - len(strings.TrimLeft(text[at[1]:], hex))
	return rest >= fewest
}

// standsAlone is false for a phone's number that is part of a longer number or of an id. An x after it starts an extension.
func standsAlone(text string, at []int) bool {
	before, after := at[0]-1, at[1]
	joinedBefore := isAt(text, before, letterSet) && text[at[0]] != '+' || isAt(text, before, "-") && isAt(text, before-1, capitalSet)
	if word := text[len(strings.TrimRight(text[:at[0]], letterSet)):at[0]]; phoneWords.MatchString(word) {
		joinedBefore = false
	}
	joinedAfter := isAt(text, after, letterSet) && !isAt(text, after, "x")
	return !joinedBefore && !joinedAfter && !inLongerNumber(text, at)
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// phoneKey is the end of a number, which stays as it is with or without the country's code.
func phoneKey(written string) string {
	digits := digitsOf(written)
	return digits[max(len(digits)-9, 0):]
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}
