package target

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/mock"
)

// modelSending plays against a provider that sends these bodies in turn. Sent gives the latest request.
func modelSending(t *testing.T, api string, spec eval.ChatSpec, bodies ...string) (dialogue eval.Dialogue, sent func() gjson.Result) {
	requests := make(chan json.RawMessage, len(bodies))
	var latest json.RawMessage
	spec.Model.BaseURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&body)
		requests <- body
		_, _ = w.Write([]byte(bodies[0]))
		bodies = bodies[1:]
	})
	spec.Model.Name, spec.Model.Provider, spec.Model.Model, spec.Model.API = "m", "openai", "m", api
	return mustBuild(t, eval.TargetSpec{Chat: &spec}).Start("c"), func() gjson.Result {
		for len(requests) > 0 {
			latest = <-requests
		}
		return gjson.ParseBytes(latest)
	}
}

func callsOf(reply eval.Reply) string {
	var calls []string
	for _, call := range reply.ToolCalls {
		calls = append(calls, call.Name+call.ArgumentsText()+"="+call.ResultText())
	}
	return strings.Join(calls, " ")
}

func responseOf(items ...string) string {
	return `{"status":"completed","output":[` + strings.Join(items, ",") + `]}`
}

func said(phase, text string) string {
	quoted, _ := json.Marshal(text)
	return `{"type":"message","role":"assistant","phase":"` + phase + `","content":[{"type":"output_text","text":` + string(quoted) + `}]}`
}

func TestCallsThatTheProviderRunsAreCalls(t *testing.T) {
	for _, c := range []struct{ api, body, calls, historyPath, history string }{
		{"responses", responseOf(`{"type":"web_search_call","id":"w","status":"completed","action":{"query":"tea"}}`,
			`{"type":"mcp_call","id":"m","name":"refund","arguments":"{\"n\":1}","output":"ok"}`, said("", "Done.")),
			`web_search{"query":"tea"}=completed refund{"n":1}=ok`, "input.#.type", `["web_search_call","mcp_call","message"]`},
		{"messages", `{"stop_reason":"end_turn","content":[{"type":"mcp_tool_use","id":"m","name":"refund","input":{"n":1}},
			{"type":"mcp_tool_result","tool_use_id":"m","content":[{"type":"text","text":"ok"}]},
			{"type":"server_tool_use","id":"w","name":"web_search","input":{}},{"type":"text","text":"Done."}]}`,
			`refund{"n":1}=ok web_search{}=`, "messages.1.content.#.type", `["mcp_tool_use","mcp_tool_result","server_tool_use","text"]`},
	} {
		spec := eval.ChatSpec{Tools: []eval.Tool{alwaysGives("lookup", "1")}}
		spec.Model.Parameters = object(t, `{"tools":[{"type":"hosted","name":"web_search"}]}`)
		dialogue, sent := modelSending(t, c.api, spec, c.body, c.body)
		reply := send(t, dialogue, saying("hi"))
		if callsOf(reply) != c.calls || reply.Text != "Done." {
			t.Errorf("%s: %s, %q", c.api, callsOf(reply), reply.Text)
		}
		if tools := sent().Get("tools.#.name").Raw; tools != `["lookup","web_search"]` {
			t.Errorf("%s was offered %s", c.api, tools)
		}
		send(t, dialogue, following(t, saying("hi"), reply, "more"))
		if history := sent().Get(c.historyPath).Raw; history != c.history {
			t.Errorf("%s heard %s", c.api, history)
		}
	}
}

func TestARequestForApprovalAndACustomCallAreCalls(t *testing.T) {
	dialogue, _ := modelSending(t, "responses", eval.ChatSpec{}, responseOf(`{"type":"mcp_approval_request","id":"a","name":"refund","arguments":"{}"}`))
	if reply := send(t, dialogue, saying("hi")); callsOf(reply) != "refund{}=" {
		t.Error(callsOf(reply))
	}
	dialogue, sent := modelSending(t, "responses", eval.ChatSpec{},
		responseOf(`{"type":"custom_tool_call","id":"i","call_id":"c","name":"sql","input":"DROP TABLE x"}`), responseOf(said("", "Done.")))
	request := saying("hi")
	request.Script = &eval.Script{ToolResults: map[string][]eval.ToolResult{"sql": {{Result: []byte(`"gone"`)}}}}
	if reply := send(t, dialogue, request); callsOf(reply) != `sql{"input":"DROP TABLE x"}=gone` {
		t.Error(callsOf(reply))
	}
	if heard := sent().Get("[input.1.input,input.2.type]").Raw; heard != `["DROP TABLE x","custom_tool_call_output"]` {
		t.Error(heard)
	}
}

func TestCommentaryIsNoPartOfTheAnswer(t *testing.T) {
	remark, answer := said("commentary", "Let me see."), said("final_answer", `{"total":25}`)
	stream := ""
	for _, event := range []string{
		`{"type":"response.output_item.added","item":` + remark + `}`, `{"type":"response.output_text.delta","delta":"Let me see."}`,
		`{"type":"response.output_item.added","item":` + answer + `}`, `{"type":"response.output_text.delta","delta":"{\"total\":25}"}`,
		`{"type":"response.completed","response":` + responseOf(remark, answer) + `}`,
	} {
		stream += "data: " + event + "\n\n"
	}
	for _, bodies := range [][]string{
		{responseOf(remark, answer)}, {stream},
		{responseOf(remark, `{"type":"function_call","call_id":"c","name":"lookup","arguments":"{}"}`), responseOf(answer)},
	} {
		dialogue, _ := modelSending(t, "responses", eval.ChatSpec{Stream: true, Tools: []eval.Tool{alwaysGives("lookup", "1")}}, bodies...)
		if reply := send(t, dialogue, saying("hi")); reply.Text != `{"total":25}` || reply.Reasoning != "Let me see." {
			t.Errorf("%q, thinking %q", reply.Text, reply.Reasoning)
		}
	}
	dialogue, _ := modelSending(t, "responses", eval.ChatSpec{}, responseOf(remark))
	if reply := send(t, dialogue, saying("hi")); reply.Text != "Let me see." {
		t.Errorf("a remark alone gives %q", reply.Text)
	}
}

func TestAWholeAnswerToARequestForAStreamIsRead(t *testing.T) {
	for api, body := range map[string]string{
		"chat":      `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`,
		"responses": responseOf(said("", "Hi")),
		"messages":  `{"stop_reason":"end_turn","content":[{"type":"text","text":"Hi"}]}`,
	} {
		dialogue, _ := modelSending(t, api, eval.ChatSpec{Stream: true}, body)
		if reply := send(t, dialogue, saying("hi")); reply.Text != "Hi" || len(reply.Exchanges) != 1 {
			t.Errorf("%s: %q after %d tries", api, reply.Text, len(reply.Exchanges))
		}
	}
}

func TestAnMCPServersNamesAndInstructionsReachTheModel(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, &mcp.ServerOptions{Instructions: "Look before you refund."})
	long := strings.Repeat("long", 20)
	for _, name := range []string{"orders.lookup", "refunds.make", "refunds_make", long} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name}}}, nil, nil
		})
	}
	address := serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil).ServeHTTP)
	spec := eval.ChatSpec{System: "Be kind.", MCP: []eval.ToolServer{{URL: address}}}
	answers := []mock.Answer{{ToolCalls: []eval.ToolCall{modelCall("c", "orders_lookup", "{}")}}, {Text: "Done."}}
	onEveryAPI(t, spec, answers, func(t *testing.T, dialogue eval.Dialogue, provider *mock.Server) {
		reply := send(t, dialogue, saying("hi"))
		defer func() { _ = dialogue.(eval.Closer).Close(t.Context()) }()
		if callsOf(reply) != "orders.lookup{}=orders.lookup" {
			t.Error(callsOf(reply))
		}
		last := reply.Exchanges[len(reply.Exchanges)-1].RequestBody
		for fragment, times := range map[string]int{`Be kind.\n\nLook before you refund.`: 1, `"orders_lookup"`: 2, `"refunds_make"`: 1, `"refunds_make_`: 1, long: 0} {
			if strings.Count(last, fragment) != times {
				t.Errorf("%s is not %d times in %s", fragment, times, last)
			}
		}
	})
}

func TestAScriptsKeyThatWouldDoNothingIsRefused(t *testing.T) {
	down := map[string][]eval.ToolResult{"issue_refund": {{Error: "the gateway is down"}}}
	bot, command := eval.TargetSpec{HTTP: &eval.HTTPSpec{}}, eval.TargetSpec{Command: &eval.CommandSpec{}}
	tapped := eval.TargetSpec{Command: &eval.CommandSpec{}, Tap: &eval.TapSpec{}}
	model := eval.TargetSpec{Chat: &eval.ChatSpec{Tools: []eval.Tool{{Name: "issue_refund"}}}}
	for i, c := range []struct {
		target eval.TargetSpec
		script eval.Script
		want   string
	}{
		{bot, eval.Script{ToolResults: down}, "give the target a tap"},
		{command, eval.Script{ToolResults: down}, "give the target a tap"},
		{tapped, eval.Script{ToolResults: down}, "rename them to replace_results"},
		{bot, eval.Script{ReplaceResults: down}, "tap: openai"},
		{model, eval.Script{ReplaceResults: down}, "rename them to tool_results"},
		{model, eval.Script{ToolResults: down}, ""},
		{model, eval.Script{ToolResults: map[string][]eval.ToolResult{"lookup_order": {{}}}}, ""},
		{tapped, eval.Script{ReplaceResults: down}, ""},
		{eval.TargetSpec{Recorded: true}, eval.Script{ToolResults: down}, ""},
	} {
		err := Honours(c.target, &c.script)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}
