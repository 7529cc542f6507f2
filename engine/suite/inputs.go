package suite

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
)

// inputFile is a file that the user named.
type inputFile struct {
	*read.File
	format *read.Format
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
		if read.IsURL(path) {
			l.Origin.Inputs = append(l.Origin.Inputs, read.PublicName(path))
			continue
		}
		l.Origin.Inputs = append(l.Origin.Inputs, read.AbsolutePath(path))
		for _, file := range files {
			l.ReadDotEnv(filepath.Dir(file))
		}
	}
	l.ReadDotEnv(".")
	return l.openInputs(read.WithoutCases(names))
}

func (l *loader) expandInput(path string) []string {
	if read.IsURL(path) {
		return []string{path}
	}
	return l.ExpandPath(".", path, eval.Position{})
}

func (l *loader) openInputs(names []string) []inputFile {
	var inputs []inputFile
	for order, name := range names {
		if f := l.openOrFetch(name); f != nil {
			inputs = append(inputs, inputFile{File: f, format: f.Format(), order: order})
		}
	}
	return inputs
}

func (l *loader) openOrFetch(name string) *read.File {
	if read.IsURL(name) {
		return l.Fetch(name, name, eval.Position{})
	}
	return l.OpenScripts(name, eval.Position{})
}

func (l *loader) defaultInput() []string {
	// A loader of its own, as the .env beside the suite must come first.
	probe := newLoader(context.Background(), l.options)
	probe.ReadDotEnv(".")
	path := DefaultFile(probe.Lookup)
	switch {
	case path == "":
		l.Fail(eval.Position{}, "there is no audition.yaml here; name a file, or write one with: audition init")
	case !read.PathExists(path):
		l.Fail(eval.Position{}, "WORKFLOW_CONFIG_PATH is %s, but there is no such file; correct it, or name a file", path)
	default:
		return []string{path}
	}
	return nil
}

// DefaultFile is the file that is loaded when none is named, or "". One that a variable names may not exist.
func DefaultFile(lookup func(string) (string, bool)) string {
	path, _ := lookup("WORKFLOW_CONFIG_PATH")
	if path != "" {
		return path
	}
	for _, name := range []string{"audition.yaml", "audition.yml"} {
		if read.PathExists(name) {
			return name
		}
	}
	return ""
}

// groupInputs reads the files that stand alone, then finds a place for the rest.
func (l *loader) groupInputs(inputs []inputFile) []*read.Group {
	for _, in := range inputs {
		if in.format.Prepare != nil && !in.Remote {
			in.format.Prepare(in.File)
		}
		l.ScriptsBeside = l.ScriptsBeside || in.format == native.ScriptsFormat
	}
	l.readOptions()
	var suites []*read.Group
	var loose []inputFile
	for _, in := range inputs {
		if g := in.readSuite(); g != nil {
			g.Order = in.order
			suites = append(suites, g)
		} else {
			loose = append(loose, in)
		}
	}
	// A glob or a folder also matches the files that its suites name.
	loose = slices.DeleteFunc(loose, func(in inputFile) bool { return l.Claimed[in.Path] && in.Sheet == "" })
	groups := l.placeParts(suites, loose)
	slices.SortStableFunc(groups, func(a, b *read.Group) int { return a.Order - b.Order })
	return groups
}

// readSuite returns nil for a file that does not stand alone.
func (in inputFile) readSuite() *read.Group {
	if in.Remote || in.format.Suite == nil {
		return nil
	}
	return in.format.Suite(in.File)
}

// placeParts adds scripts to the suites given beside them, or to groups of
// their own, which play against the candidates or else their recorded replies.
func (l *loader) placeParts(suites []*read.Group, loose []inputFile) []*read.Group {
	candidates, loose := l.takeCandidatesAndEvaluators(loose)
	if len(suites) == 0 && l.options.Scripts != "" {
		loose = l.openInputs(read.WithoutCases(l.expandInput(l.options.Scripts)))
	}
	hosts := slices.DeleteFunc(slices.Clone(suites), func(g *read.Group) bool { return g.SelfContained })
	groups, candidatesPlay := suites, false
	own := map[*read.Format]*read.Group{}
	for _, in := range loose {
		takers := hostsFor(in, hosts, len(candidates) > 0)
		policy := read.RefuseTypos
		if len(takers) > 0 {
			policy = takers[0].ScriptPolicy
		}
		scripts := in.AsScripts(policy)
		if len(takers) == 0 {
			if own[in.format] == nil {
				own[in.format] = groupOfItsOwn(in, candidates)
				groups, candidatesPlay = append(groups, own[in.format]), true
			} else {
				own[in.format].Name = filepath.Base(in.Dir()) // No one file names them all.
			}
			takers = []*read.Group{own[in.format]}
		}
		for _, g := range takers {
			g.Scripts = append(g.Scripts, scripts...)
		}
	}
	if !candidatesPlay {
		l.addCandidates(candidates, hosts)
	}
	return groups
}

func (l *loader) takeCandidatesAndEvaluators(inputs []inputFile) (candidates []*eval.TargetSpec, rest []inputFile) {
	for _, in := range inputs {
		switch {
		case in.format.Targets != nil && !in.Remote:
			candidates = append(candidates, in.AsTargets()...)
		case in.format.Evaluator != nil && !in.Remote:
			l.optionChecks = append(l.optionChecks, in.AsEvaluator().Check)
		default:
			rest = append(rest, in)
		}
	}
	return candidates, rest
}

// hostsFor picks the suites that take a loose file's scripts.
func hostsFor(in inputFile, hosts []*read.Group, haveCandidates bool) []*read.Group {
	switch {
	case in.format.ForCandidates && haveCandidates:
		return nil
	case in.format.Recorded:
		return slices.DeleteFunc(slices.Clone(hosts), func(g *read.Group) bool { return g.NamesScripts })
	default:
		return hosts
	}
}

func groupOfItsOwn(in inputFile, candidates []*eval.TargetSpec) *read.Group {
	g := &read.Group{Name: read.FileStem(in.Path), At: in.At(nil), Order: in.order, Targets: candidates}
	if in.format.ForCandidates {
		g.Rules.SkipReference = true
	} else {
		g.DefaultJudge, g.BareRows = true, in.format.Recorded
	}
	return g
}

func (l *loader) addCandidates(candidates []*eval.TargetSpec, hosts []*read.Group) {
	if len(candidates) > 0 && len(hosts) == 0 && l.Failures == 0 {
		l.Fail(candidates[0].Source, "this candidate has nothing to answer; name eval or script files beside it")
	}
	for _, g := range hosts {
		g.Targets = append(g.Targets, candidates...)
	}
}

// readOptions resolves the judges and evaluators that the options name.
func (l *loader) readOptions() {
	o, nowhere := l.options, eval.Position{}
	if o.Attempts < 0 || o.Attempts > read.MaxCount || o.Concurrency < 0 || o.Concurrency > read.MaxCount {
		l.Fail(nowhere, "--attempts and --concurrency must be from 1 to %d", read.MaxCount)
	}
	for _, dir := range o.EvaluatorDirs {
		l.ReadTemplates(".", dir, nowhere)
	}
	for _, ref := range o.Judges {
		if strings.EqualFold(ref, "none") {
			continue
		}
		if model, err := l.resolveModel(ref); err != nil {
			l.Fail(nowhere, "--judge: %v", err)
		} else {
			l.optionJudges = append(l.optionJudges, model)
		}
	}
	if o.Embedder != "" {
		model, err := l.resolveModel(o.Embedder)
		if err != nil {
			l.Fail(nowhere, "--embedder: %v", err)
		}
		l.optionEmbedder = &model
	}
	for _, name := range o.Evaluators {
		if spec, ok := l.NamedCheck(".", name, eval.Position{File: "--evaluator"}); ok {
			l.optionChecks = append(l.optionChecks, spec)
		}
	}
}
