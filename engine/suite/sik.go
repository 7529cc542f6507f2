package suite

import (
	"cmp"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

var evalKeys = []string{"input", "checks", "ideal_response", "metadata"}

// evals reads sik-llm-eval's evals. Each is one turn, after the earlier messages of its input.
func (f *source) evals() []eval.Script {
	var scripts []eval.Script
	for _, n := range f.root.Items() {
		if f.mapping(n, evalKeys) {
			scripts = append(scripts, f.sikEval(n))
		}
	}
	return scripts
}

func (f *source) sikEval(n *doc.Node) eval.Script {
	metadata := n.Get("metadata")
	script := eval.Script{
		ID:          strings.TrimSpace(metadata.Get("id", "name").Flat()),
		Description: metadata.Get("description", "name").Flat(),
		Details:     f.object(metadata),
		Source:      eval.Source{Position: f.at(n)},
	}
	for _, tag := range metadata.Get("tags").Items() {
		script.Tags = append(script.Tags, tag.Flat())
	}
	turn := eval.Interaction{Checks: f.checks(n.Get("checks"), inScript)}
	script.Messages, turn.UserMessage = f.evalInput(n)

	switch ideal := n.Get("ideal_response"); {
	case ideal.Is(doc.List) && !ideal.Blank():
		turn.ReferenceReply = optionalText(&ideal.Kids[0])
		if script.Details == nil {
			script.Details = eval.Object{}
		}
		script.Details["ideal_response"] = ideal.Value()
	case !ideal.Is(doc.List):
		turn.ReferenceReply = optionalText(ideal)
	}
	script.Interactions = []eval.Interaction{turn}
	return script
}

func (f *source) evalInput(n *doc.Node) (earlier []eval.Message, message string) {
	input := f.require(n, "input", "[{role: user, content: ...}]")
	if items := input.Items(); len(items) == 0 || !items[0].Has("role", "content") {
		return nil, input.Flat()
	}
	before := f.failures
	messages := f.messages(input)
	if f.failures > before {
		return nil, ""
	}
	last := len(messages) - 1
	if messages[last].Role != eval.RoleUser {
		f.failAt(input, "input ends with a message of role %s; end it with the user's message, which the candidate answers", messages[last].Role)
	}
	return messages[:last:last], messages[last].Content
}

// sikFields reads what only a check with check_type has, and names its score as the user named its type.
func (f *source) sikFields(n *doc.Node, spec *eval.CheckSpec) {
	typed := strings.ToLower(strings.TrimSpace(n.Get("check_type").Flat()))
	if spec.Name == "" && typed != spec.Type {
		spec.Name = typed
	}
	switch typed {
	case "python_function":
		f.failAt(n, "PYTHON_FUNCTION has no form in a file; use LAMBDA with lambda_str, or PYTHON_CODE_BLOCK_TESTS")
	case "llm":
		f.llmCheck(n, spec)
	}
}

// llmCheck turns sik-llm-eval's free-form question to a model into a criterion, which has a verdict.
func (f *source) llmCheck(n *doc.Node, spec *eval.CheckSpec) {
	spec.Type, spec.Name = "criteria", cmp.Or(spec.Name, "llm")
	spec.Criteria = f.text(f.require(n, "eval_prompt", "Is the answer polite?"))
	if format := n.Get("response_format"); format != nil {
		f.warnAt(format, "response_format is ignored: the judge answers with a score and a justification")
	}
	// Only a model's name is taken: the host and the key are those of the user's own OPENAI_ variables.
	if name := n.Get("openai_model_name"); name != nil && len(f.options.Judges) == 0 && !f.remote {
		model := f.resolved(name, eval.Model{Provider: "openai", Model: f.text(name)})
		model.Parameters = f.object(n.Get("openai_model_params"))
		spec.Judge = &model
	}
}
