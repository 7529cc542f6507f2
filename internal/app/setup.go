package app

import (
	"slices"

	"audition/engine"
	"audition/engine/eval"
)

// SetupChanges says what changed in the prompts, tools and model from one side's target to the other's.
// Of a tapped agent it reads the conversations of one script, or of all if script is empty.
func SetupChanges(before, after Side, script string) ([]eval.Difference, error) {
	old, earlier, err := before.setup(script)
	if err != nil || old == nil {
		return nil, err
	}
	current, later, err := after.setup(script)
	if err != nil || current == nil {
		return nil, err
	}
	return engine.SetupChanges(old, current, &earlier, &later), nil
}

// setup gives the side's target or nil, and what its tap saw in the first attempts.
func (s Side) setup(script string) (target *eval.TargetSpec, agents engine.Agents, err error) {
	target, err = s.targetSpec()
	if err != nil || target == nil || target.Tap == nil {
		return target, agents, err
	}
	outcomes, _, err := s.Stored.Outcomes(0)
	if err != nil {
		return nil, agents, err
	}
	agents, err = agentsIn(s, slices.DeleteFunc(outcomes, func(o eval.Outcome) bool {
		return o.Attempt > 1 || script != "" && o.Script != script
	}))
	return target, agents, err
}

// addSetupChanges tells, of each pair of targets, what changed in its setup.
func (c *Comparison) addSetupChanges() (err error) {
	for i := range c.Result.Targets {
		t := &c.Result.Targets[i]
		t.Setup, err = SetupChanges(Side{c.Before.Stored, t.Before.Name}, Side{c.After.Stored, t.After.Name}, "")
		if err != nil {
			return err
		}
	}
	return nil
}

// targetSpec is the side's target as it was run, or nil.
func (s Side) targetSpec() (*eval.TargetSpec, error) {
	outline, err := s.Stored.Outline()
	return outline.Target(s.Target), err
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
