package triage

import (
	"regexp"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/callcause"
	"audition/internal/attempts"
)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// Signature is the kind of a failure. Users' known marks store it, so it is made
// only of names, paths and constants, never of a reason's wording.
func Signature(score *eval.Score) string {
	signature := listIndex.ReplaceAllString(score.Name, "[]")
	kind := score.Cause
	if i := slices.IndexFunc(attempts.CheckedFields(score), attempts.IsFailedField); i >= 0 && !callcause.Is(score.Cause) {
		field := score.Fields[i]
		kind = listIndex.ReplaceAllString(field.Path, "[]") + " " + field.Status
	}
	if kind == "" {
		return signature
	}
	return signature + ": " + kind
}
