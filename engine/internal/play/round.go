package play

import (
	"context"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/judge"
)

// Round is some conversations whose scripts were made after the engine, as a search makes them.
type Round struct {
	// Scripts follow the suite's rules, and Keys say which targets play them.
	Scripts []eval.Script
	Keys    []eval.Key
	// Spent, in US dollars, counts against the limit on cost.
	Spent float64
}

// PlayRound plays a round as Run plays the suite.
func (e *Engine) PlayRound(ctx context.Context, round Round, recorder eval.Recorder) error {
	problems := e.checkObservable(e.suite.Targets, round.Scripts)
	for i := range round.Scripts {
		problems = append(problems, e.checkScript(&round.Scripts[i])...)
	}
	if err := joinDistinct(problems); err != nil {
		return err
	}
	conversations := func(yield func(eval.Key, *eval.Script) bool) {
		for _, key := range round.Keys {
			at := slices.IndexFunc(round.Scripts, func(script eval.Script) bool { return script.ID == key.Script })
			if !yield(key, &round.Scripts[at]) {
				return
			}
		}
	}
	return e.runStage(ctx, recorder, func(s *stage) {
		s.limits.spend(eval.Usage{Calls: 1, Cost: &round.Spent})
		e.forEach(s, conversations, func(key eval.Key, script *eval.Script) { e.start(script, key, false).play(s) })
	})
}

// User is the model that plays the user under a script's rules, or nil.
func (e *Engine) User(script *eval.Script) *judge.User { return e.scorers[script.Rules].user }

// Mask hides the suite's secrets in a text.
func (e *Engine) Mask(text string) string { return e.secrets.Mask(text) }
