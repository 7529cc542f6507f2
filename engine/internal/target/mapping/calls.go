package mapping

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/transport"
	"audition/internal/values"
)

// call is a tool call, or one item about it: its start, a fragment of its arguments, or its outcome.
type call struct {
	eval.ToolCall
	// index tells apart the calls that OpenAI streams in fragments.
	index string
	// arguments is their text so far. Without hasArguments, the bot does not show them.
	arguments    message.Fragments
	hasArguments bool
	// canonical is the arguments in the form in which they are compared, or "" until they are.
	canonical string
	// event and answeredAt are the places of the events that began and answered it.
	event, answeredAt int
}

func (d *reading) calls() (calls []*call, err error) {
	for _, f := range d.find(partToolCalls) {
		for _, value := range itemsOf(f.value) {
			item := callOf(value, f.event)
			switch earlier := continued(calls, item, d.streamed); {
			case earlier != nil:
				earlier.add(item)
			case item.Name == "":
				return calls, wrongShape(partToolCalls, "a list of objects with a name and arguments", f.value)
			case len(calls) == transport.MaxCalls:
				return calls, transport.TooManyCalls()
			default:
				calls = append(calls, item)
			}
		}
	}
	return calls, nil
}

func callOf(value gjson.Result, event int) *call {
	c := &call{ToolCall: message.Call(value), event: event, answeredAt: event}
	// The arguments may be a fragment, so they are read when the call is whole.
	arguments := message.ArgumentsIn(value)
	c.arguments.Add(arguments.String())
	c.hasArguments = arguments.Exists()
	if value.IsObject() {
		c.index = value.Get("index").Raw
	}
	return c
}

// continued finds the call that an item adds to. In doubt it is a new one, since merging could hide a call that was repeated.
func continued(calls []*call, item *call, streamed bool) *call {
	if item.hasArguments && !streamed {
		return nil
	}
	if item.ID == "" && item.Name != "" && item.Answered() {
		if open := slices.IndexFunc(calls, item.isOutcomeOf); open >= 0 {
			return calls[open]
		}
		return nil
	}
	for _, c := range slices.Backward(calls) {
		switch {
		case item.Name != "" && item.Name != c.Name:
		case item.ID != "" && item.ID == c.ID:
			if item.Name == "" || c.goesOnWith(item) && (streamed || item.Answered()) {
				return c
			}
			return nil
		case item.ID != "" || item.index != c.index:
		case item.Name == "" && (item.Answered() || streamed && (item.hasArguments || item.index != "")):
			return c
		case item.Name != "" && item.index != "" && streamed && !c.arguments.IsWhole():
			return c
		}
	}
	return nil
}

// isOutcomeOf pairs an item that has a name and an outcome, but no id, with an earlier call.
func (c *call) isOutcomeOf(earlier *call) bool {
	switch {
	case earlier.Name != c.Name, earlier.Answered():
		return false
	case earlier.event == c.event:
		return earlier.hasArguments && !c.hasArguments
	}
	return !c.hasArguments || earlier.sameArguments(c)
}

// goesOnWith reports whether an item with the same id and name is about this call, as some bots use an id again.
func (c *call) goesOnWith(item *call) bool {
	if c.Answered() {
		return item.Answered() && (!item.hasArguments || c.sameArguments(item))
	}
	return !item.hasArguments || !c.arguments.IsWhole() || c.arguments.String() == "{}" || c.sameArguments(item)
}

func (c *call) sameArguments(other *call) bool { return c.comparable() == other.comparable() }

func (c *call) comparable() string {
	if c.canonical == "" {
		c.canonical = values.CanonicalJSON([]byte(c.arguments.String()))
	}
	return c.canonical
}

func (c *call) wasAnsweredBefore(next *call) bool {
	return c.Answered() && c.answeredAt <= next.event && c.event != next.event
}

func (c *call) add(item *call) {
	if text := item.arguments.String(); text != "" {
		if c.isReplacedBy(item) {
			c.arguments.Set(text)
		} else {
			c.arguments.Add(text)
		}
		c.canonical = ""
	}
	c.hasArguments = c.hasArguments || item.hasArguments
	if item.Answered() {
		c.Result, c.Error, c.answeredAt = item.Result, item.Error, item.event
	}
}

// isReplacedBy tells arguments that come again whole from a further fragment.
func (c *call) isReplacedBy(item *call) bool {
	soFar, text := c.arguments.String(), item.arguments.String()
	if soFar == "{}" {
		return true
	}
	isWhole := strings.HasPrefix(text, "{") && item.arguments.IsWhole()
	return isWhole && (c.arguments.IsWhole() || item.Name != "" && strings.HasPrefix(text, soFar))
}

func (c *call) finished() eval.ToolCall {
	if c.hasArguments {
		c.Arguments = message.Arguments(c.arguments.String())
	}
	return c.ToolCall
}

func finished(calls []*call) (done []eval.ToolCall) {
	for _, c := range calls {
		done = append(done, c.finished())
	}
	return done
}
