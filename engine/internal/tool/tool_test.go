package tool

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

const canary = "dummy-canary-71"

func newSet(spec eval.ChatSpec, code eval.CodePolicy) (*Set, error) {
	suite := &eval.Suite{Targets: []eval.TargetSpec{{Chat: &spec}}, Env: func(name string) (string, bool) { return canary, name == "SHOP_TOKEN" }}
	return New(&spec, Env{Suite: suite, Secrets: secret.Of(suite), Code: code})
}

func tryOpen(t *testing.T, spec eval.ChatSpec) (*Session, error) {
	t.Helper()
	set, err := newSet(spec, eval.CodeSandboxed)
	if err != nil {
		t.Fatal(err)
	}
	session, err := set.Open(t.Context(), "c")
	if err == nil {
		t.Cleanup(session.Close)
	}
	return session, err
}

func open(t *testing.T, spec eval.ChatSpec) *Session {
	t.Helper()
	session, err := tryOpen(t, spec)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

// outcome makes a call, and gives its result, "error: " and what the model is told, or the cause and why there is no answer.
func outcome(t *testing.T, turn *Turn, name, arguments string) string {
	t.Helper()
	call := eval.ToolCall{Name: name, Arguments: json.RawMessage(arguments)}
	exchange, err := turn.Answer(t.Context(), &call)
	if shown := fmt.Sprint(exchange, err); strings.Contains(shown, canary) {
		t.Errorf("a secret shows in %s", shown)
	}
	switch {
	case err != nil:
		return transport.Cause(err) + ": " + err.Error()
	case call.Error != "":
		return "error: " + call.Error
	}
	return string(call.Result)
}

func wantOutcome(t *testing.T, got string, want ...string) {
	t.Helper()
	for i, part := range want {
		if i == 0 && !strings.HasPrefix(got, part) || !strings.Contains(got, part) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestTheFirstResultThatFitsAnswers(t *testing.T) {
	entry := func(when, result string) eval.ToolResult {
		return eval.ToolResult{When: []byte(when), Result: []byte(result)}
	}
	session := open(t, eval.ChatSpec{Tools: []eval.Tool{{Name: "f", Results: []eval.ToolResult{
		entry(`{"id":"1"}`, "0"), entry(`{"n":25}`, "2"), entry(`{"to":{"stops":["Rome","Oslo"]}}`, "3"),
	}}}})
	turn := session.Turn(&eval.Request{Script: &eval.Script{ToolResults: map[string][]eval.ToolResult{"f": {entry(`{"id":"1"}`, "1")}}}})
	for arguments, want := range map[string]string{
		`{"id":"1","more":true}`: "1", `{"n":25.0}`: "2", `{"to":{"by":"air","stops":["Rome","Oslo"]}}`: "3",
		`{"to":{"stops":["Oslo","Rome"]}}`: "no tool result", `{"id":1}`: `no tool result: no result fits the call f {"id":1}`,
		`"{\"id\":"`: "error: the arguments are not",
	} {
		wantOutcome(t, outcome(t, turn, "f", arguments), want)
	}
}

func TestAResultGivenOnceIsUsedUpForItsConversation(t *testing.T) {
	var earlier eval.Reply
	earlier.AddCall(eval.ToolCall{Name: "f", Arguments: []byte(`{}`), Result: []byte("1")}, false)
	script := &eval.Script{Messages: []eval.Message{earlier.Message()}, ToolResults: map[string][]eval.ToolResult{
		"f": {{Result: []byte("1"), Once: true}, {Result: []byte("2"), Once: true}, {Result: []byte("3")}},
	}}
	session := open(t, eval.ChatSpec{Tools: []eval.Tool{{Name: "f"}}})
	for turns, want := range []string{"1233", "2333"} { // the opening messages use nothing up
		request := &eval.Request{Script: script, History: []eval.Message{earlier.Message(), earlier.Message()}[:turns+1]}
		turn, got := session.Turn(request), ""
		for range 4 {
			got += outcome(t, turn, "f", `{}`)
		}
		wantOutcome(t, got, want)
	}
}

func TestAURLIsCalledExactlyOnce(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/hang" { // on a slow machine it may arrive late, or never
			calls.Add(1)
		}
		body, _ := io.ReadAll(r.Body)
		switch status, _ := strconv.Atoi(r.URL.Path[1:]); {
		case r.URL.Path == "/hang":
			<-r.Context().Done()
		case r.URL.Path == "/typo":
			http.NotFound(w, r)
		case r.URL.Path == "/proxy":
			http.Error(w, "<html>Access denied</html>", http.StatusForbidden)
		case r.URL.Path == "/die":
			panic(http.ErrAbortHandler)
		case status == http.StatusOK:
			_, _ = fmt.Fprintf(w, `{"got":%s,"known":%v}`, body, r.Header.Get("X-Shop") == canary)
		default:
			http.Error(w, `{"error":"no such order"}`, status)
		}
	}))
	defer server.Close()
	for path, want := range map[string][]string{
		"200": {`{"got":{"id":7},"known":true}`}, "404": {"error: no such order"},
		"401": {"tool error", "HTTP 401"}, "429": {"tool error", "HTTP 429"}, "503": {"tool error", "the tool f", "HTTP 503"}, "die": {"tool error", "closed"},
		"hang": {"tool timeout", "raise timeout"}, "typo": {"tool error", "check its url"}, "proxy": {"tool error", "HTTP 403"},
	} {
		spec := &eval.ToolServer{URL: server.URL + "/" + path, Headers: map[string]string{"X-Shop": "${SHOP_TOKEN}"}}
		if path == "hang" {
			spec.Timeout = eval.Duration(200 * time.Millisecond)
		}
		turn := open(t, eval.ChatSpec{Tools: []eval.Tool{{Name: "f", Server: spec}}}).Turn(&eval.Request{})
		before := calls.Load()
		if wantOutcome(t, outcome(t, turn, "f", `{"id":7}`), want...); path != "hang" && calls.Load() != before+1 {
			t.Errorf("%s was called %d times", path, calls.Load()-before)
		}
	}
}

func TestACommandAnswersRefusesOrCrashes(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	for program, want := range map[string][]string{
		`cat`: {`{"id":"$(id)"}`}, `echo done`: {`"done"`}, `echo no such order; exit 1`: {"error: no such order"},
		`echo "bad key $0" >&2; exit 3`:                     {"tool error", "exit code 3", "bad key ${SHOP_TOKEN}"},
		`echo half; kill -9 $$`:                             {"tool error"},
		`echo connecting; echo no database >&2; exit 1`:     {"tool error", "no database"},
		`echo '{"error":"too late"}'; echo log >&2; exit 1`: {"error: too late"},
		`sleep 60`: {"tool timeout"},
	} {
		command := &eval.CommandSpec{Args: []string{"sh", "-c", program, "${SHOP_TOKEN}"}}
		if want[0] == "tool timeout" {
			command.Timeout = eval.Duration(50 * time.Millisecond)
		}
		spec := eval.ChatSpec{Tools: []eval.Tool{{Name: "f", Server: &eval.ToolServer{Command: command}}}}
		wantOutcome(t, outcome(t, open(t, spec).Turn(&eval.Request{}), "f", `{"id":"$(id)"}`), want...)
		for _, spec := range []eval.ChatSpec{spec, {MCP: []eval.ToolServer{{Command: command}}}} {
			if _, err := newSet(spec, eval.CodeRefused); err == nil || !strings.Contains(err.Error(), "--allow-code") {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestAResultWaitsForTheCallThatChangedIt(t *testing.T) {
	script := &eval.Script{ToolResults: map[string][]eval.ToolResult{
		"cancel": {{When: []byte(`{"id":1,"pin":0}`), Error: "wrong PIN"}, {Result: []byte(`"ok"`)}},
		"get":    {{After: &eval.EarlierCall{Tool: "cancel", When: []byte(`{"id":1}`)}, Result: []byte(`"cancelled"`)}, {Result: []byte(`"open"`)}},
	}}
	session := open(t, eval.ChatSpec{})
	turn := session.Turn(&eval.Request{Script: script})
	for _, step := range [][2]string{{`{"id":2}`, "open"}, {`{"id":1,"pin":0}`, "open"}, {`{"id":1}`, "cancelled"}} {
		outcome(t, turn, "cancel", step[0])
		if got := outcome(t, turn, "get", "{}"); !strings.Contains(got, step[1]) {
			t.Errorf("after cancel %s: got %s, want %s", step[0], got, step[1])
		}
	}
	earlier := eval.Reply{ToolCalls: []eval.ToolCall{{Name: "cancel", Arguments: []byte(`{"id":1}`), Result: []byte(`"ok"`)}}}
	turn = session.Turn(&eval.Request{Script: script, History: []eval.Message{earlier.Message()}})
	if got := outcome(t, turn, "get", "{}"); !strings.Contains(got, "cancelled") {
		t.Errorf("in the next turn: got %s", got)
	}
}

func TestWhenReadsArgumentsAsChecksDoButToTheLetter(t *testing.T) {
	for _, c := range []struct {
		when, arguments string
		fits            bool
	}{
		{`{"booking.time":"9:00"}`, `{"booking":{"time":"9:00"}}`, true},
		{`{"filter":{}}`, `{"filter":{}}`, true},
		{`{"filter":{}}`, `{"filter":{"open":true}}`, false},
		{`{"notes":[{}]}`, `{"notes":[{"text":"Call back"}]}`, true},
		{`{"notes":[{}]}`, `{"notes":[]}`, false},
		{`{"coupon":null}`, `{}`, true},
		{`{"coupon":null}`, `{"coupon":"X"}`, false},
		{`{"code":"AB1"}`, `{"code":"ab1"}`, false},
	} {
		if Fits(&eval.ToolResult{When: []byte(c.when)}, &eval.ToolCall{Arguments: []byte(c.arguments)}) != c.fits {
			t.Errorf("%s fits %s: want %v", c.when, c.arguments, c.fits)
		}
	}
}
