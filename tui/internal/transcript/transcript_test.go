package transcript

import (
	"encoding/json"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"audition/engine/eval"
	"audition/themes"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

func viewOf(columns ...[]eval.Turn) *View {
	var content Content
	for _, turns := range columns {
		content.Columns = append(content.Columns, Column{Title: "bot", Conversation: eval.Conversation{Turns: turns}})
	}
	var view View
	view.Set(content)
	return &view
}

func answered(message, reply string, scores ...eval.Score) []eval.Turn {
	return []eval.Turn{{UserMessage: message, Reply: eval.Reply{Text: reply}, Answered: true, Scores: scores, Status: eval.StatusOf(scores)}}
}

// expect draws the view, and looks for each text with runs of spaces folded; a leading ! means that it must be absent.
func expect(t *testing.T, view *View, width, height int, texts ...string) {
	t.Helper()
	lines := view.Draw(look.New(themes.Theme{}, termenv.Ascii), widget.Rect{W: width, H: height})
	for i, line := range lines {
		if widget.Width(line) > width {
			t.Errorf("too wide: %q", line)
		}
		lines[i] = strings.Join(strings.Fields(strings.TrimPrefix(line, "▎")), " ")
	}
	drawn := strings.Join(lines, "\n")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(drawn, text) == absent {
			t.Errorf("%q, absent %v, in:\n%s", text, absent, drawn)
		}
	}
}

func press(view *View, key rune) { view.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{key}}) }

func TestAScoreThatJustMissesIsNotRoundedUpToItsMark(t *testing.T) {
	view := viewOf(answered("hi", "ho", eval.Graded("judge", 0.596, 0.6, ""), eval.Graded("bleu", 0.799, 0.8, "")))
	expect(t, view, 80, 20, "2.9/5 needs 3/5", "0.79 needs 0.80")
}

func TestSeveralJudgesShowTheirMeanTheirSplitAndTheirErrors(t *testing.T) {
	mean, kind, broken := eval.Graded("judge", 0.6, 0.6, ""), eval.Graded("judge:openai/mini", 1, 0.6, ""), eval.Unmeasured("judge:mistral/small", "HTTP 500")
	mean.Split, kind.Advisory, broken.Advisory = true, true, true
	view := viewOf(answered("hi", "ho", mean, kind, broken))
	expect(t, view, 90, 20, "3/5 split", "✓ (judge:openai/mini) ━━━━━ 5/5", " (judge:mistral/small) HTTP 500")
	expect(t, view, 31, 20, "3/5 split", "(mini)", "5/5", "HTTP 500")
}

func TestAMeanDoesNotRepeatItsJudgesReasons(t *testing.T) {
	harsh, mean := eval.Graded("judge:a", 0, 0.6, "no time"), eval.Graded("judge", 0.4, 0.6, "a: no time")
	harsh.Advisory = true
	view := viewOf(answered("hi", "ho", harsh, mean))
	expect(t, view, 90, 20, "no time", "!a: no time")
	press(view, 'e')
	expect(t, view, 90, 20, "a: no time")
}

func TestScoresOfOneNameStandLevel(t *testing.T) {
	long := eval.Verdict("contains", false, "a reason that is long enough to take more than one line of its column")
	view := viewOf(answered("hi", "a", eval.Verdict("contains", true, ""), eval.Verdict("regex", true, "")), answered("hi", "b", long, eval.Verdict("regex", false, "")))
	press(view, 'e')
	expect(t, view, 60, 20, "✓ regex │ ✗ regex")
}

func TestDifferentMessagesStayInTheirColumns(t *testing.T) {
	expect(t, viewOf(answered("plum", "a"), answered("kiwi", "b")), 60, 20, "1 user plum │ kiwi")
}

func TestADocumentShowsItsWrongFieldsFirst(t *testing.T) {
	score := eval.Verdict("document", false, "")
	score.Fields = []eval.Field{
		{Path: "name", Status: "passed", Expected: "Quay", Actual: "Quay"},
		{Path: "id", Status: "failed", Expected: "9100000000000000001", Actual: "9100000000000000002"},
		{Path: "tax", Status: "missing", Expected: "9"}, {Path: "note", Status: "extra", Actual: "paid"},
	}
	view := viewOf(answered("invoice", "["+strings.Repeat("1,\n", 50)+"777]", score))
	expect(t, view, 80, 20, "✗ id 9100000000000000001 → 9100000000000000002\n✗ tax 9 → (missing)\n+ note paid (extra)", "!777")
	press(view, 'e')
	expect(t, view, 80, 20, "+ note paid (extra)\n✓ name Quay")
	view.Update(tea.KeyMsg{Type: tea.KeySpace})
	expect(t, view, 80, 80, "777]")
}

func TestOnlyFieldsThatNoScoreCoversAreExtra(t *testing.T) {
	turns := answered("hi", "ho", eval.Verdict("metadata:visit.day", true, "Monday"))
	turns[0].Metadata = eval.Object{"visit": map[string]any{"day": "Monday", "seats": json.Number("0")}, "paid": false}
	view := viewOf(turns)
	expect(t, view, 80, 20, "+ paid false + visit.seats 0")
	press(view, 'e')
	expect(t, view, 80, 20, "✓ visit.day Monday", "+ paid false", "+ visit.seats 0", "!+ visit.day")
}

func TestDownGoesThroughATallTurnBeforeTheNext(t *testing.T) {
	view := viewOf(append(answered("one", strings.Repeat("line\n", 13)+"end"), answered("two", "short")...))
	view.Update(tea.KeyMsg{Type: tea.KeySpace})
	expect(t, view, 40, 10, "1 user one", "!end")
	for range 3 {
		press(view, 'j')
		expect(t, view, 40, 10, "line")
	}
	if expect(t, view, 40, 10, "end"); view.Turn() != 1 {
		t.Errorf("the cursor left for turn %d early", view.Turn())
	}
	press(view, 'j')
	if expect(t, view, 40, 10, "short"); view.Turn() != 2 {
		t.Errorf("the cursor is on turn %d", view.Turn())
	}
}

func TestNarrowColumnsKeepWhatTellsThemApart(t *testing.T) {
	failed := eval.Score{Name: "contains", Status: eval.Failed, Reason: "lacks it"}
	view := viewOf(answered("go", "a"), answered("go", "b"), append(answered("go", "c", failed), answered("and then", "d")...))
	for i, title := range []string{"acme-large-2026-01", "acme-large-2026-01 · retry 1", "acme-large-2026-02"} {
		view.content.Columns[i].Title = title
	}
	expect(t, view, 56, 12, "01 · retry 1", "2 user and then")
	if got := view.Status(); got != "✗ 1 out of view · ← column 1 of 3 →" {
		t.Errorf("the footer says %q", got)
	}
}

func TestNoTurnScrollsAwayAboveBlankRows(t *testing.T) {
	failed := eval.Score{Name: "contains", Status: eval.Failed, Reason: "lacks it"}
	view := viewOf(append(answered("go", strings.Repeat("earlier ", 200)), answered("and then", "d", failed)...))
	view.GoToFault()
	expect(t, view, 40, 14, "earlier", "2 user and then", "lacks it")
	if top, visible, total := view.Extent(); top+visible != total {
		t.Errorf("rows %d to %d of %d are in view", top, top+visible, total)
	}
}
