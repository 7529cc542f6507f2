package files

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Env gives variables: from the process, or else from the first .env file that sets them.
type Env struct {
	// Files are the .env files that were added, in order.
	Files   []string
	process func(string) (string, bool)
	values  map[string]string
}

// NewEnv starts with no files. Process stands for the process's environment, and may be nil.
func NewEnv(process func(string) (string, bool)) *Env {
	if process == nil {
		process = os.LookupEnv
	}
	return &Env{process: process, values: map[string]string{}}
}

// EnvFor gives the variables that a suite in dir sees.
func EnvFor(dir string) (*Env, error) {
	env := NewEnv(nil)
	for _, dir := range []string{dir, "."} {
		if _, err := env.Add(filepath.Join(dir, ".env")); err != nil {
			return nil, err
		}
	}
	return env, nil
}

// Add reads a .env file, if there is one. Overruled names its variables that an earlier file sets otherwise.
func (e *Env) Add(path string) (overruled []string, err error) {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir() // such as a virtual environment
	if errors.Is(err, fs.ErrNotExist) || isFolder || slices.Contains(e.Files, path) {
		return nil, nil
	}
	values, err := ReadEnv(path, e.Lookup)
	if err != nil {
		return nil, err
	}
	e.Files = append(e.Files, path)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		_, inProcess := e.process(name)
		earlier, set := e.values[name]
		if !set {
			e.values[name] = values[name]
		} else if earlier != values[name] && !inProcess {
			overruled = append(overruled, name)
		}
	}
	return overruled, nil
}

// Lookup gives a variable's value.
func (e *Env) Lookup(name string) (string, bool) {
	if value, set := e.process(name); set {
		return value, true
	}
	value, set := e.values[name]
	return value, set
}
