package suite

import (
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
)

// inputFile is a file that the user named.
type inputFile struct {
	*source
	format inputFormat
	// order is its place on the command line.
	order int
}

// readInputs opens what the user named, after the .env files that go with it.
func (l *loader) readInputs(paths []string) []inputFile {
	if len(paths) == 0 {
		paths = l.defaultInput()
	}
	var names []string
	for _, path := range paths {
		files := l.expandInput(path)
		names = append(names, files...)
		if isURL(path) {
			l.origin.Inputs = append(l.origin.Inputs, publicName(path))
			continue
		}
		l.origin.Inputs = append(l.origin.Inputs, absolutePath(path))
		for _, file := range files {
			l.readDotEnv(filepath.Dir(file))
		}
	}
	l.readDotEnv(".")
	return l.openInputs(names)
}

func (l *loader) expandInput(path string) []string {
	if isURL(path) {
		return []string{path}
	}
	return l.expandPath(".", path, eval.Position{})
}

func (l *loader) openInputs(names []string) []inputFile {
	var inputs []inputFile
	for order, name := range names {
		if f := l.openOrFetch(name); f != nil {
			inputs = append(inputs, inputFile{source: f, format: formatOf(f.root), order: order})
		}
	}
	return inputs
}

func (l *loader) openOrFetch(name string) *source {
	if isURL(name) {
		return l.fetch(name, name, eval.Position{})
	}
	return l.open(name, eval.Position{})
}

func (l *loader) defaultInput() []string {
	// A loader of its own, as the .env beside the suite must come first.
	probe := newLoader(l.ctx, l.options)
	probe.readDotEnv(".")
	if path, _ := probe.env.lookup("WORKFLOW_CONFIG_PATH"); path != "" {
		if !pathExists(path) {
			l.fail(eval.Position{}, "WORKFLOW_CONFIG_PATH is %s, but there is no such file; correct it, or name a file", path)
			return nil
		}
		return []string{path}
	}
	for _, name := range []string{"audition.yaml", "audition.yml"} {
		if pathExists(name) {
			return []string{name}
		}
	}
	l.fail(eval.Position{}, "there is no audition.yaml here; name a file, or write one with: audition init")
	return nil
}

// groupInputs reads the files that stand alone, then finds a place for the rest.
func (l *loader) groupInputs(inputs []inputFile) []*scriptGroup {
	for _, in := range inputs {
		if in.format == formatSuite && !in.remote {
			in.prepareSuite()
		}
		l.scriptsBeside = l.scriptsBeside || in.format == formatScripts
	}
	l.readOptions()
	var suites []*scriptGroup
	var loose []inputFile
	for _, in := range inputs {
		if g := in.readSuite(); g != nil {
			g.order = in.order
			suites = append(suites, g)
		} else {
			loose = append(loose, in)
		}
	}
	// A glob or a folder also matches the files that its suites name.
	loose = slices.DeleteFunc(loose, func(in inputFile) bool { return l.claimed[in.path] })
	groups := l.placeLoose(suites, loose)
	slices.SortStableFunc(groups, func(a, b *scriptGroup) int { return a.order - b.order })
	return groups
}

// readSuite returns nil for a file that does not stand alone.
func (in inputFile) readSuite() *scriptGroup {
	if in.remote {
		return nil
	}
	switch in.format {
	case formatSuite:
		return in.ownSuite()
	case formatWorkflow:
		return in.workflow()
	case formatBatch:
		return in.batchTest()
	case formatLexCall:
		return in.lexCall()
	default:
		return nil
	}
}

// placeLoose adds scripts to the suites given beside them, or to groups of
// their own, which play against the candidates or else their recorded replies.
func (l *loader) placeLoose(suites []*scriptGroup, loose []inputFile) []*scriptGroup {
	candidates, loose := l.takeCandidatesAndEvaluators(loose)
	if len(suites) == 0 && l.options.Scripts != "" {
		loose = l.openInputs(l.expandInput(l.options.Scripts))
	}
	hosts := slices.DeleteFunc(slices.Clone(suites), func(g *scriptGroup) bool { return g.selfContained })
	groups, candidatesPlay := suites, false
	own := map[inputFormat]*scriptGroup{}
	for _, in := range loose {
		takers := hostsFor(in, hosts, len(candidates) > 0)
		policy := refuseTypos
		if len(takers) > 0 {
			policy = takers[0].scriptPolicy
		}
		scripts := in.scriptsOfAnyFormat(policy)
		if len(takers) == 0 {
			if own[in.format] == nil {
				own[in.format] = looseGroup(in, candidates)
				groups, candidatesPlay = append(groups, own[in.format]), true
			} else {
				own[in.format].name = filepath.Base(in.dir()) // No one file names them all.
			}
			takers = []*scriptGroup{own[in.format]}
		}
		for _, g := range takers {
			g.scripts = append(g.scripts, scripts...)
		}
	}
	if !candidatesPlay {
		l.lendCandidates(candidates, hosts)
	}
	return groups
}

func (l *loader) takeCandidatesAndEvaluators(inputs []inputFile) (candidates []*eval.TargetSpec, rest []inputFile) {
	for _, in := range inputs {
		switch {
		case in.format == formatCandidates && !in.remote:
			candidates = append(candidates, in.candidates()...)
		case in.format == formatEvaluator && !in.remote:
			l.optionChecks = append(l.optionChecks, in.evaluatorFile().Check)
		default:
			rest = append(rest, in)
		}
	}
	return candidates, rest
}

// hostsFor picks the suites that take a loose file's scripts.
func hostsFor(in inputFile, hosts []*scriptGroup, haveCandidates bool) []*scriptGroup {
	switch {
	case in.format == formatEvals && haveCandidates:
		return nil
	case in.format == formatRows:
		// Rows bring their own replies, so only a suite that waits for scripts takes them.
		return slices.DeleteFunc(slices.Clone(hosts), func(g *scriptGroup) bool { return g.namesScripts })
	default:
		return hosts
	}
}

func looseGroup(in inputFile, candidates []*eval.TargetSpec) *scriptGroup {
	g := &scriptGroup{name: fileStem(in.path), at: in.at(nil), order: in.order, targets: candidates}
	if in.format == formatEvals {
		g.rules.SkipReference = true
	} else {
		g.defaultJudge = true
	}
	return g
}

func (l *loader) lendCandidates(candidates []*eval.TargetSpec, hosts []*scriptGroup) {
	if len(candidates) > 0 && len(hosts) == 0 && len(l.errors) == 0 {
		l.fail(candidates[0].Source, "this candidate has nothing to answer; name eval or script files beside it")
	}
	for _, g := range hosts {
		g.targets = append(g.targets, candidates...)
	}
}

// readOptions resolves the judges and evaluators that the options name.
func (l *loader) readOptions() {
	o, nowhere := l.options, eval.Position{}
	if o.Attempts < 0 || o.Attempts > maxCount || o.Concurrency < 0 || o.Concurrency > maxCount {
		l.fail(nowhere, "--attempts and --concurrency must be from 1 to %d", maxCount)
	}
	for _, dir := range o.EvaluatorDirs {
		l.readTemplates(".", dir, nowhere)
	}
	for _, ref := range o.Judges {
		if strings.EqualFold(ref, "none") {
			continue
		}
		if model, err := l.resolveModel(ref); err != nil {
			l.fail(nowhere, "--judge: %v", err)
		} else {
			l.optionJudges = append(l.optionJudges, model)
		}
	}
	if o.Embedder != "" {
		model, err := l.resolveModel(o.Embedder)
		if err != nil {
			l.fail(nowhere, "--embedder: %v", err)
		}
		l.optionEmbedder = &model
	}
	for _, name := range o.Evaluators {
		if spec, ok := l.namedCheck(".", name, eval.Position{File: "--evaluator"}); ok {
			l.optionChecks = append(l.optionChecks, spec)
		}
	}
}
