package tap

import (
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// carried is a tool's result in a request.
type carried struct {
	*message.Result
	// item is the place of its message, and nth its own among that message's results.
	item, nth int
	// written is its call as the request repeats it, or nil.
	written *eval.ToolCall
	// call is nil for a call that no model was seen to ask for.
	call *call
}

// hear takes the results that a request brings to the model, and finds whose request it is.
func (c *conversation) hear(r *request, x *exchange) *place {
	p := &place{fresh: c.freshMessages(r)}
	var answered *call
	for _, result := range c.resultsIn(r) {
		if made := c.accept(r, result, p.fresh); made != nil {
			answered = made
		}
	}
	if made := c.hearProse(r, p.fresh); made != nil {
		answered = made
	}
	if answered != nil {
		p.parent = answered.ask.parent
	} else {
		p.parent = c.turn.parentOf(r, x.arrived)
	}
	c.turn.noteFeedback(r, p.fresh)
	c.turn.pass(r.agent, p.parent)
	return p
}

// freshMessages finds the messages that no earlier request of the conversation had.
func (c *conversation) freshMessages(r *request) (fresh []int) {
	repeats := map[string]int{}
	for i, item := range r.items {
		if slices.Contains(r.promptItems, i) {
			continue
		}
		key := digest(item.Raw)
		repeats[key]++
		key += strconv.Itoa(repeats[key])
		if !c.stored[key] {
			c.stored[key] = true
			fresh = append(fresh, i)
		}
	}
	return fresh
}

// resultsIn pairs a request's results with their calls.
func (c *conversation) resultsIn(r *request) (results []carried) {
	var unanswered []*eval.ToolCall
	for i, m := range r.messages {
		for _, part := range m.Parts {
			if part.Call != nil {
				unanswered = append(unanswered, part.Call)
			}
		}
		for nth, result := range m.Results() {
			found := carried{Result: result, item: i, nth: nth}
			at := slices.IndexFunc(unanswered, func(written *eval.ToolCall) bool {
				return written.ID == result.ID && (result.ID != "" || result.Name == "" || result.Name == written.Name)
			})
			if at >= 0 {
				found.written = unanswered[at]
				unanswered = slices.Delete(unanswered, at, at+1)
			}
			results = append(results, found)
		}
	}
	// Some providers use an id again, and some agents drop old messages, so both are counted from the end.
	taken := map[*call]bool{}
	for i := range slices.Backward(results) {
		results[i].call = c.callOf(&results[i], taken)
		taken[results[i].call] = true
	}
	return results
}

// callOf finds a result's call by its id, or by its name and arguments where ids repeat or the agent makes its own.
func (c *conversation) callOf(result *carried, taken map[*call]bool) *call {
	isSame := func(made *call) bool {
		written := result.written
		return written != nil && written.Name == made.Name && message.SameJSON(written.Arguments, made.Arguments)
	}
	var byID *call
	for _, made := range slices.Backward(c.calls) {
		if made.turn == nil || taken[made] || made.ID != result.ID || result.written != nil && result.written.Name != made.Name {
			continue
		}
		if isSame(made) {
			return made
		}
		if byID == nil {
			byID = made
		}
	}
	if byID != nil {
		return byID
	}
	for _, made := range slices.Backward(c.calls) {
		if made.turn != nil && !taken[made] && isSame(made) {
			return made
		}
	}
	return nil
}

// accept gives a call its result. It returns the call if the result is news.
func (c *conversation) accept(r *request, result carried, fresh []int) *call {
	made := result.call
	switch {
	case made == nil:
		made = c.addUnasked(r, result, fresh)
	case !made.Unconfirmed || made.Answered():
		return nil
	case made.turn != c.turn:
		return c.acceptLate(r, result)
	}
	if made != nil {
		c.confirm(made, result.Result, r.textOf(result))
	}
	return made
}

// addUnasked adds a call that the agent made by itself in this turn, and now tells its model of.
func (c *conversation) addUnasked(r *request, result carried, fresh []int) *call {
	if result.written == nil || result.item < r.lastSaid("") || !slices.Contains(fresh, result.item) {
		return nil
	}
	written := *result.written
	written.ID, written.Name = strings.Clone(written.ID), strings.Clone(written.Name)
	a := &ask{passed: true}
	c.addAsk(a, []eval.ToolCall{written})
	if len(a.calls) == 0 {
		return nil
	}
	return a.calls[0]
}

// acceptLate takes the result of a call from an earlier turn, such as one that waited for the user's approval.
// The call is listed again in this turn, unless it is known to have run before.
func (c *conversation) acceptLate(r *request, result carried) *call {
	made, text := result.call, r.textOf(result)
	c.confirm(made, result.Result, text)
	ranNow := result.item > r.lastSaid(c.turn.userMessage)
	if !ranNow && text != "" && strings.Contains(c.lastReply, text) {
		return nil
	}
	made.Unconfirmed = !ranNow
	made.turn, made.ask = c.turn, &ask{calls: []*call{made}, passed: true}
	c.turn.asks = append(c.turn.asks, made.ask)
	return made
}

// confirm notes that a call ran. Text is its result as the agent wrote it.
func (c *conversation) confirm(made *call, result *message.Result, text string) {
	made.Unconfirmed, made.Result, made.Error = false, result.Value, strings.Clone(result.Error)
	c.replacements.apply(made, text)
	// A sub-agent's answer may well tell of trouble, and is no exception.
	made.MayHaveFailed = made.Replaced == nil && !c.turn.hasSubAgent(made) && message.MayBeException(&made.ToolCall)
}

func (r *request) textOf(result carried) string {
	content := r.items[result.item].Get(r.resultPath(result))
	if content.IsArray() {
		return message.Text(content)
	}
	return content.String()
}

// resultPath is that of a result's content within its message.
func (r *request) resultPath(result carried) string {
	item := r.items[result.item]
	if item.Get("output").Exists() {
		return "output"
	}
	nth := 0
	for i, block := range item.Get("content").Array() {
		if !strings.HasSuffix(block.Get("type").Str, "tool_result") {
			continue
		}
		if nth == result.nth {
			return "content." + strconv.Itoa(i) + ".content"
		}
		nth++
	}
	return "content"
}
