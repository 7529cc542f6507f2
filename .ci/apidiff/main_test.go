package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	table  = "`api.Spare` is mentioned.\n| running | `api.Run`, `api.Engine.Close` |\n"
	public = `package api
import "m/api/internal/inner"
type Check interface{ Check() }
type Result = inner.Result
type Status string
const Passed Status = "passed"
type Engine struct{ private inner.Private }
func (*Engine) Close() {}
func (*Engine) Pause() {}
func Run(check Check, status Status) *Result { return nil }
func Spare() {}
`
	inner = `package inner
type Result struct{ Text string; Parts []Part }
type Part struct{ Size int }
func (*Result) Print() {}
type Private struct{ Field int }
`
)

// module writes a small module, with one piece of its text replaced.
func module(t *testing.T, from, to string) string {
	file := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.Replace(text, from, to, 1))}
	}
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{"go.mod": file("module m\ngo 1.26\n"), page: file(table),
		"api/api.go": file(public), "api/internal/inner/inner.go": file(inner)})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyWhatThePageNamesOrNeedsIsGuarded(t *testing.T) {
	released := filepath.Join(t.TempDir(), releasedFile)
	if err := run(module(t, "", ""), released, true); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, to, want string }{
		{"func Run(", "func Start(", "api.Run, which does not exist"},
		{"`api.Run`, ", "", "api.Run func("},
		{"Close() {}", "Close(bool) {}", "api.Engine.Close()"},
		{"Check() }", "Check(); More() }", "api.Check is interface"},
		{"Text string;", "", "api.Result.Text string"},
		{"Size int", "Size string", "Part.Size int"},
		{`"passed"`, `"ok"`, "api.Passed"},
		{"Text string;", "Text, More string;", ""},
		{"check Check,", "renamed Check,", ""},
		{"= inner.Result", "struct{ Text string; Parts []inner.Part }", ""},
		{"func Spare() {}", "", ""},
		{"func (*Engine) Pause() {}", "", ""},
		{"func (*Result) Print() {}", "", ""},
		{"Field int", "", ""},
	} {
		err := run(module(t, c.from, c.to), released, false)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q to %q: got %v, want %q", c.from, c.to, err, c.want)
		}
	}
}
