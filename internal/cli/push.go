package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/plain"
)

func (p *program) pushCommand() *cobra.Command {
	var repository string
	cmd := &cobra.Command{
		Use:   "push [S...]",
		Short: "Share sessions, with their labels and known failures",
		Long: `Copies sessions to the shared repository. With none named, it takes the latest. It is safe to
push a session again.

Without --repository, it uses the session's own repository, or else that of the suite in this folder.`,
		Example:           `  audition push main --repository shared`,
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, refs []string) error {
			if len(refs) == 0 {
				refs = []string{sessionArgument(nil)}
			}
			pushed, err := p.app.Push(cmd.Context(), refs, repository)
			if err != nil {
				return err
			}
			return p.printTransfers("pushed", "Pushed %s (%s) to %s\n", pushed)
		},
	}
	addRepositoryFlag(cmd, &repository)
	return cmd
}

func (p *program) printTransfers(key, line string, transfers []app.Transfer) error {
	return output(p, map[string][]app.Transfer{key: transfers}, func(w io.Writer) error {
		for _, t := range transfers {
			fmt.Fprintf(w, line, plain.Line(t.ID), plain.Line(t.Name), plain.Line(t.Repository))
		}
		return nil
	})
}
