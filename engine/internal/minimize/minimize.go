// Package minimize cuts a failed conversation down to the turns that cause its failure.
package minimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/proof"
	"audition/engine/internal/shrink"
	"audition/internal/plain"
)

// Options adjust a search.
type Options struct {
	// Check names the failed score to keep. Empty means the first: a turn's, or else one of the whole conversation.
	Check string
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
	// KeptTurns count from 1. Where a turn failed, they end with it.
	KeptTurns []int `json:"kept_turns"`
	Replays   int   `json:"replays"`
	// Turns is the length of the original conversation.
	Turns int `json:"turns"`
	// Check names the first score that fails.
	Check string `json:"check"`
	// Minimal is false if the budget ran out first, or the search was Stopped.
	Minimal bool `json:"minimal"`
	Stopped bool `json:"stopped,omitempty"`
	// Note says why no turn could be dropped, where that needs saying.
	Note string `json:"note,omitempty"`
	Spent
	// Script holds the kept turns, with only the checks that fail, as the others may rest on dropped turns.
	Script eval.Script `json:"-"`
	// Conversation is a replay of the kept turns that failed.
	Conversation eval.Conversation `json:"-"`
}

// minimizer plays candidates for a search, and keeps its accounts.
type minimizer struct {
	// original is the conversation that failed.
	original eval.Conversation
	*shrink.Search
	engine  *play.Engine
	script  *eval.Script
	target  string
	options Options
	// turns holds what was asked, up to the failing turn if there is one.
	turns []eval.Interaction

	// failing keeps, by candidate, a replay that gave the failure; latest is the last one played.
	failing map[string]eval.Conversation
	latest  eval.Conversation
	spent   Spent
	note    string
}

// search is what differs between a turn's failure and the whole conversation's.
type search interface {
	// run gives the fewest turns, as a candidate.
	run() (kept []int, err error)
	// converse sends a candidate's turns, and weigh holds that replay against the failure, as shrink.Search.Play does.
	converse(ctx context.Context, stepper *play.Stepper, kept []int) error
	weigh(replay *eval.Conversation, kept []int) (status eval.Status, reason string)

	check() string
	numbers(kept []int) []int
	scriptOf(kept []int) eval.Script
}

// Run finds the fewest turns that still give a conversation's first failure, by delta debugging against the live target.
func Run(ctx context.Context, e *play.Engine, failed eval.Conversation, options Options) (Result, error) {
	script := e.Suite().Script(failed.Script)
	if script == nil {
		return Result{}, fmt.Errorf("the suite has no script %q", failed.Script)
	}
	m := &minimizer{original: failed, engine: e, script: script, target: failed.Target, options: options, failing: map[string]eval.Conversation{}}
	s, err := m.searchFor(&failed)
	if err != nil {
		return Result{}, err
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
	m.Stop, m.Outage = options.Stop, shrink.ErrNotReproduced
	m.Play = func(kept []int) (eval.Status, string, error) { return m.play(ctx, s, kept) }
	kept, err := s.run()
	if err != nil {
		return Result{Replays: m.Replays, Spent: m.spent}, err
	}
	return Result{
		KeptTurns:    s.numbers(kept),
		Replays:      m.Replays,
		Turns:        len(failed.Turns),
		Check:        s.check(),
		Minimal:      !m.Exhausted,
		Stopped:      m.Exhausted && m.Stopped(),
		Note:         m.note,
		Spent:        m.spent,
		Script:       s.scriptOf(kept),
		Conversation: m.failing[shrink.Key(kept)],
	}, nil
}

// FailingTurn gives the number of the turn that Run shrinks towards, or eval.WholeConversation.
func FailingTurn(failed *eval.Conversation, check string) int {
	return 1 + slices.IndexFunc(failed.Turns, func(turn eval.Turn) bool { return placeOfFailure(turn.Scores, check) >= 0 })
}

func placeOfFailure(scores []eval.Score, check string) int {
	return slices.IndexFunc(scores, func(s eval.Score) bool {
		return s.IsFailure() && (check == "" || s.Name == check)
	})
}

func (m *minimizer) searchFor(failed *eval.Conversation) (search, error) {
	o := m.options
	if turn := FailingTurn(failed, o.Check); turn != eval.WholeConversation {
		m.takeTurns(failed, turn)
		m.Search = shrink.New(turn-1, o.Budget, o.Repeats, o.Flaky)
		return &turnSearch{minimizer: m, played: failed.Turns, failure: newTurnFailure(failed.Turns[turn-1], o.Loose)}, nil
	}
	place := placeOfFailure(failed.Scores, o.Check)
	if place < 0 {
		return nil, nothingFailed(failed, o.Check)
	}
	sent := slices.IndexFunc(failed.Turns, func(turn eval.Turn) bool { return turn.Status == eval.Skipped && !turn.Answered })
	if sent < 0 {
		sent = len(failed.Turns)
	}
	m.takeTurns(failed, sent)
	m.Search = shrink.New(sent, o.Budget, o.Repeats, o.Flaky)
	return newWholeSearch(m, failed, place), nil
}

func nothingFailed(c *eval.Conversation, check string) error {
	var names []string
	for _, score := range c.AllScores() {
		if score.IsFailure() && !slices.Contains(names, score.Name) {
			names = append(names, score.Name)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("no check of %q failed against %s, so there is nothing to shrink towards", c.Script, c.Target)
	}
	return fmt.Errorf("%q did not fail the check %q against %s; it failed %q", c.Script, check, c.Target, names)
}

func (m *minimizer) takeTurns(failed *eval.Conversation, count int) {
	for i := range count {
		m.turns = append(m.turns, m.engine.Asked(m.script, failed, i))
	}
}

// play plays a candidate in a fresh conversation.
func (m *minimizer) play(ctx context.Context, s search, kept []int) (status eval.Status, reason string, err error) {
	m.latest, err = m.converseAndClose(ctx, s, kept)
	if m.Stopped() {
		return eval.Pending, "", nil
	}
	if err != nil {
		return eval.Errored, "", err
	}
	status, reason = s.weigh(&m.latest, kept)
	if status == eval.Failed {
		m.failing[shrink.Key(kept)] = m.latest
	}
	if m.options.OnReplay != nil {
		m.options.OnReplay(s.numbers(kept), status == eval.Failed)
	}
	return status, reason, nil
}

func (m *minimizer) converseAndClose(ctx context.Context, s search, kept []int) (eval.Conversation, error) {
	unrecorded := eval.RecorderFunc(func(eval.Conversation) error { return nil })
	stepper, err := m.engine.Step(s.scriptOf(kept), m.target, unrecorded)
	if err != nil {
		return eval.Conversation{}, err
	}
	err = s.converse(ctx, stepper, kept)
	if errors.Is(err, play.ErrEnded) { // the conversation says why
		err = nil
	}
	played := proof.AsIn(&m.original, stepper.Conversation())
	m.spend(&played, stepper.Reused())
	closing := stepper.Close(ctx)
	if closing != nil && ctx.Err() == nil {
		err = fmt.Errorf("a replay could not be closed, and what it left may mislead the next: %w", closing)
	}
	return played, err
}

// spend counts what a replay has cost, less its first turns if they needed no call.
func (m *minimizer) spend(replay *eval.Conversation, reused int) {
	for _, turn := range replay.Turns[min(reused, len(replay.Turns)):] {
		if turn.Status == eval.Skipped && !turn.Answered {
			continue
		}
		m.spent.Calls++
		m.spent.Usage = m.spent.Usage.Plus(turn.Usage)
	}
	for _, score := range replay.AllScores() {
		m.spent.Usage = m.spent.Usage.Plus(score.Usage)
	}
	if m.options.OnSpend != nil {
		m.options.OnSpend(m.spent)
	}
}

func (m *minimizer) notReproduced(replays int) error {
	if m.Stopped() {
		return fmt.Errorf("%w before the search was stopped", shrink.ErrNotReproduced)
	}
	return cmp.Or(m.Err, fmt.Errorf("%w in %s of the whole conversation", shrink.ErrNotReproduced, plain.Count(replays, "replay")))
}

// bareScript has the kept turns, and expects nothing.
func (m *minimizer) bareScript(kept []int) eval.Script {
	script := *m.script
	script.ID += "-minimized"
	script.Simulate, script.Checks, script.ConversationChecks, script.Interactions = nil, nil, nil, nil
	for _, index := range kept {
		turn := m.turns[index]
		turn.Type, turn.Checks = "", nil
		turn.ReferenceReply, turn.ReferenceMetadata, turn.ReferenceContexts = nil, nil, nil
		turn.ReferenceToolCalls, turn.ReferenceState = nil, nil
		script.Interactions = append(script.Interactions, turn)
	}
	return script
}

func turnNumbers(kept []int) []int {
	numbers := make([]int, len(kept))
	for i, index := range kept {
		numbers[i] = index + 1
	}
	return numbers
}

func firstError(c *eval.Conversation) string {
	for _, score := range c.AllScores() {
		if score.Status == eval.Errored && !score.Advisory {
			return score.Reason
		}
	}
	return ""
}

// findTrigger finds a turn without which the others pass.
func findTrigger(among []int, passes func([]int) bool) (turn int, found bool) {
	for _, turn := range slices.Backward(among) {
		if passes(shrink.Without(among, turn)) {
			return turn, true
		}
	}
	return 0, false
}

// aroundTrigger gives the fewest turns that pass without the trigger and fail with it.
func (m *minimizer) aroundTrigger(trigger int, passes, fails func([]int) bool) []int {
	rest := m.Reduce(shrink.Without(m.All, trigger), func(rest []int) bool {
		return passes(rest) && fails(shrink.With(rest, trigger))
	})
	return shrink.With(rest, trigger)
}
