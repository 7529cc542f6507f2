package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/internal/values"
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
	if got.Comparison.Before.Session != baseline.Session.ID || fmt.Sprint(got.Outcome) != fmt.Sprint(outcome) {
		g.Errorf("%s: %v against %s, want %v against %s; notices: %q", what, got.Outcome, got.Comparison.Before.Session, outcome, baseline.Session.ID, g.notices)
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

func TestARerunOfTheWholeSuiteIsARun(t *testing.T) {
	g := newGated(t)
	rerun := func(of Result, scripts ...string) Result {
		stored, err := g.app.store.Find(of.Session.ID)
		if err != nil {
			t.Fatal(err)
		}
		if len(scripts) > 0 {
			return g.finish(g.app.Rerun(t.Context(), stored, scripts))
		}
		return g.finish(g.app.RerunSuite(t.Context(), stored))
	}
	g.write(3, 0)
	good := rerun(rerun(g.run(""), "s0"))
	g.write(3, 3)
	broken := g.run("nightly")
	g.want("after a whole rerun", broken, good, Failed)

	stillBroken := rerun(rerun(broken, "s0"))
	g.want("a rerun accepts no failure that the gate refused", g.run("nightly"), good, Failed)

	g.write(3, 0)
	mended := rerun(stillBroken)
	g.want("a rerun that passes that gate", g.run("nightly"), mended, nil)
}

func TestWithoutAWholeRunTheBaselineStillStays(t *testing.T) {
	g := newGated(t)
	g.write(3, 1)
	first, other := g.run("", "s0"), g.run("", "s1")
	whole := g.run("latest")
	g.want("what it did not play is not excused", whole, other, Failed)
	g.want("the same filter comes first", g.run("latest", "s0"), first, nil)
}

func TestARunKeepsItsVerdictWhenItsBaselineIsGone(t *testing.T) {
	g := newGated(t)
	g.write(4, 4)
	first := g.run("")
	passed := g.run("latest")
	g.write(4, 2)
	broken := g.run("latest")
	if kept := broken.Session.Gate; kept.Status != eval.Failed || kept.Broke != 1 || kept.BrokeFirst[0].Script != "s2" {
		t.Errorf("the session keeps %+v", kept)
	}
	remove := func(r Result) {
		if _, err := g.app.Delete([]string{r.Session.ID}); err != nil {
			t.Fatal(err)
		}
	}
	remove(first)
	g.want("it passed, with a known failure", g.run("nightly"), passed, Failed)
	remove(passed)
	for _, name := range []string{"latest", "nightly"} {
		if _, err := g.app.RunJob(t.Context(), []string{g.file}, &Choices{}, &Gate{Baseline: name}); err == nil || !strings.Contains(err.Error(), "Give its id") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// passing stores a run that passed its gate, in which each of 100 scripts passes so many of 10 attempts.
func (g *gated) passing(id, baseline string, passes func(script int) int) {
	s := eval.Session{Header: eval.Header{ID: id, Name: "main", Status: eval.Completed, StartedAt: time.Now(), Baseline: baseline}}
	if baseline != "" {
		s.Gate = &eval.GateResult{Status: eval.Passed}
	}
	s.Suite = eval.Suite{Targets: []eval.TargetSpec{{Name: "bot"}}, Rules: []eval.Rules{{Attempts: 10}}}
	for script := range 100 {
		s.Suite.Scripts = append(s.Suite.Scripts, eval.Script{ID: fmt.Sprint(script)})
		for attempt := range 10 {
			c := eval.Conversation{Key: eval.Key{Script: fmt.Sprint(script), Target: "bot", Attempt: attempt + 1}}
			c.Scores = []eval.Score{eval.Verdict("x", attempt < passes(script), "")}
			c.Status = c.Verdict()
			s.Conversations = append(s.Conversations, c)
		}
	}
	if _, err := g.app.store.Import(s); err != nil {
		g.Fatal(err)
	}
}

func TestAPassRateCannotSinkBySmallSteps(t *testing.T) {
	g := newGated(t)
	previous := ""
	for step, want := range []string{"run0", "run1", "run2", "run0"} {
		id := fmt.Sprint("run", step)
		g.passing(id, previous, func(script int) int { return 9 - values.OneIf(script < 15*step) })
		previous = id
		baseline, err := g.app.findBaseline("main", nil, "main")
		if err != nil {
			t.Fatal(err)
		}
		if header, _ := baseline.Header(); header.ID != want {
			t.Errorf("after %s the baseline is %s, want %s", id, header.ID, want)
		}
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
