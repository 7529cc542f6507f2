// Package playtest builds small suites for tests of the player and of the searches that use it.
package playtest

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
)

// Bot is a target that keeps no state beyond the history that it is given.
type Bot func(context.Context, eval.Request) (eval.Reply, error)

func (f Bot) Start(string) eval.Dialogue { return f }
func (f Bot) Send(ctx context.Context, r eval.Request) (eval.Reply, error) {
	return f(ctx, r)
}

// Echo answers each message with itself.
func Echo(_ context.Context, r eval.Request) (eval.Reply, error) {
	return eval.Reply{Text: r.Turn.UserMessage}, nil
}

// EchoScripts expects each message back: script s0 says "s0 t1", "s0 t2" and so on.
func EchoScripts(scripts, turns int) []eval.Script {
	all := make([]eval.Script, scripts)
	for s := range all {
		all[s].ID = "s" + strconv.Itoa(s)
		for t := range turns {
			message := fmt.Sprintf("s%d t%d", s, t+1)
			all[s].Interactions = append(all[s].Interactions, eval.Interaction{UserMessage: message, ReferenceReply: &message})
		}
	}
	return all
}

// Suite has one target, named bot, and no variables.
func Suite(bot Bot, scripts []eval.Script, rules eval.Rules) eval.Suite {
	return eval.Suite{
		Name: "test", Targets: []eval.TargetSpec{{Name: "bot", Custom: bot}}, Scripts: scripts, Rules: []eval.Rules{rules},
		Env: func(string) (string, bool) { return "", false },
	}
}

// Equality holds each reply to its reference.
func Equality() eval.Rules { return eval.Rules{Checks: []eval.CheckSpec{{Type: "equals"}}} }

// Want reports a value that is not the wanted one.
func Want[T comparable](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

// NumberingModel never says the same twice, and fails once it has heard its own second answer.
func NumberingModel(t *testing.T) (*mock.Server, eval.Suite) {
	model := mock.New(t, func(call mock.Call) mock.Answer {
		if strings.Contains(call.Prompt(), "answer 2.") && strings.Contains(call.Prompt(), "t4") {
			return mock.Answer{Text: "wrong"}
		}
		return mock.Answer{Text: fmt.Sprintf("answer %d.", call.Number)}
	})
	suite := Suite(nil, EchoScripts(1, 4), eval.Rules{Checks: []eval.CheckSpec{{Type: "contains", Value: []byte(`"answer"`)}}})
	suite.Targets[0] = eval.TargetSpec{Name: "bot", Chat: &eval.ChatSpec{Model: model.Model("openai/bot")}}
	return model, suite
}
