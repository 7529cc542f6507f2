package check

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// unpaired stands for the partner of an expected call that has none.
const unpaired = -1

// weight makes one more fitting pair outweigh any number of certain ones, and those any number of near misses.
func (p callPair) weight() float64 {
	const fitting, certain = 1e8, 1e4
	switch {
	case !p.sameTool:
		return 0
	case len(p.differences) == 0:
		return fitting + certain
	case p.fits():
		return fitting
	}
	return 1 / float64(len(p.differences))
}

// callPairs has a row for each expected call and a column for each that was made.
type callPairs [][]callPair

func (m matcher) compareAll(expected []eval.ExpectedCall, made []*madeCall) (callPairs, error) {
	pairs := make(callPairs, len(expected))
	for e, want := range expected {
		pairs[e] = make([]callPair, len(made))
		for i, call := range made {
			pair, err := m.compare(want, call)
			if err != nil {
				return nil, err
			}
			pairs[e][i] = pair
		}
	}
	return pairs, nil
}

// inOrder gives each expected call a fitting partner or none, in the best pairing that keeps both orders.
func (pairs callPairs) inOrder() []int {
	partner := slices.Repeat([]int{unpaired}, len(pairs))
	if len(pairs) == 0 {
		return partner
	}
	made := len(pairs[0])
	// best[e][m] is the greatest weight of pairing the calls from e and from m on.
	best := make([][]float64, len(pairs)+1)
	best[len(pairs)] = make([]float64, made+1)
	for e, row := range slices.Backward(pairs) {
		best[e] = make([]float64, made+1)
		for m, pair := range slices.Backward(row) {
			best[e][m] = max(best[e+1][m], best[e][m+1])
			if pair.fits() {
				best[e][m] = max(best[e][m], pair.weight()+best[e+1][m+1])
			}
		}
	}
	for e, m := 0, 0; e < len(pairs) && m < made; {
		switch pair := pairs[e][m]; {
		case pair.fits() && best[e][m] == pair.weight()+best[e+1][m+1]:
			partner[e] = m
			e++
			m++
		case best[e][m] == best[e][m+1]:
			m++
		default:
			e++
		}
	}
	return partner
}

// inAnyOrder completes a pairing for the greatest weight. Calls of different tools never pair.
func (pairs callPairs) inAnyOrder(fixed []int) []int {
	partner := slices.Clone(fixed)
	if !slices.Contains(fixed, unpaired) {
		return partner
	}
	made := len(pairs[0])
	taken := make([]bool, made)
	for _, m := range fixed {
		if m != unpaired {
			taken[m] = true
		}
	}
	weights := make([][]float64, len(pairs))
	for e, row := range pairs {
		weights[e] = make([]float64, made)
		for m, pair := range row {
			if fixed[e] == unpaired && !taken[m] {
				weights[e][m] = pair.weight()
			}
		}
	}
	for e, m := range metric.Assign(weights, made) {
		if m >= 0 && weights[e][m] > 0 {
			partner[e] = m
		}
	}
	return partner
}
