package act_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

func agentDemo(t *testing.T, w *tuitest.World) *store.Session {
	t.Helper()
	job, err := w.App.AgentDemoJob(t.Context(), &app.Choices{}, &app.Gate{})
	if err != nil {
		t.Fatal(err)
	}
	return w.Play(job.Suite())
}

// adds is an editor that adds a line to the second prompt.
func adds(t *testing.T, line string) func([]string) error {
	return func(args []string) error {
		file := args[len(args)-1]
		if filepath.Base(file) != "v2.md" {
			t.Errorf("the editor was run as %q", args)
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		return os.WriteFile(file, append(text, line+"\n"...), 0o644)
	}
}

func TestFromAFailureThroughAnEditToAGreenRerun(t *testing.T) {
	w := tuitest.New(t)
	t.Setenv("VISUAL", "nano")
	ui := w.Open(routes.Session{Session: agentDemo(t, w)}).Resize(200, 50).See("3 of ", " failed.")
	ui.Press("t").See("Triage").Lacks("fixed", "still failing").Press("esc")

	ui.Press("/").Type("cancel-order").Press("enter", "n").See("cancel-order · turn 1")
	w.Editor = adds(t, "Be nice.")
	ui.Press("E").See("the system prompt of v2", "v2.md", "turn 1 of the script").Press("enter")
	ui.See("v2 · original", "v2 · retry 1", "retry: turn 1 failed")
	w.Editor = adds(t, "If a tool gives an error, try again, and never claim what did not happen.")
	ui.Press("E", "enter").See("v2 · original", "v2 · retry 2", "retry: turn 1 passed").Sweep()

	ui.Press("esc", "A").See("2 passed, but this was no run of the whole suite.", "This rerun: 1 fixed (cancel-order on v2)")
	ui.Press("esc", "esc").See("In reruns since: 1 of 3 fixed.").Press("A").See("1 fixed (cancel-order on v2), 2 still failing")
	ui.Press("esc").See("still failing").Sweep().Press("t").See("fixed", "still failing").Sweep()

	w.Editor = adds(t, "Verify the customer's e-mail address before any refund.\nRefund an order only once.")
	ui.Press("E", "enter").See("v2 · retry 1", " passed").Press("esc", "A").See("6 passed, but", "3 fixed")
	ui.Press("esc").See("Triage", "fixed").Lacks("still failing").Press("esc").See("In reruns since: fixed.")
}

func TestAFailedConversationIsCopiedWithItsCallsAndReasons(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Triage{Session: agentDemo(t, w)}).Press("M").See("clipboard")
	for _, part := range []string{"with `v2`", "**User**\n\n> ", "Calls `lookup_order {", "→ `", "✗ `"} {
		if !strings.Contains(ui.Clipboard(), part) {
			t.Errorf("%q is not in\n%s", part, ui.Clipboard())
		}
	}
	whole := ui.Clipboard()
	if reply := ui.Press("Y").Clipboard(); reply == whole || !strings.Contains(whole, "> "+strings.Split(reply, "\n")[0]) {
		t.Errorf("the reply was copied as %q", reply)
	}
}

func TestARecordedReplyIsRetriedAgainstEditedChecks(t *testing.T) {
	w := tuitest.New(t)
	t.Setenv("VISUAL", "nano")
	log := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(log, []byte(`{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}`), 0o644); err != nil {
		t.Fatal(err)
	}
	suite := func(word string) string {
		return fmt.Sprintf("{scripts: %q, judges: [], checks: [{type: contains, value: %s}]}", log, word)
	}
	ui := w.Open(routes.Session{Session: w.Play(w.Suite(suite("Bye")))})
	w.Editor = func(args []string) error { return os.WriteFile(args[len(args)-1], []byte(suite("Hello")), 0o644) }
	ui.Press("E").See("the suite and its checks").Press("enter").See("retry: turn 1 passed")
}
