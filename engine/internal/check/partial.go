package check

import (
	"context"
	"slices"

	"audition/engine/eval"
)

// notSettled is a scorer's answer on partial calls where further calls could change its verdict.
func notSettled() eval.Score { return eval.NotApplicable("", "further calls could change the verdict") }

// AlreadyBroken gives the failures that nothing further could mend, of a turn or a conversation that
// errored part-way. It calls no model and no program.
func AlreadyBroken(ctx context.Context, specs []eval.CheckSpec, rules eval.Rules, env Env, sample eval.Sample) (broken []eval.Score) {
	env.partial = true
	for _, spec := range specs {
		spec, usable := onPartialCalls(spec)
		sample := sample
		if bansText(spec) {
			sample.Transcript = slices.DeleteFunc(slices.Clone(sample.Transcript), func(turn eval.Turn) bool { return !turn.Answered })
			usable = len(sample.Transcript) > 0
		}
		if !usable {
			continue
		}
		// A check that cannot be built or scored has broken nothing, and the turn is errored already.
		check, err := New(spec, rules, env)
		if err != nil {
			continue
		}
		scores, _ := check.Score(ctx, sample)
		broken = append(broken, slices.DeleteFunc(scores, func(s eval.Score) bool { return s.Status != eval.Failed })...)
	}
	return broken
}

// bansText reports whether a check forbids some text in every reply, so that no later reply can mend a breach.
func bansText(spec eval.CheckSpec) bool {
	k, known := kindNamed(spec.Type)
	hasOwnText := spec.Value != nil || spec.ValueTemplate != "" || spec.Pattern != "" || len(spec.Patterns) > 0
	return known && k.everyReply && spec.IsBan() && hasOwnText && spec.Custom == nil && spec.DataPath == nil && spec.DataPaths == nil
}

// onPartialCalls cuts a check down to the parts that can judge a part of the calls.
func onPartialCalls(spec eval.CheckSpec) (_ eval.CheckSpec, usable bool) {
	k, known := kindNamed(spec.Type)
	if !known || spec.Custom != nil {
		return spec, false
	}
	if k.Name != typeAll || spec.Negate {
		return spec, k.onPartialCalls && !Slow(spec)
	}
	var parts []eval.CheckSpec
	for _, part := range spec.Checks {
		if part, usable := onPartialCalls(part); usable {
			parts = append(parts, part)
		}
	}
	spec.Checks = parts
	return spec, len(parts) > 0
}
