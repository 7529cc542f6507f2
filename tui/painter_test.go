package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

// lastText shows the last string that it was sent.
type lastText string

func (m lastText) Init() tea.Cmd { return nil }
func (m lastText) View() string  { return string(m) }

func (m lastText) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if text, ok := msg.(lastText); ok {
		return text, nil
	}
	return m, nil
}

func TestOnlyChangedLinesArePaintedUntilTheTerminalChanges(t *testing.T) {
	var out strings.Builder
	p := &painter{model: lastText(""), out: &out}
	after := func(msg tea.Msg) string {
		out.Reset()
		p.Update(msg)
		p.View()
		return out.String()
	}
	after(lastText("one\ntwo"))
	if got := after(lastText("one\nthree")); strings.Contains(got, "one") || !strings.Contains(got, "\x1b[2;1H\x1b[Kthree") {
		t.Errorf("a change of line 2 wrote %q", got)
	}
	if got := after(tea.KeyMsg{}); got != "" {
		t.Errorf("no change wrote %q", got)
	}
	for _, msg := range []tea.Msg{tea.WindowSizeMsg{}, tea.ResumeMsg{}} {
		if got := after(msg); !strings.Contains(got, "one") || !strings.Contains(got, "three") {
			t.Errorf("%T wrote %q", msg, got)
		}
	}
}
