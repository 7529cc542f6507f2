package eval

import (
	"encoding/json"
	"testing"
)

func TestChatMessagesKeepTheOrderOfATurn(t *testing.T) {
	var reply Reply
	reply.AddText("Let me check.")
	reply.AddCall(ToolCall{ID: "a", Name: "lookup", Arguments: JSONOrText(`{"id":9100000000000000001}`)}, false)
	reply.AddCall(ToolCall{Name: "stock", Arguments: JSONOrText(`{"id":`)}, true)
	reply.AddCall(ToolCall{ID: "a", Name: "refund"}, false)
	reply.AddText(" ")
	reply.AddText("Done.")
	reply.ToolCalls[0].Result = JSONOrText("a <b>")
	reply.ToolCalls[2].Error = "denied"
	if reply.Text != "Let me check.\n\nDone." {
		t.Errorf("text is %q", reply.Text)
	}
	got, _ := json.Marshal(ChatMessages([]Message{{Role: RoleUser, Content: "Refund"}, reply.Message()}))
	const want = `[{"role":"user","content":"Refund"},` +
		`{"role":"assistant","content":"Let me check.","tool_calls":[` +
		`{"id":"a","type":"function","function":{"name":"lookup","arguments":"{\"id\":9100000000000000001}"}},` +
		`{"id":"call_1_1","type":"function","function":{"name":"stock","arguments":"{\"id\":"}}]},` +
		`{"role":"tool","content":"a \u003cb\u003e","tool_call_id":"a"},` +
		`{"role":"tool","content":"(no result available)","tool_call_id":"call_1_1"},` +
		`{"role":"assistant","content":"","tool_calls":[{"id":"a","type":"function","function":{"name":"refund","arguments":"{}"}}]},` +
		`{"role":"tool","content":"denied","tool_call_id":"a"},` +
		`{"role":"assistant","content":"Done."}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAllStepsShowsEveryCall(t *testing.T) {
	for name, steps := range map[string][]Step{
		"no order given":     nil,
		"a call left out":    {{Type: StepText, Text: "Done."}},
		"a call not in list": {{Type: StepTool, Call: new(3)}},
	} {
		reply := Reply{Text: "Done.", ToolCalls: []ToolCall{{Name: "refund"}}, Steps: steps}
		got, _ := json.Marshal(reply.AllSteps())
		if want := `[{"type":"tool","call":0},{"type":"text","text":"Done."}]`; string(got) != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
