package play

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
)

// sessionBot makes a session in its setup, and notes which were made and which ended.
type sessionBot struct {
	mu          sync.Mutex
	made, ended []string
	// onSetup is called before a setup request is answered.
	onSetup func()
}

func (b *sessionBot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/new":
		b.made = append(b.made, fmt.Sprint("session-number-", len(b.made)+1))
		if b.onSetup != nil {
			b.onSetup()
		}
		fmt.Fprintf(w, `{"id": %q}`, b.made[len(b.made)-1])
	case "/end":
		b.ended = append(b.ended, r.URL.Query().Get("id"))
		fmt.Fprint(w, "{}")
	default:
		fmt.Fprint(w, `{"reply": "s0 t1"}`)
	}
}

func (b *sessionBot) suite(t *testing.T, capture string) eval.Suite {
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	suite := playtest.Suite(nil, playtest.EchoScripts(1, 1), playtest.Equality())
	suite.Targets[0] = eval.TargetSpec{Name: "bot", HTTP: &eval.HTTPSpec{
		URL: server.URL, Body: []byte(`{"message": "{{user_message}}"}`), Response: eval.ResponseSpec{AgentReply: "reply"},
		Setup:    []eval.RequestSpec{{URL: server.URL + "/new", Capture: map[string]string{capture: "id"}}},
		Teardown: []eval.RequestSpec{{URL: server.URL + "/end?id={{" + capture + "}}"}},
	}}
	return suite
}

func TestASessionMadeWhileTheRunIsStoppedIsTornDown(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	bot := &sessionBot{onSetup: stop}
	playtest.Want(t, "error", newEngine(t, bot.suite(t, "session"), Options{}).Run(ctx, &collector{}), context.Canceled)
	playtest.Want(t, "ended", fmt.Sprint(bot.ended), "[session-number-1]")
}

func TestResumeTearsDownOrNamesWhatAKilledRunLeftOpen(t *testing.T) {
	for capture, isSecret := range map[string]bool{"session": false, "token": true} {
		bot := &sessionBot{}
		suite := bot.suite(t, capture)
		var snapshots []eval.Conversation
		playtest.Want(t, "error", newEngine(t, suite, Options{}).Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
			snapshots = append(snapshots, c)
			return nil
		})), nil)
		playtest.Want(t, "left open by a whole run", snapshots[len(snapshots)-1].Unclosed, nil)

		tornDown := 0
		for _, snapshot := range snapshots {
			bot.ended = nil
			var said string
			var kept collector
			kept.keep(snapshot)
			e := newEngine(t, suite, Options{OnNotice: func(text string) { said += text }})
			playtest.Want(t, "error", e.Resume(t.Context(), []eval.Conversation{snapshot}, &kept), nil)
			playtest.Want(t, "passed", kept.session(&suite).Summary.Passed, 1)

			ended, named := slices.Contains(bot.ended, "session-number-1"), strings.Contains(said, snapshot.ID)
			if ended {
				tornDown++
			}
			playtest.Want(t, "torn down or named", ended != named, snapshot.Unclosed != nil)
			if isSecret && snapshot.Unclosed != nil {
				playtest.Want(t, "stored values", len(snapshot.Unclosed.Captured), 0)
			}
		}
		playtest.Want(t, capture+" can be torn down", tornDown > 0, !isSecret)
	}
}
