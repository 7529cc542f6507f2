package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/effect"
)

// proposeRules writes, as lines for conversation_checks, what held for each acting tool in every sound conversation.
func (s *search) proposeRules() (rules []string) {
	var conversations [][]eval.ToolCall
	tools := map[string]bool{}
	for _, c := range s.each {
		if !isSound(c) {
			continue
		}
		var calls []eval.ToolCall
		for t := range c.Turns {
			calls = append(calls, c.Turns[t].ToolCalls...)
		}
		conversations = append(conversations, calls)
		for i, call := range calls {
			delegates := i+1 < len(calls) && calls[i+1].Depth > call.Depth
			if !effect.Reads(eval.Tool{Name: call.Name}) && !handOff.MatchString(call.Name) && !delegates {
				tools[call.Name] = true
			}
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		opening := "{type: tool_call, tool: " + asYAML(tool) + ", min_times: 0, "
		rules = append(rules, fmt.Sprintf("%smax_times: %d}", opening, mostCalls(conversations, tool)))
		earlier := alwaysBefore(conversations, tool)
		for _, name := range slices.Sorted(maps.Keys(earlier)) {
			after := asYAML(name)
			if same := earlier[name]; len(same) > 0 {
				after = fmt.Sprintf("{tool: %s, same: [%s]}", after, strings.Join(same, ", "))
			}
			rules = append(rules, opening+"after: "+after+"}")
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

// alwaysBefore gives the tools that came before every call of one, each with the arguments that the two always shared.
func alwaysBefore(conversations [][]eval.ToolCall, tool string) (always map[string][]string) {
	for _, calls := range conversations {
		for i, call := range calls {
			if call.Name != tool {
				continue
			}
			before := map[string][]string{}
			for _, earlier := range calls[:i] {
				if earlier.Name != tool && earlier.Depth == call.Depth && !handOff.MatchString(earlier.Name) {
					before[earlier.Name] = sharedArguments(earlier, call)
				}
			}
			if always == nil {
				always = before
			}
			for name, same := range always {
				now, came := before[name]
				always[name] = slices.DeleteFunc(slices.Clone(same), func(argument string) bool { return !slices.Contains(now, argument) })
				if !came {
					delete(always, name)
				}
			}
		}
	}
	return always
}

func sharedArguments(a, b eval.ToolCall) (names []string) {
	var first, second map[string]json.RawMessage
	if json.Unmarshal(a.Arguments, &first) != nil || json.Unmarshal(b.Arguments, &second) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(first)) {
		if string(first[name]) == string(second[name]) {
			names = append(names, asYAML(name))
		}
	}
	return names
}

// asYAML quotes a name only if it needs that.
func asYAML(name string) string {
	if name != "" && !notInID.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%q", name)
}
