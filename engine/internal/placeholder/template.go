// Package placeholder fills ${VARIABLES} and {{placeholders}} into text, URLs
// and JSON. What is filled in is never read as a template again.
package placeholder

import (
	"fmt"
	"regexp"
	"strings"
)

// The escapes give one character each, so that text can hold ${ and {{.
const (
	escapedDollar = "${$}"
	escapedBrace  = "${{}"
)

var (
	variablePattern    = regexp.MustCompile(`^\$\{([\pL_][\pL\pN_.-]*)(\??)\}`)
	placeholderPattern = regexp.MustCompile(`^\{\{ *([^{}"\s](?:[^{}"\n]*?[^{}"\s])??)([?!]?) *\}\}`)
	halfClosedPattern  = regexp.MustCompile(`^\{\{ *\w+ *\}(?:[^}]|$)`)
)

// Name is a variable or a placeholder that a template refers to.
type Name struct {
	Name     string
	Optional bool
}

type kind int

const (
	literal kind = iota
	variable
	placeholder
	// unset is an optional variable that was found to have no value.
	unset
)

type part struct {
	kind kind
	// text is a literal's text, or the others' name.
	text              string
	optional, notNull bool
}

// Quote returns a template that gives text unchanged, whatever template is put after it.
func Quote(text string) string {
	var out strings.Builder
	for i := range len(text) {
		opens := i+1 == len(text) || text[i+1] == '{'
		switch {
		case opens && text[i] == '$':
			out.WriteString(escapedDollar)
		case opens && text[i] == '{':
			out.WriteString(escapedBrace)
		default:
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

// Names lists what a template refers to, in order.
func Names(template string) (variables, placeholders []Name, err error) {
	parts, err := parse(template, true)
	for _, p := range parts {
		switch p.kind {
		case variable:
			variables = append(variables, Name{p.text, p.optional})
		case placeholder:
			placeholders = append(placeholders, Name{p.text, p.optional})
		}
	}
	return variables, placeholders, err
}

// IsTemplate reports whether a text names a variable or a placeholder. A malformed one does not.
func IsTemplate(text string) bool {
	variables, placeholders, err := Names(text)
	return err == nil && len(variables)+len(placeholders) > 0
}

// Expand fills in the variables, and leaves {{text}} as it is.
func Expand(template string, lookup func(string) (string, bool)) (string, error) {
	return expand(template, lookup, false)
}

// ExpandURL is Expand for an address. Variables in the query are escaped.
func ExpandURL(template string, lookup func(string) (string, bool)) (string, error) {
	return expand(template, lookup, true)
}

func expand(template string, lookup func(string) (string, bool), isURL bool) (string, error) {
	parts, err := parse(template, false)
	if err != nil {
		return "", err
	}
	compiled, err := bind(parts, lookup, isURL)
	if err != nil {
		return "", err
	}
	text, _, err := compiled.Fill(nil)
	return text, err
}

func parse(template string, withPlaceholders bool) ([]part, error) {
	var parts []part
	for rest := template; rest != ""; {
		next, length, err := parsePart(rest, withPlaceholders)
		if err != nil {
			return nil, err
		}
		parts, rest = append(parts, next), rest[length:]
	}
	return parts, nil
}

// parsePart reads the part that text starts with.
func parsePart(text string, withPlaceholders bool) (p part, length int, err error) {
	switch {
	case strings.HasPrefix(text, escapedDollar), strings.HasPrefix(text, escapedBrace):
		return part{text: text[2:3]}, len(escapedDollar), nil
	case strings.HasPrefix(text, "${"):
		match := variablePattern.FindStringSubmatch(text)
		if match == nil {
			return p, 0, fmt.Errorf("a ${ starts no variable; write ${NAME}, or %s{ for the two characters themselves", escapedDollar)
		}
		return part{kind: variable, text: match[1], optional: match[2] == "?"}, len(match[0]), nil
	case withPlaceholders && strings.HasPrefix(text, "{{"):
		if match := placeholderPattern.FindStringSubmatch(text); match != nil {
			return part{kind: placeholder, text: match[1], optional: match[2] == "?", notNull: match[2] == "!"}, len(match[0]), nil
		}
		if open := halfClosedPattern.FindString(text); open != "" {
			return p, 0, fmt.Errorf("the placeholder %s lacks its second }", open[:strings.IndexByte(open, '}')+1])
		}
	}
	length = len(text)
	if i := strings.IndexAny(text[1:], "${"); i >= 0 {
		length = i + 1
	}
	return part{text: text[:length]}, length, nil
}
