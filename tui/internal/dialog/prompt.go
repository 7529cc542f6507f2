package dialog

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

type prompt struct {
	title, about string
	initial      string
	// shown is initial as the input holds it, on one line.
	shown  string
	input  textinput.Model
	submit func(string) tea.Cmd
}

// Prompt asks for a line of text, with an optional explanation below it.
// Text that is left untouched comes back exactly, line breaks and all.
func Prompt(title, about, initial string, submit func(text string) tea.Cmd) screen.Dialog {
	input := textinput.New()
	input.Cursor.SetMode(cursor.CursorStatic) // blinking would wake an idle screen
	input.KeyMap.Paste.SetEnabled(false)      // the terminal's own paste needs no helper program
	input.SetValue(initial)
	input.Focus()
	return &prompt{title: title, about: about, initial: initial, shown: input.Value(), input: input, submit: submit}
}

func (p *prompt) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	if !keys.Submit.Is(msg) {
		p.input, _ = p.input.Update(msg)
		return false, nil
	}
	text := p.input.Value()
	if text == p.shown {
		text = p.initial
	}
	return true, func() tea.Cmd { return p.submit(text) }
}

func (p *prompt) View(l *look.Look, area widget.Rect) (widget.Rect, []string) {
	width := boxWidth(area) - frame - 1
	lines, cursorLine := p.typed(l, width-2)
	lines = widget.Hang(l.Title("› "), lines)
	if p.about != "" {
		lines = append(append(lines, ""), widget.Wrap(p.about, width, l.Muted)...)
	}
	return box(l, area, widget.Pane{Title: p.title}, len(lines), func(inner widget.Rect) []string {
		return widget.Hang(" ", lines[min(max(cursorLine-inner.H+1, 0), len(lines)):])
	})
}

// typed wraps the text, so that a long message can be read whole while it is edited.
func (p *prompt) typed(l *look.Look, width int) (lines []string, cursorLine int) {
	text, at := []rune(p.input.Value()), p.input.Position()
	under := widget.Span{Text: "▏", Ink: l.Accent}
	if at < len(text) {
		under = widget.Span{Text: string(text[at]), Ink: l.Badge}
	}
	spans := []widget.Span{{Text: string(text[:at])}, under, {Text: string(text[min(at+1, len(text)):])}}
	return widget.WrapSpans(spans, width), len(widget.WrapSpans(spans[:2], width)) - 1
}

func (p *prompt) Hints() []keys.Binding { return []keys.Binding{keys.Submit} }
