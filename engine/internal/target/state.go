package target

import (
	"context"
	"encoding/json"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
)

// readState adds what the backend shows to a reply. If it cannot, only the scores of the state are errored.
func readState(ctx context.Context, conversation *bot.Conversation, t *bot.Template, request *eval.Request, reply *eval.Reply) error {
	if t == nil || !request.WantState {
		return nil
	}
	conversation.Begin(request)
	answer, err := ask(ctx, conversation, t)
	var asked eval.Reply
	if err == nil && (!answer.JSON.IsObject() || json.Unmarshal([]byte(answer.Text), &asked.State) != nil) {
		failure := mapping.Failure("", "the answer is not a JSON object")
		failure.Detail, err = answer.Text, failure
	}
	err = conversation.End(&asked, err)
	reply.State = asked.State
	reply.Exchanges = append(reply.Exchanges, asked.Exchanges...)
	reply.Secrets = append(reply.Secrets, asked.Secrets...)
	if err != nil {
		reply.MarkUnseen(eval.ObserveState, err.Error())
	}
	return ctx.Err()
}

func compileState(b *bot.Bot, spec *eval.RequestSpec) (t *bot.Template, err error) {
	if spec != nil {
		t, err = b.Compile(*spec)
		if err != nil {
			err = fmt.Errorf("state: %w", err)
		}
	}
	return t, err
}

// withBackend gives a state request to a target that has no address, such as a model or a command.
type withBackend struct {
	eval.Target
	backend *bot.Bot
	state   *bot.Template
}

func newWithBackend(inner eval.Target, spec eval.TargetSpec, env Env) (_ eval.Target, err error) {
	t := &withBackend{Target: inner}
	t.backend, err = bot.New(spec.Name, &eval.HTTPSpec{}, spec.State, env.forBot())
	if err == nil {
		t.state, err = compileState(t.backend, spec.State)
	}
	return t, err
}

func (t *withBackend) Start(conversationID string) eval.Dialogue {
	return &backendDialogue{t.Target.Start(conversationID), t.backend.Start(conversationID), t.state}
}

func (t *withBackend) Stateless(reply eval.Reply) bool {
	inner, can := t.Target.(eval.Stateless)
	return can && inner.Stateless(reply)
}

func (t *withBackend) Shutdown(ctx context.Context) error {
	return lifecycle.Shutdown(ctx, t.Target)
}

type backendDialogue struct {
	inner        eval.Dialogue
	conversation *bot.Conversation
	state        *bot.Template
}

func (d *backendDialogue) Open(ctx context.Context, first eval.Request) (eval.Reply, error) {
	return lifecycle.Open(ctx, d.inner, first)
}

func (d *backendDialogue) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	reply, err := d.inner.Send(ctx, request)
	if err == nil {
		err = readState(ctx, d.conversation, d.state, &request, &reply)
	}
	return reply, err
}

func (d *backendDialogue) Close(ctx context.Context) error {
	return lifecycle.Close(ctx, d.inner)
}
