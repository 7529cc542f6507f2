package accept_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestARecordedConversationIsImportedWithoutItsFailedTurnsReferences(t *testing.T) {
	w := tuitest.New(t)
	w.Write("log.json", `{"id": "order", "messages": [{"role": "user", "content": "Where is 42?"},
		{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{\"order\": 42}"}}]},
		{"role": "tool", "tool_call_id": "1", "content": "in the van"}, {"role": "assistant", "content": "On its way."},
		{"role": "user", "content": "When?"}, {"role": "assistant", "content": "Stop asking."}]}`)
	session := w.Play(w.Suite("scripts: log.json\nchecks: [{type: contains, value: Stop, negate: true}]\n"))
	w.Open(routes.Session{Session: session}).See("Stop asking.").Press("F").See("Save order?").Press("y").See("Saved order in saved-scripts.yaml")

	written, _ := os.ReadFile(filepath.Join(w.Dir, "saved-scripts.yaml"))
	for _, want := range []string{"reference_reply: On its way.", "tool: find", "result: in the van", "user_message: When?"} {
		if !strings.Contains(string(written), want) {
			t.Errorf("want %q in:\n%s", want, written)
		}
	}
	if strings.Contains(string(written), "Stop asking") {
		t.Errorf("the reply that failed was kept:\n%s", written)
	}
}
