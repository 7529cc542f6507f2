package tap_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/tap"
)

func TestAReplacementHoldsInLaterRequests(t *testing.T) {
	second := `call_2 pay {"id":"42"}`
	r := newRig(t, inOrder(asks(pay), done, asks(second)))
	r.script.ReplaceResults = map[string][]eval.ToolResult{"pay": {
		{When: json.RawMessage(`{"id":"43"}`), Error: "never"}, {Error: "declined", Once: true},
	}}
	first := r.turn("Refund it", chat("", "pay", hello), chat("", "pay", hello, ran(pay, "paid")))
	want(t, "calls", outline(first.ToolCalls), "pay!declined")
	want(t, "the real result", string(first.ToolCalls[0].Replaced.Result), `"paid"`)

	history := []string{hello, ran(pay, "paid"), user("Again")}
	later := r.turn("Again", chat("", "pay", history...), chat("", "pay", append(history, ran(second, "paid"))...))
	want(t, "an entry that answers once", outline(later.ToolCalls), "pay=paid")
	want(t, "what the model was told", r.provider.Calls()[3].Field(`messages.#(role=="tool")#.content`).Raw, `["declined","paid"]`)

	r.turn("And?", chat("", "pay", user("Earlier, [call_pay] returned: paid"), user("And?")))
	want(t, "where the history has become text", r.provider.Calls()[4].Field("messages.1.content").Str, "Earlier, [call_pay] returned: declined")

	turns := []eval.Turn{{Reply: first}, {Reply: later}}
	wantIn(t, "the entry that fitted no call", tap.UnusedReplacement(&r.script, turns), "entry 1 for pay was never used")
}

func TestAReplacementFindsItsResultInAText(t *testing.T) {
	account := assistant(`Calling call_look {"id":"42"}, call_pay {"id":"42"}`)
	told := func(observation string, results map[string][]eval.ToolResult) (string, error) {
		r := newRig(t, inOrder(asks(look, pay)))
		r.script.ReplaceResults = results
		_, err := r.try(eval.Request{}, r.sending("/chat/completions", chat("", "look pay", hello), chat("", "look pay", hello, account, user(observation))))
		calls := r.provider.Calls()
		return calls[len(calls)-1].Field("messages.@reverse.0.content").Str, err
	}
	declined := []eval.ToolResult{{Error: "declined"}}
	text, _ := told("Observation:\n42\n42", map[string][]eval.ToolResult{"pay": declined})
	want(t, "the second of two that are alike", text, "Observation:\n42\ndeclined")
	text, _ = told("Observation: 42\n42", map[string][]eval.ToolResult{"look": {{Error: "down\n42"}}, "pay": declined})
	want(t, "both", text, "Observation: down\n42\ndeclined")

	text, err := told("Observation:\n42\npaid\nin full", map[string][]eval.ToolResult{"pay": declined})
	wantIn(t, "where it cannot be found", err, "cannot change the result of pay")
	want(t, "the model never hears the real result", text, "Refund it")
}

func TestAReplacementSetsAnthropicsMarkOfAFailure(t *testing.T) {
	r := newRig(t, inOrder(asks(look, pay)))
	r.script.ReplaceResults = map[string][]eval.ToolResult{"pay": {{Error: "declined"}}, "look": {{Result: json.RawMessage(`{"total":1}`)}}}
	const head = `{"model":"m","system":[{"type":"text","text":"You refund."}],"tools":[{"name":"pay","input_schema":{}}],"messages":[{"role":"user","content":"Hi"}`
	reply := r.turnAt("/messages", "Hi", head+"]}", head+`,{"role":"user","content":[`+
		`{"type":"tool_result","tool_use_id":"call_look","content":"no such order","is_error":true},`+
		`{"type":"tool_result","tool_use_id":"call_pay","content":[{"type":"text","text":"paid"}]}]}]}`)
	want(t, "calls", outline(reply.ToolCalls), `look={"total":1} pay!declined`)
	want(t, "what the model was told", r.provider.Calls()[1].Field("messages.1.content.#.[content,is_error]").Raw, `[["{\"total\":1}",false],["declined",true]]`)
	want(t, "unused", tap.UnusedReplacement(&r.script, []eval.Turn{{Reply: reply}}), nil)
}

func TestEditsReachThePromptWhereverItStands(t *testing.T) {
	from := eval.Setup{Prompt: "You refund.\nIt is 10:00.\nBe brief.", Tools: []eval.ToolDefinition{{Name: "pay"}}}
	to := eval.Setup{Model: "old", Prompt: "You refund.\nVerify first.\nIt is 10:00.", Tools: []eval.ToolDefinition{{Name: "verify", Description: "Checks"}, {Name: "pay"}}}
	const sent, wanted = `"You refund.\nIt is 11:30.\nBe brief."`, "You refund.\nVerify first.\nIt is 11:30."
	for _, c := range []struct{ route, body, prompt, tools string }{
		{"/chat/completions", `"messages":[{"role":"developer","content":[{"type":"text","text":%s}]},%s],"tools":[{"type":"function","function":{"name":"pay"}}]`, "messages.0.content", "tools.#.function.name"},
		{"/responses", `"instructions":%s,"input":[%s],"tools":[{"type":"function","name":"pay"}]`, "instructions", "tools.#.name"},
		{"/responses", `"input":[{"role":"system","content":%s},%s],"tools":[{"type":"function","name":"pay"}]`, "input.0.content", "tools.#.name"},
		{"/messages", `"system":[{"type":"text","text":%s}],"messages":[%s],"tools":[{"name":"pay"}]`, "system", "tools.#.name"},
	} {
		r := newRig(t, inOrder(), func(s *eval.TapSpec) { s.Edits = []eval.SetupEdit{{From: from, To: to}} })
		body := `{"model":"new",` + fmt.Sprintf(c.body, sent, hello) + "}"
		another := strings.Replace(body, "You refund", "You greet", 1)
		r.turnAt(c.route, "", body, another)
		calls := r.provider.Calls()
		want(t, c.prompt, calls[0].Field(c.prompt).Str, wanted)
		want(t, "tools and model", calls[0].Field(c.tools).Raw+calls[0].Model, `["verify","pay"]old`)
		want(t, "another agent's request", calls[1].Body, another)
	}
}

func TestReplay(t *testing.T) {
	r := newRig(t, inOrder(asks(pay)))
	turn := func(prompt, result string) func() string {
		return r.sending("/chat/completions", chat(prompt, "pay", hello), chat(prompt, "pay", hello, ran(pay, result)))
	}
	original, _ := r.try(eval.Request{}, turn("Be kind.", "paid"))
	r.restart()
	timed, _ := r.try(eval.Request{}, turn("It is 2026-03-01 09:15:02.5. We close at 17:00.", "paid"))
	masked := append([]eval.Exchange{}, original.Exchanges...)
	masked[1].ResponseBody = strings.Replace(masked[1].ResponseBody, "Done", "${SECRET}", 1)
	for _, c := range []struct {
		name    string
		request eval.Request
		act     func() string
		live    int
		notice  string
	}{
		{"the same", eval.Request{Replay: original.Exchanges}, turn("Be kind.", "paid"), 0, ""},
		{"another result", eval.Request{Replay: original.Exchanges}, turn("Be kind.", "refused"), 1, "so 1 call went live"},
		{"another prompt", eval.Request{Replay: original.Exchanges}, turn("Be curt.", "paid"), 2, "so 2 calls went live"},
		{"another prompt, in a retry", eval.Request{Replay: original.Exchanges, Retrying: true}, turn("Be curt.", "paid"), 0, "under the earlier prompt"},
		{"a prompt that tells the time", eval.Request{Replay: timed.Exchanges}, turn("It is 2026-03-02 11:40:31.75. We close at 17:00.", "paid"), 0, ""},
		{"other opening hours", eval.Request{Replay: timed.Exchanges}, turn("It is 2026-03-01 09:15:02.5. We close at 18:00.", "paid"), 2, "went live"},
		{"an answer that was masked", eval.Request{Replay: masked}, turn("Be kind.", "paid"), 1, "went live"},
	} {
		before := len(r.provider.Calls())
		r.restart()
		reply, _ := r.try(c.request, c.act)
		want(t, c.name+": calls to the provider", len(r.provider.Calls())-before, c.live)
		want(t, c.name+": calls that are counted", reply.Usage.Calls, c.live)
		wantIn(t, c.name, reply.Notice, c.notice)
		want(t, c.name+": has a notice", reply.Notice != "", c.notice != "")
	}
}
