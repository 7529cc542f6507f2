package native

import (
	"net"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var (
	authKeys   = []string{"oauth2", "command", "dir", "timeout"}
	oauth2Keys = []string{"token_url", "client_id", "client_secret", "scopes", "audience"}
	tracesKeys = []string{"listen", "wait"}
)

func (f File) auth(n *doc.Node) *eval.AuthSpec {
	if !f.Mapping(n, authKeys) {
		return nil
	}
	if n.Has("oauth2") == n.Has("command") {
		f.FailAt(n, "auth needs one of oauth2 and command; a token that never changes goes in headers")
		return nil
	}
	if n.Has("command") {
		return &eval.AuthSpec{Command: f.command(n, InSuite)}
	}
	f.warnWithout(n, "command", "dir", "timeout")
	n = f.Require(n, "oauth2", "{token_url: https://example.com/oauth/token, client_id: shop}")
	if !f.Mapping(n, oauth2Keys) {
		return nil
	}
	spec := &eval.OAuth2Spec{
		TokenURL: f.HTTPAddress(f.Require(n, "token_url", "https://example.com/oauth/token")),
		ClientID: f.Template(f.Require(n, "client_id", "shop")),
		Scopes:   f.Texts(n.Get("scopes")),
		Audience: f.Text(n.Get("audience")),
	}
	f.refusePlaceholders(n.Get("token_url"), spec.TokenURL)
	if password := f.Require(n, "client_secret", `"${SHOP_SECRET}"`); placeholder.IsTemplate(f.Text(password)) {
		spec.ClientSecret = f.Template(password)
	} else if password != nil {
		spec.ClientSecret = f.ExtractCredential(password, "client_secret")
	}
	return &eval.AuthSpec{OAuth2: spec}
}

func (f File) traces(n *doc.Node) *eval.TracesSpec {
	spec := &eval.TracesSpec{Listen: "127.0.0.1:4318"}
	switch {
	case n == nil:
		return nil
	case n.Kind != doc.Map:
		f.Choice(n, "otlp")
		return spec
	}
	f.Mapping(n, tracesKeys)
	spec.Wait = f.Duration(n.Get("wait"))
	if at := n.Get("listen"); at != nil {
		spec.Listen = f.listenAddress(at, "127.0.0.1:4318")
	}
	return spec
}

// listenAddress reads a host and a port. Other machines may connect only if the file says so, as by 0.0.0.0.
func (f File) listenAddress(n *doc.Node, example string) string {
	if n == nil {
		return ""
	}
	written := strings.TrimPrefix(f.Text(n), "http://")
	if !strings.Contains(written, ":") {
		written = ":" + written
	}
	host, port, err := net.SplitHostPort(written)
	if number, _ := strconv.ParseUint(port, 10, 64); err != nil || number == 0 || number > 65535 {
		f.FailAt(n, "listen is not a host and a port; write it like %s", example)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port)
}

// greeting is true for one that ends as a reply does, or else the frame that ends it.
func (f File) greeting(n *doc.Node) eval.Object {
	if !n.Is(doc.Bool) {
		return f.Object(n)
	}
	if f.Flag(n) {
		return eval.Object{}
	}
	return nil
}

// until reads a condition, or the word by which a suite says that a reply is one frame.
func (f File) until(n *doc.Node) eval.Object {
	if n.Is(doc.String) && n.Text == "first" {
		return eval.Object{}
	}
	if condition := f.Object(n); len(condition) > 0 {
		return condition
	}
	return nil
}

// botAddress is HTTPAddress for a target's own url, which may be a WebSocket's.
func (f File) botAddress(n *doc.Node) string {
	if n == nil {
		return ""
	}
	template := f.ExtractQueryKeys(n, f.Address(n))
	if !f.isSocket(template) {
		f.RequireHTTP(n, template)
	} else if _, err := placeholder.CompileURL(template, f.Lookup); err != nil {
		f.FailAt(n, "%v", err)
	}
	return template
}

func (f File) isSocket(template string) bool {
	address, _ := placeholder.Expand(template, f.Lookup) // a variable that is not set has been reported
	return socketHost(address) != ""
}

// socketHost is empty for any address but a WebSocket's.
func socketHost(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if !strings.EqualFold(scheme, "ws") && !strings.EqualFold(scheme, "wss") {
		return ""
	}
	return read.HostOf("http://" + rest)
}

// checkReach reports the keys that cannot work with a target's others.
func (f File) checkReach(n *doc.Node, spec *eval.HTTPSpec) {
	socket := f.isSocket(spec.URL)
	if spec.Poll != nil && (spec.Stream != "" || spec.Protocol != "") {
		f.FailAt(n.Get("poll"), "poll cannot go with stream or protocol; remove one")
	}
	if spec.Stream == "" && !socket {
		f.warnWithout(n, "stream", "stream_text")
	}
	misplaced, why := []string{"greeting"}, "%s is for a WebSocket, whose url begins with ws:// or wss://"
	if socket {
		misplaced = []string{"protocol", "poll", "stream", "traces"}
		why = "%s does not work over a WebSocket; remove it"
	} else if at := n.Get("until"); at != nil && (n.Get("stream") == nil || spec.Poll != nil) {
		f.FailAt(at, "until is for a WebSocket or a stream; set stream to sse or ndjson, or for a job move it into poll")
	} else if spec.Until != nil && len(spec.Until) == 0 {
		f.FailAt(at, "until: first is for a WebSocket; remove it, as a stream ends with its response")
	}
	for _, name := range misplaced {
		if at := n.Get(name); at != nil {
			f.FailAt(at, why, name)
		}
	}
	for _, header := range n.Get("headers").Children() {
		if spec.Auth != nil && strings.EqualFold(header.Key, "Authorization") {
			f.FailAt(header, "auth sets the Authorization header; remove one of the two")
		}
	}
}
