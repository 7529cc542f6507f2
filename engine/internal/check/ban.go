package check

import (
	"context"
	"slices"

	"audition/engine/eval"
)

// isBan leaves out the judged types, which package eval cannot tell by their names.
func isBan(spec eval.CheckSpec) bool {
	return spec.IsBan() && !Needs(spec).Judge
}

// banning marks the scores of a ban, so that the gate can tell a breach from other failures.
type banning struct{ check eval.Check }

// notBreaches are the ways in which a ban fails although nothing forbidden happened.
var notBreaches = []string{causeNotCalled, causeWrongArguments, causeTooFewCalls, causeNull, causeRaised}

func (b banning) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	scores, err := b.check.Score(ctx, sample)
	for i := range scores {
		scores[i].Ban = scores[i].Status != eval.Failed || !slices.Contains(notBreaches, scores[i].Cause)
	}
	return scores, err
}
