package play

import (
	"fmt"
	"slices"

	"audition/engine/eval"
)

// lostLookup is the first call of a replayed log that got no result, as no imported conversation had it.
type lostLookup struct {
	call *eval.ToolCall
	// turn counts from 1, is 0 for the turn that is being scored, and -1 for any before that one.
	turn, index int
}

func lostLookupIn(sample *eval.Sample) (lostLookup, bool) {
	in := func(calls []eval.ToolCall, turn int) (lostLookup, bool) {
		index := slices.IndexFunc(calls, func(call eval.ToolCall) bool { return call.Error == eval.NotAvailable })
		if index < 0 {
			return lostLookup{}, false
		}
		return lostLookup{&calls[index], turn, index}, true
	}
	for i := range sample.Transcript {
		if lost, found := in(sample.Transcript[i].ToolCalls, i+1); found {
			return lost, true
		}
	}
	for _, earlier := range sample.History {
		if lost, found := in(earlier.Reply().ToolCalls, -1); found {
			return lost, true
		}
	}
	return in(sample.Reply.ToolCalls, 0)
}

// cameAfter reports whether a field is about a call that the model made before it missed the lookup.
func (l lostLookup) cameAfter(field eval.Field) bool {
	if !field.IsWrong() || field.Call == nil || field.Call.Index == nil {
		return false
	}
	return field.Call.Turn < l.turn || field.Call.Turn == l.turn && *field.Call.Index < l.index
}

// excuseLostLookups errors the failures that follow a lookup which the logs lack, since the agent went on without it.
func excuseLostLookups(scores []eval.Score, sample *eval.Sample) {
	if sample.Script == nil || sample.Script.Outcome() == nil {
		return
	}
	lost, found := lostLookupIn(sample)
	for i := range scores {
		score := &scores[i]
		if !found || score.Status != eval.Failed || slices.ContainsFunc(score.Fields, lost.cameAfter) {
			continue
		}
		score.Status, score.Value, score.Cause = eval.Errored, nil, causeLostLookup+" "+lost.call.Name
		score.Reason = fmt.Sprintf("the logs have no result for %s %s, so what followed may not be the agent's fault; add one to the script's tool_results (%s)",
			lost.call.Name, lost.call.ArgumentsText(), score.Reason)
	}
}

// causeLostLookup is followed by the tool's name.
const causeLostLookup = "lookup not in the logs"
