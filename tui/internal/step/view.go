package step

import (
	"fmt"
	"path/filepath"
	"strings"

	"audition/engine/eval"
	"audition/engine/mask"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// previewLines bounds how much of the next message shows.
const previewLines = 3

// inputLines bounds how much of a message shows while it is written.
const inputLines = 8

// refresh shows the newest snapshots, and keeps a growing turn in view if the cursor is on it.
func (s *Screen) refresh() {
	secrets := s.secrets()
	content := transcript.Content{Script: new(secrets.Script(s.script))}
	for _, l := range s.lanes {
		if l.stepper != nil {
			l.conversation = l.stepper.Conversation()
		}
		content.Columns = append(content.Columns, transcript.Column{Title: l.title, Conversation: l.conversation})
	}
	s.view.Set(content)
	if !s.ready() {
		return
	}
	live := s.live()
	content.Script = new(secrets.Script(app.ScriptWith(s.script, live.course(&s.script))))
	s.view.Set(content)
	if len(live.branch.moved) > 0 && len(live.sent) > 0 && s.view.Turn() == len(live.sent) {
		s.view.Follow(len(live.sent))
	}
}

// secrets hides what a script spells out. The engine masks only what has been played.
func (s *Screen) secrets() *mask.Secrets {
	if s.engine == nil {
		return nil
	}
	return s.engine.Secrets()
}

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	header := " " + l.Badge(" Step ") + " " + l.Bold(plain.Line(s.script.ID))
	if s.chatting() {
		header = " " + l.Badge(" Chat ")
	}
	_, rest := area.CutTop(1)
	if len(s.lanes) == 0 {
		return append([]string{header}, widget.Centre(rest, "Nothing is in play.", l.Muted("Choose a script with "+keys.OtherScript.Label()+", or leave with Escape."))...)
	}
	lines := []string{widget.Spread(header, s.progress()+" ", area.W)}
	if s.changedFile != "" {
		lines = append(lines, l.Errored(widget.Clip(" ! "+plain.Line(filepath.Base(s.changedFile))+" has changed since it was read. "+keys.Retry.Label()+" retries with it as it is now.", area.W)))
		_, rest = rest.CutTop(1)
	}
	pane, body := s.inputPane(rest)
	var top widget.Rect
	top, s.inputArea = rest.CutTop(max(rest.H-len(body)-2, rest.H/2))
	lines = append(lines, s.view.Framed(l, widget.Pane{Focused: !s.Typing()}, top, nil)...)
	return append(lines, pane.Draw(l, s.inputArea, func(widget.Rect) []string { return widget.Hang(" ", body) })...)
}

// inputPane shows what is being written or, while nothing is, what comes next.
func (s *Screen) inputPane(area widget.Rect) (widget.Pane, []string) {
	l, width := s.env.Look, area.W-4
	if !s.ready() {
		return widget.Pane{Title: "Nothing is in play"}, nil
	}
	title, lines := s.preview(width)
	pane := widget.Pane{Title: title, Note: s.retryVerdict(), Focused: s.typing}
	if !s.typing {
		pane.Footer = widget.Hints(l, width, keys.SaveScript, keys.InspectTurn, keys.Accept, keys.Targets, keys.OtherScript)
	}
	switch lines = lines[:min(len(lines), previewLines)]; {
	case s.rewording != nil:
		pane.Title, lines = "In place of the script's message, with its references", nil
	case s.chatting() && s.live().next == nil && !s.live().cutOff():
		pane.Title = "To " + s.names(width)
		if s.busy(s.current()) {
			pane.Note = widget.Clip(strings.Join(lines, " "), width/2)
		}
		lines = nil
	case len(s.input.text) == 0 && !s.typing:
		return pane, lines
	}
	height := max(min(inputLines, area.H/2-2-len(lines)), 1)
	if count := strings.Count(string(s.input.text), "\n") + 1; count > height {
		pane.Footer = plain.Count(count, "line")
	}
	return pane, append(lines, widget.Hang(l.Title("› "), s.input.draw(l, width-2, height, s.typing))...)
}

// retryVerdict says how the turn that was sent again came out: with several targets, on the one that did worst.
func (s *Screen) retryVerdict() string {
	l, b := s.env.Look, s.current()
	if b.retried == nil || s.busy(b) {
		return ""
	}
	what := fmt.Sprintf("turn %d", *b.retried)
	if *b.retried == eval.WholeConversation {
		what = "the conversation"
	}
	came := map[eval.Status]bool{}
	for _, lane := range s.lanesOf(b) {
		came[lane.statusAt(*b.retried)] = true
	}
	for _, status := range []eval.Status{eval.Failed, eval.Errored, eval.Passed} {
		if came[status] && (status != eval.Passed || len(came) == 1) {
			return l.Mark(status) + " " + l.Bold("retry: "+what+" "+verdictOf(status))
		}
	}
	return ""
}

func (s *Screen) progress() string {
	live := s.live()
	switch {
	case s.chatting():
		return s.env.Look.Muted(plain.Count(len(live.sent), "turn") + " sent")
	case s.script.Simulate != nil:
		return s.env.Look.Muted(plain.Count(len(live.sent), "turn") + " sent · simulated user")
	}
	return s.env.Look.Muted(fmt.Sprintf("%d of %s sent", len(live.sent), plain.Count(len(live.course(&s.script)), "turn")))
}

// names lists who gets the next message, or counts them where the list would take over half the width.
func (s *Screen) names(width int) string {
	var names []string
	for _, lane := range s.lanesOf(s.current()) {
		if !lane.cutOff() {
			names = append(names, plain.Line(lane.title))
		}
	}
	if list := strings.Join(names, " and "); len(names) == 1 || widget.Width(list) <= width/2 {
		return list
	}
	return plain.Count(len(names), "target")
}

// preview says what the current branch is doing, or what it would send next.
func (s *Screen) preview(width int) (title string, lines []string) {
	l, live := s.env.Look, s.live()
	for _, lane := range s.lanesOf(live.branch) {
		if lane.busy && !live.busy || live.next == nil && !live.busy && lane.next != nil {
			live = lane
		}
	}
	switch {
	case live.busy:
		return "Playing", widget.Wrap("… "+live.activity(), width, l.Accent)
	case live.next != nil:
		number := l.User(fmt.Sprintf("%d user ", len(live.sent)+1))
		message := plain.Excerpt(s.secrets().Mask(live.next.Turn.UserMessage), max(width-8, 1)*(previewLines-1))
		return "Next, to " + s.names(width), widget.Hang(number, widget.Wrap(message, width-widget.Width(number), l.User))
	case live.cutOff():
		return "Cut off", widget.Wrap("A fault ended this conversation. Inspect the turn with i, or retry it with r.", width, l.Errored)
	}
	var verdicts []string
	var counts eval.Summary
	for _, lane := range s.lanesOf(live.branch) {
		status := lane.conversation.Status
		verdicts = append(verdicts, l.Mark(status)+" "+plain.Line(lane.title)+" "+verdictOf(status))
		switch status {
		case eval.Passed:
			counts.Passed++
		case eval.Failed:
			counts.Failed++
		default:
			counts.Errored++
		}
	}
	if line := strings.Join(verdicts, "   "); widget.Width(line) <= width { // or else a failure might be cut off
		return "The end", []string{line}
	}
	return "The end", []string{widget.Counts(l, counts)}
}

func verdictOf(status eval.Status) string {
	if status == eval.Errored {
		return "could not be measured"
	}
	return string(status)
}

// activity says what a busy lane is waiting for.
func (l *lane) activity() string {
	sent, turns := len(l.sent), l.conversation.Turns
	switch {
	case sent > 0 && len(l.branch.moved) == 0:
		return fmt.Sprintf("replaying turn %d of %d in a fresh conversation", sent, sent+len(l.todo))
	case sent > len(turns) || sent > 0 && !turns[sent-1].Answered:
		return "waiting for " + l.title
	case sent > 0 && turns[sent-1].Status == eval.Pending, l.conversation.Played:
		return "waiting for the scores"
	}
	return "waiting for the next message"
}
