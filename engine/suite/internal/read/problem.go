package read

import (
	"cmp"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/plain"
)

// maxProblems bounds what is reported, as one slip may repeat in every script.
const maxProblems = 100

// Problem is a fault in the input, with its place and its fix.
type Problem struct {
	eval.Position
	Message string
}

// String is safe to print, whatever the file held.
func (p Problem) String() string {
	if p.File == "" {
		return plain.Line(p.Message)
	}
	return plain.Line(p.Position.String() + ": " + p.Message)
}

// Fail records an error, and Warn a warning. The load goes on.
func (l *Loader) Fail(at eval.Position, format string, args ...any) {
	// A file on one line may repeat one error millions of times, without ever filling the list.
	l.Failures++
	if l.Failures <= 100*maxProblems {
		l.Errors = l.withProblem(l.Errors, at, format, args)
	}
}

func (l *Loader) Warn(at eval.Position, format string, args ...any) {
	l.Warnings = l.withProblem(l.Warnings, at, format, args)
}

func (l *Loader) withProblem(list []Problem, at eval.Position, format string, args []any) []Problem {
	switch {
	case len(list) > maxProblems:
		return list
	case len(list) == maxProblems:
		return append(list, Problem{Message: fmt.Sprintf("there are more; only the first %d are shown", maxProblems)})
	}
	at.File = ShownPath(at.File)
	p := Problem{Position: at, Message: l.Secrets().MaskExcerpt(fmt.Sprintf(format, args...))}
	if slices.Contains(list, p) {
		return list
	}
	return append(list, p)
}

// SortedErrors returns the errors by line, with files in the order in which they went wrong.
func (l *Loader) SortedErrors() []Problem {
	rank := func(p Problem) int {
		return slices.IndexFunc(l.Errors, func(first Problem) bool { return first.File == p.File })
	}
	sorted := slices.Clone(l.Errors)
	slices.SortStableFunc(sorted[:min(len(sorted), maxProblems)], func(a, b Problem) int {
		return cmp.Or(rank(a)-rank(b), a.Line-b.Line)
	})
	return sorted
}
