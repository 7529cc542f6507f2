package suite

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

// loader holds the state of one load. It goes on after an error, so that all are reported at once.
type loader struct {
	ctx     context.Context
	options Options
	// stored means that the suite comes from a session, not from files.
	stored bool

	env       *environment
	origin    eval.Origin
	templates map[string]Template
	// optionJudges and optionChecks are the options' judges and evaluators, resolved.
	optionJudges   []eval.Model
	optionChecks   []eval.CheckSpec
	optionEmbedder *eval.Model
	// metricsAt is where the metadata metrics were written.
	metricsAt eval.Position
	// scriptsBeside means that the user named a file of scripts.
	scriptsBeside bool
	// opened holds every file that was read, and claimed those that another file names.
	opened, claimed map[string]bool
	// rowFiles holds the files whose scripts are rows.
	rowFiles map[string]bool

	errors, warnings []Problem
	// failures counts errors, also those beyond maxProblems.
	failures int
}

func newLoader(ctx context.Context, o Options) *loader {
	return &loader{
		ctx: ctx, options: o, env: newEnvironment(o.Env),
		templates: map[string]Template{}, opened: map[string]bool{}, claimed: map[string]bool{}, rowFiles: map[string]bool{},
	}
}

// open reads and parses a file, or reports why not and returns nil. From is where it was named.
func (l *loader) open(path string, from eval.Position) *source {
	path = absolutePath(path)
	data, err := readLimited(path)
	var unreadable *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		l.fail(from, "there is no file %s; check the path", shownPath(path))
		return nil
	case errors.As(err, &unreadable):
		l.fail(from, "cannot read %s: %v", shownPath(path), unreadable.Err)
		return nil
	case err != nil:
		l.failIn(path, err)
		return nil
	}
	l.noteFile(path, from)
	f := l.parse(path, data)
	if f != nil {
		digest := sha256.Sum256(data)
		f.digest = hex.EncodeToString(digest[:])
	}
	return f
}

func (l *loader) noteFile(path string, from eval.Position) {
	if !l.opened[path] {
		l.opened[path] = true
		l.origin.Files = append(l.origin.Files, path)
	}
	l.claimed[path] = l.claimed[path] || from.File != ""
}

func (l *loader) parse(name string, data []byte) *source {
	root, err := doc.Parse(name, data, isRowColumn)
	if err != nil {
		l.failIn(name, err)
		return nil
	}
	return &source{loader: l, path: name, root: root}
}

func (l *loader) failIn(path string, err error) {
	at := eval.Position{File: path}
	var located *doc.Error
	if errors.As(err, &located) {
		at.Line = located.Line
	}
	l.fail(at, "%v", err)
}

func readLimited(path string) ([]byte, error) {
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

func absolutePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// expandPath turns a file, folder or glob, relative to dir, into the files that it stands for.
func (l *loader) expandPath(dir, pattern string, from eval.Position) []string {
	path := joinPath(dir, pattern)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		files := filesOfFolder(path)
		if len(files) == 0 {
			l.fail(from, "the folder %s holds no YAML, JSON or CSV file", shownPath(path))
		}
		return files
	case err == nil || !strings.ContainsAny(pattern, "*?[{"):
		return []string{path}
	}
	base, glob := doublestar.SplitPattern(filepath.ToSlash(pattern))
	base = joinPath(dir, base)
	files, err := doublestar.Glob(os.DirFS(base), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden())
	if err != nil || len(files) == 0 {
		l.fail(from, "no file matches %s; check the pattern", shownPath(path))
	}
	for i, file := range files {
		files[i] = filepath.Join(base, file)
	}
	return files
}

// filesOfFolder lists a folder's own input files or, if it has none, those of its folders.
func filesOfFolder(dir string) []string {
	entries, _ := os.ReadDir(dir) // The caller reports a folder that yields nothing.
	var files, folders []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			folders = append(folders, path)
		case isInputName(path):
			files = append(files, path)
		}
	}
	if len(files) == 0 {
		for _, folder := range folders {
			files = append(files, filesOfFolder(folder)...)
		}
	}
	return files
}

func isInputName(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv":
		return true
	default:
		return false
	}
}

func joinPath(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return absolutePath(filepath.Join(dir, filepath.FromSlash(path)))
}

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func fileStem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
