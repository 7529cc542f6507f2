package edit

import (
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
	Model    string      `json:"model"`
	MaxSteps int         `json:"max_steps,omitempty"`
	System   string      `json:"system,omitempty"`
	Tools    []eval.Tool `json:"tools,omitempty"`
}

// Compose writes a whole file of scripts, which is a suite if it has targets.
func Compose(name string, targets []ModelTarget, scripts []eval.Script) ([]byte, error) {
	secrets := secret.Around(filepath.Dir(name))
	file := struct {
		Targets []ModelTarget     `json:"targets,omitempty"`
		Scripts []json.RawMessage `json:"scripts"`
	}{Targets: secret.In(secrets, targets)}
	for _, script := range scripts {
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
			for _, turn := range script.Field("interactions").Children() {
				inReadingOrder(turn)
			}
		}
		data, err = splice.Compose(name, root, "content")
	}
	if err == nil && len(data) > doc.MaxBytes {
		err = fmt.Errorf("would be larger than the limit of %d MiB", doc.MaxBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return data, nil
}

// escapeVariables keeps a log's text from reading the environment, as a target's texts can.
func escapeVariables(text *doc.Node) { text.Text = strings.ReplaceAll(text.Text, "${", "${$}{") }

// inReadingOrder puts a reply after the calls that led to it.
func inReadingOrder(n *doc.Node) {
	last := []string{"reference_reply"}
	slices.SortStableFunc(n.Kids, func(a, b doc.Node) int { return slices.Index(last, a.Key) - slices.Index(last, b.Key) })
}
