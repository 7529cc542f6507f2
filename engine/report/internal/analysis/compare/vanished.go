package compare

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// findVanished finds the scores that were mostly measured and are now never given, though the suite still asks for them.
// Two different targets need not report the same things.
func (m *Pairing) findVanished(script *eval.Script, rules eval.Rules) {
	if m.Before.Target != m.After.Target {
		return
	}
	look := func(turn int, name string) {
		was, found := m.Edits.earlierTurn(turn)
		if !found || m.Edits.redefines(checkAt{turn, name}) || !m.neverGives(checkAt{turn, name}) {
			return
		}
		before := part{checkAt: checkAt{was, name}}.trials(m.Before)
		if before.Total == 0 || 2*before.Total < attempts.Trials(m.Before.All()).Total {
			return
		}
		change := CheckChange{turn, ScoreChange{name, eval.Passed, eval.Skipped, "the reply no longer gives what this score is about"}}
		if before.Passed == 0 {
			change.Before = eval.Failed
		}
		if !slices.Contains(m.Unexcused, change) {
			m.Unexcused = append(m.Unexcused, change)
		}
	}
	lookAll := func(turn int, lists ...[]eval.CheckSpec) {
		for _, specs := range lists {
			for i := range specs {
				look(turn, specs[i].ScoreName())
			}
		}
	}
	for i := range script.Interactions {
		look(i+1, eval.ScoreGuardrail)
		lookAll(i+1, rules.Checks, script.Checks, script.Interactions[i].Checks)
	}
	lookAll(eval.WholeConversation, rules.ConversationChecks, script.ConversationChecks)
}

// neverGives reports whether the later side reached a turn, and had no such score there in any attempt.
func (m *Pairing) neverGives(at checkAt) (reached bool) {
	for _, c := range m.After.All() {
		if (part{checkAt: at}).score(c) != nil {
			return false
		}
		reached = reached || attempts.Decided(c.Status) && (at.turn == eval.WholeConversation || attempts.TurnAt(c, at.turn).Answered)
	}
	return reached
}
