package eval

// Evaluator describes a type of check.
type Evaluator struct {
	Name string `json:"name"`
	// Kind is one of the constants below, or custom for a user's template.
	Kind        string `json:"kind"`
	Description string `json:"description"`
	// Threshold is the default pass mark, or nil where there is none.
	Threshold *float64 `json:"threshold"`
	// RequiresExpected means that it needs a reference or a value to compare with.
	RequiresExpected bool `json:"requires_expected"`
}

// The kinds of the built-in types of check.
const (
	KindRule   = "rule"
	KindMetric = "metric"
	KindCode   = "code"
	KindJudged = "judged"
)
