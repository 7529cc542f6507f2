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
)

// Poster returns a client that posts as the call's try. It sets the fields that the library
// would drop or lacks, and takes over errors and limits.
func Poster(call *api.Call) *openai.Client { return clientOver(poster{call}) }

type poster struct{ call *api.Call }

func (p poster) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	if err := p.call.Post(body); err != nil {
		return nil, err
	}
	body, err = p.call.ReadJSON()
	if err != nil {
		return nil, err
	}
	return success(bytes.NewReader(body)), nil
}

// StreamReader returns a client that reads the stream of a call that is already posted.
// Rewrite sees each event before the library does.
func StreamReader(call *api.Call, rewrite func(event []byte) ([]byte, error)) *openai.Client {
	return clientOver(&stream{call: call, rewrite: rewrite})
}

type stream struct {
	call    *api.Call
	rewrite func(event []byte) ([]byte, error)
	pending bytes.Buffer
}

func (s *stream) Do(*http.Request) (*http.Response, error) { return success(s), nil }

// Read passes the stream on with each event on one line, the only form that go-openai reads.
func (s *stream) Read(p []byte) (int, error) {
	if s.pending.Len() > 0 {
		return s.pending.Read(p)
	}
	data, err := s.call.NextEvent()
	if err != nil {
		return 0, err
	}
	data, err = s.rewrite(data)
	if err != nil {
		return 0, err
	}
	data = bytes.ReplaceAll(data, []byte("\n"), nil)
	s.pending.WriteString("data: ")
	s.pending.Write(data)
	s.pending.WriteByte('\n')
	return s.pending.Read(p)
}

func clientOver(doer openai.HTTPDoer) *openai.Client {
	return openai.NewClientWithConfig(openai.ClientConfig{HTTPClient: doer, EmptyMessagesLimit: 1})
}

func success(body io.Reader) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}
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
