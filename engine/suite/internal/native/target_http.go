package native

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/target"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// httpKeys keeps body, url and headers in this order, which numbers the variables of their secrets.
var httpKeys = []key[eval.HTTPSpec]{
	{"name", nil},
	{"body", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Body = f.body(n) }},
	{"url", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.URL = f.botAddress(n) }},
	{"headers", func(f File, n *doc.Node, s *eval.HTTPSpec) { f.headers(n, s) }},
	{"auth", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Auth = f.auth(n) }},
	{"protocol", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Protocol = f.Choice(n, target.Protocols()...) }},
	{"agent", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Agent = f.Text(n) }},
	{"method", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Method = f.HTTPMethod(n) }},
	{"merge_payload", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.MergePayload = f.Flag(n) }},
	{"response", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Response = f.responsePaths(n) }},
	{"capture", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Capture = f.TextMap(n) }},
	{"stream", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Stream = f.streamFormat(n) }},
	{"stream_text", func(f File, n *doc.Node, s *eval.HTTPSpec) {
		s.StreamText = f.Choice(n, "pieces", "cumulative", "last")
	}},
	{"until", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Until = f.until(n) }},
	{"greeting", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Greeting = f.greeting(n) }},
	{"traces", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Traces = f.traces(n) }},
	{"poll", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Poll = f.poll(n) }},
	{"setup", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Setup = f.requests(n, setupKeys) }},
	{"teardown", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Teardown = f.requests(n, requestKeys) }},
	{"state", nil},
	{"start", nil},
	{"dir", nil},
	{"env", nil},
	{"tools", nil},
	{"tap", nil},
	{"use_model", nil},
	{"timeout", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Timeout = f.Duration(n) }},
	{"retries", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.Retries = f.Count(n, 0) }},
	{"retry_backoff", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.RetryBackoff = f.Duration(n) }},
	{"max_parallel", func(f File, n *doc.Node, s *eval.HTTPSpec) { s.MaxParallel = f.Positive(n) }},
}

func (f File) httpTarget(n *doc.Node) eval.TargetSpec {
	spec := &eval.HTTPSpec{Start: f.server(n)}
	if spec.Start != nil {
		f.Require(n, "url", `"http://127.0.0.1:{{port}}/chat"`)
	} else {
		f.Require(n, "url", "http://127.0.0.1:8000/chat")
	}
	f.unquoteBody(n.Get("body"), n.Get("headers"))
	readKeys(f, n, httpKeys, spec)
	f.checkReach(n, spec)
	if spec.Protocol == "" {
		f.warnWithout(n, "protocol", "agent")
	}
	if !n.Has("body") && spec.Protocol == "" && spec.Method != http.MethodGet && !strings.Contains(spec.URL, "{{user_message") {
		spec.Body = []byte(`{"message":"{{user_message}}"}`)
	}
	if spec.Start != nil {
		return eval.TargetSpec{Name: "server", HTTP: spec}
	}
	return eval.TargetSpec{Name: cmp.Or(read.HostOf(spec.URL), socketHost(spec.URL), "bot"), HTTP: spec}
}

// body reads a request's body as a template, without the secrets that were typed into it.
func (f File) body(n *doc.Node) json.RawMessage {
	n.EachString(func(text *doc.Node) {
		if !f.ExtractFieldSecret(text, text.Key) {
			f.Template(text)
		}
	})
	return n.JSON()
}

func (f File) headers(n *doc.Node, spec *eval.HTTPSpec) {
	for _, header := range f.Fields(n) {
		if value := f.Text(header); read.IsCredentialHeader(header.Key) && !placeholder.IsTemplate(value) {
			f.SetHeader(spec, header, header.Key, f.ExtractCredential(header, header.Key))
		} else {
			f.SetHeader(spec, header, header.Key, f.Template(header))
		}
	}
}

func (f File) streamFormat(n *doc.Node) string {
	if n.Is(doc.Bool) && !f.Flag(n) {
		return ""
	}
	return f.Choice(n, "sse", "ndjson")
}

func (f File) HTTPMethod(n *doc.Node) string {
	return cmp.Or(f.Choice(n, http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete), http.MethodPost)
}

func (f File) SetHeader(spec *eval.HTTPSpec, n *doc.Node, name, template string) {
	if !httpguts.ValidHeaderFieldName(name) {
		f.FailAt(n, "%q cannot be the name of a header; use letters, digits and hyphens", name)
	}
	if spec.Headers == nil {
		spec.Headers = map[string]string{}
	}
	spec.Headers[name] = template
}
