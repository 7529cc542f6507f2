package suite

import (
	"encoding/json"
	"slices"
	"testing"

	"audition/engine/eval"
)

func TestCasesAreFilledOnceAndAsText(t *testing.T) {
	folder{"s.yaml": botTarget + `scripts:
  - id: refund
    cases: orders.csv
    tags: "{{tags}}"
    tool_results: {find: [{when: {id: "{{order}}"}, result: {total: "{{total:json}}", raw: '{"note": "{{note}}"}'}}]}
    interactions:
      - user_message: "Refund {{ Order }}: {{note}} {{{{x}}"
        reference_tool_calls: [{tool: refund, arguments: {pattern: "{{total}}"}}]
        checks:
          - {type: regex, pattern: '^{{total}}|{{total:raw}}'}
          - {type: lambda, lambda: "lambda r: r == {{note}} or {{total}} > 1 or r == '{{order}}' or r == {{order}}"}
`, "orders.csv": "Orders\n\nid;order;total;note;tags\na;007;25.5;say \"{{total}}\" ${HOME};x, y\n"}.enter(t)
	for _, input := range []string{"s.yaml", "."} {
		s, _ := mustLoad(t, Options{OnlyScripts: []string{"refund"}}, input)
		script, turn := s.Scripts[0], s.Scripts[0].Interactions[0]
		wantSame(t, "ids", idsIn(s), []string{"refund/a"})
		wantSame(t, "tags", script.Tags, []string{"x", "y"})
		wantSame(t, "message", turn.UserMessage, `Refund 007: say "{{total}}" ${HOME} {{x}}`)
		wantSame(t, "arguments", (*turn.ReferenceToolCalls)[0].Arguments, eval.Object{"pattern": "25.5"})
		wantSame(t, "pattern", turn.Checks[0].Pattern, `^25\.5|25.5`)
		wantSame(t, "code", turn.Checks[1].Lambda, `lambda r: r == "say \"{{total}}\" ${HOME}" or 25.5 > 1 or r == '007' or r == "007"`)
		wantText(t, stored(t, s), `"total":25.5`, `{\"note\": \"say \\\"{{total}}\\\" ${HOME}\"}`)
		_, err := AcceptReply(script, 1, new("hi"), nil, nil)
		if err == nil {
			t.Fatal("a case's reply was accepted for all cases")
		}
		wantText(t, err.Error(), "change its row")
	}
}

func TestCaseIDsSurviveReorderingAndNewReferences(t *testing.T) {
	load := func(cases string) eval.Suite {
		folder{"s.yaml": botTarget + `scripts: [{id: r, cases: ` + cases + `, interactions: [{user_message: "{{q}}", reference_metadata: {n: "{{n}}"}}]}]`}.enter(t)
		s, _ := mustLoad(t, Options{}, "s.yaml")
		return s
	}
	first, second := load("[{q: a, n: 1}, {q: b, n: 2}, {q: b, n: 3}]"), idsIn(load("[{q: b, n: 3}, {q: b, n: 2}, {n: 9, q: a, note: x}]"))
	slices.Reverse(second)
	wantSame(t, "ids", second, idsIn(first))
	wantSame(t, "a lone number", first.Scripts[0].Interactions[0].ReferenceMetadata, eval.Object{"n": json.Number("1")})
}

func TestMistakesInCasesNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ table, check, want string }{
		{"q,total\na,1\n", `{type: contains, value: "{{totl}}"}`, `s.yaml:5: {{totl}} is no column of the cases; did you mean "total"?`},
		{"q,total\na,1\nb,\n", `{type: contains, value: "{{total}}"}`, "c.csv:3: total is empty"},
		{"q,total\na,1\nb\n", `{type: contains, value: "{{total}}"}`, "c.csv:3: this case has no total"},
		{"q,total\na,it's\n", `{type: lambda, lambda: "lambda r: '{{total}}' in r"}`, "c.csv:2: total would be read as code"},
		{"q,total\na,1\n", `{type: command, command: "check {{total}}"}`, "write it as a list"},
		{"q,total\na,x\n", `{type: equals, value: "{{total:json}}"}`, "c.csv:2: total must be JSON"},
		{"id,q\n1,a\n1,b\n", `json_valid`, `c.csv:3: the case on line 2 has the id "1" too`},
		{"q,Q\na,b\n", `json_valid`, "name the same column"},
		{"q\n", `json_valid`, "no cases"},
		{"x,y\n1,2\n", `json_valid`, `this line has "x, y"`},
	} {
		folder{"c.csv": c.table, "s.yaml": botTarget + "scripts:\n- cases: c.csv\n  interactions: {user_message: '{{q}}'}\n  checks: [" + c.check + "]"}.enter(t)
		wantText(t, mustRefuse(t, Options{}, "s.yaml"), c.want)
	}
}

func TestWhatIsNoCaseInATableIsRefused(t *testing.T) {
	const script = `scripts: [{cases: c.csv, interactions: [{user_message: "Refund {{order}} {{note}}", reference_reply: "Sent {{total}}"}]}]`
	for last, want := range map[string]string{
		"Total,55,x": "c.csv:4: this row is a total", "SUM:,1,": "is a total", ",55,": "is a total", "With VAT,,": "like a note", "c,#N/A,x": `total is "#N/A"`,
		"c,55,x": "", "total,7,x": "", "c,7,": "",
	} {
		folder{"c.csv": "order,total,note\na,25,x\nb,30,x\n" + last + "\n", "s.yaml": botTarget + script}.enter(t)
		if want == "" {
			mustLoad(t, Options{}, "s.yaml")
		} else {
			wantText(t, mustRefuse(t, Options{}, "s.yaml"), want)
		}
	}
}

func TestAnIDWithASlashStandsForItsCases(t *testing.T) {
	folder{"s.yaml": botTarget + "scripts: [{id: shop/refund, cases: [{id: a, n: 1}, {id: b, n: 2}], interactions: [{user_message: 'Refund {{n}}', reference_reply: ok}]}]"}.enter(t)
	s, _ := mustLoad(t, Options{OnlyScripts: []string{"shop/refund"}}, "s.yaml")
	wantSame(t, "ids", idsIn(s), []string{"shop/refund/a", "shop/refund/b"})
}
