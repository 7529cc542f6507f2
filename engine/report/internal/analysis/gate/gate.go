// Package gate tells a real change from chance, given only counts of passes.
//
// A script that mostly passed and now always fails has flipped. Flaky scripts
// flip by chance, so the rule estimates from each one's own pass rate how many
// such flips to expect, and believes those seen only if they far outnumber that.
package gate

import (
	"cmp"
	"math"
	"slices"

	"audition/internal/gate/stats"
)

const (
	// believed is the largest share of flips that chance may explain.
	believed = 0.03
	// settled is the share at which no more confirming attempts are made.
	settled = 0.01
	// shiftLevel is the p-value for one script whose rate moved without flipping.
	shiftLevel = 0.005
	// trendLevel is the one-sided p-value for a whole target.
	trendLevel = 0.025

	minConfirming = 2
	minStreak     = 4
	maxConfirming = 10
	maxUnmeasured = 3
)

// Evidence is what two runs show of one script, or of one check in it.
type Evidence struct {
	// Pair includes the confirming attempts.
	stats.Pair
	// Confirming counts the later run's measured confirming attempts, Unmeasured its others.
	Confirming, Unmeasured int
}

// Finding is what the rule makes of some evidence.
type Finding struct {
	Regressed, Fixed bool
	// Suspect means that it flipped, but that chance could explain it.
	Suspect bool
	// Replay asks for one more confirming attempt.
	Replay bool
}

// Weigh gives a finding for each piece of evidence, in the light of all the others.
func Weigh(evidence []Evidence) []Finding {
	findings := make([]Finding, len(evidence))
	pairs, inverted := make([]stats.Pair, len(evidence)), make([]stats.Pair, len(evidence))
	for i, e := range evidence {
		pairs[i] = e.Pair
		inverted[i] = stats.Pair{Before: e.Before.Inverted(), After: e.After.Inverted()}
	}

	down := flipsOf(pairs)
	for _, f := range outnumbering(down, flip.byOthers, believed) {
		findings[f.index].Regressed = true
	}
	certain := make(map[int]bool)
	for _, f := range outnumbering(down, flip.byAll, settled) {
		certain[f.index] = true
	}
	for _, f := range down {
		e, finding := evidence[f.index], &findings[f.index]
		finding.Regressed = finding.Regressed || e.Confirming >= maxConfirming
		finding.Suspect = !finding.Regressed
		enough := certain[f.index] && e.Confirming >= minConfirming && e.After.Total >= minStreak
		finding.Replay = !enough && e.Confirming < maxConfirming && e.Unmeasured < maxUnmeasured
	}
	for _, f := range outnumbering(flipsOf(inverted), flip.byAll, believed) {
		findings[f.index].Fixed = true
	}
	markShifts(pairs, findings)
	return findings
}

// flip is a script that passed at least half of the time and now always fails.
type flip struct {
	index        int
	mostlyPassed bool
	// expected is how many flips as sharp as this one flaky scripts give by chance; own is this script's part of that.
	expected, own float64
}

func (f flip) byAll() float64 { return f.expected }

// byOthers keeps a script's one earlier failure from excusing its failing for good.
func (f flip) byOthers() float64 {
	if f.mostlyPassed {
		return f.expected - f.own
	}
	return f.expected
}

func flipsOf(pairs []stats.Pair) []flip {
	flaky := make(map[stats.Trials]int)
	for _, pair := range pairs {
		if isFlaky(pair) {
			flaky[pair.Pooled()]++
		}
	}
	var flips []flip
	expected := make(map[stats.Pair]float64)
	for i, pair := range pairs {
		if pair.Before.Passed == 0 || pair.Before.Passed < pair.Before.Failed() || pair.After.Passed > 0 || pair.After.Total == 0 {
			continue
		}
		if _, known := expected[pair]; !known {
			for trials, count := range flaky {
				expected[pair] += float64(count) * flipChance(pair, trials.Rate())
			}
		}
		f := flip{index: i, mostlyPassed: pair.Before.Passed > pair.Before.Failed(), expected: expected[pair]}
		if isFlaky(pair) {
			f.own = flipChance(pair, pair.Pooled().Rate())
		}
		flips = append(flips, f)
	}
	return flips
}

// isFlaky looks within each run, as a difference between runs is what is being tested.
func isFlaky(pair stats.Pair) bool { return pair.Before.Mixed() || pair.After.Mixed() }

// flipChance is how often a script that passes at this rate flips at least as sharply as pair.
func flipChance(pair stats.Pair, rate float64) float64 {
	return stats.AtLeast(pair.Before, rate) * math.Pow(1-rate, float64(pair.After.Total))
}

// outnumbering returns the largest set of the sharpest flips of which chance
// explains at most the given share, as in Benjamini and Hochberg's procedure.
func outnumbering(flips []flip, expected func(flip) float64, share float64) []flip {
	sorted := slices.SortedFunc(slices.Values(flips), func(a, b flip) int { return cmp.Compare(expected(a), expected(b)) })
	for n := len(sorted); n > 0; n-- {
		if expected(sorted[n-1]) <= share*float64(n) {
			return sorted[:n]
		}
	}
	return nil
}

func markShifts(pairs []stats.Pair, findings []Finding) {
	for i, direction := range Shifts(pairs) {
		switch direction {
		case Fell:
			findings[i].Regressed, findings[i].Suspect = true, false
		case Rose:
			findings[i].Fixed = true
		}
	}
}

// Shifts finds the flaky scripts whose rate moved beyond doubt, which takes many attempts.
func Shifts(pairs []stats.Pair) []Direction {
	var indexes []int
	var tests []stats.Tails
	for i, pair := range pairs {
		if isFlaky(pair) {
			indexes, tests = append(indexes, i), append(tests, stats.PairedTest(pairs[i:i+1]))
		}
	}
	shifts := make([]Direction, len(pairs))
	for n, direction := range directions(tests, shiftLevel) {
		shifts[indexes[n]] = direction
	}
	return shifts
}

// Direction says which way a pass rate moved beyond chance.
type Direction int

// The directions.
const (
	Steady Direction = iota
	Fell
	Rose
)

// Trends reads one paired test for each target.
func Trends(tests []stats.Tails) []Direction { return directions(tests, trendLevel) }

func directions(tests []stats.Tails, level float64) []Direction {
	falls, rises := make([]float64, len(tests)), make([]float64, len(tests))
	for i, test := range tests {
		falls[i], rises[i] = test.Fall, test.Rise
	}
	falls, rises = stats.Holm(falls), stats.Holm(rises)
	out := make([]Direction, len(tests))
	for i := range out {
		switch {
		case falls[i] <= level:
			out[i] = Fell
		case rises[i] <= level:
			out[i] = Rose
		}
	}
	return out
}
