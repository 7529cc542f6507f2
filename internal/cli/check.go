package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
)

func (p *program) checkCommand() *cobra.Command {
	var choices app.Choices
	var noCalls bool
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Validate a suite, estimate its cost, and try its targets and judges",
		Long: `Finds mistakes before a run spends anything. It validates the suite, estimates the calls and
the cost of a run, and sends each target and each judge one request.`,
		Example: `  audition check
  audition check suite.yaml --no-calls`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			result, err := p.app.Check(cmd.Context(), paths, &choices, !noCalls, func(estimated *app.CheckResult) {
				if !p.json {
					writeEstimate(p.stdout, estimated)
				}
			})
			if err != nil {
				return err
			}
			return cmp.Or(cmd.Context().Err(), output(p, result, func(w io.Writer) error { return writeProbes(w, result) }), result.Outcome())
		},
	}
	addSuiteFlags(cmd.Flags(), &choices)
	cmd.Flags().BoolVar(&noCalls, "no-calls", false, "only validate and estimate")
	return cmd
}

func writeEstimate(w io.Writer, r *app.CheckResult) {
	fmt.Fprintf(w, "%s is valid: %s, %s.\nA run plays %s with %s.\n", plain.Line(r.Name),
		plain.Count(r.Scripts, "script"), plain.Count(r.Targets, "target"),
		plain.Count(r.Estimate.Conversations, "conversation"), plain.Count(r.Estimate.Turns, "turn"))
	estimate := func(who string, usage eval.Usage) {
		if usage.Calls > 0 {
			fmt.Fprintf(w, "Estimate for %s: %s, about %d tokens, cost %s.\n",
				who, plain.Count(usage.Calls, "model call"), usage.InputTokens+usage.OutputTokens, plain.Cost(usage.Cost))
		}
	}
	estimate("targets", r.Estimate.TargetUsage)
	if most := r.Estimate.MostTargetCalls; most > 0 {
		fmt.Fprintf(w, "That is one call a turn. Each round of tool calls adds one, up to %d in all (max_steps); --max-cost bounds the cost.\n", most)
	}
	estimate("judges", r.Estimate.JudgeUsage)
	if r.Estimate.HasAgents {
		fmt.Fprintln(w, "A tapped agent's own model calls cannot be foreseen; a run counts them, and --max-cost bounds their cost.")
	} else if r.Estimate.TargetUsage.Calls+r.Estimate.JudgeUsage.Calls == 0 {
		fmt.Fprintln(w, "It makes no model calls, so there is no cost to estimate.")
	}
}

func writeProbes(w io.Writer, r *app.CheckResult) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, probe := range r.Probes {
		mark := "✓"
		if !probe.OK {
			mark = "!"
		}
		fmt.Fprintf(table, "%s %s %s\t%s\t%s\n", mark, probe.Role, plain.Line(probe.Name), plain.Duration(probe.Took.Duration()), plain.Log(plain.Line(probe.Detail)))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, probe := range r.Probes {
		for warning := range strings.Lines(probe.Warning) {
			fmt.Fprintln(w, "warning:", plain.Log(plain.Line(strings.TrimSpace(warning))))
		}
	}
	return nil
}
