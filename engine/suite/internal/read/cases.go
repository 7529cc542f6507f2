package read

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

// OpenCases is Open for a script's cases, whose header is found by the columns that the script uses.
// Scripts that use the same columns of a file share what was read.
func (l *Loader) OpenCases(path string, from eval.Position, used []string) *File {
	key := path + "\x00" + strings.Join(used, "\x00")
	if l.caseTables[key] == nil {
		l.caseColumn = func(name string) bool { return SameColumn(name, "id") || slices.Contains(used, ColumnKey(name)) }
		l.caseTables[key] = l.Open(path, from)
		l.caseColumn = nil
	}
	return l.caseTables[key]
}

// CountCases gives the number of cases in a file. What is wrong with it is left for the script to report, at its own line.
func (f *File) CountCases(path string, used []string) int {
	problems, failures := f.Errors, f.Failures
	table := f.OpenCases(path, f.At(nil), used)
	if table == nil {
		f.Errors, f.Failures = problems, failures
		return 0
	}
	return len(table.Root.Items())
}

// headerAdvice completes the error of a table in which no line names a column.
func (l *Loader) headerAdvice(err error) string {
	var located *doc.Error
	switch {
	case !errors.As(err, &located) || !located.NoHeader:
		return ""
	case l.caseColumn != nil:
		return "; add a first line that names the script's {{placeholders}}"
	default:
		return "; add a first line such as input,output,expected, or say which column is which: --column input=NAME"
	}
}

// WithoutCases leaves out the files that others among paths name as their cases, as a folder or a glob gives both.
func WithoutCases(paths []string) []string {
	if len(paths) < 2 {
		return paths
	}
	cases := map[string]bool{}
	for _, path := range paths {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) || IsURL(path) {
			continue
		}
		// What is wrong with a file is reported when it is opened.
		data, _ := FileBytes(path)
		if text, _ := doc.Decode(data); !bytes.Contains(text, []byte("cases:")) && !bytes.Contains(text, []byte(`"cases"`)) {
			continue
		}
		root, _ := doc.Parse(path, data, nil)
		for _, script := range append(root.Items(), root.Get("scripts").Items()...) {
			if name := script.Get("cases"); name.Is(doc.String) {
				file, _ := CutSheet(JoinPath(filepath.Dir(path), name.Text))
				cases[file] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return cases[AbsolutePath(path)] })
}
