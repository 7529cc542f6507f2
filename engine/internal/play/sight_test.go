package play

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

func botAnswering(t *testing.T, body string, response eval.ResponseSpec) eval.TargetSpec {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	response.AgentReply = "text"
	return eval.TargetSpec{Name: "bot", HTTP: &eval.HTTPSpec{URL: server.URL, Response: response}}
}

func suiteAsking(turn eval.Interaction, targets ...eval.TargetSpec) eval.Suite {
	suite := playtest.Suite(playtest.Echo, []eval.Script{{ID: "s", Interactions: []eval.Interaction{turn}}}, eval.Rules{})
	suite.Targets = targets
	return suite
}

func TestATurnsContextsDoNotStandInForAnEmptyRetrieval(t *testing.T) {
	turn := eval.Interaction{
		UserMessage: "When?", Contexts: []eval.Context{{ID: "hours"}}, ReferenceContexts: []string{"hours"},
		Checks: []eval.CheckSpec{{Type: "retrieval_recall"}},
	}
	mapped := eval.ResponseSpec{Contexts: "sources"}
	saysNone := playtest.Bot(func(context.Context, eval.Request) (eval.Reply, error) {
		return eval.Reply{Contexts: []eval.Context{}}, nil
	})
	for name, c := range map[string]struct {
		target eval.TargetSpec
		want   eval.Status
	}{
		"found":        {botAnswering(t, `{"text":"Nine","sources":["hours"]}`, mapped), eval.Passed},
		"empty":        {botAnswering(t, `{"text":"Nine","sources":[]}`, mapped), eval.Failed},
		"left out":     {botAnswering(t, `{"text":"Nine"}`, mapped), eval.Errored},
		"not mapped":   {botAnswering(t, `{"text":"Nine"}`, eval.ResponseSpec{}), eval.Passed},
		"says none":    {eval.TargetSpec{Name: "bot", Custom: saysNone}, eval.Failed},
		"says nothing": {eval.TargetSpec{Name: "bot", Custom: playtest.Bot(playtest.Echo)}, eval.Passed},
	} {
		playtest.Want(t, name, mustRun(t, suiteAsking(turn, c.target)).Conversations[0].Status, c.want)
	}
}

func TestAReferenceThatOneTargetCannotShowCostsOnlyItsOwnScores(t *testing.T) {
	turn := eval.Interaction{UserMessage: "When?", ReferenceMetadata: eval.Object{"day": "Monday"}}
	bot := botAnswering(t, `{"text":"Monday","slots":{"day":"Monday"}}`, eval.ResponseSpec{GeneratedMetadata: "slots"})
	model := eval.TargetSpec{Name: "model", Chat: &eval.ChatSpec{Model: mock.New(t, mock.Says("Monday")).Model("openai/m")}}
	session := mustRun(t, suiteAsking(turn, bot, model))
	playtest.Want(t, "beside a bot", counts(session.Summary), "1 passed, 0 failed, 1 errored, 0 pending")
	playtest.Want(t, "the fix", strings.Contains(session.Conversations[1].Turns[0].Scores[0].Reason, "play this script against a bot"), true)

	alone := suiteAsking(turn, model)
	_, err := New(alone, Options{})
	playtest.Want(t, "refused alone", err != nil, true)
	newEngine(t, alone, Options{ScoreOnly: true})
	alone.Rules[0].ErrorUnseen = true
	playtest.Want(t, "where the rules ask", counts(mustRun(t, alone).Summary), "0 passed, 0 failed, 1 errored, 0 pending")
}

func TestAFilterThatNeverPicksAnythingIsNoted(t *testing.T) {
	turn := eval.Interaction{UserMessage: "Pay", Checks: []eval.CheckSpec{{Type: "tool_call", Tool: "wire", Negate: true}}}
	for kind, absent := range map[string]int{"tool_use": 0, "tool_call": 1} {
		bot := botAnswering(t, `{"text":"Paid","items":[{"type":"tool_use","name":"wire"}]}`, eval.ResponseSpec{ToolCalls: "items[?@.type=='" + kind + "']"})
		playtest.Want(t, kind, len(mustRun(t, suiteAsking(turn, bot)).Conversations[0].Turns[0].Absent), absent)
	}
}

func TestNoCallsAsAReferenceNeedsARecordingThatShowsCalls(t *testing.T) {
	turn := eval.Interaction{UserMessage: "Pay", ReferenceToolCalls: &[]eval.ExpectedCall{}, Recorded: &eval.Reply{Text: "No"}}
	session := mustRun(t, suiteAsking(turn, eval.TargetSpec{Name: "recorded", Recorded: true}))
	playtest.Want(t, "absent", len(session.Conversations[0].Turns[0].Absent), 1)
}

func TestEstimateCountsEveryJudgedPartAndBoundsToolRounds(t *testing.T) {
	judge := mock.New(t, mock.Says(goodVerdict))
	rules := judgedBy(judge)
	judged := eval.CheckSpec{Type: "criteria", Criteria: "Is polite."}
	rules.Checks = []eval.CheckSpec{{Type: "all", Checks: []eval.CheckSpec{judged, {Type: "equals"}, {Type: "all", Checks: []eval.CheckSpec{judged}}}}}
	suite := playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 2), rules)
	estimate := newEngine(t, suite, Options{}).Estimate()
	playtest.Want(t, "judge calls", estimate.JudgeUsage.Calls, 6)
	playtest.Want(t, "as in a run", mustRun(t, suite).Summary.JudgeUsage.Calls, 6)

	chat := &eval.ChatSpec{Model: judge.Model("openai/m"), MaxSteps: 4, Tools: []eval.Tool{{Name: "find"}}}
	suite.Targets = []eval.TargetSpec{{Name: "model", Chat: chat}}
	playtest.Want(t, "with a tool that ends the turn", newEngine(t, suite, Options{}).Estimate().MostTargetCalls, 0)
	chat.Tools[0].Results = []eval.ToolResult{{Error: "none"}}
	playtest.Want(t, "with a tool that answers", newEngine(t, suite, Options{}).Estimate().MostTargetCalls, 8)
}
