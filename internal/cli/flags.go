package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"audition/engine/eval"
	"audition/internal/app"
)

const skipBadHelp = "skip the damaged lines of a log, and say how many there were"

// addScoringFlags adds the flags that change how replies are scored.
func addScoringFlags(flags *pflag.FlagSet, f *app.Choices) {
	flags.StringVar(&f.Name, "name", "", "the session's name (default: the suite's)")
	flags.StringVar(&f.Scripts, "scripts", "", "take the scripts from this file, folder, glob or URL")
	flags.BoolVar(&f.SkipBad, "skip-bad", false, skipBadHelp)
	flags.StringSliceVar(&f.Judges, "judge", nil, "use this judge in place of the suite's: provider/model, offline or none (repeatable)")
	flags.StringVar(&f.Embedder, "embedder", "", "the provider/model for the embedding metric")
	flags.StringArrayVar(&f.Evaluators, "evaluator", nil, "score every turn with this template, metric or file (repeatable)")
	flags.StringArrayVar(&f.EvaluatorDirs, "evaluators-dir", nil, "a folder with your own templates (repeatable)")
	flags.Var((*countFlag)(&f.Concurrency), "concurrency", "how many conversations play at once")
	flags.StringArrayVar(&f.OnlyScripts, "script", nil, "take only the script with this id (repeatable)")
	flags.StringSliceVar(&f.Tags, "tag", nil, "take only the scripts with this tag (repeatable)")
	flags.StringArrayVar(&f.Targets, "target", nil, "take only the target with this name (repeatable)")
	addTableFlags(flags, &f.Columns, &f.Sheet)
}

func addTableFlags(flags *pflag.FlagSet, columns *[]string, sheet *string) {
	flags.StringVar(sheet, "sheet", "", "read this sheet of a workbook")
	flags.StringArrayVar(columns, "column", nil, "name the column of a table that holds a field, as in input=query (repeatable)")
}

// addSuiteFlags adds a flag for every choice.
func addSuiteFlags(flags *pflag.FlagSet, f *app.Choices) {
	addScoringFlags(flags, f)
	flags.Var((*countFlag)(&f.Attempts), "attempts", "how often each script is played against each target")
	flags.Var(shardFlag{&f.Shard}, "shard", "play only part I of N, split by script id")
}

// addGateFlags adds the flags that say what a run must achieve, and where its reports go.
func addGateFlags(flags *pflag.FlagSet, g *app.Gate) {
	flags.StringVar(&g.Baseline, "baseline", "", "fail only on what has got worse since this session")
	flags.Var(&passRateFlag{gate: g}, "min-pass-rate", "fail only if less than this share of conversations pass, such as 0.9")
	flags.StringArrayVarP(&g.Reports, "output", "o", nil, "also write a report to this .json, .xml, .md, .csv or .html file (repeatable)")
}

// addRunFlags adds the gate's flags, and the limits that stop a run early.
func addRunFlags(flags *pflag.FlagSet, g *app.Gate) {
	addGateFlags(flags, g)
	flags.Var((*dollarFlag)(&g.MaxCost), "max-cost", "stop once this much is spent; resume can go on")
	flags.Var((*countFlag)(&g.MaxFailures), "max-failures", "stop after this many failed conversations; resume can go on")
}

// countFlag is a whole number from 1; 0 means that it was not given.
type countFlag int

func (c *countFlag) String() string { return strconv.Itoa(int(*c)) }
func (*countFlag) Type() string     { return "N" }
func (c *countFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("give a whole number from 1")
	}
	*c = countFlag(n)
	return nil
}

type shardFlag struct{ *app.Shard }

func (shardFlag) Type() string { return "I/N" }

type codeFlag struct{ policy eval.CodePolicy }

func (*codeFlag) String() string { return "" }
func (*codeFlag) Type() string   { return "" }
func (c *codeFlag) Set(text string) error {
	policy, known := map[string]eval.CodePolicy{
		"false": eval.CodeRefused, "true": eval.CodeSandboxed, "sandboxed": eval.CodeSandboxed, "unsandboxed": eval.CodeUnsandboxed,
	}[text]
	if !known {
		return errors.New("write --allow-code, or --allow-code=unsandboxed")
	}
	c.policy = policy
	return nil
}

// shareFlag is a share from 0 to 1, which may be typed as a percentage.
type shareFlag struct{ value *float64 }

func (*shareFlag) String() string { return "" }
func (*shareFlag) Type() string   { return "SHARE" }
func (s *shareFlag) Set(text string) error {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent {
		share /= 100
	}
	if inRange := share >= 0 && share <= 1; err != nil || !inRange {
		return errors.New("give a share from 0 to 1, such as 0.9 or 90%")
	}
	s.value = &share
	return nil
}

type passRateFlag struct {
	shareFlag
	gate *app.Gate
}

func (f *passRateFlag) Set(text string) error {
	err := f.shareFlag.Set(text)
	f.gate.MinPassRate = f.value
	return err
}

// dollarFlag is an amount above 0; 0 means that it was not given.
type dollarFlag float64

func (*dollarFlag) String() string { return "" }
func (*dollarFlag) Type() string   { return "DOLLARS" }
func (d *dollarFlag) Set(text string) error {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if positive := amount > 0; err != nil || !positive {
		return errors.New("give an amount in US dollars above 0, such as 2.50")
	}
	*d = dollarFlag(amount)
	return nil
}

func addRepositoryFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "repository", "", "the shared repository: "+app.RepositoryForms)
}
