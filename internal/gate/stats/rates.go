// Package stats holds the statistics behind rates, comparisons and agreement.
package stats

import "math"

// Trials counts passes among measured attempts.
type Trials struct {
	Passed, Total int
}

// Failed is the number of attempts that did not pass.
func (t Trials) Failed() int { return t.Total - t.Passed }

// Rate is the share that passed. Total must not be 0.
func (t Trials) Rate() float64 { return float64(t.Passed) / float64(t.Total) }

// Mixed reports whether some attempts passed and some failed.
func (t Trials) Mixed() bool { return t.Passed > 0 && t.Passed < t.Total }

// Plus returns the sum of both.
func (t Trials) Plus(o Trials) Trials { return Trials{t.Passed + o.Passed, t.Total + o.Total} }

// Inverted swaps passes and failures.
func (t Trials) Inverted() Trials { return Trials{t.Failed(), t.Total} }

// Add counts one attempt.
func (t *Trials) Add(passed bool) {
	t.Total++
	if passed {
		t.Passed++
	}
}

// Wilson is the score interval for a rate seen over n independent units.
func Wilson(rate float64, n int, confidence float64) (low, high float64) {
	z := math.Sqrt2 * math.Erfinv(confidence)
	units := float64(n)
	centre := rate + z*z/(2*units)
	spread := z * math.Sqrt(rate*(1-rate)/units+z*z/(4*units*units))
	scale := 1 + z*z/units
	// Rounding must not leave the rate outside its own interval.
	return min(max((centre-spread)/scale, 0), rate), max(min((centre+spread)/scale, 1), rate)
}

// PassHatK is the chance that k attempts, drawn from those made, all pass.
func PassHatK(t Trials, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(t.Passed-i, 0)) / float64(t.Total-i)
	}
	return chance
}

// PassAtK is the chance that at least one of k attempts, drawn from those made, passes.
func PassAtK(t Trials, k int) float64 { return 1 - PassHatK(t.Inverted(), k) }
