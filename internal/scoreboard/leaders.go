package scoreboard

import (
	"math"
	"slices"

	"audition/engine/eval"
	"audition/internal/gate/stats"
)

// Confidence is that of every interval, and of telling targets apart.
const Confidence = 0.95

// Rate is a mean over scripts, with its interval.
type Rate struct {
	Value float64
	Interval
	Scripts int
	// Lacking counts the scripts on which only other targets were measured.
	Lacking int
	// earned is the rate with what the target did not finish counted against it.
	earned float64
}

// proven orders the targets, so that none leads by erroring on the hard scripts. It is in billionths, so that equal rates tie.
func (r *Rate) proven() float64 { return math.Round(1e9 * r.earned) }

// rateOf is nil without scripts.
func rateOf(sum float64, scripts, lacking int) *Rate {
	if scripts == 0 {
		return nil
	}
	value := rounded(sum / float64(scripts))
	return &Rate{Value: value, Interval: *IntervalOf(value, scripts), Scripts: scripts, Lacking: lacking, earned: sum / float64(scripts+lacking)}
}

// Standing is a target's row. A figure that is not known is nil, or 0 for a time.
type Standing struct {
	*Target
	// Place counts from 1; equals share one. It is 0 for a target that was not measured.
	Place               int
	Pass, Win           *Rate
	AllPass             *float64
	Latency, FirstToken eval.Millis
	// Cost is for each passed conversation. It is infinite for a target with a known price that passed nothing.
	Cost *float64
	// LikeBest means that the scripts cannot tell it from the best. Unbeaten means that no other is as good for less, or better for the same.
	LikeBest, Unbeaten bool
}

// Board is the leaderboard.
type Board struct {
	// Rows has the best first.
	Rows []Standing
	// Attempts is the k of pass^k.
	Attempts int
	// Ranking is nil if there is none. With one, quality is the win rate, and otherwise the pass rate.
	Ranking *eval.Ranking
	Ranked  WinRates
	Factors []Factor
}

// Quality is the rate that orders the board.
func (b *Board) Quality(row *Standing) *Rate {
	if b.Ranking != nil {
		return row.Win
	}
	return row.Pass
}

// QualityOf is Quality for a target's name. It is nil for a target that lacks the rate.
func (b *Board) QualityOf(target string) *Rate {
	at := slices.IndexFunc(b.Rows, func(row Standing) bool { return row.Name == target })
	if at < 0 {
		return nil
	}
	return b.Quality(&b.Rows[at])
}

// byScript holds what a row's quality is the mean of.
func (b *Board) byScript(row *Standing) map[string]stats.Trials {
	if b.Ranking == nil {
		return row.passed
	}
	if wins := b.Ranked.Of(row.Name); wins != nil {
		return wins.byScript
	}
	return nil
}

// Lead sets targets against each other. The ranking may be nil.
func Lead(targets []*Target, ranking *eval.Ranking) *Board {
	b := &Board{Ranking: ranking}
	if ranking != nil {
		b.Ranked = Rank(ranking)
	}
	for _, t := range targets {
		for _, trials := range t.Records {
			b.Attempts = max(b.Attempts, trials.Total)
		}
	}
	for _, t := range targets {
		b.Rows = append(b.Rows, b.standingOf(t, targets))
	}
	b.Factors = b.factors()
	slices.SortStableFunc(b.Rows, func(x, y Standing) int { return BetterFirst(b.Quality(&x), b.Quality(&y)) })
	b.place()
	b.markUnbeaten()
	return b
}

func (b *Board) standingOf(t *Target, all []*Target) Standing {
	row := Standing{Target: t, Win: b.Ranked.Of(t.Name).Rate(), Latency: Median(t.Latencies), FirstToken: Median(t.FirstTokens), Cost: t.CostPerPass()}
	var sum float64
	for _, trials := range t.Records {
		sum += trials.Rate()
	}
	lacking := 0
	for _, script := range t.unmeasured {
		if slices.ContainsFunc(all, func(other *Target) bool { return other.passed[script].Total > 0 }) {
			lacking++
		}
	}
	row.Pass = rateOf(sum, len(t.Records), lacking)
	if row.Pass != nil && t.Summary.Errored > t.Summary.Passed+t.Summary.Failed {
		// Its few measured attempts say too little, even if they cover every script.
		row.Pass.earned = min(row.Pass.earned, float64(t.Summary.Passed)/float64(t.Summary.Total-t.Summary.Pending))
	}
	allPass, _ := t.PassChances()
	if chance, measured := allPass[b.Attempts]; measured && b.Attempts > 1 {
		row.AllPass = &chance
	}
	return row
}

// Median is 0 for no times. It sorts them.
func Median(times []eval.Millis) eval.Millis {
	slices.Sort(times)
	return Percentile(times, 0.5)
}

// Percentile is the lowest of sorted times that a share of them do not exceed, or 0.
func Percentile(sorted []eval.Millis, share float64) eval.Millis {
	if len(sorted) == 0 {
		return 0
	}
	rank := int(math.Ceil(share*float64(len(sorted)) - 1e-9))
	return sorted[min(max(rank, 1), len(sorted))-1]
}

// place numbers the rows, and tests each against the first on the scripts that both have, allowing for the number of tests.
func (b *Board) place() {
	var chances []float64
	for i := range b.Rows {
		row := &b.Rows[i]
		if b.Quality(row) == nil {
			break
		}
		row.Place = i + 1
		if i == 0 {
			continue
		}
		if b.Quality(row).proven() == b.Quality(&b.Rows[i-1]).proven() {
			row.Place = b.Rows[i-1].Place
		}
		chances = append(chances, min(1, 2*stats.PairedTest(b.against(&b.Rows[0], row)).Fall))
	}
	for i, chance := range stats.Holm(chances) {
		b.Rows[i+1].LikeBest = chance >= 1-Confidence
	}
}

// against makes each shared script one trial, which goes to the target that did better on it. Further attempts
// sharpen that verdict but add no trials, as equal targets may well be good at different scripts.
func (b *Board) against(best, other *Standing) (pairs []stats.Pair) {
	second := b.byScript(other)
	for script, ours := range b.byScript(best) {
		if theirs, shared := second[script]; shared {
			var pair stats.Pair
			pair.Before.Add(ours.Rate() > theirs.Rate())
			pair.After.Add(ours.Rate() < theirs.Rate())
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// markUnbeaten weighs only targets whose quality and cost are both known, and only if there are several.
// The cost of one that lacks most scripts says little.
func (b *Board) markUnbeaten() {
	var known []*Standing
	for i := range b.Rows {
		if row := &b.Rows[i]; b.Quality(row) != nil && b.Quality(row).Lacking <= b.Quality(row).Scripts && row.Cost != nil {
			known = append(known, row)
		}
	}
	for _, row := range known {
		row.Unbeaten = len(known) > 1 && !math.IsInf(*row.Cost, 1) && !slices.ContainsFunc(known, func(other *Standing) bool {
			gain, saving := b.Quality(other).proven()-b.Quality(row).proven(), *row.Cost-*other.Cost
			return gain >= 0 && saving >= 0 && gain+saving > 0
		})
	}
}
