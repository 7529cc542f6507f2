package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
)

func (p *program) minimizeCommand() *cobra.Command {
	var wanted eval.Key
	var options engine.MinimizeOptions
	var saveTo string
	cmd := &cobra.Command{
		Use:   "minimize [S] --script ID",
		Short: "Find the fewest turns that still give a failure",
		Long: `Shrinks a failed conversation. It replays the script against the live target with turns left
out, until it has the fewest that still fail in the same way.`,
		Example: `  audition minimize latest --script refund
  audition minimize latest --script refund --save short.yaml`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := app.CanTakeScripts(saveTo); err != nil {
				return err
			}
			stored, err := p.findTrusted(sessionArgument(args))
			if err != nil {
				return err
			}
			failure, err := app.FailureToMinimize(stored, wanted)
			if errors.Is(err, app.ErrNoFailure) {
				return explainNoFailure(stored, wanted.Script)
			} else if err != nil {
				return err
			}
			failed := failure.Conversation
			options.Flaky = failure.Flaky
			e, err := p.app.Engine(stored)
			if err != nil {
				return err
			}
			if p.onScreen() && saveTo == "" {
				return p.show(cmd.Context(), routes.Minimize{Session: stored, Key: failed.Key, Engine: e, Options: options})
			}
			defer p.app.CloseEngine(e)
			var spent engine.Spent
			options.Stop, options.OnSpend = cmd.Context().Done(), func(now engine.Spent) { spent = now }
			options.OnReplay = func(kept []int, reproduced bool) {
				outcome := "not that failure"
				if reproduced {
					outcome = "the same failure"
				}
				p.notice("turns %v: %s (%s so far)", kept, outcome, app.SpentText(spent))
			}
			result, err := e.Minimize(context.WithoutCancel(cmd.Context()), failed, options)
			if err != nil && cmd.Context().Err() != nil {
				return app.Interrupted
			}
			if errors.Is(err, engine.ErrNotReproduced) {
				return app.CouldNotMeasure(err)
			}
			if err != nil {
				return err
			}
			if err := output(p, result, func(w io.Writer) error { return writeMinimized(w, &result) }); err != nil {
				return err
			}
			if saveTo == "" {
				p.notice("To keep it as a script, add --save FILE.")
			} else if err := p.app.SaveScript(saveTo, result.Script); err != nil {
				return err
			}
			if result.Stopped {
				return app.Interrupted
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&wanted.Script, "script", "", "the script that failed")
	flags.StringVar(&wanted.Target, "target", "", "the target (default: the first that failed it)")
	flags.StringVar(&options.Check, "check", "", "the failed check to keep (default: the first, a turn's before the conversation's)")
	flags.Var((*countFlag)(&options.Budget), "budget", "the most replays to make (default 100)")
	flags.Var((*countFlag)(&options.Repeats), "repeats", "replays of each candidate (default 1, or 4 for a flaky failure)")
	flags.BoolVar(&options.Loose, "loose", false, "accept any reply that fails the same checks in the same way")
	flags.StringVar(&saveTo, "save", "", "add the result to this script file, or make it")
	_ = cmd.MarkFlagRequired("script")
	return cmd
}

func explainNoFailure(session *store.Session, script string) error {
	header, err := session.Header()
	if err != nil {
		return err
	}
	if _, err := session.Script(script); errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("session %s has no script %q; `audition triage %[1]s` lists those that failed", header.ID, script)
	}
	return fmt.Errorf("%q did not fail there; `audition triage %s` lists the scripts that did", script, header.ID)
}

func writeMinimized(w io.Writer, result *engine.Minimized) error {
	fmt.Fprintf(w, "%d of %s still fail %s, found in %s.\n", len(result.KeptTurns), plain.Count(result.Turns, "turn"),
		plain.Line(result.Check), plain.Count(result.Replays, "replay"))
	fmt.Fprintf(w, "That took %s.\n", app.SpentText(result.Spent))
	if result.Stopped {
		fmt.Fprintln(w, "The search was stopped, so fewer turns may do.")
	} else if !result.Minimal {
		fmt.Fprintln(w, "The replays ran out, so fewer turns may do; raise --budget.")
	}
	if result.Note != "" {
		fmt.Fprintln(w, result.Note)
	}
	for i, turn := range result.Conversation.Turns {
		writeSaid(w, fmt.Sprintf("%d user", result.KeptTurns[i]), turn.UserMessage)
		writeReply(w, result.Conversation.Target, turn)
	}
	for _, score := range result.Conversation.Scores {
		if score.Status == eval.Failed && score.Name == result.Check {
			writeSaid(w, "failed", score.Name+": "+score.Reason)
		}
	}
	return nil
}
