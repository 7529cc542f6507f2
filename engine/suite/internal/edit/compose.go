package edit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/splice"
)

// ModelTarget is a model as a suite's file spells it.
type ModelTarget struct {
	Model    string      `json:"model,omitempty"`
	Matrix   eval.Object `json:"matrix,omitempty"`
	MaxSteps int         `json:"max_steps,omitempty"`
	System   string      `json:"system,omitempty"`
	Tools    []eval.Tool `json:"tools,omitempty"`
}

// File is a whole file of scripts, which is a suite if it has targets or a user model.
type File struct {
	// Comment stands at the top of YAML, and is the description of JSON.
	Comment   string
	Targets   []ModelTarget
	UserModel string
	Scripts   []eval.Script
}

// anchors names what YAML writes once where it recurs, by its key.
var anchors = map[string]string{"content": "prompt", "system": "system", "tools": "tools", "except": "reads"}

// Compose writes the file that is to have this name.
func (f File) Compose(name string) ([]byte, error) {
	secrets := secret.Around(filepath.Dir(name))
	file := struct {
		Description string            `json:"description,omitempty"`
		Targets     []ModelTarget     `json:"targets,omitempty"`
		UserModel   string            `json:"user_model,omitempty"`
		Scripts     []json.RawMessage `json:"scripts"`
	}{Targets: secret.In(secrets, f.Targets), UserModel: f.UserModel}
	comment := ""
	if strings.EqualFold(filepath.Ext(name), ".json") {
		file.Description, file.Targets = strings.ReplaceAll(f.Comment, "\n", " "), asMatrix(file.Targets)
	} else if f.Comment != "" {
		comment = "# " + strings.ReplaceAll(f.Comment, "\n", "\n# ") + "\n\n"
	}
	for _, script := range f.Scripts {
		written, err := ScriptAsWritten(secrets.Script(script), ".")
		if err != nil {
			return nil, err
		}
		file.Scripts = append(file.Scripts, written)
	}
	data, err := json.Marshal(file)
	if err != nil {
		return nil, err
	}
	root, err := doc.Parse("scripts.json", data, nil)
	if err == nil {
		root.Field("targets").EachString(escapeVariables)
		for _, script := range root.Field("scripts").Children() {
			for _, part := range slices.Concat(script.Field("interactions").Children(), script.Field("conversation_checks").Children()) {
				inReadingOrder(part)
			}
		}
		data, err = splice.Compose(name, root, anchors)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return append([]byte(comment), data...), nil
}

// asMatrix has several models share one prompt and list of tools in JSON, which has no anchors.
func asMatrix(targets []ModelTarget) []ModelTarget {
	if len(targets) < 2 {
		return targets
	}
	var models []string
	for _, target := range targets {
		models = append(models, target.Model)
	}
	shared := targets[0]
	shared.Model, shared.Matrix = "", eval.Object{"model": models}
	return []ModelTarget{shared}
}

// escapeVariables keeps a log's text from reading the environment, as a target's texts can.
func escapeVariables(text *doc.Node) { text.Text = strings.ReplaceAll(text.Text, "${", "${$}{") }

// inReadingOrder puts a reply after the calls that led to it, and a check's long list after its settings.
func inReadingOrder(n *doc.Node) {
	last := []string{"reference_reply", "except", "calls"}
	slices.SortStableFunc(n.Kids, func(a, b doc.Node) int { return cmp.Compare(slices.Index(last, a.Key), slices.Index(last, b.Key)) })
}
