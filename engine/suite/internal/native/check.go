package native

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// CheckPlace is where a check is written. One in a script can name no host and no variable.
type CheckPlace int

const (
	InSuite CheckPlace = iota
	InScript
)

var (
	// checkKeys are those that eval.CheckSpec declares, and some that only a file has.
	checkKeys = append(declaredCheckKeys(), "dir", "timeout", "keywords", "length", "file")
	// sikCheckKeys are for a check that has check_type.
	sikCheckKeys = slices.Concat(checkKeys, []string{
		"check_type", "metadata", "success_threshold", "lambda_str", "return_precision_recall", "function_name", "function_arguments",
		"eval_prompt", "openai_model_name", "openai_model_params", "response_format",
	})
)

// sikSpellings are the names that sik-llm-eval has for our keys.
var sikSpellings = map[string]string{
	"threshold": "success_threshold", "tool": "function_name", "arguments": "function_arguments", "lambda": "lambda_str",
}

// keysReadApart are not read by the type of their field, as they have several forms or rules of their own.
var keysReadApart = []string{
	"type", "value", "data_path", "schema", "patterns", "phase", "match", "after", "checks", "criteria", "judge", "command",
}

func declaredCheckKeys() (names []string) {
	for _, key := range check.Keys() {
		if !slices.Contains(names, key.Name) {
			names = append(names, key.Name)
		}
	}
	return names
}

func (f File) Checks(n *doc.Node, place CheckPlace) []eval.CheckSpec {
	var specs []eval.CheckSpec
	for _, item := range n.Items() {
		if spec, ok := f.check(item, place); ok {
			specs = append(specs, spec)
		}
	}
	return specs
}

// check reads a mapping, or the name of a type, a template or an evaluator file.
func (f File) check(n *doc.Node, place CheckPlace) (eval.CheckSpec, bool) {
	if n.Kind == doc.String {
		return f.checkByName(n, place)
	}
	before, known := f.Failures, checkKeys
	if n.Has("check_type") {
		known = sikCheckKeys
	}
	if !f.Mapping(n, known) {
		return eval.CheckSpec{}, false
	}
	spec := f.checkBase(n, place)
	spec.Source = f.At(n)
	f.plainFields(n, &spec)
	f.generalFields(n, &spec)
	f.structureFields(n, &spec, place)
	f.judgedFields(n, &spec, place)
	f.codeFields(n, &spec, place)
	if n.Has("check_type") {
		f.sikFields(n, &spec)
	}
	if spec.Type == "keyword_contains" {
		spec = f.keywordCheck(n, spec)
	} else {
		f.warnWithout(n, "type: keyword_contains", "keywords")
	}
	if place == InScript && spec.IsBan() {
		f.refuseVariables(n.Get("value"), n.Get("pattern"), n.Get("patterns"), n.Get("keywords"), n.Get("arguments"), n.Get("calls"))
	}
	return spec, f.Failures == before && f.ValidCheck(spec)
}

func (f File) checkByName(n *doc.Node, place CheckPlace) (eval.CheckSpec, bool) {
	if place == InScript && read.IsInputName(n.Text) && !f.mayNameFiles(n) {
		return eval.CheckSpec{}, false
	}
	return f.NamedCheck(f.Dir(), n.Text, f.At(n))
}

func (f File) mayNameFiles(n *doc.Node) bool {
	if f.Remote {
		f.FailAt(n, "remote scripts cannot name a file or a program on this machine; move the check to the suite")
	}
	return !f.Remote
}

// checkBase is the check that type or file names, before the other keys change it.
func (f File) checkBase(n *doc.Node, place CheckPlace) eval.CheckSpec {
	switch kind := n.Get("type", "check_type"); {
	case n.Get("file") != nil && !read.IsInputName(n.Get("file").Text):
		f.Expected(n.Get("file"), "the path of a YAML or JSON file")
	case n.Get("file") != nil:
		spec, _ := f.checkByName(n.Get("file"), place)
		return spec
	case kind != nil:
		return f.CheckOfType(f.Text(kind))
	case n.Has("criteria"):
		return eval.CheckSpec{Type: "criteria"}
	default:
		f.Require(n, "type", "contains (audition evaluators lists the types)")
	}
	return eval.CheckSpec{}
}

// plainFields reads each key by the type of its field. An absent key keeps what the check's file or template says.
func (f File) plainFields(n *doc.Node, spec *eval.CheckSpec) {
	fields := reflect.ValueOf(spec).Elem()
	for _, key := range check.Keys() {
		value := n.Get(key.Name)
		if spelling, has := sikSpellings[key.Name]; has && value == nil {
			value = n.Get(spelling)
		}
		if value != nil && !slices.Contains(keysReadApart, key.Name) {
			f.readField(value, fields.Field(key.Field).Addr().Interface())
		}
	}
}

func (f File) readField(n *doc.Node, field any) {
	switch field := field.(type) {
	case *string:
		*field = cmp.Or(f.Text(n), *field)
	case *[]string:
		*field = f.Texts(n)
	case *bool:
		*field = f.Flag(n)
	case **int:
		*field = f.Count(n, 0)
	case *float64:
		*field = f.Amount(n)
	case **float64:
		*field = f.Fraction(n)
	case *eval.Duration:
		*field = f.Duration(n)
	case *eval.Object:
		*field = f.Object(n)
	case *json.RawMessage:
		*field = n.JSON()
	case *map[string]eval.FieldMetric:
		*field = f.fieldMetrics(n)
	case **[]eval.ExpectedCall:
		*field = f.expectedCalls(n)
	default:
		f.FailAt(n, "%s cannot be written in a file", n.Key)
	}
}

func (f File) generalFields(n *doc.Node, spec *eval.CheckSpec) {
	if path := n.Get("data_path"); path.Is(doc.Map) {
		spec.DataPaths = f.TextMap(path)
	} else if path != nil {
		spec.DataPath = new(f.Text(path))
	}
	switch value := n.Get("value", "length"); {
	case value == nil:
		if n.Has("value") {
			f.FailAt(n.Field("value"), "value is empty; put quotes around it if it starts with #, or leave the key out")
		}
	case f.SecretValues[value]:
		spec.ValueTemplate = value.Text
	case spec.Type == "regex" && spec.Pattern == "":
		spec.Pattern = f.Text(value)
	case value.Kind == doc.Bool && spec.DataPath == nil:
		// Against text, True must stay as it was typed.
		spec.Value = JSONText(value.Text)
	default:
		spec.Value = value.JSON()
	}
}

func (f File) structureFields(n *doc.Node, spec *eval.CheckSpec, place CheckPlace) {
	spec.Schema = f.DocumentOrFile(n.Get("schema"))
	spec.Patterns = slices.Concat(spec.Patterns, f.Texts(n.Get("patterns")))
	spec.Phase = cmp.Or(f.Choice(n.Get("phase"), "before", "after", "both"), spec.Phase)
	spec.Checks = slices.Concat(spec.Checks, f.Checks(n.Get("checks"), place))
	spec.Match = strings.ToLower(f.Text(n.Get("match")))
	spec.After, spec.AfterCall = f.precondition(n.Get("after"))
	if spec.Type == "tool_call" && spec.Tool == "" {
		spec.Tool, spec.Name = spec.Name, ""
	}
}

// DocumentOrFile reads JSON that is written in place, or kept in the file that n names.
func (f File) DocumentOrFile(n *doc.Node) json.RawMessage {
	if !n.Is(doc.String) {
		return n.JSON()
	}
	if json.Valid([]byte(n.Text)) {
		return json.RawMessage(n.Text)
	}
	if !f.mayNameFiles(n) {
		return nil
	}
	if !read.IsInputName(n.Text) {
		f.Expected(n, "a document, or the path of a JSON or YAML file")
	} else if file := f.Open(read.JoinPath(f.Dir(), n.Text), f.At(n)); file != nil {
		return file.Root.JSON()
	}
	return nil
}

func (f File) judgedFields(n *doc.Node, spec *eval.CheckSpec, place CheckPlace) {
	f.refuseFileNames(n.Get("criteria"), "write it here")
	f.refuseFileNames(n.Get("template"), "write it here, or name an evaluator file with file: PATH")
	spec.Criteria = cmp.Or(strings.Join(f.Texts(n.Get("criteria")), "\n"), spec.Criteria)
	if spec.Type == "llm_judge" && spec.Template == "" && spec.Criteria != "" {
		spec.Type, spec.Name, spec.Scale = "criteria", spec.ScoreName(), 0
	}
	switch judge := n.Get("judge"); {
	case judge == nil:
	case place == InScript:
		f.FailAt(judge, "a script cannot name a judge; list it under the suite's judges, or move the check to the suite")
	case !f.Options.HasJudges:
		spec.Judge = f.RemoteModel(judge)
	}
}

func (f File) codeFields(n *doc.Node, spec *eval.CheckSpec, place CheckPlace) {
	if command := n.Get("command"); command != nil && f.mayNameFiles(command) {
		spec.Command = f.command(n, place)
	} else if stray := n.Get("timeout", "dir"); command == nil && stray != nil {
		f.FailAt(stray, "%s applies to a command check only; remove it", stray.Key)
	}
}

func JSONText(text string) json.RawMessage { return (&doc.Node{Kind: doc.String, Text: text}).JSON() }
