package rows

import (
	"regexp"
	"slices"
	"strings"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
)

var (
	nameLists = []string{"tags", "reference_contexts", "retrieved_context_ids", "reference_context_ids", "tools_called", "expected_tools"}
	textLists = []string{"context", "retrieved_contexts", "history", "turns"}
	// valueColumns take what a workbook's cell holds, and not what it shows.
	valueColumns = []string{"id", "conversation_id", "turn", "label", "span_id", "experiment_id"}
	// listOfTexts is how a list starts, unlike a passage that starts with [1].
	listOfTexts = regexp.MustCompile(`^\[\s*(['"]|\{\s*['"])`)
	// barInText is a bar as Markdown tables and titles have it.
	barInText = regexp.MustCompile(`(^|\s)\|\s|\s\|$|\|[-:]{3}`)
)

// normaliseRow gives a row's cells our names, and makes lists of those that hold one.
func (f file) normaliseRow(n *doc.Node) {
	typed := map[string]string{}
	for _, cell := range n.Children() {
		column := f.layout.gives[cell.Key]
		if earlier, twice := typed[column]; twice && !strings.HasPrefix(column, ignored) {
			f.FailAt(f.headerOf(n), "both %q and %q give the %s; rename one", earlier, cell.Key, column)
		}
		if f.layout.deepEval && f.layout.unknown(cell.Key) && cell.Blank() {
			column = ignored + column // It writes every field, set or not.
		}
		typed[column], cell.Key = cell.Key, column
		if cell.Is(doc.String) {
			f.readCell(cell)
		}
	}
}

func (f file) readCell(cell *doc.Node) {
	text, inTable, column := strings.TrimSpace(cell.Text), doc.IsTable(f.Path), cell.Key
	isList := slices.Contains(nameLists, column) || slices.Contains(textLists, column)
	switch {
	case cell.Cell != nil && slices.Contains(valueColumns, column):
		cell.Text = cell.CellID()
	case text == "":
		// A table's cell cannot be null. DeepEval leaves the output empty until there is one.
		if inTable && column != "input" && (column != "output" || f.layout.deepEval) {
			cell.Kind, cell.Text = doc.Null, ""
		}
	case !isList:
		mayList := column == "input" && f.inputMayBeMessages() || column == "expected" && (f.expectedMayBeSeveral() || f.layout.has("turns") && !f.layout.has("input"))
		if inTable && mayList && listOfTexts.MatchString(text) {
			cell.UnquoteCell()
		} else if listed := *cell; inTable && column == "input" && text[0] == '[' && listed.UnquoteCell() && isMessages(&listed) {
			*cell = listed
		}
	case text[0] == '[' && (inTable || column != "context" || listOfTexts.MatchString(text)) && cell.UnquoteCell():
	case listOfTexts.MatchString(text) && slices.Contains(nameLists, column):
		f.FailAt(cell, `%s starts as a list but cannot be read as one; write it like ["a", "b"]`, column)
	case listOfTexts.MatchString(text):
		f.WarnAt(cell, `%s starts as a list but cannot be read as one, so it is taken as one text; write it like ["a", "b"]`, column)
	case slices.Contains(nameLists, column):
		f.splitNames(cell, cell.CellID())
	case !strings.Contains(text, "|") || column == "history" || column == "turns":
	case f.layout.source(column) == "retrieval_context" && !barInText.MatchString(text):
		setList(cell, strings.Split(text, "|"))
	case inTable || column == "retrieved_contexts":
		f.WarnOnceAt(cell, `%s has a |, which is taken as text; if it parts several, write them like ["a", "b"]`, column)
	}
}

func (f file) splitNames(cell *doc.Node, text string) {
	if text[0] == '[' && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	names := native.SplitNames(text)
	// Reference contexts may be passages, and a tool's name has no space.
	if cell.Key == "tags" || !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, " ") }) {
		setList(cell, names)
	} else if strings.Contains(cell.Key, "tools") {
		f.FailAt(cell, `%s must be tools' names, or a list like [{"name": "find", "arguments": {"id": 1}}]`, cell.Key)
	} else if len(names) > 1 {
		f.WarnOnceAt(cell, `%s is taken as one item, separators and all; if it has several, write them like ["a", "b"]`, cell.Key)
	}
}

func setList(cell *doc.Node, items []string) {
	cell.Kind, cell.Text, cell.Cell = doc.List, "", nil
	for _, item := range items {
		cell.Kids = append(cell.Kids, doc.Node{Kind: doc.String, Line: cell.Line, Key: cell.Key, Text: item})
	}
}

func (f file) headerOf(row *doc.Node) *doc.Node {
	if doc.IsTable(f.Path) {
		return f.Root
	}
	return row
}
