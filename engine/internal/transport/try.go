package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"
	"unicode"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/internal/files"
	"audition/internal/plain"
)

const (
	// MaxResponse bounds a response, streamed or not, after decompression.
	MaxResponse = 32 << 20
	// maxRecorded bounds each body kept in an exchange.
	maxRecorded = 1 << 20
)

// Request is what a try sends.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Streams says that the response is expected in pieces.
	Streams bool
}

// Try is one request and its response. Its methods return a *Failure as their error.
type Try struct {
	// Shown is the request as errors and the exchange give it. Send sets it.
	Shown Request
	// Response is nil until the headers have arrived.
	Response *http.Response
	// Took is set by End, FirstToken by MarkToken.
	Took, FirstToken time.Duration

	parent, ctx context.Context
	cancel      context.CancelFunc
	timeout     time.Duration
	started     time.Time
	received    bytes.Buffer
	whole       bool
	redirected  bool
}

// Begin starts the clock. The timeout covers the whole try, the response's body too.
func Begin(ctx context.Context, timeout time.Duration) *Try {
	t := &Try{parent: ctx, timeout: timeout, started: time.Now()}
	t.ctx, t.cancel = context.WithTimeout(ctx, timeout)
	return t
}

// Finished is a try whose response is at hand, to be read as one that arrives.
func Finished(body []byte) *Try {
	response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}
	return &Try{Response: response, ctx: context.Background()}
}

// Send returns once the headers of a successful response are in. It takes over r.Header.
func (t *Try) Send(client *http.Client, r Request) error {
	t.Shown = r
	request, err := http.NewRequestWithContext(t.ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return &Failure{Cause: CauseBadRequest, Message: "the address or the method is not valid"}
	}
	request.Header = r.Header
	// llama.cpp closes a connection after a stream without saying so, which would break the next
	// request on it. Without TLS a new connection costs little.
	request.Close = r.Streams && request.URL.Scheme == "http"
	if host := r.Header.Get("Host"); host != "" {
		request.Host = host
	}
	failure := t.do(client, request)
	if failure == nil {
		return nil
	}
	// What fails after a redirect follows a request that did arrive.
	if failure.Outlook == Unprocessed && t.redirected {
		failure.Outlook = Transient
	}
	return failure
}

func (t *Try) do(client *http.Client, request *http.Request) *Failure {
	watching := *client
	watching.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		t.redirected = t.redirected || next.Response.StatusCode < http.StatusTemporaryRedirect // 307 and 308 only pass it on
		return client.CheckRedirect(next, via)
	}
	var connection net.Conn
	var err error
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { connection = got.Conn }}
	t.Response, err = watching.Do(request.WithContext(httptrace.WithClientTrace(t.ctx, trace)))
	if err != nil {
		return t.explain(cmp.Or(errors.Unwrap(err), err)) // without net/http's own words on the address
	}
	if t.Response.StatusCode/100 == 2 {
		return nil
	}
	// uvicorn closes a connection after a 500 without saying so, which would break another conversation's
	// request. With writing barred, net/http sends none of that request here, and takes a new connection.
	if t.Response.StatusCode == http.StatusInternalServerError && t.Response.ProtoMajor == 1 && connection != nil {
		_ = connection.SetWriteDeadline(time.Now())
	}
	body, _ := t.ReadAll() // the status is the news, even if the body breaks off
	return statusFailure(t.Response, []byte(files.Decode(body, t.Response.Header.Get("Content-Type"))))
}

// Expired is the failure of a try whose time is up or whose caller has left, and else nil.
func (t *Try) Expired() error {
	if err := t.ctx.Err(); err != nil {
		return t.explain(err)
	}
	return nil
}

func (t *Try) explain(err error) *Failure {
	if t.ctx.Err() != nil {
		message := "no complete answer within " + plain.Duration(t.timeout)
		return &Failure{Cause: CauseTimeout, Message: message, Hint: "raise timeout if it needs longer", Outlook: Transient}
	}
	return networkFailure(err)
}

// Read gives the response's body, within the size limit, and keeps it for the exchange.
func (t *Try) Read(p []byte) (int, error) {
	n, err := t.Response.Body.Read(p)
	if t.received.Len() <= MaxResponse {
		t.received.Write(p[:n])
	}
	return n, t.afterRead(err)
}

func (t *Try) afterRead(err error) error {
	switch {
	case t.received.Len() > MaxResponse:
		return &Failure{Cause: CauseTooLarge, Message: fmt.Sprintf("the response is over the limit of %d MiB", MaxResponse>>20)}
	case errors.Is(err, io.EOF):
		t.whole = true
		return io.EOF
	case err != nil:
		return t.explain(err)
	}
	return nil
}

// IsJSON waits for the first byte of the response's body, and reports whether it opens a JSON value, as no server-sent event does.
// Content-Type cannot tell: servers stream under JSON's type, and ignore a request for a stream.
func (t *Try) IsJSON() bool {
	body := bufio.NewReaderSize(files.Text(t.Response.Body), 16)
	t.Response.Body = peekedBody{body, t.Response.Body}
	for {
		first, _, err := body.ReadRune()
		if err != nil {
			return false // the next read meets it again
		}
		if !unicode.IsSpace(first) {
			_ = body.UnreadRune() // it was just read
			return first == '{' || first == '['
		}
	}
}

type peekedBody struct {
	io.Reader
	io.Closer
}

// ReadAll returns the response's whole body.
func (t *Try) ReadAll() ([]byte, error) {
	t.received.Grow(int(min(max(t.Response.ContentLength, 0), maxRecorded)) + bytes.MinRead)
	_, err := t.received.ReadFrom(io.LimitReader(t.Response.Body, MaxResponse+1))
	if err == nil {
		err = io.EOF
	}
	err = t.afterRead(err)
	if !t.whole {
		return nil, err
	}
	return WithinDepth(t.received.Bytes())
}

// Received is as much of the response's body as has been read.
func (t *Try) Received() []byte { return t.received.Bytes() }

// MarkToken notes that a piece of the reply has arrived.
func (t *Try) MarkToken() {
	if t.FirstToken == 0 {
		t.FirstToken = time.Since(t.started)
	}
}

// End frees the connection, and returns the try's error as callers should see it:
// masked and with its address, or the context's own if the caller has left.
func (t *Try) End(err error, secrets *secret.Set) error {
	t.Took = time.Since(t.started)
	if t.Response != nil {
		if err == nil && !t.whole {
			t.drain()
		}
		_ = t.Response.Body.Close()
	}
	t.cancel()
	if err == nil {
		return nil
	}
	if t.parent.Err() != nil {
		return t.parent.Err()
	}
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		failure = &Failure{Cause: CauseUnreadable, Message: "the answer cannot be read", Detail: err.Error()}
	}
	if t.FirstToken > 0 {
		failure.Outlook = Final // someone has seen part of the reply
	}
	failure.Message = t.Shown.Method + " " + t.Shown.URL + ": " + failure.Message
	return failure.Masked(secrets)
}

// drain waits briefly for the end of a stream whose last event is in, so that the connection can be reused.
func (t *Try) drain() {
	const patience = 50 * time.Millisecond
	defer time.AfterFunc(patience, t.cancel).Stop()
	_, _ = io.Copy(io.Discard, t)
}

// Exchange is the masked record of an ended try. Streamed is the text that its events add up to, if any.
func (t *Try) Exchange(err error, secrets *secret.Set, streamed string) eval.Exchange {
	exchange := eval.Exchange{
		Method:         t.Shown.Method,
		URL:            secrets.Mask(t.Shown.URL),
		RequestHeaders: secrets.Headers(t.Shown.Header),
		RequestBody:    Recorded(secrets.Mask(string(t.Shown.Body))),
		Took:           eval.MillisOf(t.Took),
	}
	if err != nil {
		exchange.Error = err.Error()
	}
	if t.Response != nil {
		exchange.Status, exchange.ResponseHeaders = t.Response.StatusCode, secrets.Headers(t.Response.Header)
		exchange.ResponseBody = Recorded(t.maskedBody(secrets, streamed, err == nil && t.whole))
	}
	return exchange
}

func (t *Try) maskedBody(secrets *secret.Set, streamed string, finished bool) string {
	mask := secrets.Mask
	if !finished {
		mask = secrets.MaskUnfinished
	}
	if masked := mask(streamed); masked != streamed {
		return "[the events spell out a secret, so only their text is kept]\n" + masked
	}
	return mask(files.Decode(t.received.Bytes(), t.Response.Header.Get("Content-Type")))
}

// Recorded cuts an already masked body to the size that an exchange keeps.
func Recorded(body string) string {
	if len(body) <= maxRecorded {
		return body
	}
	return fmt.Sprintf("%s\n[%d more bytes are not kept]", bytes.ToValidUTF8([]byte(body[:maxRecorded]), nil), len(body)-maxRecorded)
}
