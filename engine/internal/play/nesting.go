package play

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

// maxNesting is the limit that files have too. Indenting a value takes the square of its depth, and JSON's readers give up at 10,000.
const maxNesting = 100

// withinNesting refuses a reply whose values are nested too deep. It keeps the calls, with such values as text, as a ban may see them.
func withinNesting(reply eval.Reply) (eval.Reply, error) {
	part := ""
	for i, call := range reply.ToolCalls {
		if !jsonTooDeep(call.Arguments) && !jsonTooDeep(call.Result) {
			continue
		}
		if part == "" {
			part, reply.ToolCalls = "a call of "+call.Name, slices.Clone(reply.ToolCalls)
		}
		reply.ToolCalls[i].Arguments, reply.ToolCalls[i].Result = flattened(call.Arguments), flattened(call.Result)
	}
	if tooDeep(map[string]any(reply.Metadata), maxNesting) {
		part, reply.Metadata = "the metadata", nil
	}
	if tooDeep(map[string]any(reply.State), maxNesting) {
		part, reply.State = "the state", nil
	}
	if part == "" {
		return reply, nil
	}
	reply.Steps = slices.Clone(reply.Steps)
	for i := range reply.Steps {
		reply.Steps[i].Native = nil
	}
	message := fmt.Sprintf("%s has values nested more than %d deep, which is the limit", part, maxNesting)
	return reply, &transport.Failure{Cause: transport.CauseUnreadable, Message: message}
}

func flattened(value json.RawMessage) json.RawMessage {
	if !jsonTooDeep(value) {
		return value
	}
	text, _ := json.Marshal(string(value)) // a string always encodes
	return text
}

func jsonTooDeep(value json.RawMessage) bool {
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= maxNesting {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(value) && depth <= maxNesting; i++ {
		switch character := value[i]; {
		case character == '\\':
			i++
		case character == '"':
			inString = !inString
		case inString:
		case character == '[' || character == '{':
			depth++
		case character == ']' || character == '}':
			depth--
		}
	}
	return depth > maxNesting
}

// tooDeep reports whether a decoded value has more levels than those that are left.
func tooDeep(value any, left int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if left == 0 || tooDeep(inner, left-1) {
				return true
			}
		}
	case []any:
		for _, inner := range value {
			if left == 0 || tooDeep(inner, left-1) {
				return true
			}
		}
	}
	return false
}
