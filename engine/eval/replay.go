package eval

import "slices"

// ScoreOutcome names the trajectory in which an imported script holds what its conversation changed.
const ScoreOutcome = "outcome"

// Outcome is the script's check of that name, or nil. The tools under its Except only read.
func (s *Script) Outcome() *CheckSpec {
	at := slices.IndexFunc(s.ConversationChecks, func(c CheckSpec) bool { return c.Type == "trajectory" && c.Name == ScoreOutcome })
	if at < 0 {
		return nil
	}
	return &s.ConversationChecks[at]
}

// What a model is told when it replays a log and makes a call that the log lacks.
const (
	// NotAvailable is the error of a lookup.
	NotAvailable = "This information is not available right now."
	// NotLogged is the result of any other call, which counts as made.
	NotLogged = "The call was received. Its result is not available."
)
