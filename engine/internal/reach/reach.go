// Package reach lists what playing a suite would use, for the trust prompt.
package reach

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/walk"
)

// What a model is used as. The `role` tags in package eval use these words.
const (
	RoleTarget   = "target"
	RoleJudge    = "judge"
	RoleUser     = "user model"
	RoleEmbedder = "embedder"
)

// ModelUse is a model with what it is used as.
type ModelUse struct {
	Role  string
	Model eval.Model
}

// Models lists the models of a suite that are reached over a network, each once for each role.
func Models(suite *eval.Suite) (uses []ModelUse) {
	walk.Each(suite, func(at walk.Field, model *eval.Model) {
		use := ModelUse{cmp.Or(at.Role, RoleJudge), *model}
		if model.Provider != eval.Offline && !slices.ContainsFunc(uses, use.same) {
			uses = append(uses, use)
		}
	})
	order := []string{RoleTarget, RoleJudge, RoleUser, RoleEmbedder}
	slices.SortStableFunc(uses, func(a, b ModelUse) int { return slices.Index(order, a.Role) - slices.Index(order, b.Role) })
	return uses
}

func (u ModelUse) same(other ModelUse) bool {
	a, b := &u.Model, &other.Model
	return u.Role == other.Role && a.Name == b.Name && a.Provider == b.Provider && a.Model == b.Model && a.BaseURL == b.BaseURL && a.APIKeyEnv == b.APIKeyEnv
}

// Of lists, one to a line, the hosts, variables, commands and files that playing a
// suite would use. Show it before calling anything on behalf of a session from elsewhere.
func Of(suite *eval.Suite) []string {
	var r lines
	walk.Settings(suite, r.setting)
	walk.Each(suite, func(_ walk.Field, command *eval.CommandSpec) {
		r.program(command)
	})
	for _, use := range Models(suite) {
		// With no lookup, the address is the one that the session itself names.
		address, key := llm.Address(use.Model, func(string) (string, bool) { return "", false })
		r.add("calls %s at %s", use.Model.Name, address)
		if key != "" {
			r.add("reads the variable %s", key)
		}
	}
	walk.Each(suite, func(_ walk.Field, tap *eval.TapSpec) {
		for _, provider := range tap.Providers {
			address, _ := llm.Address(eval.Model{Provider: provider, BaseURL: tap.BaseURL}, func(string) (string, bool) { return "", false })
			r.add("taps the agent's requests to %s, and forwards them with its key to %s", provider, cmp.Or(address, "its address"))
		}
	})
	if repository := suite.Repository; repository != nil {
		r.add("pushes to %s %s", repository.Type, strings.Join(strings.Fields(
			repository.BasePath+" "+repository.URI+" "+repository.ProjectID+" "+repository.DatabaseName), " "))
	}
	r.origin(suite)
	slices.Sort(r)
	return slices.Compact(r)
}

type lines []string

func (r *lines) add(format string, args ...any) { *r = append(*r, fmt.Sprintf(format, args...)) }

func (r *lines) program(command *eval.CommandSpec) {
	dir := cmp.Or(command.Dir, "this folder")
	if len(command.Args) > 0 {
		r.add("runs %q in %s", command.Args, dir)
	}
	if command.Function != "" {
		r.add("runs the Python function %s in %s", command.Function, dir)
	}
	for name, value := range command.Env {
		r.add("gives a program the variable %s=%s", name, value)
	}
}

func (r *lines) setting(at walk.Field, text string) {
	switch at.Holds {
	case walk.Variable:
		r.add("reads the variable %s", text)
		return
	case walk.File:
		r.add("reads the file %s", text)
		return
	case walk.Template, walk.Secret, walk.Address:
	case walk.URL:
		r.add("calls %s", text)
	case walk.Listen:
		r.add("listens on %s", text)
	default:
		r.add("uses %s as %s", text, at.Name)
	}
	names, _, _ := placeholder.Names(text) // a malformed template stops New before anything is read
	for _, name := range names {
		r.add("reads the variable %s", name.Name)
	}
}

// origin lists what reading the suite again, or editing its scripts, would touch.
func (r *lines) origin(suite *eval.Suite) {
	for _, flag := range suite.Origin.Flags {
		r.add("runs again with %s", flag)
	}
	for _, mask := range suite.Origin.Masks {
		if mask.Variable != "" {
			r.add("reads the variable %s", mask.Variable)
		}
	}
	for _, literal := range suite.Origin.Literals {
		r.add("reads a secret from the file %s", literal.File)
	}
	for i := range suite.Scripts {
		if source := suite.Scripts[i].Source; source.Digest != "" {
			r.add("may edit the file %s", source.File)
		}
	}
}
