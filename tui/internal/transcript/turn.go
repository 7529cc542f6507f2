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
	leastReply   = 4
)

// turn lays out the question, then the verdicts, then the replies in the room that is left.
func (b *builder) turn(n int) {
	each := func(draw func(*Column, *eval.Turn) []string) {
		b.side(func(column *Column) []string {
			if turn := turnOf(column, n); turn != nil {
				return draw(column, turn)
			}
			return nil
		})
	}
	start := len(b.rows)
	if shared := b.sharedQuestion(n); shared != nil {
		b.across(b.userMessage(n, shared, b.width))
	} else {
		each(func(_ *Column, turn *eval.Turn) []string { return b.userMessage(n, turn, b.cell) })
	}
	b.verdicts(n)
	top := len(b.rows)
	room := b.height - (top - start)
	if b.content.turns() > 1 { // the turns around it show too
		room = min(room, max(b.height/2, 3*leastReply))
	}
	each(func(column *Column, turn *eval.Turn) []string {
		lines := b.reply(n, column, turn, room)
		if end := top + len(lines); streaming(turn) && (b.live == 0 || end < b.live) {
			b.live = end
		}
		return lines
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

func (b *builder) userMessage(n int, turn *eval.Turn, width int) []string {
	number := fmt.Sprintf("%d › ", n)
	if turn.Simulated {
		number = fmt.Sprintf("%d sim › ", n)
	}
	lines := b.aside(b.User(number), turn.UserMessage, width, b.User, max(messageLines, b.height/6))
	if turn.ReferenceReply != nil && b.diff != AgainstReference && (b.unfolded || !isDocument(turn)) {
		lines = append(lines, b.aside(b.Muted("ref "), reference(turn), width, b.Muted, asideLines)...)
	}
	return lines
}

// reply draws the steps in order. Calls always show; the texts share the rest of the room, and the last has most of it.
func (b *builder) reply(n int, column *Column, turn *eval.Turn, room int) []string {
	var lines []string
	if turn.Reasoning != "" && b.details {
		lines = b.labelled(b.Muted("thinks "), turn.Reasoning, b.cell, b.Muted)
	}
	after := b.extras(turn)
	steps := b.stepsOf(n, column, turn)
	last := -1
	for i, step := range steps {
		if step.Type == eval.StepText {
			last = i
		}
	}
	faults := callFaults(&column.Conversation, n)
	for i, step := range steps {
		if step.Type == eval.StepTool {
			lines = append(lines, b.call(&turn.ToolCalls[*step.Call], faults[*step.Call])...)
			continue
		}
		drawn := b.texts.lines(b.Look, b.textOf(n, column, turn, step.Text))
		if i < last {
			if !b.unfolded && (b.content.Highlight == "" || !slices.ContainsFunc(drawn, b.HasMatch)) {
				drawn = b.cut(drawn, asideLines, b.cell)
			}
			lines = append(lines, drawn...)
			continue
		}
		most := max(room-len(lines)-len(after)-(len(steps)-i-1), leastReply)
		if isDocument(turn) && b.diff == NoDiff {
			most = min(most, reasonLines)
		}
		lines = append(lines, b.fold(drawn, most, streaming(turn))...)
	}
	if len(steps) == 0 && turn.Answered {
		lines = append(lines, b.Muted("(an empty reply)"))
	}
	return append(lines, after...)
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
	if b.details || len(lines) <= reasonLines {
		return lines
	}
	return append(slices.Clip(lines[:reasonLines-1]), b.more(len(lines)-reasonLines+1, "more", keys.Details))
}

// more stands for lines that are folded away, and names the key that shows them.
func (b *builder) more(count int, which string, key keys.Binding) string {
	text := fmt.Sprintf("… %d %s lines (%s)", count, which, key.Label())
	if widget.Width(text) > b.cell {
		text = fmt.Sprintf("… %d lines (%s)", count, key.Label())
	}
	return b.Muted(widget.Clip(text, b.cell))
}
