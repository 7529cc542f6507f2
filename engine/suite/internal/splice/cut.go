package splice

import (
	"regexp"
	"strings"

	"audition/engine/suite/internal/doc"
)

// cut replaces the bytes from start to end with text, whose lines end in \n.
type cut struct {
	start, end int
	text       string
}

var (
	// lineRest matches what may follow the last value of a line: a comma, then a comment.
	lineRest      = regexp.MustCompile(`^[ \t]*(,?)[ \t]*(?:#.*)?$`)
	headerComment = regexp.MustCompile(`^[|>][-+0-9]*([ \t]+#[^\r\n]*)`)
)

// replace gives an entry of a mapping another value.
func (d *Document) replace(w writer, parent *node, index int, value *doc.Node) cut {
	key, old := parent.keys[index], parent.items[index]
	if value.Is(doc.String) && strings.IndexAny(d.text[old.body:old.end], `"'`) == 0 {
		w.quote = d.text[old.body]
	}
	inBrackets := parent.flow || old.flow && len(old.items) > 0
	switch {
	case inBrackets && d.spreads(parent, old):
		return cut{old.start, old.end, w.spread(value, indentAt(d.text, key.start))}
	case inBrackets:
		return cut{old.start, old.end, w.inline(value)}
	}
	colon := min(afterGap(d.text, key.end)+1, old.start)
	// A block would swallow a comment that follows the old value.
	w.literals = w.literals && strings.TrimSpace(d.text[old.end:lineEnd(d.text, old.end)]) == ""
	written := w.afterColon(value, marginAt(d.text, key.start))
	firstLine := lineEnd(written, 0)
	head, between := written[:firstLine], d.text[colon:old.start]
	if head != "" && between != "" && strings.Trim(between, " \t") == "" {
		head = between + head[1:]
	}
	comments := strings.ReplaceAll(strings.TrimRight(between, whiteSpace), "\r\n", "\n")
	if match := headerComment.FindStringSubmatch(d.text[old.body:old.end]); match != nil {
		comments += match[1]
	}
	return cut{colon, old.end, head + comments + written[firstLine:]}
}

// spreads reports whether a value in brackets should have an entry on each line, as the old one or its neighbours do.
func (d *Document) spreads(parent, old *node) bool {
	if len(old.items) > 0 {
		return opensLine(d.text, old.entryStart(0))
	}
	return d.isJSON && opensLine(d.text, parent.entryStart(len(parent.items)-1))
}

// extend puts the entries of addition after the last of parent.
func (d *Document) extend(w writer, parent *node, addition *doc.Node) cut {
	switch {
	case parent.kind == stream:
		return d.extendStream(w, addition)
	case parent.flow:
		return d.extendBrackets(w, parent, addition)
	}
	margin := marginAt(d.text, parent.body)
	end := d.afterInnerComments(lineEnd(d.text, parent.end), len(margin))
	separator := "\n"
	if count := len(parent.items); count > 1 && hasBlankLine(d.text[parent.items[count-2].end:parent.entryStart(count-1)]) {
		separator = "\n\n"
	}
	return cut{end, end, separator + margin + w.block(addition, margin)}
}

func (d *Document) extendStream(w writer, addition *doc.Node) cut {
	end := lineEnd(d.text, d.root.items[len(d.root.items)-1].end)
	if d.isJSON {
		return cut{end, end, "\n" + w.entries(addition, "\n", w.inline)}
	}
	const divider = "\n---\n"
	return cut{end, end, divider + w.entries(addition, divider, func(item *doc.Node) string { return w.block(item, "") })}
}

func (d *Document) extendBrackets(w writer, parent *node, addition *doc.Node) cut {
	if len(parent.items) == 0 {
		return cut{parent.body, parent.end, w.spread(addition, indentAt(d.text, parent.body))}
	}
	last := parent.items[len(parent.items)-1]
	start := parent.entryStart(len(parent.items) - 1)
	if !opensLine(d.text, start) {
		return cut{last.end, last.end, ", " + w.entries(addition, ", ", w.inline)}
	}
	indent := indentAt(d.text, start)
	write := w.inline
	if d.spreads(parent, last) {
		write = func(item *doc.Node) string { return w.spread(item, indent) }
	}
	entry := "\n" + indent + w.entries(addition, ",\n"+indent, write)
	end := lineEnd(d.text, last.end)
	switch rest := lineRest.FindStringSubmatch(d.text[last.end:end]); {
	case rest == nil:
		return cut{last.end, last.end, "," + entry}
	case rest[1] == "":
		return cut{last.end, end, "," + rest[0] + entry}
	}
	return cut{end, end, entry + ","}
}

// afterInnerComments passes the comment lines that are indented as part of the entry before them.
func (d *Document) afterInnerComments(end, margin int) int {
	for end < len(d.text) {
		start := nextLine(d.text, end)
		line := d.text[start:lineEnd(d.text, start)]
		comment := strings.TrimLeft(line, " ")
		if !strings.HasPrefix(comment, "#") || len(line)-len(comment) <= margin {
			break
		}
		end = start + len(line)
	}
	return end
}

func hasBlankLine(text string) bool {
	return strings.Contains(text, "\n\n") || strings.Contains(text, "\n\r\n")
}

// remove takes an entry, with the comment on its line, out of a mapping that has others.
func (d *Document) remove(parent *node, index int) cut {
	start, end := parent.keys[index].start, parent.items[index].end
	isLast := index == len(parent.keys)-1
	ownsLines := opensLine(d.text, start) && lineRest.MatchString(d.text[end:lineEnd(d.text, end)])
	switch {
	case ownsLines && (!isLast || !d.isJSON):
		return cut{max(lineStart(d.text, start)-len(d.layout.newline), 0), lineEnd(d.text, end), ""}
	case isLast:
		return cut{parent.items[index-1].end, end, ""}
	}
	return cut{start, parent.keys[index+1].start, ""}
}
