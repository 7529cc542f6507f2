package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/session/grid"
	"audition/tui/internal/widget"
)

const (
	// mostMarks is how many attempts get a sign each; more are counted.
	mostMarks = 6
	// leastName is the room that a script's name keeps, however many targets there are.
	leastName = 12
	shortID   = 8
	// headingWidth bounds a target's name above its signs.
	headingWidth = 8
	// paneEdges is the lines that a pane's frame takes.
	paneEdges = 2
)

// drawScripts adds the targets' totals where the list leaves room, or is tall enough to spare it.
func (s *Screen) drawScripts(area widget.Rect) []string {
	if area.W == 0 {
		return nil
	}
	l := s.env.Look
	var totals []string
	needed := len(s.targets) + paneEdges
	fits := needed <= max(area.H-len(s.grid.Rows)-paneEdges-1, area.H/6) || (s.numbered && needed <= area.H/2)
	if fits && len(s.targets) > 1 && !s.unjudged() {
		var below widget.Rect
		area, below = area.CutTop(area.H - needed)
		totals = widget.Pane{Title: "Passed"}.Draw(l, below, s.drawTotals)
	}
	pane := widget.Pane{Title: "Scripts", Focused: !s.reading, Scroller: &s.list}
	if s.byWorst {
		pane.Title = "Worst first"
	}
	if len(s.rows) > 0 {
		pane.Footer = fmt.Sprintf("%d of %d", s.list.Cursor+1, len(s.rows))
	}
	return append(pane.Draw(l, area, s.drawList), totals...)
}

func (s *Screen) drawList(area widget.Rect) []string {
	l := s.env.Look
	targets := s.targetsFitting(area.W - 3 - min(leastName, s.grid.WidestName))
	if s.unjudged() && len(s.targets) == 1 {
		targets = nil // there is no verdict to show
	}
	heading := s.columns(targets, s.headingOf)
	if len(s.targets) == 1 {
		heading = plain.Line(s.targets[0])
	}
	more := ""
	if hidden := len(s.targets) - len(targets); hidden > 0 && len(targets) > 0 {
		more = fmt.Sprintf(" %d more →", hidden)
	}
	_, rows := area.CutTop(1)
	return append([]string{l.Muted(widget.Spread(more, heading, area.W))}, s.list.Draw(l, rows, len(s.rows), func(i, width int) string {
		row := s.rows[i]
		cells := s.columns(targets, func(target string) string { return s.cell(row, target) })
		room := width - widget.Width(cells)
		fate := s.fateOf(row, room-leastName)
		mark := s.rowMark(row)
		name := mark + " " + s.nameOf(row, i == s.list.Cursor, room-widget.Width(fate+mark)+1)
		return widget.Fit(name, room-widget.Width(fate)) + fate + cells
	})...)
}

// columns joins what draw gives for each target.
func (s *Screen) columns(targets []string, draw func(target string) string) string {
	line := ""
	for i, target := range targets {
		if i == 0 || !s.packed {
			line += " "
		}
		line += widget.Fit(draw(target), s.columnWidth(target))
	}
	return line
}

// nameOf is a script's id. One that is a UUID says nothing, and so gives way to the description.
func (s *Screen) nameOf(row *grid.Row, selected bool, room int) string {
	l := s.env.Look
	place := s.grid.Place(row.ID)
	name, about := s.names.Clip(place, len(s.grid.Rows), room-2, func(i int) string { return plain.Line(s.grid.Rows[i].ID) }), ""
	if row.Description != "" && uuid.Validate(row.ID) == nil {
		name, about = row.ID[:shortID], " "+l.Muted(plain.Excerpt(row.Description, room))
	}
	if selected {
		name = l.Accent(name)
	}
	return name + about
}

// headingOf is a target's number, or its name.
func (s *Screen) headingOf(target string) string {
	at := slices.Index(s.targets, target)
	if s.packed {
		return fmt.Sprint((at + 1) % 10)
	}
	if s.numbered {
		return fmt.Sprint(at + 1)
	}
	return s.targetNames(headingWidth)[at]
}

func (s *Screen) targetNames(width int) []string {
	names := make([]string, len(s.targets))
	for i, target := range s.targets {
		names[i] = plain.Line(target)
	}
	return widget.Distinct(names, width)
}

// targetsFitting returns as many targets as there is room for, the selected one among them.
func (s *Screen) targetsFitting(room int) []string {
	targets := s.targets
	for len(targets) > 1 && s.columnsWidth(targets) > room {
		if targets[len(targets)-1] == s.at.Target {
			targets = targets[1:]
		} else {
			targets = targets[:len(targets)-1]
		}
	}
	return targets
}

func (s *Screen) columnsWidth(targets []string) (width int) {
	if s.packed {
		return 1 + len(targets)
	}
	for _, target := range targets {
		width += 1 + s.columnWidth(target)
	}
	return width
}

func (s *Screen) columnWidth(target string) int {
	if s.packed {
		return 1
	}
	attempts := 1
	for _, rules := range s.grid.Outline.Rules {
		attempts = max(attempts, rules.Attempts)
	}
	width := attempts
	if attempts > mostMarks {
		width = len(fmt.Sprintf("x%d/%d", attempts, attempts))
	}
	if len(s.known) > 0 || s.header.Baseline != "" {
		width++ // for the sign of a known failure or of confirming attempts
	}
	if len(s.targets) == 1 {
		return width // its name has the whole line
	}
	if s.numbered {
		return max(width, len(fmt.Sprint(len(s.targets))))
	}
	return max(width, min(widget.Width(plain.Line(target)), headingWidth))
}

func (s *Screen) rowMark(row *grid.Row) string {
	if s.unjudged() {
		return cmp.Or(s.labelMark(row), " ")
	}
	return s.statusMark(row, s.targets) + s.labelMark(row)
}

func (s *Screen) statusMark(row *grid.Row, targets []string) string {
	switch status := s.grid.Status(row, targets); {
	case status == grid.Flaky:
		return s.env.Look.Errored("~")
	case status == eval.Pending && len(row.Outcomes) > 0:
		return s.inPlay()
	default:
		return s.env.Look.Mark(status)
	}
}

func (s *Screen) inPlay() string {
	if s.running() {
		return s.env.Look.Spinner(s.frame)
	}
	return s.env.Look.Mark(eval.Pending)
}

// cell draws a target's attempts at a script.
func (s *Screen) cell(row *grid.Row, target string) string {
	l := s.env.Look
	planned := s.grid.Planned(row, target)
	if s.packed && planned > 0 {
		return s.statusMark(row, []string{target})
	}
	marks, sign := slices.Repeat([]string{l.Mark(eval.Pending)}, planned), ""
	for _, o := range row.Of(target) {
		if _, known := s.known[o.Key]; known {
			sign = "k"
		}
		switch {
		case o.Attempt > planned || o.Attempt < 1:
			sign = "+"
		case o.Status == eval.Pending:
			marks[o.Attempt-1] = s.inPlay()
		default:
			marks[o.Attempt-1] = l.Mark(o.Status)
		}
	}
	if planned > mostMarks {
		passed, _, _ := row.Tally(target)
		return fmt.Sprintf("%s%d/%d%s", l.Mark(eval.Passed), passed, planned, l.Muted(sign))
	}
	return strings.Join(marks, "") + l.Muted(sign)
}

func (s *Screen) drawTotals(area widget.Rect) []string {
	names, figures := 0, 0
	counted := make([]string, len(s.targets))
	for i, target := range s.targets {
		counts := s.grid.Counts[target]
		counted[i] = fmt.Sprintf("%d/%d", counts[eval.Passed], counts[eval.Passed]+counts[eval.Failed]+counts[eval.Errored])
		names, figures = max(names, widget.Width(plain.Line(target))), max(figures, len(counted[i]))
	}
	number := 0
	if s.numbered {
		number = len(fmt.Sprint(len(s.targets))) + 1
	}
	room := area.W - number - figures - 2
	names = min(names, max(room*2/3, min(room, 2*leastName))) // the bar has what the names leave
	lines, short := make([]string, len(s.targets)), s.targetNames(names)
	for i, target := range s.targets {
		counts := s.grid.Counts[target]
		summary := eval.Summary{Passed: counts[eval.Passed], Failed: counts[eval.Failed], Errored: counts[eval.Errored]}
		name := " " + widget.Fit(short[i], names)
		if s.numbered {
			name = " " + s.env.Look.Muted(widget.Fit(fmt.Sprint(i+1), number-1)) + name
		}
		bar := widget.Outcomes(s.env.Look, summary, area.W-widget.Width(name)-figures-2)
		lines[i] = widget.Spread(strings.TrimRight(name+" "+bar, " "), counted[i], area.W)
	}
	return lines
}
