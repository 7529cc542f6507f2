package triage_test

import (
	"net/http"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestCausesLeadToTheirConversations(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Triage{Session: w.Play(w.Clinic())})
	ui.See("4 of 12 failed, from 2 causes", "v2 · metadata:time: missing", "10 AM → (missing)").GoldenUntimed("causes").Sweep()
	ui.Press("down").See("90 euros").Press("tab", "down").See("v2 · attempt 2")
	ui.Press("i", "g").See("Inspect", "POST").Press("esc", "enter").See("price · turn 1").Press("esc", "esc").See("Triage", "v2 · attempt 2")
	ui.Mouse(tea.MouseButtonLeft, "metadata:time: missing").See("We have 11 AM").Press("s").See("Next, to v2 · fork 1")
}

func TestLaterFailuresArePossibleConsequencesAndErrorsComeLast(t *testing.T) {
	w := tuitest.New(t)
	wrong := w.Bot("wrong", func([]string) tuitest.Answer { return tuitest.Answer{Text: "no\x1b[2J"} })
	down := w.Bot("down", func([]string) tuitest.Answer { return tuitest.Answer{Status: http.StatusInternalServerError} })
	ui := w.Open(routes.Triage{Session: w.Play(w.Suite("targets: [" + down + ", " + wrong + `]
checks: [{type: contains, value: "yes"}]
scripts: [{id: ask, interactions: [{user_message: a}, {user_message: b}]}]`))})
	ui.See("1 of 2 failed", "1 errored", "Possible consequences: turn 2 contains").Sweep()
	ui.Press("down").See("HTTP 500").Press("!").See("cannot be a known failure").Press("m").See("Only a failed conversation")
}

func TestAKnownFailureCarriesIntoLaterSessions(t *testing.T) {
	w := tuitest.New(t)
	clinic := w.Clinic()
	w.Open(routes.Triage{Session: w.Play(clinic)}).Press("!").Type("ticket 7").Press("enter").See("known: ticket 7")
	later := w.Open(routes.Triage{Session: w.Play(clinic)}).See("known: ticket 7", "! unmark")
	later.Press("down").See("! known").Press("up", "!").Lacks("ticket 7")
}

func TestOnlyFailuresThatTheLastSessionLacksAreNew(t *testing.T) {
	w := tuitest.New(t)
	clinic := w.Clinic()
	before := w.Steady("s0", clinic)
	for i, c := range before.Conversations {
		if c.Script == "price" && c.Target == "v2" {
			before.Conversations[i].Turns, before.Conversations[i].Status = before.Conversations[i-2].Turns, eval.Passed
		}
	}
	w.Import(before)
	ui := w.Open(routes.Triage{Session: w.Play(clinic)}).See("2 new since session s0", "2 new · turn 1")
	ui.Lacks("new · turn 2")
	ui.Press("/").Type("price").Press("enter").See("price").Lacks("0 new")
}

func TestAGroupIsRerunAfterItsReplyIsAccepted(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Triage{Session: w.Play(w.Clinic())}).Press("down", "a", "y").See("Accepted")
	ui.Press("r").See("completed", "4/4").Press("t").See("2 of 4 failed", "v1 · judge")
}

func TestFailuresLeadToAComparisonAndAMinimizedScript(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Play(w.Clinic())}).See("book")
	ui.Press("t").See("Causes").Press("c").See("regressed").Press("m").See("It still fails with 1 of 3 turns")
	ui.Press("F", "y").See("Saved book-minimized")
}

func TestASessionWithoutFailuresSaysSo(t *testing.T) {
	w := tuitest.New(t)
	clinic := w.Clinic()
	clinic.Targets = clinic.Targets[:1]
	w.Open(routes.Triage{Session: w.Play(clinic)}).See("Nothing failed").Sweep().Press("m", "!", "enter", "c").See("no earlier session")
}

func TestOneKeyStopsCountingATool(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Triage{Session: w.Play(w.Suite(`scripts:
  - id: a
    interactions: [{user_message: Hi, agent_reply: Hello, tool_calls: [{name: log_visit, arguments: {}, result: ok}]}]
    conversation_checks: [{type: trajectory, name: outcome, except: &reads [find], calls: []}]
  - id: b
    interactions: [{user_message: Hi, agent_reply: Hello, tool_calls: [{name: log_visit, arguments: {}, result: ok}]}]
    conversation_checks: [{type: trajectory, name: outcome, except: *reads, calls: []}]
`))})
	ui.See("2 of 2 failed", "~ stop counting").Press("~").See("Stop counting log_visit?", "2 checks", "log_visit], calls: []")
	ui.Press("y").See("log_visit no longer counts").Press("A").See("2 passed")
}
