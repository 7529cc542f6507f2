package session_test

import (
	"testing"

	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestACheckThatNeverSawACallIsWarnedOf(t *testing.T) {
	w := tuitest.New(t)
	suite := w.Suite(`
checks: [{type: tool_call, tool: refund, negate: true}]
scripts: [{id: ask, interactions: [{user_message: Refund me, agent_reply: Done.}]}]
`)
	w.Open(routes.Session{Session: w.Play(suite)}).See("All 1 passed.", "no response of recorded had any tool_calls")
}
