package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
)

const goodVerdict = `{"justification": "Same.", "score": 5}`

// botFunc is a target that keeps no state beyond the history that it is given.
type botFunc func(context.Context, eval.Request) (eval.Reply, error)

func (f botFunc) Start(string) eval.Dialogue { return f }
func (f botFunc) Send(ctx context.Context, r eval.Request) (eval.Reply, error) {
	return f(ctx, r)
}

func echo(_ context.Context, r eval.Request) (eval.Reply, error) {
	return eval.Reply{Text: r.Turn.UserMessage}, nil
}

// echoScripts expects each message back: script s0 says "s0 t1", "s0 t2" and so on.
func echoScripts(scripts, turns int) []eval.Script {
	all := make([]eval.Script, scripts)
	for s := range all {
		all[s].ID = "s" + strconv.Itoa(s)
		for t := range turns {
			message := fmt.Sprintf("s%d t%d", s, t+1)
			all[s].Interactions = append(all[s].Interactions, eval.Interaction{UserMessage: message, ReferenceReply: &message})
		}
	}
	return all
}

func suiteOf(bot botFunc, scripts []eval.Script, rules eval.Rules) eval.Suite {
	return eval.Suite{
		Name: "test", Targets: []eval.TargetSpec{{Name: "bot", Custom: bot}}, Scripts: scripts, Rules: []eval.Rules{rules},
		Env: func(string) (string, bool) { return "", false },
	}
}

func equality() eval.Rules { return eval.Rules{Checks: []eval.CheckSpec{{Type: "equals"}}} }

func judgedBy(servers ...*mock.Server) (rules eval.Rules) {
	for i, server := range servers {
		model := server.Model("openai/judge" + strconv.Itoa(i))
		model.Retries, model.Price = new(0), &eval.Price{Input: 1000, Output: 0}
		rules.Judges = append(rules.Judges, model)
	}
	return rules
}

func custom(check eval.CheckFunc) eval.Rules {
	return eval.Rules{Checks: []eval.CheckSpec{{Type: "custom", Custom: check}}}
}

func quoted(text string) json.RawMessage { return json.RawMessage(strconv.Quote(text)) }

func newEngine(t testing.TB, suite eval.Suite, options Options) *Engine {
	t.Helper()
	e, err := New(suite, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func mustRun(t testing.TB, suite eval.Suite) eval.Session {
	t.Helper()
	session, err := Run(t.Context(), suite)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func want[T comparable](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func counts(s eval.Summary) string {
	return fmt.Sprintf("%d passed, %d failed, %d errored, %d pending", s.Passed, s.Failed, s.Errored, s.Pending)
}

func turnStatuses(c eval.Conversation) string {
	var statuses []eval.Status
	for _, turn := range c.Turns {
		statuses = append(statuses, turn.Status)
	}
	return fmt.Sprint(statuses)
}
