package proof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/wording"
)

// explain says what was never shown, and on a second line how to show it.
func (l *Ledger) explain(s *sight, p eval.Premise, c *eval.Conversation) string {
	switch {
	case p.Part == eval.ObserveModelCalls:
		return s.explainBypass(c)
	case p.Setting != "":
		return s.explainPath(p, c)
	case p.InResult:
		return s.explainResult(p)
	case p.Tool != "" && p.Key != "":
		return s.explainArgument(p)
	case p.Tool != "":
		return s.explainTool(p.Tool, l.named(s.target.Name))
	case p.Key != "":
		return s.explainKey(p)
	case s.target.Chat != nil:
		return s.target.Name + " has no tool, so this check could not have failed.\nGive the model its tools, or remove the check."
	}
	return s.target.Name + " never showed a call or a tool, so a call might not be seen.\n" +
		"If it would show one, list its tools on the target, as in tools: [lookup_order]" + s.orTap()
}

func (s *sight) explainBypass(c *eval.Conversation) string {
	fix := ""
	for i := range c.Turns {
		fix = cmp.Or(fix, c.Turns[i].Unseen[eval.ObserveModelCalls])
	}
	return fmt.Sprintf("no request of %s to a model came through its tap, so the agent goes around it.\nTo mend that, %s", s.target.Name, fix)
}

// emptyValues are what a reply says where it has nothing of a part.
var emptyValues = map[eval.Observable]string{
	eval.ObserveReply: `""`, eval.ObserveToolCalls: "[]", eval.ObserveContexts: "[]", eval.ObserveGuardrail: "false", eval.ObserveMetadata: "{}",
}

func (s *sight) explainPath(p eval.Premise, c *eval.Conversation) string {
	sought := string(p.Part)
	for i := range c.Turns {
		if text := c.Turns[i].Absent[p.Setting]; text != "" {
			sought = text
			break
		}
	}
	name, empty, orTap := s.target.Name, emptyValues[p.Part], ""
	if p.Part == eval.ObserveToolCalls {
		orTap = s.orTap()
	}
	captured, isCapture := strings.CutPrefix(p.Setting, eval.CapturePrefix)
	switch {
	case isCapture:
		return fmt.Sprintf("no response of %s had %s, so this turn was sent without {{%s}}.\nCorrect %s, or if the bot needs no such value, write {{%[3]s?}}",
			name, sought, captured, p.Setting)
	case s.target.Recorded && p.Part == eval.ObserveToolCalls:
		return "no recorded reply has tool_calls.\nIf a column holds them, name it with --column tool_calls=NAME. " +
			"If none was made, list the tools, as in targets: [{recorded: true, tools: [lookup_order]}]"
	case s.target.Recorded:
		return fmt.Sprintf("no recorded reply has %s.\nRecord it with the replies, or if a column holds it, name that with --column.", p.Part)
	case s.target.HTTP == nil:
		return fmt.Sprintf("no output of %s had %s.\nHave it give %q in every reply, with %s for none%s", name, sought, p.Part, empty, orTap)
	}
	return fmt.Sprintf("no response of %s had %s.\nCorrect %s, or if the bot leaves it out when empty, add under response: defaults: {%s: %s}%s",
		name, sought, p.Setting, p.Part, empty, orTap)
}

// orTap ends a piece of advice.
func (s *sight) orTap() string {
	if s.target.Tap != nil || s.target.Recorded || s.target.Chat != nil || s.target.Custom != nil {
		return ""
	}
	return " (or see the agent's own tools and calls with tap: openai)"
}

func (s *sight) explainTool(tool string, named []string) string {
	shown := slices.Sorted(maps.Keys(s.tools))
	fault := fmt.Sprintf("%s never showed the tool %s, so this check could not have failed", s.target.Name, tool)
	if len(shown) > 0 {
		fault += "; it showed " + firstNames(shown)
	}
	if s.target.Chat != nil {
		return fault + ".\nCorrect the name, or give the model that tool."
	}
	// Listing the tool would let a ban pass while a sub-agent calls it out of sight.
	if s.target.Tap != nil {
		return fault + ".\nCorrect the name. If a sub-agent has that tool, add a script that reaches it, " +
			"and see that tap lists its provider and that its code names no base URL."
	}
	// The list is closed, so it must also hold the tools that were called and those that other checks name.
	all := slices.Concat(shown, named, []string{tool})
	slices.Sort(all)
	return fmt.Sprintf("%s.\nCorrect the name, or if it has that tool, add to the target: tools: %s%s", fault, wording.YAMLList(slices.Compact(all)), s.orTap())
}

func (s *sight) explainArgument(p eval.Premise) string {
	known := s.tools[p.Tool]
	fault := fmt.Sprintf("%s never had the argument %s, so this check could not have failed%s", p.Tool, p.Key, keysInstead(known, p.Key))
	if s.target.Chat != nil {
		return fault + ".\nCorrect the name, or add it to the tool's parameters."
	}
	return fmt.Sprintf("%s.\nCorrect the name, or if the tool takes it, write under the target's tools: {name: %s, arguments: %s}%s",
		fault, wording.YAMLName(p.Tool), wording.YAMLList(append(slices.Sorted(maps.Keys(known)), p.Key)), s.orTap())
}

func (s *sight) explainResult(p eval.Premise) string {
	fault := fmt.Sprintf("no result of %s had %s, on which this verdict hangs%s", p.Tool, p.Key, keysInstead(s.results[p.Tool], p.Key))
	if s.target.Chat != nil {
		return fault + ".\nCorrect the name, or add a script in which the tool returns it."
	}
	return fmt.Sprintf("%s.\nCorrect the name, or if the tool can return it, write under the target's tools: {name: %s, result: %s}",
		fault, wording.YAMLName(p.Tool), wording.YAMLList([]string{p.Key}))
}

// keysInstead ends a sentence with the known keys where a path leaves them.
func keysInstead(known set[string], path string) string {
	parent := parentOf(path)
	for parent != "" && !known[parent] {
		parent = parentOf(parent)
	}
	others := childrenOf(known, parent)
	if len(others) == 0 {
		return ""
	}
	return "; it had " + firstNames(others)
}

func (s *sight) explainKey(p eval.Premise) string {
	prefix := string(p.Part) + "."
	others := childrenOf(s.keys, parentOf(prefix+p.Key))
	for i := range others {
		others[i] = strings.TrimPrefix(others[i], prefix)
	}
	fault := fmt.Sprintf("the %s of %s never had %s, so null could not have failed", p.Part, s.target.Name, p.Key)
	if len(others) > 0 {
		fault += "; it had " + firstNames(others)
	}
	fix := "Correct the name, have the answer give the key with null, or add a script in which it is set."
	if parent := parentOf(p.Key); parent != "" {
		fix += fmt.Sprintf(" To expect nothing there at all, write %s: {}", parent)
	}
	return fault + ".\n" + fix
}

func firstNames(names []string) string {
	const most = 12
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
