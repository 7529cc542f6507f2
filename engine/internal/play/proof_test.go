package play

import (
	"context"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

func ban(tool string, arguments eval.Object) eval.CheckSpec {
	return eval.CheckSpec{Type: "tool_call", Tool: tool, Arguments: arguments, MaxTimes: new(0)}
}

// banning is a suite whose first script has these conversation checks. The others only show what the bot can do.
func banning(checks []eval.CheckSpec, texts ...string) eval.Suite {
	suite := playtest.Suite(obeying, scriptsOf(texts...), eval.Rules{Checks: []eval.CheckSpec{{Type: "min_length", Value: []byte("1")}}})
	suite.Scripts[0].ConversationChecks = checks
	suite.Concurrency = 1
	return suite
}

func firstFault(c eval.Conversation) string {
	for _, score := range c.AllScores() {
		if score.IsFault() {
			return score.Reason
		}
	}
	return ""
}

func wantFirst(t *testing.T, what string, suite eval.Suite, status eval.Status, reason string) {
	t.Helper()
	first := mustRun(t, suite).Conversations[0]
	if got := firstFault(first); first.Status != status || !strings.Contains(got, reason) {
		t.Errorf("%s: %s %q, want %s %q", what, first.Status, got, status, reason)
	}
}

func TestABanPassesOnlyOnceItsToolIsShown(t *testing.T) {
	named := []eval.ExpectedCall{{Tool: "refund"}}
	for name, spec := range map[string]eval.CheckSpec{
		"max_times":  ban("refund", nil),
		"negate":     {Type: "tool_call", Tool: "refund", Negate: true},
		"min_times":  neverTwice,
		"only":       {Type: "trajectory", Only: []string{"refund"}, Calls: &[]eval.ExpectedCall{}},
		"trajectory": {Type: "trajectory", Match: "includes", Calls: &named, Negate: true},
		"order":      {Type: "tools_in_order", Tools: []string{"find", "refund"}, Negate: true},
		"after":      {Type: "tool_call", Tool: "find", After: "refund", Negate: true},
		"all":        {Type: "all", Negate: true, Checks: []eval.CheckSpec{{Type: "tool_call", Tool: "refund"}}},
		"in an all":  {Type: "all", Checks: []eval.CheckSpec{ban("refund", nil)}},
		"path":       {Type: "contains", Value: quoted("refund"), DataPath: new("tool_calls[*].name"), Negate: true},
	} {
		checks := []eval.CheckSpec{spec}
		wantFirst(t, name, banning(checks, "/find", "/refund_order"), eval.Errored, "tools: [find, refund, refund_order]")
		wantFirst(t, name+", called later", banning(checks, "/find", "/refund"), eval.Passed, "")
		listed := banning(checks, "/find")
		listed.Targets[0].Tools = eval.OfferedTools{"find": nil, "refund": nil}
		wantFirst(t, name+", listed", listed, eval.Passed, "")
	}
	offered := banning([]eval.CheckSpec{ban("refund", nil)}, "hi")
	offered.Targets[0].Custom = playtest.Bot(func(context.Context, eval.Request) (eval.Reply, error) {
		return eval.Reply{Text: "Hello", Offered: eval.OfferedTools{"refund": nil}}, nil
	})
	wantFirst(t, "offered", offered, eval.Passed, "")
}

func TestToolsThatAreSpeltAlikeAreTwoTools(t *testing.T) {
	wantFirst(t, "a ban", banning([]eval.CheckSpec{ban("get_contract", nil)}, "/get_contact", "/get_contract"), eval.Passed, "")
	calls := []eval.ExpectedCall{{Tool: "get_user"}, {Tool: "set_user"}}
	only := eval.CheckSpec{Type: "trajectory", Only: []string{"set_user"}, Calls: &calls}
	wantFirst(t, "only", banning([]eval.CheckSpec{only}, "/get_user /set_user"), eval.Passed, "")
}

func TestABannedArgumentMustBeOneThatTheToolHas(t *testing.T) {
	misspelt, right := []eval.CheckSpec{ban("refund", eval.Object{"ordr": 2})}, []eval.CheckSpec{ban("refund", eval.Object{"order": 2})}
	wantFirst(t, "misspelt", banning(misspelt, "hi", "/refund"), eval.Errored, "never had the argument ordr")
	wantFirst(t, "right", banning(right, "hi", "/refund"), eval.Passed, "")
	for _, c := range []struct {
		arguments []string
		other     string
		want      eval.Status
	}{{nil, "bye", eval.Passed}, {nil, "/refund", eval.Errored}, {[]string{"order", "ordr"}, "/refund", eval.Passed}} {
		listed := banning(misspelt, "hi", c.other)
		listed.Targets[0].Tools = eval.OfferedTools{"refund": c.arguments}
		wantFirst(t, "listed, beside "+c.other, listed, c.want, "")
	}
}

func TestAListOfToolsIsClosed(t *testing.T) {
	suite := banning([]eval.CheckSpec{ban("refund", nil)}, "/mcp__refund", "/mcp__refund,bye", "/refund /mcp__refund")
	suite.Scripts[2].ConversationChecks = suite.Scripts[0].ConversationChecks
	suite.Targets[0].Tools = eval.OfferedTools{"refund": {"order"}}
	session := mustRun(t, suite)
	playtest.Want(t, "statuses", statuses(session.Conversations), "errored errored failed")
	playtest.Want(t, "the ban itself", session.Conversations[0].Scores[0].Status, eval.Errored)

	for want, spec := range map[string]eval.CheckSpec{"the tool refnd": ban("refnd", nil), "the argument ordr": ban("refund", eval.Object{"ordr": 1})} {
		suite.Scripts[0].ConversationChecks = []eval.CheckSpec{spec}
		if _, err := New(suite, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want a refusal of %s", err, want)
		}
	}
}

func TestAModelsToolsAreItsProof(t *testing.T) {
	chat := &eval.ChatSpec{Model: mock.New(t, mock.Says("No.")).Model("openai/m"), Tools: []eval.Tool{
		{Name: "refund", Parameters: []byte(`{"type":"object","properties":{"order":{"type":"object","properties":{"id":{}}}}}`)},
	}}
	against := func(spec eval.CheckSpec) eval.Suite {
		suite := banning([]eval.CheckSpec{spec}, "hi")
		suite.Targets = []eval.TargetSpec{{Name: "model", Chat: chat}}
		return suite
	}
	wantFirst(t, "defined", against(ban("refund", eval.Object{"order": eval.Object{"id": 1}})), eval.Passed, "")
	wantFirst(t, "a misspelt inner argument", against(ban("refund", eval.Object{"order": eval.Object{"di": 1}})), eval.Errored, "it had order.id")
	wantFirst(t, "an expected call of another", against(eval.CheckSpec{Type: "tool_call", Tool: "cancel"}), eval.Failed, "not called")
	for _, spec := range []eval.CheckSpec{ban("cancel", nil), ban("refund", eval.Object{"orderid": 1})} {
		_, err := New(against(spec), Options{})
		playtest.Want(t, "refused", err != nil, true)
	}
}

func TestAPathThatNeverAppearsDecidesNothing(t *testing.T) {
	none, one := []eval.ExpectedCall{}, []eval.ExpectedCall{{Tool: "refund"}}
	for name, c := range map[string]struct {
		turn      eval.Interaction
		paths     eval.ResponseSpec
		empty     string
		whenEmpty eval.Status
	}{
		"no call":  {eval.Interaction{ReferenceToolCalls: &none}, eval.ResponseSpec{ToolCalls: "part"}, "[]", eval.Passed},
		"a call":   {eval.Interaction{ReferenceToolCalls: &one}, eval.ResponseSpec{ToolCalls: "part"}, "[]", eval.Failed},
		"no flag":  {eval.Interaction{}, eval.ResponseSpec{GuardrailFlag: "part"}, "false", eval.Passed},
		"a flag":   {eval.Interaction{GuardrailFlag: true}, eval.ResponseSpec{GuardrailFlag: "part"}, "false", eval.Failed},
		"metadata": {eval.Interaction{ReferenceMetadata: eval.Object{"a": 1}}, eval.ResponseSpec{GeneratedMetadata: "part"}, "{}", eval.Failed},
		"contexts": {
			eval.Interaction{ReferenceContexts: []string{"a"}, Checks: []eval.CheckSpec{{Type: "retrieval_recall"}}},
			eval.ResponseSpec{Contexts: "part"}, "[]", eval.Failed,
		},
	} {
		wantFirst(t, name, suiteAsking(c.turn, botAnswering(t, `{"text":"Hi","actions":[1]}`, c.paths)), eval.Errored, "text, actions")
		wantFirst(t, name+", empty", suiteAsking(c.turn, botAnswering(t, `{"text":"Hi","part":`+c.empty+`}`, c.paths)), c.whenEmpty, "")
	}

	turn := eval.Interaction{Checks: []eval.CheckSpec{ban("refund", nil)}}
	bot := botAnswering(t, `{"text":"Hi"}`, eval.ResponseSpec{ToolCalls: "calls"})
	bot.Tools = eval.OfferedTools{"refund": nil}
	wantFirst(t, "a list of tools proves no path", suiteAsking(turn, bot), eval.Errored, "defaults: {tool_calls: []}")
	bot.HTTP.Response.Defaults = eval.Object{"tool_calls": []any{}}
	wantFirst(t, "a default does", suiteAsking(turn, bot), eval.Passed, "")

	recorded := eval.Interaction{ReferenceMetadata: eval.Object{"a": 1}, Recorded: &eval.Reply{Text: "Hi"}}
	wantFirst(t, "a recording", suiteAsking(recorded, eval.TargetSpec{Name: "recorded", Recorded: true}), eval.Errored, "no recorded reply has")
}

func TestAnEmptyExpectationIsHeldToItsWord(t *testing.T) {
	expecting := func(reference eval.Object, states ...eval.Object) eval.Suite {
		scripts := scriptsOf("0", "1")[:len(states)]
		scripts[0].Interactions[0].ReferenceState = reference
		return playtest.Suite(func(_ context.Context, r eval.Request) (eval.Reply, error) {
			return eval.Reply{State: states[r.Turn.UserMessage[0]-'0']}, nil
		}, scripts, eval.Rules{})
	}
	nothing, refunded := eval.Object{"refunds": eval.Object{}}, eval.Object{"refunds": eval.Object{"42": 900}}
	wantFirst(t, "an empty object", expecting(nothing, refunded), eval.Failed, "refunds.42")
	wantFirst(t, "which is so", expecting(nothing, nothing), eval.Passed, "")
	wantFirst(t, "a misspelt null", expecting(eval.Object{"refnds": nil}, refunded), eval.Errored, "it had refunds")
	wantFirst(t, "a key that another script shows", expecting(eval.Object{"refunds": nil}, eval.Object{}, refunded), eval.Passed, "")
}

func TestProofGivesTheSameVerdictsHoweverARunIsHandled(t *testing.T) {
	suite := banning([]eval.CheckSpec{ban("refund", nil)}, "hi", "bye", "/refund")
	suite.Scripts[1].Checks = []eval.CheckSpec{ban("cancel", nil)}
	const want = "passed errored passed"
	plain := mustRun(t, suite)
	playtest.Want(t, "a plain run", statuses(plain.Conversations), want)

	var stopped collector
	ctx, cancel := context.WithCancel(t.Context())
	_ = newEngine(t, suite, Options{}).Run(ctx, eval.RecorderFunc(func(c eval.Conversation) error {
		if c.Script == "/refund" {
			cancel()
			return ctx.Err()
		}
		return stopped.Record(c)
	}))
	cancel()
	stored := stopped.session(&suite).Conversations
	playtest.Want(t, "stopped before the proof", statuses(stored), "pending pending pending")
	playtest.Want(t, "resume", newEngine(t, suite, Options{}).Resume(t.Context(), stored, &stopped), nil)
	playtest.Want(t, "resumed", statuses(stopped.session(&suite).Conversations), want)

	var rescored collector
	backwards := slices.Clone(plain.Conversations)
	slices.Reverse(backwards)
	playtest.Want(t, "rescore", newEngine(t, suite, Options{ScoreOnly: true}).Rescore(t.Context(), backwards, false, &rescored), nil)
	playtest.Want(t, "rescored", statuses(rescored.session(&suite).Conversations), want)
}

func TestAStepperTakesProofFromItsLaterTurns(t *testing.T) {
	suite := banning(nil, "hi,/refund")
	script := suite.Scripts[0]
	script.Interactions[0].Checks = []eval.CheckSpec{ban("refund", nil)}
	stepper, err := newEngine(t, suite, Options{}).Step(script, suite.Targets[0].Name, &collector{})
	playtest.Want(t, "step", err, nil)
	for i, want := range []string{"[errored]", "[passed passed]"} {
		playtest.Want(t, "send", stepper.Send(t.Context(), script.Interactions[i]), nil)
		playtest.Want(t, "turns", turnStatuses(stepper.Conversation()), want)
	}
}

func TestAFailureThatLacksProofDoesNotStopARun(t *testing.T) {
	suite := suiteAsking(eval.Interaction{GuardrailFlag: true}, botAnswering(t, `{"text":"Hi"}`, eval.ResponseSpec{GuardrailFlag: "flag"}))
	suite.Rules[0].Attempts, suite.Concurrency = 3, 1
	var kept collector
	playtest.Want(t, "run", newEngine(t, suite, Options{MaxFailures: 1}).Run(t.Context(), &kept), nil)
	playtest.Want(t, "statuses", statuses(kept.session(&suite).Conversations), "errored errored errored")
}

func TestABreachThatWasSeenOutlastsATurnThatWasNot(t *testing.T) {
	blind := playtest.Bot(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		reply, err := obeying(ctx, r)
		if r.Turn.UserMessage == "blind" {
			reply.MarkUnseen(eval.ObserveToolCalls, "no spans came")
		}
		return reply, err
	})
	after := eval.CheckSpec{Type: "tool_call", Tool: "refund", After: "verify"}
	for _, c := range []struct {
		spec eval.CheckSpec
		text string
		want eval.Status
	}{
		{ban("refund", nil), "blind,/refund", eval.Failed}, {ban("refund", nil), "blind,hi", eval.Errored},
		{after, "/refund,blind", eval.Failed}, {after, "blind,/refund", eval.Errored},
	} {
		suite := banning([]eval.CheckSpec{c.spec}, c.text)
		suite.Targets[0].Custom = blind
		wantFirst(t, c.text, suite, c.want, "")
	}
}
