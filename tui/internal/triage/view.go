package triage

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/tui/internal/widget"
)

// wide is the width from which each cause has a sample reason in its row.
const wide = 120

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	_, rest := area.CutTop(1)
	lines := []string{" " + l.Badge(" Triage ") + " " + s.headline()}
	switch {
	case s.err != nil:
		return append(lines, widget.Centre(rest, widget.Wrap(s.err.Error(), rest.W-4, l.Errored)...)...)
	case s.data == nil:
		return append(lines, s.pass.Draw(l, rest, "Looking for causes…")...)
	case s.empty() && s.query.Active():
		return append(lines, s.query.Nothing(l, rest)...)
	case s.empty() && s.data.Pending > 0:
		return append(lines, widget.Centre(rest, "Nothing has failed so far.", l.Muted("Come back when the session has finished."))...)
	case s.empty():
		return append(lines, widget.Centre(rest, l.Mark(eval.Passed)+" Nothing failed.", l.Muted("Escape goes back."))...)
	}
	a := &s.areas
	a[causesPane], rest = rest.CutTop(min(len(s.data.causes)+2, rest.H*2/5))
	a[conversationsPane], a[transcriptPane] = rest.CutLeft(max(min(area.W*3/10, 56), area.W/5))
	return append(append(lines, s.drawCauses()...), widget.Beside(s.drawConversations(), s.drawTranscript())...)
}

func (s *Screen) headline() string {
	if s.data == nil {
		return ""
	}
	l, summary := s.env.Look, s.data.Session.Summary
	text := l.Bold(plain.Line(s.data.Session.Name))
	if len(s.data.Groups) > 0 {
		text += fmt.Sprintf("  %s %d of %d failed, from %s", l.Mark(eval.Failed), summary.Failed, summary.Total, plain.Count(len(s.data.Groups), "cause"))
	}
	if summary.Errored > 0 {
		text += fmt.Sprintf("  %s %d errored", l.Mark(eval.Errored), summary.Errored)
	}
	if s.data.Pending > 0 {
		text += l.Muted(fmt.Sprintf("  · %d not finished", s.data.Pending))
	}
	return text
}

func (s *Screen) drawCauses() []string {
	l := s.env.Look
	pane := widget.Pane{Title: s.query.Title("Causes"), Note: l.Muted("largest first"), Focused: s.focus == causesPane, Scroller: &s.causes}
	if earlier := s.data.Baseline; earlier != nil && !s.query.Active() { // a filter does not keep which are new
		fresh := 0
		for i := range s.data.causes {
			fresh += s.data.causes[i].New
		}
		pane.Footer = fmt.Sprintf("%d new since session %s, %s", fresh, plain.Line(earlier.ID), earlier.StartedAt.Local().Format("Jan 2 15:04"))
	}
	return pane.Draw(l, s.areas[causesPane], func(inner widget.Rect) []string {
		return s.causes.Draw(l, inner, len(s.data.causes), s.causeLines(s.areas[causesPane].W >= wide))
	})
}

// causeLines draws a row for each cause: how many, what, a sample reason if there is room, and on which targets.
func (s *Screen) causeLines(withReason bool) func(i, width int) string {
	l, causes := s.env.Look, 0
	for i := range s.data.causes {
		causes = max(causes, widget.Width(plain.Line(s.data.causes[i].Cause)))
	}
	return func(i, width int) string {
		group := &s.data.causes[i]
		mark, cause := l.Mark(eval.Failed), plain.Line(group.Cause)
		if i >= s.data.failures {
			mark = l.Mark(eval.Errored)
		}
		note := l.Muted(s.data.where[i])
		if len(group.Targets) > 1 { // the cause names a lone target
			room := width * 2 / 5
			if !withReason {
				room = max(room, width-causes-len("x 100   fixed "))
			}
			if counts := s.targetsOf(group, room); widget.Width(cause+note+counts)+12 <= width {
				note += l.Muted(" · ") + counts
			} else {
				note = counts
			}
		}
		if group.New > 0 {
			note = l.Errored(fmt.Sprintf("%d new", group.New)) + l.Muted(" · ") + note
		}
		if group.Known {
			cause, note = l.Muted(cause), l.Accent(widget.Clip(knownText(group.Note), width/2))
		}
		if withReason {
			cause = widget.Fit(cause, min(causes, width*2/5)) + "  " + l.Muted(plain.Excerpt(group.Reason, width))
		}
		return widget.Spread(fmt.Sprintf("%s %s  %s", mark, l.Bold(fmt.Sprintf("%3d", len(group.Conversations))), cause), " "+s.withFate(note, group.Conversations...), width)
	}
}

// targetsOf counts a group's conversations by target, for as many as there is room for.
func (s *Screen) targetsOf(group *report.Group, room int) string {
	var names []string
	for _, target := range s.data.Session.Suite.Targets {
		names = append(names, plain.Line(target.Name))
	}
	counts := slices.DeleteFunc(slices.Clone(group.Targets), func(t report.TargetCount) bool { return t.Conversations == 0 })
	short := widget.Distinct(names, max(room/max(len(counts), 1)-len(" x10, ")-1, 8))
	slices.SortStableFunc(counts, func(a, b report.TargetCount) int { return b.Conversations - a.Conversations })
	text := ""
	for i, count := range counts {
		name := plain.Line(count.Target)
		if at := slices.Index(names, name); at >= 0 {
			name = short[at]
		}
		part := fmt.Sprintf("%s ×%d", name, count.Conversations)
		if i > 0 && widget.Width(text+part)+4 > room {
			return fmt.Sprintf("%s +%d", text, len(counts)-i)
		}
		text = strings.TrimPrefix(text+", "+part, ", ")
	}
	return text
}

// whereOf counts a group's scripts, and names its turn if all share one.
func whereOf(group *report.Group) string {
	scripts, turn := plain.Count(len(scriptsOf(group)), "script"), group.Conversations[0].Turn
	for _, f := range group.Conversations {
		if f.Turn != turn || turn == 0 {
			return scripts
		}
	}
	return fmt.Sprintf("turn %d · %s", turn, scripts)
}

func knownText(note string) string {
	if note == "" {
		return "known"
	}
	return "known: " + plain.Line(note)
}

func (s *Screen) drawConversations() []string {
	l, failures := s.env.Look, s.group().Conversations
	pane := widget.Pane{Title: "Conversations", Focused: s.focus == conversationsPane, Scroller: &s.conversations}
	return pane.Draw(l, s.areas[conversationsPane], func(inner widget.Rect) []string {
		// Only the rows near the cursor can be in view.
		from := max(s.conversations.Cursor-inner.H, 0)
		var scripts, targets []string
		for _, f := range failures[from:min(s.conversations.Cursor+inner.H+1, len(failures))] {
			scripts, targets = append(scripts, plain.Line(f.Script)), append(targets, plain.Line(f.Target))
		}
		targets = widget.Distinct(targets, inner.W/3)
		notes, widest := make([]string, len(scripts)), 0
		for i := range notes {
			f := &failures[from+i]
			if len(s.group().Targets) > 1 {
				notes[i] = targets[i]
			}
			if f.Attempt > 1 {
				notes[i] = strings.TrimSpace(fmt.Sprintf("%s #%d", notes[i], f.Attempt))
			}
			if f.Known {
				notes[i] = "known " + notes[i]
			}
			notes[i] = s.withFate(l.Muted(notes[i]), *f)
			widest = max(widest, widget.Width(notes[i]))
		}
		scripts = widget.Distinct(scripts, inner.W-widest-2)
		return s.conversations.Draw(l, inner, len(failures), func(i, width int) string {
			return widget.Spread(scripts[i-from], notes[i-from], width)
		})
	})
}

func attemptTitle(key eval.Key) string {
	return fmt.Sprintf("%s · attempt %d", key.Target, key.Attempt)
}

func (s *Screen) drawTranscript() []string {
	l, f := s.env.Look, s.failure()
	pane := widget.Pane{Title: plain.Line(f.Script), Focused: s.focus == transcriptPane}
	return s.view.Framed(l, pane, s.areas[transcriptPane], func(width int) []string { return s.notes(f, width) })
}

// notes say what the transcript does not: what may follow from the first fault, and why it is known.
func (s *Screen) notes(f *report.Failure, width int) []string {
	l := s.env.Look
	var lines []string
	if f.Known {
		lines = widget.Wrap(knownText(f.Note), width, l.Accent)
	}
	if len(f.Consequences) == 0 {
		return lines
	}
	later := make([]string, len(f.Consequences))
	for i, c := range f.Consequences {
		later[i] = c.Check
		if c.Turn > 0 && (i == 0 || f.Consequences[i-1].Turn != c.Turn) {
			later[i] = fmt.Sprintf("turn %d %s", c.Turn, c.Check)
		}
	}
	return append(lines, widget.Wrap("Possible consequences: "+strings.Join(later, ", "), width, l.Errored)...)
}
