package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/plain"
	"audition/internal/scoreboard"
	"audition/store"
)

// Board is a session's figures by target.
type Board struct {
	Header  eval.Header
	Targets []scoreboard.TargetStats
	Leaders *scoreboard.Board
	// Ranking is nil until the session has been ranked.
	Ranking *eval.Ranking
}

// Scoreboard adds a session up, a few scripts at a time.
func (a *App) Scoreboard(stored *store.Session) (board Board, err error) {
	var totals scoreboard.Totals
	err = readParts(stored, func(part *eval.Session) {
		board.Header = part.Header
		totals.Add(part)
	})
	if err != nil {
		return board, err
	}
	board.Ranking = a.RankingOf(board.Header)
	board.Targets, board.Leaders = totals.Stats(), totals.Lead(board.Ranking)
	return board, nil
}

// RankingOf is a session's latest ranking, or nil. One that cannot be read does not keep the session from being shown.
func (a *App) RankingOf(session eval.Header) *eval.Ranking {
	ranking, err := a.store.Ranking(session.ID)
	if err != nil {
		a.notice("warning: a ranking of this session, if it has one, is not shown: %v", err)
	}
	if ranking != nil && ranking.LeftOut > 0 && session.FinishedAt.After(ranking.SessionFinishedAt) {
		a.notice("warning: the ranking is not shown, as the session was resumed since; `audition rank %s` asks only about what is new", session.ID)
		return nil
	}
	return ranking
}

// RankOptions say who ranks, by what, and for how much.
type RankOptions struct {
	// Judge is a provider/model or the name of one of the session's judges; empty means the first of those.
	Judge, Criteria string
	MaxCost         float64
}

// RankJob is a ranking that is ready to start. The caller closes it.
type RankJob struct {
	app      *App
	session  string
	reviewer *engine.Reviewer
	ranker   *engine.Ranker
}

// SessionJudge names the first of a session's judges that is a model, or is empty.
func SessionJudge(stored *store.Session) (string, error) {
	outline, err := stored.Outline()
	for _, rules := range outline.Rules {
		if judges := rules.ModelJudges(); len(judges) > 0 {
			return judges[0].Name, nil
		}
	}
	return "", err
}

// PrepareRank pairs a session's conversations and makes no request. The error may be *UntrustedError.
func (a *App) PrepareRank(stored *store.Session, o RankOptions) (*RankJob, error) {
	session, err := Outline(stored)
	if err != nil {
		return nil, err
	}
	if len(session.Suite.Targets) < 2 {
		return nil, fmt.Errorf("session %s has one target, and rank compares several; add targets or a matrix to the suite", session.ID)
	}
	judge, err := a.rankingJudge(stored, o.Judge)
	if err != nil {
		return nil, err
	}
	kept, err := a.store.PairVerdicts(session.ID)
	if err != nil {
		return nil, err
	}
	job := &RankJob{app: a, session: session.ID}
	job.reviewer, err = a.Reviewer(stored, judge)
	if err != nil {
		return nil, err
	}
	parts := func(visit func(part *eval.Session)) error {
		joiner := attempts.Joiner{Visit: visit, WholeResults: true}
		defer joiner.Flush()
		return stored.Batches(false, joiner.Add)
	}
	job.ranker, err = engine.NewRanker(job.reviewer, parts, engine.RankOptions{
		Criteria: strings.TrimSpace(o.Criteria), MaxCost: o.MaxCost, Kept: kept,
		Keep: func(digest string, verdict eval.PairVerdict) error {
			return a.store.KeepPairVerdict(session.ID, digest, verdict)
		},
	})
	if err != nil {
		job.Close()
		return nil, err
	}
	job.ranker.Ranking.SessionFinishedAt = session.FinishedAt
	return job, nil
}

// rankingJudge asks for trust before it lets a session choose what the user pays for.
func (a *App) rankingJudge(stored *store.Session, named string) (string, error) {
	if named != "" && named != eval.Offline {
		return named, nil
	}
	own, err := SessionJudge(stored)
	if err != nil {
		return "", err
	}
	if own == "" || named == eval.Offline {
		return "", errors.New("rank needs a model as its judge, since the offline judge needs a reference; add --judge PROVIDER/MODEL")
	}
	return own, a.CheckTrust(stored)
}

// Close drops the judge's connections.
func (j *RankJob) Close() { j.reviewer.Close() }

// Calls is how many questions the judge is to be asked.
func (j *RankJob) Calls() int { return j.ranker.Estimate.Calls }

// Forecast says what Run will take.
func (j *RankJob) Forecast() string {
	estimate, pairs := j.ranker.Estimate, plain.Count(len(j.ranker.Ranking.Pairs), "pair")
	if estimate.Calls == 0 {
		return pairs + ": every verdict is known, so this costs nothing."
	}
	cost := "at an unknown price"
	if estimate.Cost != nil {
		cost = "for about " + plain.Cost(estimate.Cost)
	}
	saved := ""
	if estimate.Calls < 2*len(j.ranker.Ranking.Pairs) {
		saved = " The rest need no call."
	}
	return fmt.Sprintf("%s, each in both orders: %s to %s, about %d tokens, %s.%s",
		pairs, plain.Count(estimate.Calls, "call"), j.ranker.Ranking.Judge, estimate.InputTokens+estimate.OutputTokens, cost, saved)
}

// Ranked is the result of a ranking, whole or not.
type Ranked struct {
	scoreboard.WinRates
	// Usage is what this run took; kept verdicts take nothing.
	Usage eval.Usage     `json:"usage"`
	Pairs []eval.Pairing `json:"pairs"`
	// Problem says why some pairs have no verdict, or is nil.
	Problem error `json:"-"`
}

// Run asks the judge, and makes the result the session's ranking unless no pair got a verdict.
// Each verdict is kept as it comes, so an interrupted job loses none.
func (j *RankJob) Run(ctx context.Context, progress func(done int)) (*Ranked, error) {
	stopped, ranking := j.ranker.Run(ctx, progress), &j.ranker.Ranking
	if errors.Is(stopped, eval.ErrCredentials) {
		return nil, CouldNotMeasure(stopped)
	} else if stopped != nil && !errors.Is(stopped, engine.ErrLimit) {
		return nil, stopped
	}
	done := &Ranked{WinRates: scoreboard.Rank(ranking), Usage: j.ranker.Usage, Pairs: ranking.Pairs}
	switch at := slices.IndexFunc(ranking.Pairs, func(p eval.Pairing) bool { return p.Errored() }); {
	case stopped != nil:
		done.Problem = CouldNotMeasure(fmt.Errorf("%w, with %d of %s judged; rank again with a higher one to go on from there",
			stopped, done.Judged, plain.Count(len(ranking.Pairs), "pair")))
	case at >= 0:
		verdicts := ranking.Pairs[at].Verdicts
		done.Problem = CouldNotMeasure(fmt.Errorf("the judge failed on %s, which ranking again will retry: %s",
			plain.Count(done.Errored, "pair"), cmp.Or(verdicts[0].Error, verdicts[1].Error)))
	case ranking.LeftOut > 0:
		done.Problem = CouldNotMeasure(fmt.Errorf("%s did not reach the end and could not be compared; `audition resume %s` plays them",
			plain.Count(ranking.LeftOut, "conversation"), j.session))
	}
	if done.Judged == 0 {
		return done, nil
	}
	return done, j.app.store.SetRanking(j.session, ranking)
}
