// Package socket carries a conversation over one WebSocket connection.
package socket

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
)

// method stands for a turn in an exchange.
const method = "SEND"

// IsAddress reports whether a URL is a WebSocket's.
func IsAddress(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	return scheme == "ws" || scheme == "wss"
}

// ErrNoEnd is why a WebSocket with no until cannot show that a tool was not called.
var ErrNoEnd = errors.New("say which frame ends a reply, as in until: {type: done}, or write until: first if a reply and its calls come in one frame")

// rules say how a target's frames are read.
type rules struct {
	mapping         *mapping.Mapping
	until, greeting mapping.Condition
}

// New checks a target's spec.
func New(b *bot.Bot) (_ bot.NewProtocol, err error) {
	if b.Spec.Traces != nil {
		return nil, errors.New("traces needs a header with each turn, which a WebSocket cannot carry; map response.tool_calls in its place")
	}
	r := &rules{}
	r.mapping, err = mapping.ForBot(b.Spec)
	if err != nil {
		return nil, err
	}
	r.until, err = mapping.NewCondition(b.Spec.Until)
	if err != nil {
		return nil, fmt.Errorf("until: %w", err)
	}
	r.greeting, err = mapping.NewCondition(b.Spec.Greeting)
	if err != nil {
		return nil, fmt.Errorf("greeting: %w", err)
	}
	return func(conversation *bot.Conversation) bot.Protocol {
		return &client{rules: r, conversation: conversation}
	}, nil
}

type frame struct {
	data []byte
	at   time.Time
}

type client struct {
	*rules
	conversation *bot.Conversation

	connection *websocket.Conn
	// frames is closed when the connection is, and then ended says why.
	frames chan frame
	ended  error
	stop   context.CancelFunc
	// lastTextAt is when the bot connected or last sent text, and lastFrame its last frame.
	lastTextAt time.Time
	lastFrame  string
	// endedByText is the last reply, if its first text ended it for want of an until.
	endedByText *eval.Reply
}

// Open connects, and waits for the end of the greeting.
func (c *client) Open(ctx context.Context) error {
	request, err := c.conversation.Request()
	if err != nil {
		return err
	}
	if err := c.conversation.Bot.Retry(ctx, func() error { return c.connect(ctx, request.WithoutBody()) }); err != nil {
		return err
	}
	c.frames, c.lastTextAt = make(chan frame, 64), time.Now()
	c.connection.SetReadLimit(transport.MaxResponse)
	var reading context.Context
	reading, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	go c.read(reading)
	if c.conversation.Bot.Spec.Greeting != nil {
		if err := c.awaitGreeting(ctx, &request); err != nil {
			return err
		}
	}
	return c.skipUnasked(ctx, &request)
}

func (c *client) connect(ctx context.Context, request bot.Request) error {
	header := request.Header.Clone()
	if err := c.conversation.AddHeaders(ctx, header); err != nil {
		return err
	}
	options := &websocket.DialOptions{HTTPClient: c.conversation.Client(), HTTPHeader: header, Host: header.Get("Host")}
	for name := range strings.SplitSeq(header.Get("Sec-WebSocket-Protocol"), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			options.Subprotocols = append(options.Subprotocols, name)
		}
	}
	try := transport.Begin(ctx, c.conversation.Bot.Timeout)
	err := try.Handshake(func(ctx context.Context) (response *http.Response, err error) {
		c.connection, response, err = websocket.Dial(ctx, request.URL, options)
		return response, err
	})
	try.Shown = request.Shown(header)
	try.Shown.Method = http.MethodGet
	err = try.End(err, c.conversation.Secrets())
	c.conversation.Record(try.Exchange(err, c.conversation.Secrets(), ""))
	c.conversation.Failed(err)
	return err
}

// read runs between turns too, as pings are answered only while reading.
func (c *client) read(ctx context.Context) {
	defer close(c.frames)
	for {
		kind, data, err := c.connection.Read(ctx)
		if err != nil {
			c.ended = err
			return
		}
		if kind == websocket.MessageBinary && !mapping.JSONOf(string(data)).IsObject() {
			continue // such as the sound of a voice
		}
		select {
		case c.frames <- frame{data, time.Now()}:
		case <-ctx.Done():
			return
		}
	}
}

// Close says goodbye, but does not wait long for a bot that no longer listens. It fails if the last reply went on.
func (c *client) Close(ctx context.Context) (late error) {
	if c.stop != nil {
		late = c.awaitLateText(ctx)
		defer time.AfterFunc(time.Second, c.stop).Stop()
		go func() {
			for range c.frames { // the bot's own goodbye may be behind other frames
			}
		}()
		_ = c.connection.Close(websocket.StatusNormalClosure, "")
		c.stop()
	}
	return late
}

// lastQuiet is how long a bot must be silent at the end of a conversation, where nothing says what ends a reply.
const lastQuiet = 3 * time.Second

// awaitLateText finds a bot that answers in several messages. If an earlier turn's came too late
// and was taken for the next reply, every reply has moved up by one, and the last is still to come.
func (c *client) awaitLateText(ctx context.Context) error {
	spec := c.conversation.Bot.Spec
	if spec.Until != nil || c.endedByText == nil {
		return nil
	}
	limit := time.NewTimer(time.Until(c.lastTextAt.Add(min(lastQuiet, c.conversation.Bot.Timeout))))
	defer limit.Stop()
	for {
		select {
		case f, open := <-c.frames:
			if !open {
				return nil
			}
			if err := c.refuseLate(f); err != nil {
				return err
			}
		case <-limit.C:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// whyEnded is the failure of a connection that has closed.
func (c *client) whyEnded() *transport.Failure {
	failure := &transport.Failure{Cause: transport.CauseConnectionLost, Message: "the connection closed before the answer was complete", Detail: c.lastFrame}
	if goodbye, said := errors.AsType[websocket.CloseError](c.ended); said {
		failure.Message = fmt.Sprintf("the bot closed the connection with code %d", goodbye.Code)
		failure.Detail = goodbye.Reason
		if c.lastFrame != "" {
			failure.Detail = strings.TrimPrefix(goodbye.Reason+"; its last frame was "+c.lastFrame, "; ")
		}
	} else if errors.Is(c.ended, websocket.ErrMessageTooBig) {
		return tooLarge()
	}
	return failure
}

func tooLarge() *transport.Failure {
	return &transport.Failure{Cause: transport.CauseTooLarge, Message: fmt.Sprintf("the frames are over the limit of %d MiB", transport.MaxResponse>>20)}
}
