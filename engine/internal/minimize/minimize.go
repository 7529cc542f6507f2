// Package minimize cuts a failed conversation down to the turns that cause its failure.
package minimize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/shrink"
)

// Options adjust a search.
type Options struct {
	// Budget bounds the replays; 0 means 100.
	Budget int
	// Repeats is how often a candidate is played before it counts as not failing.
	// 0 means once, or 4 times if the failure turns out to be flaky.
	Repeats int
	// Flaky says that the failure is already known to come and go.
	Flaky bool
	// Loose accepts any reply that fails the same checks in the same way, for a bot whose words depend on the turn's number.
	Loose bool
	// OnReplay is told of each replay, with the numbers of its turns.
	OnReplay func(kept []int, reproduced bool)
	// OnSpend is told after each replay what the search has cost so far.
	OnSpend func(Spent)
	// Stop, once closed, ends the search with the shortest conversation so far.
	Stop <-chan struct{}
}

// Spent is what replays have cost.
type Spent struct {
	// Calls counts the turns that were sent to the target.
	Calls int `json:"calls"`
	// Usage is that of the target's models and of the judges.
	Usage eval.Usage `json:"usage,omitzero"`
}

// Result is the shortest conversation found that fails like the original.
type Result struct {
	// KeptTurns count from 1, and end with the failing turn.
	KeptTurns []int `json:"kept_turns"`
	Replays   int   `json:"replays"`
	// Turns is the length of the original conversation.
	Turns int `json:"turns"`
	// Check names the first score that fails.
	Check string `json:"check"`
	// Minimal is false if the budget ran out first, or the search was Stopped.
	Minimal bool `json:"minimal"`
	Stopped bool `json:"stopped,omitempty"`
	Spent
	// Script holds the kept turns. Only the last keeps its references, as the others' may rest on dropped turns.
	Script eval.Script `json:"-"`
	// Conversation is a replay of the kept turns that failed.
	Conversation eval.Conversation `json:"-"`
}

// Run finds the fewest turns that still give a conversation's first failure, by delta debugging against the live target.
func Run(ctx context.Context, e *play.Engine, failed eval.Conversation, options Options) (Result, error) {
	script := e.Suite().Script(failed.Script)
	if script == nil {
		return Result{}, fmt.Errorf("the suite has no script %q", failed.Script)
	}
	last := slices.IndexFunc(failed.Turns, func(t eval.Turn) bool { return t.Status == eval.Failed })
	if last < 0 {
		return Result{}, fmt.Errorf("no single turn of %q failed against %s, so there is nothing to shrink towards", failed.Script, failed.Target)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-options.Stop:
			cancel()
		case <-ctx.Done():
		}
	}()
	m := &minimizer{
		Search: shrink.New(last, options.Budget, options.Repeats, options.Flaky),
		engine: e, script: script, target: failed.Target, played: failed.Turns, options: options,
		failure: newFailure(failed.Turns[last], options.Loose), failing: map[string]eval.Conversation{},
	}
	m.Stop, m.Outage = options.Stop, shrink.ErrNotReproduced
	m.Play = func(kept []int) (eval.Status, string, error) { return m.playTurns(ctx, kept) }
	for i := range last + 1 {
		m.turns = append(m.turns, e.Asked(script, &failed, i))
	}
	kept, err := m.run()
	if err != nil {
		return Result{Replays: m.Replays, Spent: m.spent}, err
	}
	return Result{
		KeptTurns: m.numbers(kept), Replays: m.Replays, Turns: len(failed.Turns),
		Check: m.failure.scores[0].Name, Minimal: !m.Exhausted, Stopped: m.Exhausted && m.Stopped(), Spent: m.spent, Script: m.scriptOf(kept),
		Conversation: m.failing[shrink.Key(kept)],
	}, nil
}

// playTurns plays a candidate in a fresh conversation, and holds its last turn, which alone is scored, against the failure.
func (m *minimizer) playTurns(ctx context.Context, kept []int) (status eval.Status, reason string, err error) {
	if m.latest, err = m.converse(ctx, kept); m.Stopped() {
		return eval.Pending, "", nil
	} else if err != nil {
		return eval.Errored, "", err
	}
	turns := m.latest.Turns
	last := turns[len(turns)-1]
	if m.failure.sameScores(last) && len(kept) == len(m.All) && !m.Tally(kept).Failed {
		m.failure.learn(last)
	}
	switch at := slices.IndexFunc(turns, func(t eval.Turn) bool { return t.Status == eval.Errored }); {
	case at >= 0:
		status, reason = eval.Errored, firstError(turns[at])
	case m.failure.shownBy(last):
		status, m.failing[shrink.Key(kept)] = eval.Failed, m.latest
	case last.Status == eval.Passed:
		status = eval.Passed
	default:
		status = eval.Skipped
	}
	if m.options.OnReplay != nil {
		m.options.OnReplay(m.numbers(kept), status == eval.Failed)
	}
	return status, reason, nil
}

func firstError(turn eval.Turn) string {
	for _, score := range turn.Scores {
		if score.Status == eval.Errored {
			return score.Reason
		}
	}
	return ""
}

func (m *minimizer) converse(ctx context.Context, kept []int) (eval.Conversation, error) {
	script := m.scriptOf(kept)
	script.Checks = m.script.Checks
	stepper, err := m.engine.Step(script, m.target, eval.RecorderFunc(func(eval.Conversation) error { return nil }))
	if err != nil {
		return eval.Conversation{}, err
	}
	earlier := make([]eval.Turn, len(kept))
	for i, index := range kept {
		earlier[i] = m.played[index]
	}
	stepper.Fork(earlier)
	if err = stepper.Replay(ctx, script.Interactions[:len(kept)]); err == nil {
		err = stepper.Send(ctx, m.turns[len(m.turns)-1])
	}
	if errors.Is(err, play.ErrEnded) { // the conversation says why
		err = nil
	}
	played := stepper.Conversation()
	m.spend(played.Turns[min(stepper.Reused(), len(played.Turns)):])
	if closing := stepper.Close(ctx); closing != nil && ctx.Err() == nil {
		err = fmt.Errorf("a replay could not be closed, and what it left may mislead the next: %w", closing)
	}
	return played, err
}

// spend counts what the turns that were really sent have cost.
func (m *minimizer) spend(turns []eval.Turn) {
	for _, turn := range turns {
		if turn.Status == eval.Skipped && !turn.Answered {
			continue
		}
		m.spent.Calls++
		m.spent.Usage = m.spent.Usage.Plus(turn.Usage)
		for _, score := range turn.Scores {
			m.spent.Usage = m.spent.Usage.Plus(score.Usage)
		}
	}
	if m.options.OnSpend != nil {
		m.options.OnSpend(m.spent)
	}
}

func (m *minimizer) numbers(kept []int) []int {
	numbers := make([]int, 0, len(kept)+1)
	for _, index := range kept {
		numbers = append(numbers, index+1)
	}
	return append(numbers, len(m.turns))
}

func (m *minimizer) scriptOf(kept []int) eval.Script {
	script := *m.script
	script.ID += "-minimized"
	script.Simulate, script.Checks, script.ConversationChecks, script.Interactions = nil, nil, nil, nil
	for _, index := range kept {
		turn := m.turns[index]
		turn.Type, turn.ReferenceReply, turn.ReferenceMetadata, turn.ReferenceContexts, turn.Checks = "", nil, nil, nil, nil
		turn.ReferenceToolCalls, turn.ReferenceState = nil, nil
		script.Interactions = append(script.Interactions, turn)
	}
	last := m.turns[len(m.turns)-1]
	last.Type, last.Checks = "", slices.Concat(m.script.Checks, last.Checks)
	script.Interactions = append(script.Interactions, last)
	return script
}
