package suite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/suite"
)

func shardedIDs(t *testing.T, s eval.Suite, index, count int) (ids []string) {
	shard, err := suite.Shard(s, index, count)
	if err != nil {
		t.Fatal(err)
	}
	for i, script := range shard.Scripts {
		if s.Scripts[shard.Shard.Order[i]].ID != script.ID {
			t.Fatalf("%s has the wrong place", script.ID)
		}
		ids = append(ids, script.ID)
	}
	slices.Sort(ids)
	return ids
}

func TestShardsHoldEachScriptOnceWhateverTheOrder(t *testing.T) {
	var s, reversed eval.Suite
	for i := range 300 {
		s.Scripts = append(s.Scripts, eval.Script{ID: fmt.Sprint("case-", i)})
	}
	reversed.Scripts = slices.Clone(s.Scripts)
	slices.Reverse(reversed.Scripts)
	var all []string
	for index := 1; index <= 3; index++ {
		ids := shardedIDs(t, s, index, 3)
		if len(ids) < 70 || !slices.Equal(ids, shardedIDs(t, reversed, index, 3)) {
			t.Errorf("shard %d has %d scripts, or depends on their order", index, len(ids))
		}
		all = append(all, ids...)
	}
	slices.Sort(all)
	if !slices.Equal(all, shardedIDs(t, s, 1, 1)) {
		t.Error("the shards do not hold each script once")
	}
}

func TestAShardMayBeEmptyButMustExist(t *testing.T) {
	s := eval.Suite{Scripts: []eval.Script{{ID: "only"}}}
	if ids := append(shardedIDs(t, s, 1, 2), shardedIDs(t, s, 2, 2)...); len(ids) != 1 {
		t.Errorf("got %q", ids)
	}
	for _, bad := range [][2]int{{0, 3}, {4, 3}, {1, 0}, {-1, -1}} {
		if _, err := suite.Shard(s, bad[0], bad[1]); err == nil {
			t.Errorf("shard %d/%d was accepted", bad[0], bad[1])
		}
	}
}

func inNewCheckout(t *testing.T, text string) []string {
	path := filepath.Join(t.TempDir(), "suite.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestTheShardDigestFollowsContentNotPaths(t *testing.T) {
	const text = `
targets:
  - {name: local, command: [./bot]}
  - {name: chat, model: ollama/small}
  - {name: web, url: "http://ci:word@127.0.0.1:1/chat"}
judges: [ollama/small]
user_model: ollama/small
repository: {type: FILESYSTEM}
checks: [{type: all, checks: [{type: contains, value: a}]}, {type: command, command: [./grade]}]
scripts:
  - id: book
    checks: [{type: contains, value: b}]
    interactions: [{user_message: hello, checks: [{type: contains, value: c}]}]
`
	digest := func(text string, o suite.Options) string {
		s, _, err := suite.Load(t.Context(), inNewCheckout(t, text), o)
		if err == nil {
			s, err = suite.Shard(s, 1, 2)
		}
		if err != nil {
			t.Fatal(err)
		}
		return s.Shard.Digest
	}
	want := digest(text, suite.Options{})
	if digest("# moved down a line\n"+text, suite.Options{Name: "job-2", Concurrency: 3}) != want {
		t.Error("the digest depends on paths, lines, the name or concurrency")
	}
	if digest(strings.Replace(text, "hello", "hi", 1), suite.Options{}) == want || digest(text, suite.Options{Attempts: 2}) == want {
		t.Error("the digest misses a change")
	}
}

func TestARepositoryLoadsWithoutTheRestOfItsSuite(t *testing.T) {
	t.Setenv("TEAM_HOST", "db.example")
	s, _, err := suite.LoadRepository(t.Context(), inNewCheckout(t, `
targets: [{url: "${UNSET_BOT_URL}"}]
repository: {type: mongodb, uri: "mongodb://ci:word@${TEAM_HOST}/evals"}
`))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := suite.RepositoryOf(&s); err != nil || got.URI != "mongodb://ci:word@db.example/evals" {
		t.Errorf("got %+v, %v", got, err)
	}
}
