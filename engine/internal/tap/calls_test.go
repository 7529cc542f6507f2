package tap_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
)

const (
	pay   = `call_pay pay {"id":"42"}`
	look  = `call_look look {"id":"42"}`
	task  = `call_task delegate {"task":"Refund order 42"}`
	other = `call_other delegate {"task":"Refund order 43"}`
)

var (
	hello = user("Refund it")
	done  = mock.Answer{Text: "Done."}
)

func TestCallsOfATurn(t *testing.T) {
	shop := func(messages ...string) string {
		return chat("You sell.", "look pay delegate final_answer respond", messages...)
	}
	helper := func(messages ...string) string { return chat("You refund.", "pay", messages...) }
	for name, c := range map[string]struct {
		answers []mock.Answer
		bodies  []string
		want    string
	}{
		"a result confirms its call": {
			[]mock.Answer{asks(pay)}, []string{shop(hello), shop(hello, ran(pay, "paid"))}, "pay=paid",
		},
		"a call whose result reaches no model": {
			[]mock.Answer{asks(pay)}, []string{shop(hello)}, "pay?",
		},
		"a sub-agent": {
			[]mock.Answer{asks(task), asks(pay), done, asks(look)},
			[]string{
				shop(hello), helper(user("Refund order 42")), helper(user("Refund order 42"), ran(pay, "paid")),
				shop(hello, ran(task, "ok")), shop(hello, ran(task, "ok"), ran(look, "seen")),
			},
			"delegate=ok >pay=paid look=seen",
		},
		"two sub-agents at once, the second first": {
			[]mock.Answer{asks(task, other), asks(`call_43 pay {"id":"43"}`), asks(pay)},
			[]string{
				shop(hello), helper(user("Refund order 43")), helper(user("Refund order 42")),
				helper(user("Refund order 43"), ran(`call_43 pay {"id":"43"}`, "b")), helper(user("Refund order 42"), ran(pay, "a")),
				shop(hello, ran(task, "A"), ran(other, "B")),
			},
			"delegate=A >pay=a delegate=B >pay=b",
		},
		"a hand-off": {
			[]mock.Answer{asks(task), asks(pay)},
			[]string{shop(hello), helper(hello, ran(task, "ok")), helper(hello, ran(task, "ok"), ran(pay, "paid"))},
			"delegate=ok pay=paid",
		},
		"one id for every call": {
			[]mock.Answer{asks(pay), asks(pay)},
			[]string{shop(hello), shop(hello, ran(pay, "first")), shop(hello, ran(pay, "first"), ran(pay, "second"))},
			"pay=first pay=second",
		},
		"ids of the agent's own": {
			[]mock.Answer{asks(pay)}, []string{shop(hello), shop(hello, ran(`own_1 pay {"id": "42"}`, "paid"))}, "pay=paid",
		},
		"a call that the agent's code made, after an example that it did not": {
			nil, []string{shop(user("Example"), ran(pay, "paid"), hello, ran(look, "seen"))}, "look=seen",
		},
		"a refused request is no call": {
			[]mock.Answer{{Status: 429, Text: "slow down"}, asks(pay), {Status: 500, Text: "oops"}},
			[]string{shop(hello), shop(hello), shop(hello, ran(pay, "paid")), shop(hello, ran(pay, "paid"))},
			"pay=paid",
		},
		"an agent that starts over may have run the first": {
			[]mock.Answer{asks(pay), asks(`call_again pay {"id":"42"}`)},
			[]string{shop(hello), shop(hello), shop(hello, ran(`call_again pay {"id":"42"}`, "paid"))},
			"pay? pay=paid",
		},
		"history as text, and a final answer": {
			[]mock.Answer{asks(look), asks(pay), asks(`call_end final_answer {"answer":"Sorry."}`)},
			[]string{
				shop(hello),
				shop(hello, assistant("Calling tools:\n[{'id': 'call_look'}]"), user("Observation:\n{'total': 25}")),
				shop(hello, assistant("Calling tools:\n[{'id': 'call_look'}]"), user("Observation:\n{'total': 25}"),
					assistant("Calling tools:\n[{'id': 'call_pay'}]"), user("Call id: call_pay\nError: gateway down")),
			},
			"look={'total': 25} pay=Error: gateway down",
		},
		"two results in one text, in the order of the account": {
			[]mock.Answer{asks(pay, look)},
			[]string{shop(hello), shop(hello, assistant("Calling call_look, call_pay"), user("Observation:\n{'total': 25}\npaid"))},
			"pay=paid look={'total': 25}",
		},
		"two results in one text that cannot be told apart": {
			[]mock.Answer{asks(pay, look)},
			[]string{shop(hello), shop(hello, assistant("Calling call_pay, call_look"), user("Observation:\npaid\nin full\n25"))},
			"pay look",
		},
		"agents whose prompts open with the same markup": {
			[]mock.Answer{asks(task), asks(pay)},
			[]string{chat("<role>\nYou sell.", "pay delegate", hello), chat("<role>\nYou refund.", "pay delegate", user("Refund order 42"))},
			"delegate? >pay?",
		},
		"a failure told as text, with no account of its call": {
			[]mock.Answer{asks(pay)}, []string{shop(hello), shop(user("Refund it\nError: the tool 'pay' is down"))}, "pay=Error: the tool 'pay' is down",
		},
		"a call that delivers the reply": {
			[]mock.Answer{asks(`call_end respond {"text":"Done."}`)}, []string{shop(hello)}, "respond",
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply := newRig(t, inOrder(c.answers...)).turn("Refund it", c.bodies...)
			want(t, "calls", outline(reply.ToolCalls), c.want)
			want(t, "unseen", fmt.Sprint(reply.Unseen), "map[]")
			want(t, "exchanges", len(reply.Exchanges), len(c.bodies))
		})
	}
}

func TestABareMessageMayBeAFailure(t *testing.T) {
	for result, doubted := range map[string]bool{
		"payment gateway unavailable": true, "[Errno 111] Connection refused": true, "Order 42 does not exist": true,
		"paid": false, "Verified.": false, `{'note': 'unavailable'}`: false, "Error: declined": false,
	} {
		reply := newRig(t, inOrder(asks(pay))).turn("Refund it", chat("", "pay", hello), chat("", "pay", hello, ran(pay, result)))
		want(t, result, reply.ToolCalls[0].MayHaveFailed, doubted)
	}
}

func TestAClientsRetryOfAnAnsweredRequestCountsOnce(t *testing.T) {
	again := `call_again pay {"id":"42"}`
	r := newRig(t, inOrder(asks(pay), asks(again)))
	reply, _ := r.try(eval.Request{}, func() string {
		post(t, r.url("/chat/completions"), chat("", "pay", hello), "X-Stainless-Retry-Count", "0")
		post(t, r.url("/chat/completions"), chat("", "pay", hello), "X-Stainless-Retry-Count", "1")
		return r.sending("/chat/completions", chat("", "pay", hello, ran(again, "paid")))()
	})
	want(t, "calls", outline(reply.ToolCalls), "pay=paid")
}

func TestAStreamThatBrokeOffCountsOnce(t *testing.T) {
	broken := mock.Answer{Raw: `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"call_cut","function":{"name":"pay","arguments":"{}"}}]}}]}` + "\n\n"}
	reply := newRig(t, inOrder(broken, asks(pay))).turn("", chat("", "pay", hello), chat("", "pay", hello), chat("", "pay", hello, ran(pay, "paid")))
	want(t, "calls", outline(reply.ToolCalls), "pay=paid")
	want(t, "model calls", reply.Usage.Calls, 2)
	want(t, "unseen", len(reply.Unseen), 0)
}

func TestResponsesThatGoOnFromAnEarlierOne(t *testing.T) {
	r := newRig(t, inOrder(asks(pay)))
	r.script.ReplaceResults = map[string][]eval.ToolResult{"pay": {{Error: "declined"}}}
	const head = `{"model":"m","stream":true,"instructions":"You refund.","tools":[{"type":"function","name":"pay"}],`
	reply := r.turnAt("/responses", "Refund it", head+`"input":"Refund it"}`,
		head+`"previous_response_id":"resp_1","input":[{"type":"function_call_output","call_id":"call_pay","output":"paid"}]}`)
	want(t, "calls", outline(reply.ToolCalls), "pay!declined")
	want(t, "what the model was told", r.provider.Calls()[1].Field("input.0.output").Str, "declined")
	want(t, "prompt", reply.Exchanges[0].ModelCall.Setup.Prompt, "You refund.")
}

func TestACallThatWaitsForApprovalShowsInTheTurnInWhichItRuns(t *testing.T) {
	r := newRig(t, inOrder(asks(pay)))
	want(t, "the turn that asks", outline(r.turn("Refund it", chat("", "pay", hello)).ToolCalls), "pay?")
	want(t, "the turn that approves", outline(r.turn("Yes", chat("", "pay", hello, ran(pay, "paid"))).ToolCalls), "pay=paid")
	want(t, "the next turn", outline(r.turn("Thanks", chat("", "pay", hello, ran(pay, "paid"), user("Thanks"))).ToolCalls), "")
}

func TestAResultThatWasTheReplyIsNoCallOfTheNextTurn(t *testing.T) {
	r := newRig(t, inOrder(asks(pay)))
	r.turn("Refund it", chat("", "pay", hello))
	want(t, "calls", outline(r.turn("Thanks", chat("", "pay", hello, ran(pay, "Done."), user("Thanks"))).ToolCalls), "")
}

func TestCallsThatCannotBeSeen(t *testing.T) {
	for name, c := range map[string]struct {
		route   string
		answers []mock.Answer
		bodies  []string
		why     string
	}{
		"no traffic":                 {"", nil, nil, "no request to a model came through the tap"},
		"a provider in trouble":      {"", []mock.Answer{{Status: 401, Text: "bad key"}}, []string{chat("", "pay", hello)}, "HTTP 401: bad key"},
		"another protocol":           {"/completions", nil, []string{`{"prompt":"Hi"}`}, "the agent called /v1/completions"},
		"a body that is not JSON":    {"", nil, []string{"\x1f\x8b"}, "not JSON"},
		"an answer of another shape": {"", []mock.Answer{{Raw: `{"text":"Hi"}`}}, []string{chat("", "pay", hello)}, "cannot be read"},
		"a call in a known text form": {
			"", []mock.Answer{{Text: "Action: pay\nAction Input: {}"}}, []string{chat("", "look", hello)}, "as text or code",
		},
		"a text that is acted on": {
			"", []mock.Answer{{Text: "PAY 42"}}, []string{chat("", "", hello), chat("", "", hello, assistant("PAY 42"), user("ok"))}, "as text or code",
		},
		"a reply made by code":     {"", []mock.Answer{{Text: `{"intent":"refund"}`}}, []string{chat("", "", hello)}, "own code decided"},
		"a plain chat is seen":     {"", nil, []string{chat("", "", hello)}, ""},
		"so is a router before it": {"", []mock.Answer{{Text: "smalltalk"}}, []string{chat("Route.", "", hello), chat("Chat.", "", hello)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if c.route == "" {
				c.route = "/chat/completions"
			}
			why := newRig(t, inOrder(c.answers...)).turnAt(c.route, "Refund it", c.bodies...).Unseen[eval.ObserveToolCalls]
			wantIn(t, "the reason", why, c.why)
			want(t, "unseen", why != "", c.why != "")
		})
	}
}

func TestTheAgentsOwnReportsAreMergedAndItsHistoryStaysItsOwn(t *testing.T) {
	r := newRig(t, inOrder(asks(pay)))
	var heard []eval.Message
	dialogue := r.tap.Follow(agent(func(_ context.Context, request eval.Request) (eval.Reply, error) {
		heard = request.History
		post(t, r.url("/chat/completions"), chat("", "pay", hello))
		if len(heard) > 0 {
			return eval.Reply{Text: "Bye."}, nil
		}
		return eval.Reply{Text: "Paid.", ToolCalls: []eval.ToolCall{{Name: "audit"}, {Name: "pay", Result: json.RawMessage(`"paid"`)}}}, nil
	}))
	reply, _ := dialogue.Send(t.Context(), eval.Request{})
	want(t, "calls", outline(reply.ToolCalls), "audit pay=paid")
	_, _ = dialogue.Send(t.Context(), eval.Request{History: []eval.Message{{Role: eval.RoleUser}, reply.Message()}})
	want(t, "its history", outline(heard[1].Activity.ToolCalls), "audit pay=paid")
}

func TestACallAfterTheLastReplyIsNotLost(t *testing.T) {
	for answer, isLost := range map[*mock.Answer]bool{new(asks(pay)): true, {Text: "A summary."}: false} {
		r := newRig(t, inOrder(done, *answer))
		r.turn("", chat("", "pay", hello))
		post(t, r.url("/chat/completions"), chat("In the background.", "pay", hello))
		want(t, "an error at the close", r.dialogue.(eval.Closer).Close(t.Context()) != nil, isLost)
	}
}

func TestUsageThatAStreamLeavesOutIsUnknown(t *testing.T) {
	uncounted := mock.Answer{Raw: `data: {"choices":[{"delta":{"content":"Done."},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"}
	r := newRig(t, inOrder(done, done, uncounted))
	counted := r.turn("", chat("", "", hello)).Usage
	want(t, "tokens and cost", fmt.Sprint(counted.InputTokens, counted.OutputTokens, *counted.Cost), "10 5 4.5e-06")
	want(t, "with a call that was not counted", r.turn("", chat("a", "", hello), chat("b", "", hello)).Usage, eval.Usage{Calls: 2})
}

func TestStorageGrowsInStepWithTheConversation(t *testing.T) {
	r := newRig(t, inOrder())
	prompt, history, sizes := strings.Repeat("Be kind. ", 200), []string{}, []int{}
	for i := range 40 {
		history = append(history, user(fmt.Sprintf("%02d %s", i, strings.Repeat("word ", 100))))
		stored, _ := json.Marshal(r.turn("", chat(prompt, "pay", history...)))
		history, sizes = append(history, assistant("Done.")), append(sizes, len(stored))
	}
	want(t, "the prompt is stored with the first turn alone", sizes[0] > sizes[1]+len(prompt)/2, true)
	want(t, "a late turn is as small as an early one", sizes[39] < sizes[1]+50, true)
}

func TestTheTapSeesWhatAnAgentsProtocolHides(t *testing.T) {
	for _, asksModel := range []bool{true, false} {
		r := newRig(t, inOrder())
		_ = r.dialogue.(eval.Closer).Close(t.Context())
		r.dialogue = r.tap.Follow(agent(func(context.Context, eval.Request) (reply eval.Reply, _ error) {
			if asksModel {
				reply.Text = r.sending("/chat/completions", chat("You sell.", "pay", hello))()
			}
			reply.MarkUnseen(eval.ObserveToolCalls, "Chat Completions does not show them")
			return reply, nil
		}))
		if why := r.turn("Refund it").Unseen[eval.ObserveToolCalls]; (why == "") != asksModel {
			t.Errorf("with a call of the model %v, the calls are unseen as %q", asksModel, why)
		}
	}
}
