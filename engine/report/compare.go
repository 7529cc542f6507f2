package report

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/gate"
	"audition/engine/report/internal/stats"
	"audition/internal/plain"
)

// maxBlind is the share of conversations, or of scripts, that may be beyond comparing in a verdict other than "regressed".
const maxBlind = 0.2

// Compare says what changed from session a to session b. Targets pair by name, or as the only one of each.
func Compare(a, b *eval.Session) (Comparison, error) {
	c := Comparison{Before: Side{Session: a.ID, Name: a.Name}, After: Side{Session: b.ID, Name: b.Name}}
	err := c.fill(matchSessions(a, b))
	return c, err
}

// CompareAcross says what changed from one session's target to another's. The sessions may be the same.
func CompareAcross(a *eval.Session, targetA string, b *eval.Session, targetB string) (Comparison, error) {
	c := Comparison{Before: Side{a.ID, a.Name, targetA}, After: Side{b.ID, b.Name, targetB}}
	if err := hasTarget(a, targetA); err != nil {
		return c, c.giveUp(err)
	}
	if err := hasTarget(b, targetB); err != nil {
		return c, c.giveUp(err)
	}
	err := c.fill(matchUp(a, b, map[string]string{targetB: targetA}, nil))
	return c, err
}

// Confirmations lists the confirming attempts to play next: one for each script that looks newly
// broken and is not yet settled. Play them, add them to current, and ask again until there are none.
func Confirmations(baseline, current *eval.Session) []eval.Key {
	var keys []eval.Key
	for _, m := range matchSessions(baseline, current) {
		if !m.finding.Replay {
			continue
		}
		last := slices.MaxFunc(m.after.all(), func(a, b *eval.Conversation) int { return a.Attempt - b.Attempt })
		keys = append(keys, eval.Key{Script: last.Script, Target: last.Target, Attempt: last.Attempt + 1})
	}
	return keys
}

func hasTarget(s *eval.Session, name string) error {
	if names := targetsOf(s); !slices.Contains(names, name) {
		return fmt.Errorf("%w: session %s has no target %q, only %s", ErrNothingInCommon, sessionTitle(s.Name, s.ID), name, strings.Join(names, ", "))
	}
	return nil
}

func matchSessions(a, b *eval.Session) []*matchup {
	before, after := targetsOf(a), targetsOf(b)
	if len(before) == 1 && len(after) == 1 {
		return matchUp(a, b, map[string]string{after[0]: before[0]}, nil)
	}
	partners := make(map[string]string)
	for _, name := range after {
		partners[name] = name
	}
	return matchUp(a, b, partners, before)
}

func (c *Comparison) fill(matchups []*matchup) error {
	c.Scripts = make([]ScriptChange, len(matchups))
	for i, m := range matchups {
		c.Scripts[i] = m.scriptChange()
	}
	paired := slices.DeleteFunc(matchups, func(m *matchup) bool { return !m.paired() })
	if len(paired) == 0 {
		return c.giveUp(fmt.Errorf("%w: %s and %s share no script on a target of the same name; compare runs of one suite, or choose targets as SESSION:TARGET",
			ErrNothingInCommon, c.Before, c.After))
	}
	c.Targets, c.Notes = targetChanges(paired), comparisonNotes(c, paired)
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
	c.Targets, c.Scripts, c.Notes = orEmpty(c.Targets), orEmpty(c.Scripts), orEmpty(c.Notes)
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
func (c *Comparison) blindness(paired []*matchup) error {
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
		if m.finding.Suspect && !m.finding.Regressed && m.evidence.Unmeasured > 0 {
			return fmt.Errorf("%w: %s looks newly broken, but its confirming attempts errored or did not finish; run again",
				ErrInconclusive, playTitle(m.after.script, m.after.target))
		}
	}
	// An edit hides nothing where the bot gave the very same replies.
	masked := 0
	for i := range c.Scripts {
		if d := c.Scripts[i].Divergence; c.Scripts[i].Change == Edited && d != nil && (d.BeforeReply != d.AfterReply || len(d.Metadata) > 0) {
			masked++
		}
	}
	if float64(masked) > maxBlind*float64(len(paired)) {
		return fmt.Errorf("%w: in %d of %s the replies changed along with the script, checks or judges; `audition rescore` the earlier session to match, or make a new baseline",
			ErrInconclusive, masked, plain.Count(len(paired), "script"))
	}
	return nil
}

// targetChanges leaves confirming attempts out: they were chosen for having failed, and would pass for a rise in cost.
func targetChanges(paired []*matchup) []TargetChange {
	var names []string
	byTarget := make(map[string][]*matchup)
	for _, m := range paired {
		if byTarget[m.after.target] == nil {
			names = append(names, m.after.target)
		}
		byTarget[m.after.target] = append(byTarget[m.after.target], m)
	}
	changes, tests := make([]TargetChange, len(names)), make([]stats.Tails, len(names))
	for i, name := range names {
		var before, after []*play
		var pairs []stats.Pair
		for _, m := range byTarget[name] {
			before, after = append(before, m.before.planned()), append(after, m.after.planned())
			pairs = append(pairs, m.comparable(m.before.attempts, m.after.attempts))
		}
		tests[i] = stats.PairedTest(pairs)
		changes[i] = TargetChange{statsOf(before[0].target, before), statsOf(name, after), tests[i].TwoSided(), VerdictNoChange}
	}
	for i, direction := range gate.Trends(tests) {
		switch direction {
		case gate.Fell:
			changes[i].Trend = VerdictRegressed
		case gate.Rose:
			changes[i].Trend = VerdictImproved
		}
	}
	return changes
}

func comparisonNotes(c *Comparison, paired []*matchup) []string {
	var judges, checks, scripts, suspects, unrepeated int
	for _, m := range paired {
		judges += oneIf(m.edits.judges)
		checks += oneIf(m.edits.checks || m.edits.metrics)
		scripts += oneIf(m.edits.script)
		suspects += oneIf(m.finding.Suspect && !m.finding.Regressed)
		unrepeated += oneIf(m.finding.Regressed && m.evidence.After.Total == 1)
	}
	var newFailures, unmeasured int
	for i := range c.Scripts {
		newFailures += oneIf(c.Scripts[i].NewFailure)
		unmeasured += oneIf(c.Scripts[i].After.hasGaps())
	}
	notes := []string{}
	note := func(count int, format string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, plain.Count(count, "script")))
		}
	}
	note(judges, "the judges or their pass mark differ for %s, so a change in their verdicts is not put down to the bot.")
	note(checks, "the suite's checks differ for %s; only the unchanged ones were compared.")
	note(scripts, "edits changed %s; only what they do not touch was compared.")
	note(newFailures, "the earlier side has no like result for %s that always failed; `run --baseline` does not excuse that.")
	note(unmeasured, "on the later side, %s had errors or did not finish.")
	note(suspects, "%s went from passing to always failing, which chance could explain with a bot this flaky; `run --baseline` plays more attempts to tell.")
	note(unrepeated, "%s regressed on a single attempt; if the bot's answers vary, use --attempts or `run --baseline`, which confirms.")
	return notes
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// String names the session, and the target if one was chosen.
func (s Side) String() string {
	if s.Target == "" {
		return sessionTitle(s.Name, s.Session)
	}
	return plain.Excerpt(s.Target, nameLimit) + " in " + sessionTitle(s.Name, s.Session)
}
