package session_test

import (
	"testing"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

// shop plays three recorded replies, of which those pass that say 40.
func shop(t *testing.T, w *tuitest.World, baseline, hat, scarf string) *store.Session {
	path := w.Write("audition.yaml", `{name: shop, scripts: [
  {id: coat, interactions: [{user_message: Hi, agent_reply: Hello}, {user_message: Price, agent_reply: "40", reference_reply: "40"}]},
  {id: hat, interactions: [{user_message: Price, agent_reply: "`+hat+`", reference_reply: "40"}]},
  {id: scarf, interactions: [{user_message: Price, agent_reply: "`+scarf+`", reference_reply: "40"}]}]}`)
	job, err := w.App.RunJob(t.Context(), []string{path}, &app.Choices{}, &app.Gate{Baseline: baseline})
	if err != nil {
		t.Fatal(err)
	}
	run, err := w.App.Start(job)
	if err != nil {
		t.Fatal(err)
	}
	<-run.Done()
	return run.Session()
}

func TestTheScreenGivesTheGatesVerdict(t *testing.T) {
	w := tuitest.New(t)
	w.Open(routes.Session{Session: shop(t, w, "", "50", "40")}).See("1 of 3 failed.").Lacks("compare", "Passed")
	w.Open(routes.Session{Session: shop(t, w, "latest", "50", "40")}).See("✓ The gate passed", "in no new way", "compare").Lacks(" new ✗")
	w.Open(routes.Session{Session: shop(t, w, "latest", "50", "50")}).See("✗ The gate failed: 1 script regressed", " new ✗").Sweep()
}

func TestARerunOfOneFailureIsNoPassOfTheSuite(t *testing.T) {
	w := tuitest.New(t)
	failed := shop(t, w, "", "50", "40")
	shop(t, w, "", "40", "50")
	w.Open(routes.Session{Session: failed}).See("1 of 3 failed.").Press("A").See("no run of the whole suite", "1 fixed (hat)").Lacks("All 1 passed")
}

func TestATurnWithNothingCheckedIsNoPass(t *testing.T) {
	w := tuitest.New(t)
	session := shop(t, w, "", "40", "40")
	at := eval.Key{Script: "coat", Target: "recorded", Attempt: 1}
	for turn, status := range map[int]string{1: "skipped", 2: "passed"} {
		ui := w.Open(routes.Session{Session: session, At: at, Turn: &turn})
		ui.Press("i").See(plain.Sign(eval.Status(status)) + " Timings")
	}
}
