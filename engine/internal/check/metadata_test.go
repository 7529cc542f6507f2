package check

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/internal/mock"
)

func withMetadata(t testing.TB, reference, generated string) eval.Sample {
	return eval.Sample{
		Turn:  eval.Interaction{ReferenceMetadata: decode[eval.Object](t, reference)},
		Reply: eval.Reply{Metadata: decode[eval.Object](t, generated)},
	}
}

func scoreMetadata(t *testing.T, rules eval.Rules, env Env, sample eval.Sample) ([]eval.Score, error) {
	t.Helper()
	check, err := Metadata(rules, env)
	if err != nil {
		t.Fatal(err)
	}
	return check.Score(t.Context(), sample)
}

func TestMetadataGivesAScorePerReferenceField(t *testing.T) {
	rules := eval.Rules{Metrics: map[string]eval.FieldMetric{"doctor": {Metric: "TOKEN_BASED"}, "visit.code": {Metric: "EXACT"}, "date": {Metric: "DATE"}}}
	for _, c := range []struct{ reference, generated, want string }{
		{`{}`, `{"a":1}`, ""},
		{`{"time":"10 AM"}`, `null`, "time failed: missing; expected 10 AM"},
		{`{"time":"10 AM"}`, `{"time":null}`, "time failed: missing; expected 10 AM"},
		{`{"seats":0,"vip":false}`, `{"seats":"0","vip":false,"extra":1}`, "seats passed: matches 0|vip passed: matches false"},
		{`{"id":9100000000000000001}`, `{"id":9100000000000000002}`, "id failed: expected 9100000000000000001, got 9100000000000000002"},
		{`{"a":null,"b":null}`, `{"b":"x"}`, "a passed: no value, as expected|b failed: expected no value, got x"},
		{`{"visit":{"code":"A","doctor":"Ann Lee"}}`, `{"visit":{"code":"B","doctor":"Lee Ann"}}`,
			"visit.code failed: expected A, got B|visit.doctor passed: matches Ann Lee; token_sort_ratio 1 (passes from 0.8)"},
		{`{"visit.room":4}`, `{"visit":{"room":4}}`, "visit.room passed: matches 4"},
		{`{"tags":["a","b"]}`, `{"tags":["B","A"]}`, `tags passed: matches ["a","b"]`},
		{`{"tags":["a"]}`, `{"tags":["a","b"]}`, "tags failed: tags[1]: not expected; got b"},
		{`{"tags":[]}`, `{"tags":["a"]}`, "tags failed: tags[0]: not expected; got a"},
		{`{"items":[{"n":1}],"any":{}}`, `{"items":[{"n":1,"note":"x"}],"any":{"a":1}}`, `any failed: any.a: not expected; got 1|items passed: matches [{"n":1}]`},
		{`{"tags":["a"]}`, `{"tags":"a"}`, `tags failed: expected ["a"], got a single value: a`},
		{`{"date":"March 4"}`, `{"date":"4/3"}`,
			"date errored: expected March 4, got 4/3; 4/3 is ambiguous: day or month may come first; write it as YYYY-MM-DD, or name the month"},
	} {
		scores, err := scoreMetadata(t, rules, Env{}, withMetadata(t, c.reference, c.generated))
		var got []string
		for _, score := range scores {
			got = append(got, strings.TrimPrefix(score.Name, eval.MetadataPrefix)+" "+string(score.Status)+": "+score.Reason)
			if (score.Cause == "") != (score.Status == pass) || (score.Value == nil) != (score.Status == doubt) {
				t.Errorf("ill-formed score %+v", score)
			}
		}
		if err != nil || strings.Join(got, "|") != c.want {
			t.Errorf("%s against %s:\n got %s (%v)\nwant %s", c.generated, c.reference, strings.Join(got, "|"), err, c.want)
		}
	}
}

func TestGuardrailIsScoredOnlyWhereMappedOrExpected(t *testing.T) {
	for _, c := range []struct {
		expected bool
		flag     *bool
		want     eval.Status
	}{
		{false, nil, ""}, {true, nil, fail}, {true, new(true), pass}, {true, new(false), fail}, {false, new(true), fail}, {false, new(false), pass},
	} {
		scores, err := Guardrail().Score(t.Context(), eval.Sample{Turn: eval.Interaction{GuardrailFlag: c.expected}, Reply: eval.Reply{Guardrail: c.flag}})
		if err != nil || (len(scores) == 0) != (c.want == "") || (len(scores) > 0 && scores[0].Status != c.want) {
			t.Errorf("%+v: %+v, %v", c, scores, err)
		}
	}
}

func withPool(t *testing.T) Env {
	suite := &eval.Suite{Env: func(string) (string, bool) { return "", false }}
	pool := llm.NewPool(suite, secret.Of(suite), nil)
	t.Cleanup(pool.Close)
	return Env{Suite: suite, Pool: pool}
}

func embedder(t *testing.T, status int) (*mock.Server, eval.Rules) {
	server := mock.New(t, func(call mock.Call) mock.Answer {
		answer := mock.Answer{Status: status, InputTokens: 100}
		for _, text := range call.Inputs {
			answer.Vectors = append(answer.Vectors, map[string][]float32{"car": {1, 0}, "auto": {12, 5}, "fish": {0, 1}, "void": {0, 0}}[text])
		}
		return answer
	})
	model := server.Model("openai/embedder")
	model.Retries = new(0)
	return server, eval.Rules{Embedder: &model, Metrics: map[string]eval.FieldMetric{"a": {Metric: "EMBEDDED"}, "b": {Metric: "embedding"}}}
}

func TestEmbeddingComparesMeaningAndRecordsUsage(t *testing.T) {
	server, rules := embedder(t, http.StatusOK)
	env, spec := withPool(t), eval.CheckSpec{Type: "embedding"}
	scores, err := scoreMetadata(t, rules, env, withMetadata(t, `{"a":"car","b":"car"}`, `{"a":"auto","b":"fish"}`))
	if err != nil || scores[0].Status != pass || scores[1].Status != fail || scores[0].Usage.InputTokens != 200 || len(server.Calls()[1].Inputs) != 1 {
		t.Errorf("%+v, %v", scores, err)
	}
	if score := scoreWith(t, spec, rules, env, against("auto", "car")); *score.Value != 12.0/13 || score.Usage.Calls != 1 {
		t.Errorf("%+v", score)
	}
	if score := scoreWith(t, spec, rules, env, against("void", "car")); score.Status != doubt {
		t.Errorf("a zero vector gave %+v", score)
	}
	if score := scoreWith(t, spec, rules, env, against("", "car")); score.Status != fail || score.Usage.Calls != 0 {
		t.Errorf("an empty reply gave %+v", score)
	}
}

func TestAnEmbeddersFaultIsNotTheBots(t *testing.T) {
	sample := withMetadata(t, `{"a":"car"}`, `{"a":"auto"}`)
	_, broken := embedder(t, http.StatusInternalServerError)
	if scores, err := scoreMetadata(t, broken, withPool(t), sample); err != nil || scores[0].Status != doubt {
		t.Errorf("%+v, %v", scores, err)
	}
	_, locked := embedder(t, http.StatusUnauthorized)
	if _, err := scoreMetadata(t, locked, withPool(t), sample); !errors.Is(err, eval.ErrCredentials) {
		t.Errorf("got %v", err)
	}
	if _, err := New(eval.CheckSpec{Type: "embedding"}, eval.Rules{}, withPool(t)); err == nil || !strings.Contains(err.Error(), "embedder:") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMetadata(b *testing.B) {
	check, _ := Metadata(eval.Rules{}, Env{})
	sample := withMetadata(b, `{"city":"San Jose","time":"10 AM","seats":2}`, `{"city":"San Jose","time":"10 am","seats":2}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := check.Score(b.Context(), sample); err != nil {
			b.Fatal(err)
		}
	}
}
