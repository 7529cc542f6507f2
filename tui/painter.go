package tui

import (
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// painter writes a model's frames the moment that they change. Bubble Tea's own
// renderer looks for a new frame 60 times a second, which delays keys and keeps
// an idle screen busy. With a painter it can run at its lowest rate, and is left
// to set up and restore the terminal.
type painter struct {
	model tea.Model
	out   io.Writer
	shown []string
}

// nothing is the frame that Bubble Tea gets. It erases to the right of a frame, so this one ends in the last, blank cell.
const nothing = "\x1b[9999;9999H"

func (p *painter) Init() tea.Cmd { return p.model.Init() }

func (p *painter) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg.(type) {
	case tea.WindowSizeMsg, tea.ResumeMsg:
		p.shown = nil
	}
	var cmd tea.Cmd
	p.model, cmd = p.model.Update(msg)
	return p, cmd
}

// View paints the lines that differ from the last frame's.
func (p *painter) View() string {
	var changes strings.Builder
	lines := strings.Split(p.model.View(), "\n")
	for i, line := range lines {
		if i >= len(p.shown) || line != p.shown[i] {
			changes.WriteString(ansi.CursorPosition(1, i+1) + ansi.EraseLineRight + line)
		}
	}
	p.shown = lines
	if changes.Len() > 0 {
		// Without wrapping, a terminal that draws an emoji wider than we measure spoils only that line.
		// A write fails only when the terminal has gone, and its hang-up then ends the program.
		_, _ = io.WriteString(p.out, ansi.SetModeSynchronizedOutput+ansi.ResetModeAutoWrap+
			changes.String()+ansi.SetModeAutoWrap+ansi.ResetModeSynchronizedOutput)
	}
	return nothing
}
