package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"audition/engine/eval"
	"audition/engine/report/internal/render/export"
	"audition/internal/console"
	"audition/internal/plain"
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
	for _, line := range c.lead() {
		out.Line("%s", line)
	}
	out.Blank()
	scripts := c.Notable()
	for i, script := range scripts {
		out.Line("%s %s", strings.ToUpper(string(script.Change)), script.title())
		lines := script.lines()
		for _, line := range lines {
			out.Line("  %s", line)
		}
		if len(lines) > 0 || i == len(scripts)-1 || scripts[i+1].Change != script.Change {
			out.Blank()
		}
	}
	for i := range c.Targets {
		out.Table(c.Targets[i].table())
		out.Line("  %s", c.Targets[i].TestText())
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

// Headline is the verdict with its grounds, in one harmless line.
func (c *Comparison) Headline() string {
	verdict := strings.ReplaceAll(string(c.Verdict), "_", " ")
	if c.Problem != "" {
		return verdict + "; " + plain.Line(c.Problem)
	}
	if c.Verdict != VerdictRegressed && c.Gate() == eval.Failed {
		verdict = "an added script fails, otherwise " + verdict
	}
	var counts []string
	for _, change := range changeOrder() {
		if n := c.Count(change); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, change))
		}
	}
	text := fmt.Sprintf("%s (scripts: %s)", verdict, strings.Join(counts, ", "))
	for i := range c.Targets {
		if t := &c.Targets[i]; t.Trend != VerdictNoChange {
			text += fmt.Sprintf("; the pass rate of %s went from %s to %s", plain.Excerpt(t.After.Name, wording.NameLimit), wording.Percent(t.Before.PassRate), wording.Percent(t.After.PassRate))
		}
	}
	var known, fresh, lost int
	for i := range c.Scripts {
		known += values.OneIf(c.Scripts[i].Change == Same && c.Scripts[i].After.Failed > 0)
		fresh += values.OneIf(c.Scripts[i].NewFailure)
		lost += values.OneIf(len(c.Scripts[i].lostChecks()) > 0)
	}
	if known > 0 {
		text += "; " + plain.Count(known, "known failure")
	}
	if fresh > 0 {
		text += "; " + plain.Count(fresh, "new failure") + " with nothing to compare to"
	}
	if lost > 0 {
		text += "; " + plain.Count(lost, "script") + " with checks no longer measured"
	}
	return text
}

func (s *ScriptChange) title() string {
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

// lines shows the divergence and the unexcused checks, except for a script that is merely flaky.
func (s *ScriptChange) lines() []string {
	if s.Change == Flaky && !s.Suspect {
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
	for _, detail := range s.details() {
		if utf8.RuneCountInString(detail.Label) > 1 {
			detail.Label = fmt.Sprintf("%-7s", detail.Label)
		}
		lines = append(lines, "  "+detail.Label+" "+detail.Text)
	}
	return lines
}

// details are what differs besides the replies: calls, fields, state and checks.
func (s *ScriptChange) details() []export.Detail {
	var details []export.Detail
	add := func(label string, texts []string) {
		for _, text := range wording.Bounded(texts) {
			details = append(details, export.Detail{Label: label, Text: text})
		}
	}
	addScore := func(place string, score ScoreChange) {
		details = append(details, export.Detail{Label: plain.Sign(score.After), Text: place + score.String(), Status: score.After})
	}
	d := cmp.Or(s.Divergence, &Divergence{})
	if len(d.BeforeCalls)+len(d.AfterCalls) > 0 {
		add("called", wording.Calls(d.BeforeCalls))
		add("calls", wording.Calls(d.AfterCalls))
	}
	add("field", values.Map(d.Metadata, FieldChange.String))
	add("state", values.Map(d.State, FieldChange.String))
	for _, score := range d.Scores {
		addScore("", score)
	}
	for _, check := range s.Unexcused[:min(len(s.Unexcused), wording.FieldLimit)] {
		if check.Turn != d.Turn || !slices.Contains(d.Scores, check.ScoreChange) {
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

// table is the scoreboard of both sides, over the scripts they share.
func (t *TargetChange) table() [][]string {
	before, after := t.Before, t.After
	before.Name, after.Name = before.Name+" (before)", after.Name+" (after)"
	return scoreboardTable([]TargetStats{before, after})
}

// TestText reads the paired test out.
func (t *TargetChange) TestText() string {
	reading := "the change in pass rate as a whole could be chance"
	switch t.Trend {
	case VerdictRegressed:
		reading = "the pass rate fell by more than chance"
	case VerdictImproved:
		reading = "the pass rate rose by more than chance"
	}
	return fmt.Sprintf("paired test: p = %.2g, %s", t.PValue, reading)
}
