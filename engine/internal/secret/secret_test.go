package secret

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"audition/engine/eval"
)

const canary = "dummy-canary-71"

func suiteWith(variables map[string]string, s eval.Suite) *Set {
	s.Env = func(name string) (string, bool) { value, found := variables[name]; return value, found }
	return Of(&s)
}

func headerSecret(value string) *Set {
	bot := &eval.HTTPSpec{Headers: map[string]string{"X-Shop": "${SHOP}"}}
	return suiteWith(map[string]string{"SHOP": value}, eval.Suite{Targets: []eval.TargetSpec{{HTTP: bot}}})
}

func TestEverySourceOfSecretsIsKnown(t *testing.T) {
	t.Setenv("UNUSED_TOKEN", "ambient-value-1")
	envFile := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(envFile, []byte("OTHER_SECRET=from-the-env-file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	set := suiteWith(map[string]string{
		"TENANT": "header-value", "URL_KEY": "query-value", "BODY_PASS": "body-value", "REGION": "north-europe", "LITERAL": "typed-value",
		"OPENAI_API_KEY": "provider-value\n", "MINE": "named-value", "MONGO": "mongodb://u:database-value@a:1,b:2/x", "ARG_TOKEN": "argument-value",
	}, eval.Suite{
		Targets: []eval.TargetSpec{
			{HTTP: &eval.HTTPSpec{URL: "http://b/${REGION}?k=${URL_KEY}", Headers: map[string]string{"X": "${TENANT}"}, Body: []byte(`{"a":["${BODY_PASS}"]}`)}},
			{Command: &eval.CommandSpec{Args: []string{"bot", "${ARG_TOKEN}"}}},
		},
		Rules:      []eval.Rules{{Judges: []eval.Model{{Provider: "openai"}}, Checks: []eval.CheckSpec{{Judge: &eval.Model{APIKeyEnv: "MINE"}}}}},
		Repository: &eval.Repository{URI: "${MONGO}"},
		Origin:     eval.Origin{Literals: []eval.Literal{{Name: "LITERAL"}}, EnvFiles: []string{envFile}},
	})
	got := set.Mask("header-value query-value body-value north-europe typed-value provider-value named-value database-value argument-value ambient-value-1 from-the-env-file")
	want := "${TENANT} ${URL_KEY} ${BODY_PASS} north-europe ${LITERAL} ${OPENAI_API_KEY} ${MINE} ${PASSWORD} ${ARG_TOKEN} ${UNUSED_TOKEN} ${OTHER_SECRET}"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestEscapedSpellingsAreMasked(t *testing.T) {
	set := headerSecret(`p/ä "x"+<1>`)
	for _, spelled := range []string{
		`p/ä "x"+<1>`, `p/ä \"x\"+<1>`, `p\/ä \"x\"+<1>`, `p/\u00e4 \"x\"+<1>`, `p/ä \"x\"+\u003c1\u003e`, `p/ä \\\"x\\\"+<1>`,
		`p%2F%C3%A4+%22x%22%2B%3C1%3E`, `p%2F%C3%A4%20%22x%22%2B%3C1%3E`, `p/ä &#34;x&#34;+&lt;1&gt;`,
		`p\/\u00e4 \"x\"+<1>`, `p/%C3%A4%20%22x%22%2B%3C1%3E`, `p/ä &quot;x&quot;+&lt;1&gt;`,
	} {
		if got := set.Mask("(" + spelled + ")"); got != "(${SHOP})" {
			t.Errorf("%s became %s", spelled, got)
		}
	}
}

func TestMask(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"test", "a test of the latest", "a test of the latest"},
		{"12345", "order 12345", "order 12345"},
		{"s3cr3t", "it is s3cr3t", "it is ${SHOP}"},
		{"Bearer " + canary, "bad token " + canary, "bad token ${SHOP}"},
		{canary, canary + canary, "${SHOP}${SHOP}"},
		{"", "anything", "anything"},
	} {
		if got := headerSecret(c.secret).Mask(c.text); got != c.want {
			t.Errorf("%q in %q: got %q", c.secret, c.text, got)
		}
	}
}

func TestOverlappingSecretsLeaveNothing(t *testing.T) {
	set := (*Set)(nil).WithNamed("A", "abcdefgh").WithNamed("B", "efgh12345678").WithNamed("DB_PASSWORD", "PASSWORD")
	if got := set.Mask(set.Mask("abcdefgh12345678 PASSWORD")); got != "${A}${B} ${DB_PASSWORD}" {
		t.Errorf("got %s", got)
	}
}

func TestCookiesStayWithTheirConversation(t *testing.T) {
	parent := headerSecret(canary)
	if got := parent.With("cookie-value").Mask(canary + " cookie-value"); got != "${SHOP} ${COOKIE}" {
		t.Errorf("the child gave %s", got)
	}
	if got := parent.Mask("cookie-value"); got != "cookie-value" {
		t.Errorf("the parent gave %s", got)
	}
}

func TestShortPasswordIsHiddenInItsAddress(t *testing.T) {
	if got := (*Set)(nil).WithAddress("http://me:pw@bot/").Mask("pw at http://me:pw@bot/ bWU6cHc="); got != "pw at http://me:${PASSWORD}@bot/ ${BASIC_AUTH}" {
		t.Errorf("got %s", got)
	}
}

func TestAUserWithoutAPasswordIsAKey(t *testing.T) {
	for _, address := range []string{"https://live-71:@bot/", "wss://live-71@bot/"} {
		if got := (*Set)(nil).WithAddress(address).Mask("live-71 bGl2ZS03MTo="); got != "${PASSWORD} ${BASIC_AUTH}" {
			t.Errorf("%s: got %s", address, got)
		}
	}
	if !(*Set)(nil).WithAddress("https://bot.example?from=ann@example.com").Empty() {
		t.Error("a host was taken for a key")
	}
}

func TestHeadersWithCredentialsAreHiddenWhateverTheirValue(t *testing.T) {
	got := headerSecret(canary).Headers(http.Header{
		"Authorization": {"Bearer x"}, "X-Api-Key": {"k"}, "Cookie": {"a=1; b=2"}, "Set-Cookie": {"a=1; Path=/", "b=2"},
		"X-Echo": {canary}, "X-Ratelimit-Remaining-Tokens": {"90"},
	})
	want := map[string]string{
		"Authorization": "Bearer ${AUTHORIZATION}", "X-Api-Key": "${X_API_KEY}", "Cookie": "a=${COOKIE}; b=${COOKIE}",
		"Set-Cookie": "a=${COOKIE}; Path=/, b=${COOKIE}", "X-Echo": "${SHOP}", "X-Ratelimit-Remaining-Tokens": "90",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func leakyTurn() eval.Turn {
	headers := map[string]string{"X": canary}
	return eval.Turn{
		UserMessage: canary, Answered: true, ReferenceReply: new(canary), ReferenceMetadata: eval.Object{"a": canary},
		Reply: eval.Reply{
			Text: canary, Reasoning: canary, Metadata: eval.Object{canary: []any{map[string]any{"deep": canary}}},
			ToolCalls: []eval.ToolCall{{Name: "f", Arguments: []byte(`{"a":"` + canary + `"}`)}}, Contexts: []eval.Context{{ID: canary, Text: canary}},
			Exchanges: []eval.Exchange{{URL: canary, RequestBody: canary, ResponseBody: canary, Error: canary, RequestHeaders: headers, ResponseHeaders: headers}},
		},
		Scores: []eval.Score{{
			Name: canary, Reason: "got dummy-can…", Expected: canary, Actual: canary, Trace: &eval.Trace{Prompt: canary, Answers: []string{canary}, Notes: []string{canary}},
			Fields: []eval.Field{{Path: canary, Expected: canary, Actual: canary, Reason: canary}},
		}},
	}
}

func TestTurnIsMaskedThroughoutAndTheOriginalKept(t *testing.T) {
	turn := leakyTurn()
	stored, err := json.Marshal(headerSecret(canary).Turn(turn))
	if err != nil || strings.Contains(string(stored), "dummy") {
		t.Errorf("got %s, %v", stored, err)
	}
	if !reflect.DeepEqual(turn, leakyTurn()) {
		t.Error("the original changed")
	}
}

func TestStreamedHalfOfASecretIsHidden(t *testing.T) {
	if got := headerSecret(canary).Turn(eval.Turn{Reply: eval.Reply{Text: "it is dummy-cana"}}).Text; got != "it is ${SHOP}" {
		t.Errorf("got %s", got)
	}
}

func TestUnmaskRestoresAStoredReply(t *testing.T) {
	set, turn := headerSecret(canary), leakyTurn()
	turn.Exchanges = nil
	if got := set.Restore(set.Turn(turn)).Reply; !reflect.DeepEqual(got, turn.Reply) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkMaskWithNoMatch(b *testing.B) {
	set, text := headerSecret(canary).WithNamed("KEY", "sk-proj-0123456789abcdefghij"), strings.Repeat("grade this reply ", 120)
	b.ReportAllocs()
	for b.Loop() {
		set.Mask(text)
	}
}

func TestAShortPasswordIsMaskedUnlessItIsAStockOne(t *testing.T) {
	t.Setenv("MAIL_PASSWORD", "hunter2")
	t.Setenv("DB_PASSWORD", "shop")
	bot := &eval.HTTPSpec{URL: "http://ann:tulip@b/", Body: []byte(`{"a":"${ANN_PASS} ${TEST_PASSWORD} ${PASSENGER}"}`)}
	set := suiteWith(map[string]string{"ANN_PASS": "letmein", "TEST_PASSWORD": "test", "PASSENGER": "smith"}, eval.Suite{Targets: []eval.TargetSpec{{HTTP: bot}}})
	if got := set.Mask("letmein hunter2 tulip test smith shop"); got != "${ANN_PASS} ${MAIL_PASSWORD} ${PASSWORD} test smith shop" {
		t.Errorf("got %s", got)
	}
}
