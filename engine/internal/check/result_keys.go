package check

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// resultKeyPremises has the premises of a failure that hangs on keys which an expected result has and the real ones lack.
// If no result of the run has such a key, it is the check that is wrong. A failure that would stand without the keys has none.
func (o observing) resultKeyPremises(ctx context.Context, sample eval.Sample) []eval.Premise {
	if o.env.negated || o.spec.Negate || !ReadsResults(o.spec) {
		return nil
	}
	keys := unseenKeys{calls: append(earlierCalls(&sample), madeCalls(&sample)...)}
	lenient := keys.outOfSpec(o.spec)
	if len(keys.premises) == 0 {
		return nil
	}
	check, err := build(lenient, o.rules, o.env)
	if err != nil {
		return keys.premises
	}
	scores, err := check.Score(ctx, sample)
	if err == nil && eval.StatusOf(scores) == eval.Failed {
		return nil
	}
	return keys.premises
}

// unseenKeys takes out of expected results the keys that no call's result has, and keeps a premise for each.
type unseenKeys struct {
	calls    []*madeCall
	premises []eval.Premise
}

func (u *unseenKeys) outOfSpec(spec eval.CheckSpec) eval.CheckSpec {
	spec.Result = u.outOfResult(spec.Tool, spec.Result)
	if spec.AfterCall != nil {
		before := *spec.AfterCall
		before.Result = u.outOfResult(spec.After, before.Result)
		spec.AfterCall = &before
	}
	if spec.Calls != nil {
		calls := slices.Clone(*spec.Calls)
		for i, call := range calls {
			calls[i].Result = u.outOfResult(call.Tool, call.Result)
		}
		spec.Calls = &calls
	}
	return spec
}

func (u *unseenKeys) outOfResult(tool string, want json.RawMessage) json.RawMessage {
	if want == nil {
		return nil
	}
	var results []any
	for _, call := range u.calls {
		// A refusal says nothing of the keys of a success, nor a success of those of a refusal.
		if call.Name == tool && call.Answered() && call.failed() == describesFailure(want) {
			results = append(results, call.outcome())
		}
	}
	if len(results) == 0 {
		return want
	}
	value := valueIn(want)
	var unseen []string
	for _, path := range valuePaths("", value) {
		if !slices.ContainsFunc(results, func(result any) bool { return hasPath(result, path) }) {
			unseen = append(unseen, path)
			u.premises = append(u.premises, eval.Premise{Part: eval.ObserveToolCalls, Tool: tool, Key: path, InResult: true})
		}
	}
	if len(unseen) == 0 {
		return want
	}
	rest, anyLeft := withoutPaths("", value, unseen)
	if !anyLeft {
		return nil
	}
	written, _ := json.Marshal(rest) // it was decoded from JSON
	return written
}

// withoutPaths copies a value, but for what it has at some paths, as valuePaths writes them. An object that loses
// all its keys goes too, as it would then expect an empty one, and so does a list that loses an item.
func withoutPaths(path string, value any, paths []string) (rest any, anyLeft bool) {
	if slices.Contains(paths, path) {
		return nil, false
	}
	switch value := metric.AsJSON(value).(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, inner := range value {
			if rest, anyLeft := withoutPaths(strings.TrimPrefix(path+".", ".")+key, inner, paths); anyLeft {
				kept[key] = rest
			}
		}
		return kept, len(kept) > 0 || len(value) == 0
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i], anyLeft = withoutPaths(path, item, paths)
			if !anyLeft {
				return nil, false
			}
		}
		return kept, true
	}
	return value, true
}
