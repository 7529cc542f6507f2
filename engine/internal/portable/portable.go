// Package portable identifies a suite by what it plays and scores, whatever
// folder it was loaded from and however fast it is run.
package portable

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"audition/engine/eval"
)

// Targets identifies a suite's targets.
func Targets(s *eval.Suite) (string, error) { return digest(s.Targets, target) }

// Rules identifies its judges, checks and attempts.
func Rules(s *eval.Suite) (string, error) { return digest(s.Rules, rules) }

// Suite identifies its targets, rules and scripts together.
func Suite(s *eval.Suite) (string, error) {
	targets, err := Targets(s)
	if err != nil {
		return "", err
	}
	rules, err := Rules(s)
	if err != nil {
		return "", err
	}
	scripts, err := digest(s.Scripts, script)
	if err != nil {
		return "", err
	}
	return digest([]string{targets, rules, scripts}, func(part string) string { return part })
}

func digest[T any](list []T, strip func(T) T) (string, error) {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, item := range list {
		if err := encoder.Encode(strip(item)); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// The functions below return copies without paths.

func each[T any](list []T, strip func(T) T) []T {
	stripped := make([]T, len(list))
	for i, item := range list {
		stripped[i] = strip(item)
	}
	return stripped
}

func optional[T any](item *T, strip func(T) T) *T {
	if item == nil {
		return nil
	}
	return new(strip(*item))
}

func target(t eval.TargetSpec) eval.TargetSpec {
	t.Source, t.Command = eval.Position{}, optional(t.Command, command)
	t.Chat = optional(t.Chat, func(c eval.ChatSpec) eval.ChatSpec {
		c.Model = model(c.Model)
		return c
	})
	return t
}

func command(c eval.CommandSpec) eval.CommandSpec {
	c.Args = each(c.Args, func(arg string) string { return strings.TrimPrefix(arg, c.Dir) })
	c.Dir = ""
	return c
}

func model(m eval.Model) eval.Model {
	m.Source = eval.Position{}
	return m
}

func rules(r eval.Rules) eval.Rules {
	r.Judges, r.Checks = each(r.Judges, model), each(r.Checks, check)
	r.UserModel, r.Embedder = optional(r.UserModel, model), optional(r.Embedder, model)
	return r
}

func check(c eval.CheckSpec) eval.CheckSpec {
	c.Source, c.Checks = eval.Position{}, each(c.Checks, check)
	c.Judge, c.Command = optional(c.Judge, model), optional(c.Command, command)
	return c
}

func script(s eval.Script) eval.Script {
	s.Source, s.Checks, s.ConversationChecks = eval.Source{}, each(s.Checks, check), each(s.ConversationChecks, check)
	s.Interactions = each(s.Interactions, func(turn eval.Interaction) eval.Interaction {
		turn.Checks = each(turn.Checks, check)
		return turn
	})
	return s
}
