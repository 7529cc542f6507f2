package engine

import "audition/engine/internal/check"

// Evaluator describes a type of check.
type Evaluator struct {
	Name string `json:"name"`
	// Kind is rule, metric, code or judged.
	Kind        string `json:"kind"`
	Description string `json:"description"`
	// Threshold is the default pass mark, or nil where there is none.
	Threshold *float64 `json:"threshold"`
	// RequiresExpected means that it needs a reference or a value to compare with.
	RequiresExpected bool `json:"requires_expected"`
}

// Evaluators lists every built-in check, metric and template.
func Evaluators() []Evaluator {
	var evaluators []Evaluator
	for _, info := range check.Types() {
		evaluator := Evaluator{Name: info.Name, Kind: info.Kind, Description: info.Description, RequiresExpected: info.NeedsExpected}
		if info.Threshold > 0 {
			evaluator.Threshold = &info.Threshold
		}
		evaluators = append(evaluators, evaluator)
	}
	return evaluators
}
