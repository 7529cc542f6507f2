package read

import (
	"errors"
	"regexp"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
	"audition/internal/files"
)

// Lookup gives a variable's value: a secret that was typed into a file, or else from the process or a .env.
func (l *Loader) Lookup(name string) (string, bool) {
	if value, ok := l.literals[name]; ok {
		return value, true
	}
	return l.env.Lookup(name)
}

// ReadDotEnv adds a folder's .env, if it has one. Earlier files win.
func (l *Loader) ReadDotEnv(dir string) {
	path := JoinPath(dir, ".env")
	overruled, err := l.env.Add(path)
	if bad, ok := errors.AsType[*files.EnvError](err); ok {
		l.Fail(eval.Position{File: path, Line: bad.Line}, "%s", bad.Message)
	} else if err != nil {
		l.failIn(path, err)
	}
	l.Origin.EnvFiles = l.env.Files
	for _, name := range overruled {
		l.Warn(eval.Position{File: path}, "%s is not taken from here, as the .env beside an earlier file sets it", name)
	}
}

var BuiltInPlaceholders = []string{"user_message", "conversation_id", "messages", "request_payload"}

var variableNamePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// VariableName reads a variable's name. It never repeats a wrong value, which may be the secret itself.
func (f *File) VariableName(n *doc.Node) string {
	name := f.Text(n)
	if name != "" && !variableNamePattern.MatchString(name) {
		f.FailAt(n, "%s must be the name of a variable, such as API_KEY; put the secret itself in the environment or in .env", n.Key)
		return ""
	}
	return name
}

// ExpandString fills in the variables of the text at n, and refuses a secret one.
func (f *File) ExpandString(n *doc.Node) {
	if name := SecretVariableIn(n.Text); name != "" {
		f.FailAt(n, "${%s} is a secret and would be stored with the session; use it in url, headers or body, or name it in api_key_env", name)
		return
	}
	n.Text = f.Expand(n, n.Text)
}

func (f *File) Expand(n *doc.Node, template string) string {
	if !f.RequireVariables(n, template) {
		return template
	}
	text, err := placeholder.Expand(template, f.Lookup)
	if err != nil {
		f.FailAt(n, "%v", err)
	}
	return text
}

// RequireVariables reports whether a template is well formed and its variables are set.
func (f *File) RequireVariables(n *doc.Node, template string) bool {
	before := f.Failures
	variables, _, err := placeholder.Names(template)
	if err != nil {
		f.FailAt(n, "%v", err)
	}
	for _, variable := range variables {
		switch _, set := f.Lookup(variable.Name); {
		case set || variable.Optional:
		case slices.Contains(BuiltInPlaceholders, variable.Name):
			f.FailAt(n, "${%s} would read the environment; write {{%[1]s}}", variable.Name)
		default:
			f.FailAt(n, "the variable %s is not set; set it in the environment or in .env", variable.Name)
		}
	}
	return f.Failures == before
}

// Template reads text whose variables are filled in later.
func (f *File) Template(n *doc.Node) string {
	text := f.Text(n)
	f.RequireVariables(n, text)
	return text
}

// SecretVariableIn names the first secret variable of a template, or returns "".
func SecretVariableIn(template string) string {
	variables, _, _ := placeholder.Names(template) // A malformed one is reported when it is expanded.
	for _, variable := range variables {
		if secret.Named(variable.Name) {
			return variable.Name
		}
	}
	return ""
}
