package app

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/files"
)

// refuseOverwrite keeps reports from replacing a file that a suite was read from, by whatever path or link it is named.
func refuseOverwrite(suite *eval.Suite, outputs ...string) error {
	inputs := slices.Concat(suite.Origin.Files, suite.Origin.EnvFiles)
	for _, output := range outputs {
		if slices.ContainsFunc(inputs, func(input string) bool { return files.Same(input, output) }) {
			return fmt.Errorf("%s is one of the files that the suite is read from; give -o another name", output)
		}
	}
	return nil
}
