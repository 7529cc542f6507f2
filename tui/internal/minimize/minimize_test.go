package minimize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

// long plays twelve turns. The last fails only after the third and the seventh, and only while broken says so.
func long(w *tuitest.World, broken func() bool) *store.Session {
	bot := w.Bot("bot", func(said []string) tuitest.Answer {
		if said[len(said)-1] == "say 12" && slices.Contains(said, "say 3") && slices.Contains(said, "say 7") && broken() {
			return tuitest.Answer{Text: "Not fine."}
		}
		return tuitest.Answer{Text: "Fine."}
	})
	yaml := "targets: [" + bot + "]\nscripts:\n  - id: long\n    interactions:\n"
	for turn := 1; turn <= 12; turn++ {
		yaml += fmt.Sprintf("      - {user_message: say %d, reference_reply: Fine.}\n", turn)
	}
	return w.Play(w.Suite(yaml))
}

func always() bool { return true }

func open(w *tuitest.World, session *store.Session) *tuitest.UI {
	return w.Open(routes.Minimize{Session: session, Key: eval.Key{Script: "long"}})
}

func TestTwelveTurnsShrinkToThreeAndAreSaved(t *testing.T) {
	w := tuitest.New(t)
	ui := open(w, long(w, always)).See("It still fails with 3 of 12 turns (3, 7, 12)", "··●···●····●").Golden("found").Sweep()
	ui.Press("s").See("Step  long-minimized").Press("p").See("Not fine.", "✗ bot failed").Press("a").See("not in a script file").Press("esc")
	ui.Press("F").See("Save long-minimized?").Press("y").See("Saved")

	text, _ := os.ReadFile(filepath.Join(w.Dir, "audition.yaml"))
	saved := w.Load(w.Play(w.Suite(string(text)))).Conversations[1]
	if saved.Script != "long-minimized" || saved.Status != eval.Failed || len(saved.Turns) != 3 {
		t.Errorf("the saved script gives %+v", saved)
	}
}

func TestProgressShowsWhileTheSearchRuns(t *testing.T) {
	w := tuitest.New(t)
	var failures atomic.Int32
	release := make(chan struct{})
	session := long(w, func() bool {
		if failures.Add(1) == 3 {
			<-release
		}
		return true
	})
	ui := open(w, session).See("Replaying with fewer turns", strings.Repeat("●", 12), "esc cancel").Press("F").Lacks("Save")
	close(release)
	ui.See("3 of 12 turns")
}

func TestAStoppedSearchOffersTheBestSoFar(t *testing.T) {
	w := tuitest.New(t)
	var failures atomic.Int32
	held, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	session := long(w, func() bool {
		if failures.Add(1) == 4 {
			close(held)
			<-release
		}
		return true
	})
	ui := open(w, session).See(" calls)", "X stop")
	<-held
	ui.Press("X").See("You stopped the search", "That took").Lacks("12 of 12").Press("F").See("Save long-minimized?")
}

func TestAFailureThatIsGoneSaysSo(t *testing.T) {
	w := tuitest.New(t)
	var mended atomic.Bool
	session := long(w, func() bool { return !mended.Load() })
	mended.Store(true)
	ui := open(w, session).See("the failure did not come back").Sweep()
	mended.Store(false)
	ui.Press("r").See("3 of 12 turns")
}

func TestASpentBudgetIsNotPassedOffAsMinimal(t *testing.T) {
	w := tuitest.New(t)
	w.Open(routes.Minimize{Session: long(w, always), Key: eval.Key{Script: "long"}, Options: engine.MinimizeOptions{Budget: 3}}).See("The budget ran out")
}

func TestAScriptThatPassedHasNothingToMinimize(t *testing.T) {
	w := tuitest.New(t)
	open(w, long(w, func() bool { return false })).See("long did not fail here").Sweep()
}

func TestASessionFromElsewhereNeedsTrust(t *testing.T) {
	w := tuitest.New(t)
	session := w.Import(w.Steady("mailed", w.Clinic()))
	w.Open(routes.Minimize{Session: session, Key: eval.Key{Script: "price"}}).See("Trust this session?").Press("y").See("1 of 1 turn")
}

func TestTheReplaysCanBeFilteredAndScrolled(t *testing.T) {
	w := tuitest.New(t)
	ui := open(w, long(w, always)).See("3 of 12 turns", "differs")
	ui.Press("/").Type("same").Press("enter").See("/ same", "✗ the same").Lacks("differs")
	ui.Press("esc", "tab", "g").See("Replays", "▌  1 ")
}
