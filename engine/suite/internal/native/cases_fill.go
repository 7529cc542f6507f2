package native

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/suggest"
)

var (
	// placeholderPattern matches {{column}}, {{column:raw}}, {{column:json}}, and {{{{, which stands for {{.
	placeholderPattern = regexp.MustCompile(`\{\{\{\{|\{\{\s*([^{}]+?)\s*(?::(raw|json)\s*)?\}\}`)
	pythonQuoted       = regexp.MustCompile(`(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`)
	sheetError         = regexp.MustCompile(`^(?:#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!)|NaN)$`)
	withUnit           = regexp.MustCompile(`^-?(?:\p{Sc}\s?[\d.,]+|[\d.,]+[\s\x{a0}]?[\p{Sc}%])$`)
	plainNumber        = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`)

	// judgePlaceholders are those that a judge's template fills for itself.
	judgePlaceholders = []string{"input", "output", "expected", "context"}
	// valueKeys and valueChecks take the value of a cell, where other places take what it shows.
	valueKeys = []string{
		"reference_tool_calls", "reference_metadata", "reference_state", "reference_contexts", "request_payload", "tool_results", "replace_results",
		"tool_calls", "generated_metadata", "arguments", "result", "calls", "after", "threshold", "tolerance", "min_times", "max_times", "env_namespace",
	}
	valueChecks = []string{"number", "date", "document"}
	// neverEmpty are the keys that would pass anything, or say nothing, if an empty cell were all of their text.
	neverEmpty = []string{"user_message", "reference_reply", "value", "pattern", "patterns", "keywords", "criteria", "code_tests", "success"}
)

// textUse is what a text of a script is read as, which decides how a value is put in so that it stays text.
type textUse int

const (
	inScript textUse = iota
	inCheck
	// inValue is what a program compares or is sent, such as an argument. inProse is what people read.
	inValue
	inProse
	inID
	inPattern
	inPython
	inCommandLine
	inJudgeTemplate
)

func (use textUse) of(parent, field *doc.Node) textUse {
	switch key := field.Key; {
	case use > inCheck || parent.Is(doc.List):
		return use
	case key == "checks" || key == "conversation_checks":
		return inCheck
	case use == inScript && key == "interactions":
		return inScript
	case key == "id":
		return inID
	case use == inScript && slices.Contains(valueKeys, key):
		return inValue
	case use == inScript:
		return inProse
	case key == "pattern", key == "patterns", key == "value" && strings.EqualFold(parent.Get("type", "check_type").Flat(), "regex"):
		return inPattern
	case key == "lambda", key == "lambda_str", key == "code_setup", key == "code_tests", key == "data_path" && strings.HasPrefix(field.Text, "lambda"):
		return inPython
	case key == "command" && field.Is(doc.String):
		return inCommandLine
	case key == "template":
		return inJudgeTemplate
	case key == "value" && (parent.Has("data_path") || slices.Contains(valueChecks, strings.ToLower(parent.Get("type", "check_type").Flat()))):
		return inValue
	case slices.Contains(valueKeys, key):
		return inValue
	default:
		return inProse
	}
}

// caseFiller makes copies of a script with a case's values in them.
type caseFiller struct {
	script, table *read.File
	values        *doc.Node
	all           []*doc.Node
	noColumn      bool
}

func (c *caseFiller) fill(n *doc.Node, use textUse) doc.Node {
	filled := *n
	filled.Key, filled.Kids = c.text(n, n.Key, inProse), make([]doc.Node, len(n.Kids))
	for i := range n.Kids {
		filled.Kids[i] = c.fill(&n.Kids[i], use.of(n, &n.Kids[i]))
	}
	if !n.Is(doc.String) {
		return filled
	}
	before := c.script.Failures
	filled.Text = c.text(n, n.Text, use)
	match := placeholderPattern.FindStringSubmatch(n.Text)
	if match == nil || match[0] != n.Text || cellOf(c.values, match[1]) == nil || c.script.Failures > before {
		return filled
	}
	cell := cellOf(c.values, match[1])
	switch {
	case strings.TrimSpace(cell.Flat()) == "" && slices.Contains(neverEmpty, n.Key):
		c.table.FailAt(cell, "%s is empty in this case, and is all of the %s on line %d of the script; fill it in", cell.Key, n.Key, n.Line)
	case use > inID:
	case match[2] == "json" && cell.Is(doc.String):
		text := []byte(c.cellValue(cell))
		value, err := doc.Parse("cell.json", text, nil)
		if err != nil || !json.Valid(text) {
			c.table.FailAt(cell, "%s must be JSON for %s, such as 25.5, true or [\"a\"], not %.40q", cell.Key, n.Text, cell.Text)
			break
		}
		filled.Kind, filled.Text, filled.Kids = value.Kind, value.Text, value.Kids
	case !cell.Is(doc.String) && !cell.Is(doc.Null):
		// A placeholder that stands alone keeps a number a number.
		filled.Kind, filled.Text, filled.Kids = cell.Kind, cell.Text, cell.Kids
	case use == inValue && match[2] != "raw":
		filled.Text = c.cellValue(cell)
	case n.Key == "tags":
		filled.Kind, filled.Text = doc.List, ""
		for _, tag := range SplitNames(cell.Text) {
			filled.Kids = append(filled.Kids, doc.Node{Kind: doc.String, Text: tag})
		}
	}
	return filled
}

// cellValue gives the value of a cell, and reports one that is in doubt.
func (c *caseFiller) cellValue(cell *doc.Node) string {
	if cell.Cell != nil && cell.Cell.Doubt != "" {
		c.table.FailAt(cell, "%s is %q, which %s (if it is text, write {{%[1]s:raw}} in the script)", cell.Key, cell.Text, cell.Cell.Doubt)
	}
	if doc.IsTable(c.table.Path) && cell.Cell == nil && withUnit.MatchString(cell.Text) {
		c.table.WarnOnceAt(cell, "%s is %q, which is taken as text; if a number is meant, write it with no sign for money or per cent", cell.Key, cell.Text)
	}
	if doc.IsTable(c.table.Path) && cell.Cell == nil && read.LocalDate.MatchString(cell.Text) {
		c.table.WarnOnceAt(cell, "%s is %q, which is taken as text; if the bot writes dates like 2026-01-31, write them so, or save the table as .xlsx", cell.Key, cell.Text)
	}
	return cell.CellValue()
}

// SplitNames reads a cell that lists tags, ids or tools.
func SplitNames(text string) []string {
	var names []string
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// text fills in one pass, so that what a value holds is never read as a placeholder.
func (c *caseFiller) text(at *doc.Node, text string, use textUse) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	var out strings.Builder
	done, made := 0, &c.script.FromCases
	for _, span := range placeholderPattern.FindAllStringIndex(text, -1) {
		if made.Bytes > maxFilledBytes {
			break
		}
		value := c.value(at, text, span, use)
		out.WriteString(text[done:span[0]] + value)
		made.Bytes += span[0] - done + len(value)
		done = span[1]
	}
	made.Bytes += len(text) - done
	return out.String() + text[done:]
}

// value is what takes the place of the placeholder at span.
func (c *caseFiller) value(at *doc.Node, text string, span []int, use textUse) string {
	match := placeholderPattern.FindStringSubmatch(text[span[0]:span[1]])
	typed, name, form := match[0], match[1], match[2]
	if name == "" {
		return "{{"
	}
	if use == inJudgeTemplate && slices.Contains(judgePlaceholders, name) {
		return typed
	}
	cell := cellOf(c.values, name)
	if cell == nil {
		c.failMissing(at, typed, name)
		return ""
	}
	value := cell.Flat()
	switch shown := strings.TrimSpace(value); {
	case !doc.IsTable(c.table.Path) || form == "raw":
	case sheetError.MatchString(shown):
		c.table.FailAt(cell, "%s is %q, a spreadsheet's mark for no value; correct it (if it is meant, write {{%[1]s:raw}} in the script)", cell.Key, shown)
	case shown == "":
		c.table.WarnAt(cell, "%s is empty in this case, and is filled in as that; if that is meant, write {{%[1]s:raw}} in the script", cell.Key)
	}
	switch {
	case form == "raw":
	case use == inID:
		return cell.CellID()
	case use == inPattern:
		return regexp.QuoteMeta(value)
	case use == inPython && !slices.ContainsFunc(pythonQuoted.FindAllStringIndex(text, -1), func(q []int) bool { return q[0] < span[0] && span[0] < q[1] }):
		if cell.Cell != nil {
			cell = &doc.Node{Kind: doc.String, Text: c.cellValue(cell)}
		}
		return pythonValue(cell, doc.IsTable(c.table.Path))
	case use == inPython && strings.ContainsAny(value, "'\"\\{}\r\n"):
		c.table.FailAt(cell, "%s would be read as code on line %d of the script; leave out the quotes around %s there, and it is put in as a Python value", cell.Key, at.Line, typed)
	case use == inCommandLine:
		c.script.FailAt(at, "a value could split this command line; write it as a list, such as [python3, check.py, %q]", typed)
	case use == inJudgeTemplate && strings.Contains(value, "{{"):
		c.table.FailAt(cell, "%s holds {{, which the judge's template on line %d of the script would fill again; use criteria there", cell.Key, at.Line)
	case strings.ContainsAny(text[:1], "{[") && json.Valid([]byte(text)):
		if use == inValue && strings.Contains(text, `"`+typed+`"`) {
			value = c.cellValue(cell)
		}
		quoted := JSONText(value) // The placeholder stands within the quotes of JSON that is written as text.
		return string(quoted[1 : len(quoted)-1])
	}
	return value
}

func (c *caseFiller) failMissing(at *doc.Node, typed, name string) {
	if slices.ContainsFunc(c.all, func(values *doc.Node) bool { return cellOf(values, name) != nil }) {
		c.table.FailAt(c.values, "this case has no %s, which line %d of the script uses; add it", name, at.Line)
		return
	}
	c.noColumn = true
	c.script.FailAt(at, "%s is no column of the cases; %s (write {{{{ for the text {{)", typed, suggest.Advice(name, read.Keys(c.values)))
}

// pythonValue writes a value as Python reads it. A table's cells have no type, so one that is a plain number is taken as one.
func pythonValue(n *doc.Node, inTable bool) string {
	var parts []string
	for _, kid := range n.Children() {
		parts = append(parts, pythonValue(kid, false))
		if n.Is(doc.Map) {
			parts[len(parts)-1] = strconv.Quote(kid.Key) + ": " + parts[len(parts)-1]
		}
	}
	switch {
	case n.Is(doc.Null):
		return "None"
	case n.Is(doc.Bool):
		return strings.ToUpper(n.Text[:1]) + strings.ToLower(n.Text[1:])
	case n.Is(doc.List):
		return fmt.Sprintf("[%s]", strings.Join(parts, ", "))
	case n.Is(doc.Map):
		return fmt.Sprintf("{%s}", strings.Join(parts, ", "))
	case n.Is(doc.Number), inTable && plainNumber.MatchString(n.Text):
		return n.Text
	default:
		return strconv.Quote(n.Text)
	}
}
