package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

func badFiles(t *testing.T, good *Session) map[string][]byte {
	whole := must(os.ReadFile(good.Path()))(t)
	newer := sessionAt(filepath.Join(t.TempDir(), "newer.db"))
	copyFile(t, good.Path(), newer.Path())
	check(t, newer.file.Update(func(tx *boltfile.Tx) error {
		return tx.Put("format", []byte("audition"), map[string]any{"kind": "session", "version": sessionFormat + 1})
	}))
	foreign := filepath.Join(t.TempDir(), "foreign.db")
	check(t, must(bolt.Open(foreign, 0o644, &bolt.Options{Timeout: time.Second, NoFreelistSync: true}))(t).Close())
	reviews := Open(t.TempDir())
	check(t, reviews.CreateQueue(Queue{Name: "q"}))
	return map[string][]byte{
		"empty":      {},
		"text":       []byte("name: clinic\n"),
		"long-text":  bytes.Repeat([]byte("name: clinic\n"), 20000),
		"head-only":  whole[:100],
		"one-page":   whole[:16<<10],
		"half":       whole[:len(whole)/2],
		"newer":      must(os.ReadFile(newer.Path()))(t),
		"other-bolt": must(os.ReadFile(foreign))(t),
		"review":     must(os.ReadFile(reviews.reviewFile().Path))(t),
	}
}

func TestABadFileIsNamedLeftAloneAndHidesNoOther(t *testing.T) {
	s := Open(t.TempDir())
	good := finished(t, s, 100)
	bad := badFiles(t, good)
	for name, content := range bad {
		path := filepath.Join(s.SessionsDir(), name+".db")
		check(t, os.WriteFile(path, content, 0o644))
		refused(t, errOf(s.Find(path)), path)
		refused(t, errOf(s.Find(name)), path)
		refused(t, errOf(sessionAt(path).Resume()), path)
		refused(t, errOf(s.Import(eval.Session{Header: eval.Header{ID: name}})), path)
		refused(t, s.Trust(sessionAt(path)), path)
		if !bytes.Equal(must(os.ReadFile(path))(t), content) {
			t.Errorf("%s was changed", name)
		}
	}
	refused(t, errOf(s.Find("newer")), "format 3", "newer Audition")
	refused(t, errOf(s.Find("half")), "cut short")
	same(t, len(must(s.List())(t)), len(bad)+1)
	same(t, must(s.Find("latest"))(t).Path(), good.Path())
}

func TestABadReviewFileIsNamedAndLeftAlone(t *testing.T) {
	for _, content := range []string{"", "not a database"} {
		s := Open(t.TempDir())
		path := s.reviewFile().Path
		check(t, os.WriteFile(path, []byte(content), 0o644))
		refused(t, errOf(s.Labels("")), path)
		refused(t, s.CreateQueue(Queue{Name: "q"}), path)
		same(t, string(must(os.ReadFile(path))(t)), content)
	}
}

func TestDamageNeverGivesAnotherResult(t *testing.T) {
	good := finished(t, Open(t.TempDir()), 40)
	want, whole := must(good.LoadFolded())(t), must(os.ReadFile(good.Path()))(t)
	random, noticed := rand.New(rand.NewPCG(1, 2)), 0
	const page = 16 << 10
	for round := range 400 {
		damaged := bytes.Clone(whole)
		at := 2*page + random.IntN(len(whole)-2*page) // after the two pages that name the latest commit
		switch round % 4 {
		case 0:
			damaged = damaged[:at]
		case 1:
			damaged[at] ^= 1 << random.IntN(8)
		case 2:
			damaged[at/page*page+random.IntN(96)] ^= 1 << random.IntN(8) // a page's own header
		case 3:
			clear(damaged[at:min(at+4096, len(damaged))])
		}
		x := sessionAt(filepath.Join(filepath.Dir(good.Path()), fmt.Sprint(round, ".db")))
		check(t, os.WriteFile(x.Path(), damaged, 0o644))
		got, err := x.LoadFolded()
		if err != nil && strings.Contains(err.Error(), x.Path()) {
			noticed++
		} else if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("round %d: another session, or an error that does not name the file: %v", round, err)
		}
		check(t, os.Remove(x.Path()))
	}
	if noticed < 100 {
		t.Errorf("only %d rounds hit data", noticed)
	}
}
