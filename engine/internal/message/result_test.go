package message

import (
	"encoding/json"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/values"
)

func returned(text string) *eval.ToolCall {
	return &eval.ToolCall{Name: "verify", Result: eval.JSONOrText(text)}
}

func TestAResultThatIsAnErrorHasFailed(t *testing.T) {
	for _, result := range []string{
		`{"error": "wrong PIN"}`, `{'error': 'wrong PIN'}`, `{"error": {"code": 7, "message": "wrong PIN"}}`, `{"error": true}`,
		`{"status": "error"}`, `{"status": "ERROR", "order_id": "42"}`, `{"status": "failed", "reason": "wrong PIN"}`,
		`{"success": false, "attempts_left": 2}`, `{"ok": false}`, `{"errors": [{"message": "denied"}], "data": null}`,
		`{"statusCode": 500, "body": "down"}`, `{"error_message": "wrong PIN"}`, `{"result": "Error: wrong PIN"}`,
		`{"result": {"content": [{"type": "text", "text": "no"}], "isError": true}}`,
		`{"tool_call_error": true, "result": "wrong PIN"}`,
		`{"type": "tool", "content": "wrong PIN", "tool_call_id": "c", "status": "error"}`,
		`{"type": "tool", "data": {"content": "wrong PIN", "tool_call_id": "c", "status": "error"}}`,
		`{"lc": 1, "type": "constructor", "id": ["langchain_core", "messages", "ToolMessage"], "kwargs": {"content": "no", "status": "error"}}`,
		`content='wrong PIN' name='verify' tool_call_id='c' status='error'`,
		`{"content": [{"type": "text", "text": "wrong PIN"}], "isError": true}`,
		`meta=None content=[TextContent(type='text', text='wrong PIN', annotations=None)] isError=True`,
		`[{"type": "text", "text": "{\"error\": \"wrong PIN\"}"}]`,
		`{"type": "error-text", "value": "wrong PIN"}`, `{"type": "execution-denied"}`,
		`{"toolUseId": "c", "status": "error", "content": [{"text": "wrong PIN"}]}`,
		`{"type": "web_search_tool_result_error", "error_code": "unavailable"}`,
		"Error: wrong PIN", "ERROR - wrong PIN", "[error] wrong PIN", "Error", "Error 503: down", "Error fetching the order: timeout",
		"An error occurred while running the tool. Please try again.", "Error executing tool verify", "Failed to verify",
		"ValueError: wrong PIN", "ValueError('wrong PIN')", "requests.exceptions.HTTPError: 500", "MCP error -32602: bad arguments",
		"Traceback (most recent call last):\n  File", "<tool_use_error>no</tool_use_error>", "The tool call was denied.",
		"wrong PIN\n\nFix the errors and try again.", "Tool execution was not approved.",
	} {
		if words, failed := Failure(returned(result)); !failed || words == "" {
			t.Errorf("%s: failed = %v, in the words %q", result, failed, words)
		}
	}
}

func TestAResultThatMentionsAnErrorHasNotFailed(t *testing.T) {
	for _, result := range []string{
		`{"error": null, "verified": true}`, `{"error": ""}`, `{"error": false}`, `{'error': None}`, `{"error": "none"}`, `{"errors": []}`,
		`{"error": 0.03, "mean": 7}`, `{"errors": 3}`, `{"error": {"code": 0, "message": "fine"}}`, `{"verified": false}`,
		`{"payment_id": "p1", "status": "failed"}`, `{"order": 7, "status": "cancelled"}`, `{"status": "cancelled"}`,
		`{"status": "success", "error": "the last try timed out"}`, `{"lines": [{"error": "disk full"}]}`, `[{"error": "disk full"}]`,
		`{"file": "a.py", "errors": ["unused import"]}`, `{"url": "/old", "status_code": 404}`, `{"message": "Error: is how it starts"}`,
		`{"content": [{"type": "text", "text": "done"}], "isError": false}`,
		"No error found", "Errors: 0", "Error: none", "Failed: 0, passed: 7", "Error rate is 2%", "Error code 42 means a blocked filter",
		"Error handling guide: retry twice", "Failed payments: 2", "The log says Error: disk full", "Exceptional service", "",
	} {
		if words, failed := Failure(returned(result)); failed {
			t.Errorf("%s failed, in the words %q", result, words)
		}
	}
	if Failed(&eval.ToolCall{Name: "verify"}) {
		t.Error("a call with no outcome failed")
	}
}

func TestAResultIsReadAsAValue(t *testing.T) {
	for result, want := range map[string]string{
		`{"a": 1}`:                              `{"a":1}`,
		`{'a': True, 'b': [None, (1, 2.5)]}`:    `{"a":true,"b":[null,[1,2.5]]}`,
		`{1: "it's", 'b': 'caf\xe9\n'}`:         `{"1":"it's","b":"café\n"}`,
		`True`:                                  `true`,
		`12345678901234567890`:                  `12345678901234567890`,
		`Order(id=7, total=Decimal('2.50'))`:    `{"id":7,"total":2.50}`,
		`verified=True tier=<Tier.GOLD: 'g'>`:   `{"tier":"g","verified":true}`,
		`{'on': datetime.date(2024, 5, 1)}`:     `{"on":"2024-05-01"}`,
		`[UUID('a-b')]`:                         `["a-b"]`,
		`"{\"a\": 1}"`:                          `{"a":1}`,
		`{"type": "json", "value": {"a": 1}}`:   `{"a":1}`,
		`{"type": "text", "text": "{'a': 1}"}`:  `{"a":1}`,
		`content='{"a": 1}' tool_call_id='c'`:   `{"a":1}`,
		`{"type": "text", "text": "a", "n": 1}`: `{"n":1,"text":"a","type":"text"}`,
		`[{"text": "a"}, {"text": "b"}]`:        `[{"text":"a"},{"text":"b"}]`,
		`{"content": ["a"], "title": "b"}`:      `{"content":["a"],"title":"b"}`,
		`None of them`:                          `"None of them"`,
		`total=5 euros`:                         `"total=5 euros"`,
		`[2024-05-01]`:                          `"[2024-05-01]"`,
		`007`:                                   `"007"`,
		`(5)`:                                   `"(5)"`,
	} {
		if got := Value(returned(result)); values.CanonicalJSON(got) != values.CanonicalJSON(json.RawMessage(want)) {
			t.Errorf("%s gives %s, not %s", result, got, want)
		}
	}
	if got := Value(&eval.ToolCall{Error: `{"code": 7}`}); values.CanonicalJSON(got) != `{"code":7}` {
		t.Errorf("an error gives %s", got)
	}
	if got := Value(&eval.ToolCall{}); got != nil {
		t.Errorf("no outcome gives %s", got)
	}
	if _, read := Python(strings.Repeat("[", 5000) + strings.Repeat("]", 5000)); read {
		t.Error("endless nesting was read")
	}
}
