package history_test

import (
	"testing"

	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestEnterOpensTheComparisonWhereAScriptBeganToFail(t *testing.T) {
	w := tuitest.New(t)
	for _, price := range []string{"40", "40", "50", "50"} {
		w.Play(w.Suite(`{name: shop, checks: [{type: contains, value: "40"}], scripts: [
  {id: steady, interactions: [{user_message: Price, agent_reply: "40 euros"}]},
  {id: price, interactions: [{user_message: Price, agent_reply: "` + price + ` euros"}]}]}`))
	}
	ui := w.Open(routes.History{}).See("4 runs, 2 scripts: 1 failing, 0 flaky", "✓ ✓ ✗ ✗ failing", "failing since", "run 3 of 4").Sweep()
	ui.Press("enter").See("Compare", "1 of 1 passed → 0 of 1 passed").Press("esc")
	ui.Press("down").See("run 4 of 4", "passed in").Press("left", "enter").See("1 of 1 passed → 1 of 1 passed").Press("esc")
	ui.Press("left", "left", "enter").See("All 2 passed")
}
