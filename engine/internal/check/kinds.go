package check

import (
	"slices"
	"strings"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// Kinds of check type.
const (
	KindRule   = "rule"
	KindMetric = "metric"
	KindCode   = "code"
	KindJudged = "judged"
)

const typeAll = "all"

// Info describes a check type.
type Info struct {
	Name, Kind, Description string
	// Threshold is the default pass mark; 0 where there is none.
	Threshold     float64
	NeedsExpected bool
}

// kind is the registration of a check type: all that the rest of Audition knows about it.
// Info.Kind says whether it is judged or runs code, which also makes it slow.
type kind struct {
	Info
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

func ruleKinds() []kind {
	rule := func(name, description string) Info { return Info{Name: name, Kind: KindRule, Description: description} }
	compares := func(name, description string) Info { return Info{name, KindRule, description, 0, true} }
	return []kind{
		{Info: compares("equals", "the reply is the value"), keys: "value ignore_case data_path", prepare: prepareEquals},
		{Info: compares("contains", "the reply holds the value"), keys: "value ignore_case data_path", prepare: prepareContains, everyReply: true},
		{Info: rule("regex", "the pattern is found in the reply"), keys: "pattern value ignore_case data_path", prepare: prepareRegex, everyReply: true},
		{Info: rule("patterns", "none of a guardrail's patterns is found"), keys: "patterns! phase data_path", prepare: preparePatterns, everyReply: true},
		{Info: rule("min_length", "the reply has at least so many characters"), keys: "value! data_path", prepare: prepareLength},
		{Info: rule("max_length", "the reply has at most so many characters"), keys: "value! data_path", prepare: prepareLength},
		{Info: rule("max_latency", "the reply came within a time"), keys: "value!", prepare: prepareLatency},
		{Info: rule("json_valid", "the reply is JSON"), keys: "data_path", prepare: prepareJSONValid},
		{Info: rule("json_schema", "the reply fits a JSON Schema"), keys: "schema! data_path", prepare: prepareSchema},
		{Info: rule(typeToolCall, "a tool was called, with these arguments"), keys: "tool! arguments result metrics after min_times max_times ignore_failed",
			prepare: prepareToolCall, observes: eval.ObserveToolCalls, onPartialCalls: true},
		{Info: rule(typeTrajectory, "the tool calls are the expected ones"), keys: "calls! match only except ignore_failed metrics",
			prepare: prepareTrajectory, observes: eval.ObserveToolCalls, onPartialCalls: true},
		{Info: rule(typeToolOrder, "tools were called in this order"), keys: "tools!",
			prepare: prepareToolOrder, observes: eval.ObserveToolCalls, onPartialCalls: true},
		{Info: rule("python_code_blocks_present", "the reply has enough blocks of Python"), keys: "min_code_blocks data_path", prepare: prepareBlocksPresent},
		{Info: rule(typeAll, "every one of several checks passes"), keys: "checks! data_path"},
	}
}

func metricKinds() []kind {
	compares := func(name, description string, threshold float64) Info {
		return Info{name, KindMetric, description, threshold, true}
	}
	const (
		yesOrNo = "value data_path"
		shades  = "value data_path threshold"
		ranking = "value threshold"
		usual   = metric.DefaultThreshold
	)
	var kinds []kind
	for _, text := range metric.Texts() {
		k := kind{Info: compares(text.Name, text.Description, 0), keys: yesOrNo, prepare: prepareMetric}
		if metric.Graded(text.Name) {
			k.Threshold, k.keys = usual, shades
		}
		kinds = append(kinds, k)
	}
	return append(kinds, []kind{
		{Info: compares(metric.Number, "the same number, within a tolerance", 0), keys: yesOrNo + " tolerance", prepare: prepareMetric},
		{Info: compares(metric.Date, "the same date or time, in any spelling", 0), keys: yesOrNo, prepare: prepareMetric},
		{Info: compares(metric.Embedding, "alike in meaning, by the suite's embedder", usual), keys: shades, prepare: prepareMetric, embeds: true},
		{Info: compares("document", "F1 over the values of two JSON documents", 1), keys: shades + " metrics", prepare: prepareDocument},
		{Info: compares(typeTokenPrecision, "share of the reply's words that the reference has", 0), keys: shades, prepare: prepareTokens},
		{Info: compares(typeTokenRecall, "share of the reference's words that the reply has", 0), keys: shades, prepare: prepareTokens},
		{Info: compares("token_f1", "F1 of token precision and recall", 0), keys: shades, prepare: prepareTokens},
		{Info: compares(typeMaxTokenF1, "best token F1 over several references", 0), keys: shades, prepare: prepareTokens},
		{Info: compares(typeRetrievalPrecision, "share of retrieved documents that are relevant", 0.5), keys: ranking,
			prepare: prepareRetrieval, observes: eval.ObserveContexts},
		{Info: compares(typeRetrievalRecall, "share of relevant documents that were retrieved", usual), keys: ranking,
			prepare: prepareRetrieval, observes: eval.ObserveContexts},
		{Info: compares(typeNDCG, "relevant documents come early and in order", usual), keys: ranking,
			prepare: prepareRetrieval, observes: eval.ObserveContexts},
		{Info: Info{typeRedundancy, KindMetric, "share of retrieved documents that are no repeat", usual, false}, keys: "threshold",
			prepare: prepareRedundancy, observes: eval.ObserveContexts},
	}...)
}

func codeKinds() []kind {
	code := func(name, description string, threshold float64) Info {
		return Info{name, KindCode, description, threshold, false}
	}
	return []kind{
		{Info: code(typeLambda, "a Python lambda holds for the reply", 0), keys: "lambda! threshold data_path", prepare: prepareLambda},
		{Info: code("python_code_block_tests", "the reply's Python runs and passes tests", 1),
			keys: "code_setup code_tests env_namespace code_block_timeout code_test_timeout threshold data_path", prepare: prepareBlockTests},
		{Info: code(typeCommand, "your own program scores the reply", 0.5), keys: "command! value threshold data_path", prepare: prepareCommand},
	}
}

var kinds = sync.OnceValue(func() []kind { return slices.Concat(ruleKinds(), metricKinds(), codeKinds(), judgedKinds()) })

var aliases = map[string]string{
	"match": "equals", "precision_score": typeTokenPrecision, "recall_score": typeTokenRecall,
	"f1_score": "token_f1", "max_f1_score": typeMaxTokenF1, "json_validity": "json_valid",
}

// Types lists every check type, judged ones too.
func Types() []Info {
	infos := make([]Info, len(kinds()))
	for i, k := range kinds() {
		infos[i] = k.Info
	}
	return infos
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
