package router

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// View draws the top screen, any dialog over it, and the footer.
func (m *Model) View() string {
	if m.width <= 0 || m.height <= 0 || len(m.stack) == 0 {
		return ""
	}
	l := m.config.Env.Look
	footer := m.footer()
	if m.status != "" {
		footer = append([]string{l.Accent(" ◉ ") + widget.Clip(plain.Line(m.status), m.width-4)}, footer...)
	}
	footer = footer[:min(len(footer), max(m.height/4, 1))]
	area := widget.Rect{W: m.width, H: m.height - len(footer)}
	lines := m.body(area)
	lines = append(lines, widget.Fill(footer, widget.Rect{W: m.width, H: len(footer)})...)
	for i, line := range lines {
		lines[i] = l.Text(line)
	}
	return strings.Join(lines, "\n")
}

func (m *Model) body(area widget.Rect) []string {
	l := m.config.Env.Look
	if len(m.dialogs) == 0 {
		return widget.Fill(m.top().screen.View(area), area)
	}
	if docked, ok := m.dialogs[0].Dialog.(screen.Docked); ok {
		above, below := area.CutTop(area.H - min(docked.Height(l, area.W), area.H))
		_, box := docked.View(l, below)
		return append(widget.Fill(m.top().screen.View(above), above), widget.Fill(box, below)...)
	}
	lines := widget.Fill(m.top().screen.View(area), area)
	for i, line := range lines {
		lines[i] = l.Border(ansi.Strip(line))
	}
	at, box := m.dialogs[0].View(l, area)
	widget.Overlay(lines, box, at.X, at.Y)
	return lines
}

func (m *Model) footer() []string {
	l := m.config.Env.Look
	if len(m.dialogs) > 0 {
		return []string{" " + widget.Hints(l, m.width-1, append(m.dialogs[0].Hints(), keys.Back.As("cancel"))...)}
	}
	if waits := m.top().waits; len(waits) > 0 {
		return widget.Hang(l.Title(" … "), widget.Wrap(plain.Line(cmp.Or(m.notice, *waits[0]+"…")), m.width-4, l.Accent))
	}
	if m.notice != "" {
		return widget.Hang(l.Title(" › "), widget.Wrap(plain.Line(m.notice), m.width-4, nil))
	}
	if m.typing() {
		return []string{" " + widget.Hints(l, m.width-1, m.top().screen.Hints()...)}
	}
	always := widget.Hints(l, m.width-2, keys.Palette.As("more"), keys.Help, keys.Quit)
	hints := widget.Hints(l, m.width-widget.Width(always)-4, m.top().screen.Hints()...)
	return []string{widget.Spread(" "+hints, always+" ", m.width)}
}
