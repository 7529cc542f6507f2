package transcript

import (
	"cmp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// head names the columns, above the strip of turns. It stays in place while the turns scroll.
func (v *View) head(l *look.Look) []string {
	names := v.titles(v.page.cell - 4)
	var titles, notes []string
	for i := v.first; i < v.first+v.page.shown; i++ {
		column, title := &v.content.Columns[i], l.Bold(names[i])
		if i == v.Column && len(names) > 1 {
			title = l.Badge("▸" + names[i] + " ")
		}
		titles = append(titles, l.Mark(column.Conversation.Status)+" "+title)
		notes = append(notes, l.Muted(widget.Clip(plain.Line(v.noteOf(column)), v.page.cell)))
	}
	head := []string{" " + v.page.join(l, "", titles)}
	if strings.Join(notes, "") != "" {
		head = append(head, " "+v.page.join(l, "", notes))
	}
	return append(head, " "+v.rule(l))
}

// titles clips the columns' titles, which may have two parts, such as "v2 · retry 1".
func (v *View) titles(width int) []string {
	titles := make([]string, len(v.content.Columns))
	for i := range titles {
		titles[i] = plain.Line(v.content.Columns[i].Title)
	}
	return widget.Distinct(titles, width)
}

func (v *View) headHeight(shown int) int {
	for i := v.first; i < v.first+shown; i++ {
		if plain.Line(v.noteOf(&v.content.Columns[i])) != "" {
			return 3
		}
	}
	return 2
}

// noteOf is the column's note, or else its error where that may be out of view.
func (v *View) noteOf(column *Column) string {
	if column.Note != "" || len(v.content.Columns) == 1 || v.content.turns() < 2 {
		return column.Note
	}
	if n, score := firstError(&column.Conversation); score != nil {
		return errorAt(n, cmp.Or(score.Cause, score.Reason))
	}
	return ""
}

// strip is where the signs of the turns were drawn, for the mouse.
type strip struct{ x, first, count int }

// at gives the section whose sign is at x.
func (s strip) at(x int) (section int, hit bool) {
	return s.first + (x-s.x)/2, x >= s.x && (x-s.x)/2 < s.count
}

// rule closes the head. For a conversation of several turns it holds a sign for each, in the selected column.
func (v *View) rule(l *look.Look) string {
	const label, edges = "turns", 4
	width, sections := v.page.margin+v.page.width, len(v.page.starts)
	room := (width - len(label) - edges) / 2
	v.strip = strip{}
	if sections < 3 || room < 3 {
		cells := slices.Repeat([]string{widget.Repeat("─", v.page.cell)}, v.page.shown)
		return l.Border(widget.Repeat("─", v.page.margin) + strings.Join(cells, "─┴─") + widget.Repeat("─", v.page.width+3-v.page.shown*(v.page.cell+3)))
	}
	v.strip = strip{x: len(label) + 3, first: max(min(v.turn-room/2, sections-room), 0), count: min(sections, room)}
	end := v.strip.first + v.strip.count
	line := l.Muted(label) + " "
	if v.strip.first > 0 {
		line = l.Muted(label + "‹")
	}
	for i := v.strip.first; i <= end; i++ {
		switch i { // the brackets take the place of the spaces around the selected sign
		case v.turn:
			line += l.Title("[")
		case v.turn + 1:
			line += l.Title("]")
		default:
			line += " "
		}
		if i < end {
			line += v.signOf(l, i)
		}
	}
	if end < sections {
		line += l.Muted("›")
	}
	return line + l.Border(widget.Repeat("─", width-widget.Width(line)))
}

// statusOf is how a section came out in a column.
func (v *View) statusOf(c, section int) eval.Status {
	column := &v.content.Columns[c]
	if turn := turnOf(column, section+1); turn != nil {
		return turn.Verdict()
	}
	if section == v.content.turns() && len(column.Conversation.Scores) > 0 {
		return eval.StatusOf(column.Conversation.Scores)
	}
	return eval.Pending
}
