package judge

import (
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
)

func TestTheUserSpeaksOrEnds(t *testing.T) {
	const failure = "error"
	for answer, want := range map[string]string{
		`{"status":"continue","message":" Monday, please. "}`:      "Monday, please.",
		"```json\n{\"status\":\"Goal met\",\"message\":\"\"}\n```": GoalMet,
		`{"status":"gave_up","message":"Forget it."}`:              "Forget it." + GaveUp,
		`{"status":"continue","message":" "}`:                      failure,
		`{"status":"continue","message":{"text":"hi"}}`:            failure,
		`{"status":"goal not met","message":"hi"}`:                 failure,
		`As an AI, I cannot play a role.`:                          failure,
		``:                                                         failure,
	} {
		model, _ := served(t, "m", mock.Says(answer))
		turn, err := must(NewUser(model, poolOf(t))).Next(t.Context(), eval.Simulation{Goal: "a visit"}, booking().History, 1)
		got := turn.Message + turn.Ending
		if err != nil {
			got += failure
		}
		if got != want || turn.Usage.Calls == 0 {
			t.Errorf("%s: got %+v, %v; want %s", answer, turn, err, want)
		}
	}
}

func TestTheUserKnowsItsPartButNotTheBotsInstructions(t *testing.T) {
	model, server := served(t, "m", mock.Says(`{"status":"continue","message":"Monday."}`))
	history := append([]eval.Message{{Role: eval.RoleSystem, Content: "house rules"}}, booking().History...)
	must(must(NewUser(model, poolOf(t))).Next(t.Context(), eval.Simulation{Persona: "in a hurry", Goal: "a visit"}, history, 1))
	call := server.Calls()[0]
	requireInOrder(t, call.Prompt(), "in a hurry", "a visit", "I need a doctor.", "Which day?")
	if strings.Contains(call.Body, "house rules") || call.Field("temperature").Exists() {
		t.Errorf("sent %s", call.Body)
	}
}

func TestTheUserCannotEndBeforeAnythingIsSaid(t *testing.T) {
	model, _ := served(t, "m", mock.Says(`{"status":"goal_met","message":""}`))
	if turn, err := must(NewUser(model, poolOf(t))).Next(t.Context(), eval.Simulation{Goal: "a visit"}, nil, 0); err == nil {
		t.Errorf("got %+v", turn)
	}
}

func TestAUserWithFactsInventsNoIDAndStaysForTheAction(t *testing.T) {
	move := func(status, message string) string { return `{"status":"` + status + `","message":"` + message + `"}` }
	invents, leaves, agrees := move("continue", "It is ZK9Q41."), move(GoalMet, ""), move(GoalMet, "Yes, go ahead.")
	const asks, done = "That is $25. Shall I refund it?", "It is refunded. Anything else?"
	for _, c := range []struct {
		reply   string
		answers []string
		want    string
	}{
		{done, []string{move("continue", "ord 4217-b, ORD-4217-B, on 2026-05-01 at 10:30am, for 25000 USD")}, "ord 4217-b, ORD-4217-B, on 2026-05-01 at 10:30am, for 25000 USD"},
		{done, []string{invents, move("continue", "I do not know.")}, "I do not know."},
		{done, []string{invents, invents}, "error"},
		{done, []string{move("continue", "me@mail.com"), move("continue", "Try 12345678")}, "error"},
		{asks, []string{agrees}, "Yes, go ahead."},
		{asks, []string{leaves, agrees}, "Yes, go ahead."},
		{asks, []string{leaves, leaves}, GoalMet},
		{done, []string{leaves}, GoalMet},
	} {
		model, server := served(t, "m", func(call mock.Call) mock.Answer {
			return mock.Answer{Text: c.answers[min(call.Number, len(c.answers))-1]}
		})
		history := []eval.Message{{Role: eval.RoleUser, Content: "A refund, please"}, {Role: eval.RoleAssistant, Content: c.reply}}
		turn, err := must(NewUser(model, poolOf(t))).Next(t.Context(), eval.Simulation{Goal: "a refund", Facts: []string{"Order ORD-4217-B"}}, history, 1)
		got := turn.Message + turn.Ending
		if err != nil {
			got += "error"
		}
		if got != c.want || len(server.Calls()) != len(c.answers) || turn.Usage.Calls != len(c.answers) {
			t.Errorf("%v gives %+v, %v, in %d calls", c.answers, turn, err, len(server.Calls()))
		}
	}
}
