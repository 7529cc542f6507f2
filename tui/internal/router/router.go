// Package router is the root model. It keeps a stack of screens and passes each message to the one it is for.
package router

import (
	"context"
	"os/exec"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/dialog"
	"audition/tui/internal/home"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
)

// Config is what the program is started with.
type Config struct {
	// Env is handed to every screen, each with its own Host and Ctx.
	Env   screen.Env
	Start routes.Route
	// Runs brings runs started from outside the UI, and Notices lines for the footer. Either may be nil.
	Runs    <-chan *app.Run
	Notices <-chan string
	// Status brings a line that stays above the footer until the next one. It may be nil.
	Status <-chan string
	// Exec runs a program in the terminal; nil means tea.ExecProcess.
	Exec func(*exec.Cmd, tea.ExecCallback) tea.Cmd
	// Clipboard is called in the background.
	Clipboard func(text string) error
}

// Model is the root of the UI.
type Model struct {
	config         Config
	stack          []*page
	dialogs        []openDialog
	notice, status string
	held           held
	width, height  int
	// runs holds this process's runs by session path, so that one can be paused however its screen was reached.
	runs map[string]*app.Run
}

// page is a screen on the stack, and its Host.
type page struct {
	root   *Model
	screen screen.Screen
	env    screen.Env
	cancel context.CancelFunc
	// waits holds what the user is waiting for.
	waits []*string
}

type openDialog struct {
	screen.Dialog
	owner *page
}

// addressed is the result of a screen's command.
type addressed struct {
	to  *page
	msg tea.Msg
}

// New returns the root model. Close it when the program has ended.
func New(config Config) *Model {
	if config.Exec == nil {
		config.Exec = tea.ExecProcess
	}
	return &Model{config: config, runs: map[string]*app.Run{}}
}

// Init opens the first screen. Home lies beneath it, and is loaded only once it is uncovered.
func (m *Model) Init() tea.Cmd {
	first := m.add(func(env screen.Env) screen.Screen { return home.New(env) })
	outside := tea.Batch(m.awaitRun(), m.awaitLine(m.config.Notices, &m.notice), m.awaitLine(m.config.Status, &m.status))
	if _, ok := m.config.Start.(routes.Home); ok {
		return tea.Batch(first.own(first.screen.Init()), outside)
	}
	return tea.Batch(first.own(first.Open(m.config.Start)), outside)
}

// Update routes a message.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ResumeMsg:
		return m, tea.EnableMouseCellMotion
	case tea.KeyMsg:
		return m, m.keys(msg)
	case tea.MouseMsg:
		return m, m.input(msg)
	case crashed:
		panic(string(msg))
	case screen.Waiting:
		return m, msg.Cmd
	case screen.Done:
		return m, msg.Then()
	case addressed:
		return m, tea.Batch(msg.to.deliver(msg.msg), m.playHeld())
	case forRuntime:
		return m, msg.cmd
	}
	return m, nil
}

// Close closes every screen.
func (m *Model) Close() {
	for len(m.stack) > 0 {
		m.remove(m.top())
	}
}

func (m *Model) top() *page { return m.stack[len(m.stack)-1] }

// keys splits what was typed faster than it was read. Bubble Tea delivers
// that as one key, and takes an Escape before it for Alt, which only text inputs use.
func (m *Model) keys(key tea.KeyMsg) tea.Cmd {
	if !m.top().busy() {
		m.notice = ""
	}
	if key.Alt && (len(m.dialogs) == 0 && !m.typing() || key.Type == tea.KeyEsc) {
		key.Alt = false
		return tea.Batch(m.input(tea.KeyMsg{Type: tea.KeyEsc}), m.keys(key))
	}
	if key.Type != tea.KeyRunes || key.Paste || len(key.Runes) < 2 {
		return m.input(key)
	}
	cmds := make([]tea.Cmd, len(key.Runes))
	for i, r := range key.Runes {
		cmds[i] = m.input(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return tea.Batch(cmds...)
}

func (m *Model) input(msg tea.Msg) tea.Cmd {
	top := m.top()
	switch {
	case keys.Interrupt.Is(msg):
		return tea.Interrupt
	case keys.Suspend.Is(msg):
		return tea.Suspend
	case len(m.dialogs) > 0:
		return m.answer(msg)
	case keys.Back.Is(msg):
		return m.escape()
	case top.busy() && !keys.Quit.Is(msg):
		m.held.add(msg)
		return nil
	case m.typing():
	case keys.Quit.Is(msg):
		return m.leave(m.stack, func() tea.Cmd { return tea.Quit })
	case keys.Help.Is(msg):
		return m.toggleHelp()
	case keys.Palette.Is(msg):
		return m.openPalette()
	}
	m.held.last = msg
	return top.deliver(msg)
}

func (m *Model) typing() bool {
	typer, ok := m.top().screen.(screen.Typer)
	return ok && typer.Typing()
}

func (m *Model) escape() tea.Cmd {
	top := m.top()
	m.held.keys = nil
	if escaper, ok := top.screen.(screen.Escaper); ok {
		if cmd, used := escaper.Escape(); used {
			return top.own(cmd)
		}
	}
	return m.leave([]*page{top}, top.Back)
}

// leave asks first if one of the pages would lose something.
func (m *Model) leave(pages []*page, leave func() tea.Cmd) tea.Cmd {
	for _, p := range pages {
		if keeper, ok := p.screen.(screen.Keeper); ok && keeper.Unsaved() != "" {
			return m.top().Ask(dialog.Confirm("Leave without saving?", dialog.Text(keeper.Unsaved()), leave))
		}
	}
	return leave()
}

// answer feeds the oldest dialog, so that one opened by background work never takes another's keys.
func (m *Model) answer(msg tea.Msg) tea.Cmd {
	dialog := m.dialogs[0]
	if keys.Back.Is(msg) {
		m.dialogs = m.dialogs[1:]
		return nil
	}
	done, then := dialog.Update(msg)
	if done {
		m.dialogs = m.dialogs[1:]
	}
	if then == nil {
		return nil
	}
	return dialog.owner.own(then())
}

func (m *Model) add(build func(screen.Env) screen.Screen) *page {
	p := &page{root: m, env: m.config.Env}
	p.env.Host = p
	p.env.Ctx, p.cancel = context.WithCancel(m.config.Env.Ctx)
	p.screen = build(p.env)
	m.stack = append(m.stack, p)
	return p
}

func (m *Model) push(build func(screen.Env) screen.Screen) tea.Cmd {
	p := m.add(build)
	return p.own(p.screen.Init())
}

func (m *Model) remove(p *page) {
	if !slices.Contains(m.stack, p) {
		return
	}
	m.stack = slices.DeleteFunc(m.stack, func(other *page) bool { return other == p })
	m.dialogs = slices.DeleteFunc(m.dialogs, func(d openDialog) bool { return d.owner == p })
	p.cancel()
	if closer, ok := p.screen.(screen.Closer); ok {
		closer.Close()
	}
}
