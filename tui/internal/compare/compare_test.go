package compare_test

import (
	"testing"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

// only is the clinic with one of its bots.
func only(clinic eval.Suite, target int) eval.Suite {
	clinic.Targets = clinic.Targets[target : target+1]
	return clinic
}

func TestTwoTargetsPartAtTheFirstDivergingTurn(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Compare{A: w.Import(w.Steady("s1", w.Clinic()))})
	ui.See("v1 → v2", "2 regressed", "2 of 2 passed → 0 of 2 passed, from turn 2", `room: (missing) → "B"`, "10 AM → (missing)", "{+11+}").Lacks("field time").Golden("targets").Sweep()
	ui.Press("up").See("pass rate", "latency p95").Lacks("could be chance").Golden("overall").Sweep().Press("m", "enter", "a").See("Overall")
	ui.Press("-").See("v2 → v1", "2 fixed").Press("T", "up", "enter", "enter").See("v1 → v2")
	ui.Press("enter").See("book · turn 2")
}

func TestOneTargetIsComparedWithItsEarlierSession(t *testing.T) {
	w := tuitest.New(t)
	clinic := w.Clinic()
	w.Play(only(clinic, 0))
	ui := w.Open(routes.Compare{A: w.Play(only(clinic, 1))}).See("regressed", "before · v1", "after · v2")
	ui.Press("end").See("greet", "before · v1", "after · v2")
}

func TestTargetsOfDifferentSessionsCanBeChosen(t *testing.T) {
	w := tuitest.New(t)
	a, b := w.Play(w.Clinic()), w.Play(w.Clinic())
	w.Open(routes.Compare{A: a, B: b}).See("no change").Press("end").Sweep()
	w.Open(routes.Compare{A: a, B: b, Targets: []string{"v2", "v1"}}).See("improved", "2 fixed")
}

func play(w *tuitest.World, scripts string) *store.Session {
	bot := w.Bot("bot", func([]string) tuitest.Answer { return tuitest.Answer{Text: "It costs 40 euros."} })
	return w.Play(w.Suite("targets: [" + bot + "]\nscripts: " + scripts))
}

func TestEditsAdditionsAndRemovalsAreNotBlamedOnTheBot(t *testing.T) {
	w := tuitest.New(t)
	script := func(id, price string) string {
		return "{id: " + id + ", interactions: [{user_message: Price, reference_reply: It costs " + price + " euros.}]}"
	}
	a := play(w, "["+script("price", "40")+", "+script("old", "40")+"]")
	b := play(w, "["+script("price", "50")+", "+script("new", "50")+"]")
	ui := w.Open(routes.Compare{A: a, B: b}).See("edited", "Not only the bot differs").Lacks("regressed")
	ui.Press("down").See("A new failure", "after · bot").Lacks("before · bot")
	ui.Press("down").See("removed", "before · bot").Lacks("after · bot").Press("right", "i").See("Inspect")

	unrelated := play(w, "["+script("other", "40")+"]")
	w.Open(routes.Compare{A: a, B: unrelated}).See("inconclusive", "nothing in common").Lacks("no change").Sweep()
}

func TestAFailureBehindAnEditIsNoPass(t *testing.T) {
	w := tuitest.New(t)
	run := func(message, reply string) *store.Session {
		bot := w.Bot("bot", func(said []string) tuitest.Answer {
			if said[0] == "Hi" {
				return tuitest.Answer{Text: "Fine."}
			}
			return tuitest.Answer{Text: reply}
		})
		scripts := "{id: price, interactions: [{user_message: " + message + "}]}"
		for _, id := range "abcdefghijk" {
			scripts += ", {id: " + string(id) + ", interactions: [{user_message: Hi}]}"
		}
		return w.Play(w.Suite("targets: [" + bot + "]\nchecks: [{type: contains, value: Fine}]\nscripts: [" + scripts + "]"))
	}
	w.Open(routes.Compare{A: run("Price", "Fine."), B: run("Cost", "It broke.")}).See("! 1 new failure with nothing to compare to, otherwise no change")
}
