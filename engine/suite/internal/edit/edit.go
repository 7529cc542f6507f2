// Package edit changes script files, and keeps the rest of their text as it was typed.
package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/splice"
	"audition/internal/files"
)

// Edit is what suite.Edit describes.
type Edit struct {
	File, Script string
	Warnings     []string
	Diff         string
	// before is nil for a new file.
	before, after []byte
}

// Digests identifies the file's content before and after the edit.
func (e Edit) Digests() (before, after string) {
	return read.Digest(e.before), read.Digest(e.after)
}

// FileDigest identifies a file's content as it is now.
func FileDigest(path string) (string, error) {
	content, err := readToEdit(path, os.O_RDONLY)
	return read.Digest(content), err
}

// Apply replaces the file in one step, unless it has changed since the edit was worked out.
func (e Edit) Apply() error {
	if e.before == nil {
		if err := e.reserve(); err != nil {
			return err
		}
	}
	current, err := readToEdit(e.File, os.O_RDWR)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, e.before) {
		return fmt.Errorf("%s has changed since this edit was shown, so nothing was written; try again", e.File)
	}
	if err := files.Write(e.File, files.Holding(e.after)); err != nil {
		return fmt.Errorf("%s is unchanged: %w", e.File, err)
	}
	return nil
}

// reserve makes an empty file with the user's usual permissions, unless there is one.
func (e Edit) reserve() error {
	if err := os.MkdirAll(filepath.Dir(e.File), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(e.File, os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// References are what a turn expects. One that is nil stays as it is.
type References struct {
	Reply     *string              `json:"reference_reply,omitzero"`
	Metadata  eval.Object          `json:"reference_metadata,omitzero"`
	ToolCalls *[]eval.ExpectedCall `json:"reference_tool_calls,omitzero"`
}

// Accept sets the references of a script's turn.
func Accept(script eval.Script, turn int, accepted References) (Edit, error) {
	edit := Edit{File: script.Source.File, Script: script.ID}
	if turn == eval.WholeConversation {
		return Edit{}, errors.New("a reference belongs to a turn, and turns count from 1")
	}
	document, err := edit.openSource(script, turn)
	if err != nil {
		return Edit{}, err
	}
	scriptPath := strings.Split(script.Source.Pointer, "/")[1:]
	turnPath := pathOfTurn(document, scriptPath, turn)
	values, err := json.Marshal(secret.In(secret.Around(filepath.Dir(edit.File)), accepted))
	if err != nil {
		return Edit{}, err
	}
	references, err := doc.Parse("references.json", values, nil)
	if err != nil {
		return Edit{}, fmt.Errorf("the reply cannot be a reference: %w", err)
	}
	for _, reference := range references.Children() {
		if document, err = document.Set(turnPath, reference.Key, reference.JSON()); err != nil {
			return Edit{}, fmt.Errorf("%s: %s of turn %d: %w", script.Source.Position, reference.Key, turn, err)
		}
	}
	return edit.finish(document, scriptPath, values)
}

// openSource reads the file that holds a script's turn.
func (e *Edit) openSource(script eval.Script, turn int) (*splice.Document, error) {
	if strings.HasSuffix(script.Source.Pointer, native.CasesPointer) {
		return nil, fmt.Errorf("%s is one of the cases of the script at %s, whose references they all share; change its row of values, or save it as a new script", script.ID, script.Source.Position)
	}
	if script.Source.Digest == "" {
		return nil, fmt.Errorf("%s does not come from a local script file, so it cannot be edited; save it as a new script", script.ID)
	}
	if turn < eval.WholeConversation || turn > len(script.Interactions) {
		return nil, fmt.Errorf("turn %d is not written in %s; save the conversation as a new script", turn, script.ID)
	}
	var err error
	if e.before, err = readToEdit(e.File, os.O_RDONLY); err != nil {
		return nil, err
	}
	if read.Digest(e.before) != script.Source.Digest {
		return nil, fmt.Errorf("%s has changed since this script was read from it; run the script again, then accept", e.File)
	}
	return e.parse()
}

func (e *Edit) parse() (*splice.Document, error) {
	document, err := splice.Parse(e.File, e.before)
	if err != nil {
		return nil, fmt.Errorf("%s %w", e.File, err)
	}
	return document, nil
}

// MaskedSecret matches what stands in a stored reply where a secret was.
var MaskedSecret = regexp.MustCompile(`\$\{\w+\}`)

// finish completes an edit that wrote added somewhere within path.
func (e Edit) finish(document *splice.Document, path []string, added []byte) (Edit, error) {
	masks := MaskedSecret.FindAllString(string(added), -1)
	slices.Sort(masks)
	for _, mask := range slices.Compact(masks) {
		e.Warnings = append(e.Warnings, mask+" may stand for a masked secret. It is written as plain text, so a reply with the real value will differ from it.")
	}
	var err error
	e.after = document.Bytes()
	e.Diff, err = document.Diff(e.before, path)
	return e, err
}

func readToEdit(path string, flag int) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; name a .yaml or .json file", path)
	}
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be edited: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	data, err := doc.ReadAll(file, 0)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return data, nil
}
