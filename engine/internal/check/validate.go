package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
	"audition/internal/suggest"
)

// Validate finds what is wrong with a check before anything runs.
func Validate(spec eval.CheckSpec) error {
	if spec.Custom != nil {
		return nil
	}
	k, err := kindOf(spec)
	if err != nil {
		return err
	}
	if _, err := parsePaths(spec, k); err != nil {
		return err
	}
	switch {
	case k.Kind == eval.KindJudged:
		return validateJudged(spec, k)
	case k.Name == typeAll:
		return validateParts(spec)
	}
	_, err = k.prepare(spec, k)
	return err
}

// ValidateMetric finds what is wrong with a field's metric.
func ValidateMetric(m eval.FieldMetric) error {
	_, err := metric.NewRule(m)
	return err
}

// kindOf finds a check's type, and sees that it has the keys for that type and no others.
func kindOf(spec eval.CheckSpec) (*kind, error) {
	k, ok := kindNamed(spec.Type)
	if !ok {
		return nil, unknownType(spec.Type)
	}
	given := givenKeys(&spec)
	for _, key := range given {
		if !k.takes(key) {
			return nil, fmt.Errorf("%s does not apply to a %s check, which takes %s; remove it", key, k.Name,
				strings.NewReplacer("!", "", " ", ", ").Replace(k.keys))
		}
	}
	for key := range strings.FieldsSeq(k.keys) {
		if name, required := strings.CutSuffix(key, "!"); required && !slices.Contains(given, name) {
			return nil, fmt.Errorf("a %s check needs %s; add it", k.Name, name)
		}
	}
	if string(spec.Value) == "null" {
		return nil, errors.New("value is empty; give one, in quotes if it is text, or remove the key")
	}
	return k, metric.ValidateThreshold(spec.Threshold)
}

func unknownType(name string) error {
	if name == "" {
		return errors.New("the check has no type; add one that `audition evaluators` lists")
	}
	var names []string
	for _, info := range Types() {
		names = append(names, info.Name)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("unknown check type %q; did you mean %q?", name, nearest)
	}
	return fmt.Errorf("unknown check type %q; `audition evaluators` lists them", name)
}
