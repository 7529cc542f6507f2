package suite

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/llm"
	"audition/engine/suite/internal/doc"
)

var (
	suiteKeys = []string{
		"name", "targets", "scripts", "judges", "checks", "metrics", "threshold", "attempts", "concurrency", "judge_concurrency",
		"rate_limits", "user_model", "embedder", "evaluators", "repository", "description", "$schema",
	}
	modelKeys       = []string{"name", "model", "provider", "base_url", "api_key_env", "parameters", "price", "timeout", "retries"}
	priceKeys       = []string{"input", "output"}
	fieldMetricKeys = []string{"metric", "threshold", "tolerance"}
)

// prepareSuite fills in variables and reads template folders, which the options may refer to.
func (f *source) prepareSuite() {
	f.unknownKeys, f.secretValues = refuseUnknown, map[*doc.Node]bool{}
	for _, field := range f.root.Children() {
		if field.Key != "scripts" && !strings.HasPrefix(field.Key, "x-") {
			f.expandVariables(field)
		}
	}
	for _, dir := range f.root.Get("evaluators").Items() {
		f.readTemplates(f.dir(), f.text(dir), f.at(dir))
	}
}

// ownSuite reads a file in Audition's own format.
func (f *source) ownSuite() *scriptGroup {
	root := f.root
	f.mapping(root, suiteKeys)
	g := &scriptGroup{
		name:             cmp.Or(f.text(root.Get("name")), f.defaultSuiteName()),
		at:               f.at(nil),
		targets:          f.targets(root.Get("targets")),
		defaultJudge:     root.Get("judges") == nil,
		namesScripts:     root.Has("scripts"),
		scriptPolicy:     refuseUnknown,
		concurrency:      f.positive(root.Get("concurrency")),
		judgeConcurrency: f.positive(root.Get("judge_concurrency")),
		rateLimits:       f.rateLimits(root.Get("rate_limits")),
		repository:       f.repository(root.Get("repository")),
		rules: eval.Rules{
			Attempts:  f.positive(root.Get("attempts")),
			Judges:    f.judges(root.Get("judges")),
			Threshold: f.share(root.Get("threshold")),
			Metrics:   f.metadataMetrics(root.Get("metrics")),
			Checks:    f.checks(root.Get("checks"), inSuite),
			UserModel: f.remoteModel(root.Get("user_model")),
			Embedder:  f.remoteModel(root.Get("embedder")),
		},
	}
	if f.options.Scripts != "" {
		g.scripts = f.scriptsFromOption(g.scriptPolicy)
	} else if g.namesScripts {
		g.scripts = f.scriptList(root.Field("scripts"), "/scripts", true)
	}
	return g
}

func (f *source) defaultSuiteName() string {
	if stem := fileStem(f.path); stem != "audition" {
		return stem
	}
	return filepath.Base(f.dir())
}

// judges reads nothing if the options replace them, so that their variables need not be set.
func (f *source) judges(n *doc.Node) []eval.Model {
	if len(f.options.Judges) > 0 {
		return nil
	}
	var judges []eval.Model
	for _, item := range n.Items() {
		judges = append(judges, f.model(item))
	}
	return judges
}

// remoteModel reads a model that has to write or embed, which the offline judge cannot.
func (f *source) remoteModel(n *doc.Node) *eval.Model {
	if n == nil {
		return nil
	}
	model := f.model(n)
	f.refuseOffline(n, model)
	return &model
}

func (f *source) refuseOffline(n *doc.Node, model eval.Model) {
	if model.Provider == eval.Offline {
		f.failAt(n, "offline only compares a reply with its reference; name a model here, as provider/model")
	}
}

// model reads provider/model, or a mapping.
func (f *source) model(n *doc.Node) eval.Model {
	if n.Kind == doc.Map {
		f.mapping(n, modelKeys)
		return f.modelFields(n)
	}
	return f.resolved(n, eval.Model{Model: f.text(n)})
}

func (f *source) modelFields(n *doc.Node) eval.Model {
	model := eval.Model{
		Name:       f.text(n.Get("name")),
		Provider:   f.text(n.Get("provider")),
		Model:      f.text(n.Get("model")),
		BaseURL:    f.httpAddress(n.Get("base_url")),
		APIKeyEnv:  f.variableName(n.Get("api_key_env")),
		Parameters: f.object(n.Get("parameters")),
		Timeout:    f.duration(n.Get("timeout")),
		Retries:    f.count(n.Get("retries"), 0),
	}
	if price := n.Get("price"); f.mapping(price, priceKeys) {
		model.Price = &eval.Price{Input: f.amount(f.require(price, "input", "0.15")), Output: f.amount(f.require(price, "output", "0.6"))}
	}
	if model.Provider == "" && f.require(n, "model", "openai/gpt-5.4-mini") == nil {
		return model
	}
	return f.resolved(n, model)
}

func (f *source) resolved(n *doc.Node, model eval.Model) eval.Model {
	model, err := llm.Resolve(model, f.env.lookup)
	if err != nil {
		f.failAt(n, "%v", err)
	}
	model.Source = f.at(n)
	return model
}

// variableName never repeats a wrong value, which may be the secret itself.
func (f *source) variableName(n *doc.Node) string {
	name := f.text(n)
	if name != "" && !variableNamePattern.MatchString(name) {
		f.failAt(n, "%s must be the name of a variable, such as API_KEY; put the secret itself in the environment or in .env", n.Key)
		return ""
	}
	return name
}

func (f *source) rateLimits(n *doc.Node) map[string]float64 {
	var limits map[string]float64
	for _, field := range f.fields(n) {
		if limits == nil {
			limits = map[string]float64{}
		}
		named, err := llm.Parse(field.Key)
		if err != nil || named.Model != "" {
			f.failAt(field, "%q is not a provider; write rate_limits like {openai: 500}", field.Key)
		}
		limits[named.Provider] = valueOr(f.number(field, math.SmallestNonzeroFloat64, math.MaxFloat64, "a number of requests per minute, above 0"), 0)
	}
	return limits
}

func (f *source) metadataMetrics(n *doc.Node) map[string]eval.FieldMetric {
	f.metricsAt = f.at(n)
	return f.fieldMetrics(n)
}

func (f *source) fieldMetrics(n *doc.Node) map[string]eval.FieldMetric {
	var metrics map[string]eval.FieldMetric
	for _, field := range f.fields(n) {
		before := f.failures
		metric := eval.FieldMetric{Metric: field.Text}
		if field.Kind >= doc.List && f.mapping(field, fieldMetricKeys) {
			metric = eval.FieldMetric{
				Metric:    f.text(f.require(field, "metric", "levenshtein")),
				Threshold: f.share(field.Get("threshold")),
				Tolerance: f.amount(field.Get("tolerance")),
			}
		}
		if err := check.ValidateMetric(metric); err != nil && f.failures == before {
			f.failAt(field, "%s: %v", field.Key, err)
		}
		if metrics == nil {
			metrics = map[string]eval.FieldMetric{}
		}
		metrics[field.Key] = metric
	}
	return metrics
}
