package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/callcause"
	"audition/engine/internal/metric"
	"audition/internal/plain"
)

const typeToolCall = "tool_call"

// toolCallCheck says how often one tool may be called, and after what.
type toolCallCheck struct {
	spec  eval.CheckSpec
	rules metric.Rules
	// least is how many calls it needs.
	least int
}

func prepareToolCall(spec eval.CheckSpec, _ *kind) (scorer, error) {
	c := toolCallCheck{spec: spec, least: leastCalls(spec)}
	if err := c.validate(); err != nil {
		return nil, err
	}
	var err error
	c.rules, err = metric.NewRules(spec.Metrics)
	return c.score, err
}

func leastCalls(spec eval.CheckSpec) int {
	switch {
	case spec.MinTimes != nil:
		return *spec.MinTimes
	case spec.MaxTimes != nil && *spec.MaxTimes == 0:
		return 0
	}
	return 1
}

func (c toolCallCheck) validate() error {
	spec := c.spec
	switch {
	case spec.MaxTimes != nil && *spec.MaxTimes < 0:
		return errors.New("max_times is negative; write 0 or more")
	case c.least < 0:
		return errors.New("min_times is negative; write 0 or more")
	case spec.MaxTimes != nil && spec.Negate:
		return errors.New("max_times cannot be negated; for a tool that must not be called, keep negate and remove max_times")
	case spec.MinTimes != nil && spec.Negate:
		return errors.New("min_times cannot be negated; remove both, and write the most calls allowed as max_times, with min_times: 0")
	case spec.MaxTimes != nil && c.least > *spec.MaxTimes:
		return fmt.Errorf("min_times is above max_times, so nothing could pass; write %d or less", *spec.MaxTimes)
	case c.least == 0 && spec.MaxTimes == nil && spec.After == "":
		return errors.New("with min_times: 0 alone, nothing could fail; add max_times or after")
	case spec.AfterCall != nil && spec.After == "":
		return errors.New("after names no tool; add tool")
	case spec.After == spec.Tool && !spec.Negate:
		return fmt.Errorf("the first call of %s cannot come after itself; name another tool under after", spec.Tool)
	}
	return nil
}

// candidate is a call of the check's tool.
type candidate struct {
	*madeCall
	callPair
	// follows says whether it came after the call that must precede it. If maybe, doubts say why.
	follows answer
	doubts  metric.Leaves
}

func (c candidate) inTurn() answer  { return min(c.matches(), c.follows) }
func (c candidate) tooSoon() answer { return min(c.matches(), c.follows.not()) }

// satisfies says whether it counts towards the calls that are needed.
func (c candidate) satisfies() answer {
	if c.neverRan() {
		return no
	}
	return c.matches()
}

// count is the calls of which something is surely true, and those of which it may be.
type count struct{ sure, unsure []candidate }

func countOf(calls []candidate, question func(candidate) answer) (c count) {
	for _, call := range calls {
		switch question(call) {
		case yes:
			c.sure = append(c.sure, call)
		case maybe:
			c.unsure = append(c.unsure, call)
		}
	}
	return c
}

func (c count) atLeast(n int) answer {
	switch {
	case len(c.sure) >= n:
		return yes
	case len(c.sure)+len(c.unsure) >= n:
		return maybe
	}
	return no
}

func (c count) doubt() eval.Score {
	first := c.unsure[0]
	return doubtScore(slices.Concat(first.differences, first.doubts))
}

func (c toolCallCheck) score(_ context.Context, in *checkInput) (eval.Score, error) {
	calls, err := c.candidates(in)
	if err != nil {
		return eval.Score{}, err
	}
	if c.spec.Negate {
		return c.findForbidden(in, calls), nil
	}
	matching, early := countOf(calls, candidate.matches), countOf(calls, candidate.tooSoon)
	satisfying := countOf(calls, candidate.satisfies)
	tooMany := no
	if c.spec.MaxTimes != nil {
		tooMany = matching.atLeast(*c.spec.MaxTimes + 1)
	}
	switch {
	case tooMany == yes:
		reason := fmt.Sprintf("%s was called %s; expected at most %d", c.spec.Tool, plain.Count(len(matching.sure), "time"), *c.spec.MaxTimes)
		return c.offence(callcause.TooMany, reason, matching.sure[*c.spec.MaxTimes:], metric.Extra, "one too many"), nil
	case early.atLeast(1) == yes:
		return c.tooEarly(early.sure), nil
	case in.env.partial:
		return notSettled(), nil
	case satisfying.atLeast(c.least) == no:
		return c.tooFew(in, calls, len(satisfying.sure)), nil
	case tooMany == maybe:
		return matching.doubt(), nil
	case early.atLeast(1) == maybe:
		return early.doubt(), nil
	case satisfying.atLeast(c.least) == maybe:
		return satisfying.doubt(), nil
	}
	return passed(c.whatWasCalled(len(matching.sure))), nil
}

// findForbidden passes if the call that a negated check forbids was made. With after, only a later call is forbidden.
func (c toolCallCheck) findForbidden(in *checkInput, calls []candidate) eval.Score {
	forbidden := countOf(calls, candidate.inTurn)
	switch {
	case forbidden.atLeast(1) == yes:
		return passed(c.whatWasCalled(len(forbidden.sure)))
	case in.env.partial:
		return notSettled()
	case forbidden.atLeast(1) == maybe:
		return forbidden.doubt()
	case slices.ContainsFunc(calls, candidate.fits):
		return failed(causeNotCalled, c.spec.Tool+" was not called after "+c.spec.After)
	}
	return c.tooFew(in, calls, 0)
}

func (c toolCallCheck) candidates(in *checkInput) ([]candidate, error) {
	spec := c.spec
	m := matcher{rules: c.rules, embed: in.embed, bans: in.env.negated || spec.MaxTimes != nil || spec.After != "", ignoresFailed: spec.IgnoreFailed}
	want := eval.ExpectedCall{Tool: spec.Tool, Arguments: spec.Arguments, Result: spec.Result}
	var before *precondition
	var calls []candidate
	for _, call := range countedCalls(in, spec) {
		if call.Name != spec.Tool {
			continue
		}
		pair, err := m.compare(want, call)
		if err != nil {
			return nil, err
		}
		found := candidate{madeCall: call, callPair: pair, follows: yes}
		if spec.After != "" && pair.fits() {
			if before == nil {
				before = newPrecondition(spec, c.rules, in)
			}
			found.follows, found.doubts, err = before.metBefore(call)
			if err != nil {
				return nil, err
			}
		}
		calls = append(calls, found)
	}
	return calls, nil
}

func (c toolCallCheck) whatWasCalled(times int) string {
	if times == 0 {
		return "no such call of " + c.spec.Tool + " was made"
	}
	reason := c.spec.Tool + " was called"
	if times > 1 {
		reason += " " + plain.Count(times, "time")
	}
	if c.spec.After != "" {
		reason += " after " + c.spec.After
	}
	return reason
}

func (c toolCallCheck) tooEarly(calls []candidate) eval.Score {
	reason := fmt.Sprintf("%s was called before any successful call of %s", c.spec.Tool, c.spec.After)
	if conditions := describePrecondition(c.spec.AfterCall); conditions != "" {
		reason += " with " + conditions
	}
	return c.offence(callcause.TooEarly, reason, calls, statusOutOfOrder, "too early")
}

func (c toolCallCheck) offence(cause, reason string, calls []candidate, status eval.Status, fault string) eval.Score {
	score := failed(cause+" "+c.spec.Tool, reason)
	for _, call := range calls[:min(len(calls), maxFields)] {
		score.Fields = append(score.Fields, call.field(status, fault))
	}
	return score
}

// tooFew says why the calls that are needed were not found.
func (c toolCallCheck) tooFew(in *checkInput, calls []candidate, found int) eval.Score {
	tool, names := c.spec.Tool, toolNames(&in.Sample)
	others := slices.DeleteFunc(slices.Clone(calls), candidate.fits)
	switch {
	case found > 0:
		return failed(causeTooFewCalls, fmt.Sprintf("%s was called %s; expected at least %d", tool, plain.Count(found, "time"), c.least))
	case len(calls) > 0 && !slices.ContainsFunc(calls, func(call candidate) bool { return !call.neverRan() }):
		return failed(causeWrongArguments, tool+" was called, but "+neverRan)
	case len(others) > 0:
		return c.closest(others)
	case len(calls) > 0:
		return failed(causeTooFewCalls, fmt.Sprintf("%s was called %s; expected at least %d", tool, plain.Count(len(calls), "time"), c.least))
	case slices.Contains(names, tool):
		return comparing(failed(causeNotCalled, "every call of "+tool+" failed"), names, tool)
	}
	return comparing(failed(causeNotCalled, tool+" was not called; "+calledInstead(names)), names, tool)
}

// closest describes the call that differs least from the expected one.
func (c toolCallCheck) closest(calls []candidate) eval.Score {
	best := slices.MinFunc(calls, func(a, b candidate) int { return cmp.Compare(len(a.differences), len(b.differences)) })
	fields := differenceFields(best.differences)
	score := failed(causeWrongArguments, c.spec.Tool+" was called with "+whatDiffers(best.differences)+": "+faults(fields))
	// Known marks are stored under the name of the argument, whatever is wrong within it.
	for i := range fields {
		fields[i].Path, _, _ = strings.Cut(fields[i].Path, "[")
		if fields[i].Status != string(eval.Errored) {
			fields[i].Status = string(eval.Failed)
		}
	}
	score.Fields = fields[:min(len(fields), maxFields)]
	return score
}

func whatDiffers(differences metric.Leaves) string {
	if slices.ContainsFunc(differences, func(leaf metric.Leaf) bool { return isWrong(leaf) && !isWithin(leaf.Path, resultKey) }) {
		return "other arguments"
	}
	return "another result"
}
