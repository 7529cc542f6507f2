package report

import (
	"audition/engine/eval"
	"audition/internal/gate"
	"audition/internal/scoreboard"
)

// Compare says what changed from session a to session b. Targets pair by name, or as the only one of each.
// The comparison's Gate method says whether b passes against a as its baseline.
func Compare(a, b *eval.Session) (Comparison, error) { return gate.Compare(a, b) }

// CompareAcross says what changed from one session's target to another's. The sessions may be the same.
func CompareAcross(a *eval.Session, targetA string, b *eval.Session, targetB string) (Comparison, error) {
	c := gate.Comparer{Before: targetA, After: targetB}
	c.Add(a, b)
	return c.Result()
}

// Scoreboard sums a session up by target, in the suite's order.
func Scoreboard(s *eval.Session) []TargetStats {
	var totals scoreboard.Totals
	totals.Add(s)
	return totals.Stats()
}

// Compare's errors wrap one of these. The comparison is filled in all the same, with the verdict inconclusive.
var (
	ErrNothingInCommon = gate.ErrNothingInCommon
	ErrInconclusive    = gate.ErrInconclusive
)

// The results of Compare and Scoreboard.
type (
	Comparison   = gate.Comparison
	Verdict      = gate.Verdict
	Side         = gate.Side
	TargetChange = gate.TargetChange
	ScriptChange = gate.ScriptChange
	Change       = gate.Change
	Record       = gate.Record
	Divergence   = gate.Divergence
	FieldChange  = gate.FieldChange
	ScoreChange  = gate.ScoreChange
	CheckChange  = gate.CheckChange

	TargetStats = scoreboard.TargetStats
	CheckStats  = scoreboard.CheckStats
	FlakyScript = scoreboard.FlakyScript
	Interval    = scoreboard.Interval
)

// What a comparison says of the bot.
const (
	VerdictRegressed    = gate.VerdictRegressed
	VerdictImproved     = gate.VerdictImproved
	VerdictNoChange     = gate.VerdictNoChange
	VerdictInconclusive = gate.VerdictInconclusive
)

// What became of one script.
const (
	Regressed  = gate.Regressed
	Fixed      = gate.Fixed
	Flaky      = gate.Flaky
	Same       = gate.Same
	Added      = gate.Added
	Removed    = gate.Removed
	Edited     = gate.Edited
	Unmeasured = gate.Unmeasured
)
