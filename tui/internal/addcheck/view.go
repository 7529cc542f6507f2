package addcheck

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/tui/internal/widget"
)

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	header := " " + l.Badge(" New check ") + " " + plain.Line(s.check.Spec.ScoreName()) + l.Muted(" · "+s.check.Scope.String())
	head := append([]string{header}, widget.Hang(" ", s.summary(area.W-2))...)
	_, rest := area.CutTop(len(head))
	top, bottom := rest.CutTop(min(s.diff.Height(rest.W-3)+2, rest.H*3/5))
	pane := widget.Pane{Title: "The change", Focused: s.inDiff, Scroller: &s.diff}
	if s.edit != nil && s.editErr == nil {
		pane.Title = plain.Line(s.env.App.ShortPath(s.edit.File))
	}
	lines := append(head, pane.Draw(l, top, s.diff.Draw)...)
	if len(s.results()) == 0 {
		return lines
	}
	left, right := bottom.CutLeft(area.W * 2 / 5)
	list := widget.Pane{Title: "Conversations", Focused: !s.inDiff, Scroller: &s.list}.Draw(l, left, func(inner widget.Rect) []string {
		return s.list.Draw(l, inner, len(s.results()), s.row)
	})
	return slices.Concat(lines, widget.Beside(list, s.preview.Draw(l, right)))
}

func (s *Screen) summary(width int) []string {
	l, trial := s.env.Look, s.trial
	switch {
	case s.tryErr != nil:
		return widget.Wrap("It cannot be tried: "+s.tryErr.Error(), width, l.Errored)
	case trial == nil:
		return []string{l.Muted("Trying it on the stored conversations…")}
	}
	withStatus := func(status eval.Status) int {
		return trial.Count(func(r *app.TrialResult) bool { return r.Score.Status == status })
	}
	line := l.Bold(fmt.Sprintf("It fails %d of %s.", withStatus(eval.Failed), plain.Count(len(trial.Results), "stored conversation")))
	if errored := withStatus(eval.Errored); errored > 0 {
		line += l.Errored(fmt.Sprintf(" It cannot measure %d.", errored))
	}
	if trial.Cost.Calls > 0 {
		line += l.Muted(" Cost: " + plain.Cost(trial.Cost.Cost))
	}
	if s.check.Mode == "" {
		return []string{line}
	}
	examples := trial.Count(func(r *app.TrialResult) bool { return r.InMode })
	caught := trial.Count(func(r *app.TrialResult) bool { return r.InMode && r.Score.Status == eval.Failed })
	others := trial.Count(func(r *app.TrialResult) bool { return r.Read && !r.InMode })
	flagged := trial.Count(func(r *app.TrialResult) bool { return r.Disagrees && !r.InMode })
	agreement := fmt.Sprintf("It catches %d of %d with this mode, and fails %d of %d read without it.", caught, examples, flagged, others)
	return append([]string{line}, widget.Wrap(agreement, width, nil)...)
}

func (s *Screen) row(i, width int) string {
	l, result := s.env.Look, &s.trial.Results[i]
	note := ""
	switch {
	case result.Disagrees && result.InMode:
		note = l.Errored("missed")
	case result.Disagrees:
		note = l.Errored("too strict")
	case result.InMode && result.Score.Status == eval.Failed:
		note = l.Muted("caught")
	case s.check.Mode != "" && !result.Read:
		note = l.Muted("unread")
	}
	name := plain.Line(result.Script)
	if s.trial.Targets > 1 {
		name += " · " + plain.Line(result.Target)
	}
	return widget.Spread(l.Mark(result.Score.Status)+" "+widget.ClipMiddle(name, max(width-widget.Width(note)-3, 1)), note, width)
}
