package gate

import (
	"cmp"
	"math"
	"slices"

	"audition/internal/gate/stats"
)

// The limits of the rule. simulation_test.go measures the false alarms and the misses that follow from them.
const (
	// believed is the largest share of flips that chance may explain, for them to count as regressions.
	believed = 0.03
	// settled is the share at which no more confirming attempts are made.
	settled = 0.01
	// unseenCoins is how many scripts are taken to pass only half of the time without having shown it yet.
	unseenCoins = 2
	// shiftLevel is the p-value for one script whose rate moved without flipping.
	shiftLevel = 0.005
	// trendLevel is the one-sided p-value for a whole target.
	trendLevel = 0.02

	leastConfirming = 2
	leastStreak     = 4
	// So many confirming failures settle a flip, and twice as many do for a script that seldom passed.
	mostConfirming = 10
	// So many confirming attempts that errored end the try.
	mostUnmeasured = 3

	// A failure is a blip if this many passes stand against it.
	passesPerBlip = 5
	// So many failures settle that a script has become unsteady.
	unsteadyFailures = 5
)

// subject is a script, or one check in it, whose passes are counted on both sides.
type subject struct {
	// Pair includes the confirming attempts.
	stats.Pair
	// confirming counts the later side's confirming attempts that passed or failed.
	confirming int

	// The rest is what weigh finds. A suspect now always fails, but chance could explain that.
	regressed, fixed, suspect, unsteady bool
	// replay asks for one more confirming attempt.
	replay bool
}

// varies reports whether the attempts of one run disagree. A difference between the two runs does not count, as that is the question.
func (s *subject) varies() bool { return s.Before.Mixed() || s.After.Mixed() }

// weigh tells real changes from chance. Each script is judged in the light of all the others, as they show how noisy the bot is.
func weigh(scripts []*evidence) {
	var likeForLike, unlike []*subject
	for _, e := range scripts {
		likeForLike = append(likeForLike, e.likeForLike...)
		if len(e.breaches) == 0 {
			unlike = append(unlike, e.unlike...)
		}
	}
	markFlips(likeForLike)
	markLastPasses(likeForLike)
	markFixes(likeForLike)
	markShifts(likeForLike)
	markShifts(unlike)

	noisy := noisyTargets(scripts)
	for _, e := range scripts {
		if !noisy[e.earlierTarget] {
			markUnsteady(e.subjects())
		}
	}
}

// flip is a subject that passed at least half of the time and now always fails.
type flip struct {
	*subject
	// expected is how many flips this sharp the flaky scripts give by chance, and own is this subject's part of that.
	expected, own float64
}

func flipped(pair stats.Pair) bool {
	return pair.Before.Passed > 0 && pair.Before.Passed >= pair.Before.Failed() && neverPassed(pair.After)
}

func neverPassed(t stats.Trials) bool { return t.Total > 0 && t.Passed == 0 }

// markFlips believes flips that far outnumber those that the flaky scripts would give by chance.
func markFlips(subjects []*subject) {
	flips := findFlips(subjects, func(s *subject) stats.Pair { return s.Pair })
	for _, f := range outnumbering(flips, believed, flip.expectedOfOthers) {
		f.regressed = true
	}
	for _, f := range flips {
		f.regressed = f.regressed || f.confirming >= mostConfirming
		f.suspect = !f.regressed
		f.replay = f.confirming < mostConfirming
	}
	for _, f := range outnumbering(flips, settled, flip.expectedAtWorst) {
		if f.confirming >= leastConfirming && f.After.Total >= leastStreak {
			f.replay = false
		}
	}
}

// expectedOfOthers leaves out the script's own share if it mostly passed. Otherwise a single
// earlier failure would make it look flaky, and would excuse it for failing every time now.
func (f flip) expectedOfOthers() float64 {
	if f.Before.Passed > f.Before.Failed() {
		return f.expected - f.own
	}
	return f.expected
}

func (f flip) expectedAtWorst() float64 { return f.expected + unseenCoins*flipChance(f.Pair, 0.5) }

// markLastPasses keeps a baseline from sinking. A script that seldom passed, and now never does, is played until it
// passes once or counts as regressed. So a run that passes the gate holds a pass of all that had one in its baseline.
func markLastPasses(subjects []*subject) {
	for _, s := range subjects {
		if s.Before.Passed > 0 && neverPassed(s.After) && !flipped(s.Pair) {
			s.regressed = s.confirming >= 2*mostConfirming
			s.suspect = !s.regressed
			s.replay = !s.regressed
		}
	}
}

// markFixes finds the flips from failing to passing.
func markFixes(subjects []*subject) {
	flips := findFlips(subjects, func(s *subject) stats.Pair {
		return stats.Pair{Before: s.Before.Inverted(), After: s.After.Inverted()}
	})
	for _, f := range outnumbering(flips, believed, func(f flip) float64 { return f.expected }) {
		f.fixed = true
	}
}

// IsFix reports whether one script's passing every attempt now is more than chance, going by its own counts alone.
func IsFix(counts stats.Pair) bool {
	alone := []*subject{{Pair: counts}}
	markFixes(alone)
	markShifts(alone)
	return alone[0].fixed
}

func findFlips(subjects []*subject, countsOf func(*subject) stats.Pair) []flip {
	flaky := make(map[stats.Trials]int)
	for _, s := range subjects {
		if s.varies() {
			flaky[countsOf(s).Pooled()]++
		}
	}
	var flips []flip
	expected := make(map[stats.Pair]float64)
	for _, s := range subjects {
		pair := countsOf(s)
		if !flipped(pair) {
			continue
		}
		if _, known := expected[pair]; !known {
			for trials, scripts := range flaky {
				expected[pair] += float64(scripts) * flipChance(pair, trials.Rate())
			}
		}
		f := flip{subject: s, expected: expected[pair]}
		if s.varies() {
			f.own = flipChance(pair, pair.Pooled().Rate())
		}
		flips = append(flips, f)
	}
	return flips
}

// flipChance is how often a script that passes at this rate flips at least as sharply as pair.
func flipChance(pair stats.Pair, rate float64) float64 {
	return stats.AtLeast(pair.Before, rate) * math.Pow(1-rate, float64(pair.After.Total))
}

// outnumbering returns the largest set of the sharpest flips of which chance
// explains at most the given share, as in Benjamini and Hochberg's procedure.
func outnumbering(flips []flip, share float64, expected func(flip) float64) []flip {
	sorted := slices.SortedFunc(slices.Values(flips), func(a, b flip) int { return cmp.Compare(expected(a), expected(b)) })
	for n := len(sorted); n > 0; n-- {
		if expected(sorted[n-1]) <= share*float64(n) {
			return sorted[:n]
		}
	}
	return nil
}

// markShifts finds the flaky subjects whose rate moved beyond doubt, which takes many attempts.
func markShifts(subjects []*subject) {
	var flaky []*subject
	var tests []stats.Tails
	for _, s := range subjects {
		if s.varies() {
			flaky = append(flaky, s)
			tests = append(tests, stats.PairedTest([]stats.Pair{s.Pair}))
		}
	}
	for i, verdict := range verdictsOf(tests, shiftLevel) {
		switch verdict {
		case VerdictRegressed:
			flaky[i].regressed = true
		case VerdictImproved:
			flaky[i].fixed = true
		}
	}
}

// verdictsOf reads several tests at once, with Holm's correction for their number.
func verdictsOf(tests []stats.Tails, level float64) []Verdict {
	falls := make([]float64, len(tests))
	rises := make([]float64, len(tests))
	for i, test := range tests {
		falls[i], rises[i] = test.Fall, test.Rise
	}
	falls, rises = stats.Holm(falls), stats.Holm(rises)
	verdicts := make([]Verdict, len(tests))
	for i := range verdicts {
		switch {
		case falls[i] <= level:
			verdicts[i] = VerdictRegressed
		case rises[i] <= level:
			verdicts[i] = VerdictImproved
		default:
			verdicts[i] = VerdictNoChange
		}
	}
	return verdicts
}

// markUnsteady is for a target that showed no noise. There, a subject that now fails at times may have broken
// halfway, or may always have been flaky: only the baseline could tell. It is played until it proves a blip or not.
func markUnsteady(subjects []*subject) {
	for _, s := range subjects {
		if reliable(s.Before) && s.After.Mixed() && !reliable(s.After) {
			s.unsteady = true
			s.replay = s.After.Failed() < unsteadyFailures
		}
	}
}

// reliable is true for attempts with no failure, or with blips only.
func reliable(t stats.Trials) bool { return t.Passed >= passesPerBlip*t.Failed() }

// noisyTargets names the earlier side's targets whose results are known to vary by themselves.
func noisyTargets(scripts []*evidence) map[string]bool {
	type signs struct{ blips, flaky, rose, fell int }
	byTarget := make(map[string]signs)
	for _, e := range scripts {
		before, after := e.all.Before, e.all.After
		seen := byTarget[e.earlierTarget]
		switch {
		case before.Mixed() && reliable(before):
			seen.blips++
		case before.Mixed():
			seen.flaky++
		case before.Total != 1:
		case before.Passed == 0 && after.Passed > 0:
			seen.rose++
		case before.Passed == 1 && after.Failed() > 0:
			seen.fell++
		}
		byTarget[e.earlierTarget] = seen
	}
	noisy := make(map[string]bool)
	for target, seen := range byTarget {
		// A single attempt cannot vary, so there noise shows as several scripts that move each way.
		noisy[target] = seen.flaky > 0 || seen.blips > 1 || min(seen.rose, seen.fell) > 1
	}
	return noisy
}
