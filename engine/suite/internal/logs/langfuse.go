package logs

import (
	"cmp"
	"errors"

	"audition/engine/internal/message"
	"audition/engine/internal/spans"
	"audition/engine/suite/internal/read"
)

// isLangfuse takes the camel case of the API and the screen's downloads, and the snake case of exports to storage.
func isLangfuse(o message.Fields) bool {
	return isTrace(o) || isObservation(o) || isTrace(o.Object("trace")) || isObservation(message.FieldsOf(o["observations"].Get("0")))
}

func isTrace(o message.Fields) bool {
	return o.Has("id") && o.Has("timestamp") && o.Has("input", "output", "observations") &&
		o.Has("sessionId", "observations", "htmlPath", "bookmarked", "projectId")
}

func isObservation(o message.Fields) bool {
	return o.Has("id") && o.Has("traceId", "trace_id") && o.Has("startTime", "start_time") && o.Has("type")
}

// langfuseEntries reads an observation, or a trace with any of its observations.
func langfuseEntries(o message.Fields, raw string) (entries []entry, _ error) {
	top, nested := o, o["observations"].Array()
	if inner := o.Object("trace"); inner != nil && !isObservation(o) {
		nested = append(nested, inner["observations"].Array()...)
		top = inner
	}
	var records []message.Fields
	if isObservation(top) || isTrace(top) {
		records = append(records, top)
	}
	for _, item := range nested {
		if item.IsObject() { // A list of traces has only the ids.
			records = append(records, message.FieldsOf(item))
		}
	}
	for _, record := range records {
		start, err := read.Time(record.Text("startTime", "start_time", "timestamp"))
		if err != nil {
			return nil, err
		}
		end, _ := read.Time(record.Text("endTime", "end_time")) // The order needs only the start.
		span := spans.FromLangfuse(record, start, end)
		trace := cmp.Or(record.Text("traceId", "trace_id"), top.Text("traceId", "trace_id", "id"))
		if trace == "" {
			return nil, errors.New("has a trace without an id")
		}
		entries = append(entries, entry{raw: raw, id: record.Text("sessionId", "session_id"), trace: trace, spans: []spans.Span{span}})
		raw = ""
	}
	return entries, nil
}

// sessionEntries reads a downloaded session, whose traces need not name it.
func sessionEntries(session message.Fields) (all []entry, _ error) {
	for _, item := range session["traces"].Array() {
		trace := message.FieldsOf(item)
		if trace == nil {
			return nil, errNotALog
		}
		trace["sessionId"] = session["id"]
		entries, err := langfuseEntries(trace, item.Raw)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}
