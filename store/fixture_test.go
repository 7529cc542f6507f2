package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

// The files in testdata were written by the first version of each format, and are never made again.
// Every later version must find in them all that the JSON beside them holds.

func fixture(t *testing.T, format string) *Store {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", format))))
	return Open(dir)
}

func wanted[T any](t *testing.T, s *Store, name string) (value T) {
	file := must(os.Open(filepath.Join(s.Dir(), name)))(t)
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(&value))
	return value
}

func TestASessionOfFormat1OpensWhole(t *testing.T) {
	s := fixture(t, "format1")
	x, want := must(s.Find("latest"))(t), wanted[eval.Session](t, s, "session.json")
	same(t, must(x.LoadFolded())(t), want)
	same(t, must(x.Header())(t), want.Header)
	same(t, must(x.Index())(t)[1], ScriptEntry{ID: "script-1", Description: "Books a visit", Tags: []string{"smoke"}, Turns: 2, Simulated: true})
	same(t, s.Trusted(x), false)

	outcomes, _, err := x.Outcomes(0)
	check(t, err)
	same(t, len(outcomes), 4)
	for _, outcome := range outcomes {
		same(t, outcome, new(must(x.Conversation(outcome.Key))(t)).Outcome())
	}

	w := must(x.Resume())(t)
	check(t, w.Record(judged(2, 2)))
	check(t, w.Record(judged(3, 2)))
	check(t, w.Close(eval.Completed, ""))
	same(t, must(x.LoadFolded())(t).Summary.Pending, 0)
}

func TestASessionOfFormat2OpensWhole(t *testing.T) {
	s := fixture(t, "format2")
	x, want := must(s.Find("latest"))(t), wanted[eval.Session](t, s, "session.json")
	same(t, must(x.LoadFolded())(t), want)
	same(t, must(x.Conversation(keyOf(0)))(t), want.Conversations[0])
}

// Its one conversation has every field set.
func TestASessionOfFormat3OpensWhole(t *testing.T) {
	s := fixture(t, "format3")
	x, want := must(s.Find("latest"))(t), wanted[eval.Session](t, s, "session.json")
	same(t, must(x.Load(true))(t), want)
	same(t, must(x.Conversation(keyOf(0)))(t), want.Conversations[0])
}

func TestOnlyResumingChangesTheFormatOfASession(t *testing.T) {
	s := fixture(t, "format1")
	x := must(s.Find("latest"))(t)
	asFirstRelease := func() error {
		return boltfile.File{Path: x.Path(), Kind: "session", Version: 1}.View(func(*boltfile.Tx) error { return nil })
	}
	check(t, s.Trust(x))
	check(t, asFirstRelease())
	check(t, must(x.Resume())(t).Close(eval.Interrupted, ""))
	refused(t, asFirstRelease(), "format 3", "newer Audition")
}

func TestATranscriptOfEachFormatCanBePulled(t *testing.T) {
	for _, format := range []string{"format1", "format2", "format3"} {
		s := fixture(t, format)
		pulled := join(t, eval.Repository{Type: "FILESYSTEM", BasePath: filepath.Join(s.Dir(), "pushed")}).pull("latest")
		same(t, must(pulled.LoadFolded())(t).Conversations, wanted[eval.Session](t, s, "session.json").Conversations)
	}
}

type reviewContent struct {
	Labels []eval.Label
	Known  []eval.Known
	Queues []Queue
	Items  []Item
}

func contentOf(t *testing.T, s *Store) reviewContent {
	return reviewContent{must(s.Labels("f1f1f1f1f1f1"))(t), must(s.Known("clinic"))(t), must(s.Queues())(t), must(s.Items("doubts"))(t)}
}

func TestAReviewFileOfFormat1OpensWhole(t *testing.T) {
	s := fixture(t, "format1")
	want := wanted[reviewContent](t, s, "review.json")
	same(t, contentOf(t, s), want)
	same(t, must(s.QueueStats("doubts"))(t), QueueStats{Queue: "doubts", Total: 4, Pending: 1, Assigned: 1, Completed: 1, Skipped: 1})
	same(t, idsOf(must(s.Enqueue("doubts", []Item{want.Items[0], {}}))(t)), []int{5})
	check(t, s.Reopen(1))
	same(t, labelScores(t, s, ""), []float64{0.25})
}
