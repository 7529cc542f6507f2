package mapping

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// This file knows the ways in which a bot says, under HTTP 200, that it failed or did not finish.

// reported gives the failure that a response or an event tells of, if any.
func (m *Mapping) reported(e *event, inStream bool) *transport.Failure {
	failure := &transport.Failure{Cause: CauseBotError, Message: "the bot reports an error"}
	if inStream {
		failure.Cause, failure.Message = CauseStreamError, "the bot reports an error in its stream"
	}
	for _, s := range m.parts[partError] {
		if value := s.find(e); isSet(value) {
			if failure.Detail = wordsOf(value); value.Type == gjson.True {
				failure.Detail = ErrorWords(e.text)
			}
			return failure
		}
	}
	switch {
	case inStream && m.isAboutOneStep(e):
		return nil
	case slices.ContainsFunc(e.kinds, isFailureKind), isSet(firstOf(e.data, "__error__")):
	case !inStream && m.readsErrorKey && (firstOf(e.data, "type").Str == partError || firstOf(e.data, "object").Str == partError):
	case m.readsErrorKey && isSet(firstOf(e.data, partError)):
		if _, hasText, _ := m.replySources()[0].textIn(e); hasText && m.isBots {
			failure.Hint = "if this key does not mean that the turn failed, set response: {error: false}"
		}
	default:
		return nil
	}
	failure.Detail = ErrorWords(e.text)
	return failure
}

// Reported gives the failure that an answer tells of at the suite's own error path, or nil.
func (m *Mapping) Reported(answer gjson.Result) error {
	for _, s := range m.parts[partError] {
		if e := (event{data: answer, text: answer.Raw}); isSet(s.find(&e)) {
			return m.reported(&e, false)
		}
	}
	return nil
}

// isAboutOneStep reports whether an event tells of a tool, after whose failure the run may go on.
func (m *Mapping) isAboutOneStep(e *event) bool {
	if e.name == partError || slices.Contains(e.kinds, "runerror") {
		return false
	}
	if e.kindHas("tool", "call", "function", "mcp", "retriever", "observation") ||
		firstOf(e.data, "tool_call_id", "toolCallId", "tool_use_id", "call_id").Exists() || firstOf(e.data, "role").Str == "tool" {
		return true
	}
	return !slices.ContainsFunc(e.kinds, isFailureKind) && (firstOf(e.data, "tool", "tool_name", "toolName").Exists() ||
		slices.ContainsFunc(m.parts[partToolCalls], func(s source) bool { return len(s.where) > 0 && s.find(e).Raw == e.data.Raw }))
}

func isFailureKind(kind string) bool {
	return slices.ContainsFunc([]string{"error", "failed", "failure", "exception", "fatal", "abort", "aborted", "cancelled", "canceled", "responseincomplete", "runexpired"},
		func(word string) bool { return strings.HasSuffix(kind, word) })
}

// IsFailedStatus reports whether a job's or a response's status says that it ended badly.
func IsFailedStatus(status string) bool {
	word := plainWord(status)
	return isFailureKind(word) || slices.Contains([]string{"fail", "errored", "crashed", "expired", "timeout", "timedout", "incomplete"}, word)
}

// isSet is false for the many ways to write "no error".
func isSet(value gjson.Result) bool {
	switch {
	case value.IsObject():
		if code := firstOf(value, "code"); code.Raw == "0" {
			return false
		}
		return slices.ContainsFunc(value.Get("@values").Array(), isSet)
	case value.IsArray():
		return slices.ContainsFunc(value.Array(), isSet)
	}
	return raised(value) && !slices.Contains([]string{"ok", "success", "noerror"}, plainWord(value.Str))
}

// ErrorWords picks the bot's own words out of a response or an event that tells of a failure.
func ErrorWords(text string) string {
	data := JSONOf(text)
	for _, path := range []string{"error", "__error__", "errors.0", "response.error", "data.error", "last_error", "failure", "errorText", "errorMessage", "error_message", "message", "data.message", "detail", "response.incomplete_details.reason"} {
		if value := firstOf(data, path); isSet(value) && value.Type != gjson.True && value.Type != gjson.Number {
			return wordsOf(value)
		}
	}
	return text
}

func wordsOf(value gjson.Result) string { return cmp.Or(firstOf(value, "message").Str, TextOf(value)) }

// failedWithoutText reads the signs that count only where there is no reply, as beside one they may be about the user's order.
func (d *draft) failedWithoutText() *transport.Failure {
	for _, e := range slices.Backward(d.events) {
		if d.readsErrorKey && !d.isAboutOneStep(&e) && looksFailed(e.data) {
			if d.reply.Guardrail == nil || !*d.reply.Guardrail {
				return &transport.Failure{Cause: CauseBotError, Message: "the bot reports an error", Detail: ErrorWords(e.text)}
			}
		}
	}
	return nil
}

func looksFailed(data gjson.Result) bool {
	return isSet(firstOf(data, "errors", "errorMessage", "error_message")) || IsFailedStatus(firstOf(data, "status").Str) || firstOf(data, "success", "ok").Type == gjson.False
}

// failedAtTheEnd reads the same signs in a stream's last event, if that is of no named kind and holds no part of the reply.
func (d *draft) failedAtTheEnd() *transport.Failure {
	if !d.streamed || !d.readsErrorKey || d.parts[partReply] == nil {
		return nil
	}
	for _, e := range slices.Backward(d.events) {
		if !e.data.IsObject() {
			continue
		}
		if slices.ContainsFunc(e.kinds, func(kind string) bool { return kind != "" && kind != "message" }) || d.isAboutOneStep(&e) || !looksFailed(e.data) {
			return nil
		}
		for _, sources := range d.parts {
			if slices.ContainsFunc(sources, func(s source) bool { return isSet(s.find(&e)) }) {
				return nil
			}
		}
		return &transport.Failure{
			Cause: CauseStreamError, Message: "the bot reports an error in its stream", Detail: ErrorWords(e.text),
			Hint: "if this event does not mean that the turn failed, set response: {error: false}",
		}
	}
	return nil
}

// checkEnding reads the last stop reason. A bot may have words of its own, so one that we do not know is a fault only in a provider's shape.
func (d *draft) checkEnding() error {
	for _, e := range slices.Backward(d.events) {
		if d.streamed && d.isAboutOneStep(&e) {
			continue
		}
		status := firstOf(e.data, "data.status", "status").Str
		isRunsStatus := firstOf(e.data, "object").Str == "response" || e.kindHas("done", "finish", "complete") && !e.kindHas("node", "step", "task") || slices.Contains(e.kinds, "end")
		provider := firstOf(e.data, "choices.0.finish_reason", "candidates.0.finishReason", "incomplete_details.reason").Str
		reason := cmp.Or(provider, firstOf(e.data, "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "delta.stop_reason",
			"response_metadata.finish_reason", "metadata.finish_reason", "data.finish_reason").Str)
		blocked := api.EndingOf(reason) == api.Filtered && d.reply.Guardrail != nil && *d.reply.Guardrail
		switch {
		case !blocked && (provider != "" || reason != "" && api.EndingOf(reason).IsFault()):
			return api.CheckEnding(reason)
		case isRunsStatus && IsFailedStatus(status):
			return &transport.Failure{Cause: CauseBotError, Message: "the bot's run ended as " + status, Detail: ErrorWords(e.text)}
		case reason != "":
			return nil
		}
	}
	return nil
}

// closingEvents gives, for the event that opens a well-known kind of stream, the one that must close it.
var closingEvents = map[string]string{"RUN_STARTED": "RUN_FINISHED", "response.created": "response.completed", "message_start": "message_stop"}

// missingEnd says how a stream shows that more was to come, or "".
func (d *draft) missingEnd() (missing string) {
	awaited := ""
	for i := range d.events {
		data := d.events[i].data
		kind := cmp.Or(firstOf(data, "type").Str, d.events[i].name)
		switch reason := data.Get("choices.0.finish_reason"); {
		case closingEvents[kind] != "" && (kind != "message_start" || data.Get("message.role").Exists()):
			awaited, missing = closingEvents[kind], "before "+closingEvents[kind]
		case kind == awaited && awaited != "", reason.Str != "":
			awaited, missing = "", ""
		case data.IsObject() && reason.Exists() && data.Get("choices.0.delta.content").Str != "":
			missing = "with no finish_reason and no [DONE]"
		}
	}
	for _, e := range slices.Backward(d.events) {
		if e.data.Exists() {
			if firstOf(e.data, "done").Type == gjson.False {
				return "with done: false"
			}
			break
		}
	}
	return missing
}
