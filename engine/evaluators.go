package engine

import (
	"audition/engine/eval"
	"audition/engine/internal/check"
)

// Evaluators lists every built-in check, metric and template.
func Evaluators() []eval.Evaluator { return check.Types() }
