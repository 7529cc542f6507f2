package gate

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"audition/engine/eval"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/scoreboard"
	"audition/internal/values"
	"audition/internal/wording"
)

// String names the session, and the target if one was chosen.
func (s Side) String() string {
	if s.Target == "" {
		return wording.SessionTitle(s.Name, s.Session)
	}
	return plain.Excerpt(s.Target, wording.NameLimit) + " in " + wording.SessionTitle(s.Name, s.Session)
}

// WriteText tells the reader of a log what changed, where and why.
func (c Comparison) WriteText(w io.Writer) error {
	out := console.New(w)
	out.Line("Comparing %s with %s", c.After, c.Before)
	for _, line := range c.Lead() {
		out.Line("%s", line)
	}
	out.Blank()
	scripts := c.Notable()
	for i, script := range scripts {
		out.Line("%s %s", strings.ToUpper(string(script.Change)), script.Title())
		lines := script.Lines()
		for _, line := range lines {
			out.Line("  %s", line)
		}
		if len(lines) > 0 || i == len(scripts)-1 || scripts[i+1].Change != script.Change {
			out.Blank()
		}
	}
	for i := range c.Targets {
		if lines := c.Targets[i].SetupLines(); len(lines) > 0 {
			for _, line := range lines {
				out.Line("%s", line)
			}
			out.Blank()
		}
		out.Table(c.Targets[i].Table())
		if test := c.TestText(c.Targets[i]); test != "" {
			out.Line("  %s", test)
		}
		out.Blank()
	}
	for _, note := range c.Notes {
		out.Line("Note: %s", note)
	}
	out.Line("Verdict: %s", c.Headline())
	return out.Flush()
}

// changeOrder puts what needs attention first.
func changeOrder() []Change {
	return []Change{Regressed, Edited, Unmeasured, Added, Fixed, Flaky, Removed, Same}
}

// Notable lists the scripts that are not simply the same, the most pressing first.
func (c *Comparison) Notable() []*ScriptChange {
	var scripts []*ScriptChange
	for _, change := range changeOrder() {
		for i := range c.Scripts {
			if s := &c.Scripts[i]; s.Change == change && change != Same {
				scripts = append(scripts, s)
			}
		}
	}
	return scripts
}

// Lead says in a line each what broke and what was fixed.
func (c *Comparison) Lead() []string {
	var lines []string
	broke, fixed := c.BrokeAndFixed()
	if len(broke) > 0 {
		lines = append(lines, fmt.Sprintf("Broke (%d): %s", len(broke), wording.Names(broke)))
	}
	if len(fixed) > 0 {
		lines = append(lines, fmt.Sprintf("Fixed (%d): %s", len(fixed), wording.Names(fixed)))
	}
	return lines
}

// BrokeAndFixed names those scripts, with their targets if there are several. The names are harmless.
func (c *Comparison) BrokeAndFixed() (broke, fixed []string) {
	for i := range c.Scripts {
		s := &c.Scripts[i]
		if s.Broke() {
			broke = append(broke, c.nameOf(s))
		} else if s.Change == Fixed {
			fixed = append(fixed, c.nameOf(s))
		}
	}
	return broke, fixed
}

func (c *Comparison) nameOf(s *ScriptChange) string {
	if len(c.Targets) > 1 {
		return plain.Line(s.Script + " on " + s.Target)
	}
	return plain.Line(s.Script)
}

// Headline is the verdict with its grounds, in one harmless line. It leads with what keeps the gate from passing.
func (c *Comparison) Headline() string {
	text := strings.ReplaceAll(string(c.Verdict), "_", " ")
	if c.Problem != "" {
		return text + "; " + plain.Line(c.Problem)
	}
	if c.Verdict != VerdictRegressed && c.Gate() != eval.Passed {
		text = c.Obstacle() + ", otherwise " + text
	}
	var counts []string
	for _, change := range changeOrder() {
		if n := c.Count(change); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, change))
		}
	}
	text += " (scripts: " + strings.Join(counts, ", ") + ")"
	for i := range c.Targets {
		t := &c.Targets[i]
		if t.Trend != VerdictNoChange {
			text += fmt.Sprintf("; the pass rate of %s went from %s to %s",
				plain.Excerpt(t.After.Name, wording.NameLimit), wording.Percent(t.Before.PassRate), wording.Percent(t.After.PassRate))
		}
	}
	known := c.count(func(s *ScriptChange) bool { return s.Change == Same && s.After.Failed > 0 })
	if known > 0 {
		text += "; " + plain.Count(known, "known failure")
	}
	return text
}

// Obstacle says in a few words what most keeps the gate from passing. It is empty if nothing does.
func (c *Comparison) Obstacle() string {
	scripts := func(matches func(*ScriptChange) bool) string { return plain.Count(c.count(matches), "script") }
	switch {
	case c.count(breachesBan) > 0:
		return scripts(breachesBan) + " breached a ban"
	case c.Count(Regressed) > 0:
		return plain.Count(c.Count(Regressed), "script") + " regressed"
	case c.Verdict == VerdictRegressed:
		return "the pass rate fell"
	case c.count(isFailingAddition) > 0:
		return "an added script fails"
	case c.Verdict == VerdictInconclusive:
		return "too little could be compared"
	case c.count(hasNewFailure) > 0:
		return plain.Count(c.count(hasNewFailure), "new failure") + " with nothing to compare to"
	case c.count(isUnsteady) > 0:
		return scripts(isUnsteady) + " became unsteady"
	case c.count(hasLostChecks) > 0:
		return scripts(hasLostChecks) + " with checks no longer measured"
	case c.count(hasErrors) > 0:
		return scripts(hasErrors) + " could not be measured in full"
	case c.fellWithEdits():
		return "the pass rate fell along with edits"
	}
	return ""
}

// Title names the script, with its record on each side.
func (s *ScriptChange) Title() string {
	title := wording.ScriptTitle(s.Script, s.Target) + " · "
	switch s.Change {
	case Added:
		title += s.After.String()
	case Removed:
		title += s.Before.String()
	default:
		title += s.Before.String() + " → " + s.After.String()
	}
	if len(s.Edits) > 0 {
		title += " · edited " + strings.Join(s.Edits, ", ")
	}
	if s.Suspect {
		title += " · suspect"
	}
	if s.Unsteady {
		title += " · unsteady"
	}
	if s.Breach {
		title += " · breaches a ban"
	}
	return title
}

// String is the record in words, such as "0 of 3 passed (and 0 of 2 confirming)".
func (r Record) String() string {
	text := fmt.Sprintf("%d of %d passed", r.Passed, r.Passed+r.Failed) + wording.IfAny(r.Unmeasured, "not measured")
	if confirming := r.ConfirmingPassed + r.ConfirmingFailed; confirming > 0 {
		text += fmt.Sprintf(" (and %d of %d confirming)", r.ConfirmingPassed, confirming)
	}
	return text
}

// Lines shows the divergence and the unexcused checks, except for a script that is merely flaky.
func (s *ScriptChange) Lines() []string {
	if s.Change == Flaky && !s.Suspect && !s.Unsteady {
		return nil
	}
	var lines []string
	if d := s.Divergence; d != nil {
		lines = append(lines, wording.Place(d.Turn))
		if d.Turn != eval.WholeConversation {
			lines = append(lines, "  user    "+wording.Quote(d.UserMessage))
			if d.BeforeReply == d.AfterReply {
				lines = append(lines, "  reply   "+wording.Quote(d.AfterReply))
			} else {
				lines = append(lines, "  before  "+wording.Quote(d.BeforeReply), "  after   "+wording.Quote(d.AfterReply))
			}
		}
	}
	for _, detail := range s.Details() {
		if utf8.RuneCountInString(detail.Label) > 1 {
			detail.Label = fmt.Sprintf("%-7s", detail.Label)
		}
		lines = append(lines, "  "+detail.Label+" "+detail.Text)
	}
	return lines
}

// Detail is a labelled line. One about a check has its status.
type Detail struct {
	Label, Text string
	Status      eval.Status
}

// Details are what differs besides the replies: calls, fields, state and checks.
func (s *ScriptChange) Details() []Detail {
	var details []Detail
	add := func(label string, texts []string) {
		for _, text := range wording.Bounded(texts) {
			details = append(details, Detail{Label: label, Text: text})
		}
	}
	addScore := func(place string, score ScoreChange) {
		details = append(details, Detail{Label: plain.Sign(score.After), Text: place + score.String(), Status: score.After})
	}
	d := cmp.Or(s.Divergence, &Divergence{})
	if len(d.BeforeCalls)+len(d.AfterCalls) > 0 {
		add("before", wording.Called(d.BeforeCalls))
		add("after", wording.Called(d.AfterCalls))
	}
	add("field", values.Map(d.Metadata, FieldChange.String))
	add("state", values.Map(d.State, FieldChange.String))
	for _, score := range d.Scores {
		addScore("", score)
	}
	for _, check := range s.Unexcused[:min(len(s.Unexcused), wording.FieldLimit)] {
		if !slices.Contains(d.Scores, check.ScoreChange) {
			addScore(wording.Place(check.Turn)+": ", check.ScoreChange)
		}
	}
	return details
}

// String is the change in one harmless line.
func (f FieldChange) String() string {
	const absent = "(missing)"
	return fmt.Sprintf("%s: %s → %s", plain.Excerpt(f.Path, wording.NameLimit), wording.Quote(cmp.Or(f.Before, absent)), wording.Quote(cmp.Or(f.After, absent)))
}

// String is the change in one harmless line.
func (s ScoreChange) String() string {
	const absent = "not checked"
	text := fmt.Sprintf("%s %s → %s", plain.Excerpt(s.Name, wording.NameLimit), cmp.Or(s.Before, absent), cmp.Or(s.After, absent))
	switch {
	case s.Reason == "":
		return text
	case s.After == eval.Failed || s.After == eval.Skipped:
		return text + ": " + wording.Quote(s.Reason)
	}
	return text + "; it was: " + wording.Quote(s.Reason)
}

// Table is the scoreboard of both sides, over the scripts they share.
func (t *TargetChange) Table() [][]string {
	before, after := t.Before, t.After
	before.Name, after.Name = before.Name+" (before)", after.Name+" (after)"
	return scoreboard.Table([]scoreboard.TargetStats{before, after})
}

// TestText reads a target's paired test out. It is empty where the test adds nothing:
// the pass rate did not move, or single scripts already tell what happened.
func (c *Comparison) TestText(t TargetChange) string {
	told := func(s *ScriptChange) bool { return s.Target == t.After.Name && (s.Broke() || s.Change == Fixed) }
	var reading string
	switch {
	case t.Trend == VerdictRegressed:
		reading = "the pass rate fell by more than chance"
	case t.Trend == VerdictImproved:
		reading = "the pass rate rose by more than chance"
	case c.count(told) > 0, wording.Percent(t.Before.PassRate) == wording.Percent(t.After.PassRate):
		return ""
	default:
		reading = "the change in pass rate could be chance"
	}
	return fmt.Sprintf("paired test: p = %.2g, %s", t.PValue, reading)
}

// Brief says in one harmless line what became of the scripts that the later side played.
func (c *Comparison) Brief() string {
	broke, fixed := c.BrokeAndFixed()
	var passAfterEdit []string
	var failing, flaky, unmeasured int
	for i := range c.Scripts {
		switch s := &c.Scripts[i]; {
		case s.Broke(), s.Change == Fixed, s.Change == Removed:
		case hasErrors(s), hasLostChecks(s):
			unmeasured++
		case s.Change == Flaky:
			flaky++
		case s.After.Failed > 0:
			failing++
		case s.Change == Edited:
			passAfterEdit = append(passAfterEdit, c.nameOf(s))
		case s.Change == Unmeasured:
			fixed = append(fixed, c.nameOf(s))
		}
	}
	var parts []string
	if c.Count(Regressed) == 0 && c.Verdict == VerdictRegressed {
		parts = append(parts, c.Obstacle())
	}
	name := func(names []string, what string) {
		const most = 2
		shown := names
		if len(names) > most {
			shown = append(names[:most:most], "…")
		}
		if len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%s)", len(names), what, strings.Join(shown, ", ")))
		}
	}
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	name(broke, "broke")
	name(fixed, "fixed")
	name(passAfterEdit, "passed after an edit")
	count(failing, "still failing")
	count(flaky, "flaky")
	count(unmeasured, "not measured")
	return cmp.Or(strings.Join(parts, ", "), "nothing fixed, nothing broken")
}
