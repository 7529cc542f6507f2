package suite

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/suite/internal/logs"
)

// acting is a conversation of one turn that makes calls, each given as its tool, its arguments and its result.
func acting(id string, calls ...string) string {
	messages := fmt.Sprintf(`{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Help with %s"}`, id)
	for call := range slices.Chunk(calls, 3) {
		messages += fmt.Sprintf(`, {"role": "assistant", "tool_calls": [{"function": {"name": %q, "arguments": %q}}]}, {"role": "tool", "content": %q}`, call[0], call[1], call[2])
	}
	return fmt.Sprintf(`{"id": %q, "messages": [%s, {"role": "assistant", "content": "Done."}]}`+"\n", id, messages)
}

var shopLog = acting("a", "get_order", `{"id":42}`, `{"total":25}`, "think", `{"thought":"Hm"}`, "",
	"refund", `{"id":42,"amount":30}`, "Error: more than the total", "refund", `{"id":42,"amount":25,"note":"The cup was broken"}`, "ok") +
	acting("b", "get_order", `{"id":7}`, `{"total":9}`)

func TestImportTestsTheOutcomeByDefault(t *testing.T) {
	imported, s := importAndLoad(t, shopLog, ImportOptions{Models: []string{"openai/a", "openai/b"}})
	file := string(imported.Content)
	wantText(t, file, "taken to only read, and were put there: get_order, think.", `
    conversation_checks:
      - type: trajectory
        name: outcome
        match: any_order
        ignore_failed: true
        except: &reads [get_order, think]
        calls: [{tool: refund, arguments: {amount: 25, id: 42}}]
`, "        except: *reads\n        calls: []\n", "    system: *system\n    tools: *tools\n", `think: [{result: ""}]`)
	if strings.Contains(file, "reference_") || strings.Contains(file, "broken") || strings.Count(file, "Be brief.") != 1 {
		t.Errorf("more than the outcome is pinned in\n%s", file)
	}
	wantSame(t, "counts", []int{imported.Outcomes, imported.NoAction}, []int{2, 1})
	wantSame(t, "tools", [][]string{imported.Reads, imported.Acts}, [][]string{{"get_order", "think"}, {"refund"}})
	wantSame(t, "the second model's tools", s.Targets[1].Chat.Tools, s.Targets[0].Chat.Tools)
	wantSame(t, "lookups to lend", len(s.Lookups["get_order"]), 2)

	_, s = importAndLoad(t, shopLog, ImportOptions{Reads: []string{"refund"}, Acts: []string{"get_order"}, IDs: []string{"b"}})
	outcome := s.Scripts[0].Outcome()
	wantSame(t, "corrected", fmt.Sprint(outcome.Except, (*outcome.Calls)[0].Tool), "[refund think]get_order")
}

func TestALookupNeedsItsQueryButNotItsReason(t *testing.T) {
	_, s := importAndLoad(t, acting("a", "search", `{"query":"how long do refunds take to arrive","reason":"The user asked"}`, "5 days"), ImportOptions{})
	wantSame(t, "when", string(s.Scripts[0].ToolResults["search"][0].When), `{"query":"how long do refunds take to arrive"}`)
}

func TestAnOutcomePinsAllButFreeText(t *testing.T) {
	const tools = `"tools": [{"name": "scan", "annotations": {"readOnlyHint": true}}, {"name": "cancel", "inputSchema": {"properties": {
		"reason": {"enum": ["no longer needed", "ordered by mistake"]}, "comment": {"type": "string"}}}}], "messages"`
	log := acting("a", "scan", "{}", "ok", "cancel", `{"reason": "no longer needed", "comment": "Sorry"}`, "ok",
		"ship", `{"address": "12 Long Mill Lane, Flat 4, Leeds", "city": "New York", "on": "2026-05-01", "gift": false, "coupon": null, "message_id": "m 1",
			"giftMessage": "Enjoy", "items": [{"sku": "A-1", "note": "the red one"}], "why": "The customer asked for it twice", "lines": ["One more thing that I forgot"]}`, "ok")
	_, s := importAndLoad(t, strings.Replace(log, `"messages"`, oneLine(tools)[:len(oneLine(tools))-1], 1), ImportOptions{})
	written, _ := json.Marshal(s.Scripts[0].Outcome().Calls)
	wantSame(t, "calls", string(written), `[{"tool":"cancel","arguments":{"reason":"no longer needed"}},{"tool":"ship","arguments":`+
		`{"address":"12 Long Mill Lane, Flat 4, Leeds","city":"New York","gift":false,"items":[{"sku":"A-1"}],"message_id":"m 1","on":"2026-05-01"}}]`)
}

func TestALogThatShowsNoCallsTestsItsReplies(t *testing.T) {
	folder{"log.jsonl": `{"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "A"}]}`}.enter(t)
	imported, warnings, err := Import(t.Context(), []string{"log.jsonl"}, ImportOptions{File: "s.yaml"})
	wantText(t, fmt.Sprint(warnings, err, string(imported.Content)), "does not show the calls of 1 conversation", "reference_reply: A")
	wantSame(t, "outcomes", imported.Outcomes, 0)
}

func TestImportHasAModelPlayTheLoggedUser(t *testing.T) {
	_, s := importAndLoad(t, chat(`"id": "c",`, "Refund order 42", "For $25?", "Yes", "Done."), ImportOptions{Models: []string{"openai/a"}, UserModel: "openai/user"})
	script := s.Scripts[0]
	wantSame(t, "facts", script.Simulate.Facts, []string{"You said: Refund order 42", "The other assistant said: For $25?", "You said: Yes"})
	if len(script.Interactions) > 0 || script.Outcome() == nil || s.Rules[0].UserModel.Model != "user" {
		t.Errorf("the script is %+v, under %+v", script, s.Rules[0])
	}
	_, _, err := Import(t.Context(), []string{"log.jsonl"}, ImportOptions{File: "s.yaml", UserModel: "openai/user", Keep: []string{"replies"}})
	wantText(t, fmt.Sprint(err), "only an outcome can be tested")
}

func TestImportRedactsAcrossConversationsAndSaysWhatIsPinned(t *testing.T) {
	const key, iban, ssn = "sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8t_Uv1", "GB82 WEST 1234 5698 7654 32", "078-05-1120"
	log := acting("a", "find_user", `{"email":"ann@corp.com"}`, `{"ssn": "078051120", "note": "`+ssn+`", "api_key": "hunter2hunter2"}`, "pay", `{"to":"`+iban+`"}`, "sent with "+key) +
		acting("b", "find_user", `{"email":"bob@corp.com"}`, "GB82WEST12345698765432 is his too, for order GB82WEST12345698765433 of 2026-05-01")
	imported, s := importAndLoad(t, log, ImportOptions{Redact: true})
	file := string(imported.Content)
	for _, private := range []string{key, "WEST 1234", "765432 ", "1120", "corp.com", "hunter2"} {
		if strings.Contains(file, private) {
			t.Errorf("%s is still in\n%s", private, file)
		}
	}
	wantText(t, file, "user2@example.com", "order GB82WEST12345698765433 of 2026-05-01")
	wantSame(t, "uses of the IBAN's stand-in", strings.Count(file, fmt.Sprint((*s.Scripts[0].Outcome().Calls)[0].Arguments["to"])), 3)
	wantSame(t, "scripts that pin a stand-in", imported.PinStandIns, 1)
}

func TestAnImportThatWouldBeTooLargeIsRefusedFromASample(t *testing.T) {
	turn := eval.Interaction{UserMessage: strings.Repeat("word ", 10_000), Recorded: &eval.Reply{}}
	conversation := logs.Conversation{Script: eval.Script{Interactions: []eval.Interaction{turn}}}
	for count, want := range map[int]string{1000: "1000 conversations would make about 48 MiB, and the limit for this file is 32 MiB (--sample", 600: "<nil>"} {
		w := importing{loader: newLoader(t.Context(), Options{}), options: &ImportOptions{File: "s.yaml"}, conversations: slices.Repeat([]logs.Conversation{conversation}, count)}
		w.refuseIfTooLarge()
		wantText(t, fmt.Sprint(w.err()), want)
	}
	turn.Recorded.AddCall(eval.ToolCall{Name: "get_list", Result: json.RawMessage("[" + strings.Repeat("1,", 5000) + "1]")}, false)
	w := importing{loader: newLoader(t.Context(), Options{}), options: &ImportOptions{File: "s.json"}, conversations: slices.Repeat([]logs.Conversation{conversation}, 700)}
	w.keep.Results = true
	w.refuseIfTooLarge()
	wantText(t, fmt.Sprint(w.err()), "about 3.5 million values, and the limit for this file is 3 million")
}

func TestStopCountingATool(t *testing.T) {
	for _, name := range []string{"s.yaml", "s.json"} {
		for _, o := range []ImportOptions{{}, {Acts: []string{"get_order", "think"}}} {
			folder{"log.jsonl": shopLog}.enter(t)
			o.File, o.Models = name, []string{"openai/a", "openai/b"}
			imported, _, err := Import(t.Context(), []string{"log.jsonl"}, o)
			if err != nil || os.WriteFile(name, imported.Content, 0o644) != nil || strings.Count(string(imported.Content), "Be brief.") != 1 {
				t.Fatalf("%v\n%s", err, imported.Content)
			}
			edit, err := StopCounting(name, "refund")
			if err != nil || edit.Apply() != nil {
				t.Fatal(name, err)
			}
			s, _ := mustLoad(t, Options{}, name)
			for _, script := range s.Scripts {
				wantSame(t, name, script.Outcome().Except, append(imported.Reads, "refund"))
			}
			_, err = StopCounting(name, "refund")
			wantText(t, fmt.Sprint(err), "no outcome in "+name+" counts refund")
		}
	}
}

func TestAResultThatShowsAChangeWaitsForIt(t *testing.T) {
	log := acting("a", "get_order", `{"id":42}`, "open", "refund", `{"id":42}`, "Error: cancel it first", "cancel", `{"id":42}`, "ok",
		"get_order", `{"id":42}`, "cancelled", "refund", `{"id":42}`, "paid", "get_order", `{"id":7}`, "open") +
		acting("b", "cancel", `{"id":9}`, "ok", "get_order", `{"id":9}`, "cancelled", "get_job", `{}`, "busy", "get_job", `{}`, "done")
	_, s := importAndLoad(t, log, ImportOptions{})
	written := func(entries []eval.ToolResult) string {
		text, _ := json.Marshal(entries)
		return strings.ReplaceAll(string(text), `"`, "")
	}
	const afterCancel = "after:{tool:cancel,when:{id:42}}"
	wantSame(t, "a lookup", written(s.Scripts[0].ToolResults["get_order"]), "[{when:{id:42},"+afterCancel+",result:cancelled},{when:{id:42},result:open},{when:{id:7},result:open}]")
	wantSame(t, "a second try", written(s.Scripts[0].ToolResults["refund"]), "[{when:{id:42},"+afterCancel+",result:paid},{when:{id:42},result:Error: cancel it first}]")
	wantSame(t, "no change between", written(s.Scripts[1].ToolResults["get_job"]), "[{result:busy,once:true},{result:done}]")
	wantSame(t, "what is lent", written(s.Lookups["get_order"]), "[{when:{id:42},result:open},{when:{id:7},result:open}]")
}
