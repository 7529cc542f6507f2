// Package review has a model review replies, to sort out those that need a person.
package review

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
)

const (
	// AtOnce bounds the calls under way.
	AtOnce = 8
	// An approval needs a confidence above autoApproveAbove to go without a person.
	autoApproveAbove = 0.9
	lightReviewFrom  = 0.6
	// tieBelow is the least difference in confidence that makes a winner.
	tieBelow = 0.05
)

// Reviewer has a model review replies, and says which of them need a person.
type Reviewer struct {
	model   *judge.Reviewer
	pool    *llm.Pool
	spec    *eval.Model
	secrets *secret.Set
}

// New makes no request. Env resolves variables; nil means the process's. Code says whether the model's auth may run a command.
func New(m eval.Model, env func(string) (string, bool), code eval.CodePolicy) (*Reviewer, error) {
	s := &eval.Suite{Env: env, Rules: []eval.Rules{{Judges: []eval.Model{m}}}}
	secrets := secret.Of(s)
	pool := llm.NewPool(s, secrets, nil)
	pool.Code = code
	model, err := judge.NewReviewer(m, pool, secrets.Mask)
	if err != nil {
		return nil, err
	}
	return &Reviewer{model: model, pool: pool, spec: &m, secrets: secrets}, nil
}

// Model returns the model that reviews.
func (r *Reviewer) Model() eval.Model { return *r.spec }

// Mask hides the secrets of the model's settings in a text.
func (r *Reviewer) Mask(text string) string { return r.secrets.Mask(text) }

// Pairwise makes the model a judge of two conversations, by those criteria.
func (r *Reviewer) Pairwise(criteria string) (*judge.Pairwise, error) {
	return judge.NewPairwise(*r.spec, r.pool, r.secrets.Mask, criteria)
}

// Close drops the reviewer's connections.
func (r *Reviewer) Close() { r.pool.Close() }

// Review reviews each row's Output, and answers in input order. A row that the
// model fails on goes to full review; only a refused key or the context's end is an error.
func (r *Reviewer) Review(ctx context.Context, rows []eval.Row) ([]eval.Review, error) {
	alone := slices.Clone(rows)
	for i := range alone {
		alone[i].OutputB = nil
	}
	return r.reviewAll(ctx, alone)
}

func (r *Reviewer) reviewAll(ctx context.Context, rows []eval.Row) ([]eval.Review, error) {
	reviews := make([]eval.Review, len(rows))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(AtOnce)
	for i, row := range rows {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			review, err := r.model.Review(ctx, row)
			reviews[i] = escalate(review)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return reviews, nil
}

func escalate(review eval.Review) eval.Review {
	switch {
	case review.Error != "" || review.Recommendation == judge.Reject || review.Confidence < lightReviewFrom:
		review.Action, review.Escalated, review.Priority = "full_review", true, new("high")
	case review.Recommendation == judge.Approve && review.Confidence > autoApproveAbove:
		review.Action = "auto_approve"
	default:
		review.Action, review.Escalated, review.Priority = "light_review", true, new("low")
	}
	return review
}

// PairReview compares the two outputs of a row.
type PairReview struct {
	// Reviewed is false, and Winner and Delta are nil, if the model failed on either output.
	Reviewed bool `json:"reviewed"`
	// Winner is a, b or tie.
	Winner *string `json:"winner"`
	// Delta is the confidence in A less that in B.
	Delta *float64    `json:"delta"`
	A     eval.Review `json:"review_a"`
	B     eval.Review `json:"review_b"`
}

// Pairs compares each row's Output with its OutputB, and answers in input order.
// The model sees both in both orders and reviews the first each time, so that position cannot decide.
func (r *Reviewer) Pairs(ctx context.Context, rows []eval.Row) ([]PairReview, error) {
	orders := make([]eval.Row, 0, 2*len(rows))
	for i, row := range rows {
		if row.OutputB == nil {
			return nil, fmt.Errorf("row %d has no output_b to compare its output with", i+1)
		}
		swapped := row
		swapped.Output, swapped.OutputB = *row.OutputB, &row.Output
		orders = append(orders, row, swapped)
	}
	reviews, err := r.reviewAll(ctx, orders)
	if err != nil {
		return nil, err
	}
	pairs := make([]PairReview, len(rows))
	for i := range pairs {
		pairs[i] = pairOf(reviews[2*i], reviews[2*i+1])
	}
	return pairs, nil
}

// pairOf lets the better recommendation win, so that a confident rejection never does.
func pairOf(a, b eval.Review) PairReview {
	if a.Error != "" || b.Error != "" {
		return PairReview{A: a, B: b}
	}
	delta := (math.Round(a.Confidence*1000) - math.Round(b.Confidence*1000)) / 1000
	lead := delta
	if a.Recommendation != b.Recommendation {
		worstFirst := []string{judge.Reject, judge.Revise, judge.Approve}
		lead = float64(slices.Index(worstFirst, a.Recommendation) - slices.Index(worstFirst, b.Recommendation))
	}
	winner := "tie"
	if lead >= tieBelow {
		winner = "a"
	} else if lead <= -tieBelow {
		winner = "b"
	}
	return PairReview{Reviewed: true, Winner: &winner, Delta: &delta, A: a, B: b}
}

// SumUp says in a sentence what the reasons of a group of failures have in common.
func (r *Reviewer) SumUp(ctx context.Context, reasons []string) (string, error) {
	return r.model.SumUp(ctx, reasons)
}
