package mapping

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/jsonpath"
	"audition/engine/internal/message"
	"audition/engine/internal/transport"
)

// This file reads the marks by which a response says, beside its reply, that it failed: status: "error", success: false and the like.

// aboutAnOrder are bad endings that, beside a reply, are likelier those of what the user asked about.
var aboutAnOrder = regexp.MustCompile(`(?i)cancel|expired|incomplete`)

// markOf gives the key by which an object says that it failed, or "". Keys that the suite reads as something else are no marks.
func (d *reading) markOf(object gjson.Result, hasText bool) string {
	if !object.IsObject() {
		return ""
	}
	for key, value := range object.ForEach {
		failed := false
		switch plainWord(key.Str) {
		case "status", "statuscode", "httpstatus", "code":
			isCode := value.Int() >= 400 && value.Int() < 600
			isAnOrders := hasText && aboutAnOrder.MatchString(value.Str)
			isWord := message.IsFailedStatus(value.Str) && !isAnOrders
			failed = isCode || isWord || value.Type == gjson.False || d.markOf(value, hasText) != ""
		case "state", "result", "outcome":
			failed = strings.EqualFold(value.Str, "error")
		case "meta":
			failed = d.markOf(value, hasText) != ""
		case "success", "ok", "succeeded", "issuccess":
			failed = value.Type == gjson.False || value.Str == "false" || value.Raw == "0"
		case "iserror", "haserror", "failed":
			failed = value.Type == gjson.True
		case "error", "errors", "errormessage", "errormsg", "errmsg", "errorcode", "errortype", "exception":
			failed = message.IsSet(value)
		}
		if failed && !d.keys[key.Str] {
			return key.Str
		}
	}
	return ""
}

// failureMarkedIn looks at the top of a response or an event, and at each object on the way to the reply.
func (d *reading) failureMarkedIn(e *event, hasText bool) *transport.Failure {
	// A reply that a guardrail has blocked is often marked as no success.
	if !d.readsErrorKey || d.reply.Guardrail != nil && *d.reply.Guardrail {
		return nil
	}
	objects := []gjson.Result{e.data}
	for _, s := range d.parts[partReply] {
		within := e.data
		for _, key := range s.path.Keys() {
			within = jsonpath.Child(within, key)
			objects = append(objects, within)
		}
		// The reply itself may be an object, and say anything.
		if len(s.path.Keys()) > 0 {
			objects = objects[:len(objects)-1]
		}
	}
	for _, object := range objects {
		key := d.markOf(object, hasText)
		if key == "" {
			continue
		}
		failure := &transport.Failure{Cause: CauseBotError, Message: "the bot reports an error", Detail: ErrorWords(object.Raw)}
		if d.streamed {
			failure.Cause, failure.Message = CauseStreamError, "the bot reports an error in its stream"
		}
		if d.isBots {
			failure.Hint = "if its " + key + " does not mean that the turn failed, set response: {error: false}"
		}
		return failure
	}
	return nil
}

// failedWithoutText reads the marks of every event, where there is no reply for them to stand beside.
func (d *reading) failedWithoutText() *transport.Failure {
	for _, e := range slices.Backward(d.events) {
		if failure := d.failureMarkedIn(&e, false); failure != nil && !d.isAboutOneStep(&e) {
			failure.Cause, failure.Message = CauseBotError, "the bot reports an error"
			return failure
		}
	}
	return nil
}

// failedByItsMarks reads those of a response. In a stream, where an event may be about one step
// of many, it reads those of the last event with text and of the event that closes it.
func (d *reading) failedByItsMarks() *transport.Failure {
	if !d.streamed {
		return d.failureMarkedIn(&d.events[0], true)
	}
	if d.parts[partReply] == nil {
		return nil
	}
	isLast := true
	for _, e := range slices.Backward(d.events) {
		if !e.data.IsObject() {
			continue
		}
		hasText := slices.ContainsFunc(d.parts[partReply], func(s source) bool {
			text, has, _ := s.textIn(&e)
			return has && text != ""
		})
		if hasText {
			return d.failureMarkedIn(&e, true)
		}
		if isLast && d.closesReply(&e) {
			if failure := d.failureMarkedIn(&e, false); failure != nil {
				return failure
			}
		}
		isLast = false
	}
	return nil
}

// closesReply is false for a last event that is about something of its own, such as a tool or a payment.
func (d *reading) closesReply(e *event) bool {
	if d.isAboutOneStep(e) || e.kindHas("node", "step", "task") {
		return false
	}
	isNamed := slices.ContainsFunc(e.kinds, func(kind string) bool { return kind != "" && kind != "message" })
	if isNamed {
		return e.kindHas("done", "finish", "complete", "final", "result") || slices.Contains(e.kinds, "end")
	}
	return !slices.ContainsFunc(d.parts[partToolCalls], func(s source) bool { return message.IsSet(s.find(e)) })
}
