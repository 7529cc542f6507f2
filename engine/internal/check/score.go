package check

import (
	"cmp"
	"fmt"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

func passed(reason string) eval.Score { return eval.Verdict("", true, reason) }

func failed(cause, reason string) eval.Score {
	score := eval.Verdict("", false, reason)
	score.Cause = cause
	return score
}

func errored(cause, reason string) eval.Score {
	score := eval.Unmeasured("", reason)
	score.Cause = cause
	return score
}

func verdict(ok bool, cause, reason string) eval.Score {
	if ok {
		return passed(reason)
	}
	return failed(cause, reason)
}

func graded(value, threshold float64, cause, reason string) eval.Score {
	score := eval.Graded("", value, threshold, reason)
	if score.Status == eval.Failed {
		score.Cause = cause
	}
	return score
}

func thresholdOf(spec eval.CheckSpec, k *kind) float64 {
	return *cmp.Or(spec.Threshold, k.Threshold, new(0.0))
}

// comparing notes the values that a score compared.
func comparing(score eval.Score, actual, expected any) eval.Score {
	score.Actual, score.Expected = metric.Shown(actual), metric.Shown(expected)
	return score
}

func matchScore(m metric.Match, actual, expected any) eval.Score {
	score := eval.Score{Status: m.Status, Cause: m.Cause, Threshold: m.Threshold, Reason: m.Explained(actual, expected)}
	if m.Status != eval.Errored {
		score.Value = &m.Value
	}
	return comparing(score, actual, expected)
}

// faults words the first few parts that did not pass.
func faults(fields []eval.Field) string {
	var lines []string
	for _, field := range fields {
		if field.Status != string(eval.Passed) && field.Status != string(eval.Skipped) {
			lines = append(lines, strings.TrimPrefix(metric.Brief(field.Path, detailLength)+": "+field.Reason, ": "))
		}
	}
	return firstFew(lines, "; ")
}

func firstFew(items []string, separator string) string {
	const few = 3
	if len(items) <= few {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:few], separator), separator, len(items)-few)
}

func onScale(value float64) bool { return value >= 0 && value <= 1 }
