package app

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite"
)

// Choices are the user's choices that shape a suite as it is loaded.
type Choices struct {
	suite.Options
	Shard Shard
}

// Shard is part Index, from 1, of Count. The zero value is the whole suite.
type Shard struct{ Index, Count int }

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set reads I/N.
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("write it as I/N with I from 1 to N, such as 2/4")
	}
	*s = Shard{index, count}
	return nil
}

// LoadSuite reads files as one suite, and sends its warnings as notices.
func (a *App) LoadSuite(ctx context.Context, paths []string, choices *Choices) (eval.Suite, error) {
	options := choices.Options
	options.Env = a.withDemo(os.LookupEnv, a.options.OnScreen)
	loaded, warnings, err := suite.Load(ctx, paths, options)
	a.warn(warnings)
	if err != nil {
		return loaded, err
	}
	if choices.Shard.Count > 0 {
		if loaded, err = suite.Shard(loaded, choices.Shard.Index, choices.Shard.Count); err != nil {
			return loaded, err
		}
	}
	loaded.Origin.Flags = choices.asFlags()
	return loaded, nil
}

// asFlags spells the choices as flags, sorted by name. They are stored with the session, for parseChoices to read for a rerun.
func (c *Choices) asFlags() (flags []string) {
	add := func(name string, values ...string) {
		for _, value := range values {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	addIfSet := func(name string, values ...string) {
		add(name, slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" || value == "0" })...)
	}
	addIfSet("attempts", strconv.Itoa(c.Attempts))
	add("column", c.Columns...)
	addIfSet("concurrency", strconv.Itoa(c.Concurrency))
	addIfSet("embedder", c.Embedder)
	for _, evaluator := range c.Evaluators {
		addIfSet("evaluator", storableLocation(evaluator))
	}
	for _, dir := range c.EvaluatorDirs {
		addIfSet("evaluators-dir", storableLocation(dir))
	}
	addIfSet("judge", c.Judges...)
	add("script", c.OnlyScripts...)
	addIfSet("scripts", storableLocation(c.Scripts))
	addIfSet("shard", c.Shard.String())
	if c.Sheet != "" {
		add("sheet", c.Sheet)
	}
	if c.SkipBad {
		add("skip-bad", "true")
	}
	add("tag", c.Tags...)
	add("target", c.Targets...)
	return flags
}

func parseChoices(flags []string) (*Choices, error) {
	var c Choices
	lists := map[string]*[]string{
		"--evaluator": &c.Evaluators, "--evaluators-dir": &c.EvaluatorDirs, "--judge": &c.Judges,
		"--column": &c.Columns, "--script": &c.OnlyScripts, "--tag": &c.Tags, "--target": &c.Targets,
	}
	texts := map[string]*string{"--embedder": &c.Embedder, "--scripts": &c.Scripts, "--sheet": &c.Sheet}
	counts := map[string]*int{"--attempts": &c.Attempts, "--concurrency": &c.Concurrency}
	for _, flag := range flags {
		var err error
		switch name, value, _ := strings.Cut(flag, "="); {
		case lists[name] != nil:
			*lists[name] = append(*lists[name], value)
		case texts[name] != nil:
			*texts[name] = value
		case counts[name] != nil:
			*counts[name], err = strconv.Atoi(value)
		case name == "--skip-bad":
			c.SkipBad, err = strconv.ParseBool(value)
		case name == "--shard":
			err = c.Shard.Set(value)
		default:
			err = errors.New("this version does not know it")
		}
		if err != nil {
			return nil, fmt.Errorf("the session was run with %s: %w", flag, err)
		}
	}
	return &c, nil
}

// storableLocation makes a path absolute, and strips from a URL the parts that may hold a secret.
func storableLocation(location string) string {
	if address, err := url.Parse(location); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		return address.String()
	}
	if _, err := os.Stat(location); err != nil && !strings.ContainsAny(location, "*?[") {
		return location
	}
	if absolute, err := filepath.Abs(location); err == nil {
		return absolute
	}
	return location
}
