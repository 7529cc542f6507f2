package store

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/store/internal/repository"
)

// teammate is a store of its own, connected to the shared repository.
type teammate struct {
	*Store
	*testing.T
	remote *Remote
}

func join(t *testing.T, spec eval.Repository) teammate {
	s := Open(t.TempDir())
	remote := must(s.Remote(t.Context(), spec))(t)
	t.Cleanup(func() { _ = remote.Close() })
	return teammate{s, t, remote}
}

func (m teammate) push(x *Session)          { check(m.T, m.remote.Push(m.Context(), x)) }
func (m teammate) pull(ref string) *Session { return must(m.remote.Pull(m.Context(), ref))(m.T) }
func (m teammate) shared() []Listing        { return must(m.remote.List(m.Context()))(m.T) }

// emptyRepository skips a service that is not configured.
func emptyRepository(t *testing.T, kind string) eval.Repository {
	variable := map[string]string{"MONGODB": "AUDITION_TEST_MONGODB_URI", "FIRESTORE": "FIRESTORE_EMULATOR_HOST"}[kind]
	if variable != "" && os.Getenv(variable) == "" {
		t.Skipf("set %s to test %s", variable, kind)
	}
	spec := eval.Repository{Type: kind, BasePath: t.TempDir(), ProjectID: "demo-" + newID()}
	if kind == "MONGODB" {
		spec.URI, spec.DatabaseName = os.Getenv(variable), "test_"+newID()
	}
	return spec
}

func TestRepositoryContract(t *testing.T) {
	contract := map[string]func(*testing.T, teammate, teammate){
		"a session comes back whole and untrusted":     comesBackWhole,
		"a conversation may exceed any document limit": exceedsDocumentLimits,
		"a half-pushed session is not listed":          halfPushedIsNotListed,
		"the copy that came further wins":              furtherCopyWins,
		"labels and known failures are merged":         marksAreMerged,
		"lists go beyond one page":                     listsGoBeyondOnePage,
		"a bad document hides no other":                badDocumentHidesNoOther,
		"a name prefers a whole run to a shard":        namePrefersWholeRun,
	}
	for _, kind := range []string{"FILESYSTEM", "MONGODB", "FIRESTORE"} {
		for name, test := range contract {
			t.Run(kind+"/"+name, func(t *testing.T) {
				spec := emptyRepository(t, kind)
				test(t, join(t, spec), join(t, spec))
			})
		}
	}
}

func comesBackWhole(t *testing.T, a, b teammate) {
	refused(t, errOf(b.remote.Pull(t.Context(), "latest")), "no sessions yet")
	c := judged(0, 2)
	c.Turns[0].Metadata = objectOf(t, `{"id": 9100000000000000001, "grid": [[1, 2], []], "$a.b": "\u0000<予約>"}`)
	w := start(t, a.Store, suiteOf(2, 2))
	check(t, w.Record(c))
	if !errors.Is(a.remote.Push(t.Context(), w.Session()), ErrLive) {
		t.Fatal("a running session was pushed")
	}
	check(t, w.Close(eval.Interrupted, "stopped"))
	a.push(w.Session())
	a.push(w.Session())

	want := must(w.Session().LoadFolded())(t)
	same(t, b.shared(), []Listing{{Header: want.Header}})
	for _, ref := range []string{want.ID, want.ID[:5], "clinic", "latest"} {
		same(t, must(b.pull(ref).LoadFolded())(t), want)
	}
	same(t, len(must(b.List())(t)), 1)
	same(t, b.Trusted(b.pull("latest")), false)
	same(t, a.Trusted(a.pull("latest")), true)
}

func exceedsDocumentLimits(t *testing.T, a, b teammate) {
	size := 17 << 20 // MongoDB's limit is 16 MiB, Firestore's 1 MiB
	if !strings.HasPrefix(a.remote.String(), "MongoDB") {
		size = 2 << 20
	}
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	c := judged(0, 1)
	c.Turns[0].Text = base64.StdEncoding.EncodeToString(noise)
	x := must(a.Import(eval.Session{Suite: suiteOf(1, 1), Conversations: []eval.Conversation{c}}))(t)
	a.push(x)
	a.push(x)
	same(t, must(b.pull("latest").Conversation(c.Key))(t).Turns[0].Text == c.Turns[0].Text, true)
}

// failing lets a number of writes through, as a connection that drops.
type failing struct {
	repository.Repository
	writes int
}

func (f *failing) Put(ctx context.Context, collection, id string, document []byte) error {
	if f.writes--; f.writes < 0 {
		return errors.New("connection lost")
	}
	return f.Repository.Put(ctx, collection, id, document)
}

func halfPushedIsNotListed(t *testing.T, a, b teammate) {
	x := finished(t, a.Store, 20)
	for writes := range 2 {
		broken := &Remote{a.Store, &failing{a.remote.repo, writes}}
		refused(t, broken.Push(t.Context(), x), "connection lost")
		same(t, len(b.shared()), 0)
		refused(t, errOf(b.remote.Pull(t.Context(), idOf(t, x))), "no session")
	}
	a.push(x)
	same(t, must(b.pull("clinic").LoadFolded())(t), must(x.LoadFolded())(t))
}

func furtherCopyWins(t *testing.T, a, b teammate) {
	w := start(t, a.Store, suiteOf(2, 1))
	check(t, w.Record(judged(0, 1)))
	check(t, w.Close(eval.Interrupted, ""))
	a.push(w.Session())

	resumed := must(b.pull("latest").Resume())(t)
	check(t, resumed.Record(judged(1, 1)))
	check(t, resumed.Close(eval.Completed, ""))
	same(t, must(b.pull("latest").Header())(t).Status, eval.Completed)
	b.push(resumed.Session())
	a.push(w.Session())
	same(t, a.shared()[0].Status, eval.Completed)
	same(t, must(a.pull("latest").LoadFolded())(t), must(resumed.Session().LoadFolded())(t))
}

func marksAreMerged(t *testing.T, a, b teammate) {
	x := finished(t, a.Store, 3)
	id := idOf(t, x)
	check(t, a.SetLabel(eval.Label{TurnRef: turnOf(id, 0), Score: 0.1}))
	check(t, a.SetLabel(eval.Label{TurnRef: turnOf(id, 1), Score: 0.2}))
	check(t, a.SetLabel(eval.Label{TurnRef: turnOf("another", 1), Score: 1}))
	check(t, a.MarkKnown(eval.Known{Suite: "clinic", Script: "script-0", Note: strings.Repeat("long ", 9000)}))
	a.push(x)
	y := b.pull(id)
	same(t, labelScores(t, b.Store, ""), []float64{0.1, 0.2})
	same(t, must(b.Known("clinic"))(t), must(a.Known("clinic"))(t))

	check(t, b.RemoveLabel(turnOf(id, 0)))
	check(t, b.SetLabel(eval.Label{TurnRef: turnOf(id, 1), Score: 0.3}))
	check(t, b.UnmarkKnown(eval.Known{Suite: "clinic", Script: "script-0"}))
	check(t, a.SetLabel(eval.Label{TurnRef: turnOf(id, 2), Score: 0.4}))
	b.push(y)
	a.push(x)
	for _, m := range []teammate{a, b} {
		m.pull(id)
		same(t, labelScores(t, m.Store, id), []float64{0.3, 0.4})
		same(t, len(must(m.Known("clinic"))(t)), 0)
	}
}

func listsGoBeyondOnePage(t *testing.T, a, b teammate) {
	for range 503 {
		id := newID()
		check(t, putShared(t.Context(), a.remote, sessionsCollection, id, eval.Header{ID: id}))
	}
	same(t, len(b.shared()), 503)
}

func badDocumentHidesNoOther(t *testing.T, a, b teammate) {
	x := finished(t, a.Store, 1)
	id := idOf(t, x)
	a.push(x)
	for name, document := range map[string]string{
		"cut":     `{"format": 1, "cont`,
		"newer":   `{"format": 99, "content": {"id": "newer"}}`,
		"foreign": `{"hello": 1}`,
		"escape":  `{"format": 1, "content": {"id": "../../escape"}}`,
	} {
		check(t, a.remote.repo.Put(t.Context(), sessionsCollection, name, []byte(document)))
		refused(t, errOf(b.remote.Pull(t.Context(), name)), sessionsCollection+"/"+name)
	}
	same(t, len(b.shared()), 5)

	check(t, putShared(t.Context(), a.remote, transcriptsCollection, id, eval.Session{Header: eval.Header{ID: id}}))
	refused(t, errOf(b.remote.Pull(t.Context(), "latest")), "not the session that is listed")
	same(t, len(must(os.ReadDir(b.Dir()))(t)), 0)
	a.push(x)
	same(t, idOf(t, b.pull("latest")), id)
}

func namePrefersWholeRun(t *testing.T, a, b teammate) {
	whole, suite := finished(t, a.Store, 1), suiteOf(0, 0)
	suite.Shard = &eval.Shard{Index: 2, Count: 3}
	shard := start(t, a.Store, suite)
	check(t, shard.Close(eval.Completed, ""))
	a.push(shard.Session())
	same(t, must(b.pull("clinic").Header())(t).Shard, "2/3")
	a.push(whole)
	same(t, idOf(t, b.pull("clinic")), idOf(t, whole))
}

func TestAnUnusableRepositoryIsRefusedWithoutItsPassword(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t) // accepts, and never answers
	defer listener.Close()
	address := listener.Addr().String()
	t.Setenv("FIRESTORE_EMULATOR_HOST", address)
	file := filepath.Join(t.TempDir(), "a-file")
	check(t, os.WriteFile(file, nil, 0o644))
	s := Open(t.TempDir())

	for _, project := range []string{"", "(default)"} {
		same(t, errors.Is(errOf(s.Remote(t.Context(), eval.Repository{Type: "FIRESTORE", ProjectID: project})), ErrNoProject), true)
	}
	refused(t, must(s.Remote(t.Context(), eval.Repository{Type: "FILESYSTEM", BasePath: file}))(t).Push(t.Context(), finished(t, s, 1)), file)
	cases := map[string]eval.Repository{
		"MongoDB at " + address + "/audition did not answer": {Type: "MONGODB", URI: "mongodb://ci:canary-71@" + address},
		"Firestore at demo-x/(default) did not answer":       {Type: "FIRESTORE", ProjectID: "demo-x"},
		"percent-encoded":     {Type: "MONGODB", URI: "mongodb://ci:canary%zz@" + address},
		"FILESYSTEM, MONGODB": {Type: "S3"},
	}
	failures := make(chan [2]string)
	for want, spec := range cases {
		go func() { failures <- [2]string{want, fmt.Sprint(errOf(s.Remote(t.Context(), spec)))} }()
	}
	for range cases {
		if failure := <-failures; !strings.Contains(failure[1], failure[0]) || strings.Contains(failure[1], "canary") {
			t.Errorf("got %q, want %q", failure[1], failure[0])
		}
	}
}
