package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func process(name string) (string, bool) {
	value, set := map[string]string{"HOST": "example.test"}[name]
	return value, set
}

func TestDecode(t *testing.T) {
	for _, c := range []struct{ answer, contentType string }{
		{"café", ""},
		{"café", "text/plain; charset=unheard-of"},
		{"caf\xe9", "text/plain; charset=ISO-8859-1"},
		{"\ufeffcafé", "application/json"},
		{"\ufeffcafé", "text/plain; charset=iso-8859-1"},
		{inUTF16("café"), ""},
	} {
		if got := Decode([]byte(c.answer), c.contentType); got != "café" {
			t.Errorf("%q as %q is %q", c.answer, c.contentType, got)
		}
	}
}

const dotEnv = `FIRST=1
# a comment
DOLLAR=abc$DEF123ghi
export SPACED = two words  # a comment
HASH=a#b
EMPTY= # nothing
NAMED_ONLY
SINGLE='a ${HOST} \n # b'
DOUBLE="a \"b\"\n$C \${HOST} \\ \d" # a comment
LINES="one
two"
URL=https://${HOST}/${FIRST}/${UNSET:-v1}
PATH_ON_WINDOWS=C:\new\table
LAST=café`

func TestReadEnvAsPeopleSaveIt(t *testing.T) {
	want := map[string]string{
		"FIRST": "1", "DOLLAR": "abc$DEF123ghi", "SPACED": "two words", "HASH": "a#b", "EMPTY": "",
		"SINGLE": `a ${HOST} \n # b`, "DOUBLE": "a \"b\"\n$C ${HOST} \\ \\d", "LINES": "one\ntwo",
		"URL": "https://example.test/1/v1", "PATH_ON_WINDOWS": `C:\new\table`, "LAST": "café",
	}
	windows := strings.ReplaceAll(dotEnv, "\n", "\r\n")
	for name, text := range map[string]string{"plain": dotEnv, "marked": "\ufeff" + windows, "UTF-16": inUTF16(windows)} {
		got, err := ReadEnv(saved(t, ".env", text), process)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestABadEnvLineIsNamedAndNotShown(t *testing.T) {
	for _, line := range []string{`KEY="hunter2`, `KEY='hunter2' more`, "my key hunter2", "KEY=hunter2\xe9"} {
		_, err := ReadEnv(saved(t, ".env", "A=1\n"+line+"\n"), process)
		if err == nil || !strings.Contains(err.Error(), ".env:2: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", line, err)
		}
	}
}

func TestAnyValueAddedToEnvReadsBack(t *testing.T) {
	path := saved(t, ".env", "")
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "n", " ", "#", "$", "${HOST}", `\`, `"`, "'", "\n", "\r", "é"})).Draw(t, "value"), "")
		err := errors.Join(os.WriteFile(path, []byte("A=1"), 0o600), AddToEnv(path, map[string]string{"K": value, "L": "2"}))
		got, readErr := ReadEnv(path, process)
		if diff := cmp.Diff(map[string]string{"A": "1", "K": value, "L": "2"}, got); diff != "" || err != nil {
			t.Fatal(diff, err, readErr)
		}
	})
}

func TestTheProcessWinsAndThenTheFirstFile(t *testing.T) {
	env := NewEnv(process)
	_, err := env.Add(saved(t, ".env", "HOST=a\nPORT=1\nSAME=x"))
	must(t, err)
	overruled, err := env.Add(saved(t, ".env", "HOST=b\nPORT=2\nSAME=x\nMORE=y"))
	must(t, err)
	var got []string
	for _, name := range []string{"HOST", "PORT", "MORE"} {
		value, _ := env.Lookup(name)
		got = append(got, value)
	}
	if diff := cmp.Diff([]string{"example.test", "1", "y", "PORT"}, append(got, overruled...)); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedWriteLeavesNoTrace(t *testing.T) {
	path, broken := saved(t, "out.txt", "earlier"), errors.New("broken")
	for _, path := range []string{path, path + ".new"} {
		err := Write(path, func(w io.Writer) error { return errors.Join(Holding("half")(w), broken) })
		if !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	}
	left, _ := os.ReadDir(filepath.Dir(path))
	if text, _ := ReadText(path); text != "earlier" || len(left) != 1 {
		t.Errorf("the file holds %q, in a folder of %v", text, left)
	}
	if err := Create(path, Holding("later")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("Create on a file gives %v", err)
	}
}

func TestWriteFollowsALinkAndKeepsTheMode(t *testing.T) {
	path := saved(t, "out.txt", "earlier")
	if err := os.Symlink(path, path+".link"); err != nil {
		t.Skip(err)
	}
	must(t, Write(path+".link", Holding("later")))
	info, err := os.Stat(path)
	must(t, err)
	if text, _ := ReadText(path); text != "later" || info.Mode().Perm() != 0o600 || !Same(path, path+".link") {
		t.Errorf("the file holds %q with mode %v", text, info.Mode())
	}
}

func TestGitIsToIgnoreAWrittenEnv(t *testing.T) {
	for before, want := range map[string]string{"": ".env\n", "dist": "dist\n.env\n", "/.env\n": "/.env\n", ".env*\n": ".env*\n", ".envrc\n": ".envrc\n.env\n"} {
		dir := t.TempDir()
		list := filepath.Join(dir, ".gitignore")
		if before != "" {
			_ = Create(list, Holding(before))
		}
		err := AddToEnv(filepath.Join(dir, ".env"), map[string]string{"A_KEY": "x"})
		if got, _ := ReadText(list); err != nil || got != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}
