package scoreboard

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/internal/gate/stats"
)

// Wins adds up one target's pairs.
type Wins struct {
	Name            string
	Won, Lost, Tied int
	// byScript holds half-points: 2 for a win, 1 for a tie.
	byScript map[string]stats.Trials
	scripts  []string
	// lacking counts the scripts on which only other targets were judged.
	lacking int
}

// Rate gives each script the same weight, since the pairs of one script rise and fall together.
func (w *Wins) Rate() *Rate {
	if w == nil {
		return nil
	}
	var sum float64
	for _, script := range w.scripts {
		sum += w.byScript[script].Rate()
	}
	return rateOf(sum, len(w.scripts), w.lacking)
}

// Ranked is a ranking added up.
type Ranked struct {
	// Targets has the best first.
	Targets                                     []*Wins
	Judged, ChangedWithOrder, Errored, NotAsked int
}

// Of returns a target's wins, or nil.
func (r *Ranked) Of(target string) *Wins {
	if at := slices.IndexFunc(r.Targets, func(w *Wins) bool { return w.Name == target }); at >= 0 {
		return r.Targets[at]
	}
	return nil
}

// Rank adds up a ranking. A pair that lacks a verdict is in no rate. Identical conversations tie unasked, so by themselves they would make
// all targets look equal: nothing counts from the script at which asking stopped, nor at all if the judge failed more often than it answered.
func Rank(ranking *eval.Ranking) (r Ranked) {
	asked, judged := askedPairs(ranking.Pairs), map[string]bool{}
	useless := mostlyErrored(ranking.Pairs[:asked])
	for i := range ranking.Pairs {
		pair := &ranking.Pairs[i]
		for _, target := range pair.Targets {
			if r.Of(target) == nil {
				r.Targets = append(r.Targets, &Wins{Name: target, byScript: map[string]stats.Trials{}})
			}
		}
		switch {
		case pair.Errored():
			r.Errored++
		case i >= asked:
			r.NotAsked++
		case !useless:
			if r.Judged++; pair.ChangedWithOrder() {
				r.ChangedWithOrder++
			}
			judged[pair.Script] = true
			r.Of(pair.Targets[0]).add(pair)
			r.Of(pair.Targets[1]).add(pair)
		}
	}
	for _, wins := range r.Targets {
		wins.lacking = len(judged) - len(wins.scripts)
	}
	slices.SortStableFunc(r.Targets, func(a, b *Wins) int { return BetterFirst(a.Rate(), b.Rate()) })
	return r
}

// askedPairs counts the pairs before the first script that was not asked about in full.
func askedPairs(pairs []eval.Pairing) int {
	at := slices.IndexFunc(pairs, func(p eval.Pairing) bool { return !p.Judged() && !p.Errored() })
	if at < 0 {
		return len(pairs)
	}
	return slices.IndexFunc(pairs, func(p eval.Pairing) bool { return p.Script == pairs[at].Script })
}

func mostlyErrored(pairs []eval.Pairing) bool {
	lead := 0
	for i := range pairs {
		if pairs[i].Errored() {
			lead++
		} else if !pairs[i].Alike {
			lead--
		}
	}
	return lead > 0
}

func (w *Wins) add(pair *eval.Pairing) {
	p, seen := w.byScript[pair.Script]
	if !seen {
		w.scripts = append(w.scripts, pair.Script)
	}
	switch pair.Winner() {
	case w.Name:
		w.Won, p.Passed = w.Won+1, p.Passed+2
	case "":
		w.Tied, p.Passed = w.Tied+1, p.Passed+1
	default:
		w.Lost++
	}
	p.Total += 2
	w.byScript[pair.Script] = p
}

// BetterFirst orders rates from the highest. Of equal ones, that over more scripts comes first; unmeasured ones come last.
func BetterFirst(a, b *Rate) int {
	unmeasured := &Rate{Value: -1, Scripts: 1}
	a, b = cmp.Or(a, unmeasured), cmp.Or(b, unmeasured)
	return cmp.Or(cmp.Compare(b.proven(), a.proven()), cmp.Compare(b.Scripts, a.Scripts))
}
