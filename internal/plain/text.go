// Package plain turns outside text and measured figures into what a terminal may show.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text makes control codes visible, so that text cannot move the cursor,
// recolour or reorder what is around it. Line breaks stay; tabs become spaces.
func Text(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, harmful) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !harmful(r):
			out.WriteRune(r)
		case r == '\t':
			out.WriteString("    ")
		case r < ' ':
			out.WriteRune('␀' + r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

func harmful(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n'
	}
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' ||
		(r >= '\u202a' && r <= '\u202e') || (r >= '\u2066' && r <= '\u2069')
}

// Log is Text with whatever a CI system would obey broken up: GitHub's "::" at the
// start of a line, indented or not, and the "##" commands of GitHub, Azure and TeamCity anywhere.
func Log(text string) string {
	var out strings.Builder
	for line := range strings.Lines(Text(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		for _, system := range []string{"##", "##vso", "##teamcity"} {
			line = strings.ReplaceAll(line, system+"[", system+`\[`)
		}
		out.WriteString(line)
	}
	return out.String()
}

// Line is Text on one line, with runs of white space folded.
func Line(text string) string {
	return Text(strings.Join(strings.Fields(text), " "))
}

// Excerpt is Line, cut to at most limit characters.
func Excerpt(text string, limit int) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if out.Len() > limit*utf8.UTFMax {
			break
		}
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word[:min(len(word), (limit+1)*utf8.UTFMax)])
	}
	runes := []rune(Text(out.String()))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:max(limit-1, 0)]) + "…"
}
