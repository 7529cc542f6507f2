// Package rows reads tables and lists in which each row is an input with its output,
// and the data sets of other tools that have that shape.
package rows

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
	"audition/internal/plain"
)

type file struct {
	native.File
	layout *layout
}

// Format is rows in JSON, JSON Lines, YAML, CSV or a workbook.
var Format = &read.Format{
	IsFile:   func(n *doc.Node) bool { return n.Has(listKeys...) },
	IsEntry:  isRow,
	IsColumn: isRowColumn,
	Scripts:  func(f *read.File, _ read.KeyPolicy) []eval.Script { return Scripts(f, rowList(f.Root)) },
	Recorded: true,
}

// listKeys are where a mapping may keep its rows.
var listKeys = []string{"inputs", "rows", "items", "goldens", "test_cases"}

func rowList(root *doc.Node) *doc.Node {
	for _, key := range listKeys {
		if list := root.Field(key); list != nil {
			return list
		}
	}
	return cmp.Or(fromColumns(root), root)
}

// fromColumns gives the rows of a table that is written column by column, as by pandas' to_json or for Ragas, or else nil.
func fromColumns(root *doc.Node) *doc.Node {
	columns := root.Children()
	if !root.Is(doc.Map) || len(columns) < 2 {
		return nil
	}
	first, hasTexts := columns[0], false
	for _, c := range columns {
		sameRow := func(a, b doc.Node) bool {
			return c.Is(doc.List) || a.Key == b.Key && strings.Trim(a.Key, "0123456789") == ""
		}
		if c.Kind != first.Kind || len(c.Kids) == 0 || !slices.EqualFunc(c.Kids, first.Kids, sameRow) {
			return nil
		}
		hasTexts = hasTexts || column(c.Key) == "input" && (c.Is(doc.Map) || c.Kids[0].Is(doc.String))
	}
	if !hasTexts {
		return nil
	}
	list := &doc.Node{Kind: doc.List, Line: root.Line}
	for i := range first.Kids {
		row := doc.Node{Kind: doc.Map, Line: first.Kids[i].Line}
		for _, c := range columns {
			row.Kids = append(row.Kids, c.Kids[i])
			row.Kids[len(row.Kids)-1].Key = c.Key
		}
		list.Kids = append(list.Kids, row)
	}
	return list
}

// open returns the rows of a list, with their keys under the usual names.
func open(from *read.File, list *doc.Node) (file, []*doc.Node) {
	f := file{File: native.File{File: from}}
	if list.Blank() {
		f.FailAt(list, "there are no rows here, so nothing would be checked; add at least one")
		return f, nil
	}
	before := f.Failures
	f.layout = f.layoutOf(list)
	if f.Failures > before {
		return f, nil
	}
	var rows []*doc.Node
	for _, n := range list.Items() {
		if n.Kind == doc.Map {
			f.normaliseRow(n)
		}
		if f.Mapping(n, rowKeys) {
			rows = append(rows, n)
		}
	}
	// DeepEval writes no list where there were no calls, so only the other rows show whether calls were recorded.
	f.layout.hasCalls = slices.ContainsFunc(rows, func(n *doc.Node) bool { return n.Get("tools_called") != nil })
	return f, rows
}

// rowLabels gives no label at all if one is on another scale, as the others then are too.
func (f file) rowLabels(rows []*doc.Node) []*float64 {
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
		if f.Options.StrictLabels {
			f.FailAt(n, message, plain.Excerpt(n.Flat(), 40), "correct it, or rescale the column")
		} else {
			f.WarnAt(n, message, plain.Excerpt(n.Flat(), 40), "this file's labels are ignored")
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

// Scripts makes a script of each row or conversation, with its outputs as the recorded replies.
func Scripts(from *read.File, list *doc.Node) []eval.Script {
	f, rows := open(from, list)
	f.RowFiles[f.Path] = true
	labels, conversations := f.rowLabels(rows), f.conversations(rows)
	scripts := make([]eval.Script, len(conversations))
	for i, c := range conversations {
		scripts[i] = f.script(c, rows, labels)
	}
	f.warnOfRepeatedIDs(scripts)
	return scripts
}

// transcriptIn returns the messages of a row that is a whole conversation.
func (f file) transcriptIn(n *doc.Node) (messages *doc.Node, whole bool) {
	if !f.layout.has("input") && !f.layout.has("output") {
		return n.Get("turns"), true
	}
	input := n.Get("input")
	if isMessages(input) && input.Kids[0].Is(doc.List) {
		return input, len(input.Kids) > 1
	}
	return input, input.Is(doc.List) && f.inputMayBeMessages() && f.layout.source("expected") != "ideal"
}

func (f file) rowScript(n *doc.Node) eval.Script {
	script := eval.Script{
		ID: strings.TrimSpace(f.Text(n.Get("id"))), Tags: f.Texts(n.Get("tags")), Messages: f.Messages(n.Get("history")),
		Source: eval.Source{Position: f.At(n)},
	}
	input := n.Get("input")
	if messages, whole := f.transcriptIn(n); whole {
		if isMessages(input) && input.Kids[0].Is(doc.List) && !n.Get("output").Blank() {
			f.FailAt(n, "this row has several turns as its input but one output; give each turn a row, with the same conversation_id")
		}
		f.wholeConversation(&script, n, messages)
		return script
	}
	turn := f.turn(n)
	switch {
	case input.Blank() && n.Get("output").Blank() && n.Get("expected") == nil:
		f.FailAt(n, "this row has neither input nor output; fill them in, or remove it if it is a total or a note")
	case input.Is(doc.List) && f.inputMayBeMessages(), isMessages(input):
		script.Messages, turn.UserMessage = f.prompt(input)
	case strings.TrimSpace(input.Flat()) == "" && f.layout.has("input"):
		f.WarnAt(n, "this row has no input, so a target gets an empty message and a judge sees no question")
	}
	script.Interactions = []eval.Interaction{turn}
	return script
}

func (f file) turn(n *doc.Node) eval.Interaction {
	turn := eval.Interaction{
		UserMessage: n.Get("input").Flat(), Contexts: f.rowContexts(n.Get("context")), ReferenceToolCalls: f.expectedCalls(n.Get("expected_tools")),
	}
	f.expect(&turn, n.Get("expected"))
	// Ids are held against ids, and passages against passages.
	ids, references := n.Get("retrieved_context_ids"), n.Get("reference_context_ids", "reference_contexts")
	if passages := n.Get("reference_contexts"); passages != nil && n.Get("retrieved_contexts") != nil && (ids == nil || references == passages) {
		ids, references = nil, passages
	}
	turn.ReferenceContexts = f.ContextIDs(references)
	output := n.Get("output")
	if output == nil && n.Get("tools_called") == nil {
		return turn
	}
	// What was retrieved for the recorded reply says nothing of a target's, so it is not the turn's.
	turn.Recorded = &eval.Reply{Contexts: turn.Contexts}
	if retrieved := f.retrieved(n.Get("retrieved_contexts"), ids); retrieved != nil {
		turn.Recorded.Contexts = retrieved
	}
	f.addCalls(turn.Recorded, n.Get("tools_called"))
	if len(turn.Recorded.ToolCalls) > 0 {
		turn.Recorded.AddText(output.Flat())
	} else {
		turn.Recorded.Text = output.Flat()
	}
	if turn.ReferenceToolCalls != nil && !f.layout.hasCalls {
		turn.Recorded.MarkUnseen(eval.ObserveToolCalls, "no row says which tools were called; add tools_called, with [] for none")
	}
	return turn
}

// rowContexts takes a mapping that is not a document as one context, as lex-eval's is free-form.
func (f file) rowContexts(n *doc.Node) []eval.Context {
	if n.Is(doc.Map) && !n.Has("text", "content", "page_content") && !n.Blank() {
		return []eval.Context{{Text: n.Flat()}}
	}
	if n.Blank() {
		return nil
	}
	return f.Contexts(n)
}

// Read returns a row for each turn, with the turns before it as its history.
func Read(from *read.File) []eval.Row {
	f, nodes := open(from, rowList(from.Root))
	labels := f.rowLabels(nodes)
	var rows []eval.Row
	for _, c := range f.conversations(nodes) {
		var history []eval.Message
		for place, i := range c.rows {
			script := f.reviewable(nodes[i])
			if place == 0 {
				history = script.Messages
			}
			for number, turn := range script.Interactions {
				reply := cmp.Or(turn.Recorded, &eval.Reply{})
				row := f.row(nodes[i], turn, reply)
				row.History = slices.Clip(history)
				if number == len(script.Interactions)-1 { // as in Scripts
					row.Label = labels[i]
				}
				rows, history = append(rows, row), append(history, eval.Message{Role: eval.RoleUser, Content: turn.UserMessage}, reply.Message())
			}
		}
	}
	return rows
}

// reviewable is rowScript for a row that must have both an input and an output.
func (f file) reviewable(n *doc.Node) eval.Script {
	if _, whole := f.transcriptIn(n); whole {
		script := f.rowScript(n)
		if len(script.Interactions) == 0 || script.Interactions[0].Recorded == nil {
			f.FailAt(n, "this conversation has no replies; run it against a target, and take that session")
		}
		return script
	}
	for _, key := range []string{"input", "output"} {
		if n.Get(key) == nil {
			f.Require(n, key, "... to this row")
		}
	}
	script := eval.Script{Messages: f.Messages(n.Get("history")), Interactions: []eval.Interaction{f.turn(n)}}
	if input := n.Get("input"); input.Is(doc.List) && f.inputMayBeMessages() || isMessages(input) {
		script.Messages, script.Interactions[0].UserMessage = f.prompt(input)
	}
	return script
}

func (f file) row(n *doc.Node, turn eval.Interaction, reply *eval.Reply) eval.Row {
	row := eval.Row{
		Input: turn.UserMessage, Output: reply.Text, Expected: turn.ReferenceReply, OutputB: native.OptionalText(n.Get("output_b")),
		SpanID: f.Text(n.Get("span_id")), ExperimentID: f.Text(n.Get("experiment_id")),
	}
	var texts []string
	for _, found := range reply.Contexts {
		texts = append(texts, found.Text)
	}
	row.Context = strings.Join(texts, "\n\n")
	if context := n.Get("context"); context.Is(doc.Map) {
		row.Context = context.Flat()
	}
	if ref := n.Get("ref"); ref.Is(doc.Map) && json.Unmarshal(ref.JSON(), &row.Ref) != nil {
		f.Expected(ref, "a mapping with session, script, target, attempt and turn")
	}
	return row
}
