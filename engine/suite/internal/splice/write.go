package splice

import (
	"fmt"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"audition/engine/suite/internal/doc"
)

// writer spells new values in a document's manner. Its lines end in \n.
type writer struct {
	layout
	isJSON bool
	// quote is the mark that texts get even where they need none, or 0.
	quote byte
	// literals allows a text of several lines to be written as a | block.
	literals bool
}

// inline writes a value on one line, in brackets if it is a collection.
func (w writer) inline(n *doc.Node) string {
	if n.Kind < doc.List {
		return w.scalar(n, true)
	}
	return enclose(n, w.entries(n, ", ", w.inline))
}

// entries writes a collection's values, each after its key if it has one.
func (w writer) entries(n *doc.Node, separator string, write func(*doc.Node) string) string {
	entries := make([]string, len(n.Kids))
	for i, item := range n.Children() {
		if entries[i] = write(item); n.Is(doc.Map) {
			entries[i] = w.text(item.Key, true) + ": " + entries[i]
		}
	}
	return strings.Join(entries, separator)
}

// spread writes a value in brackets with an entry on each line. Its last line starts with indent.
func (w writer) spread(n *doc.Node, indent string) string {
	if len(n.Kids) == 0 {
		return w.inline(n)
	}
	inner := indent + w.step
	entries := w.entries(n, ",\n"+inner, func(item *doc.Node) string { return w.spread(item, inner) })
	return enclose(n, "\n"+inner+entries+"\n"+indent)
}

// block writes the entries of a YAML block collection. All lines but the first start with margin.
func (w writer) block(n *doc.Node, margin string) string {
	entries := make([]string, len(n.Kids))
	for i, item := range n.Children() {
		switch {
		case n.Is(doc.Map):
			entries[i] = w.text(item.Key, true) + ":" + w.afterColon(item, margin)
		case len(item.Kids) > 0:
			entries[i] = "- " + w.block(item, margin+"  ")
		default:
			entries[i] = "-" + w.afterColon(item, margin)
		}
	}
	return strings.Join(entries, "\n"+margin)
}

// afterColon writes the value of a block mapping's key, which stands at margin.
func (w writer) afterColon(n *doc.Node, margin string) string {
	switch {
	case n.Is(doc.Map) && len(n.Kids) > 0:
		return "\n" + margin + w.step + w.block(n, margin+w.step)
	case n.Is(doc.List) && len(n.Kids) > 0:
		return "\n" + margin + w.listStep + w.block(n, margin+w.listStep)
	case n.Kind >= doc.List:
		return " " + w.inline(n)
	case w.literals && fitsLiteral(n.Text):
		return " " + literal(n.Text, margin+w.step)
	}
	return " " + w.scalar(n, false)
}

func (w writer) scalar(n *doc.Node, inBrackets bool) string {
	if n.Is(doc.String) {
		return w.text(n.Text, inBrackets)
	}
	return string(n.JSON())
}

func (w writer) text(text string, inBrackets bool) string {
	switch {
	case w.isJSON || w.quote == '"' || strings.ContainsFunc(text, needsEscape):
		return doubleQuote(text)
	case w.quote == '\'':
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case inBrackets && strings.ContainsAny(text, ",[]{}?:"), !readsAsItself(text):
		return doubleQuote(text)
	}
	return text
}

func enclose(n *doc.Node, entries string) string {
	if n.Is(doc.Map) {
		return "{" + entries + "}"
	}
	return "[" + entries + "]"
}

// readsAsItself asks the YAML library whether text needs no quotes.
func readsAsItself(text string) bool {
	written, err := yaml.Marshal(text)
	return err == nil && string(written) == text+"\n" && text != mergeKey
}

func needsEscape(character rune) bool {
	return unicode.IsControl(character) || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", character)
}

// doubleQuote writes text so that JSON and YAML read it alike.
func doubleQuote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, character := range text {
		if short := strings.IndexRune("\"\\\n\r\t", character); short >= 0 {
			out.WriteString(`\` + `"\nrt`[short:short+1])
		} else if needsEscape(character) {
			fmt.Fprintf(&out, `\u%04x`, character)
		} else {
			out.WriteRune(character)
		}
	}
	out.WriteByte('"')
	return out.String()
}

// fitsLiteral reports whether text has several lines and survives in a | block, also an editor that trims lines.
func fitsLiteral(text string) bool {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for _, line := range lines {
		if strings.ContainsFunc(line, needsEscape) || strings.HasSuffix(line, " ") {
			return false
		}
	}
	return len(lines) > 1 && lines[0] != "" && lines[0][0] != ' ' && lines[len(lines)-1] != ""
}

func literal(text, indent string) string {
	text, endsLine := strings.CutSuffix(text, "\n")
	var out strings.Builder
	out.WriteString("|")
	if !endsLine {
		out.WriteString("-")
	}
	for line := range strings.SplitSeq(text, "\n") {
		out.WriteString("\n")
		if line != "" {
			out.WriteString(indent + line)
		}
	}
	return out.String()
}
