package suite

import (
	"strings"

	"audition/engine/suite/internal/read"
)

// Problem is a fault in the input, with its place and its fix.
type Problem = read.Problem

// Problems is every fault that was found, one a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// err returns nil, or the errors as Problems.
func (l *loader) err() error {
	if l.Failures == 0 {
		return nil
	}
	return Problems(l.SortedErrors())
}
