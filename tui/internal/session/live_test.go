package session_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

// heldBack is a suite whose bot gives one reply for each value sent to the channel.
func heldBack(t *testing.T, w *tuitest.World) (eval.Suite, chan struct{}) {
	release := make(chan struct{}, 8)
	bot := w.Bot("bot", func(said []string) tuitest.Answer {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return tuitest.Answer{Text: "echo " + said[len(said)-1]}
	})
	return w.Suite(fmt.Sprintf(`{name: held, targets: [%s], concurrency: 1, checks: [{type: contains, value: echo}], judges: [], scripts: [
  {id: first, interactions: [{user_message: one}, {user_message: two}]}, {id: second, interactions: [{user_message: three}]}]}`, bot)), release
}

func TestTheTranscriptGrowsAsRepliesArrive(t *testing.T) {
	w := tuitest.New(t)
	suite, release := heldBack(t, w)
	ui := w.Open(routes.Session{Run: w.Start(suite)}).See("running", "0/2", "1 user one", "2 user two").Lacks("echo one")
	release <- struct{}{}
	ui.See("echo one", "✓ contains", "turn 2 of 2").Lacks("echo two")
	release <- struct{}{}
	ui.See("echo two", "1/2", "p95 ", "eta ").Sweep()
	release <- struct{}{}
	ui.See("completed", "All 2 passed.", "first · turn").Lacks("eta ", "offline judge")
}

func TestAStreamedReplyShowsBeforeItEnds(t *testing.T) {
	w, finish := tuitest.New(t), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		out.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(out, "data: {\"t\":\"Good \"}\n\n")
		out.(http.Flusher).Flush()
		select {
		case <-finish:
		case <-t.Context().Done():
		}
		fmt.Fprint(out, "data: {\"t\":\"morning\"}\n\ndata: [DONE]\n\n")
	}))
	t.Cleanup(server.Close)
	suite := w.Suite(fmt.Sprintf(`{targets: [{name: bot, url: %q, body: {m: "{{user_message}}"}, stream: sse, response: {agent_reply: t}}], judges: [],
  checks: [{type: min_length, value: 1}], scripts: [{interactions: [{user_message: hi}]}]}`, server.URL))
	ui := w.Open(routes.Session{Run: w.Start(suite)}).See("Good").Lacks("morning")
	close(finish)
	ui.See("Good morning", "All 1 passed.")
}

func TestPauseStopAndResume(t *testing.T) {
	w := tuitest.New(t)
	suite, release := heldBack(t, w)
	run := w.Start(suite)
	ui := w.Open(routes.Session{Run: run}).See("p pause").Press("p").See("paused", "p continue")
	if !run.Paused() {
		t.Fatal("the run is not paused")
	}
	ui.Press("esc").See("Sessions").Press("enter").See("paused").Press("p").See("running")
	ui.Press("X", "y").See("interrupted", "Interrupted with 2 to go: stopped by the user.", "R resume")
	close(release)
	ui.Press("R").See("All 2 passed.").Press("R").See("Nothing in this session is missing")
}

func TestARunOfAnotherProcessIsFollowedWithItsWaits(t *testing.T) {
	w := tuitest.New(t)
	writer, err := w.Store.Create(eval.Header{}, w.Clinic())
	if err != nil {
		t.Fatal(err)
	}
	ui := w.Open(routes.Session{Session: writer.Session()}).See("running", "0/12").Press("p").See("Another process")
	writer.NoteWait(eval.Wait{Who: "openai", Reason: "HTTP 429", Until: time.Now().Add(time.Hour), Concurrency: 4})
	ui.See("for openai: HTTP 429; now 4 at a time")
	if err := writer.Close(eval.Interrupted, "the cost limit was reached"); err != nil {
		t.Fatal(err)
	}
	ui.See("Interrupted with 12 to go: the cost limit was reached.").Lacks("openai")
}

func TestRerunPlaysOneScriptFromTheFileAsItIsNow(t *testing.T) {
	w := tuitest.New(t)
	suite := w.Clinic()
	ui := w.Open(routes.Session{Session: w.Play(suite)})
	text, err := os.ReadFile(suite.Origin.Inputs[0])
	if err != nil {
		t.Fatal(err)
	}
	w.Write("audition.yaml", strings.Replace(string(text), "How much is it, reference_reply: A visit costs 40 euros.", "Thanks, reference_reply: You are welcome.", 1))
	ui.Press("G", "r").See("4 passed, but", "1 user Thanks").Lacks("greet").Press("esc").See("4 of 12 failed.")
}

func TestOneKeyRunsTheWholeSuiteAgainEvenFromARerun(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Play(w.Clinic())})
	ui.Press("G", "r").See("completed", " 4/4 ").Lacks("greet")
	ui.Press("ctrl+r").See("greet", "4 of 12 failed.")
}

func TestASessionFromElsewhereCallsNothingUntilTrusted(t *testing.T) {
	w := tuitest.New(t)
	var calls atomic.Int32
	bot := w.Bot("bot", func([]string) tuitest.Answer { calls.Add(1); return tuitest.Answer{Text: "hi"} })
	suite := w.Suite(fmt.Sprintf(`{targets: [%s], scripts: [{interactions: [{user_message: hi, reference_reply: hi}]}]}`, bot))
	ui := w.Open(routes.Session{Session: w.Import(w.Steady("mailed", suite))})
	ui.Press("r").See("Trust this session?", "•").Sweep().Press("enter", "n").Lacks("Trust this session?")
	if calls.Load() != 1 {
		t.Fatalf("the bot was called %d times", calls.Load())
	}
	ui.Press("r", "y").Until("the rerun", func() bool { return calls.Load() == 2 })
}

func TestAWatchedRunReplacesTheSessionOnTheSameScript(t *testing.T) {
	w := tuitest.New(t)
	suite := w.Clinic()
	ui := w.Open(routes.Session{Session: w.Play(suite)}).Press("G")
	w.Notices <- "audition.yaml changed"
	ui.See("audition.yaml changed")
	suite.Name = "again"
	w.Runs <- w.Start(suite)
	ui.See(" again ", "price · turn", "completed").Press("?")
	suite.Name = "third"
	w.Runs <- w.Start(suite)
	ui.See("behind this screen", "Keys").Press("esc").See(" third ").Press("esc").See("Sessions")
}
