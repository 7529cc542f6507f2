package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/engine/suite"
)

func suiteToShard(scripts int) eval.Suite {
	s := eval.Suite{Name: "clinic", Targets: []eval.TargetSpec{{Name: "v2"}, {Name: "v1"}}, Rules: []eval.Rules{{Attempts: 2}}}
	for i := range scripts {
		s.Scripts = append(s.Scripts, eval.Script{ID: fmt.Sprint("case-", scripts-i)})
	}
	return s
}

// playedShard scores by key alone, and confirms each script once.
func playedShard(id string, s eval.Suite) *eval.Session {
	session := &eval.Session{Header: eval.Header{ID: id, Name: s.Name, Status: eval.Completed}, Suite: s}
	for key := range s.Plan() {
		c := eval.Conversation{Key: key, Scores: []eval.Score{eval.Graded("judge", float64(key.Script[5]-'0')/9/float64(key.Attempt), 0.4, "")}}
		c.Status = c.Verdict()
		session.Conversations = append(session.Conversations, c)
	}
	for _, script := range s.Scripts {
		session.Conversations = append(session.Conversations, eval.Conversation{Key: eval.Key{Script: script.ID, Target: "v1", Attempt: 3}, Confirming: true})
	}
	session.Summary = eval.Summarize(session.Conversations)
	return session
}

func shardsOf(t *testing.T, s eval.Suite, count int) (shards []*eval.Session) {
	for index := 1; index <= count; index++ {
		shard, err := suite.Shard(s, index, count)
		if err != nil {
			t.Fatal(err)
		}
		shards = append(shards, playedShard(fmt.Sprint("s", index), shard))
	}
	return shards
}

func TestMergedShardsEqualAnUnshardedRun(t *testing.T) {
	for _, scripts := range []int{1, 30} { // one script leaves two shards empty
		shards := shardsOf(t, suiteToShard(scripts), 3)
		got, err := report.Merge([]*eval.Session{shards[2], shards[0], shards[1]})
		want := playedShard("", suiteToShard(scripts))
		want.From = []string{"s1", "s2", "s3"}
		if diff := cmp.Diff(*want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestAMergedSessionTakesWhatTheShardsNamesShare(t *testing.T) {
	for names, want := range map[[2]string]string{{"nightly-1", "nightly-2"}: "nightly", {"run (a)", "run (a)"}: "run (a)", {"é", "è"}: "merged"} {
		shards := shardsOf(t, suiteToShard(4), 2)
		shards[0].Name, shards[1].Name = names[0], names[1]
		if got, err := report.Merge(shards); err != nil || got.Name != want {
			t.Errorf("%q gave %q, %v", names, got.Name, err)
		}
	}
}

func TestMergeNamesTheShardThatIsWrong(t *testing.T) {
	s := shardsOf(t, suiteToShard(30), 3)
	changed := func(change func(*eval.Session)) *eval.Session {
		shard := shardsOf(t, suiteToShard(30), 3)[0]
		change(shard)
		return shard
	}
	for want, shards := range map[string][]*eval.Session{
		"no shards":                            {},
		"shard 2/3 is missing":                 {s[0], s[2]},
		"shards 1/3, 3/3 are missing":          {s[1]},
		"shard 2/3 (session s2) is repeated":   {s[0], s[1], s[1], s[2]},
		"session whole is not a shard":         {s[0], playedShard("whole", suiteToShard(30))},
		"another number of shards":             {s[0], s[1], s[2], shardsOf(t, suiteToShard(30), 4)[3]},
		"shard 1/3 (session s1) does not":      {shardsOf(t, suiteToShard(31), 3)[0], s[1], s[2]},
		"the scripts differ":                   {s[0], s[1], shardsOf(t, suiteToShard(31), 3)[2]},
		"shard 1/3 (session s1) is unfinished": {changed(func(s *eval.Session) { s.Status = eval.Interrupted }), s[1], s[2]},
		"judges, checks or attempts differ":    {changed(func(s *eval.Session) { s.Suite.Rules[0].Judges = []eval.Model{{Name: "other"}} }), s[1], s[2]},
		"the targets differ":                   {changed(func(s *eval.Session) { s.Suite.Targets[0].Recorded = true }), s[1], s[2]},
		"each script once":                     {changed(func(s *eval.Session) { s.Suite.Shard.Order[0] = 99 }), s[1], s[2]},
	} {
		if _, err := report.Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
