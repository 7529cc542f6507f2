package label_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// queued makes a queue of rows that come from no session.
func queued(t *testing.T, w *tuitest.World, items ...store.Item) {
	t.Helper()
	must(t, w.Store.CreateQueue(store.Queue{Name: "rows", Description: "From a file"}))
	_, err := w.Store.Enqueue("rows", items)
	must(t, err)
}

func reply(text string) store.Item { return store.Item{Row: eval.Row{Input: "Well?", Output: text}} }

func TestTheJudgeStaysHiddenUntilTheLabelIsIn(t *testing.T) {
	w := tuitest.New(t)
	session := w.Import(w.Steady("s1", w.Clinic()))
	ui := w.Open(routes.Review{Session: session}).See("Doubtful turns", "2 turns").Press("enter")
	ui.See("We have 11 AM next Monday.", "0 of 2 done").See("✗ metadata:time  missing").Lacks("judge:offline", `says "11 AM"`).Sweep()
	ui.Press("e").See(`judge:offline  says "11 AM"`).Press("e").Lacks("judge:offline")
	ui.Press("#").Type("no time").Press("enter", "y").See("1 of 2 done", "you: good", "judge:offline failed", "disagrees").Golden("queue").Sweep()

	labels, _ := w.Store.Labels("s1")
	if len(labels) != 1 || labels[0].Score != 1 || labels[0].Note != "no time" || labels[0].Turn != 2 {
		t.Errorf("the labels are %+v", labels)
	}
	ui.Press("u").See("0 of 2 done", "✎ no time").Lacks("judge:offline")
	if labels, _ := w.Store.Labels("s1"); len(labels) != 0 {
		t.Errorf("after undo, the labels are %+v", labels)
	}
}

func TestGradesSkipsAndUndoReachTheQueue(t *testing.T) {
	w := tuitest.New(t)
	t.Setenv("AUDITION_ANNOTATOR", "tester")
	queued(t, w, reply("one\x1b[2J"), reply("two"), reply("three"))
	ui := w.Open(routes.Queue{}).See("rows", "From a file", "0 of 3 done").Sweep().Press("enter").See("one␛[2J").Sweep()
	ui.Press("u").See("nothing to undo").Press("y", "y", "u", "u").See("one␛")
	ui.Press("@").Type("tone").Press("enter", "2", "#").Type("unclear").Press("enter", "S", "n").See("Nothing is left: 2 labelled, 1 skipped").Sweep()

	items, _ := w.Store.Items("rows")
	if first := items[0].Label; first.Score != 0.25 || first.Category != "tone" || first.Annotator != "tester" || items[1].SkipReason != "unclear" || items[2].Label.Score != 0 {
		t.Errorf("the items are %+v", items)
	}
	ui.Press("C").See("audition queue export").Press("F").See("Save 2 scripts?", "saved-scripts.yaml", "item-1-labelled").Press("n", "esc").See("3 of 3 done")
}

func TestTwoPeopleGetDifferentItemsAndLeavingHandsOneBack(t *testing.T) {
	w := tuitest.New(t)
	queued(t, w, reply("first reply"), reply("second reply"))
	t.Setenv("AUDITION_ANNOTATOR", "a")
	a := w.Open(routes.Queue{Name: "rows"}).See("first reply")
	t.Setenv("AUDITION_ANNOTATOR", "b")
	w.Open(routes.Queue{Name: "rows"}).See("second reply").Press("y").See("1 with others")
	a.Press("esc")
	if stats, _ := w.Store.QueueStats("rows"); stats.Pending != 1 || stats.Assigned != 0 {
		t.Errorf("the queue has %+v", stats)
	}
}

func TestAnItemSettledElsewhereDoesNotStayInTheWay(t *testing.T) {
	w := tuitest.New(t)
	queued(t, w, reply("first reply"), reply("second reply"))
	ui := w.Open(routes.Queue{Name: "rows"}).See("first reply")
	must(t, w.Store.Skip(1, "from the command line"))
	ui.Press("y").See("item 1 is skipped").Press("esc").See("second reply")
}

func TestMissingQueuesSayWhatToDo(t *testing.T) {
	w := tuitest.New(t)
	w.Open(routes.Queue{}).See("There is no review queue yet").Sweep().Press("enter")
	w.Open(routes.Queue{Name: "nope"}).See(`there is no queue "nope"`).Sweep().Press("y", "S", "u")
}

func TestAnyTurnIsLabelledInPlace(t *testing.T) {
	w := tuitest.New(t)
	session := w.Play(w.Clinic())
	ui := w.Open(routes.Session{Session: session, At: eval.Key{Script: "price", Target: "v2", Attempt: 1}, Turn: new(1)}).See("90 euros")
	ui.Press("L").See("Is this a good reply?").Sweep().Press("#").Type("new price").Press("enter", "4").See("good (0.75)", "new price", "✗ offline")
	ui.Press("L").See("labelled good (0.75)").Press("u").See("The label is removed")
	ui.Until("the label to go", func() bool { return !strings.Contains(ui.Frame(), "new price") })
}

func TestAModelsReviewOpensItsQueue(t *testing.T) {
	w := tuitest.New(t)
	model := mock.New(t, func(call mock.Call) mock.Answer {
		if strings.Contains(call.Prompt(), "90 euros") {
			return mock.Answer{Text: `{"explanation": "It is wrong.", "issues": [], "recommendation": "reject", "confidence": 0.95}`}
		}
		return mock.Answer{Text: `{"explanation": "It can wait.", "issues": [], "recommendation": "revise", "confidence": 0.8}`}
	})
	t.Setenv("OLLAMA_BASE_URL", model.URL)
	ui := w.Open(routes.Review{Session: w.Play(w.Clinic())}).Press("end", "enter").Type("ollama/small").Press("enter")
	ui.See("90 euros", "0 of 2 done").Lacks("reject").Press("n").See("reviewer: reject, 95% sure", "It is wrong.", "We have 11 AM")
	if calls := model.Calls(); len(calls) != 2 || calls[0].Field("model").String() != "small" {
		t.Errorf("the model got %+v", calls)
	}
}

func TestALabelShowsInARerunButIsRemovedOnlyWhereItWasGiven(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Import(w.Steady("s1", w.Clinic())), At: eval.Key{Script: "price", Target: "v2", Attempt: 1}, Turn: new(1)})
	ui.See("90 euros").Press("L", "#").Type("new price").Press("enter", "y").See("new price")
	ui.Press("r", "y").See("2 of 4 failed.", "new price").Press("L").See("labelled good", "in session s1", "u remove")
	ui.Press("n").See("Labelled bad").Press("L").See("labelled bad", "u remove").Lacks("in session s1")
}

func TestDoubtfulTurnsGoThroughCalibrationAndBackIntoTheSuite(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Play(w.Clinic())}).See("book").Press("Q", "enter", "n", "y").See("Nothing is left")
	ui.Press("C").See("Calibrate  2 labels", "too strict").Press("F").See("Save 2 scripts?").Press("y").See("Saved 2 scripts in audition.yaml")

	text, _ := os.ReadFile(filepath.Join(w.Dir, "audition.yaml"))
	want := map[string]eval.Status{
		"book-turn-2-labelled v1": eval.Passed, "book-turn-2-labelled v2": eval.Failed,
		"price-turn-1-labelled v1": eval.Failed, "price-turn-1-labelled v2": eval.Passed,
	}
	for _, c := range w.Load(w.Play(w.Suite(string(text)))).Conversations {
		if want[c.Script+" "+c.Target] == c.Status {
			delete(want, c.Script+" "+c.Target)
		}
	}
	if len(want) > 0 {
		t.Errorf("still waiting for %v from\n%s", want, text)
	}
}

func TestAnItemShowsTheCallsThatTheJudgesSaw(t *testing.T) {
	w := tuitest.New(t)
	session := w.Steady("s1", w.Clinic())
	for _, c := range session.Conversations {
		c.Turns[len(c.Turns)-1].ToolCalls = []eval.ToolCall{{Name: "refund", Arguments: []byte(`{"order":42}`), Error: "too late"}}
	}
	ui := w.Open(routes.Review{Session: w.Import(session)}).See("Doubtful turns").Press("enter").See("We have 11 AM").Lacks("refund")
	ui.Press("y").See("90 euros", `refund {"order":42} → error: too late`).Sweep()
}
