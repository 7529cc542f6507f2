// Package transcript shows conversations side by side, turn by turn, scrolling together.
package transcript

import (
	"fmt"
	"math"
	"slices"
	"sort"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// Column is one conversation.
type Column struct {
	Title        string
	Conversation eval.Conversation
	// Note stands under the title, such as why a failure is known.
	Note string
	// Labels are keyed by turn.
	Labels map[int]eval.Label
}

// Content is what a View shows. All its text may come from outside.
type Content struct {
	// Script, if set, adds its description, its opening messages and the turns still to come.
	Script  *eval.Script
	Columns []Column
	// Highlight is a text to pick out in messages and replies.
	Highlight string
}

// Read gives stored conversations of one script, each titled with its target. Without keys, or on an error, the content is empty.
func Read(session *store.Session, conversations ...eval.Key) (Content, error) {
	if len(conversations) == 0 {
		return Content{}, nil
	}
	script, err := session.Script(conversations[0].Script)
	if err != nil {
		return Content{}, err
	}
	content := Content{Script: &script}
	for _, key := range conversations {
		c, err := session.Conversation(key)
		if err != nil {
			return Content{}, err
		}
		content.Columns = append(content.Columns, Column{Title: key.Target, Conversation: c})
	}
	return content, nil
}

// turns is the length of the longest conversation.
func (c *Content) turns() (turns int) {
	for i := range c.Columns {
		turns = max(turns, len(c.Columns[i].Conversation.Turns))
	}
	return turns
}

// showsWhole reports whether a section on the whole conversation follows the turns.
func (c *Content) showsWhole() bool {
	return slices.ContainsFunc(c.Columns, func(c Column) bool {
		_, labelled := c.Labels[eval.WholeConversation]
		return labelled || len(c.Conversation.Scores) > 0 || c.Conversation.Ending != ""
	})
}

// failsAsAWhole reports whether a check of the whole conversation failed in some column.
func (c *Content) failsAsAWhole() bool {
	return slices.ContainsFunc(c.Columns, func(c Column) bool { return eval.StatusOf(c.Conversation.Scores) == eval.Failed })
}

// DiffMode says what replies are held against, word by word.
type DiffMode int

// The modes, in the order that the key goes through them.
const (
	NoDiff DiffMode = iota
	AgainstReference
	AgainstFirst
)

// minColumn is the narrowest that a column gets before fewer are shown.
const minColumn = 20

// TwoColumns is the width at which a view first shows two columns.
const TwoColumns = len("|1 user ") + 2*minColumn + len(" | ")

// View is a transcript with a cursor on a turn and a column. The zero View is empty.
type View struct {
	// Column is the selected column, from 0.
	Column int
	Diff   DiffMode
	// Details shows every score, reason, field and context, and a model's reasoning.
	Details bool
	// Unfolded shows long texts whole, StepsOpen each call's JSON, and Raw replies as they were written.
	Unfolded, StepsOpen, Raw bool

	content Content
	// turn is the selected section of the page, from 0: each turn, then the whole conversation.
	turn   int
	top    int
	reveal reveal
	first  int
	area   widget.Rect
	page   page
	stale  bool
	texts  textCache
	strip  strip
}

type reveal int

const (
	stay reveal = iota
	revealStart
	revealEnd
	// revealFault is revealStart, unless that would leave what went wrong below the pane.
	revealFault
	revealLive
)

// Set replaces the content, and keeps the cursor and the scroll position.
func (v *View) Set(content Content) {
	v.content, v.stale = content, true
	v.Column = max(min(v.Column, len(content.Columns)-1), 0)
}

// Turn is the selected turn, from 1, or eval.WholeConversation.
func (v *View) Turn() int {
	if v.content.showsWhole() && v.turn >= v.content.turns() {
		return eval.WholeConversation
	}
	return v.turn + 1
}

// GoTo selects a turn or eval.WholeConversation, and scrolls it into view.
func (v *View) GoTo(turn int) {
	v.turn, v.reveal = max(turn-1, 0), revealFault
	if turn == eval.WholeConversation && v.content.showsWhole() {
		v.turn = v.content.turns()
	}
}

// GoToFault selects the first turn that went wrong in the selected column, if one did.
func (v *View) GoToFault() {
	if v.Column >= len(v.content.Columns) {
		return
	}
	for turn, score := range v.content.Columns[v.Column].Conversation.AllScores() {
		if score.IsFault() {
			v.GoTo(turn)
			return
		}
	}
}

// Follow selects a turn, and keeps in view the end of the reply that has come least far, or the verdicts once all are in.
func (v *View) Follow(turn int) { v.turn, v.reveal = max(turn-1, 0), revealLive }

// Rewind goes back to the very top.
func (v *View) Rewind() { v.turn, v.top, v.reveal = 0, 0, stay }

// Restyles reports whether msg is a key that changes how the turns are drawn, and moves nothing.
func Restyles(msg tea.Msg) bool {
	return keys.Diff.Is(msg) || keys.Details.Is(msg) || keys.Fold.Is(msg) || keys.OpenSteps.Is(msg) || keys.Raw.Is(msg)
}

// Update handles moving, the mouse, and the keys that restyle.
func (v *View) Update(msg tea.Msg) {
	switch {
	case keys.Diff.Is(msg):
		v.Diff++
		if v.Diff > AgainstFirst || (v.Diff == AgainstFirst && len(v.content.Columns) < 2) {
			v.Diff = NoDiff
		}
		v.reveal = revealStart
	case keys.Details.Is(msg):
		v.Details, v.reveal = !v.Details, revealFault
	case keys.Fold.Is(msg):
		v.Unfolded, v.reveal = !v.Unfolded, revealStart
	case keys.OpenSteps.Is(msg):
		v.StepsOpen, v.reveal = !v.StepsOpen, revealStart
	case keys.Raw.Is(msg):
		v.Raw, v.reveal = !v.Raw, revealStart
	case keys.FollowTurn.Is(msg):
		v.turn, v.reveal = v.turn+1, revealStart
	case keys.PreviousTurn.Is(msg):
		v.turn, v.reveal = max(v.turn-1, 0), revealStart
	case keys.Left.Is(msg):
		v.Column = max(v.Column-1, 0)
	case keys.Right.Is(msg):
		v.Column = max(min(v.Column+1, len(v.content.Columns)-1), 0)
	case len(v.page.starts) > 0:
		v.move(msg)
	}
}

func (v *View) move(msg tea.Msg) {
	if x, y, ok := v.area.Click(msg); ok && y == len(v.page.head)-1 {
		if turn, hit := v.strip.at(x); hit {
			v.turn, v.reveal = turn, revealStart
		}
		return
	} else if ok {
		v.Column = v.first + min(max(x-v.page.margin, 0)/(v.page.cell+len(" | ")), v.page.shown-1)
		v.turn = v.turnAt(v.top + max(y-len(v.page.head), 0))
		return
	}
	height := v.bodyHeight()
	by := widget.Motion(msg, height) + widget.WheelLines*v.area.Wheel(msg)
	start, end := v.page.span(v.turn)
	switch {
	case by == 0:
	case by == 1 && end <= v.top+height:
		v.turn, v.reveal = min(v.turn+1, len(v.page.starts)-1), revealStart
		if end == len(v.page.rows) { // there is no next turn to go to the start of
			v.reveal = stay
		}
	case by == -1 && start >= v.top && v.turn > 0:
		v.turn, v.reveal = v.turn-1, revealEnd
	case by == 1 || by == -1: // the turn is taller than the pane
		v.Scroll(by * widget.WheelLines)
	default:
		v.Scroll(by)
	}
}

// Scroll moves by lines, and takes the cursor along if it would leave the pane.
func (v *View) Scroll(by int) {
	height := v.bodyHeight()
	last := v.lastTop()
	wanted := v.top + by
	v.top = max(min(wanted, last), 0)
	switch start, end := v.page.span(v.turn); {
	case wanted < -widget.WheelLines:
		v.turn = 0
	case wanted > last+widget.WheelLines:
		v.turn = max(len(v.page.starts)-1, 0)
	case end <= v.top:
		v.turn = v.turnAt(v.top)
	case start >= v.top+height:
		v.turn = v.turnAt(v.top + height - 1)
	}
}

// lastTop is how far the page scrolls: its last row never rises above the pane's.
func (v *View) lastTop() int { return max(len(v.page.rows)-v.bodyHeight(), 0) }

func (v *View) turnAt(row int) int {
	return max(sort.SearchInts(v.page.starts, row+1)-1, 0)
}

func (v *View) bodyHeight() int { return max(v.area.H-len(v.page.head), 1) }

// Draw returns the lines in view.
func (v *View) Draw(l *look.Look, area widget.Rect) []string {
	bottom := v.top + v.bodyHeight()
	resized := area.W != v.area.W || area.H != v.area.H
	v.area = area
	if len(v.content.Columns) == 0 {
		return nil
	}
	v.Column = max(min(v.Column, len(v.content.Columns)-1), 0)
	start, end := v.page.span(v.turn)
	depth := float64(v.top-start) / float64(max(end-start, 1))
	onFault := end <= bottom && end > v.top && v.statusOf(v.Column, v.turn).IsFault()
	v.layOut(l)
	v.turn = max(min(v.turn, len(v.page.starts)-1), 0)
	v.page.head = v.head(l)
	start, end = v.page.span(v.turn)
	if resized && v.reveal == stay { // keep the reader's place
		switch {
		case onFault:
			v.top, v.reveal = 0, revealFault
		case depth > 0:
			v.top = start + int(math.Round(depth*float64(end-start)))
		case v.turn > 0:
			v.reveal = revealStart
		}
	}
	v.settle(start, end)
	lines := v.page.head
	for i := v.top; i < min(v.top+v.bodyHeight(), len(v.page.rows)); i++ {
		gutter := " "
		if i >= start && i < end {
			gutter = l.Accent("▎")
		}
		row := v.page.rows[i]
		if !row.opens && i > v.top {
			row.speaker = ""
		}
		lines = append(lines, gutter+v.page.join(l, row.speaker, row.cells))
	}
	return lines
}

// settle scrolls as the last request asked, now that the layout is known.
func (v *View) settle(start, end int) {
	height := v.bodyHeight()
	if v.turn == 0 && end <= height {
		start = 0
	}
	if v.reveal == revealLive {
		v.reveal = revealFault
		if v.page.live > start+height {
			v.top, v.reveal = v.page.live-height, stay
		}
	}
	switch v.reveal {
	case revealStart, revealFault:
		if v.top < end-height { // scroll on to a whole turn, not the tail of one
			v.top = v.page.starts[min(sort.SearchInts(v.page.starts, end-height), v.turn)]
		}
		v.top = min(v.top, start)
		if v.reveal == revealFault && v.statusOf(v.Column, v.turn).IsFault() {
			v.top = max(v.top, min(end-height, v.page.scored[v.turn]))
		}
	case revealEnd:
		v.top = max(min(v.top, start), end-height)
	}
	v.top, v.reveal = max(min(v.top, v.lastTop()), 0), stay
}

// Extent makes View a widget.Scroller.
func (v *View) Extent() (top, visible, total int) { return v.top, v.bodyHeight(), len(v.page.rows) }

// Status says what is not plain to see, for a pane's footer: the diff mode, and columns out of view.
func (v *View) Status() string {
	status := [...]string{"", "diff: reference", "diff: first column"}[v.Diff]
	if v.Raw && v.Diff == NoDiff {
		status = "raw text"
	}
	shown := v.fitting()
	if total := len(v.content.Columns); shown < total {
		if status != "" {
			status += " · "
		}
		status += v.hiddenFaults() + fmt.Sprintf("← column %d of %d →", v.Column+1, total)
	}
	return status
}

// hiddenFaults counts the columns out of view in which the selected turn went wrong.
func (v *View) hiddenFaults() string {
	counts := map[eval.Status]int{}
	for c := range v.content.Columns {
		if c < v.first || c >= v.first+v.page.shown {
			counts[v.statusOf(c, v.turn)]++
		}
	}
	text := ""
	for _, status := range []eval.Status{eval.Failed, eval.Errored} {
		if counts[status] > 0 {
			text += fmt.Sprintf("%s %d ", plain.Sign(status), counts[status])
		}
	}
	if text == "" {
		return ""
	}
	return text + "out of view · "
}

// fitting is how many columns there is room for.
func (v *View) fitting() int {
	return min(max((v.columnsWidth()+len(" | "))/(minColumn+len(" | ")), 1), len(v.content.Columns))
}
