package play

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

func TestSteppingWithEditedAndExtraTurns(t *testing.T) {
	e := newEngine(t, playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 3), playtest.Equality()), Options{})
	s, err := e.Step(e.Suite().Scripts[0], "bot", &collector{})
	playtest.Want(t, "error", err, nil)
	ctx := t.Context()
	next := func() eval.Interaction {
		turn, _, err := s.Next(ctx)
		playtest.Want(t, "error", err, nil)
		return turn
	}
	playtest.Want(t, "error", s.Replay(ctx, []eval.Interaction{next()}), nil)
	playtest.Want(t, "error", s.Insert(ctx, eval.Interaction{UserMessage: "aside"}), nil)
	edited := next()
	playtest.Want(t, "the script waits for an extra turn", edited.UserMessage, "s0 t2")
	edited.UserMessage = "edited"
	playtest.Want(t, "error", s.Send(ctx, edited), nil)
	playtest.Want(t, "error", s.Send(ctx, next()), nil)
	_, more, _ := s.Next(ctx)
	playtest.Want(t, "more", more, false)
	playtest.Want(t, "error", s.Finish(ctx), nil)

	c := s.Conversation()
	playtest.Want(t, "status", c.Status, eval.Failed)
	playtest.Want(t, "turns", turnStatuses(c), "[passed passed failed passed]")
	playtest.Want(t, "a replayed turn is not scored", len(c.Turns[0].Scores), 0)
	playtest.Want(t, "the turn as sent", c.Turns[2].UserMessage, "edited")
}

func TestACutOffConversationTakesNoMoreTurns(t *testing.T) {
	e := newEngine(t, playtest.Suite(func(context.Context, eval.Request) (eval.Reply, error) {
		return eval.Reply{}, errors.New("down")
	}, playtest.EchoScripts(1, 2), playtest.Equality()), Options{})
	script := e.Suite().Scripts[0]
	s, _ := e.Step(script, "bot", &collector{})
	playtest.Want(t, "first", s.Send(t.Context(), script.Interactions[0]), nil)
	playtest.Want(t, "second", s.Send(t.Context(), script.Interactions[1]), ErrEnded)
	playtest.Want(t, "turns", turnStatuses(s.Conversation()), "[errored skipped]")
}

func simulation(t *testing.T, maxTurns int, verdict string, user func(mock.Call) mock.Answer) eval.Conversation {
	t.Helper()
	scripts := playtest.EchoScripts(1, 1)
	scripts[0].Interactions[0].ReferenceReply = nil
	scripts[0].Simulate = &eval.Simulation{Goal: "Book a visit.", MaxTurns: maxTurns, Success: []string{"A visit is booked."}}
	rules := judgedBy(mock.New(t, func(call mock.Call) mock.Answer {
		playtest.Want(t, "the criterion sees the first turn", strings.Contains(call.Prompt(), "s0 t1"), true)
		return mock.Answer{Text: verdict}
	}))
	rules.UserModel = new(mock.New(t, user).Model("openai/user"))
	rules.UserModel.Retries = new(0)
	rules.Checks = []eval.CheckSpec{{Type: "contains", Value: quoted("sorry"), Negate: true}}
	return mustRun(t, playtest.Suite(playtest.Echo, scripts, rules)).Conversations[0]
}

func TestASimulatedUserPlaysUntilItStops(t *testing.T) {
	const goOn, done = `{"status": "continue", "message": "Monday?"}`, `{"status": "goal_met", "message": ""}`
	describe := func(c eval.Conversation) string { return fmt.Sprint(c.Status, " ", c.Ending, " ", turnStatuses(c)) }

	met := simulation(t, 5, goodVerdict, mock.Says(goOn, done))
	playtest.Want(t, "goal met", describe(met), "passed goal_met [passed passed]")
	playtest.Want(t, "simulated", fmt.Sprint(met.Turns[0].Simulated, met.Turns[1].Simulated), "false true")
	playtest.Want(t, "the user's calls", met.UserUsage.Calls, 2)

	endless := simulation(t, 2, `{"justification": "No booking.", "score": 0}`, mock.Says(goOn))
	playtest.Want(t, "out of turns", describe(endless), "failed max_turns [passed passed passed]")

	broken := simulation(t, 2, goodVerdict, func(mock.Call) mock.Answer { return mock.Answer{Status: 500} })
	playtest.Want(t, "a fault of the user model", describe(broken), "errored  [passed]")
	playtest.Want(t, "its score", broken.Scores[0].Name, eval.ScoreUserModel)
}
