// Package suite reads suites, scripts and rows in Audition's own format and in
// those of LevelApp, sik-llm-eval and lex-eval, and edits script files.
package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/engine/internal/tool"
	"audition/engine/suite/internal/logs"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/rows"
)

// Options are the choices made on the command line. They win over the files.
type Options struct {
	Name string
	// Scripts is a path, glob, folder or URL that replaces the suites' scripts.
	Scripts string
	// Judges replace the suites' judges; "none" leaves no judge.
	Judges []string
	// Embedder replaces the suites' embedding model.
	Embedder string
	// Evaluators are checks for every turn: a type, a template, or the path of an evaluator or guardrail file.
	Evaluators []string
	// EvaluatorDirs are folders with the user's own templates.
	EvaluatorDirs []string

	Attempts, Concurrency int

	// OnlyScripts, Tags and Targets each keep what matches any of their values.
	OnlyScripts, Tags, Targets []string

	// Columns say which column of a file of rows is which, each as input=query.
	Columns []string
	// Sheet names the sheet to read of each workbook that is not named as FILE#SHEET.
	Sheet string

	// StrictLabels makes a label that is not from 0 to 1 an error, for callers that need the labels.
	StrictLabels bool
	// Unjudged accepts scripts that check nothing, for callers that only read them.
	Unjudged bool
	// SkipBad counts the damaged lines of a log in a warning, where they would be errors.
	SkipBad bool
	// Env stands for the process's environment.
	Env func(string) (string, bool)
}

// Load reads files, globs and folders of any format as one suite, and returns
// it with its warnings. The error is Problems. With no paths it reads
// WORKFLOW_CONFIG_PATH, or else audition.yaml.
func Load(ctx context.Context, paths []string, o Options) (eval.Suite, []Problem, error) {
	l := newLoader(ctx, o)
	return l.load(l.readInputs(paths))
}

func (l *loader) load(inputs []inputFile) (eval.Suite, []Problem, error) {
	s := l.assemble(l.groupInputs(inputs))
	l.finish(&s)
	if err := l.err(); err != nil {
		return eval.Suite{}, l.Warnings, err
	}
	s.Origin, s.Env = l.Origin, l.Lookup
	return s, l.Warnings, nil
}

// Override applies options to a stored suite, which it leaves unchanged. The error is Problems.
func Override(s eval.Suite, o Options) (eval.Suite, error) {
	if o.Env == nil {
		o.Env = s.Env
	}
	l := newLoader(context.Background(), o)
	l.Origin, l.stored = s.Origin, true
	l.Origin.Files = slices.Clone(s.Origin.Files)
	l.readOptions()
	s.Targets, s.Scripts, s.Rules = slices.Clone(s.Targets), slices.Clone(s.Scripts), slices.Clone(s.Rules)
	if o.Scripts != "" {
		l.replaceScripts(&s)
	}
	for i := range s.Rules {
		l.overrideRules(&s.Rules[i], false, false)
	}
	l.finish(&s)
	if err := l.err(); err != nil {
		return eval.Suite{}, err
	}
	s.Origin = l.Origin
	return s, nil
}

// replaceScripts puts the options' scripts in a stored suite, each under the rules that its id had.
func (l *loader) replaceScripts(s *eval.Suite) {
	rulesOf := make(map[string]int, len(s.Scripts))
	for i := range s.Scripts {
		rulesOf[s.Scripts[i].ID] = s.Scripts[i].Rules
	}
	s.Scripts, s.Shard = l.JoinLogs(l.ScriptsFromOption(read.RefuseTypos)), nil
	l.nameScripts(s.Scripts)
	for i := range s.Scripts {
		s.Scripts[i].Rules = rulesOf[s.Scripts[i].ID]
	}
}

// finish applies the options that concern the whole suite, and validates it.
func (l *loader) finish(s *eval.Suite) {
	l.Origin.Name = cmp.Or(l.Origin.Name, s.Name)
	s.Name = cmp.Or(l.options.Name, s.Name)
	s.Concurrency = cmp.Or(l.options.Concurrency, s.Concurrency)
	l.checkColumns()
	if !l.stored || l.options.Scripts != "" {
		s.Lookups = tool.Lookups(s.Scripts)
	}
	if l.Failures == 0 {
		// These come before the filter, which takes away what may use a setting.
		l.warnOfUnused(s)
		l.validateToolResults(s)
		l.filter(s)
	}
	l.validate(s)
}

// LoadJSON reads one JSON or YAML document. The error is Problems.
func LoadJSON(path string) (json.RawMessage, error) {
	l := newLoader(context.Background(), Options{})
	if f := l.Open(path, eval.Position{}); f != nil {
		return f.Root.JSON(), nil
	}
	return nil, l.err()
}

// Model resolves a --judge value outside a suite. It also returns a lookup of
// env (nil: the process's) and of the working directory's .env.
func Model(ref string, env func(string) (string, bool)) (eval.Model, func(string) (string, bool), error) {
	l := newLoader(context.Background(), Options{Env: env})
	l.ReadDotEnv(".")
	if err := l.err(); err != nil {
		return eval.Model{}, nil, err
	}
	model, err := l.resolveModel(ref)
	return model, l.Lookup, err
}

func (l *loader) resolveModel(ref string) (eval.Model, error) {
	return llm.Resolve(eval.Model{Model: ref}, l.Lookup)
}

// loader adds to the shared reader what the options give every suite.
type loader struct {
	*read.Loader
	options Options
	// stored means that the suite comes from a session, not from files.
	stored bool
	// chatting means that nothing need be scripted or checked.
	chatting bool
	// optionJudges and optionChecks are the options' judges and evaluators, resolved.
	optionJudges   []eval.Model
	optionChecks   []eval.CheckSpec
	optionEmbedder *eval.Model
}

func newLoader(ctx context.Context, o Options) *loader {
	shared := read.Options{Scripts: o.Scripts, HasJudges: len(o.Judges) > 0, StrictLabels: o.StrictLabels, Columns: o.Columns, Sheet: o.Sheet, SkipBad: o.SkipBad, Env: o.Env}
	return &loader{Loader: read.NewLoader(ctx, formats, shared), options: o}
}

// checkColumns reports each of the options' columns that did nothing, and a sheet that did.
func (l *loader) checkColumns() {
	if l.options.Sheet != "" && !l.SheetUsed && l.Failures == 0 {
		l.Fail(eval.Position{}, "--sheet %s: no workbook is read here, or each is named with its own sheet; leave it out", l.options.Sheet)
	}
	for _, choice := range l.options.Columns {
		if problem := rows.ChoiceProblem(choice, l.ColumnsUsed); problem != "" {
			l.Fail(eval.Position{}, "--column %s: %s", choice, problem)
		}
	}
}

// LoadRows reads rows from JSONL, JSON, YAML, CSV, a workbook or a log, and returns them with warnings. The error is Problems.
// Of the options, Columns and Sheet apply.
func LoadRows(path string, o Options) ([]eval.Row, []Problem, error) {
	l := newLoader(context.Background(), o)
	f := l.OpenScripts(path, eval.Position{})
	if f == nil {
		return nil, nil, l.err()
	}
	var found []eval.Row
	if f.Log != nil {
		found = logs.Rows(context.Background(), f)
	} else {
		found = rows.Read(f)
	}
	l.checkColumns()
	if err := l.err(); err != nil {
		return nil, l.Warnings, err
	}
	return found, l.Warnings, nil
}

// Template is an evaluator from a user's file: a prompt for a judge, code checks or a guardrail.
type Template = read.Template

// Templates lists the evaluators in folders, by name. The error is Problems.
func Templates(dirs []string) ([]Template, error) {
	l := newLoader(context.Background(), Options{EvaluatorDirs: dirs})
	l.readOptions()
	var templates []Template
	for _, template := range l.Templates {
		templates = append(templates, template)
	}
	slices.SortFunc(templates, func(a, b Template) int { return strings.Compare(a.Name, b.Name) })
	return templates, l.err()
}

// Rebind gives a stored suite its variables again: from the process, its .env
// files and the files that held its literal secrets. It puts back the secrets that were
// masked in it. What is missing stays so, and is reported by whatever needs it.
func Rebind(s *eval.Suite) error {
	l := newLoader(context.Background(), Options{})
	for _, path := range s.Origin.EnvFiles {
		l.ReadDotEnv(filepath.Dir(path))
	}
	l.ReadDotEnv(".")
	l.RereadSecrets(s.Origin.Literals)
	s.Env = l.Lookup
	*s = secret.RestoreSuite(*s, func() *eval.Suite { return reread(s.Origin) })
	return l.err()
}

// reread gives as much of a stored suite as its files have now, whatever else is wrong with them.
func reread(origin eval.Origin) *eval.Suite {
	var o Options
	for _, flag := range origin.Flags {
		switch name, value, _ := strings.Cut(flag, "="); name {
		case "--scripts":
			o.Scripts = value
		case "--sheet":
			o.Sheet = value
		case "--evaluator":
			o.Evaluators = append(o.Evaluators, value)
		}
	}
	l := newLoader(context.Background(), o)
	var s eval.Suite
	if len(origin.Inputs) > 0 {
		s = l.assemble(l.groupInputs(l.readInputs(origin.Inputs)))
	}
	s.Origin, s.Env = l.Origin, l.Lookup
	return &s
}
