package app

import (
	"slices"

	"audition/engine"
	"audition/engine/eval"
)

// targetSpec is the side's target as it was run, or nil.
func (s Side) targetSpec() (*eval.TargetSpec, error) {
	outline, err := s.Stored.Outline()
	at := slices.IndexFunc(outline.Targets, func(t eval.TargetSpec) bool { return t.Name == s.Target })
	if at < 0 {
		return nil, err
	}
	return &outline.Targets[at], err
}

// agentsIn gathers what the tap of a side's target saw in some conversations. It reads none where there is no tap.
func agentsIn(side Side, outcomes []eval.Outcome) (agents engine.Agents, err error) {
	target, err := side.targetSpec()
	if err != nil || target == nil || target.Tap == nil {
		return agents, err
	}
	for _, outcome := range outcomes {
		if outcome.Target != side.Target || outcome.Turns == 0 {
			continue
		}
		conversation, err := side.Stored.Conversation(outcome.Key)
		if err != nil {
			return agents, err
		}
		agents.Add(&conversation)
	}
	return agents, nil
}
