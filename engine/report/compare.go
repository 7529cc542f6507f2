package report

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/compare"
	"audition/engine/report/internal/analysis/gate"
	"audition/internal/attempts"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

// maxBlind is the share of conversations, or of scripts, that may be beyond comparing in a verdict other than "regressed".
const maxBlind = 0.2

// Compare says what changed from session a to session b. Targets pair by name, or as the only one of each.
func Compare(a, b *eval.Session) (Comparison, error) {
	var c Comparer
	c.Add(a, b)
	return c.Result()
}

// CompareAcross says what changed from one session's target to another's. The sessions may be the same.
func CompareAcross(a *eval.Session, targetA string, b *eval.Session, targetB string) (Comparison, error) {
	c := Comparer{Before: targetA, After: targetB}
	c.addAcross(a, b)
	return c.Result()
}

// Confirmations lists the confirming attempts to play next: one for each script that looks newly
// broken and is not yet settled. Play them, add them to current, and ask again until there are none.
func Confirmations(baseline, current *eval.Session) []eval.Key {
	return compare.Confirmations(baseline, current)
}

func hasTarget(s *eval.Session, name string) error {
	if names := attempts.Targets(s); !slices.Contains(names, name) {
		return fmt.Errorf("%w: session %s has no target %q, only %s", ErrNothingInCommon, wording.SessionTitle(s.Name, s.ID), name, strings.Join(names, ", "))
	}
	return nil
}

func (c *Comparison) fill(pairings []*compare.Pairing, trends *compare.Trends) error {
	compare.FindUnexcused(pairings)
	c.Scripts = make([]ScriptChange, len(pairings))
	for i, m := range pairings {
		c.Scripts[i] = scriptChangeOf(m)
		m.Forget()
	}
	paired := slices.DeleteFunc(pairings, func(m *compare.Pairing) bool { return !m.Paired() })
	if len(paired) == 0 {
		return c.giveUp(fmt.Errorf("%w: %s and %s share no script on a target of the same name; compare runs of one suite, or choose targets as SESSION:TARGET",
			ErrNothingInCommon, c.Before, c.After))
	}
	c.Targets, c.Notes = values.Map(trends.Result(), targetChangeOf), comparisonNotes(c, paired)
	if c.Verdict = c.verdict(); c.Verdict == VerdictRegressed {
		return nil
	}
	if err := c.blindness(paired); err != nil {
		return c.giveUp(err)
	}
	return nil
}

func (c *Comparison) giveUp(err error) error {
	c.Verdict, c.Problem = VerdictInconclusive, err.Error()
	c.Targets, c.Scripts, c.Notes = values.OrEmpty(c.Targets), values.OrEmpty(c.Scripts), values.OrEmpty(c.Notes)
	return err
}

func (c *Comparison) verdict() Verdict {
	trending := func(v Verdict) bool {
		return slices.ContainsFunc(c.Targets, func(t TargetChange) bool { return t.Trend == v })
	}
	switch {
	case c.Count(Regressed) > 0 || trending(VerdictRegressed):
		return VerdictRegressed
	case c.Count(Fixed) > 0 || trending(VerdictImproved):
		return VerdictImproved
	}
	return VerdictNoChange
}

// blindness says why the lack of a regression would prove nothing.
func (c *Comparison) blindness(paired []*compare.Pairing) error {
	for _, t := range c.Targets {
		for i, s := range []eval.Summary{t.Before.Summary, t.After.Summary} {
			if blind := s.Errored + s.Pending; float64(blind) > maxBlind*float64(s.Total) {
				side := []Side{c.Before, c.After}[i]
				side.Target = []string{t.Before.Name, t.After.Name}[i]
				return fmt.Errorf("%w: %d of %s of %s errored or did not finish; mend the cause, then `audition resume` it",
					ErrInconclusive, blind, plain.Count(s.Total, "conversation"), side)
			}
		}
	}
	for _, m := range paired {
		if m.Finding.Suspect && !m.Finding.Regressed && m.Evidence.Unmeasured > 0 {
			return fmt.Errorf("%w: %s looks newly broken, but its confirming attempts errored or did not finish; run again",
				ErrInconclusive, wording.ScriptTitle(m.After.Script, m.After.Target))
		}
	}
	// An edit hides nothing where the bot gave the very same replies.
	masked := 0
	for i := range c.Scripts {
		if d := c.Scripts[i].Divergence; c.Scripts[i].Change == Edited && d != nil && (d.BeforeReply != d.AfterReply || len(d.Metadata)+len(d.State)+len(d.BeforeCalls)+len(d.AfterCalls) > 0) {
			masked++
		}
	}
	if float64(masked) > maxBlind*float64(len(paired)) {
		return fmt.Errorf("%w: in %d of %s the replies changed along with the script, checks or judges; `audition rescore` the earlier session to match, or make a new baseline",
			ErrInconclusive, masked, plain.Count(len(paired), "script"))
	}
	return nil
}

func targetChangeOf(t compare.Trend) TargetChange {
	change := TargetChange{statsOf(t.Before), statsOf(t.After), t.PValue, VerdictNoChange, t.FellWithEdits}
	switch t.Direction {
	case gate.Fell:
		change.Trend = VerdictRegressed
	case gate.Rose:
		change.Trend = VerdictImproved
	}
	return change
}
