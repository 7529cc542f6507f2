package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// answer is what can be said of a question where part of the evidence may be missing.
// Of two answers, min is their "and", and max their "or".
type answer int

const (
	no answer = iota
	maybe
	yes
)

func (a answer) not() answer { return yes - a }

// resultKey starts the paths of differences in a call's result.
const resultKey = "result"

// matcher holds a call that was made against one that is expected. Every check on calls uses it.
type matcher struct {
	rules metric.Rules
	embed metric.Embedder
	// bans means that a match counts against the target, so a near miss must not pass for none.
	bans bool
	// ignoresFailed means that a call counts only if it has not failed.
	ignoresFailed bool
}

// callPair is how an expected call compares with one that was made.
type callPair struct {
	sameTool bool
	// differences are errored where they could not be decided.
	differences metric.Leaves
}

func isWrong(leaf metric.Leaf) bool { return leaf.Status != eval.Errored }

func (p callPair) matches() answer {
	switch {
	case !p.sameTool || slices.ContainsFunc(p.differences, isWrong):
		return no
	case len(p.differences) > 0:
		return maybe
	}
	return yes
}

// fits reports whether the call is, or may be, the expected one.
func (p callPair) fits() bool { return p.matches() != no }

// undecided is a difference that may or may not be one.
func undecided(path, cause, reason string) metric.Leaf {
	return metric.Leaf{Path: path, Match: metric.Match{Status: eval.Errored, Cause: cause, Reason: reason}}
}

func (m matcher) compare(want eval.ExpectedCall, call *madeCall) (callPair, error) {
	if call.Name != want.Tool {
		return callPair{}, nil
	}
	arguments, err := m.compareArguments(want.Arguments, call)
	if err != nil {
		return callPair{}, err
	}
	result, err := m.compareResult(want.Result, call)
	if err != nil {
		return callPair{}, err
	}
	differences := append(arguments, result...)
	if call.Unconfirmed {
		differences = append(differences, undecided("", causeUnseen, call.unconfirmed()))
	}
	if m.ignoresFailed && call.MayHaveFailed && want.Result == nil {
		differences = append(differences, undecided("", metric.CauseAmbiguous, call.doubtfulResult()))
	}
	return callPair{sameTool: true, differences: differences}, nil
}

func (m matcher) compareArguments(want eval.Object, call *madeCall) (metric.Leaves, error) {
	var differences metric.Leaves
	if !m.bans && call.neverRan() {
		differences = metric.Leaves{{Match: metric.Match{Status: eval.Failed, Cause: causeNotJSON, Reason: neverRan}}}
	}
	if len(want) == 0 {
		return differences, nil
	}
	if len(call.Arguments) == 0 {
		return metric.Leaves{undecided("", causeUnseen, call.Name+" was called, and "+unreportedArguments)}, nil
	}
	given, isObject := call.arguments()
	if m.bans && !isObject {
		return metric.Leaves{undecided("", causeUnseen, call.Name+" was called with arguments that are no JSON object")}, nil
	}
	found, err := m.differences(want, metric.WithDottedKeys(given, want))
	return append(differences, found...), err
}

func (m matcher) compareResult(want json.RawMessage, call *madeCall) (metric.Leaves, error) {
	if want == nil {
		return nil, nil
	}
	if !call.Answered() {
		return metric.Leaves{undecided("", causeUnseen, call.unseenResult())}, nil
	}
	// A refusal has another form than a success, and is no near miss of one.
	if call.failed() && !describesFailure(want) {
		m.bans = false
	}
	return m.differences(map[string]any{resultKey: valueIn(want)}, map[string]any{resultKey: call.outcome()})
}

// differences lets the given values have further keys. Lists must have the same items in the same order.
func (m matcher) differences(want, given map[string]any) (metric.Leaves, error) {
	differences, err := m.rules.Differences(want, given, m.embed)
	if err != nil || !m.bans || len(differences) == 0 {
		return differences, err
	}
	for _, doubt := range m.nearMisses("", want, given) {
		differences = slices.DeleteFunc(differences, func(leaf metric.Leaf) bool { return isWithin(leaf.Path, doubt.Path) })
		differences = append(differences, doubt)
	}
	return differences, nil
}

func isWithin(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// nearMisses finds the values that a ban would let through only because of their form:
// one of another shape, or a list that holds all the banned items, among others or in another order.
func (m matcher) nearMisses(prefix string, want, given map[string]any) (doubts metric.Leaves) {
	for _, key := range metric.SortedKeys(want) {
		path := prefix + key
		banned, got := metric.AsJSON(want[key]), metric.AsJSON(given[key])
		if banned == nil || got == nil {
			continue
		}
		if metric.Shape(banned) != metric.Shape(got) {
			reason := fmt.Sprintf("the check has %s and the call has %s, %s; write it in the call's form",
				metric.Shape(banned), metric.Shape(got), metric.Shown(got))
			doubts = append(doubts, undecided(path, metric.CauseWrongType, reason))
			continue
		}
		switch banned := banned.(type) {
		case map[string]any:
			inner, _ := got.(map[string]any)
			doubts = append(doubts, m.nearMisses(path+".", banned, inner)...)
		case []any:
			if list, _ := got.([]any); m.holdsItems(list, banned) {
				reason := fmt.Sprintf("the call has %s among other items, or in another order; to ban an item in any list, negate a contains check with data_path: tool_calls[*].arguments.%s",
					metric.Shown(banned), path)
				doubts = append(doubts, undecided(path, metric.CauseAmbiguous, reason))
			}
		}
	}
	return doubts
}

// holdsItems reports whether a list has each of the items, and yet is not that list.
func (m matcher) holdsItems(list, items []any) bool {
	fits := func(want, given any) bool {
		differences, err := m.rules.Differences(map[string]any{"item": want}, map[string]any{"item": given}, m.embed)
		return err == nil && len(differences) == 0
	}
	lacks := func(item any) bool {
		return !slices.ContainsFunc(list, func(other any) bool { return fits(item, other) })
	}
	return len(items) > 0 && !slices.ContainsFunc(items, lacks) && !slices.EqualFunc(items, list, fits)
}

// differenceFields describes differences for people.
func differenceFields(differences metric.Leaves) (fields []eval.Field) {
	for _, leaf := range differences {
		field := leaf.Field()
		if leaf.Expected == nil && leaf.Actual == nil {
			field = eval.Field{Path: leaf.Path, Status: string(leaf.Status), Reason: leaf.Reason}
		}
		fields = append(fields, field)
	}
	return fields
}

// doubtScore is the errored score of a verdict that hangs on undecided differences.
func doubtScore(differences metric.Leaves) eval.Score {
	return errored(differences[0].Cause, faults(differenceFields(differences)))
}
