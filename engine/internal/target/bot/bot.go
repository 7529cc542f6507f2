// Package bot is what every protocol needs to talk to a target at an address: templates, captures,
// headers, cookies, limits and retries, and the masked record of what was sent.
package bot

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

const defaultTimeout = time.Minute

// Env is what a bot needs from its run.
type Env struct {
	Suite   *eval.Suite
	Secrets *secret.Set
	Code    eval.CodePolicy
	OnWait  func(eval.Wait)
}

// Bot is what the conversations with one target share.
type Bot struct {
	Spec *eval.HTTPSpec
	Env  Env
	// Timeout bounds one request, with its whole answer.
	Timeout time.Duration

	own *Template
	// captured names every placeholder that some request captures, and says whether it is a secret.
	captured      map[string]bool
	bodyHasSecret bool
	client        func() *http.Client
	retrier       transport.Retrier
	// slots is nil where requests in flight have no bound.
	slots      *semaphore.Weighted
	onShutdown []func(context.Context) error
}

// New compiles a target's own request, if it has one. It sends nothing. State may be nil.
func New(name string, spec *eval.HTTPSpec, state *eval.RequestSpec, env Env) (_ *Bot, err error) {
	requests := spec.Requests()
	if state != nil {
		requests = append(requests, *state)
	}
	b := &Bot{
		Spec: spec, Env: env, Timeout: cmp.Or(time.Duration(spec.Timeout), defaultTimeout), captured: capturedNames(requests),
		retrier: transport.Retrier{Who: name, Retries: spec.Retries, Backoff: time.Duration(spec.RetryBackoff), Health: &transport.Health{}, OnWait: env.OnWait},
	}
	b.client = sync.OnceValue(func() *http.Client { return transport.ForBot(env.Suite, b.bodyHasSecret) })
	if spec.MaxParallel > 0 {
		b.slots = semaphore.NewWeighted(int64(spec.MaxParallel))
	}
	if spec.URL != "" {
		b.own, err = b.compile(spec.Request(), true)
	}
	return b, err
}

// Acquire waits for one of the places that max_parallel allows.
func (b *Bot) Acquire(ctx context.Context) (release func(), err error) {
	if b.slots == nil {
		return func() {}, nil
	}
	return func() { b.slots.Release(1) }, b.slots.Acquire(ctx, 1)
}

// Retry calls try again by a bot's rules: only if it surely had no effect, or the suite asks.
func (b *Bot) Retry(ctx context.Context, try func() error) error { return b.retrier.Do(ctx, try) }

// OnShutdown adds work for the end of the run. It may be called only while the target is built.
func (b *Bot) OnShutdown(release func(context.Context) error) {
	b.onShutdown = append(b.onShutdown, release)
}

// Shutdown releases what was held for the whole run.
func (b *Bot) Shutdown(ctx context.Context) (err error) {
	for _, release := range b.onShutdown {
		err = errors.Join(err, release(ctx))
	}
	return err
}
