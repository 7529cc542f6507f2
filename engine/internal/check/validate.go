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
	case k.Kind == KindJudged:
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
	given := keysOf(spec)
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

func keysOf(s eval.CheckSpec) []string {
	var given []string
	for _, key := range []struct {
		name string
		set  bool
	}{
		{"threshold", s.Threshold != nil}, {"value", s.Value != nil || s.ValueTemplate != ""}, {"pattern", s.Pattern != ""},
		{"ignore_case", s.IgnoreCase}, {"tolerance", s.Tolerance != 0}, {"data_path", s.DataPath != nil || len(s.DataPaths) > 0},
		{"schema", s.Schema != nil}, {"metrics", len(s.Metrics) > 0}, {"patterns", len(s.Patterns) > 0}, {"phase", s.Phase != ""},
		{"tool", s.Tool != ""}, {"arguments", len(s.Arguments) > 0}, {"tools", len(s.Tools) > 0}, {"checks", len(s.Checks) > 0},
		{"after", s.After != ""}, {"max_times", s.MaxTimes != nil}, {"calls", s.Calls != nil}, {"match", s.Match != ""},
		{"only", len(s.Only) > 0}, {"ignore_failed", s.IgnoreFailed},
		{"criteria", s.Criteria != ""}, {"template", s.Template != ""}, {"scale", s.Scale != 0},
		{"requires_expected", s.RequiresExpected}, {"judge", s.Judge != nil}, {"command", s.Command != nil},
		{"lambda", s.Lambda != ""}, {"min_code_blocks", s.MinCodeBlocks != nil}, {"code_setup", s.CodeSetup != ""},
		{"code_tests", len(s.CodeTests) > 0}, {"env_namespace", len(s.EnvNamespace) > 0},
		{"code_block_timeout", s.CodeBlockTimeout != 0}, {"code_test_timeout", s.CodeTestTimeout != 0},
	} {
		if key.set {
			given = append(given, key.name)
		}
	}
	return given
}
