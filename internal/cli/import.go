package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine/suite"
	"audition/internal/plain"
)

func (p *program) importCommand() *cobra.Command {
	var options suite.ImportOptions
	var force bool
	cmd := &cobra.Command{
		Use:   "import FILE... -o SCRIPTS",
		Short: "Turn logs into tests of what each conversation changed",
		Long: `Turns logged conversations into scripts. Each script has the user's turns, the tools' results,
and the outcome. The outcome is the calls that changed something, with their ids, amounts, dates
and choices. Another agent passes if it makes the same changes, in any order and any words.

A log may hold chat messages, requests with their responses, ShareGPT, OTLP JSON or Langfuse's traces.`,
		Example: `  audition import logs.jsonl --sample 50 --model openai/gpt-5.4-mini -o replay.yaml
  audition import logs.jsonl --reads transfer_to_human --user-model openai/gpt-5.4-mini --model ollama/qwen3 -o replay.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 || options.File == "" {
				return errors.New("name the logs and a file for the scripts: audition import logs.jsonl -o scripts.yaml")
			}
			imported, err := p.app.Import(cmd.Context(), paths, options, force)
			if err != nil {
				return err
			}
			result := struct {
				File string `json:"file"`
				suite.Imported
			}{options.File, imported}
			return output(p, result, func(w io.Writer) error { return writeImported(w, &imported, &options) })
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.File, "output", "o", "", "the file for the scripts, ending in .yaml or .json")
	flags.BoolVar(&force, "force", false, "replace the output file if it exists")
	flags.StringSliceVar(&options.Keep, "keep", nil, "what to keep, of outcome, results, system, replies and calls, or none (default: outcome,results,system)")
	flags.StringSliceVar(&options.Reads, "reads", nil, "this tool only reads, so its calls do not count in an outcome (repeatable)")
	flags.StringSliceVar(&options.Acts, "acts", nil, "this tool acts, though its name says that it reads (repeatable)")
	flags.StringVar(&options.UserModel, "user-model", "", "have this provider/model play each logged user, in place of the fixed turns")
	flags.StringArrayVar(&options.IDs, "id", nil, "only the conversation with this id (repeatable)")
	flags.Var((*countFlag)(&options.Sample), "sample", "only this many conversations, drawn at random")
	flags.Int64Var(&options.Seed, "seed", 0, "another seed draws another sample")
	flags.StringArrayVar(&options.Models, "model", nil, "write a whole suite, with this provider/model as a target that has the logged tools (repeatable)")
	flags.BoolVar(&options.Redact, "redact", true, "replace e-mail addresses, keys, and phone, card, account and social security numbers; --redact=false keeps them")
	flags.BoolVar(&options.SkipBad, "skip-bad", false, skipBadHelp)
	flags.StringArrayVar(&options.Columns, "column", nil, "conversation_id=KEY names the key that tells conversations apart")
	cmd.MarkFlagsMutuallyExclusive("id", "sample")
	return cmd
}

func writeImported(w io.Writer, r *suite.Imported, o *suite.ImportOptions) error {
	file := plain.Line(o.File)
	lines := []string{fmt.Sprintf("Wrote %s to %s, from %s with %s.", plain.Count(r.Scripts, "script"), file, plain.Count(r.Turns, "turn"), plain.Count(r.ToolCalls, "tool call"))}
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	say(r.Duplicates > 0, "Dropped %s.", plain.Count(r.Duplicates, "duplicate"))
	say(r.Skipped > 0, "Skipped %s.", plain.Count(r.Skipped, "damaged line"))
	names := func(tools []string) string { return plain.Line(cmp.Or(strings.Join(tools, ", "), "none")) }
	say(r.Outcomes > 0, "Calls that count: %s.", names(r.Acts))
	say(r.Outcomes > 0, "Taken to only read: %s. --reads NAME and --acts NAME correct that.", names(r.Reads))
	say(r.NoAction > 0, "Scripts that only test that no acting call is made: %d of %d.", r.NoAction, r.Scripts)
	say(o.Redact && r.Redacted == 0, "Found nothing to redact. It does not find names or street addresses.")
	say(r.Redacted > 0, "Replaced %s with stand-ins, such as e-mail addresses, card numbers and keys. It does not find names or street addresses.", plain.Count(r.Redacted, "value"))
	say(r.PinStandIns > 0, "The calls of %s pin a stand-in. That works in a replay; for a bot whose own backend needs the real values, give --redact=false.",
		plain.Count(r.PinStandIns, "script"))
	say(true, "The scripts expect what the bot did, right or wrong: read them before you commit.")
	say(len(o.Models) > 0, "Replay it: audition run %s", file)
	say(len(o.Models) == 0, "Play it with your suite: audition run audition.yaml --scripts %s", file)
	say(len(o.Models) == 0 && o.UserModel != "", "That suite needs the line user_model: %s", plain.Line(o.UserModel))
	needs := plain.Count(len(r.Tools), "tool")
	if r.MaxSteps > 0 {
		needs += fmt.Sprintf(" and max_steps: %d", r.MaxSteps)
	}
	say(len(o.Models) == 0 && len(r.Tools) > 0, "A model needs the log's %s in its target; --model PROVIDER/MODEL writes such a target too.", needs)
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}
