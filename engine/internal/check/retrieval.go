package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

const (
	typeRetrievalPrecision = "retrieval_precision"
	typeRetrievalRecall    = "retrieval_recall"
	typeNDCG               = "ndcg"
	typeRedundancy         = "redundancy"
)

var rankings = map[string]func(retrieved, relevant []string) float64{
	typeRetrievalPrecision: metric.RetrievalPrecision, typeRetrievalRecall: metric.RetrievalRecall, typeNDCG: metric.NDCG,
}

func byDocumentID(checkType string) bool { return rankings[checkType] != nil }

// retrieved names each context by its id or, as a plain list of ids arrives as texts, by its text.
func retrieved(sample *eval.Sample) []string {
	var names []string
	for _, document := range sample.Contexts() {
		names = append(names, cmp.Or(document.ID, document.Text))
	}
	return names
}

// lacksIDs reports whether some context is a passage that nothing identifies.
func lacksIDs(sample *eval.Sample, relevant []string) bool {
	return slices.ContainsFunc(sample.Contexts(), func(c eval.Context) bool {
		return c.ID == "" && strings.Contains(c.Text, " ") && !slices.ContainsFunc(relevant, func(id string) bool { return strings.Contains(id, " ") })
	})
}

func prepareRetrieval(spec eval.CheckSpec, k *kind) (scorer, error) {
	threshold := thresholdOf(spec, k)
	return func(_ context.Context, in *checkInput) (eval.Score, error) {
		got, relevant := retrieved(&in.Sample), itemsOf(in.expected)
		switch {
		case len(relevant) == 0:
			return eval.NotApplicable("", "no document is named as relevant"), nil
		case len(got) == 0:
			return graded(0, threshold, causeNothingRetrieved, "nothing was retrieved, or the target maps no contexts; expected "+metric.Shown(relevant)), nil
		case lacksIDs(&in.Sample, relevant):
			return errored(causeNoIDs, "the contexts have no ids; give each as an object with id and text"), nil
		}
		value := rankings[k.Name](got, relevant)
		reason := fmt.Sprintf("%s; expected %s, got %s", metric.Against(value, threshold), metric.Shown(relevant), metric.Shown(got))
		return comparing(graded(value, threshold, causeLow, reason), got, relevant), nil
	}, nil
}

// prepareRedundancy gives the share that is no repeat, as 1 is the best value of every score.
func prepareRedundancy(spec eval.CheckSpec, k *kind) (scorer, error) {
	return func(_ context.Context, in *checkInput) (eval.Score, error) {
		got := retrieved(&in.Sample)
		if len(got) == 0 {
			return eval.NotApplicable("", "nothing was retrieved"), nil
		}
		repeats := metric.Repeats(got)
		value := 1 - float64(repeats)/float64(len(got))
		return graded(value, thresholdOf(spec, k), causeRepeats, fmt.Sprintf("%d of %d retrieved documents repeat an earlier one", repeats, len(got))), nil
	}, nil
}
