package play

import (
	"os"
	"testing"

	"audition/engine/eval"
	"audition/engine/suite"
)

// The example's model answers its second turn only if the first one's results reach it.
func TestRealAgentsServeToolsOverMCP(t *testing.T) {
	if os.Getenv("AUDITION_TEST_AGENTS") == "" {
		t.Skip("run .ci/real-agents")
	}
	for name, servers := range map[string][]eval.ToolServer{
		"results": nil,
		"stdio":   {{Command: &eval.CommandSpec{Args: []string{os.Getenv("AGENTS_PYTHON"), "mcp_server.py"}, Dir: os.Getenv("AGENTS_DIR")}}},
		"http":    {{URL: "http://127.0.0.1:9105/mcp"}},
	} {
		example, _, err := suite.Load(t.Context(), []string{"../../../examples/tools/audition.yaml"}, suite.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if chat := example.Targets[0].Chat; servers != nil {
			chat.Tools, chat.MCP, chat.Stream = nil, servers, name == "http"
		}
		example.Scripts = append(example.Scripts, eval.Script{ID: "unknown", Interactions: []eval.Interaction{{UserMessage: "Refund order 404"}}})
		var played collector
		if err := newEngine(t, example, Options{Code: eval.CodeSandboxed}).Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
			played.keep(c)
			return nil
		})); err != nil {
			t.Fatal(err)
		}
		c := played.session(&example).Conversations[0]
		if c.Status != eval.Passed || c.Turns[0].Usage.Calls != 3 || c.Turns[1].Text != "It was order 42." {
			t.Errorf("%s: %s: %+v", name, scoresInBrief(c), c.Turns[0].Scores)
		}
		if calls := played.session(&example).Conversations[1].Turns[0].ToolCalls; len(calls) == 0 || calls[0].Error == "" {
			t.Errorf("%s: the tool's failure is not in %+v", name, calls)
		}
	}
}
