package suite

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"audition/engine/eval"
)

func TestRowsAsPeopleSaveThemGiveTheCleanResult(t *testing.T) {
	const clean = "input,output,expected,label\nKöln?,\"a, b\",a,1\n007,,,0.5\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	const first, second = `{"input": "Köln?", "output": "a, b", "expected": "a", "label": true}`, `{"input": "007", "output": "", "expected": null, "label": 0.5}`
	files := folder{
		"clean.csv": clean, "bom.csv": "\ufeff" + clean, "utf16.csv": wide,
		"crlf.csv": strings.ReplaceAll(clean, "\n", "\r\n"), "cr.csv": strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons.csv": "sep=;\ninput;output;expected;label\nKöln?;a, b;a;1\n007;;;0,5",
		"tabs.tsv":       "input\toutput\texpected\tlabel\nKöln?\ta, b\ta\t1\n007\t\t\t0.5",
		"title.CSV":      "Output,,,\n\n Input ,OUTPUT,Expected Output,Label,\n,,,\nKöln?,\"a, b\",a,1,\n\n007,,,0.5,\n",
		"typed.csv":      "user_message, agent_reply, reference_reply, label\nKöln?, \"a, b\", a, pass\n007, , , .5\n",
		"lines.jsonl":    "\ufeff" + first + "\r\n\r\n" + second + "\r\n", "lines.json": first + "\n" + second,
		"list.json": "[" + first + "," + second + "]", "export.json": `{"queue": "q", "rows": [` + first + "," + second + "]}",
		"rows.yaml": "- {input: 'Köln?', output: 'a, b', expected: a, label: 1}\n- {input: 007, output: '', label: .5}",
	}
	files.enter(t)
	for name := range files {
		rows, warnings, err := LoadRows(name, Options{})
		if err != nil || len(warnings) > 0 {
			t.Errorf("%s: %v %v", name, err, warnings)
		}
		wantSame(t, name, rows, []eval.Row{{Input: "Köln?", Output: "a, b", Expected: new("a"), Label: new(1.0)}, {Input: "007", Label: new(0.5)}})
	}
}

func TestAmbiguousRowsNameTheCause(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"comma.csv":    {"Title\ninput,output\na,b\nc,d, e\n", "comma.csv:4: this row has 3 cells but the header on line 2 has 2"},
		"quote.csv":    {"input,output\na,b\nc,\"d\ne,f\n", "quote.csv:3: a quoted cell is not closed"},
		"both.csv":     {"input,output\na,27\" screen\nc,\"d\ne,f\n", "both.csv:3: a quoted cell is not closed"},
		"latin.csv":    {"input,output\nK\xf6ln,b\n", "latin.csv:2: is not UTF-8"},
		"headless.csv": {"a,b\n", "has no header"},
		"bare.csv":     {"input,output\n", "no rows"},
		"twice.csv":    {"input,output,Output\na,b,c\n", `twice.csv:1: both "output" and "Output"`},
		"short.csv":    {"input,output\na,b\nTotal\n", "short.csv:3: output is missing"},
		"cut.jsonl":    {"{\"input\": \"a\", \"output\": \"b\"}\n\n{\"input\": \"a\n", "cut.jsonl:3: is not valid JSON"},
	} {
		folder{name: c.text}.enter(t)
		_, _, err := LoadRows(name, Options{})
		if err == nil {
			t.Fatalf("%s was accepted", name)
		}
		wantText(t, err.Error(), c.want)
	}
}

const answeredRow = `{"input": "q", "output": "a", "expected": "a", "context": "c", "label": 1}` + "\n"

func TestEvaluatorsTakeThePlaceOfTheDefaultJudge(t *testing.T) {
	folder{"r.jsonl": answeredRow}.enter(t)
	s, _ := mustLoad(t, Options{}, "r.jsonl")
	contexts := []eval.Context{{Text: "c"}}
	wantSame(t, "turn", s.Scripts[0].Interactions[0], eval.Interaction{
		UserMessage: "q", ReferenceReply: new("a"), Contexts: contexts, Recorded: &eval.Reply{Text: "a", Contexts: contexts}, Label: new(1.0),
	})
	wantSame(t, "default", judgesIn(s.Rules[0]), []string{"offline"})

	s, _ = mustLoad(t, Options{Evaluators: []string{"BLEU", "chrf"}}, "r.jsonl")
	wantSame(t, "metrics", s.Rules[0], eval.Rules{Attempts: 1, Checks: []eval.CheckSpec{{Type: "bleu"}, {Type: "chrf"}}})

	s, _ = mustLoad(t, Options{Evaluators: []string{"relevance"}, Judges: []string{"openai/j"}}, "r.jsonl")
	wantSame(t, "only the template is asked", s.Rules[0].SkipReference, true)
	wantText(t, mustRefuse(t, Options{Evaluators: []string{"relevance"}}, "r.jsonl"), "needs an LLM judge")
}

func TestAGapInTheRowsDoesNotHoldUpTheRest(t *testing.T) {
	folder{"gap.csv": "input,output,expected\na,b,b\nc,d,\n", "none.csv": "input,output,expeted\na,b,b\n"}.enter(t)
	s, warnings := mustLoad(t, Options{}, "gap.csv")
	wantSame(t, "rows", len(s.Scripts), 2)
	wantText(t, warnings, "gap.csv:3: this row has nothing to be checked against")
	wantText(t, mustRefuse(t, Options{}, "none.csv"), "would check nothing")
}

func TestATotalBelowTheRowsIsNotScored(t *testing.T) {
	folder{"r.csv": "id,input,output,label\n1,a,{},1\nTotal,,,1\n"}.enter(t)
	wantText(t, mustRefuse(t, Options{Evaluators: []string{"json_valid"}}, "r.csv"), "r.csv:3: this row has neither input nor output")
}

func TestLabelsOnAnotherScaleAreAllDropped(t *testing.T) {
	folder{"r.jsonl": answeredRow + strings.Replace(answeredRow, "1}", "4.5}", 1)}.enter(t)
	s, warnings := mustLoad(t, Options{}, "r.jsonl")
	wantSame(t, "label", s.Scripts[0].Interactions[0].Label, nil)
	wantText(t, warnings, `r.jsonl:2: the label "4.5"`)
	wantText(t, mustRefuse(t, Options{StrictLabels: true}, "r.jsonl"), `r.jsonl:2: the label "4.5"`)
}

func TestEvaluationCalls(t *testing.T) {
	call := func(name, config string) string {
		return "evaluator_name: " + name + "\nevaluator_config: " + config + "\ninputs: [" + answeredRow + "]"
	}
	for text, want := range map[string]eval.CheckSpec{
		call("accuracy", "{type: ':llm_judge', criteria: facts}"): {Type: "criteria", Name: "accuracy", Criteria: "facts", Threshold: new(0.5)},
		call("toxicity", "{}"):                {Type: "toxicity"},
		call("toxicity", "{threshold: 0.9}"):  {Type: "toxicity", Threshold: new(0.9)},
		call("json-validity", "{type: code}"): {Type: "all", Name: "json-validity", Checks: []eval.CheckSpec{{Type: "json_valid"}}},
		call("shape", "{type: code, checks: [{type: min_length, length: 2}, {type: keyword_contains, keywords: [a]}]}"): {
			Type: "all", Name: "shape", Checks: []eval.CheckSpec{
				{Type: "min_length", Value: []byte("2")},
				{Type: "all", Name: "keyword_contains", Checks: []eval.CheckSpec{{Type: "contains", Name: "a", Value: []byte(`"a"`)}}},
			},
		},
	} {
		folder{"c.yaml": text}.enter(t)
		s, _ := mustLoad(t, Options{Judges: []string{"openai/j"}}, "c.yaml")
		wantSame(t, text, s.Rules[0].Checks, []eval.CheckSpec{want})
	}
	folder{"c.yaml": call("anything", "{type: code}")}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "c.yaml"), "would pass anything")
}

func TestUsersTemplatesAndGuardrails(t *testing.T) {
	folder{
		"mine/tone.yaml": "name: tone\ndescription: Kind\nthreshold: 0.7\ntemplate: 'Rate {{output}}'",
		"rude.yaml":      "{name: rude, type: pattern, phase: after, action: warn, patterns: [idiot]}",
		"s.yaml":         botTarget + oneScript + "judges: openai/j\nevaluators: mine\nchecks: [tone, rude.yaml]",
		"r.jsonl":        answeredRow,
	}.enter(t)
	want := []eval.CheckSpec{
		{Type: "llm_judge", Name: "tone", Template: "Rate {{output}}", Scale: 10, Threshold: new(0.7)},
		{Type: "patterns", Name: "rude", Patterns: []string{"idiot"}, Phase: "after"},
	}
	s, _ := mustLoad(t, Options{}, "s.yaml")
	wantSame(t, "in a suite", s.Rules[0].Checks, want)
	s, _ = mustLoad(t, Options{EvaluatorDirs: []string{"mine"}, Evaluators: []string{"Tone", "rude.yaml"}, Judges: []string{"openai/j"}}, "r.jsonl")
	wantSame(t, "as options", s.Rules[0].Checks, want)
	listed, err := Templates([]string{"mine"})
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "listed", listed, []Template{{Name: "tone", Description: "Kind", Check: want[0]}})
}

func TestARowsExpectedCallKeepsItsArgumentsInEveryDialect(t *testing.T) {
	for _, call := range []string{
		`{"name": "find", "arguments": {"n": 42}}`,
		`{"function": {"name": "find", "arguments": "{\"n\": 42}"}}`,
		`{"function": {"name": "find"}, "arguments": {"n": 42}}`,
		`{"functionCall": {"name": "find", "args": {"n": 42}}}`,
	} {
		folder{"rows.jsonl": `{"input": "Hi", "output": "Done", "tools_called": ["find"], "expected_tools": [` + call + "]}\n"}.enter(t)
		s, _ := mustLoad(t, anyReply, "rows.jsonl")
		want := []eval.ExpectedCall{{Tool: "find", Arguments: eval.Object{"n": json.Number("42")}}}
		wantSame(t, call, *s.Scripts[0].Interactions[0].ReferenceToolCalls, want)
	}
}
