package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	completion = `{"id":"c1","object":"chat.completion","created":1,"model":"standin","choices":[{"index":0,"finish_reason":%q,"message":%s}],"usage":{"prompt_tokens":300,"completion_tokens":20,"total_tokens":320}}`
	// The verdict carries both tools' field names, so one server grades for both.
	verdict  = `{"role":"assistant","content":"{\"justification\":\"Same meaning.\",\"score\":5,\"reason\":\"Same meaning.\",\"pass\":true}"}`
	toolCall = `{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function","function":{"name":%q,"arguments":"{\"day\":\"Monday\"}"}}]}`
	booked   = "Noted, and booked for you: "
)

// agentTools are called one after another in each turn. run.py defines them.
var agentTools = []string{"find_table", "hold_table", "confirm_booking"}

type message struct {
	Role       string          `json:"role"`
	Content    string          `json:"content"`
	ToolCalls  json.RawMessage `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

func serve(delay time.Duration) error {
	var turns, verdicts atomic.Int64
	answer := func(w http.ResponseWriter, body string) {
		time.Sleep(delay)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	}
	decode := func(w http.ResponseWriter, r *http.Request, into any) bool {
		err := json.NewDecoder(r.Body).Decode(into)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
		return err == nil
	}
	http.HandleFunc("POST /chat", func(w http.ResponseWriter, r *http.Request) {
		if in := new(struct{ Message string }); decode(w, r, in) {
			turns.Add(1)
			answer(w, fmt.Sprintf(`{"reply":%q}`, booked+in.Message))
		}
	})
	http.HandleFunc("POST /agent/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Messages []message }
		if !decode(w, r, &in) {
			return
		}
		said, results := lastTurn(in.Messages)
		if results < len(agentTools) {
			answer(w, fmt.Sprintf(completion, "tool_calls", fmt.Sprintf(toolCall, len(in.Messages), agentTools[results])))
			return
		}
		// A turn counts only if every call was answered, in this turn and in the history.
		if count(in.Messages, isResult) == len(agentTools)*count(in.Messages, isUser) {
			turns.Add(1)
		}
		answer(w, fmt.Sprintf(completion, "stop", fmt.Sprintf(`{"role":"assistant","content":%q}`, booked+said)))
	})
	judged := fmt.Sprintf(completion, "stop", verdict)
	http.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		verdicts.Add(1)
		answer(w, judged)
	})
	http.HandleFunc("GET /count", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, turns.Swap(0), verdicts.Swap(0))
	})
	serveLarge()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return http.Serve(listener, nil)
}

func isUser(m message) bool   { return m.Role == "user" }
func isResult(m message) bool { return m.Role == "tool" && strings.Contains(m.Content, "window") }

func count(messages []message, counts func(message) bool) (n int) {
	for _, m := range messages {
		if counts(m) {
			n++
		}
	}
	return n
}

// lastTurn returns the user's last message, and the number of tool results since.
func lastTurn(messages []message) (said string, results int) {
	for _, m := range slices.Backward(messages) {
		if isUser(m) {
			return m.Content, results
		}
		if m.Role == "tool" {
			results++
		}
	}
	return "", results
}
