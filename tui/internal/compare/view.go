package compare

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// headlineLines bounds the verdict above the panes; the overall figures have all of it.
const headlineLines = 2

func (s *Screen) View(area widget.Rect) []string {
	l, r := s.env.Look, s.result
	lines := []string{" " + l.Badge(" Compare ") + " "}
	_, rest := area.CutTop(1)
	switch {
	case s.err != nil:
		return append(lines, widget.Centre(rest, widget.Wrap(s.err.Error(), min(rest.W-4, 70), l.Errored)...)...)
	case r == nil:
		return append(lines, s.pass.Draw(l, rest, "Comparing…")...)
	}
	lines[0] += s.title()
	lines = append(lines, widget.Hang(" ", s.lead(area.W-2))...)
	headline := s.headline(area.W - 2)
	lines = append(lines, widget.Hang(" ", headline[:min(len(headline), headlineLines)])...)
	_, rest = area.CutTop(len(lines))
	var left widget.Rect
	left, s.right = rest.CutLeft(min(max(area.W/5, 24), area.W/3))
	list := widget.Pane{Title: s.query.Title("Scripts"), Focused: !s.reading, Scroller: &s.list}.Draw(l, left, func(inner widget.Rect) []string {
		return s.list.Draw(l, inner, len(s.rows)+1, s.row)
	})
	if s.selected() == nil {
		return append(lines, widget.Beside(list, widget.Pane{Title: "Overall", Focused: s.reading, Scroller: &s.figures}.Draw(l, s.right, s.figures.Draw))...)
	}
	return append(lines, widget.Beside(list, s.drawChange(s.selected()))...)
}

func (s *Screen) title() string {
	l, before, after := s.env.Look, s.result.Before, s.result.After
	if before.Session == after.Session && before.Target != "" {
		return l.Bold(plain.Line(before.Target)+" → "+plain.Line(after.Target)) + l.Muted("  in "+plain.Line(after.Name))
	}
	return l.Bold(plain.Line(before.String()) + " → " + plain.Line(after.String()))
}

// lead says in a line each what broke and what was fixed.
func (s *Screen) lead(width int) []string {
	var lines []string
	say := func(title string, ink look.Ink, names []string) {
		if len(names) > 0 {
			title = s.env.Look.Bold(ink(fmt.Sprintf("%s (%d): ", title, len(names))))
			lines = append(lines, widget.Clip(title+strings.Join(names[:min(len(names), max(width, 0))], ", "), width))
		}
	}
	say("✗ Broke", s.env.Look.Failed, s.result.broke)
	say("✓ Fixed", s.env.Look.Passed, s.result.fixed)
	changes := 0
	for i := range s.result.Targets {
		changes += len(s.result.Targets[i].Setup)
	}
	if changes > 0 {
		lines = append(lines, s.env.Look.Muted(widget.Clip("≠ "+plain.Count(changes, "change")+" to prompts, tools or model, under Overall", width)))
	}
	return lines
}

func (s *Screen) headline(width int) []string {
	l, status := s.env.Look, s.result.status
	text := s.result.headline
	if notes := len(s.result.Notes); notes > 0 {
		text += "; " + plain.Count(notes, "note") + " under Overall"
	}
	return widget.Hang(l.Mark(status)+" ", widget.Wrap(text, width-2, l.Of(status)))
}

func signOf(l *look.Look, change report.Change) (string, look.Ink) {
	switch change {
	case report.Regressed:
		return "✗", l.Failed
	case report.Fixed:
		return "✓", l.Passed
	case report.Flaky:
		return "~", l.Errored
	case report.Edited:
		return "≠", l.Errored
	case report.Unmeasured:
		return "!", l.Errored
	case report.Added:
		return "+", l.Accent
	case report.Removed:
		return "−", l.Muted
	}
	return "=", l.Muted
}

func (s *Screen) row(i, width int) string {
	l := s.env.Look
	if i == 0 {
		return l.Muted("Σ ") + l.Bold("Overall")
	}
	change := s.rows[i-1]
	sign, ink := signOf(l, change.Change)
	room, target, word := width-2, "", ""
	if len(s.result.Targets) > 1 {
		names := make([]string, len(s.result.targets[1]))
		for t, name := range s.result.targets[1] {
			names[t] = plain.Line(name)
		}
		names = append(names, plain.Line(change.Target))
		target, room = " "+widget.Distinct(names, width/3)[len(names)-1], room-width/3-1
	}
	if width >= 36 {
		word, room = string(change.Change), room-len("unmeasured ")
	}
	name := s.names.Clip(i-1, len(s.rows), room, func(i int) string { return plain.Line(s.rows[i].Script) })
	return widget.Fit(ink(sign)+" "+name+l.Muted(target), width-len(word)) + ink(word)
}

func (s *Screen) drawChange(change *report.ScriptChange) []string {
	l := s.env.Look
	_, ink := signOf(l, change.Change)
	pane := widget.Pane{Title: plain.Line(change.Script), Note: ink(string(change.Change)), Focused: s.reading}
	return s.view.Framed(l, pane, s.right, func(width int) []string { return s.facts(change, width) })
}

// facts gives each side's record, the flags, and what differs at the first turn that diverges.
func (s *Screen) facts(change *report.ScriptChange, width int) []string {
	l := s.env.Look
	text := change.Before.String() + " → " + change.After.String()
	switch d := change.Divergence; {
	case change.Change == report.Added:
		text = change.After.String()
	case change.Change == report.Removed:
		text = change.Before.String()
	case d != nil && d.Turn > 0:
		text += fmt.Sprintf(", from turn %d", d.Turn)
	}
	lines := widget.Wrap(text, width, nil)
	for _, flag := range flagsOf(change) {
		lines = append(lines, widget.Wrap("! "+flag, width, l.Errored)...)
	}
	if d := change.Divergence; d != nil {
		for _, field := range unchecked(d.State, eval.StatePrefix, d.Scores) {
			lines = append(lines, widget.Clip(l.Muted("state ")+field.String(), width))
		}
		for _, field := range unchecked(d.Metadata, eval.MetadataPrefix, d.Scores) {
			lines = append(lines, widget.Clip(l.Muted("field ")+field.String(), width))
		}
	}
	return lines
}

// unchecked leaves out the fields whose check failed on one side, as the transcript shows that failure.
func unchecked(fields []report.FieldChange, prefix string, scores []report.ScoreChange) []report.FieldChange {
	return slices.DeleteFunc(slices.Clone(fields), func(field report.FieldChange) bool {
		return slices.ContainsFunc(scores, func(score report.ScoreChange) bool {
			covers := strings.HasPrefix(prefix+field.Path+".", score.Name+".")
			return covers && (score.Before == eval.Failed || score.After == eval.Failed)
		})
	})
}

func flagsOf(change *report.ScriptChange) []string {
	var flags []string
	if len(change.Edits) > 0 {
		flags = append(flags, "Not only the bot differs: so do the "+strings.Join(change.Edits, " and the ")+".")
	}
	if change.Breach {
		flags = append(flags, "It breaches a ban in a way that it never did before.")
	}
	if change.Unsteady {
		flags = append(flags, "It now fails at times, and the bot showed no noise before.")
	}
	if change.Suspect {
		flags = append(flags, "It now always fails, but chance could explain that.")
	}
	if change.CallsChanged && change.Change == report.Same {
		flags = append(flags, "The outcome is the same, but the tool calls changed.")
	}
	if change.NewFailure {
		flags = append(flags, "A new failure, with nothing to compare it to.")
	}
	if change.Change == report.Same && change.After.Failed > 0 {
		flags = append(flags, "It failed before, too.")
	}
	return flags
}

func (s *Screen) figureLines(width int) []string {
	l, r := s.env.Look, s.result
	lines := widget.Wrap("Verdict: "+r.headline, width, l.Bold)
	for i := range r.Targets {
		t := &r.Targets[i]
		lines = append(lines, setupLines(l, t, width)...)
		lines = append(append(lines, ""), widget.Table(figures(l, t, width), width)...)
		if test := r.TestText(*t); test != "" {
			lines = append(append(lines, ""), widget.Wrap(test, width, l.Muted)...)
		}
	}
	for _, note := range r.Notes {
		lines = append(append(lines, ""), widget.Hang(l.Errored("! "), widget.Wrap(note, width-2, nil))...)
	}
	return lines
}

// setupLines wraps each line under its own indent, and colours what went and what came.
func setupLines(l *look.Look, t *report.TargetChange, width int) (lines []string) {
	for i, line := range t.SetupLines() {
		text := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(text)]
		var ink look.Ink
		switch {
		case i == 0:
			lines = append(lines, "")
			ink = l.Bold
		case strings.HasPrefix(text, "-"):
			ink = l.Failed
		case strings.HasPrefix(text, "+"):
			ink = l.Passed
		}
		lines = append(lines, widget.Hang(indent, widget.Wrap(text, width-len(indent), ink))...)
	}
	return lines
}

// figures has a row for each figure, and a column for each side.
func figures(l *look.Look, t *report.TargetChange, width int) [][]string {
	rows := [][]string{{""}, {"target"}, {"pass rate"}, {"95% interval"}, {"mean score"}, {"flaky scripts"}, {"errored"}, {"latency p50"}, {"latency p95"}, {"target cost"}}
	names := widget.Distinct([]string{plain.Line(t.Before.Name), plain.Line(t.After.Name)}, max(width/3, 8))
	for i, stats := range []*report.TargetStats{&t.Before, &t.After} {
		cells := []string{
			l.Bold([]string{"before", "after"}[i]), names[i],
			orNone(stats.PassRate, plain.Percent), orNone(stats.Interval, report.Interval.String),
			orNone(stats.Summary.AvgScore, func(mean float64) string { return fmt.Sprintf("%.2f", mean) }),
			fmt.Sprint(len(stats.Flaky)), fmt.Sprint(stats.Summary.Errored),
			latency(stats.LatencyP50), latency(stats.LatencyP95), cost(stats.Summary.TargetUsage),
		}
		for row, cell := range cells {
			rows[row] = append(rows[row], cell)
		}
	}
	return rows
}

const none = "–"

func orNone[T any](value *T, write func(T) string) string {
	if value == nil {
		return none
	}
	return write(*value)
}

func latency(took eval.Millis) string {
	if took == 0 {
		return none
	}
	return plain.Duration(took.Duration())
}

func cost(usage eval.Usage) string {
	if usage.Calls == 0 {
		return none
	}
	return plain.Cost(usage.Cost)
}
