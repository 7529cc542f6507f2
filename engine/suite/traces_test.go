package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/corpus"
)

// span writes a span of OTLP that starts at a second. A key that starts with @ is a field of the span, as JSON.
func span(id, parent, name string, second int, pairs ...string) string {
	var attributes, fields []string
	for pair := range slices.Chunk(pairs, 2) {
		if key, isField := strings.CutPrefix(pair[0], "@"); isField {
			fields = append(fields, fmt.Sprintf(`%q: %s,`, key, pair[1]))
		} else {
			value, _ := json.Marshal(pair[1])
			attributes = append(attributes, fmt.Sprintf(`{"key": %q, "value": {"stringValue": %s}}`, pair[0], value))
		}
	}
	if parent != "" {
		parent = fmt.Sprintf("%016s", parent)
	}
	return fmt.Sprintf(`{%s "traceId": "%032d", "spanId": "%016s", "parentSpanId": %q, "name": %q, "startTimeUnixNano": "%d", "attributes": [%s]}`,
		strings.Join(fields, ""), 1, id, parent, name, second*1e9, strings.Join(append(attributes, `{"key": "session.id", "value": {"stringValue": "c"}}`), ","))
}

func otlp(spans ...string) string {
	return `{"resourceSpans": [{"scopeSpans": [{"spans": [` + strings.Join(spans, ",") + "]}]}]}\n"
}

// observed writes an observation of Langfuse.
func observed(id, parent, kind, name string, second int, input, output string) string {
	return fmt.Sprintf(`{"id": %q, "parentObservationId": %q, "traceId": "t", "sessionId": "c", "type": %q, "name": %q, "startTime": %d, "input": %s, "output": %s}`+"\n",
		id, parent, kind, name, second, input, output)
}

func spanEvent(name string, pairs ...string) string {
	var attributes []string
	for pair := range slices.Chunk(pairs, 2) {
		attributes = append(attributes, fmt.Sprintf(`{"key": %q, "value": {"stringValue": %q}}`, pair[0], pair[1]))
	}
	return fmt.Sprintf(`{"name": %q, "attributes": [%s]}`, name, strings.Join(attributes, ","))
}

func TestTracesGiveWhatAPersonReadsInThem(t *testing.T) {
	const (
		inference, operation = "openinference.span.kind", "gen_ai.operation.name"
		in, out              = "llm.input_messages.0.message.", "llm.output_messages.0.message."

		asking   = `{"role": "user", "content": "Refund 42"}`
		calls    = `{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "refund", "arguments": "{\"n\":42}"}}]}`
		result   = `{"role": "tool", "tool_call_id": "1", "content": "ok"}`
		done     = `{"role": "assistant", "content": "Done."}`
		thanks   = `{"role": "user", "content": "Thanks"}`
		welcome  = `{"role": "assistant", "content": "Welcome."}`
		refunded = "# c\nRefund 42 > refund{\"n\":42}=\"ok\" Done.\n"
	)
	list := func(items ...string) string { return "[" + strings.Join(items, ",") + "]" }
	first := observed("g1", "", "GENERATION", "chat", 1, list(asking), calls)
	second := observed("g2", "", "GENERATION", "chat", 5, list(asking, calls, result), done)
	tool := func(name string) string { return observed("r", "", "TOOL", name, 3, `{"n":42}`, `"ok"`) }
	chatSpan := func(id, parent string, second int, input, output string) string {
		return span(id, parent, "chat", second, operation, "chat", "gen_ai.input.messages", input, "gen_ai.output.messages", output)
	}
	serialised := func(class, fields string) string {
		return fmt.Sprintf(`{"lc": 1, "type": "constructor", "id": ["langchain", %q], "kwargs": {%s}}`, class, fields)
	}
	response := func(id, previous, input, output string) string {
		return fmt.Sprintf(`{"request": {"instructions": "Be brief.", "previous_response_id": %q, "input": %s}, "response": {"id": %q, "output": %s}}`+"\n", previous, input, id, output)
	}
	const batchRequest = `{"custom_id": "c", "method": "POST", "url": "/v1/chat/completions", "body": {"messages": [` + asking + "]}}\n"
	const batchAnswer = `{"id": "b", "custom_id": "c", "error": null, "response": {"status_code": 200, "body": {"choices": [{"message": ` + done + "}]}}}\n"

	for name, c := range map[string]struct{ log, want, warning string }{
		"attributes past the limit": {otlp(span("a", "", "chat", 1, "@droppedAttributesCount", "9", in+"role", "user", in+"content", "An earlier question", out+"content", "Done.")),
			"# c\n[not recorded] > Done. ?\n", "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"},
		"attributes past the limit, under an agent that has the texts": {otlp(span("a", "", "bot", 1, inference, "AGENT", "input.value", "Refund 42", "output.value", "Done."),
			span("b", "a", "chat", 2, "@droppedAttributesCount", "9", inference, "LLM", in+"role", "user", in+"content", "An earlier question")), "# c\nRefund 42 > Done. ?\n", ""},
		"hidden outputs": {otlp(span("a", "", "chat", 1, inference, "LLM", in+"role", "user", in+"content", "Refund 42", "output.value", "__REDACTED__")),
			"# c\nRefund 42 > ?\n", "OPENINFERENCE_HIDE_OUTPUTS"},
		"a value that was cut":   {otlp(chatSpan("a", "", 1, list(asking), `[{"role": "assistant", "tool_ca`)), "# c\nRefund 42 > ?\n", "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"},
		"an answer that was cut": {otlp(chatSpan("a", "", 1, list(asking), `[{"role": "assistant", "content": "Do", "finish_reason": "length"}]`)), "# c\nRefund 42 > Do\n", "token limit"},
		"a hand-off": {otlp(span("a", "", "Triage", 1, inference, "AGENT"),
			span("b", "a", "response", 2, inference, "LLM", in+"role", "user", in+"content", "Refund 42", out+"tool_calls.0.tool_call.function.name", "ask_refunds"),
			span("c", "a", "handoff to Refunds", 3, inference, "TOOL"), span("d", "", "Refunds", 4, inference, "AGENT"),
			span("e", "d", "response", 5, inference, "LLM", in+"role", "user", in+"content", "Refund 42", out+"content", "Done.")), "# c\nRefund 42 > ask_refunds= Done.\n", ""},
		"LangChain's serialised messages": {observed("s", "", "SPAN", "graph", 1, `{"messages": `+list(serialised("HumanMessage", `"content": "Refund 42"`))+`}`,
			`{"messages": `+list(serialised("HumanMessage", `"content": "Refund 42"`), serialised("AIMessage", `"content": "", "tool_calls": [{"id": "1", "name": "refund", "args": {"n":42}}]`),
				serialised("ToolMessage", `"content": "ok", "tool_call_id": "1"`), serialised("AIMessage", `"content": "Done."`))+`}`), refunded, ""},
		"Gemini's request and response": {observed("g", "", "GENERATION", "gemini", 1, `{"model": "m", "contents": "Refund 42"}`,
			`{"candidates": [{"content": {"role": "model", "parts": [{"text": "Done."}]}}]}`), "# c\nRefund 42 > Done.\n", ""},
		"Strands' events": {otlp(span("a", "", "chat", 1, operation, "chat", "@events", list(spanEvent("gen_ai.user.message", "content", `[{"text": "Refund 42"}]`),
			spanEvent("gen_ai.choice", "message", `[{"text": "Done."}]`))), span("b", "", "execute_tool refund", 0, operation, "execute_tool",
			"@events", list(spanEvent("gen_ai.tool.message", "content", `{"n":42}`), spanEvent("gen_ai.choice", "message", `[{"text": "ok"}]`)))), refunded, ""},
		"a wrapped result": {first + observed("r", "", "TOOL", "refund", 3, `"{'n': 42}"`, `{"type": "tool", "data": {"content": "no such order", "tool_call_id": "1", "status": "error"}}`) +
			observed("g2", "", "GENERATION", "chat", 5, "null", done), "# c\nRefund 42 > refund{\"n\":42}=!no such order Done.\n", ""},
		"an unknown envelope": {observed("g", "", "GENERATION", "chat", 1, list(asking), `{"result": {"segments": [{"says": "Done."}]}}`), "# c\nRefund 42 > ?\n", "a form that Audition does not know"},
		"a state that repeats the question": {observed("s", "", "SPAN", "bot", 1, `{"question": "Refund 42"}`, `{"question": "Refund 42", "final": "Done."}`),
			"# c\nRefund 42 > ?\n", "a form that Audition does not know"},
		"a state around the model's answer": {observed("s", "", "SPAN", "bot", 1, `{"question": "Refund 42"}`, `{"question": "Refund 42", "final": "Done."}`) +
			observed("g", "s", "GENERATION", "chat", 2, `[{"role": "user", "content": "Context: none. Question: Refund 42"}]`, done), "# c\nRefund 42 > Done.\n", ""},
		"a reply that is JSON": {observed("g", "", "GENERATION", "chat", 1, list(asking), `{"intent":"refund","order":42}`), "# c\nRefund 42 > {\"intent\":\"refund\",\"order\":42}\n", ""},
		"a guardrail's rewrite": {observed("s", "", "SPAN", "bot", 1, `"Refund 42"`, `"I cannot say."`) + observed("g", "s", "GENERATION", "chat", 2, list(asking), done),
			"# c\nRefund 42 > I cannot say.\n", ""},
		"a router before the answer": {observed("s", "", "SPAN", "bot", 1, `"Refund 42"`, `"Done."`) +
			observed("h", "s", "GENERATION", "route", 2, `[{"role": "user", "content": "Classify: Refund 42"}]`, `"refunds"`) + observed("g", "s", "GENERATION", "chat", 3, list(asking), done),
			"# c\nRefund 42 > Done.\n", "1 answer of a model that did not speak with the user"},
		"a label with the operation":  {observed("s", "", "SPAN", "bot", 1, `"Refund 42"`, `"Done."`) + tool("execute_tool refund"), refunded, ""},
		"a label in words":            {first + tool("running tool: refund") + second, refunded, ""},
		"a label of another kind":     {first + tool("Shop step (refund)") + second, refunded, ""},
		"a label that names no tool":  {observed("s", "", "SPAN", "bot", 1, `"Refund 42"`, `"Done."`) + tool("Ask the shop"), "# c\nRefund 42 > Ask the shop{\"n\":42}=\"ok\" Done. ?\n", ""},
		"a generation logged twice":   {first + strings.Replace(first, "g1", "g0", 1) + tool("refund") + second + strings.Replace(second, "g2", "g3", 1), refunded, ""},
		"a call that was made again":  {first + observed("g2", "", "GENERATION", "chat", 5, list(asking, calls, result), calls), "# c\nRefund 42 > refund{\"n\":42}=\"ok\" refund{\"n\":42}=\n", ""},
		"a generation that is absent": {observed("g1", "", "GENERATION", "chat", 1, list(asking), "null") + tool("refund") + second, refunded, ""},
		"calls as JSON in the content": {observed("g1", "", "GENERATION", "chat", 1, list(asking),
			`{"role": "assistant", "finish_reason": "tool_calls", "content": "[{\"toolCallId\":\"1\",\"toolName\":\"refund\",\"input\":{\"n\":42}}]"}`) + second, refunded, ""},
		"calls as the content of a tool's message": {observed("g1", "", "GENERATION", "chat", 1, list(asking),
			`[{"role": "tool", "content": [{"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{\"n\":42}"}}]}]`) + second, refunded, ""},
		"a prompt as one text": {observed("g", "", "GENERATION", "chat", 1, `"system: Be brief.\nuser: Refund 42"`, `"Done."`), "# c\nsystem: Be brief.\nRefund 42 > Done.\n", ""},
		"an answer as Python prints it": {observed("g", "", "GENERATION", "chat", 1, `"Refund 42"`, `"Response(role='assistant', content='Done.', timer=<lib.Timer object at 0x7f>)"`),
			"# c\nRefund 42 > Done.\n", ""},
		"two runs in a trace": {otlp(span("f", "", "demo", 0, inference, "CHAIN"), span("a", "f", "invoke_agent", 1, operation, "invoke_agent"), chatSpan("b", "a", 2, list(asking), list(done)),
			span("c", "f", "invoke_agent", 3, operation, "invoke_agent"), chatSpan("d", "c", 4, list(thanks), list(welcome))), "# c\nRefund 42 > Done.\nThanks > Welcome.\n", ""},
		"two runs with no model's span": {otlp(span("a", "", "bot", 1, inference, "AGENT", "input.value", "Refund 42", "output.value", "Done."),
			span("b", "", "bot", 3, inference, "AGENT", "input.value", "Thanks", "output.value", "Welcome."), span("c", "a", "refund", 2, inference, "TOOL", "input.value", `{"n":42}`, "output.value", "ok")),
			refunded + "Thanks > Welcome. ?\n", ""},
		"two turns under one function": {observed("s", "", "SPAN", "demo", 1, `{"args": [], "kwargs": {}}`, `"Welcome."`) + observed("g", "s", "GENERATION", "chat", 2, list(asking), done) +
			observed("h", "s", "GENERATION", "chat", 3, list(asking, done, thanks), welcome), "# c\nRefund 42 > Done.\nThanks > Welcome.\n", ""},
		"one run that hears observations": {otlp(span("a", "", "bot", 1, inference, "AGENT"), chatSpan("b", "a", 2, list(asking), list(welcome)),
			chatSpan("c", "a", 3, list(asking, welcome, thanks), list(done))), "# c\nRefund 42 > Done.\n", "1 answer"},
		"a function with a session's id": {observed("s", "", "SPAN", "bot", 1, `{"args": ["session-1234567890", "Refund 42"], "kwargs": {}}`, `"Done."`) +
			observed("g", "s", "GENERATION", "chat", 2, list(asking), done), "# c\nRefund 42 > Done.\n", ""},
		"the same with no model's span": {observed("s", "", "SPAN", "bot", 1, `{"args": ["session-1234567890", "Refund 42"], "kwargs": {}}`, `"Done."`), "# c\nRefund 42 > Done. ?\n", ""},
		"an output that opens with a search": {observed("g", "", "GENERATION", "r", 1, list(asking), `[{"type": "web_search_call", "id": "w", "status": "completed", "action": {"query":"q"}},`+done+`]`),
			"# c\nRefund 42 > web_search{\"query\":\"q\"}=\"completed\" Done.\n", ""},
		"previous_response_id, the newest first": {response("r3", "r2", `"Thanks"`, list(welcome)) + response("r2", "r1", `[{"type": "function_call_output", "call_id": "1", "output": "ok"}]`, list(done)) +
			`{"id": "c",` + response("r1", "", `"Refund 42"`, `[{"type": "function_call", "call_id": "1", "name": "refund", "arguments": "{\"n\":42}"}]`)[1:],
			"# c\nsystem: Be brief.\nRefund 42 > refund{\"n\":42}=\"ok\" Done.\nThanks > Welcome.\n", ""},
		"previous_response_id of a response that is not logged": {`{"id": "c",` + response("r3", "r2", `"Thanks"`, list(welcome))[1:], "# c\nsystem: Be brief.\nThanks > Welcome. ?\n", "1 earlier response"},
		"previous_response_id across traces": {strings.ReplaceAll(
			generation(1, asking, `{"id": "r1", "previous_response_id": null, "output": [{"type": "function_call", "call_id": "1", "name": "refund", "arguments": "{\"n\":42}"}]}`)+
				generation(2, `{"type": "function_call_output", "call_id": "1", "output": "ok"}`, `{"id": "r2", "previous_response_id": "r1", "output": [`+done+`]}`), `"sessionId": "c", `, ""),
			strings.Replace(refunded, "# c", "# t1", 1), ""},
		"Tempo": {`{"batches": [{"instrumentationLibrarySpans": [{"spans": [` + chatSpan("a", "", 1, list(asking, calls, result), list(done)) + `]}]}]}`, refunded, ""},
		"Vercel's SDK": {otlp(span("a", "", "ai.generateText", 1, "ai.operationId", "ai.generateText", "ai.prompt", `{"prompt": "Refund 42"}`, "ai.response.text", "Done."),
			span("b", "a", "ai.generateText.doGenerate", 2, "ai.prompt.messages", list(asking), "ai.response.toolCalls", `[{"toolCallId": "1", "toolName": "refund", "input": "{\"n\":42}"}]`),
			span("c", "a", "ai.toolCall", 3, "ai.toolCall.name", "refund", "ai.toolCall.id", "1", "ai.toolCall.args", `{"n":42}`, "ai.toolCall.result", `"ok"`),
			span("d", "a", "ai.generateText.doGenerate", 4, "ai.prompt.messages", list(asking, calls, result), "ai.response.text", "Done.")), refunded, ""},
		"a batch's two files":      {batchAnswer + batchRequest, "# c\nRefund 42 > Done. ?\n", ""},
		"a batch's answer too few": {batchRequest + batchAnswer + strings.Replace(batchAnswer, `"c"`, `"d"`, 1), "# c\nRefund 42 > Done. ?\n", "give the batch's input file too"},
	} {
		t.Run(name, func(t *testing.T) {
			folder{"log.json": c.log}.enter(t)
			s, warnings := mustLoad(t, anyReply, "log.json")
			wantSame(t, "conversations", told(s.Scripts), c.want)
			wantText(t, warnings, c.warning)
			if c.warning == "" && warnings != "" {
				t.Errorf("warned: %s", warnings)
			}
		})
	}
}

func TestOtherToolsFilesAreRefusedByName(t *testing.T) {
	for name, file := range map[string]string{
		"Jaeger's":            `{"data": [{"traceID": "1", "spans": [], "processes": {}}]}`,
		"Zipkin's":            `[{"traceId": "1", "id": "2", "localEndpoint": {}}]`,
		"LangSmith's":         `{"run_type": "llm", "trace_id": "1", "inputs": {}, "outputs": {}}`,
		"promptfoo's":         `{"prompts": ["{{q}}"], "providers": ["openai:x"], "tests": [{"vars": {"q": "Hi"}}]}`,
		"promptfoo's results": `{"evalId": "e", "results": {"version": 3, "results": []}}`,
	} {
		folder{"file.json": file}.enter(t)
		wantText(t, mustRefuse(t, anyReply, "file.json"), name, "Audition does not read")
	}
}

// expected spells scripts that are yet to be played.
func expected(scripts []eval.Script) string {
	var out strings.Builder
	for _, script := range scripts {
		fmt.Fprintf(&out, "# %s %v\n", script.ID, script.Messages)
		for _, turn := range script.Interactions {
			calls, _ := json.Marshal(turn.ReferenceToolCalls)
			reply, _ := json.Marshal(turn.ReferenceReply)
			fmt.Fprintf(&out, "%s > %s %s\n", turn.UserMessage, calls, reply)
		}
	}
	return out.String()
}

func TestOtherToolsTestsRun(t *testing.T) {
	const olderTurns = `[{"query": "Hi", "expected_tool_use": [], "reference": "Hello"},
		{"query": "Refund 42", "expected_tool_use": [{"tool_name": "refund", "tool_input": {"n": 42}}], "reference": "Done."}]`
	const want = "# c []\nHi > [] \"Hello\"\nRefund 42 > [{\"tool\":\"refund\",\"arguments\":{\"n\":42}}] \"Done.\"\n"
	for name, c := range map[string]struct{ file, want string }{
		"c.test.json":        {olderTurns, want},
		"older.evalset.json": {`[{"name": "c", "data": ` + olderTurns + `}]`, want},
		"newer.evalset.json": {`{"eval_set_id": "s", "eval_cases": [{"eval_id": "c", "conversation": [
			{"user_content": {"parts": [{"text": "Hi"}]}, "final_response": {"parts": [{"text": "Hello"}]}, "intermediate_data": {"tool_uses": []}},
			{"userContent": {"parts": [{"text": "Refund 42"}]}, "finalResponse": {"parts": [{"text": "Done."}]},
			 "intermediateData": {"invocationEvents": [{"content": {"parts": [{"functionCall": {"name": "refund", "args": {"n": 42}}}]}}]}}]}]}`, want},
		"c.plain.test.json": {`[{"query": "Hi", "reference": "Hello"}, {"query": "Bye", "reference": "Bye"}]`, "# c []\nHi > null \"Hello\"\nBye > null \"Bye\"\n"},
		"one.jsonl": {`{"id": "c", "question": [[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]], "expected": "Hello"}`,
			"# c [{system Be brief. <nil>}]\nHi > null \"Hello\"\n"},
		"turns.jsonl": {`{"id": "c", "question": [[{"role": "user", "content": "Hi"}], [{"role": "user", "content": "Bye"}]]}`, "# c []\nHi > null null\nBye > null null\n"},
		"cell.csv":    {"id,question\nc,\"[{'role': 'user', 'content': 'Hi'}]\"\n", "# c []\nHi > null null\n"},
		"list.jsonl":  {`{"id": "c", "question": [1, 2]}`, "# c []\n[1,2] > null null\n"},
	} {
		folder{name: c.file, "bot.yaml": "targets: [{model: openai/x, tools: [{name: refund}]}]\nchecks: [{type: contains, value: x}]\n"}.enter(t)
		s, _ := mustLoad(t, Options{Scripts: name}, "bot.yaml")
		wantSame(t, name, expected(s.Scripts), c.want)
	}
}

func TestCorpusTracesGiveTheirMessagesRepliesAndCalls(t *testing.T) {
	// Each turn is the start of its message, its calls with the start of their results, and a part of its reply.
	for name, turns := range map[string][][]string{
		"langfuse-claude-agent.json":     {{"What's the weather like in Berlin", `mcp__weather__get_weather Weather in Berlin`, `mcp__weather__get_weather Weather in New York`, "Sunny, 75°F"}},
		"langfuse-google-adk.json":       {{"hi", `say_hello {"greeting"`, "Hello Langfuse"}},
		"langfuse-google-gemini.json":    {{"What is Langfuse?", "**Langfuse** is"}},
		"langfuse-langgraph-js.json":     {{"What's the weather in San Francisco?", "get_weather It's always sunny", "Would you like more details"}},
		"langfuse-langgraph-python.json": {{"Search the web for 'example'", `Web-Search [{"url"`, "primarily leads to"}},
		"langfuse-microsoft-agent.json":  {{"What's the weather in Tokyo?", "get_weather The weather in Tokyo, Japan", "Current conditions"}},
		"langfuse-openai-agents.json":    {{"What's the weather in Tokyo?", "get_weather The weather in Tokyo is sunny.", "currently sunny"}},
		"langfuse-pydantic-ai-tools.json": {
			{"Select and call THREE", "get_pun_suggestion Pun idea", "get_dad_joke_suggestion Dad joke", "get_one_liner_suggestion One-liner", "I gathered some great ideas"},
			{"Now write a funny joke", "It has too many bugs!"},
		},
		"langfuse-pydantic-ai-with-gemini.json": {{"what is 1+1?", `{"answer": "2"`}},
		"strands-otlp.jsonl": {
			{"What are the latest developments", "web_search [{'title': 'Generative", "web_search [{'title': 'DeepMind", "Based on my search results"},
			{"What are the recent AI news", "web_search [{'title': 'Google", "web_search [{'title': 'Here Are", "Based on my search results"},
		},
		"tempo.json": {{"list all helm releases", "helm_list_releases NAME", "There are two Helm releases"}},
	} {
		s, _ := mustLoad(t, anyReply, corpus.Path(t, "traces/"+name))
		var read []eval.Interaction
		for _, script := range s.Scripts {
			read = append(read, script.Interactions...)
		}
		if len(read) != len(turns) {
			t.Errorf("%s has %d turns", name, len(read))
			continue
		}
		for i, want := range turns {
			got := []string{read[i].UserMessage}
			for _, call := range read[i].Recorded.ToolCalls {
				got = append(got, call.Name+" "+call.ResultText())
			}
			reply := read[i].Recorded
			if !slices.EqualFunc(got, want[:len(want)-1], strings.HasPrefix) || !strings.Contains(reply.Text, want[len(want)-1]) || reply.Unseen != nil {
				t.Errorf("%s, turn %d: %.80q, then %.80q, with %v unseen", name, i+1, got, reply.Text, reply.Unseen)
			}
		}
	}
	for name, want := range map[string]string{"adk.test.json": `"tool":"access_cart_information"`, "adk.evalset.json": `"tool":"helm_list_releases"`} {
		path := corpus.Path(t, "traces/"+name)
		folder{"bot.yaml": "targets: [{url: 'http://127.0.0.1:1', response: {agent_reply: text, tool_calls: calls}}]\n"}.enter(t)
		s, _ := mustLoad(t, Options{Scripts: path}, "bot.yaml")
		wantSame(t, name, len(s.Scripts), 1)
		wantText(t, expected(s.Scripts), want)
	}
}
