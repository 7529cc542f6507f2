package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

// serveRoute answers on one route, and counts the messages that it does not refuse. Documents are served to GETs.
func serveRoute(t *testing.T, route string, documents map[string]string, answer func(*http.Request, gjson.Result) (int, string)) (string, *atomic.Int32) {
	processed, mux := &atomic.Int32{}, http.NewServeMux()
	for path, document := range documents {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, document) })
	}
	mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, text := answer(r, gjson.Result{Type: gjson.JSON, Raw: string(body)})
		if status/100 != 4 && string(body) != "{}" {
			processed.Add(1)
		}
		if gjson.Valid(text) {
			w.Header().Set("Content-Type", "application/json")
		} else if strings.Contains(text, "data: ") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(status)
		fmt.Fprint(w, text)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, processed
}

func (p *project) textOf(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(data)
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// checksWith holds that `check` reads this reply, whole and alone, with no warning.
func (p *project) checksWith(reply string) {
	p.t.Helper()
	c := p.start("check", "--json")
	_ = c.Wait()
	if got := gjson.Get(c.stdout.String(), "probes.0"); !got.Get("ok").Bool() || got.Get("detail").Str != reply || got.Get("warning").Exists() || c.stderr.Len() > 0 {
		p.t.Errorf("want the reply %q; check gave %s %s\n%s", reply, got, &c.stderr, p.textOf("audition.yaml"))
	}
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func TestInitFromAnAddressSaysOneHello(t *testing.T) {
	const schema = `{"paths": {"/login": {"post": {}}, "/chat": {"post": {"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/In"}}}}}}},
		"components": {"In": {"required": ["utterance"], "properties": {"text": {"type": "string"}, "utterance": {"type": "string"}, "chatId": {"anyOf": [{"type": "string"}]}}}}}`
	for name, c := range map[string]struct {
		// reads is where the bot needs the message; refusal is what it says without it.
		reads, refusal, answer, inSuite, path string
		documents                             map[string]string
	}{
		"nested":     {reads: "text", answer: `{"message":"ok","reply":{"text":"Hi there","slots":{}},"sources":[{"text":"A page"}]}`, inSuite: "reply.text"},
		"plain text": {reads: "prompt", answer: "Hi there"},
		"history":    {reads: "messages.0.content", answer: `{"messages":[{"role":"user","content":"hello"},{"role":"assistant","content":"Hi there"}]}`, inSuite: "messages[-1]"},
		"own id":     {reads: "message", answer: `{"answer":"Hi there","chat_id":"c1"}`, inSuite: `chat_id: "{{session}}"`},
		"described":  {reads: "utterance", answer: `{"said":"Hi there"}`, documents: map[string]string{"/openapi.json": schema}, path: "/", inSuite: `body: {chatId: "{{conversation_id}}", utterance: "{{user_message}}"}`},
		"pydantic":   {reads: "user_input", refusal: `{"detail":[{"type":"missing","loc":["body","user_input"]}]}`, answer: `"Hi there"`},
		"sentence":   {reads: "msg", refusal: `{"error":"\"msg\" is required"}`, answer: `{"response":"Hi there"}`},
		"events":     {reads: "query", answer: sse(`{"type":"thinking","text":"Let me see"}`, `{"type":"token","text":"Hi "}`, `{"type":"token","text":"there"}`, `{"type":"done"}`), inSuite: "until: {type: done}"},
		"with calls": {reads: "query", answer: `{"reply":"Hi there","toolCalls":[]}`, inSuite: "tool_calls: toolCalls"},
		"named text": {reads: "query", answer: "event: status\ndata: busy now\n\nevent: token\ndata: Hi\n\nevent: token\ndata:  there\n\nevent: end\n\n", inSuite: "until: {event: end}"},
		"quoted":     {reads: "query", answer: sse(`"Hi"`, `" there"`)},
		"bare text":  {reads: "query", answer: sse("Hi", " there", "[DONE]")},
		"cumulative": {reads: "input", answer: "{\"text\":\"Hi\"}\n{\"text\":\"Hi there\"}\n", inSuite: "cumulative"},
		"ag-ui": {reads: "messages.0.content", inSuite: "protocol: ag-ui", answer: sse(`{"type":"RUN_STARTED"}`, `{"type":"TEXT_MESSAGE_START","messageId":"1","role":"assistant"}`,
			`{"type":"TEXT_MESSAGE_CONTENT","messageId":"1","delta":"Hi there"}`, `{"type":"TEXT_MESSAGE_END","messageId":"1"}`, `{"type":"RUN_FINISHED"}`)},
		"vercel": {reads: "messages.0.parts.0.text", inSuite: "protocol: vercel-ai", answer: sse(`{"type":"start"}`, `{"type":"text-start","id":"1"}`,
			`{"type":"text-delta","id":"1","delta":"Hi there"}`, `{"type":"text-end","id":"1"}`, `{"type":"finish"}`, "[DONE]")},
		"openai": {reads: "messages.0.content", answer: `{"choices":[{"message":{"role":"assistant","content":"Hi there"},"finish_reason":"stop"}]}`, inSuite: "protocol: openai"},
		"a2a": {reads: "params.message.parts.0.text", inSuite: "protocol: a2a", documents: map[string]string{"/.well-known/agent.json": `{"url":"http://127.0.0.1/chat","capabilities":{}}`},
			answer: `{"jsonrpc":"2.0","id":1,"result":{"kind":"message","role":"agent","messageId":"1","parts":[{"kind":"text","text":"Hi there"}]}}`},
		"rasa": {reads: "message", answer: `[{"recipient_id":"1","text":"Hi there"}]`, inSuite: "protocol: rasa"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address, processed := serveRoute(t, "POST /chat", c.documents, func(_ *http.Request, body gjson.Result) (int, string) {
				if body.Get(c.reads).Str != "hello" {
					return http.StatusUnprocessableEntity, c.refusal
				}
				return http.StatusOK, c.answer
			})
			if c.path == "" {
				address += "/chat"
			}
			p := newProject(t)
			mustHold(t, p.start("init", "--from", address).exits(0).stdout.String(), "Hi there")
			p.start("init", "--from", address).exits(2)
			if processed.Load() != 1 {
				t.Errorf("the bot processed %d messages", processed.Load())
			}
			mustHold(t, p.textOf("audition.yaml"), c.inSuite)
			if c.inSuite == "protocol: openai" { // check warns that its tools are unseen
				p.start("run").exits(0)
				return
			}
			p.checksWith("Hi there")
		})
	}
}

func TestInitFindsAWebSocketByEitherScheme(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		for frames := []string{`{"type":"ready"}`}; err == nil; _, _, err = connection.Read(r.Context()) {
			for _, frame := range frames {
				_ = connection.Write(r.Context(), websocket.MessageText, []byte(frame))
			}
			frames = []string{`{"type":"typing_stop"}`, `{"type":"token","text":"Hi "}`, `{"type":"token","text":"there"}`, `{"type":"text_end"}`, `{"type":"done"}`}
		}
	}))
	t.Cleanup(server.Close)
	for _, scheme := range []string{"http", "ws"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.start("init", "--from", strings.Replace(server.URL, "http", scheme, 1)+"/ws").exits(0)
			mustHold(t, p.textOf("audition.yaml"), "until: {type: done}")
			p.checksWith("Hi there")
		})
	}
}

func TestAnAddressAsPeopleTypeIt(t *testing.T) {
	address, processed := serveRoute(t, "POST /chat", nil, func(*http.Request, gjson.Result) (int, string) { return http.StatusOK, "Hi there" })
	newProject(t).start("chat", strings.TrimPrefix(address, "http://")+"/chat").exits(0)
	if processed.Load() == 0 {
		t.Error("an address with no scheme was not contacted")
	}
	secure := strings.Replace(address, "http", "https", 1)
	mustHold(t, newProject(t).start("init", "--from", secure).exits(2).stderr.String(), "GET "+secure+": no secure connection", "write http://")
}

func TestInitWritesNothingWhereItCannotTell(t *testing.T) {
	elsewhere, reached := serveRoute(t, "/", nil, func(*http.Request, gjson.Result) (int, string) { return http.StatusOK, "Hi there" })
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	mustHold(t, newProject(t).start("init", "--from", redirecting.URL).exits(2).stderr.String(), "another server")
	if reached.Load() > 0 {
		t.Error("another server was contacted")
	}
	for _, c := range []struct {
		status       int
		answer, want string
	}{
		{200, `{"left":"Hi there","right":"Good day"}`, "--reply PATH"},
		{200, `{"message":"Sorry about that","error":"out of memory"}`, "out of memory"},
		{200, `{"job_id":"1","status":"queued"}`, "poll"},
		{401, `{"detail":"no token"}`, "--curl"},
		{422, `{"detail":[{"type":"missing","loc":["body","frage"]}]}`, "--message PATH"},
		{502, "it broke", "it broke"},
	} {
		address, processed := serveRoute(t, "POST /chat", nil, func(*http.Request, gjson.Result) (int, string) { return c.status, c.answer })
		p := newProject(t)
		mustHold(t, p.start("init", "--from", address+"/chat").exits(2).stderr.String(), c.want)
		if p.textOf("audition.yaml") != "" || processed.Load() > 1 {
			t.Errorf("%s: a suite was written, or hello was said again", c.answer)
		}
		if c.want == "--reply PATH" {
			p.start("init", "--from", address+"/chat", "--reply", "right").exits(0)
			p.checksWith("Good day")
		}
	}
}

func TestInitFromACopiedRequestKeepsCredentialsInDotEnv(t *testing.T) {
	address, processed := serveRoute(t, "POST /conversations/{id}/send", nil, func(r *http.Request, body gjson.Result) (int, string) {
		got := fmt.Sprint(r.Header["Authorization"], r.Header["Cookie"], r.Header["Origin"], r.FormValue("api_key"), body.Get("[auth.value,data.question,history.0.content,note,big]"))
		if got != `[Bearer hidden-one] [sid=hidden-two$X; q="it's"] [http://127.0.0.1]hidden/three["hidden-four","hello","hello","${HOME} {{x}}",12345678901234567890]` ||
			r.PathValue("id") == "old-1" || r.PathValue("id") != body.Get("conversationId").Str {
			return http.StatusForbidden, got
		}
		return http.StatusOK, `{"data":{"answer":"Hi hidden-one"}}`
	})
	p := newProject(t)
	p.write(".env", "BOT_TOKEN=another")
	p.write("request", "curl '"+address+`/conversations/old-1/send?api_key=hidden%2Fthree' \
  -H 'accept: */*' -H 'sec-fetch-mode: cors' -H 'origin: http://127.0.0.1' -H 'authorization: Bearer hidden-one' -H 'content-type: application/json' \
  -b $'sid=hidden-two$X; q="it\'s"' \
  --data-raw '{"conversationId":"old-1","auth":{"value":"hidden-four"},"data":{"question":"Where is it?"},"note":"${HOME} {{x}}","big":12345678901234567890,
"history":[{"role":"user","content":"Earlier"},{"role":"assistant","content":"Yes"}]}'`)
	c := p.start("init", "--curl", "request").exits(0)
	if shown := c.stdout.String() + c.stderr.String() + p.textOf("audition.yaml"); strings.Contains(shown, "hidden") || strings.Contains(shown, "Sec-") || processed.Load() != 1 {
		t.Errorf("after %d messages:\n%s", processed.Load(), shown)
	}
	mustHold(t, p.textOf(".env"), "BOT_TOKEN=another\n", "BOT_TOKEN_2='hidden-one'\n")
	if info, err := os.Stat(filepath.Join(p.dir, ".env")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf(".env: %v, %v", info, err)
	}
	p.checksWith("Hi ${BOT_TOKEN_2}")
}

func TestInitWritesOnlyTheFieldsThatABotReads(t *testing.T) {
	for name, c := range map[string]struct {
		// The bot needs text in these fields, and fails on any other value in the optional one.
		needs, optional string
		status          int
		refusal, answer string
		body            string
	}{
		"crashes":   {needs: "text session", status: 500, answer: `{"reply":"Hi there"}`, body: `{session: "{{conversation_id}}", text: "{{user_message}}"}`},
		"optional":  {needs: "msg", optional: "thread_id", status: 400, refusal: "msg is required", answer: `{"reply":"Hi there"}`, body: `{msg: "{{user_message}}", thread_id: "{{conversation_id}}"}`},
		"complains": {needs: "query sender", status: 200, refusal: `{"problem":"'query'"}`, answer: `{"reply":"Hi there"}`, body: `{query: "{{user_message}}", sender: "{{conversation_id}}"}`},
		"names it":  {needs: "message", status: 400, answer: `{"reply":"Hi there","sessionId":"s1"}`, body: `{message: "{{user_message}}", sessionId: "{{session}}"}`},
		"records": {needs: "messages.0.content", status: 400, body: `{messages: "{{messages}}"}`,
			answer: `{"text":"Hi there","steps":[{"response":{"body":{"text":"Hi there"}}}],"response":{"messages":[{"content":"Hi there"}]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			var answered atomic.Int32
			address, _ := serveRoute(t, "POST /chat", nil, func(_ *http.Request, body gjson.Result) (int, string) {
				for field := range strings.FieldsSeq(c.needs) {
					if body.Get(field).Str == "" || body.Get(c.optional).IsArray() {
						return c.status, c.refusal
					}
				}
				answered.Add(1)
				return http.StatusOK, c.answer
			})
			p := newProject(t)
			if printed := p.start("init", "--from", address+"/chat").exits(0).stdout.String(); answered.Load() != 1 || strings.Contains(printed, "Delete") {
				t.Errorf("after %d hellos: %s", answered.Load(), printed)
			}
			mustHold(t, p.textOf("audition.yaml"), "body: "+c.body)
			if strings.Contains(p.textOf("audition.yaml"), "response.") {
				t.Error(p.textOf("audition.yaml"))
			}
			p.checksWith("Hi there")
		})
	}
}

func TestInitKeepsAWebhooksSecretOutOfTheSuite(t *testing.T) {
	for route, secret := range map[string]string{
		"/webhook/3f2a9c1e-77b0-4d5e-9a1c-0b8e6f4d2a10/chat": "3f2a9c1e", "/webhook/swordfish": "swordfish", "/hooks/catch/123456/b7xk2q/": "b7xk2q",
		"/api/chat?code=opensesame": "opensesame", "/api/chat?k=hunter22x": "hunter22x", "/flows/Zk3-p9Qw_7Lm2-Xv8Rt5yB/run": "Zk3",
		"/api/v2/support-bot/chat?lang=en&api-version=2024-10-21": "", "/webhook/chat": "",
	} {
		address, _ := serveRoute(t, "POST /", nil, func(r *http.Request, _ gjson.Result) (int, string) {
			if r.URL.String() != route {
				return http.StatusNotFound, ""
			}
			return http.StatusOK, `{"reply":"Hi there"}`
		})
		p := newProject(t)
		p.start("init", "--from", address+route).exits(0)
		if secret == "" {
			mustHold(t, p.textOf("audition.yaml"), route)
			continue
		}
		if suite := p.textOf("audition.yaml"); strings.Contains(suite, secret) {
			t.Error(suite)
		}
		mustHold(t, p.textOf(".env"), secret)
		mustHold(t, p.textOf(".gitignore"), ".env")
		p.checksWith("Hi there")
	}
}

func TestInitHidesWhatLooksLikeAKeyAndNamesWhatItCannotClassify(t *testing.T) {
	const inPath, inBody = "bot7:hidden9Qx4Lm2Zp8Rw5T", "hidden3Fk7Vb1Nc6Yd0S"
	address, _ := serveRoute(t, "POST /bots/{key}/{flow}", nil, func(r *http.Request, body gjson.Result) (int, string) {
		if r.PathValue("key") != inPath || body.Get("zugang").Exists() && body.Get("zugang").Str != inBody {
			return http.StatusForbidden, "wrong key"
		}
		return http.StatusOK, `{"reply":"Hi there"}`
	})
	address += "/bots/" + inPath + "/flow-7"
	const request = `?team=north-7' -H 'X-Shop: plum' -d '{"text":"Where is it?","zugang":"` + inBody +
		`","door":{"word":"swordfish","code":734921},"model":"big-model-20241022","lang":"en-GB","max_tokens":4096}'`
	for flag, want := range map[string]string{"--from": "part 3 of the path.", "--curl": "part 3 of the path, ?team, the header X-Shop, door.code, door.word."} {
		p, source := newProject(t), address
		if flag == "--curl" {
			source = "request"
			p.write(source, "curl '"+address+request)
		}
		c := p.start("init", flag, source).exits(0)
		if shown := c.stdout.String() + c.stderr.String() + p.textOf("audition.yaml"); strings.Contains(shown, "hidden") {
			t.Errorf("%s shows a key:\n%s", flag, shown)
		}
		mustHold(t, c.stdout.String(), "may be a credential: "+want)
		p.checksWith("Hi there")
	}
}

func TestInitReplacesOnlyAConversationsIDInThePath(t *testing.T) {
	address, _ := serveRoute(t, "POST /", nil, func(*http.Request, gjson.Result) (int, string) { return http.StatusOK, "Hi there" })
	for request, want := range map[string]string{
		`/chats/old-1' -H 'Content-Type: text/plain' -d 'Where is it?'`: "/chats/{{conversation_id}}",
		`/conversation/v1/send' -d '{"text":"Where is it?"}'`:           "/conversation/v1/send",
	} {
		p := newProject(t)
		p.write("request", "curl '"+address+request)
		p.start("init", "--curl", "request").exits(0)
		mustHold(t, p.textOf("audition.yaml"), want)
	}
}

func TestInitFromCopiedRequestsOfOtherShapes(t *testing.T) {
	for name, c := range map[string]struct{ request, flags, needs, inSuite string }{
		"query":     {request: "/chat?q=Where+is+it&lang=en'", needs: "lang=en&q=hello", inSuite: "method: GET"},
		"form":      {request: "/chat' -d 'msg=Where+is+it&lang=en'", needs: "lang=en&msg=hello"},
		"unnamed":   {request: `/chat' -d '{"a":"one","b":"two"}'`, flags: "--message=b", needs: `{"a":"one","b":"hello"}`},
		"given ids": {request: `/chat' -d '{"session_id":"old-1","text":"Where"}'`, needs: `{"session_id":null,"text":"hello"}`, inSuite: "capture: {session: session_id}"},
	} {
		t.Run(name, func(t *testing.T) {
			address, _ := serveRoute(t, "/chat", nil, func(r *http.Request, body gjson.Result) (int, string) {
				switch {
				case r.URL.Query().Encode() != c.needs && body.Raw != c.needs:
					return http.StatusNotFound, "no such session: " + body.Raw
				case name == "given ids":
					return http.StatusOK, `{"reply":"Hi there","session_id":"new-1"}`
				}
				return http.StatusOK, `{"reply":"Hi there"}`
			})
			p := newProject(t)
			p.write("request", "curl '"+address+c.request)
			p.start(append([]string{"init", "--curl", "request"}, strings.Fields(c.flags)...)...).exits(0)
			mustHold(t, p.textOf("audition.yaml"), c.inSuite)
			p.checksWith("Hi there")
		})
	}
}

func TestInitTapsTheProviderOfASubAgentThatAHelloDoesNotReach(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	const agent = `
import os, urllib.request
def reply(message):
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b'{"model": "m", "messages": []}').read()
    return "Hi there"
`
	address, _ := serveRoute(t, "POST /v1/chat/completions", nil, func(*http.Request, gjson.Result) (int, string) {
		return http.StatusOK, `{"choices":[{"message":{"role":"assistant","content":"Hi there"},"finish_reason":"stop"}]}`
	})
	for imports, tap := range map[string]string{"": "tap: openai", "import anthropic": "tap: [openai, anthropic]"} {
		p := newProject(t, "OPENAI_BASE_URL="+address+"/v1", "ANTHROPIC_BASE_URL="+address, "ANTHROPIC_API_KEY=unused")
		p.write("anthropic.py", "")
		p.write("support.py", imports+agent)
		p.start("init", "--from", "support:reply").exits(0)
		mustHold(t, p.textOf("audition.yaml"), tap)
	}
}

func TestStarterSuitesUseTheJudgeThatHasAKey(t *testing.T) {
	address, _ := serveRoute(t, "POST /chat", nil, func(*http.Request, gjson.Result) (int, string) { return http.StatusOK, "Hi there" })
	p := newProject(t, "OPENAI_API_KEY=")
	p.write(".env", "ANTHROPIC_API_KEY=unused\n")
	p.start("init", "plain.yaml").exits(0)
	p.start("init", "--from", address+"/chat").exits(0)
	mustHold(t, p.textOf("plain.yaml"), "judges: [anthropic]")
	mustHold(t, p.textOf("audition.yaml"), "judges: [anthropic]", `  reference_reply: "Hi there"`)
	p.start("check", "--no-calls").exits(0)
}

func TestRealAgentsAreFoundByAddressOrRequest(t *testing.T) {
	if os.Getenv("AUDITION_TEST_AGENTS") == "" {
		t.Skip("run .ci/real-agents")
	}
	for _, c := range []struct{ address, body, want string }{
		{"9100/v1", "", "protocol: openai"},
		{"9101/ag-ui", "", "protocol: ag-ui"},
		{"9101/black-box", "", `body: {message: "{{user_message}}", session: "{{conversation_id}}"}`},
		{"9101/chat", "", `body: {message: "{{user_message}}", session: "{{conversation_id}}"}`},
		{"9101/ws", "", "until: {type: done}"},
		{"9101/webhooks/rest/webhook", "", "protocol: rasa"},
		{"9102/api/chat", "", "protocol: vercel-ai"},
		{"9102", "", "protocol: vercel-ai"},
		{"9103", "", "agent: shop_agent"},
		{"9104", "", "protocol: a2a"},
		{"9104/v0.3", "", "protocol: a2a"},
		{"9104/rest", "", "protocol: a2a"},
		{"9106", "", "agent: shop"},
		{"9101/ag-ui", `{"threadId":"t","runId":"r","state":{},"tools":[],"messages":[{"id":"1","role":"user","content":"Refund"}]}`, "protocol: ag-ui"},
		{"9102/api/chat", `{"id":"c","trigger":"submit-message","messages":[{"id":"1","role":"user","parts":[{"type":"text","text":"Refund"}]}]}`, "protocol: vercel-ai"},
		{"9103/run_sse", `{"appName":"shop_agent","userId":"u","sessionId":"s","newMessage":{"role":"user","parts":[{"text":"Refund"}]}}`, "protocol: adk"},
		{"9104/", `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{}}`, "protocol: a2a"},
		{"9106/threads/t-1/runs/stream", `{"assistant_id":"shop","input":{"messages":[{"type":"human","content":"Refund"}]}}`, "protocol: langgraph"},
	} {
		t.Run(c.address, func(t *testing.T) {
			p, address := newProject(t), "http://127.0.0.1:"+c.address
			args := []string{"init", "--from", address}
			if c.body != "" {
				p.write("request", "curl '"+address+"' -H 'content-type: application/json' --data-raw '"+c.body+"'")
				args = []string{"init", "--curl", "request"}
			}
			t.Log(&p.start(args...).exits(0).stdout)
			mustHold(t, p.textOf("audition.yaml"), c.want)
			p.start("check").exits(0)
			p.start("run").exits(0)
			if strings.Contains("9100/v1 9101/ws 9101/webhooks/rest/webhook", c.address) || strings.HasPrefix(c.address, "9104") {
				return // these have no model, or run no tools
			}
			p.write("audition.yaml", p.textOf("audition.yaml")+`
  - id: remembers
    interactions: [{user_message: Refund order 42}, {user_message: "Which order was that?", checks: [{type: equals, value: It was order 42.}]}]
  - id: starts-afresh
    interactions: [{user_message: "Which order was that?", checks: [{type: equals, value: I do not know any order.}]}]`)
			p.start("run", "--concurrency", "1").exits(0)
		})
	}
}
