package socket

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// quiet is how long a bot must have sent no text before it is spoken to. Frames do not say what they answer.
const quiet = 250 * time.Millisecond

// frameReader reads the frames of one reply, or of the time between two.
type frameReader struct {
	*client
	request  *bot.Request
	started  time.Time
	received strings.Builder
	// text is what the frames spell out.
	text strings.Builder
}

func (c *client) newReader(request *bot.Request) *frameReader {
	return &frameReader{client: c, request: request, started: time.Now()}
}

// take notes a frame that came from the channel.
func (r *frameReader) take(f *frame, open bool) (gjson.Result, error) {
	if !open {
		return gjson.Result{}, r.whyEnded()
	}
	if r.received.Len()+len(f.data) > transport.MaxResponse {
		return gjson.Result{}, tooLarge()
	}
	readable, err := transport.WithinDepth(f.data)
	if err := r.conversation.ReadOnIfTooDeep(err); err != nil {
		return gjson.Result{}, err
	}
	f.data = readable
	r.lastFrame = string(f.data)
	r.received.WriteString(r.lastFrame + "\n")
	data := mapping.JSONOf(r.lastFrame)
	r.conversation.Capture(r.request, data)
	return data, nil
}

// holdsText reads a frame that is no part of a reply.
func (r *frameReader) holdsText(f frame) bool {
	stream := r.mapping.Stream(mapping.Frames, func(string) {})
	if stream.Add(transport.Event{Data: f.data}) != nil || !stream.HasText() {
		return false
	}
	r.text.WriteString(stream.Text())
	r.lastTextAt = f.at
	return true
}

// each passes on frames until one is the last, within the target's timeout.
func (r *frameReader) each(ctx context.Context, awaited, hint string, isLast func(frame, gjson.Result) (bool, error)) error {
	limit := time.NewTimer(r.conversation.Bot.Timeout - time.Since(r.started))
	defer limit.Stop()
	for {
		select {
		case f, open := <-r.frames:
			data, err := r.take(&f, open)
			if err != nil {
				return err
			}
			if last, err := isLast(f, data); last || err != nil {
				return err
			}
		case <-limit.C:
			failure := &transport.Failure{Cause: transport.CauseTimeout, Message: "no " + awaited + " within " + plain.Duration(r.conversation.Bot.Timeout), Hint: "raise timeout if it needs longer"}
			if r.received.Len() > 0 {
				failure.Message += "; the last frame was"
				failure.Detail = r.lastFrame
				failure.Hint = hint + ", or " + failure.Hint
			}
			return failure
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// end records the frames, if there is anything to tell, and gives a failure its address.
func (r *frameReader) end(method string, sent []byte, err error) error {
	secrets := r.conversation.Secrets()
	exchange := eval.Exchange{
		Method: method, URL: secrets.Mask(r.request.Shown(r.request.Header).URL), Took: eval.MillisOf(time.Since(r.started)),
		RequestBody: transport.Recorded(secrets.Mask(string(sent))), ResponseBody: transport.Recorded(secrets.Mask(r.received.String())),
	}
	mask := secrets.Mask
	if err != nil {
		mask = secrets.MaskUnfinished
	}
	if masked := mask(r.text.String()); masked != r.text.String() {
		exchange.ResponseBody = transport.Recorded("[the frames spell out a secret, so only their text is kept]\n" + masked)
		r.lastFrame = ""
	}
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		failure.Message = exchange.URL + ": " + failure.Message
		exchange.Error = failure.Masked(secrets).Error()
	}
	if sent != nil || r.received.Len() > 0 || err != nil {
		r.conversation.Record(exchange)
	}
	return err
}

func (c *client) awaitGreeting(ctx context.Context, request *bot.Request) error {
	r := c.newReader(request)
	return r.end("RECEIVE", nil, r.each(ctx, "greeting", "check greeting", func(f frame, data gjson.Result) (bool, error) {
		hasText := r.holdsText(f)
		if len(c.greeting) > 0 {
			return c.greeting.Holds("", data), nil
		}
		return c.endsReply(f, data, hasText), nil
	}))
}

// skipUnasked sets aside what the bot sent unasked, such as a greeting or the late part of a reply.
func (c *client) skipUnasked(ctx context.Context, request *bot.Request) error {
	r := c.newReader(request)
	return r.end("RECEIVE", nil, r.untilQuiet(ctx))
}

func (r *frameReader) untilQuiet(ctx context.Context) error {
	for time.Since(r.started) < r.conversation.Bot.Timeout+quiet {
		select {
		case f, open := <-r.frames:
			if _, err := r.take(&f, open); err != nil {
				return err
			}
			r.holdsText(f)
			if err := r.refuseLate(f); err != nil {
				return err
			}
		case <-time.After(time.Until(r.lastTextAt.Add(quiet))):
			if len(r.frames) == 0 {
				return nil
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return &transport.Failure{
		Cause: transport.CauseTimeout, Message: "the bot keeps sending text unasked", Detail: r.lastFrame,
		Hint: "pick the frames of a reply with response.agent_reply and its where",
	}
}

// refuseLate fails for a frame after the reply that could have changed its verdict.
func (c *client) refuseLate(f frame) error {
	if c.endedByText == nil {
		return nil
	}
	var what string
	data := mapping.JSONOf(string(f.data))
	late, _ := c.mapping.ReadParts([]mapping.Named{{Data: data}}) // it is no reply, so a part that does not fit is no fault
	stream := c.mapping.Stream(mapping.Frames, func(string) {})
	flagged := func(reply *eval.Reply) bool { return reply.Guardrail != nil && *reply.Guardrail }
	switch failure := stream.Add(transport.Event{Data: f.data}); {
	case len(late.ToolCalls) > 0 && c.conversation.Bot.Spec.Response.SourcesOf("tool_calls") != nil:
		what = "called " + late.ToolCalls[0].Name
	case flagged(&late) && !flagged(c.endedByText):
		what = "raised its guardrail flag"
	case data.Get("type").Str == "error" || transport.Cause(failure) == mapping.CauseStreamError:
		what = "reported an error (" + transport.ErrorText(f.data) + ")"
	case strings.TrimSpace(stream.Text()) != "":
		what = "sent more text"
	default:
		return nil
	}
	return mapping.Failure("name the frame that ends a reply, as in until: {type: done}", "the bot %s after the text that ended its reply", what)
}

func (c *client) endsReply(f frame, data gjson.Result, hasText bool) bool {
	if len(c.until) > 0 {
		return c.until.Holds("", data) || string(f.data) == "[DONE]"
	}
	return hasText
}

// Send sends the body as one frame, and reads frames up to the one that ends the reply. A turn is never sent twice.
func (c *client) Send(ctx context.Context, _ *eval.Request) (reply eval.Reply, err error) {
	if c.stop == nil {
		if err := c.Open(ctx); err != nil {
			return reply, err
		}
	}
	release, err := c.conversation.Bot.Acquire(ctx)
	if err != nil {
		return reply, err
	}
	defer release()
	request, err := c.conversation.Request()
	if err == nil {
		err = c.skipUnasked(ctx, &request)
	}
	if err == nil {
		request, err = c.conversation.Request() // with what those frames gave to capture
	}
	if err != nil {
		return reply, err
	}
	r := c.newReader(&request)
	reply, err = r.ask(ctx)
	err = r.end(method, payloadOf(request.Shown(request.Header).Body), err)
	// With no until the first text ends a reply, and no check would see what follows it.
	if spec := c.conversation.Bot.Spec; spec.Until == nil && spec.Response.SourcesOf("tool_calls") != nil {
		reply.MarkUnseen(eval.ObserveToolCalls, "a call may come after the first text; "+ErrNoEnd.Error())
	}
	if len(c.until) == 0 && err == nil {
		c.endedByText = &reply
		if late := c.skipUnasked(ctx, &request); transport.Cause(late) == transport.CauseMapping {
			err = late // any other, such as a goodbye, is the next turn's concern
		}
	}
	if err != nil {
		c.endedByText = nil
	}
	return reply, err
}

// payloadOf sends a body that is only a text as it is, without JSON's quotes.
func payloadOf(body []byte) []byte {
	if text := gjson.ParseBytes(body); text.Type == gjson.String && gjson.ValidBytes(body) {
		return []byte(text.Str)
	}
	return body
}

func (r *frameReader) ask(ctx context.Context) (eval.Reply, error) {
	writing, cancel := context.WithTimeout(ctx, r.conversation.Bot.Timeout)
	defer cancel()
	// A write fails only as the connection ends, and reading then tells why.
	_ = r.connection.Write(writing, websocket.MessageText, payloadOf(r.request.Body))
	var firstToken time.Duration
	stream := r.mapping.Stream(mapping.Frames, r.conversation.Show)
	err := r.each(ctx, "complete answer", "check until and response", func(f frame, data gjson.Result) (bool, error) {
		if f.at.Before(r.started) {
			return false, nil
		}
		r.lastTextAt = f.at
		if data.Get("type").Str == "error" {
			return false, &transport.Failure{Cause: mapping.CauseStreamError, Message: "the bot reports an error", Detail: transport.ErrorText(f.data)}
		}
		// With no path a frame is all text, but the mark of the end is not.
		isMark := len(r.until) > 0 && r.endsReply(f, data, false) && (!data.Exists() || r.conversation.Bot.Spec.Response.Path("agent_reply") == "" && stream.HasText())
		add := stream.Add
		if isMark {
			add = stream.AddLast
		}
		if err := add(transport.Event{Data: f.data}); err != nil {
			return false, err
		}
		if firstToken == 0 && stream.HasText() {
			firstToken = f.at.Sub(r.started)
		}
		return r.endsReply(f, data, stream.HasText()), nil
	})
	r.text.WriteString(stream.Text())
	if secrets := r.conversation.Secrets(); !secrets.Empty() {
		if unshown := stream.Unshown(); secrets.Mask(unshown) != unshown {
			r.text.WriteString("\n" + unshown)
		}
	}
	if err != nil {
		r.conversation.Spend(time.Since(r.started))
		return stream.CallsSoFar(), err
	}
	r.conversation.Spend(r.lastTextAt.Sub(r.started))
	reply, err := stream.Finish(true)
	reply.FirstToken = eval.MillisOf(firstToken)
	return reply, err
}
