//go:build unix

package cli

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/mock"
)

const verifyLine = "Verify the customer's e-mail address before any refund."

func TestCompareSaysWhatChangedInAModelsSetup(t *testing.T) {
	t.Parallel()
	p, server := newProject(t), mock.New(t, mock.Says("Hello."))
	p.write("audition.yaml", `targets:
  - {name: old, model: a, base_url: "`+server.URL+`", system: "Be kind.\nVerify."}
  - {name: new, model: b, base_url: "`+server.URL+`", system: "Be kind."}
scripts: [{id: hi, interactions: [{user_message: Hi, checks: [{type: contains, value: Hello}]}]}]
`)
	p.start("run").exits(0)
	const want = "The setup of new has 2 changes:\n  system prompt, line 2\n    - Verify.\n  model\n    - openai/a\n    + openai/b\n"
	if text := p.start("compare", "old", "new").exits(0).stdout.String(); !strings.Contains(text, want) {
		t.Errorf("got\n%s", text)
	}
}

func TestRealAgentsHaveALineOfASubAgentsPromptBlamed(t *testing.T) {
	for _, module := range []string{"langchain_bot", "openai_agents_nested_bot"} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			p := newRealAgents(t)
			p.replace("audition.yaml", "langchain_bot", module)
			run := []string{"run", "--allow-code", "--json", "--script", "at-once"}
			before := p.start(run...).exits(0).session().ID
			p.replace("prompt.md", verifyLine+"\n", "")
			p.replace("prompt.md", "Be brief and polite.", "Be brief.")
			after := p.start(run...).exits(1).session().ID
			if text := p.start("compare", before, after).exits(1).stdout.String(); !strings.Contains(text, "    - "+verifyLine) {
				t.Errorf("compare does not show the line:\n%s", text)
			}

			var blamed engine.Blamed
			if err := json.Unmarshal(p.start("blame", before, after, "--script", "at-once", "--allow-code", "--json").exits(0).stdout.Bytes(), &blamed); err != nil {
				t.Fatal(err)
			}
			want := []eval.Difference{{Kind: "system", Removed: verifyLine, Line: 4, Agent: "You handle refunds for a small online shop."}}
			if !slices.Equal(blamed.Changes, want) || blamed.Differences != 2 {
				t.Errorf("got %+v", blamed)
			}
		})
	}
}

func TestRealAgentsAreForkedWithNoModelCalls(t *testing.T) {
	for _, module := range []string{"anthropic_bot", "langchain_bot", "openai_agents_bot", "openai_agents_nested_bot"} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			p := newRealAgents(t)
			p.replace("audition.yaml", "langchain_bot", module)
			// The process's own variables would win over a .env, so the target names them all.
			variables := map[string]string{}
			for _, variable := range p.env {
				name, value, _ := strings.Cut(variable, "=")
				variables[name] = value
			}
			written, _ := json.Marshal(variables)
			p.replace("audition.yaml", "    tap:", "    interpreter: "+p.python+"\n    env: "+string(written)+"\n    tap:")
			loaded, _, err := suite.Load(t.Context(), []string{filepath.Join(p.dir, "audition.yaml")}, suite.Options{})
			if err != nil {
				t.Fatal(err)
			}
			e, err := engine.New(loaded, engine.Options{Code: eval.CodeSandboxed})
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()

			script := *loaded.Script("refund")
			play := func(kept []eval.Turn) []eval.Turn {
				stepper, err := e.Step(script, loaded.Targets[0].Name, eval.RecorderFunc(func(eval.Conversation) error { return nil }))
				if err != nil {
					t.Fatal(err)
				}
				stepper.Fork(kept)
				if err := stepper.Replay(t.Context(), script.Interactions); err != nil {
					t.Fatal(err)
				}
				if err := stepper.Close(t.Context()); err != nil {
					t.Fatal(err)
				}
				return stepper.Conversation().Turns
			}
			original := play(nil)
			fork := play(original[:2])
			for i, turn := range fork[:2] {
				if turn.Usage.Calls != 0 || turn.Notice != "" || turn.Text != original[i].Text || len(turn.ToolCalls) != len(original[i].ToolCalls) {
					t.Errorf("turn %d was not replayed: %q, %+v, %s", i+1, turn.Text, turn.Usage, turn.Notice)
				}
			}
			// Only an agent that holds the earlier tools' results can answer the last turn.
			if last := fork[2]; last.Text != "It was order 42." || last.Usage.Calls != 1 {
				t.Errorf("the live turn gave %q in %d calls", last.Text, last.Usage.Calls)
			}
		})
	}
}
