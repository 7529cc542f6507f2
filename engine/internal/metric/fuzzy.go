package metric

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func fuzzyRatio(a, b string) float64 {
	p := characterPair(a, b)
	return share(2*p.commonLength(), len(p.a)+len(p.b))
}

func partialRatio(a, b string) float64 {
	if a == "" || b == "" {
		return exactMatch(a, b)
	}
	if strings.Contains(a, b) || strings.Contains(b, a) {
		return 1
	}
	p := characterPair(a, b)
	best := 0.0
	if len(p.a) <= len(p.b) {
		best = bestWindow(p.a, p.b)
	}
	if len(p.b) <= len(p.a) {
		best = max(best, bestWindow(p.b, p.a))
	}
	return best
}

// bestWindow slides needle over hay, overhanging both ends, and returns the best ratio.
// A window's common length is its width less the strands that both enter and leave within it.
func bestWindow(needle, hay []int32) float64 {
	entered := comb(needle, hay)
	enclosed := make([]bool, len(hay))
	best, inside := 0.0, 0
	for end := 1; end < len(hay)+len(needle); end++ {
		start := max(end-len(needle), 0)
		if start > 0 && enclosed[start-1] {
			inside--
		}
		if end <= len(hay) && int(entered[end-1]) >= start {
			enclosed[entered[end-1]] = true
			inside++
		}
		width := min(end, len(hay)) - start
		best = max(best, share(2*(width-inside), len(needle)+width))
	}
	return best
}

// comb is Tiskin's seaweed method, which compares needle with every part of hay in one pass. For the
// strand that leaves below each column it gives the column where it entered, negative for the left side.
func comb(needle, hay []int32) []int32 {
	strands := make([]int32, len(hay))
	for j := range strands {
		strands[j] = int32(j)
	}
	for i, symbol := range needle {
		across := int32(-1 - i)
		for j, down := range strands {
			// Two strands cross unless the symbols match or they have crossed before.
			right, below := min(across, down), max(across, down)
			if symbol == hay[j] {
				right, below = down, across
			}
			across, strands[j] = right, below
		}
	}
	return strands
}

func sortedWords(text string) []string {
	sorted := words(text)
	slices.Sort(sorted)
	return sorted
}

func wordSet(text string) []string { return slices.Compact(sortedWords(text)) }

func joined(words []string) string { return strings.Join(words, " ") }

// partition splits a sorted set by whether the other holds each word.
func partition(set, other []string) (shared, own []string) {
	for _, word := range set {
		if _, found := slices.BinarySearch(other, word); found {
			shared = append(shared, word)
		} else {
			own = append(own, word)
		}
	}
	return shared, own
}

func tokenSortRatio(a, b string) float64 {
	return fuzzyRatio(joined(sortedWords(a)), joined(sortedWords(b)))
}

// tokenSetRatio is the best ratio among three texts: the shared words, and those followed by each side's own.
func tokenSetRatio(a, b string) float64 {
	setA, setB := wordSet(a), wordSet(b)
	if len(setA) == 0 || len(setB) == 0 {
		return 0
	}
	shared, onlyA := partition(setA, setB)
	_, onlyB := partition(setB, setA)
	core, withA, withB := joined(shared), joined(slices.Concat(shared, onlyA)), joined(slices.Concat(shared, onlyB))
	return max(fuzzyRatio(withA, withB), fuzzyRatio(core, withA), fuzzyRatio(core, withB))
}

func partialTokenRatio(a, b string) float64 {
	allA, allB, setA, setB := sortedWords(a), sortedWords(b), wordSet(a), wordSet(b)
	if shared, _ := partition(setA, setB); len(shared) > 0 {
		return 1
	}
	best := partialRatio(joined(allA), joined(allB))
	if len(setA) < len(allA) || len(setB) < len(allB) {
		best = max(best, partialRatio(joined(setA), joined(setB)))
	}
	return best
}

func weightedRatio(a, b string) float64 {
	const tokenWeight = 0.95
	if a == "" || b == "" {
		return 0
	}
	n, m := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	lengthRatio := share(max(n, m), min(n, m))
	if lengthRatio < 1.5 {
		return max(fuzzyRatio(a, b), tokenWeight*max(tokenSortRatio(a, b), tokenSetRatio(a, b)))
	}
	partialWeight := 0.9
	if lengthRatio > 8 {
		partialWeight = 0.6
	}
	return max(fuzzyRatio(a, b), partialWeight*max(partialRatio(a, b), tokenWeight*partialTokenRatio(a, b)))
}
