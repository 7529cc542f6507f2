package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
)

func (p *program) queueAssignCommand() *cobra.Command {
	var annotator string
	count := countFlag(1)
	cmd := p.onQueue("assign NAME --annotator A", "Take the next pending items: by priority, then oldest first", func(_ *cobra.Command, args []string) error {
		if annotator == "" {
			return errors.New("say who takes the items, with --annotator NAME")
		}
		items, err := p.store.Assign(args[0], annotator, int(count))
		if err != nil {
			return p.queueError(err)
		}
		return output(p, struct {
			Assigned int          `json:"assigned"`
			Items    []store.Item `json:"items"`
		}{len(items), items}, func(w io.Writer) error {
			for _, item := range items {
				writeItem(w, item)
			}
			return oneLine("Assigned %s to %s.", plain.Count(len(items), "item"), annotator)(w)
		})
	})
	cmd.Flags().StringVar(&annotator, "annotator", "", "who takes the items")
	cmd.Flags().Var(&count, "count", "how many to take")
	return cmd
}

// writeItem leaves out the judges' scores, which would sway the label.
func writeItem(w io.Writer, item store.Item) {
	fmt.Fprintln(w, "item", item.ID)
	if item.Context != "" {
		writeSaid(w, "context", item.Context)
	}
	for _, message := range item.History {
		writeSaid(w, message.Role, message.Content)
	}
	writeSaid(w, "input", item.Input)
	writeSaid(w, "output", item.Output)
	if item.Expected != nil {
		writeSaid(w, "expected", *item.Expected)
	}
	fmt.Fprintln(w)
}

// onItem makes a command that changes one item. done, such as "completed", is also its JSON field.
func (p *program) onItem(use, short, done string, change func(id int) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: needs(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			id, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("there is no item %q; an id is a number, which `audition queue list NAME` shows", args[0])
			}
			if err := change(id); err != nil {
				return err
			}
			return output(p, map[string]any{done: true, "item_id": id}, oneLine("Item %d is %s.", id, done))
		},
	}
}

func (p *program) queueCompleteCommand() *cobra.Command {
	var score shareFlag
	var label eval.Label
	cmd := p.onItem("complete ID --score S", "Label an assigned item", "completed", func(id int) error {
		if score.value == nil {
			return errors.New("give the label with --score, from 0 (bad) to 1 (good)")
		}
		label.Score = *score.value
		return p.store.Complete(id, label)
	})
	cmd.Flags().Var(&score, "score", "from 0 (bad) to 1 (good); from 0.5 it counts as a pass")
	cmd.Flags().StringVar(&label.Category, "category", "", "a word for the kind of reply, such as correct")
	cmd.Flags().StringVar(&label.Note, "note", "", "why you gave this score")
	return cmd
}

func (p *program) queueSkipCommand() *cobra.Command {
	var reason string
	cmd := p.onItem("skip ID", "Set an assigned item aside", "skipped", func(id int) error { return p.store.Skip(id, reason) })
	cmd.Flags().StringVar(&reason, "reason", "", "why it is set aside")
	return cmd
}

func (p *program) queueReleaseCommand() *cobra.Command {
	return p.onItem("release ID", "Make an assigned item pending again", "released", func(id int) error { return p.store.Release(id) })
}

func (p *program) queueReopenCommand() *cobra.Command {
	return p.onItem("reopen ID", "Undo complete or skip", "reopened", func(id int) error { return p.store.Reopen(id) })
}
