package suite

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/joho/godotenv"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
)

// environment resolves variables: lifted literals, then the process, then .env files.
type environment struct {
	literals map[string]string
	process  func(string) (string, bool)
	dotEnv   map[string]string
}

func newEnvironment(process func(string) (string, bool)) *environment {
	if process == nil {
		process = os.LookupEnv
	}
	return &environment{literals: map[string]string{}, process: process, dotEnv: map[string]string{}}
}

func (e *environment) lookup(name string) (string, bool) {
	if value, ok := e.literals[name]; ok {
		return value, true
	}
	if value, ok := e.process(name); ok {
		return value, true
	}
	value, ok := e.dotEnv[name]
	return value, ok
}

// Rebind gives a stored suite its variables again: from the process, its .env
// files and the files that held its literal secrets. What a missing file held
// stays unset, and is reported by whatever needs it.
func Rebind(s *eval.Suite) error {
	l := newLoader(context.Background(), Options{})
	for _, path := range s.Origin.EnvFiles {
		l.readDotEnv(filepath.Dir(path))
	}
	l.readDotEnv(".")
	for _, literal := range s.Origin.Literals {
		if value := rereadLiteral(literal); value != "" {
			l.env.literals[literal.Name] = value
		}
	}
	s.Env = l.env.lookup
	return l.err()
}

// readDotEnv adds a folder's .env, if it has one. Earlier files win.
func (l *loader) readDotEnv(dir string) {
	path := joinPath(dir, ".env")
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || (err == nil && info.IsDir()) || slices.Contains(l.origin.EnvFiles, path) {
		return
	}
	data, err := readLimited(path)
	if err == nil {
		data, err = doc.Decode(data)
	}
	if err != nil {
		l.failIn(path, err)
		return
	}
	values, err := godotenv.UnmarshalBytes(data)
	if err != nil {
		// The library's message quotes the file, which holds secrets.
		l.fail(eval.Position{File: path}, "cannot be read; write each line as NAME=value, and close every quote")
		return
	}
	l.origin.EnvFiles = append(l.origin.EnvFiles, path)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		_, inProcess := l.env.process(name)
		if earlier, set := l.env.dotEnv[name]; !set {
			l.env.dotEnv[name] = values[name]
		} else if earlier != values[name] && !inProcess {
			l.warn(eval.Position{File: path}, "%s is not taken from here, as the .env beside an earlier file sets it", name)
		}
	}
}

// templateKeys hold templates that are filled when they are used, so that their values are never stored.
var templateKeys = []string{"url", "headers", "body", "system", "command", "base_url", "uri"}

// dataKeys hold the user's own JSON, in which no key means anything to us.
var dataKeys = []string{"parameters", "value", "arguments", "schema", "tools", "metrics", "capture", "env_namespace"}

// expandVariables fills in ${NAME} at and below n, except in templates.
func (f *source) expandVariables(n *doc.Node) {
	switch {
	case slices.Contains(templateKeys, n.Key):
	case n.Key == "value" && n.Kind == doc.String && secretVariableIn(n.Text) != "":
		f.secretValues[n] = true
		f.requireVariables(n, n.Text)
	case n.Kind == doc.String || slices.Contains(dataKeys, n.Key):
		n.EachString(f.expandString)
	default:
		for _, kid := range n.Children() {
			f.expandVariables(kid)
		}
	}
}

func (f *source) expandString(n *doc.Node) {
	if name := secretVariableIn(n.Text); name != "" {
		f.failAt(n, "${%s} is a secret and would be stored with the session; use it in url, headers or body, or name it in api_key_env", name)
		return
	}
	n.Text = f.expand(n, n.Text)
}

func (f *source) expand(n *doc.Node, template string) string {
	if !f.requireVariables(n, template) {
		return template
	}
	text, err := placeholder.Expand(template, f.env.lookup)
	if err != nil {
		f.failAt(n, "%v", err)
	}
	return text
}

// requireVariables reports whether a template is well formed and its variables are set.
func (f *source) requireVariables(n *doc.Node, template string) bool {
	before := f.failures
	variables, _, err := placeholder.Names(template)
	if err != nil {
		f.failAt(n, "%v", err)
	}
	for _, variable := range variables {
		switch _, set := f.env.lookup(variable.Name); {
		case set || variable.Optional:
		case slices.Contains(builtInPlaceholders, variable.Name):
			f.failAt(n, "${%s} would read the environment; write {{%[1]s}}", variable.Name)
		default:
			f.failAt(n, "the variable %s is not set; set it in the environment or in .env", variable.Name)
		}
	}
	return f.failures == before
}

// template reads text whose variables are filled in later.
func (f *source) template(n *doc.Node) string {
	text := f.text(n)
	f.requireVariables(n, text)
	return text
}

func secretVariableIn(template string) string {
	variables, _, _ := placeholder.Names(template) // A malformed one is reported when it is expanded.
	for _, variable := range variables {
		if secret.Named(variable.Name) {
			return variable.Name
		}
	}
	return ""
}
