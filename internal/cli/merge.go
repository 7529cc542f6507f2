package cli

import (
	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/routes"
)

func (p *program) mergeCommand() *cobra.Command {
	var merge app.Merge
	var gate app.Gate
	cmd := &cobra.Command{
		Use:   "merge S...",
		Short: "Join the shards of a run into one session",
		Long: `Joins the parts of a run that was split with --shard. Name each shard, or give the one name that
they all have. The exit code is that of the whole run.

With --remote or --repository, or if S is not found here, it pulls the shards from the shared
repository and pushes the result.`,
		Example: `  audition merge shards/*.db -o junit.xml
  audition merge build-1234 --remote --baseline main`,
		Args:              needs(1, -1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, refs []string) error {
			merge.Shards = refs
			merged, result, err := p.app.Merge(cmd.Context(), merge, &gate)
			if err == nil && p.onScreen() {
				err = p.show(cmd.Context(), routes.Session{Session: merged})
			}
			if err != nil {
				return err
			}
			return p.printResult(result)
		},
	}
	addGateFlags(cmd.Flags(), &gate)
	cmd.Flags().StringVar(&merge.Name, "name", "", "the merged session's name (default: the shards')")
	cmd.Flags().BoolVar(&merge.Remote, "remote", false, "take the shards from the shared repository")
	addRepositoryFlag(cmd, &merge.Repository)
	return cmd
}
