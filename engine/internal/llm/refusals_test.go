package llm

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/internal/mock"
)

// refusingWhile refuses the calls for which the test holds, and says yes to the others.
func refusingWhile(t *testing.T, status int, body string, test func(mock.Call) bool) *mock.Server {
	return mock.New(t, func(call mock.Call) mock.Answer {
		if test(call) {
			return mock.Answer{Status: status, Raw: body}
		}
		return mock.Answer{Text: "yes"}
	})
}

func lastCall(server *mock.Server) mock.Call { return server.Calls()[len(server.Calls())-1] }

func wantHistory(t *testing.T, call mock.Call, want ...string) {
	t.Helper()
	if got := call.History(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAFieldNamedOnlyInParamIsAdapted(t *testing.T) {
	server := refusingWhile(t, 400, `{"error":{"message":"Not supported with this model.","param":"temperature"}}`,
		func(call mock.Call) bool { return call.Field("temperature").Exists() })
	if got := complete(t, clientOf(t, server.Model("openai/m")), verdictRequest()); len(got.Notes) != 1 || !lastCall(server).Field("response_format").Exists() {
		t.Errorf("got %q", got.Notes)
	}
}

func TestARefusedSystemRoleOpensTheUsersMessage(t *testing.T) {
	request := Request{Messages: []eval.Message{{Role: "system", Content: "Be brief."}, {Role: "user", Content: "hi"}}}
	for message, status := range map[string]int{
		"Unsupported value: 'messages[0].role' does not support 'system' with this model.": 400,
		"Developer instruction is not enabled for models/gemma-3":                          400,
		"System role not supported": 500,
	} {
		server := refusingWhile(t, status, `{"error":{"message":"`+message+`"}}`, func(call mock.Call) bool { return call.Messages[0].Role == "system" })
		client := clientOf(t, server.Model("openai/m"))
		complete(t, client, request)
		complete(t, client, request)
		if wantHistory(t, lastCall(server), "user: Be brief.\n\nhi"); len(server.Calls()) != 3 {
			t.Errorf("%s: %d calls", message, len(server.Calls()))
		}
	}
	server := refusingWhile(t, 400, `{"error":{"message":"The system is not able to bill you."}}`, func(mock.Call) bool { return true })
	if _, err := clientOf(t, server.Model("openai/m")).Complete(t.Context(), request); err == nil || len(server.Calls()) != 1 {
		t.Errorf("got %v after %d calls", err, len(server.Calls()))
	}
}

func historyWith(calls ...eval.ToolCall) Request {
	var reply eval.Reply
	for _, call := range calls {
		reply.AddCall(call, false)
	}
	return Request{Messages: []eval.Message{{Role: "user", Content: "a"}, reply.Message(), {Role: "user", Content: "b"}}}
}

func TestStrictProvidersGetAHistoryThatTheyTake(t *testing.T) {
	server := mock.New(t, mock.Says("yes"))
	for _, ref := range []string{"anthropic/m", "mistral/m"} {
		client := clientOf(t, server.Model(ref))
		complete(t, client, Request{Messages: []eval.Message{{Role: "user", Content: "a"}, {Role: "assistant", Content: " \n"}, {Role: "user", Content: "b"}}})
		wantHistory(t, lastCall(server), "user: a", "user: b")

		complete(t, client, historyWith(eval.ToolCall{ID: "abcDEF123", Name: "f"}, eval.ToolCall{ID: "abcDEF123", Name: "f"}, eval.ToolCall{ID: "functions.f:0", Name: "f"}))
		history, ids := lastCall(server).History(), map[string]bool{}
		for i := 1; i < 7; i += 2 {
			id := strings.TrimSuffix(strings.TrimPrefix(history[i], "call "), ": f {}")
			if ids[id] = true; !mistralCallID.MatchString(id) || history[i+1] != "result "+id+": "+eval.NeutralResult {
				t.Errorf("%s: got %q", ref, history)
			}
		}
		roles := lastCall(server).Field("messages.#.role").Raw
		if len(ids) != 3 || !ids["abcDEF123"] || strings.Contains(roles, `"user","user"`) || strings.Contains(roles, `"tool","user"`) {
			t.Errorf("%s: got %q in %s", ref, history, roles)
		}
	}
}

func TestMalformedArgumentsGoBackAsWrittenUnlessRefused(t *testing.T) {
	request := historyWith(eval.ToolCall{ID: "c", Name: "f", Arguments: message.Arguments(`{"a":`), Error: "bad"})
	server := refusingWhile(t, 500, `{"error":{"message":"Failed to parse tool call arguments as JSON"}}`,
		func(call mock.Call) bool { return !strings.Contains(call.Body, "invalid_json") })
	for _, ref := range []string{"openai/m", "anthropic/m"} {
		complete(t, clientOf(t, server.Model(ref)), request)
		wantHistory(t, lastCall(server), "user: a", `call c: f {"invalid_json":"{\"a\":"}`, "result c: bad", "user: b")
	}
	wantHistory(t, server.Calls()[0], "user: a", `call c: f {"a":`, "result c: bad", "user: b")
	if !lastCall(server).Field("messages.2.content.0.is_error").Bool() {
		t.Errorf("got %s", lastCall(server).Body)
	}
}

func TestAThinkingBudgetAddsToOurLimit(t *testing.T) {
	server := mock.New(t, mock.Says("yes"))
	for parameters, want := range map[string]int64{
		`{}`: 99, `{"thinking":{"type":"enabled","budget_tokens":1024}}`: 1123, `{"thinking":{"budget_tokens":1024},"max_tokens":2000}`: 2000,
	} {
		m := server.Model("anthropic/m")
		m.Parameters = object(t, parameters)
		if complete(t, clientOf(t, m), verdictRequest()); lastCall(server).Field("max_tokens").Int() != want {
			t.Errorf("%s: got %s", parameters, lastCall(server).Body)
		}
	}
}

func TestAServedNameWithASlashIsExplained(t *testing.T) {
	server := refusingWhile(t, 404, `{"object":"error","message":"The model does not exist."}`, func(call mock.Call) bool { return call.Model != "openai/gpt-oss-120b" })
	m := eval.Model{Model: "openai/gpt-oss-120b", BaseURL: server.URL}
	if _, err := clientOf(t, m).Complete(t.Context(), question()); err == nil || !strings.Contains(err.Error(), "provider: openai") {
		t.Errorf("got %v", err)
	}
	m.Provider = "openai"
	complete(t, clientOf(t, m), question())
}

func TestHeadersAreSentButNotShown(t *testing.T) {
	server := mock.New(t, func(call mock.Call) mock.Answer {
		return mock.Answer{Status: 401, Text: "bad: " + call.Header.Get("X-Team") + " " + call.Header.Get("Authorization")}
	})
	m := eval.Model{Provider: "anthropic", Headers: map[string]string{"x-team": "${TEAM}", "authorization": "Bearer ${GATE}", "anthropic-version": "2031-01-01"}}
	request := question()
	request.Trace = true
	response, err := clientOf(t, m, "ANTHROPIC_BASE_URL", server.URL, "TEAM", "dummy-canary-71", "GATE", "dummy-canary-72\n").Complete(t.Context(), request)
	sent := lastCall(server).Header
	if sent.Get("X-Team") != "dummy-canary-71" || sent.Get("Authorization") != "Bearer dummy-canary-72" || !reflect.DeepEqual(sent["Anthropic-Version"], []string{"2031-01-01"}) {
		t.Errorf("sent %v", sent)
	}
	if shown := fmt.Sprint(err, response); strings.Contains(shown, "dummy") || !strings.Contains(shown, "${TEAM}") {
		t.Errorf("shown %s", shown)
	}
	if _, err := NewPool(&eval.Suite{Env: variables("TEAM", "a\nb: c", "GATE", "g")}, nil, nil).Client(m); err == nil || !strings.Contains(err.Error(), "x-team") {
		t.Errorf("got %v", err)
	}
}

func TestResponsesRequestShape(t *testing.T) {
	server := mock.New(t, mock.Says("yes"))
	m := server.Model("openai/m")
	m.API, m.Parameters = "responses", object(t, `{"max_tokens":50,"reasoning_effort":"low","reasoning":{"summary":"auto"},"verbosity":"low"}`)
	request := verdictRequest()
	request.Tools, request.ToolChoice = []eval.Tool{{Name: "book"}}, "book"
	complete(t, clientOf(t, m), request)
	want := `{"model":"m","input":[{"role":"user","content":"hi"}],"store":false,"temperature":0,"max_output_tokens":50,"reasoning":{"effort":"low","summary":"auto"},
		"text":{"verbosity":"low","format":{"type":"json_schema","name":"answer","strict":true,"schema":` + schema + `}},
		"tools":[{"type":"function","name":"book","strict":false,"parameters":{"type":"object","properties":{}}}],"tool_choice":{"type":"function","name":"book"}}`
	if call := lastCall(server); call.Path != "/v1/responses" || !reflect.DeepEqual(object(t, call.Body), object(t, want)) {
		t.Errorf("got %s", call.Body)
	}
	m.Parameters = object(t, `{"store":true,"response_format":{"type":"json_schema","json_schema":{"name":"mine","schema":{}}}}`)
	complete(t, clientOf(t, m), question())
	if call := lastCall(server); !call.Field("store").Bool() || call.Field("text.format.name").Str != "mine" || call.Field("include.0").Str != "reasoning.encrypted_content" {
		t.Errorf("got %s", call.Body)
	}
}

func TestResponsesIsUsedWhereChatPointsThere(t *testing.T) {
	for message, status := range map[string]int{
		"Function tools with reasoning_effort are not supported for m in /v1/chat/completions. To use function tools, use /v1/responses.": 400,
		"This model is only supported in v1/responses and not in v1/chat/completions.":                                                    404,
	} {
		server := refusingWhile(t, status, `{"error":{"message":"`+message+`"}}`, func(call mock.Call) bool { return call.Path != "/v1/responses" })
		m := server.Model("openai/m")
		client := clientOf(t, m)
		first, second := complete(t, client, verdictRequest()), complete(t, client, verdictRequest())
		if first.Text != "yes" || len(second.Notes) != 1 || len(server.Calls()) != 3 || lastCall(server).Field("max_output_tokens").Int() != 99 {
			t.Errorf("got %+v after %d calls", second, len(server.Calls()))
		}
		m.API = "chat"
		if _, err := clientOf(t, m).Complete(t.Context(), question()); err == nil || len(server.Calls()) != 4 {
			t.Errorf("with api: chat, got %v", err)
		}
	}
}

func TestWhatAProviderNeedsBackGoesBackOnlyToItsProtocol(t *testing.T) {
	const thinking = `{"type":"redacted_thinking","data":"opaque"}`
	for _, c := range []struct{ api, body, path, want string }{
		{"messages", `{"content":[` + thinking + `,{"type":"tool_use","id":"c","name":"f","input":{}},` + thinking + `]}`,
			"messages.1.content", `[` + thinking + `,{"type":"tool_use","id":"c","name":"f","input":{}},` + thinking + `]`},
		{"chat", events(`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"op"}]}}]}`,
			`{"choices":[{"delta":{"content":"a","reasoning_details":[{"type":"reasoning.text","index":0,"text":"aque","signature":"s"}]}}]}`, "[DONE]"),
			"messages.1.reasoning_details", `[{"index":0,"signature":"s","text":"opaque","type":"reasoning.text"}]`},
		{"chat", choice(`{"reasoning_content":"opaque","tool_calls":[{"id":"c","function":{"name":"f"}}]}`, ""), "messages.1.reasoning_content", `"opaque"`},
		{"responses", `{"output":[{"type":"message","role":"assistant","id":"opaque","phase":"commentary","content":[{"text":"a"}]}]}`, "input.1.phase", `"commentary"`},
		// Reasoning that is only an id was not stored, and would be refused.
		{"responses", `{"output":[{"type":"reasoning","id":"opaque"},{"type":"function_call","id":"fc","call_id":"c","name":"f","arguments":"{}"}]}`,
			"input.1", `{"type":"function_call","call_id":"c","name":"f","arguments":"{}"}`},
	} {
		response, err := answerTo(t, c.api, 0, c.body)
		if err != nil {
			t.Fatal(err)
		}
		var reply eval.Reply
		reply.AddText(response.Text)
		for _, call := range response.ToolCalls {
			reply.AddCall(call, false)
		}
		reply.Steps[0].Native = response.Native
		server := mock.New(t, mock.Says("yes"))
		for _, protocol := range apis {
			m := server.Model("openai/m")
			m.API = protocol.Name
			complete(t, clientOf(t, m), Request{Messages: []eval.Message{{Role: "user", Content: "a"}, reply.Message()}})
			if call := lastCall(server); m.API == c.api && call.Field(c.path).Raw != c.want || m.API != c.api && strings.Contains(call.Body, "opaque") {
				t.Errorf("from %s to %s: got %s", c.api, m.API, call.Body)
			}
		}
	}
}
