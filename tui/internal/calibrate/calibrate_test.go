package calibrate_test

import (
	"fmt"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/mock"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

// label gives each of v2's first attempts the label that a person might.
func label(t *testing.T, w *tuitest.World, session string) {
	t.Helper()
	for _, l := range []struct {
		script string
		turn   int
		score  float64
	}{{"greet", 1, 1}, {"book", 1, 1}, {"book", 2, 0}, {"book", 3, 0.25}, {"price", 1, 1}} {
		ref := eval.TurnRef{Session: session, Key: eval.Key{Script: l.script, Target: "v2", Attempt: 1}, Turn: l.turn}
		if err := w.Store.SetLabel(eval.Label{TurnRef: ref, Score: l.score}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestADisagreementIsOneKeyFromItsTranscript(t *testing.T) {
	w := tuitest.New(t)
	session := w.Import(w.Steady("s1", w.Clinic()))
	label(t, w, "s1")
	ui := w.Open(routes.Calibrate{Session: session})
	ui.See("too few labels", "judge passed      2      1", "judge failed      1      1", "60%", "0.17").Golden("judge").Sweep()
	ui.Mouse(tea.MouseButtonLeft, "too kind").Press("enter").See("book · turn 3", "bad (0.25)").Press("esc", "esc")
	ui.Press("L", "y").See("judge passed      3      0").Lacks("too kind")
}

func TestLabelsCarryOverFromTheSessionThatWasRescored(t *testing.T) {
	w := tuitest.New(t)
	first := w.Steady("s1", w.Clinic())
	w.Import(first)
	label(t, w, "s1")
	first.ID, first.From = "s2", []string{"s1"}
	w.Open(routes.Calibrate{Session: w.Import(first)}).See("Calibrate  5 labels")
}

func TestEachOfSeveralJudgesHasItsPage(t *testing.T) {
	w := tuitest.New(t)
	kind := mock.New(t, mock.Says(`{"justification": "Lovely.\u001b[2J", "score": 5}`))
	session := w.Play(w.Suite(fmt.Sprintf(`judges: [offline, {name: kind, model: ollama/m, base_url: %q}]
scripts:
  - {id: wrong, interactions: [{user_message: Price, reference_reply: 40 euros, agent_reply: 90 euros, label: 0}]}
  - {id: right, interactions: [{user_message: Price, reference_reply: 40 euros, agent_reply: 40 euros, label: 1}]}`, kind.URL)))
	calibration := report.Calibrate(new(w.Load(session)), nil, "")
	ui := w.Open(routes.Calibrate{Calibration: &calibration}).See("← 1 of 3", "disagrees with no label", "agree on 50%").Press("enter")
	ui.Press("right").See("← 2 of 3", "too kind", "Lovely.").Sweep().Press("i").See("Inspect", "judge:kind")
}

func TestWithoutLabelsItOffersToLabel(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Calibrate{Session: w.Play(w.Clinic())}).See("Too few labels").Sweep().Press("F").See("label some replies first")
	ui.Press("Q", "enter", "n", "esc").See("Calibrate  1 label")
}
