package addcheck

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/accept"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/preview"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// Screen shows a new check's diff, and its verdict on each stored conversation.
type Screen struct {
	env    screen.Env
	stored *store.Session
	check  app.NewCheck

	edit    *suite.Edit
	editErr error
	trial   *app.Trial
	tryErr  error

	diff    widget.Scroll
	list    widget.List
	inDiff  bool
	preview preview.Pane
}

// New returns the screen for a check.
func New(env screen.Env, route routes.TryCheck) *Screen {
	return &Screen{env: env, stored: route.Session, check: route.Check}
}

func (s *Screen) Init() tea.Cmd {
	try := screen.Do(func() (*app.Trial, error) { return s.env.App.TryCheck(s.env.Ctx, s.stored, s.check) }, s.tried)
	return tea.Batch(s.propose(""), try)
}

func (s *Screen) tried(trial *app.Trial, err error) tea.Cmd {
	s.trial, s.tryErr = trial, err
	return s.show()
}

func (s *Screen) propose(file string) tea.Cmd {
	return screen.Wait(s.env, "Reading the file", func() (suite.Edit, error) { return s.env.App.ProposeCheck(s.stored, s.check, file) },
		func(edit suite.Edit, err error) tea.Cmd {
			s.edit, s.editErr = &edit, err
			s.diff.Set(func(width int) []string {
				if err != nil {
					return widget.Wrap(err.Error(), width, s.env.Look.Errored)
				}
				return accept.EditLines(s.env.Look, edit, width)
			})
			return nil
		})
}

func (s *Screen) results() []app.TrialResult {
	if s.trial == nil {
		return nil
	}
	return s.trial.Results
}

func (s *Screen) show() tea.Cmd {
	if len(s.results()) == 0 {
		return nil
	}
	result := s.results()[s.list.Cursor]
	return s.preview.Show(s.env, s.stored, result.Key, result.Turn, func(c *eval.Conversation) {
		c.Status, c.Turns = result.Score.Status, slices.Clone(c.Turns)
		if s.check.Scope == app.ThisTurn && s.check.Turn <= len(c.Turns) {
			turn := &c.Turns[s.check.Turn-1]
			turn.Scores = append(slices.Clip(turn.Scores), result.Score)
		} else {
			c.Scores = append(slices.Clip(c.Scores), result.Score)
		}
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case msg == screen.Refresh{} && s.trial != nil: // a label may have changed
		trial := s.trial
		return screen.Do(func() (*app.Trial, error) { return s.env.App.Relabel(s.stored, trial) }, s.tried)
	case keys.Yes.Is(msg) && s.edit != nil && s.editErr == nil:
		return s.add()
	case keys.No.Is(msg):
		return s.env.Back()
	case keys.OtherFile.Is(msg):
		return s.env.Ask(dialog.Prompt("Add it to which file?", "One that exists, or a new .yaml or .json file.", "", func(file string) tea.Cmd {
			return s.propose(strings.TrimSpace(file))
		}))
	case keys.Focus.Is(msg):
		s.inDiff = !s.inDiff
	case s.inDiff:
		s.diff.Update(msg)
	case len(s.results()) == 0, s.preview.Holds(msg), s.preview.Update(msg):
	case keys.Open.Is(msg):
		return s.preview.Open(s.env)
	case keys.Label.Is(msg), act.RemarkOf(msg) != "":
		return s.env.Open(routes.LabelTurn{Selection: s.preview.At, Remark: act.RemarkOf(msg)})
	case s.list.Update(msg, len(s.results())):
		return s.show()
	}
	return nil
}

func (s *Screen) add() tea.Cmd {
	edit := *s.edit
	return screen.TryAndWait(s.env, "Saving", func() (none struct{}, err error) { return none, s.env.App.ApplyEdit(edit) }, func(struct{}) tea.Cmd {
		file := s.env.App.ShortPath(edit.File)
		return tea.Batch(s.env.Back(), s.env.Notify("Added the check to "+file+". It counts from the next run of that file."))
	})
}

func (s *Screen) Hints() []keys.Binding {
	hints := []keys.Binding{keys.Back.As("cancel"), keys.Open, keys.OtherFile.As("other file"), keys.Category, keys.Focus}
	if s.editErr == nil {
		return slices.Insert(hints, 0, keys.Yes.As("add it"))
	}
	return hints
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.TryingCheck, preview.Keys} }
