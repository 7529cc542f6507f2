// Package minimize is the screen that shrinks a failed conversation to the fewest turns that still fail.
package minimize

import (
	"context"
	"errors"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/accept"
	"audition/tui/internal/act"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

// replay is one try of the search.
type replay struct {
	kept       []int
	reproduced bool
}

func (r replay) outcome() string {
	if r.reproduced {
		return "the same"
	}
	return "differs"
}

// Screen shows the search as it goes, then its result.
type Screen struct {
	env    screen.Env
	route  routes.Minimize
	failed eval.Conversation
	// result and err are both nil until the search has ended.
	result *engine.Minimized
	err    error

	turns   widget.Scroll
	log     widget.List
	replays []replay
	// listed holds the places of the replays that the query keeps, and inLog means that keys move among them.
	listed []int
	query  search.Query
	inLog  bool
	spent  engine.Spent
	// stop ends the search that is under way.
	stop context.CancelFunc

	// arrived is filled by the search, which must never wait for the screen.
	mu       sync.Mutex
	arrived  []replay
	spending engine.Spent
	changed  chan struct{}
}

// Open goes to the screen once it has an engine, which may need the user's trust.
func Open(env screen.Env, route routes.Minimize) tea.Cmd {
	return act.WithEngine(env, route.Session, func(e *engine.Engine) routes.Route {
		route.Engine = e
		return route
	})
}

// New returns the screen for a route that has an engine, which it closes.
func New(env screen.Env, route routes.Minimize) *Screen {
	return &Screen{env: env, route: route, changed: make(chan struct{}, 1)}
}

func (s *Screen) Init() tea.Cmd {
	route := s.route
	return screen.Do(func() (app.Failure, error) { return app.FailureToMinimize(route.Session, route.Key) }, func(found app.Failure, err error) tea.Cmd {
		if s.err = err; err != nil {
			return nil
		}
		s.failed = found.Conversation
		s.route.Options.Flaky = s.route.Options.Flaky || found.Flaky
		return tea.Batch(s.awaitReplays(), s.search())
	})
}

func (s *Screen) search() tea.Cmd {
	s.result, s.err, s.replays, s.listed = nil, nil, nil, nil
	s.turns.Set(s.turnLines)
	e, failed, options := s.route.Engine, s.failed, s.route.Options
	stopped, stop := context.WithCancel(s.env.Ctx)
	s.stop, s.spent, s.spending = stop, engine.Spent{}, engine.Spent{}
	options.OnReplay, options.OnSpend, options.Stop = s.note, s.noteSpent, stopped.Done()
	return screen.Slow(screen.Do(func() (engine.Minimized, error) { return e.Minimize(s.env.Ctx, failed, options) },
		func(result engine.Minimized, err error) tea.Cmd {
			stop()
			s.err = err
			s.stop = nil
			if err == nil {
				s.result = &result
			}
			s.collect()
			return nil
		}))
}

func (s *Screen) note(kept []int, reproduced bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrived = append(s.arrived, replay{kept, reproduced})
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Screen) noteSpent(spent engine.Spent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spending = spent
}

func (s *Screen) awaitReplays() tea.Cmd {
	return screen.Await(s.env.Ctx, s.changed, func(struct{}, bool) tea.Cmd {
		s.collect()
		return s.awaitReplays()
	})
}

func (s *Screen) collect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replays, s.arrived = append(s.replays, s.arrived...), nil
	s.spent = s.spending
	s.turns.Set(s.turnLines)
	s.arrange()
}

// arrange lists the replays, and follows the latest unless the user is among them.
func (s *Screen) arrange() tea.Cmd {
	s.listed = nil
	for i, r := range s.replays {
		if s.query.Admits(r.outcome()) {
			s.listed = append(s.listed, i)
		}
	}
	if !s.inLog {
		s.log.Cursor = len(s.listed) - 1
	}
	return nil
}

// Escape goes back to the turns, then clears the filter, before it leaves the screen.
func (s *Screen) Escape() (tea.Cmd, bool) {
	used := s.inLog || s.query.Clear()
	s.inLog = false
	return s.arrange(), used
}

// Close releases the engine.
func (s *Screen) Close() { s.env.App.CloseEngineLater(s.route.Engine) }

func (s *Screen) canRetry() bool { return s.result != nil || errors.Is(s.err, engine.ErrNotReproduced) }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "how each replay came out: same, or differs", s.arrange)
	case keys.Focus.Is(msg):
		s.inLog = !s.inLog
	case keys.Stop.Is(msg) && s.stop != nil:
		s.stop()
	case keys.Copy.Is(msg), keys.CopyMarkdown.Is(msg):
		if s.result != nil {
			return act.Copy(s.env, msg, &s.result.Conversation, eval.WholeConversation)
		}
		return act.Copy(s.env, msg, &s.failed, s.failingTurn())
	case keys.MinimizeAgain.Is(msg) && s.canRetry():
		return s.search()
	case keys.SaveMinimal.Is(msg) && s.result != nil:
		return accept.Save(s.env, s.result.Script.Source, s.result.Script)
	case keys.StepMinimal.Is(msg) && s.result != nil:
		return s.env.Open(routes.Step{From: routes.Selection{Session: s.route.Session}, Turns: &s.result.Script, Targets: []string{s.failed.Target}})
	}
	_, mouse := msg.(tea.MouseMsg)
	if mouse || !s.inLog {
		s.turns.Update(msg)
	}
	if mouse || s.inLog {
		s.log.Update(msg, len(s.listed))
	}
	return nil
}

func (s *Screen) Hints() []keys.Binding {
	switch {
	case s.result != nil:
		return []keys.Binding{keys.SaveMinimal.As("save as a script"), keys.StepMinimal, keys.MinimizeAgain, keys.Back}
	case s.canRetry():
		return []keys.Binding{keys.MinimizeAgain, keys.Back}
	case s.err == nil:
		return []keys.Binding{keys.Stop.As("stop with the best so far"), keys.Back.As("cancel")}
	}
	return []keys.Binding{keys.Back}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Minimizing, keys.Listing} }
