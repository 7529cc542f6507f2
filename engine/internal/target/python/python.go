// Package python turns a Python function into a program that answers turns, a line of JSON for each.
package python

import (
	_ "embed"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"audition/engine/eval"
)

//go:embed host.py
var host string

// Command is the program that serves a spec's function. Its Args, if any, are the interpreter.
// Otherwise that is the active virtual environment, a .venv in one of the folders, or python3.
func Command(spec eval.CommandSpec, folders ...string) eval.CommandSpec {
	interpreter := spec.Args
	if len(interpreter) == 0 {
		interpreter = []string{findInterpreter(folders)}
	}
	spec.Args = slices.Concat(interpreter, []string{"-c", host, spec.Function})
	return spec
}

func findInterpreter(folders []string) string {
	var environments []string
	if active := os.Getenv("VIRTUAL_ENV"); active != "" {
		environments = append(environments, active)
	}
	for _, folder := range folders {
		environments = append(environments, filepath.Join(folder, ".venv"))
	}
	inEnvironment, onPath := "bin/python", "python3"
	if runtime.GOOS == "windows" {
		inEnvironment, onPath = "Scripts/python.exe", "python"
	}
	for _, environment := range environments {
		path, _ := filepath.Abs(filepath.Join(environment, inEnvironment)) // without a working folder, nothing is found
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return onPath
}
