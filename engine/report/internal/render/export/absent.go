package export

import (
	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/plain"
)

// Warnings joins those of every target.
func Warnings(s *eval.Session) (warnings []string) {
	for _, target := range attempts.Targets(s) {
		warnings = append(warnings, WarningsOf(s, target)...)
	}
	return warnings
}

// WarningsOf names the paths and captures that no answered turn of a target met.
func WarningsOf(s *eval.Session, target string) (warnings []string) {
	var never eval.NeverMet
	for i := range s.Conversations {
		if c := &s.Conversations[i]; c.Target == target && !never.Narrow(c) {
			return nil
		}
	}
	for _, warning := range eval.AbsenceWarnings(target, never.Absent) {
		warnings = append(warnings, plain.Log(plain.Line(warning)))
	}
	return warnings
}
