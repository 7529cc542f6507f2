package app

import (
	"encoding/json"

	"audition/engine/eval"
	"audition/internal/plain"
)

// recentRuns is how far back flakiness counts, so that a script that was mended loses the label.
const recentRuns = 20

// RunStatus is how a script came out in one run, over all its attempts.
type RunStatus uint8

// The statuses. RunFlaky means that some attempts passed and some failed.
const (
	NotPlayed RunStatus = iota
	RunPassed
	RunFailed
	RunFlaky
	RunErrored
	RunPending
)

func runStatusOf(a Attempts) RunStatus {
	switch {
	case a.Mixed():
		return RunFlaky
	case a.Status() == eval.Failed:
		return RunFailed
	case a.Status() == eval.Errored:
		return RunErrored
	case a.Status() == eval.Pending:
		return RunPending
	}
	return RunPassed
}

func (s RunStatus) String() string {
	return [...]string{"not played", "passed", "failed", "flaky", "errored", "pending"}[s]
}

// Sign is the status in one cell.
func (s RunStatus) Sign() string {
	switch s {
	case NotPlayed:
		return " "
	case RunFlaky:
		return "~"
	}
	return plain.Sign(eval.Status(s.String()))
}

// MarshalJSON gives null for a run that did not have the script.
func (s RunStatus) MarshalJSON() ([]byte, error) {
	if s == NotPlayed {
		return []byte("null"), nil
	}
	return json.Marshal(s.String())
}

// measured is false where a run says nothing of the bot.
func (s RunStatus) measured() bool { return s == RunPassed || s == RunFailed || s == RunFlaky }

// ScriptHistory is one script on one target, across runs.
type ScriptHistory struct {
	eval.ScriptOnTarget
	// Statuses has an entry for each session of the history.
	Statuses []RunStatus `json:"statuses"`
	// FailingSince is the id of the session from which on no attempt has passed, or nil.
	FailingSince *string `json:"failing_since"`
	Flaky        bool    `json:"flaky"`
	// Changes are those to the prompt, the tools and the model in that session.
	Changes []eval.Difference `json:"changes,omitempty"`

	// Since is the place of that session or, for a script that is not failing, of its latest result.
	// Before is the place of the result before it, or -1.
	Since  int `json:"-"`
	Before int `json:"-"`
}

// PreviousResult is the place of the last run before the given one in which the script passed or failed, or -1.
func (s *ScriptHistory) PreviousResult(place int) int {
	place--
	for place >= 0 && !s.Statuses[place].measured() {
		place--
	}
	return place
}

func (s *ScriptHistory) conclude(runs []HistoryRun) {
	s.Since = s.PreviousResult(len(runs))
	s.Before = -1
	if s.Since < 0 {
		s.Since = len(runs) - 1
		return
	}
	failing := s.Statuses[s.Since] == RunFailed
	s.Before = s.PreviousResult(s.Since)
	for failing && s.Before >= 0 && s.Statuses[s.Before] == RunFailed {
		s.Since = s.Before
		s.Before = s.PreviousResult(s.Since)
	}
	if s.Statuses[len(runs)-1] == NotPlayed {
		return // it has left the suite
	}
	if failing {
		s.FailingSince = &runs[s.Since].ID
	}
	s.Flaky = s.isFlaky(runs)
}

// isFlaky is true if attempts disagreed within a run, if the result changed three times or more, or if
// it failed once between passes with no new commits to explain that. Breaking and being mended is not flaky.
func (s *ScriptHistory) isFlaky(runs []HistoryRun) bool {
	var places []int
	for place := s.PreviousResult(len(runs)); place >= 0 && len(places) < recentRuns; place = s.PreviousResult(place) {
		places = append(places, place)
	}
	changes, failedInARow := 0, 0
	for failedInARow < len(places) && s.Statuses[places[failedInARow]] == RunFailed {
		failedInARow++
	}
	const brokenAfter = 3
	if failedInARow >= brokenAfter {
		return false // whatever it was, it is broken now
	}
	for i, place := range places {
		if s.Statuses[place] == RunFlaky {
			return true
		}
		if i == 0 || s.Statuses[place] == s.Statuses[places[i-1]] {
			continue
		}
		changes++
		loneFailure := s.Statuses[place] == RunFailed && i+1 < len(places) && s.Statuses[places[i+1]] == RunPassed
		if loneFailure && (!codeMayDiffer(runs[place], runs[places[i-1]]) || !codeMayDiffer(runs[place], runs[places[i+1]])) {
			return true
		}
	}
	return changes >= 3
}

// codeMayDiffer is true where git shows that something was edited between two runs.
func codeMayDiffer(a, b HistoryRun) bool {
	return a.Commit != nil && b.Commit != nil && (*a.Commit != *b.Commit || a.Dirty || b.Dirty)
}

// Finding says in a harmless line what stands out about the script. It is empty if nothing does.
func (s *ScriptHistory) Finding(runs []HistoryRun) string {
	var since string
	switch {
	case s.FailingSince != nil && s.Before < 0:
		since = "has never passed"
	case s.FailingSince != nil:
		since = "failing since " + runs[s.Since].String()
	}
	switch {
	case s.Flaky && since != "":
		return "flaky, and " + since
	case s.Flaky:
		return "flaky"
	}
	return since
}
