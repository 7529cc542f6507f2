package logs

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/effect"
	"audition/engine/internal/message"
	"audition/internal/values"
)

// changes follows a conversation's calls, to tell which results show what an earlier call changed.
// A replay gives those only once its model has made that call, however often it looks before or after.
type changes struct {
	outcomes *Outcomes
	made     []*eval.EarlierCall
	// latest is by a call's tool and arguments.
	latest map[string]answer
}

// answer is a result, with the number of changes that had been made by the end of its call.
type answer struct {
	eval.ToolResult
	changes int
}

// add takes the next call with its result, and gives the change that the result must wait for, or nil.
func (c *changes) add(call *eval.ToolCall, result eval.ToolResult) *eval.EarlierCall {
	if c.outcomes == nil || effect.Thinks(call.Name) {
		return nil
	}
	key, acts := call.Name+values.CanonicalJSON(result.When), c.outcomes.acts(call.Name)
	before, isRepeated := c.latest[key]
	since := c.made[before.changes:]
	result.After = before.After
	switch {
	case isRepeated && before.Error == result.Error && bytes.Equal(before.Result, result.Result), len(since) == 0:
	case isRepeated:
		result.After = cmp.Or(lastAbout(since, result.When), since[len(since)-1])
	case !acts:
		result.After = lastAbout(since, result.When)
	}
	if acts && !message.Failed(call) {
		change := &eval.EarlierCall{Tool: call.Name}
		if string(result.When) != "{}" {
			change.When = result.When
		}
		c.made = append(c.made, change)
	}
	c.latest[key] = answer{result, len(c.made)}
	return result.After
}

// lastAbout finds the last change that has one of these arguments, such as the same order's id, or gives nil.
func lastAbout(made []*eval.EarlierCall, arguments []byte) *eval.EarlierCall {
	asked := message.FieldsOf(gjson.ParseBytes(arguments))
	for _, change := range slices.Backward(made) {
		for name, value := range message.FieldsOf(gjson.ParseBytes(change.When)) {
			if !value.IsBool() && asked[name].Raw == value.Raw {
				return change
			}
		}
	}
	return nil
}

// latestChangeFirst moves the entries that wait for a later change before the others, since the first that fits answers.
func latestChangeFirst(entries []eval.ToolResult) []eval.ToolResult {
	var changes []*eval.EarlierCall
	for _, entry := range entries {
		if entry.After != nil && !slices.Contains(changes, entry.After) {
			changes = append(changes, entry.After)
		}
	}
	slices.SortStableFunc(entries, func(a, b eval.ToolResult) int { return slices.Index(changes, b.After) - slices.Index(changes, a.After) })
	return entries
}
