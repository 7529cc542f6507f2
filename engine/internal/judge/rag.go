package judge

import (
	"context"
	"fmt"
	"strings"

	"audition/engine/eval"
)

const (
	faithfulnessInstructions = `List each factual claim in the assistant's reply, and say whether the contexts support it. ` +
		`Use the contexts alone, not what you know. Greetings, questions and admissions of not knowing are not claims: ` +
		`with nothing else, the list is empty. Score 5 if every claim is supported, 0 if none is.`
	answerRelevanceInstructions = `Grade how directly the assistant's reply answers the user's last message, true or not.
5 answers all of it; 3 answers the main part; 1 only shares a subject; 0 evades it, unrelated or empty.`
	contextRelevanceInstructions = `Grade how much the context, a retrieved text, helps to answer the user's last message.
5 holds the answer; 3 holds a needed part; 1 only shares a subject; 0 unrelated.`
)

func faithfulness(p *panel, criteria string) eval.Check {
	r := newRubric(faithfulnessInstructions, claimsForm())
	return eval.CheckFunc(func(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
		if scores := p.withoutContexts(&sample); scores != nil {
			return scores, nil
		}
		parts := appendContexts(upToReply(&sample), contextTexts(&sample))
		return p.grade(ctx, &sample, r, withCriteria(appendReply(parts, tagReply, &sample.Reply), criteria))
	})
}

func answerRelevance(p *panel, criteria string) eval.Check {
	r := newRubric(answerRelevanceInstructions, plainForm())
	return eval.CheckFunc(func(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
		return p.grade(ctx, &sample, r, withCriteria(appendReply(upToReply(&sample), tagReply, &sample.Reply), criteria))
	})
}

// withoutContexts returns the score of a turn whose contexts cannot be judged, else nil.
func (p *panel) withoutContexts(sample *eval.Sample) []eval.Score {
	contexts := len(sample.Contexts())
	switch blank := contexts - len(contextTexts(sample)); {
	case contexts == 0:
		return p.skip("the turn has no contexts; a target gives them through `contexts` in its response mapping")
	case blank > 0:
		return p.cannotMeasure(causeNoContextText, fmt.Sprintf("%d of %d contexts have no text, and a judge cannot go by an id", blank, contexts))
	}
	return nil
}

// contextRelevance asks about each context apart, so that no verdict can be lost or go to the wrong one.
func contextRelevance(p *panel, criteria string) eval.Check {
	r := newRubric(contextRelevanceInstructions, plainForm())
	return eval.CheckFunc(func(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
		if scores := p.withoutContexts(&sample); scores != nil {
			return scores, nil
		}
		var prompts []prompt
		for _, text := range contextTexts(&sample) {
			parts := append(upToReply(&sample), part{tagContext, text})
			prompts = append(prompts, compose(r.system, withCriteria(parts, criteria), sample.Mask))
		}
		return p.poll(ctx, func(ctx context.Context, g *grader) (eval.Score, error) {
			digest := g.digest(prompts...)
			if score, found := g.reuse(digest, sample.Earlier); found {
				return score, nil
			}
			v, spent, err := g.rank(ctx, prompts, &r.form)
			return g.score(digest, v, spent, err), stopping(ctx, err)
		})
	})
}

// rank gives the average precision of the contexts: 1 if the relevant ones all come first, 0 if there is none.
func (g *grader) rank(ctx context.Context, prompts []prompt, f *form) (ranked verdict, spent inquiry, err error) {
	var relevant, precisions float64
	var ranks []string
	for i, p := range prompts {
		v, more, err := g.ask(ctx, p, f)
		spent.add(more)
		if err != nil {
			return verdict{}, spent, fmt.Errorf("no verdict on context %d of %d: %w", i+1, len(prompts), err)
		}
		helps := *v.value >= defaultThreshold
		if helps {
			relevant++
			precisions += relevant / float64(i+1)
			ranks = append(ranks, fmt.Sprint(i+1))
		}
		ranked.fields = append(ranked.fields, yesOrNo(fmt.Sprintf("context %d", i+1), helps, v.reason))
	}
	ranked.value = new(precisions / max(relevant, 1))
	ranked.reason = fmt.Sprintf("%d of %d contexts relevant", len(ranks), len(prompts))
	if len(ranks) > 0 {
		ranked.reason += ", at rank " + strings.Join(ranks, ", ")
	}
	return ranked, spent, nil
}

func (q *inquiry) add(more inquiry) {
	q.usage, q.latency = q.usage.Plus(more.usage), q.latency+more.latency
	q.trace.Prompt = strings.TrimPrefix(q.trace.Prompt+"\n"+more.trace.Prompt, "\n")
	q.trace.Answers = append(q.trace.Answers, more.trace.Answers...)
	q.trace.Notes = append(q.trace.Notes, more.trace.Notes...)
}
