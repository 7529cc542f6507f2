package scoreboard

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
)

func (s *Screen) openPairs() tea.Cmd {
	if s.board.Ranking == nil {
		return s.env.Notify("No judge has compared these targets yet; " + keys.RankTargets.Label() + " ranks them.")
	}
	return s.env.Open(routes.Pairs{Session: s.session, Ranking: s.board.Ranking, Target: s.leaders.selected()})
}

// askToRank asks for the judge and the criteria, and then whether the cost is agreed.
func (s *Screen) askToRank() tea.Cmd {
	if s.ranking != "" {
		return s.env.Notify("The judge is still at work.")
	}
	return screen.Try(s.env, func() (string, error) { return app.SessionJudge(s.session) }, func(own string) tea.Cmd {
		options := app.RankOptions{Judge: own}
		if last := s.board.Ranking; last != nil {
			options = app.RankOptions{Judge: last.Judge, Criteria: last.Criteria}
		}
		return s.env.Ask(dialog.Prompt("Which judge?", "Write provider/model. It compares the stored conversations in pairs; no target is called.", options.Judge, func(judge string) tea.Cmd {
			return s.env.Ask(dialog.Prompt("What makes a conversation better?", "Leave it empty for helpfulness.", options.Criteria, func(criteria string) tea.Cmd {
				return s.prepare(app.RankOptions{Judge: strings.TrimSpace(judge), Criteria: criteria})
			}))
		}))
	})
}

func (s *Screen) prepare(options app.RankOptions) tea.Cmd {
	return dialog.Trusted(s.env, s.session, func() (*app.RankJob, error) { return s.env.App.PrepareRank(s.session, options) }, func(job *app.RankJob) tea.Cmd {
		// A job that is never run has opened no connection, so a no leaves nothing to close.
		return s.env.Ask(dialog.Confirm("Rank the targets?", dialog.Text(job.Forecast()), func() tea.Cmd { return s.rank(job) }))
	})
}

func (s *Screen) rank(job *app.RankJob) tea.Cmd {
	progress := make(chan int, 1)
	var follow func(done int, running bool) tea.Cmd
	follow = func(done int, running bool) tea.Cmd {
		s.ranking = ""
		if !running {
			return nil
		}
		s.ranking = fmt.Sprintf("… ranking: %d of %d answered", done, job.Calls())
		return screen.Await(s.env.Ctx, progress, follow)
	}
	return tea.Batch(follow(0, true), screen.Slow(screen.Try(s.env, func() (*app.Ranked, error) {
		defer close(progress)
		defer job.Close()
		return job.Run(s.env.Ctx, func(done int) {
			select {
			case progress <- done:
			default:
			}
		})
	}, func(ranked *app.Ranked) tea.Cmd {
		if ranked.Problem != nil {
			return tea.Batch(s.Init(), s.env.Fail(ranked.Problem))
		}
		return s.Init()
	})))
}
