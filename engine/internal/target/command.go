package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/secret"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/target/worker"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

const commandHint = `print one JSON object, such as {"agent_reply": "Hello"}, and send logs to standard error`

// command runs a local program once for each turn.
type command struct {
	spec eval.CommandSpec
	// shown is the command line with the names of its secrets.
	shown   string
	mapping *mapping.Mapping
	secrets *secret.Set
}

// commandInput is what the program reads.
type commandInput struct {
	ConversationID string             `json:"conversation_id"`
	TurnID         string             `json:"turn_id,omitempty"`
	UserMessage    string             `json:"user_message"`
	Messages       []eval.ChatMessage `json:"messages"`
	RequestPayload eval.Object        `json:"request_payload,omitempty"`
	State          json.RawMessage    `json:"state,omitempty"`
}

func newCommand(spec eval.CommandSpec, env Env) (_ eval.Target, err error) {
	c := &command{secrets: env.Secrets}
	if c.spec, c.shown, err = program.Prepare(spec, env.Suite, env.Code); err != nil {
		return nil, err
	}
	c.mapping, err = mapping.New(eval.ResponseSpec{
		AgentReply: "agent_reply", GeneratedMetadata: "generated_metadata", GuardrailFlag: "guardrail_flag", ToolCalls: "tool_calls", Contexts: "contexts",
	})
	if err != nil {
		return nil, err
	}
	c.mapping.Checked = checkedParts(env.Suite)
	if spec.KeepAlive {
		return &keptCommand{c, worker.NewPool(c.spec)}, nil
	}
	return c, nil
}

func (c *command) Start(conversationID string) eval.Dialogue {
	return &commandDialogue{command: c, id: conversationID}
}

type commandDialogue struct {
	*command
	id string
	// state is what the program last asked to be given back.
	state json.RawMessage
}

func (d *commandDialogue) input(request *eval.Request, turnID string) ([]byte, error) {
	input, err := placeholder.AppendJSON(nil, commandInput{d.id, turnID, request.Turn.UserMessage, eval.ChatMessages(bot.Messages(request)), request.Turn.RequestPayload, d.state})
	if err != nil {
		return nil, fmt.Errorf("request_payload: %w", err)
	}
	return input, nil
}

func (d *commandDialogue) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	input, err := d.input(&request, "")
	if err != nil {
		return eval.Reply{}, err
	}
	started := time.Now()
	result, err := sandbox.Exec(ctx, d.spec, append(input, '\n'))
	took := time.Since(started)
	if ctx.Err() != nil {
		return eval.Reply{}, ctx.Err()
	}
	reply, err := d.read(result, err)
	d.record(&reply, input, result, took, err)
	return reply, err
}

// record gives a reply its exchange and latency, and masks the error.
func (d *commandDialogue) record(reply *eval.Reply, input []byte, result sandbox.Result, took time.Duration, err error) {
	exchange := program.Exchange(d.shown, input, result, took, d.secrets)
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		exchange.Error = failure.Masked(d.secrets).Error()
	}
	reply.Latency, reply.Exchanges = exchange.Took, []eval.Exchange{exchange}
}

func (d *commandDialogue) read(result sandbox.Result, err error) (eval.Reply, error) {
	switch {
	case errors.Is(err, sandbox.ErrTimeout):
		return eval.Reply{}, &transport.Failure{Cause: transport.CauseTimeout, Message: err.Error()}
	case errors.Is(err, sandbox.ErrOutput):
		return eval.Reply{}, &transport.Failure{Cause: transport.CauseTooLarge, Message: err.Error()}
	case err != nil:
		return eval.Reply{}, &transport.Failure{Cause: causeCannotStart, Message: err.Error()}
	case result.ExitCode != 0:
		cause := fmt.Sprintf(causeExitCode, result.ExitCode)
		return eval.Reply{}, &transport.Failure{Cause: cause, Message: d.shown + " ended with " + cause, Detail: program.LastLine(result.Stderr, d.secrets)}
	}
	output := files.Decode(result.Stdout, "")
	reply, err := d.mapping.Read(output)
	if failure, failed := errors.AsType[*transport.Failure](err); failed && failure.Cause == transport.CauseMapping {
		failure.Hint = commandHint
	}
	if !gjson.Get(output, "guardrail_flag").Exists() {
		reply.Guardrail = nil
	}
	if state := gjson.Get(output, "state"); state.Exists() && err == nil {
		d.state = json.RawMessage(state.Raw)
	}
	return reply, err
}
