package report

import (
	"audition/engine/eval"
	"audition/engine/report/internal/render/export"
	"audition/internal/scoreboard"
	"audition/internal/values"
	"audition/internal/wording"
)

func (o ExportOptions) overview(s *eval.Session) export.Overview {
	view := boardOverview(s, o.Ranking)
	view.Causes = values.Map(o.causes(s), func(g Group) export.Cause {
		return export.Cause{Title: g.title(), Reason: wording.Quote(g.Reason), Failures: values.Map(g.Conversations, func(f Failure) export.Failure {
			return export.Failure{Key: f.Key, Turn: f.Turn, Reason: f.Reason}
		})}
	})
	if c := o.comparison(s); c != nil {
		view.Baseline = &export.Baseline{
			Name: c.Before.String(), Verdict: string(c.Verdict), Headline: c.Headline(), Lead: c.lead(), Notes: c.Notes,
			Scripts: values.Map(c.Notable(), changeViewOf),
			Targets: values.Map(c.Targets, func(t TargetChange) export.Trend { return export.Trend{Table: t.table(), Test: t.TestText()} }),
		}
	}
	return view
}

func boardOverview(s *eval.Session, ranking *eval.Ranking) export.Overview {
	var totals Totals
	totals.Add(s)
	board := totals.Scoreboard()
	var leaders *export.Leaderboard
	if len(board) > 1 {
		leaders = totals.Leaderboard(ranking).view()
	}
	return export.Overview{Leaderboard: leaders, Scoreboard: scoreboardTable(board), Targets: values.Map(board, func(t TargetStats) export.Target {
		card := export.Target{
			Name: t.Name, PassRateText: passRateText(&t), PassRate: t.PassRate, Histogram: t.Histogram,
			Flaky: values.Map(t.Flaky, func(f FlakyScript) scoreboard.FlakyScript { return scoreboard.FlakyScript(f) }),
		}
		if t.Interval != nil {
			card.Low, card.High = t.Interval.Low, t.Interval.High
		}
		return card
	})}
}

func changeViewOf(s *ScriptChange) export.Change {
	view := export.Change{Change: string(s.Change), Title: s.title(), Lines: s.lines(), Details: s.details()}
	if d := s.Divergence; d != nil {
		view.Diverges, view.After, view.Turn = true, d.After, d.Turn
		view.UserMessage, view.BeforeReply, view.AfterReply = d.UserMessage, d.BeforeReply, d.AfterReply
	}
	return view
}
