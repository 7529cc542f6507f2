package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// gated plays recorded replies, of which it can make some wrong.
type gated struct {
	testing.TB
	app     *App
	file    string
	notices []string
}

func newGated(t testing.TB) *gated {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", dir)
	g := &gated{TB: t, file: filepath.Join(dir, "rows.jsonl")}
	g.app = New(t.Context(), Options{Dir: filepath.Join(dir, "data"), Trust: true, Notify: func(n Notice) { g.notices = append(g.notices, n.Text) }})
	t.Cleanup(func() { g.app.Close() })
	return g
}

// write gives a wrong reply to every script whose number is a multiple of wrongEvery; 0 means none.
func (g *gated) write(scripts, wrongEvery int) {
	var rows strings.Builder
	for i := range scripts {
		output := "We open at nine."
		if wrongEvery > 0 && i%wrongEvery == 0 {
			output = "We open at ten."
		}
		fmt.Fprintf(&rows, `{"id": "s%d", "input": "When?", "expected": "We open at nine.", "output": %q}`+"\n", i, output)
	}
	if err := os.WriteFile(g.file, []byte(rows.String()), 0o600); err != nil {
		g.Fatal(err)
	}
}

func (g *gated) finish(run *Run, err error) Result {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
	<-run.Done()
	result, err := g.app.Result(run)
	if err != nil {
		g.Fatal(err)
	}
	return result
}

func (g *gated) play(job Job, err error) Result {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
	return g.finish(g.app.Start(job))
}

func (g *gated) run(baseline string, only ...string) Result {
	g.Helper()
	var choices Choices
	choices.Name, choices.OnlyScripts = "nightly", only
	return g.play(g.app.RunJob(g.Context(), []string{g.file}, &choices, &Gate{Baseline: baseline}))
}

func (g *gated) want(what string, got Result, baseline Result, outcome error) {
	g.Helper()
	if got.Baseline.ID != baseline.Session.ID || fmt.Sprint(got.Outcome) != fmt.Sprint(outcome) {
		g.Errorf("%s: %v against %s, want %v against %s; notices: %q", what, got.Outcome, got.Baseline.ID, outcome, baseline.Session.ID, g.notices)
	}
}

func TestTheBaselineDoesNotMoveByItself(t *testing.T) {
	g := newGated(t)
	g.write(3, 0)
	good := g.run("")
	g.write(3, 3)
	broken := g.run("latest")
	g.want("the first try", broken, good, Failed)
	g.want("the second try", g.run("latest"), good, Failed)
	if last := g.notices[len(g.notices)-1]; !strings.Contains(last, good.Session.ID) || !strings.Contains(last, "did not pass its own gate") {
		t.Errorf("got the notice %q", last)
	}

	stored, err := g.app.store.Find(broken.Session.ID)
	if err != nil {
		t.Fatal(err)
	}
	g.finish(g.app.Rerun(t.Context(), stored, []string{"s0"}))
	g.finish(g.app.Rerun(t.Context(), stored, nil))
	g.play(g.app.RescoreJob(t.Context(), stored, nil, &Choices{}, &Gate{}, false))
	g.run("", "s0")
	g.want("after reruns, a rescore and a filtered run", g.run("nightly"), good, Failed)
	g.want("filtered too", g.run("nightly", "s0"), good, Failed)

	g.want("by id", g.run(broken.Session.ID, "s0"), broken, nil)
	accepted := g.run("")
	passed := g.run("nightly")
	g.want("a whole run without a gate", passed, accepted, nil)
	g.want("a run that passed its gate", g.run("latest"), passed, nil)
	if name := passed.Session.Suite.Origin.Name; name != "rows" {
		t.Errorf("the suite's own name is %q", name)
	}
}

func TestWithoutAWholeRunTheBaselineStillStays(t *testing.T) {
	g := newGated(t)
	g.write(3, 1)
	first, other := g.run("", "s0"), g.run("", "s1")
	whole := g.run("latest")
	g.want("what it did not play is not excused", whole, other, Failed)
	g.want("the same filter comes first", g.run("latest", "s0"), first, nil)
}

func TestOnlyAnotherRunsNameFallsBackOnARunThatFailedItsGate(t *testing.T) {
	g := newGated(t)
	g.write(3, 0)
	good := g.run("")
	g.write(3, 3)
	broken := g.run("latest")
	g.run("latest")
	if _, err := g.app.Delete([]string{good.Session.ID}); err != nil {
		t.Fatal(err)
	}
	if _, err := g.app.RunJob(t.Context(), []string{g.file}, &Choices{}, &Gate{Baseline: "latest"}); err == nil || !strings.Contains(err.Error(), "Give its id") {
		t.Errorf("latest: got %v", err)
	}
	var again Choices
	again.Name = "nightly"
	if _, err := g.app.RunJob(t.Context(), []string{g.file}, &again, &Gate{Baseline: "nightly"}); err == nil || !strings.Contains(err.Error(), "Give its id") {
		t.Errorf("a second try under the same name: got %v", err)
	}
	g.want("another run's name", g.play(g.app.RunJob(t.Context(), []string{g.file}, &Choices{}, &Gate{Baseline: "nightly"})), broken, nil)
	if last := g.notices[len(g.notices)-1]; !strings.HasPrefix(last, "warning:") {
		t.Errorf("got the notice %q", last)
	}
}

func TestARunBelowItsPassRateIsNoBaseline(t *testing.T) {
	g := newGated(t)
	atLeast := func(share float64) Result {
		return g.play(g.app.RunJob(t.Context(), []string{g.file}, &Choices{}, &Gate{MinPassRate: &share}))
	}
	g.write(4, 0)
	good := g.run("")
	g.write(4, 2)
	atLeast(0.9)
	g.want("below it", g.run("latest"), good, Failed)
	met := atLeast(0.5)
	g.want("at it", g.run("latest"), met, nil)
}

// BenchmarkGate runs a suite against its baseline when a fifth of the scripts have broken, confirming attempts included.
func BenchmarkGate(b *testing.B) {
	for _, scripts := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(scripts), func(b *testing.B) {
			g := newGated(b)
			g.write(scripts, 0)
			baseline := g.run("")
			g.write(scripts, 5)
			for b.Loop() {
				g.want("a fifth broke", g.run(baseline.Session.ID), baseline, Failed)
			}
		})
	}
}
