package judge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"audition/engine/eval"
	"audition/engine/internal/llm"
)

// defaultThreshold is a grade of 3 out of 5.
const defaultThreshold = 0.6

// panel is the judges of one check, and the rule that turns their values into scores.
type panel struct {
	graders []*grader
	// name is that of the deciding score.
	name      string
	threshold float64
}

func newGraders(models []eval.Model, pool *llm.Pool) ([]*grader, error) {
	graders := make([]*grader, len(models))
	for i, m := range models {
		var err error
		graders[i], err = newGrader(m, pool)
		if err != nil {
			return nil, err
		}
	}
	return graders, nil
}

// gradeFunc puts a sample to one judge.
type gradeFunc func(ctx context.Context, g *grader) (eval.Score, error)

// poll asks every judge at once. Of several, each is advisory and the mean of the language models decides:
// rules that compare words must not outvote a reader.
func (p *panel) poll(ctx context.Context, grade gradeFunc) ([]eval.Score, error) {
	if len(p.graders) == 1 {
		score, err := grade(ctx, p.graders[0])
		if err != nil {
			return nil, err
		}
		return []eval.Score{p.decide(p.name, score)}, nil
	}
	scores := make([]eval.Score, len(p.graders), len(p.graders)+1)
	group, ctx := errgroup.WithContext(ctx)
	for i, g := range p.graders {
		group.Go(func() (err error) {
			scores[i], err = grade(ctx, g)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var byModels []eval.Score
	for i, g := range p.graders {
		if g.client != nil {
			byModels = append(byModels, scores[i])
		}
	}
	if len(byModels) == 0 {
		byModels = scores
	}
	mean := p.decide(p.name, meanOf(byModels))
	for i, score := range scores {
		scores[i] = p.decide(p.name+":"+score.Judge, score)
		scores[i].Advisory = true
	}
	mean.Split = hasStatus(scores, eval.Passed) && hasStatus(scores, eval.Failed)
	if mean.Split {
		mean.Reason = "judges split. " + mean.Reason
	}
	return append(scores, mean), nil
}

func hasStatus(scores []eval.Score, status eval.Status) bool {
	return slices.ContainsFunc(scores, func(s eval.Score) bool { return s.Status == status })
}

// decide names a score and holds its value against the threshold.
func (p *panel) decide(name string, score eval.Score) eval.Score {
	score.Name = name
	if score.Value == nil {
		return score
	}
	graded := eval.Graded(name, *score.Value, p.threshold, "")
	// The offline judge has given its verdict already, which no threshold overturns.
	score.Status, score.Threshold = cmp.Or(score.Status, graded.Status), graded.Threshold
	if score.Status == eval.Passed {
		score.Cause = ""
	}
	return score
}

// meanOf is errored if any judge is: a mean of those who happened to answer would be another measure.
func meanOf(scores []eval.Score) eval.Score {
	var sum float64
	var values int
	var reasons, faults []string
	var mean eval.Score
	for _, score := range scores {
		said := score.Judge + ": " + score.Reason
		if score.Status == eval.Errored {
			faults = append(faults, said)
			mean.Cause = score.Cause
			continue
		}
		reasons = append(reasons, said)
		if score.Value != nil {
			sum, values = sum+*score.Value, values+1
		}
	}
	mean.Reason = strings.Join(reasons, " | ")
	switch {
	case len(faults) > 0:
		mean.Status = eval.Errored
		mean.Reason = fmt.Sprintf("%d of %d judged; %s", len(reasons), len(scores), strings.Join(faults, " | "))
	case values == 0:
		mean.Status = eval.Skipped
	default:
		mean.Value = new(math.Round(sum/float64(values)*1e12) / 1e12) // 0.6, not 0.6000000000000001
	}
	return mean
}

func (p *panel) skip(reason string) []eval.Score {
	return []eval.Score{eval.NotApplicable(p.name, reason)}
}

func (p *panel) cannotMeasure(cause, reason string) []eval.Score {
	score := eval.Unmeasured(p.name, reason)
	score.Cause = cause
	return []eval.Score{score}
}

// grade asks every judge the same prompt.
func (p *panel) grade(ctx context.Context, sample *eval.Sample, r *rubric, parts []part) ([]eval.Score, error) {
	asked := compose(r.system, parts, sample.Mask)
	return p.poll(ctx, func(ctx context.Context, g *grader) (eval.Score, error) {
		return g.grade(ctx, asked, &r.form, sample.Earlier)
	})
}

// rubric is a system message and the verdict that it asks for.
type rubric struct {
	system string
	form   form
}

func newRubric(instructions string, f form) *rubric {
	return &rubric{system: instructions + answerWith(f.shape), form: f}
}
