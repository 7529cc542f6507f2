package langgraph

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
)

// pause is a run that waits for the user. One with no interrupts stopped at a breakpoint.
type pause struct {
	interrupts []gjson.Result
	held       []eval.ToolCall
}

func idOf(interrupt gjson.Result) string {
	return cmp.Or(interrupt.Get("id").Str, interrupt.Get("interrupt_id").Str)
}

// actionsOf lists the calls that LangChain's human-in-the-loop middleware asks about, in Python or JavaScript.
func actionsOf(interrupt gjson.Result) []gjson.Result {
	return append(interrupt.Get("value.action_requests").Array(), interrupt.Get("value.actionRequests").Array()...)
}

func (p *pause) show(draft *compose.Draft) {
	p.held = draft.Hold(compose.Unanswered)
	for _, interrupt := range p.interrupts {
		draft.AppendMetadata("interrupts", interrupt.Get("value"))
		actions := actionsOf(interrupt)
		for _, action := range actions {
			draft.NewText("").Set(cmp.Or(action.Get("description").Str, protocol.AskApproval(action.Get("name").Str, action.Get("args").Raw)))
		}
		if len(actions) == 0 {
			draft.NewText("").Set(protocol.Question(interrupt.Get("value")))
		}
	}
	if len(p.interrupts) == 0 {
		for _, call := range p.held {
			draft.NewText("").Set(protocol.AskApproval(call.Name, call.ArgumentsText()))
		}
	}
}

// answer puts the user's answer in a run's body, unless it should go as a new message.
func (p *pause) answer(said string, body eval.Object) (resumes bool, err error) {
	if len(p.interrupts) == 0 {
		if len(p.held) == 0 {
			return false, nil
		}
		resumes, err = protocol.Approves(said)
		if !resumes {
			p.held = nil // they will never run
		}
		return resumes, err // a run with no input goes on from a breakpoint
	}
	byID := map[string]json.RawMessage{}
	for _, interrupt := range p.interrupts {
		byID[idOf(interrupt)], err = valueFor(interrupt, said)
		if err != nil {
			return false, err
		}
	}
	// By its id, false cannot be taken for no answer at all.
	if only := byID[idOf(p.interrupts[0])]; len(byID) == 1 && (string(only) != "false" || idOf(p.interrupts[0]) == "") {
		body["command"] = eval.Object{"resume": only}
	} else {
		body["command"] = eval.Object{"resume": byID}
	}
	return true, nil
}

func valueFor(interrupt gjson.Result, said string) (json.RawMessage, error) {
	actions := len(actionsOf(interrupt))
	if actions == 0 || protocol.Object(said) != nil {
		return protocol.Answer(said, protocol.Question(interrupt.Get("value")), interrupt.Get("[response_schema,responseSchema].0"))
	}
	approved, err := protocol.Approves(said)
	if err != nil {
		return nil, err
	}
	decision := map[string]string{"type": "approve"}
	if !approved {
		decision = map[string]string{"type": "reject", "message": said}
	}
	return json.Marshal(eval.Object{"decisions": slices.Repeat([]map[string]string{decision}, actions)})
}

func (r *run) addInterrupts(interrupts gjson.Result) {
	if r.pause == nil {
		r.pause = &pause{}
	}
	for _, interrupt := range interrupts.Array() {
		// A subgraph's interrupt comes again from each graph around it.
		if key := idOf(interrupt) + interrupt.Get("value").Raw; !r.interrupts[key] {
			r.interrupts[key] = true
			r.pause.interrupts = append(r.pause.interrupts, interrupt)
		}
	}
}
