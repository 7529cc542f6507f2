package target

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/internal/mock"
)

func TestModelGetsTheSystemPromptAndWholeHistory(t *testing.T) {
	server := mock.New(t, mock.Says(""))
	chat := &eval.ChatSpec{Model: server.Model("openai/m"), System: "In ${CITY}, use {{braces}}."}
	request := saying("b")
	request.History = []eval.Message{{Role: "user", Content: "a"}, {Role: "assistant", Content: ""}}
	reply := send(t, mustBuild(t, eval.TargetSpec{Chat: chat}).Start("c"), request)
	want := []eval.Message{{Role: "system", Content: "In Köln, use {{braces}}."}, request.History[0], request.History[1], {Role: "user", Content: "b"}}
	if call := server.Calls()[0]; !reflect.DeepEqual(call.Messages, want) || call.Field("temperature").Exists() || reply.Usage.Calls != 1 || len(reply.Exchanges) != 1 {
		t.Errorf("sent %s, got %+v", call.Body, reply)
	}
}

func TestCutOffReplyIsAnErrorThatKeepsItsTextAndCost(t *testing.T) {
	server := mock.New(t, func(mock.Call) mock.Answer { return mock.Answer{Text: "Half a", CutOff: true} })
	reply, err := mustBuild(t, eval.TargetSpec{Chat: &eval.ChatSpec{Model: server.Model("anthropic/m")}}).Start("c").Send(t.Context(), saying("hi"))
	if Cause(err) != "cut off" || !strings.Contains(err.Error(), "max_tokens") || reply.Text != "Half a" || reply.Usage.OutputTokens != 5 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestRecordedReplies(t *testing.T) {
	dialogue, request := mustBuild(t, eval.TargetSpec{Recorded: true}).Start("c"), saying("hi")
	if _, err := dialogue.Send(t.Context(), request); Cause(err) != "no recorded reply" {
		t.Errorf("got %v", err)
	}
	request.Turn.Recorded = &eval.Reply{Text: "<think>hm</think>Yes"}
	if got := content(send(t, dialogue, request)); got != `{"agent_reply":"Yes","reasoning":"hm"}` {
		t.Errorf("got %s", got)
	}
	request.Turn.Recorded.Text = "<think>hm"
	if _, err := dialogue.Send(t.Context(), request); Cause(err) != "unclosed thinking" {
		t.Errorf("got %v", err)
	}
}

func shell(t *testing.T, program string) eval.TargetSpec {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	return eval.TargetSpec{Command: &eval.CommandSpec{Args: []string{"sh", "-c", program, "${SHOP_PASS}"}}}
}

func opened(t *testing.T, spec eval.TargetSpec) eval.Dialogue {
	dialogue := mustBuild(t, spec).Start("c1")
	if _, err := lifecycle.Open(t.Context(), dialogue, eval.Request{}); err != nil {
		t.Fatal(err)
	}
	return dialogue
}

func TestCommandReadsAndWritesJSON(t *testing.T) {
	spec := shell(t, `printf '{"agent_reply":"ok","state":[7],"generated_metadata":%s}' "$(cat)"`)
	if _, err := build(spec, eval.CodeRefused); err == nil || !strings.Contains(err.Error(), "--allow-code") {
		t.Errorf("got %v", err)
	}
	dialogue := opened(t, spec)
	send(t, dialogue, saying("first"))
	want := `{"agent_reply":"ok","generated_metadata":{"conversation_id":"c1","messages":[{"content":"$(id)","role":"user"}],"state":[7],"user_message":"$(id)"}}`
	if got := content(send(t, dialogue, saying("$(id)"))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestCommandFaultsAreErrorsWithoutSecrets(t *testing.T) {
	for program, cause := range map[string]string{
		`echo "bad key $0" >&2; exit 3`: "exit code 3",
		`echo "starting $0"`:            "mapping",
		`echo '{"reply":"x"}'`:          "mapping",
		`sleep 20`:                      "timeout",
	} {
		spec := shell(t, program)
		if cause == "timeout" {
			spec.Command.Timeout = eval.Duration(50 * time.Millisecond)
		}
		reply, err := opened(t, spec).Send(t.Context(), saying("hi"))
		if shown := fmt.Sprint(err, reply.Exchanges); Cause(err) != cause || strings.Contains(shown, "dummy") {
			t.Errorf("%s: got %s", program, shown)
		}
	}
}

func TestAProgramsUsageCounts(t *testing.T) {
	for written, want := range map[string]eval.Usage{
		`{"input_tokens": 120, "output_tokens": 30, "cost": 0.5}`: {Calls: 1, InputTokens: 120, OutputTokens: 30, Cost: new(0.5)},
		`{"prompt_tokens": 7, "completion_tokens": 2}`:            {Calls: 1, InputTokens: 7, OutputTokens: 2},
		`null`: {},
	} {
		spec := shell(t, `read line; echo '{"agent_reply": "Hi", "usage": `+written+`}'`)
		for _, spec.Command.KeepAlive = range []bool{false, true} {
			if got := send(t, opened(t, spec), saying("hi")).Usage; !reflect.DeepEqual(got, want) {
				t.Errorf("%s gives %+v", written, got)
			}
		}
	}
	spec := shell(t, `echo '{"agent_reply": "Hi", "usage": {"tokens": "many"}}'`)
	if _, err := opened(t, spec).Send(t.Context(), saying("hi")); err == nil || !strings.Contains(err.Error(), "input_tokens") {
		t.Error(err)
	}
}
