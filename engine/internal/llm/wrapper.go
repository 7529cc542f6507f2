package llm

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"audition/engine/internal/transport"
)

// wrapper is the HTTP client of go-openai for one try. On the way out it sets the fields that
// the library would drop or lacks; on the way back it takes over errors, limits and SSE, and
// gives other servers' answers the shape that the library reads.
type wrapper struct {
	attempt *attempt
	route   string
	fields  []field

	sawMessage bool
	events     *transport.Events
	pending    bytes.Buffer
}

func (w *wrapper) client() *openai.Client {
	return openai.NewClientWithConfig(openai.ClientConfig{HTTPClient: w, EmptyMessagesLimit: 1})
}

func (w *wrapper) Do(request *http.Request) (*http.Response, error) {
	const roomForFields = 512
	body := make([]byte, request.ContentLength, request.ContentLength+roomForFields)
	if _, err := io.ReadFull(request.Body, body); err != nil {
		return nil, err
	}
	if err := w.attempt.post(w.route, body, w.fields); err != nil {
		return nil, err
	}
	if w.attempt.streams() {
		w.events = transport.NewEvents(w.attempt.try, transport.SSE)
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(w)}, nil
	}
	body, err := w.attempt.readJSON()
	if err == nil {
		body, err = w.standardize(body, "choices.0.message")
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// Read passes the stream on with each event on one line, the only form that go-openai reads.
func (w *wrapper) Read(p []byte) (int, error) {
	for w.pending.Len() == 0 {
		event, err := w.events.Next()
		if err != nil {
			return 0, err
		}
		if len(event.Data) == 0 {
			continue
		}
		if err := checkPayload(event.Data); err != nil {
			return 0, err
		}
		data, err := w.standardize(event.Data, "choices.0.delta")
		if err != nil {
			return 0, err
		}
		// The library takes an event that opens with {"error": for one, even if that is null; a space prevents it.
		w.pending.WriteString("data: ")
		w.pending.Write(bytes.Replace(bytes.ReplaceAll(data, []byte("\n"), nil), []byte("{"), []byte("{ "), 1))
		w.pending.WriteByte('\n')
	}
	return w.pending.Read(p)
}

// standardize rewrites the message at path: content given as blocks, reasoning by its other name, and arguments given as an object.
func (w *wrapper) standardize(payload []byte, path string) (_ []byte, err error) {
	message := gjson.GetBytes(payload, path)
	w.sawMessage = w.sawMessage || message.IsObject()
	set := func(field, text string) {
		if err == nil {
			payload, err = sjson.SetBytes(payload, path+"."+field, text)
		}
	}
	message.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "content" && value.IsArray():
			set("content", joinBlocks(value, "text"))
			if thinking := joinBlocks(value, "thinking"); thinking != "" {
				set("reasoning_content", thinking)
			}
		case key.Str == "reasoning" && value.Str != "":
			set("reasoning_content", value.Str)
		case key.Str == "tool_calls":
			for i, call := range value.Array() {
				if arguments := call.Get("function.arguments"); arguments.IsObject() {
					set("tool_calls."+strconv.Itoa(i)+".function.arguments", arguments.Raw)
				}
			}
		}
		return true
	})
	return payload, err
}

// joinBlocks joins the content blocks of one type. Mistral nests text blocks within a thinking block.
func joinBlocks(blocks gjson.Result, blockType string) string {
	var joined strings.Builder
	for _, block := range blocks.Array() {
		if blockType == "text" && block.Type == gjson.String {
			joined.WriteString(block.Str)
		} else if block.Get("type").Str == blockType {
			joined.WriteString(joinBlocks(block.Get(blockType), "text"))
		}
	}
	return joined.String()
}
