package target

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
)

// botTarget is a target at an address, whatever its protocol.
type botTarget struct {
	*bot.Bot
	newProtocol     bot.NewProtocol
	setup, teardown sideRequests
	// state is nil where the target has no state request.
	state    *bot.Template
	wrappers []bot.Wrapper
}

func newBot(target eval.TargetSpec, env Env) (_ *botTarget, err error) {
	spec := target.HTTP
	if spec.URL == "" {
		return nil, bot.ErrAddress
	}
	b := &botTarget{}
	b.Bot, err = bot.New(target.Name, spec, target.State, env.forBot())
	if err != nil {
		return nil, err
	}
	b.setup, err = compileAll(b.Bot, "setup", spec.Setup)
	if err != nil {
		return nil, err
	}
	b.teardown, err = compileAll(b.Bot, "teardown", spec.Teardown)
	if err != nil {
		return nil, err
	}
	b.state, err = compileState(b.Bot, target.State)
	if err != nil {
		return nil, err
	}
	b.newProtocol, err = protocolOf(spec).build(b.Bot)
	if err != nil {
		return nil, err
	}
	for _, build := range wrappers {
		wrap, err := build(b.Bot)
		if err != nil {
			return nil, err
		}
		if wrap != nil {
			b.wrappers = append(b.wrappers, wrap)
		}
	}
	return b, nil
}

func (env Env) forBot() bot.Env {
	return bot.Env{Suite: env.Suite, Secrets: env.Secrets, Code: env.Code, OnWait: env.OnWait}
}

func (b *botTarget) Start(conversationID string) eval.Dialogue { return b.start(conversationID) }

func (b *botTarget) start(conversationID string) *botDialogue {
	d := &botDialogue{target: b, conversation: b.Bot.Start(conversationID)}
	d.protocol = b.newProtocol(d.conversation)
	d.playThrough(d.protocol)
	for _, wrap := range b.wrappers {
		d.playThrough(wrap(d.conversation, d.wrapped))
	}
	return d
}

func (d *botDialogue) playThrough(protocol bot.Protocol) {
	d.wrapped = protocol
	if closer, closes := protocol.(bot.Closer); closes && !slices.Contains(d.closers, closer) {
		d.closers = append(d.closers, closer)
	}
}

type botDialogue struct {
	target            *botTarget
	conversation      *bot.Conversation
	protocol, wrapped bot.Protocol
	closers           []bot.Closer
	// cutOff means that a request was given up, so the bot may have made something whose name never came.
	cutOff bool
}

func (d *botDialogue) reportUnclosed(request *eval.Request) {
	if len(d.target.teardown) > 0 && request.OnUnclosed != nil {
		request.OnUnclosed(d.conversation.Unclosed())
	}
}

func (d *botDialogue) Open(ctx context.Context, first eval.Request) (reply eval.Reply, err error) {
	d.conversation.Begin(&first)
	d.reportUnclosed(&first)
	err = d.target.setup.setUp(ctx, d.conversation, func() { d.reportUnclosed(&first) })
	d.cutOff = err != nil && ctx.Err() != nil
	if opener, opens := d.protocol.(bot.Opener); opens && err == nil {
		err = opener.Open(ctx)
	}
	err = d.conversation.End(&reply, err)
	return reply, err
}

func (d *botDialogue) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	d.conversation.Begin(&request)
	reply, err := d.wrapped.Send(ctx, &request)
	d.cutOff = err != nil && ctx.Err() != nil
	d.reportUnclosed(&request)
	if err == nil {
		err = mapping.SplitThinking(&reply)
	} else if len(request.History) == 0 {
		err = withAddressHint(err)
	}
	reply.Waited = d.conversation.Waited(reply.Latency)
	err = d.conversation.End(&reply, err)
	if err == nil {
		d.conversation.MarkMissing(&reply)
		err = readState(ctx, d.conversation, d.target.state, &request, &reply)
	}
	return reply, err
}

// withAddressHint is for a first turn, where a route that is not there usually means a mistake in the target.
// A failure that a protocol has already explained stays as it is.
func withAddressHint(err error) error {
	refusal, refused := errors.AsType[*transport.Failure](err)
	if !refused || refusal.Hint != "" || refusal.Error() != err.Error() || (refusal.Status != http.StatusNotFound && refusal.Status != http.StatusMethodNotAllowed) {
		return err
	}
	hinted := *refusal
	hinted.Hint = "check the target's url and protocol; `audition init --from URL` works them out"
	return &hinted
}

func (d *botDialogue) Close(ctx context.Context) (err error) {
	d.conversation.Begin(nil)
	for _, closer := range d.closers {
		err = cmp.Or(err, closer.Close(ctx))
	}
	err = d.conversation.End(&eval.Reply{}, err)
	d.conversation.Begin(nil)
	leftOut, failures := d.target.teardown.tearDown(ctx, d.conversation)
	if leftOut > 0 && d.cutOff {
		failures = append(failures, errNotCaptured)
	}
	return errors.Join(err, errors.Join(failures...))
}
