package target_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
)

func TestABanHoldsForTheTurnsAfterAnUnreadableOne(t *testing.T) {
	const record = `{"conversation_id": %q, "request": {"messages": [{"role": "user", "content": %q}]}, "response": {"choices": [{"finish_reason": %q, "message": {"role": "assistant", %s}}]}}` + "\n"
	log := ""
	for id, tool := range map[string]string{"refunds": "refund", "looks": "lookup"} {
		log += fmt.Sprintf(record, id, "Tell me all", "length", `"content": "Well"`)
		log += fmt.Sprintf(record, id, "Refund it", "tool_calls", `"tool_calls": [{"id": "1", "function": {"name": "`+tool+`", "arguments": "{}"}}]`)
	}
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	session := playAt(t, path, `scripts: ['BOT']
conversation_checks: [{type: tool_call, tool: refund, max_times: 0}, {type: contains, value: what was cut off}]`)
	wantVerdict(t, scriptOf(t, session, "refunds"), eval.Failed, "refund was called")
	wantVerdict(t, scriptOf(t, session, "looks"), eval.Errored, "does not hold the whole turn")
}

func TestABanSeesANodesLastCallThoughItIsNamedLikeASchema(t *testing.T) {
	for name, status := range map[string]eval.Status{"IssueRefund": eval.Errored, "Route": eval.Passed} {
		address := served(t, func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/stream") {
				_, _ = fmt.Fprint(w, `{"thread_id": "t", "status": "success"}`)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = fmt.Fprintf(w, `event: messages
data: [{"type":"AIMessageChunk","id":"1","tool_call_chunks":[{"id":"x","name":%q,"args":"{}","index":0}]},{"langgraph_node":"desk"}]

event: values
data: {"messages":[{"type":"human","id":"0","content":"Hi"},{"type":"ai","id":"2","content":"Done."}]}

`, name)
		})
		session := playAt(t, address, `targets: [{url: BOT, protocol: langgraph, agent: desk, tools: [IssueRefund]}]
scripts: [{id: s, interactions: [{user_message: Hi, reference_tool_calls: [], checks: [{type: tool_call, tool: IssueRefund, max_times: 0}]}]}]`)
		c := &session.Conversations[0]
		if wantVerdict(t, c, status); c.Turns[0].Text != "Done." {
			t.Errorf("the turn is %s", verdictOf(c))
		}
	}
}
