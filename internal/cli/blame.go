package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/wording"
)

func (p *program) blameCommand() *cobra.Command {
	var script string
	var targets []string
	var options engine.BlameOptions
	cmd := &cobra.Command{
		Use:   "blame A B --script ID",
		Short: "Find the change of prompt, tool or model that broke a script",
		Long: `Finds the edit that broke a script which passes with A and fails with B. It lists what differs
between the two: lines of the system prompt, tools, parameters and the model. It then replays
the script with only some of those changes, until it has the fewest that still break it.

A and B are named as for compare. They must be models or tapped agents, and are taken as the
sessions stored them. A tapped agent runs today's code, with its prompts and tools rewritten.`,
		Example: `  audition blame main latest --script refund
  audition blame old new --script refund`,
		Args:              needs(0, 2),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			before, after, err := p.app.FindSides(args, targets)
			if err != nil {
				return err
			}
			broken, err := app.FindBroken(before, after, script)
			if err != nil {
				return err
			}
			for _, side := range []app.Side{before, after} {
				if _, err := p.findTrusted(side.Stored.Path()); err != nil {
					return err
				}
			}
			options.OnReplay = func(changes, of int, status eval.Status) { p.notice("%s", app.ReplayText(changes, of, status)) }
			blamed, err := p.app.Blame(cmd.Context(), broken, options)
			if err != nil {
				return err
			}
			return output(p, blamed, func(w io.Writer) error { return writeBlamed(w, &blamed) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&script, "script", "", "the script that passed with A and fails with B")
	flags.StringSliceVar(&targets, "targets", nil, "the two targets, the one that passed first")
	flags.Var((*countFlag)(&options.Budget), "budget", "the most replays to make (default 100)")
	flags.Var((*countFlag)(&options.Repeats), "repeats", "replays of each candidate (default 1, or 4 for a flaky failure)")
	_ = cmd.MarkFlagRequired("script")
	return cmd
}

func writeBlamed(w io.Writer, blamed *engine.Blamed) error {
	for _, finding := range app.BlameFindings(blamed) {
		fmt.Fprintln(w, finding)
	}
	for _, change := range blamed.Changes {
		title, removed, added := wording.ChangeDiff(change)
		fmt.Fprintf(w, "\n@@ %s\n", title)
		for _, line := range append(removed, added...) {
			fmt.Fprintln(w, plain.Log(line))
		}
	}
	if turns := blamed.Conversation.Turns; blamed.Turn != eval.WholeConversation && blamed.Turn <= len(turns) {
		fmt.Fprintln(w)
		writeSaid(w, fmt.Sprintf("%d user", blamed.Turn), turns[blamed.Turn-1].UserMessage)
		writeReply(w, "reply", turns[blamed.Turn-1])
	}
	return nil
}
