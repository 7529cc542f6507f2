package minimize

import (
	"context"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/shrink"
)

// turnSearch is for a turn that failed. It searches among the turns before it, and only that turn is scored.
type turnSearch struct {
	*minimizer
	// played holds the turns as they first went.
	played  []eval.Turn
	failure *turnFailure
}

func (m *turnSearch) check() string {
	return m.failure.scores[placeOfFailure(m.failure.scores, m.options.Check)].Name
}

func (m *turnSearch) numbers(kept []int) []int { return append(turnNumbers(kept), len(m.turns)) }

func (m *turnSearch) lastTurn() eval.Interaction {
	last := m.turns[len(m.turns)-1]
	last.Checks = slices.Concat(m.script.Checks, last.Checks)
	return last
}

func (m *turnSearch) scriptOf(kept []int) eval.Script {
	script, last := m.bareScript(kept), m.lastTurn()
	last.Type = ""
	script.Interactions = append(script.Interactions, last)
	return script
}

func (m *turnSearch) converse(ctx context.Context, stepper *play.Stepper, kept []int) error {
	stepper.Fork(turnsAt(m.played, kept))
	if err := stepper.Replay(ctx, m.bareScript(kept).Interactions); err != nil {
		return err
	}
	return stepper.Send(ctx, m.lastTurn())
}

func (m *turnSearch) weigh(replay *eval.Conversation, kept []int) (status eval.Status, reason string) {
	last := replay.Turns[len(replay.Turns)-1]
	if m.failure.sameScores(last) && len(kept) == len(m.All) && !m.Tally(kept).Failed {
		m.failure.learn(last)
	}
	switch {
	case slices.ContainsFunc(replay.Turns, func(t eval.Turn) bool { return t.Status == eval.Errored }):
		return eval.Errored, firstError(replay)
	case m.failure.shownBy(last):
		return eval.Failed, ""
	case last.Status == eval.Passed:
		return eval.Passed, ""
	}
	return eval.Skipped, ""
}

func (m *turnSearch) run() ([]int, error) {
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
	kept, _ := m.Isolate(func() []int { return m.Reduce(m.Smallest, m.Fails) })
	// A bot that never heard a name cannot recall it, and may say so in the very words of the real
	// failure. The result is the real one if dropping one more of its turns makes the last pass.
	if _, found := findTrigger(kept, m.Passes); found {
		return kept, m.Err
	}
	if trigger, found := findTrigger(m.All, m.Passes); found {
		return m.aroundTrigger(trigger, m.Passes, m.Fails), m.Err
	}
	if sources := m.failure.sources(m.turns); len(sources) > 0 {
		rest := m.Reduce(shrink.Without(m.All, sources...), func(rest []int) bool { return m.Fails(shrink.With(rest, sources...)) })
		return shrink.With(rest, sources...), m.Err
	}
	return kept, m.Err
}

// checkEnds plays the failing turn alone, which is the cheapest replay and often the answer,
// and then the whole conversation, to learn whether it still fails and how much its reply varies.
func (m *turnSearch) checkEnds() error {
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
	}
	return m.notReproduced(m.Replays - before)
}

// needsNoTrigger is for a turn that fails alone. Dropping each turn in search of one that breaks it costs the square of
// the length, so that waits for a sign that the turn can pass: after the turns that hold its answer, or after some opening.
func (m *turnSearch) needsNoTrigger() (kept []int, settled bool) {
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
