package scoreboard_test

import (
	"testing"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestTargetsStandSideBySide(t *testing.T) {
	w := tuitest.New(t)
	session := w.Steady("first", w.Clinic())
	for _, c := range session.Conversations {
		c.Turns[0].Usage = eval.Usage{Calls: 1, InputTokens: 100, OutputTokens: 10}
		if c.Target == "v1" {
			c.Turns[0].Usage.Cost = new(0.01)
		}
	}
	ui := w.Open(routes.Session{Session: w.Import(session)}).Press("b")
	ui.See("100%", "33%", "metadata:time", "0.00 0/2", "100ms, 300ms", "600 in, 60 out", "$0.06", "unknown").Golden("board").Sweep()
	ui.Resize(60, 24).Press("enter").See("targets 1-1 of 2").Lacks("33%").Press("right").See("targets 2-2 of 2", "33%")
}
