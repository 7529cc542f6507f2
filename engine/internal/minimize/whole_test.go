package minimize

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
)

// shop calls the tool that a message names, unless it has been told to sulk. It is rude when teased.
func shop(_ context.Context, r eval.Request) (reply eval.Reply, _ error) {
	said := r.Turn.UserMessage
	sulks := slices.Contains(r.History, eval.Message{Role: eval.RoleUser, Content: "sulk"})
	if tool, asked := strings.CutPrefix(said, "do "); asked && !sulks {
		reply.AddCall(eval.ToolCall{Name: tool, Arguments: []byte(`{}`), Result: []byte(`"ok"`)}, false)
	}
	for _, tool := range []string{"verify", "refund", "cancel", "book"} {
		reply.Offer(tool, nil)
	}
	reply.AddText(map[bool]string{true: "Get lost.", false: "Fine."}[said == "tease"])
	return reply, nil
}

func shopSuite(said string, checks ...eval.CheckSpec) eval.Suite {
	script := eval.Script{ID: "s", ConversationChecks: checks}
	for message := range strings.SplitSeq(said, ", ") {
		script.Interactions = append(script.Interactions, eval.Interaction{UserMessage: message})
	}
	return playtest.Suite(shop, []eval.Script{script}, eval.Rules{})
}

func TestAFailureOfTheWholeConversationIsShrunk(t *testing.T) {
	once := eval.CheckSpec{Type: "tool_call", Tool: "refund", MinTimes: new(0), MaxTimes: new(1)}
	verified := eval.CheckSpec{Type: "tool_call", Tool: "refund", MinTimes: new(0), After: "verify"}
	books := eval.CheckSpec{Type: "tool_call", Tool: "book"}
	onlyBooks := eval.CheckSpec{Type: "trajectory", Match: "any_order", Calls: &[]eval.ExpectedCall{{Tool: "book"}}}
	polite := eval.CheckSpec{Type: "polite", Custom: eval.CheckFunc(func(_ context.Context, s eval.Sample) ([]eval.Score, error) {
		rude := slices.ContainsFunc(s.Transcript, func(turn eval.Turn) bool { return turn.Text == "Get lost." })
		return []eval.Score{eval.Verdict("polite", !rude, "")}, nil
	})}
	for name, c := range map[string]struct {
		suite eval.Suite
		kept  string
		noted bool
	}{
		"a second refund":              {suite: shopSuite("hi, do refund, a, b, do refund, bye", once), kept: "[2 5]"},
		"the second check of one name": {suite: shopSuite("do book, do refund, a, do refund", books, once), kept: "[2 4]"},
		"an early refund":              {suite: shopSuite("hi, a, do refund, do verify", verified), kept: "[3]"},
		"an extra call":                {suite: shopSuite("hi, do book, a, do cancel, bye", onlyBooks), kept: "[2 4]"},
		"a call that a turn prevents":  {suite: shopSuite("hi, sulk, a, do book, bye", books), kept: "[2 4]"},
		"a call that never comes":      {suite: shopSuite("hi, book please, bye", books), kept: "[1 2 3]", noted: true},
		"a judged fault, twice":        {suite: shopSuite("hi, tease, a, tease, bye", polite), kept: "[2]"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := Run(t.Context(), newEngine(t, c.suite), firstConversation(t, c.suite), Options{})
			playtest.Want(t, "error", err, nil)
			playtest.Want(t, "kept", fmt.Sprint(result.KeptTurns), c.kept)
			playtest.Want(t, "has a note", result.Note != "", c.noted)
			playtest.Want(t, "turns of the replay", len(result.Conversation.Turns), len(result.KeptTurns))
			playtest.Want(t, "checks", len(result.Script.ConversationChecks), 1)
			c.suite.Scripts = []eval.Script{result.Script}
			playtest.Want(t, "the saved script", firstConversation(t, c.suite).Status, eval.Failed)
		})
	}
}

func TestARuleOfTheSuiteIsShrunkByNameThoughATurnFailedFirst(t *testing.T) {
	suite := shopSuite("hi, do refund, a, do refund")
	suite.Scripts[0].Interactions[0].Checks = []eval.CheckSpec{{Type: "contains", Value: []byte(`"Hello"`)}}
	suite.Rules[0].ConversationChecks = []eval.CheckSpec{{Type: "tool_call", Name: "once", Tool: "refund", MinTimes: new(0), MaxTimes: new(1)}}
	e, failed := newEngine(t, suite), firstConversation(t, suite)
	for check, kept := range map[string]string{"": "[1]", "once": "[2 4]"} {
		result, err := Run(t.Context(), e, failed, Options{Check: check})
		playtest.Want(t, "error", err, nil)
		playtest.Want(t, "kept", fmt.Sprint(result.KeptTurns), kept)
		playtest.Want(t, "copies of the rule", len(result.Script.ConversationChecks), 0)
	}
	_, err := Run(t.Context(), e, failed, Options{Check: "twice"})
	playtest.Want(t, "error", fmt.Sprint(err), `"s" did not fail the check "twice" against bot; it failed ["contains" "once"]`)
}
