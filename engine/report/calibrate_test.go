package report_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/report"
)

// labelledSession has a recorded row for each pair of a judge's value and a label.
func labelledSession(pairs ...[2]float64) *eval.Session {
	var all []eval.Conversation
	for i, pair := range pairs {
		all = append(all, talk(fmt.Sprint("row", i), "recorded", 1, turn("x", judged("j", pair[0], "why"), pass("regex"))))
	}
	s := sessionWith(all...)
	for i, pair := range pairs {
		s.Suite.Scripts[i].Interactions[0] = eval.Interaction{Recorded: &eval.Reply{Text: "x"}, Label: &pair[1]}
	}
	return s
}

func TestCalibrationFigures(t *testing.T) {
	c := report.Calibrate(labelledSession(slices.Concat(
		slices.Repeat([][2]float64{{1, 1}}, 20), slices.Repeat([][2]float64{{0.4, 1}}, 10),
		slices.Repeat([][2]float64{{0.2, 0}}, 19), [][2]float64{{1, 0}})...), nil, "")
	if c.TooFew || len(c.Judges) != 1 {
		t.Fatalf("got %+v", c)
	}
	j := c.Judges[0]
	if want := (report.Confusion{TruePass: 20, FalsePass: 1, FalseFail: 10, TrueFail: 19}); j.Confusion != want {
		t.Errorf("confusion %+v", j.Confusion)
	}
	byChance := 0.42*0.6 + 0.58*0.4
	if !near(*j.Accuracy, 0.78) || !near(*j.Kappa, (0.78-byChance)/(1-byChance)) || *j.BestThreshold != 0.4 || !near(*j.BestAccuracy, 0.98) {
		t.Errorf("accuracy %v, kappa %v, best %v at %v", *j.Accuracy, *j.Kappa, *j.BestAccuracy, *j.BestThreshold)
	}
	if want := (eval.TurnRef{Session: "s1", Key: eval.Key{Script: "row49", Target: "recorded", Attempt: 1}, Turn: 1}); j.Disagreements[0].TurnRef != want {
		t.Errorf("the worst is %+v", j.Disagreements[0])
	}
	wantIn(t, written(t, c.WriteText), "accuracy 78.0%", "always one verdict 60.0%", "judge passed 20 1 judge failed 10 19", "best threshold 0.4")
}

func TestTooFewLabelsAreCalledSo(t *testing.T) {
	for name, s := range map[string]*eval.Session{
		"none":     sessionOf("a:P"),
		"few":      labelledSession([2]float64{1, 1}, [2]float64{0, 0}),
		"one kind": labelledSession(slices.Repeat([][2]float64{{1, 1}}, 50)...),
	} {
		c := report.Calibrate(s, nil, "")
		if !c.TooFew {
			t.Errorf("%s: taken as enough", name)
		}
		wantIn(t, written(t, c.WriteText), "too few labels")
	}
}

func TestWhichLabelsCount(t *testing.T) {
	s := labelledSession([2]float64{1, 1}, [2]float64{1, 1}, [2]float64{1, 1})
	s.Conversations[1].Turns[0].Text = "a live reply, which nobody labelled"
	s.Conversations[2].Turns[0].Scores[0] = eval.Unmeasured("judge:j", "HTTP 500")
	label := func(session string, score float64, day int64) eval.Label {
		return eval.Label{TurnRef: eval.TurnRef{Session: session, Key: s.Conversations[0].Key, Turn: 1}, Score: score, At: time.Unix(day*86400, 0)}
	}
	c := report.Calibrate(s, []eval.Label{label("s1", 0, 2), label("s1", 1, 1), label("other", 1, 3)}, "")
	if j := c.Judges[0]; c.Labels != 2 || j.Errored != 1 || j.Confusion != (report.Confusion{FalsePass: 1}) {
		t.Errorf("%d labels, %+v", c.Labels, j)
	}
}

func TestACheckForAModeIsHeldAgainstThatModeAlone(t *testing.T) {
	s := &eval.Session{Header: eval.Header{ID: "s1"}}
	var labels []eval.Label
	for _, c := range []struct {
		script, category string
		passes           bool
	}{{"caught", "refunds twice", false}, {"missed", "Refunds twice", true}, {"other-fault", "rude", true}, {"unread", "", false}} {
		conversation := talk(c.script, "bot", 1, turn("Done."))
		conversation.Scores = []eval.Score{eval.Verdict("refunds twice", c.passes, ""), eval.Verdict("tool_call", c.passes, "")}
		s.Conversations = append(s.Conversations, conversation)
		if c.category != "" {
			labels = append(labels, eval.Label{TurnRef: eval.TurnRef{Session: "s1", Key: conversation.Key, Turn: 1}, Category: c.category})
		}
	}
	ofMode, ofAll := report.Confusion{TruePass: 1, FalsePass: 1, TrueFail: 1}, report.Confusion{FalsePass: 2, TrueFail: 1}
	if checks := report.Calibrate(s, labels, "").Checks; checks[0].Confusion != ofMode || checks[1].Confusion != ofAll {
		t.Errorf("got %+v", checks)
	}
	named := report.Calibrate(s, labels, "refunds twice").Checks[1]
	if named.Confusion != ofMode || len(named.Disagreements) != 1 || named.Disagreements[0].Script != "missed" {
		t.Errorf("got %+v", named)
	}
}

func TestANoteWithNoVerdictIsNoBadLabel(t *testing.T) {
	s := &eval.Session{Header: eval.Header{ID: "s1"}, Conversations: []eval.Conversation{talk("a", "bot", 1, turn("Hi.", judged("j", 1, "")))}}
	note := eval.Label{TurnRef: eval.TurnRef{Session: "s1", Key: s.Conversations[0].Key, Turn: 1}, NoVerdict: true, Note: "wordy"}
	if c := report.Calibrate(s, []eval.Label{note}, ""); c.Labels != 0 || len(c.All()) != 0 {
		t.Errorf("got %+v", c)
	}
}

func TestAgreementBetweenJudges(t *testing.T) {
	var turns []eval.Turn
	for _, values := range [][2]float64{{1, 1}, {1, 0}, {0, 0}, {0, 0}} {
		a, b := judged("a", values[0], ""), judged("b", values[1], "")
		a.Advisory, b.Advisory = true, true
		turns = append(turns, turn("x", a, b, eval.Graded("judge", (values[0]+values[1])/2, 0.6, "")))
	}
	got := report.Calibrate(sessionWith(talk("a", "v", 1, turns...)), nil, "").Agreement
	if len(got) != 1 || got[0].Compared != 4 || got[0].Agreement != 0.75 || *got[0].Kappa != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestRowsCarryTheirPlaceAndHistory(t *testing.T) {
	split := pass("judge")
	split.Split = true
	s := sessionWith(slices.Concat([]eval.Conversation{talk("a", "v", 1, turn("one", split), turn("two", fail("x", "", "")))}, attempts("b", "v", "PPPPPPEf"))...)
	s.Suite.Scripts[0].Messages = []eval.Message{{Role: eval.RoleSystem, Content: "Be brief."}}

	failures := report.Rows(s, report.Pick{Failures: true})
	if len(failures) != 1 || failures[0].Ref.Turn != 2 || len(failures[0].History) != 3 || failures[0].History[2].Content != "one" {
		t.Errorf("failures: %+v", failures)
	}
	if rows := report.Rows(s, report.Pick{Split: true}); len(rows) != 1 || rows[0].Output != "one" {
		t.Errorf("split: %+v", rows)
	}
	if rows := report.Rows(s, report.Pick{}); len(rows) != 8 {
		t.Errorf("all: %d rows", len(rows))
	}
	if rows := report.Rows(s, report.Pick{Distinct: true}); len(rows) != 3 {
		t.Errorf("six attempts that say the same should give one row: %+v", rows)
	}
	sample := func(seed uint64) (refs []eval.TurnRef) {
		for _, row := range report.Rows(s, report.Pick{Sample: 4, Seed: seed}) {
			refs = append(refs, *row.Ref)
		}
		return refs
	}
	if first := sample(1); len(first) != 4 || !slices.Equal(first, sample(1)) || slices.Equal(first, sample(2)) {
		t.Errorf("samples: %v and %v", first, sample(2))
	}
}
