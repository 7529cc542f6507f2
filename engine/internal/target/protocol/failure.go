package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/internal/transport"
)

// Causes of a protocol's failures. Users' known marks hold them, so they never change.
const (
	causeAgentError = "agent error"
	causeNoAgent    = "no agent"
	causeScript     = "request"
)

// Reported is an error that the framework tells of, in its own words.
func Reported(words ...string) error {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	return &transport.Failure{Cause: causeAgentError, Message: "the agent reports an error", Detail: strings.Join(words, ": ")}
}

// Unfinished is the error of a run that did not reach the protocol's own ending.
func Unfinished(what string) error {
	return transport.BrokenStream("the stream ended " + what)
}

// Unexpected is the error of an answer that is not the protocol's.
func (c *Conversation) Unexpected(message, answer string) error {
	return &transport.Failure{
		Cause: transport.CauseUnreadable, Message: message, Detail: answer,
		Hint: "check that the url is that of a server with protocol " + c.Bot.Spec.Protocol,
	}
}

// StatusOf is the HTTP status that caused an error, or 0.
func StatusOf(err error) int {
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		return failure.Status
	}
	return 0
}

// Hint adds advice to a failure that has none.
func Hint(err error, hint string) error {
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		failure.Hint = cmp.Or(failure.Hint, hint)
	}
	return err
}

// OnlyAgent picks the agent of a server that has one.
func OnlyAgent(names []string) (string, error) {
	switch names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) {
	case 0:
		return "", &transport.Failure{Cause: causeNoAgent, Message: "the server lists no agent", Hint: "check the url, or name one with agent: NAME"}
	case 1:
		return names[0], nil
	}
	return "", &transport.Failure{Cause: causeNoAgent, Message: fmt.Sprintf("the server has %d agents", len(names)), Hint: "set agent to one of: " + strings.Join(names, ", ")}
}
