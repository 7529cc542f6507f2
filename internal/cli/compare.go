package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/routes"
)

func (p *program) compareCommand() *cobra.Command {
	var targets []string
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Say what changed from A to B: two sessions, or two targets",
		Long: `Says which scripts regressed, were fixed or are flaky, and the first turn at which each differs.
A is the earlier side and B the later. Each is a session, SESSION:TARGET, or a target of the
latest session. Nothing is played.

It exits with 1 if the bot got worse, and with 3 if that cannot be ruled out.`,
		Example: `  audition compare main latest
  audition compare latest --targets v1,v2
  audition compare v1 v2
  audition compare main:v1 latest:v2`,
		Args:              needs(0, 2),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			before, after, err := p.app.FindSides(args, targets)
			if err != nil {
				return err
			}
			return p.compare(cmd.Context(), before, after)
		},
	}
	cmd.Flags().StringSliceVar(&targets, "targets", nil, "the two targets to compare, the earlier one first")
	return cmd
}

func (p *program) compare(ctx context.Context, before, after app.Side) error {
	sameSession := before.Stored.Path() == after.Stored.Path()
	if sameSession && before.Target == after.Target {
		p.notice("warning: both sides are the same, as a name stands for its newest session; `audition sessions` lists the ids")
	}
	c, err := app.Compare(before, after, nil)
	if err != nil {
		return err
	}
	outcome := c.Outcome() // taken first, so that the sessions need not stay in memory beside the screen's
	if !p.onScreen() {
		return cmp.Or(output(p, c.Result, c.Result.WriteText), outcome)
	}
	start := routes.Compare{A: before.Stored}
	if !sameSession || before.Target == "" {
		start.B = after.Stored
	}
	if before.Target != "" {
		start.Targets = []string{before.Target, after.Target}
	}
	return cmp.Or(p.show(ctx, start), outcome)
}
