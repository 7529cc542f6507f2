package step_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func chat(t *testing.T, w *tuitest.World, yaml string) *tuitest.UI {
	t.Helper()
	with := &app.Chat{With: []string{w.Write("audition.yaml", yaml)}}
	e, err := w.App.OpenChat(t.Context(), with)
	if err != nil {
		t.Fatal(err)
	}
	return w.Open(routes.Step{Engine: e, Chat: with})
}

func TestAChatNeedsNoScriptAndGoesToAllTargets(t *testing.T) {
	w := tuitest.New(t)
	ui := chat(t, w, "targets: ["+echoes(w, "one")+", "+echoes(w, "two")+"]\n").See("Chat", "To one and two").Sweep()
	ui.Type("q? :x").Press("enter").Until("both replies", func() bool { return strings.Count(ui.Frame(), "heard q? :x") == 2 })
	ui.Type("draft").Press("up").See("› q? :x▏").Press("down").See("› draft▏").Sweep()
	ui.Press("ctrl+w", "up", "enter").See("heard q? :x q? :x", "2 turns sent")
	if ui.Exit != nil {
		t.Errorf("typing q ended the program")
	}
}

func TestAPasteIsSentWhole(t *testing.T) {
	w := tuitest.New(t)
	got := make(chan string, 1)
	bot := w.Bot("bot", func(said []string) tuitest.Answer { got <- said[0]; return tuitest.Answer{Text: "Thanks."} })
	ui := chat(t, w, "targets: ["+bot+"]\n").Press("esc").Paste("func f() {\r\n\treturn 予約\r}\x1b[2J" + strings.Repeat("\nmore", 20)).See("23 lines").Sweep()
	ui.Press("ctrl+j").Type("end").Press("enter").See("Thanks.")
	if sent, want := <-got, "func f() {\n\treturn 予約\n}\x1b[2J"+strings.Repeat("\nmore", 20)+"\nend"; sent != want {
		t.Errorf("the bot got %q", sent)
	}
}

func TestLeavingAsksUntilTheChatIsSaved(t *testing.T) {
	w := tuitest.New(t)
	suite := "targets: [" + echoes(w, "bot") + "]\n"
	ui := chat(t, w, suite).Type("hello").Press("esc", "esc").See("has not been sent").Press("n", "enter").See("heard hello")
	ui.Press("esc").See("Leave without saving?", "1 turn").Press("esc", "q").See("Leave without saving?").Press("n")
	if ui.Exit != nil {
		t.Fatal("the program ended")
	}
	if copied := ui.Press("Y").Clipboard(); copied != "heard hello" {
		t.Errorf("copied %q", copied)
	}
	if copied := ui.Press(":").Type("markdown").Press("enter").Clipboard(); !strings.Contains(copied, "> hello\n\n**Assistant**\n\n> heard hello") {
		t.Errorf("copied %q", copied)
	}
	ui.Press("F", "y").See("Saved chat").Press("esc").Lacks("Leave without", "heard hello")
	played := w.Load(w.Play(w.Suite(suite + "scripts: [" + app.SpareScriptFile + "]\n")))
	if played.Summary.Passed != 1 {
		t.Errorf("the saved script gives %+v", played.Summary)
	}
}

func TestADroppedColumnIsClosedAndAFailureToCloseShows(t *testing.T) {
	w := tuitest.New(t)
	var closed atomic.Int32
	backend := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		closed.Add(1)
		out.WriteHeader(http.StatusConflict)
	}))
	t.Cleanup(backend.Close)
	stateful := strings.TrimSuffix(echoes(w, "one"), "}") + fmt.Sprintf(", teardown: [{url: %q}]}", backend.URL)
	ui := chat(t, w, "targets: ["+stateful+", "+echoes(w, "two")+"]\n").Type("hi").Press("enter")
	ui.Until("both replies", func() bool { return strings.Count(ui.Frame(), "heard hi") == 2 })
	ui.Press("tab", "x").See("one could not be closed", "409")
	if closed.Load() != 1 {
		t.Errorf("%d teardowns", closed.Load())
	}
}

func TestAnEditedScriptIsRetriedAndABrokenOneLosesNothing(t *testing.T) {
	w := tuitest.New(t)
	t.Setenv("VISUAL", "vim -n")
	suite := "targets: [" + echoes(w, "bot") + "]\n" + threeTurns
	ui := step(t, w, w.Suite(suite), "abc").Press("enter", "enter").See("heard a b", "Next, to")
	w.Editor = func(args []string) error {
		if want := []string{"vim", "-n", "+6", filepath.Join(w.Dir, "audition.yaml")}; !slices.Equal(args, want) {
			t.Errorf("the editor was run as %q", args)
		}
		return os.WriteFile(args[3], []byte(strings.Replace(suite, "user_message: b", "user_message: [b", 1)), 0o644)
	}
	ui.Press("E").See("turn 2 of the script", "audition.yaml:6", "the target bot").Press("enter").See("The files cannot be read", "audition.yaml:").Sweep()
	w.Editor = func(args []string) error {
		return os.WriteFile(args[3], []byte(strings.Replace(suite, "b, reference_reply: heard a b}", "zebra, reference_reply: heard a zebra}", 1)), 0o644)
	}
	ui.Press("y").See("heard a zebra", "heard a b", "bot · retry 1", "retry: turn 2 passed").Sweep()

	w.Write("audition.yaml", suite[:strings.Index(suite, "      - {user_message: b")])
	ui.Press("r").See("bot · retry 2", "1 of 1 turn sent").Sweep()
	w.Editor = func([]string) error { return os.ErrPermission }
	ui.Press("E", "enter").See("nothing was sent again").Press("esc").See("retry 2")
}

func TestARetryReachesATurnThatAnEditHasMoved(t *testing.T) {
	w := tuitest.New(t)
	suite := "targets: [" + echoes(w, "bot") + "]\nscripts: [{id: s, interactions: [%s{user_message: b, checks: [{type: contains, value: zebra}]}]}]"
	ui := step(t, w, w.Suite(fmt.Sprintf(suite, "")), "s").Press("enter").See("heard b")
	w.Write("audition.yaml", fmt.Sprintf(suite, "{user_message: a, checks: [{type: contains, value: heard}]}, "))
	ui.Press("r").See("bot · retry 1", "heard a b").Lacks("turn 1 passed")
}

func TestAForkSaysThatItsFilesHaveChanged(t *testing.T) {
	w := tuitest.New(t)
	suite := "targets: [" + echoes(w, "bot") + "]\n" + threeTurns
	session := w.Play(w.Suite(suite))
	ui := w.Open(routes.Session{Session: session}).See("heard a").Press("s").See("fork 1").Lacks("has changed").Press("esc")
	later := w.Now().Add(time.Second)
	if err := os.Chtimes(w.Write("audition.yaml", strings.Replace(suite, "user_message: a,", "user_message: zebra,", 1)), later, later); err != nil {
		t.Fatal(err)
	}
	ui.Press("s").See("audition.yaml has changed").Press("r").See("heard zebra", "bot · original").Lacks("fork 1", "has changed")
}
