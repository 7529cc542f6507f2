package home

import (
	"fmt"
	"math"
	"slices"
	"time"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/widget"
)

const (
	tagline    = "a debugger for conversations with LLM systems"
	trendCells = 6
	// roomy is the width from which rows show an id and a bar.
	roomy  = 116
	widest = 150
)

func (s *Screen) View(area widget.Rect) []string {
	l := s.env.Look
	switch {
	case !s.loaded:
		return nil
	case s.failure != nil:
		why := widget.Wrap(s.failure.Error(), min(area.W-2, 72), l.Failed)
		return widget.Centre(area, append(why, "", l.Muted("--dir or AUDITION_DIR chooses another folder."))...)
	case len(s.listings) == 0 && len(s.all) > 0:
		return widget.Centre(area, l.Bold("No session matches."), "", l.Muted("/ changes the filter; esc clears it."))
	case len(s.listings) == 0:
		return s.welcome(area)
	}
	about := widget.Hang(" ", s.about(&s.listings[s.list.Cursor], area.W-2))
	_, rest := area.CutTop(1)
	rest, _ = rest.CutTop(rest.H - len(about))
	pane := widget.Pane{Title: "Sessions", Focused: true, Scroller: &s.list, Footer: fmt.Sprintf("%d of %d", s.list.Cursor+1, len(s.listings))}
	if s.query.Active() {
		pane.Note = l.Title(s.query.Title(""))
	}
	return slices.Concat([]string{" " + l.Badge(" Audition ") + " " + l.Muted(tagline)}, pane.Draw(l, rest, s.drawList), about)
}

func (s *Screen) welcome(area widget.Rect) []string {
	l := s.env.Look
	offer := func(key keys.Binding, what, more string) string {
		return l.Title(key.Label()) + "  " + widget.Fit(what, 23) + l.Muted(more)
	}
	suite := offer(keys.Init, "Write a starter suite", "to point at your own bot")
	if s.hasSuite {
		suite = offer(keys.RunSuite, "Run the suite", "the one in this folder")
	}
	return widget.Centre(area,
		l.Badge(" Audition ")+" "+l.Muted(tagline), "", "",
		l.Bold("No sessions yet."), "",
		offer(keys.Demo, "Run the demo", "two built-in bots; no key, no network"),
		suite, offer(keys.Chat, "Chat", "with a bot or with models, side by side"),
		offer(keys.ReadLogs, "Read logs", "take notes, and make checks of them"), "", "",
		l.Muted("A run started in another terminal shows here as it plays."),
	)
}

// columns lays out a row's cells; the name takes what the others leave.
func columns(width int, mark, name, id, state, bar, counts, rate, trend, when string) string {
	width = min(width, widest)
	right := widget.Fit(state, 14) + widget.Fit(counts, 19) + widget.FitRight(rate, 4) + " " + widget.Fit(trend, trendCells) + widget.FitRight(when, 9)
	if width >= roomy {
		right = widget.Fit(id, 14) + widget.Fit(state, 15) + widget.Fit(bar, barWidth(width)+2) + widget.Fit(counts, 24) +
			widget.FitRight(rate, 4) + "  " + widget.Fit(trend, trendCells) + widget.FitRight(when, 10)
	}
	return mark + " " + widget.Fit(name, max(width-widget.Width(right)-3, 10)) + " " + right
}

func barWidth(width int) int { return min(width, widest)/3 - 26 }

func (s *Screen) drawList(area widget.Rect) []string {
	l := s.env.Look
	_, rows := area.CutTop(1)
	heading := " " + l.Muted(columns(area.W-1, " ", "name", "id", "status", "", "conversations", "pass", "trend", "started"))
	return append([]string{heading}, s.list.Draw(l, rows, len(s.listings), s.drawRow)...)
}

func (s *Screen) drawRow(i, width int) string {
	l, listing := s.env.Look, &s.listings[i]
	when := l.Muted(ago(s.env.Now(), listing.StartedAt))
	if listing.Err != nil {
		return columns(width, l.Mark(eval.Errored), plain.Line(listing.ID), "", l.Errored("unreadable"), "", "", "", "", when)
	}
	summary := listing.Summary
	mark, name, rate := l.Mark(verdict(listing.Header)), plain.Line(listing.Name), ""
	if slices.Contains(s.marked, listing.Path) {
		mark = l.Accent("◆")
	}
	if i == s.list.Cursor {
		name = l.Accent(name)
	}
	if listing.IsPartialRerun() {
		name += l.Muted(" rerun")
	}
	if share, ok := passRate(summary); ok {
		rate = plain.Percent(share)
	}
	return columns(width, mark, name, l.Muted(plain.Line(listing.ID)), l.State(listing.Status),
		widget.Outcomes(l, summary, barWidth(width)), widget.Counts(l, summary), rate, s.trend(i), when)
}

// trend is how far the pass rate has moved since the run before, in points. A partial rerun has none.
func (s *Screen) trend(i int) string {
	l, series := s.env.Look, s.trendOf(i, 2)
	if len(series) < 2 || s.listings[i].IsPartialRerun() || s.listings[i].Status == eval.Running {
		return ""
	}
	now, measured := passRate(series[0].Summary)
	before, measuredBefore := passRate(series[1].Summary)
	switch points := int(math.Round(100 * (now - before))); {
	case !measured || !measuredBefore:
		return ""
	case points > 0:
		return l.Passed(fmt.Sprintf("▲ %d", points))
	case points < 0:
		return l.Failed(fmt.Sprintf("▼ %d", -points))
	}
	return l.Muted("=")
}

func verdict(header eval.Header) eval.Status {
	switch summary := header.Summary; {
	case header.Gate != nil:
		return header.Gate.Status
	case summary.Failed > 0:
		return eval.Failed
	case summary.Errored > 0:
		return eval.Errored
	case header.Status != eval.Completed:
		return eval.Pending
	case summary.Unjudged > 0:
		return eval.Skipped
	}
	return eval.Passed
}

// passRate leaves out what could not be measured, as the scoreboard does.
func passRate(summary eval.Summary) (float64, bool) {
	measured := summary.Passed + summary.Failed
	return float64(summary.Passed) / float64(max(measured, 1)), measured > 0
}

func ago(now, then time.Time) string {
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh ago", int(age.Hours()))
	default:
		return fmt.Sprintf("%dd ago", int(age.Hours()/24))
	}
}

// about describes the selected session.
func (s *Screen) about(listing *store.Listing, width int) []string {
	l := s.env.Look
	if listing.Err != nil {
		return widget.Wrap(listing.Err.Error(), width, l.Errored)
	}
	summary := listing.Summary
	text := fmt.Sprintf("%s · %d of %d done", listing.ID, summary.Total-summary.Pending, summary.Total)
	if summary.MeanScore() != nil {
		text += fmt.Sprintf(" · mean score %.2f", *summary.MeanScore())
	}
	if usage := summary.TargetUsage.Plus(summary.JudgeUsage); usage.Calls > 0 {
		text += " · cost " + plain.Cost(usage.Cost)
	}
	if listing.StopReason != "" {
		text += " · " + listing.StopReason
	}
	return []string{l.Muted(plain.Excerpt(text, width))}
}
