package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"audition/engine/internal/transport"
)

// Call is one try at asking a model. An API adds to its answer what arrives, whole or in pieces.
type Call struct {
	Answer
	Context context.Context
	Try     *transport.Try
	// Fields are set in the body, over the API's own.
	Fields []Field
	// Send posts a finished body to the API's route.
	Send func(body []byte) error
	// OnPayload, if set, sees the response's JSON as it came: the whole, or each event with its name.
	OnPayload func(name string, payload []byte)
	// OnTooDeep, if set, takes the failure of JSON that is nested too deep. The rest is then read, as its calls may break a ban.
	OnTooDeep func(error)

	events *transport.Events
}

// Post sends a body with the call's fields.
func (c *Call) Post(body []byte) error {
	body, err := WithFields(body, c.Fields)
	if err != nil {
		return err
	}
	return c.Send(body)
}

// ReadJSON returns the response's body, unless it is an error in spite of its status.
func (c *Call) ReadJSON() ([]byte, error) {
	body, err := c.Try.ReadAll()
	if err != nil && !c.readsOn(err) {
		return nil, err
	}
	if c.OnPayload != nil {
		c.OnPayload("", body)
	}
	return body, CheckPayload(body)
}

// NextEvent returns the JSON of a stream's next event, or io.EOF at a clean end.
func (c *Call) NextEvent() ([]byte, error) {
	if c.events == nil {
		c.events = transport.NewEvents(c.Try, transport.SSE)
	}
	for {
		if len(c.calls) > transport.MaxCalls {
			return nil, transport.TooManyCalls()
		}
		event, err := c.events.Next()
		if err != nil && !c.readsOn(err) {
			return nil, err
		}
		if len(event.Data) == 0 {
			continue
		}
		if c.OnPayload != nil {
			c.OnPayload(event.Name, event.Data)
		}
		return event.Data, checkEvent(event)
	}
}

func (c *Call) readsOn(err error) bool {
	if c.OnTooDeep == nil || !transport.IsTooDeep(err) {
		return false
	}
	c.OnTooDeep(err)
	return true
}

// SawDone reports that the stream ended with [DONE].
func (c *Call) SawDone() bool { return c.events != nil && c.events.Done }

// EachEvent passes on a stream's events until one is the last. Closing names the event that must end it.
func (c *Call) EachEvent(closing string, add func(event gjson.Result) (last bool, err error)) error {
	for begun := false; ; begun = true {
		data, err := c.NextEvent()
		switch {
		case !begun && errors.Is(err, io.EOF):
			return c.NoEvents()
		case errors.Is(err, io.EOF):
			return transport.BrokenStream("the stream ended before " + closing)
		case err != nil:
			return err
		}
		last, err := add(gjson.ParseBytes(data))
		if last || err != nil {
			return err
		}
	}
}

// NoEvents is the error of a response that should have been a stream.
func (c *Call) NoEvents() error {
	return &transport.Failure{
		Cause: transport.CauseUnreadable, Message: "the answer has no events with a reply",
		Detail: string(c.Try.Received()), Hint: "if this server cannot stream, set stream: false",
	}
}

// CheckPayload refuses a body or an event that is not JSON, or that is an error sent with status 200.
func CheckPayload(payload []byte) error {
	if !gjson.ValidBytes(payload) {
		return UnexpectedShape("the answer is not JSON", payload)
	}
	reported := transport.ErrorOf(payload)
	if !reported.IsObject() && reported.Str == "" {
		return nil
	}
	failure := &transport.Failure{
		Cause: CauseProviderError, Message: "the provider reports an error",
		Detail: transport.ErrorText(payload), Status: statusWithin(reported), Reported: reported,
	}
	if failure.Status == http.StatusTooManyRequests || failure.Status >= http.StatusInternalServerError {
		failure.Outlook = transport.Transient
	}
	return failure
}

// statusWithin gives the status that an error object stands for, or 0.
func statusWithin(reported gjson.Result) int {
	for _, key := range [...]string{"code", "status_code"} {
		if code := int(reported.Get(key).Int()); code >= http.StatusBadRequest && code < 600 {
			return code
		}
	}
	for _, key := range [...]string{"type", "code"} {
		switch reported.Get(key).Str {
		case "authentication_error":
			return http.StatusUnauthorized
		case "invalid_request_error":
			return http.StatusBadRequest
		case "rate_limit_error", "rate_limit_exceeded", "insufficient_quota":
			return http.StatusTooManyRequests
		case "overloaded_error", "api_error", "server_error", "timeout_error":
			return http.StatusInternalServerError
		}
	}
	return 0
}

// UnexpectedShape is the error of an answer that is not the API's.
func UnexpectedShape(message string, payload []byte) error {
	return &transport.Failure{Cause: transport.CauseUnreadable, Message: message, Detail: string(payload), Hint: "check that the address is that of the provider's API"}
}

// checkEvent is CheckPayload for an event, whose name alone may say that it is an error.
func checkEvent(event transport.Event) error {
	if event.Name != "error" {
		return CheckPayload(event.Data)
	}
	if err := CheckPayload(event.Data); err != nil && gjson.ValidBytes(event.Data) {
		return err
	}
	return &transport.Failure{Cause: CauseProviderError, Message: "the provider reports an error", Detail: transport.ErrorText(event.Data)}
}
