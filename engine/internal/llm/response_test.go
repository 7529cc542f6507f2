package llm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/transport"
	"audition/internal/mock"
)

func answering(t *testing.T, ref string, answer mock.Answer) (*Client, *mock.Server) {
	server := mock.New(t, func(mock.Call) mock.Answer { return answer })
	m := server.Model(ref)
	m.Retries = new(0)
	return clientOf(t, m), server
}

func TestBothProtocolsGiveTheSameReplyWholeOrStreamed(t *testing.T) {
	calls := []eval.ToolCall{{Name: "book", Arguments: []byte(`{"id":9100000000000000001}`)}, {Name: "book", Arguments: []byte(`{}`)}}
	for _, ref := range []string{"openai/m", "anthropic/m"} {
		for _, stream := range []bool{false, true} {
			client, _ := answering(t, ref, mock.Answer{Text: "It is\n予約 done", Reasoning: "hm", ToolCalls: calls, CutOff: true})
			request, shown := question(), ""
			request.Stream, request.OnText = stream, func(piece string) { shown += piece }
			got := complete(t, client, request)
			if got.Text != "It is\n予約 done" || got.Reasoning != "hm" || !got.CutOff || !reflect.DeepEqual(got.ToolCalls, calls) ||
				got.Usage != (eval.Usage{Calls: 1, InputTokens: 10, OutputTokens: 5}) || stream != (shown == got.Text) || stream != (got.FirstToken > 0) {
				t.Errorf("%s, stream %v: got %+v, shown %q", ref, stream, got, shown)
			}
		}
	}
}

func choice(message, finish string) string {
	return `{"created":1.5,"error":null,"choices":[{"message":` + message + `,"finish_reason":"` + finish + `"}]}`
}

func TestOtherShapesOfAnswer(t *testing.T) {
	for body, want := range map[string]Response{
		choice(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"a"},{"type":"image_url"},{"type":"text","text":"b"}]}`, "stop"): {Text: "ab", Reasoning: "hm"},

		choice(`{"content":"a","reasoning":"hm"}`, "stop"):                           {Text: "a", Reasoning: "hm"},
		choice(`{"content":"<think>{\"score\":1}</think>{\"score\":5}"}`, ""):        {Text: `{"score":5}`, Reasoning: `{"score":1}`},
		choice(`{"content":null}`, "length"):                                         {CutOff: true},
		choice(`{"content":"<think>hm"}`, "length"):                                  {Reasoning: "hm", CutOff: true},
		choice(`{"content":null,"refusal":"No."}`, "stop"):                           {Text: "No."},
		choice(`{"tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]}`, ""): {ToolCalls: []eval.ToolCall{{Name: "f", Arguments: []byte(`{"a":1}`)}}},
		choice(`{"tool_calls":[{"function":{"name":"f","arguments":"{oops"}}]}`, ""): {ToolCalls: []eval.ToolCall{{Name: "f", Arguments: []byte(`"{oops"`)}}},
	} {
		client, _ := answering(t, "openai/m", mock.Answer{Raw: body})
		got := complete(t, client, question())
		if got = (Response{Text: got.Text, Reasoning: got.Reasoning, CutOff: got.CutOff, ToolCalls: got.ToolCalls}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestBadAnswersAreErrorsWithTheirAddress(t *testing.T) {
	const delta = `data: {"choices":[{"delta":{"content":"a"}}]}` + "\n\n"
	for _, c := range []struct {
		ref        string
		status     int
		body, want string
	}{
		{"openai", 404, `{"error":{"code":404,"message":"no such model"}}`, "HTTP 404: no such model"},
		{"openai", 503, "<h1>Back soon</h1>", "HTTP 503: <h1>Back soon</h1>"},
		{"openai", 200, `{"error":{"message":"upstream fell over"}}`, "upstream fell over"},
		{"openai", 200, "<html>", "not JSON"},
		{"openai", 200, `{"choices":[{"text":"old style"}]}`, "no choice with a message"},
		{"openai", 200, choice(`{"content":5}`, "stop"), "cannot be read"},
		{"openai", 200, choice(`{"content":"<think>maybe"}`, "stop"), "never closes"},
		{"openai", 200, choice(`{"content":"Half a"}`, "content_filter"), "safety filter"},
		{"openai", 200, delta, "ended before the reply was finished"},
		{"openai", 200, delta + `data: {"choi`, "middle of an event"},
		{"openai", 200, delta + `data: {"error":{"message":"boom"}}` + "\n\n", "boom"},
		{"openai", 200, "data: [DONE]\n\n", "no events"},
		{"anthropic", 200, `{"content":[],"stop_reason":"refusal"}`, "safety filter"},
		{"anthropic", 200, `{"choices":[]}`, "no list of content"},
		{"anthropic", 200, `data: {"type":"ping"}` + "\n\n", "before message_stop"},
		{"anthropic", 200, `data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}` + "\n\n", "Overloaded"},
	} {
		client, server := answering(t, c.ref+"/m", mock.Answer{Status: c.status, Raw: c.body})
		request := question()
		request.Stream = strings.HasPrefix(c.body, "data:")
		if _, err := client.Complete(t.Context(), request); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), server.URL+"/v1/") {
			t.Errorf("%s: got %v", c.body, err)
		}
	}
}

func TestStreamChunksOfOtherServers(t *testing.T) {
	client, _ := answering(t, "mistral/m", mock.Answer{Raw: ": hello\r\n\r\n" +
		`data:{"error":null,"choices":[{"delta":{"content":"a"}}]}` + "\r\n\r\n" +
		`data: {"choices":[{"delta":` + "\r\n" + `data: {"content":[{"type":"text","text":"b"}]},"finish_reason":"stop"}]}` + "\r\n\r\n"})
	request := question()
	request.Stream = true
	if got := complete(t, client, request).Text; got != "ab" {
		t.Errorf("got %q", got)
	}
}

func TestBadKeyOrEmptyAccountStopsAtOnceAndShowsNoKey(t *testing.T) {
	const key = "dummy-canary-71"
	for _, answer := range []mock.Answer{
		{Status: 401, Text: strings.Repeat("x", 290) + key, Header: map[string]string{"X-Echo": key}},
		{Status: 429, Raw: `{"error":{"type":"insufficient_quota"}}`},
		{Status: 429, Raw: `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`},
		{Status: 402},
		{Status: 400, Raw: `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key.","status":"INVALID_ARGUMENT"}}]`},
	} {
		server := mock.New(t, func(mock.Call) mock.Answer { return answer })
		request := question()
		request.Trace = true
		response, err := clientOf(t, server.Model("openai/m"), "OPENAI_API_KEY", key).Complete(t.Context(), request)
		if shown := fmt.Sprint(err, response); !errors.Is(err, eval.ErrCredentials) || len(server.Calls()) != 1 || strings.Contains(shown, "dummy") ||
			response.Exchanges[0].RequestHeaders["Authorization"] != "Bearer ${OPENAI_API_KEY}" {
			t.Errorf("after %d calls got %s", len(server.Calls()), shown)
		}
	}
}

func TestInputThatIsTooLongIsNotSentAgain(t *testing.T) {
	server := mock.New(t, func(mock.Call) mock.Answer {
		return mock.Answer{Status: 500, Text: "input (902 tokens) is too large to process"}
	})
	if _, _, err := clientOf(t, server.Model("openai/e")).Embed(t.Context(), []string{"a"}); err == nil || len(server.Calls()) != 1 {
		t.Errorf("got %v after %d calls", err, len(server.Calls()))
	}
}

func TestWaitIsCountedApartFromLatency(t *testing.T) {
	server := mock.New(t, func(call mock.Call) mock.Answer {
		if call.Number == 1 {
			return mock.Answer{Status: 429, Header: map[string]string{"Retry-After": "0.2"}}
		}
		return mock.Answer{Text: "yes", InputTokens: 1000, OutputTokens: 500}
	})
	m := server.Model("openai/m")
	m.Price = &eval.Price{Input: 2, Output: 10}
	request := question()
	request.Trace = true
	got := complete(t, clientOf(t, m), request)
	if got.Waited < 200 || got.Latency != got.Exchanges[1].Took || got.Usage.Calls != 1 || math.Abs(*got.Usage.Cost-0.007) > 1e-12 || len(got.Notes) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestUnknownPriceOrCountIsNoCost(t *testing.T) {
	listed := eval.Model{Provider: "anthropic", Model: "claude-haiku-4-5-20251001"}
	if price := PriceOf(listed); price == nil || usageOf(price, 0, 0).Cost != nil {
		t.Errorf("got %v", price)
	}
	listed.BaseURL = "http://elsewhere.test"
	if PriceOf(listed) != nil || PriceOf(eval.Model{Provider: "openai", Model: "gpt-4o-tiny"}) != nil {
		t.Error("a price was made up")
	}
}

func TestTimeoutIsNotTakenForAnInterruption(t *testing.T) {
	server := mock.New(t, func(mock.Call) mock.Answer { return mock.Answer{Delay: time.Hour} })
	m := server.Model("openai/m")
	m.Timeout = eval.Duration(50 * time.Millisecond)
	client := clientOf(t, m)
	if _, err := client.Complete(t.Context(), question()); transport.Cause(err) != "timeout" || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := client.Complete(ctx, question()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEmbeddingsComeInOrderAndInFull(t *testing.T) {
	server := mock.New(t, func(call mock.Call) (answer mock.Answer) {
		for _, input := range call.Inputs {
			answer.Vectors = append(answer.Vectors, []float32{float32(len(input))})
		}
		return answer
	})
	texts := make([]string, 70)
	for i := range texts {
		texts[i] = strings.Repeat("x", i)
	}
	vectors, usage, err := clientOf(t, server.Model("openai/e")).Embed(t.Context(), texts)
	if err != nil || len(vectors) != 70 || vectors[69][0] != 69 || usage.Calls != 3 || usage.InputTokens != 30 {
		t.Errorf("got %v, %+v, %v", vectors, usage, err)
	}
	for body, want := range map[string][][]float32{
		`{"data":[{"index":1,"embedding":[2]},{"index":0,"embedding":[1]}]}`: {{1}, {2}},
		`{"data":[{"embedding":[1]}]}`:                                       nil,
		`{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`:                   nil,
	} {
		client, _ := answering(t, "openai/e", mock.Answer{Raw: body})
		if got, _, err := client.Embed(t.Context(), []string{"a", "b"}); !reflect.DeepEqual(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%s: got %v, %v", body, got, err)
		}
	}
}

func TestThinkingIsSplitOffWholeOrInPieces(t *testing.T) {
	for text, want := range map[string]string{
		" <think>a</think>\n<thinking>b</thinking> yes": "yes",
		"Use <think> and </think> tags.":                "Use <think> and </think> tags.",
		" <b>bold</b>":                                  " <b>bold</b>",
		"<think>never":                                  "",
	} {
		shown := ""
		show := WithoutThinking(func(piece string) { shown += piece })
		for _, r := range text {
			show(string(r))
		}
		if got, _, closed := SplitThinking(text); got != want || shown != want || closed != (want != "") {
			t.Errorf("%q: got %q, shown %q, closed %v", text, got, shown, closed)
		}
	}
	if got, thinking, _ := SplitThinking("maybe 1\n</think>\n\n5"); got != "5" || thinking != "maybe 1" {
		t.Errorf("got %q after %q", got, thinking)
	}
}
