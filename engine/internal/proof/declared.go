package proof

import (
	"fmt"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/tool"
	"audition/internal/suggest"
)

// declare takes what the suite itself says of a target.
func (s *sight) declare() {
	target := s.target
	s.add(eval.Sight{Tools: target.Tools, Results: target.ResultKeys})
	if target.Chat != nil {
		for _, defined := range slices.Concat(target.Chat.Tools, tool.InParameters(target.Chat)) {
			s.addTool(defined.Name, schemaPaths(&defined))
			for _, prepared := range defined.Results {
				s.observeResult(&eval.ToolCall{Name: defined.Name, Result: prepared.Result})
			}
		}
	}
	// A recording cannot be made to say that there was no call, so its list of tools says that it would show one.
	isListedRecording := target.Recorded && target.Tools != nil
	if isListedRecording || (target.Command != nil && !reportsCallsItself(target)) {
		learn(s, s.parts, eval.ObserveToolCalls)
	}
}

// reportsCallsItself reports whether a target's replies list their calls, so that an empty list is the target's own word.
// Calls that we pick out of a stream, spans or a model's traffic could all be going on out of sight.
func reportsCallsItself(target *eval.TargetSpec) bool {
	switch {
	case target.Custom != nil, target.Chat != nil, target.Recorded:
		return true
	case target.HTTP != nil:
		return target.HTTP.Response.SourcesOf(string(eval.ObserveToolCalls)) != nil
	case target.Command != nil:
		return target.Tap == nil && target.Command.Traces == nil
	}
	return false
}

// Unlisted says why a reply's calls cannot be judged, if one is of a tool that the target's list lacks. Else it is "".
func Unlisted(target *eval.TargetSpec, reply *eval.Reply) string {
	if target.Tools == nil {
		return ""
	}
	for _, call := range reply.ToolCalls {
		if _, listed := target.Tools[call.Name]; !listed {
			return fmt.Sprintf("%s was called, which is not under the tools of %s; add it there, and if it replaces another tool, rename that in the list and in the checks",
				call.Name, target.Name)
		}
	}
	return ""
}

// Refuse says why a check can never be decided against a target whose tools are all known, or gives nil.
// A model may be expected to call a tool that it lacks, since that simply fails.
func Refuse(target *eval.TargetSpec, spec eval.CheckSpec) error {
	tools, named := target.Tools, check.NamedCalls
	if tools == nil {
		tools, named = modelsTools(target), check.BannedCalls
	}
	if tools == nil {
		return nil
	}
	for _, call := range named(spec) {
		arguments, known := tools[call.Tool]
		if !known {
			return fmt.Errorf("names the tool %s, which is not under the tools of %s; add it there, or correct the name: %s",
				call.Tool, target.Name, suggest.Advice(call.Tool, slices.Sorted(maps.Keys(tools))))
		}
		if arguments == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(call.Arguments)) {
			if call.Arguments[name] != nil && !slices.ContainsFunc(arguments, func(real string) bool { return topOf(real) == topOf(name) }) {
				return fmt.Errorf("names the argument %s, which %s does not have under the tools of %s; %s",
					name, call.Tool, target.Name, suggest.Advice(name, arguments))
			}
		}
	}
	return nil
}

func topOf(path string) string {
	for parentOf(path) != "" {
		path = parentOf(path)
	}
	return path
}

// modelsTools is nil unless the target is a model whose tools are all in the suite.
func modelsTools(target *eval.TargetSpec) eval.OfferedTools {
	chat := target.Chat
	if chat == nil || len(chat.MCP) > 0 || chat.Model.Parameters["tools"] != nil {
		return nil
	}
	tools := eval.OfferedTools{}
	for _, defined := range chat.Tools {
		tools.Add(defined.Name, eval.ArgumentNames(defined.Parameters))
	}
	return tools
}
