package protocol_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
)

// outages has each framework's words for losing its model.
var outages = map[string]string{
	"langgraph": "OpenAIInvalidRequestError", "adk": "context length exceeded", "ag-ui": "context length exceeded",
	"vercel-ai": "An error occurred.", "a2a": "Upstream model unavailable", "openai": "context length exceeded", "rasa": "the action server is down",
}

// exchange is one request to a real server, with its answer.
type exchange struct {
	Request, Body, Type, Answer string
	Status                      int
}

type play struct {
	name  string
	suite eval.Suite
	check func(*testing.T, eval.Conversation)
}

// plays are each script of the examples against each of its targets, with a failure and opening messages beside them.
func plays(t *testing.T) (all []play) {
	files, _ := filepath.Glob("../../../../examples/agents/frameworks/*.yaml")
	if len(files) == 0 {
		t.Fatal("no examples")
	}
	for _, file := range files {
		example, problems, err := suite.Load(t.Context(), []string{file}, suite.Options{})
		if err != nil || len(problems) > 0 {
			t.Fatal(file, err, problems)
		}
		for _, target := range example.Targets {
			add := func(script eval.Script, check func(*testing.T, eval.Conversation)) {
				one, spec := example, *target.HTTP
				one.Targets, one.Scripts = []eval.TargetSpec{{Name: target.Name, HTTP: &spec}}, []eval.Script{script}
				all = append(all, play{target.Name + "-" + script.ID, one, check})
			}
			name := target.HTTP.Protocol
			for _, script := range example.Scripts {
				add(script, func(t *testing.T, c eval.Conversation) { passes(t, name, c) })
			}
			if words := outages[name]; words != "" {
				message := "Refund order 42 please, during an outage"
				if name == "openai" { // it runs no tool, so it has no second step to fail in
					message = "Hello, during an outage"
				}
				add(eval.Script{ID: "outage", Interactions: []eval.Interaction{{UserMessage: message}}},
					func(t *testing.T, c eval.Conversation) { errs(t, name, c, words) })
			}
			if name == "adk" || name == "ag-ui" || name == "vercel-ai" {
				turns := []eval.Interaction{{UserMessage: "Refund order 99"}, {UserMessage: "No, keep it"}, {UserMessage: "Hello"}}
				add(eval.Script{ID: "denial", Interactions: turns}, denies)
			}
			if name == "langgraph" || name == "ag-ui" || name == "vercel-ai" || name == "openai" {
				add(withOpening(), func(t *testing.T, c eval.Conversation) {
					if turn := c.Turns[0]; turn.Text != "It was order 7." || len(turn.ToolCalls) > 0 {
						t.Errorf("%q, %v, %+v", turn.Text, turn.ToolCalls, turn.Scores)
					}
				})
			}
		}
	}
	return all
}

func withOpening() eval.Script {
	var earlier eval.Reply
	earlier.AddCall(eval.ToolCall{Name: "lookup_order", Arguments: []byte(`{"order_id":"7"}`), Result: []byte(`{"order_id":"7"}`)}, false)
	earlier.AddText("Found it.")
	return eval.Script{
		ID: "opening", Messages: []eval.Message{{Role: eval.RoleUser, Content: "Find my order"}, earlier.Message()},
		Interactions: []eval.Interaction{{UserMessage: "Which order was that?"}},
	}
}

func passes(t *testing.T, name string, c eval.Conversation) {
	for _, turn := range c.Turns {
		if turn.Status != eval.Passed {
			t.Errorf("%s: %q, %+v", turn.UserMessage, turn.Text, turn.Scores)
		}
		for _, call := range turn.ToolCalls {
			if name != "openai" && (call.ID == "" || !strings.Contains(string(call.Result), `"total"`) && !strings.Contains(string(call.Result), "true")) {
				t.Errorf("%s has the id %q and the result %s", call.Name, call.ID, call.Result)
			}
		}
	}
	if usage := c.Turns[0].Usage; (name == "langgraph" || name == "adk" || name == "openai") && (usage.Calls == 0 || usage.InputTokens != 10*usage.Calls) {
		t.Errorf("usage: %+v", usage)
	}
}

func denies(t *testing.T, c eval.Conversation) {
	if len(c.Turns) != 3 || c.Turns[2].Text != "Hello, how can I help?" {
		t.Fatalf("%+v", c.Turns[len(c.Turns)-1].Scores)
	}
	if calls := c.Turns[1].ToolCalls; len(calls) != 1 || calls[0].Name != "issue_refund" || calls[0].Error == "" {
		t.Errorf("a denied call should fail: %s", steps(c.Turns[1].Reply))
	}
}

func errs(t *testing.T, name string, c eval.Conversation, words string) {
	turn := c.Turns[0]
	callsFirst := name != "a2a" && name != "openai" && name != "rasa"
	if turn.Status != eval.Errored || !strings.Contains(turn.Scores[0].Reason, words) || callsFirst && len(turn.ToolCalls) != 1 {
		t.Errorf("%s, %d calls, %+v", turn.Status, len(turn.ToolCalls), turn.Scores)
	}
}

func (p play) run(t *testing.T) eval.Conversation {
	session, err := engine.Run(t.Context(), p.suite)
	if err != nil {
		t.Fatal(err)
	}
	p.check(t, session.Conversations[0])
	return session.Conversations[0]
}

var (
	origin = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	uuids  = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// With UPDATE_GOLDEN=1 it renews the recordings.
func TestRealAgentsSpeakTheirProtocols(t *testing.T) {
	needAgents(t)
	for _, p := range plays(t) {
		t.Run(p.name, func(t *testing.T) {
			var lines bytes.Buffer
			for _, turn := range p.run(t).Turns {
				for _, e := range turn.Exchanges {
					line, _ := json.Marshal(exchange{e.Method + " " + origin.ReplaceAllString(e.URL, ""), e.RequestBody, e.ResponseHeaders["Content-Type"], e.ResponseBody, e.Status})
					lines.Write(append(line, '\n'))
				}
			}
			if os.Getenv("UPDATE_GOLDEN") != "" {
				if err := os.WriteFile("testdata/"+p.name+".jsonl", lines.Bytes(), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func recording(t *testing.T, name string) (all []exchange) {
	lines, err := os.ReadFile("testdata/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var e exchange
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		all = append(all, e)
	}
	return all
}

// Each request must be the one that the real server took, but for its random ids.
func TestRecordedFrameworks(t *testing.T) {
	plain := func(request string) string {
		return uuids.ReplaceAllString(strings.Replace(request+" ", "/ ", " ", 1), "ID")
	}
	for _, p := range plays(t) {
		t.Run(p.name, func(t *testing.T) {
			var lock sync.Mutex
			left := recording(t, p.name)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				lock.Lock()
				defer lock.Unlock()
				body, _ := io.ReadAll(r.Body)
				if len(left) == 0 {
					t.Errorf("one request too many: %s", r.URL)
					return
				}
				e := left[0]
				if left = left[1:]; plain(r.Method+" "+r.URL.Path) != plain(e.Request) || plain(string(body)) != plain(e.Body) {
					t.Errorf("sent %s %s %s\nwant %s %s", r.Method, r.URL, body, e.Request, e.Body)
				}
				w.Header().Set("Content-Type", e.Type)
				w.WriteHeader(e.Status)
				_, _ = io.WriteString(w, e.Answer)
			}))
			defer server.Close()
			spec := p.suite.Targets[0].HTTP
			spec.URL = origin.ReplaceAllString(spec.URL, server.URL)
			p.run(t)
		})
	}
}
