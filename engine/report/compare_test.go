package report_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/gate"
)

func compared(t *testing.T, a, b *eval.Session) report.Comparison {
	t.Helper()
	c, err := report.Compare(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func changesOf(c report.Comparison) string {
	var changes []string
	for _, s := range c.Scripts {
		changes = append(changes, s.Script+":"+string(s.Change))
	}
	return strings.Join(changes, " ")
}

// many repeats a script's letters under other names.
func many(n int, letters string) string {
	var text string
	for i := range n {
		text += fmt.Sprintf(" %s%d:%s", letters, i, letters)
	}
	return text
}

func TestCompareNamesEachChange(t *testing.T) {
	c := compared(t, sessionOf("a:PPP b:FFF c:PFP d:PPP e:FFF gone:PPP"), sessionOf("a:FFF b:PPP c:FPF d:PPP e:FFF new:PPP"))
	if got, want := changesOf(c), "a:regressed b:fixed c:flaky d:same e:same new:added gone:removed"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	encoded, _ := json.Marshal(c)
	wantIn(t, string(encoded), `"verdict":"regressed"`, `{"script":"a","target":"bot","change":"regressed","first_turn":1`, `"change":"same","first_turn":null`)
	wantIn(t, written(t, c.WriteText), "REGRESSED a · bot · 3 of 3 passed → 0 of 3 passed", "before At 10. after Soon.",
		`✗ contains passed → failed: lacks "10"`, "Verdict: regressed (scripts: 1 regressed,", "1 known failure")
	wantNotIn(t, written(t, c.WriteText), "could be chance")
}

func TestVerdictsAndGate(t *testing.T) {
	steady, noisy := many(9, "PPP"), many(30, "PPF")
	for _, c := range []struct {
		name, before, after string
		change              report.Change
		verdict             report.Verdict
		gate                eval.Status
	}{
		{"known failure", "a:F", "a:F", report.Same, report.VerdictNoChange, eval.Passed},
		{"one new failure among many fixes", "a:P b:F c:F d:F", "a:F b:P c:P d:P", report.Regressed, report.VerdictRegressed, eval.Failed},
		{"fix", "a:F", "a:P", report.Fixed, report.VerdictImproved, eval.Passed},
		{"a lucky streak is no fix", "a:PFF", "a:PPP", report.Flaky, report.VerdictNoChange, eval.Passed},
		{"mostly passed, now always fails", "a:PPF" + steady, "a:FFF" + steady, report.Regressed, report.VerdictRegressed, eval.Failed},
		{"mostly failed, now always fails", "a:PFF", "a:FFF", report.Flaky, report.VerdictNoChange, eval.Passed},
		{"until it has failed twenty times more", "a:PFF", "a:FFF" + strings.Repeat("f", 20), report.Regressed, report.VerdictRegressed, eval.Failed},
		{"chance on a noisy bot", "a:PPP" + noisy, "a:FFF" + noisy, report.Flaky, report.VerdictNoChange, eval.Passed},
		{"confirmed on a noisy bot", "a:PPP" + noisy, "a:FFFffff" + noisy, report.Regressed, report.VerdictRegressed, eval.Failed},
		{"cleared by confirming passes", "a:P", "a:Fppppp", report.Flaky, report.VerdictNoChange, eval.Passed},
		{"a large fall in many attempts", "a:" + strings.Repeat("P", 20), "a:" + strings.Repeat("PF", 10), report.Regressed, report.VerdictRegressed, eval.Failed},
		{"a failing added script", "b:P", "a:F b:P", report.Added, report.VerdictNoChange, eval.Failed},
		{"a new error", "a:PPP" + steady, "a:EEE" + steady, report.Unmeasured, report.VerdictNoChange, eval.Errored},
		{"an old error, now a pass", "a:EEE" + steady, "a:PPP" + steady, report.Unmeasured, report.VerdictNoChange, eval.Passed},
		{"an old error excuses no failure", "a:EEE" + steady, "a:FFF" + steady, report.Unmeasured, report.VerdictNoChange, eval.Errored},
		{"a regression stands among errors", "a:P b:P c:P", "a:F b:E c:E", report.Regressed, report.VerdictRegressed, eval.Failed},
	} {
		got := compared(t, sessionOf(c.before), sessionOf(c.after))
		if got.Scripts[0].Change != c.change || got.Verdict != c.verdict || got.Gate() != c.gate {
			t.Errorf("%s: got %s, %s, gate %s", c.name, got.Scripts[0].Change, got.Verdict, got.Gate())
		}
	}
}

func TestAnEditAloneIsNotTheBotsFaultButNoBaselineHoldsIt(t *testing.T) {
	before := sessionOf("a:P" + many(9, "P"))
	for reply, want := range map[string]eval.Status{"At 10.": eval.Passed, "Soon.": eval.Errored} {
		after := sessionOf("a:F" + many(9, "P"))
		after.Suite.Scripts[0].Interactions[0].ReferenceReply = new("At 11.")
		after.Conversations[0].Turns[0].Text = reply
		if c := compared(t, before, after); c.Status() != want || c.Gate() != eval.Errored {
			t.Errorf("%s: status %s, gate %s", reply, c.Status(), c.Gate())
		}
	}
}

func TestWhatCannotBeComparedIsNeverNoChange(t *testing.T) {
	noisy := many(30, "PPF")
	for _, c := range []struct {
		before, after string
		want          error
	}{
		{"a:P", "b:P", report.ErrNothingInCommon},
		{"a:P", "", report.ErrNothingInCommon},
		{"a:P b:P", "a:P b:E", report.ErrInconclusive},
		{"a:P b:E", "a:P b:P", report.ErrInconclusive},
		{"a:PPP", "a:P--", report.ErrInconclusive},
		{"a:PPP" + noisy, "a:FFFeee" + noisy, report.ErrInconclusive},
	} {
		got, err := report.Compare(sessionOf(c.before), sessionOf(c.after))
		if !errors.Is(err, c.want) || got.Verdict != report.VerdictInconclusive || got.Gate() == eval.Passed {
			t.Errorf("%.20s to %.20s: got %s, %v", c.before, c.after, got.Verdict, err)
		}
		wantNotIn(t, written(t, got.WriteText), "no change")
	}
}

func TestTheHeadlineLeadsWithWhatFailsTheGate(t *testing.T) {
	for after, lead := range map[string]string{"a:P b:F": "an added script fails, otherwise no change", "a:P b:P": "no change"} {
		if c := compared(t, sessionOf("a:P"), sessionOf(after)); !strings.HasPrefix(c.Headline(), lead) {
			t.Errorf("%s: %s", after, c.Headline())
		}
	}
}

func TestTargetsPairByNameOrAsTheOnlyOnes(t *testing.T) {
	both := sessionWith(slices.Concat(attempts("a", "v1", "P"), attempts("a", "v2", "F"))...)
	swapped := sessionWith(slices.Concat(attempts("a", "v2", "F"), attempts("a", "v1", "P"))...)
	renamed := sessionWith(attempts("a", "v3", "F")...)
	if got := changesOf(compared(t, both, swapped)); got != "a:same a:same" {
		t.Errorf("by name: %s", got)
	}
	if got := changesOf(compared(t, sessionOf("a:P"), renamed)); got != "a:regressed" {
		t.Errorf("the only ones: %s", got)
	}
	if _, err := report.Compare(both, renamed); !errors.Is(err, report.ErrNothingInCommon) {
		t.Errorf("two against another one: %v", err)
	}
	if c, err := report.CompareAcross(both, "v1", both, "v2"); err != nil || changesOf(c) != "a:regressed" || c.Scripts[0].Target != "v2" {
		t.Errorf("two targets of one session: %+v, %v", c.Scripts, err)
	}
	if _, err := report.CompareAcross(both, "v1", both, "v9"); err == nil || !strings.Contains(err.Error(), `no target "v9", only v1, v2`) {
		t.Errorf("an unknown target: %v", err)
	}
}

func TestDivergenceIsTheFirstTurnWhoseVerdictDiffers(t *testing.T) {
	good, bad := turn("At 10.", pass("metadata:time")), turn("Soon.", fail("metadata:time", "missing", "expected 10"))
	good.Metadata = eval.Object{"time": "10", "slot": map[string]any{"id": json.Number("9100000000000000001")}, "room": "4"}
	bad.Metadata = eval.Object{"slot": map[string]any{"id": json.Number("9100000000000000002")}, "room": "4"}
	c := compared(t, sessionWith(talk("a", "bot", 1, turn("Hello.", pass("x")), good, good)), sessionWith(talk("a", "bot", 1, turn("Hi.", pass("x")), bad, bad)))
	want := []report.FieldChange{{Path: "slot.id", Before: "9100000000000000001", After: "9100000000000000002"}, {Path: "time", Before: `"10"`}}
	if s := c.Scripts[0]; *s.FirstTurn != 2 || !slices.Equal(s.Divergence.Metadata, want) || s.Divergence.AfterReply != "Soon." {
		t.Errorf("got turn %d, %+v", *s.FirstTurn, s.Divergence)
	}
}

func TestAKnownFailureHidesNoNewOne(t *testing.T) {
	document := func(wrong ...string) eval.Score {
		score := fail("document", "", "")
		for _, path := range wrong {
			score.Fields = append(score.Fields, eval.Field{Path: path, Status: "missing"})
		}
		return score
	}
	x, y := fail("x", "", ""), fail("y", "", "")
	ok, bad := turn("Yes.", pass("x")), turn("No.", x, pass("x"), pass("y"), document("total"))
	before := sessionWith(talk("a", "bot", 1, ok, bad))
	for name, c := range map[string]struct {
		turns []eval.Turn
		first int
	}{
		"an earlier turn":           {[]eval.Turn{turn("No.", x), bad}, 1},
		"another check":             {[]eval.Turn{ok, turn("No!", x, pass("x"), y, document("total"))}, 2},
		"another check of one type": {[]eval.Turn{ok, turn("No!", x, x, pass("y"), document("total"))}, 2},
		"another field":             {[]eval.Turn{ok, turn("No!", x, pass("x"), pass("y"), document("total", "date"))}, 2},
	} {
		after := sessionWith(talk("a", "bot", 1, c.turns...))
		if s := compared(t, before, after).Scripts[0]; s.Change != report.Regressed || *s.FirstTurn != c.first || len(s.Divergence.Scores) != 1 {
			t.Errorf("%s: got %+v", name, s)
		}
		if len(gate.Confirmations(before, after)) != 1 {
			t.Errorf("%s: not confirmed", name)
		}
		for attempt := 2; attempt <= 6; attempt++ {
			asBefore := talk("a", "bot", attempt, ok, bad)
			asBefore.Confirming = true
			after.Conversations = append(after.Conversations, asBefore)
		}
		if s := compared(t, before, after).Scripts[0]; s.Change != report.Same {
			t.Errorf("%s, not seen again: got %s", name, s.Change)
		}
	}
}

func TestConfirmingAttemptsAreNoRiseInCost(t *testing.T) {
	before, after := sessionOf("a:P"), sessionOf("a:Ffff")
	for _, c := range slices.Concat(before.Conversations, after.Conversations) {
		c.Turns[0].Usage = eval.Usage{Calls: 1, Cost: new(0.25)}
	}
	if got := *compared(t, before, after).Targets[0].After.Summary.TargetUsage.Cost; got != 0.25 {
		t.Errorf("got $%v", got)
	}
}

func TestAKnownFailureHidesNoError(t *testing.T) {
	before := sessionWith(talk("a", "bot", 1, turn("No.", fail("x", "", ""), judged("j", 1, ""))))
	after := sessionWith(talk("a", "bot", 1, turn("No.", fail("x", "", ""), eval.Unmeasured("judge:j", "HTTP 500"))))
	if c := compared(t, before, after); c.Gate() != eval.Errored {
		t.Errorf("got %s", c.Gate())
	}
}

func TestEditsAreNotPutDownToTheBot(t *testing.T) {
	scores := func(failing string) []eval.Score {
		all := []eval.Score{judged("a", 1, ""), pass("metadata:time"), pass("regex")}
		for i := range all {
			if all[i].Name == failing {
				all[i].Status, all[i].Value = eval.Failed, new(0.0)
			}
		}
		return all
	}
	session := func(failing string) *eval.Session {
		s := sessionWith(talk("a", "bot", 1, turn("Hi.", scores("")...), turn("At 10.", scores(failing)...), turn("Bye.", scores("")...)))
		s.Suite.Rules[0] = eval.Rules{Judges: []eval.Model{{Name: "a"}}, Checks: []eval.CheckSpec{{Type: "regex", Pattern: "1"}}}
		return s
	}
	for _, c := range []struct {
		name, failing string
		edit          func(*eval.Rules, *eval.Script)
		change        report.Change
		flag          string
	}{
		{"reference", "judge:a", func(_ *eval.Rules, s *eval.Script) { s.Interactions[1].ReferenceReply = new("At 11.") }, report.Edited, "script"},
		{"reference of another turn", "judge:a", func(_ *eval.Rules, s *eval.Script) { s.Interactions[0].ReferenceReply = new("Hey.") }, report.Regressed, "script"},
		{"reference field", "metadata:time", func(_ *eval.Rules, s *eval.Script) { s.Interactions[1].ReferenceMetadata = eval.Object{"time": "11"} }, report.Edited, "script"},
		{"earlier message", "regex", func(_ *eval.Rules, s *eval.Script) { s.Interactions[0].UserMessage = "Yo" }, report.Edited, "script"},
		{"later message", "regex", func(_ *eval.Rules, s *eval.Script) { s.Interactions[2].UserMessage = "Yo" }, report.Regressed, "script"},
		{"judge", "judge:a", func(r *eval.Rules, _ *eval.Script) { r.Judges[0].Model = "newer" }, report.Edited, "judges"},
		{"threshold", "judge:a", func(r *eval.Rules, _ *eval.Script) { r.Threshold = new(0.9) }, report.Edited, "judges"},
		{"judge, but a field broke", "metadata:time", func(r *eval.Rules, _ *eval.Script) { r.Judges[0].Model = "newer" }, report.Regressed, "judges"},
		{"check", "regex", func(r *eval.Rules, _ *eval.Script) { r.Checks[0].Pattern = "2" }, report.Edited, "checks"},
		{"only places, notes, addresses and recorded replies", "regex", func(r *eval.Rules, s *eval.Script) {
			r.Checks[0].Source.Line, r.Judges[0].BaseURL, s.Source.Line, s.Description = 9, "http://127.0.0.1:9", 9, "new"
			s.Interactions[1].Recorded = &eval.Reply{Text: "other"}
		}, report.Regressed, ""},
	} {
		after := session(c.failing)
		c.edit(&after.Suite.Rules[0], &after.Suite.Scripts[0])
		got := compared(t, session(""), after)
		if s := got.Scripts[0]; s.Change != c.change || strings.Join(s.Edits, ",") != c.flag || got.Gate() == eval.Passed {
			t.Errorf("%s: got %s with edits %v, gate %s", c.name, s.Change, s.Edits, got.Gate())
		}
		if (got.Verdict == report.VerdictRegressed) != (c.change == report.Regressed) {
			t.Errorf("%s: verdict %s", c.name, got.Verdict)
		}
	}
}

func TestOtherRepliesUnderAnotherJudgeProveNothing(t *testing.T) {
	before := sessionWith(talk("a", "bot", 1, turn("At 10.", judged("a", 1, ""))))
	after := sessionWith(talk("a", "bot", 1, turn("Soon.", judged("b", 0, ""))))
	before.Suite.Rules[0].Judges, after.Suite.Rules[0].Judges = []eval.Model{{Name: "a"}}, []eval.Model{{Name: "b"}}
	c, err := report.Compare(before, after)
	if !errors.Is(err, report.ErrInconclusive) || len(gate.Confirmations(before, after)) > 0 {
		t.Errorf("got %v", err)
	}
	wantIn(t, written(t, c.WriteText), "EDITED a", "edited judges", "audition rescore")
}
