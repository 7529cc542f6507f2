package gate

import (
	"fmt"

	"audition/internal/plain"
	"audition/internal/wording"
)

// notes are what a reader must know to take the comparison rightly.
func (c *Comparison) notes(paired []*evidence) []string {
	notes := []string{}
	note := func(scripts int, format string) {
		if scripts > 0 {
			notes = append(notes, fmt.Sprintf(format, plain.Count(scripts, "script")))
		}
	}
	count := func(matches func(*evidence) bool) (n int) {
		for _, e := range paired {
			if matches(e) {
				n++
			}
		}
		return n
	}
	note(count(func(e *evidence) bool { return e.edits.judges && !e.edits.offlineVerdicts }),
		"the judges or their pass mark differ for %s, so a change in their verdicts is not put down to the bot.")
	note(count(func(e *evidence) bool { return e.edits.otherOffline }),
		"another version of the offline judge scored %s on the earlier side; `audition rescore` that session to compare its verdicts.")
	note(count(func(e *evidence) bool { return e.edits.checks || e.edits.metrics }),
		"the suite's checks differ for %s; only the unchanged ones were compared.")
	note(count(func(e *evidence) bool { return e.edits.script }),
		"edits changed %s; only what they do not touch was compared.")
	note(c.count(hasNewFailure),
		"the earlier side has no like result for the failures of %s, so it does not excuse them.")
	note(c.count(isUnsteady),
		"the earlier side showed no noise, and %s now failed at times. If the bot was always like that, make a new baseline with more --attempts, so that it shows.")
	note(c.count(hasErrors),
		"on the later side, %s had errors or did not finish.")
	note(count((*evidence).suspect),
		"%s went from passing to always failing, which chance could explain with a bot this flaky; `run --baseline` plays more attempts to tell.")
	note(count(func(e *evidence) bool { return e.regressed() && len(e.breaches) == 0 && e.all.After.Total == 1 }),
		"%s regressed on a single attempt; if the bot's answers vary, use --attempts or `run --baseline`, which confirms.")

	var lostChecks, otherCalls []string
	for i := range c.Scripts {
		s := &c.Scripts[i]
		lostChecks = append(lostChecks, s.lostChecks()...)
		if s.CallsChanged && s.Change == Same {
			otherCalls = append(otherCalls, s.Script)
		}
	}
	if len(lostChecks) > 0 {
		notes = append(notes, fmt.Sprintf("in %s, checks that were measured are now skipped, which is no pass: %s.",
			plain.Count(c.count(hasLostChecks), "script"), wording.Names(lostChecks)))
	}
	if len(otherCalls) > 0 {
		notes = append(notes, fmt.Sprintf("the outcome is the same, but the tool calls changed, in %s.", wording.Names(otherCalls)))
	}
	for i := range c.Targets {
		if c.Targets[i].FellWithEdits {
			notes = append(notes, fmt.Sprintf("with the edited scores counted, the pass rate of %s fell by more than chance.",
				plain.Excerpt(c.Targets[i].After.Name, wording.NameLimit)))
		}
	}
	return notes
}
