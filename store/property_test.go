package store

import (
	"cmp"
	"flag"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"audition/engine/eval"
)

// drawText has few outcomes, so that a turn often stays as it was while one that it repeats changes.
func drawText(t *rapid.T) string {
	history := strings.Repeat("So far we have said this. ", 20)
	return rapid.SampledFrom([]string{"", "short", history, history + "And more.", "First. " + history}).Draw(t, "text")
}

func drawScores(t *rapid.T) (scores []eval.Score) {
	for range rapid.IntRange(0, 2).Draw(t, "scores") {
		score := eval.Graded(rapid.SampledFrom([]string{"judge", "regex"}).Draw(t, "name"), rapid.Float64Range(0, 1).Draw(t, "value"), 0.5, "why")
		score.Usage = eval.Usage{Calls: 1, InputTokens: 7, Cost: rapid.Ptr(rapid.Float64Range(0, 1), true).Draw(t, "cost")}
		if rapid.Bool().Draw(t, "traced") {
			score.Trace = &eval.Trace{Prompt: drawText(t)}
		}
		scores = append(scores, score)
	}
	return scores
}

func drawConversation(t *rapid.T, key eval.Key) eval.Conversation {
	c := eval.Conversation{Key: key, Status: eval.Pending, Scores: drawScores(t)}
	for range rapid.IntRange(0, 3).Draw(t, "turns") {
		turn := eval.Turn{UserMessage: string(rapid.SliceOf(rapid.Byte()).Draw(t, "message")), Answered: true, Scores: drawScores(t)}
		turn.Latency = eval.Millis(rapid.Float64Range(0, 900).Draw(t, "latency"))
		turn.Exchanges = slices.Repeat([]eval.Exchange{{URL: "u", RequestBody: drawText(t), ResponseBody: drawText(t)}}, rapid.IntRange(0, 2).Draw(t, "tries"))
		c.Turns = append(c.Turns, turn)
	}
	if rapid.Bool().Draw(t, "finished") {
		c.Status = c.Verdict()
	}
	return c
}

// model is what a session should hold, and what a screen that follows it has seen.
type model struct {
	suite    eval.Suite
	planned  []eval.Key
	recorded map[eval.Key]eval.Conversation
	changed  map[eval.Key]eval.Outcome
	revision uint64
}

func newModel() *model {
	m := &model{suite: suiteOf(80, 1), recorded: map[eval.Key]eval.Conversation{}, changed: map[eval.Key]eval.Outcome{}}
	m.suite.Targets = append(m.suite.Targets, eval.TargetSpec{Name: "v2"})
	m.suite.Rules = []eval.Rules{{Attempts: 2}, {Targets: []string{"v2"}}}
	m.suite.Scripts[1].Rules = 1
	for key := range m.suite.Plan() {
		m.planned = append(m.planned, key)
	}
	return m
}

func (m *model) conversations() (all []eval.Conversation) {
	extras := maps.Clone(m.recorded)
	for _, key := range m.planned {
		c, started := m.recorded[key]
		if !started {
			c = eval.Conversation{Key: key, Status: eval.Pending}
		}
		all = append(all, c)
		delete(extras, key)
	}
	place := func(c eval.Conversation) int {
		return slices.IndexFunc(m.planned, func(k eval.Key) bool { return k.Script == c.Script })
	}
	return append(all, slices.SortedFunc(maps.Values(extras), func(a, b eval.Conversation) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Attempt, b.Attempt))
	})...)
}

func (m *model) follow(t *rapid.T, outer *testing.T, x *Session) {
	outcomes, revision, err := x.Outcomes(m.revision)
	check(outer, err)
	got := map[eval.Key]eval.Outcome{}
	for _, o := range outcomes {
		got[o.Key] = o
		same(t, must(x.Conversation(o.Key))(outer), m.recorded[o.Key])
	}
	same(t, got, m.changed)
	m.revision, m.changed = revision, map[eval.Key]eval.Outcome{}

	summary, want := must(x.Header())(outer).Summary, eval.Summarize(m.conversations())
	same(t, []int{summary.Total, summary.Passed, summary.Failed, summary.Errored, summary.Pending, summary.JudgeUsage.Calls},
		[]int{want.Total, want.Passed, want.Failed, want.Errored, want.Pending, want.JudgeUsage.Calls})
	same(t, math.Abs(summary.Scores.Sum-want.Scores.Sum) < 1e-9, true)
}

func TestASessionHoldsTheLastSnapshotOfEachConversation(outer *testing.T) {
	check(outer, flag.Set("rapid.seed", "7"))
	check(outer, flag.Set("rapid.checks", "25"))
	rapid.Check(outer, func(t *rapid.T) {
		m := newModel()
		w := start(outer, Open(outer.TempDir()), m.suite)
		x := sessionAt(w.Session().Path())
		record := func(t *rapid.T) {
			key := m.planned[rapid.SampledFrom([]int{0, 4, 5, 255, 256, len(m.planned) - 1}).Draw(t, "slot")]
			extra := rapid.IntRange(0, 2).Draw(t, "extra")
			key.Attempt += 2 * extra
			c := drawConversation(t, key)
			c.Confirming = extra == 1
			check(outer, w.Record(c))
			m.recorded[key], m.changed[key] = c, c.Outcome()
		}
		t.Repeat(map[string]func(*rapid.T){
			"record": record, "record more": record, "record again": record,
			"follow": func(t *rapid.T) {
				check(outer, w.Flush())
				m.follow(t, outer, x)
			},
			"resume": func(*rapid.T) {
				check(outer, w.Close(eval.Interrupted, ""))
				w = must(x.Resume())(outer)
			},
		})
		check(outer, w.Close(eval.Completed, ""))
		same(t, must(x.LoadFolded())(outer).Conversations, m.conversations())
		same(t, must(x.Header())(outer).Summary, eval.Summarize(m.conversations()))
	})
}
