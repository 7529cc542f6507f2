package engine

// This file lets Audition's own commands reach the packages under engine/internal.
// Its names are not part of the promised API (docs/reference/go-api.md), and may change in any release.

import (
	"context"

	"audition/engine/eval"
	"audition/engine/internal/blame"
	"audition/engine/internal/changes"
	"audition/engine/internal/discover"
	"audition/engine/internal/explore"
	"audition/engine/internal/llm"
	"audition/engine/internal/metric"
	"audition/engine/internal/minimize"
	"audition/engine/internal/play"
	"audition/engine/internal/proof"
	"audition/engine/internal/rank"
	"audition/engine/internal/reach"
	"audition/engine/internal/review"
	"audition/engine/internal/secret"
)

// For `audition check`.
type (
	Estimate = play.Estimate
	Probe    = play.Probe
)

// Estimate forecasts the calls and the cost of running the suite.
func (e *Engine) Estimate() Estimate { return e.play.Estimate() }

// Probe tries each target with the first turn that it would get, and each other model with a small task.
func (e *Engine) Probe(ctx context.Context) []Probe { return e.play.Probe(ctx) }

// ResumeStored is Resume for a session of any size, such as a store.Session.
func (e *Engine) ResumeStored(ctx context.Context, stored play.Stored, recorder eval.Recorder) error {
	return e.play.ResumeStored(ctx, stored, recorder)
}

// RescoreStored is Rescore for a session of any size.
func (e *Engine) RescoreStored(ctx context.Context, stored play.Stored, fresh bool, recorder eval.Recorder) error {
	return e.play.RescoreStored(ctx, stored, fresh, recorder)
}

// For `audition blame`.
type (
	Agents       = changes.Agents
	Breakage     = blame.Breakage
	BlameOptions = blame.Options
	Blamed       = blame.Result
)

// For `audition review` and `audition rank`.
type (
	Reviewer    = review.Reviewer
	PairReview  = review.PairReview
	Ranker      = rank.Ranker
	RankOptions = rank.Options
)

// For `audition explore`.
type (
	ExploreReport = explore.Report
	Finding       = explore.Finding
)

// Explore looks for conversations that break the rules of a suite that PrepareExploration gave.
func (e *Engine) Explore(ctx context.Context, stored []eval.Conversation, recorder explore.Recorder, notify func(string)) error {
	return explore.Run(ctx, e.play, stored, recorder, notify)
}

// DocumentDiff is the result of `audition diff`.
type DocumentDiff = metric.DocumentDiff

// ErrNoCause means that the replays of Blame could not show which change breaks a script.
var ErrNoCause = blame.ErrNoCause

// Each of these is documented where it is defined.
var (
	Blame               = blame.Run
	Diff                = metric.Diff
	FailingTurn         = minimize.FailingTurn
	Discover            = discover.Bot
	PrepareExploration  = explore.Prepare
	ReportOnExploration = explore.ReportOn
	VariationText       = explore.KindText
	SetupChanges        = changes.OfTargets
	NewProofLoan        = proof.NewLoan
	SettleMerged        = proof.SettleSession
	NewRanker           = rank.New
	NewReviewer         = review.New
	ProvidersWithKeys   = llm.WithKeys
	Reaches             = reach.Of
)

// Secrets are those that the engine masks, for text that is shown before it is played.
func (e *Engine) Secrets() *secret.Set { return e.play.Secrets() }
