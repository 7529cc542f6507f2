package store

import (
	"os"
	"path/filepath"
	"testing"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

func TestOnlyWhatThisUserMadeOrConfirmedIsTrusted(t *testing.T) {
	s := Open(t.TempDir())
	x := finished(t, s, 1)
	same(t, Open(s.Dir()).Trusted(x), true)

	copied := sessionAt(filepath.Join(t.TempDir(), "copy.db"))
	copyFile(t, x.Path(), copied.Path())
	imported := must(Open(t.TempDir()).Import(must(x.LoadFolded())(t)))(t)
	same(t, s.Trusted(copied), false)
	same(t, s.Trusted(imported), false)

	useConfigDir(t, t.TempDir()) // the same folder, at the same path, for another user
	same(t, s.Trusted(x), false)
	check(t, s.Trust(x))
	same(t, Open(s.Dir()).Trusted(x), true)
}

func TestAChangedSuiteIsNoLongerTrusted(t *testing.T) {
	for name, change := range map[string]func(*eval.Suite){
		"target": func(s *eval.Suite) { s.Targets[0].Command = &eval.CommandSpec{Args: []string{"other"}} },
		"script": func(s *eval.Suite) { s.Scripts[0].Source.File = "/elsewhere" },
	} {
		t.Run(name, func(t *testing.T) {
			s, suite := Open(t.TempDir()), suiteOf(1, 1)
			x := finished(t, s, 1)
			change(&suite)
			check(t, x.file.Update(func(tx *boltfile.Tx) error { return putSuite(tx, suite) }))
			same(t, s.Trusted(x), false)
		})
	}
}

func TestAnUnwritableConfigurationFolderStopsNoRun(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "a-file")
	check(t, os.WriteFile(blocked, nil, 0o644))
	useConfigDir(t, blocked)
	s := Open(t.TempDir())
	x := finished(t, s, 1)
	same(t, s.Trusted(x), true)

	later := Open(s.Dir())
	same(t, later.Trusted(x), false)
	check(t, later.Trust(x))
	same(t, later.Trusted(x), true)
}
