package report_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
)

func pass(name string) eval.Score { return eval.Verdict(name, true, "fine") }

func fail(name, cause, reason string) eval.Score {
	score := eval.Verdict(name, false, reason)
	score.Cause = cause
	return score
}

func judged(judge string, value float64, reason string) eval.Score {
	score := eval.Graded(eval.JudgePrefix+judge, value, 0.6, reason)
	score.Judge = judge
	return score
}

func turn(reply string, scores ...eval.Score) eval.Turn {
	return eval.Turn{UserMessage: "When?", Reply: eval.Reply{Text: reply}, Answered: true, Scores: scores, Status: eval.StatusOf(scores)}
}

func talk(script, target string, attempt int, turns ...eval.Turn) eval.Conversation {
	c := eval.Conversation{Key: eval.Key{Script: script, Target: target, Attempt: attempt}, Turns: turns}
	c.Status = c.Verdict()
	return c
}

// attempts makes one-turn conversations from letters: P passed, F failed, E errored, - pending. Small letters are confirming.
func attempts(script, target, letters string) []eval.Conversation {
	var all []eval.Conversation
	for i, letter := range letters {
		c := eval.Conversation{Key: eval.Key{Script: script, Target: target, Attempt: i + 1}, Status: eval.Pending}
		switch letter {
		case 'P', 'p':
			c = talk(script, target, i+1, turn("At 10.", pass("contains")))
		case 'F', 'f':
			c = talk(script, target, i+1, turn("Soon.", fail("contains", "missing", `lacks "10"`)))
		case 'E', 'e':
			c = talk(script, target, i+1, eval.Turn{UserMessage: "When?", Scores: []eval.Score{eval.Unmeasured(eval.ScoreTarget, "HTTP 500")}})
		}
		c.Confirming = letter >= 'a'
		all = append(all, c)
	}
	return all
}

// sessionWith wraps conversations in a session whose suite has their scripts and targets.
func sessionWith(conversations ...eval.Conversation) *eval.Session {
	s := &eval.Session{Header: eval.Header{ID: "s1", Name: "clinic", Status: eval.Completed}, Conversations: conversations}
	s.Suite.Rules = []eval.Rules{{}}
	seen := make(map[string]bool)
	for _, c := range conversations {
		if !slices.ContainsFunc(s.Suite.Targets, func(t eval.TargetSpec) bool { return t.Name == c.Target }) {
			s.Suite.Targets = append(s.Suite.Targets, eval.TargetSpec{Name: c.Target})
		}
		if !seen[c.Script] {
			seen[c.Script] = true
			script := eval.Script{ID: c.Script, Interactions: make([]eval.Interaction, max(len(c.Turns), 1))}
			s.Suite.Scripts = append(s.Suite.Scripts, script)
		}
	}
	return s
}

// sessionOf reads "a:PPF b:FFF", all on one target.
func sessionOf(scripts string) *eval.Session {
	var all []eval.Conversation
	for _, entry := range strings.Fields(scripts) {
		script, letters, _ := strings.Cut(entry, ":")
		all = append(all, attempts(script, "bot", letters)...)
	}
	return sessionWith(all...)
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func textOf(t *testing.T, s *eval.Session) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return report.WriteText(w, s) })
}

func exportOf(t *testing.T, format string, s *eval.Session, o report.ExportOptions) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return report.Export(w, format, s, o) })
}

// wantIn ignores how wide the gaps between words are.
func wantIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	folded := strings.Join(strings.Fields(text), " ")
	for _, want := range wanted {
		if !strings.Contains(folded, want) {
			t.Errorf("missing %q in:\n%s", want, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			t.Errorf("found %q in:\n%s", bad, text)
		}
	}
}

const awkward = "::error::x\n::stop-commands::y ##vso[task.complete] ##[error] \x1b[2J\x00\r]]> <img src=x> @team ``` | [a](http://b) \uffff \xff"

// awkwardSession has awkward text in every place that a user or a model can fill.
func awkwardSession() *eval.Session {
	score := fail(awkward, awkward, awkward)
	score.Judge, score.Fields = awkward, []eval.Field{{Path: awkward, Status: "failed", Reason: awkward}}
	bad := turn(awkward, score)
	bad.UserMessage, bad.ReferenceReply, bad.Metadata = awkward, new(awkward+" too"), eval.Object{awkward: awkward}
	s := sessionWith(talk(awkward, awkward, 1, bad), talk(awkward, awkward, 2, bad), talk(awkward, awkward, 3, bad))
	s.Name, s.ID, s.Status, s.StopReason = awkward, awkward, eval.Interrupted, awkward
	return s
}
