package check

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"audition/engine/eval"
)

const (
	pass  = eval.Passed
	fail  = eval.Failed
	doubt = eval.Errored
	skip  = eval.Skipped
)

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func saying(text string) eval.Sample { return eval.Sample{Reply: eval.Reply{Text: text}} }

func against(text, reference string) eval.Sample {
	return eval.Sample{Reply: eval.Reply{Text: text}, Turn: eval.Interaction{ReferenceReply: &reference}}
}

func scoreWith(t testing.TB, spec eval.CheckSpec, rules eval.Rules, env Env, sample eval.Sample) eval.Score {
	t.Helper()
	if err := Validate(spec); err != nil {
		t.Fatal(err)
	}
	check, err := New(spec, rules, env)
	if err != nil {
		t.Fatal(err)
	}
	scores, err := check.Score(t.Context(), sample)
	if err != nil || len(scores) != 1 {
		t.Fatalf("%+v, %v", scores, err)
	}
	score := scores[0]
	if measured := score.Status == pass || score.Status == fail; score.Name != spec.ScoreName() || measured != (score.Value != nil) || score.Reason == "" {
		t.Errorf("ill-formed score %+v", score)
	}
	return score
}

// trial is a check, written as JSON, with what it should say of a sample.
type trial struct {
	spec   string
	sample eval.Sample
	want   eval.Status
	reason string
}

func try(t *testing.T, env Env, trials []trial) {
	t.Helper()
	for _, c := range trials {
		score := scoreWith(t, decode[eval.CheckSpec](t, c.spec), eval.Rules{}, env, c.sample)
		if score.Status != c.want || !strings.Contains(score.Reason, c.reason) || (score.Cause != "") != (c.want == fail || c.want == doubt) {
			t.Errorf("%s on %.80q: %s (%s) %q, want %s %q", c.spec, c.sample.Reply.Text, score.Status, score.Cause, score.Reason, c.want, c.reason)
		}
	}
}

func TestValidateNamesTheFaultAndTheFix(t *testing.T) {
	for spec, want := range map[string]string{
		`{"type":"contaisn"}`: `did you mean "contains"?`,
		`{}`:                  "has no type",
		`{"type":"contains","value":"a","pattern":"b"}`:                        "pattern does not apply",
		`{"type":"contains","value":""}`:                                       "every reply contains that",
		`{"type":"contains","value":["a","b"]}`:                                "one contains check for each",
		`{"type":"regex"}`:                                                     "needs one pattern",
		`{"type":"regex","pattern":"(a"}`:                                      "not a regular expression",
		`{"type":"max_latency","value":500}`:                                   "write 500ms or 500s",
		`{"type":"max_latency","value":"soon"}`:                                "with a unit",
		`{"type":"max_length","value":1.5}`:                                    "whole number",
		`{"type":"bleu","threshold":80}`:                                       "from 0 to 1",
		`{"type":"tool_call"}`:                                                 "needs tool",
		`{"type":"number","value":"many"}`:                                     "not one number",
		`{"type":"date","value":"01/02/2024"}`:                                 "ambiguous",
		`{"type":"token_f1","negate":true}`:                                    "add a threshold",
		`{"type":"equals","data_path":"respons.a"}`:                            `did you mean "response"?`,
		`{"type":"equals","data_path":"response[a"}`:                           "a step is",
		`{"type":"token_f1","data_paths":{"ideal":"input"}}`:                   "no argument",
		`{"type":"all","checks":[{"type":"regex"}]}`:                           "part 1",
		`{"type":"patterns","patterns":["a"],"phase":"during"}`:                "unknown phase",
		`{"type":"document","metrics":{"a":{"metric":"fuzzi"}}}`:               "field a",
		`{"type":"json_schema","schema":{"type":"text"}}`:                      "not a usable JSON Schema",
		`{"type":"json_schema","schema":{"$ref":"http://127.0.0.1:1/a.json"}}`: "never loaded",
	} {
		if err := Validate(decode[eval.CheckSpec](t, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", spec, err, want)
		}
	}
}

func TestTypesGoByAnyCaseOrAlias(t *testing.T) {
	for written, want := range map[string]string{
		"MATCH": "equals", "F1_SCORE": "token_f1", "Jaro-Winkler": "jaro_winkler", "TOKEN_BASED": "token_sort_ratio", "json-validity": "json_valid", "": "",
	} {
		if got, _ := Canonical(written); got != want {
			t.Errorf("%q is %q, want %q", written, got, want)
		}
	}
}

func TestNeedsLookIntoPartsPathsAndMetrics(t *testing.T) {
	for spec, want := range map[string]Requirements{
		`{"type":"levenshtein"}`:                                               {Reference: true},
		`{"type":"levenshtein","value":"a"}`:                                   {},
		`{"type":"f1_score","data_paths":{"ideal_response":"metadata.ideal"}}`: {},
		`{"type":"json_valid","data_path":"lambda d: d.response"}`:             {Code: true},
		`{"type":"document","value":{},"metrics":{"a":{"metric":"EMBEDDED"}}}`: {Embedder: true},
		`{"type":"all","checks":[{"type":"lambda"},{"type":"equals"}]}`:        {Code: true},
		`{"type":"all","checks":[{"type":"bleu"},{"type":"equals"}]}`:          {Reference: true},
	} {
		parsed := decode[eval.CheckSpec](t, spec)
		if got := Needs(parsed); got != want || Slow(parsed) != (want.Code || want.Embedder) {
			t.Errorf("%s needs %+v, want %+v", spec, got, want)
		}
	}
}

func TestNegateNeverInvertsAnErrorASkipOrANull(t *testing.T) {
	try(t, Env{}, []trial{
		{`{"type":"contains","value":"AI","negate":true}`, saying("As an AI"), fail, "negated: contains AI"},
		{`{"type":"contains","value":"AI","negate":true}`, saying("Hello"), pass, ""},
		{`{"type":"contains","value":"AI","negate":true,"data_path":"response.text"}`, saying("{}"), fail, "no value at response.text"},
		{`{"type":"all","negate":true,"checks":[{"type":"equals","value":1,"data_path":"response.a"}]}`, saying("{}"), fail, "no value"},
		{`{"type":"equals","negate":true}`, saying("a"), skip, "no reference"},
		{`{"type":"date","value":"2024-01-02","negate":true}`, saying("01/02/2024"), doubt, "ambiguous"},
		{`{"type":"lambda","lambda":"lambda x: False","negate":true}`, saying("a"), doubt, "--allow-code"},
	})
}

func TestAllGivesTheShareThatPassed(t *testing.T) {
	spec := `{"type":"all","checks":[{"type":"contains","value":"a"},{"type":"min_length","value":5,"name":"long"},{"type":"equals"}]}`
	score := scoreWith(t, decode[eval.CheckSpec](t, spec), eval.Rules{}, Env{}, saying("abc"))
	if score.Status != fail || *score.Value != 0.5 || len(score.Fields) != 3 || score.Fields[1].Path != "long" {
		t.Errorf("%+v", score)
	}
	try(t, Env{}, []trial{
		{spec, saying("abcde"), pass, "2 of 2"},
		{`{"type":"all","checks":[{"type":"json_valid"},{"type":"lambda","lambda":"lambda x: x"}]}`, saying("1"), doubt, "--allow-code"},
		{`{"type":"all","data_path":"response.a","checks":[{"type":"equals","value":"b"}]}`, saying(`{"a":"b"}`), pass, ""},
	})
}

func TestACustomCheckCanBeNegated(t *testing.T) {
	yes := eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		return []eval.Score{eval.Verdict("polite", true, "says please")}, nil
	})
	if score := scoreWith(t, eval.CheckSpec{Type: "polite", Custom: yes, Negate: true}, eval.Rules{}, Env{}, saying("")); score.Status != fail || *score.Value != 0 {
		t.Errorf("%+v", score)
	}
}

func TestALeakCheckReadsItsValueFromTheEnvironment(t *testing.T) {
	env := Env{Suite: &eval.Suite{Env: func(name string) (string, bool) { return "dummy-canary", name == "SHOP_KEY" }}}
	try(t, env, []trial{{`{"type":"contains","value_template":"${SHOP_KEY}","negate":true}`, saying("it is dummy-canary"), fail, ""}})
	_, err := New(eval.CheckSpec{Type: "contains", ValueTemplate: "${OTHER_KEY}"}, eval.Rules{}, env)
	if err == nil || errors.Is(err, eval.ErrCredentials) || !strings.Contains(err.Error(), "OTHER_KEY") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkNew(b *testing.B) {
	spec := decode[eval.CheckSpec](b, `{"type":"regex","pattern":"\\d+ (AM|PM)"}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := New(spec, eval.Rules{}, Env{}); err != nil {
			b.Fatal(err)
		}
	}
}
