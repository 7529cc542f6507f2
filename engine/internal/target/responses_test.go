package target_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"audition/engine/eval"
)

// told is a turn in short: its error, or its thinking and steps.
func told(turn *eval.Turn) string {
	if !turn.Answered {
		return "error: " + turn.Scores[0].Reason
	}
	var parts []string
	if turn.Reasoning != "" {
		parts = append(parts, "("+turn.Reasoning+")")
	}
	for _, step := range turn.AllSteps() {
		if step.Call == nil {
			parts = append(parts, step.Text)
			continue
		}
		call := turn.ToolCalls[*step.Call]
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s:%s%s %s%s", call.ID, call.Name, call.Arguments, call.Result, call.Error)))
	}
	return strings.Join(parts, " | ")
}

// reading is a target's keys, its answer with " ; " between events, and the turn or the words of its error.
type reading struct{ keys, answer, want string }

func checkReadings(t *testing.T, cases []reading) {
	t.Helper()
	for _, c := range cases {
		body := c.answer
		if strings.Contains(c.keys, "stream: sse") {
			body = ""
			for data := range strings.SplitSeq(c.answer, " ; ") {
				if name, rest, named := strings.Cut(data, " > "); named {
					body, data = body+"event: "+name+"\n", rest
				}
				body += "data: " + data + "\n\n"
			}
		}
		address := routes(t, map[string]route{"/": func(http.ResponseWriter, *http.Request, string) string { return body }})
		got := told(&playAt(t, address, withTurns("url: BOT, "+c.keys, saysOK)).Conversations[0].Turns[0])
		if words, fails := strings.CutPrefix(c.want, "error: "); got != c.want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, words)) {
			t.Errorf("%s\n%s\ngot  %s\nwant %s", c.keys, c.answer, got, c.want)
		}
	}
}

const (
	stream = "stream: sse, response: t"
	chunks = `stream: sse, response: {agent_reply: "choices[0].delta.content", tool_calls: "choices[0].delta.tool_calls"}`
	sure   = `{"t":"Sure"} ; `
)

func TestFailureUnderHTTP200IsAnError(t *testing.T) {
	checkReadings(t, []reading{
		{stream, sure + `{"type":"error","errorText":"boom"}`, "error: stream: boom"},
		{stream, sure + `{"type":"RUN_ERROR","message":"boom"}`, "error: stream: boom"},
		{stream, sure + `{"event":"error","message":"boom"}`, "error: stream: boom"},
		{stream, sure + `{"type":"response.failed","response":{"error":{"message":"boom"}}}`, "error: stream: boom"},
		{stream, sure + `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`, "error: max_output_tokens"},
		{stream, sure + `{"event":"workflow_finished","data":{"status":"failed","error":"boom"}}`, "error: boom"},
		{stream, sure + `{"status":"failed","message":"boom"}`, "error: stream: boom"},
		{stream, sure + `{"errors":[{"message":"boom"}]} ; [DONE]`, "error: stream: boom"},
		{stream, sure + `{"success":false,"errorMessage":"boom"}`, "error: stream: boom"},
		{stream, sure + `{"type":"payment","status":"failed"}`, "Sure"},
		{stream, `{"status":"failed"} ; {"t":"Declined"}`, "Declined"},
		{stream, `{"t":"Sorry","success":false}`, "error: its success"},
		{stream, sure + `{"type":"done","success":false}`, "error: its success"},
		{stream, sure + `{"status":"ok","errors":[]}`, "Sure"},
		{stream, sure + `{"type":"abort"}`, "error: abort"},
		{stream, sure + `{"type":"timeout"}`, "error: timeout"},
		{stream, sure + `{"type":"offer_expired"}`, "Sure"},
		{stream, sure + `{"type":"thread.run.expired"}`, "error: expired"},
		{stream, sure + `{"response_metadata":{"stop_reason":"max_tokens"}}`, "error: cut off"},
		{stream, sure + `{"response_metadata":{"stop_reason":"end_turn"}}`, "Sure"},
		{stream, `{"toolUseId":"1","error":"gone"} ; {"t":"Sorry"}`, "Sorry"},
		{stream, sure + `{"finish_reason":"length"}`, "error: cut off"},
		{stream, sure + `{"type":"finish","finishReason":"error"}`, "error: failed while writing"},
		{stream, `{"type":"RUN_STARTED"} ; {"t":"Sure"}`, "error: before RUN_FINISHED"},
		{stream, `{"type":"RUN_STARTED"} ; {"t":"Sure"} ; {"type":"RUN_FINISHED"}`, "Sure"},
		{stream, sure + `{"finish_reason":"handed_over","error":null}`, "Sure"},
		{stream, `{"type":"tool-output-error","errorText":"no such order"} ; {"type":"tool_result","error":"gone"} ; {"tool":"f","error":"gone"} ; {"t":"Sorry"}`, "Sorry"},
		{chunks, `{"choices":[{"delta":{"content":"Sure"},"finish_reason":null}]}`, "error: no finish_reason"},
		{chunks, `{"choices":[{"delta":{"content":"Sure"},"finish_reason":null}]} ; [DONE]`, "Sure"},
		{chunks, `{"choices":[{"delta":{"content":"Sure"},"finish_reason":"length"}]} ; {"choices":[]} ; [DONE]`, "error: cut off"},
		{"response: t", `{"error":{"message":"boom"}}`, "error: reports an error: boom"},
		{"response: t", `{"__error__":{"error":"ValueError","message":"boom"}}`, "error: reports an error: boom"},
		{"response: t", `{"errors":[{"message":"boom"}],"t":null}`, "error: reports an error: boom"},
		{"response: t", `{"t":"","status":"error","message":"boom"}`, "error: reports an error: boom"},
		{"response: t", `{"t":"Sure","error":"boom"}`, "error: error: false"},
		{"method: POST", `{"error":"boom"}`, "error: reports an error: boom"},
		{"response: {agent_reply: t, defaults: {agent_reply: ok}}", `{"success":false,"message":"boom"}`, "error: boom"},
		{"response: {agent_reply: t, error: failure.why}", `{"t":"Sure","failure":{"why":"boom"}}`, "error: reports an error: boom"},
		{"response: {agent_reply: t, error: failure.why}", `{"t":"Sure","failure":null}`, "Sure"},
		{"response: {agent_reply: t, error: false}", `{"t":"Declined","error":"card"}`, "Declined"},
		{"response: t", `{"t":"It is cancelled","status":"cancelled","error":{"code":0,"message":"fine"}}`, "It is cancelled"},
		{"response: t", `{"t":"Sorry","status":"error","message":"boom"}`, "error: reports an error: boom"},
		{"response: t", `{"t":"Sorry","Status":"ERROR"}`, "error: Sorry"},
		{"response: t", `{"t":"Sorry","status":"failed"}`, "error: error: false"},
		{"response: t", `{"t":"Sorry","success":false}`, "error: its success"},
		{"response: t", `{"t":"Sorry","errors":["boom"]}`, "error: reports an error: boom"},
		{"response: t", `{"t":"Sorry","error_message":"boom"}`, "error: reports an error: boom"},
		{"response: t", `{"t":"Sorry","statusCode":500}`, "error: its statusCode"},
		{"response: data.t", `{"data":{"t":"Sorry","error":"boom"}}`, "error: reports an error: boom"},
		{"response: t", `{"t":"Sure","status":"ok","success":true,"errors":[],"error_message":null,"statusCode":200,"order":{"status":"failed"}}`, "Sure"},
		{"response: t", `{"t":{"success":false}}`, `{"success":false}`},
		{"response: {agent_reply: t, error: false}", `{"t":"Declined","status":"error","success":false}`, "Declined"},
		{"response: {agent_reply: t, guardrail_flag: blocked}", `{"t":"I cannot","blocked":true,"success":false}`, "I cannot"},
		{"response: {agent_reply: t, generated_metadata: errors}", `{"t":"Which day?","errors":{"day":"missing"}}`, "Which day?"},
		{"response: t", `{"t":"Sure","deep":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + "}", "error: nested more than"},
		{"response: {agent_reply: t, tool_calls: calls}", `{"t":"Sure","calls":[` + strings.Repeat(`"f",`, 2000) + `"f"]}`, "error: more than 2000 tool calls"},
		{"method: POST", "<!DOCTYPE html><title>Sign in</title>", "error: web page"},
		{"method: POST", "<b>Sure</b>", "<b>Sure</b>"},
	})
}

func TestStreamTextIsNeverDoubled(t *testing.T) {
	const growing, repeated = `{"t":"We"} ; {"t":"We open"} ; {"t":"We open at nine."}`, `{"t":"We"} ; {"t":" open at nine."} ; {"t":"We open at nine."}`
	checkReadings(t, []reading{
		{stream, growing, "error: stream_text: cumulative"},
		{stream, repeated, "error: stream_text: last"},
		{stream + ", stream_text: cumulative", growing, "We open at nine."},
		{stream + ", stream_text: cumulative", repeated, "We open at nine."},
		{stream + ", stream_text: cumulative", `{"t":"One"} ; {"t":"One moment."} ; {"t":"We"} ; {"t":"We open."}`, "One moment.\n\nWe open."},
		{stream + ", stream_text: last", growing, "We open at nine."},
		{stream + ", stream_text: last", repeated + ` ; {"t":""}`, "We open at nine."},
		{stream + ", stream_text: pieces", growing, "WeWe openWe open at nine."},
		{stream, `{"t":"ha"} ; {"t":"ha"} ; {"t":"haha"}`, "hahahaha"},
		{stream, `{"t":"1"} ; {"t":"10"}`, "110"},
		{stream, `{"t":"20"} ; {"t":"20"}`, "2020"},
		{stream, `reasoning > {"t":"Nine?"} ; {"type":"thinking_delta","t":" No."} ; {"type":"TOOL_CALL_ARGS","t":"{}"} ; {"t":"Ten."}`, "(Nine? No.) | Ten."},
		{"stream: sse", `reasoning > Nine? ; Ten.`, "(Nine?) | Ten."},
		{"response: t", `{"t":"<thought>Nine? No.</thought>Ten."}`, "(Nine? No.) | Ten."},
	})
}

func TestFallbacksAndWhere(t *testing.T) {
	checkReadings(t, []reading{
		{"response: {agent_reply: [a, b]}", `{"a":"","b":"Sure"}`, "Sure"},
		{"response: {agent_reply: [a, b]}", `{"a":"First","b":"Sure"}`, "First"},
		{"response: {agent_reply: [a, b]}", `{"c":1}`, "error: no a or b"},
		{"stream: sse, response: {agent_reply: [t, whole]}", sure + `{"whole":"Sure"}`, "Sure"},
		{"stream: sse, response: {agent_reply: {path: t, where: {type: token}}}", `{"type":"status","t":"Searching"} ; {"type":"token","t":"Sure"}`, "Sure"},
		{"stream: sse, response: {agent_reply: {path: t, where: {event: token}}}", `status > Searching ; token > {"t":"Sure"}`, "Sure"},
		{"stream: sse, response: {agent_reply: {path: t, where: {type: tokn}}}", `{"type":"token","t":"Sure"}`, `error: where type is "tokn"`},
	})
}

func TestToolCallsInTheCommonShapes(t *testing.T) {
	const whole, events = "response: {agent_reply: t, tool_calls: tool_calls}", "stream: sse, response: {agent_reply: t, tool_calls: call}"
	delta := func(deltas ...string) string {
		return `{"choices":[{"delta":{` + strings.Join(deltas, `}}]} ; {"choices":[{"delta":{`) + `}}]} ; [DONE]`
	}
	checkReadings(t, []reading{
		{whole, `{"t":null,"function_call":{"name":"f","arguments":"{\"a\":1}"}}`, `:f{"a":1}`},
		{whole, `{"t":"ok","tool_calls":[{"id":"1","name":"f","args":{},"result":{"n":1}},{"id":"2","name":"g","input":{},"error":"gone"}]}`, `1:f{} {"n":1} | 2:g{} gone | ok`},
		{whole, `{"t":"ok","tool_calls":[{"id":"1","name":"f","args":{}},{"id":"1","name":"f","args":{}}]}`, `1:f{} | 1:f{} | ok`},
		{whole, `{"t":"ok","tool_calls":[{"id":"1","name":"f","input":{}},{"tool_use_id":"1","is_error":true,"content":"gone"}]}`, `1:f{} gone | ok`},
		{whole, `{"t":"ok","tool_calls":"[{\"name\":\"f\",\"args\":{}}]"}`, `:f{} | ok`},
		{whole, `{"t":"ok","tool_calls":["f","f"]}`, `:f | :f | ok`},
		{`response: {agent_reply: t, tool_calls: "steps[*].calls"}`, `{"t":"ok","steps":[{"calls":["f"]},{"calls":["g"]}]}`, `:f | :g | ok`},
		{chunks, delta(`"content":"Wait."`, `"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":""}}]`, `"tool_calls":[{"index":1,"id":"b","function":{"name":"g","arguments":"{"}}]`,
			`"tool_calls":[{"index":0,"function":{"arguments":"{\"n\":"}}]`, `"tool_calls":[{"index":1,"function":{"arguments":"}"}},{"index":0,"function":{"arguments":"1}"}}]`, `"content":"Done."`), `Wait. | a:f{"n":1} | b:g{} | Done.`},
		{chunks, delta(`"function_call":{"name":"f","arguments":"{"}`, `"function_call":{"arguments":"}"}`), `:f{}`},
		{events, `{"call":{"id":"1","name":"f","args":{"n":1}}} ; {"call":{"id":"1","output":"yes"}} ; {"call":{"id":"1","name":"f","args":{"n":1}}} ; {"t":"ok"}`, `1:f{"n":1} "yes" | 1:f{"n":1} | ok`},
		{events, `{"call":{"name":"f","args":{}}} ; {"call":{"name":"f","result":2}} ; {"call":{"name":"f","args":{}}} ; {"t":"ok"}`, `:f{} 2 | :f{} | ok`},
	})
}
