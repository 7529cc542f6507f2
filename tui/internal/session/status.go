package session

import (
	"fmt"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/widget"
)

const widestBar = 40

// statusLine gives up the bar first, then the last figures, where the terminal is narrow.
func (s *Screen) statusLine(width int) string {
	l, summary := s.env.Look, s.header.Summary
	left := " " + l.Badge(" "+widget.Clip(plain.Line(s.header.Name), max(width/6, 8))+" ") + " " + s.state() + " "
	gap := "  "
	if width >= bothPanes {
		gap = "   "
	}
	figures := fmt.Sprintf(" %d/%d", s.done(), summary.Total) + gap + widget.Counts(l, summary)
	for _, figure := range s.figures() {
		if widget.Width(left+figures+gap+figure) < width {
			figures += gap + l.Muted(figure)
		}
	}
	return left + widget.Outcomes(l, summary, min(width-widget.Width(left+figures)-1, widestBar)) + figures
}

func (s *Screen) state() string {
	l := s.env.Look
	switch {
	case s.playing() && s.run.Paused():
		return l.Errored("‖ paused")
	case s.running():
		return l.Spinner(s.frame) + l.Accent(" running")
	}
	return l.State(s.header.Status)
}

func (s *Screen) figures() []string {
	summary := s.header.Summary
	var figures []string
	if left, known := s.timeLeft(); known && s.ticking && s.running() {
		seconds := int(left.Round(time.Second).Seconds())
		figures = append(figures, fmt.Sprintf("eta %d:%02d", seconds/60, seconds%60))
	}
	switch usage := summary.TargetUsage.Plus(summary.JudgeUsage); {
	case usage.Calls == 0:
		figures = append(figures, plain.Cost(new(0.0)))
	case usage.Cost == nil:
		figures = append(figures, "cost "+plain.Cost(nil))
	default:
		figures = append(figures, plain.Cost(usage.Cost))
	}
	if s.p95 > 0 {
		figures = append(figures, "p95 "+plain.Duration(s.p95.Duration()))
	}
	return figures
}

// notes are the lines under the panes, the most pressing first.
func (s *Screen) notes(width int) []string {
	l := s.env.Look
	var notes []string
	if s.failure != nil {
		notes = widget.Hang(l.Mark(eval.Errored)+" ", widget.Wrap(s.failure.Error(), width-4, l.Errored))
	}
	if wait := s.header.Wait; wait != nil && s.running() && wait.Until.After(s.env.Now()) {
		text := fmt.Sprintf("… waiting %s for %s: %s", plain.Duration(wait.Until.Sub(s.env.Now())), wait.Who, wait.Reason)
		if wait.Concurrency > 0 {
			text += fmt.Sprintf("; now %d at a time", wait.Concurrency)
		}
		notes = append(notes, l.Errored(plain.Line(text)))
	}
	if s.filter.Query != "" {
		result := fmt.Sprintf("%d of %s", len(s.rows), plain.Count(len(s.grid.Rows), "script"))
		if s.searching {
			result = "searching…"
		}
		notes = append(notes, l.Title("/ ")+plain.Line(s.filter.Query)+"  "+l.Muted(result))
	} else if !s.running() && !s.unjudged() {
		notes = append(notes, s.ending(width-2)...)
	}
	notes = append(notes, s.readingProgress(width-2)...)
	if s.rerunNote != "" {
		notes = append(notes, widget.Clip(s.rerunNote, width-2))
	}
	for _, warning := range s.warnings {
		notes = append(notes, widget.Hang(l.Mark(eval.Errored)+" ", widget.Wrap(plain.Line(warning), width-4, l.Errored))...)
	}
	return widget.Hang(" ", notes)
}

// ending says how the run came out, and which keys lead on from there.
func (s *Screen) ending(width int) []string {
	l, summary := s.env.Look, s.header.Summary
	status, text := eval.Passed, fmt.Sprintf("All %d passed.", summary.Total)
	next := []keys.Binding{keys.Compare, keys.Scoreboard}
	switch {
	case s.header.Status == eval.Interrupted:
		status, text = eval.Errored, fmt.Sprintf("Interrupted with %d to go", summary.Pending)
		if reason := strings.TrimRight(s.header.StopReason, "."); reason != "" {
			text += ": " + plain.Excerpt(reason, 2*width)
		}
		text, next = text+".", []keys.Binding{keys.Resume, keys.Triage}
	case s.exploration != nil:
		status, text = s.exploration.Status(), s.exploration.Headline()
		next = []keys.Binding{keys.Explore.As("see the findings and what was tried")}
	case s.header.Gate != nil:
		status, text = s.header.Gate.Status, gateText(&s.header)
		if summary.Failed+summary.Errored > 0 {
			next = []keys.Binding{keys.Compare.As("compare: what changed"), keys.Triage.As("triage: see why")}
		}
		if s.grid.Undecided > 0 {
			next = append([]keys.Binding{keys.Decide.As("have a model decide")}, next...)
		}
	case summary.Failed > 0:
		status, text = eval.Failed, fmt.Sprintf("%d of %d failed.", summary.Failed, summary.Total)
		next = []keys.Binding{keys.Triage.As("triage: see why"), keys.Compare.As("compare: what changed"), keys.RerunFailures, keys.Scoreboard}
	case summary.Errored > 0 && s.grid.Undecided == summary.Errored:
		status, text = eval.Errored, fmt.Sprintf("The offline judge cannot decide %d of %d.", summary.Errored, summary.Total)
		next = []keys.Binding{keys.Decide.As("have a model decide"), keys.Triage.As("triage: read them")}
	case summary.Errored > 0:
		status, text = eval.Errored, fmt.Sprintf("%d of %d could not be measured.", summary.Errored, summary.Total)
		next = []keys.Binding{keys.Triage.As("triage: see why"), keys.Resume.As("try them again")}
	case s.header.Rerun && len(store.FilterOf(s.grid.Outline.Origin.Flags)) > 0:
		status, text = eval.Pending, fmt.Sprintf("%d passed, but this was no run of the whole suite.", summary.Total)
		next = []keys.Binding{keys.RerunSuite}
	}
	next = s.offered(next)
	lines := widget.Hang(l.Mark(status)+" ", widget.Wrap(text, width-2, func(line string) string { return l.Bold(l.Of(status)(line)) }))
	if hints := widget.Hints(l, width-widget.Width(lines[0])-2, next...); len(lines) == 1 && hints != "" {
		return []string{lines[0] + "  " + hints}
	}
	return append(lines, "  "+widget.Hints(l, width-2, next...))
}
