package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
)

func (p *program) evaluatorsCommand() *cobra.Command {
	var dirs []string
	cmd := &cobra.Command{
		Use:   "evaluators [FOLDER...]",
		Short: "List the checks, metrics and judges' templates",
		Long: `Lists everything that can score a reply, with its default pass mark. Name a folder to list
your own templates too.`,
		RunE: func(_ *cobra.Command, args []string) error {
			evaluators, err := app.Evaluators(slices.Concat(dirs, args))
			if err != nil {
				return err
			}
			return output(p, evaluators, func(w io.Writer) error { return writeEvaluators(w, evaluators) })
		},
	}
	cmd.Flags().StringArrayVar(&dirs, "evaluators-dir", nil, "a folder with your own templates (repeatable)")
	return cmd
}

func writeEvaluators(w io.Writer, evaluators []eval.Evaluator) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKIND\tPASS\tDESCRIPTION")
	for _, e := range evaluators {
		name, threshold := plain.Line(e.Name), "-"
		if e.RequiresExpected {
			name += " *"
		}
		if e.Threshold != nil {
			threshold = fmt.Sprint(*e.Threshold)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, e.Kind, threshold, plain.Line(e.Description))
	}
	fmt.Fprintln(table, "\nPASS is the default threshold, from 0 to 1. * needs a reference or a value.")
	fmt.Fprintln(table, "Use one as a check's type, or with `audition run FILE --evaluator NAME`.")
	return table.Flush()
}
