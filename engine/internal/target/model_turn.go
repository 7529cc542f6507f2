package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/tool"
	"audition/engine/internal/transport"
)

// DefaultMaxSteps bounds the model calls of one turn where the target sets no max_steps.
const DefaultMaxSteps = 10

// MostSteps bounds the model calls in a turn of a script. A call of a tool that nothing answers ends the turn.
func MostSteps(spec *eval.ChatSpec, script *eval.Script) int {
	if spec.RunsTools() || script.Outcome() != nil || slices.ContainsFunc(spec.Tools, func(t eval.Tool) bool { return len(t.Results)+len(script.ToolResults[t.Name]) > 0 }) {
		return cmp.Or(spec.MaxSteps, DefaultMaxSteps)
	}
	return 1
}

// modelTurn is the tool loop: it asks the model, answers its calls, and asks again.
type modelTurn struct {
	*modelDialogue
	request *eval.Request
	answers *tool.Turn
	reply   eval.Reply
}

func (t *modelTurn) play(ctx context.Context) error {
	maxSteps := cmp.Or(t.spec.MaxSteps, DefaultMaxSteps)
	for step := 1; ; step++ {
		calls, err := t.ask(ctx)
		if err != nil || len(calls) == 0 {
			return err
		}
		// A tool is not run for a model that will never read its result.
		if step == maxSteps && !slices.ContainsFunc(calls, t.answers.EndsTurn) {
			return &transport.Failure{
				Cause: causeLoop, ModelsFault: true, Hint: "raise max_steps if the task needs more",
				Message: fmt.Sprintf("the model is in a loop: after %d steps it still calls %s, and has not finished its reply", step, calls[0].Name),
			}
		}
		if err := t.answer(ctx, calls); err != nil {
			return err
		}
		if at := slices.IndexFunc(calls, t.answers.EndsTurn); at >= 0 {
			return t.endAt(calls[at].Name)
		}
	}
}

// endAt ends the turn at a call that nothing answers. Where no tool has results, the calls are the reply, as in a test
// of tool choice. Elsewhere the model was on its way to a reply, and must not be blamed for what it never got to do.
func (t *modelTurn) endAt(name string) error {
	if !t.answers.HasSources() {
		return nil
	}
	return &transport.Failure{
		Cause:   causeToolWithoutResults,
		Message: fmt.Sprintf("the model called %s, which has no results, so its turn could not go on", name),
		Hint:    "give that tool `results` in the target, or `tool_results` in the script",
	}
}

// ask makes one call of the model, and returns the calls that wait for an answer.
// Only this is ever tried again, with the results that the tools have given.
func (t *modelTurn) ask(ctx context.Context) ([]eval.ToolCall, error) {
	messages := withInstructions(bot.Messages(t.request, t.system...), t.session.Instructions)
	afterTools := len(t.reply.ToolCalls) > 0
	if afterTools {
		messages = append(messages, t.reply.Message())
	}
	response, err := t.client.Complete(ctx, llm.Request{
		Messages: messages, Tools: t.session.Tools, ToolChoice: t.spec.ToolChoice, AfterTools: afterTools,
		Stream: t.spec.Stream, OnText: t.listener(), Trace: true,
	})
	if err == nil && response.CutOff {
		err = &transport.Failure{Cause: api.CauseCutOff, Message: "the reply was cut off at the token limit", Hint: "raise max_tokens in the target's parameters"}
	}
	// The last call of an answer that broke off may lack a part of its arguments, and no check should judge that.
	if err != nil && (response.CutOff || !transport.IsTooDeep(err)) {
		response.ToolCalls = response.ToolCalls[:max(len(response.ToolCalls)-1, 0)]
	}
	t.add(&response)
	if len(response.ToolCalls) == 0 && t.writesCall(response.Text) {
		t.reply.MarkUnseen(eval.ObserveToolCalls, "the model wrote a tool call into its text, and the server did not read it as one; turn on the server's tool parser")
	}
	return t.reply.ToolCalls[len(t.reply.ToolCalls)-len(response.ToolCalls):], err
}

// withInstructions adds what MCP servers say of their tools to the system prompt. Many models take only one.
func withInstructions(messages []eval.Message, instructions []string) []eval.Message {
	if len(instructions) == 0 {
		return messages
	}
	text := strings.Join(instructions, "\n\n")
	if messages[0].Role != eval.RoleSystem {
		return slices.Insert(messages, 0, eval.Message{Role: eval.RoleSystem, Content: text})
	}
	messages[0].Content += "\n\n" + text
	return messages
}

// listener passes on streamed text, set apart from that of the steps before.
func (t *modelTurn) listener() func(string) {
	if t.request.OnText == nil || t.reply.Text == "" {
		return t.request.OnText
	}
	gap := "\n\n"
	return func(piece string) {
		t.request.OnText(gap + piece)
		gap = ""
	}
}

func (t *modelTurn) add(response *llm.Response) {
	r := &t.reply
	for i, call := range response.ProviderCalls {
		r.AddCall(call, i > 0)
		r.Steps[len(r.Steps)-1].Native = response.ProviderMark
	}
	first := len(r.Steps)
	r.AddText(response.Text)
	if len(r.Steps)+len(response.ToolCalls) == 0 {
		r.Text = response.Text // blank, as it came
	}
	for i, call := range response.ToolCalls {
		r.AddCall(call, i > 0)
	}
	if len(r.Steps) > first {
		r.Steps[first].Native = response.Native
	}
	if r.Reasoning != "" && response.Reasoning != "" {
		r.Reasoning += "\n\n"
	}
	r.Reasoning += response.Reasoning
	if r.FirstToken == 0 && response.FirstToken > 0 {
		r.FirstToken = r.Latency + response.FirstToken
	}
	r.Latency, r.Waited = r.Latency+response.Latency, r.Waited+response.Waited
	r.Secrets = append(r.Secrets, response.Secrets...)
	r.Usage = r.Usage.Plus(response.Usage)
	r.Exchanges = append(r.Exchanges, response.Exchanges...)
}

// answer takes the calls in the model's order, so that tools with effects act alike in every run.
func (t *modelTurn) answer(ctx context.Context, calls []eval.ToolCall) error {
	for i := range calls {
		exchange, err := t.answers.Answer(ctx, &calls[i])
		if exchange != nil {
			t.reply.Latency += exchange.Took
			t.reply.Exchanges = append(t.reply.Exchanges, *exchange)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *modelTurn) writesCall(text string) bool {
	return slices.ContainsFunc(t.session.Tools, func(offered eval.Tool) bool { return strings.Contains(text, offered.Name) }) && message.HasCallInText(text)
}

// finish leaves the steps out of a reply that is only text.
func (t *modelTurn) finish() eval.Reply {
	if t.reply.Message().Activity == nil {
		t.reply.Steps = nil
	}
	return t.reply
}

// IsModelsFault reports whether a turn's error is something that the model did wrong, such as a loop. Such a turn fails.
func IsModelsFault(err error) bool {
	failure, failed := errors.AsType[*transport.Failure](err)
	return failed && failure.ModelsFault
}
