package calibrate

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/internal/wording"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/markdown"
	"audition/tui/internal/widget"
)

const (
	matrixWidth = 31
	nameWidth   = 10
	undefined   = "–"
)

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	header := " " + l.Badge(" Calibrate ")
	_, rest := area.CutTop(1)
	if s.empty() {
		return append([]string{header}, widget.Centre(rest, s.idle(min(rest.W-4, 70))...)...)
	}
	c := s.calibration
	header += " " + plain.Count(c.Labels, "label")
	if mode := s.judges[s.judge].Mode; mode != "" {
		header += " · against the mode " + l.Bold(plain.Excerpt(mode, area.W/4))
	}
	if c.TooFew {
		header += l.Errored("  ! too few labels to act on")
	}
	top, bottom := rest.CutTop(min(s.figures.Height(rest.W-3)+2, rest.H/2))
	left, right := bottom.CutLeft(area.W * 2 / 5)
	pane := widget.Pane{Title: plain.Line(s.judges[s.judge].Name), Focused: s.focus == figuresPane, Scroller: &s.figures}
	if len(s.judges) > 1 {
		pane.Note = l.Muted(fmt.Sprintf("← %d of %d →", s.judge+1, len(s.judges)))
	}
	list := widget.Pane{Title: s.query.Title("Worst disagreements"), Focused: s.focus == listPane, Scroller: &s.list}.Draw(l, left, func(inner widget.Rect) []string {
		return s.list.Draw(l, inner, len(s.disagreements), s.row)
	})
	detail := widget.Pane{Title: s.place(), Focused: s.focus == detailPane, Scroller: &s.detail}.Draw(l, right, s.detail.Draw)
	return slices.Concat([]string{header}, pane.Draw(l, top, s.figures.Draw), widget.Beside(list, detail))
}

func (s *Screen) idle(width int) []string {
	l := s.env.Look
	switch {
	case s.err != nil:
		return widget.Wrap(s.err.Error(), width, l.Errored)
	case s.calibration == nil:
		return []string{l.Muted("Holding the judges against the labels…")}
	case s.calibration.Labels == 0 && s.stored != nil:
		return []string{"Too few labels: no turn of this session has one.", l.Muted("Press " + keys.Review.Label() + " to label a sample.")}
	case s.mode != "":
		return widget.Wrap("No check of this session graded the conversations that were read. Go back, and press "+keys.AddCheck.Label()+" to try one.", width, nil)
	}
	return s.notes(width)
}

func (s *Screen) notes(width int) (lines []string) {
	for _, note := range s.calibration.Notes {
		lines = append(lines, widget.Hang(s.env.Look.Errored("! "), widget.Wrap(note, width-2, nil))...)
	}
	return lines
}

func (s *Screen) figureLines(width int) []string {
	l, j := s.env.Look, &s.judges[s.judge]
	facts := widget.Table(s.facts(j), max(width-matrixWidth, 1))
	lines := widget.Beside(widget.Fill(matrix(l, j.Confusion), widget.Rect{W: matrixWidth, H: len(facts)}), facts)
	for _, pair := range s.calibration.Agreement {
		if pair.A == j.Name || pair.B == j.Name {
			text := fmt.Sprintf("%s and %s agree on %s of %s, kappa %s", pair.A, pair.B, plain.Percent(pair.Agreement), plain.Count(pair.Compared, "turn"), figure(pair.Kappa))
			lines = append(lines, widget.Wrap(text, width, l.Muted)...)
		}
	}
	return append(lines, s.notes(width)...)
}

func matrix(l *look.Look, c report.Confusion) []string {
	cell := func(count int, ink look.Ink) string {
		if count == 0 {
			ink = l.Muted
		}
		return widget.FitRight(ink(fmt.Sprint(count)), 7)
	}
	return []string{
		l.Muted("                 labelled"),
		l.Muted("               good    bad"),
		"judge passed" + cell(c.TruePass, l.Passed) + cell(c.FalsePass, l.Failed),
		"judge failed" + cell(c.FalseFail, l.Failed) + cell(c.TrueFail, l.Passed),
	}
}

func (s *Screen) facts(j *report.JudgeCalibration) [][]string {
	l := s.env.Look
	accuracy, threshold, graded := undefined, undefined, plain.Count(j.Compared, "turn")
	if j.Accuracy != nil && j.Interval != nil {
		accuracy = l.Bold(plain.Percent(*j.Accuracy)) + l.Muted(" (95% interval "+j.Interval.String()+")")
	}
	if j.Threshold != nil && j.BestThreshold != nil {
		threshold = fmt.Sprintf("%.3g now; %s agrees best, %s", *j.Threshold, l.Bold(fmt.Sprintf("%.3g", *j.BestThreshold)), plain.Percent(*j.BestAccuracy))
		if *j.BestThreshold == *j.Threshold {
			threshold = fmt.Sprintf("%.3g; no other agrees better", *j.Threshold)
		}
	}
	if skipped := j.Unmeasured - j.Errored - j.Undecided; skipped > 0 {
		graded += fmt.Sprintf(", %d skipped", skipped)
	}
	if j.Errored > 0 {
		graded += l.Errored(fmt.Sprintf(", %d errored", j.Errored))
	}
	if j.Usage.Calls > 0 {
		graded += "; cost " + plain.Cost(j.Usage.Cost)
	}
	rows := append(j.Rates(), []string{"accuracy", accuracy}, []string{"kappa", l.Bold(figure(j.Kappa)) + l.Muted(" (0 is chance, 1 perfect)")})
	if threshold != undefined {
		rows = append(rows, []string{"threshold", threshold})
	}
	if j.Unmeasured > j.Undecided || j.Usage.Calls > 0 {
		rows = append(rows, []string{"graded", graded})
	}
	for _, row := range rows {
		row[0] = l.Muted(row[0])
	}
	return rows
}

func figure(value *float64) string {
	if value == nil {
		return undefined
	}
	return fmt.Sprintf("%.2f", *value)
}

func (s *Screen) row(i, width int) string {
	l, d := s.env.Look, &s.disagreements[i]
	kind := "too strict"
	if d.Status == eval.Passed {
		kind = "too kind"
	}
	return l.Errored(widget.Fit(kind, len("too strict  "))) + plain.Excerpt(d.Output, width)
}

func (s *Screen) place() string {
	if len(s.disagreements) == 0 {
		return ""
	}
	d := &s.disagreements[s.list.Cursor]
	return plain.Line(fmt.Sprintf("%s · %s · %s", d.Script, d.Target, wording.Place(d.Turn)))
}

func (s *Screen) detailLines(width int) []string {
	l := s.env.Look
	if len(s.disagreements) == 0 && s.query.Active() {
		return widget.Wrap("Nothing matches; esc clears the filter.", width, l.Muted)
	}
	if len(s.disagreements) == 0 {
		return widget.Wrap("It disagrees with no label.", width, l.Muted)
	}
	d := &s.disagreements[s.list.Cursor]
	lines := []string{fmt.Sprintf("%s judge %s at %.2f   %s", l.Mark(d.Status), d.Status, d.Value, l.Accent(fmt.Sprintf("◆ label %.2g", d.Label)))}
	say := func(name, text string, ink look.Ink) {
		lines = append(lines, widget.Hang(l.Muted(widget.Fit(name, nameWidth)), widget.Wrap(text, width-nameWidth, ink))...)
	}
	say("user", d.Input, l.User)
	say("judge", d.Reason, l.Of(d.Status))
	lines = append(lines, widget.Hang(l.Muted(widget.Fit("reply", nameWidth)), markdown.Draw(l, d.Output, width-nameWidth, ""))...)
	if d.Expected != nil {
		say("expected", *d.Expected, l.Muted)
	}
	return lines
}
