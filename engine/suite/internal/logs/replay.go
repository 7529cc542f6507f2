package logs

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/message"
	"audition/engine/suite/internal/doc"
	"audition/internal/values"
)

// Keep says what of a recorded conversation goes into its script, beside the user's turns.
type Keep struct {
	Replies, Calls, Results, System bool
	// Outcomes, if set, gives a script the outcome of its conversation, where the log shows that.
	Outcomes *Outcomes
	// RepliesInstead keeps the replies where the log shows no outcome, as nothing would be tested otherwise.
	RepliesInstead bool
	// Simulated has a model play the user, in place of the user's turns.
	Simulated bool
}

// Replay makes a script that any target can play from one with recorded replies.
func Replay(recorded eval.Script, keep Keep) eval.Script {
	script := recorded
	script.Interactions, script.Source = slices.Clone(recorded.Interactions), eval.Source{}
	if !keep.System {
		script.Messages = slices.DeleteFunc(slices.Clone(script.Messages), func(m eval.Message) bool { return m.Role == eval.RoleSystem })
	}
	calls, outcomes := callsOf(&recorded), keep.Outcomes
	if outcomes != nil && ShowsCalls(&recorded) {
		script.ConversationChecks = append(slices.Clip(script.ConversationChecks), outcomes.check(calls))
	} else {
		outcomes, keep.Replies = nil, keep.Replies || keep.RepliesInstead
	}
	for i := range script.Interactions {
		turn := &script.Interactions[i]
		reply := turn.Recorded
		if reply == nil {
			continue
		}
		// A label is about the recorded reply, and a reference that a person wrote is better than the bot's own.
		turn.Recorded, turn.Label = nil, nil
		// Where the log ends on a call, what the model said before it is only a part of its reply.
		if text, _, _ := llm.SplitThinking(reply.Text); keep.Replies && turn.ReferenceReply == nil && text != "" && !message.EndsInCall(reply) {
			turn.ReferenceReply = &text
		}
		if keep.Calls && turn.ReferenceToolCalls == nil {
			turn.ReferenceToolCalls = reply.CallsAsReference()
		}
	}
	if keep.Results && script.ToolResults == nil {
		script.ToolResults = resultsOf(calls, outcomes)
	}
	if keep.Simulated && outcomes != nil {
		script.Interactions, script.Simulate = nil, customerOf(&recorded)
	}
	return script
}

// resultsOf answers each call as it was answered, in the log's order where the same call got different results with no change between them.
func resultsOf(calls []eval.ToolCall, outcomes *Outcomes) map[string][]eval.ToolResult {
	var byTool map[string][]eval.ToolResult
	changes := changes{outcomes: outcomes, latest: map[string]answer{}}
	for _, call := range calls {
		arguments := json.RawMessage(call.ArgumentsText())
		// A call whose arguments are no object is refused before any result is looked for.
		if !call.Answered() || !gjson.ParseBytes(arguments).IsObject() || !fitsInFile(arguments) {
			continue
		}
		if outcomes != nil {
			arguments = outcomes.when(&call)
		}
		entry := eval.ToolResult{When: arguments, Result: call.Result, Error: call.Error}
		if entry.Result != nil && !fitsInFile(entry.Result) {
			entry.Result, _ = json.Marshal(string(call.Result)) // a string always encodes
		}
		entry.After = changes.add(&call, entry)
		if byTool == nil {
			byTool = map[string][]eval.ToolResult{}
		}
		byTool[call.Name] = append(byTool[call.Name], entry)
	}
	for name, entries := range byTool {
		byTool[name] = inAnsweringOrder(entries)
	}
	return byTool
}

// fitsInFile is false for JSON that a script file may not hold, such as an object with a key twice.
func fitsInFile(value json.RawMessage) bool {
	const around = "[[[[[["
	_, err := doc.Parse("value.json", []byte(around+string(value)+"]]]]]]"), nil)
	return err == nil && !longKey.Match(value)
}

// longKey finds a key that may be too long for YAML.
var longKey = regexp.MustCompile(`[{,]\s*"[^"]{300,}"\s*:`)

func inAnsweringOrder(logged []eval.ToolResult) (entries []eval.ToolResult) {
	last := map[string]eval.ToolResult{}
	repeats := map[string]bool{}
	for _, entry := range slices.Backward(logged) {
		when := values.CanonicalJSON(entry.When)
		if when == "{}" {
			entry.When = nil
		}
		if entry.After != nil {
			when += entry.After.Tool + string(entry.After.When)
		}
		final, met := last[when]
		if !met {
			last[when], repeats[when] = entry, true
		} else {
			repeats[when] = repeats[when] && entry.Error == final.Error && bytes.Equal(entry.Result, final.Result)
		}
		if met && repeats[when] {
			continue // The last entry answers every further call.
		}
		entry.Once = met
		entries = append(entries, entry)
	}
	slices.Reverse(entries)
	entries = latestChangeFirst(entries)
	// An entry also fits a call with further arguments, so it must come after that call's own.
	slices.SortStableFunc(entries, func(a, b eval.ToolResult) int {
		return countValues(gjson.ParseBytes(b.When)) - countValues(gjson.ParseBytes(a.When))
	})
	return entries
}

// countValues leaves nulls out, as they also fit an argument that is absent.
func countValues(value gjson.Result) (count int) {
	if value.Type == gjson.JSON {
		value.ForEach(func(_, item gjson.Result) bool {
			if item.Type != gjson.Null {
				count += 1 + countValues(item)
			}
			return true
		})
	}
	return count
}

// ModelCalls is the most calls of a model that one of the recorded turns took.
func ModelCalls(script *eval.Script) (most int) {
	for _, turn := range script.Interactions {
		rounds := turn.Recorded.Message().Rounds(0)
		most = max(most, len(rounds))
		if message.EndsInCall(turn.Recorded) {
			most = max(most, len(rounds)+1)
		}
	}
	return most
}
