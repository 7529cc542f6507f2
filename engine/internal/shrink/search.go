// Package shrink finds the fewest items that give a failure: turns for minimize, differences for blame.
// It keeps to a budget of replays, and allows for faults and for a failure that comes and goes.
package shrink

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
)

const (
	defaultBudget = 100
	// FlakyRepeats is how often a candidate is played once the target has shown that it varies.
	FlakyRepeats = 4
	// firstTries is how often all the items are played before their failure counts as gone.
	firstTries = 6
	// steadyConfirmations is how often in a row an answer must fail again for the failure to count as steady.
	steadyConfirmations = 3
	// maxFaultsInARow tells an outage from a target that rejects some candidates.
	maxFaultsInARow = 6
)

// ErrNotReproduced means that playing a failed conversation again did not give the same failure.
var ErrNotReproduced = errors.New("the failure did not come back")

// Search is the state of one search. A candidate is a sorted list of indexes into the items.
type Search struct {
	// Play plays a candidate once. It gives Failed for the same failure, Skipped for another failure,
	// Errored with a reason for a fault, and Pending if it was stopped.
	Play func(candidate []int) (status eval.Status, reason string, err error)
	// Between, if set, is called between the replays that confirm an answer.
	Between func()
	// Stop, once closed, ends the search as a spent budget does.
	Stop <-chan struct{}
	// Outage is wrapped in the error for too many faults in a row.
	Outage error
	// Budget bounds the replays. Repeats, if not 0, is how often a candidate must miss the failure.
	Budget, Repeats int
	// Flaky means that the failure is known to come and go.
	Flaky bool

	// All is the candidate with every item, and Smallest the shortest one that failed.
	All, Smallest []int
	Replays       int
	// Unmeasured counts the candidates that were given up for their faults.
	Unmeasured int
	// Exhausted means that the budget ran out or the search was stopped.
	Exhausted bool
	Err       error

	tallies      map[string]*Tally
	faultsInARow int
}

// Tally is how a candidate's replays went.
type Tally struct {
	Failed bool
	// Closed means that it counts as not failing, with no further replay.
	Closed bool

	passes, otherFailures, faultsInARow int
}

// Misses counts the measured replays that did not give the failure.
func (t *Tally) Misses() int { return t.passes + t.otherFailures }

// New prepares a search among so many items. A budget of 0 means 100 replays.
func New(items, budget, repeats int, flaky bool) *Search {
	all := make([]int, items)
	for i := range all {
		all[i] = i
	}
	return &Search{
		Budget:   cmp.Or(budget, defaultBudget),
		Repeats:  repeats,
		Flaky:    flaky,
		All:      all,
		Smallest: all,
		tallies:  map[string]*Tally{},
	}
}

// Key makes a candidate usable as the key of a map.
func Key(candidate []int) string { return fmt.Sprint(candidate) }

// Tally returns the record of a candidate's replays.
func (s *Search) Tally(candidate []int) *Tally {
	key := Key(candidate)
	if s.tallies[key] == nil {
		s.tallies[key] = &Tally{}
	}
	return s.tallies[key]
}

// Reproduce reports whether all the items still give the failure.
func (s *Search) Reproduce() bool {
	failed := s.FailsWithin(s.All, max(firstTries, s.Repeats))
	if s.Tally(s.All).Misses() > 0 {
		s.Flaky = true
	}
	return failed
}

// Isolate calls narrow for an answer, and reports whether that answer then failed every time.
// If it did not, the failure is flaky and a single pass proves little, so narrow is called again.
func (s *Search) Isolate(narrow func() []int) (fewest []int, steady bool) {
	fewest = narrow()
	if s.Flaky {
		return fewest, false
	}
	steady = s.Confirm(fewest, steadyConfirmations, steadyConfirmations)
	if steady || s.Ended() {
		return fewest, steady
	}
	s.Flaky = true
	return narrow(), false
}

// Confirm reports whether a candidate fails as often as wanted, within so many new replays.
func (s *Search) Confirm(candidate []int, wanted, tries int) bool {
	for ; wanted > 0 && tries >= wanted && !s.Ended(); tries-- {
		if s.Replay(candidate) == eval.Failed {
			wanted--
		}
		if wanted > 0 && s.Between != nil {
			s.Between()
		}
	}
	return wanted == 0
}

// Tries is how often a candidate must miss the failure before that is believed.
func (s *Search) Tries() int {
	if s.Flaky {
		return cmp.Or(s.Repeats, FlakyRepeats)
	}
	return cmp.Or(s.Repeats, 1)
}

// Fails reports whether a candidate gives the failure.
func (s *Search) Fails(candidate []int) bool { return s.FailsWithin(candidate, s.Tries()) }

// Passes reports whether a candidate passed every time. Another failure is no pass.
func (s *Search) Passes(candidate []int) bool {
	t := s.Tally(candidate)
	return !s.Fails(candidate) && t.passes >= s.Tries() && t.otherFailures == 0
}

// FailsWithin plays a candidate until it gives the failure or has missed it so many times.
func (s *Search) FailsWithin(candidate []int, tries int) bool {
	t := s.Tally(candidate)
	for !t.Failed && !t.Closed && t.Misses() < tries && !s.Ended() {
		if t.faultsInARow > 0 && len(candidate) < len(s.All) {
			s.retryAfterFault(candidate)
		} else {
			s.Replay(candidate)
		}
	}
	return t.Failed
}

// retryAfterFault gives a candidate a second chance. After a second fault the target is taken to
// reject this candidate, so the two count as one towards an outage.
func (s *Search) retryAfterFault(candidate []int) {
	s.faultsInARow = max(s.faultsInARow-1, 0)
	if s.Replay(candidate) == eval.Errored {
		s.Tally(candidate).Closed = true
		s.Unmeasured++
	}
}

// Ended reports that no further replay will be played.
func (s *Search) Ended() bool { return s.Exhausted || s.Err != nil }

// Stopped reports whether Stop is closed.
func (s *Search) Stopped() bool {
	select {
	case <-s.Stop:
		return true
	default:
		return false
	}
}

// Replay plays a candidate once. It gives Pending once the search has ended.
func (s *Search) Replay(candidate []int) eval.Status {
	if s.Replays >= s.Budget || s.Stopped() {
		s.Exhausted = true
	}
	if s.Ended() {
		return eval.Pending
	}
	s.Replays++
	status, reason, err := s.Play(candidate)
	s.Err = err
	s.Exhausted = status == eval.Pending
	if s.Ended() {
		return eval.Pending
	}
	t := s.Tally(candidate)
	switch status {
	case eval.Errored:
		t.faultsInARow++
		s.faultsInARow++
		if s.faultsInARow == maxFaultsInARow {
			s.Err = fmt.Errorf("%w: replay after replay could not be measured: %s", s.Outage, reason)
		}
		return status
	case eval.Failed:
		s.NoteFailure(candidate)
	case eval.Passed:
		t.passes++
	default:
		t.otherFailures++
	}
	t.faultsInARow = 0
	s.faultsInARow = 0
	return status
}

// NoteFailure records that a candidate gave the failure.
func (s *Search) NoteFailure(candidate []int) {
	s.Tally(candidate).Failed = true
	if len(candidate) < len(s.Smallest) {
		s.Smallest = slices.Clone(candidate)
	}
}
