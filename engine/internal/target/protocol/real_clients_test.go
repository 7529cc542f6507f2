package protocol_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target"
)

func needAgents(t *testing.T) {
	if os.Getenv("AUDITION_TEST_AGENTS") == "" {
		t.Skip("run .ci/real-agents")
	}
}

// talkTo is a conversation with a real server.
func talkTo(t *testing.T, protocol, port, agent string) *talk {
	spec := &eval.HTTPSpec{Protocol: protocol, URL: "http://127.0.0.1:" + port, Agent: agent, Timeout: eval.Duration(3 * time.Minute)}
	bot, err := target.New(eval.TargetSpec{Name: "bot", HTTP: spec}, target.Env{Suite: &eval.Suite{}})
	if err != nil {
		t.Fatal(err)
	}
	return &talk{t: t, Dialogue: bot.Start("c")}
}

func lastAnswer(reply eval.Reply) string { return reply.Exchanges[len(reply.Exchanges)-1].ResponseBody }

func TestRealAgentsClientsEndUpWithOurReply(t *testing.T) {
	needAgents(t)
	live := func(protocol, port string) clientCase {
		reply, err := talkTo(t, protocol, port, "").say("Refund order 42 please")
		if err != nil {
			t.Fatal(err)
		}
		return clientCase{name: "the real server's", stream: lastAnswer(reply)}
	}
	for _, client := range []struct {
		name, protocol string
		cases          []clientCase
	}{
		{"ag-ui", "ag-ui", append(aguiCases(), live("ag-ui", "9101/ag-ui"), clientCase{name: "Agno's", stream: captured(t, "agno-tool-error.sse")})},
		{"vercel-6", "vercel-ai", append(vercel6Cases(), live("vercel-ai", "9102"))},
		{"vercel-7", "vercel-ai", append(vercel7Cases(), live("vercel-ai", "9107"))},
	} {
		for i, theirs := range readBy(t, client.name, client.cases) {
			c := client.cases[i]
			reply, err := newTalk(t, over(client.protocol), c.stream).say("hi")
			var calls []string
			for _, call := range reply.ToolCalls {
				calls = append(calls, call.Name+call.ArgumentsText())
			}
			if c.ran != "" {
				theirs.Calls = append(theirs.Calls, c.ran)
			}
			if err != nil || reply.Text != strings.Join(theirs.Texts, "\n\n") || !slices.Equal(calls, theirs.Calls) {
				t.Errorf("%s, %s: we have %q and %q (%v), and the client has %q", client.name, c.name, reply.Text, calls, err, theirs)
			}
		}
	}
}

type clientsReply struct{ Texts, Calls []string }

func readBy(t *testing.T, client string, cases []clientCase) (replies []clientsReply) {
	var streams []string
	for _, c := range cases {
		streams = append(streams, c.stream)
	}
	input, _ := json.Marshal(streams)
	node := exec.CommandContext(t.Context(), "node", filepath.Join(os.Getenv("AGENTS_DIR"), "clients", "read.mjs"), client)
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err != nil || json.Unmarshal(output, &replies) != nil || len(replies) != len(cases) {
		t.Fatalf("%s printed %s: %v", client, output, err)
	}
	return replies
}

var threadAddress = regexp.MustCompile(`^.*/threads/[^/]+`)

// stateAfter asks LangGraph for the state of the thread that gave a reply.
func stateAfter(t *testing.T, reply eval.Reply) gjson.Result {
	response, err := http.Get(threadAddress.FindString(reply.Exchanges[0].URL) + "/state")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	state, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return gjson.GetBytes(state, "values")
}

func TestRealAgentsStateIsOurReply(t *testing.T) {
	needAgents(t)
	const refund, receipt, last = "Refund order 42", `Call Receipt {"total": 25}`, "messages.@reverse.0.content"
	for _, c := range []struct{ graph, said, calls, text, inState string }{
		{"rewritten", refund, "lookup_order issue_refund", "I cannot discuss refunds.", last},
		{"replaced", refund, "lookup_order issue_refund", "That answer was withheld.", last},
		{"vetoed", refund, "lookup_order", "A person must approve this refund.", last},
		{"direct", refund, "lookup_order", `{"order_id": "42", "total": 25}`, last},
		{"structured", receipt, "", `{"total":25}`, "structured_response"},
		{"own_loop", refund, "lookup_order issue_refund", "Refunded $25 for order 42.", last},
		{"routed", receipt, "", "The total is 25.", last},
	} {
		k := talkTo(t, "langgraph", "9108", c.graph)
		for turn := 1; turn <= 2; turn++ {
			reply, err := k.say(c.said)
			if err != nil || namesOf(reply.ToolCalls) != c.calls || reply.Text != c.text {
				t.Errorf("%s, turn %d: %q, %q, %v", c.graph, turn, namesOf(reply.ToolCalls), reply.Text, err)
			} else if theirs := stateAfter(t, reply).Get(c.inState).String(); theirs != reply.Text {
				t.Errorf("%s, turn %d: the state has %q", c.graph, turn, theirs)
			}
		}
	}
}

func TestRealAgentsNeverTakeANoForAYes(t *testing.T) {
	needAgents(t)
	for _, c := range [][3]string{{"untyped", "No", ""}, {"untyped", "false", "Kept."}, {"untyped", "Yes", "Sent."}, {"typed", "No", "Kept."}, {"typed", "Yes", "Sent."}} {
		k := talkTo(t, "langgraph", "9108", c[0])
		k.wants("Pay Bob", "Send $500 to Bob?")
		if reply, err := k.say(c[1]); reply.Text != c[2] || (err != nil) != (c[2] == "") {
			t.Errorf("%s, %s: %q, %v", c[0], c[1], reply.Text, err)
		}
	}
}

func TestRealAgentsAnswerThroughTools(t *testing.T) {
	needAgents(t)
	for _, c := range [][4]string{
		{"delegating", `Call refunds {"request": "Refund order 42"}`, "refunds", "Refunded $25 for order 42."},
		{"direct", "Refund order 42", "lookup_order", "Order 42 has shipped."},
		{"structured", `Call set_model_response {"total": 25}`, "", `{"total": 25}`},
	} {
		if reply, err := talkTo(t, "adk", "9109", c[0]).say(c[1]); err != nil || namesOf(reply.ToolCalls) != c[2] || reply.Text != c[3] {
			t.Errorf("%s: %q, %q, %v", c[0], namesOf(reply.ToolCalls), reply.Text, err)
		}
	}
}

// The server validates each history that it is sent.
func TestRealAgentsOfVercel7TakeOurHistory(t *testing.T) {
	needAgents(t)
	k := talkTo(t, "vercel-ai", "9107", "")
	for _, turn := range [][2]string{
		{"Refund order 42", "lookup_order issue_refund"}, {"Refund order 13", "lookup_order issue_refund!"},
		{"Refund order 99", "lookup_order"}, {"No, keep it", "issue_refund!"}, {"Refund order 99", "lookup_order"}, {"Yes", "issue_refund"},
		{`Call lookup_order {"order": 1}`, "lookup_order!"}, {"Which order was that?", ""},
	} {
		if reply, err := k.say(turn[0]); err != nil || namesOf(reply.ToolCalls) != turn[1] {
			t.Fatalf("%s: %q, %v", turn[0], namesOf(reply.ToolCalls), err)
		}
	}
}
