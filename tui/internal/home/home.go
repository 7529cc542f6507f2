// Package home is the list of sessions.
package home

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/internal/watch"
	"audition/store"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

const (
	// readInterval keeps a run, which writes ten times a second, from having every session read that often.
	readInterval = 200 * time.Millisecond
	// probeInterval is how often a running session is read unprompted: a killed run changes no file.
	probeInterval = 2 * time.Second
)

// Screen lists sessions, newest first.
type Screen struct {
	env screen.Env
	// listings are those of all that match the query.
	all, listings []store.Listing
	query         search.Query
	// hasSuite means that the folder has a suite to run.
	hasSuite bool
	failure  error
	loaded   bool
	list     widget.List
	// marked holds the paths of up to two sessions.
	marked []string

	reads            screen.Latest
	started, probing bool
}

// New returns the screen. It reads nothing until it is first seen.
func New(env screen.Env) *Screen { return &Screen{env: env} }

func (s *Screen) Init() tea.Cmd {
	s.started = true
	folder := func() (*watch.Watcher, error) { return s.env.Watch(s.env.App.Store().SessionsDir()) }
	return screen.Do(folder, func(w *watch.Watcher, err error) tea.Cmd {
		if err != nil {
			return tea.Batch(s.read(), s.env.Notify("New sessions will not appear by themselves: "+err.Error()))
		}
		return s.follow(w.Changes)
	})
}

func (s *Screen) follow(changes <-chan struct{}) tea.Cmd {
	return tea.Batch(s.read(), screen.After(s.env.Ctx, readInterval, func() tea.Cmd {
		return screen.Await(s.env.Ctx, changes, func(struct{}, bool) tea.Cmd { return s.follow(changes) })
	}))
}

func (s *Screen) read() tea.Cmd {
	if !s.env.OnTop() {
		return nil
	}
	return s.reads.Request(func() tea.Cmd {
		hasSuite := false
		return screen.Do(func() ([]store.Listing, error) {
			hasSuite = app.HasSuite()
			return s.env.App.Store().List()
		}, func(listings []store.Listing, err error) tea.Cmd {
			s.hasSuite = hasSuite
			s.show(listings, err)
			return tea.Batch(s.reads.Finish(), s.probe())
		})
	})
}

// show keeps the cursor and the marks on their sessions.
func (s *Screen) show(all []store.Listing, err error) {
	s.all = all
	listings := slices.DeleteFunc(slices.Clone(all), func(l store.Listing) bool {
		return !s.query.Admits(l.Name, l.ID, string(l.Status), string(verdict(l.Header)))
	})
	place := func(path string) int {
		return slices.IndexFunc(listings, func(l store.Listing) bool { return l.Path == path })
	}
	if len(s.listings) > 0 {
		if at := place(s.listings[s.list.Cursor].Path); at >= 0 {
			s.list.Cursor = at
		}
	}
	s.list.Cursor = max(min(s.list.Cursor, len(listings)-1), 0)
	s.marked = slices.DeleteFunc(s.marked, func(path string) bool {
		return !slices.ContainsFunc(all, func(l store.Listing) bool { return l.Path == path })
	})
	s.listings, s.failure, s.loaded = listings, err, true
}

func (s *Screen) arrange() tea.Cmd {
	s.show(s.all, s.failure)
	return nil
}

func (s *Screen) probe() tea.Cmd {
	if s.probing || !slices.ContainsFunc(s.listings, func(l store.Listing) bool { return l.Status == eval.Running }) {
		return nil
	}
	s.probing = true
	return screen.After(s.env.Ctx, probeInterval, func() tea.Cmd {
		s.probing = false
		return s.read()
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	_, refresh := msg.(screen.Refresh)
	switch {
	case refresh && !s.started:
		return s.Init()
	case refresh:
		return s.read()
	case keys.RunSuite.Is(msg), keys.Open.Is(msg) && s.hasSuite && len(s.all) == 0:
		return s.run()
	case keys.ReadLogs.Is(msg):
		return s.readLogs("", "")
	case keys.Chat.Is(msg):
		return s.chat()
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "names, ids and statuses", s.arrange)
	case keys.Demo.Is(msg), keys.Open.Is(msg) && s.loaded && len(s.all) == 0:
		return screen.TryAndWait(s.env, "Starting the demo", func() (*app.Run, error) { return s.env.App.Demo(s.env.Ctx) }, s.openRun)
	case keys.Init.Is(msg):
		write := func() (string, error) { return app.StarterFile, s.env.App.Init(app.StarterFile) }
		return screen.Try(s.env, write, func(path string) tea.Cmd {
			text := "Wrote " + path + ".\n\nPoint it at your bot, then press " + keys.RunSuite.Label() + ", or run: audition run"
			return tea.Batch(s.read(), s.env.Ask(dialog.Message("A starter suite", dialog.Text(text))))
		})
	case keys.Queues.Is(msg):
		return s.env.Open(routes.Queue{})
	case len(s.listings) == 0:
		return nil
	}
	if moved := s.list.Update(msg, len(s.listings)); !moved && s.list.Clicked(msg) {
		msg = tea.KeyMsg{Type: tea.KeyEnter}
	}
	return s.act(msg, s.listings[s.list.Cursor])
}

func (s *Screen) openRun(run *app.Run) tea.Cmd { return s.env.Open(routes.Session{Run: run}) }

func (s *Screen) act(msg tea.Msg, listing store.Listing) tea.Cmd {
	var then func(*store.Session) tea.Cmd
	switch {
	case keys.MarkSession.Is(msg):
		s.toggleMark(listing.Path)
		return nil
	case keys.CompareMarked.Is(msg):
		return s.compare(listing)
	case keys.Open.Is(msg):
		then = func(x *store.Session) tea.Cmd { return s.env.Open(routes.Session{Session: x}) }
	case keys.Triage.Is(msg):
		then = func(x *store.Session) tea.Cmd { return s.env.Open(routes.Triage{Session: x}) }
	case keys.Scoreboard.Is(msg):
		then = func(x *store.Session) tea.Cmd { return s.env.Open(routes.Scoreboard{Session: x}) }
	case keys.History.Is(msg):
		return s.env.Open(routes.History{Name: listing.Name})
	case keys.Resume.Is(msg):
		then = func(x *store.Session) tea.Cmd { return dialog.Resume(s.env, x, listing.Header, s.openRun) }
	case keys.Delete.Is(msg):
		return s.confirmDelete(listing)
	default:
		return nil
	}
	return s.find(listing.Path, then)
}

func (s *Screen) find(path string, then func(*store.Session) tea.Cmd) tea.Cmd {
	return screen.Try(s.env, func() (*store.Session, error) { return s.env.App.Store().Find(path) }, then)
}

func (s *Screen) toggleMark(path string) {
	if at := slices.Index(s.marked, path); at >= 0 {
		s.marked = slices.Delete(s.marked, at, at+1)
		return
	}
	s.marked = append(s.marked[max(len(s.marked)-1, 0):], path)
}

// compare holds the older of two sessions against the newer.
func (s *Screen) compare(selected store.Listing) tea.Cmd {
	var pair []store.Listing
	for _, l := range s.all {
		if slices.Contains(s.marked, l.Path) || (len(s.marked) == 1 && l.Path == selected.Path) {
			pair = append(pair, l)
		}
	}
	if len(s.marked) == 0 {
		pair = s.series(&selected, 2)
	}
	if len(pair) < 2 {
		return s.env.Notify("Mark two sessions with " + keys.MarkSession.Label() + " to compare them.")
	}
	return s.find(pair[1].Path, func(older *store.Session) tea.Cmd {
		return s.find(pair[0].Path, func(newer *store.Session) tea.Cmd { return s.env.Open(routes.Compare{A: older, B: newer}) })
	})
}

// series returns a session and the earlier ones of its name, newest first. Of those it leaves
// out reruns, and runs of another part of the suite, whose pass rates are not comparable.
func (s *Screen) series(first *store.Listing, most int) []store.Listing {
	if first.Err != nil {
		return nil
	}
	series := []store.Listing{*first}
	// The query hides rows, but must not change which session came before another.
	from := slices.IndexFunc(s.all, func(l store.Listing) bool { return l.Path == first.Path })
	for i := from + 1; i < len(s.all) && len(series) < most; i++ {
		l := &s.all[i]
		if l.Err == nil && l.Name == first.Name && l.IsRun() && !l.IsPartialRerun() && (len(l.Filter) == 0 || slices.Equal(l.Filter, first.Filter)) {
			series = append(series, *l)
		}
	}
	return series
}

// trendOf is the series of runs that played what a session did, or for a partial rerun the whole suite.
func (s *Screen) trendOf(from, most int) []store.Listing {
	var filter []string
	if !s.listings[from].IsPartialRerun() {
		filter = s.listings[from].Filter
	}
	return slices.DeleteFunc(s.series(&s.listings[from], most), func(l store.Listing) bool { return l.IsPartialRerun() || !slices.Equal(l.Filter, filter) })
}

func (s *Screen) confirmDelete(listing store.Listing) tea.Cmd {
	text := fmt.Sprintf("%s (%s) and its transcripts will be gone for good.", cmp.Or(listing.Name, "An unreadable session"), listing.ID)
	return s.env.Ask(dialog.Confirm("Delete this session?", dialog.Text(text), func() tea.Cmd {
		return screen.Try(s.env, func() ([]string, error) { return s.env.App.Delete([]string{listing.Path}) }, func([]string) tea.Cmd {
			return tea.Batch(s.read(), s.env.Notify("Deleted "+listing.ID+"."))
		})
	}))
}

// Escape clears the marks and the filter.
func (s *Screen) Escape() (tea.Cmd, bool) {
	s.marked = nil
	if s.query.Clear() {
		return s.arrange(), true
	}
	return nil, true
}

func (s *Screen) Hints() []keys.Binding {
	hints := []keys.Binding{keys.Chat}
	if s.hasSuite || len(s.listings) > 0 {
		hints = []keys.Binding{keys.RunSuite, keys.Chat}
	}
	if s.query.Active() {
		hints = []keys.Binding{keys.Back.As("clear filter")}
	}
	if len(s.listings) == 0 {
		return append(hints, keys.ReadLogs, keys.Demo, keys.Init, keys.Queues)
	}
	hints = slices.Insert(hints, 0, keys.Open)
	if s.listings[s.list.Cursor].Status == eval.Interrupted {
		hints = append(hints, keys.Resume)
	}
	return append(hints, keys.MarkSession, keys.CompareMarked, keys.Triage, keys.Delete, keys.ReadLogs, keys.Queues, keys.Scoreboard, keys.Demo)
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Home} }
