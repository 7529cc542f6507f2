package suite

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
)

var anyReply = Options{Evaluators: []string{"toxicity"}, Judges: []string{"openai/judge"}}

// told spells recorded conversations, a line for each turn. A question mark follows a turn whose calls were not seen.
func told(scripts []eval.Script) string {
	var out strings.Builder
	for _, script := range scripts {
		fmt.Fprintf(&out, "# %s\n", script.ID)
		for _, m := range script.Messages {
			fmt.Fprintf(&out, "%s: %s\n", m.Role, m.Content)
		}
		for _, turn := range script.Interactions {
			out.WriteString(turn.UserMessage + " >")
			for _, step := range turn.Recorded.AllSteps() {
				if step.Type == eval.StepText {
					out.WriteString(" " + step.Text)
					continue
				}
				call := turn.Recorded.ToolCalls[*step.Call]
				fmt.Fprintf(&out, " %s%s=%s", call.Name, call.Arguments, call.Result)
				if call.Error != "" {
					out.WriteString("!" + call.Error)
				}
			}
			if turn.Recorded.Unseen[eval.ObserveToolCalls] != "" {
				out.WriteString(" ?")
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}

// oneLine makes a line of JSON Lines from JSON that is laid out to be read.
func oneLine(json string) string { return strings.NewReplacer("\n", "", "\t", "").Replace(json) + "\n" }

var refundLog = oneLine(`{"id": "c", "messages": [
	{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "Refund 42"},
	{"role": "assistant", "content": "Looking.", "tool_calls": [
		{"id": "1", "type": "function", "function": {"name": "find", "arguments": "{\"n\":42}"}},
		{"id": "2", "type": "function", "function": {"name": "stock", "arguments": ""}}]},
	{"role": "tool", "tool_call_id": "2", "content": ""}, {"role": "tool", "tool_call_id": "1", "content": "{\"total\":25}"},
	{"role": "assistant", "content": "Done."}, {"role": "user", "content": "Bye"}]}`)

const refundTold = "# c\nsystem: Be brief.\nRefund 42 > Looking. find{\"n\":42}={\"total\":25} stock{}=\"\" Done.\n"

func chat(head string, texts ...string) string {
	var messages []string
	for i, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"role": %q, "content": %q}`, []string{"user", "assistant"}[i%2], text))
	}
	return fmt.Sprintf(`{%s "tools": [{"name": "find"}], "messages": [%s]}`+"\n", head, strings.Join(messages, ", "))
}

func said(role, text string, second int) string {
	return fmt.Sprintf(`{"chat_id": "c", "ts": %d, "role": %q, "content": %q}`+"\n", second, role, text)
}

// generation and modelSpan are the nth call of a model, in a trace of its own.
func generation(n int, input, output string) string {
	return fmt.Sprintf(`{"id": "o", "traceId": "t%d", "sessionId": "c", "type": "GENERATION", "startTime": %[1]d, "input": [%s], "output": %s}`+"\n", n, input, output)
}

func modelSpan(n int, input, output string) string {
	return oneLine(fmt.Sprintf(`{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "%032d", "spanId": "%016[1]d", "startTimeUnixNano": "%[1]d", "attributes": [
		{"key": "gen_ai.operation.name", "value": {"stringValue": "chat"}}, {"key": "gen_ai.conversation.id", "value": {"stringValue": "c"}},
		{"key": "gen_ai.input.messages", "value": {"stringValue": %q}}, {"key": "gen_ai.output.messages", "value": {"stringValue": %q}}]}]}]}]}`, n, "["+input+"]", "["+output+"]"))
}

func TestColumnNamesALogsConversation(t *testing.T) {
	line := func(user, role, text string) string {
		return fmt.Sprintf(`{"user": {"name": %q}, "role": %q, "content": %q}`+"\n", user, role, text)
	}
	folder{"log.jsonl": line("x", "user", "a") + line("y", "user", "b") + line("x", "assistant", "A") + line("y", "assistant", "B")}.enter(t)
	_, warnings := mustLoad(t, anyReply, "log.jsonl")
	wantText(t, warnings, "log.jsonl:1: this message has no conversation_id", "--column conversation_id=KEY")
	named := anyReply
	named.Columns = []string{"conversation_id=user.name"}
	s, warnings := mustLoad(t, named, "log.jsonl")
	wantSame(t, "conversations", warnings+told(s.Scripts), "# x\na > A ?\n# y\nb > B ?\n")
	_, _, err := Import(t.Context(), []string{"log.jsonl"}, ImportOptions{File: "s.yaml", Columns: []string{"conversation_id=usr"}})
	wantText(t, fmt.Sprint(err), "--column conversation_id=usr fits no chat record")
}

func TestLogsOfEachShapeGiveTheirTurns(t *testing.T) {
	const (
		asking = `{"role": "user", "content": "Refund 42"}`
		calls  = `{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{\"n\":42}"}}]}`
		result = `{"role": "tool", "tool_call_id": "1", "content": "{\"total\":25}"}`
		done   = `{"role": "assistant", "content": "Done."}`
	)
	const found = "# c\nRefund 42 > find{\"n\":42}={\"total\":25} Done.\n"
	for name, c := range map[string]struct{ log, want, warning string }{
		"OpenAI": {refundLog, refundTold, "log.json:1: left out 1 user message with no reply"},
		"ends on a result, with the older function_call": {`{"id": "c", "messages": [{"role": "user", "content": "Hi"}, {"role": "user", "content": "A human!"},
			{"role": "assistant", "function_call": {"name": "transfer", "arguments": "{}"}}, {"role": "function", "name": "transfer", "content": "ok"}]}`,
			"# c\nHi\n\nA human! > transfer{}=\"ok\"\n", ""},
		"Responses' items": {`{"id": "c", "messages": [{"role": "user", "content": [{"type": "input_text", "text": "Refund 42"}]}, {"type": "reasoning"},
			{"type": "function_call", "call_id": "1", "name": "find", "arguments": "{\"n\":42}"}, {"type": "function_call_output", "call_id": "1", "output": "{\"total\":25}"},
			{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]}`, found, ""},
		"Anthropic": {`{"id": "c", "system": [{"type": "text", "text": "Be brief."}], "messages": [
			{"role": "user", "content": [{"type": "image", "source": {}}, {"type": "text", "text": "This"}]},
			{"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "tool_use", "id": "1", "name": "find", "input": {"n":1}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "is_error": true, "content": [{"type": "text", "text": "gone"}]}]},
			{"role": "assistant", "content": "Sorry."}]}`, "# c\nsystem: Be brief.\nThis > find{\"n\":1}=!gone Sorry.\n", "left out 1 image"},
		"ShareGPT": {`[{"id": "c", "conversations": [{"from": "human", "value": "Refund 42"}, {"from": "function_call", "value": "{\"name\": \"find\", \"arguments\": {\"n\":42}}"},
			{"from": "observation", "value": "{\"total\":25}"}, {"from": "gpt", "value": "Done."}]}]`, found, ""},
		"ShareGPT with tags": {`{"id": "c", "conversations": [{"from": "human", "value": "Refund 42"}, {"from": "gpt", "value": "<tool_call>\n{\"name\": \"find\", \"arguments\": {\"n\":42}}\n</tool_call>"},
			{"from": "tool", "value": "<tool_response>{\"total\":25}</tool_response>"}, {"from": "gpt", "value": "Done."}]}`, found, ""},
		"only text cannot show calls": {`{"id": "c", "conversations": [{"from": "gpt", "value": "Welcome"}, {"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}`,
			"# c\nassistant: Welcome\nHi > Hello ?\n", ""},
		"a result without its call": {`{"id": "c", "tools": [{"name": "find"}], "messages": [{"role": "user", "content": "Hi"}, {"role": "tool", "content": "x"}, {"role": "assistant", "content": "Hello"}]}`,
			"# c\nHi > Hello ?\n", "left out 1 tool result with no logged call"},
		"a call of an unknown shape": {`{"id": "c", "tools": [{"name": "find"}], "messages": [{"role": "user", "content": "Hi"},
			{"role": "assistant", "content": [{"type": "tool-invocation"}, {"type": "text", "text": "Hello"}]}]}`, "# c\nHi > Hello ?\n", "1 part of the type tool-invocation"},
		"requests with their responses": {oneLine(`{"session_id": "c", "created": 2, "request": {"messages": [{"role": "user", "content": "Refund 42"},
			{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{\"n\":42}"}}]}, {"role": "tool", "tool_call_id": "1", "content": "{\"total\":25}"}]},
			"response": {"choices": [{"message": {"role": "assistant", "content": "Done."}}]}}`) +
			oneLine(`{"session_id": "c", "created": 1, "request": {"messages": [{"role": "user", "content": "Refund 42"}]},
			"response": {"choices": [{"message": {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{\"n\":42}"}}]}}]}}`), found, ""},
		"a message a line": {`{"thread_id": 7, "ts": 1700000002000, "role": "assistant", "content": "Hello"}` + "\n" + `{"thread_id": 7, "ts": 1700000001, "role": "user", "content": "Hi"}`,
			"# 7\nHi > Hello ?\n", ""},
		"the same words at another time": {chat(`"chat_id": "c", "ts": 1,`, "yes", "ok") + chat(`"chat_id": "c", "ts": 2,`, "yes", "ok"), "# c\nyes > ok\nyes > ok\n", ""},
		"the same record twice":          {chat(`"chat_id": "c", "ts": 1,`, "yes", "ok") + chat(`"chat_id": "c", "ts": 1,`, "yes", "ok"), "# c\nyes > ok\n", "1 record"},
		"history repeated, and a retry": {chat(`"chat_id": "c",`, "a", "A") + chat(`"chat_id": "c",`, "a", "A", "b", "B") + chat(`"chat_id": "c",`, "a", "A", "b", "rude"),
			"# c\na > A\nb > B\nb > rude\n", ""},
		"the history goes on from a retry and an edit": {chat(`"chat_id": "c",`, "a", "A", "b", "rude") + chat(`"chat_id": "c",`, "a", "A", "b", "B") +
			chat(`"chat_id": "c",`, "a", "A", "b", "B", "typo", "?") + chat(`"chat_id": "c",`, "a", "A", "b", "B", "c", "C"), "# c\na > A\nb > rude\nb > B\ntypo > ?\nc > C\n", ""},
		"the history lacks the passages": {chat(`"chat_id": "c",`, "1: a", "A") + chat(`"chat_id": "c",`, "a", "A", "2: b", "B"), "# c\n1: a > A\n2: b > B\n", ""},
		"the same words with no time":    {chat(`"chat_id": "c",`, "yes", "ok") + chat(`"chat_id": "c",`, "yes", "ok"), "# c\nyes > ok\nyes > ok\n", ""},
		"turn numbers":                   {chat(`"chat_id": "c", "turn": 10,`, "b", "B") + chat(`"chat_id": "c", "turn": 9,`, "a", "A"), "# c\na > A\nb > B\n", ""},
		"a time is missing":              {chat(`"chat_id": "c", "ts": 2,`, "b", "B") + chat(`"chat_id": "c",`, "a", "A"), "# c\nb > B\na > A\n", "log.json:2: this record has no time"},
		"times in the messages, or MongoDB's": {chat(`"chat_id": "c", "ts": {"$date": "2026-01-02T00:00:00Z"},`, "b", "B") +
			`{"chat_id": "c", "messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "A", "ts": "2026-01-01"}]}`, "# c\na > A\nb > B\n", ""},
		"the newest message first, and some twice": {said("assistant", "B", 2) + said("user", "b", 2) + said("assistant", "A", 1) + said("user", "a", 1) + said("user", "a", 1),
			"# c\na > A ?\nb > B ?\n", "1 record"},
		"a reply as text beside the messages": {`{"id": "c", "messages": [{"role": "user", "content": "a"}], "response": "A"}`, "# c\na > A ?\n", ""},
		"preferences for fine-tuning":         {`{"id": "c", "input": {"messages": [{"role": "user", "content": "a"}]}, "preferred_output": [{"role": "assistant", "content": "A"}]}`, "# c\na > A ?\n", ""},
		"a request to Responses": {`{"id": "c", "request": {"instructions": "Be brief.", "input": "a"}, "response": {"output": [{"role": "assistant", "content": "A"}]}}`,
			"# c\nsystem: Be brief.\na > A ?\n", ""},
		"a sentence cut by a citation": {`{"id": "c", "messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": [
			{"type": "text", "text": "It is "}, {"type": "text", "text": "green", "citations": [{}]}, {"type": "text", "text": "."}]}]}`, "# c\na > It is green. ?\n", ""},
		"a call in both content and tool_calls": {`{"id": "c", "messages": [{"type": "human", "content": "Refund 42"},
			{"type": "ai", "content": [{"type": "tool_use", "id": "1", "name": "find", "input": {}}], "tool_calls": [{"id": "1", "name": "find", "args": {"n":42}}]},
			{"type": "tool", "tool_call_id": "1", "content": {"total":25}}, {"type": "ai", "content": "Done."}]}`, found, ""},
		"ShareGPT's results for several calls": {`{"id": "c", "images": ["a.png"], "conversations": [
			{"from": "human", "value": "a"}, {"from": "function_call", "value": [{"name": "f"}, {"name": "g"}]}, {"from": "observation", "value": "[1, 2]"},
			{"from": "human", "value": "b"}, {"from": "function_call", "value": [{"name": "f"}, {"name": "g"}]},
			{"from": "tool", "value": "<tool_response>{\"name\": \"g\", \"content\": 2}</tool_response><tool_response>{\"name\": \"f\", \"content\": 1}</tool_response>"}]}`,
			"# c\na > f{}=1 g{}=2\nb > f{}=1 g{}=2\n", "left out 1 image"},
		"a result of an unknown shape is no turn": {`{"id": "c", "messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": [{"toolUse": {}}]},
			{"role": "user", "content": [{"toolResult": {}}]}, {"role": "assistant", "content": "A"}]}`, "# c\na > A ?\n", "toolResult"},
		"a Langfuse session":                          {`{"id": "c", "projectId": "p", "traces": [{"id": "t", "timestamp": "2026-01-01T10:00:00Z", "input": "a", "output": "A"}]}`, "# c\na > A ?\n", ""},
		"a Langfuse trace for each call of the model": {generation(1, asking, calls) + generation(2, asking+","+calls+","+result, done), found, ""},
		"an OTLP trace for each call of the model":    {modelSpan(2, asking+","+calls+","+result, done) + modelSpan(1, asking, calls), found, ""},
		"an empty result in a trace":                  {modelSpan(1, asking+","+calls+`,{"role": "tool", "tool_call_id": "1", "content": ""}`, done), "# c\nRefund 42 > find{\"n\":42}=\"\" Done.\n", ""},
		"the longer history first": {chat(`"chat_id": "c",`, "a", "A", "b", "B", "c", "C") + chat(`"chat_id": "c",`, "a", "A", "b", "B") + chat(`"chat_id": "c",`, "a", "A"),
			"# c\na > A\nb > B\nc > C\n", ""},
		"an id used again": {chat(`"id": 1,`, "a", "A") + chat(`"id": 1,`, "b", "B"), "# 1\na > A\n# 1#2\nb > B\n", ""},
		"a Langfuse download": {`{"trace": {"id": "t", "timestamp": "2026-01-01T10:00:00Z", "sessionId": "c", "input": "\"{\\\"question\\\":\\\"Refund 42\\\"}\"", "output": "Done.",
			"observations": [{"id": "g", "type": "GENERATION", "startTime": "2026-01-01T10:00:01Z", "input": null, "output": null}]}, "observations": [
			{"id": "r", "traceId": "t", "type": "TOOL", "name": "find", "startTime": "2026-01-01T10:00:02Z", "input": "{\"n\": 42}", "output": "{\"total\":25}"},
			{"id": "i", "traceId": "t", "type": "GENERATION", "parentObservationId": "r", "startTime": "2026-01-01T10:00:03Z", "output": "within the tool"},
			{"id": "g", "traceId": "t", "type": "GENERATION", "startTime": "2026-01-01T10:00:01Z", "input": [{"role": "user", "content": "Refund 42"}],
				"output": {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{\"n\":42}"}}]}}]}`, found, ""},
		"Langfuse's observations in storage": {oneLine(`{"id": "b", "trace_id": "t", "session_id": "c", "type": "GENERATION", "start_time": "2026-01-01 10:00:02.000000",
			"input": [{"role": "user", "content": "Refund 42"}, {"role": "tool", "tool_call_id": "1", "content": {"total":25}}], "output": "Done."}`) +
			oneLine(`{"id": "a", "trace_id": "t", "type": "GENERATION", "start_time": "2026-01-01 10:00:01.000000", "input": [{"role": "user", "content": "Refund 42"}],
			"output": [{"type": "tool_use", "id": "1", "name": "find", "input": {"n":42}}]}`), found, ""},
		"a graph's state in Langfuse": {`{"id": "t", "timestamp": "2026-01-01T10:00:00Z", "sessionId": "c", "input": {"messages": [{"type": "human", "content": "Refund 42"}]},
			"output": {"messages": [{"type": "human", "content": "Refund 42"}, {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "find", "args": {"n":42}}]},
			{"type": "tool", "tool_call_id": "1", "content": "{\"total\":25}"}, {"type": "ai", "content": "Done."}]}}`, found, ""},
		"Langfuse's traces alone cannot show calls": {`{"data": [
			{"id": "u", "timestamp": "2026-01-01T11:00:00+00:00", "sessionId": "c", "input": "b", "output": "B", "observations": ["g"]},
			{"id": "t", "timestamp": "2026-01-01T12:00:00+02:00", "sessionId": "c", "input": {"args": ["a"], "kwargs": {}}, "output": {"answer": "A"}}]}`, "# c\na > A ?\nb > B ?\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			folder{"log.json": c.log}.enter(t)
			s, warnings := mustLoad(t, anyReply, "log.json")
			wantSame(t, "conversations", told(s.Scripts), c.want)
			if wantText(t, warnings, c.warning); c.warning == "" && warnings != "" {
				t.Errorf("warned: %s", warnings)
			}
		})
	}
}

func TestALogGivesARowForEachTurn(t *testing.T) {
	folder{"log.jsonl": chat("", "a", "A", "b", "B")}.enter(t)
	found, _, err := LoadRows("log.jsonl", Options{})
	wantSame(t, fmt.Sprint("rows, with the error ", err), found, []eval.Row{
		{Input: "a", Output: "A"}, {Input: "b", Output: "B", History: []eval.Message{{Role: "user", Content: "a"}, {Role: "assistant", Content: "A"}}},
	})
}

func TestALogAsItMayBeSaved(t *testing.T) {
	log := chat(`"chat_id": "c", "ts": "2026/01/02 09:00",`, "b", "B") + chat(`"chat_id": "c", "ts": "2026-01-01 10:00:00,5",`, "a", "A")
	for _, end := range []string{"\r\n", "\r", "\r\r\n", "\n\n"} {
		folder{"log.jsonl": "\ufeff" + strings.ReplaceAll(log, "\n", end)}.enter(t)
		s, warnings := mustLoad(t, anyReply, "log.jsonl")
		wantSame(t, fmt.Sprintf("%q", end), warnings+told(s.Scripts), "# c\na > A\nb > B\n")
	}
}

func TestTurnsAreJoinedAcrossFilesInOrderOfTime(t *testing.T) {
	at := func(id string, minute int) string {
		return fmt.Sprintf(`"conversation_id": %q, "timestamp": "2026-01-01T10:%02d:00Z",`, id, minute)
	}
	folder{
		"logs/1.jsonl": chat(at("z", 9), "third", "3") + chat(at("a", 1), "only", "1"),
		"logs/2.jsonl": chat(at("m", 0), "other", "1") + chat(at("z", 5), "second", "2") + chat(at("z", 2), "first", "1"),
		"suite.yaml":   "scripts: [logs/1.jsonl, logs/2.jsonl]\n",
	}.enter(t)
	for _, input := range []string{"logs", "suite.yaml"} {
		s, _ := mustLoad(t, anyReply, input)
		wantSame(t, input, told(s.Scripts), "# z\nfirst > 1\nsecond > 2\nthird > 3\n# a\nonly > 1\n# m\nother > 1\n")
	}
}

func TestCollectorsFileGivesItsTwoConversations(t *testing.T) {
	path, _ := filepath.Abs("../internal/spans/testdata/otlp.jsonl")
	s, _ := mustLoad(t, anyReply, path)
	wantSame(t, "ids", idsIn(s), []string{"s1", "s2"})
	wantText(t, told(s.Scripts), "# s1\nRefund order 42 please > Let me check. lookup_order", "order 42.\nWhich order was that? > It was order 42.\n# s2\nHi > Hello, how can I help?\nRefund order 7 > lookup_order")

	imported, _, err := Import(t.Context(), []string{path}, ImportOptions{File: "s.yaml", IDs: []string{"s2"}})
	if err != nil || imported.Scripts != 1 || imported.Turns != 2 || imported.ToolCalls != 2 {
		t.Errorf("s2 alone gave %+v, %v", imported, err)
	}
}

func TestSpansWithoutAModelsOutputCannotShowCalls(t *testing.T) {
	folder{"log.json": `{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "0af7651916cd43dd8448eb211c80319c", "spanId": "b7ad6b7169203331", "attributes": [
		{"key": "openinference.span.kind", "value": {"stringValue": "AGENT"}}, {"key": "session.id", "value": {"stringValue": "c"}},
		{"key": "input.value", "value": {"stringValue": "Hi"}}, {"key": "output.value", "value": {"stringValue": "Hello"}}]}]}]}]}`}.enter(t)
	s, _ := mustLoad(t, anyReply, "log.json")
	wantSame(t, "conversations", told(s.Scripts), "# c\nHi > Hello ?\n")
}

func TestDamagedLinesAreNamedOrSkipped(t *testing.T) {
	folder{
		"log.jsonl": "s\": []}\r\n" + refundLog + "\n" + `{"messages": [{"role": "narrator", "content": "x"}]}` + "\n" + `{"level": "info"}` + "\n" +
			chat(`"chat_id": "c", "ts": "01/02/2026",`, "a", "A") + `{"messages": [{"role": "us`,
		"list.json":  "[\n" + chat("", "a", "A") + ",\n" + `{"messages":` + "\n" + `[{"role": "user"}]}` + "\n]",
		"late.jsonl": `{"level": "started"}` + "\n" + refundLog,
		"cut.json":   "[\n" + chat("", "a", "A") + ",\n" + `{"messages": [`,
	}.enter(t)
	wantText(t, mustRefuse(t, anyReply, "log.jsonl"), "log.jsonl:1: is not valid JSON", "--skip-bad", `log.jsonl:4: message 1 has the role "narrator"`,
		"log.jsonl:5: is not a logged conversation", `log.jsonl:6: the time "01/02/2026"`, "log.jsonl:7: is not valid JSON")
	wantText(t, mustRefuse(t, anyReply, "list.json"), "list.json:4: message 1 has no content")

	skipping := anyReply
	skipping.SkipBad = true
	s, warnings := mustLoad(t, skipping, "log.jsonl")
	wantSame(t, "conversations", told(s.Scripts), refundTold)
	wantText(t, warnings, "log.jsonl:1: skipped 5 damaged lines")
	s, _ = mustLoad(t, skipping, "late.jsonl")
	wantSame(t, "after a line of another kind", told(s.Scripts), refundTold)
	wantText(t, mustRefuse(t, skipping, "cut.json"), "cut.json:3: is not valid JSON from here on")
}

func TestRowsAndScriptsWithALogsKeysKeepTheirMeaning(t *testing.T) {
	folder{
		"rows.jsonl":  `{"id": "r", "input": "a", "output": "A", "session_id": "s", "timestamp": "2026-01-01", "messages": [{"role": "user", "content": "x"}]}`,
		"graded.json": `[{"id": "g", "input": "a", "output": "A", "expected": "A", "sessionId": "s", "timestamp": "2026-01-01"}]`,
		"script.json": `{"id": "s", "messages": [{"role": "user", "content": "x"}], "interactions": [{"user_message": "a", "agent_reply": "A"}]}`,
		"typo.json":   `{"messages": [{"role": "user", "content": "x"}], "interacions": []}`,
		"log.jsonl":   refundLog,
	}.enter(t)
	s, _ := mustLoad(t, anyReply, "rows.jsonl", "graded.json", "script.json")
	wantSame(t, "scripts", told(s.Scripts), "# r\na > A\n# g\na > A\n# s\nuser: x\na > A\n")
	wantText(t, mustRefuse(t, anyReply, "typo.json"), `did you mean "interactions"`)
	if document, err := LoadJSON("log.jsonl"); err != nil || !strings.Contains(string(document), "Refund 42") {
		t.Errorf("as a document: %s, %v", document, err)
	}
	wantText(t, mustRefuse(t, Options{}, "log.jsonl"), "--evaluator", "audition import")
}
