package accept

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/suite"
	"audition/tui/internal/dialog"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// confirm shows an edit, and writes it on yes.
func confirm(env screen.Env, title string, edit suite.Edit, done func() tea.Cmd) screen.Dialog {
	body := func(width int) []string {
		return append(widget.Wrap(env.App.ShortPath(edit.File), width, env.Look.Bold), EditLines(env.Look, edit, width)...)
	}
	return dialog.Confirm(title, body, func() tea.Cmd {
		return screen.Try(env, func() (none struct{}, err error) { return none, env.App.ApplyEdit(edit) }, func(struct{}) tea.Cmd { return done() })
	})
}

// EditLines draws an edit's warnings and its diff.
func EditLines(l *look.Look, edit suite.Edit, width int) (lines []string) {
	for _, warning := range edit.Warnings {
		lines = append(lines, widget.Hang(l.Errored("! "), widget.Wrap(warning, width-2, l.Errored))...)
	}
	return append(lines, diffLines(l, edit.Diff(), width)...)
}

// diffLines draws a unified diff without its two lines of file names.
func diffLines(l *look.Look, diff string, width int) []string {
	const hanging = "  "
	_, hunks, _ := strings.Cut(diff, "\n@@")
	inks := map[byte]look.Ink{'+': l.Passed, '-': l.Failed, '@': l.Accent}
	var lines []string
	for line := range strings.Lines("@@" + hunks) {
		ink, marked := inks[line[0]]
		if !marked {
			ink = l.Muted
		}
		line = strings.TrimRight(line, "\r\n")
		text := strings.TrimLeft(line[1:], " ")
		// A wrapped line keeps its sign and its indentation.
		lead := ink(widget.Fit(line[:1], min(len(line)-len(text), width/2)))
		for i, part := range widget.Wrap(text, width-widget.Width(lead)-len(hanging), ink) {
			lines = append(lines, lead+hanging[:min(i, 1)*len(hanging)]+part)
		}
	}
	return lines
}
