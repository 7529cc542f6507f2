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

// home is the folder that holds the data folder: usually the working directory.
func home(env screen.Env) string {
	data, _ := filepath.Abs(env.Store.Dir()) // without a working directory, paths stay as they are
	return filepath.Dir(data)
}

// shortPath names a file from home, where it is within that.
func shortPath(env screen.Env, file string) string {
	if short, err := filepath.Rel(home(env), file); err == nil && filepath.IsLocal(short) {
		return short
	}
	return file
}

// confirm shows an edit, and writes it on yes.
func confirm(env screen.Env, title string, edit suite.Edit, done func() tea.Cmd) screen.Dialog {
	body := func(width int) []string {
		l := env.Look
		lines := widget.Wrap(shortPath(env, edit.File), width, l.Bold)
		for _, warning := range edit.Warnings {
			lines = append(lines, widget.Hang(l.Errored("! "), widget.Wrap(warning, width-2, l.Errored))...)
		}
		return append(lines, diffLines(l, edit.Diff(), width)...)
	}
	return dialog.Confirm(title, body, func() tea.Cmd {
		return screen.Try(env, func() (none struct{}, err error) { return none, journal(env).Apply(edit) }, func(struct{}) tea.Cmd { return done() })
	})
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
