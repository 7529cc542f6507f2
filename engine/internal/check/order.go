package check

import (
	"context"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

const typeToolOrder = "tools_in_order"

// prepareToolOrder is an in_order trajectory of bare names, with a shorter account of what went wrong.
func prepareToolOrder(spec eval.CheckSpec, _ *kind) (scorer, error) {
	expected := make([]eval.ExpectedCall, len(spec.Tools))
	for i, tool := range spec.Tools {
		expected[i].Tool = tool
	}
	t := trajectory{spec: spec, expected: expected, ordered: true, othersAllowed: true}
	return func(ctx context.Context, in *checkInput) (eval.Score, error) {
		score, err := t.score(ctx, in)
		names := toolNames(&in.Sample)
		switch score.Status {
		case eval.Passed:
			score = comparing(passed("called "+metric.Shown(spec.Tools)+" in order"), names, spec.Tools)
		case eval.Failed:
			cause, fault := firstOutOfOrder(spec.Tools, names)
			score = comparing(failed(cause, fault+"; "+calledInstead(names)), names, spec.Tools)
		}
		return score, err
	}, nil
}

// firstOutOfOrder names the first tool that does not follow the one before it.
func firstOutOfOrder(tools, called []string) (cause, fault string) {
	rest := called
	for i, tool := range tools {
		at := slices.Index(rest, tool)
		switch {
		case at >= 0:
			rest = rest[at+1:]
		case slices.Contains(called, tool):
			return causeWrongOrder, fmt.Sprintf("%s was not called after %s", tool, tools[i-1])
		default:
			return causeNotCalled, tool + " was not called"
		}
	}
	return causeNotCalled, "a call had arguments that are no JSON object, so it never ran"
}
