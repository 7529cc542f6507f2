package target

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/internal/mock"
)

func modelCall(id, name, arguments string) eval.ToolCall {
	return eval.ToolCall{ID: id, Name: name, Arguments: json.RawMessage(arguments)}
}

func alwaysGives(name, result string) eval.Tool {
	return eval.Tool{Name: name, Results: []eval.ToolResult{{Result: json.RawMessage(result)}}}
}

// onEveryAPI runs a test on each API, streamed and not, with a model that gives these answers in turn.
func onEveryAPI(t *testing.T, spec eval.ChatSpec, answers []mock.Answer, test func(*testing.T, eval.Dialogue, *mock.Server)) {
	for _, api := range []string{"chat", "responses", "messages"} {
		for _, spec.Stream = range []bool{false, true} {
			t.Run(fmt.Sprint(api, " stream ", spec.Stream), func(t *testing.T) {
				server := mock.New(t, func(call mock.Call) mock.Answer { return answers[min(call.Number, len(answers))-1] })
				spec.Model = server.Model("openai/m")
				spec.Model.API, spec.Model.Price = api, &eval.Price{Input: 1e6}
				test(t, mustBuild(t, eval.TargetSpec{Chat: &spec}).Start("c"), server)
			})
		}
	}
}

// following is the next turn, with the reply as it comes back from a store.
func following(t *testing.T, first eval.Request, reply eval.Reply, message string) eval.Request {
	var stored eval.Reply
	if data, err := json.Marshal(reply); err != nil || json.Unmarshal(data, &stored) != nil {
		t.Fatal(err)
	}
	next := saying(message)
	next.History = append(bot.Messages(&first), stored.Message())
	return next
}

func wantHeard(t *testing.T, server *mock.Server, want ...string) {
	t.Helper()
	if got := server.Calls()[len(server.Calls())-1].History(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAModelReadsItsResultsAndHearsThemInLaterTurns(t *testing.T) {
	spec := eval.ChatSpec{ToolChoice: "required", Tools: []eval.Tool{
		{Name: "lookup", Results: []eval.ToolResult{{When: []byte(`{"id":9100000000000000001}`), Result: []byte(`{"total":25}`)}, {Error: "no such order"}}},
		alwaysGives("refund", `"ok"`),
	}}
	answers := []mock.Answer{
		{Reasoning: "first look", Signature: "S1", Text: "Let me check.", ToolCalls: []eval.ToolCall{
			modelCall("a", "lookup", `{"id":9100000000000000001}`), modelCall("b", "lookup", `{"id":9100000000000000002}`),
		}},
		{Reasoning: "then pay", Signature: "S2", ToolCalls: []eval.ToolCall{modelCall("c", "refund", `{}`)}},
		{Text: "Refunded $25."},
	}
	onEveryAPI(t, spec, answers, func(t *testing.T, dialogue eval.Dialogue, server *mock.Server) {
		request, shown := saying("Refund"), ""
		request.OnText = func(piece string) { shown += piece }
		reply := send(t, dialogue, request)
		var steps []string
		for _, step := range reply.Steps {
			steps = append(steps, fmt.Sprint(step.Type, " ", step.Parallel))
		}
		if reply.Text != "Let me check.\n\nRefunded $25." || shown != "" && shown != reply.Text || reply.Reasoning != "first look\n\nthen pay" ||
			strings.Join(steps, ",") != "text false,tool false,tool true,tool false,text false" || reply.ToolCalls[1].Error != "no such order" {
			t.Errorf("got %+v, shown %q", reply, shown)
		}
		var took eval.Millis
		for _, exchange := range reply.Exchanges {
			took += exchange.Took
		}
		if u := reply.Usage; u.Calls != 3 || u.InputTokens != 30 || u.OutputTokens != 15 || *u.Cost != 30 || len(reply.Exchanges) != 3 || reply.Latency != took {
			t.Errorf("got %+v in %v of %v", u, reply.Latency, took)
		}
		send(t, dialogue, following(t, request, reply, "Thanks"))
		wantHeard(t, server, "user: Refund", "signed: S1", "assistant: Let me check.",
			`call a: lookup {"id":9100000000000000001}`, `call b: lookup {"id":9100000000000000002}`, `result a: {"total":25}`, "result b: no such order",
			"signed: S2", "call c: refund {}", "result c: ok", "assistant: Refunded $25.", "user: Thanks")
		for i, call := range server.Calls() {
			if call.Field("tool_choice").Exists() != (i == 0 || i == 3) {
				t.Errorf("call %d has the tool_choice %s", i, call.Field("tool_choice"))
			}
		}
	})
}

func TestAToolWithNoSourceEndsTheTurn(t *testing.T) {
	answers := []mock.Answer{{ToolCalls: []eval.ToolCall{modelCall("a", "book", `{}`), modelCall("b", "lookup", `{}`)}}, {Text: "Booked."}}
	spec := eval.ChatSpec{MaxSteps: 1, Tools: []eval.Tool{{Name: "book"}, {Name: "lookup"}}}
	onEveryAPI(t, spec, answers, func(t *testing.T, dialogue eval.Dialogue, server *mock.Server) {
		reply := send(t, dialogue, saying("Book"))
		if len(server.Calls()) != 1 || reply.ToolCalls[0].Answered() {
			t.Errorf("got %+v", reply)
		}
		if plain := send(t, dialogue, following(t, saying("Book"), reply, "And?")); plain.Steps != nil {
			t.Errorf("a plain reply has the steps %+v", plain.Steps)
		}
		wantHeard(t, server, "user: Book", "call a: book {}", "call b: lookup {}", "result a: "+eval.NeutralResult, "result b: "+eval.NeutralResult, "user: And?")
	})
}

func TestAModelIsToldOfItsMistakes(t *testing.T) {
	answers := []mock.Answer{{ToolCalls: []eval.ToolCall{modelCall("a", "lokup", `{}`), modelCall("b", "lookup", `[1]`)}}, {Text: "Sorry."}}
	onEveryAPI(t, eval.ChatSpec{Tools: []eval.Tool{alwaysGives("lookup", "1")}}, answers, func(t *testing.T, dialogue eval.Dialogue, server *mock.Server) {
		reply := send(t, dialogue, saying("Look"))
		heard := server.Calls()[1].History()
		if reply.Text != "Sorry." || heard[3] != "result a: there is no tool named lokup; the tools are: lookup" || heard[4] != "result b: "+reply.ToolCalls[1].Error {
			t.Errorf("got %+v after %q", reply, heard)
		}
	})
}

func TestALoopIsTheModelsFault(t *testing.T) {
	answers := []mock.Answer{{ToolCalls: []eval.ToolCall{modelCall("a", "lookup", `{}`)}}}
	onEveryAPI(t, eval.ChatSpec{Tools: []eval.Tool{alwaysGives("lookup", "1")}}, answers, func(t *testing.T, dialogue eval.Dialogue, server *mock.Server) {
		reply, err := dialogue.Send(t.Context(), saying("Look"))
		if !IsModelsFault(err) || Cause(err) != "loop" || len(server.Calls()) != 10 || len(reply.ToolCalls) != 10 || reply.Usage.Calls != 10 {
			t.Errorf("got %v after %d calls", err, len(server.Calls()))
		}
	})
}

func TestAToolRunsOnceThroughRetriesAndNeverForACutOffCall(t *testing.T) {
	var runs atomic.Int32
	address := serve(t, func(http.ResponseWriter, *http.Request) { runs.Add(1) })
	refund := []eval.ToolCall{modelCall("a", "refund", `{}`)}
	answers := []mock.Answer{{ToolCalls: refund}, {Status: 500}, {Reset: true}, {ToolCalls: refund, CutOff: true}}
	spec := eval.ChatSpec{Tools: []eval.Tool{{Name: "refund", Server: &eval.ToolServer{URL: address}}}}
	onEveryAPI(t, spec, answers, func(t *testing.T, dialogue eval.Dialogue, _ *mock.Server) {
		reply, err := dialogue.Send(t.Context(), saying("Refund"))
		if ran := runs.Swap(0); Cause(err) != "cut off" || IsModelsFault(err) || ran != 1 || len(reply.ToolCalls) != 1 || len(reply.Exchanges) != 5 {
			t.Errorf("ran %d times; got %+v, %v", ran, reply.ToolCalls, err)
		}
	})
}

func TestACallLeftInTheTextIsNotTakenForNoCall(t *testing.T) {
	for text, unseen := range map[string]bool{
		`<tool_call>{"name": "refund", "arguments": {}}</tool_call>`:   true,
		"```json\n" + `{"name": "refund", "parameters": {}}` + "\n```": true,
		`<function=refund>{}</function>`:                               true,
		`I cannot refund that.`:                                        false,
		`{"name": "refund policy", "days": 30}`:                        false,
	} {
		spec := &eval.ChatSpec{Model: mock.New(t, mock.Says(text)).Model("openai/m"), Tools: []eval.Tool{{Name: "refund"}}}
		reply := send(t, mustBuild(t, eval.TargetSpec{Chat: spec}).Start("c"), saying("Refund"))
		if reply.Text != text || (reply.Unseen[eval.ObserveToolCalls] != "") != unseen {
			t.Errorf("%s: got %v", text, reply.Unseen)
		}
	}
}
