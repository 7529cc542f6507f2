package accept_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

func read(t *testing.T, w *tuitest.World, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func at(w *tuitest.World, session *store.Session, script string, turn int) *tuitest.UI {
	return w.Open(routes.Session{Session: session, At: eval.Key{Script: script, Target: "v2", Attempt: 1}, Turn: &turn}).See(script + " · turn")
}

func TestSeveralRepliesAreAcceptedFromOneSession(t *testing.T) {
	w := tuitest.New(t)
	session := w.Play(w.Clinic())
	before := read(t, w, "audition.yaml")
	ui := at(w, session, "book", 2).Press("a").See("Only what failed", "The reply and its metadata").Press("down", "enter")
	ui.See("Accept turn 2 of book from v2?", "{date: next Monday, room: B}").Sweep().Press("enter", "n")
	if read(t, w, "audition.yaml") != before {
		t.Fatal("the file changed without a yes")
	}
	ui.Press("a", "down", "enter", "y").See("Accepted into audition.yaml").Press("a", "down", "enter").See("already the reference")
	at(w, session, "price", 1).Press("a", "y").See("Accepted")

	want := strings.NewReplacer("We have 10 AM", "We have 11 AM", "time: 10 AM", "room: B", "40 euros", "90 euros").Replace(before)
	if got := read(t, w, "audition.yaml"); got != want {
		t.Errorf("the suite is now\n%s", got)
	}
	if summary := w.Load(w.Play(w.Suite(want))).Summary; summary.Failed != 4 {
		t.Errorf("v1 should now fail where v2 did: %+v", summary)
	}
}

func TestTheChangeIsShownFirst(t *testing.T) {
	w := tuitest.New(t)
	w.Open(routes.Triage{Session: w.Play(w.Clinic())}).Press("a", "enter").See("Accept turn 2").GoldenUntimed("change")
}

func TestSomebodysChangeIsNeverOverwritten(t *testing.T) {
	w := tuitest.New(t)
	ui := at(w, w.Play(w.Clinic()), "price", 1).Press("a").See("Accept turn 1")
	theirs := read(t, w, "audition.yaml") + "# theirs\n"
	w.Write("audition.yaml", theirs)
	ui.Resize(400, 40).Press("y").See("has changed since this edit was shown").Press("esc", "a").See("has changed since this script was read")
	if read(t, w, "audition.yaml") != theirs {
		t.Error("their change is lost")
	}
}

func TestASessionFromElsewhereEditsNothingUntilTrusted(t *testing.T) {
	w := tuitest.New(t)
	ui := at(w, w.Import(w.Steady("mailed", w.Clinic())), "price", 1)
	ui.Press("a").See("Trust this session?").Press("n", "F").See("Trust this session?").Press("y").See("Save price-frozen?")
}

func TestAScriptCanGoToAnotherFileUnderAnotherID(t *testing.T) {
	w := tuitest.New(t)
	w.Write("notes.txt", "milk\n")
	ui := at(w, w.Play(w.Clinic()), "price", 1).Press("F", "=", "ctrl+u").Type("fee").Press("enter").See("Save fee?")
	ui.Press(">", "ctrl+u").Type("notes.txt").Press("enter").See("Save to which file?", "notes.txt")
	ui.Press("ctrl+u").Type("more/new.json").Press("enter").See("This is a new file").Press("y").See("Saved fee in more/new.json")
	if got := read(t, w, "more/new.json"); !strings.Contains(got, `"id": "fee"`) || read(t, w, "notes.txt") != "milk\n" {
		t.Errorf("the new file is\n%s", got)
	}
}

func TestAcceptingAReplyKeepsItsCalls(t *testing.T) {
	w := tuitest.New(t)
	session := w.Play(w.Suite(`targets: [{name: v2, recorded: true}]
scripts:
  - id: refund
    interactions:
      - user_message: Refund it
        checks: [{type: contains, value: Done}]
        agent_reply: Done.
        tool_calls: [{name: refund, arguments: {order: 42}}]
`))
	at(w, session, "refund", 1).Press("a", "y").See("Accepted")
	turn := w.Load(w.Play(w.Suite(read(t, w, "audition.yaml")))).Conversations[0].Turns[0]
	if turn.Status != eval.Passed || !slices.ContainsFunc(turn.Scores, func(s eval.Score) bool { return s.Name == eval.ScoreTools }) {
		t.Errorf("%+v", turn.Scores)
	}
}

func TestOnlyWhatFailedChanges(t *testing.T) {
	const suite = `targets: [{name: v2, recorded: true}]
scripts:
  - id: refund
    interactions:
      - user_message: Refund it
        agent_reply: I refunded 25 euros.
        tool_calls: [{name: find, arguments: {q: a}}, {name: refund, arguments: {order: 42, sum: 25, request_id: r1}}]
`
	for _, c := range []struct {
		references string
		want, not  []string
	}{
		{"reference_reply: I refunded 20 euros.\n        reference_tool_calls: [find, refund]", []string{"reference_reply: I refunded 25", "[find, refund]"}, nil},
		{"reference_reply: I refunded 20 euros.", []string{"reference_reply: I refunded 25"}, []string{"reference_tool_calls"}},
		{"reference_tool_calls: [find, cancel]", []string{"tool: refund"}, []string{"reference_reply", "cancel", "r1", "order"}},
		{"reference_tool_calls: [find, {tool: refund, arguments: {order: 42, sum: 20}}]", []string{"order: 42", "sum: 25"}, []string{"r1", "q:"}},
	} {
		w := tuitest.New(t)
		at(w, w.Play(w.Suite(suite+"        "+c.references+"\n")), "refund", 1).Press("a", "y").See("Accepted")
		after := read(t, w, "audition.yaml")
		written := strings.TrimPrefix(after, suite)
		has := func(text string) bool { return strings.Contains(written, text) }
		if slices.ContainsFunc(c.not, has) || slices.ContainsFunc(c.want, func(text string) bool { return !has(text) }) {
			t.Errorf("%s became\n%s", c.references, written)
		}
		if summary := w.Load(w.Play(w.Suite(after))).Summary; summary.Passed != 1 {
			t.Errorf("%s still fails as\n%s", c.references, written)
		}
	}
}
