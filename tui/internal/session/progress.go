package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/scoreboard"
	"audition/store"
	"audition/tui/internal/screen"
	"audition/tui/internal/session/grid"
)

const (
	frameTime = 100 * time.Millisecond
	// framesPerProbe spaces the reads that no change prompts: a killed run changes no file.
	framesPerProbe = 10
)

// progress is the session as last read.
type progress struct {
	header   eval.Header
	grid     *grid.Grid
	revision uint64
	p95      eval.Millis
	// exploration is set for a session of explore that is not running.
	exploration *app.Exploration
	// failure is why the session cannot be read.
	failure error

	changes        <-chan struct{}
	reads, timings screen.Latest
	frame          int
	ticking        bool
	// since and doneThen are where the estimate of the time left is measured from.
	since    time.Time
	doneThen int
}

type update struct {
	header   eval.Header
	outcomes []eval.Outcome
	revision uint64
	// These are read only for a session of explore, whose scripts grow.
	index       []store.ScriptEntry
	exploration *app.Exploration
}

// fetch reads the header first, so that a session is never shown as ended without all its outcomes.
func (s *Screen) fetch(since uint64, exploring bool) (u update, err error) {
	u.header, err = s.session.Header()
	if err == nil {
		u.outcomes, u.revision, err = s.session.Outcomes(since)
	}
	if err == nil && exploring {
		u.index, err = s.session.Index()
	}
	if err == nil && exploring && u.header.Status != eval.Running {
		u.exploration, err = app.ReadExploration(s.session)
	}
	return u, err
}

func (s *Screen) open() tea.Cmd {
	return screen.Do(s.load, func(loaded progress, err error) tea.Cmd {
		if err != nil {
			s.failure = err
			return nil
		}
		s.progress = loaded
		s.restartEstimate()
		s.at.Script = cmp.Or(s.firstFault(), s.at.Script)
		return tea.Batch(s.arrange(), s.awaitChange(), s.awaitEnd(), s.tick(), s.measure(), s.readMarks())
	})
}

func (s *Screen) load() (p progress, err error) {
	// Without notification, as when the system's watches are used up, the probes still follow a run.
	if w, err := s.env.Watch(s.session.Path()); err == nil {
		p.changes = w.Changes
	}
	outline, err := s.session.Outline()
	if err != nil {
		return p, err
	}
	index, err := s.session.Index()
	if err != nil {
		return p, err
	}
	first, err := s.fetch(0, outline.Exploration != nil)
	p.header, p.revision, p.grid = first.header, first.revision, grid.New(outline, index)
	p.exploration = first.exploration
	p.grid.Grow(first.index)
	p.grid.Apply(first.outcomes)
	return p, err
}

func (s *Screen) read() tea.Cmd {
	if s.grid == nil {
		return nil
	}
	return s.reads.Request(func() tea.Cmd {
		since, exploring := s.revision, s.grid.Outline.Exploration != nil
		return screen.Do(func() (update, error) { return s.fetch(since, exploring) }, func(u update, err error) tea.Cmd {
			s.failure = err
			if err != nil {
				return s.reads.Finish()
			}
			return tea.Batch(s.apply(u), s.reads.Finish())
		})
	})
}

func (s *Screen) apply(u update) tea.Cmd {
	was := s.header.Status
	s.header, s.revision = u.header, u.revision
	touched := slices.ContainsFunc(u.outcomes, func(o eval.Outcome) bool { return o.Script == s.at.Script })
	s.exploration = u.exploration
	grew := s.grid.Grow(u.index)
	s.grid.Apply(u.outcomes)
	cmds := []tea.Cmd{s.tick()}
	if grew {
		cmds = append(cmds, s.arrange())
	}
	if len(u.outcomes) > 0 {
		cmds = append(cmds, s.measure())
		if !s.searching && (s.filter.Query != "" || s.byWorst) {
			cmds = append(cmds, s.arrange())
		}
	}
	if touched {
		cmds = append(cmds, s.fetchColumns())
	}
	if was != s.header.Status {
		s.restartEstimate()
		cmds = append(cmds, s.readMarks(), s.search())
		if first := s.firstFault(); first != "" {
			s.at.Script = first
			cmds = append(cmds, s.arrange(), s.selectRow())
		}
	}
	return tea.Batch(cmds...)
}

func (s *Screen) awaitChange() tea.Cmd {
	return screen.Await(s.env.Ctx, s.changes, func(struct{}, bool) tea.Cmd { return tea.Batch(s.read(), s.awaitChange()) })
}

func (s *Screen) awaitEnd() tea.Cmd {
	run := s.run
	if run == nil {
		return nil
	}
	return screen.Await(s.env.Ctx, run.Done(), func(struct{}, bool) tea.Cmd {
		s.run = nil
		return screen.Try(s.env, s.session.Header, func(header eval.Header) tea.Cmd {
			// The session tells why it stopped, unless that could not be saved.
			if err := run.Err(); err != nil && header.StopReason == "" && !errors.Is(err, context.Canceled) {
				return tea.Batch(s.read(), s.env.Fail(err))
			}
			return s.read()
		})
	})
}

// tick animates a run in progress. A paused or ended one sets no timer.
func (s *Screen) tick() tea.Cmd {
	if s.ticking || !s.running() || (s.run != nil && s.run.Paused()) {
		return nil
	}
	s.ticking = true
	return screen.After(s.env.Ctx, frameTime, func() tea.Cmd {
		s.ticking = false
		s.frame++
		if s.frame%framesPerProbe == 0 {
			return tea.Batch(s.tick(), s.read(), s.search())
		}
		return s.tick()
	})
}

func (s *Screen) measure() tea.Cmd {
	return s.timings.Request(func() tea.Cmd {
		latencies := s.grid.Latencies()
		return screen.Try(s.env, func() (eval.Millis, error) {
			if len(latencies) == 0 {
				return 0, nil
			}
			slices.Sort(latencies)
			return scoreboard.Percentile(latencies, 0.95), nil
		}, func(p95 eval.Millis) tea.Cmd {
			s.p95 = p95
			return s.timings.Finish()
		})
	})
}

func (s *Screen) done() int { return s.header.Summary.Total - s.header.Summary.Pending }

func (s *Screen) restartEstimate() { s.since, s.doneThen = s.env.Now(), s.done() }

// timeLeft extends the pace seen on this screen; it is false until something has finished.
func (s *Screen) timeLeft() (time.Duration, bool) {
	finished := s.done() - s.doneThen
	if finished <= 0 {
		return 0, false
	}
	return s.env.Now().Sub(s.since) / time.Duration(finished) * time.Duration(s.header.Summary.Pending), true
}
