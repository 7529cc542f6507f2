package app

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
)

// References are new references for a turn. One that is nil stays as it is.
type References struct {
	Text     *string
	Metadata eval.Object
	Calls    *[]eval.ExpectedCall
}

// WhatFailed changes only those of a turn's references that its reply did not meet. It reports false if there are none.
func WhatFailed(asked eval.Interaction, turn *eval.Turn) (changed References, found bool) {
	failedFields := map[string]bool{}
	for i := range turn.Scores {
		score := &turn.Scores[i]
		field, isField := strings.CutPrefix(score.Name, eval.MetadataPrefix)
		switch {
		case score.Advisory:
		case score.Status != eval.Failed && score.Cause != eval.CauseUndecided:
		case isField:
			failedFields[field] = true
		case score.Name == eval.ScoreTools && asked.ReferenceToolCalls != nil:
			changed.Calls = callsAsMade(*asked.ReferenceToolCalls, &turn.Reply, score.Fields)
		case asked.ReferenceReply != nil && !score.Ban && len(score.Premises) == 0 && !isAboutActions(score):
			changed.Text = &turn.Text
		}
	}
	if len(failedFields) > 0 {
		changed.Metadata = fieldsAsGiven(asked.ReferenceMetadata, turn.Metadata, "", failedFields)
	}
	return changed, changed.Text != nil || changed.Metadata != nil || changed.Calls != nil
}

func isAboutActions(score *eval.Score) bool {
	return strings.HasPrefix(score.Name, eval.StatePrefix) || slices.ContainsFunc(score.Fields, func(f eval.Field) bool { return f.Call != nil })
}

// fieldsAsGiven gives the failed fields of a reference the reply's values, and drops those that the reply lacks.
func fieldsAsGiven(reference, given map[string]any, prefix string, failed map[string]bool) eval.Object {
	fields := eval.Object{}
	for key, expected := range reference {
		value := valueAt(given, key)
		nested, _ := expected.(map[string]any)
		switch {
		case len(nested) > 0:
			inner, _ := value.(map[string]any)
			if kept := fieldsAsGiven(nested, inner, prefix+key+".", failed); len(kept) > 0 {
				fields[key] = kept
			}
		case !failed[prefix+key]:
			fields[key] = expected
		case value != nil:
			fields[key] = value
		}
	}
	return fields
}

// valueAt also takes a key such as booking.time for the path that it spells.
func valueAt(object map[string]any, key string) any {
	value, found := object[key]
	first, rest, dotted := strings.Cut(key, ".")
	if found || !dotted {
		return value
	}
	inner, _ := object[first].(map[string]any)
	return valueAt(inner, rest)
}

// callsAsMade mends expected calls by the lines of their failed score. It pins no argument that was left open.
func callsAsMade(expected []eval.ExpectedCall, reply *eval.Reply, lines []eval.Field) *[]eval.ExpectedCall {
	made := reply.CallsAsReference()
	if made == nil || slices.ContainsFunc(lines, func(line eval.Field) bool { return line.Call == nil }) {
		return made
	}
	onlyNames := len(expected) > 0 && !slices.ContainsFunc(expected, func(call eval.ExpectedCall) bool { return len(call.Arguments) > 0 })
	calls := append([]eval.ExpectedCall{}, expected...)
	for _, line := range lines {
		index, due := line.Call.Index, line.Call.Due
		switch {
		case index != nil && *index >= len(*made):
		case line.Status == eval.FieldExtra && onlyNames:
			calls = append(calls, eval.ExpectedCall{Tool: (*made)[*index].Tool})
		case line.Status == eval.FieldExtra:
			calls = append(calls, (*made)[*index])
		case due == nil:
		case index == nil:
			if at := slices.IndexFunc(calls, func(call eval.ExpectedCall) bool { return covers(call, *due) && covers(*due, call) }); at >= 0 {
				calls = slices.Delete(calls, at, at+1)
			}
		default:
			if at := slices.IndexFunc(calls, func(call eval.ExpectedCall) bool { return covers(call, *due) }); at >= 0 {
				calls[at] = withWrongPartMended(calls[at], *due, (*made)[*index].Arguments, &reply.ToolCalls[*index])
			}
		}
	}
	return &calls
}

// covers reports whether an expected call has all the arguments of a part of one.
func covers(call, part eval.ExpectedCall) bool {
	for key, value := range part.Arguments {
		if !reflect.DeepEqual(call.Arguments[key], value) {
			return false
		}
	}
	return call.Tool == part.Tool
}

func withWrongPartMended(call, wrong eval.ExpectedCall, given eval.Object, made *eval.ToolCall) eval.ExpectedCall {
	call.Arguments = maps.Clone(call.Arguments)
	for key := range wrong.Arguments {
		call.Arguments[key] = valueAt(given, key)
		if call.Arguments[key] == nil {
			delete(call.Arguments, key)
		}
	}
	if wrong.Result != nil {
		call.Result = eval.JSONOrText(made.ResultText())
	}
	return call
}
