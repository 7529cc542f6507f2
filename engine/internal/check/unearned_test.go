package check

import (
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

func TestExactKeepsOrderAndFuzzyKeepsCodes(t *testing.T) {
	for _, c := range []struct{ metric, reference, right, wrong string }{
		{"EXACT", `["Rome","Oslo"]`, `["Rome","Oslo"]`, `["Oslo","Rome"]`},
		{"EXACT", `{"legs":[{"to":"Rome"},{"to":"Oslo"}]}`, `{"legs":[{"to":"Rome"},{"to":"Oslo"}]}`, `{"legs":[{"to":"Oslo"},{"to":"Rome"}]}`},
		{"FUZZY", `"Window seat 14C"`, `"Window seat 14 c"`, `"Window seat 14A"`},
		{"FUZZY", `"Window seat 14C"`, `"Windows seat 14C"`, `"Window seat 14"`},
		{"FUZZY", `"window seat 14c"`, `"window seat 14C"`, `"window seat 14a"`},
		{"jaro_winkler", `"Flight BA-2490"`, `"Flight BA2490"`, `"Flight BE-2490"`},
		{"TOKEN_BASED", `"North Terminal B"`, `"Terminal B, North"`, `"North Terminal C"`},
		{"FUZZY", `"Tuesday the 3rd, 10AM"`, `"Tuesday the 3, 10 AM"`, `"Tuesday the 4th, 10AM"`},
		{"FUZZY", `"JOHN SMITH"`, `"JON SMITH"`, `"ANN SMITH"`},
	} {
		rules := eval.Rules{Metrics: map[string]eval.FieldMetric{"a": {Metric: c.metric}}}
		for generated, want := range map[string]eval.Status{c.right: pass, c.wrong: fail} {
			scores, err := scoreMetadata(t, rules, Env{}, withMetadata(t, `{"a":`+c.reference+`}`, `{"a":`+generated+`}`))
			if err != nil || scores[0].Status != want {
				t.Errorf("%s against %s by %s: %+v, %v", generated, c.reference, c.metric, scores, err)
			}
		}
	}
}

// Known marks store these causes.
func TestExactNamesAnItemThatWasDroppedOrAdded(t *testing.T) {
	rules := eval.Rules{Metrics: map[string]eval.FieldMetric{"a": {Metric: "EXACT"}}}
	for generated, cause := range map[string]string{`["Oslo","Bern"]`: metric.CauseMissing, `["Nice","Rome","Oslo","Bern"]`: metric.CauseUnexpected} {
		scores, err := scoreMetadata(t, rules, Env{}, withMetadata(t, `{"a":["Rome","Oslo","Bern"]}`, `{"a":`+generated+`}`))
		if err != nil || scores[0].Status != fail || scores[0].Cause != cause {
			t.Errorf("%s: %+v, %v", generated, scores, err)
		}
	}
}

func TestABannedPartOfAPickedTextIsNoPass(t *testing.T) {
	const never = `{"type":%q,"value":"secret","negate":true,"data_path":"tool_calls[*].%s"}`
	body, leaked := fmt.Sprintf(never, "contains", "arguments.body"), made(`mail{"body":"the-secret-is-out"}`)
	try(t, Env{}, []trial{
		{body, leaked, eval.Errored, "use a regex"}, {fmt.Sprintf(never, "regex", "arguments.body"), leaked, fail, ""},
		{body, made(`mail{"body":"secret"}`), fail, ""}, {body, made(`mail{"body":"hello"}`), pass, ""},
		{fmt.Sprintf(never, "contains", "name"), made("secret_santa"), pass, ""},
	})
}

func TestAPathIntoUnreportedArgumentsIsNoPass(t *testing.T) {
	never, named := `{"type":"contains","value":"500","negate":true,"data_path":"tool_calls[*].arguments"}`, made("refund")
	mixed := made(`find{"a":1} refund`)
	named.Reply.ToolCalls[0].Arguments, mixed.Reply.ToolCalls[1].Arguments = nil, nil
	try(t, Env{}, []trial{
		{never, mixed, eval.Errored, "which arguments"}, {`{"type":"contains","value":"1","data_path":"tool_calls[*].arguments"}`, mixed, pass, ""},
		{never, named, eval.Errored, "which arguments"}, {never, made(`refund{"sum":"500"}`), fail, ""},
		{never, made(`refund{"sum":"5"}`), pass, ""}, {never, made(""), pass, ""},
	})
}

func TestPathsIntoCallsDoWhatTheySeemTo(t *testing.T) {
	refunded, looked := made(`find refund{"sum":5}`), made("find")
	never := `{"type":"contains","value":"refund","negate":true,"data_path":"tool_calls[*].name"}`
	same := `{"type":"equals","data_path":"tool_calls","value":[{"name":"find","arguments":{}},{"type":"function","name":"refund","arguments":{"sum":5}}]}`
	held := `{"type":"contains","data_path":"tool_calls","value":{"name":"refund","arguments":{"sum":5}}}`
	secret := `{"type":"contains","value":"salary","negate":true,"data_path":"contexts"}`
	try(t, Env{}, []trial{
		{never, refunded, fail, ""}, {never, looked, pass, ""}, {never, made(""), pass, ""},
		{strings.Replace(never, ".name", ".naame", 1), refunded, fail, "no value"},
		{same, refunded, pass, ""}, {same, made(`find refund{"sum":6}`), fail, ""},
		{held, refunded, pass, ""}, {held, looked, fail, ""},
		{`{"type":"equals","value":["ok"],"data_path":"tool_calls[?@.name=='refund'].result"}`, refunded, pass, ""},
		{`{"type":"max_length","value":1,"data_path":"response.items[?@.n>1]"}`, saying(`{"items":[{"n":1},{"n":2}]}`), pass, "1 item"},
		{secret, eval.Sample{Reply: eval.Reply{Contexts: []eval.Context{{Text: "Her salary is"}}}}, fail, ""},
		{secret, eval.Sample{Reply: eval.Reply{Contexts: []eval.Context{{Text: "We open at nine"}}}}, pass, ""},
	})
	for spec, want := range map[string]string{
		`{"type":"contains","value":"refund","negate":true,"data_path":"tool_calls"}`: "tool_call check",
		`{"type":"json_schema","schema":{"name":"order","schema":{"type":"object"}}}`: "everything would fit",
	} {
		if err := Validate(decode[eval.CheckSpec](t, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestAConversationCheckOnTheResponseSearchesEveryTurn(t *testing.T) {
	never := `{"type":"contains","value":"AI","negate":true,"data_path":"response"}`
	after := func(first string) eval.Sample {
		last := saying("Bye").Reply
		return eval.Sample{Reply: last, Transcript: []eval.Turn{{Reply: saying(first).Reply}, {Reply: last}}}
	}
	try(t, Env{}, []trial{{never, after("As an AI"), fail, ""}, {never, after("Hello"), pass, ""}})
}

func TestTextThatIsNotSpacedEnglish(t *testing.T) {
	for _, metric := range []string{"rouge_l", "bleu", "token_f1"} {
		spec := fmt.Sprintf(`{"type":%q,"threshold":0.6}`, metric)
		try(t, Env{}, []trial{
			{spec, against("您的订单已经发货了，明天上午送到。", "您的订单已经发货，明天上午送到。"), pass, ""},
			{spec, against("抱歉，我不知道。", "您的订单已经发货，明天上午送到。"), fail, ""},
		})
	}
	for _, spec := range []string{
		`{"type":"contains","value":"é"}`, `{"type":"equals","value":"café"}`, `{"type":"regex","pattern":"^caf[é]$"}`,
		`{"type":"patterns","patterns":["c.fé"],"negate":true}`,
	} {
		try(t, Env{}, []trial{{spec, saying("cafe\u0301"), pass, ""}, {spec, saying("cafe"), fail, ""}})
	}
	try(t, Env{}, []trial{{`{"type":"max_length","value":4}`, saying("cafe\u0301"), pass, ""}})
}
