package suite

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
)

const (
	everyCheckEval = `metadata: {name: Sums, tags: [maths]}
input: [{role: system, content: Be brief.}, {role: user, content: 42}]
ideal_response: [four, 4]
checks:
  - {check_type: match, value: 4, negate: true, metadata: {a: b}}
  - {check_type: CONTAINS, value: a, data_path: "response['a']"}
  - {check_type: REGEX, pattern: '(?<=a)b'}
  - {check_type: LAMBDA, lambda_str: "lambda x: True"}
  - {check_type: PYTHON_CODE_BLOCKS_PRESENT, min_code_blocks: 2}
  - {check_type: PYTHON_CODE_BLOCK_TESTS, success_threshold: 0.5, code_setup: import re, code_tests: [assert True], code_test_timeout: 2}
  - {check_type: PRECISION_SCORE}
  - {check_type: RECALL_SCORE, success_threshold: null}
  - {check_type: F1_SCORE, return_precision_recall: true, data_path: {actual_response: response, ideal_response: ideal_response}}
  - {check_type: MAX_F1_SCORE}
  - {check_type: TOOL_CALL, name: add, arguments: {a: 2}}
  - {check_type: LLM, eval_prompt: Is it right, openai_model_name: m}
  - {check_type: TOXICITY}
`
	plainEval = "metadata: {name: Plain}\ninput: hi\nchecks: {check_type: CONTAINS, value: a}\n"
)

func TestEveryEvalCheckIsRead(t *testing.T) {
	folder{"e.yaml": everyCheckEval, "c.yaml": "{candidate_type: OPENAI, model: m}"}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "e.yaml", "c.yaml"), "e.yaml:17: toxicity needs an LLM judge")
	s, warnings := mustLoad(t, Options{Judges: []string{"openai/j"}}, "e.yaml", "c.yaml")
	wantSame(t, "warnings", warnings, "")
	script := s.Scripts[0]
	turn := script.Interactions[0]
	wantSame(t, "names", strings.Join(namesOf(turn.Checks, eval.CheckSpec.ScoreName), " "),
		"match contains regex lambda python_code_blocks_present python_code_block_tests precision_score recall_score f1_score max_f1_score tool_call llm toxicity")
	wantSame(t, "code tests", turn.Checks[5], eval.CheckSpec{
		Type: "python_code_block_tests", Threshold: new(0.5), CodeSetup: "import re", CodeTests: []string{"assert True"}, CodeTestTimeout: eval.Duration(2 * time.Second),
	})
	wantSame(t, "tool call", turn.Checks[10], eval.CheckSpec{Type: "tool_call", Tool: "add", Arguments: eval.Object{"a": json.Number("2")}})
	wantSame(t, "input", []string{script.ID, script.Tags[0], script.Messages[0].Content, turn.UserMessage}, []string{"Sums", "maths", "Be brief.", "42"})
	wantSame(t, "ideals", script.Details["ideal_response"], any([]any{"four", json.Number("4")}))
	wantSame(t, "no reference judge", s.Rules[0].SkipReference, true)
}

func TestEveryEvalMeetsEveryCandidate(t *testing.T) {
	folder{
		"all/evals/a.yaml": plainEval, "all/evals/b.yaml": plainEval,
		"all/models/a.yaml": "metadata: {name: G}\ncandidate_type: openai\nparameters: {model: g, temperature: [0, 1], stop: [a, b]}",
		"all/models/b.yaml": "candidate_type: ANTROPIC_TOOLS\nmodel_name: c\ntool_choice: required\n" +
			"tools: [{name: w, parameters: [{name: unit, param_type: str, valid_values: [C, F], required: true}]}]",
		"all/models/c.yaml": "metadata: {name: S}\ncandidate_type: OPENAI_SERVER\nendpoint_url: http://127.0.0.1:1/\nparameters:",
		"own.yaml":          "targets: all/models/*.yaml\nscripts: all/evals",
	}.enter(t)
	for _, paths := range []string{"all", "all/evals all/models/*.yaml", "own.yaml"} {
		s, _ := mustLoad(t, Options{}, strings.Fields(paths)...)
		wantSame(t, "targets", targetsIn(s), []string{"G temperature=0", "G temperature=1", "anthropic/c", "S"})
		wantSame(t, "ids", idsIn(s), []string{"Plain", "Plain#2"})
		wantSame(t, "named after the folder", s.Name == "evals", paths != "own.yaml")
		wantSame(t, "conversations", len(planOf(s)), 8)
		wantSame(t, "parameters", s.Targets[0].Chat.Model.Parameters, eval.Object{"temperature": json.Number("0"), "stop": []any{"a", "b"}})
		wantSame(t, "tool", string(s.Targets[2].Chat.Tools[0].Parameters),
			`{"type":"object","properties":{"unit":{"type":"string","enum":["C","F"]}},"required":["unit"]}`)
		wantSame(t, "server", s.Targets[3].Chat.Model.BaseURL, "http://127.0.0.1:1/")
	}
}

func TestScriptsOptionServesCandidatesToo(t *testing.T) {
	folder{"e.yaml": plainEval, "c.yaml": "{candidate_type: OPENAI, model: m}"}.enter(t)
	s, _ := mustLoad(t, Options{Scripts: "e.yaml"}, "c.yaml")
	wantSame(t, "plan", planOf(s), []string{"Plain@openai/m"})
}

func TestUnusableEvalsAndCandidatesSayWhatToDo(t *testing.T) {
	folder{
		"e.yaml": plainEval, "c.yaml": "{candidate_type: OPENAI, model: m}", "hf.yaml": "candidate_type: HUGGING_FACE_ENDPOINT",
		"nameless.yaml": "candidate_type: ANTHROPIC", "idle.yaml": "input: [{role: user, content: a}]",
		"function.yaml": "input: a\nchecks: [{check_type: PYTHON_FUNCTION}]",
	}.enter(t)
	for paths, want := range map[string]string{
		"e.yaml": "candidate file", "c.yaml": "nothing to answer", "e.yaml hf.yaml": "OPENAI_SERVER",
		"e.yaml nameless.yaml": "model_name is missing", "idle.yaml c.yaml": "would check nothing", "function.yaml c.yaml": "use LAMBDA",
	} {
		wantText(t, mustRefuse(t, Options{}, strings.Fields(paths)...), want)
	}
}
