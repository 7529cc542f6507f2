// Package secret knows the secret values of a run, and masks them wherever they turn up.
package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Cookie is the name by which cookies are masked.
const Cookie = "COOKIE"

const (
	// From this length on, any value is masked.
	wordLength = 8
	// From this length on, a value is masked unless it is a plain word or number.
	shortestMasked = 4
)

// Set holds secrets. It never changes, so it is safe for concurrent use. A nil Set is empty.
type Set struct {
	parent  *Set
	entries []entry
	// variables holds, by label, the secret variables that the suite names. One that is not set has no value.
	variables map[string]string
	// short holds the typed credentials that are too plain to be masked within other text.
	short []entry
	// partial means that some scripts hold further credentials, which ForScript adds.
	partial bool
}

// entry is a secret, and the label that is shown in its place.
type entry struct {
	value, label string
	// variable is the one that the value came from, or "" if it was typed into a file.
	variable string
	// anchor is the value's longest run of letters and digits, which every escaped form has too.
	anchor string
}

// Named reports whether a name marks its value as a secret.
func Named(variable string) bool {
	upper := strings.ToUpper(variable)
	return strings.Contains(upper, "KEY") || strings.Contains(upper, "TOKEN") ||
		strings.Contains(upper, "SECRET") || strings.Contains(upper, "PASS")
}

// Label is what stands in for the secret of that name.
func Label(name string) string { return "${" + name + "}" }

// With returns a set that also masks one conversation's cookies.
func (s *Set) With(values ...string) *Set { return s.WithNamed(Cookie, values...) }

// WithNamed returns a set that also masks values as ${name}. Two values never share a label: the second is ${name_2}.
func (s *Set) WithNamed(name string, values ...string) *Set {
	if len(values) == 0 {
		return s
	}
	child := &Set{parent: s}
	for _, value := range values {
		child.add(name, value)
	}
	if len(child.entries) == 0 {
		return s
	}
	return child
}

// add returns the label of the value, or "" if it is too plain or is already known.
func (s *Set) add(name, value string) (label string) {
	value = strings.TrimSpace(value)
	forms := []string{value}
	// A server echoes the credentials of "Bearer abc" without their scheme, and a cookie decoded.
	if scheme, credentials, _ := strings.Cut(value, " "); isAuthScheme(scheme) {
		forms = append(forms, strings.TrimSpace(credentials))
	}
	if unescaped, err := url.PathUnescape(value); err == nil && unescaped != value {
		forms = append(forms, unescaped)
	}
	for _, form := range forms {
		if !isMaskable(name, form) || s.holds(form) {
			continue
		}
		if label == "" {
			label = s.freeLabel(name)
		}
		s.addEntry(form, label)
	}
	return label
}

// fromVariable runs add, and notes that what it adds came from a variable.
func (s *Set) fromVariable(name string, add func()) {
	known := len(s.entries)
	add()
	for i := known; i < len(s.entries); i++ {
		s.entries[i].variable = name
	}
}

func (s *Set) addEntry(value, label string) {
	added := entry{value: value, label: label}
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isPlain(r) }) {
		if len(run) > len(added.anchor) {
			added.anchor = run
		}
	}
	s.entries = append(s.entries, added)
}

func (s *Set) freeLabel(name string) string {
	taken := map[string]bool{}
	for known := range s.all {
		taken[known.label] = true
	}
	return labelNotIn(taken, name)
}

func labelNotIn(taken map[string]bool, name string) string {
	label := Label(name)
	for number := 2; taken[label]; number++ {
		label = Label(name + "_" + strconv.Itoa(number))
	}
	return label
}

func isAuthScheme(word string) bool {
	return strings.EqualFold(word, "Bearer") || strings.EqualFold(word, "Basic") || strings.EqualFold(word, "Token")
}

func (s *Set) holds(value string) bool {
	for known := range s.all {
		if known.value == value {
			return true
		}
	}
	return false
}

func (s *Set) all(yield func(*entry) bool) {
	for ; s != nil; s = s.parent {
		for i := range s.entries {
			if !yield(&s.entries[i]) {
				return
			}
		}
	}
}

// Empty reports that there is nothing to mask.
func (s *Set) Empty() bool {
	for range s.all {
		return false
	}
	return true
}

// distinctive reports whether masking a value leaves ordinary text alone.
func distinctive(value string) bool {
	if len(value) >= wordLength {
		return true
	}
	return len(value) >= shortestMasked && strings.ContainsFunc(value, unicode.IsLetter) &&
		strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

var (
	passwordName = regexp.MustCompile(`(?i)(password|passwd|passphrase|passcode|[-_.]pwd|(^|[-_.])(pass|pin))$`)
	// stockPasswords come with examples and images. They hide nothing, and stand in ordinary text.
	stockPasswords = strings.Fields(`admin change default demo dummy empty example false guest hello local login mongo mysql none null
		oracle pass passwd password postgres redis root sample secret test testing true unused user`)
)

// isPassword reports whether a name and its value are a password's, which people choose short and plain.
func isPassword(name, value string) bool {
	return len(value) >= shortestMasked && passwordName.MatchString(name) && !slices.Contains(stockPasswords, strings.ToLower(value))
}

// isMaskable reports whether a secret of that name is masked wherever it stands.
func isMaskable(name, value string) bool { return distinctive(value) || isPassword(name, value) }

type match struct {
	start, end int
	label      string
}

// Mask replaces each secret in text, however it is escaped, by ${NAME}.
func (s *Set) Mask(text string) string {
	if len(text) < shortestMasked {
		return text
	}
	var matches []match
	for known := range s.all {
		if len(text) < len(known.value) || !strings.Contains(text, known.anchor) {
			continue
		}
		if found := known.appendMatches(matches, text); len(found) > len(matches) {
			// Labels match as themselves, so that masking twice changes nothing.
			matches = appendExact(found, text, known.label, known.label)
		}
	}
	if matches == nil {
		return text
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, m := range matches {
		if m.end > done {
			out.WriteString(text[done:max(done, m.start)])
			out.WriteString(m.label)
			done = m.end
		}
	}
	return out.String() + text[done:]
}

// MaskName is Mask for the id of a script. Words alone stay, as a variable such as KEYCLOAK_REALM must not rename a script.
func (s *Set) MaskName(name string) string {
	masked := s.Mask(name)
	if masked == name {
		return name
	}
	for known := range s.all {
		if strings.Contains(name, known.value) && strings.ContainsFunc(known.value, isNoWord) {
			return masked
		}
	}
	return name
}

func isNoWord(r rune) bool { return !unicode.IsLower(r) && r != '-' && r != '_' }

func (e *entry) appendMatches(matches []match, text string) []match {
	if e.anchor == e.value || !strings.ContainsAny(text, escapeStarts) {
		return appendExact(matches, text, e.value, e.label)
	}
	r := reader{text: text}
	for start := 0; start < len(text); start++ {
		if !e.mayStartWith(text[start]) {
			continue
		}
		if end, _ := r.read(e.value, start); end >= 0 {
			matches = append(matches, match{start, end, e.label})
			start = end - 1
		}
	}
	return matches
}

func (e *entry) mayStartWith(b byte) bool {
	return b == e.value[0] || !isPlain(rune(e.value[0])) && strings.IndexByte(escapeStarts, b) >= 0
}

func appendExact(matches []match, text, value, label string) []match {
	for from := 0; ; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			return matches
		}
		from += i + len(value)
		matches = append(matches, match{from - len(value), from, label})
	}
}

// longestEscape bounds how many bytes one byte of a secret takes once it is escaped.
const longestEscape = 16

// MaskUnfinished is Mask for text that may have been cut in the middle of a secret.
func (s *Set) MaskUnfinished(text string) string {
	text = s.Mask(text)
	r, cut, label := reader{text: text}, len(text), ""
	for known := range s.all {
		for start := max(len(text)-longestEscape*len(known.value), 0); start < cut; start++ {
			if !known.mayStartWith(text[start]) {
				continue
			}
			if _, partial := r.read(known.value, start); partial >= shortestMasked {
				cut, label = start, known.label
			}
		}
	}
	return text[:cut] + label
}
