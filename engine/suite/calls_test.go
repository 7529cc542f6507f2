package suite

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
)

func loadScript(t *testing.T, file, text string) (eval.Script, error) {
	t.Helper()
	if text != "" {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, _, err := Load(t.Context(), []string{file}, Options{})
	if err != nil {
		return eval.Script{}, err
	}
	return loaded.Scripts[0], nil
}

func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	if data, _ := json.Marshal(got); string(data) != want {
		t.Errorf("got  %s\nwant %s", data, want)
	}
}

const agentScript = `scripts:
  - id: refund
    conversation_checks:
      - {type: trajectory, match: any_order, only: refund, ignore_failed: true, calls: [refund]}
      - {type: tool_call, tool: refund, after: verify, max_times: 1}
    interactions:
      - user_message: Refund it
        reference_tool_calls: [verify, {tool: refund, arguments: {id: 9100000000000000001}}]
        reference_state: {refunds: 1}
        tool_calls:
          - {name: verify}
          - {name: refund}
        steps: [{type: text, text: One moment.}, {type: tool, call: 0}, {type: tool, call: 1, parallel: true}, {type: text, text: Sorry.}]
      - {user_message: Thanks, agent_reply: Bye, reference_tool_calls: []}
`

func TestAnAgentsScriptIsReadAndWrittenBack(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "a.yaml")
	script, err := loadScript(t, file, agentScript)
	if err != nil {
		t.Fatal(err)
	}
	edit, err := AddScript(filepath.Join(dir, "b.yaml"), script)
	if err == nil {
		err = edit.Apply()
	}
	if err != nil {
		t.Fatal(err)
	}
	again, err := loadScript(t, edit.File, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range []eval.Script{script, again} {
		first, whole, one := script.Interactions[0], script.ConversationChecks[0], script.ConversationChecks[1]
		wantJSON(t, []any{whole.Match, whole.Only, whole.IgnoreFailed, whole.Calls, one.After, one.MaxTimes}, `["any_order",["refund"],true,[{"tool":"refund"}],"verify",1]`)
		wantJSON(t, []any{first.ReferenceToolCalls, first.ReferenceState, script.Interactions[1].ReferenceToolCalls},
			`[[{"tool":"verify"},{"tool":"refund","arguments":{"id":9100000000000000001}}],{"refunds":1},[]]`)
		wantJSON(t, first.Recorded, `{"agent_reply":"One moment.\n\nSorry.","tool_calls":[{"name":"verify"},`+
			`{"name":"refund"}],"steps":[{"type":"text","text":"One moment."},{"type":"tool","call":0},`+
			`{"type":"tool","call":1,"parallel":true},{"type":"text","text":"Sorry."}]}`)
	}
}

func TestMistakesInCallsAndStepsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"arguments: {id", "args: {id", `"args"`},
		{"call: 1", "call: 2", "call must be 1"},
		{", {type: tool, call: 1, parallel: true}", "", "give each call one step"},
		{"reference_state:", "agent_reply: Done.\n        reference_state:", "not that of agent_reply"},
		{", calls: [refund]", "", "needs calls"},
	} {
		_, err := loadScript(t, filepath.Join(t.TempDir(), "a.yaml"), strings.Replace(agentScript, c[0], c[1], 1))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v, want %s", c[1], err, c[2])
		}
	}
}

func TestAcceptingAndSavingKeepTheCalls(t *testing.T) {
	calling := eval.Turn{UserMessage: "a", Answered: true, Reply: eval.Reply{ToolCalls: []eval.ToolCall{{Name: "find", Arguments: []byte(`{"id":42}`)}}}}
	failed := calling
	failed.Status = eval.Failed
	turns := Freeze(eval.Script{}, eval.Conversation{Turns: []eval.Turn{calling, {UserMessage: "b", Answered: true}, failed}}).Interactions
	const found = `[{"tool":"find","arguments":{"id":42}}]`
	wantJSON(t, []any{turns[0].ReferenceToolCalls, turns[1].ReferenceToolCalls, turns[2].ReferenceToolCalls}, "["+found+",[],null]")

	file := filepath.Join(t.TempDir(), "a.yaml")
	script, _ := loadScript(t, file, agentScript)
	edit, err := AcceptReply(script, 2, nil, nil, calling.CallsAsReference())
	if err == nil {
		err = edit.Apply()
	}
	if err == nil {
		script, err = loadScript(t, file, "")
	}
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, script.Interactions[1].ReferenceToolCalls, found)
}
