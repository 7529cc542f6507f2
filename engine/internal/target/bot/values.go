package bot

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/transport"
)

const (
	nameMessage  = "user_message"
	nameID       = "conversation_id"
	nameMessages = "messages"
	namePayload  = "request_payload"
)

// causeRequest is stored with users' known marks, so it never changes.
const causeRequest = "request"

// Messages returns the history with this turn's message, after any that are given first.
func Messages(request *eval.Request, first ...eval.Message) []eval.Message {
	messages := append(make([]eval.Message, 0, len(first)+len(request.History)+1), first...)
	return append(append(messages, request.History...), eval.Message{Role: eval.RoleUser, Content: request.Turn.UserMessage})
}

// turnValues fills the placeholders of one turn.
type turnValues struct {
	conversation *Conversation
	request      *eval.Request
}

// get lets a payload's key or a captured name replace a built-in one, but never the message.
func (v *turnValues) get(name string) (any, bool) {
	turn := &v.request.Turn
	if name == nameMessage {
		return turn.UserMessage, true
	}
	if value, given := turn.RequestPayload[name]; given {
		return value, true
	}
	if _, captures := v.conversation.Bot.captured[name]; captures {
		return v.conversation.captured[name], true
	}
	switch name {
	case nameID:
		return v.conversation.ID, true
	case nameMessages:
		return eval.ChatMessages(Messages(v.request)), true
	case namePayload:
		if turn.RequestPayload == nil {
			return eval.Object{}, true
		}
		return turn.RequestPayload, true
	}
	return nil, false
}

// failure explains why a turn's request cannot be built.
func (v *turnValues) failure(err error) *transport.Failure {
	failure := &transport.Failure{Cause: causeRequest, Message: err.Error()}
	if errors.Is(err, placeholder.ErrUnknown) {
		names := slices.Concat([]string{nameMessage, nameID, nameMessages, namePayload},
			slices.Sorted(maps.Keys(v.request.Turn.RequestPayload)), slices.Sorted(maps.Keys(v.conversation.Bot.captured)))
		failure.Hint = "add it to this turn's request_payload, or use one of " + strings.Join(names, ", ")
	}
	return failure
}
