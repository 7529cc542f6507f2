package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"audition/internal/app"
)

func (p *program) runCommand() *cobra.Command {
	var choices app.Choices
	var gate app.Gate
	var watch bool
	cmd := &cobra.Command{
		Use:   "run [FILE...]",
		Short: "Play a suite's scripts, and score every turn",
		Long: `Plays every script against every target, scores each turn, and saves the session as it goes.

Name files, folders or globs. With none, it reads $WORKFLOW_CONFIG_PATH or audition.yaml.
Besides its own suites, it reads logs, tables, and the files of LevelApp, sik-llm-eval and lex-eval.`,
		Example: `  audition run suite.yaml
  audition run workflow_config.yaml --judge offline
  audition run suite.yaml --baseline main -o junit.xml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if watch && p.json {
				return errors.New("--watch makes many sessions, and --json prints one; leave one of them out")
			}
			load := func() (app.Job, error) { return p.app.RunJob(cmd.Context(), paths, &choices, &gate) }
			j, err := load()
			if err != nil {
				return err
			}
			if watch {
				return p.watch(j, load)
			}
			return p.play(j)
		},
	}
	addSuiteFlags(cmd.Flags(), &choices)
	addRunFlags(cmd.Flags(), &gate)
	cmd.Flags().BoolVar(&watch, "watch", false, "run again whenever one of the files changes")
	return cmd
}
