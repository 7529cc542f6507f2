package metric

import (
	"math"
	"slices"
)

func levenshtein(a, b string) float64 {
	p := characterPair(a, b)
	return share(p.longer()-p.editDistance(), p.longer())
}

func damerauLevenshtein(a, b string) float64 {
	p := characterPair(a, b)
	return share(p.longer()-p.swapDistance(), p.longer())
}

// swapDistance is the unrestricted Damerau-Levenshtein distance, by Zhao and
// Sahni's three rows. It visits only the diagonals that a path no dearer than
// the plain edit distance can reach.
func (p pair) swapDistance() int {
	p = p.trimmed()
	a, b := p.a, p.b
	if len(a) > len(b) {
		a, b = b, a
	}
	const far = math.MaxInt32 / 2
	slack := (p.editDistance()-(len(b)-len(a)))/2 + 1
	newRow := func() []int32 { return slices.Repeat([]int32{far}, len(b)+1) }
	before, above, row := newRow(), newRow(), newRow()
	// A swap costs the cell where it began plus the rows, or columns, that it spans.
	swapDown := newRow()
	for j := range above {
		above[j] = int32(j)
	}
	previous := int32(-1)
	for i := 1; i <= len(a); i++ {
		from, to := max(1, i-slack), min(len(b), i+len(b)-len(a)+slack)
		symbol, left, swapAcross := a[i-1], int32(far), int32(far)
		if from == 1 {
			left = int32(i)
		}
		row[from-1] = left
		for j := from; j <= to; j++ {
			cost := above[j-1]
			if symbol == b[j-1] {
				swapAcross = before[j-1] - int32(j)
				if j > 1 {
					swapDown[j] = above[j-2] - int32(i)
				}
			} else {
				cost = min(cost, above[j]) + 1
				if j > 1 && symbol == b[j-2] {
					cost = min(cost, swapDown[j]+int32(i))
				}
				if previous == b[j-1] {
					cost = min(cost, swapAcross+int32(j))
				}
			}
			left = min(cost, left+1)
			row[j] = left
		}
		before, above, row, previous = above, row, before, symbol
	}
	return int(above[len(b)])
}

func hamming(a, b string) float64 {
	p := characterPair(a, b)
	same := 0
	for i := range min(len(p.a), len(p.b)) {
		if p.a[i] == p.b[i] {
			same++
		}
	}
	return share(same, p.longer())
}

func prefixMatch(a, b string) float64 {
	p := characterPair(a, b)
	return share(p.sharedPrefix(), p.longer())
}

func jaroWinkler(a, b string) float64 {
	const boostFrom, prefixWeight, maxPrefix = 0.7, 0.1, 4
	p := characterPair(a, b)
	similarity := p.jaro()
	if similarity > boostFrom {
		similarity += float64(min(p.sharedPrefix(), maxPrefix)) * prefixWeight * (1 - similarity)
	}
	return similarity
}

// jaro takes linear time, as each symbol keeps a chain of its unclaimed places in a.
func (p pair) jaro() float64 {
	if p.longer() == 0 {
		return 1
	}
	reach := max(p.longer()/2-1, 0)
	first, next := slices.Repeat([]int{len(p.a)}, p.alphabet), make([]int, len(p.a))
	for i, symbol := range slices.Backward(p.a) {
		next[i], first[symbol] = first[symbol], i
	}
	claimed := make([]bool, len(p.a))
	var matches []int32
	for j, symbol := range p.b {
		i := first[symbol]
		for i < len(p.a) && i < j-reach {
			i = next[i]
		}
		if i < len(p.a) && i <= j+reach {
			claimed[i], matches = true, append(matches, symbol)
			i = next[i]
		}
		first[symbol] = i
	}
	n, seen, misplaced := len(matches), 0, 0
	if n == 0 {
		return 0
	}
	for i, symbol := range p.a {
		if claimed[i] {
			if symbol != matches[seen] {
				misplaced++
			}
			seen++
		}
	}
	return (share(n, len(p.a)) + share(n, len(p.b)) + share(n-misplaced/2, n)) / 3
}
