package report

import (
	"fmt"

	"audition/engine/report/internal/analysis/compare"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

func comparisonNotes(c *Comparison, paired []*compare.Pairing) []string {
	var judges, offline, checks, scripts, suspects, unrepeated int
	for _, m := range paired {
		judges += values.OneIf(m.Edits.Judges && !m.Edits.OfflineRules)
		offline += values.OneIf(m.OlderOffline)
		checks += values.OneIf(m.Edits.Checks || m.Edits.Metrics)
		scripts += values.OneIf(m.Edits.Script)
		suspects += values.OneIf(m.Finding.Suspect && !m.Finding.Regressed)
		unrepeated += values.OneIf(m.Finding.Regressed && m.Evidence.After.Total == 1)
	}
	var newFailures, unmeasured, lost int
	var lostChecks, otherCalls []string
	for i := range c.Scripts {
		newFailures += values.OneIf(c.Scripts[i].NewFailure)
		unmeasured += values.OneIf(c.Scripts[i].After.hasGaps())
		if names := c.Scripts[i].lostChecks(); names != nil {
			lost, lostChecks = lost+1, append(lostChecks, names...)
		}
		if c.Scripts[i].CallsChanged && c.Scripts[i].Change == Same {
			otherCalls = append(otherCalls, c.Scripts[i].Script)
		}
	}
	notes := []string{}
	note := func(count int, format string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, plain.Count(count, "script")))
		}
	}
	note(judges, "the judges or their pass mark differ for %s, so a change in their verdicts is not put down to the bot.")
	note(offline, "another version of the offline judge scored %s on the earlier side; `audition rescore` that session to compare its verdicts.")
	note(checks, "the suite's checks differ for %s; only the unchanged ones were compared.")
	note(scripts, "edits changed %s; only what they do not touch was compared.")
	note(newFailures, "the earlier side has no like result for the failures of %s, so it does not excuse them.")
	note(unmeasured, "on the later side, %s had errors or did not finish.")
	note(suspects, "%s went from passing to always failing, which chance could explain with a bot this flaky; `run --baseline` plays more attempts to tell.")
	note(unrepeated, "%s regressed on a single attempt; if the bot's answers vary, use --attempts or `run --baseline`, which confirms.")
	if lost > 0 {
		notes = append(notes, fmt.Sprintf("in %s, checks that were measured are now skipped, which is no pass: %s.", plain.Count(lost, "script"), wording.Names(lostChecks)))
	}
	if len(otherCalls) > 0 {
		notes = append(notes, fmt.Sprintf("the outcome is the same, but the tool calls changed, in %s.", wording.Names(otherCalls)))
	}
	for i := range c.Targets {
		if t := &c.Targets[i]; t.FellWithEdits {
			notes = append(notes, fmt.Sprintf("with the edited scores counted, the pass rate of %s fell by more than chance; `run --baseline` does not excuse that.",
				plain.Excerpt(t.After.Name, wording.NameLimit)))
		}
	}
	return notes
}

// lead says in a line each what broke and what was fixed.
func (c *Comparison) lead() []string {
	var broke, fixed []string
	for i := range c.Scripts {
		s := &c.Scripts[i]
		name := s.Script
		if len(c.Targets) > 1 {
			name += " on " + s.Target
		}
		if s.Change == Regressed || s.NewFailure {
			broke = append(broke, name)
		} else if s.Change == Fixed {
			fixed = append(fixed, name)
		}
	}
	var lines []string
	if len(broke) > 0 {
		lines = append(lines, fmt.Sprintf("Broke (%d): %s", len(broke), wording.Names(broke)))
	}
	if len(fixed) > 0 {
		lines = append(lines, fmt.Sprintf("Fixed (%d): %s", len(fixed), wording.Names(fixed)))
	}
	return lines
}
