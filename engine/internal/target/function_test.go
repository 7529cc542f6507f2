package target_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
)

// suiteAmong loads a suite that has some files beside it.
func suiteAmong(t *testing.T, files map[string]string, yaml string) eval.Suite {
	t.Helper()
	needPython(t)
	dir := t.TempDir()
	for name, content := range files {
		writeFile(t, filepath.Join(dir, name), content)
	}
	path := filepath.Join(dir, "audition.yaml")
	writeFile(t, path, yaml)
	loaded, _, err := suite.Load(t.Context(), []string{path}, suite.Options{Env: func(string) (string, bool) { return "", false }})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

// saying writes a script for each message, whose reply must hold that message.
func saying(messages ...string) string {
	yaml := "\nscripts:\n"
	for _, message := range messages {
		yaml += fmt.Sprintf("  - {id: %s, interactions: [{user_message: %[1]s, checks: [{type: contains, value: %[1]s}]}]}\n", message)
	}
	return yaml
}

const twoConversations = `
scripts:
  - {id: first, interactions: [{user_message: one, checks: &any [{type: regex, value: .}]}, {user_message: two, checks: *any}]}
  - {id: second, interactions: [{user_message: three, checks: *any}]}
`

func repliesOf(t *testing.T, session eval.Session) string {
	t.Helper()
	var replies []string
	for _, id := range []string{"first", "second"} {
		c := scriptOf(t, session, id)
		wantVerdict(t, c, eval.Passed)
		for _, turn := range c.Turns {
			replies = append(replies, turn.Text)
		}
	}
	return strings.Join(replies, " | ")
}

func TestAFunctionKeepsItsConversationsApart(t *testing.T) {
	t.Parallel()
	for name, agent := range map[string]string{
		"by a process for each": "heard = []\ndef reply(text):\n  heard.append(text)\n  return ' '.join(heard)",
		"by the conversation's id": `heard = {}
async def reply(text, conversation_id, tone="dry"):
  heard.setdefault(conversation_id, []).append(text)
  return {"agent_reply": " ".join(heard[conversation_id])}`,
		"by the messages": `def reply(messages):
  yield " ".join(m["content"] for m in messages if m["role"] == "user")`,
	} {
		session := playInOrder(t, suiteAmong(t, map[string]string{"shop/support.py": agent}, "targets: [{python: shop/support.py:reply}]"+twoConversations))
		if got := repliesOf(t, session); got != "one | one two | three" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

const noisyFunction = `
import logging, os, subprocess, sys, time
print('{"agent_reply": "loading"}')
def reply(message, conversation_id):
    print('{"agent_reply": "a print"}', end="")
    logging.error("a log line")
    os.write(1, b"\xff from C\n")
    subprocess.run(["cat"])
    if message == "raises": raise KeyError("no such order")
    if message == "exits": sys.exit("bye")
    if message == "dies":
        print("out of memory", flush=True)
        os._exit(9)
    if message == "hangs": time.sleep(600)
    if message == "nothing": return None
    return message
`

func TestAFunctionsFaultsEndOnlyTheirOwnTurns(t *testing.T) {
	t.Parallel()
	session := playInOrder(t, suiteAmong(t, map[string]string{"support.py": noisyFunction},
		"targets: [{python: support:reply, timeout: 3s}]"+saying("before", "raises", "exits", "dies", "hangs", "nothing", "after")))
	wantVerdict(t, scriptOf(t, session, "before"), eval.Passed)
	wantVerdict(t, scriptOf(t, session, "raises"), eval.Errored, "reply raised KeyError at support.py:9: 'no such order'")
	wantVerdict(t, scriptOf(t, session, "exits"), eval.Errored, "SystemExit", "bye")
	wantVerdict(t, scriptOf(t, session, "dies"), eval.Errored, "support:reply ended with exit code 9: out of memory")
	wantVerdict(t, scriptOf(t, session, "hangs"), eval.Errored, "support:reply timed out after 3s", "raise the target's timeout")
	wantVerdict(t, scriptOf(t, session, "nothing"), eval.Errored, "returned None", "return the reply as text")
	wantVerdict(t, scriptOf(t, session, "after"), eval.Passed)
	if log := scriptOf(t, session, "raises").Turns[0].Exchanges[0].ResponseHeaders["stderr"]; !strings.Contains(log, "Traceback") {
		t.Errorf("the turn's log has no traceback: %q", log)
	}
}

func TestAFunctionThatCannotLoadNamesTheFix(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"support.py": "def answer(message): return message\ndef picky(message, user): return message",
		"needy.py":   "import a_framework_that_is_not_there",
		"broken.py":  "x = 1\nraise ValueError('set SHOP_URL')",
		"false":      "#!/bin/sh\necho 'not a python' >&2\nexit 2",
	}
	for target, words := range map[string][]string{
		"python: elsewhere:reply":                      {"there is no module elsewhere", "name its folder in dir"},
		"python: support:reply":                        {"has no reply", "its functions are answer, picky"},
		"python: support:picky":                        {"picky needs user", "give it a default"},
		"python: needy:reply":                          {"needs a_framework_that_is_not_there", "name its Python in interpreter"},
		"python: broken:reply":                         {"importing broken raised ValueError at broken.py:2: set SHOP_URL"},
		"python: support:answer, interpreter: ./gone":  {"cannot start", "gone", "name your Python in interpreter"},
		"python: support:answer, interpreter: ./false": {"exit code 2 before it had loaded support:answer: not a python"},
	} {
		session := playInOrder(t, suiteAmong(t, files, "targets: [{"+target+"}]"+saying("one", "two")))
		wantVerdict(t, scriptOf(t, session, "two"), eval.Errored, words...)
	}
}

func TestAFunctionNeedsAllowCodeAndShowsInTheTrustPrompt(t *testing.T) {
	loaded := suiteAmong(t, nil, "targets: [{python: support:reply, env: {PYTHONPATH: elsewhere}}]"+saying("one"))
	if _, err := engine.New(loaded, engine.Options{}); err == nil || !strings.Contains(err.Error(), "--allow-code") {
		t.Errorf("got %v, want a refusal", err)
	}
	reaches := strings.Join(engine.Reaches(&loaded), "\n")
	for _, want := range []string{"runs the Python function support:reply in", "PYTHONPATH=elsewhere"} {
		if !strings.Contains(reaches, want) {
			t.Errorf("%q is not in:\n%s", want, reaches)
		}
	}
}

func TestAFunctionGetsItsVariablesAndTheFoldersPython(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	session := playInOrder(t, suiteAmong(t, map[string]string{
		".env":             "SHOP=north\nTONE=dry\nSHOP_API_KEY=from-the-env-file-1234",
		".venv/bin/python": "#!/bin/sh\nCHOSEN=venv exec python3 \"$@\"",
		"support.py":       "import os\ndef reply(m): return ' '.join([m] + [os.environ[n] for n in 'CHOSEN SHOP TONE SHOP_API_KEY BANK_TOKEN'.split()])",
	}, "targets: [{python: support:reply, env: {TONE: 'warm-${SHOP}', BANK_TOKEN: typed-into-the-suite-5678}}]"+saying("one")))
	if got := scriptOf(t, session, "one").Turns[0].Text; !strings.HasPrefix(got, "one venv north warm-north ") {
		t.Errorf("got %q", got)
	}
	wantHidden(t, session, "from-the-env-file-1234", "typed-into-the-suite-5678")
}

// exportingAgent sends OTLP by hand, with a trace id of its own, to the endpoint that it is given.
const exportingAgent = `
import json, os, sys, urllib.request
def reply(message):
    def text(key, value): return {"key": key, "value": {"stringValue": value}}
    def span(id, parent, attributes):
        return {"traceId": "ab" * 16, "spanId": id * 8, "parentSpanId": parent * 8, "name": "work", "attributes": attributes,
                "startTimeUnixNano": "1", "endTimeUnixNano": "2"}
    spans = [span("01", "", [text("gen_ai.operation.name", "invoke_agent")])]
    if message != "polite":
        spans.append(span("02", "01", [text("gen_ai.operation.name", "execute_tool"), text("gen_ai.tool.name", "lookup" if message == "cut" else "refund"),
                                       text("gen_ai.tool.call.arguments", "{}")]))
    if message == "cut": del spans[0]
    if message != "silent":
        body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(urllib.request.Request(os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"], body, {"Content-Type": "application/json"}))
    return message
if __name__ == "__main__":
    print(json.dumps({"agent_reply": reply(json.load(sys.stdin)["user_message"])}))
`

func TestAProgramsSpansShowItsCalls(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"python: support:reply", "command: [python3, support.py]"} {
		yaml := fmt.Sprintf("targets: [{%s, traces: {listen: '%s'}}]\nchecks: [{type: tool_call, tool: refund, max_times: 0}]", target, freeAddress(t))
		session := playInOrder(t, suiteAmong(t, map[string]string{"support.py": exportingAgent}, yaml+saying("pays", "polite", "silent", "cut")))
		wantVerdict(t, scriptOf(t, session, "pays"), eval.Failed, "refund")
		wantVerdict(t, scriptOf(t, session, "polite"), eval.Passed)
		wantVerdict(t, scriptOf(t, session, "silent"), eval.Errored, "exported no spans")
		wantVerdict(t, scriptOf(t, session, "cut"), eval.Errored, "before all of its spans")
	}
}
