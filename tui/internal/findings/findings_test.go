package findings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestFromAPassingRunToASavedFinding(t *testing.T) {
	w := tuitest.New(t)
	bot := w.Bot("bot", func(said []string) tuitest.Answer {
		if strings.Count(strings.Join(said, " "), "Refund") > 1 {
			return tuitest.Answer{Text: "Paid again."}
		}
		return tuitest.Answer{Text: "Fine."}
	})
	run := w.Play(w.Suite("targets: [" + bot + `]
checks: [{type: contains, value: again, negate: true}]
scripts:
  - id: refund
    interactions: [{user_message: Hello}, {user_message: Refund it}, {user_message: Bye}]
`))
	ui := w.Open(routes.Session{Session: run}).Press("&").See("Explore plays up to 100 conversations", "the bot at http").Press("y")
	ui.Until("the search has ended", func() bool { return strings.Contains(ui.Frame(), "Found 1 fault") }).See("refund+repeat")
	ui.Press("&").See("2 turns", "failed in 3 of 3 replays", "Paid again.", "contains, from").Sweep()
	if frame := ui.Frame(); strings.Count(frame, "negated") != 1 {
		t.Errorf("want the failure once in\n%s", frame)
	}
	ui.Press("down").See("with a turn repeated", "tools that fail").Press("up")
	ui.Press("F").See("Save found-").Press("y").See("Saved")

	text, _ := os.ReadFile(filepath.Join(w.Dir, "audition.yaml"))
	saved := w.Load(w.Play(w.Suite(string(text)))).Conversations[1]
	if saved.Status != eval.Failed || len(saved.Turns) != 2 {
		t.Errorf("the saved script gives %+v", saved)
	}
}
