package home_test

import (
	"testing"

	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestAFolderWithASuiteRunsAndChatsFromHome(t *testing.T) {
	w := tuitest.New(t)
	t.Chdir(w.Dir)
	w.Clinic()
	ui := w.Open(routes.Home{}).See("Run the suite").Sweep().Press("r").See("4 of 12 failed.").Press("esc").See("Sessions", "r run")
	ui.Press("/").Type("nothing").Press("enter").See("No session matches").Sweep().Press("esc", "/").Type("CLINIC failed").Press("enter").See("1 of 1")
	ui.Press("+").See("To v1 and v2").Type("How much is it").Press("enter").See("40 euros", "90 euros")
}

func TestWithoutASuiteHomeAsksWhomToChatWith(t *testing.T) {
	w := tuitest.New(t)
	w.Play(w.Clinic())
	ui := w.Open(routes.Home{}).See("clinic").Press("+").See("Chat with whom?").Type("missing.yaml").Press("enter").See("missing.yaml", "did not work")
	ui.Press("esc", "r").See("4 of 12 failed.", "This rerun: 2 still failing")
}

func TestAFilterDoesNotChangeWhichSessionCameBefore(t *testing.T) {
	w := tuitest.New(t)
	for _, reply := range []string{"Wrong.", "Fine.", "Wrong."} {
		bot := w.Bot("bot", func([]string) tuitest.Answer { return tuitest.Answer{Text: reply} })
		w.Play(w.Suite("targets: [" + bot + "]\nscripts: [{id: s, interactions: [{user_message: Hi, checks: [{type: contains, value: Fine}]}]}]"))
	}
	w.Open(routes.Home{}).See("▼ 100").Press("/").Type("failed").Press("enter").See("1 of 2", "▼ 100").Press("c").See("Broke (1)")
	// The mark is on the one that passed, which the filter hides.
	w.Open(routes.Home{}).Press("j", "space", "/").Type("failed").Press("enter", "j", "c").See("Fixed (1)")
}
