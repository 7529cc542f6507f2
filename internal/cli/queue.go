package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
)

func (p *program) queueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "queue",
		Short: "Keep queues of replies for people to label",
		Long: `A queue hands replies to people for labelling. An item is pending at first. It is then assigned
to one annotator, who completes it with a label or skips it.`,
		Example: `  audition queue create doubts
  audition queue add doubts --session latest --failures
  audition queue label doubts`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return p.listQueues() },
	}
	cmd.AddCommand(
		p.queueCreateCommand(), p.queueAddCommand(), p.queueLabelCommand(), p.queueAssignCommand(), p.queueCompleteCommand(), p.queueSkipCommand(),
		p.queueReleaseCommand(), p.queueReopenCommand(), p.queueListCommand(), p.queueStatsCommand(), p.queueExportCommand(),
	)
	return cmd
}

// onQueue makes a command whose first argument names a queue.
func (p *program) onQueue(use, short string, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: needs(1, 1), ValidArgsFunction: p.completeQueues, RunE: run}
}

func (p *program) completeQueues(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 || p.prepare() != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	queues, _ := p.store.Queues()
	for _, queue := range queues {
		names = append(names, plain.Line(queue.Name))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// queueError also gives --json the error codes of lex-eval.
func (p *program) queueError(err error) error {
	for code, cause := range map[string]error{"already_exists": store.ErrQueueExists, "queue_not_found": store.ErrNotFound} {
		if p.json && errors.Is(err, cause) {
			return errors.Join(err, output(p, map[string]string{"error": code}, nil))
		}
	}
	return err
}

// oneLine is the text of a result that fits a line.
func oneLine(format string, args ...any) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := fmt.Fprintln(w, plain.Line(fmt.Sprintf(format, args...)))
		return err
	}
}

func (p *program) queueCreateCommand() *cobra.Command {
	var queue store.Queue
	cmd := p.onQueue("create NAME", "Make an empty queue", func(_ *cobra.Command, args []string) error {
		queue.Name = args[0]
		if err := p.store.CreateQueue(queue); err != nil {
			return p.queueError(err)
		}
		return output(p, struct {
			Created bool   `json:"created"`
			Name    string `json:"name"`
		}{true, queue.Name}, oneLine("Created the queue %s.", queue.Name))
	})
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Flags().StringVar(&queue.Description, "description", "", "what the queue is for")
	cmd.Flags().Var((*countFlag)(&queue.ItemsPerAnnotator), "items-per-annotator", "the most items that one annotator may hold at once")
	return cmd
}

func (p *program) queueLabelCommand() *cobra.Command {
	return p.onQueue("label NAME", "Label a queue's items on the screen, one key each", func(cmd *cobra.Command, args []string) error {
		if _, err := p.store.QueueStats(args[0]); err != nil {
			return p.queueError(err)
		}
		if !p.onScreen() {
			return errors.New("labelling needs a terminal; without one, use `audition queue assign` and `audition queue complete`")
		}
		return p.show(cmd.Context(), routes.Queue{Name: args[0]})
	})
}

func (p *program) queueStatsCommand() *cobra.Command {
	return p.onQueue("stats NAME", "Count a queue's items by state", func(_ *cobra.Command, args []string) error {
		s, err := p.store.QueueStats(args[0])
		if err != nil {
			return p.queueError(err)
		}
		return output(p, s, oneLine("%s: %s: %d pending, %d assigned, %d completed, %d skipped",
			s.Queue, plain.Count(s.Total, "item"), s.Pending, s.Assigned, s.Completed, s.Skipped))
	})
}

func (p *program) queueListCommand() *cobra.Command {
	cmd := p.onQueue("list [NAME]", "List the queues, or the items of one", func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return p.listQueues()
		}
		return p.listItems(args[0])
	})
	cmd.Args = needs(0, 1)
	return cmd
}

func (p *program) listQueues() error {
	entries, err := p.app.Queues()
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return output(p, entries, oneLine("No queues yet. Make one with `audition queue create NAME`."))
	}
	return output(p, entries, func(w io.Writer) error {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tPENDING\tASSIGNED\tCOMPLETED\tSKIPPED\tDESCRIPTION")
		for _, e := range entries {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\n", plain.Line(e.Name), e.Pending, e.Assigned, e.Completed, e.Skipped, plain.Line(e.Description))
		}
		return table.Flush()
	})
}

func (p *program) listItems(name string) error {
	const excerpt = 40
	items, err := p.store.Items(name)
	if err != nil {
		return p.queueError(err)
	}
	return output(p, items, func(w io.Writer) error {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tSTATUS\tPRIORITY\tANNOTATOR\tLABEL\tINPUT\tOUTPUT")
		for _, item := range items {
			label := "-"
			if item.Label != nil {
				label = fmt.Sprint(item.Label.Score)
			}
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", item.ID, plain.Line(string(item.State)), plain.Line(cmp.Or(item.Priority, "-")),
				plain.Line(cmp.Or(item.Annotator, "-")), label, plain.Excerpt(item.Input, excerpt), plain.Excerpt(item.Output, excerpt))
		}
		return table.Flush()
	})
}
