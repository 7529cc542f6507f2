package spans

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
)

func describe(turn Turn) string {
	parts := []string{turn.ConversationID + " " + turn.User}
	for _, step := range turn.Reply.Steps {
		if step.Type == eval.StepText {
			parts = append(parts, step.Text)
			continue
		}
		call := turn.Reply.ToolCalls[*step.Call]
		parts = append(parts, fmt.Sprintf("%s%s=%s%s", call.Name, call.Arguments, call.Result, call.Error))
	}
	usage := turn.Reply.Usage
	parts = append(parts, fmt.Sprint(usage.Calls, usage.InputTokens, usage.OutputTokens))
	if turn.Reply.Unseen != nil {
		parts = append(parts, "unseen")
	}
	return strings.Join(parts, " | ")
}

func TestRecordedTraces(t *testing.T) {
	data, err := os.ReadFile("testdata/otlp.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(bytes.Lines(data))
	for line, want := range map[int]string{
		0: `s1 Refund order 42 please | Let me check. | lookup_order{"order_id": "42"}={"order_id":"42","total":25} | issue_refund{"order_id": "42", "amount": 25}={"ok":true} | Refunded $25 for order 42. | 3 30 15`,
		2: `s1 Which order was that? | It was order 42. | 1 10 5`,
	} {
		all, err := DecodeJSON(lines[line])
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(lines[line], []byte(`"`+all[0].TraceID+`"`)) {
			t.Errorf("the id %s is not as it was written", all[0].TraceID)
		}
		all = append(all, all...)
		slices.Reverse(all)
		if turn, _ := TurnOf(all); describe(turn) != want {
			t.Errorf("got  %s\nwant %s", describe(turn), want)
		}
	}
}

func span(id, parent string, start, end int64, pairs ...string) Span {
	s := Span{ID: id, Parent: parent, Start: time.Unix(start, 0), End: time.Unix(end, 0), attributes: attributes{}}
	for pair := range slices.Chunk(pairs, 2) {
		s.attributes[pair[0]] = pair[1]
	}
	s.Error = s.attributes["error.type"]
	return s
}

func TestSpellings(t *testing.T) {
	const inference, operation = "openinference.span.kind", "gen_ai.operation.name"
	tool := func(id, parent string, start int64, more ...string) Span {
		return span(id, parent, start, start+2, append([]string{operation, "execute_tool", "gen_ai.tool.name", "refund"}, more...)...)
	}
	const arguments = "gen_ai.tool.call.arguments"
	for name, test := range map[string]struct {
		spans []Span
		want  string
	}{
		"OpenInference": {[]Span{
			span("a", "", 0, 9, inference, "AGENT", "session.id", "s", "input.value", "Refund", "output.value", "Done"),
			span("b", "a", 1, 2, inference, "LLM", "llm.token_count.prompt", "7", "llm.output_messages.0.message.tool_calls.0.tool_call.function.name", "refund",
				"llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments", `{"id":1}`),
			span("c", "a", 3, 4, inference, "TOOL", "tool.name", "refund", "input.value", "1", "output.value", "ok"),
		}, `s Refund | refund{"id":1}="ok" | Done | 1 7 0`},
		"older, with no span for the tool": {[]Span{
			span("a", "", 1, 2, "llm.request.type", "chat", "gen_ai.prompt.0.role", "user", "gen_ai.prompt.0.content", "Refund", "gen_ai.usage.prompt_tokens", "3",
				"gen_ai.completion.0.tool_calls.0.id", "1", "gen_ai.completion.0.tool_calls.0.name", "refund", "gen_ai.completion.0.tool_calls.0.arguments", "{}"),
			span("b", "", 3, 4, "llm.request.type", "chat", "gen_ai.prompt.10.role", "tool", "gen_ai.prompt.10.tool_call_id", "1", "gen_ai.prompt.10.content", "ok",
				"gen_ai.completion.0.content", "Done"),
		}, ` Refund | refund{}="ok" | Done | 2 3 0`},
		"events": {[]Span{span("a", "", 1, 2, operation, "chat", "events",
			`[{"event.name":"gen_ai.user.message","content":"Hi"},{"event.name":"gen_ai.choice","message":{"content":"Hello"}}]`)}, ` Hi | Hello | 1 0 0`},
		"a model recorded twice": {[]Span{
			span("a", "", 1, 4, operation, "chat", "gen_ai.completion.0.content", "Hello", "gen_ai.usage.input_tokens", "3"),
			span("b", "a", 2, 3, inference, "LLM", "llm.output_messages.0.message.content", "Hello", "llm.token_count.prompt", "3"),
		}, `  | Hello | 1 3 0`},
		"a tool's client and server": {[]Span{tool("a", "", 1, arguments, "{}"), tool("b", "a", 2, "gen_ai.tool.call.result", "ok")}, `  | refund{}="ok" | 0 0 0`},
		"a tool run twice under one id": {[]Span{
			tool("a", "", 1, arguments, "{}", "gen_ai.tool.call.id", "0", "error.type", "down"), tool("b", "", 5, arguments, "{}", "gen_ai.tool.call.id", "0"),
		}, `  | refund{}=down | refund{}= | 0 0 0`},
		"a model within a tool": {[]Span{tool("a", "", 1, arguments, "{}"), span("b", "a", 2, 3, operation, "chat", "gen_ai.completion.0.content", "aside")}, `  | refund{}= | 1 0 0`},
		"a call of a kind that is not read": {[]Span{span("a", "", 1, 2, operation, "chat", "gen_ai.output.messages",
			`[{"role":"assistant","parts":[{"type":"remote_tool_thing","name":"search"},{"type":"text","content":"Found"}]}]`)}, `  | Found | 1 0 0 | unseen`},
		"no arguments":          {[]Span{tool("a", "", 1)}, `  | refund= | 0 0 0`},
		"a call with no record": {[]Span{span("a", "", 1, 2, operation, "chat", "gen_ai.response.finish_reasons", `["tool_calls"]`)}, `  | 1 0 0 | unseen`},
	} {
		if turn, _ := TurnOf(test.spans); describe(turn) != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, describe(turn), test.want)
		}
	}
	if _, found := TurnOf([]Span{span("a", "a", 1, 2, "http.route", "/health")}); found {
		t.Error("a trace with no agent in it gave a turn")
	}
}
