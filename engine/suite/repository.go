package suite

import (
	"context"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/native"
)

// LoadRepository returns a suite with only the Repository and Env of a file, so
// that a job which merely pushes or pulls needs none of the targets' variables.
// With no paths it reads the file that Load would, if there is one. The error is Problems.
func LoadRepository(ctx context.Context, paths []string) (eval.Suite, []Problem, error) {
	l := newLoader(ctx, Options{})
	s := eval.Suite{Env: l.Lookup}
	if len(paths) == 0 {
		paths = newLoader(ctx, Options{}).defaultInput()
		if len(paths) == 0 {
			return s, nil, nil
		}
	}
	for _, input := range l.readInputs(paths) {
		if n := input.Root.Get("repository"); s.Repository == nil && !n.Blank() {
			f := native.File{File: input.File}
			f.ExpandVariables(n)
			s.Repository = f.Repository(n)
		}
	}
	return s, l.Warnings, l.err()
}

// RepositoryOf returns a suite's repository with its variables filled in. It may then hold a password.
func RepositoryOf(s *eval.Suite) (eval.Repository, error) {
	repository := *s.Repository
	var err error
	if repository.URI, err = placeholder.Expand(repository.URI, s.Lookup); err != nil {
		return repository, fmt.Errorf("the repository has no address: %w", err)
	}
	return repository, nil
}
