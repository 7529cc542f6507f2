package play

import (
	"context"
	"errors"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

// obeying calls the tools that a message names, and says the message back. "crash" is an error.
func obeying(_ context.Context, request eval.Request) (eval.Reply, error) {
	reply := eval.Reply{Text: request.Turn.UserMessage}
	for word := range strings.FieldsSeq(request.Turn.UserMessage) {
		if word == "crash" {
			return eval.Reply{}, errors.New("the bot is down")
		}
		if tool, isCall := strings.CutPrefix(word, "/"); isCall {
			reply.ToolCalls = append(reply.ToolCalls, eval.ToolCall{Name: tool, Arguments: []byte(`{"order":1}`), Result: []byte(`"ok"`)})
		}
	}
	return reply, nil
}

// scriptsOf has a script for each text, with a turn for each of its parts between commas.
func scriptsOf(texts ...string) (scripts []eval.Script) {
	for _, text := range texts {
		script := eval.Script{ID: text}
		for message := range strings.SplitSeq(text, ",") {
			script.Interactions = append(script.Interactions, eval.Interaction{UserMessage: message})
		}
		scripts = append(scripts, script)
	}
	return scripts
}

func statuses(conversations []eval.Conversation) string {
	var all []string
	for _, c := range conversations {
		all = append(all, string(c.Status))
	}
	return strings.Join(all, " ")
}

var neverTwice = eval.CheckSpec{Type: "tool_call", Tool: "refund", MinTimes: new(0), MaxTimes: new(1)}

func TestASuitesRulesHoldForEveryConversation(t *testing.T) {
	noSecret := eval.CheckSpec{Type: "contains", Value: quoted("secret"), Negate: true}
	rules := eval.Rules{ConversationChecks: []eval.CheckSpec{neverTwice, noSecret}}
	scripts := scriptsOf("/refund,bye", "/refund,/refund", "/refund,/refund,crash", "a secret,crash", "/refund,crash")
	session := mustRun(t, playtest.Suite(obeying, scripts, rules))
	playtest.Want(t, "statuses", statuses(session.Conversations), "passed failed failed failed errored")
	playtest.Want(t, "the script's own checks", len(session.Suite.Scripts[0].ConversationChecks), 0)
}

func TestABrokenRuleOutlastsASimulatedUserThatFails(t *testing.T) {
	user := mock.New(t, mock.Says("no JSON at all")).Model("openai/user")
	scripts := scriptsOf("/refund,/refund", "/refund")
	for i := range scripts {
		scripts[i].Simulate = &eval.Simulation{Goal: "Get money"}
	}
	rules := eval.Rules{ConversationChecks: []eval.CheckSpec{neverTwice}, UserModel: &user}
	playtest.Want(t, "statuses", statuses(mustRun(t, playtest.Suite(obeying, scripts, rules)).Conversations), "failed errored")
}
