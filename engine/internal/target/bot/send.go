package bot

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

// Do sends a request by the bot's limits and retry rules, and records each try. Read gets a 2xx
// response, and may be called again after it fails. The try that answers counts as latency.
func (c *Conversation) Do(ctx context.Context, request Request, read func(*transport.Try) error) error {
	return c.Bot.Retry(ctx, func() error { return c.once(ctx, &request, read) })
}

func (c *Conversation) once(ctx context.Context, request *Request, read func(*transport.Try) error) error {
	sent := request.Request
	sent.Header = maps.Clone(sent.Header) // hooks and the jar add theirs
	if !request.elsewhere {
		if err := c.AddHeaders(ctx, sent.Header); err != nil {
			return err
		}
	}
	release, err := c.Bot.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	try := transport.Begin(ctx, c.Bot.Timeout)
	c.try, c.streamed = try, nil
	err = try.Send(&c.session, sent)
	if err == nil {
		c.captureHeaders(request, try.Response.Header)
		err = read(try)
	}
	try.Shown = request.Shown(sent.Header)
	err = try.End(err, c.secrets)
	c.Record(try.Exchange(err, c.secrets, string(c.streamed)))
	c.try, c.streamed = nil, nil
	c.explainUnavailable(request, err)
	if !request.elsewhere {
		c.Failed(err)
	}
	c.latency, request.lastTry = c.latency-request.lastTry+try.Took, try.Took
	return err
}

// explainUnavailable decides on a 503 without Retry-After. Only a request that just reads is safe to send again.
func (c *Conversation) explainUnavailable(request *Request, err error) {
	failure, failed := errors.AsType[*transport.Failure](err)
	if !failed || failure.Status != http.StatusServiceUnavailable || failure.Outlook != transport.Transient {
		return
	}
	if request.Method == http.MethodGet && !strings.EqualFold(c.Bot.Spec.Method, http.MethodGet) {
		failure.Outlook = transport.Unprocessed
	} else if c.Bot.Spec.Retries == nil {
		failure.Hint = "it was not sent again, as the bot may have acted; if that is harmless, set retries: 3"
	}
}

// Response is an answer that came in one piece.
type Response struct {
	Header http.Header
	Text   string
	// JSON does not exist if Text is not JSON.
	JSON gjson.Result
}

// Fetch sends a request and reads its whole answer.
func (c *Conversation) Fetch(ctx context.Context, request Request) (response Response, err error) {
	err = c.Do(ctx, request, func(try *transport.Try) (err error) {
		response, err = c.ReadWhole(try, &request)
		return err
	})
	return response, err
}

// FetchAside is Fetch for a request that no user would wait for, so that its time is not latency.
func (c *Conversation) FetchAside(ctx context.Context, request Request) (Response, error) {
	before := c.latency
	defer func() { c.latency = before }()
	request.captures = nil
	return c.Fetch(ctx, request)
}

// ReadOnIfTooDeep puts off the failure of an answer that is nested too deep until End, so that its calls are still read.
func (c *Conversation) ReadOnIfTooDeep(err error) error {
	if !transport.IsTooDeep(err) {
		return err
	}
	c.tooDeep = err
	return nil
}

// ReadWhole reads an answer within Do, and takes the request's captures from it.
func (c *Conversation) ReadWhole(try *transport.Try, request *Request) (Response, error) {
	raw, err := try.ReadAll()
	if err := c.ReadOnIfTooDeep(err); err != nil {
		return Response{}, err
	}
	text := files.Decode(raw, try.Response.Header.Get("Content-Type"))
	response := Response{Header: try.Response.Header, Text: text, JSON: mapping.JSONOf(text)}
	c.Capture(request, response.JSON)
	return response, nil
}

// ErrDone, returned for an event, ends a stream well without waiting for the server to end it.
var ErrDone = errors.New("the reply is complete")

// ReadEvents reads a stream within Do, as transport.SSE or transport.NDJSON, and takes the request's captures from it.
// Data does not exist for an event that is not JSON. Done says that [DONE] or ErrDone ended the stream.
func (c *Conversation) ReadEvents(try *transport.Try, request *Request, format string, each func(event transport.Event, data gjson.Result) error) (done bool, err error) {
	events := transport.NewEvents(try, format)
	events.NamesCount = len(c.Bot.Spec.Until) > 0
	for {
		event, err := events.Next()
		if errors.Is(err, io.EOF) {
			return events.Done, nil
		}
		// Events that are already in the buffer must not outlast the timeout.
		if err := cmp.Or(c.ReadOnIfTooDeep(err), try.Expired()); err != nil {
			return false, err
		}
		data := mapping.JSONOf(string(event.Data))
		c.Capture(request, data)
		err = each(event, data)
		if errors.Is(err, ErrDone) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
}
