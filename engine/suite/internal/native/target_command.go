package native

import (
	"path/filepath"

	"github.com/google/shlex"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var commandKeys = append([]key[eval.CommandSpec]{
	{"command", nil},
	{"keep_alive", func(f File, n *doc.Node, s *eval.CommandSpec) { s.KeepAlive = f.Flag(n) }},
}, programKeys...)

func (f File) commandTarget(n *doc.Node) eval.TargetSpec {
	spec := f.command(n, InSuite)
	readKeys(f, n, commandKeys, spec)
	return eval.TargetSpec{Name: "command", Command: spec}
}

// command reads the keys command, dir and timeout.
func (f File) command(parent *doc.Node, place CheckPlace) *eval.CommandSpec {
	return &eval.CommandSpec{
		Args:    f.commandWords(f.Require(parent, "command", "[python3, bot.py]"), place),
		Dir:     f.programDir(parent),
		Timeout: f.Duration(parent.Get("timeout")),
	}
}

func (f File) programDir(parent *doc.Node) string {
	return read.JoinPath(f.Dir(), filepath.Clean(f.Text(parent.Get("dir"))))
}

// commandWords splits a line as a shell would, but no shell runs it.
func (f File) commandWords(n *doc.Node, place CheckPlace) []string {
	words := f.Texts(n)
	if n.Is(doc.String) {
		var err error
		words, err = shlex.Split(n.Text)
		if err != nil || len(words) == 0 {
			f.FailAt(n, "the command cannot be split into words; write it as a list, such as [python3, bot.py]")
		}
	}
	for i, word := range words {
		if place == InScript {
			words[i] = placeholder.Quote(word)
		} else {
			f.RequireVariables(n, word)
		}
	}
	return words
}
