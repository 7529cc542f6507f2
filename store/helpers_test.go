package store

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"audition/engine/eval"
)

// TestMain keeps the trust key out of the user's folder, and runs the children of crash_test.go.
func TestMain(m *testing.M) {
	if role := os.Getenv(childRole); role != "" {
		os.Exit(runChild(role, os.Getenv(childDir)))
	}
	config, err := os.MkdirTemp("", "audition-config")
	if err != nil {
		panic(err)
	}
	for _, name := range configVariables() {
		os.Setenv(name, config)
	}
	code := m.Run()
	os.RemoveAll(config)
	os.Exit(code)
}

func configVariables() []string { return []string{"XDG_CONFIG_HOME", "HOME", "AppData"} }

func useConfigDir(t *testing.T, dir string) {
	for _, name := range configVariables() {
		t.Setenv(name, dir)
	}
}

// must unwraps a result: must(f())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t interface {
	Helper()
	Fatalf(string, ...any)
}, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func refused(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("error %q lacks %q", err, word)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

func suiteOf(scripts, turns int) eval.Suite {
	s := eval.Suite{Name: "clinic", Targets: []eval.TargetSpec{{Name: "v1", Recorded: true}}, Rules: []eval.Rules{{}}}
	for i := range scripts {
		script := eval.Script{ID: fmt.Sprint("script-", i), Description: "Books a visit", Source: eval.Source{
			Position: eval.Position{File: "/home/user/project/scripts.json", Line: i + 1}, Pointer: fmt.Sprint("/scripts/", i), Digest: strings.Repeat("ab", 32),
		}}
		for range turns {
			script.Interactions = append(script.Interactions, eval.Interaction{
				UserMessage: "Next Monday morning, please.", ReferenceReply: new("We have 10 AM next Monday with Dr Osei."),
			})
		}
		s.Scripts = append(s.Scripts, script)
	}
	return s
}

func keyOf(script int) eval.Key {
	return eval.Key{Script: fmt.Sprint("script-", script), Target: "v1", Attempt: 1}
}

// judged returns a finished conversation with about 2.5 KB of traces a turn. Every third script fails.
func judged(script, turns int) eval.Conversation {
	c := eval.Conversation{Key: keyOf(script), ID: "0b1f6c1e-5a52-4d0c-9d55-0c6a1d3e7f10", Played: true, Took: 12.5}
	for range turns {
		score := eval.Graded("judge:openai/small", float64(2+script%3)/5, 0.6, "It gives the day and the time.")
		score.Judge, score.Digest = "openai/small", "9c1185a5c5e9fc54612808977ee8f548"
		score.Usage = eval.Usage{Calls: 1, InputTokens: 310, OutputTokens: 24, Cost: new(0.00007)}
		score.Trace = &eval.Trace{Prompt: strings.Repeat("Grade it. ", 180), Answers: []string{`{"justification":"It gives the day and the time.","score":4}`}}
		c.Turns = append(c.Turns, eval.Turn{
			UserMessage: "Next Monday morning, please.", ReferenceReply: new("We have 10 AM next Monday with Dr Osei."),
			Answered: true, Status: score.Status, Scores: []eval.Score{score},
			Reply: eval.Reply{Text: "We have a slot at 10 AM next Monday.", Latency: 8.213, Exchanges: []eval.Exchange{{
				Method: "POST", URL: "http://127.0.0.1:8000/chat", Status: 200,
				RequestHeaders: map[string]string{"Content-Type": "application/json"}, RequestBody: strings.Repeat("q", 150),
				ResponseHeaders: map[string]string{"Content-Type": "application/json", "Content-Length": "250"}, ResponseBody: strings.Repeat("a", 250),
			}}},
		})
	}
	c.Status = c.Verdict()
	return c
}

func start(t testing.TB, s *Store, suite eval.Suite) *Writer {
	t.Helper()
	w := must(s.Create(eval.Header{}, suite))(t)
	t.Cleanup(func() { _ = w.Close(eval.Interrupted, "") })
	return w
}

func finished(t testing.TB, s *Store, scripts int) *Session {
	t.Helper()
	suite := suiteOf(scripts, 1)
	suite.Name = "clinic"
	w := start(t, s, suite)
	for i := range scripts {
		check(t, w.Record(judged(i, 1)))
	}
	check(t, w.Close(eval.Completed, ""))
	return w.Session()
}

func idOf(t testing.TB, x *Session) string { return must(x.Header())(t).ID }

func objectOf(t testing.TB, text string) (object eval.Object) {
	check(t, json.Unmarshal([]byte(text), &object))
	return object
}

func copyFile(t testing.TB, from, to string) {
	check(t, os.WriteFile(to, must(os.ReadFile(from))(t), 0o644))
}
