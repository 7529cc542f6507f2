package suite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
)

// scriptGroup is scripts that share their targets and rules: what one suite file becomes.
type scriptGroup struct {
	name  string
	at    eval.Position
	order int

	// Groups that point to the same target share it.
	targets []*eval.TargetSpec
	scripts []eval.Script
	rules   eval.Rules

	// defaultJudge asks for the offline judge, unless the options name a judge or an evaluator.
	defaultJudge bool
	// selfContained groups take no scripts from beside them.
	selfContained bool
	namesScripts  bool
	scriptPolicy  keyPolicy
	// retrieval asks for the checks of retrieval-augmented answers.
	retrieval bool

	concurrency, judgeConcurrency int
	rateLimits                    map[string]float64
	repository                    *eval.Repository
}

// assemble joins groups into one suite.
func (l *loader) assemble(groups []*scriptGroup) eval.Suite {
	var s eval.Suite
	recorded := &eval.TargetSpec{Name: "recorded", Recorded: true}
	var targets []*eval.TargetSpec
	for _, g := range groups {
		if len(g.targets) == 0 {
			g.targets = []*eval.TargetSpec{recorded}
		}
		for _, target := range g.targets {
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
		if len(g.targets) < len(targets) {
			for _, target := range g.targets {
				g.rules.Targets = append(g.rules.Targets, target.Name)
			}
		}
		l.addGroup(&s, g)
	}
	s.Name = sessionName(groups)
	nameScripts(s.Scripts)
	return s
}

func (l *loader) addGroup(s *eval.Suite, g *scriptGroup) {
	if l.options.Scripts != "" && g.selfContained {
		l.fail(g.at, "--scripts cannot replace what this file holds; leave it out")
	}
	if len(g.scripts) == 0 && len(l.errors) == 0 {
		l.fail(g.at, "there are no scripts to play; name them in this file, give a script file beside it, or use --scripts")
	}
	l.overrideRules(&g.rules, g.defaultJudge)
	if g.retrieval {
		l.addRetrievalChecks(g)
	}
	for i := range g.scripts {
		g.scripts[i].Rules = len(s.Rules)
	}
	if s.Scripts == nil {
		s.Scripts = g.scripts
	} else {
		s.Scripts = append(s.Scripts, g.scripts...)
	}
	s.Rules = append(s.Rules, g.rules)

	// Where files disagree on a bound, the lower one keeps both promises.
	s.Concurrency = lowerBound(s.Concurrency, g.concurrency)
	s.JudgeConcurrency = lowerBound(s.JudgeConcurrency, g.judgeConcurrency)
	if s.RateLimits == nil {
		s.RateLimits = maps.Clone(g.rateLimits)
	}
	for provider, limit := range g.rateLimits {
		s.RateLimits[provider] = lowerBound(s.RateLimits[provider], limit)
	}
	if s.Repository != nil && g.repository != nil && *s.Repository != *g.repository {
		l.warn(g.at, "this repository is not used: a session goes to one, that of the first file")
	}
	s.Repository = cmp.Or(s.Repository, g.repository)
}

func lowerBound[T int | float64](a, b T) T {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func sessionName(groups []*scriptGroup) string {
	var names []string
	for _, g := range groups {
		if !slices.Contains(names, g.name) {
			names = append(names, g.name)
		}
	}
	return strings.Join(names[:min(len(names), 3)], "+")
}

// overrideRules applies the options' judges, evaluators and attempts.
func (l *loader) overrideRules(rules *eval.Rules, defaultJudge bool) {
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
	case defaultJudge && len(l.optionChecks) == 0:
		rules.Judges = []eval.Model{{Name: eval.Offline, Provider: eval.Offline}}
	}
	numberRepeats(len(rules.Judges), func(i int) *string { return &rules.Judges[i].Name })
	if defaultJudge && slices.ContainsFunc(l.optionChecks, func(c eval.CheckSpec) bool { return check.Needs(c).Judge }) {
		// The judge was named to answer the evaluator, not to ask a question of its own.
		rules.SkipReference = true
	}
}

func sameCheck(a, b eval.CheckSpec) bool {
	return a.Type == b.Type && a.Name == b.Name && a.Template == b.Template && a.Negate == b.Negate && a.Value == nil && a.DataPath == nil
}
