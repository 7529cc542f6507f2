package tap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// keyLabel stands in for the agent's key, should a provider repeat it.
const keyLabel = "API_KEY"

// record adds an exchange that has ended to the turn.
func (c *conversation) record(x *exchange) {
	r := readRequest(x.api, x.body)
	answer, failure := readAnswer(x)

	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.turn
	if r == nil {
		t.unreadable = "the body of a request to the model is not JSON, or is compressed"
		return
	}
	x.keys = append(x.keys, r.keys()...)
	secrets := c.tap.env.Secrets.WithNamed(keyLabel, x.keys...)
	failure = secrets.Mask(failure)
	if x.place == nil {
		x.place = c.hear(r, x)
	}
	question := r.question()
	call := &eval.ModelCall{Provider: x.provider.name, SetupID: r.setup.ID, Wording: r.wording(), Depth: x.place.depth(), Replayed: x.replayed}
	t.forgetRetried(r.agent, question, x)
	if !c.stored[r.setup.ID] {
		c.stored[r.setup.ID], call.Setup = true, detached(r.setup)
	}
	c.noteOffers(r)
	if answer != nil {
		text, thinking, _ := llm.SplitThinking(answer.Text())
		call.Text, call.Reasoning, call.ToolCalls = text, answer.Reasoning()+thinking, t.callsOf(answer)
		c.addAsk(&ask{
			place: *x.place, agent: r.agent, question: question, lastWords: r.lastWords(), began: x.began,
			text: text, hadTools: len(r.setup.Tools) > 0, brokeOff: failure != "",
		}, call.ToolCalls)
	}
	if failure == "" && !x.replayed {
		call.Usage = llm.UsageOf(c.tap.priceOf(x, r.setup.Model), answer.Tokens)
	}
	t.noteOutcome(x, r, failure)

	stored := asStored(x, secrets, r.abridged(x.place.fresh), answer, failure)
	if failure == "" {
		call.Question = digest(question, x.answer.String())
	}
	stored.ModelCall = call
	t.exchanges = append(t.exchanges, stored)
	for _, key := range x.keys {
		if !slices.Contains(t.keys, key) {
			t.keys = append(t.keys, key)
		}
	}
}

// readAnswer gives nil for a request that the provider refused. With a failure, an answer is only what came before it.
func readAnswer(x *exchange) (answer *api.Answer, failure string) {
	switch {
	case x.status == 0:
		return nil, fmt.Sprint(x.failure)
	case x.status/100 != 2:
		return nil, strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", x.status, transport.ErrorText(x.answer.Bytes())), ": ")
	}
	answer, err := x.api.Decode(context.Background(), x.answer.Bytes())
	if err == nil {
		return answer, ""
	}
	switch cause := transport.Cause(err); {
	case cause == transport.CauseBrokenStream && answer.StopReason != "":
		// An agent may hang up as soon as it has the reason for which the model stopped.
		return answer, ""
	case cause != transport.CauseBrokenStream && cause != api.CauseProviderError:
		x.unreadable = x.failure == nil
	}
	return answer, cmp.Or(x.failure, err).Error()
}

// callsOf lists an answer's calls with those that the provider ran itself.
func (t *turn) callsOf(answer *api.Answer) []eval.ToolCall {
	calls := slices.Concat(answer.ProviderCalls, answer.ToolCalls())
	named := slices.DeleteFunc(slices.Clone(calls), func(call eval.ToolCall) bool { return call.Name == "" })
	if len(named) < len(calls) || len(calls) == 0 && api.EndingOf(answer.StopReason) == api.ToolUse {
		t.unreadable = "the model called a tool in a form that the tap cannot read"
	}
	for i := range named {
		named[i].ID, named[i].Name = strings.Clone(named[i].ID), strings.Clone(named[i].Name)
	}
	return named
}

// noteOutcome keeps what the end of the turn needs to know of an exchange.
func (t *turn) noteOutcome(x *exchange, r *request, failure string) {
	t.lastFailure, t.refusal = failure, nil
	if failure != "" && x.substitute != nil && !errors.Is(x.failure, context.Canceled) {
		t.refusal = x.substitute.refusal(x, failure)
	}
	switch {
	case x.status/100 == 3:
		t.unreadable = "the provider redirected the agent to another address; give the tap that one"
	case r.fields["n"].Int() > 1 && len(r.setup.Tools) > 0:
		t.unreadable = "the agent asks its model for several answers at once, and the tap cannot tell which it takes"
	case r.fields["background"].Bool():
		t.unreadable = "the agent has its model answer in the background, which the tap does not follow"
	case x.unreadable:
		t.unreadable = "the model's answer cannot be read: " + plain.Excerpt(failure, 200)
	}
}

func (c *conversation) noteOffers(r *request) {
	for _, tool := range r.setup.Tools {
		_, isReply := message.FinalAnswer(&eval.ToolCall{Name: tool.Name})
		key := digest(tool.Name, string(tool.Parameters))
		if !isReply && !c.offered[key] {
			c.offered[key] = true
			c.turn.offers.Offer(strings.Clone(tool.Name), tool.Parameters)
		}
	}
}

// detached copies a setup out of its request, which could otherwise never be freed.
func detached(setup eval.Setup) *eval.Setup {
	setup.Model = strings.Clone(setup.Model)
	setup.Prompt = strings.Clone(setup.Prompt)
	setup.Tools = slices.Clone(setup.Tools)
	for i := range setup.Tools {
		tool := &setup.Tools[i]
		tool.Name, tool.Description = strings.Clone(tool.Name), strings.Clone(tool.Description)
	}
	return &setup
}

func (t *Tap) priceOf(x *exchange, model string) *eval.Price {
	if x.substitute != nil {
		return llm.PriceOf(x.substitute.model)
	}
	return llm.PriceOf(eval.Model{Provider: x.provider.name, Model: model, BaseURL: t.spec.BaseURL, Price: t.spec.Price})
}

// asStored is an exchange as a session keeps it. It has no headers, as those hold the key.
func asStored(x *exchange, secrets *secret.Set, body string, answer *api.Answer, failure string) eval.Exchange {
	address := *x.out.URL
	address.RawQuery = ""
	response := secrets.MaskUnfinished(x.answer.String())
	if failure == "" {
		response = secrets.Mask(x.answer.String())
	}
	if answer != nil && secrets.Mask(answer.Streamed()) != answer.Streamed() {
		response = "[the events spell out a secret, so only their text is kept]\n" + secrets.Mask(answer.Streamed())
	}
	return eval.Exchange{
		Method: http.MethodPost, URL: secrets.Mask(address.String()), RequestBody: transport.Recorded(secrets.Mask(body)),
		Status: x.status, ResponseBody: transport.Recorded(response), Error: failure, Took: eval.MillisOf(x.took),
	}
}
