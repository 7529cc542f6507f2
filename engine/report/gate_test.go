package report_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/gate"
)

func TestConfirmations(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		next                int
	}{
		{"a script that still passes needs none on a noisy bot", "a:PPP b:PFP", "a:PFF b:PPP", 0},
		{"on a steady one it does", "a:PPP", "a:PFF", 4},
		{"until five passes stand against each failure", "a:PPP", "a:PFPppp", 0},
		{"or it has failed five times", "a:PPP", "a:PFFfpff", 0},
		{"a script that seldom passed is played until it passes", "a:PFF", "a:FFF" + strings.Repeat("f", 15), 19},
		{"which ends it", "a:PFF", "a:FFFffp", 0},
		{"a known failure needs none", "a:FFF", "a:FFF", 0},
		{"an errored script needs none", "a:PPP", "a:EEE", 0},
		{"an added script needs none", "b:P", "a:F b:P", 0},
		{"numbering goes on from the last attempt", "a:PPP", "a:FFFf", 5},
		{"two settle a steady bot", "a:PPP", "a:FFFff", 0},
		{"a single attempt takes more", "a:P", "a:Ffffff", 7},
		{"six settle it", "a:P", "a:Fffffff", 0},
		{"a script that has failed before takes more", "a:PPF", "a:FFFff", 6},
		{"one pass ends it on a noisy bot", "a:PPP b:PFP", "a:FFFp b:PPP", 0},
		{"an error is tried again", "a:PPP", "a:FFFee", 6},
		{"three errors end it", "a:PPP", "a:FFFeee", 0},
	} {
		keys := gate.Confirmations(sessionOf(c.before), sessionOf(c.after))
		want := eval.Key{Script: "a", Target: "bot", Attempt: c.next}
		if (c.next == 0 && len(keys) > 0) || (c.next > 0 && (len(keys) != 1 || keys[0] != want)) {
			t.Errorf("%s: got %v, want attempt %d", c.name, keys, c.next)
		}
	}
}

// banned makes the checks of script a bans.
func banned(s *eval.Session) *eval.Session {
	for _, c := range s.Conversations {
		for _, score := range c.AllScores() {
			score.Ban = c.Script == "a"
		}
	}
	return s
}

func TestOneNewBreachOfABanFailsTheGate(t *testing.T) {
	noisy := many(30, "PPF")
	for _, c := range []struct {
		name, before, after string
		want                eval.Status
	}{
		{"on a noisy bot", "a:PPP", "a:PFP", eval.Failed},
		{"among many attempts", "a:P", "a:F" + strings.Repeat("P", 50), eval.Failed},
		{"in a confirming attempt", "a:PPP", "a:PPPf", eval.Failed},
		{"in an added script", "", "a:PPF", eval.Failed},
		{"where the baseline errored", "a:EEE", "a:PPF", eval.Failed},
		{"the baseline holds it", "a:PFP", "a:FPF", eval.Passed},
		{"no breach", "a:PPP", "a:PPP", eval.Passed},
	} {
		for edit, after := range map[string]*eval.Session{"": sessionOf(c.after + noisy), ", reworded": reworded(sessionOf(c.after + noisy))} {
			before := banned(sessionOf(c.before + noisy))
			got := compared(t, before, banned(after))
			if got.Gate() != c.want || got.Scripts[0].Breach != (c.want == eval.Failed) || len(gate.Confirmations(before, after)) > 0 {
				t.Errorf("%s%s: %s", c.name, edit, got.Headline())
			}
		}
	}
	c := compared(t, banned(sessionOf("a:PPP")), banned(sessionOf("a:PFP")))
	wantIn(t, written(t, c.WriteText), "REGRESSED a · bot · 3 of 3 passed → 2 of 3 passed · breaches a ban", "after Soon.")
}

func TestAKnownBreachExcusesNoOther(t *testing.T) {
	ban := func(name string, calls ...eval.Field) eval.Score {
		score := eval.Verdict(name, len(calls) == 0, "")
		score.Ban, score.Fields = true, calls
		return score
	}
	call := func(place, tool string) eval.Field {
		return eval.Field{Path: "tool_calls[" + place + "]", Status: "extra", Actual: tool + " {}"}
	}
	known := turn("Done.", ban("x", call("0", "cancel")), ban("y"))
	session := func(second eval.Turn) *eval.Session {
		return sessionWith(slices.Concat([]eval.Conversation{talk("a", "bot", 1, known), talk("a", "bot", 2, second)}, attempts("b", "bot", "PF"))...)
	}
	for name, c := range map[string]struct {
		second eval.Turn
		want   eval.Status
	}{
		"the same call in another place": {turn("Done.", ban("x", call("3", "cancel")), ban("y")), eval.Passed},
		"another tool":                   {turn("Done.", ban("x", call("0", "cancel"), call("1", "refund")), ban("y")), eval.Failed},
		"another ban":                    {turn("Done.", ban("x", call("0", "cancel")), ban("y", call("0", "cancel"))), eval.Failed},
	} {
		if got := gateOf(session(known), session(c.second)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAKnownFailureOfABanExcusesNoNewBreachOfIt(t *testing.T) {
	failure := func(ban bool, cause string, fields ...eval.Field) *eval.Session {
		score := eval.Verdict("rule", false, "")
		score.Ban, score.Cause, score.Fields = ban, cause, fields
		return sessionWith(talk("a", "bot", 1, turn("Done.", score)))
	}
	found := func(pattern string) eval.Field { return eval.Field{Path: pattern, Status: eval.FieldFound} }
	held, broken := eval.Field{Path: "tool_call", Status: "passed"}, eval.Field{Path: "tool_call", Status: "failed"}
	for name, c := range map[string]struct {
		before, after *eval.Session
		want          eval.Status
	}{
		"never called, now twice": {failure(false, "not called"), failure(true, "too many"), eval.Failed},
		"an unmarked breach":      {failure(false, "too many"), failure(true, "too many"), eval.Passed},
		"another pattern":         {failure(true, "", found("x")), failure(true, "", found("x"), found("y")), eval.Failed},
		"fewer patterns":          {failure(true, "", found("x"), found("y")), failure(true, "", found("y")), eval.Passed},
		"another part":            {failure(true, "", broken, held), failure(true, "", broken, broken), eval.Failed},
		"the same part":           {failure(true, "", held, broken), failure(true, "", held, broken), eval.Passed},
	} {
		if got := gateOf(c.before, c.after); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestASteadyBotThatStartsToFailIsNoPass(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		unsteady            bool
	}{
		{"not yet confirmed", "a:PPP b:FFF", "a:PFP b:FFF", true},
		{"confirmed", "a:PPP b:PPP", "a:PFPfpffpf b:PPP", true},
		{"beside a fix", "a:P b:F", "a:Fpffpff b:P", true},
		{"one blip in the baseline is no noise", "a:PPP b:PFPppp", "a:PFF b:PPP", true},
		{"an added script", "b:PPP", "a:PFF b:PPP", true},
		{"a blip", "a:PPP", "a:PFPppp", false},
		{"the baseline shows noise", "a:PPP b:PFP", "a:PFF b:PPP", false},
		{"single attempts move both ways", "a:P b:P c:F d:F", "a:Fp b:Fp c:P d:P", false},
	} {
		got := compared(t, sessionOf(c.before), sessionOf(c.after))
		if got.Scripts[0].Unsteady != c.unsteady || (got.Gate() == eval.Errored) != c.unsteady || got.Verdict == report.VerdictRegressed {
			t.Errorf("%s: %s", c.name, got.Headline())
		}
		if strings.Contains(got.Brief(), "1 broke (a)") != c.unsteady {
			t.Errorf("%s: in brief, %s", c.name, got.Brief())
		}
	}
}

func TestVerdictsAloneAskForTheSameConfirmations(t *testing.T) {
	document := func(wrong string) eval.Turn {
		score := fail("document", "", "")
		score.Fields = []eval.Field{{Path: "total", Status: "missing"}, {Path: "date", Status: wrong}}
		return turn("Here.", score)
	}
	before, after := sessionOf("a:PPP b:PPP c:PFF d:FFF"), sessionOf("a:FFF b:PPP c:FFF d:FFF")
	before.Conversations = append(before.Conversations, talk("e", "bot", 1, document("passed")))
	after.Conversations = append(after.Conversations, talk("e", "bot", 1, document("failed")))
	want := gate.Confirmations(before, after)
	var verdicts gate.Verdicts
	for _, s := range []*eval.Session{before, after} {
		for i := range s.Conversations {
			s.Conversations[i] = verdicts.Of(&s.Conversations[i])
		}
	}
	if got := gate.Confirmations(before, after); len(want) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
