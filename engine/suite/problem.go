package suite

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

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

// Problems is every fault that was found, one a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

func (l *loader) fail(at eval.Position, format string, args ...any) {
	l.failures++
	l.errors = withProblem(l.errors, at, format, args)
}

func (l *loader) warn(at eval.Position, format string, args ...any) {
	l.warnings = withProblem(l.warnings, at, format, args)
}

func withProblem(list []Problem, at eval.Position, format string, args []any) []Problem {
	switch {
	case len(list) > maxProblems:
		return list
	case len(list) == maxProblems:
		return append(list, Problem{Message: fmt.Sprintf("there are more; only the first %d are shown", maxProblems)})
	}
	at.File = shownPath(at.File)
	p := Problem{Position: at, Message: fmt.Sprintf(format, args...)}
	if slices.Contains(list, p) {
		return list
	}
	return append(list, p)
}

// err returns the errors by line, with files in the order in which they went wrong.
func (l *loader) err() error {
	if len(l.errors) == 0 {
		return nil
	}
	rank := func(p Problem) int {
		return slices.IndexFunc(l.errors, func(first Problem) bool { return first.File == p.File })
	}
	sorted := slices.Clone(l.errors)
	slices.SortStableFunc(sorted[:min(len(sorted), maxProblems)], func(a, b Problem) int {
		return cmp.Or(rank(a)-rank(b), a.Line-b.Line)
	})
	return Problems(sorted)
}

// shownPath shortens a path below the working directory.
func shownPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// nearestName returns the name most like word, and whether word looks like a slip for it.
func nearestName(word string, names []string) (name string, slip bool) {
	word = strings.ToLower(plain.Excerpt(word, 80))
	best := 0
	for i, candidate := range names {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); i == 0 || distance < best {
			name, best = candidate, distance
		}
	}
	return name, len(names) > 0 && best <= min(1+len(word)/5, 3)
}

// adviseName offers the name that word may have meant, or else lists some.
func adviseName(word string, names []string) string {
	const listed = 24
	name, slip := nearestName(word, names)
	switch {
	case slip:
		return fmt.Sprintf("did you mean %q?", name)
	case len(names) == 0:
		return "there are none"
	case len(names) > listed:
		return fmt.Sprintf("the nearest is %q", name)
	default:
		return "use one of: " + strings.Join(names, ", ")
	}
}
