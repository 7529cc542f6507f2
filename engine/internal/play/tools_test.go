package play

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/engine/internal/reach"
	"audition/internal/mock"
)

// refundingSuite has a model that refunds order 7 as often as it is told, and then says so.
func refundingSuite(t *testing.T, times int, results ...eval.ToolResult) (eval.Suite, *mock.Server) {
	server := mock.New(t, func(call mock.Call) mock.Answer {
		if len(call.Field(`messages.#(role=="tool")#`).Array()) >= times {
			return mock.Answer{Text: "Refunded."}
		}
		return mock.Answer{ToolCalls: []eval.ToolCall{{Name: "refund", Arguments: []byte(`{"order":7}`)}}}
	})
	script := eval.Script{ID: "s", Interactions: []eval.Interaction{{UserMessage: "Refund 7"}, {UserMessage: "Thanks"}}}
	suite := playtest.Suite(nil, []eval.Script{script}, eval.Rules{Checks: []eval.CheckSpec{{Type: "contains", Value: quoted("Refunded")}}})
	suite.Targets = []eval.TargetSpec{{Name: "m", Chat: &eval.ChatSpec{
		Model: server.Model("openai/m"), MaxSteps: 3, Tools: []eval.Tool{{Name: "refund", Results: results}},
	}}}
	return suite, server
}

func scoresInBrief(c eval.Conversation) string {
	var brief []string
	for turn, score := range c.AllScores() {
		brief = append(brief, fmt.Sprintf("%d %s %s", turn, score.Name, score.Status))
	}
	return fmt.Sprint(c.Status, ": ", strings.Join(brief, ", "))
}

func afterwards(t *testing.T, stored eval.Conversation, work func([]eval.Conversation, eval.Recorder) error) eval.Conversation {
	t.Helper()
	last := stored
	if err := work([]eval.Conversation{stored}, eval.RecorderFunc(func(c eval.Conversation) error { last = c; return nil })); err != nil {
		t.Fatal(err)
	}
	return last
}

func TestALoopFailsAndStaysFailedOnResume(t *testing.T) {
	ok := eval.ToolResult{Result: quoted("ok")}
	sound, _ := refundingSuite(t, 2, ok)
	playtest.Want(t, "two calls in three steps", mustRun(t, sound).Conversations[0].Status, eval.Passed)

	suite, server := refundingSuite(t, 3, ok)
	c := mustRun(t, suite).Conversations[0]
	playtest.Want(t, "scores", scoresInBrief(c), "failed: 1 target failed")
	playtest.Want(t, "cause", c.Turns[0].Scores[0].Cause, "loop")
	playtest.Want(t, "turns", turnStatuses(c), "[failed skipped]")
	e := newEngine(t, suite, Options{})
	resumed := afterwards(t, c, func(stored []eval.Conversation, r eval.Recorder) error { return e.Resume(t.Context(), stored, r) })
	playtest.Want(t, "resumed", resumed.Status, eval.Failed)
	playtest.Want(t, "model calls", len(server.Calls()), 3)
}

func TestACallWithNoResultErrsButBrokenChecksStillFail(t *testing.T) {
	suite, _ := refundingSuite(t, 1, eval.ToolResult{When: json.RawMessage(`{"order":8}`), Result: quoted("ok")})
	script := &suite.Scripts[0]
	script.ConversationChecks = []eval.CheckSpec{{Type: "tool_call", Name: "looks up", Tool: "lookup"}}
	unchecked := mustRun(t, suite).Conversations[0]
	playtest.Want(t, "scores", scoresInBrief(unchecked), "errored: 1 target errored, 0 looks up skipped")
	playtest.Want(t, "names the call", strings.Contains(unchecked.Turns[0].Scores[0].Reason, `refund {"order":7}`), true)
	lenient := newEngine(t, suite, Options{})

	strict := suite
	strict.Scripts = []eval.Script{*script}
	never := eval.CheckSpec{Type: "tool_call", Name: "never", Tool: "refund", Negate: true}
	strict.Scripts[0].Checks, strict.Scripts[0].ConversationChecks = []eval.CheckSpec{never}, append(script.ConversationChecks, never)
	const broken = "failed: 1 target errored, 1 never failed, 0 looks up skipped, 0 never failed"
	checked := mustRun(t, strict).Conversations[0]
	playtest.Want(t, "scores", scoresInBrief(checked), broken)

	rescore := func(e *Engine, c eval.Conversation) string {
		return scoresInBrief(afterwards(t, c, func(stored []eval.Conversation, r eval.Recorder) error {
			return e.Rescore(t.Context(), stored, false, r)
		}))
	}
	playtest.Want(t, "with the check added", rescore(newEngine(t, strict, Options{}), unchecked), broken)
	playtest.Want(t, "with the check removed", rescore(lenient, checked), scoresInBrief(unchecked))
}

func TestTheTrustPromptShowsToolsAndHeaders(t *testing.T) {
	suite, _ := refundingSuite(t, 1)
	chat := suite.Targets[0].Chat
	chat.Model.Headers = map[string]string{"X-Team": "${TEAM}"}
	chat.Tools[0].Server = &eval.ToolServer{URL: "http://127.0.0.1:9/refund", Headers: map[string]string{"X-Shop": "${SHOP}"}}
	chat.MCP = []eval.ToolServer{{URL: "http://127.0.0.1:9/mcp"}, {Command: &eval.CommandSpec{Args: []string{"server.py"}}}}
	shown := strings.Join(reach.Of(&suite), "\n")
	for _, part := range []string{"variable TEAM", "variable SHOP", "calls http://127.0.0.1:9/refund", "calls http://127.0.0.1:9/mcp", "server.py"} {
		playtest.Want(t, part, strings.Contains(shown, part), true)
	}
}

func TestACallThatNothingAnswersIsErroredOnlyBesideToolsWithResults(t *testing.T) {
	suite, _ := refundingSuite(t, 1)
	suite.Scripts[0].Interactions = suite.Scripts[0].Interactions[:1]
	suite.Rules[0].Checks = []eval.CheckSpec{{Type: "tool_call", Tool: "refund"}}
	playtest.Want(t, "a test of tool choice", scoresInBrief(mustRun(t, suite).Conversations[0]), "passed: 1 tool_call passed")

	chat := suite.Targets[0].Chat
	chat.Tools = append(chat.Tools, eval.Tool{Name: "lookup", Results: []eval.ToolResult{{Result: quoted("ok")}}})
	suite.Rules[0].Checks = []eval.CheckSpec{{Type: "contains", Value: quoted("Refunded")}, {Type: "tool_call", Tool: "lookup"}}
	playtest.Want(t, "an agent that we cut short", scoresInBrief(mustRun(t, suite).Conversations[0]), "errored: 1 target errored")

	suite.Rules[0].Checks = []eval.CheckSpec{{Type: "tool_call", Tool: "refund", Negate: true}}
	playtest.Want(t, "a banned call", mustRun(t, suite).Conversations[0].Status, eval.Failed)
}
