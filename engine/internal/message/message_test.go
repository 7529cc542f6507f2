package message

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/values"
)

// told writes a transcript on one line.
func told(messages []Message) string {
	t := TranscriptOf(messages)
	var words []string
	for _, m := range t.Opening {
		words = append(words, m.Role+": "+m.Content)
	}
	for _, turn := range t.Turns {
		words = append(words, "> "+turn.User)
		for _, step := range turn.Reply.AllSteps() {
			if step.Type == eval.StepText {
				words = append(words, step.Text)
				continue
			}
			call := turn.Reply.ToolCalls[*step.Call]
			outcome := values.CanonicalJSON(call.Result)
			if call.Error != "" {
				outcome = "!" + call.Error
			}
			words = append(words, fmt.Sprintf("%s%s=%s", call.Name, values.CanonicalJSON(call.Arguments), outcome))
		}
		if turn.Reply.Unseen != nil {
			words = append(words, "unseen")
		}
	}
	return strings.Join(words, " | ")
}

func TestEveryDialectOfARequestReadsAlike(t *testing.T) {
	const want = `system: Be kind | > Hi | find{"id":7}={"total":2} | Done`
	for dialect, body := range map[string]string{
		"chat completions": `{"tools":[{"type":"function","function":{"name":"find"}}],"messages":[{"role":"developer","content":[{"type":"text","text":"Be kind"}]},{"role":"user","content":"Hi"},
			{"role":"assistant","content":null,"tool_calls":[{"id":"c","type":"function","function":{"name":"find","arguments":"{\"id\":7}"}}]},
			{"role":"tool","tool_call_id":"c","content":"{\"total\":2}"},{"role":"assistant","content":"Done"}]}`,
		"responses": `{"instructions":"Be kind","tools":[{"type":"function","name":"find"}],"input":[{"role":"user","content":"Hi"},{"type":"reasoning","id":"r"},
			{"type":"function_call","id":"fc","call_id":"c","name":"find","arguments":"{\"id\":7}","status":"completed"},
			{"type":"function_call_output","call_id":"c","output":"{\"total\":2}"},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done"}]}]}`,
		"anthropic": `{"system":[{"type":"text","text":"Be kind"}],"tools":[{"name":"find","input_schema":{}}],"messages":[{"role":"user","content":"Hi"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"c","name":"find","input":{"id":7}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[{"type":"text","text":"{\"total\":2}"}]}]},{"role":"assistant","content":"Done"}]}`,
		"gemini": `{"config":{"system_instruction":"Be kind","tools":[{"function_declarations":[{"name":"find"}]}]},"contents":[{"role":"user","parts":[{"text":"Hi","inline_data":null}]},
			{"role":"model","parts":[{"text":null,"function_call":{"name":"find","args":{"id":7}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"find","response":{"total":2}}}]},{"role":"model","parts":[{"text":"hm","thought":true},{"text":"Done"}]}]}`,
		"bedrock": `{"system":[{"text":"Be kind"}],"toolConfig":{"tools":[{"toolSpec":{"name":"find"}}]},"messages":[{"role":"user","content":[{"text":"Hi"}]},
			{"role":"assistant","content":[{"toolUse":{"toolUseId":"c","name":"find","input":{"id":7}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"c","status":"success","content":[{"json":{"total":2}}]}}]},{"role":"assistant","content":[{"text":"Done"}]}]}`,
		"opentelemetry": `{"tools":[{"name":"find"}],"messages":[{"role":"system","parts":[{"type":"text","content":"Be kind"}]},{"role":"user","parts":[{"type":"text","content":"Hi"}]},
			{"role":"assistant","parts":[{"type":"tool_call","id":"c","name":"find","arguments":{"id":7}}]},
			{"role":"tool","parts":[{"type":"tool_call_response","id":"c","response":{"total":2}}]},{"role":"assistant","parts":[{"type":"text","content":"Done"}]}]}`,
		"langchain": `{"messages":[["system","Be kind"],{"type":"human","data":{"content":"Hi"}},
			{"lc":1,"type":"constructor","id":["langchain_core","messages","AIMessageChunk"],"kwargs":{"content":"","tool_calls":[{"id":"c","name":"find","args":{"id":7}}]}},
			{"role":"find","content":"{\"total\":2}"},{"type":"ai","content":"Done"},{"role":"tool","content":{"type":"function","function":{"name":"find"}}}]}`,
		"vercel": `{"system":"Be kind","tools":["{\"type\":\"function\",\"name\":\"find\"}"],"messages":[{"role":"user","content":[{"type":"text","text":"Hi"}]},
			{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":"find","input":{"id":7}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","toolName":"find","output":{"type":"json","value":{"total":2}}}]},
			{"role":"assistant","content":[{"type":"text","text":"Done"}]}]}`,
	} {
		request, err := ReadRequest(gjson.Parse(body))
		if got := told(request.Messages); err != nil || got != want || request.System() != "Be kind" {
			t.Errorf("%s gives %s, with the error %v", dialect, got, err)
		}
		if len(request.Tools) != 1 || request.Tools[0].Name != "find" {
			t.Errorf("%s offers %v", dialect, request.Tools)
		}
	}
}

func TestResponses(t *testing.T) {
	for body, want := range map[string]string{
		`{"choices":[{"message":{"role":"assistant","content":"Done"}}]}`:                                          "Done",
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"Done"}]}}]}`:                                  "Done",
		`{"output":{"message":{"role":"assistant","content":[{"text":"Done"}]}}}`:                                  "Done",
		`{"generations":[[{"text":"Done","message":{"type":"ai","content":"Done"}}]]}`:                             "Done",
		`{"role":"assistant","content":"{\"name\":\"Ann\",\"args\":{}}"}`:                                          `{"name":"Ann","args":{}}`,
		`{"role":"assistant","content":"[{\"name\":\"pay\",\"arguments\":{}}]","finish_reason":"tool_calls"}`:      "pay{}=",
		`{"role":"assistant","content":"","invalid_tool_calls":[{"name":"pay","args":"{a"}]}`:                      `pay"{a"=`,
		`{"role":"assistant","tool_calls":[{"function":{"name":"final_answer","arguments":{"answer":"Done"}}}]}`:   "Done",
		`{"role":"assistant","content":[{"type":"new_tool_thing"}]}`:                                               "unseen",
		`{"output":[{"type":"web_search_call","id":"w","status":"completed","action":{"query":"q"}}]}`:             `web_search{"query":"q"}="completed"`,
		`{"output":[{"type":"custom_tool_call","call_id":"c","name":"sql","input":"DROP t"}]}`:                     `sql{"input":"DROP t"}=`,
		`{"output":[{"type":"mcp_call","id":"m","name":"pay","arguments":"{}","output":null,"error":"declined"}]}`: "pay{}=!declined",
		`[{"type":"mcp_approval_request","id":"a","name":"pay","arguments":"{}"},{"type":"mcp_approval_response","approval_request_id":"a","approve":true},
		  {"type":"mcp_call","id":"m","approval_request_id":"a","name":"pay","arguments":"{}","output":"paid"}]`: `pay{}="paid"`,
		`{"role":"assistant","content":[{"type":"server_tool_use","id":"s","name":"web_search","input":{}},
		  {"type":"web_search_tool_result","tool_use_id":"s","content":[{"url":"u"}]}]}`: `web_search{}=[{"url":"u"}]`,
	} {
		response, err := ReadResponse(gjson.Parse(body))
		got := told(append([]Message{Said(eval.RoleUser, "Hi")}, response.Messages...))
		if err != nil || got != "> Hi | "+want {
			t.Errorf("%s gives %s, with the error %v", body, got, err)
		}
	}
	for _, document := range []string{`{"role":"admin","name":"Ann"}`, `{"total":2}`, `[{"text":"a","score":1}]`, `"Done"`} {
		if _, err := ReadResponse(gjson.Parse(document)); !errors.Is(err, ErrNoMessages) {
			t.Errorf("%s was taken for a response", document)
		}
	}
}
