package message

import (
	"testing"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

func TestCallsAndAnswersThatAreWrittenAsText(t *testing.T) {
	for text, want := range map[string]string{
		"Thought: I should pay.\nAction: refund\nAction Input: {\"id\": 42}": `refund{"id": 42}`,
		"Action: refund\nAction Input: 42\nObservation: made up":             "refund",
		"Thought: I know it now.\nFinal Answer: It is paid.\nGoodbye.":       "It is paid.\nGoodbye.",
		"Thought for the day: be kind.\nAnswer: yes":                         "Thought for the day: be kind.\nAnswer: yes",
		"Action: none is needed.":                                            "Action: none is needed.",
	} {
		m := WithoutReAct([]Message{Said(eval.RoleAssistant, text)})[0]
		got := m.Text()
		for _, call := range m.Calls() {
			got += call.Name + string(call.Arguments)
		}
		if got != want {
			t.Errorf("%q is read as %q", text, got)
		}
	}
}

func TestCallsUnderAnotherKeyAreReadOrUnseen(t *testing.T) {
	for field, want := range map[string]struct {
		calls  int
		unseen bool
	}{
		`"toolInvocations": [{"state": "result", "toolName": "refund", "args": {}, "result": "ok"}]`: {calls: 1},
		`"tool_uses": [{"what": "refund"}]`:             {unseen: true},
		`"used_tools": ["refund"]`:                      {unseen: true},
		`"content": "Action: refund\nAction Input: 42"`: {unseen: true},
		`"tool_uses": []`:                               {},
		`"tools": ["refund"]`:                           {},
	} {
		m, err := Read(gjson.Parse(`{"role": "assistant", "text": "Done.", ` + field + `}`))
		var turn Turn
		turn.Add(m)
		if err != nil || len(turn.Reply.ToolCalls) != want.calls || (turn.Reply.Unseen != nil) != want.unseen {
			t.Errorf("%s gives %+v, %v", field, turn.Reply, err)
		}
	}
}
