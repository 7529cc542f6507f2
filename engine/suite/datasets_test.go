package suite

import (
	"testing"

	"audition/engine/eval"
)

func firstScript(t *testing.T, name, text string) eval.Script {
	t.Helper()
	folder{name: text, "s.yaml": "targets: openai/m\njudges: openai/j\nuser_model: openai/u"}.enter(t)
	s, _ := mustLoad(t, Options{}, "s.yaml", name)
	return s.Scripts[0]
}

func TestMTBenchQuestions(t *testing.T) {
	for name, text := range map[string]string{
		"q.jsonl":   `{"question_id": 7, "category": "math", "turns": ["a", "b"], "reference": ["x", ""]}`,
		"hub.jsonl": `{"prompt_id": 7, "category": "math", "prompt": ["a", "b"], "reference": ["x", ""]}`,
		"q.csv":     "question_id,category,turns,reference\n7,math,\"['a', 'b']\",\"['x', '']\"",
	} {
		wantSame(t, name, firstScript(t, name, text), eval.Script{
			ID: "7", Tags: []string{"math"}, Interactions: []eval.Interaction{{UserMessage: "a", ReferenceReply: new("x")}, {UserMessage: "b"}},
		})
	}
}

func TestOpenAIEvalsSamples(t *testing.T) {
	const input = `{"input": [{"role": "system", "content": "s"}, {"role": "system", "name": "example_user", "content": "e"}, {"role": "user", "content": "q"}], "ideal": `
	for _, ideal := range []string{`"4"}`, `["4"]}`} {
		script := firstScript(t, "samples.jsonl", input+ideal)
		wantSame(t, "history", script.Messages, []eval.Message{{Role: "system", Content: "s"}, {Role: "user", Content: "e"}})
		wantSame(t, ideal, script.Interactions, []eval.Interaction{{UserMessage: "q", ReferenceReply: new("4")}})
	}
	wantSame(t, "several", firstScript(t, "samples.jsonl", input+`["4.0", "four"]}`).Interactions, []eval.Interaction{
		{UserMessage: "q", Checks: []eval.CheckSpec{{Type: "regex", Name: "ideal", Pattern: `^\s*(?:4\.0|four)(?![A-Za-z0-9]|[.,]\d)`}}},
	})
}

func TestIdealContextIsNeverTakenAsRetrieved(t *testing.T) {
	for name, text := range map[string]string{
		"ragas.jsonl":    `{"user_input": "q", "response": "a", "reference": "e", "retrieved_contexts": ["r 1", "r 2"], "reference_contexts": ["ideal"]}`,
		"columns.json":   `{"question": ["q", "p"], "answer": ["a", "b"], "ground_truth": ["e", "f"], "retrieved_contexts": [["r 1", "r 2"], []]}`,
		"pandas.json":    `{"user_input": {"0": "q"}, "response": {"0": "a"}, "reference": {"0": "e"}, "retrieved_contexts": {"0": ["r 1", "r 2"]}}`,
		"deepeval.json":  `[{"input": "q", "actualOutput": "a", "expectedOutput": "e", "retrievalContext": ["r 1", "r 2"], "context": ["ideal"]}]`,
		"deepeval.jsonl": `{"input": "q", "actual_output": "a", "expected_output": "e", "retrieval_context": "r 1|r 2", "context": "ideal"}`,
	} {
		turn := firstScript(t, name, text).Interactions[0]
		wantSame(t, name, turn.Recorded, &eval.Reply{Text: "a", Contexts: []eval.Context{{Text: "r 1"}, {Text: "r 2"}}})
		wantSame(t, "for a live target", turn.Contexts, nil)
	}
	golden := firstScript(t, "g.csv", "input,actual_output,expected_output,retrieval_context,context\nq,,e,,ideal")
	wantSame(t, "a golden", golden.Interactions, []eval.Interaction{{UserMessage: "q", ReferenceReply: new("e")}})
}

func TestExpectedToolsAreReferences(t *testing.T) {
	turn := firstScript(t, "g.json", `[{"input": "q", "actual_output": "a", "tools_called": null, "expected_tools": [{"name": "find", "inputParameters": {"id": "7"}}]}]`).Interactions[0]
	wantSame(t, "calls", turn.ReferenceToolCalls, &[]eval.ExpectedCall{{Tool: "find", Arguments: eval.Object{"id": "7"}}})
	wantText(t, turn.Recorded.Unseen[eval.ObserveToolCalls], "no row says which tools were called")
}

func TestConversationalDataSets(t *testing.T) {
	for name, text := range map[string]string{
		"ragas.csv": `user_input,reference,reference_tool_calls
"[{'content': 'a', 'metadata': None, 'type': 'human'}, {'content': '', 'type': 'ai', 'tool_calls': [{'name': 'find', 'args': {'id': 7}}]}, {'content': 'found', 'type': 'tool'}, {'content': 'x', 'type': 'ai'}, {'content': 'b', 'type': 'human'}, {'content': 'y', 'type': 'ai'}, {'content': 'thanks', 'type': 'human'}]",booked,"[{'name': 'find', 'args': {}}]"`,
		"deepeval.json": `[{"scenario": "s", "expected_outcome": "booked", "expected_tools": [{"name": "find"}], "turns": [{"role": "user", "content": "a"},
{"role": "assistant", "content": "x", "tools_called": [{"name": "find", "inputParameters": {"id": 7}, "output": "found"}]}, {"role": "user", "content": "b"}, {"role": "assistant", "content": "y"}]}]`,
	} {
		script := firstScript(t, name, text)
		wantSame(t, name, messagesIn(script), []string{"a", "b"})
		wantSame(t, "reply", script.Interactions[0].Recorded.Text, "x")
		wantSame(t, "calls", script.Interactions[0].Recorded.ToolCalls, []eval.ToolCall{{Name: "find", Arguments: []byte(`{"id":7}`), Result: []byte(`"found"`)}})
		wantSame(t, "checks", script.ConversationChecks, []eval.CheckSpec{
			{Type: "criteria", Name: "outcome", Criteria: "The conversation has this outcome: booked"},
			{Type: "trajectory", Name: "tools", Match: "any_order", Calls: &[]eval.ExpectedCall{{Tool: "find"}}},
		})
	}
	script := firstScript(t, "g.csv", "scenario,turns,expected_outcome,user_description\nBook,,booked,shy")
	wantSame(t, "scenario", script.Simulate, &eval.Simulation{Goal: "Book", Persona: "shy"})
}

func TestAConversationsLabelIsAboutItsLastReply(t *testing.T) {
	folder{"d.json": `[{"label": 0, "turns": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "x"},
{"role": "user", "content": "b"}, {"role": "assistant", "content": "y"}]}]`}.enter(t)
	rows, _, err := LoadRows("d.json", Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "labels", []*float64{rows[0].Label, rows[1].Label}, []*float64{nil, new(0.0)})
}

func TestExpectedArgumentsUnderAnUnknownKeyAreRefused(t *testing.T) {
	for call, refused := range map[string]bool{
		`{"name": "refund", "argumnets": {"id": 1}}`: true, `{"function": {"name": "refund", "kwargs": {"id": 1}}}`: true,
		`{"name": "refund", "description": null, "input_parameters": null}`: false, `"refund"`: false,
	} {
		folder{"rows.jsonl": `{"input": "x", "output": "ok", "tools_called": ["refund"], "expected_tools": [` + call + "]}\n"}.enter(t)
		if _, _, err := Load(t.Context(), []string{"rows.jsonl"}, Options{}); (err != nil) != refused {
			t.Errorf("%s: %v", call, err)
		}
	}
}
