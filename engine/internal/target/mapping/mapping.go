// Package mapping reads a reply out of the responses or events of a bot, by the paths that a suite gives.
package mapping

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
)

// The parts of a reply, by the names that users give them.
const (
	partReply     = "agent_reply"
	partMetadata  = "generated_metadata"
	partGuardrail = "guardrail_flag"
	partToolCalls = "tool_calls"
	partContexts  = "contexts"
	partError     = "error"
)

// Mapping says where a response holds each part of a reply.
type Mapping struct {
	// parts has no entry for a part that the bot lacks.
	parts    map[string][]source
	defaults gjson.Result
	// keys are those that some path uses, and that therefore mean nothing else.
	keys map[string]bool
	// readsErrorKey is false where a response's own key "error" does not mean that the turn failed.
	readsErrorKey bool
	streamText    string
	// isBots is set where the user wrote the paths, so that any that finds nothing may be a mistake.
	isBots bool
}

// source is one place where a part may be. With no path it is the whole text of an event.
type source struct {
	path  *jsonpath.Path
	where Condition
}

// event is a whole response, or one message of a stream.
type event struct {
	name string
	// data does not exist if text is not JSON.
	data gjson.Result
	text string
	// kinds are the plain spellings of the names and types that a stream's message gives itself.
	kinds []string
}

func (s source) find(e *event) gjson.Result {
	if !s.where.Holds(e.name, e.data) {
		return gjson.Result{}
	}
	return s.path.Find(e.data)
}

// ForBot compiles how a bot's responses are read.
func ForBot(spec *eval.HTTPSpec) (*Mapping, error) {
	switch spec.StreamText {
	case "", textPieces, textCumulative, textLast:
	default:
		return nil, fmt.Errorf("stream_text is %q; write pieces, cumulative or last", spec.StreamText)
	}
	m, err := New(spec.Response)
	if err != nil {
		return nil, err
	}
	m.streamText, m.isBots = spec.StreamText, true
	return m, nil
}

// New compiles the paths.
func New(spec eval.ResponseSpec) (*Mapping, error) {
	m := &Mapping{parts: map[string][]source{}, keys: map[string]bool{}, readsErrorKey: !spec.IgnoreErrorKey}
	for _, part := range []string{partReply, partMetadata, partGuardrail, partToolCalls, partContexts, partError} {
		written := spec.SourcesOf(part)
		for _, s := range written {
			// Older servers send one function_call where newer ones send tool_calls.
			if parent, found := strings.CutSuffix(s.Path, partToolCalls); found && part == partToolCalls && (parent == "" || strings.HasSuffix(parent, ".")) {
				written = append(written, eval.ResponseSource{Path: parent + "function_call", Where: s.Where})
			}
		}
		for _, s := range written {
			if err := m.addSource(part, s); err != nil {
				return nil, fmt.Errorf("response.%s: %w", part, err)
			}
		}
	}
	defaults, err := json.Marshal(spec.Defaults)
	m.defaults = gjson.ParseBytes(defaults)
	return m, err
}

func (m *Mapping) addSource(part string, written eval.ResponseSource) (err error) {
	var s source
	s.path, err = jsonpath.Parse(written.Path)
	if err != nil || s.path == nil && len(written.Where) == 0 {
		return err
	}
	if s.where, err = NewCondition(written.Where); err != nil {
		return fmt.Errorf("where: %w", err)
	}
	for i, key := range s.path.Keys() {
		m.keys[key] = true
		m.readsErrorKey = m.readsErrorKey && (i > 0 || key != partError || part == partError)
	}
	m.parts[part] = append(m.parts[part], s)
	return nil
}

// JSONOf returns the value that text holds, which does not exist if text is not JSON.
func JSONOf(text string) gjson.Result {
	if !gjson.Valid(text) {
		return gjson.Result{}
	}
	return gjson.Parse(text)
}

var webPage = regexp.MustCompile(`(?i)^\s*<(!doctype html|html[\s>])`)

// IsWebPage reports whether an answer is a page for a browser, such as a proxy's or a sign-in form.
func IsWebPage(contentType, body string) bool {
	return strings.HasPrefix(contentType, "text/html") && webPage.MatchString(body)
}

// Read maps a response that came in one piece. Beside an error, the reply holds the calls that were made.
func (m *Mapping) Read(body string) (eval.Reply, error) {
	d := reading{Mapping: m, events: []event{{data: JSONOf(body), text: body}}}
	whole := &d.events[0]
	if m.hasReplyPath() && !whole.data.Exists() {
		failure := Failure("if the whole body is the reply, remove response."+partReply, "the response is not JSON, so it has no %s", m.paths(partReply))
		failure.Detail = body
		return eval.Reply{}, failure
	}
	if failure := m.reported(whole, false); failure != nil {
		return d.callsSoFar(), failure
	}
	return d.finish()
}

// Named is an event's JSON with its name, if it has one.
type Named struct {
	Name string
	Data gjson.Result
}

// ReadParts maps all but the text and the failures, which a framework's protocol reads itself.
func (m *Mapping) ReadParts(events []Named) (eval.Reply, error) {
	d := reading{Mapping: m, streamed: len(events) > 1}
	for _, e := range events {
		d.events = append(d.events, event{name: e.Name, data: e.Data, text: e.Data.Raw})
	}
	calls, err := d.calls()
	d.reply.ToolCalls = finished(calls)
	if err == nil {
		err = d.readParts()
	}
	return d.reply, err
}

func (m *Mapping) paths(part string) string {
	var written []string
	for i, s := range m.parts[part] {
		if i == 0 || !strings.HasSuffix(s.path.String(), "function_call") {
			written = append(written, cmp.Or(s.path.String(), "text")+s.where.String())
		}
	}
	return strings.Join(written, " or ")
}
