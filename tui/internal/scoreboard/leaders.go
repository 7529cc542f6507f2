package scoreboard

import (
	"math"
	"slices"
	"strings"

	"audition/internal/scoreboard"
	"audition/tui/internal/look"
	"audition/tui/internal/search"
	"audition/tui/internal/widget"
)

const (
	nameColumn                = 1
	narrowestName             = 10
	widestGap                 = 4
	narrowestPlot, widestPlot = 21, 81
)

// leaders draws the leaderboard: a row for each target, and below them what the marks mean.
type leaders struct {
	board *scoreboard.Board
	// table has the titles first; names has the target of each further row.
	table            [][]string
	names            []string
	legend, findings []string
	sortBy           int
	query            search.Query
	list             widget.List
}

// set keeps the cursor on its target.
func (b *leaders) set(board *scoreboard.Board) {
	selected := ""
	if b.list.Cursor > 0 {
		selected = b.selected()
	}
	b.board = board
	b.table, b.names = board.Table(b.sortBy)
	for i := len(b.names) - 1; i >= 0; i-- {
		if !b.query.Admits(b.names[i]) {
			b.table, b.names = slices.Delete(b.table, i+1, i+2), slices.Delete(b.names, i, i+1)
		}
	}
	b.sortBy %= len(b.table[0])
	b.legend, b.findings, b.list.Cursor = board.Legend(), board.Findings(), max(slices.Index(b.names, selected), 0)
}

func (b *leaders) selected() string { return b.names[b.list.Cursor] }

func (b *leaders) notes(l *look.Look, width int) (lines []string) {
	for _, text := range b.legend {
		lines = append(lines, widget.Wrap(text, width, l.Muted)...)
	}
	for _, text := range b.findings {
		lines = append(lines, widget.Wrap(text, width, nil)...)
	}
	return widget.Hang(" ", lines)
}

// height is what the whole pane would take: its edges, the titles, the rows, a blank line and the notes.
func (b *leaders) height(l *look.Look, area widget.Rect) int {
	return 2 + len(b.table) + 1 + len(b.notes(l, widget.Pane{}.Inner(area).W-1))
}

func (b *leaders) draw(l *look.Look, area widget.Rect) []string {
	pane := widget.Pane{Title: b.query.Title("Leaderboard"), Focused: true, Scroller: &b.list}
	if b.sortBy > 0 {
		pane.Note = l.Muted("sorted by " + b.table[0][b.sortBy])
	}
	return pane.Draw(l, area, func(inner widget.Rect) []string {
		notes := b.notes(l, inner.W-1)
		if len(b.table)+len(notes) < inner.H {
			notes = append([]string{""}, notes...)
		}
		notes = notes[:min(len(notes), inner.H/2)]
		_, rows := inner.CutTop(1)
		rows, _ = rows.CutTop(min(len(b.names), rows.H-len(notes)))
		lines := b.lines(l, inner.W-1)
		drawn := b.list.Draw(l, rows, len(b.names), func(i, _ int) string { return lines[i+1] })
		return slices.Concat([]string{" " + lines[0]}, drawn, notes)
	})
}

// lines aligns the table. The gaps give way first, and then the names: a figure that is cut would be a wrong one.
func (b *leaders) lines(l *look.Look, width int) []string {
	widths, total := make([]int, len(b.table[0])), 0
	for c := range widths {
		for _, row := range b.table {
			widths[c] = max(widths[c], widget.Width(row[c]))
		}
		total += widths[c]
	}
	gaps := len(widths) - 1
	gap := min(max((width-total)/gaps, 1), widestGap)
	widths[nameColumn] = max(widths[nameColumn]-max(total+gap*gaps-width, 0), min(narrowestName, widths[nameColumn]))
	lines := make([]string, len(b.table))
	for r, row := range b.table {
		for c, text := range row {
			cell := b.cell(l, r, c, text, widths[c])
			if c > 0 {
				cell = widget.Repeat(" ", gap) + cell
			}
			if c > nameColumn && widget.Width(lines[r]+cell) > width {
				break
			}
			lines[r] += cell
		}
	}
	if room := min(width-total-gap*(gaps+1), widestPlot); room >= narrowestPlot {
		space := widget.Repeat(" ", gap)
		lines[0] += space + l.Muted(widget.Spread("0", "100%", room))
		for i, name := range b.names {
			lines[i+1] += space + b.plot(l, name, room)
		}
	}
	return lines
}

// plot draws a target's quality and its interval, on a scale that all rows share.
func (b *leaders) plot(l *look.Look, target string, width int) string {
	rate := b.board.QualityOf(target)
	if rate == nil {
		return ""
	}
	at := func(share float64) int { return int(math.Round(share * float64(width-1))) }
	low, middle, high := at(rate.Low), at(rate.Value), at(rate.High)
	return l.Border(widget.Repeat("╌", low)) + l.Accent(widget.Repeat("━", middle-low)) + l.Bold("●") +
		l.Accent(widget.Repeat("━", high-middle)) + l.Border(widget.Repeat("╌", width-1-high))
}

func (b *leaders) cell(l *look.Look, row, column int, text string, width int) string {
	isRate := strings.HasSuffix(b.table[0][column], " rate")
	switch {
	case row == 0 && column == b.sortBy:
		text = l.Title(text)
	case row == 0:
		text = l.Muted(text)
	case column == 0:
		text = l.Accent(text)
	case column == nameColumn:
		text = widget.ClipMiddle(text, width)
	case b.table[0][column] == "!" && text != "-":
		text = l.Errored(text)
	case isRate:
		if rate, interval, measured := strings.Cut(text, "% "); measured {
			text = l.Bold(rate+"%") + " " + l.Muted(interval)
		}
	}
	if column <= nameColumn || isRate || b.table[0][column] == "$/pass" { // so that the decimal points line up
		return widget.Fit(text, width)
	}
	return widget.FitRight(text, width)
}
