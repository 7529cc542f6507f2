// Package native reads Audition's own format. Other formats use its readers of scripts, checks and models.
package native

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/llm"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/values"
)

// File reads the parts of Audition's own format.
type File struct{ *read.File }

// SuiteFormat is audition.yaml.
var SuiteFormat = &read.Format{
	IsFile:   func(n *doc.Node) bool { return n.Has("scripts", "targets", "judges") },
	Fallback: func(n *doc.Node) bool { return n.Has("checks", "conversation_checks", "metrics", "attempts") },
	Prepare:  func(f *read.File) { File{f}.prepareSuite() },
	Suite:    func(f *read.File) *read.Group { return File{f}.suite() },
	Scripts: func(f *read.File, policy read.KeyPolicy) []eval.Script {
		if f.Root.Has("targets") || !f.Root.Has("scripts") {
			f.FailNotScripts()
			return nil
		}
		return readScripts(f, policy)
	},
}

var (
	suiteKeys = []string{
		"name", "targets", "scripts", "judges", "checks", "conversation_checks", "metrics", "threshold", "attempts", "concurrency", "judge_concurrency",
		"rate_limits", "user_model", "embedder", "evaluators", "repository", "description", "$schema",
	}
	fieldMetricKeys = []string{"metric", "threshold", "tolerance"}
)

// prepareSuite fills in variables and reads template folders, which the options may refer to.
func (f File) prepareSuite() {
	f.UnknownKeys, f.SecretValues = read.RefuseUnknown, map[*doc.Node]bool{}
	for _, field := range f.Root.Children() {
		if field.Key != "scripts" && !strings.HasPrefix(field.Key, "x-") {
			f.ExpandVariables(field)
		}
	}
	for _, dir := range f.Root.Get("evaluators").Items() {
		f.ReadTemplates(f.Dir(), f.Text(dir), f.At(dir))
	}
}

func (f File) suite() *read.Group {
	root := f.Root
	f.Mapping(root, suiteKeys)
	g := &read.Group{
		Name:             cmp.Or(f.Text(root.Get("name")), f.defaultSuiteName()),
		At:               f.At(nil),
		Targets:          f.targets(root.Get("targets")),
		DefaultJudge:     root.Get("judges") == nil,
		NamesScripts:     root.Has("scripts"),
		ScriptPolicy:     read.RefuseUnknown,
		Concurrency:      f.Positive(root.Get("concurrency")),
		JudgeConcurrency: f.Positive(root.Get("judge_concurrency")),
		RateLimits:       f.rateLimits(root.Get("rate_limits")),
		Repository:       f.Repository(root.Get("repository")),
		Rules: eval.Rules{
			Attempts:           f.Positive(root.Get("attempts")),
			Judges:             f.Judges(root.Get("judges")),
			Threshold:          f.Fraction(root.Get("threshold")),
			Metrics:            f.MetadataMetrics(root.Get("metrics")),
			Checks:             f.Checks(root.Get("checks"), InSuite),
			ConversationChecks: f.Checks(root.Get("conversation_checks"), InSuite),
			UserModel:          f.RemoteModel(root.Get("user_model")),
			Embedder:           f.RemoteModel(root.Get("embedder")),
		},
	}
	if f.Options.Scripts != "" {
		g.Scripts = f.ScriptsFromOption(g.ScriptPolicy)
	} else if g.NamesScripts {
		g.Scripts = f.scriptList(root.Field("scripts"), "/scripts", true)
	}
	return g
}

func (f File) defaultSuiteName() string {
	if stem := read.FileStem(f.Path); stem != "audition" {
		return stem
	}
	return filepath.Base(f.Dir())
}

func (f File) rateLimits(n *doc.Node) map[string]float64 {
	var limits map[string]float64
	for _, field := range f.Fields(n) {
		if limits == nil {
			limits = map[string]float64{}
		}
		named, err := llm.Parse(field.Key)
		if err != nil || named.Model != "" {
			f.FailAt(field, "%q is not a provider; write rate_limits like {openai: 500}", field.Key)
		}
		limits[named.Provider] = values.Or(f.Number(field, math.SmallestNonzeroFloat64, math.MaxFloat64, "a number of requests per minute, above 0"), 0)
	}
	return limits
}

func (f File) MetadataMetrics(n *doc.Node) map[string]eval.FieldMetric {
	f.MetricsAt = f.At(n)
	return f.fieldMetrics(n)
}

func (f File) fieldMetrics(n *doc.Node) map[string]eval.FieldMetric {
	var metrics map[string]eval.FieldMetric
	for _, field := range f.Fields(n) {
		before := f.Failures
		metric := eval.FieldMetric{Metric: field.Text}
		if field.Kind < doc.List && strings.TrimSpace(field.Text) == "" {
			f.FailAt(field, "the metric of %s is empty; name one, such as exact_match, or remove the field", field.Key)
		} else if field.Kind >= doc.List && f.Mapping(field, fieldMetricKeys) {
			metric = eval.FieldMetric{
				Metric:    f.Text(f.Require(field, "metric", "levenshtein")),
				Threshold: f.Fraction(field.Get("threshold")),
				Tolerance: f.Amount(field.Get("tolerance")),
			}
		}
		if err := check.ValidateMetric(metric); err != nil && f.Failures == before {
			f.FailAt(field, "%s: %v", field.Key, err)
		}
		if metrics == nil {
			metrics = map[string]eval.FieldMetric{}
		}
		metrics[field.Key] = metric
	}
	return metrics
}
