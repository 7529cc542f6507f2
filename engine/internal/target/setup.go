package target

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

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

// setupGrace is how long a setup request may go on once the run is stopped. Its answer names what teardown must undo.
const setupGrace = 5 * time.Second

// setUp stops at the first request that fails, or that does not give what it is to capture. It calls sent after each.
func (all sideRequests) setUp(ctx context.Context, conversation *bot.Conversation, sent func()) error {
	if len(all) == 0 {
		return nil
	}
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	release := context.AfterFunc(ctx, func() { time.AfterFunc(setupGrace, cancel) })
	defer release()
	for _, t := range all {
		if ctx.Err() != nil {
			break
		}
		_, err := ask(graced, conversation, t)
		sent()
		if err == nil {
			err = conversation.RequireCapturesOf(t)
		}
		if err != nil {
			return duringSetup(err)
		}
	}
	return ctx.Err()
}

// tearDown sends every request, whatever became of the others. One that needs a value that was never
// captured is left out, and counted.
func (all sideRequests) tearDown(ctx context.Context, conversation *bot.Conversation) (leftOut int, failures []error) {
	for _, t := range all {
		if conversation.RequireCaptured(t) != nil {
			leftOut++
			continue
		}
		_, failure := ask(ctx, conversation, t)
		if errors.Is(failure, context.DeadlineExceeded) {
			failure = errors.New("the bot did not answer in time")
		}
		if failure != nil {
			failures = append(failures, failure)
		}
	}
	return leftOut, failures
}

var errNotCaptured = errors.New("its teardown needs a value that is not known, as the bot's answer was cut off or the value is a secret")

// TearDown sends a bot's teardown for a conversation that an earlier process left open. last is its latest turn.
func TearDown(ctx context.Context, spec eval.TargetSpec, env Env, unclosed eval.Unclosed, last eval.Request) error {
	if spec.HTTP == nil || spec.HTTP.Start != nil { // a server that we started has ended with that process
		return nil
	}
	spec.HTTP = new(*spec.HTTP)
	spec.HTTP.Traces = nil // the run's own target listens for them
	b, err := newBot(spec, env)
	if err != nil {
		return err
	}
	conversation := b.start(unclosed.ConversationID).conversation
	conversation.Begin(&last)
	conversation.Recall(unclosed)
	leftOut, failures := b.teardown.tearDown(ctx, conversation)
	failures = slices.DeleteFunc(failures, isAlreadyGone)
	if leftOut > 0 {
		failures = append(failures, errNotCaptured)
	} else if unclosed.HadCookies {
		failures = append(failures, errors.New("its teardown was sent without the bot's cookies, which are not stored"))
	}
	return errors.Join(failures...)
}

// isAlreadyGone holds where the earlier process got as far as its teardown, but not as far as saving that.
func isAlreadyGone(err error) bool {
	refusal, refused := errors.AsType[*transport.Failure](err)
	return refused && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusGone)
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
