package minimize

import (
	"cmp"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/shrink"
	"audition/internal/plain"
)

// minimizer searches among the turns before the failing one.
type minimizer struct {
	*shrink.Search
	engine *play.Engine
	script *eval.Script
	target string
	// turns ends with the failing one, and played holds them as they first went.
	turns   []eval.Interaction
	played  []eval.Turn
	failure *failure
	options Options

	// failing keeps, by candidate, a replay that gave the failure; latest is the last one played.
	failing map[string]eval.Conversation
	latest  eval.Conversation
	spent   Spent
}

func (m *minimizer) run() ([]int, error) {
	if err := m.checkEnds(); err != nil {
		return nil, err
	}
	if len(m.All) == 0 {
		return nil, nil
	}
	if m.Fails(nil) {
		if kept, settled := m.needsNoTrigger(); settled {
			return kept, m.Err
		}
	}
	kept, _ := m.Isolate(func() []int { return shrink.Reduce(m.Smallest, m.Fails) })
	// A bot that never heard a name cannot recall it, and may say so in the very words of the real
	// failure. The result is the real one if dropping one more of its turns makes the last pass.
	if _, found := m.trigger(kept); found {
		return kept, m.Err
	}
	if trigger, found := m.trigger(m.All); found {
		rest := shrink.Reduce(shrink.Without(m.All, trigger), func(rest []int) bool { return m.Passes(rest) && m.Fails(shrink.With(rest, trigger)) })
		return shrink.With(rest, trigger), m.Err
	}
	if sources := m.failure.sources(m.turns); len(sources) > 0 {
		rest := shrink.Reduce(shrink.Without(m.All, sources...), func(rest []int) bool { return m.Fails(shrink.With(rest, sources...)) })
		return shrink.With(rest, sources...), m.Err
	}
	return kept, m.Err
}

// checkEnds plays the failing turn alone, which is the cheapest replay and often the answer,
// and then the whole conversation, to learn whether it still fails and how much its reply varies.
func (m *minimizer) checkEnds() error {
	otherWords := len(m.All) > 0 && m.Budget > 1 && m.Replay(nil) == eval.Skipped
	alone, before := m.latest, m.Replays
	switch {
	case m.Reproduce():
		if otherWords && m.failure.shownBy(alone.Turns[0]) { // they differ no more than those of two whole plays
			m.NoteFailure(nil)
			m.failing[shrink.Key(nil)] = alone
		}
		return nil
	case m.Stopped() && m.Tally(nil).Failed:
		return nil
	case m.Stopped():
		return fmt.Errorf("%w before the search was stopped", shrink.ErrNotReproduced)
	}
	return cmp.Or(m.Err, fmt.Errorf("%w in %s of the whole conversation", shrink.ErrNotReproduced, plain.Count(m.Replays-before, "replay")))
}

// needsNoTrigger is for a turn that fails alone. Dropping each turn in search of one that breaks it costs the square of
// the length, so that waits for a sign that the turn can pass: after the turns that hold its answer, or after some opening.
func (m *minimizer) needsNoTrigger() (kept []int, settled bool) {
	kept = shrink.With(m.failure.sources(m.turns))
	if !m.Fails(kept) {
		return nil, m.Exhausted
	}
	for _, quarters := range []int{1, 2, 3} {
		if m.Passes(shrink.With(shrink.Without(m.All[:len(m.All)*quarters/4], kept...), kept...)) {
			return nil, false
		}
	}
	return kept, true
}

// trigger finds a turn without which the last one passes.
func (m *minimizer) trigger(among []int) (int, bool) {
	for _, turn := range slices.Backward(among) {
		if m.Passes(shrink.Without(among, turn)) {
			return turn, true
		}
	}
	return 0, false
}
