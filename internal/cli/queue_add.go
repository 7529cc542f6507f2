package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/store"
)

func (p *program) queueAddCommand() *cobra.Command {
	var session, priority string
	var pick report.Pick
	var table app.Table
	cmd := p.onQueue("add NAME [FILE]", "Add the rows of a file, or turns of a session", func(_ *cobra.Command, args []string) error {
		if priority != "" && priority != "high" && priority != "low" {
			return fmt.Errorf("--priority is high or low, not %q", priority)
		}
		items, err := p.itemsToAdd(args[1:], table, session, pick)
		if err != nil {
			return err
		}
		for i := range items {
			items[i].Priority = priority
		}
		return p.addItems(args[0], items)
	})
	cmd.Args = needs(1, 2)
	cmd.Long = `FILE holds rows of input and output, as JSONL, JSON, YAML, CSV or .xlsx. --session takes all of a session's
turns, or those that --failures and --split pick; --sample then draws from them. A turn is queued once.`
	flags := cmd.Flags()
	addTableFlags(flags, &table.Columns, &table.Sheet)
	flags.StringVar(&session, "session", "", "take turns of this session")
	flags.BoolVar(&pick.Failures, "failures", false, "take the turns that failed")
	flags.BoolVar(&pick.Split, "split", false, "take the turns on which the judges disagree")
	flags.Var((*countFlag)(&pick.Sample), "sample", "take this many turns, at random")
	flags.Uint64Var(&pick.Seed, "seed", 0, "draw another sample")
	flags.StringVar(&priority, "priority", "", "high or low: assign these before, or after, the others")
	_ = cmd.RegisterFlagCompletionFunc("session", p.completeSessions)
	return cmd
}

func (p *program) itemsToAdd(files []string, table app.Table, ref string, pick report.Pick) ([]store.Item, error) {
	if (len(files) == 0) == (ref == "") {
		return nil, errors.New("give either a FILE of rows or --session S")
	}
	if ref != "" {
		return p.app.SessionItems(ref, pick)
	}
	if pick != (report.Pick{}) {
		return nil, errors.New("--failures, --split, --sample and --seed pick turns of a --session, not rows of a file")
	}
	return p.app.FileItems(files[0], table)
}

func (p *program) addItems(name string, items []store.Item) error {
	added, err := p.store.Enqueue(name, items)
	if err != nil {
		return p.queueError(err)
	}
	if repeated := len(items) - len(added); repeated > 0 {
		p.notice("Left out %s that the queue already has.", plain.Count(repeated, "turn"))
	}
	ids := make([]int, len(added))
	for i := range added {
		ids[i] = added[i].ID
	}
	return output(p, struct {
		Enqueued int    `json:"enqueued"`
		Queue    string `json:"queue"`
		IDs      []int  `json:"ids"`
	}{len(added), name, ids}, oneLine("Added %s to %s.", plain.Count(len(added), "item"), name))
}
