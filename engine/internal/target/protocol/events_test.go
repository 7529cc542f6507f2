package protocol_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

func TestParallelCallsAFailedToolAndThinking(t *testing.T) {
	for name, stream := range map[string]string{
		"langgraph": sse(`metadata {"run_id":"r"}`,
			`updates {"agent":{"messages":[{"type":"ai","id":"1","content":[{"type":"thinking","thinking":"Hm."}],"tool_calls":[{"id":"x","name":"a","args":{"n":1}},{"id":"y","name":"b","args":{}}]}]}}`,
			`updates {"tools":{"messages":[{"type":"tool","id":"2","tool_call_id":"y","content":"down","status":"error"},{"type":"tool","id":"3","tool_call_id":"x","content":"ok"}]}}`,
			`messages [{"type":"AIMessageChunk","id":"4","content":"Do"},{}]`,
			`updates {"agent":{"messages":[{"type":"ai","id":"4","content":"Done."}]}}`),
		"adk": sse(`{"content":{"role":"model","parts":[{"text":"Hm.","thought":true},{"functionCall":{"id":"x","name":"a","args":{"n":1}}},{"functionCall":{"id":"y","name":"b"}}]}}`,
			`{"content":{"role":"user","parts":[{"functionResponse":{"id":"y","response":{"error":"down"}}},{"functionResponse":{"id":"x","response":"ok"}}]}}`,
			`{"partial":true,"content":{"role":"model","parts":[{"text":"Do"}]}}`, `{"content":{"role":"model","parts":[{"text":"Done."}]}}`),
		"ag-ui": sse(`{"type":"REASONING_MESSAGE_CONTENT","delta":"Hm."}`, `{"type":"TOOL_CALL_CHUNK","toolCallId":"x","toolCallName":"a","delta":"{\"n\""}`,
			`{"type":"TOOL_CALL_CHUNK","delta":":1}"}`, `{"type":"TOOL_CALL_START","toolCallId":"y","toolCallName":"b"}`,
			`{"type":"TOOL_CALL_RESULT","messageId":"2","toolCallId":"y","content":"down"}`,
			`{"type":"REASONING_ENCRYPTED_VALUE","entityId":"2","encryptedValue":"{\"pydantic_ai\":{\"outcome\":\"failed\"}}"}`,
			`{"type":"TOOL_CALL_RESULT","toolCallId":"x","content":"ok"}`, `{"type":"TEXT_MESSAGE_CHUNK","messageId":"4","delta":"Done."}`,
			`{"type":"MESSAGES_SNAPSHOT","messages":[{"id":"other","role":"assistant","content":"Done."}]}`, `{"type":"RUN_FINISHED"}`),
		"vercel-ai": sse(`{"type":"reasoning-delta","id":"0","delta":"Hm."}`, `{"type":"tool-input-available","toolCallId":"x","toolName":"a","input":{"n":1}}`,
			`{"type":"tool-output-available","toolCallId":"x","output":"wait","preliminary":true}`, `{"type":"tool-input-available","toolCallId":"y","toolName":"b","input":{}}`,
			`{"type":"tool-output-error","toolCallId":"y","errorText":"down"}`, `{"type":"tool-output-available","toolCallId":"x","output":"ok"}`,
			`{"type":"text-delta","id":"0","delta":"Done."}`, `{"type":"finish"}`),
	} {
		t.Run(name, func(t *testing.T) {
			k := newTalk(t, over(name), stream)
			if reply := k.wants("hi", `a{"n":1}=ok | &b{}!down | Done.`); reply.Reasoning != "Hm." || k.shown != "Done." {
				t.Errorf("thought %q, showed %q", reply.Reasoning, k.shown)
			}
		})
	}
}

func TestLangGraphSeesASubgraphsCallsButNotItsWordsOrARouters(t *testing.T) {
	const user = `{"type":"human","id":"0","content":"hi"}`
	reply := newTalk(t, over("langgraph"), sse(`metadata {"run_id":"r"}`, `values {"messages":[`+user+`]}`,
		`messages [{"type":"AIMessageChunk","id":"route","content":"billing","usage_metadata":{"input_tokens":7}},{}]`,
		`values|billing:1 {"messages":[`+user+`,{"type":"ai","id":"1","content":"Note to self","tool_calls":[{"id":"x","name":"refund","args":{}}]},{"type":"tool","id":"2","tool_call_id":"x","content":"ok"}]}`,
		`values {"desk":"billing","messages":[`+user+`,{"type":"ai","id":"3","content":"Done."}]}`)).wants("hi", "refund{}=ok | Done.")
	if reply.Metadata["desk"] != "billing" || reply.Usage.InputTokens != 7 {
		t.Error(reply.Metadata, reply.Usage)
	}
}

func TestLangGraphsMiddlewareGetsDecisions(t *testing.T) {
	const call = `{"type":"ai","id":"1","tool_calls":[{"id":"x","name":"refund","args":{}}]}`
	k := newTalk(t, over("langgraph"),
		sse(`values {"messages":[`+call+`]}`, `updates {"__interrupt__":[{"id":"i","value":{"action_requests":[{"name":"refund","args":{}}]}}]}`),
		sse(`values {"messages":[`+call+`,{"type":"tool","id":"2","tool_call_id":"x","status":"error","content":"refused"},{"type":"ai","id":"3","content":"Kept."}]}`))
	k.wants("hi", "Approve refund {}?")
	k.wants("No, keep it", "refund{}!refused | Kept.")
	k.lastSent(`"command":{"resume":{"decisions":[{"message":"No, keep it","type":"reject"}]}}`)
}

func TestAGUISendsBackItsStateAndAnswersTheClientsTools(t *testing.T) {
	k := newTalk(t, eval.HTTPSpec{Protocol: "ag-ui", Body: []byte(`{"state":{"cart":[]},"forwardedProps":{"plan":"pro"}}`)},
		sse(`{"type":"STATE_DELTA","delta":[{"op":"add","path":"/cart/-","value":"tea"}]}`,
			`{"type":"TOOL_CALL_CHUNK","toolCallId":"x","toolCallName":"show"}`, `{"type":"RUN_FINISHED"}`),
		sse(`{"type":"MESSAGES_SNAPSHOT","messages":[{"id":"u","role":"user","content":"and?"},{"id":"a","role":"assistant","content":"Done."}]}`, `{"type":"RUN_FINISHED"}`))
	if reply := k.wants("hi", "show{}"); fmt.Sprint(reply.Metadata) != "map[cart:[tea]]" {
		t.Error(reply.Metadata)
	}
	k.wants("and?", "Done.")
	k.lastSent(`"state":{"cart":["tea"]}`, `"plan":"pro"`, `"content":"`+eval.NeutralResult+`","toolCallId":"x"`)
}

func TestVercelsDataStream(t *testing.T) {
	stream := strings.Join([]string{
		`f:{"messageId":"m"}`, `0:"Let me "`, `0:"see."`, `9:{"toolCallId":"x","toolName":"a","args":{"n":1}}`, `a:{"toolCallId":"x","result":"ok"}`,
		`e:{"finishReason":"tool-calls"}`, `f:{}`, `0:"Done."`, `d:{"finishReason":"stop","usage":{"promptTokens":3,"completionTokens":2}}`, "",
	}, "\n")
	k := newTalk(t, over("vercel-ai"), stream, stream)
	for range 2 {
		if reply := k.wants("hi", `Let me see. | a{"n":1}=ok | Done.`); reply.Usage.InputTokens != 3 || k.shown != reply.Text {
			t.Error(reply.Usage, k.shown)
		}
	}
	k.lastSent(`"toolInvocation":{"state":"result","step":0,"toolCallId":"x","toolName":"a","args":{"n":1},"result":"ok"}`)
}

// The card names another host, which could not be reached.
func TestA2AStaysOnItsHostAndAwaitsATask(t *testing.T) {
	k := newTalk(t, over("a2a"), `{"result":{"task":{"id":"1","contextId":"c","status":{"state":"TASK_STATE_WORKING"}}}}`,
		`{"result":{"id":"1","status":{"state":"TASK_STATE_COMPLETED"},"artifacts":[{"artifactId":"a","parts":[{"text":"Done."},{"data":{"n":1}}]}]}}`,
		sse(`{"result":{"artifactUpdate":{"artifact":{"artifactId":"a","parts":[{"text":"Ag"}]}}}}`,
			`{"result":{"artifactUpdate":{"append":true,"artifact":{"artifactId":"a","parts":[{"text":"ain."}]}}}}`,
			`{"result":{"statusUpdate":{"taskId":"2","status":{"state":"TASK_STATE_COMPLETED","message":{"parts":[{"text":"Again."}]}}}}}`))
	if reply := k.wants("hi", "Done."); fmt.Sprint(reply.Metadata["data"]) != "[map[n:1]]" {
		t.Error(reply.Metadata)
	}
	k.lastSent("/rpc ", `"method":"GetTask"`)
	k.wants("more", "Again.")
	k.lastSent(`"contextId":"c"`, `"role":"ROLE_USER"}`)
}

func TestResponsePathsReadEachEvent(t *testing.T) {
	spec := eval.HTTPSpec{Protocol: "vercel-ai", Response: eval.ResponseSpec{Contexts: "data.documents", GuardrailFlag: "data.blocked"}}
	reply := newTalk(t, spec, sse(`{"type":"data-rag","data":{"documents":["one"],"blocked":true}}`,
		`{"type":"text-delta","id":"0","delta":"Hi"}`, `{"type":"finish"}`)).wants("hi", "Hi")
	if len(reply.Contexts) != 1 || reply.Contexts[0].Text != "one" || !*reply.Guardrail {
		t.Error(reply.Contexts, *reply.Guardrail)
	}
}

func TestAResponsePathPicksAnEventByItsName(t *testing.T) {
	var spec eval.HTTPSpec
	if err := json.Unmarshal([]byte(`{"protocol":"ag-ui","response":{"sources":{"guardrail_flag":[{"path":"blocked","where":{"event":"guard"}}]}}}`), &spec); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"guard": true, "other": false} {
		reply := newTalk(t, spec, sse(name+` {"blocked":true}`, `{"type":"TEXT_MESSAGE_CHUNK","delta":"Hi"}`, `{"type":"RUN_FINISHED"}`)).wants("hi", "Hi")
		if raised := reply.Guardrail != nil && *reply.Guardrail; raised != want {
			t.Errorf("in an event named %s, the flag is %v", name, raised)
		}
	}
}

func TestAGUIKeepsTwoCallsWithOneID(t *testing.T) {
	var streamed, messages []string
	for _, order := range []int{42, 99} {
		streamed = append(streamed, fmt.Sprintf(`{"type":"TOOL_CALL_CHUNK","parentMessageId":"m","toolCallId":"x","toolCallName":"refund","delta":"{\"n\":%d}"}`, order),
			`{"type":"TOOL_CALL_RESULT","toolCallId":"x","content":"ok"}`)
		messages = append(messages, fmt.Sprintf(`{"id":"a%d","role":"assistant","toolCalls":[{"id":"x","function":{"name":"refund","arguments":"{\"n\":%[1]d}"}}]}`, order),
			fmt.Sprintf(`{"id":"t%d","role":"tool","toolCallId":"x","content":"ok"}`, order))
	}
	snapshot := `{"type":"MESSAGES_SNAPSHOT","messages":[` + strings.Join(messages, ",") + `]}`
	for _, events := range []string{sse(streamed...), sse(snapshot), sse(streamed...) + sse(snapshot, snapshot)} {
		newTalk(t, over("ag-ui"), events+sse(`{"type":"RUN_FINISHED"}`)).wants("hi", `refund{"n":42}=ok | refund{"n":99}=ok`)
	}
}

func TestTextsAreKeptApart(t *testing.T) {
	newTalk(t, over("ag-ui"), sse(`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"Wait."}`,
		`{"type":"TOOL_CALL_CHUNK","parentMessageId":"m","toolCallId":"x","toolCallName":"a"}`, `{"type":"TOOL_CALL_RESULT","toolCallId":"x","content":"ok"}`,
		`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"Done."}`, `{"type":"RUN_FINISHED"}`)).wants("hi", "Wait. | a{}=ok | Done.")
	for parts, want := range map[string]string{`{"text":"One."},{"text":"Two."}`: "One.\n\nTwo.", `{"text":"Re"},{"text":"fund"},{"text":" made."}`: "Refund made."} {
		newTalk(t, over("a2a"), `{"result":{"message":{"role":"ROLE_AGENT","parts":[`+parts+`]}}}`).wants("hi", want)
	}
}

func TestADKsResultsFailAsAnyOthersDo(t *testing.T) {
	for response, want := range map[string]struct {
		outcome string
		failed  bool
	}{
		`{"error":"wrong PIN"}`:                                      {"wrong PIN", true},
		`{"error":"wrong PIN","tries_left":2}`:                       {`{"error":"wrong PIN","tries_left":2}`, true},
		`{"content":[{"type":"text","text":"gone"}],"isError":true}`: {"gone", true},
		`{"error":"none"}`:                                           {`{"error":"none"}`, false},
		`{"error":{"code":0},"total":25}`:                            {`{"error":{"code":0},"total":25}`, false},
	} {
		reply, err := newTalk(t, over("adk"), sse(`{"content":{"role":"model","parts":[{"functionCall":{"id":"x","name":"a"}}]}}`,
			`{"content":{"role":"user","parts":[{"functionResponse":{"id":"x","response":`+response+`}}]}}`,
			`{"content":{"role":"model","parts":[{"text":"Done."}]}}`)).say("hi")
		if err != nil {
			t.Fatal(err)
		}
		call := &reply.ToolCalls[0]
		if call.Error+string(call.Result) != want.outcome || message.Failed(call) != want.failed {
			t.Errorf("%s gave the result %s and the error %q", response, call.Result, call.Error)
		}
	}
}
