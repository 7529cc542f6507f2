package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/tui/internal/screen"
)

// open adds a lane that replays the first turns of a course, and then waits at the one that follows.
// A stateless target keeps the earlier turns that it is given.
func (s *Screen) open(b *branch, target string, course []app.Move, replayed int, earlier ...eval.Turn) tea.Cmd {
	script := s.script
	if s.chatting() {
		script = app.ChatScript(s.engine.Suite(), target)
	}
	stepper, err := s.engine.Step(script, target, eval.RecorderFunc(s.record))
	if err != nil {
		return s.env.Fail(err)
	}
	stepper.Fork(earlier[:min(replayed, len(earlier))])
	if b.retried != nil {
		stepper.Retrying()
	}
	l := &lane{title: target, branch: b, stepper: stepper, conversation: stepper.Conversation(), todo: slices.Clone(course[:replayed])}
	if b.name != "" {
		l.title += " · " + b.name
	}
	if replayed < len(course) {
		l.next = &course[replayed]
	}
	l.ctx, l.close = context.WithCancel(s.env.Ctx)
	s.lanes = append(s.lanes, l)
	if len(l.todo) == 0 && l.next == nil && !s.chatting() {
		return s.work(l, nil)
	}
	return s.proceed(l)
}

// record wakes the screen, which reads the newest snapshots itself. It never holds up the engine.
func (s *Screen) record(eval.Conversation) error {
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return nil
}

func (s *Screen) awaitChange() tea.Cmd {
	return screen.Await(s.env.Ctx, s.changed, func(struct{}, bool) tea.Cmd {
		s.refresh()
		return s.awaitChange()
	})
}

// proceed sends what a lane still has to replay, or else lets its branch go on.
func (s *Screen) proceed(l *lane) tea.Cmd {
	if l.busy {
		return nil
	}
	if len(l.todo) == 0 {
		return s.advance(l.branch)
	}
	m := l.todo[0]
	l.todo, l.sent = l.todo[1:], append(l.sent, m)
	return s.work(l, &m)
}

// work sends a move, if there is one. Then it finds the next, unless that is known.
func (s *Screen) work(l *lane, m *app.Move) tea.Cmd {
	idle := make(chan struct{})
	l.busy, l.idle = true, idle
	ctx, stepper, lookAhead := l.ctx, l.stepper, len(l.todo) == 0 && l.next == nil && !s.chatting()
	return screen.Slow(screen.Do(func() (*eval.Interaction, error) {
		defer close(idle)
		if err := send(ctx, stepper, m); err != nil || !lookAhead {
			return nil, err
		}
		if turn, more, err := stepper.Next(ctx); more || err != nil {
			return &turn, err
		}
		return nil, stepper.Finish(ctx)
	}, func(next *eval.Interaction, err error) tea.Cmd { return s.worked(l, next, err) }))
}

func send(ctx context.Context, stepper *engine.Stepper, m *app.Move) error {
	switch {
	case m == nil:
		return nil
	case m.Extra:
		return stepper.Insert(ctx, m.Turn)
	}
	return stepper.Send(ctx, m.Turn)
}

func (s *Screen) worked(l *lane, next *eval.Interaction, err error) tea.Cmd {
	s.refresh()
	l.busy = false
	switch {
	case l.ctx.Err() != nil:
		return nil
	case err != nil:
		l.todo, l.next, l.stopped, l.branch.wanted = nil, nil, true, 0
		if errors.Is(err, engine.ErrEnded) {
			l.sent = l.sent[:len(l.sent)-1]
		}
		return s.env.Fail(fmt.Errorf("%s: %w", l.title, err))
	case l.cutOff():
		l.todo, l.next = nil, nil
	case next != nil && len(l.todo) == 0: // what was typed meanwhile may change it
		l.next = new(l.upcoming(&s.script, *next))
	}
	if l.branch.retried != nil {
		s.view.GoTo(*l.branch.retried)
	} else if len(l.todo) == 0 && l.next != nil && len(l.branch.moved) == 0 && l.branch == s.current() {
		s.view.GoTo(len(l.sent) + 1) // a replay ends at the turn that it led up to
	}
	defer s.refresh()
	return s.proceed(l)
}

// advance starts a branch's next turn, once all its lanes have finished the last.
func (s *Screen) advance(b *branch) tea.Cmd {
	if s.busy(b) {
		return nil
	}
	lanes := s.lanesOf(b)
	if at := slices.IndexFunc(lanes, func(l *lane) bool { return l.faulty() && slices.Contains(b.moved, l) }); at >= 0 && b.untilFailure {
		b.wanted, s.view.Column = 0, slices.Index(s.lanes, lanes[at])
	}
	b.moved = nil
	if b.wanted == 0 || !slices.ContainsFunc(lanes, func(l *lane) bool { return l.next != nil }) {
		b.wanted, b.untilFailure = 0, false
		return nil
	}
	b.wanted--
	return s.play(b, func(l *lane) *app.Move {
		next := l.next
		l.next = nil
		return next
	})
}

// play sends each lane of a branch the move that pick gives it, if any.
func (s *Screen) play(b *branch, pick func(*lane) *app.Move) tea.Cmd {
	cmds := []tea.Cmd{s.checkFiles()}
	b.retried = nil
	for _, l := range s.lanesOf(b) {
		if m := pick(l); m != nil {
			l.todo, b.moved = append(l.todo, *m), append(b.moved, l)
			cmds = append(cmds, s.proceed(l))
			s.view.Follow(len(l.sent))
		}
	}
	s.refresh()
	return tea.Batch(cmds...)
}

func (s *Screen) lanesOf(b *branch) []*lane {
	return slices.DeleteFunc(slices.Clone(s.lanes), func(l *lane) bool { return l.branch != b || b == nil })
}

func (s *Screen) busy(b *branch) bool {
	return slices.ContainsFunc(s.lanesOf(b), func(l *lane) bool { return l.busy })
}

// live is the lane that keys move: the selected one or, where that has ended, the next in play.
func (s *Screen) live() *lane {
	from := min(s.view.Column, len(s.lanes))
	lanes := slices.Concat(s.lanes[from:], s.lanes[:from])
	return lanes[max(slices.IndexFunc(lanes, inPlay), 0)]
}

func inPlay(l *lane) bool { return l.stepper != nil }

// release ends a lane's conversation with its target, and says if that fails.
func (s *Screen) release(l *lane) tea.Cmd {
	stepper, idle := l.stepper, l.idle
	l.close()
	if stepper == nil {
		return nil
	}
	return screen.Slow(screen.Try(s.env, func() (none struct{}, err error) {
		if idle != nil {
			<-idle
		}
		if err := stepper.Close(s.env.Ctx); err != nil {
			return none, fmt.Errorf("%s could not be closed: %w", l.title, err)
		}
		return none, nil
	}, func(struct{}) tea.Cmd { return nil }))
}

func (s *Screen) current() *branch { return s.live().branch }
