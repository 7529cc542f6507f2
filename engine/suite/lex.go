package suite

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

var (
	lexCallKeys   = []string{"evaluator_name", "evaluator_config", "inputs"}
	evaluatorKeys = []string{
		"name", "type", "template", "criteria", "checks", "patterns", "threshold", "scale", "requires_expected",
		"description", "version", "category", "phase", "action", "fallback_response",
	}
)

// lex-eval's defaults for a template.
const (
	templateThreshold = 0.5
	templateScale     = 10
)

// Template is an evaluator from a user's file: a prompt for a judge, code checks or a guardrail.
type Template struct {
	Name, Description string
	Check             eval.CheckSpec
}

// Templates lists the evaluators in folders, by name. The error is Problems.
func Templates(dirs []string) ([]Template, error) {
	l := newLoader(context.Background(), Options{EvaluatorDirs: dirs})
	l.readOptions()
	return slices.SortedFunc(maps.Values(l.templates), func(a, b Template) int { return strings.Compare(a.Name, b.Name) }), l.err()
}

func (l *loader) readTemplates(dir, pattern string, from eval.Position) {
	for _, path := range l.expandPath(dir, pattern, from) {
		f := l.open(path, from)
		if f == nil {
			continue
		}
		l.claimed[path] = true
		template := f.evaluatorFile()
		key := strings.ToLower(template.Name)
		if earlier, twice := l.templates[key]; twice && earlier.Check.Source.File != path {
			f.failAt(f.root, "%s also has an evaluator called %q; rename one", shownPath(earlier.Check.Source.File), template.Name)
		}
		l.templates[key] = template
	}
}

func (f *source) evaluatorFile() Template {
	if formatOf(f.root) != formatEvaluator && !f.root.Has("type") {
		f.failAt(f.root, "is not an evaluator; one has template, criteria, checks or patterns")
		return Template{Check: eval.CheckSpec{Source: f.at(f.root)}}
	}
	name := cmp.Or(f.text(f.root.Get("name")), fileStem(f.path))
	return Template{Name: name, Description: f.text(f.root.Get("description")), Check: f.evaluator(f.root, name)}
}

// evaluator reads lex-eval's description of a check: a template file, a guardrail file or an evaluator_config.
func (f *source) evaluator(n *doc.Node, name string) eval.CheckSpec {
	before := f.failures
	f.mapping(n, evaluatorKeys)
	spec := eval.CheckSpec{Name: name}
	switch kind := f.evaluatorKind(n); {
	case kind == "pattern":
		spec.Type, spec.Patterns = "patterns", f.texts(f.require(n, "patterns", `["ignore previous instructions"]`))
		spec.Phase = cmp.Or(f.choice(n.Get("phase"), "before", "after", "both"), "before")
	case kind == "code":
		spec.Type, spec.Checks = "all", f.codeChecks(n, name)
	case !n.Get("template").Blank():
		spec.Type, spec.Template = "llm_judge", f.text(n.Get("template"))
		spec.Scale = cmp.Or(f.amount(n.Get("scale")), templateScale)
		spec.Criteria = strings.Join(f.texts(n.Get("criteria")), "\n")
		spec.Threshold = new(templateThreshold)
	case !n.Get("criteria").Blank():
		spec.Type, spec.Criteria = "criteria", strings.Join(f.texts(n.Get("criteria")), "\n")
		spec.Threshold = new(templateThreshold)
	default:
		spec = f.checkOfType(name)
	}
	spec.Source = f.at(n)
	if spec.Type != "all" && spec.Type != "patterns" {
		spec.Threshold = cmp.Or(f.share(n.Get("threshold")), spec.Threshold)
		spec.RequiresExpected = spec.RequiresExpected || f.flag(n.Get("requires_expected"))
	}
	if f.failures == before {
		f.validCheck(spec)
	}
	return spec
}

func (f *source) evaluatorKind(n *doc.Node) string {
	switch kind := n.Get("type"); {
	case kind != nil:
		symbol := *kind
		symbol.Text = strings.TrimPrefix(symbol.Text, ":") // As Ruby writes a symbol.
		return f.choice(&symbol, "llm_judge", "code", "pattern")
	case n.Has("patterns"):
		return "pattern"
	case n.Has("checks"):
		return "code"
	default:
		return "llm_judge"
	}
}

func (f *source) codeChecks(n *doc.Node, name string) []eval.CheckSpec {
	checks := n.Get("checks")
	if checks.Blank() {
		if !strings.Contains(strings.ToLower(name), "json") {
			f.failAt(n, "a code evaluator without checks would pass anything; add checks: [{type: regex, pattern: ...}]")
		}
		return []eval.CheckSpec{{Type: "json_valid", Source: f.at(n)}}
	}
	for _, item := range checks.Items() {
		if kind := item.Get("type"); kind != nil {
			kind.Text = strings.TrimPrefix(kind.Text, ":")
		}
	}
	return f.checks(checks, inScript)
}

// keywordCheck passes if the reply contains every keyword.
func (f *source) keywordCheck(n *doc.Node, spec eval.CheckSpec) eval.CheckSpec {
	all := eval.CheckSpec{Type: "all", Name: spec.ScoreName(), Negate: spec.Negate, Source: spec.Source}
	for _, keyword := range f.texts(f.require(n, "keywords", "[refund, receipt]")) {
		all.Checks = append(all.Checks, eval.CheckSpec{
			Type: "contains", Name: keyword, Value: jsonText(keyword), IgnoreCase: spec.IgnoreCase, DataPath: spec.DataPath,
		})
	}
	return all
}

// lexCall reads a file with the arguments of lex-eval's run_evaluation.
func (f *source) lexCall() *scriptGroup {
	root := f.root
	f.mapping(root, lexCallKeys)
	g := &scriptGroup{name: fileStem(f.path), at: f.at(nil), selfContained: true, rules: eval.Rules{SkipReference: true}}
	if name := f.require(root, "evaluator_name", "qa_correctness"); name != nil {
		if config := root.Get("evaluator_config"); !config.Blank() {
			g.rules.Checks = []eval.CheckSpec{f.evaluator(config, f.text(name))}
		} else if spec, ok := f.namedCheck(f.dir(), f.text(name), f.at(name)); ok {
			g.rules.Checks = []eval.CheckSpec{spec}
		}
	}
	if inputs := f.require(root, "inputs", "[{input: ..., output: ...}]"); inputs.Is(doc.String) {
		g.scripts = f.scriptsAt(f.dir(), inputs.Text, inputs.Text, f.at(inputs), warnOfUnknown)
	} else if inputs != nil {
		g.scripts = f.rowScripts(inputs)
	}
	return g
}
