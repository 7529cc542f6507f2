package metric

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/internal/suggest"
)

// DocumentDiff compares two JSON documents by their leaf values.
type DocumentDiff struct {
	// Precision is the share of generated values that are right, Recall the share of reference values that were given.
	Precision float64      `json:"precision"`
	Recall    float64      `json:"recall"`
	F1        float64      `json:"f1"`
	Fields    []eval.Field `json:"fields"`
}

// Status is failed if any value differs, is missing or is extra, else errored if any could not be compared.
func (d DocumentDiff) Status() eval.Status {
	status := eval.Passed
	for _, field := range d.Fields {
		switch eval.Status(field.Status) {
		case eval.Passed:
		case eval.Errored:
			status = eval.Errored
		default:
			return eval.Failed
		}
	}
	return status
}

// Diff compares a generated document with its reference. Lists are matched one
// to one, in any order. The keys of metrics are dotted paths, or their last names.
func Diff(reference, generated json.RawMessage, metrics map[string]eval.FieldMetric) (DocumentDiff, error) {
	want, err := Decode(reference)
	if err != nil {
		return DocumentDiff{}, fmt.Errorf("the reference is not JSON: %w", err)
	}
	got, err := Decode(generated)
	if err != nil {
		return DocumentDiff{}, fmt.Errorf("the generated document is not JSON: %w", err)
	}
	rules, err := diffRules(metrics, want, got)
	if err != nil {
		return DocumentDiff{}, err
	}
	leaves, err := rules.Compare(Place{}, want, got, nil)
	if err != nil {
		return DocumentDiff{}, err
	}
	diff := DocumentDiff{Fields: make([]eval.Field, len(leaves))}
	diff.Precision, diff.Recall, diff.F1 = leaves.Quality()
	for i, leaf := range leaves {
		diff.Fields[i] = leaf.Field()
	}
	return diff, nil
}

// diffRules refuses a metric for a field that neither document has, which would silently do nothing.
func diffRules(metrics map[string]eval.FieldMetric, documents ...any) (Rules, error) {
	rules, err := NewRules(metrics)
	if err != nil || len(rules) == 0 {
		return rules, err
	}
	if rules.Embeds() {
		return nil, errors.New("the embedding metric needs a model; use a document check in a suite that has an embedder")
	}
	names := FieldNames(documents)
	for _, field := range slices.Sorted(maps.Keys(rules)) {
		if slices.Contains(names, field) {
			continue
		}
		if nearest := suggest.Nearest(field, names); nearest != "" {
			return nil, fmt.Errorf("neither document has a field %s; did you mean %s?", field, nearest)
		}
		return nil, fmt.Errorf("neither document has a field %s; give a key or a dotted path", field)
	}
	return rules, nil
}
