// Package modes is the screen that lists a session's notes by category: its failure modes.
package modes

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/preview"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// Screen lists the categories, the notes of one, and the transcript of one of those.
type Screen struct {
	env        screen.Env
	stored     *store.Session
	categories []report.Category
	loaded     bool
	err        error
	// wanted names the category to select once the notes have been read again.
	wanted *string

	modes, notes widget.List
	inNotes      bool
	preview      preview.Pane
}

// New returns the screen for a session.
func New(env screen.Env, route routes.Modes) *Screen { return &Screen{env: env, stored: route.Session} }

func (s *Screen) Init() tea.Cmd {
	if len(s.categories) > 0 && s.wanted == nil {
		s.wanted = new(s.category().Name)
	}
	return screen.Wait(s.env, "Reading the notes", func() (report.Notes, error) {
		labels, err := s.env.App.LabelList(s.stored)
		saysOnlyGood := func(label eval.Label) bool { return label.Good() && label.Remarks() == "" }
		return report.NotesOf(slices.DeleteFunc(labels, saysOnlyGood)), err
	}, func(notes report.Notes, err error) tea.Cmd {
		s.categories, s.loaded, s.err = notes.Categories, true, err
		if s.wanted != nil {
			s.modes.Cursor = max(slices.IndexFunc(s.categories, func(c report.Category) bool { return strings.EqualFold(c.Name, *s.wanted) }), 0)
			s.wanted = nil
		}
		return s.show()
	})
}

func (s *Screen) category() *report.Category { return &s.categories[s.modes.Cursor] }

func (s *Screen) show() tea.Cmd {
	if len(s.categories) == 0 {
		return nil
	}
	s.notes.Cursor = min(s.notes.Cursor, len(s.category().Notes)-1)
	note := s.category().Notes[s.notes.Cursor]
	return s.preview.Show(s.env, s.stored, note.Key, note.Turn, nil)
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case msg == screen.Refresh{}:
		return s.Init()
	case len(s.categories) == 0, s.preview.Holds(msg), s.preview.Update(msg):
	case keys.Open.Is(msg) && s.inNotes:
		return s.preview.Open(s.env)
	case keys.Open.Is(msg), keys.Right.Is(msg):
		s.inNotes = true
	case keys.Left.Is(msg):
		s.inNotes = false
	case keys.Focus.Is(msg):
		s.inNotes = !s.inNotes
	case keys.Label.Is(msg), act.RemarkOf(msg) != "":
		return s.env.Open(routes.LabelTurn{Selection: s.preview.At, Remark: act.RemarkOf(msg)})
	case keys.AddCheck.Is(msg):
		return s.env.Open(routes.AddCheck{Selection: s.preview.At, Mode: s.category().Name})
	case (keys.Rename.Is(msg) || keys.Calibrate.Is(msg)) && s.category().Name == "":
		return s.env.Notify("These notes are no mode yet. Give each a category with " + keys.Category.Label() + ".")
	case keys.Rename.Is(msg):
		return s.rename()
	case keys.Calibrate.Is(msg):
		return s.env.Open(routes.Calibrate{Session: s.stored, Mode: s.category().Name})
	default:
		return s.move(msg)
	}
	return nil
}

func (s *Screen) move(msg tea.Msg) tea.Cmd {
	_, mouse := msg.(tea.MouseMsg)
	switch {
	case (mouse || !s.inNotes) && s.modes.Update(msg, len(s.categories)):
		s.notes.Cursor = 0
		return s.show()
	case (mouse || s.inNotes) && s.notes.Update(msg, len(s.category().Notes)):
		return s.show()
	}
	return nil
}

func (s *Screen) rename() tea.Cmd {
	from := s.category().Name
	var others []string
	for _, category := range s.categories {
		if category.Name != from && category.Name != "" {
			others = append(others, category.Name)
		}
	}
	return s.env.Ask(dialog.Remark("Rename "+from+", or merge it into another", "", others, func(to string) tea.Cmd {
		to = strings.TrimSpace(to)
		rename := func() tea.Cmd {
			s.wanted = &to
			return act.Write(s.env, func() error { return s.env.App.RenameCategory(s.stored, from, to) }, "")
		}
		if !slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(other, to) }) {
			return rename()
		}
		return s.env.Ask(dialog.Confirm("Merge them?", dialog.Text("Every note of "+from+" moves to "+to+". To part them again, you would move each note back."), rename))
	}))
}

// Escape goes back to the categories before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	inner := s.inNotes
	s.inNotes = false
	return nil, inner
}

func (s *Screen) Hints() []keys.Binding {
	switch {
	case len(s.categories) == 0:
		return []keys.Binding{keys.Back}
	case s.inNotes:
		return []keys.Binding{keys.Open, keys.Category, keys.Note, keys.AddCheck, keys.Label, keys.Back}
	}
	return []keys.Binding{keys.AddCheck, keys.Rename.As("rename or merge"), keys.Open.As("notes"), keys.Calibrate, keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.FailureModes, preview.Keys} }
