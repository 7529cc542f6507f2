package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
)

var (
	candidateKeys     = []string{"candidate_type", "model_name", "model", "endpoint_url", "parameters", "metadata", "tools", "tool_choice", "api_key_env"}
	toolParameterKeys = []string{"name", "param_type", "description", "required", "valid_values"}
)

// maxVariants bounds the targets that one candidate's lists of values expand into.
const maxVariants = 100

// candidateFiles reads the candidates that a suite names among its targets.
func (f *source) candidateFiles(n *doc.Node) []*eval.TargetSpec {
	var targets []*eval.TargetSpec
	for _, path := range f.expandPath(f.dir(), n.Text, f.at(n)) {
		if file := f.open(path, f.at(n)); file != nil {
			targets = append(targets, file.candidates()...)
		}
	}
	return targets
}

// candidates reads sik-llm-eval's candidates.
func (f *source) candidates() []*eval.TargetSpec {
	var targets []*eval.TargetSpec
	for _, n := range f.root.Items() {
		if !f.mapping(n, candidateKeys) {
			continue
		}
		if provider := f.candidateProvider(n); provider != "" {
			targets = append(targets, f.candidateVariants(n, f.candidate(n, provider))...)
		}
	}
	return targets
}

func (f *source) candidateProvider(n *doc.Node) string {
	kind := f.require(n, "candidate_type", "OPENAI")
	if strings.EqualFold(kind.Flat(), "HUGGING_FACE_ENDPOINT") {
		f.failAt(kind, "HUGGING_FACE_ENDPOINT is not supported, but such an endpoint also speaks OpenAI's protocol: "+
			"use candidate_type: OPENAI_SERVER with endpoint_url: https://YOUR-ENDPOINT/v1 and api_key_env: HF_TOKEN")
		return ""
	}
	switch f.choice(kind, "OPENAI", "OPENAI_TOOLS", "OPENAI_SERVER", "ANTHROPIC", "ANTHROPIC_TOOLS", "ANTROPIC_TOOLS", "MISTRALAI", "MISTRALAI_TOOLS") {
	case "OPENAI", "OPENAI_TOOLS", "OPENAI_SERVER":
		return "openai"
	case "ANTHROPIC", "ANTHROPIC_TOOLS", "ANTROPIC_TOOLS":
		return "anthropic"
	case "MISTRALAI", "MISTRALAI_TOOLS":
		return "mistral"
	default:
		return ""
	}
}

func (f *source) candidate(n *doc.Node, provider string) eval.ChatSpec {
	parameters, kind := n.Get("parameters"), strings.ToUpper(n.Get("candidate_type").Text)
	name := f.text(cmp.Or(n.Get("model_name", "model"), parameters.Get("model_name", "model")))
	endpoint := cmp.Or(n.Get("endpoint_url"), parameters.Get("endpoint_url"))
	switch {
	case endpoint == nil && kind == "OPENAI_SERVER":
		f.require(n, "endpoint_url", "http://127.0.0.1:8080/v1")
	case endpoint == nil && name == "":
		f.require(n, "model_name", "gpt-5.4-mini")
	}
	// A server with one model takes any name for it.
	model := eval.Model{Provider: provider, Model: cmp.Or(name, "default")}
	if endpoint != nil {
		model.BaseURL = f.liftPassword(endpoint, placeholder.Quote)
		f.requireHTTP(endpoint, model.BaseURL)
	}
	model.APIKeyEnv = f.variableName(n.Get("api_key_env"))
	model.Parameters = f.object(parameters)
	for _, notSent := range []string{"model", "model_name", "endpoint_url", "system_message", "api_key"} {
		delete(model.Parameters, notSent)
	}
	if key := parameters.Get("api_key"); !key.Blank() {
		model.APIKeyEnv = strings.Trim(f.lift(key, "api_key", key.Text, eval.Literal{}), "${}")
	}
	spec := eval.ChatSpec{Model: f.resolved(n, model), System: placeholder.Quote(f.text(parameters.Get("system_message")))}
	if strings.HasSuffix(kind, "_TOOLS") {
		f.require(n, "tools", "[{name: get_weather}]")
	}
	f.offerTools(n, &spec)
	return spec
}

// candidateVariants gives a target for each combination of the parameters that list several numbers.
func (f *source) candidateVariants(n *doc.Node, spec eval.ChatSpec) []*eval.TargetSpec {
	name := cmp.Or(n.Get("metadata").Get("name").Flat(), spec.Model.Name)
	targets := []*eval.TargetSpec{{Name: name, Chat: &spec, Source: f.at(n)}}
	for _, parameter := range n.Get("parameters").Children() {
		if parameter.Kind != doc.List || parameter.Blank() || parameter.Kids[0].Kind != doc.Number {
			continue
		}
		if len(targets)*len(parameter.Kids) > maxVariants {
			f.failAt(parameter, "these lists make more than %d targets, which is the limit; shorten them", maxVariants)
			break
		}
		var variants []*eval.TargetSpec
		for _, target := range targets {
			for _, value := range parameter.Children() {
				chat := *target.Chat
				chat.Model.Parameters = eval.Object{}
				maps.Copy(chat.Model.Parameters, target.Chat.Model.Parameters)
				chat.Model.Parameters[parameter.Key] = value.Value()
				name := fmt.Sprintf("%s %s=%s", target.Name, parameter.Key, value.Flat())
				variants = append(variants, &eval.TargetSpec{Name: name, Chat: &chat, Source: target.Source})
			}
		}
		targets = variants
	}
	return targets
}

type parameterProperty struct {
	Type        string          `json:"type"`
	Description string          `json:"description,omitempty"`
	Enum        json.RawMessage `json:"enum,omitempty"`
	Items       json.RawMessage `json:"items,omitempty"`
}

// parameterSchema turns sik-llm-eval's list of a tool's parameters into a JSON Schema.
func (f *source) parameterSchema(list *doc.Node) json.RawMessage {
	schema := struct {
		Type       string                       `json:"type"`
		Properties map[string]parameterProperty `json:"properties"`
		Required   []string                     `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]parameterProperty{}}
	for _, n := range list.Items() {
		if !f.mapping(n, toolParameterKeys) {
			continue
		}
		name := f.text(f.require(n, "name", "location"))
		property := parameterProperty{
			Type: f.parameterType(n.Get("param_type")), Description: f.text(n.Get("description")), Enum: n.Get("valid_values").JSON(),
		}
		if property.Type == "array" {
			property.Items = json.RawMessage("{}") // OpenAI refuses an array without it.
		}
		schema.Properties[name] = property
		if f.flag(n.Get("required")) {
			schema.Required = append(schema.Required, name)
		}
	}
	data, _ := json.Marshal(schema) // It holds only text and parsed JSON.
	return data
}

func (f *source) parameterType(n *doc.Node) string {
	kind := f.choice(n, "str", "int", "float", "bool", "list", "dict", "string", "integer", "number", "boolean", "array", "object")
	jsonTypes := map[string]string{"": "string", "str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}
	return cmp.Or(jsonTypes[kind], kind)
}
