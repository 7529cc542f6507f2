package tuitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"audition/engine/eval"
)

// Answer is what a test's bot says.
type Answer struct {
	Text  string      `json:"text"`
	Slots eval.Object `json:"slots"`
	// Status, if set, is the HTTP status.
	Status int `json:"-"`
}

// Bot serves a bot on loopback, and returns it as a target in YAML. answer is given the user's messages so far.
func (w *World) Bot(name string, answer func(said []string) Answer) string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		var request struct{ Messages []eval.Message }
		if err := json.NewDecoder(in.Body).Decode(&request); err != nil {
			http.Error(out, err.Error(), http.StatusBadRequest)
			return
		}
		var said []string
		for _, message := range request.Messages {
			if message.Role == eval.RoleUser {
				said = append(said, message.Content)
			}
		}
		reply := answer(said)
		if reply.Slots == nil {
			reply.Slots = eval.Object{}
		}
		out.Header().Set("Content-Type", "application/json")
		out.WriteHeader(max(reply.Status, http.StatusOK))
		_ = json.NewEncoder(out).Encode(reply) // the client may have gone
	}))
	w.t.Cleanup(server.Close)
	return fmt.Sprintf(`{name: %q, url: %q, body: {messages: "{{messages}}"}, response: {agent_reply: text, generated_metadata: slots}}`, name, server.URL)
}

const clinicSuite = `name: clinic
targets: [%s, %s]
attempts: 2
scripts:
  - id: greet
    tags: [smoke]
    interactions:
      - {user_message: Hello, reference_reply: "Hello, how can I help?"}
  - id: book
    description: Books a visit
    tags: [booking]
    interactions:
      - {user_message: Hello, reference_reply: "Hello, how can I help?"}
      - user_message: Monday please
        reference_reply: We have 10 AM next Monday.
        reference_metadata: {date: next Monday, time: 10 AM}
      - {user_message: Thanks, reference_reply: You are welcome.}
  - id: price
    interactions:
      - {user_message: How much is it, reference_reply: A visit costs 40 euros.}
`

// Clinic is a suite of two bots and two attempts. v1 passes. v2 passes greet,
// names another time and records none in turn 2 of book (adding a room), and misquotes the price.
func (w *World) Clinic() eval.Suite {
	w.t.Helper()
	answers := map[string]Answer{
		"Hello":          {Text: "Hello, how can I help?"},
		"Monday please":  {Text: "We have 10 AM next Monday.", Slots: eval.Object{"date": "next Monday", "time": "10 AM"}},
		"Thanks":         {Text: "You are welcome."},
		"How much is it": {Text: "A visit costs 40 euros."},
	}
	regressions := map[string]Answer{
		"Monday please":  {Text: "We have 11 AM next Monday.", Slots: eval.Object{"date": "next Monday", "room": "B"}},
		"How much is it": {Text: "A visit costs 90 euros."},
	}
	v1 := func(said []string) Answer {
		if answer, ok := answers[said[len(said)-1]]; ok {
			return answer
		}
		return Answer{Text: "You said: " + said[len(said)-1]}
	}
	v2 := func(said []string) Answer {
		if answer, ok := regressions[said[len(said)-1]]; ok {
			return answer
		}
		return v1(said)
	}
	return w.Suite(fmt.Sprintf(clinicSuite, w.Bot("v1", v1), w.Bot("v2", v2)))
}
