package check

import (
	"context"
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

const (
	typeTokenPrecision = "token_precision"
	typeTokenRecall    = "token_recall"
	typeMaxTokenF1     = "max_token_f1"
)

func prepareMetric(spec eval.CheckSpec, k *kind) (scorer, error) {
	rule, err := metric.NewRule(eval.FieldMetric{Metric: k.Name, Threshold: spec.Threshold, Tolerance: spec.Tolerance})
	if err != nil {
		return nil, err
	}
	value, err := valueOf(spec)
	if value != nil && (k.Name == metric.Number || k.Name == metric.Date) {
		// A value that even an empty reply cannot be compared with would leave every turn errored.
		if match := rule.Reply("", value, nil); match.Status == eval.Errored {
			err = fmt.Errorf("value %s: %s", metric.Shown(value), match.Reason)
		}
	}
	return func(_ context.Context, in *checkInput) (eval.Score, error) {
		return matchScore(rule.Reply(in.actual, in.expected, in.embed), in.actual, in.expected), nil
	}, err
}

// itemsOf is a list's items, or a single value, as texts.
func itemsOf(value any) []string {
	list, isList := metric.AsJSON(value).([]any)
	if !isList {
		return []string{metric.TextOf(value)}
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = metric.TextOf(item)
	}
	return items
}

// prepareTokens scores against the best of the references, if there are several.
func prepareTokens(spec eval.CheckSpec, k *kind) (scorer, error) {
	if spec.Negate && spec.Threshold == nil {
		return nil, errors.New("without a threshold this check cannot fail, so there is nothing to negate; add a threshold")
	}
	return func(_ context.Context, in *checkInput) (eval.Score, error) {
		var best, bestPrecision, bestRecall float64
		for _, reference := range itemsOf(in.expected) {
			precision, recall := metric.TokenOverlap(in.text(), reference)
			value := metric.F1(precision, recall)
			switch k.Name {
			case typeTokenPrecision:
				value = precision
			case typeTokenRecall:
				value = recall
			}
			if value > best {
				best, bestPrecision, bestRecall = value, precision, recall
			}
		}
		reason := fmt.Sprintf("precision %.3g, recall %.3g", bestPrecision, bestRecall)
		if spec.Threshold == nil {
			// With no pass mark the value is only shown.
			reason = fmt.Sprintf("%.3g, with %s; set a threshold for it to pass or fail", best, reason)
			return eval.Score{Status: eval.Skipped, Reason: reason}, nil
		}
		return graded(best, *spec.Threshold, causeLow, metric.Against(best, *spec.Threshold)+"; "+reason), nil
	}, nil
}
