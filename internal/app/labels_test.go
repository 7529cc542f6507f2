package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"audition/engine/eval"
	"audition/store"
)

// readLog opens conversations of two turns, each given as its id and its two replies.
func readLog(t *testing.T, a *App, conversations ...[3]string) *store.Session {
	t.Helper()
	var log string
	for _, c := range conversations {
		log += fmt.Sprintf(`{"id": %q, "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": %q}, `+
			`{"role": "user", "content": "Go on"}, {"role": "assistant", "content": %q}]}`+"\n", c[0], c[1], c[2])
	}
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	stored, err := a.Read(t.Context(), []string{path}, Choices{})
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func notesIn(t *testing.T, a *App, stored *store.Session) (notes []string) {
	t.Helper()
	labels, err := a.LabelList(stored)
	if err != nil {
		t.Fatal(err)
	}
	for _, label := range labels {
		notes = append(notes, fmt.Sprint(label.Script, " ", label.Turn, " ", label.Note))
	}
	return notes
}

func TestNotesFollowOnlyTheSameConversation(t *testing.T) {
	a := newGated(t).app
	first := readLog(t, a, [3]string{"a", "Hello", "One"})
	header, _ := first.Header()
	c, _ := first.Conversation(eval.Key{Script: "a", Target: "recorded", Attempt: 1})
	note := func(turn int, text string) eval.Label {
		return eval.Label{TurnRef: eval.TurnRef{Session: header.ID, Key: c.Key, Turn: turn}, NoVerdict: true, Note: text}
	}
	// The second is stored as a queue and the earlier releases store it, with no fingerprint.
	if err := errors.Join(a.SetLabel(first, &c, note(eval.WholeConversation, "whole")), a.store.SetLabel(note(1, "curt"))); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		later *store.Session
		want  []string
	}{
		"under another id":       {readLog(t, a, [3]string{"x", "Hello", "Two"}, [3]string{"y", "Hello", "One"}), []string{"y 0 whole", "y 1 curt"}},
		"with another ending":    {readLog(t, a, [3]string{"a", "Hello", "Two"}), []string{"a 1 curt"}},
		"with another beginning": {readLog(t, a, [3]string{"a", "Howdy", "One"}), nil},
	} {
		if got := notesIn(t, a, test.later); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}

	later := readLog(t, a, [3]string{"a", "Hello", "One"})
	labels, _ := a.LabelList(later)
	if err := a.RemoveLabel(later, labels[1].TurnRef); err != nil {
		t.Fatal(err)
	}
	if _, err := a.Delete([]string{header.ID}); err != nil {
		t.Fatal(err)
	}
	if got := notesIn(t, a, later); !slices.Equal(got, []string{"a 0 whole"}) {
		t.Errorf("with one removed, and their session deleted: got %q", got)
	}
}
