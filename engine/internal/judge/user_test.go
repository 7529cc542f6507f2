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
