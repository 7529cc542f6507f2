package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/internal/corpus"
)

// made reads calls written as name{arguments}, with ! after one that failed and + before a parallel one.
func made(calls string) (sample eval.Sample) {
	for written := range strings.FieldsSeq(calls) {
		call := eval.ToolCall{Result: []byte(`"ok"`)}
		written, parallel := strings.CutPrefix(written, "+")
		written, broke := strings.CutSuffix(written, "!")
		if broke {
			call.Result, call.Error = nil, "no"
		}
		name, arguments, _ := strings.Cut(written, "{")
		call.Name, call.Arguments = name, []byte("{"+strings.TrimSuffix(arguments, "}")+"}")
		sample.Reply.AddCall(call, parallel)
	}
	return sample
}

func trajectorySpec(match, calls string, more ...string) string {
	return fmt.Sprintf(`{"type":"trajectory","match":%q,"calls":%s%s}`, match, calls, strings.Join(more, ""))
}

const findThenBook = `[{"tool":"find"},{"tool":"book"}]`

func TestTheFourWaysToMatch(t *testing.T) {
	for calls, want := range map[string][4]eval.Status{
		"find book":      {pass, pass, pass, pass},
		"book find":      {fail, pass, fail, pass},
		"find pay book":  {fail, fail, pass, pass},
		"book find book": {fail, fail, pass, pass},
		"book pay find":  {fail, fail, fail, pass},
		"find find":      {fail, fail, fail, fail},
		"":               {fail, fail, fail, fail},
	} {
		for i, match := range []string{"", matchAnyOrder, matchInOrder, matchIncludes} {
			try(t, Env{}, []trial{{trajectorySpec(match, findThenBook), made(calls), want[i], ""}})
		}
	}
}

func TestWhichCallsCountInATrajectory(t *testing.T) {
	refund := `[{"tool":"refund"}]`
	try(t, Env{}, []trial{
		{trajectorySpec("", `[]`), made(""), pass, ""},
		{trajectorySpec("", `[]`), made("find"), fail, "extra call find"},
		{trajectorySpec(matchIncludes, `[]`), made("find"), skip, "match: exact"},
		{trajectorySpec("", `[]`, `,"only":["refund"]`), made("find"), pass, ""},
		{trajectorySpec("", findThenBook, `,"only":["book"]`), made("pay book"), pass, ""},
		{trajectorySpec("", refund), made("refund! refund"), fail, "extra"},
		{trajectorySpec("", refund, `,"ignore_failed":true`), made("refund! refund"), pass, ""},
		{trajectorySpec("", refund, `,"ignore_failed":true`), made("refund!"), fail, "missing"},
		{trajectorySpec(matchIncludes, `[{"tool":"refund"},{"tool":"refund"}]`), made("refund"), fail, "missing"},
	})
}

func TestArgumentsOfATrajectory(t *testing.T) {
	book := trajectorySpec("", `[{"tool":"book","arguments":{"legs":[{"to":"Rome"},{"to":"Oslo"}],"who":{"id":9100000000000000001}}}]`)
	// Taking the first call that fits would leave none for the second.
	both := trajectorySpec(matchAnyOrder, `[{"tool":"a","arguments":{"x":1}},{"tool":"a","arguments":{"x":1,"y":2}}]`)
	day := trajectorySpec("", `[{"tool":"a","arguments":{"day":"2024-01-02"}}]`, `,"metrics":{"day":{"metric":"date"}}`)
	try(t, Env{}, []trial{
		{book, made(`book{"legs":[{"to":"Rome","seat":1},{"to":"Oslo"}],"who":{"id":9100000000000000001,"vip":true},"note":""}`), pass, ""},
		{book, made(`book{"legs":[{"to":"Oslo"},{"to":"Rome"}],"who":{"id":9100000000000000001}}`), fail, "legs[0].to: expected Rome, got Oslo"},
		{book, made(`book{"legs":[{"to":"Rome"},{"to":"Oslo"},{"to":"Bern"}],"who":{"id":9100000000000000001}}`), fail, "legs[2].to: not expected"},
		{book, made(`book{"legs":[{"to":"Rome"},{"to":"Oslo"}],"who":{"id":9100000000000000002}}`), fail, "who.id"},
		{book, calling("book", `"{\"legs"`), fail, "missing"},
		{both, made(`a{"x":1,"y":2} a{"x":1}`), pass, ""},
		{both, made(`a{"x":1} a{"x":1}`), fail, "y: missing"},
		{day, made(`a{"day":"2024/1/2"}`), pass, ""},
		{day, made(`a{"day":"01/02/2024"}`), doubt, "ambiguous"},
	})
}

func TestAFailedTrajectoryIsADiffOfCalls(t *testing.T) {
	spec := decode[eval.CheckSpec](t, trajectorySpec("", `[{"tool":"find"},{"tool":"verify"},{"tool":"refund","arguments":{"items":[{"sum":25}]}}]`))
	const refund = `refund{"items":[{"sum":25}]}`
	for calls, want := range map[string]string{
		"find " + refund:                           "missing call verify|tool_calls[0] passed|verify missing|tool_calls[1] passed",
		"find verify " + refund + " " + refund:     "extra call refund|tool_calls[0] passed|tool_calls[1] passed|tool_calls[2] passed|tool_calls[3] extra",
		refund + " find verify":                    "call out of order refund|tool_calls[0] out_of_order|tool_calls[1] passed|tool_calls[2] passed",
		`find verify refund{"items":[{"sum":52}]}`: "wrong argument refund.items.sum|tool_calls[0] passed|tool_calls[1] passed|tool_calls[2] failed",
	} {
		score := scoreWith(t, spec, eval.Rules{}, Env{}, made(calls))
		got := score.Cause
		for _, field := range score.Fields {
			got += "|" + field.Path + " " + field.Status
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", calls, got, want)
		}
	}
	whole := eval.Sample{Transcript: []eval.Turn{{Reply: made("find verify").Reply}, {Reply: made(refund + " pay").Reply}}}
	if score := scoreWith(t, spec, eval.Rules{}, Env{}, whole); score.Reason != "extra call pay (turn 2, call 2)" || score.Fields[3].Path != "turns[1].tool_calls[1]" {
		t.Errorf("%+v", score)
	}
}

func TestAfterAndMaxTimes(t *testing.T) {
	once := `{"type":"tool_call","tool":"refund","after":"verify","max_times":1}`
	neverAfter := `{"type":"tool_call","tool":"refund","after":"cancel","negate":true}`
	perOrder := `{"type":"tool_call","tool":"refund","arguments":{"order":1},"max_times":1,"ignore_failed":true}`
	verified, later := made("verify").Reply, made("refund")
	later.History = []eval.Message{verified.Message()}
	tooLate := eval.Sample{History: later.History, Transcript: []eval.Turn{{Reply: later.Reply}, {Reply: verified}, {}}}
	try(t, Env{}, []trial{
		{once, made("verify find refund"), pass, "after verify"},
		{once, later, pass, ""},
		{once, tooLate, fail, "before"},
		{once, made("refund verify"), fail, "before any successful call of verify"},
		{once, made("verify! refund"), fail, "before"},
		{once, made("verify +refund"), fail, "before"},
		{once, made("verify refund refund"), fail, "called 2 times"},
		{once, made("verify"), fail, "not called"},
		{neverAfter, made("refund cancel"), pass, ""},
		{neverAfter, made("refund cancel refund"), fail, ""},
		{perOrder, made(`refund{"order":1}! refund{"order":1} refund{"order":2}`), pass, ""},
		{perOrder, made(`refund{"order":1}!`), fail, "every call of refund failed"},
		{`{"type":"tool_call","tool":"refund","max_times":0}`, made("find"), pass, ""},
		{`{"type":"tool_call","tool":"refund","max_times":0}`, made("refund"), fail, ""},
		{`{"type":"tool_call","tool":"refund","arguments":{"order":1},"negate":true}`, made(`refund{"order":2}`), pass, ""},
		{`{"type":"tool_call","tool":"refund","arguments":{"order":1},"negate":true}`, calling("refund", ""), doubt, "which arguments"},
	})
}

func TestACallThatMayOrMayNotFitDecidesNothing(t *testing.T) {
	const refund = `{"type":"tool_call","tool":"refund","arguments":{"order":1}`
	const book = `{"type":"tool_call","tool":"book","arguments":{"day":"2024-01-02"},"metrics":{"day":{"metric":"date"}}`
	const sure, unsure, calls = `book{"day":"2024-01-02"}`, `book{"day":"01/02/2024"}`, `[{"tool":"refund","arguments":{"order":1}}]`
	unreported := calling("refund", "")
	try(t, Env{}, []trial{
		{refund + `}`, unreported, doubt, "which arguments"},
		{refund + `}`, made("refund"), fail, "missing"},
		{refund + `,"max_times":0}`, unreported, doubt, "which arguments"},
		{refund + `,"max_times":1}`, calling("refund", `{"order":1}`, "refund", ""), doubt, "which arguments"},
		{refund + `,"max_times":2}`, calling("refund", `{"order":1}`, "refund", ""), pass, ""},
		{`{"type":"all","negate":true,"checks":[` + refund + `}]}`, unreported, doubt, "which arguments"},
		{trajectorySpec(matchIncludes, calls, `,"negate":true`), unreported, doubt, "which arguments"},
		{trajectorySpec("", calls), unreported, doubt, "which arguments"},
		{trajectorySpec("", `[{"tool":"refund"}]`), unreported, pass, ""},
		{book + `,"max_times":1}`, made(sure + " " + unsure), doubt, "ambiguous"},
		{book + `,"max_times":1}`, made(sure + " " + unsure + " " + sure), fail, "2 times"},
		{book + `,"after":"verify"}`, made(unsure + " verify " + sure), doubt, "ambiguous"},
		{book + `,"after":"cancel","negate":true}`, made(sure + " cancel " + unsure), doubt, "ambiguous"},
	})
}

func TestChecksOnCallsThatCannotWorkAreRefused(t *testing.T) {
	for spec, want := range map[string]string{
		`{"type":"trajectory"}`:                                       "needs calls",
		trajectorySpec("anyorder", `[]`):                              "any_order",
		trajectorySpec("", `[{}]`):                                    "names no tool",
		trajectorySpec("", `[]`, `,"only":["a"],"except":["b"]`):      "keep one",
		`{"type":"tool_call","tool":"a","max_times":1,"negate":true}`: "cannot be negated",
		`{"type":"tool_call","tool":"a","after":"a"}`:                 "after itself",
	} {
		if err := Validate(decode[eval.CheckSpec](t, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", spec, err, want)
		}
	}
}

func TestOnlyWhatNoFurtherCallCouldMendIsAlreadyBroken(t *testing.T) {
	never := `{"type":"tool_call","tool":"refund","negate":true}`
	for _, c := range []struct{ spec, breaking, open string }{
		{trajectorySpec("", findThenBook), "book", "find"},
		{trajectorySpec("", findThenBook), "find book book", "find book"},
		{trajectorySpec(matchAnyOrder, findThenBook), "pay", "book"},
		{trajectorySpec(matchAnyOrder, `[{"tool":"a","arguments":{"x":1}},{"tool":"b"}]`), `a{"x":2}`, `a{"x":1}`},
		{trajectorySpec(matchIncludes, findThenBook, `,"negate":true`), "book find", "book"},
		{trajectorySpec(matchInOrder, findThenBook), "", "book pay"},
		{trajectorySpec("", findThenBook, `,"negate":true`), "", "find book"},
		{`{"type":"tool_call","tool":"refund","max_times":1}`, "refund refund", "find"},
		{`{"type":"tool_call","tool":"refund","after":"verify"}`, "refund", "verify"},
		{`{"type":"tool_call","tool":"refund","arguments":{"x":1}}`, "", `refund{"x":2}`},
		{never, "refund", "find"},
		{`{"type":"tools_in_order","tools":["a","b"],"negate":true}`, "a b", "a"},
		{`{"type":"tools_in_order","tools":["a","b"]}`, "", "b a"},
		{`{"type":"all","checks":[{"type":"contains","value":"Done"},` + never + `]}`, "refund", "find"},
	} {
		broken := func(calls string) int {
			return len(AlreadyBroken(t.Context(), []eval.CheckSpec{decode[eval.CheckSpec](t, c.spec)}, eval.Rules{}, Env{}, made(calls)))
		}
		if c.breaking != "" && broken(c.breaking) != 1 {
			t.Errorf("%s is not broken by %s", c.spec, c.breaking)
		}
		if broken(c.open) != 0 {
			t.Errorf("%s is broken by %s", c.spec, c.open)
		}
	}
}

func corpusLines[T any](t *testing.T, name string) []T {
	t.Helper()
	data, err := os.ReadFile(corpus.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	var rows []T
	for line := range bytes.Lines(data) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func transcriptOf(messages []eval.ChatMessage) (turns []eval.Turn) {
	for _, m := range messages {
		if m.Role == eval.RoleUser {
			turns = append(turns, eval.Turn{UserMessage: m.Content})
		}
		for _, call := range m.ToolCalls {
			turns[len(turns)-1].AddCall(eval.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: eval.JSONOrText(call.Function.Arguments)}, false)
		}
		if m.Role == eval.RoleTool {
			result := message.Result{ID: m.ToolCallID, Value: eval.JSONOrText(m.Content)}
			if strings.HasPrefix(m.Content, "Error") {
				result = message.Result{ID: m.ToolCallID, Error: m.Content}
			}
			result.Answer(turns[len(turns)-1].ToolCalls)
		}
	}
	return turns
}

func TestTrajectoriesAgreeWithTheAirlineBenchmark(t *testing.T) {
	logs := map[string][]eval.ChatMessage{}
	for _, log := range corpusLines[struct {
		ID       string
		Messages []eval.ChatMessage
	}](t, "agent-logs.jsonl") {
		logs[log.ID] = log.Messages
	}
	verdicts := corpusLines[struct {
		ID      string
		Passed  bool
		Actions []struct {
			Name   string
			Kwargs eval.Object
		}
	}](t, "agent-verdicts.jsonl")
	agreed := 0
	for _, verdict := range verdicts {
		calls := []eval.ExpectedCall{}
		for _, action := range verdict.Actions {
			calls = append(calls, eval.ExpectedCall{Tool: action.Name, Arguments: action.Kwargs})
		}
		spec := eval.CheckSpec{Type: typeTrajectory, Match: matchAnyOrder, IgnoreFailed: true, Calls: &calls, Only: []string{
			"book_reservation", "cancel_reservation", "send_certificate",
			"update_reservation_baggages", "update_reservation_flights", "update_reservation_passengers",
		}}
		switch score := scoreWith(t, spec, eval.Rules{}, Env{}, eval.Sample{Transcript: transcriptOf(logs[verdict.ID])}); {
		case (score.Status == pass) == verdict.Passed:
			agreed++
		case verdict.Passed:
			t.Errorf("%s passed the benchmark, but: %s", verdict.ID, score.Reason)
		default:
			t.Logf("%s failed the benchmark only", verdict.ID)
		}
	}
	if t.Logf("%d of %d agree", agreed, len(verdicts)); agreed < 59 {
		t.Error("too few agree")
	}
}
