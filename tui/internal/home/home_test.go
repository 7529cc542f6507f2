package home_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

// history has a run of the clinic from two days ago in which all passed, and a worse one from three hours ago.
func history(t *testing.T) *tuitest.World {
	w := tuitest.New(t)
	suite := w.Clinic()
	newer := w.Steady("newer", suite)
	suite.Targets[1].HTTP = suite.Targets[0].HTTP
	older := w.Steady("older", suite)
	older.StartedAt, newer.StartedAt = w.Now().Add(-50*time.Hour), w.Now().Add(-3*time.Hour)
	w.Import(older)
	w.Import(newer)
	return w
}

func TestWithNoSessionsItOffersTheDemoAndInit(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Home{}).See("No sessions yet.", "Run the demo", "Write a starter suite").Golden("empty").Sweep()
	t.Chdir(w.Dir)
	ui.Press("I").See("Wrote", "audition run").Press("enter", "I").See("audition.yaml already exists")
	ui.Press("esc", "D").See("completed", " failed.").Press("esc").See("Sessions", "✗ demo")
}

func TestSessionsAreListedWithTheirTrend(t *testing.T) {
	ui := history(t).Open(routes.Home{}).See("67%", "▼ 33", "3h ago", "100%", "2d ago").Golden("sessions").Sweep()
	ui.Mouse(tea.MouseButtonLeft, "2d ago").See("older · 12 of 12").Mouse(tea.MouseButtonLeft, "2d ago").See("All 12 passed.")
}

func TestTheOlderOfTwoSessionsIsTheBaseOfAComparison(t *testing.T) {
	ui := history(t).Open(routes.Home{})
	ui.Press("j", "c").See("Mark two sessions")
	ui.Press("space", "k", "space").See("◆ clinic").Press("c").See("regressed")
	ui.Press("esc", "esc").Lacks("◆").Press("c").See("regressed")
}

func TestDeleteAsksFirst(t *testing.T) {
	w := history(t)
	ui := w.Open(routes.Home{}).Press("x").See("Delete this session?", "newer").Press("n").See("3h ago")
	ui.Press("x", "y").See("Deleted newer.", "2d ago").Lacks("3h ago")
	if listings, err := w.Store.List(); err != nil || len(listings) != 1 || listings[0].ID != "older" {
		t.Errorf("left %+v, %v", listings, err)
	}
}

func TestADamagedFileIsShownAndHidesNoOther(t *testing.T) {
	w := history(t)
	if err := os.WriteFile(filepath.Join(w.Store.SessionsDir(), "cut.db"), []byte("not a session"), 0o644); err != nil {
		t.Fatal(err)
	}
	ui := w.Open(routes.Home{}).See("! cut", "unreadable", "cut.db", "3h ago", "2d ago").Sweep()
	ui.Press("enter").See("That did not work").Press("esc", "j", "enter").See("4 of 12 failed.")
}

func TestAnotherProcessesRunAppearsAndEnds(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Home{}).See("No sessions yet.")
	writer, err := w.Store.Create(eval.Header{}, w.Clinic())
	if err != nil {
		t.Fatal(err)
	}
	ui.See("clinic", "running").Press("R").See("still running")
	if err := writer.Close(eval.Interrupted, ""); err != nil {
		t.Fatal(err)
	}
	ui.Press("j").See("interrupted", "R resume").Press("R").See("4 of 12 failed.")
}

func TestDeleteRemovesADamagedSession(t *testing.T) {
	w := tuitest.New(t)
	path := filepath.Join(w.Store.SessionsDir(), "cut.db")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("not a session"), 0o644)); err != nil {
		t.Fatal(err)
	}
	w.Open(routes.Home{}).See("cut").Press("x").See("An unreadable session (cut)").Press("y").See("Deleted cut.")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file is still there: %v", err)
	}
}
