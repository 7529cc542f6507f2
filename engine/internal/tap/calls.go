package tap

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// ask is one answer of a model, with the calls that it asks for.
type ask struct {
	place
	// agent, question and lastWords are those of the request.
	agent, question, lastWords string
	began                      time.Time
	text                       string
	calls                      []*call
	hadTools                   bool
	// brokeOff means that the answer is not whole.
	brokeOff bool
	// passed means that the agent has since asked its model again, so that it no longer waits for these calls.
	passed bool
}

// call is a tool call. It is Unconfirmed until its result reaches a model.
type call struct {
	eval.ToolCall
	ask  *ask
	turn *turn
	// replacement is the script's entry that stands in for the result, and realText the result as the agent wrote it.
	replacement *eval.ToolResult
	realText    string
	// observed means that the result came as text after an account of the call. Where that text tells of
	// several calls, line is the place of this one's result in it, from 0.
	observed bool
	line     int
	// irreplaceable means that the script has a replacement for it, and its result cannot be told from the others in such a text.
	irreplaceable bool
	// preceded has the calls before it that only the agent itself reports.
	preceded []eval.ToolCall
}

// place is where a request stands in the turn.
type place struct {
	// parent is the call that started the sub-agent which made the request, or nil for the agent itself.
	parent *call
	// fresh are the places of the request's messages that no earlier request had.
	fresh []int
}

func (p *place) depth() int {
	if p.parent == nil {
		return 0
	}
	return p.parent.ask.depth() + 1
}

func (c *conversation) addAsk(a *ask, calls []eval.ToolCall) {
	for _, made := range calls {
		if _, isReply := message.FinalAnswer(&made); isReply {
			continue
		}
		made.Unconfirmed = !made.Answered()
		added := &call{ToolCall: made, ask: a, turn: c.turn}
		a.calls = append(a.calls, added)
		c.calls = append(c.calls, added)
	}
	c.turn.asks = append(c.turn.asks, a)
}

// forgetRetried drops the calls of an answer that the agent surely never used, as it is asking the same again.
// Where that is not sure they stay, unconfirmed: an agent may also start over after it has run them.
func (t *turn) forgetRetried(agent, question string, x *exchange) {
	for _, a := range t.asks {
		if a.question != question || a.agent != agent || !a.began.Before(x.arrived) || !a.brokeOff && !x.isRetry {
			continue
		}
		a.text = ""
		a.calls = slices.DeleteFunc(a.calls, func(made *call) bool {
			if made.Unconfirmed {
				made.turn = nil
			}
			return made.Unconfirmed
		})
	}
}

// parentOf finds the call that started the agent behind a request which brings no result.
func (t *turn) parentOf(r *request, arrived time.Time) *call {
	if slices.ContainsFunc(t.asks, func(a *ask) bool { return a.agent == r.agent && a.parent == nil }) {
		return nil
	}
	var task string
	if at := r.lastSaid(""); at >= 0 {
		task = r.messages[at].Text()
	}
	// Of several running calls, it is the one whose arguments the sub-agent was given, or else the latest.
	var parent *call
	best := -1
	for _, a := range slices.Backward(t.asks) {
		if a.passed || a.agent == r.agent || a.began.After(arrived) {
			continue
		}
		for _, running := range a.calls {
			fit := 2 * longestArgumentIn(task, running)
			if !t.hasSubAgent(running) {
				fit++
			}
			if running.Unconfirmed && fit > best {
				parent, best = running, fit
			}
		}
	}
	return parent
}

func (t *turn) hasSubAgent(parent *call) bool {
	return slices.ContainsFunc(t.asks, func(a *ask) bool { return a.parent == parent })
}

func longestArgumentIn(text string, made *call) (longest int) {
	for _, value := range gjson.ParseBytes(made.Arguments).Map() {
		if strings.Contains(text, value.Str) {
			longest = max(longest, len(value.Str))
		}
	}
	return longest
}

// pass marks the answers that nobody waits on any more: those of an agent that has asked
// its model again, and those of the sub-agents that it had started.
func (t *turn) pass(agent string, parent *call) {
	for _, a := range t.asks {
		a.passed = a.passed || a.agent == agent && a.parent == parent ||
			a.parent != nil && (a.parent.ask.passed || !a.parent.Unconfirmed)
	}
}

// addCalls adds to a reply the calls made under a parent, each followed by those of its sub-agent.
func (t *turn) addCalls(reply *eval.Reply, parent *call) {
	for _, a := range t.asks {
		if a.parent != parent {
			continue
		}
		for i, made := range a.calls {
			made.Depth = a.depth()
			for _, own := range made.preceded {
				own.Depth = made.Depth
				reply.AddCall(own, false)
			}
			reply.AddCall(made.ToolCall, i > 0 && len(made.preceded) == 0)
			made.preceded = nil
			t.addCalls(reply, made)
		}
	}
}
