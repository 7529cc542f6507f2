package rows

import (
	"slices"
	"strings"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/suggest"
)

var rowKeys = []string{
	"input", "output", "expected", "context", "label", "id", "tags", "history", "reference_contexts",
	"output_b", "span_id", "experiment_id", "ref", "label_category", "explanation",
	"conversation_id", "turn", "timestamp", "retrieved_contexts", "retrieved_context_ids", "reference_context_ids", "ideal_context",
	"tools_called", "expected_tools", "turns", "scenario", "expected_outcome", "user_description",
}

// aliases always mean their column. Guesses do so only in a file that has no other name for it; the earlier wins.
var (
	aliases = map[string]string{
		"user_message": "input", "question": "input", "prompt": "input",
		"agent_reply": "output", "response": "output", "actual_output": "output", "output_a": "output",
		"reference_reply": "expected", "reference": "expected", "expected_output": "expected", "ground_truth": "expected",
		"contexts": "context", "label_score": "label",
	}
	guesses = []struct {
		column string
		names  []string
	}{
		{"input", []string{"user_input", "query", "user_query", "user_question", "user_prompt"}},
		{"output", []string{"actual_answer", "actual_response", "generated_answer", "generated_reply", "model_output", "bot_response", "completion", "prediction"}},
		{"expected", []string{
			"ideal", "expected_answer", "expected_response", "expected_reply", "reference_answer", "reference_output",
			"ideal_answer", "correct_answer", "gold_answer", "ground_truths",
		}},
		{"retrieved_contexts", []string{"retrieval_context", "retrieval_contexts", "retrieved_context"}},
		{"expected_tools", []string{"reference_tool_calls", "expected_tool_calls"}},
		{"turn", []string{"turn_number", "turn_no", "turn_index", "turn_id"}},
	}
	// deepEvalColumns are those that only DeepEval writes. Its context is the ideal one.
	deepEvalColumns = []string{"retrieval_context", "tools_called", "expected_tools", "source_file", "additional_metadata", "expected_outcome"}
	deepEvalNotes   = []string{
		"name", "comments", "source_file", "additional_metadata", "custom_column_key_values", "token_cost", "input_token_count", "output_token_count", "persona",
	}
)

// usualName spells a known column as we do, and gives any other name as it was typed.
func usualName(typed string) string {
	for _, name := range []string{read.ColumnName(typed), read.ColumnName(strings.ToLower(typed))} {
		if alias := aliases[name]; alias != "" {
			return alias
		} else if slices.Contains(rowKeys, name) {
			return name
		}
	}
	return read.ColumnName(typed)
}

// column gives the column that a name may stand for.
func column(typed string) string {
	name := usualName(typed)
	for _, guess := range guesses {
		if slices.Contains(guess.names, name) {
			return guess.column
		}
	}
	return name
}

// HasColumn reports whether a row has a column under one of the names that always mean it.
func HasColumn(row *doc.Node, name string) bool {
	return slices.ContainsFunc(row.Kids, func(cell doc.Node) bool { return usualName(cell.Key) == name })
}

func isRow(n *doc.Node) bool {
	return n.Get("turns").Is(doc.List) || n.Has("scenario") && n.Has("expected_outcome", "expectedOutcome") ||
		slices.ContainsFunc(n.Kids, func(cell doc.Node) bool { return column(cell.Key) == "input" || usualName(cell.Key) == "output" })
}

func isRowColumn(name string) bool {
	return slices.Contains([]string{"input", "output", "expected", "context", "label", "turns", "expected_outcome", "conversation_id"}, column(name))
}

// layout says what each of a file's columns gives.
type layout struct {
	// typed are the columns as the file names them, and gives maps each to ours.
	typed []string
	gives map[string]string
	// sources is gives the other way round, worked out when it is first needed, as every row asks.
	sources  map[string]string
	deepEval bool
	// hasCalls means that some row says which tools were called.
	hasCalls bool
}

// source is the name of the column that gives one of ours, spelled in one way, or "".
func (l *layout) source(column string) string {
	if l.sources == nil {
		l.sources = map[string]string{}
		for _, typed := range slices.Backward(l.typed) {
			l.sources[l.gives[typed]] = read.ColumnName(typed)
		}
	}
	return l.sources[column]
}

// give says which of our columns one of the file's is.
func (l *layout) give(typed, column string) {
	l.gives[typed], l.sources = column, nil
}

func (l *layout) has(column string) bool { return l.source(column) != "" }

// guess takes the first of names for a column that nothing gives yet.
func (l *layout) guess(column string, names ...string) {
	for _, name := range names {
		if !l.has(column) {
			l.rename(name, column)
		}
	}
}

func (l *layout) rename(from, to string) {
	for typed, column := range l.gives {
		if column == from {
			l.give(typed, to)
		}
	}
}

// ignored starts the name of a column that is left out with no warning.
const ignored = "x-"

func (f file) layoutOf(list *doc.Node) *layout {
	l := &layout{gives: map[string]string{}}
	for _, row := range list.Items() {
		for i := 0; row.Is(doc.Map) && i < len(row.Kids); i++ {
			if typed := row.Kids[i].Key; l.gives[typed] == "" {
				l.gives[typed] = usualName(typed)
				l.typed = append(l.typed, typed)
				l.deepEval = l.deepEval || slices.Contains(deepEvalColumns, read.ColumnName(typed))
			}
		}
	}
	settled := f.applyChoices(l)
	guess := func(column string, names ...string) {
		if !slices.Contains(settled, column) {
			l.guess(column, names...)
		}
	}
	for _, g := range guesses {
		guess(g.column, g.names...)
	}
	if l.has("expected") && l.has("context") || l.source("expected") == "ground_truth" {
		guess("output", "answer") // as Ragas once named it
	}
	if l.has("conversation_id") {
		guess("timestamp", "created_at", "time")
	}
	if l.has("expected_tools") {
		guess("tools_called", "tool_calls")
	}
	if l.has("turns") && !l.has("input") || l.has("prompt_id") {
		guess("id", "question_id", "prompt_id")
		guess("tags", "category")
	}
	if (l.deepEval || l.has("retrieved_contexts")) && l.source("context") == "context" && !slices.Contains(settled, "context") {
		l.rename("context", "ideal_context")
	}
	for _, note := range deepEvalNotes {
		if l.deepEval {
			l.rename(note, ignored+note)
		}
	}
	f.adviseOnColumns(l, list, settled)
	return l
}

// applyChoices follows --column, and returns the columns that it has settled.
func (f file) applyChoices(l *layout) (settled []string) {
	for _, choice := range f.Options.Columns {
		name, source, _ := strings.Cut(choice, "=")
		chosen := func(typed string) bool { return read.SameColumn(typed, source) }
		name = column(name)
		if source != "" && !slices.ContainsFunc(l.typed, chosen) {
			continue
		}
		l.rename(name, ignored+name)
		for _, typed := range l.typed {
			if chosen(typed) {
				l.give(typed, name)
			}
		}
		settled = append(settled, name)
		f.ColumnsUsed = append(f.ColumnsUsed, choice)
	}
	return settled
}

func (f file) adviseOnColumns(l *layout, list *doc.Node, settled []string) {
	const advice = "no column gives the %s: there are %s. If one of them does, add --column %[1]s=NAME"
	switch {
	case len(l.typed) == 0, l.has("turns") && !l.has("input"), l.has("scenario") && !l.has("input"):
	case !l.has("input") && !l.has("output"):
		f.FailAt(list, advice, "input", read.Listed(l.typed))
	case !l.has("input"):
		f.WarnAt(list, advice+"; until then the rows have no input, so no judge sees the question", "input", read.Listed(l.typed))
	case l.has("answer") && (!l.has("output") || !l.has("expected")):
		f.WarnAt(list, "answer may be the bot's or the right one, so it is ignored; add --column output=answer or --column expected=answer")
	case !l.has("output") && !l.has("expected") && !l.has("expected_tools") && slices.ContainsFunc(l.typed, l.unknown):
		f.WarnAt(list, advice, "expected", read.Listed(l.typed))
	}
	if l.source("output") == "actual_output" && l.source("context") == "context" && !slices.Contains(settled, "context") {
		f.WarnAt(list, "context is graded as what was retrieved; if it is DeepEval's ideal context, add --column ideal_context=context")
	}
}

func (l *layout) unknown(typed string) bool {
	return !slices.Contains(rowKeys, l.gives[typed]) && !strings.HasPrefix(l.gives[typed], ignored)
}

// ChoiceProblem says what is wrong with a --column after all files are read, or gives "".
func ChoiceProblem(choice string, used []string) string {
	name, source, paired := strings.Cut(choice, "=")
	switch {
	case !paired:
		return "write ours first and then the file's, as in --column input=query"
	case !slices.Contains(rowKeys, column(name)):
		return "ours comes first, as in --column input=query; " + suggest.Advice(name, rowKeys)
	case !slices.Contains(used, choice):
		return "no file of rows has a column " + source + "; check its spelling"
	default:
		return ""
	}
}
