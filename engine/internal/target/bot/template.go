package bot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/net/http/httpguts"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/transport"
)

// requestTemplate is a bot's request, compiled once.
type requestTemplate struct {
	// target is set for the request that carries a turn.
	target  *eval.HTTPSpec
	method  string
	url     placeholder.Text
	headers map[string]placeholder.Text
	body    *placeholder.Document
}

// compileRequest fills in variables by lookup, and those in headers by headerLookup.
func compileRequest(spec eval.RequestSpec, lookup, headerLookup func(string) (string, bool)) (_ *requestTemplate, err error) {
	t := &requestTemplate{method: cmp.Or(strings.ToUpper(spec.Method), http.MethodPost), headers: map[string]placeholder.Text{}}
	t.url, err = placeholder.CompileURL(spec.URL, lookup)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	for name, template := range spec.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("%q cannot be a header's name; use letters, digits and dashes", name)
		}
		t.headers[http.CanonicalHeaderKey(name)], err = placeholder.Compile(template, headerLookup)
		if err != nil {
			return nil, fmt.Errorf("header %s: %w", name, err)
		}
	}
	// net/http unpacks a response only if it chose the encoding itself.
	delete(t.headers, "Accept-Encoding")
	if len(spec.Body) > 0 {
		t.body, err = placeholder.CompileJSON(spec.Body, lookup)
		if err != nil {
			return nil, fmt.Errorf("body: %w", err)
		}
	}
	return t, nil
}

func (t *requestTemplate) fill(v *turnValues) (request transport.Request, err error) {
	request = transport.Request{Method: t.method, Streams: t.target != nil && t.target.Stream != ""}
	request.URL, _, err = t.url.Fill(v.get)
	if err != nil {
		return request, fmt.Errorf("url: %w", err)
	}
	request.Header, err = t.fillHeaders(v)
	if err != nil {
		return request, err
	}
	request.Body, err = t.fillBody(v)
	if err != nil {
		return request, fmt.Errorf("body: %w", err)
	}
	if contentType, given := request.Header["Content-Type"]; given {
		request.Body = EncodeAs(contentType[0], request.Body)
	} else if request.Body != nil {
		request.Header["Content-Type"] = []string{"application/json"}
	}
	return request, nil
}

func (t *requestTemplate) fillHeaders(v *turnValues) (http.Header, error) {
	header := make(http.Header, len(t.headers)+1)
	if t.target != nil && t.target.Stream == transport.SSE {
		header["Accept"] = []string{"text/event-stream"}
	}
	for name, template := range t.headers {
		value, complete, err := template.Fill(v.get)
		value = strings.TrimSpace(value)
		switch {
		case err != nil:
			return nil, fmt.Errorf("header %s: %w", name, err)
		case !httpguts.ValidHeaderFieldValue(value):
			return nil, fmt.Errorf("header %s: the value has a line break or another control character, which no header can carry; send it in the body", name)
		case complete:
			header[name] = []string{value}
		}
	}
	return header, nil
}

func (t *requestTemplate) fillBody(v *turnValues) (body []byte, err error) {
	payload := v.request.Turn.RequestPayload
	if script := v.request.Script; t.target != nil && t.target.Protocol == "" && script != nil && script.VariableRequestSchema {
		return t.scriptedBody(v)
	}
	if t.body != nil {
		body, err = t.body.Fill(v.get)
		if err != nil {
			return nil, err
		}
	}
	if t.target != nil && t.target.MergePayload && len(payload) > 0 {
		return merged(body, payload)
	}
	return body, nil
}

// scriptedBody is the turn's own payload, with the message and the conversation's id put into it.
func (t *requestTemplate) scriptedBody(v *turnValues) ([]byte, error) {
	turn := &v.request.Turn
	body, err := merged(nil, turn.RequestPayload)
	if err != nil {
		return nil, err
	}
	switch at, err := jsonpath.Parse(turn.UserMessagePath); {
	case err != nil:
		return nil, fmt.Errorf("user_message_path: %w", err)
	case at != nil:
		body, err = at.Set(body, turn.UserMessage)
		if err != nil {
			return nil, fmt.Errorf("user_message_path %s does not fit request_payload: %w", at, err)
		}
	case !anyText(gjson.ParseBytes(body), func(text string) bool { return strings.Contains(text, turn.UserMessage) }):
		return nil, errors.New("with variable_request_schema the message would not be sent; give the turn a user_message_path")
	}
	if key := v.request.Script.UUIDField; key != "" {
		return sjson.SetBytes(body, gjson.Escape(key), v.conversation.ID)
	}
	return body, nil
}

// anyText reports whether any text or number within a JSON value passes a test.
func anyText(value gjson.Result, test func(string) bool) (found bool) {
	if !value.IsObject() && !value.IsArray() {
		return test(jsonpath.TextOf(value))
	}
	value.ForEach(func(_, member gjson.Result) bool {
		found = anyText(member, test)
		return !found
	})
	return found
}

// merged lays a payload over the top level of a body.
func merged(body []byte, payload eval.Object) ([]byte, error) {
	if body == nil {
		body = []byte("{}")
	}
	if body[0] != '{' {
		return nil, errors.New("request_payload can be merged only into an object")
	}
	for _, key := range slices.Sorted(maps.Keys(payload)) {
		value, err := placeholder.AppendJSON(nil, payload[key])
		if err == nil {
			body, err = sjson.SetRawBytes(body, gjson.Escape(key), value)
		}
		if err != nil {
			return nil, fmt.Errorf("request_payload.%s: %w", key, err)
		}
	}
	return body, nil
}

// EncodeAs turns a JSON body into the form or the text that the user's Content-Type promises.
func EncodeAs(contentType string, body []byte) []byte {
	contentType = strings.ToLower(contentType)
	switch value := gjson.ParseBytes(body); {
	case strings.HasPrefix(contentType, "text/") && value.Type == gjson.String:
		return []byte(value.Str)
	case strings.HasPrefix(contentType, "application/x-www-form-urlencoded") && value.IsObject():
		form := url.Values{}
		for key, member := range value.Map() {
			form.Set(key, jsonpath.TextOf(member))
		}
		return []byte(form.Encode())
	}
	return body
}
