package read

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"audition/engine/eval"
)

func AbsolutePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// ExpandPath turns a file, folder or glob, relative to dir, into the files that it stands for.
func (l *Loader) ExpandPath(dir, pattern string, from eval.Position) []string {
	path := JoinPath(dir, pattern)
	_, sheet := CutSheet(path)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		files := filesOfFolder(path)
		if len(files) == 0 {
			l.Fail(from, "the folder %s holds no YAML, JSON or CSV file", ShownPath(path))
		}
		return files
	case err == nil || sheet != "" || !strings.ContainsAny(pattern, "*?[{"):
		return []string{path}
	}
	base, glob := doublestar.SplitPattern(filepath.ToSlash(pattern))
	base = JoinPath(dir, base)
	files, err := doublestar.Glob(os.DirFS(base), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden())
	if err != nil || len(files) == 0 {
		l.Fail(from, "no file matches %s; check the pattern", ShownPath(path))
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
		case strings.HasPrefix(entry.Name(), "."), strings.HasPrefix(entry.Name(), "~$"): // Excel keeps ~$NAME beside an open workbook.
		case entry.IsDir():
			folders = append(folders, path)
		case IsInputName(path):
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

// IsInputName reports whether a path ends like a file that we read.
func IsInputName(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xlsm":
		return true
	default:
		return false
	}
}

func JoinPath(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return AbsolutePath(filepath.Join(dir, filepath.FromSlash(path)))
}

func PathExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func FileStem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// ShownPath shortens a path below the working directory.
func ShownPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
