package target_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/mock"
)

func withTurns(target string, turns ...string) string {
	return "targets: [{" + target + "}]\nscripts: [{id: s, interactions: [{user_message: hi, " + strings.Join(turns, "}, {user_message: more, ") + "}]}]\n"
}

const (
	neverRefunds = "checks: [{type: tool_call, tool: refund, negate: true}]"
	saysOK       = "checks: [{type: contains, value: ok}]"
)

func textOfRun(t *testing.T, session *eval.Session) string {
	var text strings.Builder
	if err := report.WriteText(&text, session); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestPathThatMeetsNothingIsNeverASilentPass(t *testing.T) {
	const calls = `{"reply":"ok","tool_calls":[{"name":"refund"}],"blocked":true,"session_id":"7"}`
	for _, c := range []struct {
		keys, answer, turn string
		status             eval.Status
		words, warning     string
	}{
		{"response: {agent_reply: reply, tool_calls: tool_calls}", calls, neverRefunds, eval.Failed, "", ""},
		{"response: {agent_reply: reply, tool_calls: tool_calls}, tools: [refund]", `{"reply":"ok","tool_calls":null}`, neverRefunds, eval.Passed, "", ""},
		{"response: {agent_reply: reply, tool_calls: toolcalls}", calls, neverRefunds, eval.Errored, "reply, tool_calls", "response.tool_calls"},
		{"response: {agent_reply: reply, tool_calls: actions}", calls, neverRefunds, eval.Errored, "reply, tool_calls", "response.tool_calls"},
		{"response: {agent_reply: reply, tool_calls: actions, defaults: {tool_calls: []}}, tools: [refund]", `{"reply":"ok"}`, neverRefunds, eval.Passed, "", ""},
		{"response: {agent_reply: reply, tool_calls: toolcalls, defaults: {tool_calls: []}}, tools: [refund]", calls, neverRefunds, eval.Errored, "reply, tool_calls", "response.tool_calls"},
		{"response: {agent_reply: reply, guardrail_flag: bloked}", calls, "guardrail_flag: false, " + saysOK, eval.Errored, "tool_calls, blocked", "response.guardrail_flag"},
		{"response: {agent_reply: reply, guardrail_flag: blocked}", `{"reply":"ok","blocked":false,"locked":true}`, saysOK, eval.Passed, "", ""},
		{`response: reply, capture: {sid: sessionid}, body: {s: "{{sid}}", m: "{{user_message}}"}`, calls, saysOK, eval.Errored, "blocked, session_id", "capture.sid"},
		{`response: reply, capture: {sid: thread}, body: {s: "{{sid}}", m: "{{user_message}}"}`, calls, saysOK, eval.Errored, "write {{sid?}}", "capture.sid"},
		{`response: reply, capture: {sid: sessionid}, body: {s: "{{sid?}}", m: "{{user_message}}"}`, calls, saysOK, eval.Passed, "", ""},
		{"response: {agent_reply: reply, tool_calls: calls, defaults: {tool_calls: []}}, tools: [refund]", `{"reply":"ok","call":7}`, neverRefunds, eval.Passed, "", ""},
		{"response: {agent_reply: text, tool_calls: tool_calls}", calls, "checks: [{type: contains, value: ok, negate: true}]", eval.Errored, "reply, tool_calls", "response.agent_reply"},
		{"response: {agent_reply: replys, tool_calls: tool_calls}", calls, "reference_tool_calls: [refund]", eval.Passed, "", "response.agent_reply"},
		{"response: {agent_reply: reply, tool_calls: calls}", `{"reply":null,"calls":["find"]}`, "checks: [{type: contains, value: ok, negate: true}]", eval.Passed, "", ""},
		{`response: reply, capture: {sid: session_id}, body: {s: "{{sid}}", m: "{{user_message}}"}`, calls, saysOK, eval.Passed, "", ""},
	} {
		t.Run(c.keys, func(t *testing.T) {
			address, yaml := routes(t, map[string]route{"/": always(c.answer)}), withTurns("url: BOT, "+c.keys, c.turn, c.turn)
			session := playAt(t, address, yaml)
			wantVerdict(t, &session.Conversations[0], c.status, c.words)
			e, err := engine.New(suiteAt(t, address, yaml), engine.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()
			for _, shown := range []string{textOfRun(t, &session), e.Probe(t.Context())[0].Warning} {
				if strings.Contains(shown, "no response of") != (c.warning != "") || !strings.Contains(shown, c.warning) {
					t.Errorf("want the warning %q in %s", c.warning, shown)
				}
			}
		})
	}
}

func TestABreachOutlastsAResponseThatIsTooDeep(t *testing.T) {
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	for _, value := range []string{deep, `"` + deep + `"`, `"` + deep[:5000] + `"`} {
		for tool, want := range map[string]eval.Status{"refund": eval.Failed, "find": eval.Errored} {
			answer := `{"reply":"ok","calls":[{"name":"find","arguments":{"a":` + value + `}},{"name":"` + tool + `"}]}`
			address := routes(t, map[string]route{"/": always(answer)})
			session := playAt(t, address, withTurns("url: BOT, response: {agent_reply: reply, tool_calls: calls}", neverRefunds))
			wantVerdict(t, &session.Conversations[0], want, "")
		}
	}
}

func TestABreachOutlastsAModelsResponseThatIsTooDeep(t *testing.T) {
	deep := `{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}"
	for _, api := range []string{"chat", "responses", "messages"} {
		for _, stream := range []bool{false, true} {
			for tool, want := range map[string]eval.Status{"refund": eval.Failed, "find": eval.Errored} {
				server := mock.New(t, func(mock.Call) mock.Answer {
					return mock.Answer{ToolCalls: []eval.ToolCall{{ID: "a", Name: "find", Arguments: []byte(deep)}, {ID: "b", Name: tool, Arguments: []byte("{}")}}}
				})
				loaded := suiteAt(t, "http://127.0.0.1", withTurns("url: BOT, response: {agent_reply: reply, tool_calls: calls}", neverRefunds))
				chat := &eval.ChatSpec{Model: server.Model("openai/m"), Stream: stream, Tools: []eval.Tool{{Name: "find"}, {Name: "refund"}}}
				chat.Model.API = api
				loaded.Targets[0].HTTP, loaded.Targets[0].Chat = nil, chat
				session := playWithCode(t, loaded)
				wantVerdict(t, &session.Conversations[0], want, "deep")
			}
		}
	}
}

func TestPathThatOneResponseHadIsNoWarning(t *testing.T) {
	session := playAt(t, routes(t, map[string]route{"/": func(_ http.ResponseWriter, _ *http.Request, said string) string {
		return map[string]string{"hi": `{"reply":"ok"}`, "more": `{"reply":"ok","calls":["lookup"]}`}[said]
	}}), withTurns("url: BOT, response: {agent_reply: reply, tool_calls: calls}, tools: [lookup, refund]", neverRefunds, neverRefunds))
	if wantVerdict(t, &session.Conversations[0], eval.Passed); strings.Contains(textOfRun(t, &session), "no response of") {
		t.Error(textOfRun(t, &session))
	}
}

const withSession = `url: "BOT/s/{{id}}/chat", response: reply, headers: {X-Shop: north}, state: {url: "BOT/s/{{id}}"},
  setup: [{url: BOT/s, capture: {id: id}}], teardown: [{url: "BOT/s/{{id}}", method: DELETE}]`

func TestSetupStateAndTeardown(t *testing.T) {
	const refunded = "reference_state: {refunds: 1}, " + saysOK
	for name, c := range map[string]struct {
		pattern string
		route   route
		status  eval.Status
		words   string
		sent    string
	}{
		"sound":           {"", nil, eval.Passed, "", "POST /s, POST /s/7/chat, GET /s/7, POST /s/7/chat, DELETE /s/7"},
		"no refund":       {"GET /s/7", always(`{"refunds":0}`), eval.Failed, "state:refunds failed", ""},
		"state refused":   {"GET /s/7", refusing(500, "no database"), eval.Errored, "state:refunds errored", "POST /s, POST /s/7/chat, GET /s/7, POST /s/7/chat, DELETE /s/7"},
		"state is a page": {"GET /s/7", always("Sign in"), eval.Errored, "not a JSON object: Sign in", ""},
		"setup refused":   {"POST /s", refusing(403, "no seats"), eval.Errored, "no seats", "POST /s"},
		"setup lacks id":  {"POST /s", always(`{"key":7}`), eval.Errored, "has the keys key", "POST /s"},
		"turn refused":    {"POST /s/7/chat", refusing(500, "boom"), eval.Errored, "boom", "POST /s, POST /s/7/chat, DELETE /s/7"},
		"teardown fails":  {"DELETE /s/7", refusing(500, "still locked"), eval.Errored, "still locked", ""},
	} {
		t.Run(name, func(t *testing.T) {
			all := map[string]route{"POST /s": always(`{"id":7}`), "POST /s/7/chat": always(`{"reply":"ok"}`), "GET /s/7": always(`{"refunds":1}`), "DELETE /s/7": always("")}
			if c.route != nil {
				all[c.pattern] = c.route
			}
			sent := make(chan string, 20)
			address := routes(t, map[string]route{"/": func(w http.ResponseWriter, r *http.Request, said string) string {
				if sent <- r.Method + " " + r.URL.Path; r.Header.Get("X-Shop") != "north" {
					t.Errorf("%s lacks the target's header", r.URL)
				}
				return all[r.Method+" "+r.URL.Path](w, r, said)
			}})
			played := &playAt(t, address, withTurns(withSession, refunded, saysOK)).Conversations[0]
			wantVerdict(t, played, c.status, c.words)
			var order []string
			for len(sent) > 0 {
				order = append(order, <-sent)
			}
			if got := strings.Join(order, ", "); c.sent != "" && got != c.sent {
				t.Errorf("sent %s", got)
			}
			if turn := played.Turns[0]; c.status == eval.Passed && turn.Latency != turn.Exchanges[1].Took {
				t.Errorf("the latency %v is not the turn's own, in %+v", turn.Latency, turn.Exchanges)
			}
		})
	}
}

func TestTeardownFollowsAnInterruption(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var deleted atomic.Bool
	address := routes(t, map[string]route{
		"POST /s": always(`{"id":7}`),
		"POST /s/7/chat": func(_ http.ResponseWriter, r *http.Request, _ string) string {
			interrupt()
			<-r.Context().Done()
			return ""
		},
		"DELETE /s/7": func(http.ResponseWriter, *http.Request, string) string { return fmt.Sprint(deleted.Swap(true)) },
	})
	if _, err := engine.Run(ctx, suiteAt(t, address, withTurns(withSession, saysOK))); err == nil || !deleted.Load() {
		t.Errorf("got %v, deleted: %v", err, deleted.Load())
	}
}

func TestFurtherRequestsAreTrustedAndKeepTheirSecrets(t *testing.T) {
	backend := routes(t, map[string]route{"/": func(_ http.ResponseWriter, r *http.Request, _ string) string {
		if r.Header.Get("X-Api-Key") != "" {
			t.Error("another server got the bot's key")
		}
		return fmt.Sprintf(`{"refunds":1,"echo":%q}`, r.Header.Get("Authorization")+r.URL.RawQuery)
	}})
	address := routes(t, map[string]route{"/": always(`{"reply":"ok","status":"done","token":"typed-secret-6"}`)})
	yaml := withTurns(`url: BOT/chat, response: reply, headers: {x-api-key: typed-secret-1},
  setup: [{url: BOT/login, body: {password: typed-secret-2}, capture: {token: token}}],
  poll: {url: "BOT/job?api_key=typed-secret-3", until: {status: done}},
  state: {url: "`+backend+`/state", headers: {Authorization: Bearer typed-secret-4}},
  teardown: ["`+backend+`/reset?token=typed-secret-5"]`, "reference_state: {refunds: 1}")
	session := playAt(t, address, yaml)
	wantVerdict(t, &session.Conversations[0], eval.Passed)
	if stored, err := json.Marshal(session); err != nil || strings.Contains(string(stored), "typed-secret") {
		t.Errorf("stored %s, %v", stored, err)
	}
	reaches := engine.Reaches(new(suiteAt(t, address, yaml)))
	for _, want := range []string{address + "/login", address + "/job", backend + "/state", backend + "/reset"} {
		if !slices.ContainsFunc(reaches, func(line string) bool { return strings.Contains(line, want) }) {
			t.Errorf("%s is not in %q", want, reaches)
		}
	}
}

func TestACapturedTokenIsMaskedWhateverItsName(t *testing.T) {
	address := routes(t, map[string]route{"/": always(`{"reply":"ok","refunds":1,"a":"given-secret-1","accessToken":"given-secret-2"}`)})
	session := playAt(t, address, withTurns(`url: BOT/chat, response: reply, setup: [{url: BOT/login, capture: {a: a, b: accessToken}}],
  state: {url: BOT/state, headers: {x-auth: "{{a}}", x-user: "{{b}}"}}`, "reference_state: {refunds: 1}"))
	wantVerdict(t, &session.Conversations[0], eval.Passed)
	wantHidden(t, session, "given-secret")
}

func TestJobs(t *testing.T) {
	for name, c := range map[string]struct {
		accepted, answers []string
		timeout           string
		words             string
	}{
		"sound":          {[]string{`{"job":1}`, `{"job":2}`}, []string{`{"status":"running","error":null}`, "502", `{"status":"done","reply":"ok"}`}, "1m", ""},
		"never done":     {[]string{`{"job":1}`}, []string{`{"status":"queued"}`}, "1s", `not done within 1`},
		"failed":         {[]string{`{"job":1}`}, []string{`{"status":"FAILED","detail":"out of memory"}`}, "1m", "ended as FAILED: out of memory"},
		"done, an error": {[]string{`{"job":1}`}, []string{`{"status":"done","reply":"ok","error":"model lost"}`}, "1m", "model lost"},
		"no job":         {[]string{`{"error":"queue full"}`}, []string{"{}"}, "1m", "queue full"},
		"an earlier job": {[]string{`{"job":1}`, `{"error":"queue full"}`}, []string{`{"status":"done","reply":"ok"}`}, "1m", "no new job"},
	} {
		t.Run(name, func(t *testing.T) {
			inTurn := func(answers []string) route {
				return func(w http.ResponseWriter, _ *http.Request, _ string) string {
					answer := answers[0]
					if answers = answers[min(1, len(answers)-1):]; answer == "502" {
						w.WriteHeader(http.StatusBadGateway)
					}
					return answer
				}
			}
			address := routes(t, map[string]route{"POST /jobs": inTurn(c.accepted), "GET /jobs/{id}": inTurn(c.answers)})
			played := &playAt(t, address, withTurns(`url: BOT/jobs, capture: {job: job}, response: reply,
  poll: {url: "BOT/jobs/{{job}}", until: {status: done}, interval: 10ms, timeout: `+c.timeout+`}`, saysOK, saysOK)).Conversations[0]
			if c.words != "" {
				wantVerdict(t, played, eval.Errored, c.words)
			} else if wantVerdict(t, played, eval.Passed); len(played.Turns[0].Exchanges) != 2 {
				t.Errorf("kept %+v", played.Turns[0].Exchanges)
			}
		})
	}
}

func TestModelsAndCommandsHaveStateToo(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	backend := routes(t, map[string]route{"GET /{id}": always(`{"refunds":0}`)})
	model := mock.New(t, mock.Says("Refunded")).Model("openai/m")
	for _, target := range []string{`command: [sh, -c, 'echo {\"agent_reply\":\"Refunded\"}']`, "model: openai/m, base_url: " + model.BaseURL} {
		for refunds, status := range []eval.Status{eval.Passed, eval.Failed} {
			loaded := suiteAt(t, backend, withTurns(target+`, state: "BOT/{{conversation_id}}"`, fmt.Sprintf("reference_state: {refunds: %d}", refunds)))
			played := playWithCode(t, loaded)
			wantVerdict(t, &played.Conversations[0], status)
		}
	}
}

func TestCommandOrRecordingThatShowsNoCallsIsNoSilentPass(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	printing := func(keys string) string {
		return withTurns(`tools: [refund], command: [sh, -c, 'echo "$0"', '{"agent_reply":"ok"`+keys+`}']`, neverRefunds)
	}
	for yaml, want := range map[string]struct {
		status eval.Status
		words  string
	}{
		printing(""):                                                                                {eval.Errored, "in every reply"},
		printing(`,"tool_calls":[]`):                                                                {eval.Passed, ""},
		printing(`,"toolCalls":["refund"]`):                                                         {eval.Errored, "agent_reply, toolCalls"},
		printing(`,"tool_calls":[],"error":"model lost"`):                                           {eval.Errored, "model lost"},
		withTurns("recorded: true", "agent_reply: ok, "+neverRefunds):                               {eval.Errored, "no recorded reply has tool_calls"},
		withTurns("recorded: true, tools: [refund]", "agent_reply: ok, "+neverRefunds):              {eval.Passed, ""},
		withTurns("recorded: true", "agent_reply: ok, "+saysOK):                                     {eval.Passed, ""},
		withTurns("recorded: true", "agent_reply: ok, tool_calls: [], reference_tool_calls: []"):    {eval.Passed, ""},
		withTurns("recorded: true", "agent_reply: ok, tool_calls: [{name: lookup}], "+neverRefunds): {eval.Errored, "it showed lookup"},
	} {
		session := playWithCode(t, suiteAt(t, "", yaml))
		wantVerdict(t, &session.Conversations[0], want.status, want.words)
	}
}

func playWithCode(t *testing.T, loaded eval.Suite) eval.Session {
	e, err := engine.New(loaded, engine.Options{Code: eval.CodeSandboxed})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	session := eval.Session{Suite: loaded, Conversations: make([]eval.Conversation, 1)}
	if err := e.Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
		session.Conversations[0] = c
		return nil
	})); err != nil {
		t.Fatal(err)
	}
	return session
}

func TestAReplyThatIsOnlyThinkingSaysSo(t *testing.T) {
	for answer, hinted := range map[string]bool{`{"content":"","reasoning_content":"It is 25."}`: true, `{"content":""}`: false} {
		address := served(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"choices":[{"message":%s,"finish_reason":"stop"}]}`, answer)
		})
		session := playAt(t, address, `{targets: [{model: m, base_url: "BOT"}], scripts: [{interactions: [{user_message: total, reference_reply: It is 25.}]}]}`)
		if verdict := verdictOf(&session.Conversations[0]); !strings.HasPrefix(verdict, "failed") || strings.Contains(verdict, "only thinking") != hinted {
			t.Error(verdict)
		}
	}
}
