package suite

import (
	"path/filepath"
	"strings"
	"testing"

	"audition/internal/corpus"
)

func TestUpstreamFilesLoad(t *testing.T) {
	const framework, sik = "levelapp/framework/", "sik-llm-eval/examples/"
	for _, c := range []struct {
		paths, scripts       string
		conversations, turns int
	}{
		{framework + "schema/workflow_configuration.yaml", "", 1, 3},
		{framework + "schema/workflow_configuration_later.yaml", "", 1, 3},
		{framework + "template/workflow_configuration.yaml", "", 3, 3},
		{framework + "readme-template", "", 1, 4},
		{framework + "readme-schema/workflow_config.yaml", framework + "readme-schema/scripts.json", 1, 4},
		{framework + "readme-schema", "", 1, 4},
		{framework + "schema/workflow_configuration.yaml", "dialogues.json", 100, 854},
		{"levelapp/service", "", 2, 2},
		{sik + "evals " + sik + "candidates", "", 18, 3},
		{sik + "evals " + sik + "candidates/additional_examples/[aom]*.yaml", "", 12, 3},
		{"qa.jsonl lex-eval/guardrails", "", 1000, 1000},
		{"stsb.jsonl", "", 1000, 1000},
	} {
		t.Run(c.paths, func(t *testing.T) {
			var o Options
			if c.scripts != "" {
				o.Scripts = corpus.Path(t, c.scripts)
			}
			s, warnings := mustLoad(t, o, namesOf(strings.Fields(c.paths), func(name string) string { return corpus.Path(t, name) })...)
			turns := 0
			for _, script := range s.Scripts {
				turns += len(script.Interactions)
			}
			wantSame(t, "conversations and turns", []int{len(planOf(s)), turns}, []int{c.conversations, c.turns})
			if filepath.Ext(strings.Fields(c.paths)[0]) != ".jsonl" && strings.Contains(warnings, "unknown key") {
				t.Error(warnings)
			}
		})
	}
	unsupported := corpus.Path(t, sik+"candidates/additional_examples/hugging_face_endpoint_mistral_a10g.yaml")
	wantText(t, mustRefuse(t, Options{}, corpus.Path(t, sik+"evals"), unsupported), "OPENAI_SERVER")
}
