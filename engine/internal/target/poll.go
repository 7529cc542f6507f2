package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

const (
	firstPollPause = 50 * time.Millisecond
	maxPollPause   = time.Second
)

// poller sends a turn by starting a job, and asking for it until it is done.
type poller struct {
	spec    *eval.PollSpec
	request *bot.Template
	until   mapping.Condition
	mapping *mapping.Mapping
	timeout time.Duration
}

func newPoller(b *bot.Bot) (_ bot.NewProtocol, err error) {
	p := &poller{spec: b.Spec.Poll, timeout: cmp.Or(time.Duration(b.Spec.Poll.Timeout), b.Timeout)}
	if len(p.spec.Until) == 0 {
		return nil, errors.New("poll needs to know when the job is done, as in until: {status: done}")
	}
	p.until, err = mapping.NewCondition(p.spec.Until)
	if err != nil {
		return nil, fmt.Errorf("poll.until: %w", err)
	}
	p.request, err = b.Compile(p.spec.Request)
	if err != nil {
		return nil, fmt.Errorf("poll: %w", err)
	}
	p.mapping, err = mapping.ForBot(b.Spec)
	return func(conversation *bot.Conversation) bot.Protocol {
		return bot.ProtocolFunc(func(ctx context.Context, _ *eval.Request) (eval.Reply, error) { return p.send(ctx, conversation) })
	}, err
}

func (p *poller) send(ctx context.Context, conversation *bot.Conversation) (reply eval.Reply, err error) {
	request, err := p.start(ctx, conversation)
	if err != nil {
		return reply, err
	}
	latency, started := conversation.Latency(), time.Now()
	answer, err := p.wait(ctx, conversation, request)
	if err == nil {
		reply, err = p.mapping.Read(answer.Text)
	}
	reply.Latency = eval.MillisOf(latency + time.Since(started))
	return reply, err
}

// start sends the turn, and gives the request that asks for its job.
func (p *poller) start(ctx context.Context, conversation *bot.Conversation) (bot.Request, error) {
	request, err := conversation.Request()
	if err != nil {
		return request, err
	}
	accepted, err := conversation.Fetch(ctx, request)
	if err == nil {
		err = p.failureIn(accepted)
	}
	if err != nil {
		return request, err
	}
	// An earlier turn's job would give that turn's reply.
	err = conversation.RequireCaptured(p.request)
	if err == nil && conversation.IsStale(p.request) {
		err = mapping.Failure("check capture", "the response names no new job")
	}
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		failure.Message, failure.Detail = failure.Message+"; the bot answered", accepted.Text
		return request, failure
	}
	return conversation.Fill(p.request)
}

func (p *poller) wait(parent context.Context, conversation *bot.Conversation, request bot.Request) (bot.Response, error) {
	ctx, cancel := context.WithTimeout(parent, p.timeout)
	defer cancel()
	kept, last := conversation.Recorded(), "nothing"
	for pause := firstPollPause; ctx.Err() == nil; pause = min(pause*3/2, maxPollPause) {
		asked := conversation.Recorded()
		answer, err := conversation.Fetch(ctx, request)
		conversation.Forget(kept, asked) // a long job would fill the session with answers that say "running"
		switch failure, failed := errors.AsType[*transport.Failure](err); {
		case failed && failure.Outlook != transport.Final: // asking again does no harm
			last = failure.Error()
		case err != nil && ctx.Err() == nil:
			return answer, err
		case err == nil:
			if err := p.failureIn(answer); err != nil || p.until.Holds("", answer.JSON) {
				return answer, err
			}
			last = answer.Text
		}
		_ = transport.Sleep(ctx, cmp.Or(time.Duration(p.spec.Interval), pause)) // the loop looks at ctx
	}
	return bot.Response{}, cmp.Or[error](parent.Err(), &transport.Failure{
		Cause: transport.CauseTimeout, Message: "the job was not done within " + plain.Duration(p.timeout) + "; the last answer was", Detail: last,
		Hint: "check poll.until, or raise timeout",
	})
}

// failureIn tells of a job that has ended badly, and so will never be done.
func (p *poller) failureIn(answer bot.Response) error {
	if err := p.mapping.Reported(answer.JSON); err != nil {
		return err
	}
	statuses := append(p.until.Texts(answer.JSON), answer.JSON.Get("status").Str, answer.JSON.Get("state").Str)
	if i := slices.IndexFunc(statuses, message.IsFailedStatus); i >= 0 {
		return &transport.Failure{Cause: mapping.CauseBotError, Message: "the job ended as " + statuses[i], Detail: mapping.ErrorWords(answer.Text)}
	}
	return nil
}
