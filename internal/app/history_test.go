package app

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
)

// keep stores a run in which each script has a result: P passed, F failed, E errored, ~ one attempt of each, _ not played.
func (g *gated) keep(header eval.Header, results string, edit func(*eval.Suite)) {
	listings, _ := os.ReadDir(g.app.store.SessionsDir())
	header.Name, header.Status = "main", eval.Completed
	header.StartedAt = time.Date(2026, 1, 1, len(listings), 0, 0, 0, time.UTC)
	s := eval.Session{Header: header}
	s.Suite = eval.Suite{Targets: []eval.TargetSpec{{Name: "bot"}}, Rules: []eval.Rules{{Attempts: 2}}}
	for i, result := range results {
		if result == '_' {
			continue
		}
		id := fmt.Sprint("s", i)
		s.Suite.Scripts = append(s.Suite.Scripts, eval.Script{ID: id})
		for attempt := 1; attempt <= 2; attempt++ {
			c := eval.Conversation{Key: eval.Key{Script: id, Target: "bot", Attempt: attempt}}
			if result != 'E' {
				c.Scores = []eval.Score{eval.Verdict("x", result == 'P' || (result == '~' && attempt == 1), "")}
			}
			c.Status = c.Verdict()
			s.Conversations = append(s.Conversations, c)
		}
	}
	if edit != nil {
		edit(&s.Suite)
	}
	if _, err := g.app.store.Import(s); err != nil {
		g.Fatal(err)
	}
}

func (g *gated) history() *History {
	h, err := g.app.History("")
	if err != nil {
		g.Fatal(err)
	}
	return h
}

func TestHistoryTellsBrokenFromFlaky(t *testing.T) {
	cases := []struct {
		runs, since string
		flaky       bool
	}{
		{"PPPPPP", "", false},
		{"PPPFFF", "run3", false},
		{"PPFEFE", "run2", false},
		{"PPFFPP", "", false},
		{"PPFPPP", "", true},
		{"PFPFPF", "run5", true},
		{"PP~PPP", "", true},
		{"P~PFFF", "run3", false},
		{"__FFFF", "run2", false},
		{"PFFF__", "", false},
		{"EEEEEE", "", false},
	}
	g := newGated(t)
	for run := range 6 {
		var results string
		for _, c := range cases {
			results += c.runs[run : run+1]
		}
		g.keep(eval.Header{ID: fmt.Sprint("run", run)}, results, nil)
	}
	for _, got := range g.history().Scripts {
		var i int
		if _, err := fmt.Sscanf(got.Script, "s%d", &i); err != nil {
			t.Fatal(err)
		}
		since := ""
		if got.FailingSince != nil {
			since = *got.FailingSince
		}
		if since != cases[i].since || got.Flaky != cases[i].flaky {
			t.Errorf("%s: failing since %q, flaky %t", cases[i].runs, since, got.Flaky)
		}
	}
}

func TestRerunsAndFilteredRunsDoNotDistortHistory(t *testing.T) {
	g := newGated(t)
	filtered := func(s *eval.Suite) { s.Origin.Flags = []string{"--script=s0"} }
	g.keep(eval.Header{ID: "first", Commit: "abc"}, "PE_", nil)
	g.keep(eval.Header{ID: "second"}, "FPP", nil)
	g.keep(eval.Header{ID: "rerun", From: []string{"second"}, Rerun: true}, "P", filtered)
	g.keep(eval.Header{ID: "filtered"}, "P", filtered)
	g.keep(eval.Header{ID: "explored"}, "PPP", func(s *eval.Suite) { s.Exploration = &eval.Exploration{} })
	g.keep(eval.Header{ID: "rescored", From: []string{"first"}, Commit: "abc"}, "PP_", nil)
	encoded, _ := json.Marshal(g.history())
	for _, want := range []string{
		`"sessions":[{"id":"rescored","commit":"abc",`, `{"id":"second","commit":null,`, `"left_out":4`,
		`{"script":"s0","target":"bot","statuses":["passed","failed"],"failing_since":"second","flaky":false}`,
		`{"script":"s2","target":"bot","statuses":[null,"passed"],"failing_since":null,"flaky":false}`,
	} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("missing %s in %s", want, encoded)
		}
	}
}

func TestHistorySaysWhatChangedInThePrompt(t *testing.T) {
	g := newGated(t)
	for i, prompt := range []string{"Be brief.\nGive prices.", "Be brief.\nNever give prices."} {
		g.keep(eval.Header{ID: fmt.Sprint("run", i)}, "PF"[i:i+1], func(s *eval.Suite) { s.Targets[0].Chat = &eval.ChatSpec{System: prompt} })
	}
	if got := g.history().Scripts[0].Changes; len(got) != 1 || got[0].Line != 2 || got[0].Added != "Never give prices." {
		t.Errorf("got %+v", got)
	}
}

func TestASessionRecordsItsCommit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	g := newGated(t)
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", filepath.Dir(g.file), "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return strings.TrimSpace(string(out))
	}
	g.write(2, 0)
	git("init")
	if got := g.run("").Session; got.Commit != "" || got.Dirty {
		t.Errorf("before the first commit: %q, dirty %t", got.Commit, got.Dirty)
	}
	git("add", "rows.jsonl")
	git("commit", "-m", "Add rows")
	for wrongEvery, dirty := range []bool{false, true} {
		g.write(2, wrongEvery)
		if got := g.run("").Session; got.Commit != git("rev-parse", "HEAD") || got.Dirty != dirty {
			t.Errorf("got %q, dirty %t", got.Commit, got.Dirty)
		}
	}
}

// BenchmarkHistory reads 1,000 sessions, each of 100 scripts with two attempts.
func BenchmarkHistory(b *testing.B) {
	g := newGated(b)
	for run := range 1000 {
		broken := run / 50
		g.keep(eval.Header{ID: fmt.Sprint("run", run)}, strings.Repeat("F", broken)+strings.Repeat("P", 100-broken), nil)
	}
	for b.Loop() {
		if h := g.history(); len(h.Sessions) != 1000 {
			b.Fatal(h.Headline())
		}
	}
}
