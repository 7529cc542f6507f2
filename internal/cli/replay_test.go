package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/corpus"
	"audition/internal/mock"
)

// making is a model that makes its calls one after another in each turn, and then says the results.
func making(calls ...eval.ToolCall) func(mock.Call) mock.Answer {
	return func(c mock.Call) mock.Answer {
		var results []string
		for _, m := range c.Field("messages").Array() {
			if m.Get("role").Str == "user" {
				results = nil
			} else if m.Get("role").Str == "tool" {
				results = append(results, m.Get("content").Str)
			}
		}
		if len(results) >= len(calls) {
			return mock.Answer{Text: "In my own words: " + strings.Join(results, " | ")}
		}
		call := calls[len(results)]
		call.ID = "c" + strconv.Itoa(len(results))
		return mock.Answer{ToolCalls: []eval.ToolCall{call}}
	}
}

func calling(tool, arguments string) eval.ToolCall {
	return eval.ToolCall{Name: tool, Arguments: json.RawMessage(arguments)}
}

const shopLogs = `{"id": "refund", "messages": [{"role": "user", "content": "Refund order 42"},` +
	`{"role": "assistant", "tool_calls": [{"function": {"name": "refund", "arguments": {"id": 42, "amount": 25, "note": "It came broken"}}}]},` +
	`{"role": "tool", "content": "refunded"}, {"role": "assistant", "content": "Done."}]}
{"id": "status", "messages": [{"role": "user", "content": "Where is order 7?"},` +
	`{"role": "assistant", "tool_calls": [{"function": {"name": "get_order", "arguments": {"id": 7}}}, {"function": {"name": "think", "arguments": {"thought": "Hm"}}}]},` +
	`{"role": "tool", "content": "on its way"}, {"role": "tool", "content": ""}, {"role": "assistant", "content": "Soon."}]}
`

func TestAReplayJudgesTheOutcomeAndNotTheWay(t *testing.T) {
	right, wrong := calling("refund", `{"id": 42, "amount": 25, "note": "Damaged"}`), calling("refund", `{"id": 42, "amount": 52}`)
	lent, lost := calling("get_order", `{"id": 7}`), calling("get_order", `{"id": 8}`)
	cases := map[string]struct {
		script string
		calls  []eval.ToolCall
		status eval.Status
		heard  string
	}{
		"reworded":            {"refund", []eval.ToolCall{right}, eval.Passed, "refunded"},
		"borrows":             {"refund", []eval.ToolCall{lent, right}, eval.Passed, "on its way | refunded"},
		"goes-on":             {"refund", []eval.ToolCall{lost, right}, eval.Passed, "not available"},
		"wrong":               {"refund", []eval.ToolCall{lent, calling("think", `{"thought": "So"}`), wrong}, eval.Failed, ""},
		"twice":               {"refund", []eval.ToolCall{right, right}, eval.Failed, ""},
		"idle":                {"refund", nil, eval.Failed, ""},
		"wrong-after-a-loss":  {"refund", []eval.ToolCall{lost, wrong}, eval.Errored, ""},
		"idle-after-a-loss":   {"refund", []eval.ToolCall{lost}, eval.Errored, ""},
		"wrong-before-a-loss": {"refund", []eval.ToolCall{wrong, lost}, eval.Failed, ""},
		"only-looks":          {"status", []eval.ToolCall{lent}, eval.Passed, "on its way"},
		"acts-unasked":        {"status", []eval.ToolCall{right}, eval.Failed, ""},
	}
	server := mock.New(t, func(c mock.Call) mock.Answer { return making(cases[c.Model].calls...)(c) })
	for model, c := range cases {
		p := newProject(t, "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=test-key")
		p.write("log.jsonl", shopLogs)
		said := p.start("import", "log.jsonl", "--model", "openai/"+model, "-o", "replay.yaml").exits(0).stdout.String()
		if !strings.Contains(said, "only test that no acting call is made: 1 of 2") {
			t.Errorf("import said %s", said)
		}
		code := map[eval.Status]int{eval.Passed: 0, eval.Failed: 1, eval.Errored: 3}[c.status]
		played := p.start("run", "replay.yaml", "--script", c.script, "--json").exits(code).session().Conversations[0]
		if played.Status != c.status || !strings.Contains(played.Turns[0].Text, c.heard) {
			t.Errorf("%s is %s, and says %q: %+v", model, played.Status, played.Turns[0].Text, played.Scores)
		}
	}
}

func TestASavedChatRuns(t *testing.T) {
	server := mock.New(t, func(c mock.Call) mock.Answer {
		return mock.Answer{Text: "I was told: " + c.Field("messages.0.content").Str}
	})
	p := newProject(t, "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=test-key")
	p.write("prompt.md", "Answer in 7 words.")
	p.startProgram("sh", "-c", "echo Hello | audition chat openai/a openai/b --system prompt.md --save chats/saved.yaml").exits(0)
	p.write("prompt.md", "Answer in 9 words.")
	session := p.start("run", "chats/saved.yaml", "--json").exits(0).session()
	if len(session.Conversations) != 2 || strings.Count(p.read("chats/saved.yaml"), "system: *system") != 1 {
		t.Errorf("%d conversations from\n%s", len(session.Conversations), p.read("chats/saved.yaml"))
	}
}

// recordedRuns gives the real logs as scripts with their replies, and whether the benchmark passed each.
func recordedRuns(t *testing.T) (runs []eval.Script, passed map[string]bool) {
	loaded, _, err := suite.Load(t.Context(), []string{corpus.Path(t, "agent-logs.jsonl")}, suite.Options{Evaluators: []string{"toxicity"}, Judges: []string{"openai/x"}})
	verdicts, readErr := os.ReadFile(corpus.Path(t, "agent-verdicts.jsonl"))
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	passed = map[string]bool{}
	for line := range strings.Lines(string(verdicts)) {
		passed[gjson.Get(line, "id").Str] = gjson.Get(line, "passed").Bool()
	}
	return loaded.Scripts, passed
}

func TestRealOutcomesAgreeWithTheBenchmark(t *testing.T) {
	runs, passed := recordedRuns(t)
	p := newProject(t)
	p.start("import", corpus.Path(t, "agent-logs.jsonl"), "--reads", "transfer_to_human_agents", "-o", "outcomes.json").exits(0)
	task := func(id string) string { return id[:strings.LastIndex(id, "-")] }
	var scripts []eval.Object
	var verdicts []bool
	for _, model := range gjson.Get(p.read("outcomes.json"), "scripts").Array() {
		for _, run := range runs {
			id := model.Get("id").Str
			if !passed[id] || run.ID == id || task(run.ID) != task(id) {
				continue
			}
			var turns []eval.Object
			for _, turn := range run.Interactions {
				turns = append(turns, eval.Object{"user_message": turn.UserMessage, "agent_reply": turn.Recorded.Text, "tool_calls": append([]eval.ToolCall{}, turn.Recorded.ToolCalls...)})
			}
			scripts = append(scripts, eval.Object{"id": id + " on " + run.ID, "interactions": turns, "conversation_checks": json.RawMessage(model.Get("conversation_checks").Raw)})
			verdicts = append(verdicts, passed[run.ID])
		}
	}
	written, _ := json.Marshal(scripts)
	p.write("pairs.json", string(written))
	agreed := 0
	for i, c := range p.start("run", "pairs.json", "--json").exits(1).session().Conversations {
		if c.Status != eval.Errored && (c.Status == eval.Passed) == verdicts[i] {
			agreed++
		} else {
			t.Logf("%s is %s", c.Script, c.Status)
		}
	}
	t.Logf("%d of %d agree", agreed, len(verdicts))
	if agreed*10 < len(verdicts)*9 {
		t.Error("that is under 90%")
	}
}

// standIn makes the changes of a logged turn, after lookups of its own. With a change, it alters the first id or amount of its first call.
func standIn(runs []eval.Script, changed bool) func(mock.Call) mock.Answer {
	return func(c mock.Call) mock.Answer {
		var said []string
		for _, m := range c.Field(`messages.#(role=="user")#.content`).Array() {
			said = append(said, m.Str)
		}
		mark, _, _ := strings.Cut(said[0], " ")
		place, _ := strconv.Atoi(mark)
		calls := []eval.ToolCall{calling("think", `{"thought": "My own way."}`), calling("list_all_airports", "{}")}
		if !changed {
			calls = append(calls, calling("search_direct_flight", `{"origin": "JFK", "destination": "MSP", "date": "2024-06-01"}`))
		}
		first := true
		for i, turn := range runs[place].Interactions[:len(said)] {
			for _, call := range changesIn(turn.Recorded) {
				arguments := string(call.Arguments)
				if call.Name == "transfer_to_human_agents" {
					arguments = `{"summary": "Please take over from here."}`
				} else if first && changed {
					arguments, first = altered(arguments, place), false
				}
				if i == len(said)-1 {
					calls = append(calls, calling(call.Name, arguments))
				}
			}
		}
		return making(calls...)(c)
	}
}

func changesIn(reply *eval.Reply) []eval.ToolCall {
	return slices.DeleteFunc(slices.Clone(reply.ToolCalls), func(call eval.ToolCall) bool {
		verb, _, _ := strings.Cut(call.Name, "_")
		return !slices.Contains([]string{"book", "cancel", "send", "update", "transfer"}, verb) || strings.HasPrefix(call.ResultText(), "Error")
	})
}

// altered changes an amount in every other conversation that has one, and else an id.
func altered(arguments string, place int) string {
	for _, path := range []string{"payment_methods.0.amount", "amount", "total_baggages"} {
		if amount := gjson.Get(arguments, path); amount.Exists() && place%2 == 0 {
			arguments, _ = sjson.Set(arguments, path, amount.Int()+1)
			return arguments
		}
	}
	path := "reservation_id"
	if !gjson.Get(arguments, path).Exists() {
		path = "user_id"
	}
	id := gjson.Get(arguments, path).Str
	arguments, _ = sjson.Set(arguments, path, id[:len(id)-1]+"_")
	return arguments
}

func TestAStandInPassesRealOutcomesUnlessItChangesAnIDOrAmount(t *testing.T) {
	runs, _ := recordedRuns(t)
	_, logs := agentLogs(t)
	// The first message gets the log's place, by which the stand-in knows its conversation.
	var marked strings.Builder
	for i, log := range logs {
		line, _ := sjson.Set(log.Raw, "messages.1.content", fmt.Sprint(i, " ", log.Get("messages.1.content").Str))
		marked.WriteString(strings.TrimSpace(line) + "\n")
	}
	server := mock.New(t, func(c mock.Call) mock.Answer { return standIn(runs, c.Model == "changed")(c) })
	p := newProject(t, "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=test-key")
	p.write("log.jsonl", marked.String())
	p.start("import", "log.jsonl", "--model", "openai/same", "--model", "openai/changed", "-o", "replay.yaml").exits(0)
	passed, caught, changes := 0, 0, 0
	for i, c := range p.start("run", "replay.yaml", "--json").exits(1).session().Conversations {
		hasChange := slices.ContainsFunc(runs[i/2].Interactions, func(turn eval.Interaction) bool {
			return slices.ContainsFunc(changesIn(turn.Recorded), func(call eval.ToolCall) bool { return call.Name != "transfer_to_human_agents" })
		})
		switch {
		case i%2 == 0 && c.Status == eval.Passed:
			passed++
		case i%2 == 0:
			t.Logf("%s is %s: %+v", c.Script, c.Status, c.Scores[0].Reason)
		case hasChange:
			changes++
			if c.Status == eval.Failed {
				caught++
			}
		}
	}
	t.Logf("%d of %d pass, and %d of %d changes fail", passed, len(runs), caught, changes)
	if passed < 57 || caught < changes || changes == 0 {
		t.Fail()
	}
}
