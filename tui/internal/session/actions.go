package session

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/findings"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

func (s *Screen) sessionKey(msg tea.Msg) (tea.Cmd, bool) {
	switch {
	case keys.Triage.Is(msg):
		return s.env.Open(routes.Triage{Session: s.session}), true
	case keys.Explore.Is(msg) && s.grid.Outline.Exploration != nil:
		return s.env.Open(routes.Findings{Session: s.session}), true
	case keys.Explore.Is(msg):
		return findings.Start(s.env, s.session), true
	case keys.History.Is(msg):
		return s.env.Open(routes.History{Name: s.header.Name}), true
	case keys.Scoreboard.Is(msg):
		return s.env.Open(routes.Scoreboard{Session: s.session}), true
	case keys.Review.Is(msg):
		return s.env.Open(routes.Review{Session: s.session}), true
	case keys.Calibrate.Is(msg):
		return s.env.Open(routes.Calibrate{Session: s.session}), true
	case keys.Modes.Is(msg):
		return s.env.Open(routes.Modes{Session: s.session}), true
	case keys.Decide.Is(msg):
		return act.Decide(s.env, s.session), true
	case keys.Compare.Is(msg):
		header := s.header
		return screen.Try(s.env, func() ([]store.Listing, error) { return s.env.App.EarlierSessions(&header) }, s.offerComparisons), true
	case keys.RerunFailures.Is(msg):
		return s.rerunListed(), true
	case keys.RerunSuite.Is(msg):
		return act.RerunSuite(s.env, s.session), true
	case keys.Resume.Is(msg):
		return dialog.Resume(s.env, s.session, s.header, func(run *app.Run) tea.Cmd {
			return tea.Batch(s.env.Back(), s.env.Open(routes.Session{Run: run, At: eval.Key{Script: s.at.Script}}))
		}), true
	case keys.Pause.Is(msg), keys.Stop.Is(msg):
		return s.control(msg), true
	}
	return nil, false
}

func (s *Screen) control(msg tea.Msg) tea.Cmd {
	run := s.run
	switch {
	case !s.running():
		return s.env.Notify("This run has ended.")
	case run == nil:
		return s.env.Notify("Another process is making this run; pause or stop it there.")
	case keys.Stop.Is(msg):
		return s.env.Ask(dialog.Confirm("Stop the run?", dialog.Text("Finished conversations stay, and the rest can be resumed."), func() tea.Cmd {
			run.Stop()
			return nil
		}))
	case run.Paused():
		run.Continue()
		s.restartEstimate()
	default:
		run.Pause()
	}
	return s.tick()
}

// offerComparisons asks what to compare with, unless there is only one answer.
func (s *Screen) offerComparisons(listings []store.Listing) tea.Cmd {
	var options []dialog.Option
	var paths []string
	if len(s.grid.Outline.Targets) > 1 {
		options = append(options, dialog.Option{Label: "the targets of this session"})
		paths = append(paths, "")
	}
	for _, other := range listings {
		option := dialog.Option{Label: other.Name + " " + other.ID, Note: other.StartedAt.Local().Format("Jan 2 15:04")}
		if other.ID == s.header.Baseline {
			option.Note, option.Ticked = "the baseline", true
		}
		options = append(options, option)
		paths = append(paths, other.Path)
	}
	compare := func(i int) tea.Cmd {
		if paths[i] == "" {
			return s.env.Open(routes.Compare{A: s.session, Targets: s.targetsToCompare()})
		}
		return screen.Try(s.env, func() (*store.Session, error) { return s.env.App.Store().Find(paths[i]) }, func(earlier *store.Session) tea.Cmd {
			return s.env.Open(routes.Compare{A: earlier, B: s.session})
		})
	}
	switch len(options) {
	case 0:
		return s.env.Notify("There is one target and no earlier session of this name. To compare any two sessions, mark them in the list of sessions.")
	case 1:
		return compare(0)
	}
	return s.env.Ask(dialog.Pick("Compare", options, compare))
}

// targetsToCompare holds the selected target, among many, against one that passed the selected script.
func (s *Screen) targetsToCompare() []string {
	row := s.row()
	if row == nil || len(s.targets) <= 2 {
		return nil
	}
	return routes.Against(s.at.Target, s.grid.Outline.Targets, func(target string) bool { return s.grid.Status(row, []string{target}) == eval.Passed })
}

func (s *Screen) turnKey(msg tea.Msg) (tea.Cmd, bool) {
	if !slices.ContainsFunc(keys.Acting.Bindings, func(b keys.Binding) bool { return b.Is(msg) }) {
		return nil, false
	}
	c := s.conversation()
	if c == nil {
		return s.env.Notify("No script is selected."), true
	}
	if len(c.Turns) == 0 && !keys.Rerun.Is(msg) && !keys.StepHere.Is(msg) {
		return s.env.Notify("This conversation has not started."), true
	}
	s.jump = jump{}
	return act.On(s.env, msg, routes.Selection{Session: s.session, Conversation: *c, Turn: s.view.Turn()}), true
}

func (s *Screen) viewKey(msg tea.Msg) (tea.Cmd, bool) {
	switch {
	case s.row() == nil:
		return nil, false
	case keys.Open.Is(msg):
		s.reading = true
	case keys.Focus.Is(msg):
		s.reading, s.zoomed = !s.reading, false
	case keys.Zoom.Is(msg):
		s.zoomed = !s.zoomed
		s.reading = s.zoomed
	case keys.ScrollDown.Is(msg):
		s.jump = jump{}
		s.view.Scroll(widget.WheelLines)
	case keys.ScrollUp.Is(msg):
		s.jump = jump{}
		s.view.Scroll(-widget.WheelLines)
	case keys.Pivot.Is(msg):
		s.byAttempt = !s.byAttempt
		return s.goTo(s.at, jump{turn: new(s.view.Turn())}), true
	case keys.NextAttempt.Is(msg):
		return s.turnPage(1), true
	case keys.PrevAttempt.Is(msg):
		return s.turnPage(-1), true
	case keys.Columns.Is(msg):
		return s.offerColumns(), true
	default:
		return nil, false
	}
	return nil, true
}

// turnPage moves along whichever of attempt and target is not in the columns.
func (s *Screen) turnPage(way int) tea.Cmd {
	key := s.at
	if targets := s.targetsOf(s.row()); s.byAttempt {
		key.Target = targets[(slices.Index(targets, key.Target)+way+len(targets))%len(targets)]
	} else {
		attempts := s.grid.Attempts(s.row(), key.Target)
		key.Attempt = (key.Attempt-1+way+attempts)%attempts + 1
	}
	return s.goTo(key, jump{turn: new(s.view.Turn())})
}

func (s *Screen) offerColumns() tea.Cmd {
	s.jump = jump{}
	candidates := s.candidates(s.row())
	options := make([]dialog.Option, len(candidates))
	for i, key := range candidates {
		options[i] = dialog.Option{Label: s.titleOf(key), Ticked: !s.hidden[s.titleOf(key)]}
	}
	return s.env.Ask(dialog.PickMany("Columns", options, func(ticked []int) tea.Cmd {
		if len(ticked) == 0 {
			return s.env.Notify("At least one column must show.")
		}
		s.hidden = map[string]bool{}
		for i, option := range options {
			s.hidden[option.Label] = !slices.Contains(ticked, i)
		}
		return s.goTo(s.at, jump{turn: new(s.view.Turn())})
	}))
}
