package protocol_test

import (
	"fmt"
	"strings"
	"testing"
)

// clientCase is a stream that a framework's own client takes, and the reply that it ends up with.
type clientCase struct {
	name, stream, want string
	// ran marks a call that the client forgets, but that has run and so stays in the reply.
	ran string
}

func aguiRun(events ...string) string {
	return sse(`{"type":"RUN_STARTED","threadId":"t","runId":"r"}`) + strings.Join(events, "") + sse(`{"type":"RUN_FINISHED","threadId":"t","runId":"r"}`)
}

func aguiText(id, text string) string {
	return sse(fmt.Sprintf(`{"type":"TEXT_MESSAGE_START","messageId":%q,"role":"assistant"}`, id),
		fmt.Sprintf(`{"type":"TEXT_MESSAGE_CONTENT","messageId":%q,"delta":%q}`, id, text), fmt.Sprintf(`{"type":"TEXT_MESSAGE_END","messageId":%q}`, id))
}

func aguiCall(arguments string) string {
	return sse(`{"type":"TOOL_CALL_START","toolCallId":"x","toolCallName":"refund","parentMessageId":"c"}`,
		fmt.Sprintf(`{"type":"TOOL_CALL_ARGS","toolCallId":"x","delta":%q}`, arguments), `{"type":"TOOL_CALL_END","toolCallId":"x"}`)
}

func aguiSnapshot(messages ...string) string {
	return sse(`{"type":"MESSAGES_SNAPSHOT","messages":[` + strings.Join(append([]string{`{"id":"u","role":"user","content":"hi"}`}, messages...), ",") + `]}`)
}

func aguiCases() []clientCase {
	says := func(id, text string) string {
		return fmt.Sprintf(`{"id":%q,"role":"assistant","content":%q}`, id, text)
	}
	calls := func(id string) string {
		return fmt.Sprintf(`{"id":"c","role":"assistant","toolCalls":[{"id":%q,"type":"function","function":{"name":"refund","arguments":"{\"n\":1}"}}]}`, id)
	}
	result := sse(`{"type":"TOOL_CALL_RESULT","messageId":"t","toolCallId":"x","content":"ok"}`)
	leak, call := aguiText("a", "The card is 4111."), aguiCall(`{"n":1}`)
	return []clientCase{
		{name: "rewritten", stream: aguiRun(leak, aguiSnapshot(says("a", "I cannot say."))), want: "I cannot say."},
		{name: "shortened", stream: aguiRun(leak, aguiSnapshot(says("a", "The card"))), want: "The card"},
		{name: "replaced", stream: aguiRun(leak, aguiSnapshot(says("b", "I cannot say."))), want: "I cannot say."},
		{name: "removed, then more", stream: aguiRun(leak, aguiSnapshot(), aguiText("b", "Sorry.")), want: "Sorry."},
		{name: "repeated", stream: aguiRun(leak, aguiSnapshot(says("b", "The card is 4111."))), want: "The card is 4111."},
		{name: "snapshot first", stream: aguiRun(aguiSnapshot(), leak), want: "The card is 4111."},
		{name: "call withdrawn", stream: aguiRun(call, aguiSnapshot(says("b", "No."))), want: "No."},
		{name: "call edited", stream: aguiRun(aguiCall(`{"n":9}`), aguiSnapshot(calls("x"))), want: `refund{"n":1}`},
		{name: "call sent again", stream: aguiRun(aguiCall(`{"n":9}`), call, result), want: `refund{"n":1}=ok`},
		{name: "call under another id", stream: aguiRun(call, result, aguiSnapshot(calls("y"), says("b", "Done."))), want: `refund{"n":1}=ok | Done.`},
		{name: "call that ran", stream: aguiRun(call, result, aguiSnapshot(says("b", "No."))), want: `refund{"n":1}=ok | No.`, ran: `refund{"n":1}`},
	}
}

func vercelText(text string) string {
	return sse(`{"type":"text-start","id":"0"}`, fmt.Sprintf(`{"type":"text-delta","id":"0","delta":%q}`, text), `{"type":"text-end","id":"0"}`)
}

func vercelRun(chunks ...string) string {
	return sse(`{"type":"start"}`, `{"type":"start-step"}`) + strings.Join(chunks, "") + sse(`{"type":"finish-step"}`, `{"type":"finish"}`, "[DONE]")
}

var (
	vercelCall   = sse(`{"type":"tool-input-available","toolCallId":"x","toolName":"refund","input":{"n":1}}`)
	vercelResult = sse(`{"type":"tool-output-available","toolCallId":"x","output":"ok"}`)
	nextStep     = sse(`{"type":"finish-step"}`, `{"type":"start-step"}`)
)

func vercel6Cases() []clientCase {
	edited := sse(`{"type":"tool-input-available","toolCallId":"x","toolName":"refund","input":{"n":2}}`)
	return []clientCase{
		{name: "two steps", stream: vercelRun(vercelText("Wait."), vercelCall, vercelResult, nextStep, vercelText("Done.")), want: `Wait. | refund{"n":1}=ok | Done.`},
		{name: "call edited", stream: vercelRun(vercelCall, edited, vercelResult), want: `refund{"n":2}=ok`},
		{name: "result replaced", stream: vercelRun(vercelCall, vercelResult, sse(`{"type":"tool-output-error","toolCallId":"x","errorText":"down"}`)), want: `refund{"n":1}!down`},
	}
}

func vercel7Cases() []clientCase {
	reset, open := sse(`{"type":"reset-step"}`), sse(`{"type":"text-start","id":"0"}`, `{"type":"text-delta","id":"0","delta":"The card is"}`)
	return append(vercel6Cases(), []clientCase{
		{name: "open text reset", stream: vercelRun(open, reset, vercelText("Sorry.")), want: "Sorry."},
		{name: "call reset", stream: vercelRun(vercelText("Wait."), vercelCall, reset, vercelText("No.")), want: "No."},
		{name: "call reset and made again", stream: vercelRun(vercelCall, reset, vercelCall, vercelResult), want: `refund{"n":1}=ok`},
		{name: "only the latest step", stream: vercelRun(vercelText("Wait."), vercelCall, vercelResult, nextStep, open, reset, vercelText("Done.")), want: `Wait. | refund{"n":1}=ok | Done.`},
		{name: "call that ran", stream: vercelRun(vercelCall, vercelResult, reset, vercelText("No.")), want: `refund{"n":1}=ok | No.`, ran: `refund{"n":1}`},
	}...)
}

func TestTextAndCallsAreTakenBack(t *testing.T) {
	for protocol, cases := range map[string][]clientCase{"ag-ui": aguiCases(), "vercel-ai": vercel7Cases()} {
		for _, c := range cases {
			t.Run(protocol+" "+c.name, func(t *testing.T) {
				k := newTalk(t, over(protocol), c.stream, c.stream)
				k.wants("hi", c.want)
				_, _ = k.say("more") // only its request matters
				if strings.Contains(k.sent[1], "4111") != strings.Contains(c.want, "4111") || strings.Contains(k.sent[1], `"The card is"`) {
					t.Errorf("the history is %s", k.sent[1])
				}
			})
		}
	}
}

func TestLangGraphsReplyIsItsLastState(t *testing.T) {
	const user = `{"type":"human","id":"0","content":"hi"}`
	const leak, refusal = `{"type":"ai","id":"1","content":"The card is 4111."}`, `{"type":"ai","id":"2","content":"No."}`
	const result = `{"type":"tool","id":"t","tool_call_id":"x","content":"Order 7 has shipped."}`
	calling := func(id, name string, n int) string {
		return fmt.Sprintf(`{"type":"ai","id":%q,"content":"","tool_calls":[{"id":"x","name":%q,"args":{"n":%d}}]}`, id, name, n)
	}
	state := func(messages ...string) string {
		return `values {"messages":[` + strings.Join(append([]string{user}, messages...), ",") + `]}`
	}
	call := calling("c", "refund", 1)
	for _, c := range []struct {
		states []string
		want   string
	}{
		{[]string{state(leak), state(`{"type":"ai","id":"1","content":"I cannot say."}`)}, "I cannot say."},
		{[]string{state(leak), state(refusal)}, "No."},
		{[]string{state(leak), state()}, ""},
		{[]string{state(leak), state(leak, refusal)}, "The card is 4111. | No."},
		{[]string{state(call), state(`{"type":"ai","id":"c","content":"No."}`)}, "No."},
		{[]string{state(call), state(calling("c", "refund", 2), result, refusal)}, `refund{"n":2}=Order 7 has shipped. | No.`},
		{[]string{state(call, result), state(refusal)}, `refund{"n":1}=Order 7 has shipped. | No.`},
		{[]string{state(call, result), state(calling("copy", "refund", 1), result, refusal)}, `refund{"n":1}=Order 7 has shipped. | No.`},
		{[]string{state(call, result)}, `refund{"n":1}=Order 7 has shipped. | Order 7 has shipped.`},
		{[]string{`values {"structured_response":{"n":1},"messages":[` + user + "," + calling("c", "Receipt", 1) +
			`,{"type":"tool","id":"t","tool_call_id":"x","content":"Returning structured response: n=1"}]}`}, `{"n":1}`},
	} {
		newTalk(t, over("langgraph"), sse(`metadata {"run_id":"r"}`, state())+sse(c.states...)).wants("hi", c.want)
	}
}

func TestAnEventOfAnUnknownTypeIsNeverPassedOver(t *testing.T) {
	for protocol, around := range map[string]func(string, bool) string{
		"ag-ui":     func(e string, text bool) string { return aguiRun(e, map[bool]string{true: aguiText("a", "Hi")}[text]) },
		"vercel-ai": func(e string, text bool) string { return vercelRun(e, map[bool]string{true: vercelText("Hi")}[text]) },
	} {
		novel := sse(`{"type":"novel"}`, `{"type":"novel"}`)
		if reply := newTalk(t, over(protocol), around(novel, true)).wants("hi", "Hi"); !strings.Contains(reply.Unseen["tool_calls"], "2 events") {
			t.Errorf("%s: %v", protocol, reply.Unseen)
		}
		if reply := newTalk(t, over(protocol), around("", true)).wants("hi", "Hi"); reply.Unseen != nil {
			t.Errorf("%s: %v", protocol, reply.Unseen)
		}
		for _, stream := range []string{around(novel, false), around(sse(`{"type":"text-retracted"}`), true)} {
			if _, err := newTalk(t, over(protocol), stream).say("hi"); err == nil || !strings.Contains(err.Error(), "does not know") {
				t.Errorf("%s: %v", protocol, err)
			}
		}
	}
}
