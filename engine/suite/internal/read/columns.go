package read

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"audition/engine/suite/internal/doc"
	"audition/internal/plain"
)

// ColumnName spells a column's name in one way: "Expected Answer" and expectedAnswer are expected_answer.
func ColumnName(typed string) string {
	var name strings.Builder
	last := ' '
	for _, r := range typed {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.Join(strings.FieldsFunc(name.String(), partsWords), "_")
}

// SameColumn reports whether two names differ only in letter case and in what parts their words.
func SameColumn(a, b string) bool { return ColumnKey(a) == ColumnKey(b) }

// ColumnKey is equal for names of the same column.
func ColumnKey(typed string) string {
	return strings.Map(func(r rune) rune {
		if partsWords(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, typed)
}

func partsWords(r rune) bool { return r == '_' || r == '-' || unicode.IsSpace(r) }

// isChosenColumn reports whether --column names a column of that name.
func (l *Loader) isChosenColumn(name string) bool {
	return slices.ContainsFunc(l.Options.Columns, func(choice string) bool {
		_, source, _ := strings.Cut(choice, "=")
		return source != "" && SameColumn(source, name)
	})
}

// Keys lists the keys of a mapping.
func Keys(n *doc.Node) []string {
	var keys []string
	for _, field := range n.Children() {
		keys = append(keys, field.Key)
	}
	return keys
}

// Listed shows the first few names, for a message.
func Listed(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, strconv.Quote(plain.Excerpt(name, 30)))
	}
	if len(names) > most {
		shown = append(shown, "...")
	}
	return strings.Join(shown, ", ")
}
