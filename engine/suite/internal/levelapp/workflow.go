// Package levelapp reads LevelApp's workflows and batch tests.
package levelapp

import (
	"cmp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
)

type file struct{ native.File }

func wrap(f *read.File) file { return file{native.File{File: f}} }

// WorkflowFormat is a workflow of any type.
var WorkflowFormat = &read.Format{
	IsFile: func(n *doc.Node) bool { return n.Has("process", "reference_data", "evaluation") },
	Suite:  func(f *read.File) *read.Group { return wrap(f).workflow() },
}

var (
	workflowKeys      = []string{"process", "evaluation", "reference_data", "endpoint", "repository"}
	processKeys       = []string{"project_name", "workflow_type", "evaluation_params"}
	runParameterKeys  = []string{"attempts", "batch_size"}
	evaluationKeys    = []string{"evaluators", "providers", "metrics_map", "threshold", "embedder", "checks"}
	referenceDataKeys = []string{"path", "data", "reference", "generated"}
	batchTestKeys     = []string{"test_batch", "endpoint", "base_url", "model_id", "attempts", "test_name", "user_id", "project_id", "global_settings"}
)

const defaultBatchSize = 4

// workflow reads a LevelApp workflow.
func (f file) workflow() *read.Group {
	root := f.Root
	f.Mapping(root, workflowKeys)
	process, evaluation := f.Require(root, "process", "{project_name: demo, workflow_type: SIMULATOR}"), root.Get("evaluation")
	parameters := process.Get("evaluation_params")
	f.Mapping(parameters, runParameterKeys)
	f.Mapping(evaluation, evaluationKeys)
	f.Mapping(root.Get("reference_data"), referenceDataKeys)
	kind := ""
	if f.Mapping(process, processKeys) {
		kind = f.Choice(f.Require(process, "workflow_type", "SIMULATOR"), "SIMULATOR", "COMPARATOR", "ASSESSOR")
	}
	g := &read.Group{
		Name:        cmp.Or(f.Text(process.Get("project_name")), read.FileStem(f.Path)),
		At:          f.At(nil),
		Concurrency: cmp.Or(f.Positive(parameters.Get("batch_size")), defaultBatchSize),
		Repository:  f.Repository(root.Get("repository")),
		Rules: eval.Rules{
			Attempts:  f.Positive(parameters.Get("attempts")),
			Threshold: f.Fraction(evaluation.Get("threshold")),
			Metrics:   f.MetadataMetrics(evaluation.Get("metrics_map")),
			Checks:    f.Checks(evaluation.Get("checks"), native.InScript),
			Embedder:  f.RemoteModel(evaluation.Get("embedder")),
		},
	}
	if kind == "COMPARATOR" {
		f.comparator(g)
		return g
	}
	f.workflowEvaluators(evaluation, kind == "ASSESSOR", g)
	if endpoint := root.Get("endpoint"); !endpoint.Blank() {
		g.Targets = []*eval.TargetSpec{f.endpoint(endpoint)}
	}
	f.workflowScripts(root.Get("reference_data"), g)
	return g
}

func (f file) workflowEvaluators(evaluation *doc.Node, assessor bool, g *read.Group) {
	var evaluators []string
	for _, n := range evaluation.Get("evaluators").Items() {
		evaluators = append(evaluators, f.Choice(n, "JUDGE", "REFERENCE", "RAG"))
	}
	if len(evaluators) == 0 && !assessor && len(g.Rules.Checks) == 0 {
		f.FailAt(cmp.Or(evaluation, f.Root), "the workflow has no evaluators; add evaluation: {evaluators: [JUDGE, REFERENCE]}")
	}
	judged := slices.Contains(evaluators, "JUDGE")
	retrieval := assessor || slices.Contains(evaluators, "RAG")
	if retrieval {
		g.Finish = func() { f.addRetrievalChecks(g) }
	}
	g.Rules.SkipMetadata = !slices.Contains(evaluators, "REFERENCE")
	g.Rules.ErrorUnseen = true // LevelApp's own template expects metadata and maps none
	// A judge given on the command line is meant to judge, unless it is there for the RAG checks.
	g.Rules.SkipReference = !judged && (retrieval || !f.Options.HasJudges)
	if !judged && !retrieval && len(g.Rules.Checks) == 0 {
		return
	}
	providers := evaluation.Get("providers")
	g.Rules.Judges = f.Judges(providers)
	if providers.Blank() && !f.Options.HasJudges && (judged || retrieval) {
		f.WarnAt(evaluation, "no providers are listed, so openai judges")
		g.Rules.Judges = f.providerJudges(evaluation, "openai")
	}
}

func (f file) providerJudges(n *doc.Node, providers ...string) []eval.Model {
	var judges []eval.Model
	for _, provider := range providers {
		judges = append(judges, f.ResolveModel(n, eval.Model{Provider: provider}))
	}
	return judges
}

func (f file) workflowScripts(data *doc.Node, g *read.Group) {
	g.NamesScripts = true
	switch inline, path := data.Get("data"), data.Get("path"); {
	case f.Options.Scripts != "":
		g.Scripts = f.ScriptsFromOption(read.WarnOfUnknown)
	case !inline.Blank():
		g.Scripts = f.ScriptsIn(inline, "/reference_data/data")
	case !path.Blank() && f.ScriptsBeside && read.IsInputName(path.Text) && !read.IsURL(path.Text) && !read.PathExists(read.JoinPath(f.workflowDir(path.Text), path.Text)):
		f.WarnAt(path, "there is no file %s, so only the scripts given beside this workflow are played", path.Text)
	case !path.Blank():
		ref := f.Text(path)
		g.Scripts = f.ScriptsAt(f.workflowDir(ref), ref, ref, f.At(path), read.WarnOfUnknown)
	default:
		g.NamesScripts, g.At = false, f.At(data)
	}
}

// workflowDir is where a path starts: beside the workflow or else, as in LevelApp, in the working directory.
func (f file) workflowDir(path string) string {
	if !read.PathExists(read.JoinPath(f.Dir(), path)) && read.PathExists(path) {
		return "."
	}
	return f.Dir()
}

// addRetrievalChecks adds what LevelApp's RAG evaluator stands for, as far as the suite can answer it.
func (f file) addRetrievalChecks(g *read.Group) {
	anyTurn := func(has func(eval.Interaction) bool) bool {
		return slices.ContainsFunc(g.Scripts, func(s eval.Script) bool { return slices.ContainsFunc(s.Interactions, has) })
	}
	mapped := slices.ContainsFunc(g.Targets, func(t *eval.TargetSpec) bool { return t.HTTP != nil && t.HTTP.Response.Contexts != "" })
	if !mapped && len(g.Scripts) > 0 && !anyTurn(func(turn eval.Interaction) bool { return len(turn.Contexts) > 0 }) {
		f.Fail(g.At, "the RAG evaluator needs the retrieved documents; map them with extract_as: contexts, or give the turns contexts")
	}
	types := []string{"rag_faithfulness", "answer_relevance", "context_relevance"}
	if anyTurn(func(turn eval.Interaction) bool { return len(turn.ReferenceContexts) > 0 }) {
		if !g.Rules.HasModelJudge() {
			f.Warn(g.At, "only retrieval is scored: %s need an LLM judge", strings.Join(types, ", "))
			types = nil
		}
		types = append(types, "retrieval_precision", "retrieval_recall", "ndcg", "redundancy")
	}
	for _, kind := range types {
		// A check that the user set up, with a threshold of their own, stands.
		if !slices.ContainsFunc(g.Rules.Checks, func(c eval.CheckSpec) bool { return c.Type == kind }) {
			g.Rules.Checks = append(g.Rules.Checks, eval.CheckSpec{Type: kind, Source: g.At})
		}
	}
}
