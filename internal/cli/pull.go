package cli

import "github.com/spf13/cobra"

func (p *program) pullCommand() *cobra.Command {
	var repository string
	cmd := &cobra.Command{
		Use:   "pull [S...]",
		Short: "Fetch shared sessions, with their labels and known failures",
		Long: `Copies sessions from the shared repository. With none named, it takes the repository's latest.

Without --repository, it uses the repository of the suite in this folder, or else the one that
your last run used.`,
		Example: `  audition pull main && audition run --baseline main`,
		RunE: func(cmd *cobra.Command, refs []string) error {
			if len(refs) == 0 {
				refs = []string{sessionArgument(nil)}
			}
			pulled, err := p.app.Pull(cmd.Context(), refs, repository)
			if err != nil {
				return err
			}
			return p.printTransfers("pulled", "Pulled %s (%s) from %s\n", pulled)
		},
	}
	addRepositoryFlag(cmd, &repository)
	return cmd
}
