package edit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/splice"
)

// AddCheck appends a check to a script's turn, or for eval.WholeConversation to its conversation_checks.
func AddCheck(script eval.Script, turn int, spec eval.CheckSpec) (Edit, error) {
	edit := Edit{File: script.Source.File, Script: script.ID}
	document, err := edit.openSource(script, turn)
	if err != nil {
		return Edit{}, err
	}
	scriptPath := strings.Split(script.Source.Pointer, "/")[1:]
	path := slices.Concat(scriptPath, []string{"conversation_checks"})
	if turn != eval.WholeConversation {
		path = slices.Concat(pathOfTurn(document, scriptPath, turn), []string{"checks"})
	}
	check, err := edit.checkAsWritten(spec)
	if err != nil {
		return Edit{}, err
	}
	written, err := json.Marshal(check)
	if err != nil {
		return Edit{}, err
	}
	return edit.appendCheck(document, path, written)
}

// checkAsWritten refuses a text with a secret in it. Written masked, it would never match a reply, and a ban would pass for ever.
func (e Edit) checkAsWritten(spec eval.CheckSpec) (writtenCheck, error) {
	dir := filepath.Dir(e.File)
	masked := secret.In(secret.Around(dir), spec)
	if mask := MaskedSecret.Find(masked.Value); mask != nil {
		return writtenCheck{}, fmt.Errorf("%s stands for a secret; to ban it, write {type: contains, value: %q, negate: true} under the suite's checks", mask, mask)
	}
	return checksAsWritten([]eval.CheckSpec{masked}, dir)[0], nil
}

func pathOfTurn(document *splice.Document, scriptPath []string, turn int) []string {
	path := slices.Concat(scriptPath, []string{"interactions"})
	if document.At(path...).Is(doc.List) { // a single turn may stand without a list
		path = append(path, strconv.Itoa(turn-1))
	}
	return path
}

// IsSuite reports whether a file is a suite in Audition's own format, and not just a list of scripts.
func IsSuite(file string) bool {
	edit := Edit{File: file}
	if _, err := os.Stat(file); err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))) {
		return false
	}
	document, err := edit.openOrStart(nil)
	if err != nil {
		return false
	}
	root := document.At()
	isNamedSuite := strings.HasPrefix(filepath.Base(file), "audition.")
	return root.Has("targets", "judges") || root.Has("scripts") && (isNamedSuite || root.Has("name", "checks", "conversation_checks", "attempts"))
}

// AddSuiteCheck appends a check to a suite's conversation_checks. If there is no such file, it starts one that plays the given files.
func AddSuiteCheck(file string, scriptFiles []string, spec eval.CheckSpec) (Edit, error) {
	edit := Edit{File: file}
	document, err := edit.openOrStart(nil)
	if err != nil {
		return Edit{}, err
	}
	if edit.before == nil {
		document, err = listScripts(document, filepath.Dir(file), scriptFiles)
		if err != nil {
			return Edit{}, err
		}
	} else if !IsSuite(file) {
		return Edit{}, fmt.Errorf("%s is not a suite in Audition's own format; name one, or a new file", file)
	}
	check := struct {
		writtenCheck
		Judge string `json:"judge,omitempty"`
	}{}
	check.writtenCheck, err = edit.checkAsWritten(spec)
	if err != nil {
		return Edit{}, err
	}
	if spec.Judge != nil {
		check.Judge = spec.Judge.Name
	}
	written, err := json.Marshal(check)
	if err != nil {
		return Edit{}, err
	}
	// Unlike a script, a suite reads variables.
	written = []byte(strings.ReplaceAll(string(written), "${", "${$}{"))
	return edit.appendCheck(document, []string{"conversation_checks"}, written)
}

func listScripts(document *splice.Document, dir string, files []string) (*splice.Document, error) {
	var names []json.RawMessage
	for _, file := range files {
		if near, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(near) {
			file = near
		}
		name, _ := json.Marshal(filepath.ToSlash(file)) // a string always can be
		names = append(names, name)
	}
	return document.Append([]string{"scripts"}, names...)
}

func (e Edit) appendCheck(document *splice.Document, path []string, check json.RawMessage) (Edit, error) {
	changed, err := document.Append(path, check)
	if err != nil {
		return Edit{}, fmt.Errorf("%s: %s: %w", e.File, path[len(path)-1], err)
	}
	return e.finish(changed, path[:len(path)-1], check)
}
