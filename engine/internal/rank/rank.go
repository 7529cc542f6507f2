// Package rank has a judge compare the conversations of a session in pairs.
package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/engine/internal/llm"
	"audition/engine/internal/play"
	"audition/engine/internal/review"
	"audition/internal/plain"
)

// Options adjust a ranking.
type Options struct {
	// Criteria say what makes a conversation better; empty means helpfulness.
	Criteria string
	// MaxCost, in US dollars, keeps a call from starting if it would likely go beyond.
	MaxCost float64
	// Kept holds earlier verdicts by the digest of their question, which is not asked again.
	Kept map[string]eval.PairVerdict
	// Keep, if set, is given each new verdict as it comes, one at a time. An error stops the ranking.
	Keep func(digest string, verdict eval.PairVerdict) error
}

// Parts reads a session a few whole scripts at a time.
type Parts func(visit func(part *eval.Session)) error

// Ranker has a judge compare a session's conversations in pairs, each in both orders. It calls no target.
type Ranker struct {
	// Ranking has every pair. Run fills in the verdicts that are missing.
	Ranking eval.Ranking
	// Estimate forecasts what Run will take, and Usage is what it took.
	Estimate, Usage eval.Usage

	judge   *judge.Pairwise
	options Options
	parts   Parts
	// due is in the order of the scripts.
	due []*pairQuestion

	mu sync.Mutex
	// reserved is the likely cost of the calls under way, and overrun the most by which a call has multiplied its forecast.
	reserved, overrun float64
}

// pairQuestion is a question that has no verdict yet. Its conversations are read again when it is asked, to save memory.
type pairQuestion struct {
	first, second eval.Key
	forecast      eval.Usage
	// answers are the places that wait for the verdict; several targets may have said the same.
	answers []verdictPlace
}

type verdictPlace struct{ pair, order int }

// New pairs the targets' conversations and estimates the cost. It makes no request.
func New(r *review.Reviewer, parts Parts, o Options) (*Ranker, error) {
	model := r.Model()
	if o.MaxCost > 0 && llm.PriceOf(model) == nil {
		return nil, play.NoPrice(model)
	}
	pairwise, err := r.Pairwise(o.Criteria)
	if err != nil {
		return nil, err
	}
	k := &Ranker{judge: pairwise, options: o, parts: parts, overrun: 1, Ranking: eval.Ranking{Judge: model.Name, Criteria: r.Mask(o.Criteria)}}
	waiting := map[string]*pairQuestion{}
	err = parts(func(part *eval.Session) { k.addPart(part, model, waiting) })
	if err != nil {
		return nil, err
	}
	if len(k.Ranking.Pairs) == 0 {
		return nil, errors.New("no script was played to its end by two targets, so there are no pairs to compare; run a suite with several targets, or resume this one")
	}
	return k, nil
}

func (k *Ranker) addPart(part *eval.Session, model eval.Model, waiting map[string]*pairQuestion) {
	scripts := part.Suite.ScriptsByID()
	rivals := map[eval.Key][]*eval.Conversation{}
	for i := range part.Conversations {
		c := &part.Conversations[i]
		if c.Confirming {
			continue
		}
		if !finished(c) {
			k.Ranking.LeftOut++
		}
		round := eval.Key{Script: c.Script, Attempt: c.Attempt}
		for _, rival := range rivals[round] {
			switch {
			case finished(rival) && finished(c):
				k.addPair(scripts[c.Script], [2]*eval.Conversation{rival, c}, model, waiting)
			case finished(rival):
				k.addWalkover(rival, c)
			case finished(c):
				k.addWalkover(c, rival)
			}
		}
		rivals[round] = append(rivals[round], c)
	}
}

// finished includes a target's own loop, since leaving that out would flatter it.
func finished(c *eval.Conversation) bool { return c.Played || play.FailedPartWay(c) }

// addWalkover keeps a target from leading because it crashed on the hard scripts. One that was only interrupted loses nothing.
func (k *Ranker) addWalkover(winner, loser *eval.Conversation) {
	if loser.Status == eval.Pending {
		return
	}
	if k.Ranking.Walkovers == nil {
		k.Ranking.Walkovers = map[string]eval.Walkovers{}
	}
	won, lost := k.Ranking.Walkovers[winner.Target], k.Ranking.Walkovers[loser.Target]
	won.Won++
	lost.Lost++
	k.Ranking.Walkovers[winner.Target], k.Ranking.Walkovers[loser.Target] = won, lost
}

func (k *Ranker) addPair(script *eval.Script, both [2]*eval.Conversation, model eval.Model, waiting map[string]*pairQuestion) {
	pair := eval.Pairing{Script: both[0].Script, Attempt: both[0].Attempt, Targets: [2]string{both[0].Target, both[1].Target}}
	for order := range both {
		question := k.judge.Question(script, both[order], both[1-order])
		pair.Alike = question.Alike
		if pair.Alike {
			pair.Verdicts[order] = eval.PairVerdict{Winner: eval.WinnerTie, Justification: "The conversations are the same, so the judge was not asked."}
			continue
		}
		if verdict, kept := k.options.Kept[question.Digest]; kept {
			pair.Verdicts[order] = verdict
			continue
		}
		due := waiting[question.Digest]
		if due == nil {
			due = &pairQuestion{first: both[order].Key, second: both[1-order].Key, forecast: play.ForecastVerdict(model, question.Text())}
			waiting[question.Digest] = due
			k.due = append(k.due, due)
			k.Estimate = k.Estimate.Plus(due.forecast)
		}
		due.answers = append(due.answers, verdictPlace{len(k.Ranking.Pairs), order})
	}
	k.Ranking.Pairs = append(k.Ranking.Pairs, pair)
}

// Run asks for the missing verdicts, script by script, and tells progress (if set) how many are in. A fault of the judge is
// recorded in its pair: an error means a stop, by cancellation, ErrLimit, eval.ErrCredentials or Keep.
func (k *Ranker) Run(ctx context.Context, progress func(done int)) error {
	group, calls := errgroup.WithContext(ctx)
	slots := make(chan struct{}, review.AtOnce)
	started, done := 0, 0
	ask := func(due *pairQuestion, question judge.Question) error {
		slots <- struct{}{}
		select {
		case <-calls.Done(): // the group or the context tells why
			return nil
		default:
		}
		likely, err := k.reserve(due)
		if err != nil {
			return err
		}
		answered := make(chan struct{})
		group.Go(func() error {
			defer func() { <-slots }()
			defer close(answered)
			verdict, usage, err := k.judge.Ask(calls, &question)
			k.mu.Lock()
			defer k.mu.Unlock()
			k.settle(due, likely, usage)
			if err != nil {
				return err
			}
			done++
			if progress != nil {
				progress(done)
			}
			return k.record(due, question.Digest, verdict)
		})
		if started == 0 && k.options.MaxCost > 0 {
			<-answered // a model that thinks first costs many times its forecast
		}
		return nil
	}

	var stopped error
	readErr := k.parts(func(part *eval.Session) {
		scripts := part.Suite.ScriptsByID()
		conversations := make(map[eval.Key]*eval.Conversation, len(part.Conversations))
		for i := range part.Conversations {
			conversations[part.Conversations[i].Key] = &part.Conversations[i]
		}
		for ; started < len(k.due) && stopped == nil && calls.Err() == nil; started++ {
			due := k.due[started]
			first, second := conversations[due.first], conversations[due.second]
			if first == nil || second == nil {
				return
			}
			stopped = ask(due, k.judge.Question(scripts[first.Script], first, second))
		}
	})
	return cmp.Or(group.Wait(), ctx.Err(), stopped, readErr)
}

// reserve sets a call's likely cost aside, if the limit leaves room for it.
func (k *Ranker) reserve(due *pairQuestion) (float64, error) {
	if k.options.MaxCost <= 0 {
		return 0, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	likely, spent := *due.forecast.Cost*k.overrun, 0.0
	if k.Usage.Calls > 0 {
		if k.Usage.Cost == nil {
			return 0, fmt.Errorf("%w: the judge did not report its tokens, so --max-cost cannot be kept", play.ErrLimit)
		}
		spent = *k.Usage.Cost
	}
	if spent+k.reserved+likely > k.options.MaxCost {
		return 0, fmt.Errorf("%w: --max-cost is %s", play.ErrLimit, plain.Cost(&k.options.MaxCost))
	}
	k.reserved += likely
	return likely, nil
}

func (k *Ranker) settle(due *pairQuestion, reserved float64, usage eval.Usage) {
	k.Usage, k.reserved = k.Usage.Plus(usage), k.reserved-reserved
	if usage.Cost != nil && reserved > 0 {
		k.overrun = max(k.overrun, *usage.Cost / *due.forecast.Cost)
	}
}

func (k *Ranker) record(due *pairQuestion, digest string, verdict eval.PairVerdict) error {
	for _, place := range due.answers {
		k.Ranking.Pairs[place.pair].Verdicts[place.order] = verdict
	}
	if verdict.Error != "" || k.options.Keep == nil {
		return nil
	}
	return k.options.Keep(digest, verdict)
}
