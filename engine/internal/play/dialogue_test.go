package play

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
)

// loggingBot notes each call, and fails the one named in fails.
type loggingBot struct {
	log    []string
	fails  string
	onSend func()
	blind  eval.Observable
}

func (b *loggingBot) note(ctx context.Context, call string) error {
	b.log = append(b.log, call)
	if call == b.fails {
		return errors.New(call + " refused opened-secret-1")
	}
	return ctx.Err()
}

func (b *loggingBot) Start(string) eval.Dialogue         { return b }
func (b *loggingBot) Close(ctx context.Context) error    { return b.note(ctx, "close") }
func (b *loggingBot) Shutdown(ctx context.Context) error { return b.note(ctx, "shutdown") }

func (b *loggingBot) Open(ctx context.Context, _ eval.Request) (eval.Reply, error) {
	return eval.Reply{Exchanges: []eval.Exchange{{URL: "/sessions"}}, Secrets: []string{"opened-secret-1"}}, b.note(ctx, "open")
}

func (b *loggingBot) Send(ctx context.Context, r eval.Request) (eval.Reply, error) {
	if b.onSend != nil {
		b.onSend()
	}
	return eval.Reply{Text: r.Turn.UserMessage}, b.note(ctx, "send")
}

func (b *loggingBot) Observes(what eval.Observable) error {
	if what == b.blind {
		return errors.New("map it")
	}
	return nil
}

func (b *loggingBot) suite() eval.Suite {
	suite := playtest.Suite(nil, playtest.EchoScripts(1, 2), playtest.Equality())
	suite.Targets[0].Custom = b
	return suite
}

func TestADialogueIsClosedWhateverHappens(t *testing.T) {
	for fails, wanted := range map[string]string{
		"":      "passed [passed passed] [open send send close shutdown]",
		"open":  "errored [errored skipped] [open close shutdown]",
		"send":  "errored [errored skipped] [open send close shutdown]",
		"close": "errored [passed passed] [open send send close shutdown]",
	} {
		bot := &loggingBot{fails: fails}
		stored := mustRun(t, bot.suite()).Conversations
		c := stored[0]
		playtest.Want(t, "failing "+fails, fmt.Sprint(c.Status, " ", turnStatuses(c), " ", bot.log), wanted)
		playtest.Want(t, "the opening request is kept", c.Turns[0].Exchanges[0].URL, "/sessions")
		if fails == "close" {
			playtest.Want(t, "reason", c.Scores[0].Reason, "close refused ${COOKIE}")
			playtest.Want(t, "resumed", resumed(t, bot.suite(), stored).Conversations[0].Status, eval.Errored)
			playtest.Want(t, "rescored", rescored(t, bot.suite(), stored, false).Conversations[0].Status, eval.Errored)
		}
	}
}

func TestADialogueIsClosedWithAFreshContextAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	bot := &loggingBot{onSend: cancel}
	session, err := Run(ctx, bot.suite())
	playtest.Want(t, "cancelled", errors.Is(err, context.Canceled), true)
	playtest.Want(t, "calls", fmt.Sprint(bot.log), "[open send close shutdown]")
	playtest.Want(t, "failures to close", len(session.Conversations[0].Scores), 0)
}

func TestShutdownClosesWhatAStepperLeftOpen(t *testing.T) {
	bot := &loggingBot{fails: "shutdown"}
	e := newEngine(t, bot.suite(), Options{})
	s, err := e.Step(e.Suite().Scripts[0], "bot", &collector{})
	playtest.Want(t, "error", errors.Join(err, s.Send(t.Context(), eval.Interaction{}), s.Finish(t.Context())), nil)
	playtest.Want(t, "more turns may follow", fmt.Sprint(bot.log), "[open send]")
	playtest.Want(t, "reported", strings.Contains(fmt.Sprint(e.Shutdown()), "closing the target bot: shutdown refused"), true)
	e.Close()
	playtest.Want(t, "calls", fmt.Sprint(bot.log), "[open send close shutdown]")
}

func TestACheckThatCannotSeeIsRefused(t *testing.T) {
	never := eval.CheckSpec{Type: "tool_call", Tool: "refund", Negate: true, Source: eval.Position{File: "run.yaml", Line: 7}}
	for _, c := range []struct {
		target eval.TargetSpec
		fix    string
	}{
		{eval.TargetSpec{Custom: &loggingBot{blind: eval.ObserveToolCalls}}, "map it"},
		{eval.TargetSpec{Custom: &loggingBot{blind: eval.ObserveContexts}}, ""},
		{eval.TargetSpec{HTTP: &eval.HTTPSpec{URL: "http://127.0.0.1"}}, "say where the bot's response has it, as in response: {tool_calls: PATH}, or see the agent's calls with tap: openai"},
		{eval.TargetSpec{HTTP: &eval.HTTPSpec{URL: "http://127.0.0.1", Response: eval.ResponseSpec{ToolCalls: "calls"}}}, ""},
	} {
		suite := playtest.Suite(nil, playtest.EchoScripts(3, 2), eval.Rules{Checks: []eval.CheckSpec{never}})
		c.target.Name = "bot"
		suite.Targets[0] = c.target
		wanted := "<nil>"
		if c.fix != "" {
			wanted = "run.yaml:7: the check tool_call needs tool_calls, which the target bot does not show; " + c.fix
		}
		for _, scoreOnly := range []bool{false, true} {
			_, err := New(suite, Options{ScoreOnly: scoreOnly})
			playtest.Want(t, "error", fmt.Sprint(err), wanted)
		}
	}
}

func TestATargetHearsEarlierCallsAndResultsUnmasked(t *testing.T) {
	var heard []eval.ChatMessage
	suite := playtest.Suite(func(_ context.Context, r eval.Request) (reply eval.Reply, _ error) {
		heard = eval.ChatMessages(r.History)
		reply.AddCall(eval.ToolCall{ID: "a", Name: "login", Result: quoted("canary-value-71")}, false)
		reply.AddText("Done.")
		return reply, nil
	}, playtest.EchoScripts(1, 2), leakCheck())
	suite.Env = canary
	stored := mustRun(t, suite).Conversations[0]
	playtest.Want(t, "heard", fmt.Sprint(heard[1:]), "[{assistant  [{a function {login {}}}] } {tool canary-value-71 [] a} {assistant Done. [] }]")
	playtest.Want(t, "stored", stored.Turns[0].ToolCalls[0].ResultText(), "${SHOP_PASS}")
}

func TestReleasedCausesKeepTheirWords(t *testing.T) {
	playtest.Want(t, "causes", causeCheckError+", "+causeUserModel+", "+causeNoStoredReply, "check error, user model error, no stored reply")
}
