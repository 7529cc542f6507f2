// Package dialog holds the boxes that ask the user something. Show one with
// Env.Ask. Titles, options and text are made harmless here.
package dialog

import (
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/app"
	"audition/internal/plain"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

const (
	usualWidth = 72
	// frame is the cells that a pane's edges take from its width.
	frame = 3
)

func boxWidth(area widget.Rect) int { return min(max(usualWidth, area.W/2), area.W) }

// box centres a pane with room for so many lines, and a blank one above and below.
func box(l *look.Look, area widget.Rect, pane widget.Pane, lines int, body func(widget.Rect) []string) (widget.Rect, []string) {
	at := widget.Rect{W: boxWidth(area), H: min(lines+4, area.H)}
	at.X, at.Y = (area.W-at.W)/2, (area.H-at.H)/2
	pane.Title, pane.Focused = plain.Line(pane.Title), true
	return at, pane.Draw(l, at, func(inner widget.Rect) []string {
		if inner.H < 3 {
			return body(inner)
		}
		inner.Y, inner.H = inner.Y+1, inner.H-2
		return append([]string{""}, body(inner)...)
	})
}

// Text is a body of plain text for Confirm or Message.
func Text(text string) func(width int) []string {
	return func(width int) []string { return widget.Wrap(text, width, nil) }
}

type message struct {
	title string
	body  widget.Scroll
	yes   func() tea.Cmd
}

// Message shows a body, which scrolls if it is long.
func Message(title string, body func(width int) []string) screen.Dialog {
	return Confirm(title, body, nil)
}

// Confirm shows a body and calls yes if the user agrees. Enter does not agree, so that no habit can.
func Confirm(title string, body func(width int) []string, yes func() tea.Cmd) screen.Dialog {
	m := &message{title: title, yes: yes}
	m.body.Set(body)
	return m
}

func (m *message) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	m.body.Update(msg)
	if m.yes == nil {
		return keys.Submit.Is(msg), nil
	}
	if keys.Yes.Is(msg) {
		return true, m.yes
	}
	return keys.No.Is(msg), nil
}

func (m *message) View(l *look.Look, area widget.Rect) (widget.Rect, []string) {
	pane := widget.Pane{Title: m.title, Footer: widget.Hints(l, area.W, m.Hints()...), Scroller: &m.body}
	return box(l, area, pane, m.body.Height(boxWidth(area)-frame), m.body.Draw)
}

func (m *message) Hints() []keys.Binding {
	if m.yes == nil {
		return []keys.Binding{keys.Submit}
	}
	return []keys.Binding{keys.Yes, keys.No}
}

// Trusted is screen.TryAndWait for work on a session that may be from
// elsewhere: it shows what the session reaches, and on yes trusts it and tries again.
func Trusted[T any](env screen.Env, session *store.Session, work func() (T, error), then func(T) tea.Cmd) tea.Cmd {
	const what = "Getting ready"
	return screen.Wait(env, what, work, func(result T, err error) tea.Cmd {
		if err == nil {
			return then(result)
		}
		refusal, untrusted := errors.AsType[*app.UntrustedError](err)
		if !untrusted {
			return env.Fail(err)
		}
		text := "This session was made elsewhere. To go on, Audition would use what its author chose:\n"
		for _, reach := range refusal.Reaches {
			text += "\n  • " + plain.Line(reach)
		}
		return env.Ask(Confirm("Trust this session?", Text(text), func() tea.Cmd {
			return screen.TryAndWait(env, what, func() (none T, err error) {
				if err := env.App.Trust(session); err != nil {
					return none, err
				}
				return work()
			}, then)
		}))
	})
}
