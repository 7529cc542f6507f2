package report_test

import (
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
)

func agentTurn(id, arguments string, score eval.Score) eval.Turn {
	t := turn("", score)
	t.AddText("Let me look.")
	t.AddCall(eval.ToolCall{ID: id, Name: "lookup_order", Arguments: eval.JSONOrText(arguments), Result: eval.JSONOrText("total is 25")}, false)
	t.AddCall(eval.ToolCall{ID: id + "b", Name: "issue_refund", Error: "card expired"}, false)
	t.AddText("Refunded.")
	t.State = eval.Object{"refunds": id}
	return t
}

func TestEveryReportShowsStepsAndState(t *testing.T) {
	s := sessionWith(talk("a", "bot", 1, agentTurn("call_7", `{"order":42}`, fail("tools", "", "extra call"))))
	wantIn(t, textOf(t, s), `reply Let me look. call lookup_order {"order":42} → total is 25 (id call_7) `+
		`call issue_refund {} → error: card expired (id call_7b) reply Refunded. state {"refunds":"call_7"} ✗ tools`)
	for _, format := range []string{"json", "csv", "markdown", "html", "junit", "levelapp"} {
		text := exportOf(t, format, s, report.ExportOptions{})
		wantIn(t, text, "Let me look.", "lookup_order", "42", "total is 25", "call_7b", "card expired", "refunds")
		if format == "json" || format == "csv" || format == "levelapp" {
			wantIn(t, text, "steps")
		}
	}
}

func TestStepsAreHarmlessText(t *testing.T) {
	bad := turn("x", fail("tools", "", ""))
	bad.ToolCalls = []eval.ToolCall{{ID: awkward, Name: awkward, Arguments: eval.JSONOrText(awkward), Result: eval.JSONOrText(awkward)}, {Error: awkward}}
	bad.State = eval.Object{awkward: awkward}
	s, o := sessionWith(talk("a", "bot", 1, bad)), report.ExportOptions{Baseline: sessionOf("a:P")}
	wantNotIn(t, textOf(t, s), "\x1b", "\x00", "\n::", "##[error]")
	for _, format := range []string{"csv", "markdown", "html", "junit"} {
		wantNotIn(t, exportOf(t, format, s, o), "\x1b", "\x00")
	}
	wantNotIn(t, exportOf(t, "html", s, o), "<img")
}

func TestAttemptsThatDifferInIDsAloneFold(t *testing.T) {
	first, second := agentTurn("one", "{}", fail("tools", "", "")), agentTurn("two", "{}", fail("tools", "", ""))
	second.State = first.State
	wantIn(t, textOf(t, sessionWith(talk("a", "bot", 1, first), talk("a", "bot", 2, second))), "all 2 attempts")
}

func TestCompareNoticesChangedCalls(t *testing.T) {
	session := func(id, arguments string, score eval.Score) *eval.Session {
		return sessionWith(talk("a", "bot", 1, agentTurn(id, arguments, score)))
	}
	before := session("one", `{"order":42,"full":true}`, pass("tools"))
	if c := compared(t, before, session("two", `{"full": true, "order": 42}`, pass("tools"))); c.Scripts[0].CallsChanged {
		t.Error("ids, spacing or the order of keys count as a change")
	}
	c := compared(t, before, session("two", `{"order":43}`, pass("tools")))
	if wantIn(t, written(t, c.WriteText), "the tool calls changed, in a."); c.Gate() != eval.Passed {
		t.Errorf("got %s", c.Gate())
	}
	after := session("two", `{"order":43}`, fail("tools", "", ""))
	wantIn(t, written(t, compared(t, before, after).WriteText), `before called lookup_order {"order":42`, `after called lookup_order {"order":43}`, `state refunds: "one" → "two"`)
	wantIn(t, exportOf(t, "html", after, report.ExportOptions{Baseline: before}), "<dt>before</dt><dd>called lookup_order", "<dt>after</dt><dd>called lookup_order")
}

func TestCompareLeadsWithWhatBrokeAndWasFixed(t *testing.T) {
	c := compared(t, sessionOf("a:P b:F c:P d:F"), sessionOf("a:F b:P c:P d:F new:F"))
	if lines := strings.Split(written(t, c.WriteText), "\n"); lines[1] != "Broke (2): a, new" || lines[2] != "Fixed (1): b" {
		t.Errorf("got %q", lines[:3])
	}
}

func TestJUnitClassesComeFromTheSuite(t *testing.T) {
	s := sessionWith(attempts("a", "gpt-5.4", "P")...)
	s.Name, s.Suite.Origin.Name = "build-1234", "clinic"
	wantIn(t, exportOf(t, "junit", s, report.ExportOptions{}), `classname="clinic.gpt-5_4"`, `<testsuite name="gpt-5.4"`)
}
