package suite

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/suite/internal/doc"
)

// checkPlace is where a check is written. One in a script can name no host and no variable.
type checkPlace int

const (
	inSuite checkPlace = iota
	inScript
)

var (
	checkKeys = []string{
		"type", "value", "name", "negate", "threshold", "pattern", "ignore_case", "tolerance", "data_path", "schema", "metrics",
		"patterns", "phase", "tool", "arguments", "tools", "checks", "criteria", "template", "scale", "requires_expected", "judge",
		"command", "dir", "timeout", "lambda", "min_code_blocks", "code_setup", "code_tests", "env_namespace",
		"code_block_timeout", "code_test_timeout", "keywords", "length", "file",
	}
	// sikCheckKeys are for a check that has check_type.
	sikCheckKeys = slices.Concat(checkKeys, []string{
		"check_type", "metadata", "success_threshold", "lambda_str", "return_precision_recall", "function_name", "function_arguments",
		"eval_prompt", "openai_model_name", "openai_model_params", "response_format",
	})
)

func (f *source) checks(n *doc.Node, place checkPlace) []eval.CheckSpec {
	var specs []eval.CheckSpec
	for _, item := range n.Items() {
		if spec, ok := f.check(item, place); ok {
			specs = append(specs, spec)
		}
	}
	return specs
}

// check reads a mapping, or the name of a type, a template or an evaluator file.
func (f *source) check(n *doc.Node, place checkPlace) (eval.CheckSpec, bool) {
	if n.Kind == doc.String {
		return f.checkByName(n, place)
	}
	before, known := f.failures, checkKeys
	if n.Has("check_type") {
		known = sikCheckKeys
	}
	if !f.mapping(n, known) {
		return eval.CheckSpec{}, false
	}
	spec := f.checkBase(n, place)
	spec.Source = f.at(n)
	f.generalFields(n, &spec)
	f.structureFields(n, &spec, place)
	f.judgedFields(n, &spec, place)
	f.codeFields(n, &spec, place)
	if n.Has("check_type") {
		f.sikFields(n, &spec)
	}
	if spec.Type == "keyword_contains" {
		spec = f.keywordCheck(n, spec)
	}
	return spec, f.failures == before && f.validCheck(spec)
}

func (l *loader) validCheck(spec eval.CheckSpec) bool {
	err := check.Validate(spec)
	if err != nil {
		l.fail(spec.Source, "%v", err)
	}
	return err == nil
}

func (f *source) checkByName(n *doc.Node, place checkPlace) (eval.CheckSpec, bool) {
	if place == inScript && isInputName(n.Text) && !f.mayNameFiles(n) {
		return eval.CheckSpec{}, false
	}
	return f.namedCheck(f.dir(), n.Text, f.at(n))
}

func (f *source) mayNameFiles(n *doc.Node) bool {
	if f.remote {
		f.failAt(n, "remote scripts cannot name a file or a program on this machine; move the check to the suite")
	}
	return !f.remote
}

// namedCheck resolves the path of an evaluator file, a template's name or a type.
func (l *loader) namedCheck(dir, name string, from eval.Position) (eval.CheckSpec, bool) {
	if isInputName(name) {
		before := l.failures
		f := l.open(joinPath(dir, name), from)
		if f == nil {
			return eval.CheckSpec{}, false
		}
		return f.evaluatorFile().Check, l.failures == before
	}
	spec := l.checkOfType(name)
	spec.Source = from
	return spec, l.validCheck(spec)
}

// checkOfType lets a user's template take the place of a built-in one.
func (l *loader) checkOfType(name string) eval.CheckSpec {
	name = strings.TrimSpace(name)
	if template, ok := l.templates[strings.ToLower(name)]; ok {
		return template.Check
	}
	if canonical, ok := check.Canonical(name); ok {
		return eval.CheckSpec{Type: canonical}
	}
	return eval.CheckSpec{Type: strings.ToLower(name)}
}

// checkBase is the check that type or file names, before the other keys change it.
func (f *source) checkBase(n *doc.Node, place checkPlace) eval.CheckSpec {
	switch kind := n.Get("type", "check_type"); {
	case n.Get("file") != nil && !isInputName(n.Get("file").Text):
		f.expected(n.Get("file"), "the path of a YAML or JSON file")
	case n.Get("file") != nil:
		spec, _ := f.checkByName(n.Get("file"), place)
		return spec
	case kind != nil:
		return f.checkOfType(f.text(kind))
	case n.Has("criteria"):
		return eval.CheckSpec{Type: "criteria"}
	default:
		f.require(n, "type", "contains (audition evaluators lists the types)")
	}
	return eval.CheckSpec{}
}

func (f *source) generalFields(n *doc.Node, spec *eval.CheckSpec) {
	spec.Name = cmp.Or(f.text(n.Get("name")), spec.Name)
	spec.Negate = f.flag(n.Get("negate"))
	spec.Threshold = cmp.Or(f.share(n.Get("threshold", "success_threshold")), spec.Threshold)
	spec.Pattern = f.text(n.Get("pattern"))
	spec.IgnoreCase = f.flag(n.Get("ignore_case"))
	spec.Tolerance = f.amount(n.Get("tolerance"))
	if path := n.Get("data_path"); path.Is(doc.Map) {
		spec.DataPaths = f.textMap(path)
	} else if path != nil {
		spec.DataPath = new(f.text(path))
	}
	switch value := n.Get("value", "length"); {
	case value == nil:
		if n.Has("value") {
			f.failAt(n.Field("value"), "value is empty; put quotes around it if it starts with #, or leave the key out")
		}
	case f.secretValues[value]:
		spec.ValueTemplate = value.Text
	case spec.Type == "regex" && spec.Pattern == "":
		spec.Pattern = f.text(value)
	case value.Kind == doc.Bool && spec.DataPath == nil:
		// Against text, True must stay as it was typed.
		spec.Value = jsonText(value.Text)
	default:
		spec.Value = value.JSON()
	}
}

func (f *source) structureFields(n *doc.Node, spec *eval.CheckSpec, place checkPlace) {
	spec.Schema = f.documentOrFile(n.Get("schema"))
	spec.Metrics = f.fieldMetrics(n.Get("metrics"))
	spec.Patterns = slices.Concat(spec.Patterns, f.texts(n.Get("patterns")))
	spec.Phase = cmp.Or(f.choice(n.Get("phase"), "before", "after", "both"), spec.Phase)
	spec.Checks = slices.Concat(spec.Checks, f.checks(n.Get("checks"), place))
	spec.Tool = f.text(n.Get("tool", "function_name"))
	spec.Arguments = f.object(n.Get("arguments", "function_arguments"))
	spec.Tools = f.texts(n.Get("tools"))
	if spec.Type == "tool_call" && spec.Tool == "" {
		spec.Tool, spec.Name = spec.Name, ""
	}
}

// documentOrFile reads JSON that is written in place, or kept in the file that n names.
func (f *source) documentOrFile(n *doc.Node) json.RawMessage {
	if !n.Is(doc.String) {
		return n.JSON()
	}
	if json.Valid([]byte(n.Text)) {
		return json.RawMessage(n.Text)
	}
	if !f.mayNameFiles(n) {
		return nil
	}
	if !isInputName(n.Text) {
		f.expected(n, "a document, or the path of a JSON or YAML file")
	} else if file := f.open(joinPath(f.dir(), n.Text), f.at(n)); file != nil {
		return file.root.JSON()
	}
	return nil
}

func (f *source) judgedFields(n *doc.Node, spec *eval.CheckSpec, place checkPlace) {
	spec.Criteria = cmp.Or(strings.Join(f.texts(n.Get("criteria")), "\n"), spec.Criteria)
	spec.Template = cmp.Or(f.text(n.Get("template")), spec.Template)
	spec.Scale = cmp.Or(f.amount(n.Get("scale")), spec.Scale)
	spec.RequiresExpected = spec.RequiresExpected || f.flag(n.Get("requires_expected"))
	if spec.Type == "llm_judge" && spec.Template == "" && spec.Criteria != "" {
		spec.Type, spec.Name, spec.Scale = "criteria", spec.ScoreName(), 0
	}
	switch judge := n.Get("judge"); {
	case judge == nil:
	case place == inScript:
		f.failAt(judge, "a script cannot name a judge; list it under the suite's judges, or move the check to the suite")
	case len(f.options.Judges) == 0:
		spec.Judge = f.remoteModel(judge)
	}
}

func (f *source) codeFields(n *doc.Node, spec *eval.CheckSpec, place checkPlace) {
	if command := n.Get("command"); command != nil && f.mayNameFiles(command) {
		spec.Command = f.command(n, place)
	} else if stray := n.Get("timeout", "dir"); command == nil && stray != nil {
		f.failAt(stray, "%s applies to a command check only; remove it", stray.Key)
	}
	spec.Lambda = f.text(n.Get("lambda", "lambda_str"))
	spec.MinCodeBlocks = f.count(n.Get("min_code_blocks"), 0)
	spec.CodeSetup = f.text(n.Get("code_setup"))
	spec.CodeTests = f.texts(n.Get("code_tests"))
	spec.EnvNamespace = f.object(n.Get("env_namespace"))
	spec.CodeBlockTimeout = f.duration(n.Get("code_block_timeout"))
	spec.CodeTestTimeout = f.duration(n.Get("code_test_timeout"))
}

func jsonText(text string) json.RawMessage { return (&doc.Node{Kind: doc.String, Text: text}).JSON() }
