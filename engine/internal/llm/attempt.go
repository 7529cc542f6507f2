package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

const (
	routeChat       = "/chat/completions"
	routeEmbeddings = "/embeddings"
	routeMessages   = "/messages"

	anthropicVersion = "2023-06-01"
)

// attempt is one try at a call. Both protocols add to it what arrives, whole or in pieces.
type attempt struct {
	client *Client
	ctx    context.Context
	try    *transport.Try
	// onText is set while streaming.
	onText func(string)

	text, reasoning           strings.Builder
	tools                     []*toolDraft
	stopReason                string
	inputTokens, outputTokens int
	answered                  bool
	reply                     Response
}

// toolDraft is a tool call whose arguments may still be arriving.
type toolDraft struct {
	index     int
	name      string
	arguments strings.Builder
}

func (a *attempt) chat(request *Request, d *dialect) error {
	if request.Stream {
		a.onText = WithoutThinking(request.OnText)
	}
	ask := a.askOpenAI
	if a.client.model.Provider == providerAnthropic {
		ask = a.askAnthropic
	}
	if err := ask(request, a.client.fields(request, d)); err != nil {
		return err
	}
	a.answered = true
	return a.conclude()
}

func (a *attempt) streams() bool { return a.onText != nil }

func (a *attempt) post(route string, body []byte, fields []field) error {
	c := a.client
	body, err := withFields(body, fields)
	if err != nil {
		return err
	}
	err = a.try.Send(c.http, transport.Request{
		Method: http.MethodPost, URL: c.base + route + c.query, Header: c.sentHeader, Body: body, Streams: a.streams(),
	})
	a.try.Shown.Header = c.shownHeader
	return err
}

func (c *Client) setHeaders() {
	c.sentHeader, c.shownHeader = c.header(c.key), c.header("")
	if c.key != "" {
		c.shownHeader = c.header(secret.Label(c.keyVariable))
	}
}

func (c *Client) header(key string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}}
	if c.model.Provider == providerAnthropic {
		header["Anthropic-Version"] = []string{anthropicVersion}
	}
	switch {
	case key == "":
	case c.provider.keyHeader != "":
		header[c.provider.keyHeader] = []string{key}
	default:
		header["Authorization"] = []string{"Bearer " + key}
	}
	return header
}

// readJSON returns the response's body, unless it is an error in spite of its status.
func (a *attempt) readJSON() ([]byte, error) {
	body, err := a.try.ReadAll()
	if err != nil {
		return nil, err
	}
	return body, checkPayload(body)
}

func (a *attempt) addText(piece string) {
	a.text.WriteString(piece)
	if a.streams() && piece != "" {
		a.try.MarkToken()
		a.onText(piece)
	}
}

func (a *attempt) addReasoning(piece string) {
	a.reasoning.WriteString(piece)
	if a.streams() && piece != "" {
		a.try.MarkToken()
	}
}

// addTool starts a call if name is set, and adds to the arguments of the latest with that index.
func (a *attempt) addTool(index int, name, arguments string) {
	if a.streams() {
		a.try.MarkToken()
	}
	var draft *toolDraft
	for _, earlier := range a.tools {
		if earlier.index == index {
			draft = earlier
		}
	}
	// Some servers repeat the name with every piece; others give every call the index 0.
	if draft == nil || name != "" && (name != draft.name || gjson.Valid(draft.arguments.String())) {
		draft = &toolDraft{index: index, name: name}
		a.tools = append(a.tools, draft)
	}
	draft.arguments.WriteString(arguments)
}

// conclude reads the stop reason, and splits off the thinking.
func (a *attempt) conclude() error {
	text, thinking, closed := SplitThinking(a.text.String())
	a.reply = Response{Text: text, Reasoning: a.reasoning.String() + thinking}
	for _, draft := range a.tools {
		a.reply.ToolCalls = append(a.reply.ToolCalls, eval.ToolCall{Name: draft.name, Arguments: Arguments(draft.arguments.String())})
	}
	switch a.stopReason {
	case "length", "model_length", "max_tokens", "model_context_window_exceeded":
		a.reply.CutOff = true
		return nil
	case "content_filter", "refusal":
		return &transport.Failure{Cause: "content filter", Message: "the provider's safety filter stopped the reply (" + a.stopReason + ")"}
	case "pause_turn":
		return &transport.Failure{Cause: "unfinished", Message: "the model paused its turn to run the provider's own tools, which Audition does not continue"}
	case "error", "abort":
		return &transport.Failure{Cause: "provider error", Message: "the provider failed while writing the reply", Outlook: transport.Transient}
	}
	if !closed {
		return UnclosedThinking()
	}
	return nil
}

// Arguments gives a tool call's arguments as JSON. Text that is not JSON becomes a string, which no check takes for an object.
func Arguments(text string) json.RawMessage {
	if text = cmp.Or(strings.TrimSpace(text), "{}"); json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := placeholder.AppendJSON(nil, text) // a string always encodes
	return quoted
}

func (a *attempt) report(r *Response) {
	r.Text, r.Reasoning, r.ToolCalls, r.CutOff = a.reply.Text, a.reply.Reasoning, a.reply.ToolCalls, a.reply.CutOff
	r.Latency, r.FirstToken = eval.MillisOf(a.try.Took), eval.MillisOf(a.try.FirstToken)
	if a.answered {
		r.Usage = r.Usage.Plus(usageOf(a.client.price, a.inputTokens, a.outputTokens))
	}
}

// streamed joins what arrived in pieces, where a secret could hide from the mask.
func (a *attempt) streamed() string {
	if !a.streams() {
		return ""
	}
	joined := a.reasoning.String() + a.text.String()
	for _, draft := range a.tools {
		joined += draft.arguments.String()
	}
	return joined
}
