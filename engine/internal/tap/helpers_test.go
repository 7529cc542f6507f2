package tap_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/engine/internal/tap"
	"audition/internal/mock"
)

const agentKey = "agents-own-key-1234567890"

// agent is a dialogue written as a function.
type agent func(ctx context.Context, request eval.Request) (eval.Reply, error)

func (a agent) Start(string) eval.Dialogue { return a }

func (a agent) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	return a(ctx, request)
}

func envWith(variables map[string]string) tap.Env {
	suite := &eval.Suite{Env: func(name string) (string, bool) {
		value, set := variables[name]
		return value, set
	}}
	secrets := secret.Of(suite)
	return tap.Env{Suite: suite, Pool: llm.NewPool(suite, secrets, nil), Secrets: secrets}
}

// rig is a tap in front of a mock provider.
type rig struct {
	t        testing.TB
	tap      *tap.Tap
	provider *mock.Server
	script   eval.Script
	// next is what the agent does in its next turn.
	next     func() string
	dialogue eval.Dialogue
}

func newRig(t testing.TB, answer func(mock.Call) mock.Answer, change ...func(*eval.TapSpec)) *rig {
	t.Helper()
	r := &rig{t: t, provider: mock.New(t, answer)}
	spec := &eval.TapSpec{Providers: []string{"openai", "anthropic"}}
	for _, apply := range change {
		apply(spec)
	}
	var err error
	r.tap, err = tap.Open(spec, envWith(map[string]string{
		"OPENAI_BASE_URL": r.provider.URL + "/v1", "ANTHROPIC_BASE_URL": r.provider.URL, "OTHER_KEY": "other-key-1234567890",
	}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.tap.Close)
	r.restart()
	return r
}

// restart begins a new conversation.
func (r *rig) restart() {
	if r.dialogue != nil {
		_ = r.dialogue.(eval.Closer).Close(r.t.Context())
	}
	r.dialogue = r.tap.Follow(agent(func(context.Context, eval.Request) (eval.Reply, error) { return eval.Reply{Text: r.next()}, nil }))
}

func (r *rig) try(request eval.Request, act func() string) (eval.Reply, error) {
	r.next, request.Script = act, &r.script
	return r.dialogue.Send(r.t.Context(), request)
}

// turn plays a turn in which the agent sends these bodies to Chat Completions, and replies "Done."
func (r *rig) turn(said string, bodies ...string) eval.Reply {
	r.t.Helper()
	return r.turnAt("/chat/completions", said, bodies...)
}

func (r *rig) turnAt(route, said string, bodies ...string) eval.Reply {
	r.t.Helper()
	reply, err := r.try(eval.Request{Turn: eval.Interaction{UserMessage: said}}, r.sending(route, bodies...))
	if err != nil {
		r.t.Fatal(err)
	}
	return reply
}

func (r *rig) sending(route string, bodies ...string) func() string {
	return func() string {
		for _, body := range bodies {
			post(r.t, r.url(route), body)
		}
		return "Done."
	}
}

func (r *rig) url(route string) string {
	if route == "/messages" {
		return r.tap.Environ()["ANTHROPIC_BASE_URL"] + "/v1/messages"
	}
	return r.tap.Environ()["OPENAI_BASE_URL"] + route
}

// post sends a body with the agent's key. Headers are names and values in turn.
func post(t testing.TB, url, body string, headers ...string) (status int, answer string) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+agentKey)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	read, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(read)
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// inOrder answers with each in turn, and then says "Done."
func inOrder(answers ...mock.Answer) func(mock.Call) mock.Answer {
	return func(c mock.Call) mock.Answer {
		if c.Number > len(answers) {
			return mock.Answer{Text: "Done."}
		}
		return answers[c.Number-1]
	}
}

// asks is an answer with calls, each written as "ID NAME ARGUMENTS".
func asks(calls ...string) (answer mock.Answer) {
	for _, written := range calls {
		parts := strings.SplitN(written, " ", 3)
		answer.ToolCalls = append(answer.ToolCalls, eval.ToolCall{ID: parts[0], Name: parts[1], Arguments: json.RawMessage(parts[2])})
	}
	return answer
}

// chat is a request to Chat Completions. Tools are names with spaces between them.
func chat(prompt, tools string, messages ...string) string {
	var definitions []string
	for name := range strings.FieldsSeq(tools) {
		definitions = append(definitions, fmt.Sprintf(`{"type":"function","function":{"name":%q,"parameters":{"type":"object","properties":{"id":{}}}}}`, name))
	}
	return fmt.Sprintf(`{"model":"gpt-4o-mini","tools":[%s],"messages":[{"role":"system","content":%q},%s]}`,
		strings.Join(definitions, ","), prompt, strings.Join(messages, ","))
}

func user(text string) string      { return fmt.Sprintf(`{"role":"user","content":%q}`, text) }
func assistant(text string) string { return fmt.Sprintf(`{"role":"assistant","content":%q}`, text) }

// ran is the two messages of a call, written as for asks, and of its result.
func ran(call, result string) string {
	parts := strings.SplitN(call, " ", 3)
	return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]},{"role":"tool","tool_call_id":%q,"content":%q}`,
		parts[0], parts[1], parts[2], parts[0], result)
}

// outline writes calls as name=result, with a > for each level of depth, ! before an error, and ? if unconfirmed.
func outline(calls []eval.ToolCall) string {
	var words []string
	for _, call := range calls {
		word := strings.Repeat(">", call.Depth) + call.Name
		if call.Error != "" {
			word += "!" + call.Error
		} else if call.Answered() {
			word += "=" + call.ResultText()
		}
		if call.Unconfirmed {
			word += "?"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func want[T comparable](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s:\n got %v\nwant %v", what, got, wanted)
	}
}

func wantIn(t testing.TB, what string, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("%s: %q is not in %v", what, part, got)
	}
}
