package tap_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/tap"
	"audition/internal/mock"
)

func TestBytesPassUnchanged(t *testing.T) {
	const body = `{ "model":"m",  "messages":[{"role":"user","content":"é\u00e9"}], "x": 1.0}`
	refusal := mock.Answer{Status: 429, Raw: `{"error": {"message": "wait, ` + agentKey + `"}}`}
	r := newRig(t, inOrder(refusal))
	reply, _ := r.try(eval.Request{}, func() string {
		status, answer := post(t, r.url("/chat/completions")+"?v=1", body, "X-Own", "kept")
		want(t, "the provider's error", fmt.Sprint(status, " ", strings.TrimSpace(answer)), "429 "+refusal.Raw)
		post(t, r.url("/embeddings"), `{"input":["a"]}`)
		return ""
	})
	calls := r.provider.Calls()
	want(t, "body", calls[0].Body, body)
	want(t, "headers", calls[0].Header.Get("Authorization")+" "+calls[0].Header.Get("X-Own"), "Bearer "+agentKey+" kept")
	want(t, "added headers", calls[0].Header.Get("X-Forwarded-For")+calls[0].Header.Get("Idempotency-Key"), "")
	want(t, "another route", calls[1].Path, "/v1/embeddings")
	want(t, "which is not stored", len(reply.Exchanges), 1)
	stored, _ := json.Marshal(reply.Exchanges)
	want(t, "the key is stored", strings.Contains(string(stored), agentKey), false)
	want(t, "the key is to be masked", fmt.Sprint(reply.Secrets), "["+agentKey+"]")
}

func TestCredentialsInABodyAreNotStored(t *testing.T) {
	const token = "token-of-an-mcp-server-1234"
	for route, body := range map[string]string{
		"/messages":  `{"model":"m","messages":[],"mcp_servers":[{"authorization_token":"` + token + `"}]}`,
		"/responses": `{"model":"m","input":"Hi","tools":[{"type":"mcp","headers":{"Authorization":"Bearer ` + token + `"}}]}`,
	} {
		r := newRig(t, inOrder(mock.Answer{Status: 400, Text: "bad " + token}))
		stored, _ := json.Marshal(r.turnAt(route, "", body))
		want(t, route, strings.Contains(string(stored), token), false)
		want(t, "what the provider got", r.provider.Calls()[0].Body, body)
	}
}

func TestAStreamIsNotHeldBack(t *testing.T) {
	firstRead := make(chan struct{})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Done"}}]}`+"\n\n")
		w.(http.Flusher).Flush()
		<-firstRead
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"."},"finish_reason":"stop"}]}`+"\n\n")
	}))
	defer provider.Close()
	r := newRig(t, inOrder(), func(s *eval.TapSpec) { s.Providers, s.BaseURL = []string{"openai"}, provider.URL })
	reply, _ := r.try(eval.Request{}, func() string {
		response, err := http.Post(r.url("/chat/completions"), "application/json", strings.NewReader(chat("", "", hello)))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		events := bufio.NewReader(response.Body)
		_, _ = events.ReadString('\n')
		close(firstRead)
		_, _ = io.Copy(io.Discard, events)
		return "Done."
	})
	want(t, "the answer", reply.Exchanges[0].ModelCall.Text, "Done.")
}

func TestRoutesReachTheProviderWhateverAClientAdds(t *testing.T) {
	provider := mock.New(t, inOrder())
	for _, c := range []struct{ provider, base, sent, want string }{
		{"openai", "/gateway/v1", "/v1/chat/completions", "/gateway/v1/chat/completions"},
		{"openai", "", "/chat/completions", "/v1/chat/completions"},
		{"openai", "/v1", "/v1/../../admin", "/v1/admin"},
		{"anthropic", "/gateway", "/v1/messages", "/gateway/v1/messages"},
		{"anthropic", "", "/anthropic/messages", "/v1/messages"},
		{"groq", "", "/groq/openai/v1/chat/completions", "/openai/v1/chat/completions"},
		{"azure", "", "/openai/deployments/d/chat/completions", "/openai/deployments/d/chat/completions"},
		{"ollama", "", "/api/tags", "/api/tags"},
	} {
		spec := &eval.TapSpec{Providers: []string{c.provider}, BaseURL: provider.URL + c.base, Listen: freeAddress(t)}
		opened, err := tap.Open(spec, envWith(nil))
		if err != nil {
			t.Fatal(err)
		}
		post(t, "http://"+spec.Listen+c.sent, chat("", "", hello))
		opened.Close()
		calls := provider.Calls()
		want(t, c.sent, calls[len(calls)-1].Path, c.want)
	}
}

func TestEnvironment(t *testing.T) {
	provider := mock.New(t, inOrder())
	opened, err := tap.Open(&eval.TapSpec{Providers: []string{"openai"}}, envWith(map[string]string{"OPENAI_API_BASE": provider.URL, "no_proxy": "intranet"}))
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	variables := opened.Environ()
	want(t, "both names", variables["OPENAI_API_BASE"], variables["OPENAI_BASE_URL"])
	want(t, "NO_PROXY", variables["NO_PROXY"], "intranet,127.0.0.1,localhost")
	status, _ := post(t, variables["OPENAI_BASE_URL"]+"/chat/completions", chat("", "", hello))
	want(t, "the gateway that only the other variable names", status, 200)

	host, _, _ := strings.Cut(strings.TrimPrefix(variables["OPENAI_BASE_URL"], "http://"), "/")
	status, _ = post(t, "http://"+host+"/v1/chat/completions", chat("", "", hello))
	want(t, "a program that was not given the address", fmt.Sprint(status, len(provider.Calls())), "404 1")
}

func TestSettingsThatCannotWork(t *testing.T) {
	listening := func(m *eval.Model) *eval.TapSpec {
		return &eval.TapSpec{Providers: []string{"openai"}, Listen: "127.0.0.1:4319", UseModel: m}
	}
	check := func(spec *eval.TapSpec, variables map[string]string) error {
		return tap.Check(spec, envWith(variables))
	}
	wantIn(t, "a loop", check(listening(nil), map[string]string{"OPENAI_BASE_URL": "http://localhost:4319/v1"}), "OPENAI_BASE_URL names the tap itself")
	wantIn(t, "another protocol", check(listening(&eval.Model{Model: "anthropic/claude"}), nil), "does not speak the protocol")
	wantIn(t, "no key", check(listening(&eval.Model{Model: "groq/llama"}), nil), "GROQ_API_KEY")
	wantIn(t, "no way to know the agent", check(listening(&eval.Model{Model: "groq/llama"}), map[string]string{"GROQ_API_KEY": "k"}), "set OPENAI_API_KEY")
	want(t, "a model of the agent's provider needs no key", check(listening(&eval.Model{Model: "openai/other"}), nil), nil)
	want(t, "nor does a local one", check(listening(&eval.Model{Model: "ollama/qwen3"}), nil), nil)
}

func TestUseModel(t *testing.T) {
	elsewhere := mock.New(t, func(c mock.Call) mock.Answer {
		if strings.HasSuffix(c.Path, "/responses") {
			return mock.Answer{Status: 404, Text: "no such route"}
		}
		return done
	})
	r := newRig(t, inOrder(), func(s *eval.TapSpec) {
		s.UseModel = &eval.Model{Model: "small", BaseURL: elsewhere.URL, APIKeyEnv: "OTHER_KEY", Parameters: eval.Object{"temperature": 0}, Price: &eval.Price{Input: 1e6}}
	})
	reply := r.turn("", chat("", "", hello))
	sent := elsewhere.Calls()[0]
	want(t, "model and parameter", sent.Model+" "+sent.Field("temperature").Raw, "small 0")
	want(t, "key", sent.Header.Get("Authorization"), "Bearer other-key-1234567890")
	want(t, "calls to the agent's provider", len(r.provider.Calls()), 0)
	want(t, "a key for a client that wants one", r.tap.Environ()["OPENAI_API_KEY"], "unused")
	want(t, "cost", *reply.Usage.Cost, 10)

	_, err := r.try(eval.Request{}, r.sending("/responses", `{"model":"m","input":"Hi"}`))
	wantIn(t, "a protocol that the model lacks, though the agent replied", err, "the agent speaks OpenAI's Responses, which openai/small does not")

	own := newRig(t, inOrder(), func(s *eval.TapSpec) {
		s.Providers, s.UseModel = []string{"openai"}, &eval.Model{Model: "openai/other"}
	})
	own.turn("", chat("", "", hello))
	sent = own.provider.Calls()[0]
	want(t, "with the agent's provider and key", sent.Model+" "+sent.Header.Get("Authorization"), "other Bearer "+agentKey)
}

func TestAFixedAddressLendsNoKeyToAStranger(t *testing.T) {
	provider, elsewhere := mock.New(t, inOrder()), mock.New(t, inOrder())
	spec := &eval.TapSpec{Providers: []string{"openai"}, Listen: freeAddress(t), UseModel: &eval.Model{Model: "groq/llama"}}
	url := "http://" + spec.Listen + "/v1/chat/completions"
	target, err := tap.Around(agent(func(context.Context, eval.Request) (eval.Reply, error) {
		status, _ := post(t, url, chat("", "", hello), "Authorization", "Bearer guess")
		want(t, "a stranger", status, 401)
		status, _ = post(t, url, chat("", "", hello))
		want(t, "the agent", status, 200)
		return eval.Reply{Text: "Done."}, nil
	}), spec, envWith(map[string]string{
		"OPENAI_BASE_URL": provider.URL, "OPENAI_API_KEY": agentKey, "GROQ_BASE_URL": elsewhere.URL, "GROQ_API_KEY": "groq-key-1234567890",
	}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = target.(eval.Shutdowner).Shutdown(t.Context()) }()
	dialogue := target.Start("")
	_, err = dialogue.Send(t.Context(), eval.Request{})
	want(t, "error", err, nil)
	want(t, "calls that were paid for", len(elsewhere.Calls()), 1)

	_ = dialogue.(eval.Closer).Close(t.Context())
	post(t, url, chat("", "", hello), "Authorization", "")
	want(t, "between conversations, a request gains no key", provider.Calls()[0].Header.Get("Authorization"), "")
}

func TestTargetsThatShareAnAddressPlayOneConversationAtATime(t *testing.T) {
	provider, address := mock.New(t, inOrder()), freeAddress(t)
	var playing atomic.Int32
	var all sync.WaitGroup
	for _, model := range []string{"a", "b"} {
		spec := &eval.TapSpec{Providers: []string{"openai"}, BaseURL: provider.URL, Listen: address, UseModel: &eval.Model{Model: "openai/" + model}}
		target, err := tap.Around(agent(func(context.Context, eval.Request) (eval.Reply, error) {
			want(t, "conversations under way", playing.Add(1), 1)
			defer playing.Add(-1)
			post(t, "http://"+address+"/v1/chat/completions", chat("", "", hello))
			return eval.Reply{Text: "Done."}, nil
		}), spec, envWith(nil))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = target.(eval.Shutdowner).Shutdown(t.Context()) }()
		for range 5 {
			all.Go(func() {
				dialogue := target.Start("")
				reply, _ := dialogue.Send(t.Context(), eval.Request{})
				want(t, "the model", reply.Exchanges[0].ModelCall.Setup.Model, model)
				_ = dialogue.(eval.Closer).Close(t.Context())
			})
		}
	}
	all.Wait()
}
