// Package read is what every format's reader shares: opening files, reading
// values, variables and secrets, and reporting problems with their place.
package read

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
	"audition/internal/files"
)

// Loader holds the state of one load. It goes on after an error, so that all are reported at once.
type Loader struct {
	ctx     context.Context
	formats []*Format
	Options Options

	env *files.Env
	// literals are the secrets that were typed into files, by the variables that stand for them.
	literals map[string]string
	// secrets is what Secrets last gave, when it had secretSources to go by.
	secrets       *secret.Set
	secretSources int
	Origin        eval.Origin
	// Templates are the user's own evaluators, by their names in lower case.
	Templates map[string]Template
	// MetricsAt is where the metadata metrics were written.
	MetricsAt eval.Position
	// ScriptsBeside means that the user named a file of scripts.
	ScriptsBeside bool
	// opened holds every file that was read, and Claimed those that another file names.
	opened, Claimed map[string]bool
	// RowFiles holds the files whose scripts are rows.
	RowFiles map[string]bool
	// ColumnsUsed holds those of Options.Columns that some file had.
	ColumnsUsed []string
	// SheetUsed means that Options.Sheet met a workbook. namedSheet is that of the file that is being opened.
	SheetUsed  bool
	namedSheet string
	// FromCases counts what the cases of all scripts make, and caseTables holds their files.
	FromCases  struct{ Scripts, Values, Bytes int }
	caseTables map[string]*File
	// caseColumn knows the columns of the cases that are being opened.
	caseColumn func(string) bool
	// Logs holds the logs that were named as scripts, by their paths.
	Logs map[string]*File

	Errors, Warnings []Problem
	// Failures counts errors, also those beyond maxProblems.
	Failures int
}

// Options are the choices on the command line that change how a file is read.
type Options struct {
	// Scripts replaces the suites' scripts, and HasJudges says that their judges are replaced.
	Scripts   string
	HasJudges bool
	// StrictLabels makes a label that is not from 0 to 1 an error.
	StrictLabels bool
	// Columns say which column of a file of rows is which, each as input=query.
	Columns []string
	// Sheet names the sheet of a workbook to read.
	Sheet string
	// SkipBad passes over the damaged lines of a log.
	SkipBad bool
	// Env stands for the process's environment.
	Env func(string) (string, bool)
}

// NewLoader starts a load that knows formats.
func NewLoader(ctx context.Context, formats []*Format, o Options) *Loader {
	return &Loader{
		ctx: ctx, formats: formats, Options: o, env: files.NewEnv(o.Env), literals: map[string]string{},
		Templates: map[string]Template{}, opened: map[string]bool{}, Claimed: map[string]bool{}, RowFiles: map[string]bool{},
		Logs: map[string]*File{}, caseTables: map[string]*File{},
	}
}

// Open reads and parses a file, or reports why not and returns nil. From is where it was named.
func (l *Loader) Open(path string, from eval.Position) *File { return l.open(path, from, l.Parse) }

func (l *Loader) open(path string, from eval.Position, parse func(string, []byte) *File) *File {
	path, l.namedSheet = CutSheet(AbsolutePath(path))
	defer func() { l.namedSheet = "" }()
	data, err := FileBytes(path)
	var unreadable *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		l.Fail(from, "there is no file %s; check the path", ShownPath(path))
		return nil
	case errors.As(err, &unreadable):
		l.Fail(from, "cannot read %s: %v", ShownPath(path), unreadable.Err)
		return nil
	case err != nil:
		l.failIn(path, err)
		return nil
	}
	l.NoteFile(path, from)
	f := parse(path, data)
	if f != nil {
		f.Digest, f.Sheet = Digest(data), l.namedSheet
	}
	return f
}

// NoteFile records that the suite depends on a file. From is where it was named.
func (l *Loader) NoteFile(path string, from eval.Position) {
	if !l.opened[path] {
		l.opened[path] = true
		l.Origin.Files = append(l.Origin.Files, path)
	}
	l.Claimed[path] = l.Claimed[path] || from.File != ""
}

// Parse reads text that stands for a file of the given name.
func (l *Loader) Parse(name string, data []byte) *File {
	var root *doc.Node
	var err error
	if doc.IsWorkbook(name) {
		root, err = l.parseWorkbook(data)
	} else {
		root, err = doc.Parse(name, data, l.isColumn)
	}
	if err != nil {
		l.failIn(name, err)
		return nil
	}
	return &File{Loader: l, Path: name, Root: root}
}

func (l *Loader) failIn(path string, err error) {
	at := eval.Position{File: path}
	var located *doc.Error
	if errors.As(err, &located) {
		at.Line = located.Line
	}
	l.Fail(at, "%v%s", err, l.headerAdvice(err))
}

// FileBytes reads a file within the limit on size.
func FileBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return doc.ReadAll(file, info.Size())
}

// Digest identifies a file's content, so that an edit can tell whether it has changed since it was read.
func Digest(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}
