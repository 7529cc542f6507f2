package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
)

func withCommand(args ...string) eval.Suite {
	return eval.Suite{Targets: []eval.TargetSpec{{Command: &eval.CommandSpec{Args: args}}}}
}

func asJSON(s eval.Suite) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func TestOrdinaryArgumentsAreNoSecrets(t *testing.T) {
	s := withCommand("docker", "run", "-u", "1000:1000", "--max-tokens", "100000000", "--tokenizer", "cl100k_base", "--key-file", "keys/shop-2026.pem",
		"--password-stdin", "--key", "customer_id", "--stop-token=</s>", "TOKENIZERS_PARALLELISM=false", "http://127.0.0.1:8000/hooks/orders?code=GB", "task-list-for-the-support-agent-2026")
	if got := asJSON(MaskSuite(s)); got != asJSON(s) {
		t.Errorf("got %s", got)
	}
}

func TestAMaskedSuiteComesBackAsItWas(t *testing.T) {
	t.Setenv("SHELL_TOKEN", `dummy "quoted" 1`)
	t.Setenv("DATABASE_URL", "postgresql://app:postgres@db/shop")
	s := withCommand("bot", "--password", "dummy", "--api-key=dummy-flag-2", "${SHELL_TOKEN}")
	s.Scripts = []eval.Script{{ID: "s", Interactions: []eval.Interaction{{
		UserMessage: `Is ${SHELL_TOKEN} the same as dummy "quoted" 1? See postgresql://app:postgres@db/shop`,
		Checks:      []eval.CheckSpec{{Type: "contains", Value: json.RawMessage(`"dummy \"quoted\" 1"`)}},
	}}}}
	original := asJSON(s)
	masked := MaskSuite(s)
	if stored := asJSON(masked); strings.Contains(stored, "dummy") || strings.Contains(stored, ":postgres@") || !strings.Contains(stored, "postgresql") {
		t.Errorf("stored %s", stored)
	}
	if asJSON(s) != original || asJSON(MaskSuite(masked)) != asJSON(masked) {
		t.Errorf("masking changed its input, or masking twice gave %s", asJSON(MaskSuite(masked)))
	}
	if got := asJSON(RestoreSuite(masked, func() *eval.Suite { return &s })); got != original {
		t.Errorf("restored %s", got)
	}
	withoutFiles := RestoreSuite(masked, nil)
	if err := Missing(withoutFiles, false); err == nil || !strings.Contains(err.Error(), "${SECRET_API_KEY}") {
		t.Errorf("playing it gives %v", err)
	}
	if err := Missing(withoutFiles, true); err != nil {
		t.Errorf("scoring needs no target, but gives %v", err)
	}
}

func TestAMaskTakesOnlyTheVariableThatItNames(t *testing.T) {
	t.Setenv("SHELL_TOKEN", canary)
	s := eval.Suite{Name: "${SHELL_TOKEN}", Origin: eval.Origin{Masks: []eval.Mask{{Label: "${SHELL_TOKEN}", Checksum: checksum(canary)}}}}
	if got := RestoreSuite(s, func() *eval.Suite { return &eval.Suite{} }); got.Name != s.Name {
		t.Errorf("got %s", got.Name)
	}
}

func TestEveryScriptsCredentialIsMaskedHoweverMany(t *testing.T) {
	var s eval.Suite
	for i := range 2 * mostInScripts {
		payload := eval.Object{"token": fmt.Sprintf("dummy-token-%03d", i)}
		s.Scripts = append(s.Scripts, eval.Script{ID: fmt.Sprint(i), Interactions: []eval.Interaction{{RequestPayload: payload}}})
	}
	masked := MaskSuite(s)
	if strings.Contains(asJSON(masked), "dummy") || !strings.Contains(asJSON(s), "dummy-token-199") {
		t.Errorf("stored %s", asJSON(masked))
	}
	if got := Of(&s).ForScript(&s.Scripts[199]).Mask("dummy-token-199"); strings.Contains(got, "dummy") {
		t.Errorf("a reply keeps %s", got)
	}
	restored := RestoreSuite(masked, func() *eval.Suite { return &s })
	if Missing(restored, false) == nil || Missing(restored, true) != nil {
		t.Error("it can be scored again, but not played")
	}
}
