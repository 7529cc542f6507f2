package check

import (
	"encoding/json"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/metric"
)

// valueIn reads an expected result as a value, in the way that a call's own is read.
func valueIn(result json.RawMessage) any { return outcomeOf(&eval.ToolCall{Result: result}) }

// outcomeOf is a call's result, or its error, as a value. It is nil if the call has neither.
func outcomeOf(call *eval.ToolCall) any {
	value, _ := metric.Decode(message.Value(call))
	return value
}

// describesFailure reports whether an expected result is itself a failure.
func describesFailure(result json.RawMessage) bool {
	return message.Failed(&eval.ToolCall{Result: result})
}

func (c *madeCall) failed() bool { return message.Failed(&c.ToolCall) }
func (c *madeCall) outcome() any { return outcomeOf(&c.ToolCall) }

const neverRan = "its arguments are no JSON object, so it never ran"

// neverRan reports whether the arguments cannot have reached the tool. Plain text did, if the tool answered.
func (c *madeCall) neverRan() bool {
	if len(c.Arguments) == 0 || c.Arguments[0] == '{' {
		return false
	}
	if _, isObject := c.arguments(); isObject {
		return false
	}
	brokenObject := strings.HasPrefix(strings.TrimSpace(c.ArgumentsText()), "{")
	return brokenObject || !c.Answered() || c.failed()
}

// arguments reports false where they are not an object. Null and empty text stand for none.
func (c *madeCall) arguments() (map[string]any, bool) {
	if c.decoded == nil {
		c.decoded = new(arguments(c.Arguments))
	}
	switch value := (*c.decoded).(type) {
	case map[string]any:
		return value, true
	case nil:
		return nil, true
	default:
		return nil, strings.TrimSpace(metric.TextOf(value)) == ""
	}
}

func (c *madeCall) unseenResult() string {
	if c.Unconfirmed {
		return c.unconfirmed()
	}
	return "the result of " + c.Name + " was not seen; have the target report each call's result or error"
}

func (c *madeCall) unconfirmed() string {
	return "a model asked for " + c.Name + ", but no result reached a model, so it may not have run; have the agent report its calls, or check reference_state"
}

func (c *madeCall) doubtfulResult() string {
	return c.Name + " gave " + strconv.Quote(c.ResultText()) + ", which may be an exception's message; " +
		"say in the check's result what a success gives, or have the tool return an error as {\"error\": ...}"
}
