package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/placeholder"
)

// What a model is used as.
const (
	roleTarget   = "target"
	roleJudge    = "judge"
	roleUser     = "user model"
	roleEmbedder = "embedder"
)

type modelUse struct {
	role  string
	model eval.Model
}

// modelUses lists the models of a suite that are reached over a network, each once for each role.
func modelUses(suite *eval.Suite) (uses []modelUse) {
	add := func(role string, model *eval.Model) {
		if model != nil && model.Provider != eval.Offline && !slices.ContainsFunc(uses, func(u modelUse) bool {
			return u.role == role && u.model.Name == model.Name && u.model.Provider == model.Provider &&
				u.model.Model == model.Model && u.model.BaseURL == model.BaseURL && u.model.APIKeyEnv == model.APIKeyEnv
		}) {
			uses = append(uses, modelUse{role, *model})
		}
	}
	for _, target := range suite.Targets {
		if target.Chat != nil {
			add(roleTarget, &target.Chat.Model)
		}
	}
	for _, rules := range suite.Rules {
		for _, judge := range rules.Judges {
			add(roleJudge, &judge)
		}
		add(roleUser, rules.UserModel)
		add(roleEmbedder, rules.Embedder)
	}
	for spec := range allChecks(suite) {
		add(roleJudge, spec.Judge)
	}
	return uses
}

// allChecks yields every check of a suite, and the parts of those that have some.
func allChecks(suite *eval.Suite) iter.Seq[*eval.CheckSpec] {
	return func(yield func(*eval.CheckSpec) bool) {
		more := true
		var walk func([]eval.CheckSpec)
		walk = func(specs []eval.CheckSpec) {
			for i := 0; more && i < len(specs); i++ {
				more = yield(&specs[i])
				walk(specs[i].Checks)
			}
		}
		for _, rules := range suite.Rules {
			walk(rules.Checks)
		}
		for i := range suite.Scripts {
			script := &suite.Scripts[i]
			walk(script.Checks)
			walk(script.ConversationChecks)
			for t := range script.Interactions {
				walk(script.Interactions[t].Checks)
			}
		}
	}
}

// Reaches lists, one to a line, the hosts, variables, commands and files that playing a
// suite would use. Show it before calling anything on behalf of a session from elsewhere.
func Reaches(suite *eval.Suite) []string {
	var r reach
	for _, target := range suite.Targets {
		switch {
		case target.HTTP != nil:
			r.add("calls %s", target.HTTP.URL)
			r.variables(target.HTTP.URL)
			for _, value := range target.HTTP.Headers {
				r.variables(value)
			}
			r.bodyVariables(target.HTTP.Body)
		case target.Chat != nil:
			r.variables(target.Chat.System)
		}
		r.command(target.Command)
	}
	for _, use := range modelUses(suite) {
		// With no lookup, the address is the one that the session itself names.
		address, key := llm.Address(use.model, func(string) (string, bool) { return "", false })
		r.add("calls %s at %s", use.model.Name, address)
		r.variables(use.model.BaseURL)
		if key != "" {
			r.add("reads the variable %s", key)
		}
	}
	for spec := range allChecks(suite) {
		r.variables(spec.ValueTemplate)
		r.command(spec.Command)
	}
	if repository := suite.Repository; repository != nil {
		r.add("pushes to %s %s", repository.Type, strings.Join(strings.Fields(
			repository.BasePath+" "+repository.URI+" "+repository.ProjectID+" "+repository.DatabaseName), " "))
		r.variables(repository.URI)
	}
	r.files(suite)
	slices.Sort(r)
	return slices.Compact(r)
}

type reach []string

func (r *reach) add(format string, args ...any) { *r = append(*r, fmt.Sprintf(format, args...)) }

func (r *reach) variables(template string) {
	names, _, _ := placeholder.Names(template) // a malformed template stops New before anything is read
	for _, name := range names {
		r.add("reads the variable %s", name.Name)
	}
}

// bodyVariables looks at the decoded strings, since JSON can spell a $ in other ways.
func (r *reach) bodyVariables(body []byte) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, isText := token.(string); isText {
			r.variables(text)
		}
	}
}

func (r *reach) command(command *eval.CommandSpec) {
	if command == nil {
		return
	}
	r.add("runs %q in %s", command.Args, cmp.Or(command.Dir, "this folder"))
	for _, arg := range command.Args {
		r.variables(arg)
	}
}

func (r *reach) files(suite *eval.Suite) {
	for _, file := range slices.Concat(suite.Origin.Inputs, suite.Origin.Files, suite.Origin.EnvFiles) {
		r.add("reads the file %s", file)
	}
	for _, flag := range suite.Origin.Flags {
		r.add("runs again with %s", flag)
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
