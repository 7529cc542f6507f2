package spans

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/internal/message"
)

// typeKey is where Langfuse's own SDK puts an observation's type, when it exports one as a span.
const typeKey = "langfuse.observation.type"

// wholeTrace is the type given to Langfuse's record of a trace, which holds all the observations.
const wholeTrace = "trace"

// FromLangfuse makes a span of an observation, or of a trace if the record has no type.
func FromLangfuse(record message.Fields, start, end time.Time) Span {
	s := Span{
		ID:         record.Text("id"),
		Parent:     record.Text("parentObservationId", "parent_observation_id"),
		Name:       record.Text("name"),
		Start:      start,
		End:        end,
		attributes: attributes{},
	}
	// Langfuse keeps the attributes that it did not turn into its own fields.
	metadata := message.FieldsOf(message.Unquoted(record["metadata"]))
	for key, value := range message.FieldsOf(message.Unquoted(metadata["attributes"])) {
		s.attributes[key] = value.String()
	}
	kind := strings.ToLower(record.Text("type"))
	if kind == "" {
		// A trace has a copy of some observation's attributes, and may have its id.
		kind, s.ID, s.attributes = wholeTrace, "", attributes{}
	}
	s.attributes[typeKey] = kind
	for _, side := range []string{"input", "output"} {
		if value := message.Unquoted(record[side]); value.Type != gjson.Null {
			s.attributes[side+".value"] = value.String()
		}
	}
	if record.Text("level") == "ERROR" {
		s.Error = cmp.Or(record.Text("statusMessage", "status_message"), "the call failed")
	}
	return s
}
