package transcript

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// page is the content laid out for one shape. Cells are padded and joined only when they come into view.
type page struct {
	shape
	head []string
	rows []row
	// starts holds the first row of each turn.
	starts []int
	// scored holds the row at which each turn's scores begin.
	scored map[int]int
	// live is the row at which the shortest growing reply ends, or 0.
	live int
}

// shape is all that a layout depends on, besides the content.
type shape struct {
	// width is what the margin leaves for the columns.
	margin, width                  int
	height, cell, first, shown     int
	diff                           DiffMode
	details, unfolded, opened, raw bool
}

type row struct {
	// speaker says whose words these are. It is drawn in the margin of the row that opens them.
	speaker string
	opens   bool
	// cells has one for each column, or one that spans them all.
	cells []string
}

// span returns a turn's rows, without the blank one after it.
func (p *page) span(turn int) (start, end int) {
	switch {
	case turn >= len(p.starts):
		return 0, 0
	case turn == len(p.starts)-1:
		return p.starts[turn], len(p.rows)
	}
	return p.starts[turn], p.starts[turn+1] - 1
}

func (p *page) join(l *look.Look, speaker string, cells []string) string {
	line := widget.FitRight(speaker, p.margin-1) + " "
	for i, cell := range cells {
		if i < len(cells)-1 {
			cell = widget.Fit(cell, p.cell) + l.Border(" │ ")
		}
		line += cell
	}
	return line
}

func (v *View) layOut(l *look.Look) {
	shown := v.fitting()
	v.first = max(min(v.first, v.Column, len(v.content.Columns)-shown), v.Column-shown+1)
	width := v.columnsWidth()
	wanted := shape{
		margin: v.margin(), width: width, cell: max((width-len(" | ")*(shown-1))/shown, 1), first: v.first, shown: shown,
		height: v.area.H - v.headHeight(shown), diff: v.Diff, details: v.Details, unfolded: v.Unfolded, opened: v.StepsOpen, raw: v.Raw,
	}
	if !v.stale && wanted == v.page.shape {
		return
	}
	v.texts.age()
	build := func(ease int) *builder {
		b := &builder{
			page: page{shape: wanted, scored: map[int]int{}}, Look: l, content: &v.content, texts: &v.texts,
			columns: v.content.Columns[v.first : v.first+shown], ease: ease,
		}
		b.build()
		return b
	}
	b := build(0)
	if blank := wanted.height - len(b.rows); blank > 0 && b.folded { // nothing stays folded above blank rows
		b = build(sort.Search(blank, func(ease int) bool { return len(build(ease+1).rows) > wanted.height }))
	}
	v.page, v.stale = b.page, false
}

// margin is the room for the speakers' names, the widest of which is that of the last turn's user.
func (v *View) margin() int {
	turns := v.content.turns()
	if script := v.content.Script; script != nil {
		turns = max(turns, len(script.Interactions))
	}
	return len(fmt.Sprintf("%d user ", turns))
}

// columnsWidth is what the cursor's gutter and the margin leave.
func (v *View) columnsWidth() int { return max(v.area.W-1-v.margin(), 1) }

// builder lays a page out.
type builder struct {
	page
	*look.Look
	content *Content
	columns []Column
	texts   *textCache
	// ease is how many lines more than usual each folded text keeps, and folded whether there was such a text.
	ease   int
	folded bool
}

// says gives the rows that add makes to a speaker.
func (b *builder) says(speaker string, add func()) {
	from := len(b.rows)
	add()
	for i := from; i < len(b.rows); i++ {
		b.rows[i].speaker, b.rows[i].opens = speaker, i == from
	}
}

// note adds a text that spans the columns, and folds beyond most lines.
func (b *builder) note(speaker, text string, ink look.Ink, most int) {
	b.says(b.Muted(speaker), func() { b.across(b.aside("", text, b.width, ink, most)) })
}

func (b *builder) build() {
	b.opening()
	turns := b.content.turns()
	for n := 1; n <= turns; n++ {
		b.begin()
		b.turn(n)
	}
	if b.content.showsWhole() {
		b.begin()
		b.whole()
	} else if script := b.content.Script; script != nil {
		for n := turns + 1; n <= len(script.Interactions); n++ {
			b.begin()
			b.note(fmt.Sprintf("%d user", n), script.Interactions[n-1].UserMessage, b.Muted, messageLines)
		}
	}
}

func (b *builder) begin() {
	if len(b.rows) > 0 {
		b.rows = append(b.rows, row{})
	}
	b.starts = append(b.starts, len(b.rows))
}

func (b *builder) across(lines []string) {
	for i := range lines {
		b.rows = append(b.rows, row{cells: lines[i : i+1]})
	}
}

// side adds what draw gives for each column, level with one another.
func (b *builder) side(draw func(column *Column) []string) {
	drawn, height := make([][]string, len(b.columns)), 0
	for c := range b.columns {
		drawn[c] = draw(&b.columns[c])
		height = max(height, len(drawn[c]))
	}
	cells := make([]string, height*len(drawn))
	for i := range height {
		cells := cells[i*len(drawn) : (i+1)*len(drawn)]
		for c, lines := range drawn {
			if i < len(lines) {
				cells[c] = lines[i]
			}
		}
		b.rows = append(b.rows, row{cells: cells})
	}
}

func (b *builder) labelled(label, text string, width int, ink look.Ink) []string {
	spans := widget.Highlight(b.Look, []widget.Span{{Text: text, Ink: ink}}, b.content.Highlight)
	return widget.Hang(label, widget.WrapSpans(spans, width-widget.Width(label)))
}

// aside is labelled for a text that folds: one of more than a few lines is run together and cut short.
func (b *builder) aside(label, text string, width int, ink look.Ink, most int) []string {
	sought := b.content.Highlight != "" && strings.Contains(strings.ToLower(text), strings.ToLower(b.content.Highlight))
	if b.unfolded || sought {
		return b.labelled(label, text, width, ink)
	}
	most += b.ease
	if limit := (most + 1) * width * utf8.UTFMax; len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	lines := b.labelled(label, text, width, ink)
	if len(lines) > most {
		b.folded = true
		lines = b.labelled(label, plain.Line(text), width, ink)
	}
	return b.cut(lines, most, width)
}

// cut keeps the first few lines, and ends the last of them with the key that shows the rest.
func (b *builder) cut(lines []string, most, width int) []string {
	if len(lines) <= most {
		return lines
	}
	b.folded = true
	sign := "… (" + keys.Fold.Label() + ")"
	return append(slices.Clip(lines[:most-1]), widget.Clip(ansi.Truncate(lines[most-1], width-widget.Width(sign), "")+b.Muted(sign), width))
}

func (b *builder) opening() {
	script := b.content.Script
	if script == nil {
		return
	}
	about := script.Description
	for _, tag := range script.Tags {
		about += " #" + tag
	}
	about = strings.TrimSpace(about)
	if about != "" {
		b.note("about", about, b.Muted, asideLines)
	}
	if script.Simulate != nil {
		b.note("goal", script.Simulate.Goal, nil, messageLines)
	}
	for _, message := range script.Messages {
		reply := message.Reply()
		b.says(b.Muted(speakerOf(message.Role)), func() {
			for i := range reply.ToolCalls {
				b.across(b.call(&reply.ToolCalls[i], fault{}))
			}
			if message.Content != "" || len(reply.ToolCalls) == 0 {
				b.across(b.aside("", message.Content, b.width, b.Muted, asideLines))
			}
		})
	}
}

// speakerOf names the author of one of a script's opening messages.
func speakerOf(role string) string {
	if role == "assistant" {
		return "bot"
	}
	return plain.Line(role)
}

func (b *builder) whole() {
	b.across([]string{b.Bold("The whole conversation")})
	b.side(func(column *Column) []string {
		if ending := column.Conversation.Ending; ending != "" {
			return b.labelled(b.Muted("ended: "), strings.ReplaceAll(ending, "_", " "), b.cell, nil)
		}
		return nil
	})
	b.checks(eval.WholeConversation)
}

// turnOf returns a column's turn, or nil if it has not got that far.
func turnOf(column *Column, n int) *eval.Turn {
	if n < 1 || n > len(column.Conversation.Turns) {
		return nil
	}
	return &column.Conversation.Turns[n-1]
}
