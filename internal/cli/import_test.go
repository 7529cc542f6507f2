package cli

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/corpus"
	"audition/internal/mock"
)

// agentLogs returns the path of the real logs, and each conversation's id and messages.
func agentLogs(t *testing.T) (path string, logs []gjson.Result) {
	path = corpus.Path(t, "agent-logs.jsonl")
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		logs = append(logs, gjson.Parse(line))
	}
	return path, logs
}

// meaning is a text, or the value of the JSON that it holds.
func meaning(text string) any { return gjson.ParseBytes(eval.JSONOrText(text)).Value() }

func TestRealLogsLoadWithEveryCallAndResult(t *testing.T) {
	path, logs := agentLogs(t)
	p := newProject(t)
	p.write("checks.yaml", "checks: [{type: tool_call, tool: book_reservation, min_times: 0, max_times: 100}]\n")
	session := p.start("run", "checks.yaml", path, "--json").exits(0).session()
	if len(logs) != 60 || len(session.Conversations) != len(logs) {
		t.Fatalf("%d conversations of %d", len(session.Conversations), len(logs))
	}
	for i, c := range session.Conversations {
		got, want := []any{c.Script}, []any{logs[i].Get("id").Str}
		for _, turn := range c.Turns {
			for _, call := range turn.ToolCalls {
				got = append(got, call.Name, meaning(call.ArgumentsText()), meaning(call.ResultText()))
			}
		}
		for _, m := range logs[i].Get("messages").Array() {
			for _, call := range m.Get("tool_calls.#.function").Array() {
				want = append(want, call.Get("name").Str, meaning(call.Get("arguments").Str))
			}
			if m.Get("role").Str == "tool" {
				want = append(want, meaning(m.Get("content").Str))
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", c.Script, got, want)
		}
	}
}

// repeater answers as the logged model did, if it is told what that model was. It changes an argument of the message at changed.
func repeater(t *testing.T, messages []gjson.Result, changed int) func(mock.Call) mock.Answer {
	return func(c mock.Call) mock.Answer {
		heard := c.Field("messages").Array()
		for i, m := range heard {
			got, want := strings.TrimSpace(m.Get("content").Str), strings.TrimSpace(messages[min(i, len(messages)-1)].Get("content").Str)
			if (changed < 0 || i < changed) && !reflect.DeepEqual(meaning(got), meaning(want)) {
				t.Errorf("message %d is %q, but the log has %q", i, got, want)
			}
		}
		if len(heard) >= len(messages) {
			return mock.Answer{Text: "The log ends here."}
		}
		next := messages[len(heard)]
		answer := mock.Answer{Text: next.Get("content").Str}
		for _, call := range next.Get("tool_calls").Array() {
			arguments := json.RawMessage(call.Get("function.arguments").Str)
			if len(heard) == changed {
				object := gjson.ParseBytes(arguments).Value().(map[string]any)
				object[gjson.GetBytes(arguments, "@keys.0").Str] = "changed"
				arguments, _ = json.Marshal(object)
			}
			answer.ToolCalls = append(answer.ToolCalls, eval.ToolCall{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: arguments})
		}
		return answer
	}
}

func TestRealLogsReplayAndFailWhereAnArgumentIsChanged(t *testing.T) {
	path, logs := agentLogs(t)
	for i, log := range logs {
		t.Run(log.Get("id").Str, func(t *testing.T) {
			t.Parallel()
			messages := log.Get("messages").Array()
			// Each call that has arguments, as its message's place and its turn.
			var calls [][2]int
			turn := 0
			for place, m := range messages {
				if m.Get("role").Str == "user" {
					turn++
				} else if len(gjson.Parse(m.Get("tool_calls.0.function.arguments").Str).Map()) > 0 {
					calls = append(calls, [2]int{place, turn})
				}
			}
			changed := [2]int{-1, 0}
			if len(calls) > 0 {
				changed = calls[i%len(calls)]
			}
			models := map[string]func(mock.Call) mock.Answer{"same": repeater(t, messages, -1), "changed": repeater(t, messages, changed[0])}
			server := mock.New(t, func(c mock.Call) mock.Answer { return models[c.Model](c) })
			p := newProject(t, "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=test-key")
			p.start("import", path, "--keep", "replies,calls,results,system", "--redact=false", "--id", log.Get("id").Str,
				"--model", "openai/same", "--model", "openai/changed", "-o", "replay.yaml").exits(0)
			session := p.start("run", "replay.yaml", "--json").exits(min(len(calls), 1)).session()
			for k, c := range session.Conversations {
				first := 1 + slices.IndexFunc(c.Turns, func(turn eval.Turn) bool { return turn.Status != eval.Passed })
				if want := k * changed[1]; first != want || (want == 0) != (c.Status == eval.Passed) || want > 0 && c.Turns[want-1].Status != eval.Failed {
					t.Errorf("%s is %s from turn %d, want turn %d", c.Target, c.Status, first, want)
				}
			}
		})
	}
}
