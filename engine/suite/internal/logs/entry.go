package logs

import (
	"cmp"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/spans"
)

// entry is what one record tells of one conversation: chat messages, or a part of a trace.
type entry struct {
	at eval.Position
	// order counts entries through all files.
	order int
	// raw is the entry as it was logged.
	raw string

	// id is the conversation's. ownID means that it is only the record's id, which another file may use again.
	id    string
	ownID bool
	time  time.Time
	// badTime says why the time cannot be read, which matters only if the entry has others to be ordered with.
	badTime error
	// number is the place that the record gives itself in its conversation, if it gives one.
	number gjson.Result

	messages []message.Message
	tools    []eval.Tool
	// single means that the record is one message, and the rest are in other records.
	single bool
	// attached names the kinds of media that the record lists beside its messages.
	attached []message.Omission
	// cut says why the record's answer is not whole, or is "".
	cut string

	// responseID and previousID link requests to Responses, which keeps the history itself. Sequel means that
	// the messages go on from such a history.
	responseID, previousID string
	sequel                 bool
	// batchAnswer means that the record is the answer to the request with its id, in another file.
	batchAnswer bool

	// trace names the trace that the spans belong to.
	trace string
	spans []spans.Span
}

var (
	messageKeys      = []string{"messages", "conversations", "conversation"}
	conversationKeys = []string{"conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId", "chat_id", "chatId", "conv_id", "dialog_id", "dialogue_id"}
	responseKeys     = []string{"response", "preferred_output", "output", "completion"}
	timeKeys         = []string{"timestamp", "created_at", "createdAt", "created", "time", "ts", "@timestamp", "start_time"}
)

var errNotALog = errors.New("is not a logged conversation; a log holds chat messages, requests with their responses, ShareGPT's conversations, OTLP's resourceSpans or Langfuse's traces")

// entriesOf reads a record of any shape.
func entriesOf(value gjson.Result) ([]entry, error) {
	o := message.FieldsOf(value)
	switch {
	case isOTLP(o):
		return spanEntries(value.Raw)
	case len(o) <= 2 && isOTLP(o.Object("trace", "result")): // as the APIs of Tempo and Jaeger wrap it
		return spanEntries(o.Get("trace", "result").Raw)
	case isLangfuse(o):
		return langfuseEntries(o, value.Raw)
	case o.Has("id") && o.Has("projectId") && o["traces"].IsArray():
		return sessionEntries(o)
	case message.IsList(value) && !message.FieldsOf(value.Get("0")).Has(conversationKeys...):
		return chatEntries(message.Fields{"messages": value}, value.Raw)
	case hasMessages(o) || o.IsMessage():
		return chatEntries(o, value.Raw)
	case isBatchAnswer(o):
		return batchAnswer(o, value.Raw), nil
	}
	// An API's page, or a whole export, holds its records in a list.
	list := o.Get("data", "traces", "conversations")
	if value.IsArray() {
		list = value
	}
	if !list.IsArray() {
		if empty := o.Get(messageKeys...); empty.IsArray() && !empty.Get("0").Exists() {
			return chatEntries(o, value.Raw)
		}
		return nil, errNotALog
	}
	var all []entry
	for _, item := range list.Array() {
		if !item.IsObject() && !message.IsList(item) {
			return nil, errNotALog
		}
		entries, err := entriesOf(item)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

func isOTLP(o message.Fields) bool {
	return o.Has("resourceSpans", "resource_spans") || message.FieldsOf(o["batches"].Get("0")).Has("scopeSpans", "instrumentationLibrarySpans")
}

func spanEntries(raw string) ([]entry, error) {
	all, err := spans.DecodeJSON([]byte(raw))
	var entries []entry
	place := map[string]int{}
	for _, span := range all {
		if span.TraceID == "" {
			return nil, errors.New("has a span without a traceId")
		}
		if _, met := place[span.TraceID]; !met {
			place[span.TraceID] = len(entries)
			entries = append(entries, entry{trace: span.TraceID})
		}
		e := &entries[place[span.TraceID]]
		e.id = cmp.Or(e.id, span.ConversationID())
		e.spans = append(e.spans, span)
	}
	return entries, err
}

// isLinked reports whether other records say which conversation the entry belongs to.
func (e *entry) isLinked() bool {
	return e.trace != "" || e.responseID != "" && (e.id == "" || e.ownID)
}

// size is about how much memory the entry takes.
func (e *entry) size() int {
	size := len(e.raw)
	for i := range e.spans {
		size += e.spans[i].Size
	}
	return size
}

// toolNames lists the tools that the entry offers or calls, which prove that its log records calls.
func (e *entry) toolNames() (names []string) {
	for _, tool := range e.tools {
		names = append(names, tool.Name)
	}
	for _, m := range e.messages {
		for _, call := range m.Calls() {
			names = append(names, call.Name)
		}
	}
	return names
}
