package check

import (
	"context"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/engine/internal/metric"
)

func judgedKinds() []kind {
	var kinds []kind
	for _, info := range judge.Types() {
		kinds = append(kinds, kind{
			Evaluator: info.Evaluator,
			keys:      "criteria template scale requires_expected judge threshold value data_path", observes: info.Observes,
		})
	}
	return kinds
}

// forJudge takes out what this package applies itself.
func forJudge(spec eval.CheckSpec, k *kind) eval.CheckSpec {
	spec.Name, spec.Type = spec.ScoreName(), k.Name
	spec.Negate, spec.DataPath, spec.DataPaths, spec.Value, spec.ValueTemplate = false, nil, nil, nil, ""
	return spec
}

func validateJudged(spec eval.CheckSpec, k *kind) error { return judge.Validate(forJudge(spec, k)) }

// newJudged shows a judge the picked values in place of the reply, or a conversation's last, and its reference.
func newJudged(spec eval.CheckSpec, k *kind, p picker, rules eval.Rules, env Env) (eval.Check, error) {
	// Without this, a judge of a whole conversation leaves the reference out.
	spec.RequiresExpected = spec.RequiresExpected || p.value != nil
	check, err := judge.New(forJudge(spec, k), rules, env.Pool)
	if err != nil || (p.paths == nil && p.value == nil) {
		return check, err
	}
	return eval.CheckFunc(func(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
		in, err := p.input(ctx, sample)
		if err != nil || in.actual == nil {
			return finish(ctx, spec.ScoreName(), p.nothingThere(), err)
		}
		if sample.Reply.Text = in.text(); in.expected != nil {
			sample.Turn.ReferenceReply = new(metric.TextOf(in.expected))
		}
		if last := len(sample.Transcript) - 1; last >= 0 {
			sample.Transcript = slices.Clone(sample.Transcript)
			sample.Transcript[last].Text = sample.Reply.Text
		}
		return check.Score(ctx, sample)
	}), nil
}
