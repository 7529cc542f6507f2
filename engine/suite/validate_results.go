package suite

import (
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/tool"
	"audition/internal/suggest"
)

// validateToolResults refuses results for a tool that no target has, where the script would run on without them.
// A script may be shared by targets with different tools, and an imported one has whatever its log had.
func (l *loader) validateToolResults(s *eval.Suite) {
	if l.stored {
		return
	}
	var tools []eval.Tool
	for _, target := range s.Targets {
		switch {
		case target.Chat == nil:
		case len(target.Chat.MCP) > 0:
			return
		default:
			tools = slices.Concat(tools, target.Chat.Tools, tool.InParameters(target.Chat))
		}
	}
	var names []string
	for _, defined := range tools {
		names = append(names, defined.Name)
	}
	for i := range s.Scripts {
		script := &s.Scripts[i]
		if len(tools) == 0 || script.Outcome() != nil || !runsOnWithout(script.ToolResults, tools) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(script.ToolResults)) {
			if !slices.Contains(names, name) {
				l.Fail(script.Source.Position, "the tool_results of script %q name %s, which no target has; remove them, or correct the name: %s",
					script.ID, name, suggest.Advice(name, names))
				return
			}
		}
	}
}

// runsOnWithout is false where a call of a tool that these results leave out would error the conversation.
func runsOnWithout(results map[string][]eval.ToolResult, tools []eval.Tool) bool {
	isAnswered := func(t eval.Tool) bool { return results[t.Name] != nil }
	answersItself := func(t eval.Tool) bool { return !isAnswered(t) && (len(t.Results) > 0 || t.Server != nil) }
	return !slices.ContainsFunc(tools, isAnswered) || slices.ContainsFunc(tools, answersItself)
}
