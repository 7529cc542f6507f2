package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/effect"
	"audition/engine/internal/message"
	"audition/internal/wording"
)

// proposeRules writes, as lines for conversation_checks, what held for each acting tool in every sound conversation.
func (s *search) proposeRules() (rules []string) {
	var conversations [][]eval.ToolCall
	tools := map[string]bool{}
	for _, c := range s.each {
		if !isSound(c) {
			continue
		}
		calls := c.Calls()
		conversations = append(conversations, calls)
		for i, call := range calls {
			delegates := i+1 < len(calls) && calls[i+1].Depth > call.Depth
			if !effect.Reads(eval.Tool{Name: call.Name}) && !handOff.MatchString(call.Name) && !delegates {
				tools[call.Name] = true
			}
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		opening := "{type: tool_call, tool: " + wording.YAMLName(tool) + ", min_times: 0, "
		rules = append(rules, fmt.Sprintf("%smax_times: %d}", opening, mostCalls(conversations, tool)))
		earlier := alwaysBefore(conversations, tool)
		for _, name := range slices.Sorted(maps.Keys(earlier)) {
			rules = append(rules, opening+"after: "+earlier[name].written(name)+"}")
		}
	}
	return rules
}

func mostCalls(conversations [][]eval.ToolCall, tool string) (most int) {
	for _, calls := range conversations {
		others := slices.DeleteFunc(slices.Clone(calls), func(call eval.ToolCall) bool { return call.Name == tool })
		most = max(most, len(calls)-len(others))
	}
	return most
}

// precedent is how an earlier call bears on a later one: the arguments that they share, and the keys that are true in its result.
type precedent struct {
	same, affirmed []string
}

// written is the value of after.
func (p precedent) written(tool string) string {
	parts := []string{"tool: " + wording.YAMLName(tool)}
	if len(p.affirmed) > 0 {
		parts = append(parts, "result: {"+strings.Join(p.affirmed, ": true, ")+": true}")
	}
	if len(p.same) > 0 {
		parts = append(parts, "same: ["+strings.Join(p.same, ", ")+"]")
	}
	if len(parts) == 1 {
		return wording.YAMLName(tool)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// alwaysBefore gives the tools that came before every call of one, each with what held every time.
func alwaysBefore(conversations [][]eval.ToolCall, tool string) (always map[string]precedent) {
	for _, calls := range conversations {
		for i, call := range calls {
			if call.Name != tool {
				continue
			}
			before := map[string]precedent{}
			for _, earlier := range calls[:i] {
				if earlier.Name != tool && earlier.Depth == call.Depth && !handOff.MatchString(earlier.Name) {
					before[earlier.Name] = precedent{sharedArguments(earlier, call), affirmedKeys(earlier)}
				}
			}
			if always == nil {
				always = before
			}
			for name, held := range always {
				now, came := before[name]
				always[name] = precedent{inBoth(held.same, now.same), inBoth(held.affirmed, now.affirmed)}
				if !came {
					delete(always, name)
				}
			}
		}
	}
	return always
}

func inBoth(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

// affirmedKeys finds the likes of verified: true. A rule without them would pass a refund after a check that said no.
func affirmedKeys(call eval.ToolCall) (names []string) {
	var result map[string]json.RawMessage
	if json.Unmarshal(message.Value(&call), &result) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(result)) {
		if string(result[name]) == "true" {
			names = append(names, wording.YAMLName(name))
		}
	}
	return names
}

func sharedArguments(a, b eval.ToolCall) (names []string) {
	var first, second map[string]json.RawMessage
	if json.Unmarshal(a.Arguments, &first) != nil || json.Unmarshal(b.Arguments, &second) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(first)) {
		if string(first[name]) == string(second[name]) {
			names = append(names, wording.YAMLName(name))
		}
	}
	return names
}
