package cli

import (
	"github.com/spf13/cobra"

	"audition/internal/app"
)

func (p *program) rescoreCommand() *cobra.Command {
	var choices app.Choices
	var gate app.Gate
	var fresh bool
	cmd := &cobra.Command{
		Use:   "rescore S [FILE...]",
		Short: "Score a session's replies again, without calling the target",
		Long: `Scores a session's stored replies again, into a new session. The target is not called. Use it
after you change a judge, a check or a reference.

It takes those from the files that you name, or else from the session; flags override both.
A judge is asked again only where its question has changed.`,
		Example: `  audition rescore latest --judge anthropic
  audition rescore latest suite.yaml`,
		Args:              needs(1, -1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := p.findTrusted(args[0])
			if err != nil {
				return err
			}
			j, err := p.app.RescoreJob(cmd.Context(), source, args[1:], &choices, &gate, fresh)
			if err != nil {
				return err
			}
			return p.play(j)
		},
	}
	addScoringFlags(cmd.Flags(), &choices)
	addRunFlags(cmd.Flags(), &gate)
	cmd.Flags().BoolVar(&fresh, "fresh", false, "ask the judges again even where their request is unchanged")
	return cmd
}
