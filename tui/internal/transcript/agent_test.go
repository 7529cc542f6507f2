package transcript

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"audition/engine/eval"
	"audition/themes"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

func numbered(from, to int, between string) string {
	var words []string
	for n := from; n <= to; n++ {
		words = append(words, fmt.Sprintf("w%d", n))
	}
	return strings.Join(words, between)
}

func TestALongReplyFoldsSoThatItsTurnFits(t *testing.T) {
	scores := []eval.Score{eval.Verdict("a long name", true, ""), eval.Verdict("another name", true, ""), eval.Verdict("contains", false, "no refund")}
	turns := answered("Refund me", "**Sorry**\n"+numbered(1, 300, " "), scores...)
	turns[0].Latency, turns[0].Usage = 1200, eval.Usage{InputTokens: 1000, OutputTokens: 400, Cost: new(0.002)}
	turns[0].ReferenceReply = new("Done.")
	view := viewOf(turns)
	expect(t, view, 48, 12, "1 user Refund me\nbot Sorry\n", "more lines (space)\nref Done.\ncheck ✗ contains no refund\n✓ 2 more 1.2s 1.4k tok $0.0020", "!w300")
	press(view, 'w')
	expect(t, view, 48, 12, "**Sorry**")
}

func TestNothingFoldsAboveBlankRows(t *testing.T) {
	view := viewOf(append(answered(numbered(1, 9, "\n"), numbered(11, 28, "\n\n")), answered("bye", "ok")...))
	view.content.Script = &eval.Script{Messages: []eval.Message{{Role: "system", Content: numbered(31, 36, "\n")}}}
	expect(t, view, 40, 60, "system w31\nw32", "w36", "w9", "w28", "2 user bye", "!(space)")
	view.GoTo(1)
	expect(t, view, 40, 20, "1 user w1 w2", "bot w11", "more lines (space)")
}

func TestAFaultShowsBelowMoreCallsThanFit(t *testing.T) {
	turns := answered("go", "", eval.Verdict("contains", false, "lacks it"))
	for range 30 {
		turns[0].AddCall(eval.ToolCall{Name: "lookup"}, false)
	}
	view := viewOf(turns)
	view.GoToFault()
	expect(t, view, 40, 12, "─\nbot ƒ lookup", "check ✗ contains lacks it")
}

func TestOnlyAJudgeWithNoReferenceIsSkippedInSilence(t *testing.T) {
	turns := answered("hi", "ho", eval.NotApplicable("judge:offline", "the turn has no reference reply"), eval.Verdict("contains", true, ""))
	expect(t, viewOf(turns), 60, 10, "check ✓ contains", "!skipped")
	turns[0].Scores = append(turns[0].Scores, eval.NotApplicable("latency", "a recorded reply has no latency"))
	expect(t, viewOf(turns), 60, 10, "– 1 skipped")
}

func TestAWrongArgumentIsStatedOnce(t *testing.T) {
	score := eval.Verdict("tool_call", false, "refund was called with other arguments: sum: expected 20, got 25")
	score.Fields = []eval.Field{{Path: "sum", Status: "failed", Expected: "20", Actual: "25", Reason: "expected 20, got 25"}}
	expect(t, viewOf(answered("hi", "ho", score)), 90, 10, "✗ tool_call refund was called with other arguments\n✗ sum 20 → 25", "!got 25")
}

func TestStepsShowInOrderAndAFailedTrajectoryInWords(t *testing.T) {
	score := eval.Verdict("tools", false, "")
	score.Fields = []eval.Field{
		{Status: "failed", Call: &eval.FieldCall{Index: new(0), Due: &eval.ExpectedCall{Tool: "refund", Arguments: eval.Object{"sum": 20}}}},
		{Status: "extra", Call: &eval.FieldCall{Index: new(1)}},
		{Status: "missing", Call: &eval.FieldCall{Due: &eval.ExpectedCall{Tool: "notify"}}},
	}
	turns := answered("hi", "", score)
	turns[0].AddText("One moment.")
	turns[0].AddCall(eval.ToolCall{Name: "refund", Arguments: []byte(`{"id":"42","sum":25}`), Result: []byte(`"{\"ok\":true}"`)}, false)
	turns[0].AddCall(eval.ToolCall{Name: "cancel", Error: "no\x1b[2J"}, false)
	turns[0].AddText("Done.")
	view := viewOf(turns)
	expect(t, view, 60, 20, "bot One moment.\nƒ refund 42, 25 → ok true\nƒ cancel → error: no", "!←", "!\x1b",
		"Done.\ncheck ✗ tools expected refund sum=20, got sum=25\nextra call cancel\nmissing call notify")
	press(view, 'O')
	expect(t, view, 50, 30, "{\nid: \"42\"\nsum: 25\n}\n→ \"{\nok: true\n}\"", "!\x1b")
}

func TestADiffFoldsWhatIsUnchanged(t *testing.T) {
	before := numbered(1, 200, " ")
	view := viewOf(answered("hi", before), answered("hi", strings.Replace(before, "w100", "new", 1)), answered("hi", numbered(190, 400, " ")))
	view.Diff = AgainstFirst
	expect(t, view, 330, 30, "⋯ 94 words the same ⋯ w95 w96 w97 w98 w99 [-w100-]{+new+} w101", "≠ rewritten")
}

func TestASlowStreamStaysInViewBesideAFastOne(t *testing.T) {
	slow := []eval.Turn{{UserMessage: "hi", Status: eval.Pending, Reply: eval.Reply{Text: numbered(501, 530, "\n")}}}
	view := viewOf(answered("hi", numbered(1, 90, "\n")), slow)
	view.Follow(1)
	expect(t, view, 60, 12, "1 user hi", "w1 │", "w530")
	view.Update(tea.KeyMsg{Type: tea.KeySpace})
	view.Follow(1)
	expect(t, view, 60, 12, "w530")
}

func TestAColumnShowsItsErrorOnLaterTurnsAndTheStripJumps(t *testing.T) {
	var sound []eval.Turn
	for n := range 5 {
		sound = append(sound, answered(fmt.Sprint("q", n+1), "ok", eval.Verdict("contains", n != 3, ""))...)
	}
	broken := []eval.Turn{{UserMessage: "q1", Status: eval.Errored, Scores: []eval.Score{eval.Unmeasured(eval.ScoreTarget, "HTTP 500")}}}
	for _, turn := range sound[1:] {
		broken = append(broken, eval.Turn{UserMessage: turn.UserMessage, Status: eval.Skipped})
	}
	view := viewOf(sound, broken)
	expect(t, view, 60, 8, "[✓]✓ ✓ ✗ ✓")
	view.Update(tea.MouseMsg{X: 14, Y: 2, Button: tea.MouseButtonLeft})
	expect(t, view, 60, 8, "✓ ✓ ✓[✗]✓", "4 user q4", "│ ! turn 1: HTTP 500")
	press(view, '[')
	expect(t, view, 60, 8, "✓ ✓[✓]✗ ✓", "3 user q3")
}

func TestAJudgeThatPassesAnEmptyReplyIsNoted(t *testing.T) {
	score := eval.Graded("judge:tiny", 1, 0.6, "fine")
	score.Judge = "tiny"
	turns := answered("hi", "", score)
	turns[0].ReferenceReply = new("Hello")
	expect(t, viewOf(turns), 60, 10, "? weak judge tiny passed an empty reply")
}

func TestASubAgentsCallsAreIndented(t *testing.T) {
	turns := answered("hi", "")
	turns[0].AddCall(eval.ToolCall{Name: "delegate", Result: []byte(`"ok"`)}, false)
	turns[0].AddCall(eval.ToolCall{Name: "pay", Depth: 1, Error: "down", Replaced: &eval.Replacement{}}, false)
	turns[0].AddCall(eval.ToolCall{Name: "mail", Depth: 2, Unconfirmed: true}, false)
	turns[0].Notice = "1 call went live"
	drawn := strings.Join(viewOf(turns).Draw(look.New(themes.Theme{}, termenv.Ascii), widget.Rect{W: 50, H: 20}), "\n")
	want := `
▎   bot ƒ delegate → ok
▎         ƒ pay → error: down ← replaced
▎           ƒ mail → unconfirmed
▎       note 1 call went live`
	if !strings.Contains(drawn, want) {
		t.Errorf("got:\n%s", drawn)
	}
}
