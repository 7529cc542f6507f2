package labels

import (
	"math"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// areRivals reports whether two verdicts are parts of one mean, as judge:a and judge:b are.
func areRivals(a, b *eval.Score) bool {
	if !a.Advisory || !b.Advisory || !attempts.Decided(a.Status) || !attempts.Decided(b.Status) {
		return false
	}
	questionA, _, _ := strings.Cut(a.Name, ":")
	questionB, _, _ := strings.Cut(b.Name, ":")
	return questionA == questionB
}

// EachRivalPair visits every two verdicts that judges gave on the same question about the same turn.
func EachRivalPair(s *eval.Session, visit func(a, b *eval.Score)) {
	for i := range s.Conversations {
		for t := range s.Conversations[i].Turns {
			scores := s.Conversations[i].Turns[t].Scores
			for a := range scores {
				for b := a + 1; b < len(scores); b++ {
					if areRivals(&scores[a], &scores[b]) {
						visit(&scores[a], &scores[b])
					}
				}
			}
		}
	}
}

// BestThreshold tries each value given, cut to three decimals so that it can be
// typed. Among equals it takes the one nearest to the threshold in use.
func BestThreshold(values, labels []float64, current float64) (best float64, mostAgreed int) {
	marks := []float64{current}
	for _, value := range values {
		marks = append(marks, math.Floor(value*1000+1e-6)/1000)
	}
	slices.Sort(marks)
	best = current
	for _, mark := range slices.Compact(marks) {
		agreed := 0
		for i, value := range values {
			if (value >= mark-1e-9) == (labels[i] >= eval.LabelPassMark) {
				agreed++
			}
		}
		if agreed > mostAgreed || (agreed == mostAgreed && math.Abs(mark-current) < math.Abs(best-current)) {
			best, mostAgreed = mark, agreed
		}
	}
	return best, mostAgreed
}
