package cli

import (
	"github.com/spf13/cobra"

	"audition/internal/app"
)

func (p *program) resumeCommand() *cobra.Command {
	var gate app.Gate
	var concurrency countFlag
	cmd := &cobra.Command{
		Use:   "resume [S]",
		Short: "Finish what a session lacks, and retry what errored",
		Long: `Finishes an interrupted session, or tries again what errored in a completed one.

Finished conversations stay as they are, and replies that only lack a verdict are judged.
A conversation that was cut off starts again from its first turn, as the bot's state is lost.
--max-cost and --max-failures count from the start of the resume.`,
		Example: `  audition resume
  audition resume nightly --max-cost 5`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(_ *cobra.Command, args []string) error {
			session, err := p.findTrusted(sessionArgument(args))
			if err != nil {
				return err
			}
			j, err := p.app.ResumeJob(session, &gate, int(concurrency))
			if err != nil {
				return err
			}
			return p.play(j)
		},
	}
	addRunFlags(cmd.Flags(), &gate)
	cmd.Flags().Var(&concurrency, "concurrency", "how many conversations play at once")
	return cmd
}
