package mapping

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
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
		if value := s.find(e); message.IsSet(value) {
			failure.Detail = message.ErrorText(value)
			if value.Type == gjson.True {
				failure.Detail = ErrorWords(e.text)
			}
			return failure
		}
	}
	switch {
	case inStream && m.isAboutOneStep(e):
		return nil
	case slices.ContainsFunc(e.kinds, isFailureKind), message.IsSet(firstOf(e.data, "__error__")):
	case !inStream && m.readsErrorKey && (firstOf(e.data, "type").Str == partError || firstOf(e.data, "object").Str == partError):
	case m.readsErrorKey && message.IsSet(firstOf(e.data, partError)):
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
		if e := (event{data: answer, text: answer.Raw}); message.IsSet(s.find(&e)) {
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
	isOfACall := firstOf(e.data, message.CallIDKeys...).Exists() || message.Role(firstOf(e.data, "role").Str) == eval.RoleTool
	if isOfACall || e.kindHas("tool", "call", "function", "mcp", "retriever", "observation") {
		return true
	}
	return !slices.ContainsFunc(e.kinds, isFailureKind) && (firstOf(e.data, message.ToolKeys...).Exists() ||
		slices.ContainsFunc(m.parts[partToolCalls], func(s source) bool { return len(s.where) > 0 && s.find(e).Raw == e.data.Raw }))
}

// isFailureKind goes by an event's plain name or type.
func isFailureKind(kind string) bool {
	// These endings may be those of an offer or a form, so they count only for the run itself.
	if strings.HasSuffix(kind, "expired") || strings.HasSuffix(kind, "incomplete") {
		return strings.HasSuffix(kind, "runexpired") || strings.HasSuffix(kind, "responseincomplete")
	}
	return message.IsFailedStatus(kind)
}

// ErrorWords picks the bot's own words out of a response or an event that tells of a failure.
func ErrorWords(text string) string {
	data := JSONOf(text)
	for _, path := range []string{"error", "__error__", "errors.0", "response.error", "data.error", "last_error", "failure", "errorText", "errorMessage", "error_message", "message", "data.message", "detail", "response.incomplete_details.reason"} {
		if value := firstOf(data, path); message.IsSet(value) && value.Type != gjson.True && value.Type != gjson.Number {
			return message.ErrorText(value)
		}
	}
	return text
}

// checkEnding reads the last stop reason. A bot may have words of its own, so one that we do not know is a fault only in a provider's shape.
func (d *reading) checkEnding() error {
	for _, e := range slices.Backward(d.events) {
		if d.streamed && d.isAboutOneStep(&e) {
			continue
		}
		status := firstOf(e.data, "data.status", "status").Str
		isRunsStatus := firstOf(e.data, "object").Str == "response" || e.kindHas("done", "finish", "complete") && !e.kindHas("node", "step", "task") || slices.Contains(e.kinds, "end")
		provider := firstOf(e.data, "choices.0.finish_reason", "candidates.0.finishReason", "incomplete_details.reason").Str
		reason := cmp.Or(provider, endingOf(e.data))
		blocked := api.EndingOf(reason) == api.Filtered && d.reply.Guardrail != nil && *d.reply.Guardrail
		switch {
		case !blocked && (provider != "" || reason != "" && api.EndingOf(reason).IsFault()):
			return api.CheckEnding(reason)
		case isRunsStatus && message.IsFailedStatus(status):
			return &transport.Failure{Cause: CauseBotError, Message: "the bot's run ended as " + status, Detail: ErrorWords(e.text)}
		case reason != "":
			return nil
		}
	}
	return nil
}

// endingOf finds a stop reason at the top of an event, or in one of the objects that bots wrap it in.
func endingOf(data gjson.Result) string {
	reason := firstOf(data, message.EndingKeys...).Str
	for _, wrapper := range []string{"delta", "response_metadata", "metadata", "data"} {
		reason = cmp.Or(reason, firstOf(firstOf(data, wrapper), message.EndingKeys...).Str)
	}
	return reason
}

// closingEvents gives, for the event that opens a well-known kind of stream, the one that must close it.
var closingEvents = map[string]string{"RUN_STARTED": "RUN_FINISHED", "response.created": "response.completed", "message_start": "message_stop"}

// missingEnd says how a stream shows that more was to come, or "".
func (d *reading) missingEnd() (missing string) {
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
