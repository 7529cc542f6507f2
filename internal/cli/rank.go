package cli

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/routes"
)

func (p *program) rankCommand() *cobra.Command {
	var options app.RankOptions
	cmd := &cobra.Command{
		Use:   "rank [S]",
		Short: "Rank the targets by having a judge compare their conversations",
		Long: `Ranks a session's targets where there is no right answer. A judge compares their conversations
in pairs, and the target that it prefers most often comes first. No target is called.
The verdicts are kept, so asking the same question again costs nothing.`,
		Example:           `  audition rank latest --judge openai/gpt-5.4-mini --criteria "Brief, and promises nothing unchecked"`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			stored, err := p.store.Find(sessionArgument(args))
			if err != nil {
				return err
			}
			job, err := p.app.PrepareRank(stored, options)
			if _, untrusted := errors.AsType[*app.UntrustedError](err); untrusted {
				_, err = p.findTrusted(stored.Path())
				if err == nil {
					job, err = p.app.PrepareRank(stored, options)
				}
			}
			if err != nil {
				return err
			}
			defer job.Close()
			p.notice("%s", job.Forecast())
			ranked, err := job.Run(cmd.Context(), func(done int) {
				if done%progressEvery == 0 {
					p.notice("%d of %d answered", done, job.Calls())
				}
			})
			if err != nil {
				return err
			}
			if ranked.Usage.Calls > 0 {
				p.notice("Made %s; cost: %s.", plain.Count(ranked.Usage.Calls, "call"), plain.Cost(ranked.Usage.Cost))
			}
			if p.onScreen() && ranked.Judged > 0 {
				return cmp.Or(p.show(cmd.Context(), routes.Scoreboard{Session: stored}), ranked.Problem)
			}
			return cmp.Or(output(p, ranked, func(w io.Writer) error {
				if ranked.Judged == 0 {
					return nil
				}
				board, err := p.app.Scoreboard(stored)
				if err != nil {
					return err
				}
				out := console.New(w)
				board.Leaders.Print(out)
				return out.Flush()
			}), ranked.Problem)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Judge, "judge", "", "the provider/model that compares (default: the session's first judge that is a model)")
	flags.StringVar(&options.Criteria, "criteria", "", "what makes a conversation better (default: helpfulness)")
	flags.Var((*dollarFlag)(&options.MaxCost), "max-cost", "stop before more than this is spent; the verdicts so far are kept")
	return cmd
}

// progressEvery is how many verdicts pass between two lines of progress.
const progressEvery = 50
