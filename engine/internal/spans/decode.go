// Package spans reads traces. It decodes OTLP and Langfuse's observations, and makes turns of the spans of
// one trace, by the attributes of the GenAI conventions, OpenInference, OpenLLMetry, ADK and Vercel's SDK.
package spans

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"audition/engine/internal/message"
)

// Span is one timed piece of a program's work. Its ids are in lower-case hex.
type Span struct {
	TraceID, ID, Parent string
	Name                string
	Start, End          time.Time
	// Error is set if the work failed.
	Error string
	// Size is its length in protobuf.
	Size int

	// isRequest marks the client's side of a call to another program.
	isRequest bool

	attributes attributes
	events     []event
	// lostAttributes and lostEvents say that the SDK dropped some, as they were past its limit.
	lostAttributes, lostEvents bool
}

// attributes hold a text as it is, and any other value as JSON.
type attributes map[string]string

// first is the value of the first key that has one.
func (a attributes) first(keys ...string) string {
	for _, key := range keys {
		if a[key] != "" {
			return a[key]
		}
	}
	return ""
}

// under gives the attributes named PREFIX.KEY, by KEY.
func (a attributes) under(prefix string) attributes {
	inner := attributes{}
	prefix += "."
	for key, value := range a {
		if rest, has := strings.CutPrefix(key, prefix); has {
			inner[rest] = value
		}
	}
	return inner
}

// list gives the attributes named PREFIX.0.KEY, PREFIX.1.KEY and so on, by their number.
func (a attributes) list(prefix string) (items []attributes) {
	numbered := map[int]attributes{}
	for key, value := range a.under(prefix) {
		written, rest, _ := strings.Cut(key, ".")
		number, err := strconv.Atoi(written)
		if err != nil {
			continue
		}
		if numbered[number] == nil {
			numbered[number] = attributes{}
		}
		numbered[number][rest] = value
	}
	for _, number := range slices.Sorted(maps.Keys(numbered)) {
		items = append(items, numbered[number])
	}
	return items
}

type event struct {
	name       string
	attributes attributes
}

// DecodeProtobuf reads one export request.
func DecodeProtobuf(data []byte) ([]Span, error) {
	var traces trace.TracesData
	if err := proto.Unmarshal(data, &traces); err != nil {
		return nil, fmt.Errorf("this is not OTLP in protobuf: %w", err)
	}
	return spansOf(&traces), nil
}

// DecodeJSON reads one export request, which is also one line of a collector's file, or a trace from Tempo.
func DecodeJSON(data []byte) ([]Span, error) {
	if batches := gjson.GetBytes(data, "batches"); batches.IsArray() {
		data = fromTempo(batches)
	}
	var traces trace.TracesData
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, &traces); err != nil {
		return nil, fmt.Errorf("this is not OTLP in JSON: %w", err)
	}
	return spansOf(&traces), nil
}

// fromTempo renames the keys that Tempo keeps from before OTLP 1.0.
func fromTempo(batches gjson.Result) []byte {
	var resources []string
	for _, batch := range batches.Array() {
		if scopes := message.FieldsOf(batch).Get("scopeSpans", "instrumentationLibrarySpans"); scopes.Exists() {
			resources = append(resources, `{"scopeSpans":`+scopes.Raw+`}`)
		}
	}
	return []byte(`{"resourceSpans":[` + strings.Join(resources, ",") + `]}`)
}

func spansOf(traces *trace.TracesData) (all []Span) {
	for _, resource := range traces.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				all = append(all, spanOf(span))
			}
		}
	}
	return all
}

func spanOf(from *trace.Span) Span {
	s := Span{
		TraceID: idOf(from.GetTraceId()), ID: idOf(from.GetSpanId()), Parent: idOf(from.GetParentSpanId()), Name: from.GetName(),
		Start: time.Unix(0, int64(from.GetStartTimeUnixNano())).UTC(), End: time.Unix(0, int64(from.GetEndTimeUnixNano())).UTC(),
		Size: proto.Size(from), isRequest: from.GetKind() == trace.Span_SPAN_KIND_CLIENT, attributes: attributesOf(from.GetAttributes()),
		lostAttributes: from.GetDroppedAttributesCount() > 0, lostEvents: from.GetDroppedEventsCount() > 0,
	}
	exception := ""
	for _, e := range from.GetEvents() {
		read := event{e.GetName(), attributesOf(e.GetAttributes())}
		exception = cmp.Or(read.attributes["exception.message"], exception)
		s.events = append(s.events, read)
	}
	if from.GetStatus().GetCode() == trace.Status_STATUS_CODE_ERROR || s.attributes["error.type"] != "" {
		s.Error = cmp.Or(from.GetStatus().GetMessage(), exception, s.attributes["error.type"], "failed")
	}
	return s
}

// idOf gives an id in hex. OTLP's JSON writes hex, which protojson takes for base64 and so makes half as long again.
func idOf(id []byte) string {
	if len(id) == 12 || len(id) == 24 {
		return strings.ToLower(base64.StdEncoding.EncodeToString(id))
	}
	return hex.EncodeToString(id)
}

func attributesOf(pairs []*common.KeyValue) attributes {
	all := make(attributes, len(pairs))
	for _, pair := range pairs {
		switch value := valueOf(pair.GetValue()).(type) {
		case nil:
		case string:
			all[pair.GetKey()] = value
		default:
			text, _ := json.Marshal(value) // only NaN and infinity fail, and JSON has no word for them
			all[pair.GetKey()] = string(text)
		}
	}
	return all
}

func valueOf(value *common.AnyValue) any {
	switch v := value.GetValue().(type) {
	case *common.AnyValue_StringValue:
		return v.StringValue
	case *common.AnyValue_BoolValue:
		return v.BoolValue
	case *common.AnyValue_IntValue:
		return v.IntValue
	case *common.AnyValue_DoubleValue:
		return v.DoubleValue
	case *common.AnyValue_ArrayValue:
		list := []any{}
		for _, item := range v.ArrayValue.GetValues() {
			list = append(list, valueOf(item))
		}
		return list
	case *common.AnyValue_KvlistValue:
		object := map[string]any{}
		for _, pair := range v.KvlistValue.GetValues() {
			object[pair.GetKey()] = valueOf(pair.GetValue())
		}
		return object
	}
	return nil
}
