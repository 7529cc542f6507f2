package target

import (
	"context"
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/transport"
)

// sideRequests are a bot's setup or its teardown.
type sideRequests []*bot.Template

func compileAll(b *bot.Bot, key string, specs []eval.RequestSpec) (sideRequests, error) {
	var all sideRequests
	for _, spec := range specs {
		t, err := b.Compile(spec)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		all = append(all, t)
	}
	return all, nil
}

// setUp stops at the first request that fails, or that does not give what it is to capture.
func (all sideRequests) setUp(ctx context.Context, conversation *bot.Conversation) error {
	for _, t := range all {
		_, err := ask(ctx, conversation, t)
		if err == nil {
			err = conversation.RequireCapturesOf(t)
		}
		if err != nil {
			return duringSetup(err)
		}
	}
	return nil
}

// tearDown sends every request, whatever became of the others. One that names a thing that was never made is left out.
func (all sideRequests) tearDown(ctx context.Context, conversation *bot.Conversation) (err error) {
	for _, t := range all {
		if conversation.RequireCaptured(t) == nil {
			_, failure := ask(ctx, conversation, t)
			if errors.Is(failure, context.DeadlineExceeded) {
				failure = errors.New("the bot did not answer in time")
			}
			err = errors.Join(err, failure)
		}
	}
	return err
}

// ask sends a request that carries no turn.
func ask(ctx context.Context, conversation *bot.Conversation, t *bot.Template) (bot.Response, error) {
	if err := conversation.RequireCaptured(t); err != nil {
		return bot.Response{}, err
	}
	request, err := conversation.Fill(t)
	if err != nil {
		return bot.Response{}, err
	}
	return conversation.Fetch(ctx, request)
}

func duringSetup(err error) error {
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		failure.Message = "setup: " + failure.Message
	}
	return err
}
