package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MarkAbsent records that a setting, such as response.tool_calls, met nothing in this turn. Sought says what it looked for.
func (r *Reply) MarkAbsent(setting, sought string) {
	if r.Absent == nil {
		r.Absent = map[string]string{}
	}
	r.Absent[setting] = sought
}

// AbsenceWarnings explains settings that no response met, given as Reply.Absent has them.
func AbsenceWarnings(target string, absent map[string]string) []string {
	var warnings []string
	for _, setting := range slices.Sorted(maps.Keys(absent)) {
		effect := "so its placeholder stays null; correct it"
		if part, isPart := strings.CutPrefix(setting, mappedPrefix); isPart {
			effect = "so no check on it can pass; correct it, or if the bot leaves it out when empty, set response.defaults." + part
		} else if !isWritten(setting) {
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s: no response of %s had %s, %s.", setting, target, absent[setting], effect))
	}
	return warnings
}

// isWritten reports whether the user wrote a setting. A program's and a recording's parts have fixed names, and are often left out.
func isWritten(setting string) bool { return strings.Contains(setting, ".") }

// NeverMet gathers the settings that no answered turn of one target's conversations met.
type NeverMet struct {
	Absent map[string]string
	begun  bool
}

// Narrow takes a conversation into account. It reports false once no setting is left, so that the rest need not be read.
func (n *NeverMet) Narrow(c *Conversation) bool {
	for i := range c.Turns {
		turn := &c.Turns[i]
		if !turn.Answered {
			continue
		}
		if !n.begun {
			n.Absent, n.begun = maps.Clone(turn.Absent), true
		}
		maps.DeleteFunc(n.Absent, func(setting, _ string) bool { return turn.Absent[setting] == "" || !isWritten(setting) })
	}
	return !n.begun || len(n.Absent) > 0
}
