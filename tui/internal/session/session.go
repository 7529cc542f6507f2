// Package session is the screen of one run, live or stored: its scripts beside the selected one's transcripts.
// It always reads the run from the store, whichever process is playing it.
package session

import (
	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/session/grid"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// Screen shows a session.
type Screen struct {
	env     screen.Env
	session *store.Session
	// run is nil unless this process is playing the session.
	run *app.Run

	progress
	marks
	rerunning
	finder
	selection

	list    widget.List
	view    transcript.View
	reading bool
	zoomed  bool
	// placed means that the route or the user has chosen where to look.
	placed bool
	// numbered heads the list's columns with numbers, where the targets' names would take the transcript's room.
	numbered bool
	// packed gives each target one sign, with no space between, where even numbered columns would take that room.
	packed bool
	names  widget.Names
	// listArea and viewArea are where the panes were last drawn.
	listArea, viewArea widget.Rect
	// early holds the keys typed before what they act on had loaded.
	early []tea.Msg
}

// New returns the screen for a route, whose Session must be set.
func New(env screen.Env, route routes.Session) *Screen {
	s := &Screen{env: env, session: route.Session, run: route.Run}
	s.at, s.jump = route.At, jump{auto: route.At.Attempt == 0 && route.Turn == nil, turn: route.Turn}
	s.reading, s.placed = route.Turn != nil, route.At.Script != ""
	return s
}

// Script is the id of the selected script.
func (s *Screen) Script() string { return s.at.Script }

func (s *Screen) Init() tea.Cmd { return s.open() }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	if _, ok := msg.(screen.Refresh); ok {
		return tea.Batch(s.read(), s.readMarks())
	}
	_, key := msg.(tea.KeyMsg)
	mouse, _ := msg.(tea.MouseMsg)
	s.placed = s.placed || (s.grid != nil && (key || mouse.Button != tea.MouseButtonNone))
	if key && s.failure == nil && s.mustWait(msg) {
		s.early = append(s.early, msg)
		return nil
	}
	if s.grid == nil {
		return nil
	}
	for _, handle := range []func(tea.Msg) (tea.Cmd, bool){s.sessionKey, s.findKey, s.turnKey, s.viewKey} {
		if cmd, used := handle(msg); used {
			return cmd
		}
	}
	return s.move(msg)
}

// mustWait holds a key back while the transcript on screen is not the selected one. Moving and filtering need not wait.
func (s *Screen) mustWait(msg tea.Msg) bool {
	moving := !s.reading && widget.Motion(msg, 0) != 0
	stale := s.searching || (s.loading && !moving)
	return s.grid == nil || len(s.early) > 0 || (stale && !keys.Search.Is(msg))
}

// catchUp plays the keys that were held back.
func (s *Screen) catchUp() tea.Cmd {
	early := s.early
	s.early = nil
	var cmds []tea.Cmd
	for _, msg := range early {
		cmds = append(cmds, s.env.Press(msg))
	}
	return tea.Batch(cmds...)
}

func (s *Screen) move(msg tea.Msg) tea.Cmd {
	inList := !s.reading && widget.Motion(msg, 0) != 0
	if mouse, ok := msg.(tea.MouseMsg); ok {
		inList = s.listArea.Holds(msg)
		if !inList && (!s.viewArea.Holds(msg) || mouse.Action != tea.MouseActionPress) {
			return nil
		}
		if mouse.Button == tea.MouseButtonLeft && !s.narrow() {
			s.reading = !inList
		}
	}
	if inList {
		if s.list.Update(msg, len(s.rows)) {
			return s.selectRow()
		}
		return nil
	}
	s.view.Update(msg)
	if !s.loading && len(s.shown.Columns) > 0 && !transcript.Restyles(msg) {
		s.at, s.jump = s.shown.Columns[s.view.Column].Conversation.Key, jump{}
	}
	return nil
}

// Escape leaves the transcript, then the filter, then the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	switch {
	case s.reading || s.zoomed:
		s.reading, s.zoomed = false, false
		return nil, true
	case s.filter.Query != "":
		return s.setFilter(grid.Filter{}), true
	}
	return nil, false
}

func (s *Screen) Hints() []keys.Binding {
	var hints []keys.Binding
	switch {
	case s.grid == nil:
		return []keys.Binding{keys.Back}
	case s.playing() && s.run.Paused():
		hints = append(hints, keys.Pause.As("continue"))
	case s.playing():
		hints = append(hints, keys.Pause)
	}
	if s.filter.Query != "" && !s.reading {
		hints = append(hints, keys.Back.As("clear filter"))
	}
	if s.unjudged() {
		return append(hints, s.readingHints()...)
	}
	if summary := s.header.Summary; summary.Failed+summary.Errored > 0 {
		hints = append(hints, keys.NextFailure)
	}
	return s.offered(append(hints,
		s.otherPane(), keys.EditAndRetry, keys.Rerun, keys.RerunSuite, keys.InspectTurn, keys.Triage, keys.Compare, keys.Search, keys.Details,
		keys.Diff, keys.StepHere, keys.Accept, keys.Label, keys.Minimize, keys.Scoreboard, keys.History,
	))
}

// otherPane is the key that leads from the list into the transcript, or back.
func (s *Screen) otherPane() keys.Binding {
	if s.reading {
		return keys.ToList
	}
	return keys.Read
}

func (s *Screen) Help() []keys.Group {
	return []keys.Group{keys.Acting, keys.Finding, keys.Viewing, keys.Session}
}

func (s *Screen) running() bool { return s.header.Status == eval.Running }

// playing reports whether the run is this process's, and so can be paused or stopped.
func (s *Screen) playing() bool { return s.run != nil && s.running() }
