package tap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// shortestKey is the length from which a key is no stand-in such as "not-needed", and so is masked in replies too.
const shortestKey = 16

// endTurn adds the turn's traffic to its reply, and gives the turn's error.
func (c *conversation) endTurn(reply *eval.Reply, agentsError error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.turn
	c.turn, c.lastReply = &turn{}, reply.Text

	t.confirmByReply(reply)
	t.mergeCalls(reply)
	t.addUsage(reply)
	reply.Exchanges = append(reply.Exchanges, t.exchanges...)
	for name, arguments := range reply.Offered {
		t.offers.Offer(name, nil)
		t.offers.Offered.Add(name, arguments)
	}
	reply.Offered = t.offers.Offered
	for _, key := range t.keys {
		if c.tap.env.Secrets.Mask(key) == key && len(key) >= shortestKey {
			reply.Secrets = append(reply.Secrets, key)
		}
	}
	reply.Notice = cmp.Or(t.notice(), reply.Notice)
	delete(reply.Absent, string(eval.ObserveToolCalls))
	if why := c.whyUnseen(t, reply.Text); why != "" {
		reply.MarkUnseen(eval.ObserveToolCalls, why)
	} else if len(t.exchanges) > 0 {
		delete(reply.Unseen, eval.ObserveToolCalls) // what the agent's own protocol hides, the tap has seen
	}
	if len(t.exchanges) == 0 && t.unreadable == "" {
		reply.MarkUnseen(eval.ObserveModelCalls, c.tap.bypassHint())
	}
	err := t.explain(agentsError)
	// Calls of later turns refer to this one, so it lets go of its bulk.
	*t = turn{}
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		_ = failure.Masked(c.tap.env.Secrets.With(reply.Secrets...)) // in place, within whatever wraps it
	}
	return err
}

// whyUnseen says why the turn may have had calls that the tap does not know of, or is empty.
func (c *conversation) whyUnseen(t *turn, reply string) string {
	answered := slices.ContainsFunc(t.exchanges, func(e eval.Exchange) bool { return e.Error == "" })
	switch {
	case t.unreadable != "":
		return t.unreadable
	case !answered && t.lastFailure != "":
		return "the agent's model never answered: " + plain.Excerpt(t.lastFailure, 200)
	case !answered:
		return "no request to a model came through the tap in this turn; " + c.tap.bypassHint()
	}
	return t.textualCalls(reply)
}

func (t *Tap) bypassHint() string {
	variable := addressVariables(t.providers[0].name)[0]
	if t.spec.Listen != "" {
		return fmt.Sprintf("start the agent with %s=http://%s%s, and remove any base URL from its code", variable, t.spec.Listen, t.providers[0].clientPath())
	}
	return fmt.Sprintf("see that tap names the agent's provider, and that its client takes its address from %s and not from its code", variable)
}

// explain gives the turn's error. A fault of use_model counts even if the agent has made a polite reply of it.
func (t *turn) explain(agentsError error) error {
	if errors.Is(agentsError, context.Canceled) {
		return agentsError
	}
	if own := cmp.Or(t.fault, t.refusal); own != nil {
		return own
	}
	if agentsError == nil || t.lastFailure == "" {
		return agentsError
	}
	return fmt.Errorf("%w (its last request to its model failed: %s)", agentsError, plain.Excerpt(t.lastFailure, 200))
}

// confirmByReply confirms a call with which the model delivers the reply, as no result follows it.
func (t *turn) confirmByReply(reply *eval.Reply) {
	text := strings.TrimSpace(reply.Text)
	for _, a := range t.asks {
		for _, made := range a.calls {
			if made.Unconfirmed && text != "" && !a.passed && a.parent == nil && delivers(made, text) {
				made.Unconfirmed = false
			}
		}
	}
}

func delivers(made *call, reply string) bool {
	for _, value := range gjson.ParseBytes(made.Arguments).Map() {
		if strings.TrimSpace(value.Str) == reply {
			return true
		}
	}
	return message.SameJSON(made.Arguments, []byte(reply))
}

// mergeCalls gives a reply the calls that the tap saw, and any others that the agent reports itself, each in its place.
func (t *turn) mergeCalls(reply *eval.Reply) {
	var unmatched []*call
	for _, a := range t.asks {
		unmatched = append(unmatched, a.calls...)
	}
	if len(unmatched) == 0 {
		return
	}
	var others []eval.ToolCall
	for _, own := range reply.ToolCalls {
		at := slices.IndexFunc(unmatched, func(made *call) bool { return own.ID != "" && made.ID == own.ID && made.Name == own.Name })
		if at < 0 {
			at = slices.IndexFunc(unmatched, func(made *call) bool {
				return made.Name == own.Name && (own.Arguments == nil || message.SameJSON(own.Arguments, made.Arguments))
			})
		}
		if at < 0 {
			// Traces may show the arguments with their defaults filled in.
			at = slices.IndexFunc(unmatched, func(made *call) bool { return made.Name == own.Name })
		}
		if at < 0 {
			others = append(others, own)
			continue
		}
		made := unmatched[at]
		unmatched = slices.Delete(unmatched, at, at+1)
		made.preceded, others = others, nil
		if !made.Answered() && own.Answered() || made.MayHaveFailed && own.Error != "" {
			made.Unconfirmed, made.MayHaveFailed, made.Result, made.Error = false, false, own.Result, own.Error
		}
	}
	var merged eval.Reply
	t.addCalls(&merged, nil)
	for _, own := range others {
		merged.AddCall(own, false)
	}
	merged.AddText(reply.Text)
	reply.ToolCalls, reply.Steps = merged.ToolCalls, merged.Steps
}

// addUsage counts the turn's model calls. A replayed call costs nothing, and takes as long as it once did.
func (t *turn) addUsage(reply *eval.Reply) {
	if len(t.exchanges) == 0 {
		return
	}
	reply.Usage = eval.Usage{}
	counted := true
	for _, e := range t.exchanges {
		usage := e.ModelCall.Usage
		reply.Usage = reply.Usage.Plus(usage)
		counted = counted && (usage.Calls == 0 || usage.InputTokens+usage.OutputTokens > 0)
		if e.ModelCall.Replayed {
			reply.Latency += e.Took
		}
	}
	// A part of the tokens would read as all of them.
	if !counted {
		reply.Usage.InputTokens, reply.Usage.OutputTokens = 0, 0
	}
}
