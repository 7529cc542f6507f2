package check

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// precondition is the call that a tool_call check names under after, with the calls that could be it.
type precondition struct {
	matcher
	want  eval.ExpectedCall
	same  []string
	calls []*madeCall
}

func newPrecondition(spec eval.CheckSpec, rules metric.Rules, in *checkInput) *precondition {
	p := &precondition{matcher: matcher{rules: rules, embed: in.embed, bans: in.env.negated}, want: eval.ExpectedCall{Tool: spec.After}}
	if more := spec.AfterCall; more != nil {
		p.want.Arguments, p.want.Result, p.same = more.Arguments, more.Result, more.Same
	}
	p.calls = slices.DeleteFunc(append(earlierCalls(&in.Sample), madeCalls(&in.Sample)...), func(call *madeCall) bool {
		return call.Name != spec.After
	})
	return p
}

// metBefore says whether the precondition was met before a call. One that was made together with it does not count.
// Where the answer is maybe, the differences say why.
func (p *precondition) metBefore(later *madeCall) (answer, metric.Leaves, error) {
	met := no
	var doubts metric.Leaves
	for _, earlier := range p.calls {
		if earlier.batch >= later.batch {
			break
		}
		pair, err := p.compareEarlier(earlier, later)
		if err != nil {
			return no, nil, err
		}
		switch pair.matches() {
		case yes:
			return yes, nil, nil
		case maybe:
			met, doubts = maybe, pair.differences
		}
	}
	return met, doubts, nil
}

func (p *precondition) compareEarlier(earlier, later *madeCall) (callPair, error) {
	if earlier.neverRan() || (earlier.failed() && !describesFailure(p.want.Result)) {
		return callPair{}, nil
	}
	pair, err := p.compare(p.want, earlier)
	if err != nil {
		return pair, err
	}
	if !earlier.Answered() && pair.matches() == yes {
		pair.differences = metric.Leaves{undecided("", causeUnseen, earlier.unseenResult()+", or check only the order with tools_in_order")}
	}
	if p.want.Result == nil && earlier.outcome() == false && pair.matches() == yes {
		reason := fmt.Sprintf("%s answered false, which may be a refusal; say what it must answer, as in after: {tool: %[1]s, result: true}", earlier.Name)
		pair.differences = metric.Leaves{undecided("", metric.CauseAmbiguous, reason)}
	}
	if p.want.Result == nil && earlier.MayHaveFailed && pair.matches() == yes {
		pair.differences = metric.Leaves{undecided("", metric.CauseAmbiguous, earlier.doubtfulResult())}
	}
	for _, name := range p.same {
		differences, err := p.compareShared(name, earlier, later)
		if err != nil {
			return pair, err
		}
		pair.differences = append(pair.differences, differences...)
	}
	return pair, nil
}

// compareShared compares an argument of the later call with that of the earlier one, or else with its result.
func (p *precondition) compareShared(name string, earlier, later *madeCall) (metric.Leaves, error) {
	laterArguments, _ := later.arguments()
	used := metric.LookUp(laterArguments, name)
	if used == nil {
		return lacksShared(name, later), nil
	}
	earlierArguments, _ := earlier.arguments()
	known := metric.LookUp(earlierArguments, name)
	if known == nil {
		result, _ := earlier.outcome().(map[string]any)
		known = metric.LookUp(result, name)
	}
	if known == nil {
		return lacksShared(name, earlier), nil
	}
	return p.differences(map[string]any{name: known}, map[string]any{name: used})
}

func lacksShared(name string, call *madeCall) metric.Leaves {
	if len(call.Arguments) == 0 {
		return metric.Leaves{undecided("", causeUnseen, call.Name+" was called, and "+unreportedArguments)}
	}
	given, _ := call.arguments()
	reason := fmt.Sprintf("same names %s, and %s was called with %s; name an argument that both calls have",
		name, call.Name, metric.Shown(metric.SortedKeys(given)))
	return metric.Leaves{undecided("", causeUnseen, reason)}
}

// describePrecondition words what after asks beside the tool's name.
func describePrecondition(more *eval.Precondition) string {
	if more == nil {
		return ""
	}
	var conditions []string
	if len(more.Arguments) > 0 {
		conditions = append(conditions, "the arguments "+metric.Shown(more.Arguments))
	}
	if more.Result != nil {
		conditions = append(conditions, "the result "+metric.Shown(valueIn(more.Result)))
	}
	if len(more.Same) > 0 {
		conditions = append(conditions, "the same "+strings.Join(more.Same, ", "))
	}
	return strings.Join(conditions, " and ")
}
