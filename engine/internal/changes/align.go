package changes

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// pair is a text and what became of it. One side may be empty.
type pair struct{ before, after string }

// align pairs two lists of texts, in order: the same ones first, and between them each with its likeliest rewording.
func align(before, after []string) (pairs []pair) {
	done := 0
	same := func(texts []string) {
		for _, text := range texts {
			pairs = append(pairs, pair{text, text})
		}
	}
	edits := editsBetween(before, after)
	moved := movedTexts(before, after, edits)
	for _, edit := range edits {
		same(before[done:edit.Start])
		pairs = append(pairs, rewordings(before[edit.Start:edit.End], after[edit.ReplStart:edit.ReplEnd], moved)...)
		done = edit.End
	}
	same(before[done:])
	return pairs
}

// editsBetween gives the stretches that differ. The library gives up after about a hundred edits, and takes all
// that is left for one. So it sees only the texts that both sides have, which leaves it few edits to find.
func editsBetween(before, after []string) (edits []lcs.Diff) {
	old, oldPlaces := sharedWith(before, after)
	current, currentPlaces := sharedWith(after, before)
	var next lcs.Diff
	endEdit := func(i, j int) {
		next.End, next.ReplEnd = i, j
		if next.Start < i || next.ReplStart < j {
			edits = append(edits, next)
		}
		next = lcs.Diff{Start: i + 1, ReplStart: j + 1}
	}
	eachMatch(old, current, func(i, j int) { endEdit(oldPlaces[i], currentPlaces[j]) })
	endEdit(len(before), len(after))
	return edits
}

// sharedWith gives the texts that the other side has too, with their places.
func sharedWith(texts, others []string) (shared []string, places []int) {
	inOthers := make(map[string]bool, len(others))
	for _, text := range others {
		inOthers[text] = true
	}
	for place, text := range texts {
		if inOthers[text] {
			shared = append(shared, text)
			places = append(places, place)
		}
	}
	return shared, places
}

// eachMatch visits, in order, the places of the texts that stay. It looks again into what the library gave up on.
func eachMatch(a, b []string, visit func(i, j int)) {
	i, j := 0, 0
	matchUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			visit(i, j)
		}
	}
	for _, edit := range lcs.DiffLines(a, b) {
		matchUpTo(edit.Start)
		restA, restB := a[edit.Start:edit.End], b[edit.ReplStart:edit.ReplEnd]
		if len(restA) > 0 && len(restB) > 0 && len(restA) < len(a) {
			eachMatch(restA, restB, func(i, j int) { visit(edit.Start+i, edit.ReplStart+j) })
		}
		i, j = edit.End, edit.ReplEnd
	}
	matchUpTo(len(a))
}

// movedTexts are those that went from one place and came to another.
func movedTexts(before, after []string, edits []lcs.Diff) map[string]bool {
	gone, moved := map[string]bool{}, map[string]bool{}
	for _, edit := range edits {
		for _, text := range before[edit.Start:edit.End] {
			gone[text] = strings.TrimSpace(text) != ""
		}
	}
	for _, edit := range edits {
		for _, text := range after[edit.ReplStart:edit.ReplEnd] {
			moved[text] = gone[text]
		}
	}
	return moved
}

// mostPairings bounds the work of one bestPairs, which grows with the product of both sides.
// Beyond it, the texts are paired a window at a time.
const (
	mostPairings = 100_000
	window       = 64
)

// rewordings pairs the texts of a stretch that differs.
func rewordings(before, after []string, moved map[string]bool) (pairs []pair) {
	for len(before)*len(after) > mostPairings {
		// Only the first half of a window's pairs is kept, as the others may have better partners beyond it.
		found := bestPairs(before[:min(window, len(before))], after[:min(window, len(after))], moved)
		for _, p := range found[:len(found)/2] {
			pairs = append(pairs, p)
			if p.before != "" {
				before = before[1:]
			}
			if p.after != "" {
				after = after[1:]
			}
		}
	}
	return append(pairs, bestPairs(before, after, moved)...)
}

// bestPairs finds the pairing with the most words in common. Unlike texts at one place still make a pair, unless one has only moved.
func bestPairs(before, after []string, moved map[string]bool) (pairs []pair) {
	const forPairing = 0.01
	old, current := wordsOf(before), wordsOf(after)
	best := make([][]float64, len(before)+1) // best[i][j] is what before[i:] and after[j:] can reach
	best[len(before)] = make([]float64, len(after)+1)
	for i := len(before) - 1; i >= 0; i-- {
		best[i] = make([]float64, len(after)+1)
		for j := len(after) - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if !moved[before[i]] && !moved[after[j]] {
				best[i][j] = max(best[i][j], best[i+1][j+1]+forPairing+overlap(old[i], current[j]))
			}
		}
	}
	for i, j := 0, 0; i < len(before) || j < len(after); {
		switch {
		case j == len(after) || (i < len(before) && best[i][j] == best[i+1][j]):
			pairs = append(pairs, pair{before: before[i]})
			i++
		case i == len(before) || best[i][j] == best[i][j+1]:
			pairs = append(pairs, pair{after: after[j]})
			j++
		default:
			pairs = append(pairs, pair{before[i], after[j]})
			i++
			j++
		}
	}
	return pairs
}

// wordsOf gives each text's distinct words, sorted.
func wordsOf(texts []string) [][]string {
	words := make([][]string, len(texts))
	for i, text := range texts {
		words[i] = slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(text))))
	}
	return words
}

func overlap(a, b []string) float64 {
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}
