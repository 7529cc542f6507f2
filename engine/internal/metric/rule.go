package metric

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"audition/engine/eval"
	"audition/internal/suggest"
)

// Names of the metrics that are no similarity of spelling.
const (
	Default    = "default"
	ExactMatch = "exact_match"
	Number     = "number"
	Date       = "date"
	Embedding  = "embedding"
)

var aliases = map[string]string{
	"": Default, "exact": ExactMatch, "token_based": "token_sort_ratio", "fuzzy": "fuzzy_ratio", "embedded": Embedding,
	"lev_norm": "levenshtein", "indel": "fuzzy_ratio", "prefix": "prefix_match",
}

// Names lists every metric.
func Names() []string {
	names := []string{Default}
	for _, text := range texts {
		names = append(names, text.Name)
	}
	return append(names, Number, Date, Embedding)
}

// Canonical resolves a metric's name or alias, in any letter case.
func Canonical(name string) (string, bool) {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
	if real, ok := aliases[name]; ok {
		return real, true
	}
	_, isText := textNamed(name)
	return name, isText || name == Default || name == Number || name == Date || name == Embedding
}

// Graded reports whether a metric gives shades between 0 and 1, and so has a threshold.
func Graded(name string) bool {
	return name != Default && name != ExactMatch && name != Number && name != Date
}

// Match is the outcome of comparing two values.
type Match struct {
	Status        eval.Status
	Value         float64
	Cause, Reason string
	// Threshold is nil for a yes-or-no comparison.
	Threshold *float64
}

func agree(note string) Match { return Match{Status: eval.Passed, Value: 1, Reason: note} }

func differ(cause, note string) Match { return Match{Status: eval.Failed, Cause: cause, Reason: note} }

func undecided(cause, note string) Match {
	return Match{Status: eval.Errored, Cause: cause, Reason: note}
}

// Explained is Reason together with the values compared.
func (m Match) Explained(actual, expected any) string {
	values := "matches " + Shown(expected)
	if m.Status != eval.Passed || m.Value < 1 {
		values = fmt.Sprintf("expected %s, got %s", Shown(expected), Shown(actual))
	}
	if m.Reason == "" {
		return values
	}
	return values + "; " + m.Reason
}

// Embedder gives the similarity in meaning of two texts, from 0 to 1.
type Embedder func(actual, expected string) (float64, error)

// Rule is a metric with its settings.
type Rule struct {
	name                 string
	text                 Text
	threshold, tolerance float64
}

// NewRule resolves a user's choice of metric.
func NewRule(m eval.FieldMetric) (Rule, error) {
	name, ok := Canonical(m.Metric)
	if !ok {
		return Rule{}, fmt.Errorf("unknown metric %q; %s", m.Metric, suggest.Advice(name, Names()))
	}
	rule := Rule{name: name, threshold: DefaultThreshold, tolerance: m.Tolerance}
	rule.text, _ = textNamed(name)
	if m.Threshold != nil {
		rule.threshold = *m.Threshold
	}
	switch {
	case !(m.Tolerance >= 0) || math.IsInf(m.Tolerance, 0):
		return Rule{}, fmt.Errorf("tolerance %v is no distance; write 0 or more", m.Tolerance)
	case m.Tolerance != 0 && name != Number:
		return Rule{}, fmt.Errorf("tolerance does not apply to %s; use the number metric, or remove it", name)
	}
	return rule, ValidateThreshold(m.Threshold)
}

// ValidateThreshold refuses a pass mark that is not on the scale of values.
func ValidateThreshold(threshold *float64) error {
	if threshold != nil && !(*threshold >= 0 && *threshold <= 1) {
		return fmt.Errorf("threshold %v is out of range; values run from 0 to 1, so write 0.8 for 80%%", *threshold)
	}
	return nil
}

// Reply compares a whole reply, as it was written, with what is expected.
func (r Rule) Reply(actual, expected any, embed Embedder) Match {
	switch r.name {
	case Number:
		return compareNumbers(actual, expected, r.tolerance, false)
	case Date:
		return compareDates(TextOf(actual), TextOf(expected), false)
	case ExactMatch:
		return verdict(TextOf(actual) == TextOf(expected), actual, expected)
	}
	return r.similarity(TextOf(actual), TextOf(expected), embed)
}

// Field compares two single values of a document.
func (r Rule) Field(actual, expected any, embed Embedder) Match {
	got, want := norm.NFC.String(TextOf(actual)), norm.NFC.String(TextOf(expected))
	if got == want {
		return agree("")
	}
	switch r.name {
	case Number:
		return compareNumbers(actual, expected, r.tolerance, true)
	case Date:
		return compareDates(got, want, true)
	case Default:
		if looselyEqual(got, want) || sameNumber(got, want) {
			return agree("")
		}
		return differ(CauseMismatch, "")
	case ExactMatch:
		_, gotNumber := actual.(json.Number)
		_, wantNumber := expected.(json.Number)
		return verdict(gotNumber && wantNumber && sameNumber(got, want), got, want)
	}
	if sameNumber(got, want) {
		return agree("")
	}
	match := r.similarity(got, want, embed)
	if match.Status == eval.Passed && !r.sameNumerals(got, want) {
		match.Status, match.Cause = eval.Failed, causeNumbers
		match.Reason += ", but the numbers differ"
	} else if match.Status == eval.Passed && codesDiffer(got, want) {
		match.Status, match.Cause = eval.Failed, causeCodes
		match.Reason += ", but the codes differ"
	}
	return match
}

func verdict(same bool, actual, expected any) Match {
	if same {
		return agree("")
	}
	return differ(CauseMismatch, NearMiss(TextOf(actual), TextOf(expected)))
}

// NearMiss points out a difference that is easily overlooked, if that is the only one.
func NearMiss(actual, expected string) string {
	if looselyEqual(actual, expected) {
		return "they differ only in case, spacing or Unicode spelling"
	}
	return ""
}

func (r Rule) similarity(actual, expected string, embed Embedder) Match {
	measure := r.text.Measure
	if r.name == Embedding {
		measure = embed
	}
	if r.text.byWord {
		actual, expected = spacedOut(actual, expected)
	}
	value, err := measure(actual, expected)
	if errors.Is(err, ErrTooLarge) {
		return undecided(CauseTooLarge, err.Error())
	} else if err != nil {
		return undecided(causeEmbedder, err.Error())
	}
	match := Match{Status: eval.Graded("", value, r.threshold, "").Status, Value: value, Threshold: &r.threshold}
	match.Reason = r.name + " " + Against(value, r.threshold)
	switch {
	case match.Status == eval.Failed:
		match.Cause = CauseMismatch
	case r.isFragment(actual, expected):
		match.Status, match.Cause = eval.Failed, causeFragment
		match.Reason += ", but only as a fragment of what is expected"
	}
	return match
}

// Against writes a value beside its threshold. It rounds down, so that a failing value never looks enough.
func Against(value, threshold float64) string {
	return fmt.Sprintf("%v (passes from %v)", math.Floor(value*1000+1e-6)/1000, threshold)
}

// isFragment makes containment run one way: "4" lies within "Room 418", yet does not say it.
func (r Rule) isFragment(actual, expected string) bool {
	return r.text.partial && 2*utf8.RuneCountInString(actual) <= utf8.RuneCountInString(expected) &&
		fuzzyRatio(actual, expected) < r.threshold
}

func (r Rule) sameNumerals(actual, expected string) bool {
	same := func(got, want []string) bool {
		if r.text.anyOrder || r.name == Embedding {
			slices.Sort(got)
			slices.Sort(want)
		}
		return slices.Equal(got, want)
	}
	gotHalves, wantHalves := halvesOfDay(actual), halvesOfDay(expected)
	return same(numerals(actual), numerals(expected)) && (len(gotHalves) != len(wantHalves) || same(gotHalves, wantHalves))
}

// effort estimates, in the steps of maxSteps, what comparing texts of these sizes takes.
func (r Rule) effort(n, m int) int {
	switch {
	case r.name == Default || r.name == ExactMatch:
		return (n + m) / 32
	case r.name == Date:
		return 100 + 3*min(n+m, maxDateText)
	case r.text.limit == noLimit:
		return 20 + n + m
	}
	return 20 + n + m + int(min(float64(n)*float64(m)/float64(r.text.limit), 1)*maxSteps/2)
}
