// Package program prepares and records the programs that a target runs: its command, tools and auth.
package program

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

// Prepare fills in a command's variables, if the user allows programs. Shown is its line with their names.
func Prepare(spec eval.CommandSpec, suite *eval.Suite, code eval.CodePolicy) (filled eval.CommandSpec, shown string, err error) {
	if code == eval.CodeRefused {
		return filled, "", errors.New("it runs a program on your machine; pass --allow-code if you trust the suite")
	}
	filled = spec
	filled.Args = slices.Clone(spec.Args)
	for i, arg := range spec.Args {
		if filled.Args[i], err = placeholder.Expand(arg, suite.Lookup); err != nil {
			return filled, "", fmt.Errorf("command: %w", err)
		}
	}
	filled.Env = maps.Clone(spec.Env)
	for name, value := range spec.Env {
		filled.Env[name], err = placeholder.Expand(value, suite.Lookup)
		if err != nil {
			return filled, "", fmt.Errorf("env: %s: %w", name, err)
		}
	}
	return filled, cmp.Or(spec.Function, strings.Join(spec.Args, " ")), nil
}

// Exchange is the masked record of what a program was given and what it printed.
func Exchange(shown string, input []byte, result sandbox.Result, took time.Duration, secrets *secret.Set) eval.Exchange {
	exchange := eval.Exchange{
		Method: "EXEC", URL: secrets.Mask(shown), Status: result.ExitCode, Took: eval.MillisOf(took),
		RequestBody:  transport.Recorded(secrets.Mask(string(input))),
		ResponseBody: transport.Recorded(secrets.MaskUnfinished(files.Decode(result.Stdout, ""))),
	}
	if len(result.Stderr) > 0 {
		exchange.ResponseHeaders = map[string]string{"stderr": secrets.MaskUnfinished(string(result.Stderr))}
	}
	return exchange
}

// LastLine is the masked line in which a crashing program says why.
func LastLine(output []byte, secrets *secret.Set) string {
	text := strings.TrimSpace(secrets.MaskUnfinished(string(output)))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
