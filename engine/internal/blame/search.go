package blame

import (
	"cmp"
	"fmt"
	"sort"

	"audition/engine/eval"
	"audition/engine/internal/shrink"
	"audition/internal/plain"
)

// flakyConfirmations is how often an answer that comes and goes must fail again, while the earlier target keeps passing.
const flakyConfirmations = 6

// furtherSearches bounds the search for a cause whose undoing mends the script.
const furtherSearches = 3

// blameSearch looks for the fewest changes that fail. The candidate with none is the earlier target.
type blameSearch struct {
	*shrink.Search
	confirmed bool
	// inCode means that the target is an agent, whose own code every mixture runs as it is now.
	inCode bool
}

func newBlameSearch(changes int, options Options, play func([]int) (eval.Status, string, error)) *blameSearch {
	s := &blameSearch{Search: shrink.New(changes, options.Budget, options.Repeats, options.Flaky)}
	s.Play, s.Between, s.Outage = play, s.checkEarlier, ErrNoCause
	return s
}

func (s *blameSearch) run() (cause []int, otherCauses bool, err error) {
	if err := s.checkEnds(); err != nil {
		return nil, false, err
	}
	cause, confirmed := s.confirmedCause()
	if s.Ended() {
		return s.Smallest, false, s.Err
	} else if !confirmed {
		return nil, false, fmt.Errorf("%w: the failure comes and goes too much; try --repeats 10 with a larger --budget", ErrNoCause)
	}
	s.confirmed = true
	rest := shrink.Without(s.All, cause...)
	if !s.Fails(rest) {
		return cause, false, s.Err
	}
	// Undoing these would not mend the script. They may be half of a harmless edit, as when a rule is reworded in another place.
	for range furtherSearches {
		s.Smallest = rest
		next, confirmed := s.confirmedCause()
		if !confirmed {
			break
		}
		if unmeasured := s.Unmeasured; !s.Fails(shrink.Without(s.All, next...)) && !s.Ended() && s.Unmeasured == unmeasured {
			return next, false, nil
		}
		rest = shrink.Without(rest, next...)
		if !s.Fails(rest) {
			break
		}
	}
	return cause, true, s.Err
}

func (s *blameSearch) confirmedCause() (cause []int, confirmed bool) {
	cause, steady := s.Isolate(s.narrow)
	return cause, steady || s.Confirm(cause, flakyConfirmations, flakyConfirmations*s.Tries())
}

// narrow halves the changes in search of the last one that the failure needs, and again among those before it, until the
// ones found are enough. That suits a few causes among many. Shrinking, with more patience, then drops any that noise let in.
func (s *blameSearch) narrow() []int {
	var needed []int
	for suspects := s.Smallest; len(suspects) > 0 && !s.Fails(needed); {
		last := sort.Search(len(suspects)-1, func(i int) bool { return s.Fails(shrink.With(needed, suspects[:i+1]...)) })
		needed, suspects = shrink.With(needed, suspects[last]), suspects[:last]
	}
	patience := cmp.Or(s.Repeats, s.Tries()+shrink.FlakyRepeats)
	return s.Reduce(needed, func(candidate []int) bool { return s.FailsWithin(candidate, patience) })
}

// checkEnds makes sure that the later target still gives the failure, and that the earlier one does not.
func (s *blameSearch) checkEnds() error {
	if !s.Reproduce() {
		return cmp.Or(s.Err, fmt.Errorf("%w: %w in %s with the later target", ErrNoCause, shrink.ErrNotReproduced, plain.Count(s.Replays, "replay")))
	}
	earlier := s.Tally(nil)
	for !s.Ended() && earlier.Misses() == 0 {
		s.checkEarlier()
	}
	earlier.Closed = true
	if s.Exhausted {
		return fmt.Errorf("%w: the replays ran out before the earlier target was tried; raise --budget", ErrNoCause)
	}
	return s.Err
}

// checkEarlier plays the earlier target, and ends the search if that fails as well.
func (s *blameSearch) checkEarlier() {
	if s.Replay(nil) != eval.Failed {
		return
	}
	s.Err = fmt.Errorf("%w: the earlier target now fails in the same way, so the cause lies in the script, a check, the provider or chance", ErrNoCause)
	if s.inCode {
		s.Err = fmt.Errorf("%w: the agent fails in the same way with its earlier prompts, tools and model, so the cause is in the agent's code or its data, "+
			"unless the script or a check has changed", ErrNoCause)
	}
}
