package target

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
)

const canary = "dummy-canary-71"

func lookup(name string) (string, bool) {
	value, found := map[string]string{"SHOP_PASS": canary, "TINY_KEY": "the", "CITY": "Köln"}[name]
	return value, found
}

func build(spec eval.TargetSpec, code eval.CodePolicy) (eval.Target, error) {
	suite := &eval.Suite{Targets: []eval.TargetSpec{spec}, Env: lookup}
	secrets := secret.Of(suite)
	return New(spec, Env{Suite: suite, Secrets: secrets, Pool: llm.NewPool(suite, secrets, nil), Code: code})
}

func mustBuild(t testing.TB, spec eval.TargetSpec) eval.Target {
	t.Helper()
	built, err := build(spec, eval.CodeSandboxed)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// botAt serves a bot, and puts its address before the spec's URL.
func botAt(t testing.TB, spec eval.HTTPSpec, handler http.HandlerFunc) eval.Target {
	t.Helper()
	spec.URL = serve(t, handler) + spec.URL
	return mustBuild(t, eval.TargetSpec{Name: "bot", HTTP: &spec})
}

func saying(message string) eval.Request {
	return eval.Request{Script: &eval.Script{}, Turn: eval.Interaction{UserMessage: message}}
}

func send(t testing.TB, dialogue eval.Dialogue, request eval.Request) eval.Reply {
	t.Helper()
	reply, err := dialogue.Send(t.Context(), request)
	if err != nil {
		t.Error(err)
	}
	return reply
}

func object(t testing.TB, text string) (o eval.Object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func echoBody(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func TestBodies(t *testing.T) {
	const message, quoted = "a 27\" screen\nD:\\new {{n}} ${CITY}", `"a 27\" screen\nD:\\new {{n}} ${CITY}"`
	for name, c := range map[string]struct {
		spec       eval.HTTPSpec
		script     eval.Script
		path, want string
	}{
		"placeholders": {
			spec: eval.HTTPSpec{Body: []byte(`{"id":"{{conversation_id}}","all":"{{messages}}","n":"{{n}}","city":"${CITY}"}`)},
			want: `{"id":"c1","all":[{"role":"assistant","content":"hello"},{"role":"user","content":` + quoted + `}],"n":9100000000000000001,"city":"Köln"}`,
		},
		"merged": {
			spec: eval.HTTPSpec{Body: []byte(`{"n":1,"text":"{{user_message}}"}`), MergePayload: true},
			want: `{"n":9100000000000000001,"text":` + quoted + `,"list":[{"say":"x"}]}`,
		},
		"scripted": {
			spec: eval.HTTPSpec{Body: []byte(`{"unused":"{{nothing}}"}`)}, script: eval.Script{VariableRequestSchema: true, UUIDField: "a.b"}, path: "list[0].say",
			want: `{"list":[{"say":` + quoted + `}],"n":9100000000000000001,"a.b":"c1"}`,
		},
		"text": {spec: eval.HTTPSpec{Body: []byte(`"{{user_message}}"`), Headers: map[string]string{"content-type": "text/plain"}}, want: message},
		"form": {spec: eval.HTTPSpec{Body: []byte(`{"n":"{{n}}","c":"a&b"}`), Headers: map[string]string{"Content-Type": "application/x-www-form-urlencoded"}}, want: "c=a%26b&n=9100000000000000001"},
	} {
		request := eval.Request{
			Script: &c.script, History: []eval.Message{{Role: "assistant", Content: "hello"}},
			Turn: eval.Interaction{UserMessage: message, UserMessagePath: c.path, RequestPayload: object(t, `{"n":9100000000000000001,"list":[{"say":"x"}]}`)},
		}
		if got := send(t, botAt(t, c.spec, echoBody).Start("c1"), request).Text; got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestGetCarriesTheMessageInTheAddress(t *testing.T) {
	spec := eval.HTTPSpec{Method: "get", URL: "/say?q={{user_message}}", Headers: map[string]string{"X-Turn": "{{user_message}}", "X-Gone": "Bearer ${NONE?}"}}
	bot := botAt(t, spec, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Method, r.URL.Query(), r.Header["X-Turn"], r.Header["X-Gone"], r.ContentLength, r.TransferEncoding)
	})
	if got := send(t, bot.Start("c"), saying("a&b=c #50%")).Text; got != "GETmap[q:[a&b=c #50%]] [a&b=c #50%] [] 0 []" {
		t.Errorf("got %s", got)
	}
}

func TestRequestThatCannotBeBuiltIsNotSent(t *testing.T) {
	scripted := saying("hi")
	scripted.Script.VariableRequestSchema = true
	for want, c := range map[string]struct {
		spec    eval.HTTPSpec
		request eval.Request
	}{
		"line break":           {eval.HTTPSpec{Headers: map[string]string{"X-Turn": "{{user_message}}"}}, saying("a\r\nX-Admin: 1")},
		"{{city}} has no valu": {eval.HTTPSpec{Body: []byte(`"{{city}}"`)}, saying("hi")},
		"user_message_path":    {eval.HTTPSpec{}, scripted},
	} {
		bot := botAt(t, c.spec, func(http.ResponseWriter, *http.Request) { t.Errorf("%s: it was sent", want) })
		if _, err := bot.Start("c").Send(t.Context(), c.request); err == nil || !strings.Contains(err.Error(), want) || Cause(err) != "request" {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestBadSpecIsRefusedAtOnce(t *testing.T) {
	for want, spec := range map[string]eval.HTTPSpec{
		"not a web address": {URL: "localhost:8000/chat"},
		"NONE is not set":   {URL: "http://b/${NONE}"},
		"is not a path":     {URL: "http://b", Response: eval.ResponseSpec{AgentReply: "a[x"}},
		"header's name":     {URL: "http://b", Headers: map[string]string{"X Key": "1"}},
		"sse or ndjson":     {URL: "http://b", Stream: "socket"},
	} {
		if _, err := build(eval.TargetSpec{HTTP: &spec}, eval.CodeRefused); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestConversationsShareNoCapturesOrCookies(t *testing.T) {
	spec := eval.HTTPSpec{
		Body:    []byte(`{"session":"{{session}}","text":"{{user_message}}"}`),
		Capture: map[string]string{"session": "id"}, Response: eval.ResponseSpec{AgentReply: "reply"},
	}
	bot := botAt(t, spec, func(w http.ResponseWriter, r *http.Request) {
		var in struct {
			Session json.RawMessage
			Text    string
		}
		_ = json.NewDecoder(r.Body).Decode(&in)
		if cookie, err := r.Cookie("word"); err == nil {
			fmt.Fprintf(w, `{"reply":"%s %s"}`, in.Session, cookie.Value)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "word", Value: in.Text})
		fmt.Fprintf(w, `{"reply":"%s","id":910000000000000000%s}`, in.Session, in.Text)
	})
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			dialogue, word := bot.Start("c"), fmt.Sprint(i)
			got := send(t, dialogue, saying(word)).Text + "|" + send(t, dialogue, saying("")).Text + "|" + send(t, dialogue, saying("")).Text
			if later := "|910000000000000000" + word + " " + word; got != "null"+later+later {
				t.Errorf("got %s", got)
			}
		})
	}
	group.Wait()
}

// The bot answers only once all conversations are waiting on it.
func BenchmarkConversationsOpenAtOnce(b *testing.B) {
	const conversations = 5000
	var arrived sync.WaitGroup
	bot := botAt(b, eval.HTTPSpec{}, func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	})
	b.ReportAllocs()
	for b.Loop() {
		arrived.Add(conversations)
		var group sync.WaitGroup
		for range conversations {
			group.Go(func() { send(b, bot.Start("c"), saying("hi")) })
		}
		group.Wait()
	}
}

// The server's share is included, as it runs in this process.
func BenchmarkBotTurn(b *testing.B) {
	spec := eval.HTTPSpec{Body: []byte(`{"reply":"{{user_message}}"}`), Response: eval.ResponseSpec{AgentReply: "reply"}}
	bot, request := botAt(b, spec, echoBody), saying("a table for two on Monday")
	b.ReportAllocs()
	for b.Loop() {
		send(b, bot.Start("c"), request)
	}
}
