package scoreboard

import (
	"fmt"
	"math"
	"slices"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/internal/wording"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

const (
	narrowestColumn, widestColumn = 26, 56
	gap                           = 3
	mostChecks                    = 200
	histogramLines                = 4
)

// table draws a label and a cell for each target on every line.
type table struct {
	*look.Look
	targets            []report.TargetStats
	width, label, cell int
	lines              []string
}

func (s *Screen) layout(width int) []string {
	t := table{Look: s.env.Look, width: width, label: min(max(width/5, 19), 32)}
	s.shown = min(max((width-t.label+gap)/(narrowestColumn+gap), 1), len(s.targets))
	s.first = max(min(s.first, len(s.targets)-s.shown), 0)
	t.targets = s.targets[s.first : s.first+s.shown]
	t.cell = min((width-t.label+gap)/max(s.shown, 1)-gap, widestColumn)
	t.rates()
	t.checks()
	if slices.ContainsFunc(s.targets, report.TargetStats.Graded) {
		t.histogram()
	}
	t.costs()
	return t.lines
}

// row adds a line, unless no target has anything to say in it.
func (t *table) row(label string, cell func(*report.TargetStats) string) {
	line, empty := t.Muted(widget.Fit(label, t.label-1))+" ", true
	for i := range t.targets {
		text := cell(&t.targets[i])
		line, empty = line+widget.Fit(text, t.cell)+widget.Repeat(" ", gap), empty && text == ""
	}
	if !empty || label == "" {
		t.lines = append(t.lines, widget.Fit(line[:len(line)-min(len(t.targets), 1)*gap], t.width))
	}
}

func (t *table) section(title string) {
	t.lines = append(t.lines, "", widget.Heading(t.Look, title, t.width))
}

// gauge draws a share as a bar, with its figure beside it. A long figure shortens the bar.
func (t *table) gauge(ink look.Ink, share float64, figure string) string {
	const figures = 14
	return widget.Bar(t.Look, ink, share, max(t.cell-max(figures, widget.Width(figure)+1), 0)) + " " + figure
}

func (t *table) rates() {
	t.row("", func(s *report.TargetStats) string { return t.Title(plain.Line(s.Name)) })
	t.row("pass rate", func(s *report.TargetStats) string {
		if s.PassRate == nil {
			return t.Muted("not measured")
		}
		return t.gauge(t.Accent, *s.PassRate, t.Bold(plain.Percent(*s.PassRate)))
	})
	t.row("95% interval", func(s *report.TargetStats) string {
		if s.Interval == nil {
			return ""
		}
		return s.Interval.String()
	})
	t.row("conversations", func(s *report.TargetStats) string {
		if s.Summary.Pending > 0 {
			return widget.Counts(t.Look, s.Summary) + t.Muted(fmt.Sprintf("  · %d", s.Summary.Pending))
		}
		return widget.Counts(t.Look, s.Summary)
	})
	k := 0
	for i := range t.targets {
		k = max(k, len(t.targets[i].PassHatK))
	}
	if k > 1 {
		t.row(fmt.Sprintf("pass^%d (all pass)", k), func(s *report.TargetStats) string { return chance(s.PassHatK, k) })
		t.row(fmt.Sprintf("pass@%d (any does)", k), func(s *report.TargetStats) string { return chance(s.PassAtK, k) })
		t.row("flaky scripts", func(s *report.TargetStats) string { return fmt.Sprint(len(s.Flaky)) })
	}
}

func chance(byK map[int]float64, k int) string {
	if share, ok := byK[k]; ok {
		return plain.Percent(share)
	}
	return ""
}

func (t *table) checks() {
	var names []string
	for i := range t.targets {
		for _, check := range t.targets[i].Checks {
			if len(names) < mostChecks && !check.Idle() && !slices.Contains(names, check.Name) {
				names = append(names, check.Name)
			}
		}
	}
	t.section("Checks: mean, and passed of measured")
	for _, name := range names {
		t.row(plain.Line(name), func(s *report.TargetStats) string {
			if at := slices.IndexFunc(s.Checks, func(c report.CheckStats) bool { return c.Name == name }); at >= 0 {
				return t.tally(s.Checks[at].Tally)
			}
			return ""
		})
		t.row("  not measured", func(s *report.TargetStats) string {
			at := slices.IndexFunc(s.Checks, func(c report.CheckStats) bool { return c.Name == name })
			if at < 0 || s.Checks[at].Errored+s.Checks[at].Skipped == 0 {
				return ""
			}
			return t.Muted(fmt.Sprintf("%d errored, %d skipped", s.Checks[at].Errored, s.Checks[at].Skipped))
		})
	}
}

func (t *table) tally(tally eval.Tally) string {
	mean := tally.Mean()
	if mean == nil {
		return t.Mark(eval.Skipped)
	}
	ink := t.Passed
	if tally.Passed < tally.Measured {
		ink = t.Failed
	}
	return t.gauge(ink, *mean, fmt.Sprintf("%.2f ", *mean)+ink(fmt.Sprintf("%d/%d", tally.Passed, tally.Measured)))
}

// histogram draws the targets on one scale. A bar that holds any score is visible.
func (t *table) histogram() {
	tallest := 1
	for i := range t.targets {
		tallest = max(tallest, slices.Max(t.targets[i].Histogram[:]))
	}
	blocks, bar := []rune(" ▁▂▃▄▅▆▇█"), max(t.cell/10, 1)
	t.section("Scores")
	for line := histogramLines - 1; line >= 0; line-- {
		label := ""
		if line == histogramLines-1 {
			label = fmt.Sprintf("up to %d", tallest)
		}
		t.row(label, func(s *report.TargetStats) string {
			drawn := ""
			for _, count := range s.Histogram {
				eighths := int(math.Ceil(float64(count*8*histogramLines)/float64(tallest))) - 8*line
				drawn += widget.Fit(widget.Repeat(string(blocks[max(min(eighths, 8), 0)]), max(bar-1, 1)), bar)
			}
			return t.Accent(drawn)
		})
	}
	t.row("", func(*report.TargetStats) string { return t.Muted("0" + widget.Repeat("╌", bar*10-3) + "1") })
}

func (t *table) costs() {
	t.section("Time and cost")
	t.row("latency p50, p95", func(s *report.TargetStats) string {
		if s.LatencyP95 == 0 {
			return t.Muted("not timed")
		}
		return plain.Duration(s.LatencyP50.Duration()) + ", " + plain.Duration(s.LatencyP95.Duration())
	})
	t.usage("target", func(s *report.TargetStats) eval.Usage { return s.Summary.TargetUsage })
	t.usage("judge", func(s *report.TargetStats) eval.Usage { return s.Summary.JudgeUsage })
}

func (t *table) usage(who string, of func(*report.TargetStats) eval.Usage) {
	t.row(who+" tokens", func(s *report.TargetStats) string {
		if u := of(s); u.Calls > 0 {
			return wording.Tokens(u)
		}
		return t.Muted("no model calls")
	})
	t.row(who+" cost", func(s *report.TargetStats) string {
		if u := of(s); u.Calls > 0 {
			return plain.Cost(u.Cost)
		}
		return ""
	})
}
