package play

import (
	"context"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/tap"
)

// restOnTap has a pass in a turn without model calls wait for proof that the agent's traffic comes through the tap at all.
// So an agent may answer some messages by itself, but one that bypasses the tap never passes.
func restOnTap(score *eval.Score, sample *eval.Sample) {
	premise := eval.Premise{Part: eval.ObserveModelCalls}
	_, unseen := sample.Reply.Unseen[eval.ObserveModelCalls]
	if unseen && score.Status == eval.Passed && !slices.Contains(score.Premises, premise) {
		score.Premises = append(slices.Clip(score.Premises), premise)
	}
}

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
