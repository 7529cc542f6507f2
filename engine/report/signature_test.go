package report_test

import (
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/engine/suite"
)

// Users' known marks hold these signatures, which the first release gave. None may ever change.
func TestStoredKnownMarksStillMatch(t *testing.T) {
	released := map[string]string{
		"empty":       "judge:offline: empty reply",
		"number":      "judge:offline: wrong number",
		"negation":    "judge:offline: negation",
		"vague":       "judge:offline: missing",
		"no-field":    "metadata:time: missing",
		"other-field": "metadata:day: mismatch",
		"other-total": "metadata:total: numbers differ",
		"equals":      "equals: mismatch",
		"contains":    "contains: missing",
		"negated":     "contains: forbidden",
		"regex":       "has-b: no match",
		"long":        "max_length: too long",
		"not-json":    "json_valid: not JSON",
		"schema":      "json_schema:  failed",
		"parts":       "all: contains failed",
		"no-call":     "tool_call: not called",
		"argument":    "tool_call: seat failed",
		"order":       "tools_in_order: wrong order",
	}
	var marks []eval.Known
	for script, signature := range released {
		marks = append(marks, eval.Known{Suite: "signatures", Script: script, Target: "recorded", Signature: signature})
	}
	loaded, _, err := suite.Load(t.Context(), []string{"testdata/signatures.yaml"}, suite.Options{})
	if err != nil {
		t.Fatal(err)
	}
	session, err := engine.Run(t.Context(), loaded)
	if err != nil {
		t.Fatal(err)
	}
	for _, wording := range []string{"as it is", "reworded"} {
		for i := range session.Conversations {
			for _, score := range session.Conversations[i].AllScores() {
				if wording == "reworded" {
					score.Reason = "other words"
				}
			}
		}
		known := 0
		for _, group := range report.Triage(&session, marks).Groups {
			if known += len(group.Conversations); !group.Known {
				t.Errorf("%s: %s now has the signature %q", wording, group.Conversations[0].Script, group.Signature)
			}
		}
		if known != len(released) {
			t.Errorf("%s: %d conversations failed, want %d", wording, known, len(released))
		}
	}
}
