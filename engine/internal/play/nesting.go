package play

import (
	"bytes"
	"encoding/json"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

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
	if tooDeep(map[string]any(reply.Metadata), transport.MaxNesting) {
		part, reply.Metadata = "the metadata", nil
	}
	if tooDeep(map[string]any(reply.State), transport.MaxNesting) {
		part, reply.State = "the state", nil
	}
	if part == "" {
		return reply, nil
	}
	reply.Steps = slices.Clone(reply.Steps)
	for i := range reply.Steps {
		reply.Steps[i].Native = nil
	}
	return reply, transport.TooDeep(part)
}

func flattened(value json.RawMessage) json.RawMessage {
	if !jsonTooDeep(value) {
		return value
	}
	text, _ := json.Marshal(string(value)) // a string always encodes
	return text
}

func jsonTooDeep(value json.RawMessage) bool {
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= transport.MaxNesting {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(value) && depth <= transport.MaxNesting; i++ {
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
	return depth > transport.MaxNesting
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
