package label

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/accept"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// Screen shows a queue's items one at a time. What the judges said of one stays hidden until it is labelled or asked for.
type Screen struct {
	env   screen.Env
	queue string
	state app.Labelling
	// busy means that the store is being written. No label is taken meanwhile, as the next item has not been seen.
	busy  bool
	err   error
	draft eval.Label
	text  widget.Scroll
	// revealed shows what the judges said of this item; raw shows its reply as it was written.
	revealed, raw bool
}

// New returns the screen for a queue.
func New(env screen.Env, route routes.Queue) *Screen {
	return &Screen{env: env, queue: route.Name}
}

func (s *Screen) Init() tea.Cmd {
	return s.change(func() (app.Labelling, error) { return s.env.App.StartLabelling(s.queue) })
}

func (s *Screen) change(work func() (app.Labelling, error)) tea.Cmd {
	s.busy = true
	return screen.Do(work, func(state app.Labelling, err error) tea.Cmd {
		s.state, s.busy, s.err, s.draft = state, false, nil, eval.Label{}
		if len(state.Held) == 0 {
			s.err = err
			return nil
		}
		if undone := state.Held[0].Label; undone != nil {
			s.draft = *undone
		}
		s.revealed = false
		s.show()
		s.text.Rewind()
		if err != nil {
			return s.env.Fail(err)
		}
		return nil
	})
}

func (s *Screen) show() {
	item := &s.state.Held[0]
	s.text.Set(func(width int) []string { return s.itemLines(item, width) })
}

// Close releases the current item. While busy, screen.Do closes the new state instead.
func (s *Screen) Close() {
	if !s.busy {
		s.state.Close()
	}
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	state := s.state
	switch {
	case s.busy:
		return nil
	case keys.Undo.Is(msg) && len(state.Done) == 0:
		return s.env.Notify("There is nothing to undo.")
	case keys.Undo.Is(msg):
		return s.change(state.Undo)
	case keys.Calibrate.Is(msg):
		return screen.Try(s.env, s.items, s.calibrate)
	case keys.SaveLabelled.Is(msg):
		return accept.Labelled(s.env, s.items)
	case len(state.Held) == 0:
		return nil
	case keys.Details.Is(msg):
		s.revealed = !s.revealed
		s.show()
	case keys.Raw.Is(msg):
		s.raw = !s.raw
		s.show()
	case keys.Copy.Is(msg), keys.CopyMarkdown.Is(msg):
		return act.CopyRow(s.env, msg, &state.Held[0].Row)
	case keys.Skip.Is(msg):
		reason := s.draft.Note
		return s.change(func() (app.Labelling, error) { return state.Skip(reason) })
	}
	if score, given := scoreOf(msg); given {
		label := eval.Label{Score: score, Note: s.draft.Note, Category: s.draft.Category}
		return s.change(func() (app.Labelling, error) { return state.Complete(label) })
	}
	if remark := act.RemarkOf(msg); remark != "" {
		return screen.TryAndWait(s.env, "Reading the notes", s.env.App.Categories, func(categories []string) tea.Cmd {
			return s.env.Ask(askRemark(remark, ", to go with the label that you give next", s.draft, categories, s.keep))
		})
	}
	s.text.Update(msg)
	return nil
}

func (s *Screen) keep(draft eval.Label) tea.Cmd {
	s.draft = draft
	return nil
}

func (s *Screen) items() ([]store.Item, error) { return s.env.App.Store().Items(s.queue) }

// calibrate opens the calibration of the session that the labelled items came from, asking if there are several.
func (s *Screen) calibrate(items []store.Item) tea.Cmd {
	var options []dialog.Option
	for _, item := range items {
		if item.Ref != nil && item.Label != nil && !slices.Contains(options, dialog.Option{Label: item.Ref.Session}) {
			options = append(options, dialog.Option{Label: item.Ref.Session})
		}
	}
	open := func(i int) tea.Cmd {
		return screen.Try(s.env, func() (*store.Session, error) { return s.env.App.Store().Find(options[i].Label) },
			func(session *store.Session) tea.Cmd { return s.env.Open(routes.Calibrate{Session: session}) })
	}
	switch len(options) {
	case 0:
		return s.env.Notify("No turn of a session is labelled here yet. For items from a file, give the rows of audition queue export to audition calibrate.")
	case 1:
		return open(0)
	}
	return s.env.Ask(dialog.Pick("Calibrate the judges of which session?", options, open))
}

func (s *Screen) Hints() []keys.Binding {
	if len(s.state.Held) == 0 {
		return []keys.Binding{keys.Calibrate, keys.SaveLabelled, keys.Undo, keys.Back}
	}
	return []keys.Binding{keys.Good, keys.Bad, keys.Grade, keys.Skip, keys.Note, keys.Undo, keys.Category, keys.Calibrate, keys.SaveLabelled, keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Labelling, keys.Item} }
