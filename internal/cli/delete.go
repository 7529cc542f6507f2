package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"audition/internal/plain"
)

func (p *program) deleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "delete S...",
		Short:             "Remove sessions",
		Long:              `Removes sessions from the data folder. Copies in a shared repository stay.`,
		Example:           `  audition delete 9c59de085451`,
		Args:              needs(1, -1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(_ *cobra.Command, refs []string) error {
			paths, err := p.app.Delete(refs)
			if err != nil {
				return err
			}
			return output(p, map[string][]string{"deleted": paths}, func(w io.Writer) error {
				for _, path := range paths {
					fmt.Fprintln(w, "Deleted", plain.Line(path))
				}
				return nil
			})
		},
	}
}
