package target

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"audition/engine/eval"
)

func answering(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

// content is a reply as JSON, without its timings and exchanges.
func content(r eval.Reply) string {
	encoded, _ := json.Marshal(eval.Reply{Text: r.Text, Reasoning: r.Reasoning, Metadata: r.Metadata, Guardrail: r.Guardrail, ToolCalls: r.ToolCalls, Contexts: r.Contexts})
	return string(encoded)
}

func everyPart() eval.ResponseSpec {
	return eval.ResponseSpec{AgentReply: "r.text", GeneratedMetadata: "r.meta", GuardrailFlag: "r.flag", ToolCalls: "r.tools", Contexts: "r.docs"}
}

func TestResponsesAreMapped(t *testing.T) {
	withDefaults := everyPart()
	withDefaults.Defaults = object(t, `{"agent_reply":"none","generated_metadata":{"a":1},"guardrail_flag":true}`)
	for _, c := range []struct {
		spec       eval.ResponseSpec
		body, want string
	}{
		{everyPart(), `{"r":{"text":"","flag":false,"meta":{"seats":0}}}`, `{"agent_reply":"","generated_metadata":{"seats":0},"guardrail_flag":false}`},
		{everyPart(), `{"r":{"text":0,"meta":null}}`, `{"agent_reply":"0","guardrail_flag":false}`},
		{everyPart(), `{"r":{"text":false,"meta":"{\"id\":9100000000000000001}","flag":"pii"}}`, `{"agent_reply":"false","generated_metadata":{"id":9100000000000000001},"guardrail_flag":true}`},
		{everyPart(), "\uFEFF" + `{"r":{"text":"<think>hm</think> Yes"}}`, `{"agent_reply":"Yes","reasoning":"hm","guardrail_flag":false}`},
		{
			everyPart(), `{"r":{"text":null,"tools":[{"function":{"name":"f","arguments":"{\"a\":1}"}},{"name":"g","args":{"b":2}}],"docs":["t",{"doc_id":7,"content":"u"}]}}`,
			`{"agent_reply":"","guardrail_flag":false,"tool_calls":[{"name":"f","arguments":{"a":1}},{"name":"g","arguments":{"b":2}}],"contexts":[{"text":"t"},{"id":"7","text":"u"}]}`,
		},
		{withDefaults, `{}`, `{"agent_reply":"none","generated_metadata":{"a":1},"guardrail_flag":true}`},
		{withDefaults, `{"r":{"text":"","meta":{},"flag":0}}`, `{"agent_reply":"","generated_metadata":{},"guardrail_flag":false}`},
		{eval.ResponseSpec{AgentReply: "[0].a[-1].b*"}, `[{"a":[1,{"bc":"no","b*":"yes"}]}]`, `{"agent_reply":"yes"}`},
		{eval.ResponseSpec{AgentReply: `$["a.b"].0`}, `{"a.b":[{"n":1.50}]}`, `{"agent_reply":"{\"n\":1.50}"}`},
		{eval.ResponseSpec{AgentReply: "$"}, `"quoted"`, `{"agent_reply":"quoted"}`},
		{eval.ResponseSpec{}, "Plain text.\n", `{"agent_reply":"Plain text.\n"}`},
		{eval.ResponseSpec{}, `{"a": 1}`, `{"agent_reply":"{\"a\": 1}"}`},
	} {
		bot := botAt(t, eval.HTTPSpec{Response: c.spec}, answering("application/json", c.body))
		if got := content(send(t, bot.Start("c"), saying("hi"))); got != c.want {
			t.Errorf("%s: got %s", c.body, got)
		}
	}
}

func TestDeclaredCharsetIsHonoured(t *testing.T) {
	bot := botAt(t, eval.HTTPSpec{}, answering("text/plain; charset=ISO-8859-1", "K\xf6ln"))
	if got := send(t, bot.Start("c"), saying("hi")).Text; got != "Köln" {
		t.Errorf("got %q", got)
	}
}

func TestMappingErrorsSayWhatIsThere(t *testing.T) {
	for body, want := range map[string]string{
		`{"r":{"flag":false,"meta":{}}}`:        "no r.text: r has the keys flag, meta",
		`{"answer":"x"}`:                        "the top level has the keys answer",
		`[1,2]`:                                 "the top level is a list of 2",
		`{"r":{"text":null}}`:                   "r.text is null",
		`<h1>Sign in</h1>`:                      "not JSON",
		`{"r":{"text":"x"}`:                     "not JSON",
		`{"r":{"text":"x","meta":"Monday"}}`:    "generated_metadata must be an object",
		`{"r":{"text":"x","tools":[{"x":1}]}}`:  "tool_calls must be",
		`{"r":{"text":"x","docs":[{"odd":1}]}}`: "contexts must be",
	} {
		_, err := botAt(t, eval.HTTPSpec{Response: everyPart()}, answering("", body)).Start("c").Send(t.Context(), saying("hi"))
		if Cause(err) != "mapping" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestStreamsAreJoined(t *testing.T) {
	spec := eval.ResponseSpec{AgentReply: "t", GeneratedMetadata: "m", GuardrailFlag: "g"}
	const mapped = `{"agent_reply":"a b","reasoning":"hm","generated_metadata":{"x":1,"y":2},"guardrail_flag":true}`
	for _, c := range []struct {
		format     string
		spec       eval.ResponseSpec
		body, want string
	}{
		{"sse", spec, ":tick\n\ndata:{\"t\":\"<think>hm</think>a\",\"g\":true,\"m\":{\"x\":1}}\n\nevent: ping\ndata: ok\n\ndata: {\"t\":\" b\",\"g\":false}\n\ndata: {\"m\":{\"y\":2}}\n\ndata: [DONE]\n\n", mapped},
		{"ndjson", spec, `{"t":"<think>hm</think>a","g":1,"m":{"x":1},"done":false}` + "\n" + `{"t":" b","m":{"y":2},"done":true}`, mapped},
		{"sse", eval.ResponseSpec{}, "data: a\n\nevent: ping\ndata: ok\n\ndata:  b\n\n", `{"agent_reply":"a b"}`},
		{"ndjson", eval.ResponseSpec{}, "\"a\"\n\" b\"\n", `{"agent_reply":"a b"}`},
	} {
		request, shown := saying("hi"), ""
		request.OnText = func(piece string) { shown += piece + "|" }
		reply := send(t, botAt(t, eval.HTTPSpec{Stream: c.format, Response: c.spec}, answering("", c.body)).Start("c"), request)
		if content(reply) != c.want || shown != "a| b|" || reply.FirstToken <= 0 || reply.FirstToken > reply.Latency || reply.Exchanges[0].ResponseBody != c.body {
			t.Errorf("%q: got %+v, shown %q", c.body, reply, shown)
		}
	}
}

func TestBrokenStreamIsAnErrorAndNotSentAgain(t *testing.T) {
	const first = "data: {\"t\":\"a\"}\n\n"
	for _, c := range []struct {
		format, body string
		drop         bool
		cause        string
	}{
		{"sse", first, true, "broken stream"},
		{"sse", first + "data: {\"t\":\"" + strings.Repeat("x", 200_000) + "\"}\n\ndata: {\"t", true, "broken stream"},
		{"sse", first + "data: {\"t", false, "broken stream"},
		{"sse", first + "data: oops\n\n", false, "broken stream"},
		{"sse", first + "event: error\ndata: out of memory\n\n", false, "stream error"},
		{"ndjson", `{"t":"a"}` + "\n" + `{"error":"boom"}`, false, "stream error"},
		{"ndjson", `{"t":"a","done":false}` + "\n", false, "broken stream"},
		{"sse", "data: {\"other\":1}\n\n", false, "mapping"},
		{"sse", `{"other":"whole"}` + "\n", false, "mapping"},
		{"", first, false, "mapping"},
	} {
		spec := eval.HTTPSpec{Stream: c.format, Response: eval.ResponseSpec{AgentReply: "t"}, Retries: new(2)}
		reply, err := botAt(t, spec, func(w http.ResponseWriter, r *http.Request) {
			if answering("text/event-stream", c.body)(w, r); c.drop {
				_ = http.NewResponseController(w).Flush()
				panic(http.ErrAbortHandler)
			}
		}).Start("c").Send(t.Context(), saying("hi"))
		if Cause(err) != c.cause || reply.Text != "" || len(reply.Exchanges) != 1 {
			t.Errorf("%.60q: got %v after %d tries", c.body, err, len(reply.Exchanges))
		}
	}
}
