// Package findings is the screen of an exploration: the faults that it found, and what it tried.
package findings

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/accept"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/loading"
	"audition/tui/internal/screen"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// refreshTime is how often a search that still goes on is read again.
const refreshTime = time.Second

// Screen lists the findings, and below them a row for the coverage.
type Screen struct {
	env    screen.Env
	stored *store.Session
	report *app.Exploration
	err    error
	// faults holds the findings, then the failures that are not confirmed.
	faults []engine.Finding

	list      widget.List
	reading   bool
	coverage  widget.Scroll
	view      transcript.View
	selection loading.Selection
	shown     eval.Conversation
}

// Start explores the files of a session, once the user has seen what that will play against.
func Start(env screen.Env, session *store.Session) tea.Cmd {
	var job app.Job
	prepare := func() (plan string, err error) {
		job, err = env.App.ExploreFilesOf(env.Ctx, session)
		if err != nil {
			return "", err
		}
		return env.App.ExplorePlan(job)
	}
	return dialog.Trusted(env, session, prepare, func(plan string) tea.Cmd {
		return env.Ask(dialog.Confirm("Look for conversations that break the rules?", dialog.Text(plan), func() tea.Cmd {
			start := func() (*app.Run, error) { return env.App.Start(job) }
			return screen.Try(env, start, func(run *app.Run) tea.Cmd { return env.Open(routes.Session{Run: run}) })
		}))
	})
}

// New returns the screen for a session of explore.
func New(env screen.Env, route routes.Findings) *Screen {
	return &Screen{env: env, stored: route.Session}
}

func (s *Screen) Init() tea.Cmd {
	return screen.Do(func() (*app.Exploration, error) { return app.ReadExploration(s.stored) }, func(report *app.Exploration, err error) tea.Cmd {
		s.err = err
		if err != nil {
			return nil
		}
		s.report, s.faults = report, slices.Concat(report.Findings, report.Unconfirmed)
		s.list.Cursor = min(s.list.Cursor, len(s.faults))
		s.coverage.Set(s.coverageLines)
		if report.Running() {
			return tea.Batch(s.show(), screen.After(s.env.Ctx, refreshTime, s.Init))
		}
		return s.show()
	})
}

// selected is nil on the row of the coverage.
func (s *Screen) selected() *engine.Finding {
	if s.list.Cursor >= len(s.faults) {
		return nil
	}
	return &s.faults[s.list.Cursor]
}

func (s *Screen) show() tea.Cmd {
	f := s.selected()
	if f == nil {
		return nil
	}
	key := eval.Key{Script: f.Script, Target: f.Target, Attempt: 1}
	if key == s.shown.Key && s.selection.Ready() {
		return nil
	}
	read := func() (transcript.Content, error) { return transcript.Read(s.stored, key) }
	return loading.Fetch(s.env, &s.selection, read, func(content transcript.Content, err error) {
		s.err = err
		if err == nil {
			s.shown = content.Columns[0].Conversation
			content.Script.Description = "" // it tells the failure, as the check's own line does
			s.view.Set(content)
			s.view.Rewind()
			s.view.GoToFault()
		}
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	f := s.selected()
	switch {
	case s.report == nil || s.selection.Holds(msg):
	case keys.Focus.Is(msg), keys.Open.Is(msg):
		s.reading = !s.reading
	case f != nil && keys.SaveFinding.Is(msg):
		return s.save(*f)
	case f != nil && slices.ContainsFunc(keys.Acting.Bindings, func(b keys.Binding) bool { return b.Is(msg) }):
		return act.On(s.env, msg, routes.Selection{Session: s.stored, Conversation: s.shown, Turn: s.view.Turn()})
	case !s.reading && s.list.Update(msg, len(s.faults)+1):
		return s.show()
	case !s.reading && widget.Motion(msg, 0) != 0:
	case f == nil:
		s.coverage.Update(msg)
	default:
		s.view.Update(msg)
	}
	return nil
}

func (s *Screen) save(f engine.Finding) tea.Cmd {
	script, near := s.report.Script(f)
	trusted := func() (*store.Session, error) { return s.stored, s.env.App.CheckTrust(s.stored) }
	return dialog.Trusted(s.env, s.stored, trusted, func(*store.Session) tea.Cmd { return accept.Save(s.env, near, script) })
}

// Escape goes back to the list before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	wasReading := s.reading
	s.reading = false
	return nil, wasReading
}

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	_, rest := area.CutTop(1)
	title := " " + l.Badge(" Findings ") + " "
	switch {
	case s.err != nil:
		return append([]string{title}, widget.Centre(rest, widget.Wrap(s.err.Error(), rest.W-4, l.Errored)...)...)
	case s.report == nil:
		return append([]string{title}, widget.Centre(rest, l.Muted("Reading the session…"))...)
	}
	top, bottom := rest.CutTop(min(len(s.faults)+3, rest.H*2/5))
	list := widget.Pane{Title: "Faults", Focused: !s.reading, Scroller: &s.list}.Draw(l, top, func(inner widget.Rect) []string {
		return s.list.Draw(l, inner, len(s.faults)+1, s.row)
	})
	return slices.Concat([]string{title + l.Bold(s.report.Headline())}, list, s.drawSelected(bottom))
}

func (s *Screen) row(i, width int) string {
	l := s.env.Look
	if i == len(s.faults) {
		return "  What was tried"
	}
	f, mark := &s.faults[i], l.Mark(eval.Failed)
	note := plain.Count(len(f.UserMessages), "turn")
	if f.Recurred == 0 {
		mark, note = l.Mark(eval.Errored), "unconfirmed"
	}
	return widget.Spread(mark+" "+plain.Line(f.Check)+l.Muted(", from "+plain.Line(f.Change)), " "+l.Muted(note), width)
}

func (s *Screen) drawSelected(area widget.Rect) []string {
	l, f := s.env.Look, s.selected()
	if f == nil {
		return widget.Pane{Title: "What was tried", Focused: s.reading, Scroller: &s.coverage}.Draw(l, area, s.coverage.Draw)
	}
	pane := widget.Pane{Title: plain.Line(f.Script), Focused: s.reading}
	return s.view.Framed(l, pane, area, func(width int) []string {
		return widget.Wrap(app.Recurrence(f), width, l.Muted)
	})
}

func (s *Screen) coverageLines(width int) (lines []string) {
	for _, section := range s.report.Coverage() {
		lines = append(lines, widget.Heading(s.env.Look, section.Title, width))
		for _, line := range section.Lines {
			lines = append(lines, widget.Wrap(line, width, nil)...)
		}
	}
	return lines
}

func (s *Screen) Hints() []keys.Binding {
	if s.selected() == nil {
		return []keys.Binding{keys.Open.As("read"), keys.Back}
	}
	return []keys.Binding{keys.SaveFinding, keys.EditAndRetry, keys.Rerun, keys.Open.As("read"), keys.InspectTurn, keys.StepHere, keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Exploring, keys.Acting} }
