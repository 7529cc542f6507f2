package play

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"audition/engine/eval"
	"audition/internal/mock"
)

const goodVerdict = `{"justification": "Same.", "score": 5}`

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
