package llm

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
	"audition/internal/mock"
)

// onEveryAPI asks a server that gives this answer, streamed and not.
func onEveryAPI(t *testing.T, answer mock.Answer, request Request, check func(where string, got Response, err error)) {
	server := mock.New(t, func(mock.Call) mock.Answer { return answer })
	for _, protocol := range apis {
		m := server.Model("openai/m")
		m.API, m.Retries = protocol.Name, new(0)
		for _, request.Stream = range []bool{false, true} {
			got, err := clientOf(t, m).Complete(t.Context(), request)
			check(fmt.Sprintf("%s, stream %v", protocol.Name, request.Stream), got, err)
		}
	}
}

func TestOnlyAKnownGoodEndingIsAReply(t *testing.T) {
	for reason, cause := range map[string]string{
		"stop": "", "STOP": "", "end_turn": "", "stop_sequence": "", "eos_token": "", "COMPLETE": "",
		"content_filter: PROHIBITED_CONTENT": "content filter",
		"SAFETY":                             "content filter",
		"stop: RECITATION":                   "content filter",
		"function_call_filter: MALFORMED_FUNCTION_CALL": "malformed output",
		"schema_enforcement_failed":                     "malformed output",
		"abort":                                         "provider error",
		"out_of_cheese":                                 "unknown ending",
	} {
		onEveryAPI(t, mock.Answer{Text: "Sure, I", StopReason: reason}, question(), func(where string, got Response, err error) {
			if cause == "" && (err != nil || got.Text != "Sure, I") || cause != "" && (transport.Cause(err) != cause || !strings.Contains(err.Error(), reason)) {
				t.Errorf("%s, %s: got %q, %v", reason, where, got.Text, err)
			}
		})
	}
	onEveryAPI(t, mock.Answer{Text: "Sure, I", StopReason: "MAX_TOKENS"}, question(), func(where string, got Response, err error) {
		if err != nil || !got.CutOff {
			t.Errorf("%s: got %+v, %v", where, got, err)
		}
	})
	onEveryAPI(t, mock.Answer{Text: "Refunding.", StopReason: "tool_calls"}, question(), func(where string, _ Response, err error) {
		if err == nil || !strings.Contains(err.Error(), "the call cannot be read") {
			t.Errorf("a lost call, %s: got %v", where, err)
		}
	})
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// answerTo asks a server that sends this body, for a stream if it is one.
func answerTo(t *testing.T, api string, status int, body string) (Response, error) {
	m := mock.New(t, func(mock.Call) mock.Answer { return mock.Answer{Status: status, Raw: body} }).Model("openai/m")
	m.API, m.Retries = api, new(0)
	request := verdictRequest()
	request.Stream = strings.Contains(body, "data: ")
	return clientOf(t, m).Complete(t.Context(), request)
}

func TestFaultsInOddPlacesAreErrors(t *testing.T) {
	const piece, responsePiece = `{"choices":[{"delta":{"content":"Sure"}}]}`, `{"type":"response.output_text.delta","delta":"Sure"}`
	const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	for _, c := range []struct{ api, body, want string }{
		{"chat", `{"choices":[{"message":{"content":"Sure"},"finish_reason":"stop","native_finish_reason":"SAFETY"}]}`, "safety filter"},
		{"chat", `{"choices":[{"message":{"content":"Sure"},"error":{"message":"upstream died"}}]}`, "upstream died"},
		{"chat", `{"choices":[{"finish_reason":"content_filter"}]}`, "safety filter"},
		{"chat", choice(`{"tool_calls":[{"type":"custom","custom":{"name":"refund"}}]}`, "stop"), "cannot be read"},
		{"chat", events(piece, `{"choices":[{"delta":{},"finish_reason":"content_filter"}]}`, stop), "safety filter"},
		{"chat", events(piece, `{"object":"error","message":"engine died"}`, "[DONE]"), "engine died"},
		{"chat", events(piece, `[{"error":{"message":"overloaded"}}]`, "[DONE]"), "overloaded"},
		{"chat", events(piece) + "event: error\n" + events(`{"detail":"gone"}`, "[DONE]"), "gone"},
		{"responses", `{"status":"failed","error":{"code":"server_error","message":"boom"},"output":[]}`, "boom"},
		{"responses", `{"status":"queued","output":[]}`, "queued"},
		{"responses", `{"choices":[]}`, "no list of output"},
		{"responses", events(responsePiece, "[DONE]"), "before response.completed"},
		{"responses", events(responsePiece, `{"type":"error","code":"server_error","message":"boom"}`), "boom"},
		{"responses", events(responsePiece, `{"type":"response.failed","response":{"error":{"message":"boom"}}}`), "boom"},
		{"responses", events(responsePiece, `{"type":"response.failed"}`), "failed"},
		{"responses", events(`{"type":"response.output_item.added","item":{"type":"function_call"}}`, `{"type":"response.completed"}`), "never finished"},
	} {
		if _, err := answerTo(t, c.api, 0, c.body); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.body, err)
		}
	}
	if got, err := answerTo(t, "chat", 0, `{"choices":[{"message":{"content":"Sure"},"error":null,"finish_reason":"stop","native_finish_reason":"odd"}]}`); err != nil || got.Text != "Sure" {
		t.Errorf("got %q, %v", got.Text, err)
	}
}

func TestEveryShapeOfCallIsOneCall(t *testing.T) {
	delta := func(d string) string { return `{"choices":[{"delta":` + d + `}]}` }
	call := func(id, name, arguments string) string {
		return delta(fmt.Sprintf(`{"tool_calls":[{"index":0,"id":%q,"function":{"name":%q,"arguments":%q}}]}`, id, name, arguments))
	}
	for body, want := range map[string]string{
		choice(`{"function_call":{"name":"f","arguments":"{\"a\":1}"}}`, "function_call"):                                              `f{"a":1}`,
		choice(`{"function_call":{"name":"f","arguments":{"a":1}}}`, "stop"):                                                           `f{"a":1}`,
		choice(`{"content":"hi","function_call":null}`, "stop"):                                                                        ``,
		choice(`{"function_call":{"name":"f"},"tool_calls":[{"function":{"name":"f"}}]}`, "stop"):                                      `f{}`,
		choice(`{"tool_calls":[{"index":0,"function":{"name":"f"}},{"index":0,"function":{"name":"f"}}]}`, "stop"):                     `f{}f{}`,
		events(delta(`{"function_call":{"name":"f","arguments":"{\"a\""}}`), delta(`{"function_call":{"arguments":":1}"}}`), "[DONE]"): `f{"a":1}`,
		events(call("x", "f", `{"a"`), call("x", "f", `:1}`), call("x", "f", ""), "[DONE]"):                                            `f{"a":1}`,
		events(call("x", "f", ""), call("y", "f", ""), "[DONE]"):                                                                       `f{}f{}`,
		events(call("x", "f", `{"a":1}`), call("y", "f", `{"a":2}`), "[DONE]"):                                                         `f{"a":1}f{"a":2}`,
	} {
		response, err := answerTo(t, "chat", 0, body)
		got := ""
		for _, call := range response.ToolCalls {
			got += call.Name + string(call.Arguments)
		}
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v", body, got, err)
		}
	}
}

func TestThinkingInAnyTagIsKeptApart(t *testing.T) {
	for text, want := range map[string]string{
		"<thought>Is it nine? No.</thought>We open at ten.": "We open at ten.",
		"<THINK>İİ nine</Think> ten":                        "ten",
		"[THINK]nine[/THINK]ten":                            "ten",
		"<|channel|>analysis<|message|>nine<|end|><|start|>assistant<|channel|>final<|message|>ten": "ten",
		"[Think big](https://example.com) is our <thought>motto</thought>.":                         "[Think big](https://example.com) is our <thought>motto</thought>.",
	} {
		shown, request := "", question()
		request.OnText = func(piece string) { shown += piece }
		onEveryAPI(t, mock.Answer{Text: text}, request, func(where string, got Response, err error) {
			if err != nil || got.Text != want || (text != want) != strings.Contains(got.Reasoning, "nine") || shown != "" && shown != want {
				t.Errorf("%s: got %+v, shown %q, %v", where, got, shown, err)
			}
			shown = ""
		})
	}
}

func TestAPromptThatTheServerCutIsAnError(t *testing.T) {
	prose := strings.Repeat("The parcel left our depot on Monday and arrived late. ", 963)
	for _, c := range []struct {
		name, prompt string
		tokens       int
		cut          bool
	}{
		{"at Ollama's default", prose, 4096, true},
		{"at half a window", prose, 2050, true},
		{"at a size of the user's", prose, 6000, true},
		{"Chinese", strings.Repeat("包裹周一离开仓库但是很晚才到达", 3500), 4096, true},
		{"whole", prose, 10600, false},
		{"whole, and just a window's size", prose[:19000], 4096, false},
		{"whole, with long rules", strings.Repeat(strings.Repeat("-", 80)+" a\n", 800), 2500, false},
		{"not counted", prose, 10, false},
	} {
		request := Request{Messages: []eval.Message{{Role: eval.RoleUser, Content: c.prompt}}}
		onEveryAPI(t, mock.Answer{Text: "5", InputTokens: c.tokens}, request, func(where string, got Response, err error) {
			if (err != nil) != c.cut || c.cut && !strings.Contains(err.Error(), "context length") || got.Usage.InputTokens != c.tokens {
				t.Errorf("%s, %s: got %+v, %v", c.name, where, got.Usage, err)
			}
		})
	}
	for ref, body := range map[string]string{
		"openai/m":    `{"choices":[{"message":{"content":"5"}}],"usage":{"prompt_tokens":4096,"prompt_tokens_details":{"cached_tokens":6500}}}`,
		"anthropic/m": `{"content":[],"usage":{"input_tokens":4096,"cache_read_input_tokens":6500}}`,
	} {
		client, _ := answering(t, ref, mock.Answer{Raw: body})
		complete(t, client, Request{Messages: []eval.Message{{Role: eval.RoleUser, Content: prose}}})
	}
}

func TestThinkingCountedOnlyInTheTotalIsPaidFor(t *testing.T) {
	for usage, want := range map[string]int{
		`{"prompt_tokens":20,"completion_tokens":424,"total_tokens":1016}`:                                                     996,
		`{"prompt_tokens":20,"completion_tokens":424,"total_tokens":444,"completion_tokens_details":{"reasoning_tokens":400}}`: 424,
		`{"prompt_tokens":20,"completion_tokens":424}`:                                                                         424,
	} {
		for _, body := range []string{
			`{"choices":[{"message":{"content":"a"}}],"usage":` + usage + `}`,
			events(`{"choices":[{"delta":{"content":"a"}}]}`, `{"choices":[],"usage":`+usage+`}`, "[DONE]"),
		} {
			if got, err := answerTo(t, "chat", 0, body); err != nil || got.Usage.InputTokens != 20 || got.Usage.OutputTokens != want {
				t.Errorf("%s: got %+v, %v", body, got.Usage, err)
			}
		}
	}
}

func TestARefusalMayTellOfWhatTheModelWrote(t *testing.T) {
	for _, reported := range []string{
		`{"message":"Could not finish the message because max_tokens or model output limit was reached.","type":"invalid_request_error"}`,
		`{"message":"Failed to generate JSON.","code":"json_validate_failed","failed_generation":"max completion tokens reached before generating a valid document"}`,
	} {
		for status, body := range map[int]string{400: `{"error":` + reported + `}`, 200: events(`{"error":` + reported + `}`)} {
			if got, err := answerTo(t, "chat", status, body); err != nil || !got.CutOff || len(got.Notes) > 0 {
				t.Errorf("%s: got %+v, %v", body, got, err)
			}
		}
	}
	const malformed = `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"<function=refund{oops"}}`
	for body, isModels := range map[string]bool{malformed: true, events(malformed): true, `{"error":{"message":"tools.0 is wrong"}}`: false} {
		status := 400
		if strings.HasPrefix(body, "data") {
			status = 200
		}
		_, err := answerTo(t, "chat", status, body)
		if failure, _ := errors.AsType[*transport.Failure](err); failure == nil || failure.ModelsFault != isModels || strings.Contains(err.Error(), "refund{oops") != isModels {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestAWaitInTheBodyIsKeptAndADailyQuotaStops(t *testing.T) {
	gemini := func(quota string) string {
		return `[{"error":{"code":429,"message":"Quota exceeded.","details":[{"violations":[{"quotaId":"` + quota + `"}]},{"retryDelay":"12s"}]}}]`
	}
	for body, wait := range map[string]time.Duration{
		gemini("GenerateRequestsPerMinutePerProjectPerModel"):                         12 * time.Second,
		`{"error":{"message":"Limit reached. Please try again in 1m2.5s."}}`:          62500 * time.Millisecond,
		`{"error":{"message":"Please retry after 20 seconds."}}`:                      20 * time.Second,
		`{"error":{"message":"Limit on requests per day. Please try again in 8.5s"}}`: 8500 * time.Millisecond,
		gemini("GenerateRequestsPerDayPerProjectPerModel-FreeTier"):                   -1,
		`{"error":{"message":"Limit on tokens per day. Please try again in 41m3s."}}`: -1,
	} {
		_, err := answerTo(t, "chat", 429, body)
		failure, _ := errors.AsType[*transport.Failure](err)
		if stops := errors.Is(err, eval.ErrCredentials); stops != (wait < 0) || !stops && failure.RetryAfter != wait || strings.Contains(failure.Detail, "{") {
			t.Errorf("%s: got %v, to wait %s", body, err, failure.RetryAfter)
		}
	}
}

func TestReleasedCausesKeepTheirWords(t *testing.T) {
	got := []string{
		api.CauseContentFilter, api.CauseCutOff, api.CauseProviderError, api.CauseUnclosedThinking, api.CauseUnfinished,
		transport.CauseBadRequest, transport.CauseBrokenStream, transport.CauseConnectionLost, transport.CauseError, transport.CauseMapping,
		transport.CauseNoConnection, transport.CauseRedirect, transport.CauseRefused, transport.CauseTimeout, transport.CauseTLS,
		transport.CauseTooLarge, transport.CauseUnknownHost, transport.CauseUnreadable,
	}
	want := strings.Split("content filter,cut off,provider error,unclosed thinking,unfinished,bad request,broken stream,connection lost,error,mapping,"+
		"no connection,redirect,connection refused,timeout,TLS,too large,unknown host,unreadable", ",")
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
