package step_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/mock"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

func step(t *testing.T, w *tuitest.World, s eval.Suite, script string, targets ...string) *tuitest.UI {
	t.Helper()
	e, err := engine.New(s, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return w.Open(routes.Step{Engine: e, Script: script, Targets: targets})
}

func fork(t *testing.T, w *tuitest.World, session *store.Session, key eval.Key, turn int) *tuitest.UI {
	t.Helper()
	c, err := session.Conversation(key)
	if err != nil {
		t.Fatal(err)
	}
	return w.Open(routes.Step{From: routes.Selection{Session: session, Conversation: c, Turn: turn}})
}

func suiteFile(t *testing.T, w *tuitest.World) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, "audition.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const threeTurns = `scripts:
  - id: abc
    interactions:
      - {user_message: a, reference_reply: heard a}
      - {user_message: b, reference_reply: heard a b}
      - {user_message: c, reference_reply: heard a b c}
`

// echoes is a bot with state: it repeats all that it has been told.
func echoes(w *tuitest.World, name string) string {
	return w.Bot(name, func(said []string) tuitest.Answer { return tuitest.Answer{Text: "heard " + strings.Join(said, " ")} })
}

func TestAllTargetsMoveATurnAtATime(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Clinic(), "book").See("Next, to v1 and v2", "1 user Hello", "0 of 3 turns sent").Sweep()
	ui.Press("enter").See("1 of 3 turns sent", "Next, to").Lacks("We have")
	ui.Press("enter").See("2 of 3 turns sent", "Next, to", "10 AM → (missing)").GoldenUntimed("columns").Sweep()
	ui.Press("enter").See("The end", "✓ v1 passed", "✗ v2 failed")
	ui.Press("enter").See("The conversation has ended")
}

func TestRunningStopsAtTheNextFailure(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Clinic(), "book")
	ui.Press("n").See("2 of 3 turns sent", "Next, to", "▸v2", "n to failure").Lacks("You are welcome.")
	ui.Press("i").See("Inspect", "v2", "turn 2", `says "11 AM"`).Press("g").See("POST").Press("esc")
	ui.Press("n").See("The end")
}

func TestKeysPressedAheadAreNotLost(t *testing.T) {
	w := tuitest.New(t)
	release := make(chan struct{})
	bot := w.Bot("bot", func([]string) tuitest.Answer { <-release; return tuitest.Answer{Text: "fine"} })
	ui := step(t, w, w.Suite("targets: ["+bot+"]\n"+threeTurns), "")
	ui.Press("enter", "enter").See("waiting for bot")
	close(release)
	ui.See("2 of 3 turns sent", "Next, to")
}

func TestEscapeStopsPlayAndLeavingCancelsTheRequest(t *testing.T) {
	w := tuitest.New(t)
	arrived, cancelled := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, in *http.Request) {
		_ = json.NewDecoder(in.Body).Decode(new(any))
		close(arrived)
		<-in.Context().Done()
		close(cancelled)
	}))
	t.Cleanup(server.Close)
	ui := step(t, w, w.Suite(fmt.Sprintf("targets: [{name: slow, url: %q, body: {t: '{{user_message}}'}}]\n%s", server.URL, threeTurns)), "")
	ui.Press("p").See("waiting for slow")
	<-arrived
	ui.Press("esc").See("Stopping after this turn").Press("esc").Lacks("waiting for slow")
	<-cancelled
}

func TestStreamedTextShowsBeforeTheReplyIsWhole(t *testing.T) {
	w := tuitest.New(t)
	rest := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(out, `{"t": "first half"}`)
		out.(http.Flusher).Flush()
		<-rest
		fmt.Fprintln(out, `{"t": ", second half"}`)
	}))
	t.Cleanup(server.Close)
	target := fmt.Sprintf("targets: [{name: bot, url: %q, body: {t: '{{user_message}}'}, stream: ndjson, response: {agent_reply: t}}]\n", server.URL)
	ui := step(t, w, w.Suite(target+threeTurns), "").Press("enter").See("first half").Lacks("judge")
	close(rest)
	ui.See("first half, second half", "judge")
}

func TestEditedAndTypedMessagesAreSavedAsAScript(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Suite("targets: ["+echoes(w, "bot")+"]\n"+threeTurns), "abc")
	ui.Press("F").See("nothing to save")
	ui.Press("tab").Type("quietly").Press("enter").See("heard quietly", "1 of 4 turns sent", "Next, to").Press("tab")
	ui.Press("W").Type("x").Press("enter").See("heard quietly ax", "Next, to")
	ui.Press("a").See("not in a script file")
	ui.Press("enter").See("heard quietly ax b", "Next, to").Press("a").See("An earlier turn was typed or edited", "Accept turn 2").Press("n")
	ui.Press("F").See("Save abc-explored?").Press("y").See("Saved abc-explored in audition.yaml")
	const added = `  - id: abc-explored
    interactions:
      - user_message: quietly
        reference_reply: heard quietly
      - user_message: ax
        reference_reply: heard a
      - user_message: b
        reference_reply: heard a b
`
	if got := suiteFile(t, w); !strings.HasSuffix(got, threeTurns+added) {
		t.Errorf("the suite is now\n%s", got)
	}
}

func TestAForkReplaysEarlierTurnsBesideTheOriginal(t *testing.T) {
	w := tuitest.New(t)
	session := w.Play(w.Suite("targets: [" + echoes(w, "bot") + "]\n" + threeTurns))
	ui := fork(t, w, session, eval.Key{Script: "abc", Target: "bot", Attempt: 1}, 3).See("bot · original", "Next, to bot · fork 1")
	ui.Press("W", "backspace").Type("not c").Press("enter").See("heard a b not c", "heard a b c", "The end").GoldenUntimed("fork")
	ui.Press("tab").Type("more").Press("enter").See("heard a b not c more", "The end").Press("esc")
	ui.Press("s").See("Next, to bot · fork 2", "4 user more").Press("enter").See("4 of 4 turns sent", "✗ bot · fork 2 failed")
	ui.Press("x", "x").Lacks("fork 2").Press("x").See("last conversation in play").Sweep()
}

func TestAnotherTargetJoinsAtTheSameTurn(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Suite("targets: ["+echoes(w, "one")+", "+echoes(w, "two")+"]\n"+threeTurns), "abc", "one")
	ui.Press("enter").See("1 of 3 turns sent", "Next, to one").Press("T", "space", "down", "space", "enter").See("Next, to two").Lacks("one")
	ui.Press("p").See("✓ two passed")
}

func TestAForkIsHeldAgainstAReferenceJustAccepted(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Clinic(), "price", "v2").Press("enter").See("✗ v2 failed")
	ui.Press("a").See("+", "90 euros").Press("y").See("Accepted into audition.yaml")
	ui.Press("s", "enter").See("✓ v2 · fork 1 passed")
	ui.Press("/", "home", "enter").See("Step  greet", "Next, to v2")
}

func TestATargetsFaultEndsOnlyItsColumn(t *testing.T) {
	w := tuitest.New(t)
	var calls atomic.Int32
	broken := w.Bot("broken", func([]string) tuitest.Answer {
		calls.Add(1)
		return tuitest.Answer{Text: "\x1b[2J", Status: http.StatusInternalServerError}
	})
	ui := step(t, w, w.Suite("targets: ["+broken+", "+echoes(w, "sound")+"]\n"+threeTurns), "abc")
	ui.Press("p").See("heard a b c", "HTTP 500", "Cut off").Sweep().Press("tab").Type("d").Press("enter").See("heard a b c d")
	if calls.Load() != 1 {
		t.Errorf("the broken bot was called %d times", calls.Load())
	}
}

func TestARefusedKeyIsSaidAndEndsTheConversation(t *testing.T) {
	w := tuitest.New(t)
	provider := mock.New(t, func(mock.Call) mock.Answer { return mock.Answer{Status: http.StatusUnauthorized, Text: "no"} })
	ui := step(t, w, w.Suite(fmt.Sprintf("targets: [{name: m, model: ollama/m, base_url: %q}]\n%s", provider.URL, threeTurns)), "")
	ui.Press("p").See("That did not work", "401").Press("esc").See("Cut off").Lacks("The end")
	ui.Press("tab").Type("still here").Press("enter").See("retry with r", "still here")
}

func TestATypedSecretIsNeitherShownNorSaved(t *testing.T) {
	w := tuitest.New(t)
	t.Setenv("SHOP_KEY", "canary-0123456789abcdef")
	ui := step(t, w, w.Suite("targets: ["+echoes(w, "bot")+"]\n"+threeTurns), "")
	ui.Press("tab").Type("canary-0123456789abcdef").Press("enter").See("heard ${SHOP_KEY}", "Next, to").Lacks("canary")
	ui.Press("tab", "F").See("may stand for a masked secret").Press("y").See("Saved")
	if strings.Contains(suiteFile(t, w), "canary") {
		t.Error("the secret is in the file")
	}
}

func TestASessionFromElsewhereCallsNothingUntilTrusted(t *testing.T) {
	w := tuitest.New(t)
	var calls atomic.Int32
	bot := w.Bot("bot", func([]string) tuitest.Answer { calls.Add(1); return tuitest.Answer{Text: "fine"} })
	session, key := w.Import(w.Steady("mailed", w.Suite("targets: ["+bot+"]\n"+threeTurns))), eval.Key{Script: "abc", Target: "bot", Attempt: 1}
	calls.Store(0)
	fork(t, w, session, key, 2).See("Trust this session?").Press("n").Lacks("fork 1")
	if calls.Load() != 0 {
		t.Errorf("%d calls without trust", calls.Load())
	}
	fork(t, w, session, key, 2).Press("y").See("Next, to bot · fork 1")
}

func TestASimulatedUserStepsForksAndFreezes(t *testing.T) {
	w := tuitest.New(t)
	user := mock.New(t, mock.Says(
		`{"status": "continue", "message": "a table"}`, `{"status": "continue", "message": "for two"}`, `{"status": "goal_met", "message": ""}`))
	judge := mock.New(t, mock.Says(`{"justification": "It is booked.", "score": 5}`))
	model := func(s *mock.Server) string { return fmt.Sprintf("{model: ollama/m, base_url: %q}", s.URL) }
	ui := step(t, w, w.Suite(fmt.Sprintf(`targets: [%s]
user_model: %s
judges: [%s]
scripts:
  - id: dine
    simulate: {goal: Book a table, success: [A table is booked.]}
`, echoes(w, "bot"), model(user), model(judge))), "dine")
	ui.See("1 user a table").Press("p").See("heard a table for two", "goal met", "✓ bot passed")
	ui.Press("s").See("Next, to bot · fork 1", "2 user for two")
	if calls := len(user.Calls()); calls != 3 {
		t.Errorf("the user model was called %d times; a replay needs none", calls)
	}
	ui.Press("left", "F", "y").See("Saved dine-frozen")
	frozen := w.Suite(suiteFile(t, w)).Scripts[1]
	if frozen.Simulate != nil || len(frozen.Interactions) != 2 || frozen.ConversationChecks[0].Criteria != "A table is booked." {
		t.Errorf("the frozen script is %+v", frozen)
	}
}

func TestARetryPassesOnlyIfEveryTargetDoes(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Clinic(), "price").Press("enter").See("v1 passed", "v2 failed")
	ui.Press("r").See("retry: turn 1").Lacks("retry: turn 1 passed").See("retry: turn 1 failed")
}

func TestARetryThatNothingCheckedIsNoPass(t *testing.T) {
	w := tuitest.New(t)
	ui := step(t, w, w.Clinic(), "price", "v1").Press("tab").Type("Boo").Press("enter").See("bot You said: Boo", "1 of 2 turns sent").Lacks("✓")
	ui.Press("tab", "r").See("v1 · retry 1", "Next, to v1 · retry 1").Lacks("retry: turn 1 passed")
}
