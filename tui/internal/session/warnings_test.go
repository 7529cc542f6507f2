package session_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestAPathThatNoResponseHadIsWarnedOf(t *testing.T) {
	bot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"reply": "Done."}`) }))
	t.Cleanup(bot.Close)
	w := tuitest.New(t)
	suite := w.Suite(`
targets: [{name: bot, url: "` + bot.URL + `", response: {agent_reply: reply, tool_calls: calls}}]
scripts: [{id: ask, interactions: [{user_message: Refund me, reference_reply: Done.}]}]
`)
	w.Open(routes.Session{Session: w.Play(suite)}).See("All 1 passed.", "no response of bot had calls")
}

func TestABanThatNeverSawACallIsErrored(t *testing.T) {
	w := tuitest.New(t)
	suite := w.Suite(`
checks: [{type: tool_call, tool: refund, negate: true}]
scripts: [{id: ask, interactions: [{user_message: Refund me, agent_reply: Done.}]}]
`)
	w.Open(routes.Session{Session: w.Play(suite)}).See("! tool_call", "no recorded reply has tool_calls")
}
