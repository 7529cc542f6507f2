package protocol_test

import (
	"strings"
	"testing"

	"audition/engine/eval"
)

func withCallsAt(protocol, path string) eval.HTTPSpec {
	return eval.HTTPSpec{Protocol: protocol, Response: eval.ResponseSpec{ToolCalls: path}}
}

func TestAPathThatFindsNothingIsNeverTakenForNoCalls(t *testing.T) {
	for name, c := range map[string]struct{ under, answer string }{
		"rasa":   {"[0].custom.", `[{"text":"Done.","custom":{"tool_calls":["refund"]}}]`},
		"a2a":    {"result.metadata.", `{"result":{"parts":[{"text":"Done."}],"metadata":{"tool_calls":["refund"]}}}`},
		"openai": {"", sse(`{"choices":[{"delta":{"content":"Done."}}]}`, `{"choices":[{"delta":{},"finish_reason":"stop"}],"tool_calls":["refund"]}`)},
	} {
		t.Run(name, func(t *testing.T) {
			if reply := newTalk(t, withCallsAt(name, c.under+"tool_calls"), c.answer).wants("hi", "refund | Done."); len(reply.Unseen)+len(reply.Absent) > 0 {
				t.Error("the right path:", reply.Unseen, reply.Absent)
			}
			if reply := newTalk(t, withCallsAt(name, c.under+"toolcalls"), c.answer).wants("hi", "Done."); !strings.Contains(reply.Absent["response.tool_calls"], "toolcalls") {
				t.Error("a misspelt path:", reply.Absent)
			}
			spec := withCallsAt(name, c.under+"actions")
			if reply := newTalk(t, spec, c.answer).wants("hi", "Done."); reply.Absent["response.tool_calls"] == "" {
				t.Error("another path:", reply.Absent)
			}
			spec.Response.Defaults = eval.Object{"tool_calls": []any{}}
			if reply := newTalk(t, spec, c.answer).wants("hi", "Done."); len(reply.Absent) > 0 {
				t.Error("with a default:", reply.Absent)
			}
		})
	}
}

func TestACallThatIsToldOfAgainCountsOnce(t *testing.T) {
	task := func(state, call string) string {
		return `{"result":{"id":"t","status":{"state":"` + state + `","message":{"parts":[{"text":"Done."}]}},"metadata":{"calls":[` + call + `]}}}`
	}
	const bare, named = `{"name":"refund","args":{}}`, `{"id":"x","name":"refund","args":{}}`
	spec := withCallsAt("a2a", "result.metadata.calls")
	newTalk(t, spec, task("working", bare), task("completed", bare)).wants("hi", "refund{} | Done.")
	newTalk(t, spec, sse(task("working", named), task("completed", named))).wants("hi", "refund{} | Done.")
}

func TestCallsAtAPathAreKeptBesideTheProtocolsOwn(t *testing.T) {
	const own = `{"id":"x","function":{"name":"show","arguments":"{}"}}`
	const answer = `{"choices":[{"message":{"tool_calls":[` + own + `]},"finish_reason":"tool_calls"}],"ran":[{"id":"y","name":"refund"},` + own + `]}`
	if calls := newTalk(t, withCallsAt("openai", "ran"), answer).wants("hi", "refund | &show{}").ToolCalls; len(calls) != 2 {
		t.Error(calls)
	}
}
