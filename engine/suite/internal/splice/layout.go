package splice

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// layout is how a document's author spaces things, for new text to follow.
type layout struct {
	newline string
	// step indents one level; listStep indents a block sequence under its key, and may be empty.
	step, listStep string
}

const defaultStep = "  "

func layoutOf(d *Document) layout {
	l := layout{newline: "\n", step: defaultStep, listStep: defaultStep}
	if strings.HasPrefix(d.text[lineEnd(d.text, 0):], "\r\n") {
		l.newline = "\r\n"
	}
	if d.root.flow && len(d.root.items) > 0 {
		l.step = cmp.Or(indentAt(d.text, d.root.entryStart(0)), defaultStep)
	}
	if step, found := d.stepUnderKey(d.root, mapping); found {
		l.step, l.listStep = step, step
	}
	if step, found := d.stepUnderKey(d.root, sequence); found {
		l.listStep = step
	}
	return l
}

// stepUnderKey measures how far the first block collection of a kind stands in from its key.
func (d *Document) stepUnderKey(n *node, wanted kind) (string, bool) {
	if n.flow {
		return "", false
	}
	for i, item := range n.items {
		if n.kind == mapping && item.kind == wanted && !item.flow {
			return strings.TrimPrefix(marginAt(d.text, item.body), marginAt(d.text, n.keys[i].start)), true
		}
		if step, found := d.stepUnderKey(item, wanted); found {
			return step, true
		}
	}
	return "", false
}

func lineStart(text string, offset int) int {
	return strings.LastIndexAny(text[:offset], "\r\n") + 1
}

// lineEnd is the place of the next line break, or the end of the text.
func lineEnd(text string, offset int) int {
	if found := strings.IndexAny(text[offset:], "\r\n"); found >= 0 {
		return offset + found
	}
	return len(text)
}

// nextLine is the start of the line after the one that holds offset.
func nextLine(text string, offset int) int {
	end := lineEnd(text, offset)
	if strings.HasPrefix(text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(text))
}

// indentAt is the white space that opens the line which holds offset.
func indentAt(text string, offset int) string {
	line := text[lineStart(text, offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// marginAt is as many spaces as there are characters before offset in its line.
func marginAt(text string, offset int) string {
	return strings.Repeat(" ", utf8.RuneCountInString(text[lineStart(text, offset):offset]))
}

func opensLine(text string, offset int) bool {
	return lineStart(text, offset)+len(indentAt(text, offset)) == offset
}
