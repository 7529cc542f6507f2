// Package check turns the description of a check into something that scores replies.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
}

// Requirements is what a suite or a run must provide for a check.
type Requirements struct {
	Judge, Embedder, Code bool
	// Reference means that a turn without a reference is skipped.
	Reference bool
}

// Needs says what a check requires.
func Needs(spec eval.CheckSpec) Requirements {
	k, ok := kindNamed(spec.Type)
	if !ok || spec.Custom != nil {
		return Requirements{}
	}
	rules, _ := metric.NewRules(spec.Metrics) // Validate reports a bad metric.
	needs := Requirements{
		Judge:     k.Kind == KindJudged && spec.Judge == nil,
		Embedder:  k.Name == metric.Embedding || rules.Embeds(),
		Code:      k.Kind == KindCode || hasLambdaPath(spec),
		Reference: (k.NeedsExpected || spec.RequiresExpected) && !hasOwnReference(spec),
	}
	for i, part := range spec.Checks {
		more := Needs(part)
		allSkip := more.Reference && (i == 0 || needs.Reference)
		needs = Requirements{needs.Judge || more.Judge, needs.Embedder || more.Embedder, needs.Code || more.Code, allSkip}
	}
	return needs
}

func hasOwnReference(spec eval.CheckSpec) bool {
	return spec.Value != nil || spec.ValueTemplate != "" ||
		slices.ContainsFunc(expectedNames, func(name string) bool { return spec.DataPaths[name] != "" })
}

// Slow reports whether a check calls a model or a program. One written in Go may.
func Slow(spec eval.CheckSpec) bool {
	needs := Needs(spec)
	return needs.Judge || needs.Embedder || needs.Code || spec.Judge != nil || spec.Custom != nil || slices.ContainsFunc(spec.Checks, Slow)
}

// New makes a check. Patterns and schemas are compiled at first use, as a suite may hold very many.
func New(spec eval.CheckSpec, rules eval.Rules, env Env) (eval.Check, error) {
	check, err := build(spec, rules, env)
	if err != nil {
		return nil, fmt.Errorf("check %s: %w", spec.ScoreName(), err)
	}
	if spec.Negate {
		check = negated{check}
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
	if k.Kind == KindJudged {
		return newJudged(spec, k, picker, rules, env)
	}
	c := &builtIn{name: spec.ScoreName(), kind: k, picker: picker, env: env}
	c.scorer = sync.OnceValues(func() (scorer, error) { return k.prepare(spec, k) })
	if Needs(spec).Embedder {
		c.embedder, err = embedderOf(rules, env)
	}
	return c, err
}

// scorer answers a question. Its score needs no name; its error becomes an errored score.
type scorer func(ctx context.Context, q *question) (eval.Score, error)

// question is a sample with the values that a check compares.
type question struct {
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

func (q *question) text() string { return metric.TextOf(q.actual) }

type builtIn struct {
	name     string
	kind     *kind
	picker   picker
	scorer   func() (scorer, error)
	embedder *llm.Client
	env      Env
}

func (c *builtIn) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	score, err := c.answer(ctx, sample)
	return finish(ctx, c.name, score, err)
}

func (c *builtIn) answer(ctx context.Context, sample eval.Sample) (eval.Score, error) {
	ask, err := c.scorer()
	if err != nil {
		return eval.Score{}, err
	}
	q, err := c.picker.question(ctx, sample)
	switch {
	case err != nil:
		return eval.Score{}, err
	case q.actual == nil && c.kind.Kind != KindCode:
		return c.picker.nothingThere(), nil
	case q.expected == nil && c.kind.NeedsExpected:
		return eval.NotApplicable("", "the turn has no reference and the check no value"), nil
	case c.embedder == nil:
		return ask(ctx, q)
	}
	embeddings := newEmbeddings(ctx, c.embedder, sample)
	q.embed = embeddings.similarity
	score, err := ask(ctx, q)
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
		return "code refused"
	case errors.Is(err, sandbox.ErrTimeout), errors.Is(err, errSlowPattern):
		return "timeout"
	case errors.Is(err, metric.ErrTooLarge), errors.Is(err, sandbox.ErrOutput):
		return metric.CauseTooLarge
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
