package transcript

import (
	"encoding/json"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/widget"
)

// How many lines things keep while they are folded.
const (
	messageLines = 3
	asideLines   = 2
	reasonLines  = 6
	leastReply   = 3
)

// turn lays out the message, the replies, the reference and the verdicts. Replies fold only as far as the turn needs to fit the pane.
func (b *builder) turn(n int) {
	start := len(b.rows)
	b.userMessage(n)
	top := len(b.rows)
	b.reference(n)
	references := len(b.rows) - top
	b.checks(n)
	below := slices.Clone(b.rows[top:])
	b.rows = b.rows[:top]
	room := b.height - (top - start) - len(below)
	if b.content.failsAsAWhole() { // the cause may lie in any turn, so that all should show
		room = min(room, b.height/(b.content.turns()+2)+b.ease)
	}
	b.says(b.Title("bot"), func() {
		b.eachTurn(n, func(column *Column, turn *eval.Turn) []string {
			lines := b.reply(n, column, turn, room)
			if end := top + len(lines); streaming(turn) && (b.live == 0 || end < b.live) {
				b.live = end
			}
			return lines
		})
	})
	b.scored[n-1] = len(b.rows) + references
	b.rows = append(b.rows, below...)
}

// eachTurn is side for the columns that have come as far as turn n.
func (b *builder) eachTurn(n int, draw func(*Column, *eval.Turn) []string) {
	b.side(func(column *Column) []string {
		if turn := turnOf(column, n); turn != nil {
			return draw(column, turn)
		}
		return nil
	})
}

// asked draws a part of turn n's question: once, if the columns agree on it.
func (b *builder) asked(n int, draw func(turn *eval.Turn, width int) []string) {
	if shared := b.sharedQuestion(n); shared != nil {
		b.across(draw(shared, b.width))
		return
	}
	b.eachTurn(n, func(_ *Column, turn *eval.Turn) []string { return draw(turn, b.cell) })
}

// anyTurn reports whether turn n is so in some column in view.
func (b *builder) anyTurn(n int, is func(*eval.Turn) bool) bool {
	return slices.ContainsFunc(b.columns, func(column Column) bool {
		turn := turnOf(&column, n)
		return turn != nil && is(turn)
	})
}

func streaming(turn *eval.Turn) bool { return !turn.Answered && turn.Status == eval.Pending }

// sharedQuestion returns turn n if the columns in view agree on its message and reference.
func (b *builder) sharedQuestion(n int) *eval.Turn {
	var shared *eval.Turn
	for c := range b.columns {
		turn := turnOf(&b.columns[c], n)
		switch {
		case turn == nil:
		case shared == nil:
			shared = turn
		case turn.UserMessage != shared.UserMessage || reference(turn) != reference(shared):
			return nil
		}
	}
	for c := 0; shared == nil && c < len(b.content.Columns); c++ { // only a column out of view has come this far
		shared = turnOf(&b.content.Columns[c], n)
	}
	return shared
}

func reference(turn *eval.Turn) string {
	if turn.ReferenceReply == nil {
		return ""
	}
	return *turn.ReferenceReply
}

// isDocument reports whether a reply is JSON that was compared field by field, so that the table says more than the text.
func isDocument(turn *eval.Turn) bool {
	compared := func(field eval.Field) bool { return field.Expected != "" && !isCall(field) }
	return slices.ContainsFunc(turn.Scores, func(s eval.Score) bool { return slices.ContainsFunc(s.Fields, compared) }) &&
		json.Valid([]byte(turn.Text))
}

func (b *builder) userMessage(n int) {
	speaker := "user"
	if b.anyTurn(n, func(turn *eval.Turn) bool { return turn.Simulated }) {
		speaker = " sim"
	}
	b.says(b.User(fmt.Sprintf("%d %s", n, speaker)), func() {
		b.asked(n, func(turn *eval.Turn, width int) []string {
			return b.aside("", turn.UserMessage, width, b.User, max(messageLines, b.height/6))
		})
	})
}

// reference is left out where it would repeat the replies, a diff or a table of fields.
func (b *builder) reference(n int) {
	differs := func(turn *eval.Turn) bool { return turn.Text != reference(turn) }
	if b.diff == AgainstReference || (!b.details && !b.anyTurn(n, differs)) {
		return
	}
	b.says(b.Muted("ref"), func() {
		b.asked(n, func(turn *eval.Turn, width int) []string {
			if turn.ReferenceReply == nil || (isDocument(turn) && !b.unfolded) {
				return nil
			}
			return b.aside("", reference(turn), width, b.Muted, asideLines)
		})
	})
}

// reply draws the steps in order. Calls always show. If there is too little room the texts fold, the last of them last.
func (b *builder) reply(n int, column *Column, turn *eval.Turn, room int) []string {
	var thoughts []string
	if turn.Reasoning != "" && b.details {
		thoughts = b.labelled(b.Muted("thinks "), turn.Reasoning, b.cell, b.Muted)
	}
	extras, steps, faults := b.extras(turn), b.stepsOf(n, column, turn), callFaults(&column.Conversation, n)
	if len(steps) == 0 && turn.Answered {
		return slices.Concat(thoughts, []string{b.Muted("(an empty reply)")}, extras)
	}
	drawn := make([][]string, len(steps))
	var texts []int
	excess := len(thoughts) + len(extras) - room
	for i, step := range steps {
		if step.Type == eval.StepTool {
			drawn[i] = b.call(&turn.ToolCalls[*step.Call], faults[*step.Call])
		} else {
			drawn[i] = b.texts.lines(b.Look, b.textOf(n, column, turn, step.Text))
			texts = append(texts, i)
		}
		excess += len(drawn[i])
	}
	for place, i := range texts {
		whole := len(drawn[i])
		switch {
		case place == len(texts)-1:
			most := max(whole-excess, leastReply)
			if isDocument(turn) && b.diff == NoDiff {
				most = min(most, reasonLines+b.ease)
			}
			drawn[i] = b.fold(drawn[i], most, streaming(turn))
		case !b.unfolded && (b.content.Highlight == "" || !slices.ContainsFunc(drawn[i], b.HasMatch)):
			drawn[i] = b.cut(drawn[i], max(whole-excess, asideLines), b.cell)
		}
		excess -= whole - len(drawn[i])
	}
	return slices.Concat(thoughts, slices.Concat(drawn...), extras)
}

// stepsOf gives the text in one piece where it is held against another, or is still growing.
func (b *builder) stepsOf(n int, column *Column, turn *eval.Turn) []eval.Step {
	reply := turn.Reply
	_, diffed := b.against(n, column, turn)
	if diffed || !turn.Answered {
		reply.Steps = nil
	}
	steps := reply.AllSteps()
	if isText := func(step eval.Step) bool { return step.Type == eval.StepText }; !slices.ContainsFunc(steps, isText) && (diffed || turn.Text != "") {
		return append(slices.Clip(steps), eval.Step{Type: eval.StepText, Text: turn.Text})
	}
	return steps
}

// extras are what came with a reply.
func (b *builder) extras(turn *eval.Turn) []string {
	if streaming(turn) {
		return []string{b.Accent("…")}
	}
	var lines []string
	if turn.Notice != "" {
		lines = b.labelled(b.Muted("note "), turn.Notice, b.cell, b.Muted)
	}
	if !b.details {
		summary := ""
		for _, e := range b.unscoredFields(turn) {
			summary += fmt.Sprintf("+ %s %s ", e.name, plain.Excerpt(e.detail[0].Text, b.cell))
		}
		if summary != "" {
			lines = append(lines, b.Muted(widget.Clip(summary[:len(summary)-1], b.cell)))
		}
		return lines
	}
	for _, context := range turn.Contexts {
		lines = append(lines, b.labelled(b.Muted("§ "), context.ID+" "+context.Text, b.cell, b.Muted)...)
	}
	if turn.State != nil {
		lines = append(lines, b.labelled(b.Muted("state "), widget.Written(turn.State), b.cell, b.Muted)...)
	}
	return lines
}

// against gives the text that a reply is held against, if there is one.
func (b *builder) against(n int, column *Column, turn *eval.Turn) (string, bool) {
	first := &b.content.Columns[0]
	switch other := turnOf(first, n); {
	case !turn.Answered:
	case b.diff == AgainstReference && turn.ReferenceReply != nil:
		return reference(turn), true
	case b.diff == AgainstFirst && column != first && other != nil && other.Answered:
		return other.Text, true
	}
	return "", false
}

// textOf says how a part of a reply is to be drawn.
func (b *builder) textOf(n int, column *Column, turn *eval.Turn, source string) text {
	t := text{source: source, highlight: b.content.Highlight, width: b.cell}
	switch against, diffed := b.against(n, column, turn); {
	case diffed && b.unfolded:
		t.against, t.form = against, asDiff
	case diffed:
		t.against, t.form = against, asFoldedDiff
	case b.raw:
		t.form = asWritten
	}
	return t
}

// fold cuts lines to the first few, or to the last few of a text that is growing.
func (b *builder) fold(lines []string, most int, growing bool) []string {
	switch {
	case b.unfolded || len(lines) <= most:
		return lines
	case growing:
		return append([]string{b.more(len(lines)-most+1, "earlier", keys.Fold)}, lines[len(lines)-most+1:]...)
	}
	from := 0
	if b.content.Highlight != "" {
		if hit := slices.IndexFunc(lines, b.HasMatch); hit >= most-1 { // what was searched for shows
			from = min(hit-(most-1)/2, len(lines)-most+1)
		}
	}
	return append(slices.Clip(lines[from:from+most-1]), b.more(len(lines)-most+1, "more", keys.Fold))
}

// brief cuts a reason to a few lines, unless details are wanted.
func (b *builder) brief(lines []string) []string {
	most := reasonLines + b.ease
	if b.details || len(lines) <= most {
		return lines
	}
	return append(slices.Clip(lines[:most-1]), b.more(len(lines)-most+1, "more", keys.Details))
}

// more stands for lines that are folded away, and names the key that shows them.
func (b *builder) more(count int, which string, key keys.Binding) string {
	b.folded = true
	text := fmt.Sprintf("… %d %s lines (%s)", count, which, key.Label())
	if widget.Width(text) > b.cell {
		text = fmt.Sprintf("… %d lines (%s)", count, key.Label())
	}
	return b.Muted(widget.Clip(text, b.cell))
}
