package edit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/splice"
)

// ErrAlreadySaved means that a file has the very conversation that explore has found again.
var ErrAlreadySaved = errors.New("already has this finding")

// AddScript appends scripts to a file, or to the one that it names as holding its scripts.
// A file that is new gets the targets, if there are any, and so is a suite.
func AddScript(file string, targets []eval.Object, scripts ...eval.Script) (Edit, error) {
	if len(scripts) == 0 || slices.ContainsFunc(scripts, func(s eval.Script) bool { return len(s.Interactions) == 0 && s.Simulate == nil }) {
		return Edit{}, errors.New("there is no turn to save yet")
	}
	edit := Edit{File: file}
	document, err := edit.openOrStart(targets)
	if err != nil {
		return Edit{}, err
	}
	if named := namedScriptFile(file, document); named != "" {
		edit.File = named
		document, err = edit.openOrStart(targets)
		if err != nil {
			return Edit{}, err
		}
	}
	path, found := scriptListIn(document)
	if !found {
		return Edit{}, fmt.Errorf("%s has no list of scripts to add to; name a script file, or a new file", edit.File)
	}
	if len(targets) > 0 && len(bytes.TrimSpace(edit.before)) > 0 && !hasModelsOf(document, targets) {
		edit.Warnings = append(edit.Warnings, "This file keeps its own targets, so those of the chat are not saved. Name a new file to save them too.")
	}
	if edit.before == nil && len(targets) == 0 {
		edit.Warnings = append(edit.Warnings, "This is a new file. To play it, list it under a suite's scripts, or give it to --scripts.")
	}
	if slices.ContainsFunc(scripts, expectsNothing) {
		edit.Warnings = append(edit.Warnings, "No turn has a reference or a check, as when each one failed. Add what you expect, or only the suite's own checks apply.")
	}
	present := document.At(path...)
	scripts = withUnusedIDs(scripts, present)
	edit.Script = scripts[0].ID
	dir, err := filepath.Abs(filepath.Dir(edit.File))
	if err != nil {
		return Edit{}, err
	}
	secrets := secret.Around(dir)
	written := make([]json.RawMessage, len(scripts))
	for i, script := range scripts {
		written[i], err = ScriptAsWritten(secrets.Script(script), dir)
		if err != nil {
			return Edit{}, err
		}
		if twin := twinOf(written[i], present); twin != nil && script.Variation != nil {
			return Edit{}, fmt.Errorf("%s %w, as %s", edit.File, ErrAlreadySaved, twin.Get("id").Flat())
		}
	}
	document, err = document.Append(path, written...)
	if err != nil {
		return Edit{}, fmt.Errorf("%s: the list of scripts: %w", edit.File, err)
	}
	return edit.finish(document, path, slices.Concat(written...))
}

// openOrStart reads the file, or starts an empty list of scripts if it is absent or empty.
func (e *Edit) openOrStart(targets []eval.Object) (*splice.Document, error) {
	e.before = nil
	_, err := os.Stat(e.File)
	if !errors.Is(err, fs.ErrNotExist) {
		e.before, err = readToEdit(e.File, os.O_RDONLY)
		if err != nil {
			return nil, err
		}
	}
	if len(bytes.TrimSpace(e.before)) > 0 {
		return e.parse()
	}
	if !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(e.File))) {
		return nil, fmt.Errorf("%s: the name of a new script file must end in .yaml or .json", e.File)
	}
	written, err := json.Marshal(struct {
		Targets []eval.Object `json:"targets,omitempty"`
		Scripts []eval.Script `json:"scripts"`
	}{secret.In(secret.Around(filepath.Dir(e.File)), targets), []eval.Script{}})
	if err != nil {
		return nil, err
	}
	root, err := doc.Parse("suite.json", written, nil)
	if err != nil {
		return nil, err
	}
	written, err = splice.Compose(e.File, root, anchors)
	if err != nil {
		return nil, err
	}
	return splice.Parse(e.File, written)
}

// hasModelsOf reports whether a suite names the same models and addresses as the targets.
func hasModelsOf(document *splice.Document, targets []eval.Object) bool {
	return slices.EqualFunc(document.At("targets").Items(), targets, func(own *doc.Node, target eval.Object) bool {
		return own.Get("model").Value() == target["model"] && own.Get("url").Value() == target["url"]
	})
}

// namedScriptFile is the one local file that a suite or a workflow takes its scripts from, or "".
func namedScriptFile(file string, document *splice.Document) string {
	name := document.At("scripts")
	if name == nil && document.At("reference_data", "data").Blank() {
		name = document.At("reference_data", "path")
	}
	if name.Is(doc.List) && len(name.Kids) == 1 {
		name = &name.Kids[0]
	}
	if !name.Is(doc.String) {
		return ""
	}
	path := name.Text
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return ""
	}
	return path
}

// scriptListIn finds a list that holds scripts and no other kind of record.
func scriptListIn(document *splice.Document) (path []string, found bool) {
	for _, path := range [][]string{{"scripts"}, {"reference_data", "data", "scripts"}, {"reference_data", "data"}, {}} {
		list := document.At(path...)
		foreign := func(item *doc.Node) bool {
			namesFile := item.Is(doc.String) && len(path) == 1
			return !namesFile && !item.Has("interactions", "simulate")
		}
		if list.Is(doc.List) && !slices.ContainsFunc(list.Children(), foreign) {
			return path, true
		}
	}
	return []string{"scripts"}, document.At("scripts").Is(doc.Null)
}

func withUnusedIDs(scripts []eval.Script, present *doc.Node) []eval.Script {
	taken := map[string]bool{}
	for _, script := range present.Children() {
		taken[script.Get("id").Flat()] = true
	}
	scripts = slices.Clone(scripts)
	for i := range scripts {
		wanted := cmp.Or(scripts[i].ID, "script")
		id := wanted
		for number := 2; taken[id]; number++ {
			id = fmt.Sprintf("%s-%d", wanted, number)
		}
		scripts[i].ID, taken[id] = id, true
	}
	return scripts
}

// twinOf finds a script that differs from a written one at most in its id and its description.
func twinOf(written json.RawMessage, present *doc.Node) *doc.Node {
	wanted := withoutNames(written)
	for _, script := range present.Children() {
		if reflect.DeepEqual(withoutNames(script.JSON()), wanted) {
			return script
		}
	}
	return nil
}

func withoutNames(script json.RawMessage) (fields eval.Object) {
	if json.Unmarshal(script, &fields) != nil {
		return nil
	}
	delete(fields, "id")
	delete(fields, "description")
	return fields
}

// expectsNothing does not hold for what explore made, which the suite's rules are meant to judge.
func expectsNothing(script eval.Script) bool {
	return script.Variation == nil && script.Simulate == nil && len(script.Checks)+len(script.ConversationChecks) == 0 && !slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool {
		return turn.ReferenceReply != nil || turn.ReferenceToolCalls != nil || turn.GuardrailFlag ||
			len(turn.ReferenceMetadata)+len(turn.ReferenceState)+len(turn.ReferenceContexts)+len(turn.Checks) > 0
	})
}
