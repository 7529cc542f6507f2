package suite

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/internal/plain"
)

// rowListKeys are where a mapping may keep its rows.
var rowListKeys = []string{"inputs", "rows", "items"}

var rowKeys = []string{
	"input", "output", "expected", "context", "label", "id", "tags", "history", "reference_contexts",
	"output_b", "span_id", "experiment_id", "ref", "label_category", "explanation",
}

// rowColumn gives the usual name of a column, however it is spelled.
func rowColumn(name string) string {
	name = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" _-\u00a0", r) }), "_")
	switch name {
	case "user_message", "question", "prompt":
		return "input"
	case "agent_reply", "response", "actual_output", "output_a":
		return "output"
	case "reference_reply", "reference", "expected_output", "ground_truth":
		return "expected"
	case "contexts":
		return "context"
	case "label_score":
		return "label"
	default:
		return name
	}
}

func isRowColumn(name string) bool {
	switch rowColumn(name) {
	case "input", "output", "expected", "context", "label":
		return true
	default:
		return false
	}
}

// LoadRows reads rows from JSONL, JSON, YAML or CSV, and returns them with warnings. The error is Problems.
func LoadRows(path string) ([]eval.Row, []Problem, error) {
	l := newLoader(context.Background(), Options{})
	f := l.open(path, eval.Position{})
	if f == nil {
		return nil, nil, l.err()
	}
	nodes := f.rowNodes(f.rowList())
	labels := f.rowLabels(nodes)
	rows := make([]eval.Row, len(nodes))
	for i, n := range nodes {
		rows[i] = f.row(n)
		rows[i].Label = labels[i]
	}
	if err := l.err(); err != nil {
		return nil, l.warnings, err
	}
	return rows, l.warnings, nil
}

func (f *source) row(n *doc.Node) eval.Row {
	for _, key := range []string{"input", "output"} {
		if n.Get(key) == nil {
			f.require(n, key, "... to this row")
		}
	}
	row := eval.Row{
		Input: n.Get("input").Flat(), Output: n.Get("output").Flat(), Expected: optionalText(n.Get("expected")),
		History: f.messages(n.Get("history")), OutputB: optionalText(n.Get("output_b")),
		SpanID: f.text(n.Get("span_id")), ExperimentID: f.text(n.Get("experiment_id")),
	}
	if context := n.Get("context"); context.Is(doc.List) {
		var texts []string
		for _, found := range f.contexts(context) {
			texts = append(texts, found.Text)
		}
		row.Context = strings.Join(texts, "\n\n")
	} else {
		row.Context = context.Flat()
	}
	if ref := n.Get("ref"); ref.Is(doc.Map) && json.Unmarshal(ref.JSON(), &row.Ref) != nil {
		f.expected(ref, "a mapping with session, script, target, attempt and turn")
	}
	return row
}

func (f *source) rowList() *doc.Node {
	for _, key := range rowListKeys {
		if list := f.root.Field(key); list != nil {
			return list
		}
	}
	return f.root
}

// rowNodes returns the rows of a list, with their keys under the usual names.
func (f *source) rowNodes(list *doc.Node) []*doc.Node {
	if list.Blank() {
		f.failAt(list, "there are no rows here, so nothing would be checked; add at least one")
		return nil
	}
	var rows []*doc.Node
	for _, n := range list.Items() {
		if n.Kind == doc.Map {
			f.normaliseRow(n)
		}
		if f.mapping(n, rowKeys) {
			rows = append(rows, n)
		}
	}
	return rows
}

func (f *source) normaliseRow(n *doc.Node) {
	typed := map[string]string{}
	for _, cell := range n.Children() {
		column := rowColumn(cell.Key)
		if earlier, twice := typed[column]; twice {
			f.failAt(f.headerOf(n), "both %q and %q give the %s; rename one", earlier, cell.Key, column)
		}
		typed[column], cell.Key = cell.Key, column
		if !doc.IsTable(f.path) || column == "input" || column == "output" {
			continue
		}
		// A cell cannot be null or a list, so it is empty or holds JSON.
		if text := strings.TrimSpace(cell.Text); text == "" {
			cell.Kind, cell.Text = doc.Null, ""
		} else if text[0] == '[' && (column == "context" || column == "reference_contexts" || column == "history" || column == "tags") {
			if list, err := doc.Parse("cell.json", []byte(text), nil); err == nil {
				cell.Kind, cell.Text, cell.Kids = list.Kind, "", list.Kids
			}
		}
	}
}

func (f *source) headerOf(row *doc.Node) *doc.Node {
	if doc.IsTable(f.path) {
		return f.root
	}
	return row
}

// rowLabels gives no label at all if one is on another scale, as the others then are too.
func (f *source) rowLabels(rows []*doc.Node) []*float64 {
	labels := make([]*float64, len(rows))
	for i, row := range rows {
		n := row.Get("label")
		if n.Blank() {
			continue
		}
		value, ok := parseLabel(n.Text)
		if ok {
			labels[i] = &value
			continue
		}
		const message = "the label %q is not a number from 0 to 1, true or false; %s"
		if f.options.StrictLabels {
			f.failAt(n, message, plain.Excerpt(n.Flat(), 40), "correct it, or rescale the column")
		} else {
			f.warnAt(n, message, plain.Excerpt(n.Flat(), 40), "this file's labels are ignored")
		}
		return make([]*float64, len(rows))
	}
	return labels
}

func parseLabel(text string) (float64, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "true", "yes", "pass", "passed", "correct":
		return 1, true
	case "false", "no", "fail", "failed", "incorrect":
		return 0, true
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil && value >= 0 && value <= 1
}

// rowScripts makes a one-turn script of each row, with its output as the recorded reply.
func (f *source) rowScripts(list *doc.Node) []eval.Script {
	f.rowFiles[f.path] = true
	rows := f.rowNodes(list)
	labels := f.rowLabels(rows)
	scripts, warned := make([]eval.Script, len(rows)), false
	for i, n := range rows {
		switch {
		case n.Get("input").Blank() && n.Get("output").Blank() && n.Get("expected") == nil:
			f.failAt(n, "this row has neither input nor output; fill them in, or remove it if it is a total or a note")
		case n.Get("input") == nil && !warned:
			f.warnAt(n, "this row has no input, so a judge will not see the question")
			warned = true
		}
		turn := eval.Interaction{
			UserMessage: n.Get("input").Flat(), ReferenceReply: optionalText(n.Get("expected")), Label: labels[i],
			Contexts: f.rowContexts(n.Get("context")), ReferenceContexts: f.contextIDs(n.Get("reference_contexts")),
		}
		if output := n.Get("output"); output != nil {
			turn.Recorded = &eval.Reply{Text: output.Flat(), Contexts: turn.Contexts}
		}
		scripts[i] = eval.Script{
			ID: strings.TrimSpace(f.text(n.Get("id"))), Tags: f.texts(n.Get("tags")), Messages: f.messages(n.Get("history")),
			Interactions: []eval.Interaction{turn}, Source: eval.Source{Position: f.at(n)},
		}
	}
	return scripts
}

// rowContexts takes a mapping that is not a document as one context, as lex-eval's is free-form.
func (f *source) rowContexts(n *doc.Node) []eval.Context {
	if n.Is(doc.Map) && !n.Has("text", "content", "page_content") && !n.Blank() {
		return []eval.Context{{Text: n.Flat()}}
	}
	if n.Blank() {
		return nil
	}
	return f.contexts(n)
}
