// Package changes splits what differs between two model targets, or two tapped agents, into small changes, and makes a target with any of them.
package changes

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/portable"
)

// The kinds of change.
const (
	System    = "system"
	Tool      = "tool"
	Parameter = "parameter"
	Model     = "model"
)

// Difference is one change between two targets.
type Difference = eval.Difference

// Set is all that differs between two targets.
type Set struct {
	Changes []Difference

	before eval.ChatSpec
	prompt []promptLine
	// halves holds the places of the lines that were only removed or only added, which may turn out to have moved.
	halves map[pair][]int
	// edits holds, by a change's place, what makes it; a change of the prompt has none.
	edits map[int]func(*eval.ChatSpec)
	// toolOrder has every tool of both sides in the earlier order.
	toolOrder []string
}

// Between compares two targets. A name, price, timeout or number of retries changes no reply, and is no change.
func Between(before, after *eval.ChatSpec) *Set {
	s := &Set{before: *before, edits: map[int]func(*eval.ChatSpec){}}
	s.before.Model.Timeout, s.before.Model.Retries = after.Model.Timeout, after.Model.Retries
	s.splitPrompt(before.System, after.System)
	s.splitTools(before, after)
	s.splitParameters(before, after)
	s.splitModel(before.Model, after.Model)
	return s
}

// With is the earlier target with some changes, named by their places in order.
func (s *Set) With(places []int) *eval.ChatSpec {
	spec := s.before
	spec.System = s.promptWith(places)
	spec.Tools, spec.Model.Parameters = slices.Clone(spec.Tools), maps.Clone(spec.Model.Parameters)
	for _, place := range places {
		if edit := s.edits[place]; edit != nil {
			edit(&spec)
		}
	}
	return &spec
}

// add notes a change, unless both texts are the same.
func (s *Set) add(kind, removed, added string, edit func(*eval.ChatSpec)) {
	if removed != added {
		s.edits[len(s.Changes)], s.Changes = edit, append(s.Changes, Difference{Kind: kind, Removed: removed, Added: added})
	}
}

func (s *Set) splitParameters(before, after *eval.ChatSpec) {
	old, current := before.Model.Parameters, after.Model.Parameters
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s.add(Parameter, parameterText(old, name), parameterText(current, name), func(spec *eval.ChatSpec) {
			if spec.Model.Parameters == nil {
				spec.Model.Parameters = eval.Object{}
			}
			value, set := current[name]
			spec.Model.Parameters[name] = value
			if !set {
				delete(spec.Model.Parameters, name)
			}
		})
	}
	s.add(Parameter, labelled("tool_choice", before.ToolChoice), labelled("tool_choice", after.ToolChoice), func(spec *eval.ChatSpec) { spec.ToolChoice = after.ToolChoice })
	s.add(Parameter, labelled("max_steps", jsonText(before.MaxSteps)), labelled("max_steps", jsonText(after.MaxSteps)), func(spec *eval.ChatSpec) { spec.MaxSteps = after.MaxSteps })
	s.add(Parameter, "stream: "+strconv.FormatBool(before.Stream), "stream: "+strconv.FormatBool(after.Stream), func(spec *eval.ChatSpec) { spec.Stream = after.Stream })
}

func parameterText(parameters eval.Object, name string) string {
	value, set := parameters[name]
	if !set {
		return ""
	}
	return name + ": " + encode(value)
}

// splitModel moves a model together with its address, key and headers, so that no key goes to another's server.
func (s *Set) splitModel(before, after eval.Model) {
	removed, added := before.Provider+"/"+before.Model, after.Provider+"/"+after.Model
	if old, current := accessText(before), accessText(after); old != current {
		removed, added = removed+" "+old, added+" "+current
	}
	s.add(Model, removed, added, func(spec *eval.ChatSpec) {
		parameters := spec.Model.Parameters
		spec.Model = after
		spec.Model.Parameters = parameters
	})
}

// accessText is how a model is reached: whatever is not named here.
func accessText(m eval.Model) string {
	var fields eval.Object
	_ = json.Unmarshal([]byte(encode(portable.Copy(m))), &fields) // it was just written
	for _, name := range []string{"name", "provider", "model", "parameters", "price", "timeout", "retries"} {
		delete(fields, name)
	}
	return encode(fields)
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + ": " + text
}

// jsonText is empty for a value that was not given.
func jsonText[T any](value T) string {
	var none T
	if text := encode(portable.Copy(value)); text != encode(none) {
		return text
	}
	return ""
}

func encode[T any](value T) string {
	out, _ := placeholder.AppendJSON(nil, value) // all of a suite can be stored as JSON
	return string(out)
}
