package cli

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"audition/engine/eval"
	"audition/engine/suite"
)

// suiteFlags are the choices that shape a suite as it is loaded.
type suiteFlags struct {
	suite.Options
	shard shardFlag
}

// addScoring adds the flags that change how replies are scored.
func (f *suiteFlags) addScoring(flags *pflag.FlagSet) {
	flags.StringVar(&f.Name, "name", "", "the session's name (default: the suite's)")
	flags.StringVar(&f.Scripts, "scripts", "", "take the scripts from this file, folder, glob or URL")
	flags.StringSliceVar(&f.Judges, "judge", nil, "replace the judges: provider/model, offline or none (repeatable)")
	flags.StringVar(&f.Embedder, "embedder", "", "the provider/model for the embedding metric")
	flags.StringArrayVar(&f.Evaluators, "evaluator", nil, "score every turn with this template, metric or file (repeatable)")
	flags.StringArrayVar(&f.EvaluatorDirs, "evaluators-dir", nil, "a folder with your own templates (repeatable)")
	flags.Var((*countFlag)(&f.Concurrency), "concurrency", "how many conversations play at once")
	flags.StringArrayVar(&f.OnlyScripts, "script", nil, "only the script with this id (repeatable)")
	flags.StringSliceVar(&f.Tags, "tag", nil, "only scripts with this tag (repeatable)")
	flags.StringArrayVar(&f.Targets, "target", nil, "only the target with this name (repeatable)")
}

func (f *suiteFlags) addAll(flags *pflag.FlagSet) {
	f.addScoring(flags)
	flags.Var((*countFlag)(&f.Attempts), "attempts", "how often each script is played against each target")
	flags.Var(&f.shard, "shard", "play only part I of N, split by script id")
}

// words spells the choices as flags, to be stored with the session and parsed again for a rerun.
func (f *suiteFlags) words() (words []string) {
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" && value != "0" {
				words = append(words, "--"+name+"="+value)
			}
		}
	}
	add("scripts", lasting(f.Scripts))
	add("judge", f.Judges...)
	add("embedder", f.Embedder)
	for _, evaluator := range f.Evaluators {
		add("evaluator", lasting(evaluator))
	}
	for _, dir := range f.EvaluatorDirs {
		add("evaluators-dir", lasting(dir))
	}
	add("attempts", strconv.Itoa(f.Attempts))
	add("concurrency", strconv.Itoa(f.Concurrency))
	add("shard", f.shard.String())
	for name, values := range map[string][]string{"script": f.OnlyScripts, "tag": f.Tags, "target": f.Targets} {
		for _, value := range values {
			words = append(words, "--"+name+"="+value)
		}
	}
	slices.SortStableFunc(words, func(a, b string) int {
		return strings.Compare(a[:strings.Index(a, "=")], b[:strings.Index(b, "=")])
	})
	return words
}

// lasting makes a path good from any folder, and takes from a URL what may be a secret.
func lasting(place string) string {
	if address, err := url.Parse(place); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		return address.String()
	}
	if _, err := os.Stat(place); err != nil && !strings.ContainsAny(place, "*?[") {
		return place
	}
	if absolute, err := filepath.Abs(place); err == nil {
		return absolute
	}
	return place
}

func parseSuiteFlags(words []string) (*suiteFlags, error) {
	var f suiteFlags
	flags := pflag.NewFlagSet("stored", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	f.addAll(flags)
	return &f, flags.Parse(words)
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

type shardFlag struct{ index, count int }

func (*shardFlag) Type() string { return "I/N" }
func (s *shardFlag) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

func (s *shardFlag) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	if (*countFlag)(&s.index).Set(index) != nil || (*countFlag)(&s.count).Set(count) != nil || s.index > s.count {
		return errors.New("write it as I/N with I from 1 to N, such as 2/4")
	}
	return nil
}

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
