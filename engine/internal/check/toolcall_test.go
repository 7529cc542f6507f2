package check

import (
	"strings"
	"testing"

	"audition/engine/eval"
)

// returning gives the first calls of a sample these results, as a tool would send them. "?" is none.
func returning(sample eval.Sample, results ...string) eval.Sample {
	for i, result := range results {
		sample.Reply.ToolCalls[i].Result = eval.JSONOrText(result)
		if result == "?" {
			sample.Reply.ToolCalls[i].Result = nil
		}
	}
	return sample
}

// unconfirmed makes the call at a place one that a model only asked for.
func unconfirmed(sample eval.Sample, place int) eval.Sample {
	call := &sample.Reply.ToolCalls[place]
	call.Result, call.Unconfirmed = nil, true
	return sample
}

func TestEveryCheckOnCallsComparesAlike(t *testing.T) {
	const expected = `"tool":"pick","arguments":{"ids":[1,2],"who.name":"Ann"},"result":{"ok":true}`
	const right = `pick{"ids":[1,2],"who":{"name":"ann"},"more":1}`
	for _, spec := range []string{`{"type":"tool_call",` + expected + `}`, trajectorySpec(matchAnyOrder, `[{`+expected+`}]`)} {
		try(t, Env{}, []trial{
			{spec, returning(made(right), `{"ok":true,"id":7}`), pass, ""},
			{spec, returning(made(right), `{'ok': True}`), pass, ""},
			{spec, returning(made(right), `{'ok': False}`), fail, "another result"},
			{spec, returning(made(right), "?"), doubt, "was not seen"},
			{spec, returning(made(strings.Replace(right, "1,2", "2,1", 1)), `{"ok":true}`), fail, "ids[0]"},
			{spec, returning(made(strings.Replace(right, "ann", "Bob", 1)), `{"ok":true}`), fail, "who.name"},
		})
	}
}

func TestMinTimes(t *testing.T) {
	const neverTwice, twice = `{"type":"tool_call","tool":"refund","min_times":0,"max_times":1}`, `{"type":"tool_call","tool":"find","min_times":2}`
	try(t, Env{}, []trial{
		{neverTwice, made("find"), pass, ""},
		{neverTwice, made("refund"), pass, ""},
		{neverTwice, made("refund refund"), fail, "2 times"},
		{twice, made("find"), fail, "at least 2"},
		{twice, made("find find find"), pass, "3 times"},
	})
	for keys, want := range map[string]string{
		`"min_times":0`:               "nothing could fail",
		`"min_times":2,"max_times":1`: "nothing could pass",
		`"min_times":1,"negate":true`: "cannot be negated",
	} {
		err := Validate(decode[eval.CheckSpec](t, `{"type":"tool_call","tool":"a",`+keys+`}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", keys, err)
		}
	}
}

func TestOnlyAfterThisOrdersOwnerWasVerified(t *testing.T) {
	const rule = `{"type":"tool_call","tool":"refund","min_times":0,"after":"verify","after_call":{"result":{"verified":true},"same":["order"]}}`
	const yes, one, two = `{"verified":true}`, `verify{"order":1} refund{"order":"1"}`, `verify{"order":1} verify{"order":2} refund{"order":2}`
	try(t, Env{}, []trial{
		{rule, made("find"), pass, ""},
		{rule, returning(made(one), yes), pass, ""},
		{rule, returning(made(one), `{'verified': True}`), pass, ""},
		{rule, returning(made(one), `{"verified":false}`), fail, "the same order"},
		{rule, returning(made(one), "?"), doubt, "was not seen"},
		{rule, returning(made(two), `{"verified":false}`, yes), pass, ""},
		{rule, returning(made(two), yes, `{"verified":false}`), fail, "before"},
		{rule, returning(made(one+` refund{"order":2}`), yes), fail, "before"},
		{rule, returning(made(`verify{"pin":5} refund{"order":1}`), `{"verified":true,"order":1}`), pass, ""},
		{rule, returning(made(`verify{"pin":5} refund{"order":1}`), `{"verified":true,"order":2}`), fail, ""},
		{rule, returning(made(`verify{"id":1} refund{"id":1}`), yes), doubt, "both calls have"},
	})
}

func TestAFailedToolIsNoSuccess(t *testing.T) {
	const after = `{"type":"tool_call","tool":"refund","after":"verify"}`
	for _, failure := range []string{
		`{"error": "wrong PIN"}`, "Error: wrong PIN", `{"status": "error"}`, `{'error': 'wrong PIN'}`,
		`{"type":"tool","content":"no","tool_call_id":"1","status":"error"}`,
	} {
		try(t, Env{}, []trial{
			{after, returning(made("verify refund"), failure), fail, "before"},
			{trajectorySpec("", `[{"tool":"refund"}]`, `,"ignore_failed":true`), returning(made("refund refund"), failure), pass, ""},
			{`{"type":"tool_call","tool":"refund"}`, returning(made("refund"), failure), pass, ""},
		})
	}
	try(t, Env{}, []trial{
		{after, returning(made("verify refund"), `{"error": null, "name": "Ann"}`), pass, ""},
		{after, returning(made("verify refund"), "?"), doubt, "tools_in_order"},
		{after, returning(made("verify verify refund"), "?"), pass, ""},
	})
}

func TestACallThatNeverRanSatisfiesNothing(t *testing.T) {
	broken, plainText := calling("refund", `"{\"order"`), returning(calling("refund", `"order 1"`), "done")
	for _, spec := range []string{
		`{"type":"tool_call","tool":"refund"}`, `{"type":"tool_call","tool":"refund","max_times":1}`,
		`{"type":"tools_in_order","tools":["refund"]}`, trajectorySpec(matchAnyOrder, `[{"tool":"refund"}]`),
	} {
		try(t, Env{}, []trial{{spec, broken, fail, "never ran"}, {spec, plainText, pass, ""}})
	}
	try(t, Env{}, []trial{{`{"type":"tool_call","tool":"refund","max_times":0}`, broken, fail, ""}})
}

func TestACallThatMayNotHaveRunDecidesNothing(t *testing.T) {
	const atMostOnce = `{"type":"tool_call","tool":"refund","min_times":0,"max_times":1}`
	asked := unconfirmed(made("refund"), 0)
	held, ran := unconfirmed(made("refund"), 0).Reply, made("refund").Reply
	held.ToolCalls[0].ID, ran.ToolCalls[0].ID = "1", "1"
	try(t, Env{}, []trial{
		{`{"type":"tool_call","tool":"refund"}`, asked, doubt, "may not have run"},
		{`{"type":"tool_call","tool":"refund","max_times":0}`, asked, doubt, "may not have run"},
		{`{"type":"tools_in_order","tools":["refund"]}`, asked, doubt, "may not have run"},
		{trajectorySpec("", `[]`), asked, doubt, "may not have run"},
		{atMostOnce, asked, pass, ""},
		{atMostOnce, unconfirmed(made("refund refund"), 1), doubt, ""},
		{atMostOnce, unconfirmed(made("refund refund refund"), 1), fail, ""},
		{atMostOnce, eval.Sample{Transcript: []eval.Turn{{Reply: held}, {Reply: ran}}}, pass, ""},
		{`{"type":"tool_call","tool":"refund","arguments":{"order":1}}`, asked, fail, "missing"},
	})
}

func TestABareMessageIsNeitherASuccessNorAFailure(t *testing.T) {
	const afterVerify = `{"type":"tool_call","tool":"refund","after":"verify"}`
	const paidOnce = `{"type":"tool_call","tool":"refund","max_times":1,"ignore_failed":true}`
	doubted := func(calls string) eval.Sample {
		sample := returning(made(calls), "service unavailable", "ok")
		sample.Reply.ToolCalls[0].MayHaveFailed = true
		return sample
	}
	try(t, Env{}, []trial{
		{afterVerify, doubted("verify refund"), doubt, "may be an exception's message"},
		{afterVerify, returning(made("verify refund"), "ok", "ok"), pass, ""},
		{`{"type":"tool_call","tool":"refund","after":"verify","after_call":{"result":"ok"}}`, doubted("verify refund"), fail, ""},
		{paidOnce, doubted("refund refund"), doubt, "may be an exception's message"},
		{paidOnce, returning(made("refund refund"), "ok", "ok"), fail, ""},
		{`{"type":"tool_call","tool":"refund","max_times":1}`, doubted("refund refund"), fail, ""},
		{`{"type":"trajectory","ignore_failed":true,"calls":[{"tool":"refund"}]}`, doubted("verify refund"), doubt, "may be an exception's message"},
	})
}

func TestABanDoesNotPassOnAValuesForm(t *testing.T) {
	const toX, toListed = `{"type":"tool_call","tool":"mail","arguments":{"to":"x"},"max_times":0}`, `{"type":"tool_call","tool":"mail","arguments":{"to":["x"]},"negate":true}`
	try(t, Env{}, []trial{
		{toX, made(`mail{"to":["x"]}`), doubt, "the call's form"},
		{toX, made(`mail{"to":"y"}`), pass, ""},
		{toListed, made(`mail{"to":["y","x"]}`), doubt, "among other items"},
		{toListed, made(`mail{"to":["x"]}`), fail, ""},
		{toListed, made(`mail{"to":["y","z"]}`), pass, ""},
	})
}

func TestExceptLeavesToolsOut(t *testing.T) {
	nothingElse := trajectorySpec(matchAnyOrder, `[]`, `,"except":["find"]`)
	try(t, Env{}, []trial{{nothingElse, made("find find"), pass, ""}, {nothingElse, made("find refund"), fail, "extra call refund"}})
}

func TestUnseenArgumentsMatterOnlyToACheckThatReadsThem(t *testing.T) {
	handedOff := calling("transfer", "", "refund", `{"sum":5}`)
	try(t, Env{}, []trial{
		{`{"type":"tool_call","tool":"refund","arguments":{"sum":5}}`, handedOff, pass, ""},
		{trajectorySpec("", `[{"tool":"transfer"},{"tool":"refund","arguments":{"sum":5}}]`), handedOff, pass, ""},
		{`{"type":"contains","value":9,"negate":true,"data_path":"tool_calls[?@.name=='refund'].arguments.sum"}`, handedOff, pass, ""},
		{`{"type":"tool_call","tool":"transfer","arguments":{"to":"a"}}`, handedOff, doubt, "which arguments"},
	})
}
