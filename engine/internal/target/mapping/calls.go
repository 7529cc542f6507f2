package mapping

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// call is a tool call, or one item about it: its start, a fragment of its arguments, or its outcome.
type call struct {
	eval.ToolCall
	// index tells apart the calls that OpenAI streams in fragments.
	index string
	// arguments is their text so far. Without hasArguments, the bot does not show them.
	arguments    string
	hasArguments bool
	// event and answeredAt are the places of the events that began and answered it.
	event, answeredAt int
}

func (d *draft) calls() (calls []call, err error) {
	for _, f := range d.find(partToolCalls) {
		for _, value := range itemsOf(f.value) {
			item := callOf(value, f.event)
			switch earlier := continued(calls, &item, d.streamed); {
			case earlier != nil:
				earlier.add(&item)
			case item.Name != "":
				calls = append(calls, item)
			default:
				return calls, wrongShape(partToolCalls, "a list of objects with a name and arguments", f.value)
			}
		}
	}
	return calls, nil
}

func callOf(value gjson.Result, event int) call {
	c := call{ToolCall: message.Call(value), event: event, answeredAt: event}
	// The arguments may be a fragment, so they are read when the call is whole.
	arguments := message.ArgumentsIn(value)
	c.arguments, c.hasArguments = arguments.String(), arguments.Exists()
	if value.IsObject() {
		c.index = value.Get("index").Raw
	}
	return c
}

// continued finds the call that an item adds to. In doubt it is a new one, since merging could hide a call that was repeated.
func continued(calls []call, item *call, streamed bool) *call {
	if item.hasArguments && !streamed {
		return nil
	}
	if item.ID == "" && item.Name != "" && item.Answered() {
		open := slices.IndexFunc(calls, func(c call) bool {
			return c.Name == item.Name && !c.Answered() && (!item.hasArguments || c.sameArguments(item)) && (c.event != item.event || c.hasArguments && !item.hasArguments)
		})
		if open >= 0 {
			return &calls[open]
		}
		return nil
	}
	for i := range slices.Backward(calls) {
		c := &calls[i]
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
		case item.Name != "" && item.index != "" && streamed && !gjson.Valid(c.arguments):
			return c
		}
	}
	return nil
}

// goesOnWith reports whether an item with the same id and name is about this call, as some bots use an id again.
func (c *call) goesOnWith(item *call) bool {
	if c.Answered() {
		return item.Answered() && (!item.hasArguments || c.sameArguments(item))
	}
	return !item.hasArguments || !gjson.Valid(c.arguments) || c.arguments == "{}" || c.sameArguments(item)
}

func (c *call) sameArguments(other *call) bool {
	return message.SameJSON([]byte(c.arguments), []byte(other.arguments))
}

func (c *call) add(item *call) {
	isWhole := gjson.Valid(item.arguments) && strings.HasPrefix(item.arguments, "{")
	switch {
	case item.arguments == "":
	case c.arguments == "{}", isWhole && (gjson.Valid(c.arguments) || item.Name != "" && strings.HasPrefix(item.arguments, c.arguments)):
		c.arguments = item.arguments
	default:
		c.arguments += item.arguments
	}
	c.hasArguments = c.hasArguments || item.hasArguments
	if item.Answered() {
		c.Result, c.Error, c.answeredAt = item.Result, item.Error, item.event
	}
}

func (c *call) finished() eval.ToolCall {
	if c.hasArguments {
		c.Arguments = message.Arguments(c.arguments)
	}
	return c.ToolCall
}

func finished(calls []call) (done []eval.ToolCall) {
	for i := range calls {
		done = append(done, calls[i].finished())
	}
	return done
}
