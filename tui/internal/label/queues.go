package label

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

// Queues is the screen on which a queue is chosen.
type Queues struct {
	env screen.Env
	// queues are those of all that the query keeps.
	all, queues []app.QueueSummary
	query       search.Query
	loaded      bool
	err         error
	list        widget.List
}

// NewQueues returns the list of queues.
func NewQueues(env screen.Env, _ routes.Queue) *Queues { return &Queues{env: env} }

func (s *Queues) Init() tea.Cmd {
	return screen.Do(s.env.App.Queues, func(queues []app.QueueSummary, err error) tea.Cmd {
		s.all, s.err, s.loaded = queues, err, true
		return s.arrange()
	})
}

func (s *Queues) arrange() tea.Cmd {
	s.queues = slices.DeleteFunc(slices.Clone(s.all), func(q app.QueueSummary) bool { return !s.query.Admits(q.Name, q.Description) })
	return nil
}

// Escape clears the filter before it leaves the screen.
func (s *Queues) Escape() (tea.Cmd, bool) {
	was := s.query.Clear()
	return s.arrange(), was
}

func (s *Queues) Update(msg tea.Msg) tea.Cmd {
	s.list.Update(msg, len(s.queues))
	switch {
	case msg == screen.Refresh{}:
		return s.Init()
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "names and descriptions", s.arrange)
	case keys.Open.Is(msg) && len(s.queues) > 0 && s.err == nil:
		return s.env.Open(routes.Queue{Name: s.queues[s.list.Cursor].Name})
	}
	return nil
}

func (s *Queues) View(area widget.Rect) []string {
	l := s.env.Look
	_, rest := area.CutTop(1)
	pane := widget.Pane{Title: s.query.Title("Queues"), Focused: true, Scroller: &s.list}
	return append([]string{" " + l.Badge(" Label ")}, pane.Draw(l, rest, func(inner widget.Rect) []string {
		switch {
		case s.err != nil:
			return widget.Centre(inner, widget.Wrap(s.err.Error(), inner.W-2, l.Errored)...)
		case !s.loaded:
			return widget.Centre(inner, l.Muted("Loading…"))
		case len(s.queues) == 0 && s.query.Active():
			return s.query.Nothing(l, inner)
		case len(s.queues) == 0:
			return widget.Centre(inner, "There is no review queue yet.", "",
				l.Muted("Open a session and press "+keys.Review.Label()+" to queue its doubtful turns,"), l.Muted("or use audition queue create."))
		}
		return s.list.Draw(l, inner, len(s.queues), func(i, width int) string {
			q := s.queues[i]
			return widget.Spread(l.Bold(plain.Line(q.Name))+"  "+l.Muted(plain.Line(q.Description)), progress(s.env, q.QueueStats), width)
		})
	})...)
}

func progress(env screen.Env, stats store.QueueStats) string {
	done := stats.Completed + stats.Skipped
	bar := widget.Bar(env.Look, env.Look.Accent, float64(done)/float64(max(stats.Total, 1)), 12)
	return fmt.Sprintf("%d of %d done %s", done, stats.Total, bar)
}

func (s *Queues) Hints() []keys.Binding {
	return []keys.Binding{keys.Open.As("label"), keys.SearchList, keys.Back}
}

func (s *Queues) Help() []keys.Group { return []keys.Group{keys.Labelling, keys.Listing} }
