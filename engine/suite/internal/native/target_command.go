package native

import (
	"path/filepath"

	"github.com/google/shlex"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// commandKeys has no reader for the keys that a command check shares.
var commandKeys = []key[eval.CommandSpec]{
	{"name", nil},
	{"command", nil},
	{"dir", nil},
	{"timeout", nil},
	{"tap", nil},
	{"use_model", nil},
	{"keep_alive", func(f File, n *doc.Node, s *eval.CommandSpec) { s.KeepAlive = f.Flag(n) }},
}

func (f File) commandTarget(n *doc.Node) eval.TargetSpec {
	spec := f.command(n, InSuite)
	readKeys(f, n, commandKeys, spec)
	return eval.TargetSpec{Name: "command", Command: spec}
}

// command reads the keys command, dir and timeout. A line is split as a shell would, but no shell runs it.
func (f File) command(parent *doc.Node, place CheckPlace) *eval.CommandSpec {
	n := f.Require(parent, "command", "[python3, bot.py]")
	spec := &eval.CommandSpec{
		Args:    f.Texts(n),
		Dir:     read.JoinPath(f.Dir(), filepath.Clean(f.Text(parent.Get("dir")))),
		Timeout: f.Duration(parent.Get("timeout")),
	}
	if n.Is(doc.String) {
		var err error
		if spec.Args, err = shlex.Split(n.Text); err != nil || len(spec.Args) == 0 {
			f.FailAt(n, "the command cannot be split into words; write it as a list, such as [python3, bot.py]")
		}
	}
	for i, arg := range spec.Args {
		if place == InScript {
			spec.Args[i] = placeholder.Quote(arg)
		} else {
			f.RequireVariables(n, arg)
		}
	}
	return spec
}
