package check

import (
	"context"
	"fmt"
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

// bansInEveryReply holds for a ban that searches a part of a reply, where a path picks that of the last one alone.
func bansInEveryReply(spec eval.CheckSpec) bool {
	k, known := kindNamed(spec.Type)
	isInReply := func(p dataPath) bool {
		return len(p.steps) > 0 && !p.is(rootResponse) && slices.Contains([]string{rootResponse, rootGenerated, rootContexts}, p.steps[0])
	}
	return known && k.everyReply && spec.IsBan() && looksAt(spec, isInReply)
}

// inEveryReply puts a ban on a whole conversation to the earlier replies too.
type inEveryReply struct{ check eval.Check }

func (e inEveryReply) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	for i := range len(sample.Transcript) - 1 {
		earlier := sample
		earlier.Reply, earlier.Transcript = sample.Transcript[i].Reply, nil
		scores, err := e.check.Score(ctx, earlier)
		if err != nil {
			return nil, err
		}
		if scores[0].IsFault() && scores[0].Cause != causeNull {
			scores[0].Reason = fmt.Sprintf("in turn %d: %s", i+1, scores[0].Reason)
			return scores, nil
		}
	}
	return e.check.Score(ctx, sample)
}
