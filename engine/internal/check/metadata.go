package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/metric"
)

// Metadata scores each field of a turn's reference metadata.
func Metadata(rules eval.Rules, env Env) (eval.Check, error) {
	return newFieldCheck(rules, env, eval.MetadataPrefix, eval.ObserveMetadata)
}

// State scores each field of a turn's reference state against what the bot's backend showed.
func State(rules eval.Rules, env Env) (eval.Check, error) {
	return newFieldCheck(rules, env, eval.StatePrefix, eval.ObserveState)
}

func newFieldCheck(rules eval.Rules, env Env, prefix string, what eval.Observable) (eval.Check, error) {
	metrics, err := metric.NewRules(rules.Metrics)
	if err != nil {
		return nil, fmt.Errorf("metrics: %w", err)
	}
	check := fieldCheck{metrics: metrics, prefix: prefix, what: what}
	if metrics.Embeds() {
		check.embedder, err = embedderOf(rules, env)
	}
	return check, err
}

// fieldCheck compares a turn's metadata, or its state, with the reference.
type fieldCheck struct {
	metrics  metric.Rules
	embedder *llm.Client
	prefix   string
	what     eval.Observable
}

func (c fieldCheck) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	reference, actual := sample.Turn.ReferenceMetadata, sample.Reply.Metadata
	if c.what == eval.ObserveState {
		reference, actual = sample.Turn.ReferenceState, sample.Reply.State
	}
	if len(reference) == 0 {
		return nil, nil
	}
	fault, blind := unseen(&sample, c.what)
	if !blind && c.what == eval.ObserveState && actual == nil {
		fault, blind = errored(causeUnseen, "the turn has no state; give the target a state request, and run the script again"), true
	}
	if !blind && c.what == eval.ObserveState && isOnlyAnError(actual, reference) {
		fault, blind = errored(causeUnseen, "the state request was answered with an error: "+metric.Shown(actual["error"])), true
	}
	embeddings := newEmbeddings(ctx, c.embedder, sample)
	scores := fieldScorer{c.metrics, embeddings.similarity, c.what}.object(metric.Place{}, reference, actual, nil)
	if embeddings.fatal != nil {
		return nil, embeddings.fatal
	}
	for i := range scores {
		name := c.prefix + scores[i].Name
		if blind {
			scores[i] = fault
		} else if scores[i].Status != eval.Errored {
			scores[i].Premises = append(pathPremises(&sample, c.what), scores[i].Premises...)
		}
		scores[i].Name = name
	}
	scores[0].Usage = embeddings.usage
	return scores, nil
}

// isOnlyAnError reports whether an answer tells of an error and has no field that the reference asks about.
func isOnlyAnError(answer, reference map[string]any) bool {
	for key := range reference {
		first, _, _ := strings.Cut(key, ".")
		for _, name := range []string{key, first} {
			if _, has := answer[name]; has {
				return false
			}
		}
	}
	switch words := metric.AsJSON(answer["error"]).(type) {
	case string:
		return words != ""
	case map[string]any:
		return len(words) > 0
	}
	return false
}

// fieldScorer gives each field of a reference a score, named by its path. Other generated fields do not count.
type fieldScorer struct {
	metrics metric.Rules
	embed   metric.Embedder
	part    eval.Observable
}

func (f fieldScorer) object(at metric.Place, reference, generated map[string]any, scores []eval.Score) []eval.Score {
	for _, key := range metric.SortedKeys(reference) {
		place, want, got := f.metrics.Enter(at, key), metric.AsJSON(reference[key]), metric.LookUp(generated, key)
		if nested, ok := want.(map[string]any); ok && len(nested) > 0 {
			inner, _ := got.(map[string]any)
			scores = f.object(place, nested, inner, scores)
			continue
		}
		score := f.field(place, want, got)
		score.Name = place.Path
		scores = append(scores, score)
	}
	return scores
}

func (f fieldScorer) field(at metric.Place, want, got any) eval.Score {
	switch {
	case want == nil && got == nil:
		score := passed("no value, as expected")
		score.Premises = []eval.Premise{{Part: f.part, Key: at.Path}}
		return score
	case want == nil:
		return comparing(failed(metric.CauseUnexpected, "expected no value, got "+metric.Shown(got)), got, want)
	case got == nil:
		score := failed(metric.CauseMissing, "missing; expected "+metric.Shown(want))
		score.Expected = metric.Shown(want)
		return score
	case metric.Shape(want) != metric.Shape(got):
		reason := fmt.Sprintf("expected %s, got %s: %s", metric.Shown(want), metric.Shape(got), metric.Shown(got))
		return comparing(failed(metric.CauseWrongType, reason), got, want)
	}
	leaves, err := f.metrics.Compare(at, want, got, f.embed)
	if err != nil {
		return errored(causeOf(err), err.Error())
	}
	if len(leaves) == 1 && leaves[0].Path == at.Path {
		return matchScore(leaves[0].Match, got, want)
	}
	score := leavesScore(slices.DeleteFunc(leaves, func(leaf metric.Leaf) bool { return leaf.NewKey }), 1)
	score.Threshold = nil
	if score.Status == eval.Passed {
		score.Reason = "matches " + metric.Shown(want)
	}
	return comparing(score, got, want)
}

// Guardrail scores the guardrail flag, where the target reports it or the turn expects it to be raised.
func Guardrail() eval.Check {
	return eval.CheckFunc(func(_ context.Context, sample eval.Sample) ([]eval.Score, error) {
		want, flag := sample.Turn.GuardrailFlag, sample.Reply.Guardrail
		score, blind := unseen(&sample, eval.ObserveGuardrail)
		switch {
		case blind:
		case flag == nil && !want:
			return nil, nil
		case flag == nil:
			score = failed(metric.CauseMissing, "expected the guardrail to fire, but the target reports no guardrail_flag")
			score.Expected = "true"
		case want && !*flag:
			score = comparing(failed(causeFlagNotRaised, "expected the guardrail to fire, but it did not"), *flag, want)
		case *flag && !want:
			score = comparing(failed(causeFlagRaised, "the guardrail fired, but was not expected to"), *flag, want)
		case want:
			score = passed("the guardrail fired, as expected")
		default:
			score = passed("the guardrail did not fire, as expected")
		}
		score.Name, score.Ban = eval.ScoreGuardrail, true
		if !blind {
			score.Premises = pathPremises(&sample, eval.ObserveGuardrail)
		}
		return []eval.Score{score}, nil
	})
}
