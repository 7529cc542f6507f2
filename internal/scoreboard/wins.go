package scoreboard

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/internal/gate/stats"
)

// Wins is how one target did in its pairs.
type Wins struct {
	Name string `json:"name"`
	// WinRate is the mean over scripts of the share of pairs won, where a tie counts half. It is nil if no pair was judged.
	WinRate *float64 `json:"win_rate"`
	// Interval is the 95% interval of WinRate, with a script as the unit.
	Interval *Interval `json:"interval"`
	Won      int       `json:"wins"`
	Lost     int       `json:"losses"`
	Tied     int       `json:"ties"`

	// byScript holds half-points: 2 for a win, 1 for a tie.
	byScript map[string]stats.Trials
	scripts  []string
	rate     *Rate
}

// Rate is nil for a target with no judged pair, or none at all.
func (w *Wins) Rate() *Rate {
	if w == nil {
		return nil
	}
	return w.rate
}

// sumUp gives each script the same weight, since the pairs of one script rise and fall together.
func (w *Wins) sumUp(judgedScripts int, walkovers eval.Walkovers) {
	var sum float64
	for _, script := range w.scripts {
		sum += w.byScript[script].Rate()
	}
	w.rate = rateOf(sum, len(w.scripts), judgedScripts-len(w.scripts))
	if w.rate == nil {
		return
	}
	w.WinRate = &w.rate.Value
	w.Interval = &w.rate.Interval
	if walkovers.Won+walkovers.Lost > 0 {
		judged := float64(w.Won + w.Lost + w.Tied)
		w.rate.earned = (w.rate.Value*judged + float64(walkovers.Won)) / (judged + float64(walkovers.Won+walkovers.Lost))
	}
}

// WinRates is a ranking added up.
type WinRates struct {
	// Targets has the best first.
	Targets  []*Wins `json:"targets"`
	Judge    string  `json:"judge"`
	Criteria string  `json:"criteria,omitempty"`
	// Judged counts the pairs with both verdicts, and ChangedWithOrder those of them whose verdicts disagree.
	Judged           int `json:"judged"`
	ChangedWithOrder int `json:"changed_with_order"`
	// Errored pairs, and those NotAsked, are in no rate; the latter include all of a script that was asked about in part.
	Errored  int `json:"errored"`
	NotAsked int `json:"not_asked"`
	// LeftOut counts unfinished conversations.
	LeftOut int `json:"left_out"`
}

// Of returns a target's wins, or nil.
func (r *WinRates) Of(target string) *Wins {
	if at := slices.IndexFunc(r.Targets, func(w *Wins) bool { return w.Name == target }); at >= 0 {
		return r.Targets[at]
	}
	return nil
}

// Rank adds up a ranking. A pair that lacks a verdict is in no rate. Identical conversations tie unasked, so by themselves they would make
// all targets look equal: nothing counts from the script at which asking stopped, nor at all if the judge failed more often than it answered.
func Rank(ranking *eval.Ranking) WinRates {
	r := WinRates{Judge: ranking.Judge, Criteria: ranking.Criteria, LeftOut: ranking.LeftOut}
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
			r.Judged++
			if pair.ChangedWithOrder() {
				r.ChangedWithOrder++
			}
			judged[pair.Script] = true
			r.Of(pair.Targets[0]).add(pair)
			r.Of(pair.Targets[1]).add(pair)
		}
	}
	for _, wins := range r.Targets {
		wins.sumUp(len(judged), ranking.Walkovers[wins.Name])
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
		w.Won++
		p.Passed += 2
	case "":
		w.Tied++
		p.Passed++
	default:
		w.Lost++
	}
	p.Total += 2
	w.byScript[pair.Script] = p
}

// BetterFirst orders rates from the highest. Of equal ones, that over more scripts comes first; unmeasured ones come last.
func BetterFirst(a, b *Rate) int {
	unmeasured := &Rate{earned: -1}
	a, b = cmp.Or(a, unmeasured), cmp.Or(b, unmeasured)
	return cmp.Or(cmp.Compare(b.proven(), a.proven()), cmp.Compare(b.Scripts, a.Scripts))
}
