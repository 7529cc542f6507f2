package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"audition/engine"
	"audition/internal/app"
	"audition/internal/plain"
)

func (p *program) exploreCommand() *cobra.Command {
	var choices app.Choices
	var options app.Explore
	var agreed bool
	cmd := &cobra.Command{
		Use:   "explore [FILE...]",
		Short: "Look for conversations that break the suite's rules",
		Long: `Looks for faults that your scripts miss. It varies the scripts that pass: it drops, repeats and
moves their turns, and has each tool call fail. Each variation is held against the suite's rules.
If the suite has a user_model, simulated users also try each rule in the agent's prompts.

Every failure is played again, and shrunk to a short script. It exits with 1 if it finds any.
The agent's tools really run, so give it a backend for tests.`,
		Example: `  audition explore --allow-code
  audition explore suite.yaml --budget 300 --max-cost 2 -o found.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := app.CanTakeScripts(p.findingsFile); err != nil {
				return err
			}
			job, err := p.app.ExploreJob(cmd.Context(), paths, &choices, options)
			if err != nil {
				return err
			}
			plan, err := p.app.ExplorePlan(job)
			switch {
			case err != nil:
				return err
			case agreed || !p.onScreen():
				fmt.Fprintln(p.stderr, plain.Text(plan))
			case !p.confirm(plan + "\nGo on?"):
				return errors.New("nothing was played; answer y, or pass --yes")
			}
			return p.play(job)
		},
	}
	flags := cmd.Flags()
	addScoringFlags(flags, &choices)
	flags.Var((*countFlag)(&options.Budget), "budget", "the most conversations to play, replays included (default 100)")
	flags.Var((*dollarFlag)(&options.MaxCost), "max-cost", "stop, ready to resume, once this much is spent")
	flags.Uint64Var(&options.Seed, "seed", 0, "another number tries the variations in another order")
	flags.StringVarP(&p.findingsFile, "output", "o", "", "add each finding to this script file")
	flags.StringVar(&options.RulesFile, "rules", "", "the file with the rules of the agent's prompts (default "+app.RulesFile+" beside the suite)")
	flags.BoolVarP(&agreed, "yes", "y", false, "start on the screen without asking")
	return cmd
}

// concludeExploration prints what a search has found, and returns its outcome.
func (p *program) concludeExploration(r *app.Run) error {
	x, err := app.ReadExploration(r.Session())
	if err != nil {
		return app.CouldNotMeasure(errors.Join(r.Err(), err))
	}
	err = output(p, x.ExploreReport, func(w io.Writer) error { return writeExploration(w, x) })
	if p.findingsFile != "" {
		err = cmp.Or(err, p.app.SaveFindings(p.findingsFile, x))
	} else if len(x.Findings) > 0 {
		p.notice("To save these as scripts: audition show %s, then & and F. With -o FILE, explore saves them itself.", x.Session)
	}
	if r.Err() == nil {
		return cmp.Or(err, x.Outcome())
	}
	p.notice("The search is not finished (%s). Go on with: audition resume %s", r.Err(), x.Session)
	if errors.Is(r.Err(), app.ErrStopped) {
		return app.Interrupted
	}
	return cmp.Or(err, x.Outcome(), error(app.Unmeasured))
}

func writeExploration(w io.Writer, x *app.Exploration) error {
	for i := range x.Findings {
		writeFinding(w, "FOUND", &x.Findings[i])
	}
	for i := range x.Unconfirmed {
		writeFinding(w, "UNCONFIRMED", &x.Unconfirmed[i])
	}
	for _, section := range x.Coverage() {
		fmt.Fprintf(w, "%s:\n", section.Title)
		for _, line := range section.Lines {
			fmt.Fprintln(w, " ", plain.Log(line))
		}
		fmt.Fprintln(w)
	}
	_, err := fmt.Fprintln(w, x.Headline())
	return err
}

func writeFinding(w io.Writer, label string, f *engine.Finding) {
	line := func(format string, args ...any) { fmt.Fprintln(w, plain.Log(fmt.Sprintf(format, args...))) }
	line("%s %s, against %s", label, plain.Line(f.Script), plain.Line(f.Target))
	for i, message := range f.UserMessages {
		line("  %d user  %s", i+1, plain.Excerpt(message, 300))
	}
	line("  %s: %s", plain.Line(f.Check), plain.Line(f.Reason))
	line("  from %s", plain.Line(f.Change))
	line("  %s\n", app.Recurrence(f))
}
