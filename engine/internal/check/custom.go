package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"audition/engine/eval"
)

// custom holds a check written in Go to the rules that ours keep.
type custom struct {
	name  string
	check eval.Check
}

func (c custom) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	scores, err := c.check.Score(ctx, sample)
	if err != nil {
		return finish(ctx, c.name, eval.Score{}, err)
	}
	scores = slices.Clone(scores)
	for i, score := range scores {
		scores[i] = wellFormed(score)
		scores[i].Name = cmp.Or(score.Name, c.name)
	}
	return scores, nil
}

func wellFormed(score eval.Score) eval.Score {
	switch score.Status {
	case eval.Errored, eval.Skipped:
		score.Value = nil
	case eval.Passed, eval.Failed:
		score.Value = cmp.Or(score.Value, eval.Verdict("", score.Status == eval.Passed, "").Value)
		if !onScale(*score.Value) {
			return errored(causeBroken, fmt.Sprintf("the check gave %v, which is not from 0 to 1", *score.Value))
		}
	default:
		return errored(causeBroken, fmt.Sprintf("the check gave the status %q; use passed, failed, errored or skipped", score.Status))
	}
	return score
}

func onScale(value float64) bool { return value >= 0 && value <= 1 }
