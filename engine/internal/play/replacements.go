package play

import (
	"context"

	"audition/engine/eval"
	"audition/engine/internal/tap"
)

// scoreReplaceResults names the score of a conversation that did not use all of its script's replace_results.
const scoreReplaceResults = "replace_results"

// unusedReplacement gives a check that errors such a conversation, or none.
func unusedReplacement(script *eval.Script, turns []eval.Turn) []readyCheck {
	err := tap.UnusedReplacement(script, turns)
	if err == nil {
		return nil
	}
	return []readyCheck{{name: scoreReplaceResults, check: eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		return []eval.Score{erroredScore(scoreReplaceResults, tap.CauseUnusedReplacement, err)}, nil
	})}}
}
