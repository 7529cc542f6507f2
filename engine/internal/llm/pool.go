// Package llm calls language and embedding models. It knows providers, keys, prices and
// retries; each API is a package below it, listed in apis.go.
package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"audition/engine/eval"
	"audition/engine/internal/auth"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

const defaultTimeout = 2 * time.Minute

// Pool makes clients that share connections, rate limits and what is known about each server.
type Pool struct {
	// Code says whether a command may be run for a token. It is set before the first client is made.
	Code eval.CodePolicy

	suite   *eval.Suite
	secrets *secret.Set
	onWait  func(eval.Wait)
	http    *http.Client

	mutex     sync.Mutex
	clients   map[string]*Client
	throttles map[string]*throttle
	rates     map[string]*rate.Limiter
	sources   map[string]*auth.Source
}

// NewPool returns a pool for one run. Secrets and onWait may be nil.
func NewPool(s *eval.Suite, secrets *secret.Set, onWait func(eval.Wait)) *Pool {
	p := &Pool{
		suite: s, secrets: secrets, onWait: onWait, http: transport.ForProviders(s),
		clients: map[string]*Client{}, throttles: map[string]*throttle{}, rates: map[string]*rate.Limiter{}, sources: map[string]*auth.Source{},
	}
	for provider, perMinute := range s.RateLimits {
		if perMinute > 0 {
			p.rates[strings.ToLower(provider)] = rate.NewLimiter(rate.Limit(perMinute/60), 1)
		}
	}
	return p
}

// Close drops the idle connections.
func (p *Pool) Close() { p.http.CloseIdleConnections() }

// Client returns the client of a model, the same for equal models. It sends nothing.
func (p *Pool) Client(m eval.Model) (*Client, error) {
	unplaced := m
	unplaced.Source = eval.Position{}
	identity, err := json.Marshal(unplaced)
	if err != nil {
		return nil, fmt.Errorf("the parameters of %s are not JSON: %w", m.Name, err)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if client, made := p.clients[string(identity)]; made {
		return client, nil
	}
	client, err := p.newClient(m)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(m.Name, m.Model, m.Provider), err)
	}
	p.clients[string(identity)] = client
	return client, nil
}

func (p *Pool) newClient(m eval.Model) (*Client, error) {
	m, err := Resolve(m, p.suite.Lookup)
	if err != nil {
		return nil, err
	}
	if m.Provider == eval.Offline {
		return nil, errors.New("it only compares a reply with its reference, and a model is needed here; name one, such as openai/gpt-5.4-mini")
	}
	base, err := baseOf(m, p.suite.Lookup)
	if err != nil {
		return nil, err
	}
	c := &Client{
		model: m, provider: providers()[m.Provider], price: PriceOf(m), http: p.http,
		timeout: cmp.Or(time.Duration(m.Timeout), defaultTimeout), throttle: p.throttleOf(m.Provider, base),
	}
	c.setAddress(base)
	c.retrier = transport.Retrier{Who: m.Name, Stateless: true, Retries: m.Retries, Health: &transport.Health{}, OnWait: c.throttle.announce}
	if err := c.setCredentials(base, p.suite.Lookup); err != nil {
		return nil, err
	}
	if c.tokens, err = p.sourceOf(m.Auth); err != nil {
		return nil, err
	}
	c.secrets = p.secrets.WithNamed(c.keyVariable, c.key).WithAddress(base.String())
	modelAPI, err := apiOf(m)
	if err != nil {
		return nil, err
	}
	first, err := c.newDialect(modelAPI)
	c.dialect.Store(first)
	return c, err
}

func (p *Pool) throttleOf(provider string, base *url.URL) *throttle {
	server := provider + " " + base.Host
	if p.throttles[server] == nil {
		p.throttles[server] = &throttle{provider: provider, rate: p.rates[provider], onWait: p.onWait}
	}
	return p.throttles[server]
}

func (c *Client) setAddress(base *url.URL) {
	bare := *base
	bare.RawQuery, bare.Fragment = "", ""
	c.base = bare.String()
	bare.User = nil
	c.address = bare.String()
	if base.RawQuery != "" {
		c.query = "?" + base.RawQuery
	}
}
