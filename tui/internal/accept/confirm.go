package accept

import (
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/suite"
	"audition/tui/internal/dialog"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

func journal(env screen.Env) suite.Journal { return suite.Journal(env.Store.Dir()) }

// shortPath names a file from the folder that holds the data, where it is within that.
func shortPath(env screen.Env, file string) string {
	if short, err := filepath.Rel(filepath.Dir(env.Store.Dir()), file); err == nil && filepath.IsLocal(short) {
		return short
	}
	return file
}

// confirm shows an edit, and writes it on yes.
func confirm(env screen.Env, title string, edit suite.Edit, done string) screen.Dialog {
	body := func(width int) []string {
		l := env.Look
		lines := widget.Wrap(shortPath(env, edit.File), width, l.Bold)
		for _, warning := range edit.Warnings {
			lines = append(lines, widget.Hang(l.Errored("! "), widget.Wrap(warning, width-2, l.Errored))...)
		}
		return append(lines, diffLines(l, edit.Diff(), width)...)
	}
	return dialog.Confirm(title, body, func() tea.Cmd {
		return screen.Try(env, func() (string, error) { return done, journal(env).Apply(edit) }, env.Notify)
	})
}

// diffLines draws a unified diff without its two lines of file names.
func diffLines(l *look.Look, diff string, width int) []string {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	inks := map[byte]look.Ink{'+': l.Passed, '-': l.Failed, '@': l.Accent}
	var lines []string
	for line := range strings.Lines("@@" + hunks) {
		ink, marked := inks[line[0]]
		if !marked {
			ink = l.Muted
		}
		text := strings.TrimRight(line[1:], "\r\n")
		lines = append(lines, widget.Hang(ink(line[:1]), widget.Wrap(text, width-1, ink))...)
	}
	return lines
}
