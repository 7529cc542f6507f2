// Package goopenai runs go-openai over Audition's transport.
package goopenai

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// Bridge is the HTTP client of go-openai for one call. On the way out it sets the fields that
// the library would drop or lacks; on the way back it takes over errors, limits and SSE.
type Bridge struct {
	Call *api.Call
	// Body, if set, is sent in place of the library's.
	Body []byte
	// Rewrite, if set, sees the body or each event before the library does.
	Rewrite func(payload []byte) ([]byte, error)

	events  *transport.Events
	pending bytes.Buffer
}

// Client returns a client that makes its request through the bridge.
func (b *Bridge) Client() *openai.Client {
	return openai.NewClientWithConfig(openai.ClientConfig{HTTPClient: b, EmptyMessagesLimit: 1})
}

// SawDone reports that the stream ended with [DONE].
func (b *Bridge) SawDone() bool { return b.events.Done }

// Do sends the library's request as the call's try.
func (b *Bridge) Do(request *http.Request) (*http.Response, error) {
	body := b.Body
	if body == nil {
		body = make([]byte, request.ContentLength)
		if _, err := io.ReadFull(request.Body, body); err != nil {
			return nil, err
		}
	}
	if err := b.Call.Post(body); err != nil {
		return nil, err
	}
	if b.Call.Streams() {
		b.events = transport.NewEvents(b.Call.Try, transport.SSE)
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(b)}, nil
	}
	body, err := b.Call.ReadJSON()
	if err == nil {
		body, err = b.rewrite(body)
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (b *Bridge) rewrite(payload []byte) ([]byte, error) {
	if b.Rewrite == nil {
		return payload, nil
	}
	return b.Rewrite(payload)
}

// Read passes the stream on with each event on one line, the only form that go-openai reads.
func (b *Bridge) Read(p []byte) (int, error) {
	for b.pending.Len() == 0 {
		event, err := b.events.Next()
		if err != nil {
			return 0, err
		}
		if len(event.Data) == 0 {
			continue
		}
		if err := api.CheckEvent(event); err != nil {
			return 0, err
		}
		data, err := b.rewrite(event.Data)
		if err != nil {
			return 0, err
		}
		// The library takes an event that opens with {"error": for one, even if that is null; a space prevents it.
		b.pending.WriteString("data: ")
		b.pending.Write(bytes.Replace(bytes.ReplaceAll(data, []byte("\n"), nil), []byte("{"), []byte("{ "), 1))
		b.pending.WriteByte('\n')
	}
	return b.pending.Read(p)
}

// SchemaMembers gives the members that describe a reply's JSON Schema, in both of OpenAI's APIs.
func SchemaMembers(schema json.RawMessage) string {
	// OpenAI enforces only closed schemas, and refuses to be strict about others.
	strict := strconv.FormatBool(gjson.GetBytes(schema, "additionalProperties").Type == gjson.False)
	return `"name":"answer","strict":` + strict + `,"schema":` + string(schema)
}

// AnyJSON is the format that asks for JSON of no given shape.
func AnyJSON(json.RawMessage) []byte { return []byte(`{"type":"json_object"}`) }

// Tokens reads a usage. Some servers count thinking only in the total.
func Tokens(input, output, total, cached int) api.Tokens {
	rest := total - input
	if cached > input { // then it is counted apart from the input
		rest -= cached
	}
	return api.Tokens{Input: input, Output: max(output, rest), Cached: cached}
}
