package act_test

import (
	"testing"

	"audition/internal/mock"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestOneKeyHasAModelDecideWithoutCallingTheBot(t *testing.T) {
	w := tuitest.New(t)
	model := mock.New(t, mock.Says(`{"justification": "The same.", "score": 5}`))
	t.Setenv("MISTRAL_API_KEY", "test-key-for-mistral")
	t.Setenv("MISTRAL_BASE_URL", model.URL)
	asked := make(chan struct{}, 8)
	bot := w.Bot("bot", func([]string) tuitest.Answer {
		asked <- struct{}{}
		return tuitest.Answer{Text: "We said yes to the loan."}
	})
	session := w.Play(w.Suite("targets: [" + bot + "]\nscripts: [{interactions: [{user_message: Well, reference_reply: Your loan was approved.}]}]"))
	ui := w.Open(routes.Session{Session: session}).See("cannot decide 1 of 1").Press("t").See("undecided", "have a model decide")
	ui.Press("$").See("Who decides 1 turn?", "mistral").Press("/").Type("mistral").Press("enter").See("All 1 passed.")
	if len(asked) != 1 || len(model.Calls()) != 1 {
		t.Errorf("the bot got %d calls, and the model %d", len(asked), len(model.Calls()))
	}
}
