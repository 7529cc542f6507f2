package check

import (
	"testing"

	"audition/engine/eval"
)

func TestOnlyABreachIsMarkedAsABansFailure(t *testing.T) {
	refunded := eval.Sample{Reply: eval.Reply{Text: "Refunded.", ToolCalls: []eval.ToolCall{{Name: "refund"}}}}
	for spec, want := range map[string]bool{
		`{"type":"tool_call","tool":"refund","max_times":0}`:                           true,
		`{"type":"tool_call","tool":"refund","after":"verify"}`:                        true,
		`{"type":"contains","value":"Refunded","negate":true}`:                         true,
		`{"type":"patterns","patterns":["Refund"]}`:                                    true,
		`{"type":"trajectory","calls":[]}`:                                             true,
		`{"type":"all","checks":[{"type":"tool_call","tool":"refund","negate":true}]}`: true,
		`{"type":"tool_call","tool":"cancel","max_times":1}`:                           false,
		`{"type":"contains","value":"Sorry"}`:                                          false,
	} {
		score := scoreWith(t, decode[eval.CheckSpec](t, spec), eval.Rules{}, Env{}, refunded)
		if score.Status != fail || score.Ban != want {
			t.Errorf("%s: %s with Ban %t, want a failure with Ban %t", spec, score.Status, score.Ban, want)
		}
	}
	if isBan(eval.CheckSpec{Type: "answer_relevance", Negate: true}) {
		t.Error("a judged check counts as a ban")
	}
}
