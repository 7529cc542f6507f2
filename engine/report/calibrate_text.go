package report

import (
	"fmt"
	"io"
	"strconv"

	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/wording"
)

// disagreementsListed bounds the text; the JSON and the screen have more.
const disagreementsListed = 5

// WriteText gives each judge's figures and its worst disagreements.
func (c Calibration) WriteText(w io.Writer) error {
	out := console.New(w)
	out.Line("Session %s: %s", c.Session, plain.Count(c.Labels, "label"))
	out.Blank()
	for _, j := range c.All() {
		writeJudge(out, &j)
	}
	if len(c.Agreement) > 0 {
		out.Line("Between judges")
		for _, a := range c.Agreement {
			out.Line("  %s and %s agree on %s of %s, kappa %s", a.A, a.B, plain.Percent(a.Agreement), plain.Count(a.Compared, "turn"), wording.Decimal(a.Kappa))
		}
		out.Blank()
	}
	for _, note := range c.Notes {
		out.Line("Note: %s", note)
	}
	return out.Flush()
}

// Rates names and words the share of each kind of error, and the share decided.
func (j *JudgeCalibration) Rates() (rows [][]string) {
	add := func(name string, share *float64, part, whole int, of string) {
		if share != nil {
			rows = append(rows, []string{name, fmt.Sprintf("%.1f%% (%d of %d%s)", *share*100, part, whole, of)})
		}
	}
	add("wrong passes", j.WrongPasses, j.Confusion.FalsePass, j.Bad, " bad")
	add("wrong failures", j.WrongFailures, j.Confusion.FalseFail, j.Good, " good")
	add("decided", j.Decided, j.Compared, j.Good+j.Bad, "")
	return rows
}

func writeJudge(out *console.Printer, j *JudgeCalibration) {
	if j.Mode == "" {
		out.Line("%s against %s", j.Name, plain.Count(j.Good+j.Bad, "label"))
	} else {
		out.Line("%s against the mode %q, which %d of %s show", j.Name, j.Mode, j.Bad, plain.Count(j.Good+j.Bad, "read conversation"))
	}
	if j.Compared == 0 {
		out.Table(j.Rates())
		out.Blank()
		return
	}
	m := j.Confusion
	rows := append(j.Rates(), [][]string{
		{"accuracy", fmt.Sprintf("%.1f%% of its verdicts (95%% interval %s)", *j.Accuracy*100, j.Interval)},
		{"always one verdict", fmt.Sprintf("%.1f%%", float64(max(m.TruePass+m.FalseFail, m.TrueFail+m.FalsePass))*100/float64(j.Compared))},
		{"Cohen's kappa", wording.Decimal(j.Kappa)},
		{"rank correlation", wording.Decimal(j.Spearman)},
	}...)
	if j.BestThreshold != nil {
		rows = append(rows,
			[]string{"threshold", wording.Number(*j.Threshold, 4) + " on a scale of 0 to 1"},
			[]string{"best threshold", fmt.Sprintf("%s, with accuracy %.1f%% on these same labels", wording.Number(*j.BestThreshold, 4), *j.BestAccuracy*100)})
	}
	cost := wording.Usage(j.Usage)
	if j.Usage.Calls == 0 {
		cost = "no model calls"
	}
	out.Table(append(rows, []string{"tokens, cost", cost}))
	out.Blank()
	out.Table([][]string{
		{"confusion", "labelled good", "labelled bad"},
		{"judge passed", strconv.Itoa(m.TruePass), strconv.Itoa(m.FalsePass)},
		{"judge failed", strconv.Itoa(m.FalseFail), strconv.Itoa(m.TrueFail)},
	})
	out.Blank()
	if len(j.Disagreements) > 0 {
		out.Line("  Worst disagreements")
	}
	for _, d := range j.Disagreements[:min(len(j.Disagreements), disagreementsListed)] {
		out.Line("  - %s, attempt %d, %s: labelled %s, but %s with %s",
			wording.ScriptTitle(d.Script, d.Target), d.Attempt, wording.Place(d.Turn), wording.Number(d.Label, 2), d.Status, wording.Number(d.Value, 2))
		out.Line("    user      %s", wording.Quote(d.Input))
		out.Line("    reply     %s", wording.Quote(d.Output))
		if d.Expected != nil {
			out.Line("    expected  %s", wording.Quote(*d.Expected))
		}
		out.Line("    judge     %s", wording.Quote(d.Reason))
		out.Blank()
	}
}
