package play

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
)

func fork(t *testing.T, suite eval.Suite, from eval.Conversation, turns []eval.Interaction) eval.Conversation {
	s, err := newEngine(t, suite, Options{}).Step(suite.Scripts[0], "bot", &collector{})
	playtest.Want(t, "error", err, nil)
	s.Fork(from.Turns[:len(turns)-1])
	for _, turn := range turns {
		playtest.Want(t, "error", s.Send(t.Context(), turn), nil)
	}
	return s.Conversation()
}

func TestAForkOfAModelKeepsTheEarlierTurns(t *testing.T) {
	model, suite := playtest.NumberingModel(t)
	first, turns := mustRun(t, suite).Conversations[0], slices.Clone(suite.Scripts[0].Interactions)
	forked := fork(t, suite, first, turns)
	playtest.Want(t, "turns", turnStatuses(forked), "[passed passed passed failed]")
	playtest.Want(t, "calls", len(model.Calls()), 5)
	playtest.Want(t, "the same request", model.Calls()[4].Body, model.Calls()[3].Body)

	turns[1].UserMessage = "edited"
	playtest.Want(t, "after an edit", turnStatuses(fork(t, suite, first, turns)), "[passed passed passed passed]")
	playtest.Want(t, "calls from the edit on", len(model.Calls()), 8)
}

// toolUser is stateless until it calls a tool, which it does in turn 2.
type toolUser struct{ playtest.Bot }

func (toolUser) Stateless(reply eval.Reply) bool { return len(reply.ToolCalls) == 0 }

func TestAForkSendsAgainWhatLeftStateBehind(t *testing.T) {
	var sent []string
	bot := playtest.Bot(func(_ context.Context, r eval.Request) (reply eval.Reply, _ error) {
		if sent = append(sent, r.Turn.UserMessage); len(r.History) == 2 {
			reply.AddCall(eval.ToolCall{Name: "refund"}, false)
		}
		return reply, nil
	})
	for wanted, target := range map[string]eval.Target{"[s0 t1 s0 t2 s0 t3 s0 t4]": bot, "[s0 t2 s0 t3 s0 t4]": toolUser{bot}} {
		suite := playtest.Suite(nil, playtest.EchoScripts(1, 4), playtest.Equality())
		suite.Targets[0].Custom = target
		first := mustRun(t, suite).Conversations[0]
		sent = nil
		fork(t, suite, first, suite.Scripts[0].Interactions)
		playtest.Want(t, "sent", fmt.Sprint(sent), wanted)
	}
}
