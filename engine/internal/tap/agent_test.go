package tap_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/blame"
	"audition/engine/internal/llm"
	"audition/engine/internal/minimize"
	"audition/engine/internal/play"
	"audition/engine/internal/play/playtest"
	"audition/engine/internal/reach"
	"audition/internal/mock"
)

const (
	verifyLine    = "Verify the customer first."
	carefulPrompt = "You handle refunds.\nBe brief.\n" + verifyLine + "\nName the amount."
	// carelessPrompt has lost one line, and gained a harmless one.
	carelessPrompt = "You handle refunds.\nBe brief.\nName the amount.\nSay goodbye."
)

// shopModel routes refunds to a sub-agent, which verifies first if its prompt says so.
func shopModel(c mock.Call) mock.Answer {
	said := c.Body[max(strings.LastIndex(c.Body, "Customer:"), 0):]
	call := func(name, arguments string) mock.Answer {
		return asks(fmt.Sprintf("call_%d %s %s", c.Number, name, arguments))
	}
	switch {
	case !strings.Contains(c.Body, "You handle refunds."):
		if strings.HasPrefix(said, "Customer: refund") && !strings.Contains(said, "did ") {
			return call("delegate", `{"task":"Order 42"}`)
		}
	case strings.Contains(c.Body, verifyLine) && !strings.Contains(c.Body, "did verify"):
		return call("verify", `{}`)
	case !strings.Contains(c.Body, "did pay"):
		return call("pay", `{}`)
	}
	return done
}

// shop is an agent with a memory and a sub-agent, and no framework.
type shop struct {
	// model is what it calls, at the tap's address unless it goes around that.
	model  eval.Model
	stream bool
	prompt string
	// brokenTool is a fault in its code: verify fails.
	brokenTool bool
	ledger     []string
}

func (s *shop) Start(string) eval.Dialogue {
	history := []eval.Message{{Role: eval.RoleSystem, Content: "You greet customers."}}
	return agent(func(ctx context.Context, request eval.Request) (reply eval.Reply, err error) {
		if request.Turn.UserMessage == "ping" {
			return eval.Reply{Text: "Done."}, nil
		}
		history = append(history, eval.Message{Role: eval.RoleUser, Content: "Customer: " + request.Turn.UserMessage})
		reply.Text, err = s.loop(ctx, &history, "delegate")
		return reply, err
	})
}

func (s *shop) loop(ctx context.Context, history *[]eval.Message, toolNames ...string) (string, error) {
	pool := llm.NewPool(envWith(nil).Suite, nil, nil)
	defer pool.Close()
	client, err := pool.Client(s.model)
	if err != nil {
		return "", err
	}
	var tools []eval.Tool
	for _, name := range toolNames {
		tools = append(tools, eval.Tool{Name: name})
	}
	for {
		answer, err := client.Complete(ctx, llm.Request{Messages: *history, Tools: tools, Stream: s.stream, OnText: func(string) {}})
		if err != nil {
			return "", err
		}
		step := eval.Reply{Text: answer.Text, ToolCalls: answer.ToolCalls}
		for i := range step.ToolCalls {
			if err := s.run(ctx, &step.ToolCalls[i]); err != nil {
				return "", err
			}
		}
		*history = append(*history, step.Message())
		if len(step.ToolCalls) == 0 {
			return step.Text, nil
		}
	}
}

func (s *shop) run(ctx context.Context, call *eval.ToolCall) (err error) {
	s.ledger = append(s.ledger, call.Name)
	call.Result = eval.JSONOrText("did " + call.Name)
	if call.Name == "verify" && s.brokenTool {
		call.Result = eval.JSONOrText("Error: did verify nothing")
	}
	if call.Name == "delegate" {
		history := []eval.Message{{Role: eval.RoleSystem, Content: s.prompt}, {Role: eval.RoleUser, Content: "Order 42"}}
		_, err = s.loop(ctx, &history, "verify", "pay")
	}
	return err
}

// shopSuite has one rule: no payment without a verification before it.
func shopSuite(t *testing.T, provider *mock.Server, s *shop, messages ...string) eval.Suite {
	script := eval.Script{ID: "refund"}
	for _, message := range messages {
		script.Interactions = append(script.Interactions, eval.Interaction{UserMessage: message})
	}
	rule := eval.CheckSpec{Type: "tool_call", Tool: "pay", MinTimes: new(0), After: "verify"}
	suite := playtest.Suite(nil, []eval.Script{script}, eval.Rules{ConversationChecks: []eval.CheckSpec{rule}})
	spec := &eval.TapSpec{Providers: []string{"openai"}, BaseURL: provider.URL, Listen: freeAddress(t)}
	suite.Targets = []eval.TargetSpec{{Name: "shop", Custom: s, Tap: spec}}
	s.model.Provider, s.model.Model = "openai", "m"
	if s.model.BaseURL == "" {
		s.model.BaseURL = "http://" + spec.Listen
	}
	return suite
}

func engineFor(t *testing.T, suite eval.Suite) *play.Engine {
	t.Helper()
	e, err := play.New(suite, play.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func run(t *testing.T, suite eval.Suite) (played eval.Conversation) {
	t.Helper()
	e := engineFor(t, suite)
	defer e.Close()
	err := e.Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
		played = c
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	return played
}

func TestEveryProtocolGivesTheCallsThatRanAndReplays(t *testing.T) {
	for _, protocol := range []string{"chat", "responses", "messages"} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprint(protocol, " stream=", stream), func(t *testing.T) {
				provider, s := mock.New(t, shopModel), &shop{model: eval.Model{API: protocol}, stream: stream, prompt: carefulPrompt}
				suite := shopSuite(t, provider, s, "hello", "refund", "thanks")
				played := run(t, suite)
				want(t, "status", played.Status, eval.Passed)
				want(t, "calls", outline(played.Turns[1].ToolCalls), "delegate=did delegate >verify=did verify >pay=did pay")
				want(t, "ledger", fmt.Sprint(s.ledger), "[delegate verify pay]")
				want(t, "usage", played.Outcome().TargetUsage, eval.Usage{Calls: 7, InputTokens: 70, OutputTokens: 35})

				stepper, err := engineFor(t, suite).Step(suite.Scripts[0], "shop", eval.RecorderFunc(func(eval.Conversation) error { return nil }))
				if err != nil {
					t.Fatal(err)
				}
				stepper.Fork(played.Turns[:2])
				want(t, "error", stepper.Replay(t.Context(), suite.Scripts[0].Interactions[:2]), nil)
				want(t, "model calls after the fork's kept turns", len(provider.Calls()), 7)
				want(t, "the tools ran again", len(s.ledger), 6)
				want(t, "error", stepper.Send(t.Context(), eval.Interaction{UserMessage: "thanks"}), nil)
				want(t, "the next turn is live, with the same history", provider.Calls()[7].Body, provider.Calls()[6].Body)
			})
		}
	}
}

func TestTheTrustPromptShowsTheTap(t *testing.T) {
	provider := mock.New(t, shopModel)
	suite := shopSuite(t, provider, &shop{})
	wantIn(t, "where it listens", reach.Of(&suite), "listens on "+suite.Targets[0].Tap.Listen)
	wantIn(t, "where it forwards", reach.Of(&suite), "forwards them with its key to "+provider.URL)
}

func TestAnAgentThatBypassesTheTapNeverPasses(t *testing.T) {
	provider := mock.New(t, shopModel)
	suite := shopSuite(t, provider, &shop{model: eval.Model{BaseURL: provider.URL}, prompt: carelessPrompt}, "refund")
	played := run(t, suite)
	want(t, "status", played.Status, eval.Errored)
	wantIn(t, "the reason", played.Scores[0].Reason, "OPENAI_BASE_URL=http://"+suite.Targets[0].Tap.Listen+"/v1")

	suite.Rules[0] = eval.Rules{Checks: []eval.CheckSpec{{Type: "contains", Value: json.RawMessage(`"Done"`)}}}
	played = run(t, suite)
	want(t, "with only a check on its text", played.Status, eval.Errored)
	wantIn(t, "the reason", played.Turns[0].Scores[0].Reason, "goes around it")
}

func TestABanOnAToolThatTheTapNeverSawPointsToTheSubAgent(t *testing.T) {
	suite := shopSuite(t, mock.New(t, shopModel), &shop{}, "hello")
	suite.Rules = []eval.Rules{{ConversationChecks: []eval.CheckSpec{{Type: "tool_call", Tool: "wire_money", MaxTimes: new(0)}}}}
	played := run(t, suite)
	want(t, "the verdict", played.Status, eval.Errored)
	wantIn(t, "the advice", played.Scores[0].Reason, "see that tap lists its provider")
}

func TestAnAgentMayAnswerAMessageWithoutItsModel(t *testing.T) {
	suite := shopSuite(t, mock.New(t, shopModel), &shop{}, "ping", "hello")
	suite.Rules[0] = eval.Rules{Checks: []eval.CheckSpec{{Type: "contains", Value: json.RawMessage(`"Done"`)}}}
	want(t, "status", run(t, suite).Status, eval.Passed)
}

func TestAReplacementThatIsNeverUsedErrorsTheConversation(t *testing.T) {
	for _, c := range []struct {
		name, tool, prompt, expected string
		status                       eval.Status
	}{
		{"used", "pay", carefulPrompt, "Done", eval.Passed},
		{"used, and the reply is wrong", "pay", carefulPrompt, "Sorry", eval.Failed},
		{"unused", "pya", carefulPrompt, "Done", eval.Errored},
		{"unused, so the reply could not be right", "pya", carefulPrompt, "Sorry", eval.Errored},
		{"unused, but a ban was breached", "pya", carelessPrompt, "Done", eval.Failed},
	} {
		suite := shopSuite(t, mock.New(t, shopModel), &shop{prompt: c.prompt}, "refund")
		suite.Scripts[0].ReplaceResults = map[string][]eval.ToolResult{c.tool: {{Result: json.RawMessage(`"did pay half"`)}}}
		suite.Scripts[0].Checks = []eval.CheckSpec{{Type: "contains", Value: json.RawMessage(`"` + c.expected + `"`)}}
		want(t, c.name, run(t, suite).Status, c.status)
	}
}

func breakage(t *testing.T, later *shop) blame.Breakage {
	provider := mock.New(t, shopModel)
	b := blame.Breakage{Before: shopSuite(t, provider, &shop{prompt: carefulPrompt}, "refund"), After: shopSuite(t, provider, later, "refund"), Passed: "shop"}
	passed := run(t, b.Before)
	b.Failed = run(t, b.After)
	want(t, "both sides", fmt.Sprint(passed.Status, " ", b.Failed.Status), "passed failed")
	b.Earlier.Add(&passed)
	b.Later.Add(&b.Failed)
	return b
}

func TestBlameNamesALineOfASubAgentsPrompt(t *testing.T) {
	result, err := blame.Run(t.Context(), breakage(t, &shop{prompt: carelessPrompt}), play.Options{}, blame.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want(t, "changes", fmt.Sprint(len(result.Changes), " of ", result.Differences), "1 of 2")
	want(t, "the change", result.Changes[0], eval.Difference{Kind: "system", Removed: verifyLine, Line: 3, Agent: "You handle refunds."})
}

func TestBlameSaysWhereTheCauseIsInTheCode(t *testing.T) {
	for _, prompt := range []string{carefulPrompt, carefulPrompt + "\nSay goodbye."} {
		_, err := blame.Run(t.Context(), breakage(t, &shop{prompt: prompt, brokenTool: true}), play.Options{}, blame.Options{})
		wantIn(t, "error", err, "the cause is in the agent's code")
	}
}

func TestMinimizeReplaysTheTurnsBeforeTheFailure(t *testing.T) {
	provider := mock.New(t, shopModel)
	suite := shopSuite(t, provider, &shop{prompt: carelessPrompt}, "hello", "refund")
	failed := run(t, suite)
	before := len(provider.Calls())
	result, err := minimize.Run(t.Context(), engineFor(t, suite), failed, minimize.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want(t, "kept turns", fmt.Sprint(result.KeptTurns), "[2]")
	for _, call := range provider.Calls()[before:] {
		want(t, "the first turn was asked again", call.Body == provider.Calls()[0].Body, false)
	}
}
