package history

import (
	"fmt"
	"slices"

	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/wording"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

const (
	labelWidth = len(" failing")
	// leastRuns is the room that the runs keep, however long the names are.
	leastRuns = 20
)

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	switch {
	case s.failure != nil:
		return widget.Centre(area, widget.Wrap(s.failure.Error(), min(area.W-2, 72), l.Errored)...)
	case s.history == nil:
		return widget.Centre(area, l.Muted("Reading the runs…"))
	}
	title := " " + l.Badge(" History ") + " " + l.Bold(plain.Line(s.history.Name)) + "  " + l.Muted(s.history.Headline())
	_, rest := area.CutTop(1)
	if len(s.rows) == 0 {
		return append([]string{title}, s.query.Nothing(l, rest)...)
	}
	details := s.details(widget.Pane{}.Inner(rest).W - 1)
	height := rest.H * 3 / 5
	top, bottom := rest.CutTop(height)
	list := widget.Pane{Title: s.query.Title("Scripts"), Note: l.Muted("oldest run first"), Focused: true, Scroller: &s.list}
	about := widget.Pane{Title: s.nameOf(s.selected()), Footer: fmt.Sprintf("run %d of %d", s.run+1, len(s.history.Sessions))}
	return slices.Concat([]string{title}, list.Draw(l, top, s.drawList), about.Draw(l, bottom, func(inner widget.Rect) []string {
		if len(details) > inner.H && inner.H > 0 {
			details = append(details[:inner.H-1], l.Muted("… the comparison has the rest."))
		}
		return widget.Hang(" ", details)
	}))
}

func (s *Screen) nameOf(script *app.ScriptHistory) string {
	if s.several {
		return plain.Line(script.Script + " · " + script.Target)
	}
	return plain.Line(script.Script)
}

func label(script *app.ScriptHistory) string {
	switch {
	case script.Flaky:
		return "flaky"
	case script.FailingSince != nil:
		return "failing"
	}
	return ""
}

// drawList gives each run two cells, and shows the latest runs unless the selected one is earlier.
func (s *Screen) drawList(area widget.Rect) []string {
	l := s.env.Look
	runs := len(s.history.Sessions)
	room := area.W - 1 - labelWidth
	shown := max(min(runs, max(room*3/5, leastRuns)/2), 1)
	nameWidth := min(room-2*shown, 48)
	first := min(runs-shown, max(s.run-shown/2, 0))

	pointer := widget.Repeat(" ", 1+nameWidth+2*(s.run-first)+1) + l.Accent("▾")
	_, rows := area.CutTop(1)
	return append([]string{pointer}, s.list.Draw(l, rows, len(s.rows), func(i, _ int) string {
		script := s.rows[i]
		line := widget.Fit(s.names.Clip(i, len(s.rows), nameWidth, func(i int) string { return s.nameOf(s.rows[i]) }), nameWidth)
		for _, status := range script.Statuses[first : first+shown] {
			line += " " + inkOf(l, status)(status.Sign())
		}
		if script.Flaky {
			return line + " " + l.Errored(label(script))
		}
		return line + " " + l.Failed(label(script))
	})...)
}

func inkOf(l *look.Look, status app.RunStatus) look.Ink {
	switch status {
	case app.RunPassed:
		return l.Passed
	case app.RunFailed:
		return l.Failed
	case app.RunFlaky, app.RunErrored:
		return l.Errored
	}
	return l.Muted
}

// details tell how the script came out in the selected run, and what changed if it began to fail there.
func (s *Screen) details(width int) []string {
	l, script := s.env.Look, s.selected()
	status := script.Statuses[s.run]
	began := script.FailingSince != nil && s.run == script.Since
	var lines []string
	if !began {
		lines = widget.Wrap(status.String()+" in "+s.history.Sessions[s.run].String(), width, inkOf(l, status))
	}
	if finding := script.Finding(s.history.Sessions); finding != "" {
		lines = append(lines, widget.Wrap(finding, width, l.Bold)...)
	}
	if !began {
		return lines
	}
	for _, change := range script.Changes {
		title, removed, added := wording.ChangeDiff(change)
		lines = append(lines, l.Muted(plain.Line("@@ "+title)))
		for _, line := range removed {
			lines = append(lines, widget.Wrap(plain.Line(line), width, l.Failed)...)
		}
		for _, line := range added {
			lines = append(lines, widget.Wrap(plain.Line(line), width, l.Passed)...)
		}
	}
	return lines
}
