package play

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

func saying(reply eval.Reply, checks ...eval.CheckSpec) eval.Suite {
	suite := playtest.Suite(func(context.Context, eval.Request) (eval.Reply, error) { return reply, nil }, playtest.EchoScripts(1, 1), eval.Rules{Checks: checks})
	suite.Origin.Literals, suite.Env = []eval.Literal{{Name: "SHOP_PASS"}}, canary
	return suite
}

func TestANewCheckReadsOnlyTextThatCanBeRestored(t *testing.T) {
	old, never := eval.CheckSpec{Type: "regex", Pattern: "."}, eval.CheckSpec{Type: "regex", Pattern: `\w-71`, Negate: true}
	cookie := []string{"cookie-71"}
	for name, c := range map[string]struct {
		reply eval.Reply
		// key is the variable's value by the time of the rescore. released drops what older sessions lack.
		key      string
		released bool
		want     eval.Status
	}{
		"the same key":              {reply: eval.Reply{Text: "canary-value-71"}, key: "canary-value-71", want: eval.Failed},
		"another key":               {reply: eval.Reply{Text: "canary-value-71"}, key: "canary-value-72", want: eval.Errored},
		"no key":                    {reply: eval.Reply{Text: "canary-value-71"}, want: eval.Errored},
		"an escaped key":            {reply: eval.Reply{Text: "canary%2Dvalue-71"}, key: "canary-value-71", want: eval.Errored},
		"only the key's name":       {reply: eval.Reply{Text: "${SHOP_PASS}"}, key: "canary-value-71", want: eval.Passed},
		"a cookie":                  {reply: eval.Reply{Text: "cookie-71", Secrets: cookie}, want: eval.Errored},
		"a cookie that is not read": {reply: eval.Reply{Text: "Hello", Metadata: eval.Object{"id": "cookie-71"}, Secrets: cookie}, want: eval.Passed},
		"released, with the key":    {reply: eval.Reply{Text: "canary-value-71"}, key: "canary-value-71", released: true, want: eval.Failed},
		"released, with a cookie":   {reply: eval.Reply{Text: "cookie-71", Secrets: cookie}, released: true, want: eval.Errored},
		"released, with a template": {reply: eval.Reply{Text: "Hello ${name}"}, released: true, want: eval.Passed},
	} {
		stored := mustRun(t, saying(c.reply, old)).Conversations
		if c.released {
			stored[0].Turns[0].Masks = nil
		}
		suite := saying(c.reply, never)
		suite.Env = func(string) (string, bool) { return c.key, c.key != "" }
		again := rescored(t, suite, stored, false).Conversations
		playtest.Want(t, name, again[0].Status, c.want)
		playtest.Want(t, name+", resumed", resumed(t, suite, again).Conversations[0].Status, c.want)
		if c.want == eval.Errored {
			playtest.Want(t, name+" says why", strings.Contains(again[0].Turns[0].Scores[0].Reason, "cannot be restored"), true)
		}
	}
}

func TestSecretsInResultsAndStateAreRestored(t *testing.T) {
	reply := eval.Reply{State: eval.Object{"key": "canary-value-71"}}
	reply.AddCall(eval.ToolCall{Name: "login", Arguments: json.RawMessage(`{"key":"canary-value-71"}`), Result: quoted("canary-value-71")}, false)
	stored := mustRun(t, saying(reply, eval.CheckSpec{Type: "tool_call", Tool: "login"})).Conversations
	var read eval.Reply
	rescored(t, saying(reply, custom(func(_ context.Context, s eval.Sample) ([]eval.Score, error) {
		read = s.Reply
		return nil, nil
	}).Checks...), stored, false)
	playtest.Want(t, "stored", stored[0].Turns[0].State["key"], any("${SHOP_PASS}"))
	playtest.Want(t, "read", fmt.Sprintf("%s %s %s", read.State["key"], read.ToolCalls[0].Arguments, read.ToolCalls[0].Result),
		`canary-value-71 {"key":"canary-value-71"} "canary-value-71"`)
}

func TestAFailureBeforeATargetsErrorSurvivesARescore(t *testing.T) {
	var reply eval.Reply
	reply.AddCall(eval.ToolCall{Name: "send", Arguments: json.RawMessage(`{"text":"canary-value-71"}`)}, false)
	suite := saying(reply, eval.CheckSpec{Type: "tool_call", Tool: "send", Arguments: eval.Object{"text": "canary-value-71"}, Negate: true})
	suite.Targets[0].Custom = playtest.Bot(func(context.Context, eval.Request) (eval.Reply, error) { return reply, os.ErrDeadlineExceeded })
	stored := mustRun(t, suite).Conversations
	playtest.Want(t, "played", stored[0].Status, eval.Failed)
	playtest.Want(t, "rescored", rescored(t, suite, stored, false).Conversations[0].Status, eval.Failed)
	suite.Env = func(string) (string, bool) { return "", false }
	playtest.Want(t, "rescored without the secret", rescored(t, suite, stored, false).Conversations[0].Status, eval.Failed)
}

func TestASimulatedUserRepeatsASecretThatItNeverSaw(t *testing.T) {
	user := mock.New(t, mock.Says(`{"status": "continue", "message": "My code is ${COOKIE}, not ${SHOP_PASS}."}`))
	var heard string
	suite := saying(eval.Reply{}, eval.CheckSpec{Type: "regex", Pattern: "."})
	suite.Targets[0].Custom = playtest.Bot(func(_ context.Context, r eval.Request) (eval.Reply, error) {
		heard = r.Turn.UserMessage
		return eval.Reply{Text: "Your code is cookie-71.", Secrets: []string{"cookie-71"}}, nil
	})
	suite.Scripts[0].Simulate, suite.Rules[0].UserModel = &eval.Simulation{Goal: "Log in.", MaxTurns: 1}, new(user.Model("openai/user"))
	mustRun(t, suite)
	playtest.Want(t, "heard", heard, "My code is cookie-71, not ${SHOP_PASS}.")
	playtest.Want(t, "shown to the model", strings.Contains(user.Calls()[0].Body, "cookie-71"), false)
}

func TestACommandCheckSeesTheBackendAsItsTurnLeftIt(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	dir := t.TempDir()
	write := func(name, text string) {
		playtest.Want(t, "error", os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600), nil)
	}
	write("check.sh", `id=$(sed 's/.*"conversation_id":"\([^"]*\)".*/\1/'); sleep 0.05; echo "{\"passed\": $(cat "$id")}"`)
	scripts := playtest.EchoScripts(1, 2)
	for i := range scripts[0].Interactions {
		scripts[0].Interactions[i].Checks = []eval.CheckSpec{{Type: "command", Command: &eval.CommandSpec{Args: []string{"sh", "check.sh"}, Dir: dir}}}
	}
	suite := playtest.Suite(nil, scripts, judgedBy(mock.New(t, func(call mock.Call) mock.Answer {
		if call.Number <= 2 {
			return mock.Answer{Status: 500}
		}
		return mock.Answer{Text: goodVerdict}
	})))
	suite.Targets[0].Custom = targetFunc(func(id string) eval.Dialogue {
		return playtest.Bot(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
			write(id, fmt.Sprint(len(r.History) == 0)) // the second turn refunds
			return playtest.Echo(ctx, r)
		})
	})
	play := func(do func(*Engine, eval.Recorder) error) []eval.Conversation {
		var kept collector
		playtest.Want(t, "error", do(newEngine(t, suite, Options{Code: eval.CodeUnsandboxed}), &kept), nil)
		return kept.session(&suite).Conversations
	}
	stored := play(func(e *Engine, r eval.Recorder) error { return e.Run(t.Context(), r) })
	playtest.Want(t, "during the outage", turnStatuses(stored[0]), "[errored failed]")
	stored = play(func(e *Engine, r eval.Recorder) error { return e.Resume(t.Context(), stored, r) })
	playtest.Want(t, "resumed", turnStatuses(stored[0]), "[passed failed]")
	rescore := func(e *Engine, r eval.Recorder) error { return e.Rescore(t.Context(), stored, false, r) }
	playtest.Want(t, "rescored", turnStatuses(play(rescore)[0]), "[passed failed]")
	write("check.sh", `echo '{"passed": true}'`)
	playtest.Want(t, "rescored by an edited program", turnStatuses(play(rescore)[0]), "[passed passed]")
}

type targetFunc func(id string) eval.Dialogue

func (f targetFunc) Start(id string) eval.Dialogue { return f(id) }
