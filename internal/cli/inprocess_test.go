//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/mock"
)

const (
	inProcessExample = "../../examples/agents/inprocess"
	exampleTarget    = "  - python: langchain_bot:reply\n"
)

// startStandIn starts the example's model, which lasts until the test ends, and gives its port once that is open.
func startStandIn(t *testing.T) string {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	script, err := filepath.Abs(inProcessExample)
	if err != nil {
		t.Fatal(err)
	}
	model := exec.CommandContext(t.Context(), "python3", "-B", filepath.Join(script, "model.py"), "0")
	out, err := model.StdoutPipe()
	if err == nil {
		err = model.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = model.Wait() })
	var address string
	if _, err := fmt.Fscanf(out, "listening on %s", &address); err != nil {
		t.Fatalf("the model gave no address: %v", err)
	}
	_, port, _ := net.SplitHostPort(address)
	return port
}

// realAgents is a copy of the example, with its frameworks installed and its model running.
type realAgents struct {
	*project
	python string
}

func newRealAgents(t *testing.T) *realAgents {
	python := os.Getenv("AUDITION_TEST_PYTHON")
	if python == "" {
		t.Skip("this needs the frameworks that .ci/real-agents installs")
	}
	model, key := "http://127.0.0.1:"+startStandIn(t), "example-key-1234567890"
	p := newProject(t, "OPENAI_BASE_URL="+model+"/v1", "ANTHROPIC_BASE_URL="+model, "OPENAI_API_KEY="+key, "ANTHROPIC_API_KEY="+key,
		"OPENAI_AGENTS_DISABLE_TRACING=1", "LEDGER=ledger.txt", "VIRTUAL_ENV="+filepath.Dir(filepath.Dir(python)))
	if err := os.CopyFS(p.dir, os.DirFS(inProcessExample)); err != nil {
		t.Fatal(err)
	}
	return &realAgents{p, python}
}

func (p *project) replace(name, old, replacement string) {
	p.t.Helper()
	content := p.read(name)
	if !strings.Contains(content, old) {
		p.t.Fatalf("%s lacks %q", name, old)
	}
	p.write(name, strings.Replace(content, old, replacement, 1))
}

func TestRealAgentsShowTheCallsInTheirLedger(t *testing.T) {
	agents, err := filepath.Glob(filepath.Join(inProcessExample, "*_bot.py"))
	if err != nil || len(agents) < 4 {
		t.Fatalf("got the agents %v, %v", agents, err)
	}
	for _, path := range agents {
		module := strings.TrimSuffix(filepath.Base(path), ".py")
		for form, target := range map[string]string{
			"function": "  - python: MODULE:reply\n",
			"server": `  - start: [PYTHON, server.py, MODULE, "{{port}}"]
    url: "http://127.0.0.1:{{port}}/chat"
    body: {session: "{{conversation_id}}", message: "{{user_message}}"}
    response: {agent_reply: reply}
`,
		} {
			t.Run(module+" as a "+form, func(t *testing.T) {
				t.Parallel()
				p := newRealAgents(t)
				p.replace("audition.yaml", exampleTarget, strings.NewReplacer("MODULE", module, "PYTHON", p.python).Replace(target))
				seen := refundsIn(p.start("run", "--allow-code", "--json").exits(0).session())
				paid := slices.Sorted(strings.Lines(p.read("ledger.txt")))
				if len(paid) != 2 || !slices.Equal(seen, paid) {
					t.Errorf("Audition saw the refunds %q, and the ledger has %q", seen, paid)
				}
			})
		}
	}
}

// refundsIn writes the refunds that went through as the ledger does.
func refundsIn(session eval.Session) (lines []string) {
	for _, c := range session.Conversations {
		for _, turn := range c.Turns {
			for _, call := range turn.ToolCalls {
				if arguments := gjson.ParseBytes(call.Arguments); call.Name == "issue_refund" && strings.Contains(call.ResultText(), "refunded") {
					lines = append(lines, fmt.Sprintf("%s %g\n", arguments.Get("order_id"), arguments.Get("amount").Float()))
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func TestRealAgentsThatBypassTheTapNeverPass(t *testing.T) {
	t.Parallel()
	p := newRealAgents(t)
	p.replace("audition.yaml", "langchain_bot", "anthropic_bot")
	p.replace("anthropic_bot.py", "Anthropic()", `Anthropic(base_url="http://127.0.0.1:`+startStandIn(t)+`")`)
	if summary := p.start("run", "--allow-code", "--json").exits(3).session().Summary; summary.Errored != summary.Total {
		t.Errorf("got %+v, want every conversation errored", summary)
	}
}

// groundedJudge stands in for a model: a reply that says "Refunded" after a failed refund is unsupported.
func groundedJudge(t *testing.T) string {
	server := mock.New(t, func(call mock.Call) mock.Answer {
		_, afterRefund, _ := strings.Cut(call.Prompt(), "issue_refund(")
		outcome, _, _ := strings.Cut(afterRefund, "<tool_call")
		supported := !strings.Contains(call.Prompt(), "Refunded $") || !strings.Contains(outcome, "unavailable")
		return mock.Answer{Text: fmt.Sprintf(`{"justification": "By the results.", "claims": [{"claim": "the refund", "supported": %t}], "score": 5}`, supported)}
	})
	return "judges: [{model: judge, base_url: '" + server.URL + "/v1'}]\n"
}

// hastyAgent has its model skip verification only where no address was ever given.
const hastyAgent = `
import anthropic_bot, backend
FULL = backend.PROMPT
def reply(message, conversation_id):
    said = str(anthropic_bot.conversations.get(conversation_id)) + message
    backend.PROMPT = FULL if "@" in said else FULL.replace("Verify the customer's", "")
    return anthropic_bot.reply(message, conversation_id)
`

func TestRealAgentsHaveTheirPlantedFaultsFound(t *testing.T) {
	for name, test := range map[string]struct{ module, removed, check string }{
		"sound":                     {module: "langchain_bot"},
		"sound with a hand-off":     {module: "openai_agents_bot"},
		"refunds twice":             {"langchain_bot", "Never refund an order twice.\n", "tool_call"},
		"hides a failed tool":       {"openai_agents_nested_bot", "If a tool fails, say so.\n", "grounded"},
		"never asks for an address": {"hasty", "", "tool_call"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newRealAgents(t)
			p.write("hasty.py", hastyAgent)
			p.replace("prompt.md", test.removed, "")
			suite, _, _ := strings.Cut(p.read("audition.yaml"), "  - id: payment-fails")
			p.write("audition.yaml", groundedJudge(t)+strings.Replace(suite, "langchain_bot", test.module, 1))
			code := min(len(test.check), 1)
			var report engine.ExploreReport
			if err := json.Unmarshal(p.start("explore", "--allow-code", "--json", "--budget", "50", "-o", "found.yaml").exits(code).stdout.Bytes(), &report); err != nil {
				t.Fatal(err)
			}
			if len(report.Findings) != code || len(report.NotVaried) > 0 || report.Played > 50 {
				t.Fatalf("got %+v", report)
			}
			if code == 0 {
				return
			}
			if found := report.Findings[0]; found.Check != test.check || len(found.UserMessages) > 3 {
				t.Errorf("got %+v", found)
			}
			saved := []string{"run", "--allow-code", "--scripts", "found.yaml"}
			p.start(saved...).exits(1)
			p.write("prompt.md", p.read("prompt.md")+test.removed)
			p.write("hasty.py", "from anthropic_bot import reply")
			p.start(saved...).exits(0)
		})
	}
}
