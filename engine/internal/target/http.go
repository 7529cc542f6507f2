package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
)

// plainHTTP sends a turn in one request, whose answer comes whole or as a stream.
type plainHTTP struct {
	conversation *bot.Conversation
	mapping      *mapping.Mapping
	// until is empty where a stream ends with its response.
	until mapping.Condition
}

func newPlainHTTP(b *bot.Bot) (bot.NewProtocol, error) {
	if format := b.Spec.Stream; format != "" && format != transport.SSE && format != transport.NDJSON {
		return nil, fmt.Errorf("stream is %q; write sse or ndjson", format)
	}
	until, err := mapping.NewCondition(b.Spec.Until)
	if err != nil {
		return nil, fmt.Errorf("until: %w", err)
	}
	m, err := mapping.ForBot(b.Spec)
	return func(conversation *bot.Conversation) bot.Protocol { return plainHTTP{conversation, m, until} }, err
}

func (c plainHTTP) Send(ctx context.Context, _ *eval.Request) (reply eval.Reply, err error) {
	request, err := c.conversation.Request()
	if err != nil {
		return reply, err
	}
	read := c.readWhole
	if c.conversation.Bot.Spec.Stream != "" {
		read = c.readStream
	}
	err = c.conversation.Do(ctx, request, func(try *transport.Try) (err error) {
		reply, err = read(try, &request)
		return err
	})
	return reply, err
}

func (c plainHTTP) readWhole(try *transport.Try, request *bot.Request) (eval.Reply, error) {
	response, err := c.conversation.ReadWhole(try, request)
	if err != nil {
		return eval.Reply{}, err
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return eval.Reply{}, mapping.Failure("set stream: sse", "the response is a stream of events")
	}
	if mapping.IsWebPage(response.Header.Get("Content-Type"), response.Text) {
		failure := mapping.Failure("check the address, and whether the bot needs a sign-in", "the response is a web page, not JSON or text")
		failure.Detail = response.Text
		return eval.Reply{}, failure
	}
	return c.mapping.Read(response.Text)
}

func (c plainHTTP) readInPlaceOfStream(try *transport.Try, request *bot.Request) (eval.Reply, error) {
	response, err := c.conversation.ReadWhole(try, request)
	if err != nil {
		return eval.Reply{}, err
	}
	reply, err := c.mapping.Read(response.Text)
	if failure, failed := errors.AsType[*transport.Failure](err); failed && failure.Cause == transport.CauseMapping {
		failure.Message = "the response has no sse events with a reply"
		failure.Detail = response.Text
		failure.Hint = checkStream
	}
	return reply, err
}

const checkStream = "check stream, or remove it if the bot answers in one piece"

func (c plainHTTP) readStream(try *transport.Try, request *bot.Request) (eval.Reply, error) {
	format := c.conversation.Bot.Spec.Stream
	// Some bots stream only some of their replies.
	if format == transport.SSE && c.conversation.Bot.Spec.Response.SourcesOf("agent_reply") != nil && try.IsJSON() {
		return c.readInPlaceOfStream(try, request)
	}
	stream := c.mapping.Stream(format, c.conversation.Show)
	done, err := c.conversation.ReadEvents(try, request, format, func(event transport.Event, data gjson.Result) error {
		if len(c.until) == 0 || !c.until.Holds(event.Name, data) {
			return stream.Add(event)
		}
		return cmp.Or(stream.AddLast(event), bot.ErrDone)
	})
	if !c.conversation.Secrets().Empty() {
		c.conversation.NoteUnshown(stream.Unshown())
	}
	switch {
	case err != nil:
		return stream.CallsSoFar(), err
	case stream.Empty():
		failure := mapping.Failure(checkStream, "the response has no %s events with a reply", format)
		failure.Detail = string(try.Received())
		return eval.Reply{}, failure
	case len(c.until) > 0 && !done:
		return stream.CallsSoFar(), transport.BrokenStream("the stream ended before an event" + c.until.String())
	}
	return stream.Finish(done)
}
