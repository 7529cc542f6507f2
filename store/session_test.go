package store

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

func TestTextAndNumbersComeBackAsTheyCame(t *testing.T) {
	suite := suiteOf(1, 1)
	suite.Scripts[0].Interactions[0].ReferenceReply = new("")
	suite.Scripts[0].Details = objectOf(t, `{"id": 9100000000000000001, "list": [1.50, null, false, {"n": "1"}, []], "none": {}}`)
	suite.Targets[0].HTTP = &eval.HTTPSpec{Body: json.RawMessage(`{"b": 1, "a": "<x>"}`), Retries: new(0), Timeout: eval.Duration(time.Second)}
	c := judged(0, 1)
	c.StartedAt = time.Now()
	c.Turns[0].Text, c.Turns[0].Guardrail = "one\rtwo\x1b[2J\x00 \xff\xfe 予約", new(false)
	c.Turns[0].Metadata = objectOf(t, `{"id": 9100000000000000002}`)

	w := start(t, Open(t.TempDir()), suite)
	check(t, w.Record(c))
	check(t, w.Close(eval.Completed, ""))

	loaded := must(w.Session().LoadFolded())(t)
	same(t, loaded.Suite, suite)
	same(t, loaded.Conversations, []eval.Conversation{c})
	same(t, must(w.Session().Load(false))(t).Conversations, []eval.Conversation{c.WithoutTraces()})
	same(t, string(must(json.Marshal(loaded.Suite.Scripts[0].Details))(t)), `{"id":9100000000000000001,"list":[1.50,null,false,{"n":"1"},[]],"none":{}}`)
}

func TestListsAreNeverNullAndSecretsNeverStored(t *testing.T) {
	w := start(t, Open(t.TempDir()), suiteOf(3, 1))
	check(t, w.Record(eval.Conversation{Key: keyOf(0), Status: eval.Pending}))
	check(t, w.Record(eval.Conversation{Key: keyOf(1), Status: eval.Pending, Turns: []eval.Turn{{Reply: eval.Reply{Secrets: []string{"dummy-canary-71"}}}}}))
	check(t, w.Flush())
	if text := string(must(json.Marshal(must(w.Session().LoadFolded())(t).Conversations))(t)); strings.Contains(text, "null") {
		t.Errorf("a null in %s", text)
	}
	if strings.Contains(string(must(os.ReadFile(w.Session().Path()))(t)), "dummy-canary-71") {
		t.Error("a cookie's value was stored")
	}
}

func TestScriptsAreReadOneAtATime(t *testing.T) {
	suite := suiteOf(2*scriptsPerChunk+1, 2)
	suite.Scripts[70].Tags, suite.Scripts[70].Simulate = []string{"smoke"}, &eval.Simulation{Goal: "book"}
	x := start(t, Open(t.TempDir()), suite).Session()
	same(t, must(x.Suite())(t), suite)
	same(t, must(x.Script("script-128"))(t), suite.Scripts[128])
	same(t, must(x.Index())(t)[70], ScriptEntry{ID: "script-70", Description: "Books a visit", Tags: []string{"smoke"}, Turns: 2, Simulated: true})
	same(t, len(must(x.Outline())(t).Scripts), 0)
	same(t, must(x.Conversation(keyOf(5)))(t), eval.Conversation{Key: keyOf(5), Status: eval.Pending})
	refused(t, errOf(x.Script("other")), `no script "other"`)
}

func TestASuiteWithRepeatedIDsLeavesNothingBehind(t *testing.T) {
	s, suite := Open(t.TempDir()), suiteOf(2, 1)
	suite.Scripts[1].ID = suite.Scripts[0].ID
	refused(t, errOf(s.Create(eval.Header{}, suite)), `two scripts have the id "script-0"`)
	same(t, len(must(os.ReadDir(s.SessionsDir()))(t)), 0)
}

func TestRecordsReachTheDiskWithoutAFlush(t *testing.T) {
	w := start(t, Open(t.TempDir()), suiteOf(2, 1))
	check(t, w.Record(judged(1, 1)))
	w.NoteWait(eval.Wait{Who: "openai"})
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if h := must(w.Session().Header())(t); h.Summary.Passed == 1 && h.Wait != nil {
			same(t, h.Summary.Pending, 1)
			return
		}
	}
	t.Fatal("nothing was committed")
}

func TestASlowReaderDelaysARunButDoesNotStopIt(t *testing.T) {
	w := start(t, Open(t.TempDir()), suiteOf(2, 1))
	w.committer.file.Timeout = 10 * time.Millisecond
	check(t, w.Session().file.View(func(*boltfile.Tx) error {
		check(t, w.Record(judged(0, 1)))
		refused(t, w.Flush(), w.Session().Path(), "held by another process")
		return w.Record(judged(1, 1))
	}))
	w.writing.Lock()
	w.committer.file.Timeout = 0
	w.writing.Unlock()
	check(t, w.Close(eval.Completed, ""))
	same(t, must(w.Session().LoadFolded())(t).Conversations, []eval.Conversation{judged(0, 1), judged(1, 1)})
}

func TestALiveSessionCannotBeResumedOrDeleted(t *testing.T) {
	s := Open(t.TempDir())
	w := start(t, s, suiteOf(2, 1))
	check(t, w.Record(judged(0, 1)))
	other := must(Open(s.Dir()).Find("latest"))(t)
	same(t, must(other.Header())(t).Status, eval.Running)
	if !errors.Is(errOf(other.Resume()), ErrLive) || !errors.Is(s.Delete(other), ErrLive) {
		t.Fatal("a second owner was let in")
	}
	check(t, w.Close(eval.Interrupted, "the cost limit was reached"))
	same(t, must(other.Header())(t).StopReason, "the cost limit was reached")
	refused(t, w.Record(judged(1, 1)), "closed")

	resumed := must(other.Resume())(t)
	h := must(other.Header())(t)
	if h.Status != eval.Running || h.StopReason != "" || !h.FinishedAt.IsZero() || h.Summary.Failed != 1 {
		t.Fatalf("resumed as %+v", h)
	}
	check(t, resumed.Close(eval.Completed, ""))
	check(t, s.Delete(other))
	same(t, len(must(os.ReadDir(s.SessionsDir()))(t)), 0)
}

func TestProbesNeitherStopAnOwnerNorSeeItDead(t *testing.T) {
	x := finished(t, Open(t.TempDir()), 1)
	done := make(chan struct{})
	var probes sync.WaitGroup
	defer probes.Wait()
	defer close(done)
	for range 2 {
		probes.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(time.Millisecond):
					isLive(x.Path())
					if h, err := x.Header(); err != nil || h.Status == eval.Interrupted {
						t.Errorf("saw %q, %v", h.Status, err)
					}
				}
			}
		})
	}
	for range 30 {
		check(t, must(x.Resume())(t).Close(eval.Completed, ""))
	}
}

func TestFind(t *testing.T) {
	s := Open(t.TempDir())
	refused(t, errOf(s.Find("latest")), "no sessions yet")
	for i, h := range []eval.Header{{ID: "abc1", Name: "team/clinic"}, {ID: "abc2", Name: "team/clinic"}, {ID: "cafe7", Name: "shop"}, {ID: "d00d", Name: "cafe"}} {
		h.StartedAt = time.Unix(int64(i+1), 0)
		must(s.Import(eval.Session{Header: h}))(t)
	}
	mailed := filepath.Join(t.TempDir(), "mailed")
	copyFile(t, must(s.Find("abc1"))(t).Path(), mailed)
	for ref, want := range map[string]string{"abc1": "abc1", "caf": "cafe7", "cafe": "d00d", "team/clinic": "abc2", "latest": "d00d", mailed: "abc1"} {
		same(t, idOf(t, must(s.Find(ref))(t)), want)
	}
	refused(t, errOf(s.Find("abc")), "abc1", "abc2", "give more")
	refused(t, errOf(s.Find("clinc")), "d00d (cafe)")
	refused(t, errOf(s.Find("")), "no session")
	refused(t, errOf(s.Find("gone.db")), "no session file at gone.db")
	if !errors.Is(errOf(s.Find("zzz")), ErrNotFound) {
		t.Error("want ErrNotFound")
	}
}

func TestImportKeepsTheCopyThatCameFurther(t *testing.T) {
	whole := must(finished(t, Open(t.TempDir()), 3).LoadFolded())(t)
	half := whole
	half.Status, half.Conversations = eval.Running, whole.Conversations[:1]
	s := Open(t.TempDir())
	h := must(must(s.Import(half))(t).Header())(t)
	if h.Status != eval.Interrupted || h.Summary.Total != 3 || h.Summary.Pending != 2 {
		t.Fatalf("imported as %+v", h)
	}
	same(t, must(must(s.Import(whole))(t).LoadFolded())(t), whole)
	same(t, must(must(s.Import(half))(t).LoadFolded())(t), whole)

	whole.ID = "../../outside"
	refused(t, errOf(s.Import(whole)), "cannot be a session's id")
}

func TestReadOnlyFilesAreReadAndLeftAlone(t *testing.T) {
	s := Open(t.TempDir())
	x := finished(t, s, 2)
	before := must(os.ReadFile(x.Path()))(t)
	check(t, os.Chmod(x.Path(), 0o444))
	check(t, os.Chmod(s.SessionsDir(), 0o555))
	defer func() { check(t, os.Chmod(s.SessionsDir(), 0o755)) }()

	same(t, len(must(must(s.Find("latest"))(t).LoadFolded())(t).Conversations), 2)
	same(t, len(must(s.Labels(""))(t)), 0)
	same(t, len(must(os.ReadDir(s.SessionsDir()))(t)), 1)
	same(t, len(must(os.ReadDir(s.Dir()))(t)), 1)
	same(t, string(must(os.ReadFile(x.Path()))(t)) == string(before), true)
}
