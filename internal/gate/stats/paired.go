package stats

import (
	"cmp"
	"math"
	"slices"
)

// Pair is one script's attempts in two runs.
type Pair struct {
	Before, After Trials
}

// Pooled joins both runs.
func (p Pair) Pooled() Trials { return p.Before.Plus(p.After) }

// Tails are the one-sided p-values of a fall and of a rise.
type Tails struct {
	Fall, Rise float64
}

// TwoSided is the p-value of a change either way.
func (t Tails) TwoSided() float64 { return min(1, 2*min(t.Fall, t.Rise)) }

// exactWork is about the most multiplications spent on an exact answer. Beyond it the normal approximation is very close.
const exactWork = 20_000_000

// PairedTest asks how often shuffling each script's attempts between the two
// runs would move as many passes (the exact Cochran-Mantel-Haenszel test).
// With one attempt a run it is McNemar's test, with one script Fisher's.
// Unlike a sign test it stays fair when the runs made different numbers of attempts.
func PairedTest(pairs []Pair) Tails {
	var telling, repeated []Pair
	passes, repeats := 0, 0
	for _, pair := range pairs {
		if pair.Before.Total == 0 || pair.After.Total == 0 || !pair.Pooled().Mixed() {
			continue
		}
		telling = append(telling, pair)
		passes += pair.After.Passed
		if pair.Pooled().Total > 2 {
			repeats += pair.Pooled().Total
			repeated = append(repeated, pair)
		}
	}
	tosses := len(telling) - len(repeated)
	if repeats*(repeats+tosses) > exactWork {
		return normalTails(telling, passes)
	}
	// A script with one attempt a run is a toss of a coin.
	chances := make([]float64, tosses+1)
	for heads := range chances {
		chances[heads] = binomial(tosses, heads, 0.5)
	}
	for _, pair := range repeated {
		chances = convolve(chances, hypergeometric(pair))
	}
	return Tails{Fall: min(sum(chances[:passes+1]), 1), Rise: min(sum(chances[passes:]), 1)}
}

// hypergeometric gives the chance of each number of passes in the later run.
func hypergeometric(pair Pair) []float64 {
	all, drawn := pair.Pooled(), pair.After.Total
	chances := make([]float64, min(drawn, all.Passed)+1)
	for k := max(0, drawn-all.Failed()); k < len(chances); k++ {
		chances[k] = math.Exp(logChoose(all.Passed, k) + logChoose(all.Failed(), drawn-k) - logChoose(all.Total, drawn))
	}
	return chances
}

func normalTails(pairs []Pair, passes int) Tails {
	var mean, variance float64
	for _, pair := range pairs {
		all := pair.Pooled()
		rate, drawn := all.Rate(), float64(pair.After.Total)
		mean += drawn * rate
		variance += drawn * rate * (1 - rate) * float64(pair.Before.Total) / float64(all.Total-1)
	}
	excess, scale := float64(passes)-mean, math.Sqrt(2*variance)
	return Tails{Fall: math.Erfc(-(excess+0.5)/scale) / 2, Rise: math.Erfc((excess-0.5)/scale) / 2}
}

// AtLeast is the chance of t.Passed or more passes in t.Total attempts, at a rate strictly between 0 and 1.
func AtLeast(t Trials, rate float64) float64 {
	var chance float64
	for k := t.Passed; k <= t.Total; k++ {
		chance += binomial(t.Total, k, rate)
	}
	return chance
}

func binomial(n, k int, rate float64) float64 {
	return math.Exp(logChoose(n, k) + float64(k)*math.Log(rate) + float64(n-k)*math.Log1p(-rate))
}

// Holm adjusts p-values for having made several tests.
func Holm(p []float64) []float64 {
	adjusted := make([]float64, len(p))
	var highest float64
	for rank, i := range ascending(p) {
		highest = max(highest, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = highest
	}
	return adjusted
}

// ascending lists the indexes of values from the lowest value up.
func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

func convolve(a, b []float64) []float64 {
	out := make([]float64, len(a)+len(b)-1)
	for i, x := range a {
		for j, y := range b {
			out[i+j] += x * y
		}
	}
	return out
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}
