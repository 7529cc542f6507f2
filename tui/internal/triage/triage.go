// Package triage is the screen that groups a session's failures by cause.
package triage

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/loading"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

type pane int

const (
	causesPane pane = iota
	conversationsPane
	transcriptPane
	panes
)

// Screen lists the causes, the conversations of one, and the transcript of one of those.
type Screen struct {
	env    screen.Env
	stored *store.Session
	data   *data
	err    error
	reruns app.Verdicts
	pass   loading.Pass
	query  search.Query

	// shown is the selected conversation, once selection has fetched it.
	shown     eval.Conversation
	shownFrom *eval.Session
	selection loading.Selection

	focus                 pane
	areas                 [panes]widget.Rect
	causes, conversations widget.List
	view                  transcript.View
}

// data is a triage with the rows of its list.
type data struct {
	*app.Triage
	// causes holds the failures, then the errors, as far as the query keeps them.
	causes []report.Group
	// where holds whereOf each cause, which is too slow for every frame.
	where []string
	// failures is how many of the causes are failures.
	failures int
}

// New returns the screen for a session.
func New(env screen.Env, route routes.Triage) *Screen {
	return &Screen{env: env, stored: route.Session}
}

func (s *Screen) Init() tea.Cmd {
	last := s.data
	return loading.Run(s.env, &s.pass, func(reading *app.Reading) (*app.Triage, error) {
		if last != nil {
			return s.env.App.RefreshTriage(last.Triage, reading)
		}
		return s.env.App.Triage(s.stored, "", reading)
	}, func(t *app.Triage, err error) tea.Cmd {
		s.err = err
		if err != nil {
			return nil
		}
		s.data = &data{Triage: t}
		return tea.Batch(s.arrange(), s.readReruns())
	})
}

// arrange lists the causes, and fetches the selected conversation unless it is on screen as it stands.
func (s *Screen) arrange() tea.Cmd {
	d := s.data
	failures := s.kept(d.Groups)
	d.causes, d.failures = slices.Concat(failures, s.kept(d.Errors)), len(failures)
	d.where = make([]string, len(d.causes))
	for i := range d.causes {
		d.where[i] = whereOf(&d.causes[i])
	}
	if s.empty() {
		return nil
	}
	s.causes.Cursor = min(s.causes.Cursor, len(d.causes)-1)
	s.conversations.Cursor = min(s.conversations.Cursor, len(s.group().Conversations)-1)
	if s.failure().Key == s.shown.Key && s.selection.Ready() && s.shownFrom == d.Session {
		return nil
	}
	return s.show()
}

// kept narrows groups to the conversations that the query admits.
func (s *Screen) kept(groups []report.Group) []report.Group {
	if !s.query.Active() {
		return groups
	}
	var kept []report.Group
	for _, group := range groups {
		group.Conversations = slices.DeleteFunc(slices.Clone(group.Conversations), func(f report.Failure) bool {
			return !s.query.Admits(group.Signature, f.Script, f.Target, f.Reason, f.Note)
		})
		group.Targets = slices.Clone(group.Targets)
		for i := range group.Targets {
			group.Targets[i].Conversations = 0
			for _, f := range group.Conversations {
				if f.Target == group.Targets[i].Target {
					group.Targets[i].Conversations++
				}
			}
		}
		if len(group.Conversations) > 0 {
			group.Reason, group.New = group.Conversations[0].Reason, 0 // which of them are new is not kept
			kept = append(kept, group)
		}
	}
	return kept
}

func (s *Screen) empty() bool { return s.err != nil || s.data == nil || len(s.data.causes) == 0 }

func (s *Screen) group() *report.Group { return &s.data.causes[s.causes.Cursor] }

func (s *Screen) failure() *report.Failure { return &s.group().Conversations[s.conversations.Cursor] }

// targetsToCompare holds the selected failure's target, among many, against one that its cause spared.
func (s *Screen) targetsToCompare() []string {
	if s.empty() || len(s.data.Session.Suite.Targets) <= 2 {
		return nil
	}
	return routes.Against(s.failure().Target, s.data.Session.Suite.Targets, func(target string) bool {
		return !slices.ContainsFunc(s.group().Conversations, func(f report.Failure) bool { return f.Target == target })
	})
}

// show puts the selected conversation into the transcript, at its first fault.
func (s *Screen) show() tea.Cmd {
	f, from := *s.failure(), s.data.Session
	return loading.Fetch(s.env, &s.selection, func() (transcript.Content, error) { return transcript.Read(s.stored, f.Key) }, func(content transcript.Content, err error) {
		s.err = err
		if err == nil {
			content.Columns[0].Title = attemptTitle(f.Key)
			s.shown, s.shownFrom = content.Columns[0].Conversation, from
			s.view.Set(content)
			s.view.Rewind()
			s.view.GoTo(f.Turn)
		}
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case msg == screen.Refresh{}:
		return s.Init()
	case s.selection.Holds(msg):
	case keys.Compare.Is(msg):
		return s.env.Open(routes.Compare{A: s.stored, Targets: s.targetsToCompare()})
	case keys.SearchList.Is(msg) && s.data != nil:
		return s.query.Ask(s.env, "causes, scripts, targets, reasons and notes", func() tea.Cmd {
			s.causes.Cursor, s.conversations.Cursor = 0, 0
			return s.arrange()
		})
	case s.empty():
	case keys.Focus.Is(msg):
		s.focus = (s.focus + 1) % panes
	case keys.Right.Is(msg):
		s.focus = min(s.focus+1, transcriptPane)
	case keys.Left.Is(msg):
		s.focus = max(s.focus-1, causesPane)
	case transcript.Restyles(msg), keys.PreviousTurn.Is(msg), keys.FollowTurn.Is(msg):
		s.view.Update(msg)
	default:
		return tea.Batch(s.move(msg), s.act(msg))
	}
	return nil
}

func (s *Screen) move(msg tea.Msg) tea.Cmd {
	target := s.focus
	for p, area := range s.areas {
		if area.Holds(msg) {
			target = pane(p)
		}
		if _, _, clicked := area.Click(msg); clicked {
			s.focus = target
		}
	}
	switch {
	case target == transcriptPane:
		s.view.Update(msg)
	case target == causesPane && s.causes.Update(msg, len(s.data.causes)):
		s.conversations.Cursor = 0
		return s.show()
	case target == conversationsPane && s.conversations.Update(msg, len(s.group().Conversations)):
		return s.show()
	}
	return nil
}

// Escape goes back to the causes, then clears the filter, before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	inner := s.focus != causesPane
	s.focus = causesPane
	if !inner && s.query.Clear() {
		return s.arrange(), true
	}
	return nil, inner
}

// Hints leave comparing out while there is nothing to compare with.
func (s *Screen) Hints() []keys.Binding {
	if s.data != nil && s.data.Baseline == nil && len(s.data.Session.Suite.Targets) < 2 {
		return slices.DeleteFunc(s.hints(), func(b keys.Binding) bool { return b.Help == keys.Compare.Help })
	}
	return s.hints()
}

func (s *Screen) hints() []keys.Binding {
	if s.empty() {
		return []keys.Binding{keys.Compare, keys.Back}
	}
	if s.group().Undecided {
		return []keys.Binding{keys.Decide.As("have a model decide"), keys.Accept, keys.Label, keys.Open, keys.Diff, keys.Focus, keys.Back}
	}
	known := keys.MarkKnown
	if s.known() {
		known = known.As("unmark")
	}
	hints := []keys.Binding{
		keys.EditAndRetry, keys.Rerun, keys.RerunFailures.As("all failures"), keys.Minimize, keys.StepHere, known, keys.Compare, keys.Accept,
		keys.Open, keys.SearchList, keys.Focus, keys.InspectTurn, keys.Label, keys.Diff, keys.Back,
	}
	if app.ToolThatFailed(&s.shown) != "" {
		return slices.Insert(hints, 0, keys.StopCounting)
	}
	return hints
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Triaging, keys.Acting, keys.Reading} }
