package suite

import "testing"

func TestWhatWouldNeverReachATargetIsRefused(t *testing.T) {
	results := func(name string) string {
		return "targets: [{model: ollama/a, tools: [{name: refund, results: [{result: ok}]}]}, {model: ollama/b, tools: [{name: cancel}]}]\n" +
			"scripts: [{tool_results: {" + name + ": [{error: down}]}, interactions: [{user_message: hi, reference_reply: ok}]}]"
	}
	body := func(text string) string {
		return `targets: [{url: "http://127.0.0.1:1", body: {message: "` + text + `"}}]` + "\n"
	}
	for suite, want := range map[string]string{
		results("refnd"): `did you mean "refund"?`, results("pay_back"): "which no target has", results("refund"): "", results("cancel"): "",
		body("user_message") + oneScript: "does not hold the user's message", body("{{user_message}}") + oneScript: "",
		botTarget + "scripts: mute.csv": "no row has an input", botTarget + "scripts: rows.csv": "",
	} {
		folder{"s.yaml": suite, "mute.csv": "Frage,output,expected\nq,a,a", "rows.csv": "input,output,expected\nq,a,a"}.enter(t)
		if want == "" {
			mustLoad(t, Options{}, "s.yaml")
		} else {
			wantText(t, mustRefuse(t, Options{}, "s.yaml"), want)
		}
	}
}

func TestTimesThatGiveNoOrderAreRefused(t *testing.T) {
	record := func(time, text string) string {
		return `{"conversation_id": "c", ` + time + `"role": "user", "content": "` + text + `"}` + "\n" +
			`{"conversation_id": "c", ` + time + `"role": "assistant", "content": "ok"}` + "\n"
	}
	early, late := record(`"timestamp": "2026-01-01T10:00:01Z", `, "a"), record(`"timestamp": "2026-01-01T11:00:01Z", `, "b")
	folder{
		"r.csv":       "conversation_id,timestamp,input,output,expected\nc,Di. abends,b,x,x\nc,Mo. morgens,a,x,x\n",
		"mixed.jsonl": late + early + record("", "c"), "sorted.jsonl": early + late + record("", "c"),
	}.enter(t)
	wantText(t, mustRefuse(t, Options{}, "r.csv"), `r.csv:2: the time "Di. abends" cannot be read`)
	mustLoad(t, Options{Columns: []string{"timestamp="}}, "r.csv")
	wantText(t, mustRefuse(t, Options{Unjudged: true}, "mixed.jsonl"), "out of order")
	mustLoad(t, Options{Unjudged: true}, "sorted.jsonl")
}
