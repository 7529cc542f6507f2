package tap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"audition/engine/internal/llm"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// maxRequest is far above what any provider takes.
const maxRequest = 512 << 20

// exchange is one request of an agent's to its model, with the answer.
type exchange struct {
	api      *api.API
	provider *provider
	// substitute is set where use_model answers.
	substitute *substitute
	// out is the request as it is forwarded, and body its body.
	out  *http.Request
	body []byte
	keys []string
	// isAgents means that the request surely comes from the agent, so that it may be given a key.
	isAgents bool
	// isRetry means that the agent's client says that it sends the request again.
	isRetry bool

	arrived, began time.Time
	took           time.Duration
	status         int
	answer         bytes.Buffer
	failure        error
	replayed       bool
	// unreadable means that the answer came whole, and is not one of its API.
	unreadable bool

	// place is nil until the request's results have been read.
	place *place
	// ended is closed once nothing more is added to the exchange.
	ended chan struct{}
}

// otherGeneration matches the routes on which a model is asked by an API that the tap does not read.
var otherGeneration = regexp.MustCompile(`(?i)(/completions|/api/chat|/api/generate|generateContent|/runs|/submit_tool_outputs|/converse|/conversations/[^/]+/restart)$`)

func (p *port) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, invited := cutSegments(path.Clean("/"+r.URL.Path), p.secretPath)
	if !invited {
		refuse(w, http.StatusNotFound, "this tap serves only the agent that Audition started")
		return
	}
	t, c := p.owner, p.following.Load()
	if c != nil {
		t = c.tap
	}
	provider, route := t.providerFor(r, route)
	if provider == nil {
		why := fmt.Sprintf("a request for %s does not fit just one of the tap's providers (%s); list its provider under tap, and end the agent's base URL with /PROVIDER/v1",
			route, strings.Join(t.spec.Providers, ", "))
		c.cannotRead(why)
		refuse(w, http.StatusNotFound, why)
		return
	}
	x := &exchange{provider: provider, out: r.Clone(r.Context()), keys: keysIn(r), isAgents: p.secretPath != "" || provider.knows(r)}
	x.out.URL = provider.urlOf(route, r.URL.RawQuery)
	if x.isAgents {
		provider.addCredentials(x.out)
	}
	if r.Method == http.MethodPost {
		x.api = llm.APIAt(route)
	}
	switch {
	case x.api != nil && (c != nil || p.secretPath != ""):
		t.serveModelCall(w, x, c)
		return
	case r.Header.Get("Upgrade") != "":
		c.cannotRead("the agent talks to its model over a WebSocket, which the tap does not read; have it use HTTP")
	case r.Method == http.MethodPost && otherGeneration.MatchString(route):
		c.cannotRead("the agent called " + route + ", and the tap reads only Chat Completions, Responses and Anthropic's Messages")
	}
	t.forward(w, x, func(*http.Response) {})
}

// serveModelCall forwards a request to a model. The conversation is nil for one that an agent makes as it starts.
func (t *Tap) serveModelCall(w http.ResponseWriter, x *exchange, c *conversation) {
	if c == nil {
		c = newConversation(t)
	}
	x.arrived, x.ended = time.Now(), make(chan struct{})
	x.isRetry = strings.Trim(x.out.Header.Get("X-Stainless-Retry-Count"), "0") != ""
	var body bytes.Buffer
	body.Grow(int(min(max(x.out.ContentLength, 0), transport.MaxResponse)) + bytes.MinRead)
	if _, err := body.ReadFrom(http.MaxBytesReader(w, x.out.Body, maxRequest)); err != nil {
		refuse(w, http.StatusBadRequest, "the request's body cannot be read")
		return
	}
	x.body = body.Bytes()

	c.arrive()
	defer c.depart()
	if err := c.rewrite(x); err != nil {
		refuse(w, c.refused(x, err), t.env.Secrets.Mask(err.Error()))
		return
	}
	// Deferred, since the proxy panics to break off the agent's connection where the provider broke off.
	defer func() {
		if x.began.IsZero() {
			c.begin(x)
		}
		if !x.replayed {
			x.took = time.Since(x.arrived)
		}
		close(x.ended)
	}()
	if c.answerFromStore(w, x) {
		return
	}
	x.out.ContentLength, x.out.TransferEncoding = int64(len(x.body)), nil
	x.out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.body)), nil }
	x.out.Body, _ = x.out.GetBody()
	// Without the agent's own wish, net/http unpacks the answer, so that it can be read.
	x.out.Header.Del("Accept-Encoding")
	x.out.Header.Del("Expect")
	// This header is not sent. It lets net/http take a new connection where the provider has closed an idle one.
	if x.out.Header["Idempotency-Key"] == nil {
		x.out.Header["Idempotency-Key"] = []string{}
	}
	t.forward(w, x, func(response *http.Response) {
		x.status = response.StatusCode
		response.Body = &copiedBody{response.Body, x}
		c.begin(x)
	})
}

func (t *Tap) forward(w http.ResponseWriter, x *exchange, onResponse func(*http.Response)) {
	proxy := httputil.ReverseProxy{
		Transport: t.client.Transport, BufferPool: buffers, ErrorLog: silent,
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.Host = "" },
		ModifyResponse: func(response *http.Response) error {
			onResponse(response)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			x.failure = fmt.Errorf("no answer from %s: %w", x.out.URL.Host, err)
			refuse(w, http.StatusBadGateway, t.env.Secrets.Mask(x.failure.Error()))
		},
	}
	proxy.ServeHTTP(w, x.out)
}

// refuse answers with an error in the shape that the clients of all three APIs show.
func refuse(w http.ResponseWriter, status int, why string) {
	words, _ := json.Marshal("Audition's tap: " + why) // a string always encodes
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"tap_error","message":%s}}`, words) // the agent may have left
}

// copiedBody keeps what passes through it.
type copiedBody struct {
	io.ReadCloser
	exchange *exchange
}

func (b *copiedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.exchange.answer.Len() <= transport.MaxResponse {
		b.exchange.answer.Write(p[:n])
	}
	if err != nil && !errors.Is(err, io.EOF) {
		b.exchange.failure = fmt.Errorf("the answer broke off: %w", err)
	}
	return n, err
}

const bufferSize = 16 << 10

type bufferPool struct{ pool sync.Pool }

var buffers = &bufferPool{sync.Pool{New: func() any { return new([bufferSize]byte) }}}

func (b *bufferPool) Get() []byte       { return b.pool.Get().(*[bufferSize]byte)[:] }
func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[bufferSize]byte)(buffer)) }
