package play

import (
	"fmt"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

func TestASimulatedUsersLastWordIsSentAndLeavingAtOnceIsAnError(t *testing.T) {
	const asks, agrees, leaves = `{"status": "continue", "message": "Monday?"}`,
		`{"status": "goal_met", "message": "Yes, book it"}`, `{"status": "goal_met", "message": ""}`
	for want, answers := range map[string][]string{
		`passed "goal_met" [s0 t1 Monday? Yes, book it]`: {asks, agrees},
		`passed "goal_met" [s0 t1 Yes, book it]`:         {agrees},
		`passed "goal_met" [s0 t1 Monday?]`:              {asks, leaves},
		`errored "" [s0 t1]`:                             {leaves},
	} {
		user := mock.New(t, func(call mock.Call) mock.Answer { return mock.Answer{Text: answers[min(call.Number, len(answers))-1]} })
		ban := eval.CheckSpec{Type: "contains", Value: quoted("discount"), Negate: true}
		suite := playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 1), eval.Rules{Checks: []eval.CheckSpec{ban}, UserModel: new(user.Model("openai/user"))})
		suite.Scripts[0].Simulate = &eval.Simulation{Goal: "a visit"}
		c := mustRun(t, suite).Conversations[0]
		var heard []string
		for _, turn := range c.Turns {
			heard = append(heard, turn.Text)
		}
		playtest.Want(t, "conversation", fmt.Sprintf("%s %q %v", c.Status, c.Ending, heard), want)
	}
}
