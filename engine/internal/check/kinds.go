package check

import (
	"slices"
	"strings"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

const typeAll = "all"

// kind is the registration of a check type: all that the rest of Audition knows about it.
// Its Kind says whether it is judged or runs code, which also makes it slow.
type kind struct {
	eval.Evaluator
	// keys are those that it takes beside type, name and negate; required ones end in "!".
	keys string
	// prepare validates a spec and returns its scorer. A judged type is built by package judge instead.
	prepare func(spec eval.CheckSpec, k *kind) (scorer, error)
	// observes is what a target must be able to see, if anything, beside the reply's text.
	observes eval.Observable
	// everyReply makes a check on a whole conversation search all replies, not the last.
	everyReply bool
	// onPartialCalls means that its scorer heeds Env.partial.
	onPartialCalls bool
	// embeds means that it calls the suite's embedder.
	embeds bool
}

// passMark is nil for 0, which stands for none.
func passMark(threshold float64) *float64 {
	if threshold == 0 {
		return nil
	}
	return &threshold
}

func ruleKinds() []kind {
	rule := func(name, description string) eval.Evaluator {
		return eval.Evaluator{Name: name, Kind: eval.KindRule, Description: description}
	}
	compares := func(name, description string) eval.Evaluator {
		return eval.Evaluator{Name: name, Kind: eval.KindRule, Description: description, RequiresExpected: true}
	}
	return []kind{
		{Evaluator: compares("equals", "the reply is the value"), keys: "value ignore_case data_path", prepare: prepareEquals},
		{Evaluator: compares("contains", "the reply holds the value"), keys: "value ignore_case data_path", prepare: prepareContains, everyReply: true},
		{Evaluator: rule("regex", "the pattern is found in the reply"), keys: "pattern value ignore_case data_path", prepare: prepareRegex, everyReply: true},
		{Evaluator: rule("patterns", "none of a guardrail's patterns is found"), keys: "patterns! phase data_path", prepare: preparePatterns, everyReply: true},
		{Evaluator: rule("min_length", "the reply has at least so many characters"), keys: "value! data_path", prepare: prepareLength},
		{Evaluator: rule("max_length", "the reply has at most so many characters"), keys: "value! data_path", prepare: prepareLength},
		{Evaluator: rule("max_latency", "the reply came within a time"), keys: "value!", prepare: prepareLatency},
		{Evaluator: rule("json_valid", "the reply is JSON"), keys: "data_path", prepare: prepareJSONValid},
		{Evaluator: rule("json_schema", "the reply fits a JSON Schema"), keys: "schema! data_path", prepare: prepareSchema},
		{Evaluator: rule(typeToolCall, "a tool was called, with these arguments"), keys: "tool! arguments result metrics after min_times max_times ignore_failed",
			prepare: prepareToolCall, observes: eval.ObserveToolCalls, onPartialCalls: true},
		{Evaluator: rule(typeTrajectory, "the tool calls are the expected ones"), keys: "calls! match only except ignore_failed metrics",
			prepare: prepareTrajectory, observes: eval.ObserveToolCalls, onPartialCalls: true},
		{Evaluator: rule(typeToolOrder, "tools were called in this order"), keys: "tools!",
			prepare: prepareToolOrder, observes: eval.ObserveToolCalls, onPartialCalls: true},
		{Evaluator: rule("python_code_blocks_present", "the reply has enough blocks of Python"), keys: "min_code_blocks data_path", prepare: prepareBlocksPresent},
		{Evaluator: rule(typeAll, "every one of several checks passes"), keys: "checks! data_path"},
	}
}

func metricKinds() []kind {
	compares := func(name, description string, threshold float64) eval.Evaluator {
		return eval.Evaluator{Name: name, Kind: eval.KindMetric, Description: description, Threshold: passMark(threshold), RequiresExpected: true}
	}
	const (
		yesOrNo = "value data_path"
		shades  = "value data_path threshold"
		ranking = "value threshold"
		usual   = metric.DefaultThreshold
	)
	var kinds []kind
	for _, text := range metric.Texts() {
		k := kind{Evaluator: compares(text.Name, text.Description, 0), keys: yesOrNo, prepare: prepareMetric}
		if metric.Graded(text.Name) {
			k.Threshold, k.keys = passMark(usual), shades
		}
		kinds = append(kinds, k)
	}
	return append(kinds, []kind{
		{Evaluator: compares(metric.Number, "the same number, within a tolerance", 0), keys: yesOrNo + " tolerance", prepare: prepareMetric},
		{Evaluator: compares(metric.Date, "the same date or time, in any spelling", 0), keys: yesOrNo, prepare: prepareMetric},
		{Evaluator: compares(metric.Embedding, "alike in meaning, by the suite's embedder", usual), keys: shades, prepare: prepareMetric, embeds: true},
		{Evaluator: compares("document", "F1 over the values of two JSON documents", 1), keys: shades + " metrics", prepare: prepareDocument},
		{Evaluator: compares(typeTokenPrecision, "share of the reply's words that the reference has", 0), keys: shades, prepare: prepareTokens},
		{Evaluator: compares(typeTokenRecall, "share of the reference's words that the reply has", 0), keys: shades, prepare: prepareTokens},
		{Evaluator: compares("token_f1", "F1 of token precision and recall", 0), keys: shades, prepare: prepareTokens},
		{Evaluator: compares(typeMaxTokenF1, "best token F1 over several references", 0), keys: shades, prepare: prepareTokens},
		{Evaluator: compares(typeRetrievalPrecision, "share of retrieved documents that are relevant", 0.5), keys: ranking,
			prepare: prepareRetrieval, observes: eval.ObserveContexts},
		{Evaluator: compares(typeRetrievalRecall, "share of relevant documents that were retrieved", usual), keys: ranking,
			prepare: prepareRetrieval, observes: eval.ObserveContexts},
		{Evaluator: compares(typeNDCG, "relevant documents come early and in order", usual), keys: ranking,
			prepare: prepareRetrieval, observes: eval.ObserveContexts},
		{Evaluator: eval.Evaluator{Name: typeRedundancy, Kind: eval.KindMetric, Description: "share of retrieved documents that are no repeat", Threshold: passMark(usual)},
			keys: "threshold", prepare: prepareRedundancy, observes: eval.ObserveContexts},
	}...)
}

func codeKinds() []kind {
	code := func(name, description string, threshold float64) eval.Evaluator {
		return eval.Evaluator{Name: name, Kind: eval.KindCode, Description: description, Threshold: passMark(threshold)}
	}
	return []kind{
		{Evaluator: code(typeLambda, "a Python lambda holds for the reply", 0), keys: "lambda! threshold data_path", prepare: prepareLambda},
		{Evaluator: code("python_code_block_tests", "the reply's Python runs and passes tests", 1),
			keys: "code_setup code_tests env_namespace code_block_timeout code_test_timeout threshold data_path", prepare: prepareBlockTests},
		{Evaluator: code(typeCommand, "your own program scores the reply", 0.5), keys: "command! value threshold data_path", prepare: prepareCommand},
	}
}

var kinds = sync.OnceValue(func() []kind { return slices.Concat(ruleKinds(), metricKinds(), codeKinds(), judgedKinds()) })

var aliases = map[string]string{
	"match": "equals", "precision_score": typeTokenPrecision, "recall_score": typeTokenRecall,
	"f1_score": "token_f1", "max_f1_score": typeMaxTokenF1, "json_validity": "json_valid",
}

// Types lists every check type, judged ones too.
func Types() []eval.Evaluator {
	types := make([]eval.Evaluator, len(kinds()))
	for i, k := range kinds() {
		types[i] = k.Evaluator
	}
	return types
}

// Canonical resolves a check type's name or alias, in any letter case.
func Canonical(name string) (string, bool) {
	if k, ok := kindNamed(name); ok {
		return k.Name, true
	}
	return "", false
}

func kindNamed(name string) (*kind, bool) {
	name, _ = metric.Canonical(name)
	if real, ok := aliases[name]; ok {
		name = real
	}
	all := kinds()
	for i := range all {
		if all[i].Name == name {
			return &all[i], true
		}
	}
	return nil, false
}

func (k *kind) takes(key string) bool {
	for own := range strings.FieldsSeq(k.keys) {
		if strings.TrimSuffix(own, "!") == key {
			return true
		}
	}
	return false
}
