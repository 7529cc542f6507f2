// Package attempts finds its way about a session: the attempts at each script, their turns and their scores.
package attempts

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/gate/stats"
)

// Set is every attempt at one script against one target.
type Set struct {
	Script, Target       string
	Attempts, Confirming []*eval.Conversation
}

// ByScript groups a session's conversations, in input order.
func ByScript(s *eval.Session) []*Set {
	var sets []*Set
	byKey := make(map[eval.ScriptOnTarget]*Set, len(s.Suite.Scripts))
	for i := range s.Conversations {
		c := &s.Conversations[i]
		key := eval.ScriptOnTarget{Script: c.Script, Target: c.Target}
		p := byKey[key]
		if p == nil {
			p = &Set{Script: c.Script, Target: c.Target}
			byKey[key] = p
			sets = append(sets, p)
		}
		if c.Confirming {
			p.Confirming = append(p.Confirming, c)
		} else {
			p.Attempts = append(p.Attempts, c)
		}
	}
	return sets
}

// Key identifies the set.
func (p *Set) Key() eval.ScriptOnTarget {
	return eval.ScriptOnTarget{Script: p.Script, Target: p.Target}
}

// All lists the attempts, the confirming ones last.
func (p *Set) All() []*eval.Conversation {
	return append(slices.Clip(p.Attempts), p.Confirming...)
}

// Planned is the set without its confirming attempts.
func (p *Set) Planned() *Set {
	if len(p.Confirming) == 0 {
		return p
	}
	return &Set{Script: p.Script, Target: p.Target, Attempts: p.Attempts}
}

// Trials counts the conversations that passed or failed. Errored and pending ones are neither.
func Trials(conversations []*eval.Conversation) stats.Trials {
	var trials stats.Trials
	for _, c := range conversations {
		if Decided(c.Status) {
			trials.Add(c.Status == eval.Passed)
		}
	}
	return trials
}

// Targets lists a session's targets in the suite's order.
func Targets(s *eval.Session) []string {
	var names []string
	for _, target := range s.Suite.Targets {
		names = append(names, target.Name)
	}
	for i := range s.Conversations {
		if name := s.Conversations[i].Target; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// InteractionAt is a script's turn, counted from 1, or the zero value where it has none.
func InteractionAt(script *eval.Script, turn int) eval.Interaction {
	if script == nil || turn < 1 || turn > len(script.Interactions) {
		return eval.Interaction{}
	}
	return script.Interactions[turn-1]
}

// TurnAt is empty where the conversation has no such turn.
func TurnAt(c *eval.Conversation, turn int) *eval.Turn {
	if turn == eval.WholeConversation || turn > len(c.Turns) {
		return &eval.Turn{}
	}
	return &c.Turns[turn-1]
}
