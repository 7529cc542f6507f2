package suite

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
)

// importAndLoad imports a log, and loads the result beside a bot.
func importAndLoad(t *testing.T, log string, o ImportOptions) (Imported, eval.Suite) {
	t.Helper()
	folder{"log.jsonl": log, "bot.yaml": "targets: [{model: openai/x}]\nchecks: [{type: contains, value: x}]\n"}.enter(t)
	o.File = "out.yaml"
	imported, _, err := Import(t.Context(), []string{"log.jsonl"}, o)
	if err == nil {
		err = os.WriteFile(o.File, imported.Content, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if len(o.Models) > 0 {
		s, _ := mustLoad(t, Options{}, o.File)
		return imported, s
	}
	s, _ := mustLoad(t, Options{}, "bot.yaml", o.File)
	return imported, s
}

// calling is a conversation of one turn that calls find with each of the arguments, and gets the result that follows them.
func calling(argumentsAndResults ...string) string {
	messages := `{"role": "user", "content": "Go"}`
	for pair := range slices.Chunk(argumentsAndResults, 2) {
		messages += fmt.Sprintf(`, {"role": "assistant", "tool_calls": [{"function": {"name": "find", "arguments": %q}}]}, {"role": "tool", "content": %q}`, pair[0], pair[1])
	}
	return `{"id": "c", "messages": [` + messages + "]}\n"
}

func TestImportRedactsMessagesAndTheToolsDefinitions(t *testing.T) {
	const log = `{"tools": [{"type": "function", "function": {"name": "mail", "description": "Sends as bob@corp.com", "parameters": {"type": "object", "properties": {"to": {"enum": ["ann@corp.com"]}}}}}],` +
		`"messages": [{"role": "user", "content": "Write to ann@corp.com"}, {"role": "assistant", "content": "Done."}]}` + "\n"
	imported, _ := importAndLoad(t, log, ImportOptions{Redact: true, Models: []string{"openai/x"}})
	if file := string(imported.Content); strings.Contains(file, "corp.com") || strings.Count(file, "user1@example.com") != 2 || imported.Redacted != 2 {
		t.Errorf("%d values were replaced in\n%s", imported.Redacted, file)
	}
}

// everyTurn pins each reply and call.
var everyTurn = ImportOptions{Keep: []string{"replies", "calls", "results", "system"}}

func TestImportWritesAFileToRead(t *testing.T) {
	imported, _ := importAndLoad(t, refundLog, everyTurn)
	wantSame(t, "file", string(imported.Content), `scripts:
  - id: c
    messages:
      - role: system
        content: Be brief.
    interactions:
      - user_message: Refund 42
        reference_tool_calls: [{tool: find, arguments: {"n": 42}}, {tool: stock}]
        reference_reply: |-
          Looking.

          Done.
    tool_results:
      find: [{when: {"n": 42}, result: {total: 25}}]
      stock: [{result: ""}]
`)
	imported, _ = importAndLoad(t, refundLog, ImportOptions{Keep: []string{"replies"}})
	if text := string(imported.Content); strings.Contains(text, "tool") || strings.Contains(text, "brief") || !strings.Contains(text, "Done.") {
		t.Errorf("with replies only:\n%s", text)
	}
}

func TestImportedResultsAnswerInTheLogsOrder(t *testing.T) {
	_, s := importAndLoad(t, calling(`{"a":1}`, "x", `{"a":1,"b":2}`, "wide", `{"a": 1}`, "x", `{"a":1}`, "y", `{"a":1}`, "y", `not JSON`, "z"), everyTurn)
	written, _ := json.Marshal(s.Scripts[0].ToolResults["find"])
	wantSame(t, "results", string(written), `[{"when":{"a":1,"b":2},"result":"wide"},`+
		`{"when":{"a":1},"result":"x","once":true},{"when":{"a":1},"result":"x","once":true},{"when":{"a":1},"result":"y"}]`)
	if reference := s.Scripts[0].Interactions[0].ReferenceReply; reference != nil {
		t.Errorf("a turn that the log ends at a result expects %q", *reference)
	}
}

func TestImportKeepsAwkwardTextAndNumbers(t *testing.T) {
	texts := []string{"no", "007", " a\nb", "a  \nb  ", "a\n\n", "a\n  \nb\n ", "# x: [y]", "${HOME} {{x}}", "é 😀\n- b", "a\r\nb", "\ta\n---\n...", "1e3", "~", "*a", strings.Repeat("long ", 500)}
	var log strings.Builder
	for i, text := range texts {
		log.WriteString(chat(fmt.Sprintf(`"id": %d,`, i), text, text))
	}
	longKey := strings.Repeat("k", 2000)
	results := []string{`{"a":[1E5,1e-7,-0,12345678901234567890123,1.50,null],"<<":{},"":[[],[[1]]]}`, `{"a":1,"a":2}`, `{"` + longKey + `":1}`}
	_, s := importAndLoad(t, log.String()+calling(`{"a":1}`, results[0], `{"a":2}`, results[1], `{"a":3}`, results[2]), everyTurn)
	for i, text := range texts {
		if turn := s.Scripts[i].Interactions[0]; turn.UserMessage != text || *turn.ReferenceReply != text {
			t.Errorf("%q became %q and %q", text, turn.UserMessage, *turn.ReferenceReply)
		}
	}
	for i, entry := range s.Scripts[len(texts)].ToolResults["find"] {
		wantSame(t, "result", (&eval.ToolCall{Result: entry.Result}).ResultText(), results[i])
	}
}

func TestImportExpectsNoCallsOnlyWhereTheLogCouldShowThem(t *testing.T) {
	_, s := importAndLoad(t, `{"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "A"}]}`, everyTurn)
	if calls := s.Scripts[0].Interactions[0].ReferenceToolCalls; calls != nil {
		t.Errorf("a log of text expects %v", calls)
	}
	_, s = importAndLoad(t, chat("", "a", "A"), everyTurn)
	wantSame(t, "calls", s.Scripts[0].Interactions[0].ReferenceToolCalls, &[]eval.ExpectedCall{})
}

func TestImportSaysWhereResultsAreMissing(t *testing.T) {
	folder{"log.jsonl": strings.Replace(refundLog, `"tool_call_id": "2"`, `"tool_call_id": "9"`, 1)}.enter(t)
	_, warnings, err := Import(t.Context(), []string{"log.jsonl"}, ImportOptions{File: "s.yaml"})
	wantText(t, fmt.Sprint(warnings, err), "no result for 1 call")
}

func TestImportDropsAndCountsDuplicates(t *testing.T) {
	imported, s := importAndLoad(t, chat(`"id": 1,`, "a", "A")+chat(`"id": 2,`, "a", "A")+chat(`"id": 1,`, "a", "A")+chat(`"id": 3,`, "a", "other")+chat("", "b", "B")+chat("", "b", "B"), ImportOptions{})
	wantSame(t, "duplicates", imported.Duplicates, 3)
	wantSame(t, "ids", idsIn(s)[:2], []string{"1", "3"})

	nameless := idsIn(s)[2]
	_, s = importAndLoad(t, chat(`"id": 1,`, "a", "A")+chat(`"id": 1,`, "c", "C")+chat("", "b", "B"), ImportOptions{IDs: []string{nameless, "1#2"}})
	wantSame(t, "chosen by a run's ids", idsIn(s), []string{"1", nameless})
	wantSame(t, "the second of that id", s.Scripts[0].Interactions[0].UserMessage, "c")
	_, _, err := Import(t.Context(), []string{"log.jsonl"}, ImportOptions{File: "x.yaml", IDs: []string{"1", "9"}})
	wantText(t, fmt.Sprint(err), `has the id "9"`)
}

func TestSampleIsSeededAndHasWholeConversations(t *testing.T) {
	var lines []string
	for turn := range 2 {
		for i := range 1500 {
			lines = append(lines, chat(fmt.Sprintf(`"chat_id": %d, "ts": %d,`, i, turn+1), fmt.Sprint("turn ", turn, " of ", i), "ok"))
		}
	}
	draw := func(seed int64) []string {
		imported, s := importAndLoad(t, strings.Join(lines, ""), ImportOptions{Sample: 20, Seed: seed})
		wantSame(t, "scripts and turns", []int{imported.Scripts, imported.Turns}, []int{20, 40})
		return slices.Sorted(slices.Values(idsIn(s)))
	}
	first := draw(1)
	if slices.Equal(first, draw(2)) {
		t.Error("another seed drew the same sample")
	}
	slices.Reverse(lines)
	wantSame(t, "sample of the log in reverse", draw(1), first)
}

func TestImportForAModelWritesItsPromptAndTools(t *testing.T) {
	_, s := importAndLoad(t, strings.Replace(refundLog, `"messages"`, `"tools": [{"name": "stock", "description": "Counts.", "input_schema": {"type":"object"}}], "messages"`, 1),
		ImportOptions{Models: []string{"openai/a", "anthropic/b"}})
	wantSame(t, "tools", s.Targets[1].Chat.Tools, []eval.Tool{
		{Name: "find", Parameters: json.RawMessage(`{"type":"object","properties":{"n":{"type":"number"}}}`)},
		{Name: "stock", Description: "Counts.", Parameters: json.RawMessage(`{"type":"object"}`)},
	})
	if s.Targets[0].Chat.System != "Be brief." || len(s.Scripts[0].Messages) > 0 {
		t.Errorf("the prompt is %q, and the script opens with %v", s.Targets[0].Chat.System, s.Scripts[0].Messages)
	}
}

func TestALoggedToolCannotReadTheEnvironment(t *testing.T) {
	const text = "In ${HOME}, $${ or ${$}{"
	tools := fmt.Sprintf(`"tools": [{"name": "find", "description": %q, "parameters": {"title":%[1]q}}], "messages"`, text)
	_, s := importAndLoad(t, strings.Replace(refundLog, `"messages"`, tools, 1), ImportOptions{Models: []string{"openai/a"}})
	wantSame(t, "tool", s.Targets[0].Chat.Tools[0], eval.Tool{Name: "find", Description: text, Parameters: fmt.Appendf(nil, `{"title":%q}`, text)})
}
