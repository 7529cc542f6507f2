package label

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/markdown"
	"audition/tui/internal/widget"
)

const (
	// revealHeight is the least room for what the judges said.
	revealHeight = 5
	// readable is the widest that text is set, and nameWidth the room for who says it.
	readable, nameWidth = 110, 10
)

// reasonExcerpt is enough of a judge's reason to weigh it.
const reasonExcerpt = 400

func (s *Screen) View(area widget.Rect) []string {
	l, state := s.env.Look, &s.state
	header := widget.Spread(" "+l.Badge(" Label ")+" "+l.Bold(plain.Line(s.queue)), progress(s.env, state.Stats)+" ", area.W)
	_, rest := area.CutTop(1)
	top, bottom := rest.CutTop(max(rest.H-max(revealHeight, rest.H*2/5-6), rest.H/2))
	title, reveal := "The judges", []string{l.Muted("What they said stays hidden until your label is in, or you press " + keys.Details.Label() + ".")}
	if len(state.Done) > 0 {
		last := &state.Done[len(state.Done)-1]
		title, reveal = "Last: "+placeOf(last), revealLines(l, last)
	}
	return slices.Concat([]string{header}, s.drawItem(top),
		widget.Pane{Title: title}.Draw(l, bottom, func(widget.Rect) []string { return widget.Hang(" ", reveal) }))
}

func (s *Screen) drawItem(area widget.Rect) []string {
	l, state := s.env.Look, &s.state
	if len(state.Held) == 0 {
		return widget.Pane{Focused: true}.Draw(l, area, func(inner widget.Rect) []string { return widget.Centre(inner, s.idle(inner.W-2)...) })
	}
	pane := widget.Pane{Title: "Is this a good reply?", Note: l.Muted(placeOf(&state.Held[0])), Focused: true, Scroller: &s.text}
	if text := plain.Line(s.draft.Remarks()); text != "" {
		pane.Footer = widget.Clip("✎ "+text, area.W-6)
	}
	return pane.Draw(l, area, s.text.Draw)
}

// idle says why there is no item, and what to do next.
func (s *Screen) idle(width int) []string {
	l, stats := s.env.Look, s.state.Stats
	switch {
	case s.err != nil:
		return widget.Wrap(s.err.Error(), width, l.Errored)
	case s.busy && stats.Total == 0:
		return []string{l.Muted("Loading…")}
	case stats.Total == 0:
		return []string{"This queue is empty.", l.Muted("Press " + keys.Review.Label() + " in a session, or use audition queue add.")}
	}
	summary := fmt.Sprintf("Nothing is left: %d labelled, %d skipped", stats.Completed, stats.Skipped)
	if stats.Assigned > 0 {
		summary += fmt.Sprintf(", %d with others", stats.Assigned)
	}
	return []string{
		l.Bold(summary + "."), "",
		l.Title(keys.Calibrate.Label()) + "  see how well the judges agree with you",
		l.Title(keys.SaveLabelled.Label()) + "  save the labelled replies as regression scripts",
	}
}

func placeOf(item *store.Item) string {
	if ref := item.Ref; ref != nil {
		return plain.Line(fmt.Sprintf("%s · turn %d", ref.Script, ref.Turn))
	}
	return fmt.Sprintf("item %d", item.ID)
}

// itemLines puts the verdict and the reply first, and what led to it below, so that it is in view however long the conversation.
func (s *Screen) itemLines(item *store.Item, width int) []string {
	l := s.env.Look
	width = min(width, readable)
	var lines []string
	say := func(name, text string, ink look.Ink) {
		lines = append(lines, widget.Hang(l.Muted(widget.Fit(plain.Line(name), nameWidth)), widget.Wrap(text, width-nameWidth, ink))...)
	}
	section := func(name, text string, ink look.Ink) {
		lines = append(lines, "")
		say(name, text, ink)
	}
	section("user", item.Input, l.User)
	for i := range item.Scores {
		score := &item.Scores[i]
		if failed := score.Status.IsFault(); !score.Advisory && ((failed && !judged(score, item.Scores)) || s.revealed) {
			lines = append(lines, widget.Hang(widget.Repeat(" ", nameWidth)+l.Mark(score.Status)+" ", widget.WrapSpans([]widget.Span{
				{Text: score.Name + "  ", Ink: l.Of(score.Status)}, {Text: score.Reason},
			}, width-nameWidth-2))...)
		}
	}
	for i := range s.state.Calls {
		text := callText(&s.state.Calls[i])
		if !s.raw { // a line each, so that the reply stays in view
			text = widget.Clip(plain.Excerpt(text, width), width-nameWidth)
		}
		say("calls", text, l.Code)
	}
	if s.raw {
		section("reply", item.Output, nil)
	} else {
		reply := markdown.Draw(l, item.Output, width-nameWidth, "")
		lines = append(append(lines, ""), widget.Hang(l.Muted(widget.Fit("reply", nameWidth)), reply)...)
	}
	if item.Expected != nil {
		section("expected", *item.Expected, nil)
	}
	if item.OutputB != nil {
		section("other", *item.OutputB, l.Muted)
	}
	if item.Context != "" {
		section("context", item.Context, l.Muted)
	}
	if len(item.History) > 0 {
		lines = append(lines, "", widget.Rule(l.Border, l.Muted("what was said before"), "", width))
	}
	for _, message := range item.History {
		say(message.Role, message.Content, l.Muted)
	}
	return lines
}

func callText(call *eval.ToolCall) string {
	text := call.Name + " " + call.ArgumentsText()
	switch {
	case call.Error != "":
		return text + " → error: " + call.Error
	case call.Answered():
		return text + " → " + call.ResultText()
	}
	return text
}

// judged reports whether a score is a judge's, or the mean of several. Seeing it first would sway the label.
func judged(score *eval.Score, all []eval.Score) bool {
	isShare := func(other eval.Score) bool { return other.Advisory && strings.HasPrefix(other.Name, score.Name+":") }
	return score.Judge != "" || score.FromReferenceJudge() || slices.ContainsFunc(all, isShare)
}

// revealLines sets a label beside what the judges and a reviewing model made of the same reply.
func revealLines(l *look.Look, item *store.Item) []string {
	if item.Label == nil {
		return []string{l.Muted("– Skipped. " + keys.Undo.Label() + " brings it back.")}
	}
	lines := []string{l.Accent("◆ you: "+item.Label.Verdict()) + "  " + l.Muted(plain.Line(item.Label.Remarks()))}
	if review := item.Review; review != nil {
		lines = append(lines, fmt.Sprintf("%s reviewer: %s, %s sure  %s", l.Muted("◇"), plain.Line(review.Recommendation), plain.Percent(review.Confidence), l.Muted(plain.Excerpt(review.Explanation+review.Error, reasonExcerpt))))
	}
	var others []string
	for _, score := range item.Scores {
		switch {
		case score.Advisory:
		case judged(&score, item.Scores):
			lines = append(lines, scoreLine(l, &score, item.Label))
		case score.Status == eval.Failed:
			others = append(others, scoreLine(l, &score, item.Label))
		}
	}
	return append(lines, others...)
}

func scoreLine(l *look.Look, score *eval.Score, label *eval.Label) string {
	line := fmt.Sprintf("%s %s %s", l.Mark(score.Status), plain.Line(score.Name), score.Status)
	if score.Value != nil {
		agreement := l.Muted("agrees")
		if (score.Status == eval.Passed) != (label.Score >= eval.LabelPassMark) {
			agreement = l.Errored("disagrees")
		}
		line += fmt.Sprintf(" at %.2f, %s", *score.Value, agreement)
	}
	return line + "  " + l.Muted(plain.Excerpt(score.Reason, reasonExcerpt))
}
