package minimize

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/markdown"
	"audition/tui/internal/widget"
)

const (
	// excerpt bounds each text, as the point here is which turns remain.
	excerpt    = 400
	replyLines = 6
	// logWidth is what a line of the log needs beside its dots.
	logWidth = 24
)

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	header := " " + l.Badge(" Minimize ") + " " + l.Bold(plain.Line(s.route.Key.Script))
	if s.failed.Target != "" {
		header += " · " + plain.Line(s.failed.Target)
	}
	lines := append([]string{header}, widget.Hang(" ", s.status(area.W-2))...)
	if len(s.failed.Turns) == 0 {
		return lines
	}
	_, rest := area.CutTop(len(lines))
	left, right := rest.CutLeft(rest.W - min(max(logWidth+s.turnsInPlay(), rest.W/3), rest.W*2/5))
	turns := widget.Pane{Title: "Turns", Note: l.Muted("● kept  · dropped"), Focused: !s.inLog, Scroller: &s.turns}.Draw(l, left, s.turns.Draw)
	log := widget.Pane{Title: s.query.Title("Replays"), Focused: s.inLog, Scroller: &s.log}.Draw(l, right, func(inner widget.Rect) []string {
		return s.log.Draw(l, inner, len(s.listed), func(i, width int) string { return s.replayLine(s.listed[i], width) })
	})
	return append(lines, widget.Beside(turns, log)...)
}

func (s *Screen) status(width int) []string {
	l, replays := s.env.Look, plain.Count(len(s.replays), "replay")
	switch {
	case s.err != nil:
		return widget.Wrap("! "+s.err.Error(), width, l.Errored)
	case s.result == nil:
		return append(widget.Wrap(fmt.Sprintf("… Replaying with fewer turns: %s so far (%s).", replays, app.SpentText(s.spent)), width, l.Accent),
			widget.Wrap("Each is a fresh conversation with the live target.", width, l.Muted)...)
	}
	kept := make([]string, len(s.result.KeptTurns))
	for i, turn := range s.result.KeptTurns {
		kept[i] = strconv.Itoa(turn)
	}
	text := fmt.Sprintf("It still fails with %d of %s (%s), found in %s.",
		len(kept), plain.Count(s.result.Turns, "turn"), strings.Join(kept, ", "), plain.Count(s.result.Replays, "replay"))
	if s.result.Stopped {
		text += " You stopped the search, so fewer may do."
	} else if !s.result.Minimal {
		text += " The budget ran out, so fewer may do."
	}
	if s.result.Note != "" {
		text += " " + s.result.Note
	}
	return append(widget.Wrap(text, width, l.Bold), widget.Wrap("That took "+app.SpentText(s.result.Spent)+". "+keys.SaveMinimal.Label()+" saves these turns as a new script.", width, l.Muted)...)
}

// failingTurn is the turn that every replay ends with, or eval.WholeConversation.
func (s *Screen) failingTurn() int { return engine.FailingTurn(&s.failed, s.route.Options.Check) }

// turnsInPlay counts the turns that a replay may hold.
func (s *Screen) turnsInPlay() int { return cmp.Or(s.failingTurn(), len(s.failed.Turns)) }

// kept reports whether a turn is in the result or, until there is one, in the shortest replay that failed alike.
func (s *Screen) kept() func(turn int) bool {
	var best []int
	for _, r := range s.replays {
		if r.reproduced && (best == nil || len(r.kept) < len(best)) {
			best = r.kept
		}
	}
	if s.result != nil {
		best = s.result.KeptTurns
	}
	return func(turn int) bool { return best == nil || slices.Contains(best, turn) }
}

func (s *Screen) turnLines(width int) []string {
	l, kept := s.env.Look, s.kept()
	var lines []string
	for i, turn := range s.failed.Turns {
		message := plain.Excerpt(turn.UserMessage, excerpt)
		if !kept(i + 1) {
			lines = append(lines, l.Muted(widget.Clip(fmt.Sprintf("· %2d   %s", i+1, message), width)))
			continue
		}
		lead := l.Accent("● ") + l.User(fmt.Sprintf("%2d › ", i+1))
		room := width - widget.Width(lead)
		text := widget.Wrap(message, room, l.User)
		if i+1 == s.failingTurn() {
			text = append(text, s.failure(&turn, room)...)
		}
		lines = append(lines, widget.Hang(lead, text)...)
	}
	if s.failingTurn() != eval.WholeConversation {
		return lines
	}
	// A reason names turns by their numbers, so it is the original's.
	return append(lines, s.failedScores(s.failed.Scores, width)...)
}

func (s *Screen) failedScores(scores []eval.Score, width int) []string {
	l := s.env.Look
	var lines []string
	for _, score := range scores {
		if score.IsFailure() {
			lines = append(lines, widget.Hang(l.Mark(eval.Failed)+" ", widget.Wrap(score.Name+": "+plain.Excerpt(score.Reason, excerpt), width-2, l.Failed))...)
		}
	}
	return lines
}

func (s *Screen) failure(turn *eval.Turn, width int) []string {
	l, lines := s.env.Look, s.failedScores(turn.Scores, width)
	reply := markdown.Draw(l, turn.Text, width, "")
	if len(reply) > replyLines {
		reply = append(reply[:replyLines:replyLines], l.Muted("…"))
	}
	return append(lines, reply...)
}

func (s *Screen) replayLine(i, width int) string {
	l, r := s.env.Look, s.replays[i]
	dots := slices.Repeat([]string{"·"}, s.turnsInPlay())
	for _, turn := range r.kept {
		dots[turn-1] = "●"
	}
	outcome := l.Muted("– " + r.outcome() + " ")
	if r.reproduced {
		outcome = l.Failed("✗ " + r.outcome())
	}
	return widget.Spread(l.Muted(fmt.Sprintf("%3d ", i+1))+strings.Join(dots, ""), outcome, min(width, logWidth+len(dots)))
}
