package check

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxStructured is the longest text whose lists and quotes are parsed, which takes much memory.
const maxStructured = 128 << 10

var (
	openingFence = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})[ \t]*([^`\\s]*)[^`]*$")
	// fenceAfterProse is "Here it is: ```python", which is not Markdown but plainly opens a block.
	fenceAfterProse = regexp.MustCompile("(?m)^([^`\n]*\\pL[:.!]) *(```\\w+ *)$")
	// deepNesting is a line of more quote and list marks than any document has; parsing them takes quadratic time.
	deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){32}`)
)

// codeBlock is a fenced block of a Markdown text.
type codeBlock struct {
	language, code string
	closed         bool
}

// codeBlocks finds the blocks that name one of the languages, or none.
func codeBlocks(markdown string, languages ...string) []codeBlock {
	if !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return nil
	}
	source := fenceAfterProse.ReplaceAll([]byte(strings.ReplaceAll(markdown, "\r\n", "\n")), []byte("$1\n$2"))
	if len(source) > maxStructured || deepNesting.Match(source) {
		return inLanguages(parseFences(source, false), languages)
	}
	blocks := parseFences(source, true)
	// Code that stands left of its list item ends the item, and with it the block. Read without lists, it is whole.
	if slices.ContainsFunc(blocks, func(b codeBlock) bool { return !b.closed }) {
		blocks = parseFences(source, false)
	}
	return inLanguages(blocks, languages)
}

func inLanguages(blocks []codeBlock, languages []string) []codeBlock {
	return slices.DeleteFunc(blocks, func(b codeBlock) bool { return b.language != "" && !slices.Contains(languages, b.language) })
}

func parseFences(source []byte, containers bool) []codeBlock {
	fences := &fenceParser{}
	parsers := []util.PrioritizedValue{util.Prioritized(fences, 1), util.Prioritized(parser.NewParagraphParser(), 5)}
	if containers {
		parsers = append(parsers, util.Prioritized(parser.NewListParser(), 2),
			util.Prioritized(parser.NewListItemParser(), 3), util.Prioritized(parser.NewBlockquoteParser(), 4))
	}
	parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(source))
	return fences.blocks
}

// fenceParser stands in for goldmark's own, which misses a fence that is
// indented by four spaces and does not tell whether a block was closed.
type fenceParser struct {
	blocks []codeBlock
	// These describe the open block.
	node   ast.Node
	mark   []byte
	indent int
	lines  []string
}

func (*fenceParser) Trigger() []byte             { return []byte("`~") }
func (*fenceParser) CanInterruptParagraph() bool { return true }
func (*fenceParser) CanAcceptIndentedLine() bool { return true }

func (f *fenceParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	parts := openingFence.FindSubmatch(line)
	if parts == nil {
		return nil, parser.NoChildren
	}
	if f.mark != nil { // goldmark opens the next block before it closes one that its container cut short.
		f.flush()
	}
	f.mark, f.indent, f.lines = parts[2], len(parts[1]), nil
	f.blocks = append(f.blocks, codeBlock{language: strings.ToLower(string(parts[3]))})
	f.node = ast.NewFencedCodeBlock(nil)
	return f.node, parser.NoChildren
}

func (f *fenceParser) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	const closingIndent = 3
	line, _ := reader.PeekLine()
	reader.AdvanceToEOL()
	content := bytes.TrimLeft(line, " \t")
	if len(line)-len(content) <= f.indent+closingIndent && bytes.HasPrefix(content, f.mark) && len(bytes.Trim(content, string(f.mark[:1])+" \t\n")) == 0 {
		f.blocks[len(f.blocks)-1].closed = true
		return parser.Close
	}
	f.lines = append(f.lines, string(line))
	return parser.Continue | parser.NoChildren
}

func (f *fenceParser) Close(node ast.Node, _ text.Reader, _ parser.Context) {
	if node == f.node {
		f.flush()
	}
}

func (f *fenceParser) flush() {
	f.blocks[len(f.blocks)-1].code, f.mark = dedent(f.lines), nil
}

// dedent removes the indentation that all lines with text share.
func dedent(lines []string) string {
	shared := -1
	for _, line := range lines {
		if indent := len(line) - len(strings.TrimLeft(line, " \t")); strings.TrimSpace(line) != "" && (shared < 0 || indent < shared) {
			shared = indent
		}
	}
	var code strings.Builder
	for _, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		code.WriteString(line[min(indent, max(shared, 0)):])
	}
	return code.String()
}
