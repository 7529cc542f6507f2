package wording

import (
	"slices"

	"audition/engine/eval"
)

// ScoresToShow leaves out the judges that a turn skipped because it has no reference, which tell a reader nothing.
func ScoresToShow(turn *eval.Turn) []eval.Score {
	idle := func(score eval.Score) bool { return score.Status == eval.Skipped && score.FromReferenceJudge() }
	if turn.ReferenceReply != nil || !slices.ContainsFunc(turn.Scores, idle) {
		return turn.Scores
	}
	return slices.DeleteFunc(slices.Clone(turn.Scores), idle)
}
