package check

import (
	"cmp"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/suggest"
)

// misspelt finds a tool of a check that was never called while one of nearly its name was. A ban on it would always pass.
func misspelt(tools, called []string) (fault eval.Score, found bool) {
	others := slices.DeleteFunc(slices.Clone(called), func(name string) bool { return slices.Contains(tools, name) })
	for _, tool := range tools {
		if meant := suggest.Slip(tool, others); meant != "" && !slices.Contains(called, tool) {
			return errored(causeBroken, fmt.Sprintf("the check names %s, and %s was called; correct the spelling", tool, meant)), true
		}
	}
	return fault, false
}

// unlessMisspelt errors a ban that holds, if one of the tools that it names is misspelt.
func unlessMisspelt(score eval.Score, spec eval.CheckSpec, sample *eval.Sample) eval.Score {
	never := spec.MaxTimes != nil && *spec.MaxTimes == 0
	if held := (spec.Negate && score.Status == eval.Failed) || (never && score.Status == eval.Passed); !held {
		return score
	}
	tools := append([]string{spec.Tool, spec.After}, spec.Tools...)
	for _, call := range *cmp.Or(spec.Calls, &[]eval.ExpectedCall{}) {
		tools = append(tools, call.Tool)
	}
	if fault, found := misspelt(slices.Concat(tools, spec.Only), toolNames(sample)); found {
		return fault
	}
	return score
}
