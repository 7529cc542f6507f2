package logs

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"audition/engine/internal/message"
)

var errForeign = errors.New("which Audition does not read")

const exportOTLP = "export the traces as OTLP JSON, as a collector's file exporter does"

// foreignFixes has the formats that are refused by their name, each with what to give instead.
var foreignFixes = map[string]string{
	"Jaeger's JSON":                    exportOTLP,
	"Zipkin's JSON":                    exportOTLP,
	"an export of Phoenix's spans":     exportOTLP,
	"the output of a console exporter": exportOTLP,
	"OTLP's logs or metrics":           "export the traces",
	"an export of LangSmith's runs":    exportOTLP + ", or log the messages",
	"promptfoo's results":              "write its tests as rows, with the columns input, output and expected",
}

func foreignError(name string) error {
	return fmt.Errorf("holds %s, %w; %s", name, errForeign, foreignFixes[name])
}

// foreignFormat names the format of a record that another tool wrote, or gives "".
func foreignFormat(record gjson.Result) string {
	f := message.FieldsOf(record)
	if first := f["data"].Get("0"); first.Get("traceID").Exists() {
		f = message.FieldsOf(first)
	}
	results := f.Object("results")
	switch {
	case f.Has("traceID") && f.Has("spans", "operationName"):
		return "Jaeger's JSON"
	case f.Has("traceId") && f.Has("localEndpoint"):
		return "Zipkin's JSON"
	case f.Has("context.span_id"), f.Has("span_kind") && f.Object("context").Has("span_id"):
		return "an export of Phoenix's spans"
	case f.Has("parent_id") && f.Object("context").Has("span_id"):
		return "the output of a console exporter"
	case f.Has("resourceLogs", "resourceMetrics") && len(f) == 1:
		return "OTLP's logs or metrics"
	case f.Has("run_type") && f.Has("dotted_order", "trace_id"):
		return "an export of LangSmith's runs"
	case f.Has("evalId") && f.Has("results"), results.Has("results") && results.Has("stats", "prompts"), f.Has("gradingResult") && f.Has("testCase", "vars"):
		return "promptfoo's results"
	}
	return ""
}
