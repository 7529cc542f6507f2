package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/engine/suite"
	"audition/store"
)

// DefaultReviewQueue takes what a reviewing model escalates.
const DefaultReviewQueue = "review"

const reviewQueueDescription = "Replies that a reviewing model escalated"

// ReviewOptions say which model reviews what, and into which queue.
type ReviewOptions struct {
	Table
	// Judge is a provider/model, or the name of one of the session's judges.
	Judge, Queue string
	Pick         report.Pick
	// OnStart, if set, is told how many rows there are to review.
	OnStart func(rows int)
}

// Reviewed is the result of a model's review.
type Reviewed struct {
	Results []ReviewResult `json:"results"`
	Queue   string         `json:"queue"`
	// Enqueued leaves out what the queue already had.
	Enqueued int        `json:"enqueued"`
	Usage    eval.Usage `json:"usage"`
}

// ReviewResult has a Review or, for a row with two outputs, a PairReview.
type ReviewResult struct {
	RowIndex int           `json:"row_index"`
	Ref      *eval.TurnRef `json:"ref,omitempty"`
	*eval.Review
	*engine.PairReview
	Item store.Item `json:"-"`
}

// Items gives each output of each row with its review.
func (r *Reviewed) Items() (items []store.Item) {
	for _, result := range r.Results {
		if result.PairReview == nil {
			result.Item.Review = result.Review
			items = append(items, result.Item)
			continue
		}
		a, b := result.Item.Row, result.Item.Row
		a.OutputB, b.OutputB, b.Output = nil, nil, *a.OutputB
		items = append(items, store.Item{Row: a, Review: &result.A}, store.Item{Row: b, Review: &result.B})
	}
	return items
}

// Outcome is Unmeasured if the reviewer failed on any reply.
func (r *Reviewed) Outcome() error {
	if slices.ContainsFunc(r.Items(), func(item store.Item) bool { return item.Review.Error != "" }) {
		return Unmeasured
	}
	return nil
}

// Review has a model review a file's rows or a session's turns, and queues those that need a person.
func (a *App) Review(ctx context.Context, source string, o ReviewOptions) (*Reviewed, error) {
	if strings.TrimSpace(o.Queue) == "" {
		return nil, errors.New("--queue needs a name")
	}
	if !IsRowsFile(source) {
		stored, err := a.store.Find(source)
		if err != nil {
			return nil, err
		}
		return a.reviewSession(ctx, stored, o)
	}
	if o.Pick != (report.Pick{}) {
		return nil, errors.New("--failures, --split and --sample pick turns of a session, not rows of a file")
	}
	items, err := a.FileItems(source, o.Table)
	if err != nil {
		return nil, err
	}
	reviewer, err := reviewerNamed(o.Judge)
	if err != nil {
		return nil, err
	}
	defer reviewer.Close()
	return a.reviewItems(ctx, reviewer, items, o)
}

// ReviewDoubtful reviews a session's failures and split verdicts into a queue of their own, which exists afterwards even if empty.
func (a *App) ReviewDoubtful(ctx context.Context, stored *store.Session, judge string) (queue string, err error) {
	header, err := stored.Header()
	if err != nil {
		return "", err
	}
	queue = DefaultReviewQueue + "-" + header.ID
	done, err := a.reviewSession(ctx, stored, ReviewOptions{Judge: judge, Queue: queue, Pick: report.Pick{Failures: true, Split: true, Distinct: true}})
	if err != nil {
		return "", err
	}
	if done.Outcome() != nil {
		a.notice("the reviewer failed on some replies; they are queued with high priority")
	}
	return queue, a.ensureQueue(queue, reviewQueueDescription)
}

func (a *App) reviewSession(ctx context.Context, stored *store.Session, o ReviewOptions) (*Reviewed, error) {
	reviewer, err := a.Reviewer(stored, o.Judge)
	if err != nil {
		return nil, err
	}
	defer reviewer.Close()
	session, err := Load(stored)
	if err != nil {
		return nil, err
	}
	items := session.Items(o.Pick)
	if len(items) == 0 && !o.Pick.Failures && !o.Pick.Split {
		return nil, fmt.Errorf("session %s has no replies to review", session.ID)
	}
	return a.reviewItems(ctx, reviewer, items, o)
}

// Reviewer prefers the session's own judge of that name, with its address and its .env. For a session
// made elsewhere, a plain provider/model goes by the user's settings and so needs no trust. The caller closes it.
func (a *App) Reviewer(stored *store.Session, judge string) (*engine.Reviewer, error) {
	outline, err := stored.Outline()
	if err != nil {
		return nil, err
	}
	for _, rules := range outline.Rules {
		for _, m := range rules.Judges {
			custom := m.BaseURL != "" || m.Name != m.Provider+"/"+m.Model
			if m.Name != judge || m.Provider == eval.Offline || (!custom && !a.store.Trusted(stored)) {
				continue
			}
			trusted, err := a.TrustedSuite(stored)
			if err != nil {
				return nil, err
			}
			return engine.NewReviewer(m, trusted.Env, a.options.Code)
		}
	}
	return reviewerNamed(judge)
}

func reviewerNamed(judge string) (*engine.Reviewer, error) {
	model, env, err := suite.Model(judge, nil)
	if err != nil {
		return nil, err
	}
	return engine.NewReviewer(model, env, eval.CodeRefused)
}

func (a *App) reviewItems(ctx context.Context, reviewer *engine.Reviewer, items []store.Item, o ReviewOptions) (*Reviewed, error) {
	if o.OnStart != nil {
		o.OnStart(len(items))
	}
	results, err := reviewEach(ctx, reviewer, items)
	if errors.Is(err, eval.ErrCredentials) {
		err = CouldNotMeasure(err)
	}
	if err != nil {
		return nil, err
	}
	done := &Reviewed{Results: results, Queue: o.Queue}
	var escalated []store.Item
	for _, item := range done.Items() {
		done.Usage = done.Usage.Plus(item.Review.Usage)
		if item.Review.Escalated {
			item.Priority = *item.Review.Priority
			escalated = append(escalated, item)
		}
	}
	done.Enqueued, err = a.enqueueOnce(o.Queue, escalated)
	return done, err
}

func reviewEach(ctx context.Context, reviewer *engine.Reviewer, items []store.Item) ([]ReviewResult, error) {
	var single, paired []eval.Row
	for _, item := range items {
		if item.OutputB == nil {
			single = append(single, item.Row)
		} else {
			paired = append(paired, item.Row)
		}
	}
	reviews, err := reviewer.Review(ctx, single)
	if err != nil {
		return nil, err
	}
	pairs, err := reviewer.Pairs(ctx, paired)
	if err != nil {
		return nil, err
	}
	results := make([]ReviewResult, len(items))
	for i, item := range items {
		results[i] = ReviewResult{RowIndex: i, Ref: item.Ref, Item: item}
		if item.OutputB == nil {
			results[i].Review, reviews = &reviews[0], reviews[1:]
		} else {
			results[i].PairReview, pairs = &pairs[0], pairs[1:]
		}
	}
	return results, nil
}

// enqueueOnce adds the items that the queue does not have yet. The store recognises only a session's turns, not a file's rows.
func (a *App) enqueueOnce(queue string, items []store.Item) (int, error) {
	if len(items) == 0 {
		return 0, nil
	}
	if err := a.ensureQueue(queue, reviewQueueDescription); err != nil {
		return 0, err
	}
	existing, err := a.store.Items(queue)
	if err != nil {
		return 0, err
	}
	queued := map[string]int{}
	for _, item := range existing {
		queued[rowKey(item.Row)]++
	}
	added, err := a.store.Enqueue(queue, slices.DeleteFunc(items, func(item store.Item) bool {
		key := rowKey(item.Row)
		queued[key]--
		return queued[key] >= 0
	}))
	return len(added), err
}

func rowKey(row eval.Row) string {
	row.Label = nil
	key, _ := json.Marshal(row) // only a label could be NaN
	return string(key)
}
