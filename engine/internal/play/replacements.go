package play

import (
	"context"

	"audition/engine/eval"
	"audition/engine/internal/tap"
)

// unusedReplacement gives a check that errors a conversation which did not use all of its script's replace_results, or none.
func unusedReplacement(script *eval.Script, turns []eval.Turn) []readyCheck {
	err := tap.UnusedReplacement(script, turns)
	if err == nil {
		return nil
	}
	return []readyCheck{{name: eval.ScoreReplaceResults, check: eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		return []eval.Score{erroredScore(eval.ScoreReplaceResults, eval.CauseUnusedReplacement, err)}, nil
	})}}
}
