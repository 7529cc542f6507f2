package llm

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/auth"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

// Request asks a model for one reply.
type Request struct {
	Messages []eval.Message
	// Schema is a JSON Schema for the reply. A server may not enforce it.
	Schema json.RawMessage
	// Deterministic asks for temperature 0, where that is accepted.
	Deterministic bool
	// MaxTokens caps the reply, unless the model's parameters set a cap.
	MaxTokens int
	Tools     []eval.Tool
	// ToolChoice is auto, required, none or a tool's name.
	ToolChoice string
	// AfterTools marks a further call within a turn. A tool choice no longer forces a call, or the turn could never end.
	AfterTools bool
	Stream     bool
	// OnText receives each piece of a streamed reply, without the thinking.
	OnText func(string)
	// Trace keeps the exchanges.
	Trace bool
}

// Response is a model's reply. Beside an error it still holds the usage, exchanges and notes.
type Response struct {
	Text, Reasoning string
	ToolCalls       []eval.ToolCall
	// ProviderCalls were run by the provider, before the text. ProviderMark belongs in the step of each.
	ProviderCalls []eval.ToolCall
	ProviderMark  json.RawMessage
	// Native is what the provider needs back with this reply. It belongs in one of the reply's steps.
	Native json.RawMessage
	// CutOff means that the reply hit the token limit, and is not whole.
	CutOff bool
	Usage  eval.Usage
	// Latency times the try that answered; Waited is the time lost before it.
	Latency, FirstToken, Waited eval.Millis
	Exchanges                   []eval.Exchange
	// Notes tell of failed tries, and of fields that the server refused.
	Notes []string
	// Secrets are the tokens that were sent, to be masked wherever the reply is kept.
	Secrets []string
}

// Client calls one model. It is safe for concurrent use.
type Client struct {
	model    eval.Model
	provider provider
	price    *eval.Price

	http             *http.Client
	base, query      string
	address          string
	key, keyVariable string
	secrets          *secret.Set
	timeout          time.Duration
	throttle         *throttle
	retrier          transport.Retrier

	// headers are the user's own, filled in.
	headers http.Header
	// tokens is nil unless the model has auth.
	tokens *auth.Source
	// dialect is the latest that the server has accepted.
	dialect atomic.Pointer[dialect]
}

// Address returns where the calls go, without a password or a query.
func (c *Client) Address() string { return c.address }

// HasOwnLimit reports whether the model's parameters settle the token limit, so that a request's has no effect.
func (c *Client) HasOwnLimit() bool { return c.dialect.Load().parameters.ownLimit }

// Complete asks for a reply, and tries again where that can help. Errors are masked;
// transport.Cause names their kind. A refused key or an empty account is an eval.ErrCredentials.
func (c *Client) Complete(ctx context.Context, request Request) (Response, error) {
	var response Response
	started, known := time.Now(), c.dialect.Load()
	for current := known; ; {
		err := c.run(ctx, &response, job{current, current.api.Route, request.Trace, func(a *attempt) error { return a.ask(&request, current) }})
		if adapted := c.adapt(current, &request, err); adapted != nil {
			current = adapted
			continue
		}
		if err == nil {
			c.dialect.CompareAndSwap(known, current)
		}
		response.Notes = append(response.Notes, current.notes...)
		response.Waited = transport.Waited(started, response.Latency)
		return response, err
	}
}

// job is what each try of a call does.
type job struct {
	dialect *dialect
	route   string
	trace   bool
	send    func(*attempt) error
}

// run makes tries until one succeeds or the retrier gives up, and leaves what they gave in response.
func (c *Client) run(ctx context.Context, response *Response, j job) error {
	var previous error
	bearer := &auth.Bearer{Source: c.tokens}
	return c.retrier.Do(ctx, func() error {
		if previous != nil {
			response.Notes = append(response.Notes, "tried again after "+transport.Cause(previous))
		}
		previous = c.tryOnce(ctx, response, j, bearer)
		return previous
	})
}

func (c *Client) tryOnce(ctx context.Context, response *Response, j job, bearer *auth.Bearer) (err error) {
	if err := c.throttle.enter(ctx); err != nil {
		return err
	}
	defer func() { c.throttle.leave(err) }()
	if err := c.retrier.Health.Hanging(c.model.Name, c.timeout); err != nil {
		return err
	}
	d, secrets, err := c.authorized(ctx, j.dialect, bearer)
	if err != nil {
		return err
	}
	if bearer.Token != "" {
		response.Secrets = append(response.Secrets, bearer.Token)
	}
	a := c.newAttempt(ctx, d, j.route)
	err = j.send(a)
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		c.explain(failure, a.Try.Received())
		if bearer.Source != nil {
			bearer.Failed(failure)
		}
	}
	err = a.Try.End(err, secrets)
	a.report(response)
	if j.trace {
		response.Exchanges = append(response.Exchanges, a.Try.Exchange(err, secrets, a.Streamed()))
	}
	return err
}
