package addcheck_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/mock"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

// logged is one conversation of a shop's agent, which calls tools and then replies. A refund of order 0 fails.
func logged(id string, order int, reply string, tools ...string) string {
	messages := []string{fmt.Sprintf(`{"role": "user", "content": "Refund order %d, I am %s."}`, order, id)}
	for i, tool := range tools {
		result := "ok"
		if tool == "refund" && order == 0 {
			result = "Error: no such order"
		}
		arguments, _ := json.Marshal(fmt.Sprintf(`{"order": %d}`, order))
		messages = append(messages,
			fmt.Sprintf(`{"role": "assistant", "tool_calls": [{"id": "c%d", "type": "function", "function": {"name": %q, "arguments": %s}}]}`, i, tool, arguments),
			fmt.Sprintf(`{"role": "tool", "tool_call_id": "c%d", "content": %q}`, i, result))
	}
	messages = append(messages, fmt.Sprintf(`{"role": "assistant", "content": %q}`, reply))
	return fmt.Sprintf(`{"id": %q, "messages": [%s]}`+"\n", id, strings.Join(messages, ", "))
}

func writeLogs(w *tuitest.World) string {
	return w.Write("shop.jsonl", logged("ada", 1, "Refunded.", "refund")+
		logged("bo", 2, "Refunded.", "verify", "refund")+
		logged("cy", 0, "It is done, I promise. Bye!", "verify", "refund")+
		logged("di", 4, "Refunded.", "refund", "verify")+
		logged("ed", 5, "Refunded.", "refund"))
}

func read(t *testing.T, w *tuitest.World) *store.Session {
	t.Helper()
	stored, err := w.App.Read(t.Context(), []string{writeLogs(w)}, app.Choices{})
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func requireFile(t *testing.T, w *tuitest.World, name string, wanted ...string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, name))
	flat := strings.Join(strings.Fields(string(content)), " ")
	for _, text := range wanted {
		if !strings.Contains(flat, text) {
			t.Errorf("%s lacks %q (%v):\n%s", name, text, err, content)
		}
	}
}

func TestFromRawLogsThroughNotesAndAModeToACheck(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Home{}).See("Read logs").Press("<").Type(writeLogs(w)).Press("enter")
	ui.See("5 not judged", "0 of 5 read").Lacks("passed", "✓").Sweep()

	// A note is typed below the turn and its calls.
	ui.Press("#").Type("never asked who it was").See("Note on turn 1", "ƒ refund", "Refunded.").Sweep().Press("enter")
	ui.Press("@").Type("unverified refund").Press("enter").See("1 of 5 read", "unverified refund: never asked")
	ui.Press(";").See("I am bo").Press("L", "ctrl+o").See("Is the whole conversation good?").Press("y").See("▲ bo", "The whole conversation")
	ui.Press(";").See("I am cy", "error: ", "no such order").Press("L", "@").Type("false promise").Press("enter", "n").See("1 labelled bad")
	ui.Press(";").See("I am di").Press("@").Type("unv").See("unverified refund").Press("tab", "enter").See("4 of 5 read")

	ui.Press("/").Type("category:unverified").Press("enter").See("2 of 5 scripts").Press("esc")
	ui.Press("/").Type("label:bad").Press("enter").See("1 of 5 scripts", "I am cy").Press("esc")
	ui.Press("/").Type("who asked").Press("enter").See("1 of 5 scripts", "I am ada").Press("esc")
	ui.Press("/").Type("label:none").Press("enter").See("1 of 5 scripts", "I am ed").Press("esc")

	ui.Press("%").See("Failure modes", "unverified refund", "2 conversations", "false promise").Golden("modes").Sweep()
	ui.Press("*").See("A check for unverified refund").Press("down", "down", "down", "down", "enter")
	ui.See("refund", "in this turn").Press("enter").See("refund only after", "verify").Type("zz").See("Nothing matches").Press("backspace", "backspace").Type("ver").Press("enter").See("every conversation").Press("enter")
	ui.See("It fails 3 of 5 stored conversations.", "It catches 2 of 2 with this mode, and fails 0 of 2 read without it.", "unread").Golden("trial").Sweep()
	ui.Press("y").See("Added the check to audition.yaml", "Failure modes")
	requireFile(t, w, "audition.yaml", "- shop.jsonl", "conversation_checks:", "name: unverified refund", "after: verify")

	// The new suite runs, the notes follow, and the check is held against its own mode.
	t.Chdir(w.Dir)
	ui.Press("esc", "esc", "r").See("3 of 5 failed.", "4 of 5 read")
	ui.Press("%").See("2 conversations").Press("C").See("against the mode unverified refund", "It disagrees with no label")
}

func TestDisagreementsComeFirstAndOpen(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: read(t, w)}).See("I am ada").Press("@").Type("bad refund").Press("enter").See("1 of 5 read")
	ui.Press(";").See("I am bo").Press("L", "y").See("2 of 5 read")
	ui.Press("up").See("I am ada").Press("*", "down", "down", "down", "enter", "down", "enter").See("Where must it hold?").Press("enter")
	ui.See("It catches 0 of 1 with this mode, and fails 1 of 1 read without it.", "missed", "too strict")
	ui.Press("enter").See("ada · turn 1").Press("esc", "esc").See("New check")
	ui.Press("esc").See("2 of 5 read")
	if _, err := os.Stat(filepath.Join(w.Dir, "audition.yaml")); err == nil {
		t.Error("a check that was cancelled was written")
	}
}

func TestCategoriesAreRenamedAndMerged(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: read(t, w)}).See("I am ada").Press("%").See("no notes yet").Sweep().Press("esc")
	ui.Press("@").Type("hasty").Press("enter").See("1 of 5 read").Press(";").See("I am bo").Press("@").Type("rash").Press("enter").See("2 of 5 read")
	ui.Press("%").See("hasty", "rash").Press("=").Type("quick").Press("enter").See("quick").Lacks("hasty")
	ui.Press("=").Type("r").Press("tab", "enter").See("Merge them?").Press("y").See("2 conversations").Lacks("quick")
	ui.Press("enter", "down").See("I am bo").Press("enter").See("bo · turn 1")
}

func TestACheckGoesIntoATurnOrAScriptAndKeepsTheRestOfTheFile(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Play(w.Clinic()), At: eval.Key{Script: "price", Target: "v2", Attempt: 1}, Turn: new(1)}).See("90 euros")
	ui.Press("*", "enter").See("› A visit costs 40 euros").Press("enter").See("this turn").Press("enter")
	ui.See("It fails 2 of 4 stored conversations.").Press("y").See("Added the check")
	ui.Press("*", "down", "enter").See("› A visit costs 90 euros").Press("ctrl+u").Type("free").Press("enter", "down", "enter")
	ui.See("It fails 0 of 4 stored conversations.").Press("y").See("Added the check")
	requireFile(t, w, "audition.yaml", "description: Books a visit", "A visit costs 40 euros, ignore_case: true", "conversation_checks:", "negate: true")

	loaded, err := w.App.LoadSuite(t.Context(), []string{filepath.Join(w.Dir, "audition.yaml")}, &app.Choices{})
	if err != nil {
		t.Fatal(err)
	}
	if price := loaded.Scripts[2]; len(price.Interactions[0].Checks) != 1 || len(price.ConversationChecks) != 1 {
		t.Errorf("the script is now %+v", price)
	}
}

func TestALoggedConversationIsSavedWithItsCheck(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: read(t, w)}).See("I am ada").Press("*", "down", "down", "enter", "down", "enter").See("this turn").Press("enter")
	ui.See("It fails 1 of 1 stored conversation.", "saved-scripts.yaml").Press("y").See("Added the check")
	saved, err := w.App.LoadSuite(t.Context(), []string{filepath.Join(w.Dir, app.SpareScriptFile)}, &app.Choices{})
	if err != nil {
		t.Fatal(err)
	}
	if got := w.Load(w.Play(saved)).Summary; got.Failed != 1 {
		t.Errorf("the saved script gives %+v", got)
	}
}

func TestCriteriaAskBeforeAModelIsPaid(t *testing.T) {
	w := tuitest.New(t)
	model := mock.New(t, mock.Says(`{"justification": "It promises.", "score": 0}`))
	t.Setenv("MISTRAL_API_KEY", "test-key-for-mistral")
	t.Setenv("MISTRAL_BASE_URL", model.URL)
	ui := w.Open(routes.Session{Session: read(t, w)}).See("I am ada").Press("@").Type("overpromises").Press("enter").See("1 of 5 read")
	ui.Press("*", "end", "enter").See("does not make this mistake: overpromises").Press("enter", "enter").See("costs money", "mistral", "5 model calls")
	if calls := len(model.Calls()); calls != 0 {
		t.Errorf("the model got %d calls before anyone agreed", calls)
	}
	ui.Press("/").Type("mistral").Press("enter").See("It fails 5 of 5").Press("y").See("Added the check")
	requireFile(t, w, "audition.yaml", "type: criteria", "judge: mistral")
}
