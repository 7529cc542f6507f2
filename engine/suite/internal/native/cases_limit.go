package native

import (
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// Limits on what all the cases of a run may make of their scripts.
const (
	maxFilledValues = 3_000_000
	maxFilledBytes  = doc.MaxBytes
)

// casesFit counts what the cases of a list of scripts will make, before any is made, and reports a count beyond the limits.
func (f File) casesFit(list *doc.Node) bool {
	made, rowsOf := &f.FromCases, map[string]int{}
	atLeast := ""
	for _, script := range list.Items() {
		cases := script.Get("cases")
		if cases == nil {
			continue
		}
		template := templateOf(script)
		rows := len(cases.Items())
		if cases.Is(doc.String) && !f.Remote {
			_, counted := rowsOf[cases.Text]
			if !counted && made.Values > maxFilledValues {
				atLeast = "at least " // reading further files would only take memory
				break
			}
			if !counted {
				rowsOf[cases.Text] = f.CountCases(read.JoinPath(f.Dir(), cases.Text), placeholdersIn(&template))
			}
			rows = rowsOf[cases.Text]
		}
		made.Scripts += rows
		made.Values += rows * template.Count()
	}
	switch {
	case made.Scripts > eval.MaxConversations:
		f.FailAt(list, "the cases make %s%d scripts, and the limit is %d conversations in a run; use fewer rows, or split the suite", atLeast, made.Scripts, eval.MaxConversations)
	case made.Values > maxFilledValues:
		f.FailAt(list, "the cases make %s%d scripts with %d values, and the limit is %d values; use fewer rows, or split the suite", atLeast, made.Scripts, made.Values, maxFilledValues)
	default:
		return true
	}
	return false
}

// templateOf is a script without its cases and its notes.
func templateOf(script *doc.Node) doc.Node {
	template := *script
	template.Kids = slices.DeleteFunc(slices.Clone(script.Kids), func(kid doc.Node) bool { return kid.Key == "cases" || strings.HasPrefix(kid.Key, "x-") })
	return template
}
