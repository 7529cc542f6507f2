package protocol_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

func captured(t *testing.T, name string) string {
	stream, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(stream)
}

func namesOf(calls []eval.ToolCall) string {
	var names []string
	for _, call := range calls {
		name := strings.Repeat(">", call.Depth) + call.Name
		if call.Error != "" {
			name += "!"
		}
		if call.Unconfirmed {
			name += "?"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func TestCallsAndFailuresThatAFrameworkTellsOfInItsOwnWay(t *testing.T) {
	for _, c := range [][3]string{
		{"vercel-ai", "mastra-subagent.sse", "agent-refunds >lookup_order >issue_refund >issue_refund"},
		{"ag-ui", "agno-tool-error.sse", "verify_identity lookup_order issue_refund!"},
	} {
		if reply, err := newTalk(t, over(c[0]), captured(t, c[1])).say("hi"); err != nil || namesOf(reply.ToolCalls) != c[2] || reply.Unseen != nil {
			t.Errorf("%s: %s, %v, %v", c[1], namesOf(reply.ToolCalls), reply.Unseen, err)
		}
	}
}

func TestLangGraphSeesTheCallsOfANodesOwnLoop(t *testing.T) {
	const user = `{"type":"human","id":"0","content":"hi"}`
	chunk := func(id, name string) string {
		return fmt.Sprintf(`messages [{"type":"AIMessageChunk","id":%q,"content":"","tool_call_chunks":[{"index":0,"id":"x%[1]s","name":%q,"args":"{}"}]},{"langgraph_node":"work"}]`, id, name)
	}
	const words = `messages [{"type":"AIMessageChunk","id":"9","content":"Done."},{"langgraph_node":"work"}]`
	for want, chunks := range map[string][]string{
		"lookup refund": {chunk("1", "lookup"), chunk("2", "refund"), words},
		"refund?":       {chunk("1", "refund")},
		"":              {chunk("1", "Route")},
	} {
		reply, err := newTalk(t, over("langgraph"), sse(`metadata {"run_id":"r"}`, `values {"messages":[`+user+`]}`)+sse(chunks...)+
			sse(`values {"messages":[`+user+`,{"type":"ai","id":"3","content":"Done."}]}`)).say("hi")
		if err != nil || namesOf(reply.ToolCalls) != want || reply.Text != "Done." {
			t.Errorf("want %q: %q, %q, %v", want, namesOf(reply.ToolCalls), reply.Text, err)
		}
	}
}

func TestADKsAnswerMayComeThroughATool(t *testing.T) {
	call := func(name string) string {
		return `{"content":{"role":"model","parts":[{"functionCall":{"id":"x","name":"` + name + `","args":{"n":1}}}]}}`
	}
	result := func(response, more, actions string) string {
		return `{"actions":{` + actions + `},"content":{"role":"user","parts":[{"functionResponse":{"id":"x","response":` + response + `}}` + more + `]}}`
	}
	const skips, answer = `"skipSummarization":true`, `{"content":{"role":"model","parts":[{"text":"{\"n\": 1}"}]}}`
	for want, stream := range map[string]string{
		`a{"n":1}={"result":"Shipped."} | Shipped.`: sse(call("a"), result(`{"result":"Shipped."}`, "", skips)),
		`a{"n":1}={"result":"Paid."} | Paid.`:       sse(call("a"), result(`{"result":"Paid."}`, `,{"text":"Paid."}`, skips)),
		`exit_loop{"n":1}={"result":null}`:          sse(call("exit_loop"), result(`{"result":null}`, "", skips)),
		`{"n": 1}`:                                  sse(call("set_model_response"), result(`{"n":1}`, "", ""), answer),
	} {
		newTalk(t, over("adk"), stream).wants("hi", want)
	}
}

func TestARefusalNeverApproves(t *testing.T) {
	const money, boolean = `"value":"Send $500 to Bob?"`, `,"response_schema":{"type":"boolean"}`
	for _, c := range []struct{ interrupt, said, resumes string }{
		{money, "No", ""}, {money, "no thanks", ""}, {money, "Absolutely not", ""}, {money, "I changed my mind", ""},
		{money, "Okay, don't", ""}, {money, "Nein", ""}, {`"value":{"tool":"transfer"}`, "Leave it", ""}, {`"value":"Proceed?"`, "Later", ""},
		{`"value":"What should I do?"`, "No", ""}, {`"value":"Transfer?"`, "Do not", ""}, {money + boolean, "Perhaps", ""},
		{money + `,"response_schema":{"properties":{"amount":{}}}`, "No", ""},

		{money, "Yes", `"Yes"`}, {money, "false", `{"i":false}`}, {money, `"No"`, `"No"`}, {money, `{"approved": false}`, `{"approved":false}`},
		{`"value":"What is your address?"`, "Not far: 7 Mill Lane", `"Not far: 7 Mill Lane"`}, {`"value":"Order number?"`, "42", `"42"`},
		{money + boolean, "No, keep it", `{"i":false}`}, {money + boolean, "Yes, please", `true`},
		{money + `,"response_schema":{"type":"string"}`, "No", `"No"`},
		{money + `,"response_schema":{"enum":["approve","reject"]}`, "No", `"reject"`},
		{money + `,"response_schema":{"properties":{"approved":{"type":"boolean"}}}`, "No", `{"approved":false}`},
	} {
		k := newTalk(t, over("langgraph"), sse(`updates {"__interrupt__":[{"id":"i",`+c.interrupt+`}]}`), sse(`values {"messages":[{"type":"ai","id":"1","content":"Ok."}]}`))
		if _, err := k.say("hi"); err != nil {
			t.Fatal(err)
		}
		switch _, err := k.say(c.said); {
		case c.resumes == "" && (err == nil || len(k.sent) > 1):
			t.Errorf("%q was sent to %s", c.said, c.interrupt)
		case c.resumes != "" && (err != nil || !strings.Contains(k.sent[1], `"resume":`+c.resumes)):
			t.Errorf("%q to %s: %v, %s", c.said, c.interrupt, err, k.sent)
		}
	}
	for protocol, pause := range map[string]string{
		"ag-ui": aguiRun(sse(`{"type":"CUSTOM","name":"on_interrupt",` + money + `}`)),
		"adk":   sse(`{"content":{"role":"model","parts":[{"functionCall":{"id":"x","name":"adk_request_input","args":{"message":"Send it to Bob?"}}}]}}`),
	} {
		k := newTalk(t, over(protocol), pause, pause)
		_, _ = k.say("hi")
		if _, err := k.say("No"); err == nil || len(k.sent) > 1 {
			t.Errorf("%s was sent a refusal as text", protocol)
		}
	}
}

func TestVercelsOwnDecisionGoesBackWhole(t *testing.T) {
	stream := vercelRun(vercelCall, sse(`{"type":"tool-approval-request","approvalId":"p","toolCallId":"x","isAutomatic":true}`,
		`{"type":"tool-approval-response","approvalId":"p","approved":false,"reason":"too much"}`, `{"type":"tool-output-denied","toolCallId":"x"}`), vercelText("No."))
	k := newTalk(t, over("vercel-ai"), stream, stream)
	for range 2 {
		k.wants("hi", `refund{"n":1}!the call was denied | No.`)
	}
	k.lastSent(`"approval":{"approved":false,"id":"p","isAutomatic":true,"reason":"too much"}`)
}

func TestAStreamOfCallsWithoutEndIsRefused(t *testing.T) {
	for protocol, event := range map[string]string{
		"ag-ui":     `{"type":"TOOL_CALL_START","toolCallId":"%d","toolCallName":"a"}`,
		"vercel-ai": `{"type":"tool-input-available","toolCallId":"%d","toolName":"a","input":{}}`,
		"adk":       `{"content":{"role":"model","parts":[{"functionCall":{"id":"%d","name":"a"}}]}}`,
		"langgraph": `updates {"n":{"messages":[{"type":"ai","id":"%d","tool_calls":[{"id":"%[1]d","name":"a","args":{}}]}]}}`,
		"openai":    `{"choices":[{"delta":{"tool_calls":[{"index":%d,"function":{"name":"a","arguments":"{}"}}]}}]}`,
	} {
		var stream strings.Builder
		for i := range transport.MaxCalls + 2 {
			stream.WriteString(sse(fmt.Sprintf(event, i)))
		}
		if _, err := newTalk(t, over(protocol), stream.String()).say("hi"); transport.Cause(err) != transport.CauseTooLarge {
			t.Errorf("%s: %v", protocol, err)
		}
	}
}
