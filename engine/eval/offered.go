package eval

import (
	"encoding/json"
	"maps"
	"slices"
)

// OfferedTools maps the name of each tool that a model could call to the sorted names of its arguments.
// The names are nil where they are unknown or the tool takes any.
type OfferedTools map[string][]string

// Offer records that a model could call a tool in this turn, which proves that a check on the tool could fail.
// Parameters is the tool's JSON Schema, or nil. A tool need be offered in only one turn of a conversation.
func (r *Reply) Offer(tool string, parameters json.RawMessage) {
	if r.Offered == nil {
		r.Offered = OfferedTools{}
	}
	r.Offered.Add(tool, ArgumentNames(parameters))
}

// Add notes a tool. Two agents may each have a tool of one name, so the names of arguments add up.
func (o OfferedTools) Add(tool string, arguments []string) {
	known := o[tool]
	if known == nil {
		o[tool] = arguments
		return
	}
	if arguments == nil || slices.Equal(known, arguments) {
		return
	}
	all := slices.Concat(known, arguments)
	slices.Sort(all)
	o[tool] = slices.Compact(all)
}

// ArgumentNames lists the properties of a tool's JSON Schema. It is nil if the schema does not list them all.
func ArgumentNames(parameters json.RawMessage) []string {
	var schema struct {
		Properties           map[string]json.RawMessage `json:"properties"`
		AdditionalProperties json.RawMessage            `json:"additionalProperties"`
		PatternProperties    json.RawMessage            `json:"patternProperties"`
	}
	if json.Unmarshal(parameters, &schema) != nil || schema.Properties == nil {
		return nil
	}
	takesMore := schema.AdditionalProperties != nil && string(schema.AdditionalProperties) != "false"
	if takesMore || schema.PatternProperties != nil {
		return nil
	}
	names := slices.AppendSeq([]string{}, maps.Keys(schema.Properties))
	slices.Sort(names)
	return names
}
