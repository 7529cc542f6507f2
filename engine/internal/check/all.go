package check

import (
	"cmp"
	"context"
	"fmt"

	"audition/engine/eval"
)

// all passes if each of its parts does.
type all struct {
	name  string
	parts []eval.Check
}

// partOf lets a part that could have a data_path, and has none, use that of the whole.
func partOf(whole, part eval.CheckSpec) eval.CheckSpec {
	if k, ok := kindNamed(part.Type); ok && k.takes("data_path") && part.DataPath == nil && part.DataPaths == nil {
		part.DataPath, part.DataPaths = whole.DataPath, whole.DataPaths
	}
	return part
}

func validateParts(spec eval.CheckSpec) error {
	for i, part := range spec.Checks {
		if err := Validate(partOf(spec, part)); err != nil {
			return fmt.Errorf("part %d: %w", i+1, err)
		}
	}
	return nil
}

func newAll(spec eval.CheckSpec, rules eval.Rules, env Env) (eval.Check, error) {
	check := all{name: spec.ScoreName()}
	for _, part := range spec.Checks {
		made, err := New(partOf(spec, part), rules, env)
		if err != nil {
			return nil, err
		}
		check.parts = append(check.parts, made)
	}
	return check, nil
}

func (a all) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	var parts tally
	var usage eval.Usage
	for _, part := range a.parts {
		scores, err := part.Score(ctx, sample)
		if err != nil {
			return finish(ctx, a.name, eval.Score{}, err)
		}
		for _, score := range scores {
			usage = usage.Plus(score.Usage)
			if !score.Advisory {
				parts.add(score)
			}
		}
	}
	score := parts.allScore()
	score.Name, score.Usage = a.name, usage
	return []eval.Score{score}, nil
}

// tally sums up the parts of a score.
type tally struct {
	fields                  []eval.Field
	passed, failed, errored int
	// failure and fault are the causes of the first failed and the first errored part.
	failure, fault string
	// breached means that a part which is a ban failed.
	breached bool
	// ofPasses are the premises of all the parts that passed. ofFailure are those of the failed part that has fewest.
	ofPasses, ofFailure []eval.Premise
}

func (t *tally) add(score eval.Score) {
	field := eval.Field{Path: score.Name, Status: string(score.Status), Expected: score.Expected, Actual: score.Actual, Reason: score.Reason}
	if score.Value != nil && onScale(*score.Value) {
		field.Value = *score.Value
	}
	t.fields = append(t.fields, field)
	switch score.Status {
	case eval.Passed:
		t.passed++
		t.ofPasses = append(t.ofPasses, score.Premises...)
	case eval.Failed:
		if t.failed == 0 || len(score.Premises) < len(t.ofFailure) {
			t.ofFailure = score.Premises
		}
		t.failed, t.failure = t.failed+1, cmp.Or(t.failure, score.Cause)
		t.breached = t.breached || score.Ban
	case eval.Errored:
		t.errored, t.fault = t.errored+1, cmp.Or(t.fault, score.Cause)
	}
}

func (t *tally) share() float64 { return float64(t.passed) / float64(t.passed+t.failed) }

func (t *tally) summary(what string) string {
	summary := fmt.Sprintf("%d of %d %s passed", t.passed, t.passed+t.failed+t.errored, what)
	if t.failed+t.errored > 0 {
		summary += ": " + faults(t.fields)
	}
	return summary
}

func (t *tally) errorScore() eval.Score {
	score := errored(t.fault, faults(t.fields))
	score.Fields = t.fields
	return score
}

func (t *tally) allScore() eval.Score {
	switch {
	case t.failed == 0 && t.errored > 0:
		return t.errorScore()
	case t.failed+t.passed == 0:
		return eval.NotApplicable("", "none of its checks applies")
	}
	score := verdict(t.failed == 0, t.failure, t.summary("checks"))
	score.Value, score.Fields = new(t.share()), t.fields
	score.Ban, score.Premises = t.breached, t.ofPasses
	if t.failed > 0 {
		score.Premises = t.ofFailure
	}
	return score
}
