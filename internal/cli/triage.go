package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"audition/internal/routes"
)

type triageFlags struct {
	summarize       bool
	judge, note     string
	baseline        string
	known, notKnown []int
}

func (p *program) triageCommand() *cobra.Command {
	var f triageFlags
	cmd := &cobra.Command{
		Use:   "triage [S]",
		Short: "Group a session's failures by cause, largest first",
		Long: `Groups a session's failures by cause, so that you can fix the largest group first. It needs no
model, unless you ask for --summarize.`,
		Example: `  audition triage latest
  audition triage latest --summarize --judge openai/gpt-5.4-mini
  audition triage latest --known 2 --note "waiting for the calendar fix"`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.note != "" && len(f.known) == 0 {
				return errors.New("--note goes with --known N")
			}
			if f.summarize != (f.judge != "") {
				return errors.New("--summarize and --judge PROVIDER/MODEL go together")
			}
			return p.triage(cmd.Context(), sessionArgument(args), f)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.summarize, "summarize", false, "have a model sum up the reasons of each group")
	flags.StringVar(&f.judge, "judge", "", "the provider/model that sums up, or the name of one of the session's judges")
	flags.StringVar(&f.baseline, "baseline", "", "say which failures are new since this session")
	flags.IntSliceVar(&f.known, "known", nil, "mark the groups with these numbers as known, here and in later sessions")
	flags.StringVar(&f.note, "note", "", "a note to keep with --known")
	flags.IntSliceVar(&f.notKnown, "not-known", nil, "take the mark off the groups with these numbers")
	return cmd
}

func (p *program) triage(ctx context.Context, ref string, f triageFlags) error {
	stored, err := p.store.Find(ref)
	if err != nil {
		return err
	}
	marking := len(f.known)+len(f.notKnown) > 0
	if p.onScreen() && !marking && !f.summarize && f.baseline == "" {
		if _, err := stored.Header(); err != nil {
			return err
		}
		return p.show(ctx, routes.Triage{Session: stored})
	}
	result, err := p.app.Triage(stored, f.baseline, nil)
	if err == nil && marking {
		result, err = p.app.MarkGroups(result, f.known, f.notKnown, f.note)
	}
	if err != nil {
		return err
	}
	if result.NewSince != "" && f.baseline == "" && !p.json {
		p.notice("The baseline is session %s.", result.NewSince)
	}
	var summaryErr error
	if f.summarize {
		reviewer, err := p.app.Reviewer(stored, f.judge)
		if err != nil {
			return err
		}
		defer reviewer.Close()
		summaryErr = result.Summarize(ctx, reviewer)
	}
	err = output(p, result, result.WriteText)
	p.adviseOnUndecided(result.Stored)
	return cmp.Or(err, summaryErr)
}
