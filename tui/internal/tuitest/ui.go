// Package tuitest drives the whole UI by keys, on the real application, without a terminal.
package tuitest

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"audition/internal/routes"
	"audition/themes"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/router"
	"audition/tui/internal/screen"
)

// patience only ends a test that would otherwise hang.
const patience = 20 * time.Second

// UI is a running program. Each action returns once the work that it started is done, except for screen.Slow work.
type UI struct {
	t       testing.TB
	root    *router.Model
	results chan result
	ended   <-chan struct{}
	cancel  context.CancelFunc
	busy    int
	frame   string
	width   int
	height  int
	// Exit is tea.QuitMsg or tea.InterruptMsg once the user has left.
	Exit tea.Msg

	mu        sync.Mutex
	clipboard string
}

type result struct {
	msg     tea.Msg
	counted bool
}

// Open starts the UI on a route, at 120×40.
func (w *World) Open(route routes.Route) *UI {
	w.t.Helper()
	theme, err := themes.Load("dark")
	w.check(err)
	ctx, cancel := context.WithCancel(w.t.Context())
	ui := &UI{t: w.t, results: make(chan result), ended: ctx.Done(), cancel: cancel}
	w.open.Store(true)
	ui.root = router.New(router.Config{
		Env:   screen.Env{Ctx: ctx, App: w.App, Look: look.New(theme, termenv.TrueColor), Now: w.Now},
		Start: route, Runs: w.Runs, Notices: w.Notices, Status: w.Status, Clipboard: ui.copy,
		Exec: func(program *exec.Cmd, done tea.ExecCallback) tea.Cmd {
			return func() tea.Msg { return done(w.Editor(program.Args)) }
		},
	})
	w.t.Cleanup(ui.Close)
	ui.start(ui.root.Init(), true)
	return ui.Resize(120, 40)
}

// Close ends the program and lets go of its screens. A test need not call it.
func (ui *UI) Close() {
	if ui.root != nil {
		ui.cancel()
		ui.root.Close()
		ui.root = nil
	}
}

func (ui *UI) start(cmd tea.Cmd, counted bool) {
	if cmd == nil {
		return
	}
	if counted {
		ui.busy++
	}
	go func() {
		select {
		case ui.results <- result{cmd(), counted}:
		case <-ui.ended:
		}
	}()
}

func (ui *UI) handle(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.QuitMsg, tea.InterruptMsg:
		ui.Exit = msg
	case screen.Waiting:
		ui.start(msg.Cmd, false)
	case tea.BatchMsg:
		for _, cmd := range msg {
			ui.start(cmd, true)
		}
	default:
		_, cmd := ui.root.Update(msg)
		ui.frame = ui.root.View()
		ui.start(cmd, true)
	}
}

// Until handles messages until the UI is at rest and done holds.
func (ui *UI) Until(what string, done func() bool) *UI {
	ui.t.Helper()
	deadline := time.After(patience)
	for ui.busy > 0 || !done() {
		select {
		case r := <-ui.results:
			if r.counted {
				ui.busy--
			}
			ui.handle(r.msg)
		case <-deadline:
			ui.t.Fatalf("gave up waiting for %s, with %d commands unfinished:\n%s", what, ui.busy, ui.Frame())
		}
	}
	return ui
}

// Send delivers a message.
func (ui *UI) Send(msg tea.Msg) *UI {
	ui.t.Helper()
	ui.handle(msg)
	return ui.Until("the UI to rest", func() bool { return true })
}

// Resize changes the terminal's size.
func (ui *UI) Resize(width, height int) *UI {
	ui.t.Helper()
	ui.width, ui.height = width, height
	return ui.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// Press presses keys, named as in the keymap: "n", "enter", "ctrl+u", "space".
func (ui *UI) Press(names ...string) *UI {
	ui.t.Helper()
	for _, name := range names {
		ui.Send(keys.Press(name))
	}
	return ui
}

// PressAhead is Press without waiting for the work that the keys start.
func (ui *UI) PressAhead(names ...string) *UI {
	for _, name := range names {
		ui.handle(keys.Press(name))
	}
	return ui
}

// Type types text.
func (ui *UI) Type(text string) *UI {
	ui.t.Helper()
	return ui.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)})
}

// Paste pastes text, as a terminal marks it.
func (ui *UI) Paste(text string) *UI {
	ui.t.Helper()
	return ui.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
}

// Mouse presses a button, or turns the wheel, over the first place where a text shows.
func (ui *UI) Mouse(button tea.MouseButton, text string) *UI {
	ui.t.Helper()
	for y, line := range strings.Split(ui.See(text).Frame(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return ui.Send(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Button: button})
		}
	}
	return ui
}

func (ui *UI) copy(text string) error {
	ui.mu.Lock()
	defer ui.mu.Unlock()
	ui.clipboard = text
	return nil
}

// Clipboard is what was last copied.
func (ui *UI) Clipboard() string {
	ui.mu.Lock()
	defer ui.mu.Unlock()
	return ui.clipboard
}
