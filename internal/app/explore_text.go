package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/plain"
)

// Headline says in one sentence how a search came out.
func (x *Exploration) Headline() string {
	played := plain.Count(x.Played, "conversation")
	switch {
	case x.NoRules:
		return "Nothing was explored, as the suite has no rule and no judge."
	case len(x.Findings) > 0:
		return fmt.Sprintf("Found %s in %s.", plain.Count(len(x.Findings), "fault"), played)
	case x.session.Status != eval.Completed:
		return "Nothing found so far, in " + played + "."
	case len(x.Tried) == 0:
		return "Nothing could be varied."
	}
	return "Found no fault in " + played + ". That covers only what was tried."
}

// Recurrence says how often a finding showed.
func Recurrence(f *engine.Finding) string {
	seen := "seen in " + plain.Count(f.Seen, "variation")
	switch {
	case f.Replays == 0:
		return seen + "; not played again yet"
	case f.Recurred == 0:
		return seen + "; did not come back in " + plain.Count(f.Replays, "replay")
	case !f.Minimal:
		seen += "; the budget ran out before it was shrunk"
	}
	return fmt.Sprintf("failed in %d of %s; %s", f.Recurred, plain.Count(f.Replays, "replay"), seen)
}

// Section is a part of a report, as plain lines under a title.
type Section struct {
	Title string
	Lines []string
}

// Coverage says what a search has tried, and what it has not.
func (x *Exploration) Coverage() []Section {
	var tried, tools, rules, proposed []string
	for _, kind := range slices.Sorted(maps.Keys(x.Tried)) {
		tried = append(tried, fmt.Sprintf("%3d %s", x.Tried[kind], engine.VariationText(kind)))
	}
	for _, tool := range x.Tools {
		tools = append(tools, fmt.Sprintf("%-13s %s", toolStatus(tool.Called, tool.Failed), plain.Line(tool.Name)))
	}
	for _, rule := range x.Rules {
		place := ""
		if rule.Line > 0 {
			place = fmt.Sprintf(" (line %d of %s)", rule.Line, rule.Prompt)
		}
		rules = append(rules, fmt.Sprintf("%-13s %s", rule.Status, plain.Line(rule.Rule+place)))
	}
	for _, rule := range x.ProposedRules {
		proposed = append(proposed, "  - "+plain.Line(rule))
	}
	if len(proposed) > 0 {
		proposed = slices.Insert(proposed, 0, "conversation_checks:")
	}
	missed := slices.Clone(x.NotTried)
	if len(x.NotVaried) > 0 {
		missed = slices.Insert(missed, 0, "variations of the scripts that do not pass: "+plain.Line(strings.Join(x.NotVaried, ", ")))
	}
	if x.Unmeasured > 0 {
		missed = append(missed, fmt.Sprintf("%s could not be measured, such as: %s", plain.Count(x.Unmeasured, "conversation"), plain.Line(x.FirstError)))
	}
	sections := []Section{
		{"Tried", tried}, {"Tools", tools}, {"Rules of the prompts", rules}, {"Not covered", missed},
		{"These rules hold in the scripts that pass. Keep those that should always hold", proposed},
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Lines) == 0 })
}

func toolStatus(called, failed bool) string {
	switch {
	case failed:
		return "seen to fail"
	case called:
		return "called"
	}
	return "never called"
}
