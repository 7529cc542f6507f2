package compare

import (
	"audition/internal/attempts"
)

// What became of a script. These are the values of report.Change.
const (
	Regressed  = "regressed"
	Fixed      = "fixed"
	Flaky      = "flaky"
	Same       = "same"
	Added      = "added"
	Removed    = "removed"
	Edited     = "edited"
	Unmeasured = "unmeasured"
)

// Change says what became of the script.
func (m *Pairing) Change() string {
	change := m.outcomeChange()
	switch {
	case change != Same && change != Flaky && change != Fixed:
	case m.NewFailure && !m.Edits.none():
		return Edited
	case m.NewFailure || len(m.Unexcused) > 0:
		return Unmeasured
	}
	return change
}

func (m *Pairing) outcomeChange() string {
	switch {
	case m.Before == nil:
		return Added
	case m.After == nil:
		return Removed
	case m.Finding.Regressed:
		return Regressed
	}
	before, after := attempts.Trials(m.Before.All()), attempts.Trials(m.After.All())
	switch {
	case before.Total == 0 || after.Total == 0:
		return Unmeasured
	case m.Finding.Fixed && after.Passed > 0:
		return Fixed
	case m.Finding.Suspect:
		return Flaky
	case !before.Plus(after).Mixed():
		return Same
	case m.Edits.none() || m.Evidence.Before.Mixed() || m.Evidence.After.Mixed() || (before.Mixed() && after.Mixed()):
		return Flaky
	}
	return Edited
}
