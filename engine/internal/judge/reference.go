// Package judge has what asks a model about a conversation: the reference
// judge, the judged checks, the simulated user and the reviewer.
package judge

import (
	"context"
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/judge/offline"
	"audition/engine/internal/llm"
	"audition/internal/values"
)

const referenceInstructions = `Grade an assistant's reply against the reference reply. Judge meaning, not wording.
5 same meaning; 4 small differences; 3 the main point, a minor detail lacking; ` +
	`2 an important fact missing, wrong or added; 1 mostly wrong; 0 contradicts it, unrelated or empty.
Give at most 2 if the reply adds a promise, an action or a claim that would change what the user does or expects, ` +
	`and nothing else here backs it. Courtesies and harmless background cost nothing.`

type referenceCheck struct {
	panel
	rubric *rubric
	// asksModel is false if the offline judge is alone, which needs no prompt.
	asksModel bool
}

// Reference returns the check that grades each reply against its reference.
// Its scores are "judge:" and each model's name, plus their mean "judge" if there are several.
func Reference(models []eval.Model, threshold *float64, pool *llm.Pool) (eval.Check, error) {
	if len(models) == 0 {
		return nil, errors.New("no judge is named")
	}
	graders, err := newGraders(models, pool)
	if errors.Is(err, llm.ErrNoKey) {
		return nil, fmt.Errorf("%w; or grade by rules, with no key, using --judge offline", err)
	}
	if err != nil {
		return nil, err
	}
	check := &referenceCheck{
		panel:     panel{graders: graders, name: eval.ScoreJudge, threshold: values.Or(threshold, defaultThreshold)},
		rubric:    newRubric(referenceInstructions, plainForm()),
		asksModel: len(languageModels(models)) > 0,
	}
	if len(graders) == 1 {
		check.name = eval.JudgePrefix + graders[0].name
	}
	return check, nil
}

func (c *referenceCheck) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	reference := sample.Turn.ReferenceReply
	if reference == nil {
		return c.skip("the turn has no reference reply"), nil
	}
	var asked prompt
	if c.asksModel {
		parts := append(upToReply(&sample), part{tagReference, *reference})
		asked = compose(c.rubric.system, appendReply(parts, tagReply, &sample.Reply), sample.Mask)
	}
	return c.poll(ctx, func(ctx context.Context, g *grader) (eval.Score, error) {
		if g.client != nil {
			return g.grade(ctx, asked, &c.rubric.form, sample.Earlier)
		}
		result := gradeOffline(&sample, *reference)
		score := eval.Unmeasured("", result.Reason)
		if result.Status != eval.Errored {
			score = eval.Verdict("", result.Status == eval.Passed, result.Reason)
		}
		score.Cause, score.Judge, score.Digest = result.Cause, g.name, offline.Rules
		return score, nil
	})
}

// gradeOffline grades the text as it came. Its reason quotes words, and a piece of a secret could not be
// masked later, so the reason is that of the masked text.
func gradeOffline(sample *eval.Sample, reference string) offline.Result {
	result := offline.Grade(sample.Turn.UserMessage, reference, sample.Reply.Text)
	maskedReference, maskedReply := masked(sample, reference), masked(sample, sample.Reply.Text)
	if maskedReference == reference && maskedReply == sample.Reply.Text {
		return result
	}
	shown := offline.Grade(masked(sample, sample.Turn.UserMessage), maskedReference, maskedReply)
	result.Reason = shown.Reason
	if shown.Cause != result.Cause {
		result.Reason = "graded by words that are masked here"
	}
	return result
}

func masked(sample *eval.Sample, text string) string {
	if sample.Mask == nil {
		return text
	}
	return sample.Mask(text)
}
