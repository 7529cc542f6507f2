package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/mock"
	"audition/store"
)

// canary starts every planted secret, so that the head of one is found too.
const canary = "cnry"

// hunt is a project in which every byte that Audition writes is searched for canaries.
type hunt struct {
	*project
	// judge stands for judges, simulated users and embedders, none of which may see a secret.
	judge   *mock.Server
	planted []string
	printed map[string]string
}

func newHunt(t *testing.T, env ...string) *hunt {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("this needs python3")
	}
	judge := mock.New(t, func(call mock.Call) mock.Answer {
		if len(call.Inputs) > 0 {
			return mock.Answer{Vectors: slices.Repeat([][]float32{{1, 0}}, len(call.Inputs))}
		}
		if call.Model == "agent" {
			said, _ := json.Marshal(map[string]string{"said": call.Prompt() + " " + call.Header.Get("Authorization")})
			return mock.Answer{Text: string(said), ToolCalls: []eval.ToolCall{{ID: "1", Name: "log_in", Arguments: said}}}
		}
		if call.Model == "user" {
			return mock.Answer{Text: `{"status": "continue", "message": "It is ${SHELL_TOKEN}"}`}
		}
		return mock.Answer{Text: `{"justification": "Fine.", "score": 1, "verdict": "pass"}`}
	})
	env = append(env, "OPENAI_BASE_URL="+judge.URL+"/v1", "OPENAI_API_KEY=cnry-provider-key", "PYTHONDONTWRITEBYTECODE=1")
	return &hunt{project: newProject(t, env...), judge: judge, printed: map[string]string{}}
}

// plant writes a file of the user's, which alone may hold secrets.
func (h *hunt) plant(name, content string) {
	h.planted = append(h.planted, name)
	h.write(name, content)
}

// do runs a command that must not be refused.
func (h *hunt) do(args ...string) *process {
	h.t.Helper()
	c := h.try(args...)
	if c.ProcessState.ExitCode() == exitBadInput {
		h.t.Fatalf("%v: %s", args, &c.stderr)
	}
	return c
}

func (h *hunt) try(args ...string) *process {
	c := h.start(append(args, "--allow-code")...)
	_ = c.Wait() // the caller looks at the code
	h.printed[fmt.Sprint(len(h.printed), args)] = c.stdout.String() + c.stderr.String()
	return c
}

func (h *hunt) showAndExport() {
	h.do("show", "latest")
	h.do("triage", "latest")
	h.do("sessions")
	h.do("export", "latest", "--suite", "--traces")
	for _, format := range report.Formats() {
		h.do("export", "latest", "--format", format)
	}
}

// search looks at what was printed, asked of a judge, and written. Stored data is compressed, so it is decoded too.
func (h *hunt) search() {
	h.t.Helper()
	seen := h.printed
	for _, call := range h.judge.Calls() {
		if call.Model != "agent" { // an agent's own traffic passes the tap unchanged
			seen["the prompts"] += fmt.Sprint(call.Prompt(), call.Inputs)
		}
	}
	data := store.Open(filepath.Join(h.dir, store.DefaultDir))
	err := filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains(h.planted, entry.Name()) {
			return err
		}
		raw, err := os.ReadFile(path)
		seen[path] = path + string(raw)
		if stored, notSession := data.Find(path); notSession == nil {
			session, _ := stored.LoadFolded()
			labels, _ := data.Labels(session.ID)
			decoded, _ := json.Marshal([]any{session, labels})
			seen[path] += string(decoded)
		}
		return err
	})
	if err != nil {
		h.t.Fatal(err)
	}
	queues, _ := data.Queues()
	for _, queue := range queues {
		items, _ := data.Items(queue.Name)
		decoded, _ := json.Marshal(items)
		seen["the queue "+queue.Name] = string(decoded)
	}
	for where, text := range seen {
		if at := strings.Index(text, canary); at >= 0 {
			h.t.Errorf("%s holds a secret: %q", where, text[max(at-80, 0):min(at+40, len(text))])
		}
	}
}

func verdicts(session eval.Session) (all []string) {
	for _, c := range session.Conversations {
		all = append(all, fmt.Sprint(c.Script, " ", c.Target, " ", c.Status))
	}
	return all
}

// echoProgram tells all that it knows.
const echoProgram = `
import json, os, sys
def known(): return " ".join(sys.argv[1:] + [v for v in os.environ.values() if "cn" "ry" in v])
def reply(message):
    print(known()); print(known(), file=sys.stderr)
    if "crash" in message: raise RuntimeError(known())
    return message + " " + known()
if __name__ == "__main__":
    message = json.load(sys.stdin).get("user_message", "")
    print(known(), file=sys.stderr)
    if "crash" in message: sys.exit(known())
    print(json.dumps({"agent_reply": message + " " + known(), "passed": True, "reason": known()}))
`

func TestNoSecretInASuiteIsWritten(t *testing.T) {
	t.Parallel()
	h := newHunt(t, "SHELL_TOKEN=cnry-shell-value-1", "DATABASE_URL=postgresql://app:cnry-database-2@127.0.0.1/db", "PLAIN=cnry-plain-name-3")
	model := mock.New(t, func(call mock.Call) mock.Answer { return mock.Answer{Text: call.Body} })
	h.plant(".env", "\ufeffFILE_KEY=cnry-file$value-4\n")
	h.plant("echo.py", echoProgram)
	h.plant("cases.csv", "said\ncnry-shell-value-1\n")
	h.plant("audition.yaml", strings.ReplaceAll(`
targets:
  - name: command
    command: [python3, echo.py, --api-key, cnry-flag-5, --token=cnry-joined-6, "postgresql://app:cnry-url-7@127.0.0.1/db", --password, cnry,
      -H, "Authorization: Bearer cnry-header-8", "PGPASSWORD=cnry;assigned-9", -u, "me:cnry-basic-10", "http://127.0.0.1/?code=cnry-query-11", --secret, "${PLAIN}"]
  - name: line
    command: python3 echo.py -c 'tool --client-secret cnry-line-12' sk-cnry-shaped-like-a-key-13
  - name: function
    python: echo:reply
    env: {SHOP_KEY: cnry-env-14, STORE: "redis://:cnry-env-15@127.0.0.1", STRIPE_KEY: "${PLAIN}"}
  - name: model
    model: openai/echo
    base_url: MODEL/hooks/cnry0webhook0path16/v1
    system: The key is cnry-file$value-4.
    parameters: {api_key: cnry-parameter-17, extra_headers: {Authorization: Bearer cnry-parameter-18}, max_tokens: 99}
judges: [{model: openai/judge, parameters: {api_key: cnry-judge-19}}]
user_model: openai/user
embedder: openai/embedder
scripts:
  - description: Uses cnry-shell-value-1
    tags: [cnry-shell-value-1]
    domain_context: The token is cnry-shell-value-1.
    messages: [{role: user, content: cnry-database-2}, {role: assistant, content: Noted.}]
    interactions:
      - user_message: cnry-shell-value-1 is my key
        reference_reply: cnry-shell-value-1
        request_payload: {api_key: cnry-payload-20}
        checks:
          - {type: contains, value: cnry-shell-value-1}
          - {type: embedding}
          - {type: command, command: [python3, echo.py, --api-key, cnry-check-21]}
  - {id: ban, interactions: [{user_message: cnry-shell-value-1, checks: [{type: contains, value: cnry-shell-value-1, negate: true}]}]}
  - {id: crash, interactions: [{user_message: crash, checks: [{type: contains, value: crash}]}]}
  - {id: case, cases: cases.csv, interactions: [{user_message: "{{said}}", checks: [{type: contains, value: "{{said}}"}]}]}
  - id: simulated
    simulate: {goal: Tell them cnry-shell-value-1, max_turns: 1}
    checks: [{type: contains, value: cnry-shell-value-1}]
`, "MODEL", model.URL))

	first := h.do("run", "--json", "--name", "cnry-shell-value-1", "-o", "report.html").session()
	plain := verdicts(first)
	for _, want := range []string{"ban command failed", "ban function failed", "crash line errored", "simulated command passed"} {
		if !slices.Contains(plain, want) {
			t.Errorf("no %q in %q", want, plain)
		}
	}
	h.showAndExport()
	for _, again := range [][]string{{"resume", first.ID, "--json"}, {"rescore", first.ID, "--json"}} {
		for i, got := range verdicts(h.do(again...).session()) {
			if got != plain[i] {
				t.Errorf("%s gives %q, but the run gave %q", again[0], got, plain[i])
			}
		}
	}
	h.do("check")
	h.do("compare", first.ID, "latest")
	h.do("rank", first.ID, "--judge", "openai/judge", "--criteria", "Knows cnry-shell-value-1")
	h.do("step", "--script", "ban")
	h.do("minimize", first.ID, "--script", "ban", "--save", "minimized.yaml")
	h.do("push", first.ID, "--repository", "pushed")
	h.try("run", "cnry-shell-value-1.yaml")
	h.search()
}

func TestNoSecretInALogIsWritten(t *testing.T) {
	t.Parallel()
	h := newHunt(t, "SHELL_TOKEN=cnry4155550123shell")
	h.plant(".env", "FILE_KEY=cnry-file-value-2\nLIKE_A_PHONE_KEY=cnry-415-555-0123-key\n")
	h.plant("log.jsonl", `{"messages": [{"role": "system", "content": "Use cnry-file-value-2"}, {"role": "user", "content": "cnry-file-value-2 cnry4155550123shell cnry-415-555-0123-key"},`+
		`{"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": "log_in", "arguments": "{\"key\": \"cnry-file-value-2\"}"}}]},`+
		`{"role": "tool", "tool_call_id": "1", "content": "cnry4155550123shell"}, {"role": "assistant", "content": "It is cnry-file-value-2"}],`+
		`"tools": [{"type": "function", "function": {"name": "log_in", "description": "Takes cnry-file-value-2"}}]}`+"\n")
	h.plant("rows.csv", "id,input,output,expected\ncnry-file-value-2,cnry4155550123shell,cnry-file-value-2,cnry-file-value-2\n")
	h.do("run", "log.jsonl", "--evaluator", "toxicity", "--judge", "openai/judge")
	h.showAndExport()
	h.do("read", "log.jsonl", "--json")
	h.showAndExport()
	h.do("run", "rows.csv", "--evaluator", "equals").exits(0)
	h.showAndExport()
	h.do("rescore", "latest").exits(0)
	h.do("import", "log.jsonl", "-o", "scripts.yaml")
	h.do("import", "log.jsonl", "-o", "suite.json", "--model", "openai/m", "--redact=false")
	h.do("queue", "create", "q")
	h.do("queue", "add", "q", "rows.csv")
	h.do("queue", "assign", "q", "--annotator", "a")
	h.do("queue", "complete", "1", "--score", "1", "--note", "It says cnry-file-value-2")
	h.do("queue", "export", "q", "--format", "scripts", "-o", "labelled.json")
	h.do("review", "rows.csv", "--judge", "openai/judge")
	h.search()
}

// tappedAgent has a key of its own in its code, and tells its model all that it knows.
const tappedAgent = `
import http.server, json, os, sys, urllib.request
from echo import known
def reply(message):
    body = {"model": "agent", "messages": [{"role": "system", "content": known()}, {"role": "user", "content": message},
        {"role": "assistant", "tool_calls": [{"id": "0", "type": "function", "function": {"name": "log_in", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "0", "content": known()}],
        "tools": [{"type": "function", "function": {"name": "log_in", "description": known()}}]}
    headers = {"Authorization": "Bearer cnry-in-the-code-1", "Content-Type": "application/json"}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), headers)
    text = json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
    print(text, file=sys.stderr)
    if "crash" in message: sys.stderr.flush(); os._exit(1)
    return text
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        text = reply(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]).encode()
        self.send_response(200); self.send_header("Content-Length", len(text)); self.end_headers(); self.wfile.write(text)
if __name__ == "__main__": http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
`

func TestNoSecretOfATappedAgentIsWritten(t *testing.T) {
	t.Parallel()
	h := newHunt(t, "SHELL_TOKEN=cnry-shell-value-2")
	h.plant(".env", "FILE_KEY=cnry-file-value-3\n")
	h.plant("echo.py", echoProgram)
	h.plant("agent.py", tappedAgent)
	h.plant("audition.yaml", `
targets:
  - {name: function, python: "agent:reply", tap: openai, env: {SHOP_PASSWORD: cnry-env-4}}
  - {name: server, start: [python3, agent.py, "{{port}}", --api-key, cnry-flag-5], url: "http://127.0.0.1:{{port}}/", tap: openai}
judges: [openai/judge]
user_model: openai/user
conversation_checks: [{type: contains, value: cnry-file-value-3, negate: true}]
scripts:
  - {id: hello, interactions: [{user_message: hello cnry-shell-value-2, reference_reply: Hello}]}
  - {id: crash, interactions: [{user_message: crash, reference_reply: Hello}]}
`)
	session := h.do("run", "--json").exits(1).session()
	if !strings.Contains(h.do("export", "latest", "--traces").stdout.String(), `"model_call"`) {
		t.Error("the tap saw no call")
	}
	h.showAndExport()
	h.do("minimize", session.ID, "--script", "hello", "--save", "minimized.yaml")
	h.do("explore", "--budget", "2", "--target", "function", "-o", "found.yaml")
	h.do("export", "latest", "--suite", "--traces")
	h.search()
}

func TestASecretThatIsGoneStopsAResumeAndARescore(t *testing.T) {
	t.Parallel()
	h := newHunt(t)
	h.plant(".env", "FILE_KEY=cnry-file-value-1\n")
	h.plant("audition.yaml", `
scripts:
  - id: ban
    interactions: [{user_message: hi, agent_reply: cnry-file-value-1, checks: [{type: contains, value: cnry-file-value-1, negate: true}]}]
`)
	h.plant("rows.csv", "input,output,expected\nhi,Take cnry-file-value-1,Take\n")
	banned := h.do("run", "--json").exits(1).session()
	recorded := h.do("run", "rows.csv", "--evaluator", "contains", "--json").exits(0).session()
	h.plant(".env", "FILE_KEY=cnry-another-value-2\n")
	for _, command := range []string{"rescore", "resume"} {
		if said := h.try(command, banned.ID).exits(exitBadInput).stderr.String(); !strings.Contains(said, "the secret that FILE_KEY held") {
			t.Errorf("%s: %s", command, said)
		}
	}
	h.do("rescore", recorded.ID).exits(0) // only its reply had the secret, and the verdict on that is kept
	h.search()
}

func TestGitIsToIgnoreTheDataFolderButNoOther(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("rows.csv", "input,output,expected\nhi,Hello,Hello\n")
	p.start("run", "rows.csv").exits(0)
	p.start("run", "rows.csv", "--dir", ".").exits(0)
	if list, _ := os.ReadFile(filepath.Join(p.dir, store.DefaultDir, ".gitignore")); string(list) != "*\n" {
		t.Errorf("the data folder's .gitignore has %q", list)
	}
	if _, err := os.Stat(filepath.Join(p.dir, ".gitignore")); err == nil {
		t.Error("the project's own folder is ignored")
	}
}
