package suite

import (
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/edit"
	"audition/engine/suite/internal/native"
)

// Edit is a change to a script file, worked out but not yet written.
type Edit struct {
	File string
	// Script is the id of the script that is changed, or of the first that is added.
	Script string
	// Warnings say what the user should know before agreeing.
	Warnings []string

	change edit.Edit
}

func editOf(change edit.Edit, err error) (Edit, error) {
	return Edit{File: change.File, Script: change.Script, Warnings: change.Warnings, change: change}, err
}

// Diff shows the change as a unified diff. It is empty if the file would stay as it is.
func (e Edit) Diff() string { return e.change.Diff }

// Apply replaces the file in one step, unless it has changed since the edit was worked out.
func (e Edit) Apply() error {
	e.change.File = e.File
	return e.change.Apply()
}

// AcceptReply makes a reply, its metadata or its calls the references of a script's turn, which
// counts from 1. What is nil stays as it is. The file must be as the script was loaded from it.
func AcceptReply(script eval.Script, turn int, reply *string, metadata eval.Object, calls *[]eval.ExpectedCall) (Edit, error) {
	return editOf(edit.Accept(script, turn, edit.References{Reply: reply, Metadata: metadata, ToolCalls: calls}))
}

// StopCounting makes the outcomes in a file pass over a tool's calls, as they do those of tools that only read.
func StopCounting(file, tool string) (Edit, error) { return editOf(edit.StopCounting(file, tool)) }

// ErrAlreadySaved is the error of AddScript for a finding of explore's that the file has.
var ErrAlreadySaved = edit.ErrAlreadySaved

// AddScript appends scripts to a script file, a suite or a LevelApp workflow, or makes a new
// file of them. Where the file only names another that holds its scripts, that one is edited.
// An id gets a number if the file already has it.
func AddScript(file string, scripts ...eval.Script) (Edit, error) {
	return editOf(edit.AddScript(file, nil, scripts...))
}

// AddChat is AddScript that makes a new file a suite, with targets as a suite file writes them.
func AddChat(file string, targets []eval.Object, script eval.Script) (Edit, error) {
	return editOf(edit.AddScript(file, targets, script))
}

// AddCheck appends a check to a script's turn, or for eval.WholeConversation to its conversation_checks.
func AddCheck(script eval.Script, turn int, spec eval.CheckSpec) (Edit, error) {
	return editOf(edit.AddCheck(script, turn, spec))
}

// AddSuiteCheck appends a check to a suite's conversation_checks. If there is no such file, it starts one that plays the given files.
func AddSuiteCheck(file string, scriptFiles []string, spec eval.CheckSpec) (Edit, error) {
	return editOf(edit.AddSuiteCheck(file, scriptFiles, spec))
}

// IsSuiteFile reports whether a file is a suite in Audition's own format, and not just a list of scripts.
func IsSuiteFile(file string) bool { return edit.IsSuite(file) }

// IsEditable reports whether a script is written out in a local file, unlike one from a log, a row or a table of cases.
func IsEditable(script eval.Script) bool {
	return script.Source.Digest != "" && !strings.HasSuffix(script.Source.Pointer, native.CasesPointer)
}
