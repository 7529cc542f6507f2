package suite

import (
	"cmp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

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
func (f *source) workflow() *scriptGroup {
	root := f.root
	f.mapping(root, workflowKeys)
	process, evaluation := f.require(root, "process", "{project_name: demo, workflow_type: SIMULATOR}"), root.Get("evaluation")
	parameters := process.Get("evaluation_params")
	f.mapping(parameters, runParameterKeys)
	f.mapping(evaluation, evaluationKeys)
	f.mapping(root.Get("reference_data"), referenceDataKeys)
	kind := ""
	if f.mapping(process, processKeys) {
		kind = f.choice(f.require(process, "workflow_type", "SIMULATOR"), "SIMULATOR", "COMPARATOR", "ASSESSOR")
	}
	g := &scriptGroup{
		name:        cmp.Or(f.text(process.Get("project_name")), fileStem(f.path)),
		at:          f.at(nil),
		concurrency: cmp.Or(f.positive(parameters.Get("batch_size")), defaultBatchSize),
		repository:  f.repository(root.Get("repository")),
		rules: eval.Rules{
			Attempts:  f.positive(parameters.Get("attempts")),
			Threshold: f.share(evaluation.Get("threshold")),
			Metrics:   f.metadataMetrics(evaluation.Get("metrics_map")),
			Checks:    f.checks(evaluation.Get("checks"), inScript),
			Embedder:  f.remoteModel(evaluation.Get("embedder")),
		},
	}
	if kind == "COMPARATOR" {
		f.comparator(g)
		return g
	}
	f.workflowEvaluators(evaluation, kind == "ASSESSOR", g)
	if endpoint := root.Get("endpoint"); !endpoint.Blank() {
		g.targets = []*eval.TargetSpec{f.endpoint(endpoint)}
	}
	f.workflowScripts(root.Get("reference_data"), g)
	return g
}

func (f *source) workflowEvaluators(evaluation *doc.Node, assessor bool, g *scriptGroup) {
	var evaluators []string
	for _, n := range evaluation.Get("evaluators").Items() {
		evaluators = append(evaluators, f.choice(n, "JUDGE", "REFERENCE", "RAG"))
	}
	if len(evaluators) == 0 && !assessor && len(g.rules.Checks) == 0 {
		f.failAt(cmp.Or(evaluation, f.root), "the workflow has no evaluators; add evaluation: {evaluators: [JUDGE, REFERENCE]}")
	}
	judged := slices.Contains(evaluators, "JUDGE")
	g.retrieval = assessor || slices.Contains(evaluators, "RAG")
	g.rules.SkipMetadata = !slices.Contains(evaluators, "REFERENCE")
	// A judge given on the command line is meant to judge, unless it is there for the RAG checks.
	g.rules.SkipReference = !judged && (g.retrieval || len(f.options.Judges) == 0)
	if !judged && !g.retrieval && len(g.rules.Checks) == 0 {
		return
	}
	providers := evaluation.Get("providers")
	g.rules.Judges = f.judges(providers)
	if providers.Blank() && len(f.options.Judges) == 0 && (judged || g.retrieval) {
		f.warnAt(evaluation, "no providers are listed, so openai judges")
		g.rules.Judges = f.providerJudges(evaluation, "openai")
	}
}

func (f *source) providerJudges(n *doc.Node, providers ...string) []eval.Model {
	var judges []eval.Model
	for _, provider := range providers {
		judges = append(judges, f.resolved(n, eval.Model{Provider: provider}))
	}
	return judges
}

func (f *source) workflowScripts(data *doc.Node, g *scriptGroup) {
	g.namesScripts = true
	switch inline, path := data.Get("data"), data.Get("path"); {
	case f.options.Scripts != "":
		g.scripts = f.scriptsFromOption(warnOfUnknown)
	case !inline.Blank():
		g.scripts = f.scriptsIn(inline, "/reference_data/data")
	case !path.Blank() && f.scriptsBeside && isInputName(path.Text) && !isURL(path.Text) && !pathExists(joinPath(f.workflowDir(path.Text), path.Text)):
		f.warnAt(path, "there is no file %s, so only the scripts given beside this workflow are played", path.Text)
	case !path.Blank():
		ref := f.text(path)
		g.scripts = f.scriptsAt(f.workflowDir(ref), ref, ref, f.at(path), warnOfUnknown)
	default:
		g.namesScripts, g.at = false, f.at(data)
	}
}

// workflowDir is where a path starts: beside the workflow or else, as in LevelApp, in the working directory.
func (f *source) workflowDir(path string) string {
	if !pathExists(joinPath(f.dir(), path)) && pathExists(path) {
		return "."
	}
	return f.dir()
}

// addRetrievalChecks adds what LevelApp's RAG evaluator stands for, as far as the suite can answer it.
func (l *loader) addRetrievalChecks(g *scriptGroup) {
	anyTurn := func(has func(eval.Interaction) bool) bool {
		return slices.ContainsFunc(g.scripts, func(s eval.Script) bool { return slices.ContainsFunc(s.Interactions, has) })
	}
	mapped := slices.ContainsFunc(g.targets, func(t *eval.TargetSpec) bool { return t.HTTP != nil && t.HTTP.Response.Contexts != "" })
	if !mapped && len(g.scripts) > 0 && !anyTurn(func(turn eval.Interaction) bool { return len(turn.Contexts) > 0 }) {
		l.fail(g.at, "the RAG evaluator needs the retrieved documents; map them with extract_as: contexts, or give the turns contexts")
	}
	types := []string{"rag_faithfulness", "answer_relevance", "context_relevance"}
	if anyTurn(func(turn eval.Interaction) bool { return len(turn.ReferenceContexts) > 0 }) {
		if !hasLLMJudge(g.rules) {
			l.warn(g.at, "only retrieval is scored: %s need an LLM judge", strings.Join(types, ", "))
			types = nil
		}
		types = append(types, "retrieval_precision", "retrieval_recall", "ndcg", "redundancy")
	}
	for _, kind := range types {
		// A check that the user set up, with a threshold of their own, stands.
		if !slices.ContainsFunc(g.rules.Checks, func(c eval.CheckSpec) bool { return c.Type == kind }) {
			g.rules.Checks = append(g.rules.Checks, eval.CheckSpec{Type: kind, Source: g.at})
		}
	}
}

// batchTest reads a request to LevelApp's service.
func (f *source) batchTest() *scriptGroup {
	root := f.root
	f.mapping(root, batchTestKeys)
	g := &scriptGroup{
		name: cmp.Or(f.text(root.Get("test_name")), fileStem(f.path)), at: f.at(nil), namesScripts: true,
		rules: eval.Rules{Attempts: f.positive(root.Get("attempts"))},
	}
	if len(f.options.Judges) == 0 {
		g.rules.Judges = f.providerJudges(root, "openai", "ionos")
	}
	if f.options.Scripts != "" {
		g.scripts = f.scriptsFromOption(warnOfUnknown)
	} else {
		g.scripts = f.scriptsIn(root.Field("test_batch"), "/test_batch")
	}
	if endpoint := root.Get("endpoint", "base_url"); !endpoint.Blank() {
		g.targets = []*eval.TargetSpec{f.batchEndpoint(endpoint)}
		g.rules.SkipMetadata = true
		for _, turn := range root.Get("test_batch").Get("interactions").Items() {
			if !turn.Get("reference_metadata").Blank() {
				f.warnAt(turn, "metadata is not scored, as a batch endpoint answers with text only; remove %s to score the recorded replies and their metadata", endpoint.Key)
				break
			}
		}
	}
	return g
}
