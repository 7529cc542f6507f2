package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/routes"
)

func (p *program) calibrateCommand() *cobra.Command {
	var f app.Choices
	var mode string
	cmd := &cobra.Command{
		Use:   "calibrate [S | FILE]",
		Short: "Measure how well each judge and check agrees with people's labels",
		Long: `Shows how well each judge and check agrees with people's labels, so that you know which to trust.
Give it a session that has labels, or a file of rows with a label column. A file is judged
first, and stored as a session.`,
		Example: `  audition calibrate latest
  audition calibrate latest --category "refunds twice"
  audition calibrate labelled.jsonl --judge offline --judge openai/gpt-5.4-mini`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ref := sessionArgument(args)
			if app.IsRowsFile(ref) {
				if ref, err = p.judgeRows(cmd.Context(), ref, f); err != nil {
					return err
				}
			} else if len(f.Judges)+len(f.Evaluators) > 0 {
				return errors.New("--judge and --evaluator go with a rows file; to try them on a session, `audition rescore` it and calibrate the result")
			}
			return p.calibrate(cmd.Context(), ref, mode)
		},
	}
	addScoringFlags(cmd.Flags(), &f)
	cmd.Flags().StringVar(&mode, "category", "", "hold everything against this failure mode alone")
	return cmd
}

// judgeRows runs labelled rows into a session, and returns that session's file.
func (p *program) judgeRows(ctx context.Context, path string, f app.Choices) (string, error) {
	job, err := p.app.LabelledRowsJob(ctx, path, f)
	if err != nil {
		return "", err
	}
	r, err := p.app.Start(job)
	if err != nil {
		return "", err
	}
	p.follow(r)
	switch {
	case errors.Is(r.Err(), app.ErrStopped):
		return "", app.Interrupted
	case r.Err() != nil:
		return "", app.CouldNotMeasure(fmt.Errorf("%w; `audition resume latest` finishes the judging", r.Err()))
	}
	return r.Session().Path(), nil
}

func (p *program) calibrate(ctx context.Context, ref, mode string) error {
	stored, err := p.store.Find(ref)
	if err != nil {
		return err
	}
	c, err := p.app.Calibrate(stored, mode)
	if err != nil {
		return err
	}
	if len(c.All()) == 0 {
		return fmt.Errorf("session %s: %s", c.Session, strings.Join(c.Notes, " "))
	}
	if p.onScreen() {
		return cmp.Or(p.show(ctx, routes.Calibrate{Session: stored, Mode: mode, Calibration: c}), app.CalibrationOutcome(c))
	}
	return cmp.Or(output(p, c, c.WriteText), app.CalibrationOutcome(c))
}
