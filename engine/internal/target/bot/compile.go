package bot

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
)

// ErrAddress is the error of a url that nothing can be sent to.
var ErrAddress = errors.New("url is not a web address; write it like http://localhost:8000/chat")

// Template is a request of a suite, compiled once.
type Template struct {
	sent *requestTemplate
	// named is nil where masking by value hides every secret.
	named    *requestTemplate
	captures map[string]capture
	// uses names the placeholders that it cannot do without.
	uses []string
	// server is the host and port.
	server    string
	elsewhere bool
}

// Compile prepares a further request, while the target is built. On the bot's own server it has the target's headers too.
func (b *Bot) Compile(spec eval.RequestSpec) (*Template, error) {
	t, err := b.compile(spec, false)
	if err != nil {
		return nil, err
	}
	if b.own == nil || t.server != b.own.server {
		t.elsewhere = true
		return t, nil
	}
	headers := map[string]string{}
	for name, value := range b.Spec.Headers {
		name = http.CanonicalHeaderKey(name)
		if name != "Content-Type" && name != "Accept" && !strings.HasSuffix(name, "Idempotency-Key") {
			headers[name] = value
		}
	}
	for name, value := range spec.Headers {
		headers[http.CanonicalHeaderKey(name)] = value
	}
	spec.Headers = headers
	withHeaders, err := b.compile(spec, false)
	if err == nil {
		withHeaders.uses = t.uses // a header of the target is left out until its value has come
	}
	return withHeaders, err
}

func (b *Bot) compile(spec eval.RequestSpec, isOwn bool) (_ *Template, err error) {
	t, lookup := &Template{}, b.Env.Suite.Lookup
	t.captures, err = compileCaptures(spec.Capture)
	if err != nil {
		return nil, err
	}
	t.sent, err = compileRequest(spec, lookup, lookup)
	if err != nil {
		return nil, err
	}
	t.server, err = serverOf(t.sent.url, isOwn)
	if err != nil {
		return nil, err
	}
	for _, name := range placeholder.InRequest(spec.URL, spec.Headers, spec.Body) {
		if !name.Optional {
			t.uses = append(t.uses, name.Name)
		}
	}
	anyTooShort := false
	naming := func(isSecret func(string) bool) func(string) (string, bool) {
		return func(name string) (string, bool) {
			value, found := lookup(name)
			if !found || !isSecret(name) || b.Env.Secrets.Mask(value) != value {
				return value, found
			}
			anyTooShort = true
			return secret.Label(name), true
		}
	}
	named, err := compileRequest(spec, naming(secret.Named), naming(func(string) bool { return true }))
	if err != nil {
		return nil, err
	}
	if anyTooShort {
		t.named = named
	}
	if isOwn {
		t.sent.target, named.target = b.Spec, b.Spec
	}
	b.bodyHasSecret = b.bodyHasSecret || b.holdsSecret(gjson.ParseBytes(spec.Body))
	return t, nil
}

func serverOf(template placeholder.Text, mayBeSocket bool) (string, error) {
	address, _, _ := template.Fill(func(string) (any, bool) { return "", true }) // with a value for every name, it cannot fail
	schemes := []string{"http", "https"}
	if mayBeSocket {
		schemes = append(schemes, "ws", "wss")
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || !slices.Contains(schemes, parsed.Scheme) {
		return "", ErrAddress
	}
	return strings.Replace(parsed.Scheme, "ws", "http", 1) + "://" + strings.ToLower(parsed.Host), nil
}

func (b *Bot) holdsSecret(template gjson.Result) bool {
	return anyText(template, func(text string) bool {
		variables, placeholders, _ := placeholder.Names(text) // compileRequest has accepted it
		return slices.ContainsFunc(append(variables, placeholders...), func(name placeholder.Name) bool {
			return secret.Named(name.Name) || b.captured[name.Name]
		})
	})
}

// Request is the target's own url, method, headers and body, filled for the turn under way.
func (c *Conversation) Request() (Request, error) { return c.Fill(c.Bot.own) }

// Fill fills a template for the turn under way.
func (c *Conversation) Fill(t *Template) (request Request, err error) {
	values := &turnValues{conversation: c, request: c.turn}
	request.captures, request.elsewhere = t.captures, t.elsewhere
	request.Request, err = t.sent.fill(values)
	if err == nil && t.named != nil {
		request.named = new(request.Request)
		*request.named, err = t.named.fill(values)
	}
	if err != nil {
		return request, values.failure(err)
	}
	return request, nil
}
