package app_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/store"
)

// archive stores sessions of recorded conversations, each an hour after the last.
type archive struct {
	*app.App
	t       *testing.T
	now     time.Time
	notices []string
}

func newArchive(t *testing.T) *archive {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	a := &archive{t: t, now: time.Now().Add(-24 * time.Hour)}
	a.App = app.New(t.Context(), app.Options{Dir: t.TempDir(), Notify: func(n app.Notice) { a.notices = append(a.notices, n.Text) }})
	t.Cleanup(a.Close)
	return a
}

func (a *archive) check(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// add plays scripts, and stores the result with the header's id, baseline and origins.
func (a *archive) add(header eval.Header, scripts ...string) *store.Session {
	a.t.Helper()
	path := filepath.Join(a.t.TempDir(), "suite.yaml")
	a.check(os.WriteFile(path, []byte("{name: shop, scripts: ["+strings.Join(scripts, ", ")+"]}"), 0o644))
	job, err := a.RunJob(a.t.Context(), []string{path}, &app.Choices{}, &app.Gate{})
	a.check(err)
	run, err := a.Start(job)
	a.check(err)
	<-run.Done()
	session, err := run.Session().LoadFolded()
	a.check(err)
	a.check(a.Store().Delete(run.Session()))
	a.now = a.now.Add(time.Hour)
	session.ID, session.Baseline, session.From, session.StartedAt = header.ID, header.Baseline, header.From, a.now
	stored, err := a.Store().Import(session)
	a.check(err)
	return stored
}

// priced is a script that passes at 40 euros.
func priced(id, euros string) string {
	return "{id: " + id + ", interactions: [{user_message: Price, reference_reply: 40 euros, agent_reply: " + euros + " euros}]}"
}

func TestFailuresAreNewSinceTheNamedThenTheRunsThenThePreviousSession(t *testing.T) {
	a := newArchive(t)
	a.add(eval.Header{ID: "green"}, priced("a", "40"), priced("b", "40"))
	a.add(eval.Header{ID: "half"}, priced("a", "90"), priced("b", "40"))
	a.add(eval.Header{ID: "partial", From: []string{"half"}}, priced("b", "90"))
	for _, c := range []struct {
		header       eval.Header
		named, since string
		fresh        int
	}{
		{eval.Header{ID: "plain"}, "", "half", 1},
		{eval.Header{ID: "gated", Baseline: "green"}, "", "green", 2},
		{eval.Header{ID: "named", Baseline: "green"}, "half", "half", 1},
		{eval.Header{ID: "orphan", Baseline: "gone"}, "", "", 0},
	} {
		triage, err := a.Triage(a.add(c.header, priced("a", "90"), priced("b", "90")), c.named, nil)
		a.check(err)
		if triage.NewSince != c.since || triage.Groups[0].New != c.fresh {
			t.Errorf("%s: %d new since %q", c.header.ID, triage.Groups[0].New, triage.NewSince)
		}
	}
	if !slices.ContainsFunc(a.notices, func(text string) bool { return strings.Contains(text, "baseline gone cannot be read") }) {
		t.Errorf("nothing says that a baseline is gone: %q", a.notices)
	}
}

func TestOneTargetIsComparedWithItsBaselineOrElseThePreviousSession(t *testing.T) {
	a := newArchive(t)
	if _, _, err := a.DefaultSides(a.add(eval.Header{ID: "first"}, priced("a", "40"))); err == nil {
		t.Error("the first session has something to compare with")
	}
	for _, c := range [][3]string{{"second", "", "first"}, {"third", "first", "first"}, {"fourth", "gone", "third"}} {
		before, after, err := a.DefaultSides(a.add(eval.Header{ID: c[0], Baseline: c[1]}, priced("a", "40")))
		a.check(err)
		comparison, err := app.Compare(before, after, nil)
		a.check(err)
		if got := comparison.Result.Before.Session; got != c[2] || comparison.Outcome() != nil {
			t.Errorf("%s is compared with %s: %v", c[0], got, comparison.Outcome())
		}
	}
}

func TestALastTurnIsQueuedWithTheScoresOfTheWholeConversation(t *testing.T) {
	a := newArchive(t)
	a.add(eval.Header{ID: "s"}, `{id: a, conversation_checks: [{type: tools_in_order, tools: [book]}], interactions: [
  {user_message: Hi, agent_reply: Hello, reference_reply: Hello}, {user_message: Book, agent_reply: Done, reference_reply: Done, tool_calls: [{name: other}]}]}`)
	items, err := a.SessionItems("s", report.Pick{})
	a.check(err)
	whole := func(score eval.Score) bool { return score.Name == "tools_in_order" }
	if len(items) != 2 || slices.ContainsFunc(items[0].Scores, whole) || !slices.ContainsFunc(items[1].Scores, whole) {
		t.Errorf("the items are %+v", items)
	}
}

func TestLabelsCarryOverWhileTheConversationIsTheSameAndTheNewestWins(t *testing.T) {
	a := newArchive(t)
	ref := func(session, script string) eval.TurnRef {
		return eval.TurnRef{Session: session, Key: eval.Key{Script: script, Target: "recorded", Attempt: 1}, Turn: 1}
	}
	a.add(eval.Header{ID: "s1"}, priced("same", "40"), priced("changed", "40"), priced("relabelled", "40"), priced("dropped", "40"))
	later := []string{priced("same", "40"), priced("changed", "90"), priced("relabelled", "40")}
	a.add(eval.Header{ID: "s2", From: []string{"s1"}}, later...)
	stored := a.add(eval.Header{ID: "s3", From: []string{"s2", "deleted"}}, later...)
	for _, script := range []string{"same", "changed", "relabelled", "dropped"} {
		a.check(a.Store().SetLabel(eval.Label{TurnRef: ref("s1", script), Score: 1, At: a.now}))
	}
	a.check(a.Store().SetLabel(eval.Label{TurnRef: ref("s3", "relabelled"), Score: 0.25}))

	labels, err := a.Labels(stored)
	a.check(err)
	same, own := labels[ref("s3", "same")], labels[ref("s3", "relabelled")]
	if len(labels) != 2 || same.Score != 1 || same.CarriedFrom != "s1" || own.Score != 0.25 || own.CarriedFrom != "" {
		t.Errorf("the labels are %+v", labels)
	}
}
