package check

import (
	"fmt"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// toolCalls are those of the reply or, for a check on a whole conversation, of all its replies.
func toolCalls(sample *eval.Sample) []eval.ToolCall {
	if len(sample.Transcript) == 0 {
		return sample.Reply.ToolCalls
	}
	var calls []eval.ToolCall
	for i := range sample.Transcript {
		calls = append(calls, sample.Transcript[i].ToolCalls...)
	}
	return calls
}

func toolNames(sample *eval.Sample) []string {
	names := []string{}
	for _, call := range toolCalls(sample) {
		names = append(names, call.Name)
	}
	return names
}

func calledInstead(names []string) string {
	if len(names) == 0 {
		return "no tool was called"
	}
	return "the calls were " + metric.Shown(names)
}

// madeCall is a tool call with where it was made.
type madeCall struct {
	eval.ToolCall
	// turn counts from 1, and is 0 for a check on one turn. index is the place among that turn's calls.
	turn, index int
	// batch counts from 1, and is the same for calls that the target says were made together.
	// It is 0 for those that came before what the check looks at.
	batch int
	// decoded holds the arguments once they have been read.
	decoded *any
}

// madeCalls lists the calls that a check looks at.
func madeCalls(sample *eval.Sample) (calls []*madeCall) {
	batch := 0
	add := func(turn int, reply *eval.Reply) {
		parallel := map[int]bool{}
		for _, step := range reply.Steps {
			if step.Parallel && step.Call != nil {
				parallel[*step.Call] = true
			}
		}
		for i, call := range reply.ToolCalls {
			if i == 0 || !parallel[i] {
				batch++
			}
			calls = append(calls, &madeCall{ToolCall: call, turn: turn, index: i, batch: batch})
		}
	}
	eachReply(sample, add)
	return withoutHeldCalls(calls)
}

// withoutHeldCalls counts a call that waited for approval once, in the later turn that lists it again.
func withoutHeldCalls(calls []*madeCall) []*madeCall {
	kept := make([]*madeCall, 0, len(calls))
	for i, call := range calls {
		isListedAgain := func(later *madeCall) bool {
			return later.ID == call.ID && later.Name == call.Name && later.turn > call.turn
		}
		if !call.Unconfirmed || call.ID == "" || !slices.ContainsFunc(calls[i+1:], isListedAgain) {
			kept = append(kept, call)
		}
	}
	return kept
}

// earlierCalls lists those that came before: in earlier turns, or in the script's opening messages.
func earlierCalls(sample *eval.Sample) (calls []*madeCall) {
	var earlier []eval.Message
	switch {
	case len(sample.Transcript) == 0:
		earlier = sample.History
	case sample.Script != nil:
		earlier = sample.Script.Messages
	}
	for _, message := range earlier {
		for _, call := range message.Reply().ToolCalls {
			calls = append(calls, &madeCall{ToolCall: call})
		}
	}
	return calls
}

// countedCalls applies only, except and ignore_failed.
func countedCalls(in *checkInput, spec eval.CheckSpec) []*madeCall {
	return slices.DeleteFunc(append(madeCalls(&in.Sample), maybeCalls(&in.Sample, spec)...), func(call *madeCall) bool {
		if !counts(spec, call.Name) {
			return true
		}
		// In a turn that was cut short, a call with no outcome might have failed.
		open := in.env.partial && call.turn == len(in.Transcript) && !call.Answered()
		return spec.IgnoreFailed && (open || call.failed() || call.neverRan())
	})
}

// eachReply visits the replies of a conversation with their turns, or a single reply as turn 0.
func eachReply(sample *eval.Sample, visit func(turn int, reply *eval.Reply)) {
	if len(sample.Transcript) == 0 {
		visit(0, &sample.Reply)
	}
	for i := range sample.Transcript {
		visit(i+1, &sample.Transcript[i].Reply)
	}
}

// maybeCalls lists what may have been calls of the tools that a check names.
func maybeCalls(sample *eval.Sample, spec eval.CheckSpec) (calls []*madeCall) {
	add := func(turn int, reply *eval.Reply) {
		for _, call := range reply.MaybeCalls {
			isExpected := spec.Calls != nil && slices.ContainsFunc(*spec.Calls, func(want eval.ExpectedCall) bool { return want.Tool == call.Name })
			if isExpected || call.Name == spec.Tool || slices.Contains(spec.Only, call.Name) {
				calls = append(calls, &madeCall{ToolCall: call, turn: turn, index: len(reply.ToolCalls)})
			}
		}
	}
	eachReply(sample, add)
	return calls
}

func counts(spec eval.CheckSpec, tool string) bool {
	included := len(spec.Only) == 0 || slices.Contains(spec.Only, tool)
	return included && !slices.Contains(spec.Except, tool)
}

// field is the part of a score that is about this call.
func (c *madeCall) field(status eval.Status, reason string) eval.Field {
	path := fmt.Sprintf("tool_calls[%d]", c.index)
	if c.turn > 0 {
		path = fmt.Sprintf("turns[%d].%s", c.turn-1, path)
	}
	return eval.Field{
		Path: path, Status: string(status), Actual: shownCall(c.Name, arguments(c.Arguments)), Reason: reason,
		Call: &eval.FieldCall{Turn: c.turn, Index: new(c.index)},
	}
}

// label names the call in a reason.
func (c *madeCall) label() string {
	if c.turn == 0 {
		return fmt.Sprintf("%s (call %d)", c.Name, c.index+1)
	}
	return fmt.Sprintf("%s (turn %d, call %d)", c.Name, c.turn, c.index+1)
}

const unreportedArguments = "the target does not report with which arguments"

func shownExpected(want eval.ExpectedCall) string {
	shown := shownCall(want.Tool, orEmpty(want.Arguments))
	if want.Result != nil {
		shown += " → " + metric.Shown(valueIn(want.Result))
	}
	return shown
}

func shownCall(tool string, arguments any) string {
	if object, isObject := arguments.(map[string]any); isObject && len(object) == 0 {
		return tool
	}
	return tool + " " + metric.Shown(arguments)
}

// withoutAddedKeys removes from picked calls the keys that Audition adds, unless the expected value has them too.
func withoutAddedKeys(picked, expected any) any {
	wanted, isList := expected.([]any)
	switch v := picked.(type) {
	case []any:
		calls := make([]any, len(v))
		for i, item := range v {
			if isList && len(wanted) > 0 {
				expected = wanted[min(i, len(wanted)-1)]
			}
			calls[i] = withoutAddedKeys(item, expected)
		}
		return calls
	case map[string]any:
		want, isObject := expected.(map[string]any)
		if _, isCall := v["arguments"]; isCall && isObject && v["type"] == "function" {
			call := maps.Clone(v)
			maps.DeleteFunc(call, func(key string, _ any) bool { return key != "name" && key != "arguments" && want[key] == nil })
			return call
		}
	}
	return picked
}

// ReferenceSpecs lists the checks that a turn's references stand for.
func ReferenceSpecs(turn *eval.Interaction) []eval.CheckSpec {
	if turn.ReferenceToolCalls == nil {
		return nil
	}
	return []eval.CheckSpec{{Type: typeTrajectory, Name: eval.ScoreTools, Match: matchAnyOrder, Calls: turn.ReferenceToolCalls}}
}
