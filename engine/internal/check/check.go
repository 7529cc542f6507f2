// Package check turns the description of a check into something that scores replies.
package check

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/metric"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/sandbox"
)

// Env is what checks may draw on.
type Env struct {
	Suite *eval.Suite
	Pool  *llm.Pool
	Code  eval.CodePolicy

	// partial, set by AlreadyBroken, means that more calls could have followed. A scorer then skips unless its verdict would stand.
	partial bool
	// negated means that the verdict will be turned round, by the check itself or by an all that holds it.
	negated bool
}

// New makes a check. Patterns and schemas are compiled at first use, as a suite may hold very many.
func New(spec eval.CheckSpec, rules eval.Rules, env Env) (eval.Check, error) {
	within := env
	within.negated = env.negated != spec.Negate
	check, err := build(spec, rules, within)
	if err != nil {
		return nil, fmt.Errorf("check %s: %w", spec.ScoreName(), err)
	}
	if spec.Negate {
		check = negated{check}
	}
	if bansInEveryReply(spec) {
		check = inEveryReply{check}
	}
	if needs := ownObservables(spec); len(needs) > 0 {
		check = observing{check: check, spec: spec, needs: needs, rules: rules, env: env}
	}
	if isBan(spec) {
		check = banning{check}
	}
	return check, nil
}

func build(spec eval.CheckSpec, rules eval.Rules, env Env) (eval.Check, error) {
	if spec.Custom != nil {
		return spec.Custom, nil
	}
	k, err := kindOf(spec)
	if err != nil {
		return nil, err
	}
	if k.Name == typeAll {
		return newAll(spec, rules, env)
	}
	picker, err := newPicker(spec, k, env)
	if err != nil {
		return nil, err
	}
	if k.Kind == eval.KindJudged {
		return newJudged(spec, k, picker, rules, env)
	}
	c := &builtIn{spec: spec, kind: k, picker: picker}
	c.scorer = sync.OnceValues(func() (scorer, error) { return k.prepare(spec, k) })
	if Needs(spec).Embedder {
		c.embedder, err = embedderOf(rules, env)
	}
	return c, err
}

// scorer is the workings of a built-in check. Its score needs no name; its error becomes an errored score.
type scorer func(ctx context.Context, in *checkInput) (eval.Score, error)

// checkInput is a sample with the values that a check compares.
type checkInput struct {
	eval.Sample
	// actual is the reply's text, or what data_path picks. expected is nil where there is none.
	actual, expected any
	// named holds the values that a data_path mapping picks.
	named map[string]any
	// whole means that actual is the whole record.
	whole bool
	env   Env
	embed metric.Embedder
}

func (in *checkInput) text() string { return metric.TextOf(in.actual) }

type builtIn struct {
	spec     eval.CheckSpec
	kind     *kind
	picker   picker
	scorer   func() (scorer, error)
	embedder *llm.Client
}

func (c *builtIn) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	score, err := c.score(ctx, sample)
	return finish(ctx, c.spec.ScoreName(), score, err)
}

func (c *builtIn) score(ctx context.Context, sample eval.Sample) (eval.Score, error) {
	measure, err := c.scorer()
	if err != nil {
		return eval.Score{}, err
	}
	in, err := c.picker.input(ctx, sample)
	switch {
	case err != nil:
		return eval.Score{}, err
	case in.actual == nil && c.kind.Kind != eval.KindCode:
		return c.picker.nothingThere(), nil
	case in.expected == nil && c.kind.RequiresExpected:
		return eval.NotApplicable("", "the turn has no reference and the check no value"), nil
	case c.embedder == nil:
		return measure(ctx, in)
	}
	embeddings := newEmbeddings(ctx, c.embedder, sample)
	in.embed = embeddings.similarity
	score, err := measure(ctx, in)
	score.Usage = embeddings.usage
	return score, errors.Join(err, embeddings.fatal)
}

// finish names a score. An error becomes an errored score, unless it ends the run.
func finish(ctx context.Context, name string, score eval.Score, err error) ([]eval.Score, error) {
	if err != nil {
		if endsRun(ctx, err) {
			return nil, err
		}
		score = errored(causeOf(err), err.Error())
	}
	score.Name = name
	return []eval.Score{score}, nil
}

func endsRun(ctx context.Context, err error) bool {
	return errors.Is(err, eval.ErrCredentials) || (err != nil && ctx.Err() != nil)
}

func causeOf(err error) string {
	switch {
	case errors.Is(err, sandbox.ErrRefused):
		return causeRefused
	case errors.Is(err, sandbox.ErrTimeout), errors.Is(err, errSlowPattern):
		return causeTimeout
	case errors.Is(err, metric.ErrTooLarge), errors.Is(err, sandbox.ErrOutput):
		return metric.CauseTooLarge
	case errors.Is(err, errUnreportedArguments):
		return causeUnseen
	}
	return causeBroken
}

// expand fills ${VARIABLES} from the suite's environment.
func (e Env) expand(template string) (string, error) {
	suite := e.Suite
	if suite == nil {
		suite = &eval.Suite{}
	}
	return placeholder.Expand(template, suite.Lookup)
}
