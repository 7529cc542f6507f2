package router_test

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestThePaletteFindsAnActionByName(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Play(w.Clinic())}).See("book").Press(":").See("Actions", "edit the script").Sweep()
	ui.Type("qqq").See("Nothing matches").Press("enter", "backspace", "backspace", "backspace").Type("cause group").Lacks("edit the script")
	ui.Press("enter").See("Triage").Press(":").Type("quit").Press("enter")
	if ui.Exit != (tea.QuitMsg{}) {
		t.Errorf("the program ended with %v", ui.Exit)
	}
}

func TestSlowWorkShowsAndHoldsTheKeys(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Triage{Session: w.Play(w.Clinic())}).See("Causes").PressAhead("s", "s", "s", "p")
	if frame := ui.Frame(); !strings.Contains(frame, "Getting ready…") {
		t.Errorf("nothing shows that it is busy:\n%s", frame)
	}
	ui.See("fork 1", "The end").Lacks("fork 2", "Getting ready")
	ui.Press("esc").See("Causes") // only one screen was opened
}

func TestAStatusStaysOnEveryScreen(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Play(w.Clinic())})
	w.Status <- "Watching 2 files."
	ui.See("Watching 2 files.").Press("t").See("Triage", "Watching 2 files.").Sweep()
}
