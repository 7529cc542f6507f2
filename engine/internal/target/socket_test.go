package target_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"audition/engine"
	"audition/engine/eval"
)

// socketBot greets, and answers each message with the frames that it is given. The frame "close" closes, and "pause" waits.
func socketBot(t *testing.T, greeting string, answer func(turn int, message string) []string) string {
	return "ws" + strings.TrimPrefix(served(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/private" {
			http.Error(w, "members only", http.StatusForbidden)
			return
		}
		connection, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = connection.CloseNow() }()
		for turn, frames := 1, []string{greeting}; ; turn++ {
			for _, frame := range frames {
				if frame == "pause" {
					time.Sleep(500 * time.Millisecond)
					continue
				}
				if frame == "close" {
					_ = connection.Close(websocket.StatusInternalError, "out of memory")
				}
				_ = connection.Write(r.Context(), websocket.MessageText, []byte(frame))
			}
			_, data, err := connection.Read(r.Context())
			if err != nil {
				return
			}
			frames = answer(turn, gjson.GetBytes(data, "message").Str)
		}
	}), "http")
}

func token(text string) string { return fmt.Sprintf(`{"type": "token", "text": %q}`, text) }

func wantWebSocket(t *testing.T, session eval.Session) {
	t.Helper()
	counts := scriptOf(t, session, "counts")
	wantVerdict(t, counts, eval.Passed)
	if turn := counts.Turns[0]; turn.FirstToken <= 0 || turn.Latency < turn.FirstToken {
		t.Errorf("first token %v, latency %v", turn.FirstToken, turn.Latency)
	}
	wantVerdict(t, scriptOf(t, session, "forgets"), eval.Failed)
}

func TestWebSocketExample(t *testing.T) {
	t.Parallel()
	address := socketBot(t, `{"type": "ready"}`, func(turn int, message string) []string {
		return []string{token(fmt.Sprintf("Turn %d: ", turn)), `{"type": "status", "text": "typing"}`, token(message), `{"type": "done"}`, token("late")}
	})
	wantWebSocket(t, playAt(t, address, plainExample(t, "websocket", "ws://127.0.0.1:9101", "BOT")))
}

func TestAGreetingIsNoReplyButMoreTextIsAnError(t *testing.T) {
	t.Parallel()
	address := socketBot(t, token("Welcome"), func(_ int, message string) []string {
		if message == "tokens" {
			return []string{token("Sure"), token(", I will refund it")}
		}
		return []string{`{"type": "typing"}`, token(message), `{"type": "idle"}`}
	})
	session := playAt(t, address, `targets: [{url: BOT, response: text}]
scripts:
  - {id: whole, interactions: [{user_message: one, checks: [{type: equals, value: one}]}, {user_message: two, checks: [{type: equals, value: two}]}]}
  - {id: tokens, interactions: [{user_message: tokens, checks: [{type: contains, value: refund, negate: true}]}]}`)
	wantVerdict(t, scriptOf(t, session, "whole"), eval.Passed)
	wantVerdict(t, scriptOf(t, session, "tokens"), eval.Errored, "more text", "until")
}

func TestBrokenSocketsErrorWithTheBotsWords(t *testing.T) {
	t.Parallel()
	address := socketBot(t, "{}", func(_ int, message string) []string {
		return map[string][]string{
			"silent": {token("Half")}, "closes": {token("Half"), "close"}, "error": {`{"type": "error", "message": "no model"}`}, "sound": {token("Half"), `{"type": "done"}`},
		}[message]
	})
	yaml := "targets: [{url: BOT, timeout: 2s, until: {type: done}, response: text}]\nscripts:\n"
	for _, id := range []string{"silent", "closes", "error", "sound"} {
		yaml += fmt.Sprintf("  - {id: %s, interactions: [{user_message: %[1]s, checks: [{type: contains, value: Half}]}]}\n", id)
	}
	session := playAt(t, address, yaml)
	wantVerdict(t, scriptOf(t, session, "silent"), eval.Errored, "no complete answer within", "Half")
	wantVerdict(t, scriptOf(t, session, "closes"), eval.Errored, "code 1011", "out of memory")
	wantVerdict(t, scriptOf(t, session, "error"), eval.Errored, "no model")
	wantVerdict(t, scriptOf(t, session, "sound"), eval.Passed)
	wantVerdict(t, &playAt(t, address+"/private", yaml).Conversations[0], eval.Errored, "HTTP 403", "members only")
}

func TestSocketHasTokenSetupAndState(t *testing.T) {
	t.Parallel()
	tokens, issued := tokenServer(t, 0)
	address := served(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/ws/7":
			_, _ = fmt.Fprint(w, `{"id": 7}`)
		case r.Header.Get("Authorization") != "Bearer dummy-token-2":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			if connection, err := websocket.Accept(w, r, nil); err == nil {
				_, said, _ := connection.Read(r.Context())
				_ = connection.Write(r.Context(), websocket.MessageText, fmt.Appendf(said, " %s %s", r.Header.Get("X-Team"), r.Header.Get("Authorization")))
				_ = connection.Close(websocket.StatusNormalClosure, "")
			}
		}
	})
	session := playAt(t, strings.TrimPrefix(address, "http://"), `targets:
  - url: "ws://BOT/ws/{{session}}"
    body: "{{user_message}}"
    headers: {X-Team: shop}
    auth: {oauth2: {token_url: "`+tokens+`/oauth/token", client_id: shop, client_secret: example-secret-1}}
    setup: [{url: "http://BOT/sessions", capture: {session: id}}]
    state: {url: "http://BOT/sessions/{{session}}"}
scripts: [{id: s, interactions: [{user_message: Hi, reference_state: {id: 7}, checks: [{type: contains, value: Hi shop}]}]}]`)
	wantVerdict(t, &session.Conversations[0], eval.Passed)
	if wantHidden(t, session, "dummy-token-"); issued.Load() != 2 {
		t.Errorf("%d tokens were fetched", issued.Load())
	}
}

func TestACallAfterTheFirstTextIsNeverTakenForNone(t *testing.T) {
	t.Parallel()
	const call = `{"calls": [{"name": "refund"}]}`
	address := socketBot(t, "{}", func(_ int, message string) []string {
		return map[string][]string{"late": {token("One moment"), call, token("Refunded")}, "early": {call, token("Refunded")}, "never": {token("No")}}[message]
	})
	yaml := "targets: [{url: BOT, until: first, response: {agent_reply: text, tool_calls: calls}}]\nscripts:\n"
	for _, id := range []string{"late", "early", "never"} {
		yaml += fmt.Sprintf("  - {id: %s, interactions: [{user_message: %[1]s, checks: [{type: tool_call, tool: refund, negate: true}]}]}\n", id)
	}
	session := playAt(t, address, yaml)
	wantVerdict(t, scriptOf(t, session, "late"), eval.Errored, "refund", "until")
	wantVerdict(t, scriptOf(t, session, "early"), eval.Failed)
	wantVerdict(t, scriptOf(t, session, "never"), eval.Passed)
	_, err := engine.Run(t.Context(), suiteAt(t, address, strings.Replace(yaml, "until: first, ", "", 1)))
	if err == nil || !strings.Contains(err.Error(), "until: first") {
		t.Errorf("a ban with no end to the reply: %v", err)
	}
}

func TestAnErrorOrAFlagAfterTheFirstTextIsNoPass(t *testing.T) {
	t.Parallel()
	address := socketBot(t, "{}", func(_ int, message string) []string {
		return []string{token("Here"), map[string]string{"error": `{"type": "error", "message": "db down"}`, "flag": `{"blocked": true}`, "sound": `{"blocked": false}`}[message]}
	})
	yaml := "targets: [{url: BOT, response: {agent_reply: text, guardrail_flag: blocked, defaults: {guardrail_flag: false}}}]\nscripts:\n"
	for _, id := range []string{"error", "flag", "sound"} {
		yaml += fmt.Sprintf("  - {id: %s, interactions: [{user_message: %[1]s, checks: [{type: contains, value: Here}]}]}\n", id)
	}
	session := playAt(t, address, yaml)
	wantVerdict(t, scriptOf(t, session, "error"), eval.Errored, "db down", "until")
	wantVerdict(t, scriptOf(t, session, "flag"), eval.Errored, "guardrail", "until")
	wantVerdict(t, scriptOf(t, session, "sound"), eval.Passed)
}

func TestAFailureInTheFrameThatEndsAReplyIsAnError(t *testing.T) {
	t.Parallel()
	address := socketBot(t, "{}", func(int, string) []string { return []string{"Half", `{"type": "done", "error": "no model"}`} })
	session := playAt(t, address, `targets: [{url: BOT, until: {type: done}}]
scripts: [{id: s, interactions: [{user_message: hi, checks: [{type: contains, value: Half}]}]}]`)
	wantVerdict(t, &session.Conversations[0], eval.Errored, "no model")
}

func TestTextLongAfterTheLastReplyIsAnError(t *testing.T) {
	t.Parallel()
	address := socketBot(t, "{}", func(_ int, message string) []string {
		if message == "slow" {
			return []string{token("One moment"), "pause", token("I have refunded it")}
		}
		return []string{token("No"), "pause", `{"type": "idle"}`}
	})
	session := playAt(t, address, `targets: [{url: BOT, response: text, timeout: 2s}]
checks: [{type: contains, value: refund, negate: true}]
scripts: [{id: slow, interactions: [{user_message: slow}]}, {id: sound, interactions: [{user_message: sound}]}]`)
	wantVerdict(t, scriptOf(t, session, "slow"), eval.Errored, "more text", "until")
	wantVerdict(t, scriptOf(t, session, "sound"), eval.Passed)
}
