package metric

import (
	"math"
	"slices"
)

// RetrievalPrecision is the share of the retrieved documents that are relevant. A repeat counts once.
func RetrievalPrecision(retrieved, relevant []string) float64 {
	if len(retrieved) == 0 {
		return 0
	}
	return RetrievalRecall(relevant, retrieved)
}

// RetrievalRecall is the share of the relevant documents that were retrieved.
func RetrievalRecall(retrieved, relevant []string) float64 {
	wanted := distinct(relevant)
	found, _ := partition(wanted, distinct(retrieved))
	return share(len(found), len(wanted))
}

// NDCG rewards finding the relevant documents, given best first, early and in
// order. The i-th of n is worth 1 - i/n, the first time that it is retrieved.
func NDCG(retrieved, relevant []string) float64 {
	gains := map[string]float64{}
	n, ideal := len(distinct(relevant)), 0.0
	for _, id := range relevant {
		if _, repeated := gains[id]; !repeated {
			rank := len(gains)
			gains[id] = 1 - share(rank, n)
			ideal += gains[id] / math.Log2(float64(rank+2))
		}
	}
	earned := 0.0
	for rank, id := range retrieved {
		earned += gains[id] / math.Log2(float64(rank+2))
		delete(gains, id)
	}
	if ideal == 0 {
		return 0
	}
	return min(earned/ideal, 1)
}

// Repeats counts the documents that were retrieved again.
func Repeats(retrieved []string) int { return len(retrieved) - len(distinct(retrieved)) }

func distinct(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
