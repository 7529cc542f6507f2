package splice

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const (
	mergeKey   = "<<"
	lineBreaks = "\r\n\u0085\u2028\u2029"
	whiteSpace = " \t" + lineBreaks
)

var (
	gap          = regexp.MustCompile(`^(?:[` + whiteSpace + `]|#[^` + lineBreaks + `]*)*`)
	property     = regexp.MustCompile(`^(?:&[\w-]+|![^\s,\[\]{}]*)`)
	doubleQuoted = regexp.MustCompile(`(?s)^"(?:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
)

// yamlReader finds where each node ends, as the YAML library only says where it starts.
type yamlReader struct {
	text string
	// line, column and offset name one place, which moves forward with the nodes.
	line, column, offset int
}

func yamlRoots(text string) ([]*node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	reader := yamlReader{text: text, line: 1, column: 1}
	var roots []*node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if source := document.Content[0]; source.ShortTag() != "!!null" {
			roots = append(roots, reader.read(source))
		}
	}
}

func (r *yamlReader) read(source *yaml.Node) *node {
	start := r.seek(source.Line, source.Column)
	n := &node{start: start, body: r.afterProperties(source, start), name: source.Value}
	switch source.Kind {
	case yaml.AliasNode:
		n.end = start + len("*"+source.Value)
	case yaml.ScalarNode:
		n.end = r.scalarEnd(source, n.body)
	default:
		r.readCollection(source, n)
	}
	return n
}

func (r *yamlReader) readCollection(source *yaml.Node, n *node) {
	n.kind, n.flow, n.end = sequence, source.Style&yaml.FlowStyle != 0, n.body+1
	if source.Kind == yaml.MappingNode {
		n.kind = mapping
	}
	for _, content := range source.Content {
		child := r.read(content)
		n.adopt(child)
		n.end = max(n.end, child.end)
	}
	// A single pair in a flow sequence is a mapping without brackets.
	if n.flow && strings.IndexAny(r.text[n.body:], "[{") == 0 {
		n.end = r.afterClosingBracket(n.end)
	}
}

func (r *yamlReader) seek(line, column int) int {
	for r.offset < len(r.text) && (r.line < line || r.line == line && r.column < column) {
		character, size := utf8.DecodeRuneInString(r.text[r.offset:])
		if strings.HasPrefix(r.text[r.offset:], "\r\n") {
			size++
		}
		r.offset += size
		r.column++
		if strings.ContainsRune(lineBreaks, character) {
			r.line, r.column = r.line+1, 1
		}
	}
	return r.offset
}

func (r *yamlReader) afterProperties(source *yaml.Node, offset int) int {
	empty := source.Kind == yaml.ScalarNode && source.Value == "" && source.Style&^yaml.TaggedStyle == 0
	for _, present := range []bool{source.Anchor != "", source.Style&yaml.TaggedStyle != 0} {
		if !present {
			continue
		}
		offset = afterGap(r.text, offset)
		offset += len(property.FindString(r.text[offset:]))
		if !empty {
			offset = afterGap(r.text, offset)
		}
	}
	return offset
}

func (r *yamlReader) afterClosingBracket(offset int) int {
	offset = afterGap(r.text, offset)
	if strings.HasPrefix(r.text[offset:], ",") {
		offset = afterGap(r.text, offset+1)
	}
	return min(offset+1, len(r.text))
}

func (r *yamlReader) scalarEnd(source *yaml.Node, body int) int {
	switch {
	case source.Style&yaml.DoubleQuotedStyle != 0:
		return body + len(doubleQuoted.FindString(r.text[body:]))
	case source.Style&yaml.SingleQuotedStyle != 0:
		return body + len(singleQuoted.FindString(r.text[body:]))
	case source.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		return r.afterWords(source.Value, body)
	}
	end := lineEnd(r.text, r.afterWords(source.Value, lineEnd(r.text, body)))
	// Blank lines at the end belong to the text only where the value has them too.
	trailing := source.Value[len(strings.TrimRight(source.Value, whiteSpace)):]
	for range strings.Count(strings.TrimSuffix(trailing, "\n"), "\n") {
		end = lineEnd(r.text, nextLine(r.text, end))
	}
	return end
}

// afterWords passes an unquoted scalar, whose words are written as they are read.
func (r *yamlReader) afterWords(value string, offset int) int {
	isSpace := func(character rune) bool { return strings.ContainsRune(whiteSpace, character) }
	for word := range strings.FieldsFuncSeq(value, isSpace) {
		if found := strings.Index(r.text[offset:], word); found >= 0 {
			offset += found + len(word)
		}
	}
	return offset
}

// afterGap passes white space and comments.
func afterGap(text string, offset int) int { return offset + len(gap.FindString(text[offset:])) }
