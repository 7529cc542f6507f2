package suite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/suite/internal/read"
)

// assemble joins groups into one suite.
func (l *loader) assemble(groups []*read.Group) eval.Suite {
	var s eval.Suite
	recorded := &eval.TargetSpec{Name: "recorded", Recorded: true}
	var targets []*eval.TargetSpec
	for _, g := range groups {
		if len(g.Targets) == 0 {
			g.Targets = []*eval.TargetSpec{recorded}
		}
		for _, target := range g.Targets {
			if !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	numberRepeats(len(targets), func(i int) *string { return &targets[i].Name })
	for _, target := range targets {
		s.Targets = append(s.Targets, *target)
	}
	for _, g := range groups {
		if len(g.Targets) < len(targets) {
			for _, target := range g.Targets {
				g.Rules.Targets = append(g.Rules.Targets, target.Name)
			}
		}
		l.addGroup(&s, g)
	}
	s.Name = sessionName(groups)
	l.nameScripts(s.Scripts)
	return s
}

func (l *loader) addGroup(s *eval.Suite, g *read.Group) {
	if l.options.Scripts != "" && g.SelfContained {
		l.Fail(g.At, "--scripts cannot replace what this file holds; leave it out")
	}
	l.allowNoScripts(g, len(s.Rules))
	g.Scripts = l.JoinLogs(g.Scripts)
	if len(g.Scripts) == 0 && l.Failures == 0 {
		l.Fail(g.At, "there are no scripts to play; name them in this file, give a script file beside it, or use --scripts")
	}
	l.overrideRules(&g.Rules, g.DefaultJudge, g.BareRows)
	if g.Finish != nil {
		g.Finish()
	}
	for i := range g.Scripts {
		g.Scripts[i].Rules = len(s.Rules)
	}
	if s.Scripts == nil {
		s.Scripts = g.Scripts
	} else {
		s.Scripts = append(s.Scripts, g.Scripts...)
	}
	s.Rules = append(s.Rules, g.Rules)

	// Where files disagree on a bound, the lower one keeps both promises.
	s.Concurrency = read.LowerBound(s.Concurrency, g.Concurrency)
	s.JudgeConcurrency = read.LowerBound(s.JudgeConcurrency, g.JudgeConcurrency)
	if s.RateLimits == nil {
		s.RateLimits = maps.Clone(g.RateLimits)
	}
	for provider, limit := range g.RateLimits {
		s.RateLimits[provider] = read.LowerBound(s.RateLimits[provider], limit)
	}
	if s.Repository != nil && g.Repository != nil && *s.Repository != *g.Repository {
		l.Warn(g.At, "this repository is not used: a session goes to one, that of the first file")
	}
	s.Repository = cmp.Or(s.Repository, g.Repository)
}

func sessionName(groups []*read.Group) string {
	var names []string
	for _, g := range groups {
		if !slices.Contains(names, g.Name) {
			names = append(names, g.Name)
		}
	}
	return strings.Join(names[:min(len(names), 3)], "+")
}

// overrideRules applies the options' judges, evaluators and attempts.
func (l *loader) overrideRules(rules *eval.Rules, defaultJudge, bareRows bool) {
	rules.Attempts = cmp.Or(l.options.Attempts, rules.Attempts, 1)
	rules.Embedder = cmp.Or(l.optionEmbedder, rules.Embedder)
	rules.Checks = slices.Clone(rules.Checks)
	for _, added := range l.optionChecks {
		if !slices.ContainsFunc(rules.Checks, func(c eval.CheckSpec) bool { return sameCheck(c, added) }) {
			rules.Checks = append(rules.Checks, added)
		}
	}
	switch {
	case len(l.options.Judges) > 0:
		rules.Judges = slices.Clone(l.optionJudges)
	case defaultJudge && (!bareRows || len(l.optionChecks) == 0):
		rules.Judges = []eval.Model{{Name: eval.Offline, Provider: eval.Offline}}
	}
	numberRepeats(len(rules.Judges), func(i int) *string { return &rules.Judges[i].Name })
	if bareRows && slices.ContainsFunc(l.optionChecks, func(c eval.CheckSpec) bool { return check.Needs(c).Judge }) {
		// The judge was named to answer the evaluator, not to ask a question of its own.
		rules.SkipReference = true
	}
}

func sameCheck(a, b eval.CheckSpec) bool {
	return a.Type == b.Type && a.Name == b.Name && a.Template == b.Template && a.Negate == b.Negate && a.Value == nil && a.DataPath == nil
}
