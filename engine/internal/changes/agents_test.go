package changes

import (
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
)

// seen is a conversation with a model call for each setup, written as "MODEL|TOOLS|PROMPT".
func seen(setups ...string) *Agents {
	var turn eval.Turn
	for _, written := range setups {
		parts := strings.SplitN(written, "|", 3)
		setup := &eval.Setup{ID: written, Model: parts[0], Prompt: parts[2]}
		for name := range strings.FieldsSeq(parts[1]) {
			setup.Tools = append(setup.Tools, eval.ToolDefinition{Name: name})
		}
		turn.Exchanges = append(turn.Exchanges, eval.Exchange{ModelCall: &eval.ModelCall{Setup: setup}})
	}
	agents := &Agents{}
	agents.Add(&eval.Conversation{Turns: []eval.Turn{turn}})
	return agents
}

func TestChangesBetweenTappedAgents(t *testing.T) {
	const router = "m|delegate|You route."
	for name, c := range map[string]struct {
		before, after *Agents
		want          string
	}{
		"nothing": {seen(router), seen(router), "[]"},
		"a sub-agent's line, tool and model": {
			seen(router, "a|pay verify|You refund.\nVerify."), seen(router, "b|pay|You refund."),
			"[{system Verify.  2 You refund.} {tool verify  0 You refund.} {model a b 0 You refund.}]",
		},
		"agents that speak in another order":   {seen("m|pay|You refund.", router), seen(router, "m|pay|You refund."), "[]"},
		"an agent that one side never reached": {seen(router, "m|pay|You refund."), seen(router, "m|book|Book a trip."), "[]"},
		"the time is no change": {
			seen("m||Hi.\nIt is 9:00.", "m||Hi.\nIt is 9:01."), seen("m||Hi.\nIt is 11:00.", "m||Hi.\nIt is 11:01."), "[]",
		},
		"nor is a timestamp that one request shows": {seen("m||Hi.\nIt is 9:00:01."), seen("m||Hi.\nIt is 11:00:42."), "[]"},
		"nor does it hide one on its line": {
			seen("m||Hi.\nIt is 9:00. Verify.", "m||Hi.\nIt is 9:01. Verify."), seen("m||Hi.\nIt is 11:00.", "m||Hi.\nIt is 11:01."),
			"[{system It is 9:00. Verify. It is 11:00. 2 }]",
		},
	} {
		if got := fmt.Sprint(BetweenTapped(&eval.TapSpec{}, &eval.TapSpec{}, c.before, c.after).Changes); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestUseModelIsOneChangeThatAMixtureUndoes(t *testing.T) {
	before, after := &eval.TapSpec{}, &eval.TapSpec{UseModel: &eval.Model{Provider: "ollama", Model: "qwen3"}}
	set := BetweenTapped(before, after, seen("gpt||Say ${X} {{y}}."), seen("qwen3||Say ${X} {{y}}."))
	if got := fmt.Sprint(set.Changes); got != "[{model the agent's own model ollama/qwen3 0 }]" {
		t.Errorf("got %s", got)
	}
	none, all := set.With(nil), set.With([]int{0})
	if none.UseModel != nil || all.UseModel != after.UseModel {
		t.Errorf("got the models %v and %v", none.UseModel, all.UseModel)
	}
	if to := none.Edits[0].To; to.Prompt != "Say ${X} {{y}}." || to.Model != "" {
		t.Errorf("got the setup %+v", to)
	}
}
