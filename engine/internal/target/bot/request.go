package bot

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"audition/engine/internal/placeholder"
	"audition/engine/internal/transport"
)

// Request is a filled template. Its methods return changed copies.
type Request struct {
	transport.Request
	// named has names in place of secrets. It is nil where masking by value hides them all.
	named    *transport.Request
	captures map[string]capture
	// elsewhere marks a request to another server than the bot's, which gets none of its credentials.
	elsewhere bool
	// lastTry is how long the try before took, which is not latency if there is another.
	lastTry time.Duration
}

// Shown is the request as it may be recorded once masked, given the headers that went out.
func (r Request) Shown(sent http.Header) transport.Request {
	shown := r.Request
	shown.Header = sent
	if r.named != nil {
		shown.URL, shown.Body, shown.Header = r.named.URL, r.named.Body, maps.Clone(sent)
		maps.Copy(shown.Header, r.named.Header)
	}
	return shown
}

func (r Request) with(change func(*transport.Request)) Request {
	r.Header = maps.Clone(r.Header)
	change(&r.Request)
	if r.named != nil {
		r.named = new(*r.named)
		r.named.Header = maps.Clone(r.named.Header)
		change(r.named)
	}
	return r
}

// At sets the method, and adds segments to the address's path, each escaped. The query stays.
func (r Request) At(method string, segments ...string) Request {
	return r.with(func(t *transport.Request) {
		address, query, hasQuery := strings.Cut(t.URL, "?")
		for _, segment := range segments {
			address = strings.TrimSuffix(address, "/") + "/" + url.PathEscape(segment)
		}
		t.Method = method
		t.URL = address
		if hasQuery {
			t.URL += "?" + query
		}
	})
}

// WithHeader sets a header, unless the target gives it.
func (r Request) WithHeader(name, value string) Request {
	return r.with(func(t *transport.Request) {
		if t.Header.Get(name) == "" {
			t.Header.Set(name, value)
		}
	})
}

// Streaming asks for server-sent events.
func (r Request) Streaming() Request {
	r.Streams = true
	return r.WithHeader("Accept", "text/event-stream")
}

// WithoutBody leaves out the target's body.
func (r Request) WithoutBody() Request {
	return r.with(func(t *transport.Request) {
		t.Body = nil
		t.Header.Del("Content-Type")
	})
}

// WithoutField leaves one key out of the target's body.
func (r Request) WithoutField(key string) Request {
	return r.with(func(t *transport.Request) {
		if rest, err := sjson.DeleteBytes(t.Body, key); err == nil && len(t.Body) > 0 {
			t.Body = rest
		}
	})
}

// WithJSON sends a protocol's own body, with the target's body laid over it at every depth.
func (r Request) WithJSON(body any) (Request, error) {
	own, err := placeholder.AppendJSON(nil, body)
	if err != nil {
		return r, fmt.Errorf("body: %w", err)
	}
	return r.with(func(t *transport.Request) { t.Body = laidOver(own, t.Body) }).WithHeader("Content-Type", "application/json"), nil
}

func laidOver(under, over json.RawMessage) json.RawMessage {
	if len(over) == 0 {
		return under
	}
	if !gjson.ParseBytes(under).IsObject() || !gjson.ParseBytes(over).IsObject() {
		return over
	}
	gjson.ParseBytes(over).ForEach(func(key, value gjson.Result) bool {
		at := gjson.Escape(key.Str)
		if changed, err := sjson.SetRawBytes(under, at, laidOver([]byte(gjson.GetBytes(under, at).Raw), []byte(value.Raw))); err == nil {
			under = changed
		}
		return true
	})
	return under
}
