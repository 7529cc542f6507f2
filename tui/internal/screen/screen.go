// Package screen says what a screen is, what it may ask of the program, and where it can lead.
package screen

import (
	"context"
	"os/exec"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/app"
	"audition/internal/routes"
	"audition/internal/watch"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// Screen is one page of the UI. Its methods run on one goroutine and do no I/O:
// that is for commands, whose results come back to it even while it is covered.
type Screen interface {
	Init() tea.Cmd
	// Update gets keys and the mouse while the screen is on top, and Refresh.
	Update(msg tea.Msg) tea.Cmd
	// View draws everything above the footer.
	View(area widget.Rect) []string
	// Hints are the keys for the footer, the most useful first.
	Hints() []keys.Binding
	// Help lists the screen's own groups of keys.
	Help() []keys.Group
}

// Escaper is a screen with something to back out of before Escape closes it.
type Escaper interface {
	// Escape reports whether it used the key.
	Escape() (tea.Cmd, bool)
}

// Typer is a screen with an input. While it is Typing, it gets every key but Escape and Ctrl-C.
type Typer interface{ Typing() bool }

// Keeper is a screen that holds work which leaving would lose. Unsaved says what, or is empty.
type Keeper interface{ Unsaved() string }

// Closer is a screen that holds something. Close is called once, after Env.Ctx has ended.
type Closer interface{ Close() }

// Refresh tells a screen that labels, known failures or sessions may have changed.
type Refresh struct{}

// Dialog is a box over a screen. It takes all input until it is done, or Escape closes it.
type Dialog interface {
	Update(msg tea.Msg) (done bool, then func() tea.Cmd)
	// View draws the box, and says where in the area it goes.
	View(l *look.Look, area widget.Rect) (widget.Rect, []string)
	Hints() []keys.Binding
}

// Docked is a dialog about what the screen shows. It takes the last lines, and the screen stays readable above it.
type Docked interface {
	Dialog
	Height(l *look.Look, width int) int
}

// Env is what a screen has to work with.
type Env struct {
	Host
	// Ctx ends when the screen closes.
	Ctx  context.Context
	App  *app.App
	Look *look.Look
	Now  func() time.Time
}

// Watch follows a file or folder of the store while the screen is open. The writes of one commit count as one change.
func (e Env) Watch(path string) (*watch.Watcher, error) {
	return watch.New(e.Ctx, 20*time.Millisecond, path)
}

// Host is the program around a screen. Call it from Init, Update or a `then`
// function, never from inside a command, and return the command that it gives.
type Host interface {
	// Open goes to a route, and Back closes this screen.
	Open(routes.Route) tea.Cmd
	Back() tea.Cmd
	// Ask shows a dialog.
	Ask(Dialog) tea.Cmd
	// Notify shows a line in the footer until the next key; Fail shows an error in a box.
	Notify(text string) tea.Cmd
	Fail(error) tea.Cmd
	// Changed sends Refresh to every open screen. A screen also gets it when it is uncovered.
	Changed() tea.Cmd
	// Copy puts text on the terminal's clipboard.
	Copy(text string) tea.Cmd
	// Exec hands the terminal to a program until it ends.
	Exec(program *exec.Cmd, then func(error) tea.Cmd) tea.Cmd
	// Busy says in the footer what is being waited for, and holds the keys until release is called. Wait uses it.
	Busy(what string) (release func())
	// OnTop reports whether the user can see the screen.
	OnTop() bool
	// Press plays a key as if it were typed now, for one that a screen had to hold back.
	Press(key tea.Msg) tea.Cmd
}
