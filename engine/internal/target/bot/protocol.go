package bot

import (
	"context"

	"audition/engine/eval"
)

// Protocol takes the turns of one conversation to a bot, one at a time.
type Protocol interface {
	// Send plays a turn. The conversation adds exchanges, secrets and timings to the reply, and masks the error.
	// Beside an error, the reply may hold the steps that were seen before it.
	Send(ctx context.Context, request *eval.Request) (eval.Reply, error)
}

// Opener is a Protocol with work to do before the first turn, after the target's setup. It is not latency.
type Opener interface {
	// Open's ctx lasts only for the call.
	Open(ctx context.Context) error
}

// Closer is a Protocol with something to release, before the target's teardown.
type Closer interface {
	// Close is called once, also if Open failed or was never reached.
	Close(ctx context.Context) error
}

// NewProtocol makes the protocol of one conversation. It sends nothing.
type NewProtocol func(*Conversation) Protocol

// ProtocolFunc is a Protocol with no state of its own.
type ProtocolFunc func(ctx context.Context, request *eval.Request) (eval.Reply, error)

// Send calls the function.
func (f ProtocolFunc) Send(ctx context.Context, request *eval.Request) (eval.Reply, error) {
	return f(ctx, request)
}

// Wrapper adds to every protocol alike, before a conversation's first request. It may add hooks to the conversation,
// and returns next or a protocol that calls it, which may be a Closer. The inner protocol is still opened and closed.
type Wrapper func(c *Conversation, next Protocol) Protocol
