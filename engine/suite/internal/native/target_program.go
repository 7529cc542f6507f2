package native

import (
	"regexp"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
	"audition/engine/internal/target/port"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/function"
)

var variableName = regexp.MustCompile(`^[^=\s]+$`)

// programKeys are those of every target that reads turns from Audition on its standard input.
var programKeys = []key[eval.CommandSpec]{
	{"name", nil},
	{"dir", nil},
	{"timeout", nil},
	{"state", nil},
	{"tools", nil},
	{"tap", nil},
	{"use_model", nil},
	{"env", func(f File, n *doc.Node, s *eval.CommandSpec) { s.Env = f.programVariables(n) }},
	{"traces", func(f File, n *doc.Node, s *eval.CommandSpec) { s.Traces = f.traces(n) }},
}

var pythonKeys = append([]key[eval.CommandSpec]{
	{"python", func(f File, n *doc.Node, s *eval.CommandSpec) { s.Function = f.function(n) }},
	{"interpreter", func(f File, n *doc.Node, s *eval.CommandSpec) { s.Args = f.interpreter(n) }},
}, programKeys...)

func (f File) pythonTarget(n *doc.Node) eval.TargetSpec {
	spec := &eval.CommandSpec{Dir: f.programDir(n), Timeout: f.Duration(n.Get("timeout"))}
	f.Require(n, "python", "support:reply")
	readKeys(f, n, pythonKeys, spec)
	return eval.TargetSpec{Name: spec.Function, Command: spec}
}

func (f File) function(n *doc.Node) string {
	if n == nil {
		return ""
	}
	name, isFunction := function.Parse(n.Text)
	if !isFunction {
		f.FailAt(n, "python names a function as MODULE:FUNCTION, with no space; for reply in support.py, write python: support:reply")
	}
	return name
}

// interpreter is a path from the suite's folder, a program on the PATH, or a list such as [uv, run, python].
func (f File) interpreter(n *doc.Node) []string {
	args := f.Texts(n)
	for _, arg := range args {
		f.RequireVariables(n, arg)
	}
	if len(args) > 0 && strings.ContainsAny(args[0], `/\`) && !strings.HasPrefix(args[0], "${") {
		args[0] = read.JoinPath(f.Dir(), args[0])
	}
	return args
}

// programVariables reads env, without the secrets that were typed into it.
func (f File) programVariables(n *doc.Node) map[string]string {
	var variables map[string]string
	for _, field := range f.Fields(n) {
		if !variableName.MatchString(field.Key) {
			f.FailAt(field, "%q cannot be the name of a variable; write env like {LOG_LEVEL: debug}", field.Key)
		}
		if variables == nil {
			variables = map[string]string{}
		}
		if secret.Named(field.Key) && !placeholder.IsTemplate(f.Text(field)) {
			variables[field.Key] = f.ExtractCredential(field, field.Key)
			continue
		}
		variables[field.Key] = f.ExtractPassword(field, func(text string) string { return text })
		f.RequireVariables(field, variables[field.Key])
	}
	return variables
}

// server reads a target's start, or gives nil. It turns {{port}} in the target's addresses into the port 0.
func (f File) server(target *doc.Node) *eval.CommandSpec {
	start := target.Get("start")
	if start == nil {
		f.warnWithout(target, "start", "dir", "env")
		return nil
	}
	spec := &eval.CommandSpec{Args: f.commandWords(start, InSuite), Dir: f.programDir(target), Env: f.programVariables(target.Get("env"))}
	url := target.Get("url")
	hasFixedPort := url != nil && !port.IsFree(port.AddressOf(port.Placeholder.ReplaceAllString(url.Text, "0")))
	if hasFixedPort && port.Placeholder.MatchString(start.Flat()) {
		f.FailAt(url, `start has {{port}}, so url needs it too, as in "http://127.0.0.1:{{port}}/chat"`)
	}
	for _, field := range target.Children() {
		if field.Key == "start" || field.Key == "env" {
			continue
		}
		field.EachString(func(text *doc.Node) {
			if read.IsURL(text.Text) || strings.HasPrefix(text.Text, "ws") {
				text.Text = port.Placeholder.ReplaceAllString(text.Text, "0")
			}
		})
	}
	return spec
}
