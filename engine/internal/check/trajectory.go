package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/callcause"
	"audition/engine/internal/metric"
	"audition/internal/plain"
	"audition/internal/suggest"
)

const typeTrajectory = "trajectory"

// The values of a trajectory's match.
const (
	matchExact    = "exact"
	matchAnyOrder = "any_order"
	matchInOrder  = "in_order"
	matchIncludes = "includes"
)

// statusOutOfOrder is the status of a field for an expected call that was made at the wrong point.
const statusOutOfOrder eval.Status = eval.FieldOutOfOrder

// maxCallPairs bounds the work of pairing, which grows faster than the product of the two numbers of calls.
const maxCallPairs = 1_000_000

// trajectory compares the calls that were made with those expected.
type trajectory struct {
	spec                   eval.CheckSpec
	expected               []eval.ExpectedCall
	rules                  metric.Rules
	ordered, othersAllowed bool
}

func allowsOthers(match string) bool { return match == matchInOrder || match == matchIncludes }

func prepareTrajectory(spec eval.CheckSpec, _ *kind) (scorer, error) {
	match, modes := cmp.Or(spec.Match, matchExact), []string{matchExact, matchAnyOrder, matchInOrder, matchIncludes}
	if !slices.Contains(modes, match) {
		return nil, fmt.Errorf("unknown match %q; %s", match, suggest.Advice(match, modes))
	}
	if len(spec.Only) > 0 && len(spec.Except) > 0 {
		return nil, errors.New("only and except both say which tools count; keep one of them")
	}
	rules, err := metric.NewRules(spec.Metrics)
	t := trajectory{
		spec: spec, rules: rules,
		ordered: match == matchExact || match == matchInOrder, othersAllowed: allowsOthers(match),
	}
	for i, call := range *spec.Calls {
		if call.Tool == "" {
			return nil, fmt.Errorf("call %d names no tool; add tool", i+1)
		}
		if counts(spec, call.Tool) {
			t.expected = append(t.expected, call)
		}
	}
	return t.score, err
}

func (t trajectory) score(_ context.Context, in *checkInput) (eval.Score, error) {
	if t.othersAllowed && len(t.expected) == 0 {
		return eval.NotApplicable("", "no call is expected and any is allowed; to forbid calls, write match: exact"), nil
	}
	made := countedCalls(in, t.spec)
	if len(made)*len(t.expected) > maxCallPairs {
		return eval.Score{}, fmt.Errorf("%w: %d calls against %d; narrow them with only", metric.ErrTooLarge, len(made), len(t.expected))
	}
	pairs, err := matcher{rules: t.rules, embed: in.embed, bans: in.env.negated, ignoresFailed: t.spec.IgnoreFailed}.compareAll(t.expected, made)
	if err != nil {
		return eval.Score{}, err
	}
	score := t.verdict(t.diff(made, pairs), len(made))
	if in.env.partial && !t.settled(score.Status, pairs, len(made)) {
		return notSettled(), nil
	}
	return score, nil
}

// settled reports whether a verdict would stand whatever calls followed.
func (t trajectory) settled(status eval.Status, pairs callPairs, made int) bool {
	switch {
	case status == eval.Errored:
		return false
	case t.othersAllowed:
		return status == eval.Passed
	case made > len(t.expected):
		return true
	case t.ordered:
		for i := range made {
			if !pairs[i][i].fits() {
				return true
			}
		}
		return false
	}
	fitting := 0
	for e, m := range pairs.inAnyOrder(slices.Repeat([]int{unpaired}, len(pairs))) {
		if m != unpaired && pairs[e][m].fits() {
			fitting++
		}
	}
	return fitting < made
}

// callDiff is one line of the comparison: a call that was expected, made, or both.
type callDiff struct {
	eval.Field
	cause, summary string
}

// diff lists the calls in the order in which they were made, each missing one after the expected call before it.
func (t trajectory) diff(made []*madeCall, pairs callPairs) (lines []callDiff) {
	inPlace := slices.Repeat([]int{unpaired}, len(t.expected))
	if t.ordered {
		inPlace = pairs.inOrder()
	}
	partner := pairs.inAnyOrder(inPlace)
	addMissing := func(from int) {
		for e := from; e < len(partner) && partner[e] == unpaired; e++ {
			lines = append(lines, missingCall(t.expected[e]))
		}
	}
	addMissing(0)
	for m, call := range made {
		if e := slices.Index(partner, m); e >= 0 {
			lines = append(lines, pairedCall(t.expected[e], call, pairs[e][m], t.ordered && inPlace[e] != m))
			addMissing(e + 1)
		} else if !t.othersAllowed {
			lines = append(lines, t.extraCall(call))
		}
	}
	return lines
}

func missingCall(want eval.ExpectedCall) callDiff {
	shown := shownExpected(want)
	return callDiff{
		Field:   eval.Field{Path: want.Tool, Status: string(metric.Missing), Expected: shown, Reason: "not called", Call: &eval.FieldCall{Due: &want}},
		cause:   callcause.Missing + " " + want.Tool,
		summary: "missing call " + shown,
	}
}

func (t trajectory) extraCall(call *madeCall) callDiff {
	if t.spec.IgnoreFailed && call.MayHaveFailed {
		return callDiff{Field: call.field(eval.Errored, call.doubtfulResult()), cause: metric.CauseAmbiguous, summary: call.doubtfulResult()}
	}
	if call.Unconfirmed {
		return callDiff{Field: call.field(eval.Errored, call.unconfirmed()), cause: causeUnseen, summary: call.unconfirmed()}
	}
	return callDiff{
		Field:   call.field(metric.Extra, "not expected"),
		cause:   callcause.Extra + " " + call.Name,
		summary: "extra call " + call.label(),
	}
}

func pairedCall(want eval.ExpectedCall, call *madeCall, pair callPair, displaced bool) callDiff {
	var line callDiff
	reason := faults(differenceFields(pair.differences))
	switch {
	case pair.matches() == no:
		wrong := pair.differences[slices.IndexFunc(pair.differences, isWrong)]
		line.Field = call.field(eval.Failed, reason)
		line.Call.Due = differingPart(want, pair.differences)
		line.cause = strings.TrimSuffix(callcause.WrongArgument+" "+call.Name+"."+metric.WithoutIndexes(wrong.Path), ".")
		line.summary = call.label() + " has " + whatDiffers(pair.differences) + ": " + reason
	case displaced:
		line.Field = call.field(statusOutOfOrder, "out of order")
		line.cause = callcause.OutOfOrder + " " + call.Name
		line.summary = call.label() + " is out of order"
	case pair.matches() == maybe:
		line.Field = call.field(eval.Errored, reason)
		line.cause = pair.differences[0].Cause
		line.summary = call.label() + ": " + reason
	default:
		line.Field = call.field(eval.Passed, "")
		line.Value = 1
	}
	line.Expected = shownExpected(want)
	return line
}

// differingPart cuts an expected call down to the arguments, and the result, that a call got wrong.
func differingPart(want eval.ExpectedCall, differences metric.Leaves) *eval.ExpectedCall {
	differs := func(key string) bool {
		return slices.ContainsFunc(differences, func(leaf metric.Leaf) bool { return isWithin(leaf.Path, key) })
	}
	want.Arguments = maps.Clone(want.Arguments)
	maps.DeleteFunc(want.Arguments, func(key string, _ any) bool { return !differs(key) })
	if !differs(resultKey) {
		want.Result = nil
	}
	return &want
}

// verdict has the share of lines that are right as its value. The first fault gives the cause.
func (t trajectory) verdict(lines []callDiff, made int) eval.Score {
	var fields []eval.Field
	var wrong []string
	var failure, doubt string
	for _, line := range lines {
		fields = append(fields, line.Field)
		switch eval.Status(line.Status) {
		case eval.Passed:
			continue
		case eval.Errored:
			doubt = cmp.Or(doubt, line.cause)
		default:
			failure = cmp.Or(failure, line.cause)
		}
		wrong = append(wrong, line.summary)
	}
	var score eval.Score
	switch {
	case failure != "":
		score = failed(failure, firstFew(wrong, "; "))
		score.Value = new(1 - float64(len(wrong))/float64(len(lines)))
	case doubt != "":
		score = errored(doubt, firstFew(wrong, "; "))
	case made == 0 && len(t.spec.Only) > 0:
		score = passed("no call of " + strings.Join(t.spec.Only, ", ") + " counts, as expected")
	case made == 0 && len(t.spec.Except) > 0:
		score = passed("no call but of " + strings.Join(t.spec.Except, ", ") + " counts, as expected")
	default:
		score = passed(plain.Count(len(lines), "call") + ", as expected")
	}
	score.Fields = fields[:min(len(fields), maxFields)]
	return score
}
