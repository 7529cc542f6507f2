package blame

import (
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/changes"
)

// mixer makes targets that lie between the one that passed and the one that fails.
type mixer struct {
	Changes []changes.Difference
	// with gives the target that has the changes at those places.
	with     func(places []int) eval.TargetSpec
	isTapped bool
}

func (b *Breakage) mixer() (*mixer, error) {
	before, err := targetNamed(&b.Before, b.Passed)
	if err != nil {
		return nil, err
	}
	after, err := targetNamed(&b.After, b.Failed.Target)
	if err != nil {
		return nil, err
	}
	for _, target := range []eval.TargetSpec{before, after} {
		if target.Chat == nil && target.Tap == nil {
			return nil, fmt.Errorf("%s is not a model target and has no tap: its prompt and tools are out of Audition's reach, so blame cannot mix two versions of them; "+
				"give it a tap, as in tap: openai, and run both versions again, or let minimize find the turns that matter", target.Name)
		}
	}
	switch {
	case before.Chat != nil && after.Chat != nil:
		return modelMixer(before, after)
	case before.Tap != nil && after.Tap != nil:
		return b.agentMixer(before, after)
	}
	return nil, fmt.Errorf("of %s and %s, one is a model and the other an agent, so blame cannot mix them", before.Name, after.Name)
}

func modelMixer(before, after eval.TargetSpec) (*mixer, error) {
	set := changes.Between(before.Chat, after.Chat)
	if len(set.Changes) == 0 {
		return nil, errors.New("both targets have the same prompt, tools, parameters and model, so there is no change to blame; " +
			"the script, a check or a variable may have changed, or the model varies, which --attempts 5 on a run would show")
	}
	return &mixer{Changes: set.Changes, with: func(places []int) eval.TargetSpec {
		after.Chat = set.With(places)
		return after
	}}, nil
}

// agentMixer plays the later agent, and has its tap rewrite its requests.
func (b *Breakage) agentMixer(before, after eval.TargetSpec) (*mixer, error) {
	if !b.Earlier.Seen() || !b.Later.Seen() {
		return nil, errors.New("one side has no model calls of this script, so its prompts are not known; see that the agent's requests come through the tap, and run it again")
	}
	set := changes.BetweenTapped(before.Tap, after.Tap, &b.Earlier, &b.Later)
	if len(set.Changes) == 0 {
		return nil, errors.New("the agent gave its models the same prompts and tools on both sides, so the cause is in the agent's code or its data; " +
			"or else the script or a check has changed, or the model varies, which --attempts 5 on a run would show")
	}
	return &mixer{Changes: set.Changes, isTapped: true, with: func(places []int) eval.TargetSpec {
		after.Tap = set.With(places)
		return after
	}}, nil
}

func targetNamed(s *eval.Suite, name string) (eval.TargetSpec, error) {
	target := s.Target(name)
	if target == nil {
		return eval.TargetSpec{}, fmt.Errorf("the suite has no target %q", name)
	}
	return *target, nil
}
