package scoreboard_test

import (
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/tuitest"
)

// twelveTargets plays three prompts on four models. A model passes as many scripts as its name is long, and haiku is down for one.
func twelveTargets(t *testing.T, w *tuitest.World) *store.Session {
	server := mock.New(t, func(call mock.Call) mock.Answer {
		prompt := call.Prompt()
		if call.Model == "judge" {
			a, b, _ := strings.Cut(prompt, "Conversation B:")
			winner := "A"
			if strings.Contains(b, "Right") && !strings.Contains(a, "Right") {
				winner = "B"
			}
			return mock.Answer{Text: `{"justification": "The answer of ` + winner + ` holds up.", "winner": "` + winner + `"}`}
		}
		question := call.Messages[1].Content
		if call.Model == "claude-haiku-4-5" && question == "??" {
			return mock.Answer{Status: 400, Text: "down"}
		}
		if len(question)+len(call.Messages[0].Content) > len(call.Model) {
			return mock.Answer{Text: "Wrong, says " + call.Model}
		}
		return mock.Answer{Text: "Right, says " + call.Model}
	})
	w.Write("terse.md", "T")
	w.Write("warm.md", "Wa")
	w.Write("formal.md", "Form")
	suite := fmt.Sprintf(`name: twelve
attempts: 2
checks: [{type: contains, value: Right}]
judges: [{model: openai/judge, base_url: %[1]q}]
targets:
  - base_url: %[1]q
    matrix:
      model:
        - {model: openai/gpt-5.4-mini, price: {input: 75, output: 450}}
        - {model: openai/claude-haiku-4-5, price: {input: 100, output: 500}}
        - {model: openai/gpt-5.2, price: {input: 175, output: 1400}}
        - openai/llama
      system_file: [terse.md, warm.md, formal.md]
scripts:
`, server.URL)
	for length := 2; length <= 14; length++ {
		suite += fmt.Sprintf("  - {id: s%d, interactions: [{user_message: %q}]}\n", length, strings.Repeat("?", length))
	}
	session := w.Steady("twelve", w.Suite(suite))
	for _, c := range session.Conversations {
		c.Turns[0].Latency, c.Turns[0].FirstToken = eval.Millis(100*len(c.Target)), eval.Millis(20*len(c.Target))
	}
	return w.Import(session)
}

func TestTwelveTargetsFitASmallTerminal(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Scoreboard{Session: twelveTargets(t, w)}).Resize(80, 24)
	ui.See("claude-haiku-4-5+formal", "llama+formal", "unknown", "Pass rate by prompt").Golden("twelve")
	ui.Resize(80, 24).Press("o").See("sorted by target")
	if frame := ui.Frame(); strings.Index(frame, "gpt-5.2+warm") > strings.Index(frame, "gpt-5.4-mini+warm") {
		t.Errorf("not sorted by name:\n%s", frame)
	}
	ui.Press("P").See("No judge has compared")
	ui.Press("/").Type("LLAMA").Press("enter").See("/ llama", "llama+warm").Lacks("gpt-5.2+warm").Press("G", "enter").See("targets 2-3 of 3").Press("esc", "esc")
	ui.See("Leaderboard", "gpt-5.2+warm").Press("/").Type("nowhere").Press("enter").See("No target has that", "gpt-5.2+warm")

	ui.Press("H", "enter").Type("Truth").Press("enter").See("Trust this session?").Press("y").See("calls to openai/judge").Press("y")
	ui.Until("the ranking", func() bool {
		return strings.Contains(ui.Frame(), "win rate") && !strings.Contains(ui.Frame(), "ranking:")
	})
	ui.See("did not reach the end").Press("enter", "o", "o", "o", "o", "o", "o", "o", "o").Golden("ranked").Sweep()
	ui.Resize(120, 40).Press("G", "P").See("✗ lost", "holds up", "Wrong, says llama", "Right, says").Sweep()
	if ui.Resize(120, 40).Press("Y").See("clipboard"); ui.Clipboard() != "Wrong, says llama" {
		t.Errorf("copied %q", ui.Clipboard())
	}
	ui.Resize(120, 40).Press("G", "pgup", "pgup", "pgup", "pgup", "pgup").See("~ tie", "changed with the order")
	ui.Press("/").Type("nowhere").Press("enter").See("Nothing matches / nowhere").Press("esc").See("Against", "✗ lost")
}
