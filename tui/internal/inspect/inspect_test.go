package inspect_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestEveryTryIsShownAndCopiesAsCurlWithoutItsSecret(t *testing.T) {
	t.Setenv("SHOP_PASS", "dummy-canary-71")
	w := tuitest.New(t)
	var calls atomic.Int32
	bot := w.Bot("bot", func([]string) tuitest.Answer {
		if calls.Add(1) == 1 {
			return tuitest.Answer{Text: "busy", Status: 503}
		}
		return tuitest.Answer{Text: "you sent dummy-canary-71"}
	})
	bot = strings.Replace(bot, "{", `{headers: {X-Shop-Pass: "${SHOP_PASS}"}, retries: 1, retry_backoff: 1ms, `, 1)
	suite := w.Suite(fmt.Sprintf(`{targets: [%s], scripts: [{interactions: [{user_message: hello, reference_reply: Paris}]}]}`, bot))
	ui := w.Open(routes.Session{Session: w.Play(suite)}).Lacks("canary").Press("i")
	ui.See("▌✗ judge:offline").Press("g").See("try 1 of 2", "503", `content: "hello"`, "X-Shop-Pass: ${SHOP_PASS}", "busy")
	ui.Press("w").See(`"content":"hello"`)
	ui.Press("j").See("you sent ${SHOP_PASS}").Press("j").See("latency", "requests      2").Press("U").See("clipboard")
	if curl := ui.Clipboard(); !strings.HasPrefix(curl, "curl ") || !strings.Contains(curl, "SHOP_PASS") || strings.Contains(curl, "canary") {
		t.Errorf("copied %q", curl)
	}
}

func TestAJudgesPromptAndRawAnswersAreShown(t *testing.T) {
	score := eval.Graded("judge:openai/mini", 0.4, 0.6, "gives no time")
	score.Usage = eval.Usage{Calls: 2, InputTokens: 300, OutputTokens: 40}
	score.Trace = &eval.Trace{Prompt: "Grade this reply.", Answers: []string{"Hmm.", `{"score": 2}`}, Notes: []string{"asked again"}}
	c := eval.Conversation{Key: eval.Key{Script: "book", Target: "v2", Attempt: 1}, Turns: []eval.Turn{{Scores: []eval.Score{score}}}}
	ui := tuitest.New(t).Open(routes.Inspect{Conversation: c, Turn: 1}).Press("U").See("sent no request")
	ui.See("Grade this reply.", "Hmm.", "score: 2", "asked again", "300 in, 40 out, in 2 calls; cost unknown").Golden("judge").Sweep()
	if copied := ui.Press("Y").Clipboard(); !strings.Contains(copied, "Prompt:\nGrade this reply.") {
		t.Errorf("copied %q", copied)
	}
}

func TestAToolLoopShowsEachRequestEachStepAndTheState(t *testing.T) {
	var reply eval.Reply
	reply.AddText("Let me look.")
	reply.AddCall(eval.ToolCall{Name: "lookup", Arguments: []byte(`{"id":"42"}`), Result: []byte(`"{\"city\":\"K\\u00f6ln\"}"`)}, false)
	reply.State = eval.Object{"refunds": "none"}
	reply.Exchanges = []eval.Exchange{{URL: "http://bot/chat", RequestBody: "1"}, {URL: "http://bot/chat", RequestBody: "2"}}
	ui := tuitest.New(t).Open(routes.Inspect{Conversation: eval.Conversation{Turns: []eval.Turn{{Reply: reply}}}, Turn: 1})
	ui.See("Request 1 chat", "Request 2 chat", "1 Let me look.", "2 lookup").Lacks("try 1").Press("G").See(`refunds: "none"`)
	ui.Press("k").See(`id: "42"`, `city: "Köln"`).Sweep()
	ui.Press("/").Type("REFUNDS").Press("enter").See("/ refunds", "State").Lacks("lookup").Press("esc").See("lookup")
}

func TestAModelCallShowsTheSetupThatAnEarlierTurnHolds(t *testing.T) {
	setup := &eval.Setup{ID: "s", Model: "mini", Prompt: "You refund.", Tools: []eval.ToolDefinition{{Name: "pay", Description: "Pays\x1b[2J"}}}
	call := &eval.ModelCall{SetupID: "s", Depth: 1, ToolCalls: []eval.ToolCall{{Name: "pay"}}, Usage: eval.Usage{Calls: 1}}
	c := eval.Conversation{Turns: []eval.Turn{
		{Reply: eval.Reply{Exchanges: []eval.Exchange{{ModelCall: &eval.ModelCall{SetupID: "s", Setup: setup}}}}},
		{Reply: eval.Reply{Exchanges: []eval.Exchange{{Took: 1500, ModelCall: call}}}},
	}}
	ui := tuitest.New(t).Open(routes.Inspect{Conversation: c, Turn: 2})
	ui.See("◆   Model call 1", "mini", "1.5s", "tokens unknown", "ƒ pay {}", "You refund.", "pay: Pays").Sweep()
}
