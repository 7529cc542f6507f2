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

// kind is a check type with its workings.
type kind struct {
	Info
	// keys are those that it takes beside type, name and negate; required ones end in "!".
	keys string
	// everyReply makes a check on a whole conversation search all replies, not the last.
	everyReply bool
	prepare    func(spec eval.CheckSpec, k *kind) (scorer, error)
}

func ruleKinds() []kind {
	rule := func(name, description string) Info { return Info{Name: name, Kind: KindRule, Description: description} }
	compares := func(name, description string) Info { return Info{name, KindRule, description, 0, true} }
	return []kind{
		{compares("equals", "the reply is the value"), "value ignore_case data_path", false, prepareEquals},
		{compares("contains", "the reply holds the value"), "value ignore_case data_path", true, prepareContains},
		{rule("regex", "the pattern is found in the reply"), "pattern value ignore_case data_path", true, prepareRegex},
		{rule("patterns", "none of a guardrail's patterns is found"), "patterns! phase data_path", true, preparePatterns},
		{rule("min_length", "the reply has at least so many characters"), "value! data_path", false, prepareLength},
		{rule("max_length", "the reply has at most so many characters"), "value! data_path", false, prepareLength},
		{rule("max_latency", "the reply came within a time"), "value!", false, prepareLatency},
		{rule("json_valid", "the reply is JSON"), "data_path", false, prepareJSONValid},
		{rule("json_schema", "the reply fits a JSON Schema"), "schema! data_path", false, prepareSchema},
		{rule("tool_call", "a tool was called, with these arguments"), "tool! arguments metrics", false, prepareToolCall},
		{rule("tools_in_order", "tools were called in this order"), "tools!", false, prepareToolOrder},
		{rule("python_code_blocks_present", "the reply has enough blocks of Python"), "min_code_blocks data_path", false, prepareBlocksPresent},
		{rule(typeAll, "every one of several checks passes"), "checks! data_path", false, nil},
	}
}

func metricKinds() []kind {
	var kinds []kind
	add := func(name, description string, threshold float64, keys string, prepare func(eval.CheckSpec, *kind) (scorer, error)) {
		kinds = append(kinds, kind{Info{name, KindMetric, description, threshold, name != typeRedundancy}, keys, false, prepare})
	}
	const yesOrNo, shades = "value data_path", "value data_path threshold"
	for _, text := range metric.Texts() {
		if metric.Graded(text.Name) {
			add(text.Name, text.Description, metric.DefaultThreshold, shades, prepareMetric)
		} else {
			add(text.Name, text.Description, 0, yesOrNo, prepareMetric)
		}
	}
	add(metric.Number, "the same number, within a tolerance", 0, yesOrNo+" tolerance", prepareMetric)
	add(metric.Date, "the same date or time, in any spelling", 0, yesOrNo, prepareMetric)
	add(metric.Embedding, "alike in meaning, by the suite's embedder", metric.DefaultThreshold, shades, prepareMetric)
	add("document", "F1 over the values of two JSON documents", 1, shades+" metrics", prepareDocument)
	add(typeTokenPrecision, "share of the reply's words that the reference has", 0, shades, prepareTokens)
	add(typeTokenRecall, "share of the reference's words that the reply has", 0, shades, prepareTokens)
	add("token_f1", "F1 of token precision and recall", 0, shades, prepareTokens)
	add(typeMaxTokenF1, "best token F1 over several references", 0, shades, prepareTokens)
	add(typeRetrievalPrecision, "share of retrieved documents that are relevant", 0.5, "value threshold", prepareRetrieval)
	add(typeRetrievalRecall, "share of relevant documents that were retrieved", metric.DefaultThreshold, "value threshold", prepareRetrieval)
	add(typeNDCG, "relevant documents come early and in order", metric.DefaultThreshold, "value threshold", prepareRetrieval)
	add(typeRedundancy, "share of retrieved documents that are no repeat", metric.DefaultThreshold, "threshold", prepareRedundancy)
	return kinds
}

func codeKinds() []kind {
	return []kind{
		{Info{typeLambda, KindCode, "a Python lambda holds for the reply", 0, false}, "lambda! threshold data_path", false, prepareLambda},
		{Info{"python_code_block_tests", KindCode, "the reply's Python runs and passes tests", 1, false},
			"code_setup code_tests env_namespace code_block_timeout code_test_timeout threshold data_path", false, prepareBlockTests},
		{Info{typeCommand, KindCode, "your own program scores the reply", 0.5, false}, "command! value threshold data_path", false, prepareCommand},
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
